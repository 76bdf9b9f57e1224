//! Tuple weighting, after Fu, Lei, Cai, Lin and Wang, "WCA: a weighting local search for constrained combinatorial
//! test optimization" (Information and Software Technology 122, 2020).
//!
//! Each turn takes a random open tuple and makes the move that covers it at the best weighted score, even if that is
//! negative. Tuples that are hard to cover grow heavy, and the search learns to keep them.
//!
//! Departures: only the chosen tuple is raised, only when its move gains nothing, and by a small share of the first
//! weight; weights are never forgotten; and a move that breaks a rule is repaired by changing further cells.

use super::kernel::{Kernel, Near};
use super::search_state::{Move, SearchState};
use super::uncovered_tuples::BASE;
use super::{Policy, Shrinking, portfolio};
use crate::generators::start::{START, Start};
use crate::generators::tuning::weighting::{
    FAR_ROWS, LARGE_TEMPERS, MANY_BOUND_COLUMNS, MOST_DAMAGE, PATIENCE, TEMPERS,
};
use crate::generators::{
    Capability, Context, Description, Generated, Generator, GeneratorOption, OptionRange, SEARCHING, charges,
};
use crate::{Error, Problem};

const RAISE: GeneratorOption = GeneratorOption::number(
    "raise",
    "What is added to the weight of a tuple that is hard to cover, which starts at 64",
    "mixed",
    OptionRange::Whole(0, 4096),
);
pub(super) const TENURE: GeneratorOption = GeneratorOption::number(
    "tenure",
    "The most moves for which a changed cell may not change again",
    "mixed",
    OptionRange::Whole(1, 10_000),
);
pub(super) const REPAIR: GeneratorOption = GeneratorOption::words(
    "repair",
    "Whether a move may change several cells, as it must to mend a broken rule, or only ever one",
    &["mend", "never"],
);

pub(in crate::generators) struct TupleWeighting;

impl Generator for TupleWeighting {
    fn description(&self) -> Description {
        Description { about: "Gives more and more weight to the tuples that stay uncovered", papers: &["fu2020wca"] }
    }

    fn capabilities(&self) -> &[Capability] {
        SEARCHING
    }

    fn options(&self) -> &[GeneratorOption] {
        &[START, RAISE, TENURE, REPAIR]
    }

    fn generate(&self, problem: &Problem, context: &mut Context) -> Result<Generated, Error> {
        let start = Start::chosen_by(&START, problem, context)?;
        let budget = (context.effort(), Shrinking::Always);
        portfolio::improve::<Weighting>(problem, start, |_| None, budget, Options::of(context), context)
    }
}

/// Where no number is given, each worker has its own.
#[derive(Clone, Copy, Default)]
pub(super) struct Options {
    pub raise: Option<i64>,
    pub tenure: Option<usize>,
    pub changes_one_cell: bool,
}

impl Options {
    pub fn of(context: &Context) -> Self {
        Self {
            raise: context.option(&RAISE).parse().ok(),
            tenure: context.option(&TENURE).parse().ok(),
            changes_one_cell: context.option(&REPAIR) == "never",
        }
    }
}

#[derive(Default)]
pub(super) struct Weighting {
    raise: i64,
    tenure: usize,
    changes_one_cell: bool,
    /// What mending a row may cost, beyond what the move gains.
    most_damage: i64,
    /// Cells that changed after this turn are tabu.
    tabu_after: u64,
    /// The near rows, each with its score before mending and its cell's age.
    ranked: Vec<((i64, u64), Near)>,
    trial: Move,
    best: Move,
    best_score: Option<i64>,
}

impl Policy for Weighting {
    const NAME: &'static str = "tuple weighting";

    type Options = Options;

    fn new(worker: usize, problem: &Problem, Options { raise, tenure, changes_one_cell }: Options) -> Self {
        let is_large = problem.constraints.bound_columns() >= MANY_BOUND_COLUMNS;
        let (tempers, most_damage) = if is_large { (LARGE_TEMPERS, MOST_DAMAGE * BASE) } else { (TEMPERS, i64::MAX) };
        let (own_raise, own_tenure) = tempers[worker % tempers.len()];
        let (raise, tenure) = (raise.unwrap_or(own_raise), tenure.unwrap_or(own_tenure));
        Self { raise, tenure, changes_one_cell, most_damage, ..Self::default() }
    }

    fn turn(&mut self, state: &mut SearchState, kernel: &mut Kernel) {
        let target = kernel.aim(state);
        self.tabu_after = state.turn.saturating_sub(1 + kernel.below(self.tenure) as u64);
        self.best_score = None;
        self.ranked.clear();
        for &near in &kernel.near {
            let slot = state.slot(near.row, near.column);
            if slot.changed <= self.tabu_after {
                self.ranked.push(((kernel.gain(near) - slot.loss, !slot.changed), near));
            }
        }
        state.work += charges::ranking_rows(kernel.near.len());

        // Mending seldom improves a score, so the rows are tried best first until none can beat the best move.
        while let Some(index) = (0..self.ranked.len()).max_by_key(|&index| self.ranked[index].0) {
            let ((hope, _), near) = self.ranked.swap_remove(index);
            state.work += charges::picking_row(self.ranked.len());
            if self.best_score.is_some_and(|best| hope <= best) {
                break;
            }
            self.consider(state, kernel, near.row, Some(hope));
        }
        if self.best_score.is_none() {
            for _ in 0..FAR_ROWS {
                let row = kernel.any_row(state);
                self.consider(state, kernel, row, None);
            }
        }

        if self.best_score.is_none_or(|score| score <= 0) {
            state.open.weights[target] += self.raise;
        }
        let may_force = self.best_score.is_none() && !self.changes_one_cell && kernel.below(PATIENCE) == 0;
        if self.best_score.is_some() || may_force && kernel.force(state, &mut self.best) {
            state.apply(&self.best);
        } else {
            state.turn += 1;
            // Only a change elsewhere can open a way to the target.
            if self.changes_one_cell {
                kernel.change_any_cell(state, 0, &mut self.trial);
            }
        }
    }
}

impl Weighting {
    /// Tries the target in a row. For a near row, `hope` is the score of its one cell.
    fn consider(&mut self, state: &mut SearchState, kernel: &mut Kernel, row: usize, hope: Option<i64>) {
        let to_beat_best = hope.zip(self.best_score).map_or(i64::MAX, |(hope, best)| hope - best - 1);
        let budget = to_beat_best.min(self.most_damage.saturating_add(hope.unwrap_or(0).max(0)));
        if !kernel.propose(state, row, budget, &mut self.trial)
            || self.changes_one_cell && self.trial.cells.len() > 1
            || self.trial.cells.iter().any(|cell| state.slot(row, cell.column).changed > self.tabu_after)
        {
            return;
        }
        let score = hope.filter(|_| self.trial.cells.len() == 1).unwrap_or_else(|| state.score(&self.trial));
        if self.best_score.is_none_or(|best| score > best) {
            self.best_score = Some(score);
            std::mem::swap(&mut self.best, &mut self.trial);
        }
    }
}
