//! One run from start to end. Teams shrink rival starts, hunts look for better ones, and a proof may end it early.

use std::convert::Infallible;
use std::ops::ControlFlow::{self, Break, Continue};

use rand::SeedableRng;
use rayon::prelude::*;

use super::board::Board;
use super::frame::{Frame, reduced};
use super::ledger::{Ledger, UNIT};
use super::team::Team;
use super::{HEAD_START, Policy, Shrinking, Start, bound, clique, is_huge, setup_effort};
use crate::generators::construct::Constructions;
use crate::generators::{Context, Generated};
use crate::seed::Rng;
use crate::{Error, Problem};

/// While suites keep getting smaller, more workers would only repeat each other's work.
const FEWEST_WORKERS: usize = 2;
const MOST_WORKERS: usize = 16;
/// The workers double whenever each has spent this much effort without a smaller suite.
const WIDENING: u64 = 2000;
/// A worker's effort in a round grows with the effort so far, up to this.
const LONGEST_ROUND: u64 = 16;
const LONGEST_PROOF: u64 = 1024;
const MOST_TEAMS: usize = 3;
/// No start is expected to shrink below this share of its rows.
const DEEPEST: f64 = 0.6;
/// How often a team is picked for a round, against a hunt's usual 1.
const IMPROVING: f64 = 3.0;
const STALLED: f64 = 0.5;
/// A team that has raised this many weights starts afresh, which bounds its memory.
const MAX_RAISED: usize = 900_000;
const BYTES_PER_RAISED: f64 = 20.0;

/// Improves on a start for at most `limit` effort: by shrinking, and by any constructions.
pub(super) fn race<'a, P: Policy>(
    problem: &'a Problem,
    start: Start,
    constructions: impl FnOnce(&mut Rng) -> Option<Constructions<'a>>,
    (limit, shrinking): (u64, Shrinking),
    context: &mut Context,
) -> Result<Generated, Error> {
    let (mut rng, bound) = (Rng::from_rng(&mut context.rng), bound::direct(problem, &start));
    let ledger = Ledger::new(context, limit, start.suite.clone(), start.recipe.clone(), bound);
    if ledger.is_done() {
        return Ok(ledger.close());
    }
    let (rows, wanted) = (start.suite.len(), (!start.is_complete).then(|| start.suite.clone()));
    let constructions = constructions(&mut rng);
    let mut race = Race { problem, ledger, rng, constructions, waiting: vec![start], has_teams: false };
    if race.build_plans().is_continue() {
        let (frame, rows) = (race.frame(wanted.as_ref()), race.ledger.best.len());
        let tuples: f64 = frame.groups.iter().map(|group| rows as f64 * group.column_sets(group.strength)).sum();
        let worker = Board::bytes(&frame, rows) + tuples.min(MAX_RAISED as f64) * BYTES_PER_RAISED;
        let shrinks = match context.reserve((1 + MOST_TEAMS) as f64 * worker) {
            Err(refusal) if shrinking == Shrinking::Always => return Err(refusal),
            room => room.is_ok() && shrinking != Shrinking::Never,
        };
        // Like the seed, the memory limit is part of what decides the suite.
        let room = ((context.settings.memory as f64 / worker) as usize + 1).saturating_sub(MOST_TEAMS);
        _ = race.run::<P>(shrinks.then_some(&frame), if shrinks { room.min(MOST_WORKERS) } else { MOST_WORKERS });
    }
    let mut generated = race.ledger.close();
    let is_whole = generated.suite.rows().all(|row| !row.contains(&crate::FREE));
    let has_weights = problem.weights.iter().any(|weights| !weights.is_empty());
    if race.has_teams && generated.suite.len() < rows && is_whole && has_weights {
        // The cells that coverage does not need are freed again, to be filled by weight.
        let frame = Frame::new(problem, problem.groups.clone(), wanted.as_ref());
        let Continue(board) = Board::new::<Infallible>(&frame, &generated.suite, |_| Continue(()));
        generated.suite = board.into_sparse_suite();
    }
    Ok(generated)
}

