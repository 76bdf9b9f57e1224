//! Exact feasibility of partial rows, in terms of cells.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::Constraints;
use super::cnf::Lit;
use super::parts::PartSolver;
use super::propagator::Propagator;
use crate::seed::Rng;
use crate::{Cell, FREE};

/// Decides whether partial rows can be completed to valid ones. Every answer is exact, so none depends on the questions
/// asked before.
pub struct Solver<'a> {
    constraints: &'a Constraints,
    propagator: Propagator<'a>,
    parts: PartSolver<'a>,
    /// The state of a row with no cells, between calls.
    blank: Vec<u8>,
}

/// How much was fixed at some moment, in the clauses and in the parts.
#[derive(Clone, Copy)]
pub(crate) struct Mark(usize, usize);

impl<'a> Solver<'a> {
    pub(super) fn new(constraints: &'a Constraints) -> Self {
        let propagator = Propagator::new(constraints.formula(), None);
        Self {
            constraints,
            propagator,
            parts: PartSolver::new(constraints.parts()),
            blank: constraints.root().to_vec(),
        }
    }

    /// Whether some valid row holds all these cells, which are in distinct columns.
    #[inline]
    pub fn is_feasible(&mut self, cells: impl IntoIterator<Item = Cell>) -> bool {
        self.with_blank(|solver, blank| solver.permits(blank, cells))
    }

    #[inline]
    fn with_blank<T>(&mut self, ask: impl FnOnce(&mut Self, &mut [u8]) -> T) -> T {
        let mut blank = std::mem::take(&mut self.blank);
        let answer = ask(self, &mut blank);
        self.blank = blank;
        answer
    }

