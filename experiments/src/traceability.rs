//! Requirements against tests: which rows exercise each, and which combinations they rule out.

use std::collections::HashSet;
use std::ops::ControlFlow;

use tway_algorithms::constraints::{Constraints, Explainer};
use tway_algorithms::coverage::{all_tuples, for_each_missing};
use tway_algorithms::{Cell, Error, Group, Model, Suite};
use tway_formats::LoadedModel;
use tway_formats::design::Requirement;

/// The list of impossible combinations stops here.
pub const MAX_LISTED: usize = 1_000;
const MAX_TUPLES: f64 = 1e8;

/// Whether a valid row fires one of its cases, or meets the `IF` of one of its rules. A rule without one bears on every row.
pub fn exercises(model: &Model, requirement: &Requirement, row: &[u16]) -> bool {
    let applies =
        |&rule: &usize| model.rules[rule].premise.as_ref().is_none_or(|premise| premise.decided(row) == Some(true));
    requirement.rules.iter().any(applies)
        || requirement.expectations.iter().any(|&case| model.expectations[case].when.decided(row) == Some(true))
}

/// A combination that no valid row has, though each of its parts is in one.
pub struct Impossible<'a> {
    pub cells: Vec<Cell>,
    /// The fewest rules that forbid it, and their requirements.
    pub rules: Vec<usize>,
    pub requirements: Vec<&'a str>,
}

/// Those of up to `strength` values, smallest first, and at most one more than [`MAX_LISTED`]. Absent values are left out,
/// as are two negative ones, which no row ever has.
pub fn impossible<'a>(
    loaded: &'a LoadedModel,
    constraints: &Constraints,
    strength: usize,
) -> Result<Vec<Impossible<'a>>, Error> {
    let model = &loaded.model;
    let columns: Vec<usize> = (0..model.parameters.len()).filter(|&column| constraints.binds(column)).collect();
    let amount = all_tuples(columns.iter().map(|&column| constraints.domains()[column]), strength)[strength];
    if amount > MAX_TUPLES {
        return Err(Error::TooLarge { amount, unit: "combinations to look through", limit: MAX_TUPLES });
    }
    let (unruled, none) =
        (Constraints::compile(&Model::from_domains(constraints.domains()))?, Suite::new(model.parameters.len()));
    let (mut solver, mut found) = (constraints.solver(), Vec::new());
    for strength in 1..=strength.min(columns.len()) {
        let _ = for_each_missing(&unruled, &none, &Group { columns: columns.clone(), strength }, |cells| {
            let is_own = cells.iter().all(|&cell| !model.value(cell).is_absent())
                && cells.iter().filter(|&&cell| model.value(cell).is_negative).count() < 2;
            let without = |left_out: &Cell| cells.iter().copied().filter(|cell| cell != left_out).collect::<Vec<_>>();
            if is_own
                && !solver.is_feasible(cells.iter().copied())
                && cells.iter().all(|cell| solver.is_feasible(without(cell)))
            {
                found.push(cells.to_vec());
            }
            if found.len() > MAX_LISTED { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
    }
    found.truncate(MAX_LISTED + 1);
    found.iter_mut().for_each(|cells| cells.sort_unstable());
    found.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    // The rules are quoted as they were written, where any result columns stand among the others.
    let written = model.as_written();
    let places: Vec<usize> = (0..written.parameters.len())
        .filter(|&place| model.results.as_ref().is_none_or(|own| !own.is_result[place]))
        .collect();
    let mut explainer = Explainer::new(written);
    let explain = |cells: Vec<Cell>| {
        let moved: Vec<Cell> = cells.iter().map(|cell| Cell { column: places[cell.column], ..*cell }).collect();
        let rules = explainer.forbidding(&moved).unwrap_or_default().0;
        let blamed: HashSet<&usize> = rules.iter().collect();
        let own = loaded.design.requirements.iter().filter(|one| one.rules.iter().any(|rule| blamed.contains(rule)));
        Impossible { requirements: own.map(|one| &*one.name).collect(), cells, rules }
    };
    Ok(found.into_iter().map(explain).collect())
}