struct Race<'a, 'c> {
    problem: &'a Problem,
    ledger: Ledger<'c>,
    rng: Rng,
    constructions: Option<Constructions<'a>>,
    /// Starts that have no team yet.
    waiting: Vec<Start>,
    has_teams: bool,
}

type Job<'j> = Box<dyn FnOnce(u64) + Send + 'j>;

impl<'a> Race<'a, '_> {
    fn build_plans(&mut self) -> ControlFlow<()> {
        while let Some(built) =
            self.constructions.as_mut().and_then(|planned| planned.next_planned(self.ledger.context))
        {
            self.enter(built, 1)?;
        }
        Continue(())
    }

    /// Takes a construction's suite, which cost this effort. One that is too large to finish is passed over.
    fn enter(&mut self, built: Result<Start, Error>, effort: u64) -> ControlFlow<()> {
        match built {
            Err(Error::Timeout | Error::Cancelled) => return Break(()),
            Err(_) => {}
            Ok(start) => {
                self.ledger.offer(&start.suite, || start.recipe.clone());
                self.waiting.push(start);
            }
        }
        self.ledger.spend(effort * UNIT)
    }

    fn fill(&mut self, start: &mut Start) {
        Problem { weights: Vec::new(), ..self.problem.clone() }.fill(&mut start.suite, &mut self.rng);
    }

    fn frame(&mut self, wanted: Option<&crate::Suite>) -> Frame<'a> {
        let mut first = self.waiting.remove(0);
        self.fill(&mut first);
        let groups = self.problem.groups.iter();
        let groups = groups
            .map(|group| if first.is_complete { reduced(self.problem, group, &first.suite) } else { group.clone() });
        let frame = Frame::new(self.problem, groups.collect(), wanted);
        self.waiting.push(first);
        frame
    }

    /// Gives the promising starts a team each, in place of the worst. Each team has the turns it has had, weighted.
    fn form_teams<'f, P: Policy>(
        &mut self,
        frame: &'f Frame<'f>,
        teams: &mut Vec<(f64, Team<'f, P>)>,
        now: f64,
    ) -> ControlFlow<()> {
        self.waiting.sort_by_key(|start| start.suite.len());
        for mut start in std::mem::take(&mut self.waiting).into_iter().take(MOST_TEAMS) {
            if DEEPEST * start.suite.len() as f64 <= self.ledger.best.len() as f64 {
                self.fill(&mut start);
                teams.sort_by_key(|(_, team)| team.best.len());
                teams.truncate(MOST_TEAMS - 1);
                self.has_teams = true;
                teams.push((
                    now,
                    Team::new(frame, start, Rng::from_rng(&mut self.rng), |steps| self.ledger.spend(steps))?,
                ));
            }
        }
        teams.sort_by_key(|(_, team)| team.best.len());
        let rows = self.ledger.best.len();
        let mut leads = true;
        teams.retain_mut(|(_, team)| team.might_reach(rows.saturating_sub(1)) | std::mem::take(&mut leads));
        for (_, team) in teams.iter_mut().filter(|(_, team)| team.raised() > MAX_RAISED) {
            team.start_afresh(frame, |steps| self.ledger.spend(steps))?;
        }
        Continue(())
    }

    /// Plays rounds until the ledger ends the run, or nothing is left to try. Without a frame nothing is shrunk.
    fn run<P: Policy>(&mut self, frame: Option<&Frame>, most_workers: usize) -> ControlFlow<()> {
        let (mut teams, mut proving, mut now) = (Vec::<(f64, Team<P>)>::new(), 1, 0.0);
        let head_start = if is_huge(self.problem, self.ledger.best.len()) { HEAD_START } else { 0 };
        loop {
            let (rows, (spent, _)) = (self.ledger.best.len(), self.ledger.spent_and_stalled());
            let mut has_hunts = || self.constructions.as_mut().is_some_and(|hunted| !hunted.hunts(rows).is_empty());
            let frame = frame.filter(|_| spent >= head_start || !has_hunts());
            if let Some(frame) = frame {
                self.form_teams(frame, &mut teams, now)?;
            }
            let (spent, stalled) = self.ledger.spent_and_stalled();
            proving = proving.min(1 + stalled);
            // Each try at a proof is twice as long as the last, and they take an eighth of the time spent stalled.
            if let (Some(frame), Some((_, leader))) = (frame, teams.first())
                && stalled >= 16 * proving
                && frame.has_rules()
            {
                proving *= 2;
                let (steps, context) = (proving.min(self.ledger.left()).min(LONGEST_PROOF) * UNIT, self.ledger.context);
                let clique = clique::exclusive_tuples(frame, &leader.best, steps, || context.is_over(), &mut self.rng);
                self.ledger.bound = self.ledger.bound.max(clique);
                self.ledger.spend(steps)?;
                continue;
            }
            let workers = ((stalled / WIDENING) as usize + 1).next_power_of_two().clamp(FEWEST_WORKERS, most_workers);
            let each = (spent / 16).clamp(1, LONGEST_ROUND);
            let effort = self.round(&mut teams, workers, each, &mut now)?;
            for (_, team) in &mut teams {
                team.merge();
                self.ledger.offer(&team.best, || team.recipe.clone());
            }
            self.ledger.spend(effort * UNIT)?;
            while let Some(built) =
                self.constructions.as_mut().and_then(|hunted| hunted.next_caught(self.ledger.context))
            {
                self.enter(built, 1 + 2 * setup_effort(self.problem, self.ledger.best.len()) as u64)?;
            }
        }
    }

    /// Gives this many workers `each` effort, or less at the limit, and returns their total. They go to the teams and
    /// hunts that have had the fewest weighted turns, and any left over to the leading team.
    fn round<P: Policy>(
        &mut self,
        teams: &mut [(f64, Team<P>)],
        workers: usize,
        each: u64,
        now: &mut f64,
    ) -> ControlFlow<(), u64> {
        let (rows, target) = (self.ledger.best.len(), self.ledger.target());
        let hunts = self.constructions.as_mut().map_or(&mut [][..], |hunted| hunted.hunts(rows));
        let mut turns: Vec<f64> = teams.iter().map(|team| team.0).chain(hunts.iter().map(|hunt| hunt.turns)).collect();
        turns.sort_by(f64::total_cmp);
        let Some(&last) = turns.get(workers - 1).or(turns.last()) else { return Break(()) };
        let (mut jobs, mut spare) = (Vec::<Job>::new(), workers.saturating_sub(turns.len()));
        *now = turns[0];
        for (turns, team) in teams.iter_mut().filter(|(turns, _)| *turns <= last).take(workers) {
            *turns += each as f64 / if team.is_stalled() { STALLED } else { IMPROVING };
            let members = team.muster(1 + std::mem::take(&mut spare), each).iter_mut();
            jobs.extend(members.map(|worker| Box::new(move |steps| worker.run(steps, target)) as Job));
        }
        for hunt in hunts.iter_mut().filter(|hunt| hunt.turns <= last).take(workers - jobs.len()) {
            hunt.turns += each as f64 / hunt.priority;
            jobs.push(Box::new(|steps| hunt.round(steps)));
        }
        let effort = (jobs.len() as u64 * each).min(self.ledger.left());
        let steps = effort * UNIT / jobs.len() as u64;
        if self.ledger.context.settings.parallel {
            jobs.into_par_iter().with_max_len(1).for_each(|job| job(steps));
        } else {
            jobs.into_iter().for_each(|job| job(steps));
        }
        Continue(effort)
    }
}
