//! Negative values, sub-models, mixed strengths and results, against their definitions.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use proptest::prelude::*;
use proptest::sample::Index;
use tway_algorithms::constraints::{Constraints, Explainer};
use tway_algorithms::generators::{Algorithm, Kind, REGISTRY, Unmonitored};
use tway_algorithms::goal::{CoverageGoal, SeedRows};
use tway_algorithms::{Cell, Condition, FREE, Group, Model, SubModel, Suite};

use crate::common::*;

type Tuples = BTreeSet<Vec<Cell>>;

/// Models with any mix of negative values and either sub-models, or strengths and relations.
fn special() -> impl Strategy<Value = Model> {
    let groups = prop::collection::vec((1..64usize, 0..4usize), 0..3);
    (model_over(prop::collection::vec(2..4usize, 3..7)), any::<[u8; 6]>(), groups, any::<bool>()).prop_map(
        |(mut model, marks, groups, nests)| {
            for (parameter, mark) in model.parameters.iter_mut().zip(marks) {
                parameter.values[1].is_negative = mark % 4 == 0;
                parameter.strength = (!nests && mark > 200).then_some(usize::from(mark) % 3 + 1);
            }
            for (mask, strength) in groups {
                let columns: Vec<usize> = (0..model.parameters.len())
                    .filter(|&column| column == mask % 3 || mask >> column & 1 == 1)
                    .collect();
                let strength = strength.min(columns.len());
                match nests {
                    true => model
                        .sub_models
                        .push(SubModel { columns, strength: Some(strength).filter(|&strength| strength > 0) }),
                    false => model.relations.push(Group { columns, strength: strength.max(1) }),
                }
            }
            model
        },
    )
}

/// Models with one or two sub-models, each of any strength, and rules that tie them to the rest; and a strength.
fn crossed() -> impl Strategy<Value = (Model, usize)> {
    let ties = prop::collection::vec(any::<[Index; 4]>(), 1..5);
    let shape = (prop::collection::vec(2..4usize, 5..7), 2..4usize, 0..3usize);
    (shape, any::<[Index; 3]>(), ties, any::<bool>()).prop_map(
        |((domains, size, second), strengths, ties, has_negative)| {
            let mut model = Model::from_domains(&domains);
            // The second sub-model is absent, overlaps the first, or follows it.
            let spans = [Some(0..size), (second > 0).then(|| size + second - 2..size + second)];
            for (span, strength) in spans.into_iter().flatten().zip(&strengths) {
                model
                    .sub_models
                    .push(SubModel { strength: Some(1 + strength.index(span.len())), columns: span.collect() });
            }
            for [inside, outside, first, second] in ties {
                let cell = |column: usize, value: Index| Cell { column, value: value.index(domains[column]) as u16 };
                let pair = [cell(inside.index(size), first), cell(size + outside.index(domains.len() - size), second)];
                model.rules.push((!Condition::tuple(&pair)).into());
            }
            model.parameters[domains.len() - 1].values[1].is_negative = has_negative;
            let t = model.highest_strength().min(2 + strengths[2].index(2));
            (model, t)
        },
    )
}

fn covering() -> Vec<Algorithm> {
    REGISTRY.iter().copied().filter(|algorithm| algorithm.kind == Kind::Covering).collect()
}

/// The tuples of the model's own columns that rows count towards: in a row with a negative value, only those with it.
fn counted<'a>(model: &Model, rows: impl Iterator<Item = &'a [u16]>, t: usize) -> Tuples {
    let own = |sub_model: &SubModel| sub_model.strength.unwrap_or(t).min(sub_model.columns.len());
    let is_wanted = |tuple: &[Cell]| {
        let within = |columns: &[usize], strength: usize| {
            tuple.len() <= strength && tuple.iter().all(|cell| columns.contains(&cell.column))
        };
        if model.sub_models.is_empty() {
            let is_strong = |cell: &Cell| model.parameters[cell.column].strength.unwrap_or(t) >= tuple.len();
            return tuple.iter().all(is_strong)
                || model.relations.iter().any(|group| within(&group.columns, group.strength));
        }
        let taken = |one: &SubModel| tuple.iter().filter(|cell| one.columns.contains(&cell.column)).count();
        let is_implied = tuple.len() <= t && model.sub_models.iter().all(|one| taken(one) <= own(one));
        is_implied || model.sub_models.iter().any(|one| within(&one.columns, own(one)))
    };
    let of_row = |row: &'a [u16]| {
        let all = (1..=row.len()).flat_map(move |size| tuples([row], &Group::all(row.len(), size)));
        all.filter(move |tuple| negatives(model, tuple.iter().copied()) == negatives(model, Cell::of(row)))
    };
    rows.flat_map(of_row).filter(|tuple| is_wanted(tuple)).collect()
}

