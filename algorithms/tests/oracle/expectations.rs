//! Expected results and decision tables, against every valid row.

use proptest::prelude::*;
use tway_algorithms::constraints::Constraints;
use tway_algorithms::expectations::{Block, merged};
use tway_algorithms::generators::{Algorithm, Kind, REGISTRY, Unmonitored};
use tway_algorithms::goal::{CoverageGoal, SeedRows};
use tway_algorithms::{Cell, Expectation, Model};

use crate::common::{condition, holds, is_complete, model_over, quick, seeded, valid_rows};

/// A satisfiable model with up to six expectations, each of which gives some of two outputs.
fn with_cases() -> impl Strategy<Value = Model> {
    let satisfiable = model_over(prop::collection::vec(2..4usize, 3..6))
        .prop_filter("it has rows", |model| !valid_rows(model).is_empty());
    satisfiable.prop_flat_map(|model| {
        let results =
            prop::collection::vec(prop::option::weighted(0.8, (0..2u8).prop_map(|result| result.to_string())), 2);
        let case =
            (condition(model.domains()), condition(model.domains()), results).prop_map(|(first, second, results)| {
                Expectation { name: String::new(), when: tway_algorithms::Condition::All(vec![first, second]), results }
            });
        prop::collection::vec(case, 1..7).prop_map(move |expectations| Model {
            expectations,
            outputs: vec!["x".into(), "y".into()],
            ..model.clone()
        })
    })
}

fn has(row: &[u16], cells: &[Cell]) -> bool {
    cells.iter().all(|cell| row[cell.column] == cell.value)
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn the_review_finds_exactly_the_impossible_cases_overlaps_and_gaps(model in with_cases()) {
        let (rows, expectations, review) = (valid_rows(&model), &model.expectations, model.review_expectations(false).unwrap());
        let fires = |case: usize, row: &[u16]| holds(&expectations[case].when, row);
        prop_assert_eq!(review.impossible, Vec::from_iter((0..expectations.len()).filter(|&case| !rows.iter().any(|row| fires(case, row)))));
        for (a, b) in (0..expectations.len()).flat_map(|a| (a + 1..expectations.len()).map(move |b| (a, b))) {
            let shared: Vec<bool> = (0..2).filter_map(|output| Some(expectations[a].results[output].as_ref()? != expectations[b].results[output].as_ref()?)).collect();
            let is_overlap = !shared.is_empty() && rows.iter().any(|row| fires(a, row) && fires(b, row));
            let found = review.overlaps.iter().find(|overlap| overlap.expectations == [a, b]);
            prop_assert_eq!(found.map(|overlap| overlap.is_conflict), is_overlap.then(|| shared.contains(&true)));
            if let Some(found) = found {
                let mut examples = rows.iter().filter(|row| has(row, &found.example)).peekable();
                prop_assert!(examples.peek().is_some() && examples.all(|row| fires(a, row) && fires(b, row)));
            }
        }
        for (row, output) in rows.iter().flat_map(|row| [(row, 0), (row, 1)]) {
            let said: std::collections::BTreeSet<&str> = (0..expectations.len()).filter(|&case| fires(case, row)).filter_map(|case| expectations[case].results[output].as_deref()).collect();
            prop_assert_eq!(review.gaps.iter().any(|gap| gap.0 == output && has(row, &gap.1)), said.is_empty());
            prop_assert_eq!(model.expected(row)[output], said.first().copied().filter(|_| said.len() == 1));
        }
    }

    #[test]
    fn every_covering_generator_fires_every_case_that_can_be(mut model in with_cases(), strength in 1..3usize, choice in 0..8usize, negative: bool) {
        model.parameters[0].values[1].is_negative = negative;
        let Ok(constraints) = Constraints::compile(&model) else { return Ok(()) };
        let algorithm = *REGISTRY.iter().filter(|algorithm| algorithm.kind == Kind::Covering).cycle().nth(choice).unwrap();
        let goal = CoverageGoal::new(&model, &constraints, strength).unwrap();
        let suite = goal.generate(algorithm, &SeedRows::default(), &quick(1), &Unmonitored).unwrap().suite;
        let start = SeedRows { start: Some(suite.clone()), ..SeedRows::default() };
        let shrunk = goal.generate(Algorithm::named("auto").unwrap(), &start, &quick(2), &Unmonitored).unwrap().suite;
        prop_assert!(shrunk.len() <= suite.len());
        let (rows, first) = (valid_rows(&model), suite.select([0]));
        let unfired = |suite: &tway_algorithms::Suite| {
            let is_missed = |case: &Expectation| rows.iter().any(|row| holds(&case.when, row)) && !suite.rows().any(|row| holds(&case.when, row));
            Vec::from_iter((0..model.expectations.len()).filter(|&case| is_missed(&model.expectations[case])))
        };
        for suite in [&suite, &shrunk] {
            prop_assert!(unfired(suite).is_empty() && goal.measure(suite).unwrap().is_complete());
            prop_assert!(negative || is_complete(&model, suite, strength));
        }
        prop_assert_eq!(goal.measure(&first).unwrap().unfired, unfired(&first));
    }

    #[test]
    fn merged_rules_say_the_same_and_none_is_left_to_merge(results in prop::collection::vec(prop::option::weighted(0.9, 0..2u8), 12)) {
        let (domains, model) = ([2, 3, 2], Model::from_domains(&[2, 3, 2]));
        let rows = valid_rows(&model);
        let block = |row: &Vec<u16>| row.iter().enumerate().map(|(column, &value)| (column, [value].into())).collect::<Block>();
        let rules: Vec<(Block, u8)> = rows.iter().zip(&results).filter_map(|(row, result)| Some((block(row), (*result)?))).collect();
        let found = merged(&rules, &domains);
        for (row, result) in rows.iter().zip(&results) {
            let firing = found.iter().filter(|rule| rule.0.iter().all(|(&column, values)| values.contains(&row[column])));
            prop_assert_eq!(firing.map(|rule| rules[rule.1[0]].1).collect::<Vec<_>>(), Vec::from_iter(*result));
        }
        for (rule, column) in found.iter().flat_map(|rule| rule.0.keys().map(move |&column| (rule, column))) {
            let sibling = |value: u16| {
                let other: Block = rule.0.clone().into_iter().chain([(column, [value].into())]).collect();
                found.iter().any(|known| known.0 == other && rules[known.1[0]].1 == rules[rule.1[0]].1)
            };
            prop_assert!(!(0..domains[column] as u16).all(sibling));
        }
    }
}
