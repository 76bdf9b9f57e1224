//! The checker. It validates rows with the model's own rule tree and shares no tuple indexing with the generators.

mod balance;
mod covered;
mod feasible;
mod narrow;
mod spread;

use std::ops::ControlFlow;
use std::sync::Mutex;

pub use balance::{Index, array_name, orthogonal_index};
pub use covered::{counting_work, covered_tuples};
pub use feasible::{feasibility_work, feasible_tuples, for_each_missing};
use rustc_hash::FxHashMap;
pub use spread::{LEVELS, Shortfall, Spread};

use crate::constraints::Constraints;
use crate::{Cell, Error, FREE, Group, Model, RowBlock, Suite};

/// A count with more steps than this would run for hours, and is refused.
pub const MAX_WORK: f64 = 2e13;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Coverage {
    pub rows: usize,
    /// The numbers, from 0, of the rows that break a rule. They cover nothing.
    pub invalid_rows: Vec<usize>,
    /// Feasible tuples.
    pub tuples: u128,
    pub covered: u128,
    /// The model's cases that some valid row fires, and none of these does.
    pub unfired: Vec<usize>,
}

impl Coverage {
    pub fn is_complete(&self) -> bool {
        self.invalid_rows.is_empty() && self.covered == self.tuples && self.unfired.is_empty()
    }

    pub fn share(&self) -> f64 {
        self.covered as f64 / self.tuples as f64
    }
}

/// Measures suites against one model, remembering its counts of feasible tuples.
pub struct Checker<'a> {
    model: &'a Model,
    constraints: &'a Constraints,
    feasible: Mutex<FxHashMap<Group, u128>>,
}

impl<'a> Checker<'a> {
    pub fn new(model: &'a Model, constraints: &'a Constraints) -> Self {
        Self { model, constraints, feasible: Mutex::default() }
    }

    /// All the model's columns, at one strength.
    pub fn whole(&self, strength: usize) -> Group {
        Group::all(self.model.parameters.len(), strength)
    }

    /// The numbers of the invalid rows. A row with free cells is valid if some way of filling them is.
    pub fn invalid_rows(&self, suite: &Suite) -> Vec<usize> {
        let mut invalid = Vec::new();
        let conditions = self.model.conditions();
        if conditions.is_empty() {
            return invalid;
        }
        let mut solver = self.constraints.solver();
        RowBlock::for_each(self.constraints.domains(), suite, |block| {
            let valid = conditions.iter().fold(block.all(), |rows, condition| rows & condition.rows(block));
            invalid.extend(block.numbers(block.all()).filter(|&number| match suite.row(number) {
                row if row.contains(&FREE) => !solver.is_feasible(Cell::of(row)),
                _ => valid >> (number % 64) & 1 == 0,
            }));
        });
        invalid
    }

    /// The valid rows, and the numbers of the others.
    pub fn valid_rows(&self, suite: &Suite) -> (Suite, Vec<usize>) {
        let invalid = self.invalid_rows(suite);
        (suite.select((0..suite.len()).filter(|row| invalid.binary_search(row).is_err())), invalid)
    }

    pub fn feasible_tuples(&self, group: &Group) -> Result<u128, Error> {
        let cache = || self.feasible.lock().expect("nothing panics under this lock");
        if let Some(&known) = cache().get(group) {
            return Ok(known);
        }
        // Counted outside the lock: a thread that waits inside rayon may pick up another call to this function.
        let tuples = feasible_tuples(self.constraints, group)?;
        cache().insert(group.clone(), tuples);
        Ok(tuples)
    }

    pub fn measure(&self, suite: &Suite, group: &Group) -> Result<Coverage, Error> {
        group.validate()?;
        let (valid, invalid_rows) = self.valid_rows(suite);
        refuse_above_limit(counting_work(self.constraints.domains(), valid.len(), group))?;
        let tuples = self.feasible_tuples(group)?;
        let covered = covered_tuples(self.constraints.domains(), &valid, group).into();
        Ok(Coverage { rows: suite.len(), invalid_rows, tuples, covered, unfired: Vec::new() })
    }

    /// Visits each feasible tuple that no valid row covers, until `visit` breaks.
    pub fn for_each_missing<B>(
        &self,
        suite: &Suite,
        group: &Group,
        visit: impl FnMut(&[Cell]) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        feasible::for_each_missing(self.constraints, &self.valid_rows(suite).0, group, visit)
    }
}

pub(crate) fn refuse_above_limit(work: f64) -> Result<(), Error> {
    if work > MAX_WORK {
        Err(Error::TooLarge { amount: work, unit: "steps of counting", limit: MAX_WORK })
    } else {
        Ok(())
    }
}

/// The number of tuples of each strength from 0 to `strength`, feasible or not.
pub fn all_tuples(domains: impl IntoIterator<Item = usize>, strength: usize) -> Vec<f64> {
    let mut counts = vec![0.0; strength + 1];
    counts[0] = 1.0;
    for domain in domains {
        (1..=strength).rev().for_each(|size| counts[size] += counts[size - 1] * domain as f64);
    }
    counts
}
