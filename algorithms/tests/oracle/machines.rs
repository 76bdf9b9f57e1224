//! Paths through random machines, against walking every path.

use std::collections::{BTreeSet, HashSet, VecDeque};

use proptest::prelude::*;
use tway_algorithms::machine::{Criterion, Event, Machine, Step, Transition};

use crate::common::seeded;

const EVENTS: usize = 2;

fn machine() -> impl Strategy<Value = Machine> {
    (1..6usize).prop_flat_map(|states| {
        let table = prop::collection::vec(prop::option::weighted(0.7, 0..states), states * EVENTS);
        (table, prop::collection::btree_set(0..states, 1..3)).prop_map(move |(table, exits)| {
            let transition = |(entry, next): (usize, Option<usize>)| {
                Some(Transition { state: entry / EVENTS, event: entry % EVENTS, action: String::new(), next: next? })
            };
            Machine {
                states: vec![String::new(); states],
                events: vec![Event { name: String::new(), columns: Vec::new() }; EVENTS],
                transitions: table.into_iter().enumerate().filter_map(transition).collect(),
                refused: Vec::new(),
                entry: 0,
                exits: exits.into_iter().collect(),
            }
        })
    })
}

/// Every path from the entry to an exit that is short enough for five states to need no longer one.
fn all_paths(machine: &Machine) -> Vec<Vec<usize>> {
    let (mut open, mut ended) = (vec![(0, Vec::new())], Vec::new());
    while let Some((state, path)) = open.pop() {
        for (number, one) in
            machine.transitions.iter().enumerate().filter(|one| one.1.state == state && path.len() < 10)
        {
            open.push((one.next, [&path[..], &[number]].concat()));
        }
        ended.extend(machine.exits.contains(&state).then_some(path));
    }
    ended
}

/// The fewest steps of any paths that take all these transitions, by breadth-first search.
fn fewest_steps(machine: &Machine, wanted: &BTreeSet<usize>) -> usize {
    let (goal, mut queue, mut seen) =
        (wanted.iter().map(|number| 1 << number).sum::<u32>(), VecDeque::from([(0, 0, 0)]), HashSet::new());
    loop {
        let (state, taken, steps) = queue.pop_front().unwrap();
        if taken == goal && (goal == 0 || machine.exits.contains(&state)) {
            return steps;
        } else if seen.insert((state, taken)) {
            let may_take = |number: &&usize| {
                machine.transitions[**number].state == state
                    || machine.exits.contains(&state) && machine.transitions[**number].state == 0
            };
            queue.extend(
                wanted
                    .iter()
                    .filter(may_take)
                    .map(|&number| (machine.transitions[number].next, taken | 1 << number, steps + 1)),
            );
        }
    }
}

/// The transitions of a path, which must run from the entry to an exit.
fn walked(machine: &Machine, path: &[Step]) -> Vec<usize> {
    let (mut at, mut taken) = (machine.entry, Vec::new());
    for &step in path {
        match step {
            Step::Take(number) => {
                assert_eq!(
                    std::mem::replace(&mut at, machine.transitions[number].next),
                    machine.transitions[number].state
                );
                taken.push(number);
            }
            Step::Refuse { state, event } => {
                assert!(state == at && machine.transitions.iter().all(|one| (one.state, one.event) != (state, event)))
            }
        }
    }
    assert!(machine.exits.contains(&at));
    taken
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn paths_cover_all_that_any_path_can(machine in machine(), variants in [0..4usize, 0..4usize]) {
        let all = all_paths(&machine);
        let paths = |criterion, variants: &[usize]| machine.paths(criterion, variants).iter().map(|path| walked(&machine, path)).collect::<Vec<_>>();
        let singles = |paths: &[Vec<usize>]| paths.concat().into_iter().collect::<BTreeSet<_>>();
        let pairs = |paths: &[Vec<usize>]| paths.iter().flat_map(|path| path.array_windows().copied()).collect::<BTreeSet<[usize; 2]>>();
        prop_assert_eq!(BTreeSet::from_iter(machine.usable()), singles(&all));
        prop_assert_eq!(paths(Criterion::Transitions, &[1, 1]).concat().len(), fewest_steps(&machine, &singles(&all)));
        prop_assert_eq!(pairs(&paths(Criterion::Pairs, &variants)), pairs(&all));
        let short: Vec<_> = all.iter().filter(|path| path.len() <= machine.depth(true)).cloned().collect();
        prop_assert_eq!((singles(&short), pairs(&short)), (singles(&all), pairs(&all)));
        for steps in [Criterion::Transitions, Criterion::Pairs].map(|criterion| paths(criterion, &variants).concat()) {
            let times = |number: usize| steps.iter().filter(|&&step| step == number).count();
            prop_assert!(singles(&all).into_iter().all(|number| times(number) >= variants[machine.transitions[number].event].max(1)));
        }

        let visited: BTreeSet<usize> = all.iter().flat_map(|path| path.iter().map(|&number| machine.transitions[number].next).chain([0])).collect();
        let lost = [machine.unreachable_states(), machine.dead_ends()].concat();
        prop_assert!((0..machine.states.len()).all(|state| visited.contains(&state) != lost.contains(&state)));
        let entries = visited.iter().flat_map(|&state| (0..EVENTS).map(move |event| (state, event)));
        let invalid = entries.filter(|&entry| machine.transitions.iter().all(|one| (one.state, one.event) != entry));
        let refusals = machine.paths(Criterion::Invalid, &variants);
        prop_assert!(refusals.iter().all(|path| walked(&machine, path).len() + 1 == path.len()));
        let refused = refusals.concat().into_iter().filter(|step| matches!(step, Step::Refuse { .. }));
        prop_assert_eq!(Vec::from_iter(refused), Vec::from_iter(invalid.map(|(state, event)| Step::Refuse { state, event })));
    }
}
