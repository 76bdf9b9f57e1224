//! Sums, counts, wide columns and columns that all differ, against brute force.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use num_bigint::BigUint;
use proptest::prelude::*;
use rand::RngExt;
use tway_algorithms::constraints::{Constraints, Examples, Explainer, idle_rules};
use tway_algorithms::coverage::{Checker, feasible_tuples};
use tway_algorithms::generators::{Algorithm, Settings};
use tway_algorithms::limits::Limit;
use tway_algorithms::space;
use tway_algorithms::{Cell, Condition, Error, FREE, Group, Model, Suite, Sum, seed};

use crate::common::*;
use crate::constraints::{all_different, check_uniform};
use crate::generators::check;

fn sum(domains: Vec<usize>) -> impl Strategy<Value = Condition> {
    let cells: Vec<Cell> = domains
        .iter()
        .enumerate()
        .flat_map(|(column, &size)| (0..size as u16).map(move |value| Cell { column, value }))
        .collect();
    let of_values = prop::collection::vec(prop::option::weighted(0.8, -3..6i64), cells.len());
    let of_conditions = prop::collection::vec((condition(domains), -3..6i64), 0..3);
    (of_values, of_conditions, -2..14i64, 0..4i64, 0..4).prop_map(move |(weights, mut terms, least, width, kind)| {
        terms.extend(cells.iter().zip(weights).filter_map(|(&cell, weight)| Some((Condition::is(cell), weight?))));
        let [least, most] =
            [[least, least], [least, least + width], [least, i64::MAX], [i64::MIN, least]][kind as usize];
        Sum { terms, least, most }.into()
    })
}

/// Sums on their own, negated, and under conditions, among ordinary rules.
fn with_sums() -> impl Strategy<Value = Model> {
    model_over(prop::collection::vec(1..5usize, 1..7)).prop_flat_map(|model| {
        let sum = || sum(model.domains());
        let under = (condition(model.domains()), sum()).prop_map(|(unless, sum)| Condition::Any(vec![unless, sum]));
        let rule = prop_oneof![3 => sum(), 1 => sum().prop_map(|sum| !sum), 2 => under];
        (prop::collection::vec(rule, 1..3), 0..3usize).prop_map(move |(sums, ordinary)| {
            let mut model = model.clone();
            model.rules.truncate(ordinary);
            model.rules.extend(sums.into_iter().map(Into::into));
            model
        })
    })
}

/// Columns that all differ, some of them narrowed, at times only while a last column has its first value.
fn with_differences() -> impl Strategy<Value = Model> {
    let narrowing = prop::collection::vec(
        (0..5usize, prop_oneof![(3..7u8).prop_map(|size| (1 << size) - 1), any::<u8>()], any::<bool>()),
        0..4,
    );
    (3..6usize, 5..7usize, narrowing).prop_map(|(columns, values, narrowing)| {
        let rules = all_different(columns, values).rules;
        let mut model = Model { rules, ..Model::from_domains(&[vec![values; columns], vec![2]].concat()) };
        for (column, mask, is_conditional) in narrowing {
            let narrow = Condition::value_test(column % columns, values, |value| mask >> value & 1 == 1);
            let unless = is_conditional.then(|| Condition::is(Cell { column: columns, value: 1 }));
            model.rules.push(Condition::Any(unless.into_iter().chain([narrow]).collect()).into());
        }
        model
    })
}

/// Each value of one wide column allows a run of another's.
fn with_wide_columns() -> impl Strategy<Value = Model> {
    (model_over(Just(vec![36, 2, 34])), prop::collection::vec((0..34u16, 0..34u16), 36)).prop_map(
        |(mut model, runs)| {
            for (value, (a, b)) in (0..).zip(runs) {
                let allowed = Condition::In { column: 2, values: (a.min(b)..a.max(b)).collect() };
                model.rules.push(Condition::Any(vec![!Condition::is(Cell { column: 0, value }), allowed]).into());
            }
            model
        },
    )
}