/// Whether the positive rows combine, t at a time, all the settings that they give the sub-models and other columns.
fn combines_its_settings(model: &Model, suite: &Suite, t: usize) -> bool {
    let units: Vec<Vec<usize>> = model
        .sub_models
        .iter()
        .map(|one| one.columns.clone())
        .chain(model.ungrouped_columns().into_iter().map(|column| vec![column]))
        .collect();
    let number = |row: &[u16]| {
        units.iter().map(|unit| unit.iter().fold(0, |number, &column| 3 * number + row[column])).collect::<Vec<u16>>()
    };
    let is_positive = |row: &&[u16]| negatives(model, Cell::of(row)) == 0;
    let used: Vec<Vec<u16>> = suite.rows().filter(is_positive).map(number).collect();
    let is_of_settings =
        |row: &Vec<u16>| (0..model.sub_models.len()).all(|unit| used.iter().any(|other| other[unit] == row[unit]));
    let possible: Vec<Vec<u16>> =
        valid_rows(model).iter().map(Vec::as_slice).filter(is_positive).map(number).filter(is_of_settings).collect();
    model.sub_models.is_empty()
        || tuples(&used, &Group::all(units.len(), t)) == tuples(&possible, &Group::all(units.len(), t))
}

fn meets_duties(model: &Model, suite: &Suite, t: usize) -> bool {
    let valid = valid_rows(model);
    suite.rows().all(|row| valid.binary_search(&row.to_vec()).is_ok())
        && counted(model, suite.rows(), t) == counted(model, valid.iter().map(Vec::as_slice), t)
        && combines_its_settings(model, suite, t)
}

