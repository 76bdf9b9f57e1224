use std::collections::BTreeMap;

use num_bigint::BigUint;
use proptest::prelude::*;
use statrs::distribution::{ChiSquared, ContinuousCDF};
use tway_algorithms::constraints::{Constraints, Idleness, idle_rules};
use tway_algorithms::space::{self, Sampler};
use tway_algorithms::{Cell, Condition, Error, Model, seed};

use crate::common::*;

fn with_rules(model: &Model, keep: impl Fn(usize) -> bool) -> Model {
    let rules = model.rules.iter().enumerate().filter(|&(number, _)| keep(number)).map(|(_, rule)| rule.clone());
    Model { rules: rules.collect(), ..model.clone() }
}

/// Every two of the columns differ. Unit propagation cannot see when such a model runs out of values.
pub fn all_different(columns: usize, values: usize) -> Model {
    let mut model = Model::from_domains(&vec![values; columns]);
    for (a, b) in (0..columns).flat_map(|a| (0..a).map(move |b| (a, b))) {
        let both = |value| Condition::tuple(&[Cell { column: a, value }, Cell { column: b, value }]);
        model.rules.push((!Condition::Any((0..values as u16).map(both).collect())).into());
    }
    model
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn counts_and_dead_values_match_enumeration(model in model()) {
        let rows = valid_rows(&model);
        match Constraints::compile(&model) {
            Ok(constraints) => {
                prop_assert_eq!(space::count(&constraints), Some(BigUint::from(rows.len())));
                for cell in (0..model.parameters.len()).flat_map(|column| constraints.cells(column)) {
                    prop_assert_eq!(constraints.is_dead(cell), rows.iter().all(|row| row[cell.column] != cell.value));
                }
            }
            Err(Error::Unsatisfiable { rules }) => {
                prop_assert!(valid_rows(&with_rules(&model, |rule| rules.contains(&rule))).is_empty());
                for spared in &rules {
                    let rest = with_rules(&model, |rule| rule != *spared && rules.contains(&rule));
                    prop_assert!(!valid_rows(&rest).is_empty(), "the conflict is not minimal");
                }
            }
            Err(other) => prop_assert!(false, "{other}"),
        }
    }

    #[test]
    fn conditional_counts_match_enumeration((model, when) in model().prop_flat_map(|m| (Just(m.clone()), condition(m.domains())))) {
        let meeting = valid_rows(&model).iter().filter(|row| holds(&when, row)).count();
        prop_assert_eq!(space::count_where(&model, &when), Ok(Some(meeting.into())));
    }

    #[test]
    fn idle_rules_can_all_go_and_no_other_can(model in model()) {
        let rows = valid_rows(&model);
        prop_assume!(!rows.is_empty());
        let idle = idle_rules(&model, 0).unwrap();
        let working = |rule| idle.iter().all(|idle| idle.rule != rule);
        prop_assert_eq!(&valid_rows(&with_rules(&model, working)), &rows);
        for spared in (0..model.rules.len()).filter(|&rule| working(rule)) {
            prop_assert!(valid_rows(&with_rules(&model, |rule| rule != spared && working(rule))).len() > rows.len());
        }
        let every = model.domains().iter().product::<usize>();
        for idle in &idle {
            let alone = valid_rows(&with_rules(&model, |rule| rule == idle.rule)).len();
            prop_assert_eq!(idle.why == Idleness::AlwaysTrue, alone == every);
        }
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn the_sampler_is_uniform(model in model_over(prop::collection::vec(2..5usize, 2..5))) {
        check_uniform(&model, 200)?;
    }
}

/// Pearson's test of the sampler, with this many draws expected of each valid row.
pub fn check_uniform(model: &Model, expected: u32) -> Result<(), TestCaseError> {
    let rows = valid_rows(model);
    prop_assume!(rows.len() > 1);
    let constraints = Constraints::compile(model).unwrap();
    let (mut sampler, mut rng) = (Sampler::new(&constraints), seed::rng(1));
    let mut seen: BTreeMap<Vec<u16>, f64> = rows.iter().map(|row| (row.clone(), 0.0)).collect();
    for _ in 0..expected as usize * rows.len() {
        *seen.get_mut(&sampler.draw(&mut rng)).expect("every draw is valid") += 1.0;
    }
    let expected = f64::from(expected);
    let statistic: f64 = seen.values().map(|count| (count - expected).powi(2) / expected).sum();
    prop_assert!(ChiSquared::new(rows.len() as f64 - 1.0).unwrap().sf(statistic) > 1e-5);
    Ok(())
}

#[test]
fn counts_pass_64_bits() {
    let mut model = Model::from_domains(&[3; 100]);
    model.rules.push((!Condition::tuple(&[Cell { column: 0, value: 0 }, Cell { column: 99, value: 2 }])).into());
    let count = space::count(&Constraints::compile(&model).unwrap());
    assert_eq!(count, Some(BigUint::from(3u32).pow(98) * 8u32));
}

#[test]
fn the_solver_decides_what_propagation_cannot() {
    assert_eq!(space::count(&Constraints::compile(&all_different(6, 6)).unwrap()), Some(720u32.into()));
    assert!(
        matches!(Constraints::compile(&all_different(6, 5)), Err(Error::Unsatisfiable { rules }) if rules.len() == 15)
    );

    // The first four columns need four values, so the last one is dead in the fifth, though no clause says so.
    let mut model = all_different(5, 5);
    model.rules.extend((0..4).map(|column| (!Condition::is(Cell { column, value: 0 })).into()));
    let constraints = Constraints::compile(&model).unwrap();
    assert_eq!(constraints.cells(4).filter(|&cell| !constraints.is_dead(cell)).count(), 1);
}

#[test]
fn ranges_of_wide_columns_are_counted_and_covered() {
    // The first column is below the second, the second is not in the middle, and the third follows the first's size.
    let mut model = Model::from_domains(&[40, 40, 2]);
    let range = |column, values: std::ops::Range<u16>| Condition::In { column, values: values.collect() };
    model
        .rules
        .extend((0..40).map(|value| Condition::Any(vec![!range(1, value..value + 1), range(0, 0..value)]).into()));
    model.rules.push(Condition::All(vec![!range(1, 10..15), range(1, 0..40)]).into());
    model.rules.push(Condition::Any(vec![!range(0, 30..40), range(2, 0..1)]).into());
    let (rows, constraints) = (valid_rows(&model), Constraints::compile(&model).unwrap());
    assert_eq!(space::count(&constraints), Some(rows.len().into()));
    let pairs = tway_algorithms::Group::all(3, 2);
    assert_eq!(
        tway_algorithms::coverage::feasible_tuples(&constraints, &pairs),
        Ok(tuples(&rows, &pairs).len() as u128)
    );
}
