//! Models that are wide enough to be simplified and packed, and yet have few enough valid rows for brute force.

use proptest::prelude::*;
use rand::RngExt;
use rand::seq::SliceRandom;
use tway_algorithms::constraints::Constraints;
use tway_algorithms::generators::{Algorithm, Settings};
use tway_algorithms::seed::{self, Rng};
use tway_algorithms::{Cell, Condition, FREE, Group, Model, Parameter, Suite, space};

use crate::common::*;
use crate::generators::check;

fn is(column: usize, value: usize) -> Condition {
    Condition::is(Cell { column, value: value as u16 })
}

fn implies(premise: Condition, consequence: Condition) -> Condition {
    Condition::Any(vec![!premise, consequence])
}

fn any_test(model: &Model, rng: &mut Rng) -> Condition {
    let column = rng.random_range(0..model.parameters.len());
    is(column, rng.random_range(0..model.parameters[column].values.len()))
}

fn add_column(model: &mut Model, size: usize) -> usize {
    let column = model.parameters.len();
    model.parameters.push(Parameter::numbered(format!("p{column}"), size));
    column
}

/// Adds a group of alternatives, of which a row has one just if it meets some earlier test.
fn add_alternatives(model: &mut Model, count: usize, rng: &mut Rng) {
    let parent = any_test(model, rng);
    let members: Vec<usize> = (0..count).map(|_| add_column(model, 2)).collect();
    let mut rules =
        vec![implies(parent.clone(), Condition::Any(members.iter().map(|&member| is(member, 1)).collect()))];
    for &member in &members {
        rules.push(implies(is(member, 1), parent.clone()));
        rules.extend((members[0]..member).map(|earlier| implies(is(member, 1), is(earlier, 0))));
    }
    model.rules.extend(rules.into_iter().map(Into::into));
}

/// Adds columns that are tied to earlier ones, fixed, defined by several, or alternatives. Some need no coverage.
fn widened(mut model: Model, seed: u64) -> Model {
    let rng = &mut seed::rng(seed);
    let narrow = model.parameters.len();
    let mut groups = 0;
    while model.parameters.len() < 80 {
        let inputs = Condition::All((0..rng.random_range(1..4)).map(|_| any_test(&model, rng)).collect());
        let original = rng.random_range(0..model.parameters.len());
        let size = model.parameters[original].values.len();
        let rules = match rng.random_range(0..8) {
            0 | 1 if groups < 2 => {
                groups += 1;
                add_alternatives(&mut model, rng.random_range(3..7), rng);
                continue;
            }
            0..=3 => {
                let copy = add_column(&mut model, size);
                let mut values: Vec<usize> = (0..size).collect();
                values.shuffle(rng);
                (0..size).map(|value| implies(is(original, value), is(copy, values[value]))).collect()
            }
            4 => vec![is(add_column(&mut model, 3), 2)],
            _ => {
                let gate = is(add_column(&mut model, 2), 1);
                vec![implies(inputs.clone(), gate.clone()), implies(gate, inputs)]
            }
        };
        model.rules.extend(rules.into_iter().map(Into::into));
    }
    for parameter in &mut model.parameters[narrow..] {
        parameter.strength = rng.random_bool(0.3).then_some(0);
    }
    model
}

fn runs(names: &[&str], seed: u64) -> impl Iterator<Item = (Algorithm, Settings)> {
    names.iter().map(move |name| (Algorithm::named(name).unwrap(), Settings { effort: Some(3), ..quick(seed) }))
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_suite_of_the_simplified_problem_is_complete_for_the_whole(
        narrow in model_over(prop::collection::vec(2..4usize, 3..5)),
        seed: u64,
    ) {
        prop_assume!(!valid_rows(&narrow).is_empty());
        let model = widened(narrow, seed);
        for strength in 1..=2 {
            check(&model, &lower(&model, strength), runs(&["auto", "packing", "ipog", "weighting", "dda"], seed))?;
        }
    }
}

proptest! {
    #![proptest_config(seeded(15))]

    #[test]
    fn so_it_is_with_kept_rows_and_further_groups(
        narrow in model_over(prop::collection::vec(2..3usize, 3..5)),
        masks: [u64; 3],
        seed: u64,
    ) {
        prop_assume!(!valid_rows(&narrow).is_empty());
        let model = widened(narrow, seed);
        let valid = valid_rows(&model);
        let mut problem = lower(&model, 2);
        let is_chosen = |mask: u64, column: usize| mask >> (column % 64) & 1 == 1;
        let columns = (0..model.parameters.len()).filter(|&column| column < 3 || is_chosen(masks[0] & masks[0] >> 7, column));
        problem.groups.push(Group { columns: columns.collect(), strength: 3 });
        problem.kept = Suite::from_rows(problem.columns(), masks[1..].iter().map(|&mask| {
            let cells = valid[mask as usize % valid.len()].iter().enumerate();
            Vec::from_iter(cells.map(|(column, &value)| if is_chosen(mask & mask >> 7, column) { value } else { FREE }))
        }));
        check(&model, &problem, runs(&["auto", "packing", "ipog"], seed))?;
    }

    #[test]
    fn reduced_clauses_have_as_many_solutions(narrow in model_over(prop::collection::vec(2..3usize, 3..5)), seed: u64) {
        prop_assume!(!valid_rows(&narrow).is_empty());
        let mut model = widened(narrow, seed);
        // Implied clauses make the formula large enough to be reduced, and leave its solutions as they are.
        let valid = valid_rows(&model);
        let rng = &mut seed::rng(seed);
        while model.rules.len() < 4000 {
            let clause = Condition::Any((0..rng.random_range(2..6)).map(|_| any_test(&model, rng)).collect());
            if valid.iter().all(|row| holds(&clause, row)) {
                model.rules.push(clause.into());
            }
        }
        add_column(&mut model, 2);
        let constraints = Constraints::compile(&model).unwrap();
        prop_assert_eq!(space::count(&constraints), Some((2 * valid.len()).into()));
        let row = space::Sampler::new(&constraints).draw(rng);
        prop_assert!(valid.iter().any(|valid| row.starts_with(valid)));
    }
}

#[test]
fn packing_meets_the_bound_of_the_two_widest_groups_of_alternatives() {
    let mut model = Model::from_domains(&[1]);
    for count in [12, 9, 4, 3, 3] {
        let mut group = Model { parameters: model.parameters[..1].into(), ..Model::default() };
        add_alternatives(&mut group, count, &mut seed::rng(0));
        let shift = model.parameters.len() - 1;
        let moved = |column: usize, values: &[u16]| Condition::In {
            column: column + shift * usize::from(column > 0),
            values: values.into(),
        };
        model.rules.extend(group.rules.iter().map(|rule| rule.condition.mapped(&moved).into()));
        model.parameters.extend_from_slice(&group.parameters[1..]);
    }
    let suite = generate("packing", &lower(&model, 2), &quick(0)).unwrap().suite;
    assert!(is_complete(&model, &suite, 2));
    assert_eq!(suite.len(), 12 * 9);
}
