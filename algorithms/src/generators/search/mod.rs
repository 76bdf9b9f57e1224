//! Shrinking a complete suite by local search: drop the row that alone covers least, repair, and repeat.
//!
//! A [`SearchState`] holds the suite, the [`Kernel`] makes moves on it, and a [`Policy`] chooses among them.

mod anneal;
mod bisection;
mod bound;
mod clique;
mod cooling;
mod essential_pairs;
mod incumbent;
mod kernel;
mod portfolio;
mod row_index;
mod search_state;
mod store;
mod tabu;
mod targets;
#[cfg(test)]
mod tests;
mod uncovered_tuples;
mod uniquely_covered;
mod weighting;
mod worker_group;

pub(super) use anneal::SimulatedAnnealing;
use kernel::Kernel;
use search_state::SearchState;
pub(super) use tabu::TabuSearch;
pub(super) use weighting::TupleWeighting;

use super::construct::Constructions;
use super::start::Start;
use super::{Context, Generated};
use crate::seed::Rng;
use crate::{Error, Problem};

/// On a huge job, the searches for constructions get this much effort before anything is shrunk.
pub(super) const HEAD_START: u64 = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shrinking {
    Never,
    /// Unless that would pass the memory limit.
    IfItFits,
    Always,
}

trait Policy: Send {
    /// The policy's name, as a suite's recipe gives it.
    const NAME: &'static str;

    /// What a run may set.
    type Options: Copy;

    /// Makes the policy of the worker with this number. Workers may differ in their settings.
    fn new(worker: usize, problem: &Problem, options: Self::Options) -> Self;

    /// Makes at most one move on a search state that has an open tuple.
    fn turn(&mut self, state: &mut SearchState, kernel: &mut Kernel);
}

/// Improves on a start for at most an effort: by constructions, and by tuple weighting.
pub(super) fn improve<'a>(
    problem: &'a Problem,
    start: Start,
    constructions: impl FnOnce(&mut Rng) -> Option<Constructions<'a>>,
    budget: (u64, Shrinking),
    context: &mut Context,
) -> Result<Generated, Error> {
    portfolio::improve::<weighting::Weighting>(problem, start, constructions, budget, Default::default(), context)
}

/// About how much effort it takes to set up a search of this many rows.
pub(super) fn setup_effort(problem: &Problem, rows: usize) -> f64 {
    problem.groups.iter().map(|group| uniquely_covered::estimate(problem, group, rows)).sum::<f64>()
        / incumbent::UNIT as f64
}

/// Whether setting up a search of this many rows takes a good part of a second.
pub(super) fn is_huge(problem: &Problem, rows: usize) -> bool {
    setup_effort(problem, rows) > 500.0
}
