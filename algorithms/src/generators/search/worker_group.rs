//! The logical workers that shrink one start. They search side by side, and merge after each round.
//!
//! A worker has its own search state, solver and random numbers, and a round gives each a fixed number of steps. So threads
//! decide only how soon a round ends.

use std::ops::ControlFlow;

use rand::SeedableRng;

use super::kernel::Kernel;
use super::search_state::SearchState;
use super::targets::TargetTuples;
use super::{Policy, Start};
use crate::Suite;
use crate::generators::charges;
use crate::generators::tuning::worker_group::FIRST_REVIEW;
use crate::seed::Rng;

pub(super) struct Worker<'a, P> {
    state: SearchState<'a>,
    kernel: Kernel<'a>,
    policy: P,
    /// The smallest complete suite of this round.
    found: Option<Suite>,
}

impl<P: Policy> Worker<'_, P> {
    /// Searches for this many steps, or until it has `target` rows. Any steps beyond are owed to the next round.
    pub fn run(&mut self, steps: u64, target: usize) {
        let state = &mut self.state;
        while state.work < steps {
            if !state.open.is_empty() {
                self.policy.turn(state, &mut self.kernel);
                continue;
            }
            let weakest = state.weakest_row().filter(|_| state.len() > target);
            if weakest.is_none_or(|(_, loss)| loss > 0) {
                self.found = Some(state.suite());
            }
            let Some((place, _)) = weakest else {
                state.work = 0;
                return;
            };
            state.drop_row(place);
        }
        if state.open.is_empty() {
            self.found = Some(state.suite());
        }
        state.work -= steps;
    }
}

pub(super) struct WorkerGroup<'a, P: Policy> {
    workers: Vec<Worker<'a, P>>,
    options: P::Options,
    rng: Rng,
    pub best: Suite,
    /// What the worker group's suites are called.
    pub recipe: String,
    /// The effort of one worker so far, and when `best` last changed.
    spent: u64,
    improved: u64,
    /// The effort at the next review, and the rows at the last.
    review: (u64, usize),
}

impl<'a, P: Policy> WorkerGroup<'a, P> {
    /// Takes a start without free cells. `spend` hears of the steps of setting up, and may stop them.
    pub fn new(
        targets: &'a TargetTuples<'a>,
        Start { suite, recipe, .. }: Start,
        options: P::Options,
        rng: Rng,
        spend: impl FnMut(u64) -> ControlFlow<()>,
    ) -> ControlFlow<(), Self> {
        let recipe = format!("{recipe} ({} rows), then {}", suite.len(), P::NAME);
        let review = (FIRST_REVIEW, suite.len());
        let mut worker_group =
            Self { workers: Vec::new(), options, rng, best: suite, recipe, spent: 0, improved: 0, review };
        worker_group.start_afresh(targets, spend)?;
        ControlFlow::Continue(worker_group)
    }

    /// Goes back to the best suite, with no weight raised.
    pub fn start_afresh(
        &mut self,
        targets: &'a TargetTuples<'a>,
        spend: impl FnMut(u64) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.workers.clear();
        self.add_worker(SearchState::new(targets, &self.best, spend)?);
        ControlFlow::Continue(())
    }

    fn add_worker(&mut self, state: SearchState<'a>) {
        let kernel = Kernel::new(state.targets.problem, Rng::from_rng(&mut self.rng));
        let policy = P::new(self.workers.len(), state.targets.problem, self.options);
        self.workers.push(Worker { state, kernel, policy, found: None });
    }

    /// The most weights that any worker has raised.
    pub fn raised(&self) -> usize {
        self.workers.iter().map(|worker| worker.state.open.raised()).max().unwrap_or(0)
    }

    /// Whether it has gone without a smaller suite for most of its life.
    pub fn is_stalled(&self) -> bool {
        self.spent > 3 * self.improved + FIRST_REVIEW
    }

    /// Makes the worker group this large for a round of this effort each.
    pub fn resize(&mut self, workers: usize, effort: u64) -> &mut [Worker<'a, P>] {
        self.workers.truncate(workers);
        for number in self.workers.len()..workers {
            self.add_worker(self.workers[number / 2].state.clone());
        }
        self.spent += effort;
        &mut self.workers
    }

    /// Takes the round's smallest suite. The workers that are behind go on from its finder's search state.
    pub fn merge(&mut self) {
        let found =
            self.workers.iter_mut().enumerate().filter_map(|(number, worker)| Some((number, worker.found.take()?)));
        let smallest = found.min_by_key(|(_, suite)| suite.len()).filter(|(_, suite)| suite.len() < self.best.len());
        let Some((leader, suite)) = smallest else { return };
        self.best = suite;
        self.improved = self.spent;
        for number in 0..self.workers.len() {
            let state = &self.workers[leader].state;
            if self.workers[number].state.len() > state.len() {
                let mut copy = state.clone();
                copy.work += charges::copying_state(SearchState::bytes(state.targets, state.len()) as usize);
                self.workers[number].state = copy;
            }
        }
    }

    /// Whether it might still get down to this many rows, if it gains as much in each of three more doublings of its
    /// effort as in the last.
    pub fn might_reach(&mut self, rows: usize) -> bool {
        if self.spent < self.review.0 {
            return true;
        }
        let (_, before) = std::mem::replace(&mut self.review, (2 * self.spent, self.best.len()));
        self.best.len() <= rows + 3 * (before - self.best.len())
    }
}