fn any_model() -> impl Strategy<Value = Model> {
    prop_oneof![6 => with_sums(), 3 => with_differences(), 1 => with_wide_columns()]
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn valid_rows_feasible_tuples_and_shares_are_those_of_enumeration(model in any_model()) {
        let rows = valid_rows(&model);
        let Ok(constraints) = Constraints::compile(&model) else {
            prop_assert!(rows.is_empty());
            return Ok(());
        };
        prop_assert_eq!(space::count(&constraints), Some(BigUint::from(rows.len())));
        let all = Suite::product(&model.domains());
        let checked = Checker::new(&model, &constraints).valid_rows(&all).0;
        prop_assert_eq!(Vec::from_iter(checked.rows()), rows.clone());
        let columns = model.parameters.len();
        let mut solver = constraints.solver();
        for group in (1..=columns.min(3)).map(|strength| Group::all(columns, strength)) {
            let feasible = tuples(&rows, &group);
            prop_assert_eq!(feasible_tuples(&constraints, &group), Ok(feasible.len() as u128));
            for (number, tuple) in tuples(all.rows(), &group).iter().enumerate() {
                prop_assert_eq!(solver.is_feasible(tuple.iter().copied()), feasible.contains(tuple));
                if number % 17 == 0 {
                    let holding = rows.iter().filter(|row| tuple.iter().all(|cell| row[cell.column] == cell.value)).count();
                    let share = space::share_holding(&constraints, tuple).unwrap();
                    prop_assert!((share - holding as f64 / rows.len() as f64).abs() < 1e-9);
                }
            }
        }
    }

    /// The diagnoses put every rule to the SAT solver as clauses.
    #[test]
    fn clauses_agree_with_enumeration(model in prop_oneof![with_sums(), with_differences()]) {
        let rows = valid_rows(&model);
        prop_assume!(!rows.is_empty());
        let columns = model.parameters.len();
        let pairs = Group::all(columns, columns.min(2));
        let (feasible, mut explainer) = (tuples(&rows, &pairs), Explainer::new(&model));
        for tuple in tuples(Suite::product(&model.domains()).rows(), &pairs).iter().step_by(3) {
            prop_assert_eq!(explainer.forbidding(tuple).is_none(), feasible.contains(tuple));
        }
        let idle: BTreeSet<usize> = idle_rules(&model, 0).unwrap().iter().map(|idle| idle.rule).collect();
        let working = (0..model.rules.len()).filter(|rule| !idle.contains(rule)).map(|rule| model.rules[rule].clone());
        prop_assert_eq!(valid_rows(&Model { rules: working.collect(), ..model.clone() }), rows);
    }

    #[test]
    fn an_example_is_found_just_where_a_valid_row_meets_the_condition(
        (model, when) in any_model().prop_flat_map(|model| (Just(model.clone()), prop_oneof![3 => condition(model.domains()), 1 => sum(model.domains())]))
    ) {
        let rows = valid_rows(&model);
        prop_assume!(!rows.is_empty());
        let example = Examples::new(&model, &Constraints::compile(&model).unwrap()).of(&when).unwrap();
        prop_assert_eq!(example.is_some(), rows.iter().any(|row| holds(&when, row)));
        if let Some(cells) = example {
            let having: Vec<_> = rows.iter().filter(|row| cells.iter().all(|cell| row[cell.column] == cell.value)).collect();
            prop_assert!(!having.is_empty() && having.iter().all(|row| holds(&when, row)));
        }
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn the_sampler_is_uniform(model in any_model()) {
        check_uniform(&model, 30)?;
    }

    #[test]
    fn the_generators_are_complete_and_valid(model in any_model(), strength in 0..3usize, kept: prop::sample::Index, seed: u64) {
        let rows = valid_rows(&model);
        prop_assume!(!rows.is_empty());
        let mut problem = lower(&model, strength % model.parameters.len() + 1);
        let partial = (0..).zip(kept.get(&rows)).map(|(column, &value)| if seed >> column & 1 == 1 { value } else { FREE });
        problem.kept.push(&Vec::from_iter(partial));
        let names = ["auto", "ipog", "ipog-f", "aetg", "dda", "anneal", "weighting", "oa"];
        let runs = names.map(|name| (Algorithm::named(name).unwrap(), Settings { effort: Some(3), ..quick(seed) }));
        check(&model, &problem, runs.into_iter())?;
    }
}

/// Its diagram is far larger than those of the property tests.
#[test]
fn a_sum_of_many_different_weights_agrees_with_enumeration() {
    let mut model = Model::from_domains(&[5; 8]);
    let mut rng = seed::rng(0);
    let cells = (0..40).map(|cell| Cell { column: cell / 5, value: cell as u16 % 5 });
    let terms = cells.map(|cell| (Condition::is(cell), rng.random_range(0..10_000))).collect();
    model.rules.push(Condition::from(Sum { terms, least: 30_000, most: 30_300 }).into());
    let rows = valid_rows(&model);
    let constraints = Constraints::compile(&model).unwrap();
    let mut solver = constraints.solver();
    for _ in 0..1000 {
        let row = [(); 8].map(|()| if rng.random() { FREE } else { rng.random_range(0..5) });
        let cells = Vec::from_iter(Cell::of(&row));
        let holding = rows.iter().filter(|row| cells.iter().all(|cell| row[cell.column] == cell.value)).count();
        assert_eq!(solver.is_feasible(cells.iter().copied()), holding > 0);
        let share = space::share_holding(&constraints, &cells).unwrap();
        assert!((share - holding as f64 / rows.len() as f64).abs() < 1e-9);
    }
    let runs =
        ["auto", "aetg"].map(|name| (Algorithm::named(name).unwrap(), Settings { effort: Some(20), ..quick(0) }));
    check(&model, &lower(&model, 3), runs.into_iter()).unwrap();
}

#[test]
fn a_large_pigeonhole_is_refuted_and_large_permutations_are_counted() {
    let mut model = all_different(20, 24);
    model.parameters.push(Model::from_domains(&[2]).parameters.remove(0));
    let narrow = Cell { column: 20, value: 1 };
    let only_if_narrow =
        |column| Condition::Any(vec![!Condition::is(narrow), Condition::value_test(column, 24, |value| value < 19)]);
    model.rules.extend((0..20).map(|column| only_if_narrow(column).into()));
    let constraints = Constraints::compile(&model).unwrap();
    assert_eq!(constraints.dead_values(), [narrow]);
    assert_eq!(space::count(&constraints), Some((5..=24u32).map(BigUint::from).product()));
}

#[test]
fn a_question_that_is_too_hard_ends_at_the_limit_and_names_its_columns() {
    // A pigeonhole of switches, which nothing here recognises. The first column has no part in it.
    let (pigeons, holes) = (15, 14);
    let mut model = Model::from_domains(&vec![2; 1 + pigeons * holes]);
    let is_in = |pigeon: usize, hole: usize| Condition::is(Cell { column: 1 + pigeon * holes + hole, value: 1 });
    for pigeon in 0..pigeons {
        model.rules.push(Condition::Any((0..holes).map(|hole| is_in(pigeon, hole)).collect()).into());
        for (other, hole) in (0..pigeon).flat_map(|other| (0..holes).map(move |hole| (other, hole))) {
            model.rules.push((!Condition::All(vec![is_in(pigeon, hole), is_in(other, hole)])).into());
        }
    }
    let limit = Limit::default().until(Some(Instant::now() + Duration::from_secs(1)));
    let error = limit.run(|| Constraints::compile(&model)).flatten().err().unwrap();
    assert!(matches!(error, Error::OutOfTime { doing: "compiling the rules", .. } | Error::TooHard { .. }), "{error}");
    assert!(error.hard_columns().len() > 20 && !error.hard_columns().contains(&0));
}
