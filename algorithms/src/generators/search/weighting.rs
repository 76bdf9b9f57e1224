//! Tuple weighting, after Fu, Lei, Cai, Lin and Wang, "WCA: a weighting local search for constrained combinatorial
//! test optimization" (Information and Software Technology 122, 2020).
//!
//! Each turn takes a random open tuple and makes the move that covers it at the best weighted score, even if that is
//! negative. Tuples that are hard to cover grow heavy, and the search learns to keep them.
//!
//! Departures: only the chosen tuple is raised, only when its move gains nothing, and by a small share of the first
//! weight; weights are never forgotten; and a move that breaks a rule is repaired by changing further cells.

use super::Policy;
use super::kernel::{Kernel, Near};
use super::search_state::{Move, SearchState};
use crate::generators::charges;
use crate::generators::tuning::weighting::{FAR_ROWS, PATIENCE, TEMPERS};

#[derive(Default)]
pub(super) struct Weighting {
    raise: i64,
    tenure: usize,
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

    fn new(worker: usize) -> Self {
        let (raise, tenure) = TEMPERS[worker % TEMPERS.len()];
        Self { raise, tenure, ..Self::default() }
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
        if self.best_score.is_some() || kernel.below(PATIENCE) == 0 && kernel.force(state, &mut self.best) {
            state.apply(&self.best);
        } else {
            state.turn += 1;
        }
    }
}

impl Weighting {
    /// Tries the target in a row. For a near row, `hope` is the score of its one cell.
    fn consider(&mut self, state: &mut SearchState, kernel: &mut Kernel, row: usize, hope: Option<i64>) {
        let budget = hope.zip(self.best_score).map_or(i64::MAX, |(hope, best)| hope - best - 1);
        if !kernel.propose(state, row, budget, &mut self.trial)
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
