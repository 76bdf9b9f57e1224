//! Checks the search state's losses and uncovered tuples against a recount after every move.

use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;
use std::ops::ControlFlow::Continue;

use super::anneal::{Annealing, Options};
use super::store::Store;
use super::targets::TargetTuples;
use super::uncovered_tuples::BASE;
use super::{Kernel, Policy, SearchState};
use crate::constraints::Constraints;
use crate::generators::{Algorithm, Context, Settings, Unmonitored, run_and_fill};
use crate::{Cell, Condition, Model, Problem, Suite, seed, subsets};

/// The rows that hold each tuple.
fn holders(suite: &Suite, strength: usize) -> BTreeMap<Vec<Cell>, Vec<usize>> {
    let mut holders = BTreeMap::<_, Vec<_>>::new();
    let mut columns = (0..strength).collect::<Vec<_>>();
    loop {
        for (number, row) in suite.rows().enumerate() {
            let tuple = columns.iter().map(|&column| Cell { column, value: row[column] });
            holders.entry(tuple.collect()).or_default().push(number);
        }
        if !subsets::advance(&mut columns, suite.columns()) {
            return holders;
        }
    }
}

#[test]
fn losses_and_open_tuples_are_exact_with_either_store() {
    let mut stores = BTreeSet::new();
    let wide = [vec![3; 3], vec![2; 67]].concat();
    let cases: [(&[usize], usize); 7] = [
        (&[4, 3, 2], 1),
        (&[9, 9, 3, 2], 2),
        (&wide, 2),
        (&[5, 4, 3, 3, 2], 3),
        (&[2; 22], 3),
        (&[2; 13], 4),
        (&[3; 6], 5),
    ];
    for (domains, strength) in cases {
        let mut model = Model::from_domains(domains);
        for (a, b) in [(0, 1), (1, 2)] {
            model.rules.push((!Condition::tuple(&[Cell { column: a, value: 0 }, Cell { column: b, value: 1 }])).into());
        }
        let problem = Problem::lower(&model, &Constraints::compile(&model).unwrap(), strength).unwrap();
        let start = run_and_fill(Algorithm::named("ipog").unwrap(), &problem, &Settings::default(), &Unmonitored)
            .unwrap()
            .suite;
        let targets = TargetTuples::new(&problem, problem.groups.clone(), None);
        stores.insert(matches!(Store::new(&targets, &problem.groups[0], start.len()), Store::Table(_)));
        let wanted = holders(&start, strength);
        let Continue(mut state) = SearchState::new::<Infallible>(&targets, &start, |_| Continue(()));
        // Annealing raises no weight, so every tuple weighs the same.
        let mut kernel = Kernel::new(&problem, seed::rng(1));
        let mut policy = Annealing::new(0, &problem, Options::of(&Context::new(&Settings::default(), &Unmonitored)));
        for _ in 0..60 {
            let suite = state.suite();
            let held = holders(&suite, strength);
            assert!(held.keys().all(|tuple| wanted.contains_key(tuple)), "a row is invalid");
            let cells = |index| state.open.ids(index).iter().map(|&id| targets.layout.cell(id as usize));
            let mut open: Vec<Vec<Cell>> = (0..state.open.len()).map(|index| cells(index).collect()).collect();
            for tuple in open.iter_mut() {
                tuple.sort();
            }
            open.sort();
            assert!(open.iter().eq(wanted.keys().filter(|&tuple| !held.contains_key(tuple))), "{domains:?}");

            let mut losses = vec![vec![0; domains.len()]; suite.len()];
            for (tuple, rows) in held.iter().filter(|(_, rows)| rows.len() == 1) {
                for cell in tuple.iter() {
                    losses[rows[0]][cell.column] += BASE;
                }
            }
            for (&row, losses) in state.live.iter().zip(losses) {
                assert!((0..domains.len()).map(|column| state.slot(row, column).loss).eq(losses), "{domains:?}");
            }
            if open.is_empty() {
                let (place, _) = state.weakest_row().unwrap();
                state.drop_row(place);
            } else {
                policy.turn(&mut state, &mut kernel);
            }
        }
    }
    assert_eq!(stores.len(), 2);
}
