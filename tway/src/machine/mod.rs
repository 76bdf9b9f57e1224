//! State machines: checking them, and generating paths through them.

mod paths;

use std::fmt;
use std::path::PathBuf;

pub use paths::Paths;
use serde::Serialize;
pub use tway_algorithms::machine::Criterion;
use tway_formats::LoadedModel;
use tway_formats::words::{counted, list};

use crate::output::TableFile;
use crate::{Options, Result};

/// States and the events that lead from one to another, with any parameters of those events.
///
/// ```
/// use tway::machine::{Criterion, Machine};
///
/// let machine = Machine::open("ticket", &tway::Options::default())?;
/// assert!(machine.check().dead_ends.is_empty());
/// assert!(machine.paths(Criterion::Transitions, 2, 0)?.paths > 1);
/// # Ok::<(), tway::Error>(())
/// ```
pub struct Machine {
    graph: tway_algorithms::machine::Machine,
    /// The events' parameters, of which there may be none.
    loaded: LoadedModel,
    options: Options,
}

/// A machine's parts, and what is likely wrong with it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MachineCheck {
    /// The states' names.
    pub states: Vec<String>,
    /// The events' names.
    pub events: Vec<String>,
    /// The number of transitions.
    pub transitions: usize,
    /// The state in which every path starts.
    pub entry: String,
    /// The states in which a path may end.
    pub exits: Vec<String>,
    /// The events for which the table says nothing in some state.
    pub undefined: Vec<EventInState>,
    /// The states that no path from the entry reaches.
    pub unreachable_states: Vec<String>,
    /// The states from which no exit can be reached.
    pub dead_ends: Vec<String>,
    /// The transitions that are on no path from the entry to an exit.
    pub unusable_transitions: Vec<EventInState>,
}

/// One entry of a machine's table.
#[derive(Clone, Debug, Serialize)]
pub struct EventInState {
    /// The state's name.
    pub state: String,
    /// The event's name.
    pub event: String,
}

impl Machine {
    /// Reads a table of transitions, a TOML model with one, or a machine of the catalogue.
    pub fn open(name: &str, options: &Options) -> Result<Self> {
        let (graph, loaded) = options.locator().load_machine(name)?;
        Ok(Self { graph, loaded, options: options.clone() })
    }

    /// Every file that it was read from.
    pub fn files(&self) -> &[PathBuf] {
        &self.loaded.files
    }

    /// The machine as the engine sees it, with its states and events numbered.
    pub fn graph(&self) -> &tway_algorithms::machine::Machine {
        &self.graph
    }

    /// Fails now if its paths could not be written to this file later.
    pub fn check_file(&self, file: &TableFile) -> Result<()> {
        file.check_definition(&self.loaded.model)
    }

    /// Lists undefined entries, unreachable states and dead ends.
    pub fn check(&self) -> MachineCheck {
        let graph = &self.graph;
        let states = |numbers: &[usize]| numbers.iter().map(|&state| graph.states[state].clone()).collect();
        let entry = |(state, event): (usize, usize)| EventInState {
            state: graph.states[state].clone(),
            event: graph.events[event].name.clone(),
        };
        let usable = graph.usable();
        let unusable = graph.transitions.iter().enumerate().filter(|(number, _)| usable.binary_search(number).is_err());
        MachineCheck {
            states: graph.states.clone(),
            events: graph.events.iter().map(|event| event.name.clone()).collect(),
            transitions: graph.transitions.len(),
            entry: graph.states[graph.entry].clone(),
            exits: states(&graph.exits),
            undefined: graph.undefined().into_iter().map(entry).collect(),
            unreachable_states: states(&graph.unreachable_states()),
            dead_ends: states(&graph.dead_ends()),
            unusable_transitions: unusable.map(|(_, transition)| entry((transition.state, transition.event))).collect(),
        }
    }

    /// What keeps paths from covering the whole table, in words.
    fn obstacles(&self) -> Vec<String> {
        let names =
            |numbers: Vec<usize>| Vec::from_iter(numbers.into_iter().map(|state| self.graph.states[state].clone()));
        obstacles(&names(self.graph.unreachable_states()), &names(self.graph.dead_ends()))
    }
}

fn obstacles(unreachable_states: &[String], dead_ends: &[String]) -> Vec<String> {
    let kinds = [
        ("unreachable from the entry", unreachable_states),
        ("dead end, from which no exit can be reached", dead_ends),
    ];
    let found = kinds.into_iter().filter(|(_, states)| !states.is_empty());
    found.map(|(kind, states)| format!("{kind}: {}", list(states))).collect()
}

impl MachineCheck {
    /// Each likely mistake, in words.
    pub fn findings(&self) -> Vec<String> {
        let mut lines = obstacles(&self.unreachable_states, &self.dead_ends);
        for EventInState { state, event } in &self.unusable_transitions {
            lines.push(format!("on no path to an exit: {event} in {state}"));
        }
        for entries in self.undefined.chunk_by(|a, b| a.state == b.state) {
            let events = list(entries.iter().map(|entry| &entry.event));
            lines.push(format!("undefined in {}: {events}", entries[0].state));
        }
        lines
    }
}

impl fmt::Display for MachineCheck {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let sizes = [
            counted(self.states.len(), "state"),
            counted(self.events.len(), "event"),
            counted(self.transitions, "transition"),
        ];
        write!(out, "{}\nentry: {}; exits: {}", list(sizes), self.entry, list(&self.exits))?;
        self.findings().iter().try_for_each(|line| write!(out, "\n{line}"))
    }
}
