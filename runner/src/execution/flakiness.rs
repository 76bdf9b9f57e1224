//! Faults that show only sometimes.
//!
//! One failure proves a row faulty, but one pass proves little: a row with a fault that shows half the time passes half
//! the time. So a row counts as passing, against a given fault, only once it has passed so often that the fault would
//! almost surely have shown. How often that is follows from how often the fault has shown so far.

use statrs::distribution::{DiscreteCDF, Hypergeometric};

use super::campaign::Session;
use super::{Log, Outcome, Record, Subject, locked};
use crate::Error;

/// The chance, at most, that a fault hides through all the passes that are taken to clear it.
const RISK: f64 = 0.002;
/// A fault that would need more passes than this, one that shows less than about one time in six, is not isolated.
const MAX_PASSES: usize = 60;
/// Once some row is flaky, a failing one is run until it has failed or been run so often, to learn its rate.
const ENOUGH: Tally = Tally { failures: 10, executions: 40 };

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub failures: usize,
    pub executions: usize,
}

impl std::iter::Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |sum, one| Self {
            failures: sum.failures + one.failures,
            executions: sum.executions + one.executions,
        })
    }
}

impl Tally {
    /// The chance of at least this many failures, if these executions and the others fail alike. This is the one-sided
    /// p of Fisher's exact test.
    fn chance_beside(self, others: Self) -> f64 {
        let all = (self.executions + others.executions) as u64;
        let failures = Hypergeometric::new(all, (self.failures + others.failures) as u64, self.executions as u64);
        failures.ok().zip(self.failures.checked_sub(1)).map_or(1.0, |(failures, fewer)| failures.sf(fewer as u64))
    }

    pub fn is_flaky(self) -> bool {
        (1..self.executions).contains(&self.failures)
    }

    pub fn rate(self) -> f64 {
        self.failures as f64 / self.executions as f64
    }

    /// How many passes in a row rule out a fault with this record, by Laplace's rule of succession. `None` if that would
    /// take too many.
    pub(super) fn passes_to_rule_out(self) -> Option<usize> {
        let passes = self.executions - self.failures;
        let mut chance = 1.0;
        (1..=MAX_PASSES).find(|&more| {
            chance *= (passes + more) as f64 / (self.executions + more + 1) as f64;
            chance <= RISK
        })
    }

    /// Whether a failing row has been run often enough to tell its rate.
    fn tells_rate(self) -> bool {
        self.failures >= ENOUGH.failures || self.executions >= ENOUGH.executions
    }
}

impl Log {
    pub(super) fn has_flaky_rows(&self) -> bool {
        self.with(Outcome::Flaky).next().is_some()
    }

    /// How often a row must pass to be free of a fault with this record. Until some row is flaky, once will do.
    pub(super) fn passes_to_clear(&self, fault: Tally) -> Option<usize> {
        if self.has_flaky_rows() { fault.passes_to_rule_out() } else { Some(1) }
    }
}

/// Failures that come at random, whatever the row.
#[derive(Default)]
pub(super) struct Noise {
    /// The share of the executions that fail so, as far as that is known.
    rate: f64,
    /// The records from which no cause could be cut.
    unexplained: Vec<usize>,
}

impl Record {
    /// Runs the row again for as long as `goes_on` says so of its executions so far.
    pub(super) fn repeat(&mut self, subject: &dyn Subject, goes_on: impl Fn(Tally) -> bool) -> Result<(), Error> {
        while goes_on(self.tally) {
            let observation = subject.execute(&self.row)?;
            let was_flaky = self.tally.is_flaky();
            self.tally.executions += 1;
            if observation.outcome == Outcome::Fail {
                self.tally.failures += 1;
                if self.tally.failures == 1 {
                    self.observation = observation;
                }
            }
            if self.tally.is_flaky() && !was_flaky {
                self.observation.outcome = Outcome::Flaky;
                self.observation.detail += "; but not at every try";
            }
        }
        Ok(())
    }

    /// Runs a failing row again until it passes, or has been run again so many times in all.
    pub(super) fn retry(&mut self, subject: &dyn Subject, retries: usize) -> Result<(), Error> {
        self.repeat(subject, |tally| tally.failures == tally.executions && tally.executions <= retries)
    }
}

