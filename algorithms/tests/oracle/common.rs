//! Random small models, a brute-force oracle that shares no code with the library, and short ways to run it.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tway_algorithms::constraints::Constraints;
use tway_algorithms::generators::{self, Algorithm, Generated, Settings, Unmonitored};
use tway_algorithms::goal::CoverageGoal;
use tway_algorithms::{Cell, Condition, Error, FREE, Group, Model, Problem, Rule, Suite};

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() }
}

pub fn condition(domains: Vec<usize>) -> impl Strategy<Value = Condition> {
    let leaf = (0..domains.len(), any::<u64>()).prop_map(move |(column, mask)| {
        let values = (0..domains[column] as u16).filter(|value| mask >> (value % 64) & 1 == 1).collect();
        Condition::In { column, values }
    });
    leaf.prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            1 => inner.clone().prop_map(|part| !part),
            2 => prop::collection::vec(inner.clone(), 0..4).prop_map(Condition::All),
            2 => prop::collection::vec(inner, 0..4).prop_map(Condition::Any),
        ]
    })
}

/// Models with the given domains and up to six rules. Some are unsatisfiable.
pub fn model_over(domains: impl Strategy<Value = Vec<usize>>) -> impl Strategy<Value = Model> {
    domains.prop_flat_map(|domains| {
        let rule =
            prop::collection::vec(condition(domains.clone()), 2..4).prop_map(|parts| Condition::Any(parts).into());
        prop::collection::vec(rule, 0..7).prop_map(move |rules| Model { rules, ..Model::from_domains(&domains) })
    })
}

pub fn model() -> impl Strategy<Value = Model> {
    let domains = prop_oneof![
        4 => prop::collection::vec(1..5usize, 1..7),
        2 => prop::collection::vec(2..4usize, 6..9),
        // Wide enough for the ladder encoding, and for bit sets of several words.
        1 => (prop::collection::vec(30..50usize, 2), 2..4usize).prop_map(|(wide, last)| [wide, vec![last]].concat()),
    ];
    model_over(domains)
}

pub fn holds(condition: &Condition, row: &[u16]) -> bool {
    match condition {
        Condition::In { column, values } => values.contains(&row[*column]),
        Condition::Not(inner) => !holds(inner, row),
        Condition::All(parts) => parts.iter().all(|part| holds(part, row)),
        Condition::Any(parts) => parts.iter().any(|part| holds(part, row)),
        Condition::Sum(sum) => {
            let total = sum.terms.iter().filter(|(term, _)| holds(term, row)).map(|(_, weight)| weight).sum();
            (sum.least..=sum.most).contains(&total)
        }
    }
}

pub fn valid_rows(model: &Model) -> Vec<Vec<u16>> {
    let mut rows = vec![Vec::new()];
    let last_column = |rule: &Rule| rule.condition.columns().last().copied().unwrap_or(0);
    for (column, size) in model.domains().into_iter().enumerate() {
        rows = rows.iter().flat_map(|row| (0..size as u16).map(move |value| [&row[..], &[value]].concat())).collect();
        // Trying each rule as soon as its columns have values keeps wide models with few valid rows within reach.
        for rule in model.rules.iter().filter(|rule| last_column(rule) == column) {
            rows.retain(|row| holds(&rule.condition, row));
        }
    }
    rows.retain(|row| negatives(model, Cell::of(row)) < 2);
    rows
}

pub fn negatives(model: &Model, cells: impl Iterator<Item = Cell>) -> usize {
    cells.filter(|cell| model.parameters[cell.column].values[usize::from(cell.value)].is_negative).count()
}

pub fn tuples<R: AsRef<[u16]>>(rows: impl IntoIterator<Item = R>, group: &Group) -> BTreeSet<Vec<Cell>> {
    fn extend(row: &[u16], columns: &[usize], left: usize, tuple: &mut Vec<Cell>, found: &mut BTreeSet<Vec<Cell>>) {
        if left == 0 {
            found.insert(tuple.clone());
            return;
        }
        for (index, &column) in columns.iter().enumerate().filter(|&(_, &column)| row[column] != FREE) {
            tuple.push(Cell { column, value: row[column] });
            extend(row, &columns[index + 1..], left - 1, tuple, found);
            tuple.pop();
        }
    }
    let mut found = BTreeSet::new();
    rows.into_iter().for_each(|row| extend(row.as_ref(), &group.columns, group.strength, &mut Vec::new(), &mut found));
    found
}

pub fn lower(model: &Model, strength: usize) -> Problem {
    CoverageGoal::new(model, &Constraints::compile(model).unwrap(), strength).unwrap().as_one_problem().clone()
}

pub fn quick(seed: u64) -> Settings {
    Settings { seed, effort: Some(1), ..Settings::default() }
}

pub fn generate(name: &str, problem: &Problem, settings: &Settings) -> Result<Generated, Error> {
    let algorithm = Algorithm::named(name).unwrap();
    let mut settings = settings.clone();
    if algorithm.check_option("candidates", "5").is_ok() {
        settings.options.entry("candidates".into()).or_insert("5".into());
    }
    generators::run_and_fill(algorithm, problem, &settings, &Unmonitored)
}

/// By the library's checker, for models too large for the oracle.
pub fn is_complete(model: &Model, suite: &Suite, strength: usize) -> bool {
    let constraints = Constraints::compile(model).unwrap();
    CoverageGoal::new(model, &constraints, strength).unwrap().measure(suite).unwrap().is_complete()
}