proptest! {
    #![proptest_config(seeded(160))]

    #[test]
    fn every_generator_meets_the_duties_and_the_checker_agrees(
        model in special(),
        t in 0..3usize,
        algorithm: Index,
        kept in prop::collection::vec((any::<Index>(), 0..128usize), 0..3),
        seed: u64,
    ) {
        let (valid, t) = (valid_rows(&model), t % model.highest_strength() + 1);
        prop_assume!(!valid.is_empty());
        let goal = CoverageGoal::new(&model, &Constraints::compile(&model).unwrap(), t).unwrap();
        let partial = |(index, mask): &(Index, usize)| -> Vec<u16> {
            index.get(&valid).iter().enumerate().map(|(column, &value)| if *mask > 63 || mask >> column & 1 == 1 { value } else { FREE }).collect()
        };
        let kept = Suite::from_rows(model.parameters.len(), kept.iter().map(partial));
        let given = SeedRows { kept: Some(kept.clone()), ..SeedRows::default() };
        let suite = goal.generate(*algorithm.get(&covering()), &given, &quick(seed), &Unmonitored).unwrap().suite;
        prop_assert!(meets_duties(&model, &suite, t));
        prop_assert!(kept.rows().zip(suite.rows()).all(|(kept, row)| Cell::of(kept).all(|cell| row[cell.column] == cell.value)));

        for rows in [suite.len(), suite.len() - 1, suite.len() / 2] {
            let (part, mut missing) = (suite.select(0..rows), 0);
            let coverage = goal.measure(&part).unwrap();
            _ = goal.for_each_missing::<()>(&part, |_| {
                missing += 1;
                ControlFlow::Continue(())
            });
            prop_assert_eq!((coverage.is_complete(), coverage.tuples - coverage.covered), (meets_duties(&model, &part, t), missing));
        }
    }

    #[test]
    fn each_prioritized_row_covers_as_much_as_any_after_it(model in special(), picks in prop::collection::vec(any::<Index>(), 0..12)) {
        // The tuples of sub-models' settings depend on the suite, so a prefix cannot be measured on its own.
        let model = Model { sub_models: Vec::new(), ..model };
        let valid = valid_rows(&model);
        prop_assume!(!valid.is_empty());
        let goal = CoverageGoal::new(&model, &Constraints::compile(&model).unwrap(), model.strength_or_default(None)).unwrap();
        let suite = Suite::from_rows(model.parameters.len(), picks.iter().map(|pick| pick.get(&valid)));
        let order = goal.prioritize(&suite, &quick(0), &Unmonitored).unwrap();
        prop_assert_eq!(BTreeSet::from_iter(order.iter().copied()), (0..suite.len()).collect());
        for place in 0..order.len() {
            let covered_with = |&next: &usize| goal.measure(&suite.select(order[..place].iter().copied().chain([next]))).unwrap().covered;
            prop_assert_eq!(Some(covered_with(&order[place])), order[place..].iter().map(covered_with).max());
        }
    }

    #[test]
    fn shrinking_loses_no_duty(model in special(), picks in prop::collection::vec(any::<Index>(), 0..30), seed: u64) {
        let (valid, t) = (valid_rows(&model), model.strength_or_default(None));
        prop_assume!(!valid.is_empty());
        let goal = CoverageGoal::new(&model, &Constraints::compile(&model).unwrap(), t).unwrap();
        let rows = Suite::from_rows(model.parameters.len(), picks.iter().map(|pick| pick.get(&valid)));
        let run = |name, given| goal.generate(Algorithm::named(name).unwrap(), &given, &quick(seed), &Unmonitored).unwrap().suite;
        let shrunk = run("weighting", SeedRows { start: Some(rows.clone()), ..SeedRows::default() });
        prop_assert!(shrunk.len() <= rows.len() && counted(&model, shrunk.rows(), t).is_superset(&counted(&model, rows.rows(), t)));
    }

    #[test]
    fn a_sub_model_of_any_strength_loses_nothing_to_rules_that_cross_it(
        (model, t) in crossed(),
        algorithm: Index,
        seed: u64,
    ) {
        let valid = valid_rows(&model);
        prop_assume!(!valid.is_empty());
        let goal = CoverageGoal::new(&model, &Constraints::compile(&model).unwrap(), t).unwrap();
        let suite = goal.generate(*algorithm.get(&covering()), &SeedRows::default(), &quick(seed), &Unmonitored).unwrap().suite;
        prop_assert!(meets_duties(&model, &suite, t));
        // Without all the rows of one setting, a suite still combines its other settings, and may lack a crossing tuple.
        let setting = |row: &[u16]| Vec::from_iter(model.sub_models[0].columns.iter().map(|&column| row[column]));
        for dropped in BTreeSet::from_iter(suite.rows().map(setting)) {
            let rest = Suite::from_rows(suite.columns(), suite.rows().filter(|row| setting(row) != dropped));
            prop_assert_eq!(goal.measure(&rest).unwrap().is_complete(), meets_duties(&model, &rest, t));
        }
    }

    #[test]
    fn steering_by_any_algorithm_loses_no_duty_and_adds_no_row(
        model in prop_oneof![special(), model_over(prop::collection::vec(2..4usize, 3..5))],
        picks in prop::collection::vec(any::<Index>(), 0..30),
        seed: u64,
    ) {
        let (valid, t) = (valid_rows(&model), model.strength_or_default(None));
        prop_assume!(!valid.is_empty());
        let goal = CoverageGoal::new(&model, &Constraints::compile(&model).unwrap(), t).unwrap();
        let previous = Suite::from_rows(model.parameters.len(), picks.iter().map(|pick| pick.get(&valid)));
        let steering = SeedRows { previous: Some(previous), ..SeedRows::default() };
        for algorithm in covering() {
            let run = |given| goal.generate(algorithm, given, &quick(seed), &Unmonitored).unwrap().suite;
            let steered = run(&steering);
            prop_assert!(meets_duties(&model, &steered, t), "{}", algorithm.name);
            prop_assert!(steered.len() <= run(&SeedRows::default()).len(), "{}", algorithm.name);
        }
    }

    #[test]
    fn results_leave_exactly_the_inputs_that_have_some(model in model_over(prop::collection::vec(1..4usize, 3..6)), mask in 1..16usize) {
        let is_result: Vec<bool> = (0..model.parameters.len()).map(|column| (2 * mask) >> column & 1 == 1).collect();
        let (whole, inputs) = (valid_rows(&model), model.without_results(is_result.clone()).unwrap());
        let of_inputs = |row: &[u16]| -> Vec<u16> { row.iter().zip(&is_result).filter(|cell| !cell.1).map(|cell| *cell.0).collect() };
        let valid = valid_rows(&inputs);
        prop_assert_eq!(&valid, &Vec::from_iter(whole.iter().map(|row| of_inputs(row)).collect::<BTreeSet<_>>()));
        prop_assume!(!valid.is_empty() && inputs.results.is_some());
        for row in inputs.results.unwrap().work_out(&Suite::from_rows(inputs.parameters.len(), &valid)).unwrap().rows() {
            for (column, &cell) in row.iter().enumerate() {
                let possible: BTreeSet<u16> = whole.iter().filter(|other| of_inputs(other) == of_inputs(row)).map(|other| other[column]).collect();
                prop_assert_eq!(cell, possible.first().copied().filter(|_| possible.len() == 1).unwrap_or(FREE));
            }
        }
    }

    #[test]
    fn an_infeasible_tuple_is_explained_by_the_fewest_rules(model in model_over(prop::collection::vec(2..4usize, 3..6))) {
        prop_assume!(!valid_rows(&model).is_empty());
        let (all, mut explainer) = (valid_rows(&Model { rules: Vec::new(), ..model.clone() }), Explainer::new(&model));
        for tuple in tuples(&all, &Group::all(model.parameters.len(), 2)) {
            let holders = || all.iter().filter(|row| tuple.iter().all(|cell| row[cell.column] == cell.value));
            let forbids = |set: &usize| holders().all(|row| (0..model.rules.len()).any(|rule| set >> rule & 1 == 1 && !holds(&model.rules[rule].condition, row)));
            let fewest = (0..1usize << model.rules.len()).filter(forbids).map(|set| (set.count_ones() as usize, true)).min();
            let found = explainer.forbidding(&tuple);
            prop_assert_eq!(found.as_ref().map(|(rules, is_fewest)| (rules.len(), *is_fewest)), fewest);
            prop_assert!(found.is_none_or(|(rules, _)| forbids(&rules.iter().map(|rule| 1 << rule).sum())));
        }
    }
}

