//! A binary search on the suite's size, with a fresh search of a fixed number of moves at each size.

use std::ops::ControlFlow::{self, Continue};

use rand::SeedableRng;

use super::incumbent::{Incumbent, UNIT};
use super::portfolio::leave_room_for_weights;
use super::targets::TargetTuples;
use super::{Kernel, Policy, SearchState, bound};
use crate::generators::start::{Start, fill_evenly, random_rows};
use crate::generators::{Context, Generated};
use crate::limits::Limit;
use crate::seed::Rng;
use crate::{Error, Problem, Suite};

/// Steps are reported once there are this many.
const REPORTED_STEPS: u64 = UNIT / 16;

pub(super) struct Bisection {
    /// What the suite's recipe calls the search.
    pub name: &'static str,
    /// A size is given up after this many.
    pub moves: u64,
    /// Whether each size starts from random rows, or from the best suite without its weakest rows.
    pub is_random: bool,
}

struct Run<'a, P: Policy> {
    bisection: Bisection,
    options: P::Options,
    targets: &'a TargetTuples<'a>,
    kernel: Kernel<'a>,
    /// The smallest complete suite, without free cells.
    best: Suite,
}

impl Bisection {
    /// Without a budget it ends when the binary search does. With one it then starts again, with twice the moves.
    pub fn improve<P: Policy>(
        self,
        problem: &Problem,
        start: Start,
        options: P::Options,
        context: &mut Context,
    ) -> Result<Generated, Error> {
        let mut rng = Rng::from_rng(&mut context.rng);
        let has_budget = context.settings.effort.is_some() || context.settings.time.is_some();
        let limit = if has_budget { context.effort() } else { u64::MAX };
        let bound = bound::direct(problem, &start);
        let mut incumbent = Incumbent::new(context, limit, start.suite.clone(), start.recipe.clone(), bound);
        if incumbent.is_done() {
            return Ok(incumbent.close());
        }
        let rows = start.suite.len();
        let recipe = format!("{} ({rows} rows), then {} within a binary search", start.recipe, self.name);
        let wanted = (!start.is_complete).then(|| start.suite.clone());
        let targets = TargetTuples::new(problem, problem.groups.clone(), wanted.as_ref());
        context.reserve(SearchState::bytes(&targets, 2 * rows))?;
        // A limit may stop the search anywhere, and the best suite is then the answer.
        _ = Limit::current().run(|| {
            let mut best = start.suite;
            fill_evenly(problem, &mut best, &mut rng);
            let kernel = Kernel::new(problem, rng);
            let mut run = Run::<P> { bisection: self, options, targets: &targets, kernel, best };
            while run.bisect(&mut incumbent, &recipe).is_continue() && has_budget && incumbent.spend(UNIT).is_continue()
            {
                run.bisection.moves = run.bisection.moves.saturating_mul(2);
            }
        });
        let mut generated = incumbent.close();
        if generated.suite.len() < rows {
            leave_room_for_weights(problem, wanted.as_ref(), &mut generated.suite);
        }
        Ok(generated)
    }
}

impl<P: Policy> Run<'_, P> {
    fn bisect(&mut self, incumbent: &mut Incumbent, recipe: &str) -> ControlFlow<()> {
        // The size at which a run is to stop plays no part here, so that it only cuts the run short.
        let mut least = incumbent.bound.max(self.targets.problem.kept.len()).max(1);
        while least < self.best.len() {
            let rows = least.midpoint(self.best.len());
            match self.search(rows, incumbent)? {
                Some(suite) => {
                    self.best = suite;
                    incumbent.offer(&self.best, || recipe.into());
                    incumbent.spend(UNIT)?;
                }
                None => least = rows + 1,
            }
        }
        Continue(())
    }

    /// Looks for a complete suite of this size.
    fn search(&mut self, rows: usize, incumbent: &mut Incumbent) -> ControlFlow<(), Option<Suite>> {
        let problem = self.targets.problem;
        let kept = problem.kept.len();
        let fresh = random_rows(problem, if self.bisection.is_random { rows - kept } else { 0 }, &mut self.kernel.rng);
        // A search state must begin complete. Dropping the complete suite's rows then lists what the fresh ones lack.
        let both = Suite::from_rows(problem.columns(), self.best.rows().chain(fresh.rows()));
        let mut state = SearchState::new(self.targets, &both, |steps| incumbent.spend(steps))?;
        while state.len() > rows {
            let weakest = if self.bisection.is_random { None } else { state.weakest_row() };
            state.drop_row(weakest.map_or(kept, |(place, _)| place));
            incumbent.spend(std::mem::take(&mut state.work))?;
        }
        let mut policy = P::new(0, state.targets.problem, self.options);
        for _ in 0..self.bisection.moves {
            if state.open.is_empty() {
                break;
            }
            policy.turn(&mut state, &mut self.kernel);
            if state.work >= REPORTED_STEPS {
                incumbent.spend(std::mem::take(&mut state.work))?;
            }
        }
        incumbent.spend(std::mem::take(&mut state.work))?;
        Continue(state.open.is_empty().then(|| state.suite()))
    }
}