    /// The state of a row with no cells.
    #[inline]
    pub(crate) fn blank(&self) -> &'a [u8] {
        self.constraints.root()
    }

    /// The state of the partial row `fixed`, with a whole, valid row that agrees with it as the witness.
    pub(crate) fn witnessing(&mut self, whole: &[u16], fixed: &[u16]) -> Vec<u8> {
        let mut state = self.blank().to_vec();
        let agree = self.permits(&mut state, Cell::of(whole)) && self.assign(&mut state, Cell::of(fixed));
        assert!(agree, "only a valid row can be a witness");
        state
    }

    /// Adds cells to a row's state if it stays feasible. Otherwise changes nothing.
    #[inline]
    pub(crate) fn assign(&mut self, state: &mut [u8], cells: impl IntoIterator<Item = Cell>) -> bool {
        if self.constraints.parts().is_empty() {
            return self.propagator.assign(state, literals(self.constraints, cells));
        }
        let mark = self.mark();
        let is_feasible = self.assume(state, cells);
        self.keep(state, mark);
        is_feasible
    }

    /// Leaves what was assumed since a mark in the state for good.
    #[inline]
    pub(crate) fn keep(&mut self, state: &mut [u8], mark: Mark) {
        self.propagator.keep(mark.0);
        self.parts.keep(state, mark.1);
    }

    #[inline]
    pub(crate) fn permits(&mut self, state: &mut [u8], cells: impl IntoIterator<Item = Cell>) -> bool {
        if self.constraints.parts().is_empty() {
            return self.propagator.permits(state, literals(self.constraints, cells));
        }
        let mark = self.mark();
        let is_feasible = self.assume(state, cells);
        self.retract(state, mark);
        is_feasible
    }

    /// The steps taken since the last call.
    pub(crate) fn take_work(&mut self) -> u64 {
        std::mem::take(&mut self.propagator.work) + self.parts.take_work()
    }

    #[inline]
    pub(crate) fn mark(&self) -> Mark {
        Mark(self.propagator.mark(), self.parts.mark())
    }

    /// Like [`Self::assign`], until [`Self::retract`] goes back to an earlier mark.
    #[inline]
    pub(crate) fn assume(&mut self, state: &mut [u8], cells: impl IntoIterator<Item = Cell>) -> bool {
        let parts = self.constraints.parts();
        let mark = self.propagator.mark();
        let asked = &mut self.parts.asked;
        asked.clear();
        let of_clauses = literals(self.constraints, cells).filter(|&lit| {
            let place = parts.place(lit);
            asked.extend(place);
            place.is_none()
        });
        let is_feasible =
            self.propagator.assume(state, of_clauses) && (self.parts.asked.is_empty() || self.parts.assume(state));
        if !is_feasible {
            self.propagator.retract(state, mark);
        }
        is_feasible
    }

    #[inline]
    pub(crate) fn retract(&mut self, state: &mut [u8], mark: Mark) {
        self.propagator.retract(state, mark.0);
        self.parts.retract(state, mark.1);
    }

    /// Visits literals that the cells assumed since a mark make false. Clauses give only those that propagation finds.
    #[inline]
    pub(crate) fn for_each_refuted(&mut self, state: &mut [u8], mark: Mark, mut visit: impl FnMut(Lit)) {
        for lit in self.propagator.fixed_since(mark.0) {
            visit(!lit);
        }
        self.parts.for_each_ruled_out(state, mark.1, visit);
    }

    /// If a column is in a part, visits values of it that a row cannot have.
    pub(crate) fn for_each_impossible(&mut self, state: &mut [u8], column: usize, visit: impl FnMut(usize)) {
        if let Some(place) =
            self.constraints.literals(column).first().and_then(|&lit| self.constraints.parts().place(lit))
        {
            self.parts.for_each_impossible(state, place, visit);
        }
    }

    /// Visits such literals for any row that holds a cell, which must not be dead.
    pub(crate) fn for_each_excluded(&mut self, cell: Cell, mut visit: impl FnMut(Lit)) {
        let Some(lit) = self.constraints.literal(cell) else { return };
        if self.constraints.parts().place(lit).is_none() {
            return self.propagator.consequences(&mut self.blank, lit, |lit| visit(!lit));
        }
        self.with_blank(|solver, blank| {
            let mark = solver.mark();
            solver.assume(blank, [cell]);
            solver.for_each_refuted(blank, mark, visit);
            solver.retract(blank, mark);
        });
    }

    /// Fills the free cells of a feasible row, in random order, each by weight among the values that keep it so.
    /// `weights` may be empty, as may any column's, for equal weights.
    ///
    /// # Panics
    /// If the row has free cells and no valid completion.
    pub fn fill(&mut self, row: &mut [u16], weights: &[Vec<u32>], rng: &mut Rng) {
        let mut free: Vec<usize> = (0..row.len()).filter(|&column| row[column] == FREE).collect();
        if free.is_empty() {
            return;
        }
        let mut state = self.blank().to_vec();
        assert!(self.assign(&mut state, Cell::of(row)), "only a feasible row can be filled");
        // In a wide row most cells follow from others, and drawing until one of those fits would take most of the time.
        let constraints = self.constraints;
        let is_wide = constraints.is_wide();
        let settle = |state: &[u8], row: &mut [u16], column: usize| {
            is_wide && constraints.settled_value(state, column).inspect(|&value| row[column] = value).is_some()
        };
        free.retain(|&column| !settle(&state, row, column));
        free.shuffle(rng);
        for column in free {
            if !settle(&state, row, column) {
                let weights = weights.get(column).map_or(&[][..], Vec::as_slice);
                row[column] = self.draw_value(&mut state, column, weights, rng);
            }
        }
    }

    /// Assigns a random feasible value to a column of a row. Drawing again until one fits keeps the weights' ratios.
    pub(crate) fn draw_value(&mut self, state: &mut [u8], column: usize, weights: &[u32], rng: &mut Rng) -> u16 {
        let domain = self.constraints.domains()[column] as u16;
        let mut refused = Vec::new();
        loop {
            let value = if weights.is_empty() {
                rng.random_range(0..domain)
            } else {
                // Refused values lose their weight, lest a very heavy one be drawn for ever.
                let weight =
                    |value: &u16| u64::from(weights[usize::from(*value)]) * u64::from(!refused.contains(value));
                let mut left = rng.random_range(0..(0..domain).map(|value| weight(&value)).sum::<u64>());
                let reached = |value: &u16| left.checked_sub(weight(value)).map(|rest| left = rest).is_none();
                (0..domain).find(reached).expect("the draw is below the total weight")
            };
            if self.assign(state, [Cell { column, value }]) {
                return value;
            }
            refused.extend((!weights.is_empty()).then_some(value));
        }
    }
}

#[inline]
fn literals(constraints: &Constraints, cells: impl IntoIterator<Item = Cell>) -> impl Iterator<Item = Lit> {
    cells.into_iter().filter_map(|cell| constraints.literal(cell))
}
