//! A smaller problem with the same complete suites, which generators solve in place of the one that they are given.
//!
//! A column needs no coverage of its own if the rules fix it, or tie it value for value to another of its group: whatever
//! covers the rest covers it. Columns that are then in no group leave the problem, and their variables leave the clauses
//! where they can. Sammy (Keldenich, Krupke and others, 2025) does the like for pairs of Boolean features. Here it holds at
//! any strength, and for columns of any size.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::constraints::{Constraints, Equivalences, Lit};
use crate::generators::tuning::simplified::{FEWEST_BOUND_COLUMNS, LEAST_SHARE, MANY_CLAUSES};
use crate::{Cell, FREE, Group, Problem, Suite, limits};

/// How a column follows from the rules.
#[derive(Clone)]
enum Origin {
    /// It has this value in every valid row.
    Fixed(u16),
    /// The representative literals of its live values, ascending, each with that value. Columns with the same literals are tied.
    Literals(Vec<(Lit, u16)>),
    Independent,
}

impl Origin {
    fn of(constraints: &Constraints, equivalences: &Equivalences, column: usize) -> Self {
        let live: Vec<Cell> = constraints.cells(column).filter(|&cell| !constraints.is_dead(cell)).collect();
        if let [only] = live[..] {
            return Self::Fixed(only.value);
        }
        let own_literal = |cell: &Cell| {
            let lit = constraints.literal(*cell).filter(|&lit| constraints.multiplicity(lit) == 1)?;
            Some((equivalences.representative(lit), cell.value))
        };
        let Some(mut literals) = live.iter().map(own_literal).collect::<Option<Vec<_>>>() else {
            return Self::Independent;
        };
        literals.sort_unstable();
        Self::Literals(literals)
    }

    fn literals(&self) -> Option<Vec<Lit>> {
        let Self::Literals(literals) = self else { return None };
        Some(literals.iter().map(|&(lit, _)| lit).collect())
    }
}

pub(super) struct Simplified {
    pub problem: Problem,
    /// The given problem's column for each of the smaller one's.
    columns: Vec<usize>,
    /// One for each of the given problem's columns.
    origins: Vec<Origin>,
}

impl Simplified {
    /// `None` if too little would be gained.
    pub fn if_worthwhile(problem: &Problem) -> Option<Self> {
        let constraints = &problem.constraints;
        if constraints.bound_columns() < FEWEST_BOUND_COLUMNS {
            return None;
        }
        let simplified = Self::new(problem);
        let needed = simplified.problem.groups.iter().map(|group| group.columns.len()).max().unwrap_or(0);
        let drops_enough = needed as f64 <= (1.0 - LEAST_SHARE) * problem.columns() as f64;
        (drops_enough || constraints.formula().cnf.clauses.len() >= MANY_CLAUSES).then_some(simplified)
    }

    pub fn new(problem: &Problem) -> Self {
        let _phase = limits::phase("simplifying the rules");
        let constraints = &problem.constraints;
        let equivalences = constraints.equivalences();
        let origins: Vec<Origin> =
            (0..problem.columns()).map(|column| Origin::of(constraints, &equivalences, column)).collect();
        let groups: Vec<Group> = problem.groups.iter().map(|group| needed(group, &origins)).collect();

        let mut stays: Vec<bool> = (0..problem.columns()).map(|column| constraints.is_in_part(column)).collect();
        let given = problem.kept.rows().flat_map(Cell::of).map(|cell| cell.column);
        for column in groups.iter().flat_map(|group| group.columns.iter().copied()).chain(given) {
            stays[column] = true;
        }
        let columns: Vec<usize> = (0..stays.len()).filter(|&column| stays[column]).collect();
        let place = |column: &usize| columns.binary_search(column).expect("a group's columns stay");
        let moved = |group: &Group| Group { columns: group.columns.iter().map(place).collect(), ..*group };
        let kept = &problem.kept;
        let smaller = Problem {
            constraints: constraints.projected(&columns, &equivalences),
            groups: groups.iter().map(moved).collect(),
            kept: Suite::from_fn(kept.len(), columns.len(), |row, place| kept.row(row)[columns[place]].into()),
            start: None,
            previous: None,
            weights: columns.iter().filter_map(|&column| problem.weights.get(column).cloned()).collect(),
            roles: columns.iter().map(|&column| problem.roles[column]).collect(),
        };
        Self { problem: smaller, columns, origins }
    }

    /// The given problem's rows for those of the smaller one. Fixed and tied columns get their values, and the other columns
    /// that had left are free.
    pub fn restore(&self, suite: &Suite) -> Suite {
        let mut blank = vec![FREE; self.origins.len()];
        let mut firsts = FxHashMap::default();
        for &column in &self.columns {
            firsts.entry(self.origins[column].literals()).or_insert(column);
        }
        // Each column that follows another, that other, and its value for each of the other's.
        let mut followers = Vec::new();
        for (column, origin) in self.origins.iter().enumerate() {
            match (origin, firsts.get(&origin.literals()).map(|&first| (first, &self.origins[first]))) {
                (Origin::Fixed(value), _) => blank[column] = *value,
                (Origin::Literals(own), Some((first, Origin::Literals(leading)))) if first != column => {
                    let values: Vec<(u16, u16)> = leading.iter().zip(own).map(|(lead, own)| (lead.1, own.1)).collect();
                    followers.push((column, first, values));
                }
                _ => {}
            }
        }
        let mut cells = Vec::with_capacity(suite.len() * blank.len());
        for smaller in suite.rows() {
            let start = cells.len();
            cells.extend_from_slice(&blank);
            let row = &mut cells[start..];
            for cell in Cell::of(smaller) {
                row[self.columns[cell.column]] = cell.value;
            }
            // Tied columns may both have stayed, for different groups, so values pass to the first and then from it.
            for (column, first, values) in &followers {
                if let Some(&(lead, _)) = values.iter().find(|&&(_, own)| own == row[*column]) {
                    row[*first] = lead;
                }
            }
            for (column, first, values) in &followers {
                if let Some(&(_, own)) = values.iter().find(|&&(lead, _)| lead == row[*first]) {
                    row[*column] = own;
                }
            }
        }
        Suite::from_cells(blank.len(), cells)
    }
}

/// A group without the columns that are fixed, or tied to an earlier one. If all are fixed, one stays, to ask for a row.
fn needed(group: &Group, origins: &[Origin]) -> Group {
    let mut seen = FxHashSet::default();
    let is_needed = |&column: &usize| match &origins[column] {
        Origin::Fixed(_) => false,
        origin => origin.literals().is_none_or(|literals| seen.insert(literals)),
    };
    let mut columns: Vec<usize> = group.columns.iter().copied().filter(is_needed).collect();
    if columns.is_empty() {
        columns.push(group.columns[0]);
    }
    Group { strength: group.strength.min(columns.len()), columns }
}