impl Session<'_> {
    /// The failing row to cut the next suspect from: of those that no cause explains, the one that fails most often.
    pub(super) fn next_to_explain(&self) -> Result<Option<usize>, Error> {
        let shared = self.campaign.log;
        loop {
            let log = locked(shared);
            let is_open = |&number: &usize| {
                let record = &log.records[number];
                record.has_failed() && !log.explains(&record.row) && !self.noise.unexplained.contains(&number)
            };
            let mut open = (0..log.records.len()).filter(is_open);
            if !log.has_flaky_rows() {
                return Ok(open.next());
            }
            let tally = |number: usize| log.records[number].tally;
            let stands_out = |&number: &usize| {
                let is_clear =
                    tally(number).passes_to_rule_out().is_some() && tally(number).rate() > 2.0 * self.noise.rate;
                is_clear || !tally(number).tells_rate() || !tally(number).is_flaky()
            };
            let best = open.filter(stands_out).rev().max_by(|&a, &b| tally(a).rate().total_cmp(&tally(b).rate()));
            let Some(number) = best.filter(|&number| !tally(number).tells_rate()) else { return Ok(best) };
            drop(log);
            self.run_again(&[number], |record, subject| record.repeat(subject, |tally| !tally.tells_rate()))?;
        }
    }

    /// Whether the other rows with a flaky suspect fail about as often as the one that it was cut from. If they fail less,
    /// that row has something more, and theirs are failures that come at random.
    pub(super) fn accounts_for_its_row(&self, number: usize) -> Result<bool, Error> {
        let cause = locked(self.campaign.log).causes[number].clone();
        let own = || locked(self.campaign.log).records[cause.origin].tally;
        let before = own();
        let all = locked(self.campaign.log).tally(&cause);
        let others = Tally {
            failures: all.failures.saturating_sub(before.failures),
            executions: all.executions.saturating_sub(before.executions),
        };
        let fails_more = |tally: Tally, risk: f64| tally.rate() > others.rate() && tally.chance_beside(others) <= risk;
        if !fails_more(before, 0.2) {
            return Ok(true);
        }
        // The row was picked for failing often, so it must show that again.
        let goal = before.executions + ENOUGH.executions;
        self.run_again(&[cause.origin], |record, subject| record.repeat(subject, |tally| tally.executions < goal))?;
        Ok(!fails_more(own(), RISK))
    }

    /// Whether a suspect that stands is only noise: it is flaky, and has no values or shows too seldom to be told from
    /// failures that come at random. Its row is then left without a cause.
    pub(super) fn gives_up_on(&mut self, number: usize) -> bool {
        let log = locked(self.campaign.log);
        let (cause, tally) = (&log.causes[number], log.tally(&log.causes[number]));
        let is_noise = tally.is_flaky() && (cause.parts.is_empty() || tally.passes_to_rule_out().is_none());
        if is_noise {
            self.noise.rate = self.noise.rate.max(tally.rate());
            self.noise.unexplained.push(cause.origin);
        }
        is_noise
    }

    /// Runs logged rows again, each as `run` says, and tells of those whose outcome that changes.
    pub(super) fn run_again(
        &self,
        numbers: &[usize],
        run: impl Fn(&mut Record, &dyn Subject) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        let campaign = self.campaign;
        campaign.in_parallel(numbers, |&number| {
            let mut record = locked(campaign.log).records[number].clone();
            let before = record.observation.outcome;
            run(&mut record, campaign.subject)?;
            let mut log = locked(campaign.log);
            log.records[number] = record;
            let record = &log.records[number];
            if record.observation.outcome == before { Ok(()) } else { (campaign.on_record)(record) }
        })
    }

    /// Runs passing rows again until each has failed, or has passed so often.
    pub(super) fn settle(&self, numbers: &[usize], passes: usize) -> Result<(), Error> {
        self.run_again(numbers, |record, subject| {
            record.repeat(subject, |tally| tally.failures == 0 && tally.executions < passes)
        })
    }
}
