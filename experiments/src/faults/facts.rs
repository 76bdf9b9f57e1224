//! What can be said exactly of one fault.
//!
//! Its *effective strength* is the size of the smallest feasible tuple that no passing row holds. Every suite of that
//! strength finds the fault, and rules can make it smaller than the condition looks. There is such a tuple of size s
//! exactly when the passing rows have fewer feasible s-tuples than all the valid rows have.

use num_bigint::BigUint;
use tway_algorithms::constraints::Constraints;
use tway_algorithms::coverage::{all_tuples, feasible_tuples};
use tway_algorithms::space::{self, Sampler};
use tway_algorithms::{Cell, Condition, Group, Model, seed};
use tway_formats::faults::NamedFault;

use crate::Error;

/// A strength with more tuples than this is not searched, and the answer is then a range.
const MAX_TUPLES: f64 = 2e9;
/// Failing rows that are cut down in search of a small tuple.
const SHRINKING_ATTEMPTS: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strength {
    pub low: usize,
    pub high: usize,
}

impl Strength {
    pub fn exact(self) -> Option<usize> {
        (self.low == self.high).then_some(self.low)
    }
}

impl std::fmt::Display for Strength {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        if self.low == self.high { write!(out, "{}", self.low) } else { write!(out, "{} to {}", self.low, self.high) }
    }
}

#[derive(Clone, Debug)]
pub struct Facts {
    pub name: String,
    /// `None` if no valid row triggers the fault. A fault that every row triggers has strength 1.
    pub strength: Option<Strength>,
    /// The valid rows that trigger it, and their share, where they can be counted.
    pub failing_rows: Option<BigUint>,
    pub rate: Option<f64>,
}

impl Facts {
    pub fn is_feasible(&self) -> bool {
        self.strength.is_some()
    }
}

pub(super) fn failure_rate(model: &Model, constraints: &Constraints, when: &Condition) -> Result<Option<f64>, Error> {
    if let Some(tuple) = when.as_tuple() {
        return Ok(space::share_holding(constraints, &tuple));
    }
    let Some(all) = space::count(constraints) else { return Ok(None) };
    Ok(space::count_where(model, when)?.map(|failing| space::ratio(&failing, &all)))
}

pub(super) fn of_condition(model: &Model, constraints: &Constraints, fault: &NamedFault) -> Result<Facts, Error> {
    let name = fault.name.clone();
    let Some(failing) = Constraints::compile_with(model, &fault.when)? else {
        return Ok(Facts { name, strength: None, failing_rows: Some(BigUint::ZERO), rate: Some(0.0) });
    };
    let all = space::count(constraints);
    let failing_rows = all.as_ref().and_then(|_| space::count(&failing));
    let rate = failing_rows.as_ref().zip(all).map(|(failing, all)| space::ratio(failing, &all));
    Ok(Facts {
        name,
        strength: Some(effective_strength(model, constraints, &failing, &fault.when)?),
        failing_rows,
        rate,
    })
}

fn effective_strength(
    model: &Model,
    valid: &Constraints,
    failing: &Constraints,
    when: &Condition,
) -> Result<Strength, Error> {
    let Some(passing) = Constraints::compile_with(model, &!when.clone())? else {
        return Ok(Strength { low: 1, high: 1 });
    };
    // Only the condition's columns, and those that rules tie to them, can be in a smallest tuple.
    let mut named = vec![false; model.parameters.len()];
    when.for_each_test(&mut |column, _| named[column] = true);
    let mut components = valid.components(&(0..named.len()).collect::<Vec<_>>());
    components.retain(|columns| columns.iter().any(|&column| named[column]));
    let columns = components.concat();

    let (mut solver, mut sampler, mut rng) = (passing.solver(), Sampler::value_by_value(failing), seed::rng(0));
    let mut shrink = || {
        let row = sampler.draw(&mut rng);
        let mut tuple: Vec<Cell> = Cell::of(&row).filter(|cell| named[cell.column]).collect();
        for index in (0..tuple.len()).rev() {
            let spared = tuple.remove(index);
            if solver.is_feasible(tuple.iter().copied()) {
                tuple.insert(index, spared);
            }
        }
        tuple.len()
    };
    let high = (0..SHRINKING_ATTEMPTS).map(|_| shrink()).min().unwrap_or(columns.len());
    for low in 1..high {
        if all_tuples(columns.iter().map(|&column| valid.domains()[column]), low)[low] > MAX_TUPLES {
            return Ok(Strength { low, high });
        }
        let group = Group { columns: columns.clone(), strength: low };
        if feasible_tuples(&passing, &group)? < feasible_tuples(valid, &group)? {
            return Ok(Strength { low, high: low });
        }
    }
    Ok(Strength { low: high, high })
}
