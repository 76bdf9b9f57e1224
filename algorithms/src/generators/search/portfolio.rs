//! One run from start to end. Worker groups shrink rival starts, searches look for better ones, and a proof may end it early.

use std::convert::Infallible;
use std::ops::ControlFlow::{self, Break, Continue};

use rand::SeedableRng;
use rayon::prelude::*;

use super::incumbent::{Incumbent, UNIT};
use super::search_state::SearchState;
use super::targets::{TargetTuples, reduced};
use super::worker_group::WorkerGroup;
use super::{HEAD_START, Policy, Shrinking, Start, bound, clique, is_huge, setup_effort};
use crate::generators::construct::Constructions;
use crate::generators::start::fill_evenly;
use crate::generators::tuning::portfolio::{
    BYTES_PER_RAISED, DEEPEST, FEWEST_WORKERS, IMPROVING, LONGEST_PROOF, LONGEST_ROUND, MAX_RAISED, MOST_WORKER_GROUPS,
    MOST_WORKERS, STALLED, WIDENING,
};
use crate::generators::{Context, Generated};
use crate::limits::Limit;
use crate::seed::Rng;
use crate::{Error, FREE, Problem, Suite};

/// Improves on a start for at most `limit` effort: by shrinking, and by any constructions.
pub(super) fn improve<'a, P: Policy>(
    problem: &'a Problem,
    start: Start,
    constructions: impl FnOnce(&mut Rng) -> Option<Constructions<'a>>,
    (limit, shrinking): (u64, Shrinking),
    options: P::Options,
    context: &mut Context,
) -> Result<Generated, Error> {
    let mut rng = Rng::from_rng(&mut context.rng);
    let bound = bound::direct(problem, &start);
    let Start { suite, recipe, is_complete } = start;
    // A suite that is too large to shrink may also be too large to copy.
    let least_bytes = (1 + MOST_WORKER_GROUPS) as f64 * SearchState::least_bytes(problem, suite.len());
    let is_too_large = shrinking != Shrinking::Always && context.reserve(least_bytes).is_err();
    let incumbent = Incumbent::new(context, limit, suite, recipe.clone(), bound);
    if incumbent.is_done() {
        return Ok(incumbent.close());
    }
    let constructions = constructions(&mut rng);
    if is_too_large && constructions.is_none() {
        return Ok(incumbent.close());
    }
    let start = Start { suite: incumbent.best.clone(), recipe, is_complete };
    let rows = start.suite.len();
    let wanted = (!start.is_complete).then(|| start.suite.clone());
    let mut portfolio =
        Portfolio { problem, incumbent, rng, constructions, waiting: vec![start], has_worker_groups: false };
    // A limit may stop the search anywhere, and the best suite is then the answer.
    Limit::current().run(|| portfolio.search::<P>(wanted.as_ref(), shrinking, options)).unwrap_or(Ok(()))?;
    let mut generated = portfolio.incumbent.close();
    if portfolio.has_worker_groups && generated.suite.len() < rows {
        leave_room_for_weights(problem, wanted.as_ref(), &mut generated.suite);
    }
    Ok(generated)
}

/// If the problem has weights, frees again the cells that a search filled and coverage does not need.
pub(super) fn leave_room_for_weights(problem: &Problem, wanted: Option<&Suite>, suite: &mut Suite) {
    let is_whole = suite.rows().all(|row| !row.contains(&FREE));
    if is_whole && problem.weights.iter().any(|weights| !weights.is_empty()) {
        let targets = TargetTuples::new(problem, problem.groups.clone(), wanted);
        let set_up = || SearchState::new::<Infallible>(&targets, suite, |_| Continue(()));
        let Continue(state) = Limit::current().lifted().apply(set_up);
        *suite = state.into_sparse_suite();
    }
}

struct Portfolio<'a, 'c> {
    problem: &'a Problem,
    incumbent: Incumbent<'c>,
    rng: Rng,
    constructions: Option<Constructions<'a>>,
    /// Starts that have no worker group yet.
    waiting: Vec<Start>,
    has_worker_groups: bool,
}

type Job<'j> = Box<dyn FnOnce(u64) + Send + 'j>;