#[test]
fn negative_values_add_the_tuples_that_pict_asks_for() {
    let mut model = Model::from_domains(&[4; 4]);
    model.parameters.iter_mut().for_each(|parameter| parameter.values[3].is_negative = true);
    let constraints = Constraints::compile(&model).unwrap();
    let [pairs, triples] = [2, 3].map(|t| CoverageGoal::new(&model, &constraints, t).unwrap());
    assert_eq!((pairs.feasible_tuples(), triples.feasible_tuples()), (Ok(6 * 15), Ok(4 * 54)));
    let found = pairs
        .generate(Algorithm::named("auto").unwrap(), &SeedRows::default(), &Default::default(), &Unmonitored)
        .unwrap();
    assert_eq!((found.suite.len(), found.lower_bound), (9 + 4 * 3, Some(21)));
}

#[test]
fn steered_suites_cover_more_together_than_reseeded_ones() {
    let model = Model::from_domains(&[3, 3, 3, 3, 3, 2, 2, 2]);
    let constraints = Constraints::compile(&model).unwrap();
    let [pairs, triples] = [2, 3].map(|t| CoverageGoal::new(&model, &constraints, t).unwrap());
    let [reseeded, steered] = [false, true].map(|steers| {
        let mut all = Suite::new(8);
        for seed in 0..3 {
            let given = SeedRows { previous: steers.then(|| all.clone()), ..SeedRows::default() };
            let suite =
                pairs.generate(Algorithm::named("ipog").unwrap(), &given, &quick(seed), &Unmonitored).unwrap().suite;
            suite.rows().for_each(|row| all.push(row));
        }
        triples.measure(&all).unwrap().share()
    });
    assert!(steered > reseeded + 0.04, "{steered} against {reseeded}");
}