impl<'a> Portfolio<'a, '_> {
    fn search<P: Policy>(
        &mut self,
        wanted: Option<&Suite>,
        shrinking: Shrinking,
        options: P::Options,
    ) -> Result<(), Error> {
        let context = self.incumbent.context;
        if context.must_finish(self.incumbent.best.len() * self.problem.columns()) || self.build_plans().is_break() {
            return Ok(());
        }
        let targets = self.targets(wanted);
        let rows = self.incumbent.best.len();
        let tuples: f64 = targets.groups.iter().map(|group| rows as f64 * group.column_sets(group.strength)).sum();
        let worker = SearchState::bytes(&targets, rows) + tuples.min(MAX_RAISED as f64) * BYTES_PER_RAISED;
        let shrinks = match context.reserve((1 + MOST_WORKER_GROUPS) as f64 * worker) {
            Err(refusal) if shrinking == Shrinking::Always => return Err(refusal),
            room => room.is_ok() && shrinking != Shrinking::Never,
        };
        // Like the seed, the memory limit is part of what decides the suite.
        let room = ((context.settings.memory as f64 / worker) as usize + 1).saturating_sub(MOST_WORKER_GROUPS);
        let most_workers = if shrinks { room.min(MOST_WORKERS) } else { MOST_WORKERS };
        _ = self.run::<P>(shrinks.then_some(&targets), most_workers, options);
        Ok(())
    }

    fn build_plans(&mut self) -> ControlFlow<()> {
        while let Some(built) =
            self.constructions.as_mut().and_then(|planned| planned.next_planned(self.incumbent.context))
        {
            self.enter(built, 1)?;
        }
        Continue(())
    }

    /// Takes a construction's suite, which cost this effort. One that is too large to finish is passed over.
    fn enter(&mut self, built: Result<Start, Error>, effort: u64) -> ControlFlow<()> {
        match built {
            Err(Error::Timeout | Error::OutOfTime { .. } | Error::Cancelled) => return Break(()),
            Err(_) => {}
            Ok(start) => {
                self.incumbent.offer(&start.suite, || start.recipe.clone());
                self.waiting.push(start);
            }
        }
        self.incumbent.spend(effort * UNIT)
    }

    fn targets(&mut self, wanted: Option<&Suite>) -> TargetTuples<'a> {
        let mut first = self.waiting.remove(0);
        fill_evenly(self.problem, &mut first.suite, &mut self.rng);
        let groups = self.problem.groups.iter();
        let groups = groups
            .map(|group| if first.is_complete { reduced(self.problem, group, &first.suite) } else { group.clone() });
        let mut targets = TargetTuples::new(self.problem, groups.collect(), wanted);
        if first.is_complete {
            targets = targets.without_implied_pairs(&first.suite, self.incumbent.context);
        }
        self.waiting.push(first);
        targets
    }

    /// Gives the promising starts a worker group each, in place of the worst. Each worker group has the turns it has had, weighted.
    fn form_worker_groups<'f, P: Policy>(
        &mut self,
        targets: &'f TargetTuples<'f>,
        worker_groups: &mut Vec<(f64, WorkerGroup<'f, P>)>,
        now: f64,
        options: P::Options,
    ) -> ControlFlow<()> {
        self.waiting.sort_by_key(|start| start.suite.len());
        for mut start in std::mem::take(&mut self.waiting).into_iter().take(MOST_WORKER_GROUPS) {
            if DEEPEST * start.suite.len() as f64 <= self.incumbent.best.len() as f64 {
                fill_evenly(self.problem, &mut start.suite, &mut self.rng);
                worker_groups.sort_by_key(|(_, worker_group)| worker_group.best.len());
                worker_groups.truncate(MOST_WORKER_GROUPS - 1);
                self.has_worker_groups = true;
                worker_groups.push((
                    now,
                    WorkerGroup::new(targets, start, options, Rng::from_rng(&mut self.rng), |steps| {
                        self.incumbent.spend(steps)
                    })?,
                ));
            }
        }
        worker_groups.sort_by_key(|(_, worker_group)| worker_group.best.len());
        let rows = self.incumbent.best.len();
        let mut leads = true;
        worker_groups.retain_mut(|(_, worker_group)| {
            worker_group.might_reach(rows.saturating_sub(1)) | std::mem::take(&mut leads)
        });
        for (_, worker_group) in worker_groups.iter_mut().filter(|(_, worker_group)| worker_group.raised() > MAX_RAISED)
        {
            worker_group.start_afresh(targets, |steps| self.incumbent.spend(steps))?;
        }
        Continue(())
    }

    /// Plays rounds until the incumbent ends the run, or nothing is left to try. Without a set of targets nothing is shrunk.
    fn run<P: Policy>(
        &mut self,
        targets: Option<&TargetTuples>,
        most_workers: usize,
        options: P::Options,
    ) -> ControlFlow<()> {
        let mut worker_groups = Vec::<(f64, WorkerGroup<P>)>::new();
        let mut proving = 1;
        let mut now = 0.0;
        let head_start = if is_huge(self.problem, self.incumbent.best.len()) { HEAD_START } else { 0 };
        loop {
            let rows = self.incumbent.best.len();
            let (spent, _) = self.incumbent.spent_and_stalled();
            let mut has_ingredient_searches = || {
                self.constructions
                    .as_mut()
                    .is_some_and(|constructions| !constructions.ingredient_searches(rows).is_empty())
            };
            let targets = targets.filter(|_| spent >= head_start || !has_ingredient_searches());
            if let Some(targets) = targets {
                self.form_worker_groups(targets, &mut worker_groups, now, options)?;
            }
            let (spent, stalled) = self.incumbent.spent_and_stalled();
            proving = proving.min(1 + stalled);
            // Each try at a proof is twice as long as the last, and they take an eighth of the time spent stalled.
            if let (Some(targets), Some((_, leader))) = (targets, worker_groups.first())
                && stalled >= 16 * proving
                && targets.has_rules()
            {
                proving *= 2;
                let steps = proving.min(self.incumbent.left()).min(LONGEST_PROOF) * UNIT;
                let context = self.incumbent.context;
                let clique =
                    clique::exclusive_tuples(targets, &leader.best, steps, || context.is_over(), &mut self.rng);
                self.incumbent.bound = self.incumbent.bound.max(clique);
                self.incumbent.spend(steps)?;
                continue;
            }
            let workers = ((stalled / WIDENING) as usize + 1).next_power_of_two().clamp(FEWEST_WORKERS, most_workers);
            let each = (spent / 16).clamp(1, LONGEST_ROUND);
            let effort = self.round(&mut worker_groups, workers, each, &mut now)?;
            for (_, worker_group) in &mut worker_groups {
                worker_group.merge();
                self.incumbent.offer(&worker_group.best, || worker_group.recipe.clone());
            }
            self.incumbent.spend(effort * UNIT)?;
            while let Some(built) =
                self.constructions.as_mut().and_then(|constructions| constructions.next_found(self.incumbent.context))
            {
                self.enter(built, 1 + 2 * setup_effort(self.problem, self.incumbent.best.len()) as u64)?;
            }
        }
    }

    /// Gives this many workers `each` effort, or less at the limit, and returns their total. They go to the worker groups and
    /// searches that have had the fewest weighted turns, and any left over to the leading worker group.
    fn round<P: Policy>(
        &mut self,
        worker_groups: &mut [(f64, WorkerGroup<P>)],
        workers: usize,
        each: u64,
        now: &mut f64,
    ) -> ControlFlow<(), u64> {
        let rows = self.incumbent.best.len();
        let target = self.incumbent.target();
        let ingredient_searches =
            self.constructions.as_mut().map_or(&mut [][..], |constructions| constructions.ingredient_searches(rows));
        let mut turns: Vec<f64> = worker_groups
            .iter()
            .map(|worker_group| worker_group.0)
            .chain(ingredient_searches.iter().map(|search| search.turns))
            .collect();
        turns.sort_by(f64::total_cmp);
        let Some(&last) = turns.get(workers - 1).or(turns.last()) else { return Break(()) };
        let mut jobs = Vec::<Job>::new();
        let mut spare = workers.saturating_sub(turns.len());
        *now = turns[0];
        for (turns, worker_group) in worker_groups.iter_mut().filter(|(turns, _)| *turns <= last).take(workers) {
            *turns += each as f64 / if worker_group.is_stalled() { STALLED } else { IMPROVING };
            let members = worker_group.resize(1 + std::mem::take(&mut spare), each).iter_mut();
            jobs.extend(members.map(|worker| Box::new(move |steps| worker.run(steps, target)) as Job));
        }
        for search in ingredient_searches.iter_mut().filter(|search| search.turns <= last).take(workers - jobs.len()) {
            search.turns += each as f64 / search.priority;
            jobs.push(Box::new(|steps| search.round(steps)));
        }
        let effort = (jobs.len() as u64 * each).min(self.incumbent.left());
        let steps = effort * UNIT / jobs.len() as u64;
        if self.incumbent.context.settings.parallel {
            jobs.into_par_iter().with_max_len(1).for_each(|job| job(steps));
        } else {
            for job in jobs {
                job(steps);
            }
        }
        Continue(effort)
    }
}
