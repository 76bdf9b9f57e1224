//! A state machine's paths as test scripts: a line a step, with values for the events' parameters.

use std::collections::HashMap;
use std::fmt;

use tway_algorithms::classes::Choice;
use tway_algorithms::generators::{AUTO, Unmonitored};
use tway_algorithms::goal::{CoverageGoal, SeedRows};
use tway_algorithms::machine::{Criterion, Event, Step};
use tway_algorithms::{Error as EngineError, Group, Suite};
use tway_formats::pict::Syntax;
use tway_formats::suite::TextTable;
use tway_formats::words::counted;

use super::Machine;
use crate::Result;

const MAX_STEPS: f64 = 5e6;

/// Paths from a machine's entry to an exit.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Paths {
    /// How many there are.
    pub paths: usize,
    /// A row for each step of each path.
    pub steps: TextTable,
    /// Whether everything that can be reached lies on some path to an exit.
    pub is_complete: bool,
    /// What the paths cannot cover, each ready to print.
    pub warnings: Vec<String>,
    covered: String,
}

impl Machine {
    /// Generates short paths that meet a criterion. For transitions and pairs, each transition on its own covers its event's
    /// parameters at `strength`. Each seed gives the parameters other values.
    pub fn paths(&self, criterion: Criterion, strength: usize, seed: u64) -> Result<Paths> {
        let graph = &self.graph;
        Group::all(strength, strength).validate()?;
        let suites = graph.events.iter().map(|event| self.suite_of(event, strength, seed));
        let suites: Vec<Suite> = suites.collect::<Result<_>>()?;
        let amount = match criterion {
            // Such a test takes at most a whole path, and in a large machine nearly that.
            Criterion::Invalid => graph.invalid().len() as f64 * graph.depth(false) as f64,
            _ => graph.transitions.iter().map(|transition| suites[transition.event].len().max(1) as f64).sum(),
        };
        if amount > MAX_STEPS {
            return Err(EngineError::TooLarge { amount, unit: "steps", limit: MAX_STEPS }.into());
        }
        let paths = graph.paths(criterion, &suites.iter().map(Suite::len).collect::<Vec<_>>());
        let covered = match criterion {
            Criterion::Transitions => counted(graph.usable().len(), "transition"),
            Criterion::Pairs => counted(graph.pairs().len(), "pair") + " of transitions",
            Criterion::Invalid => counted(paths.len(), "invalid event"),
        };
        let mut warnings =
            Vec::from_iter(self.obstacles().iter().map(|obstacle| format!("warning: not covered; {obstacle}")));
        if paths.is_empty() {
            warnings.push("help: say where a test may end, with `exits` in a TOML model".into());
        }
        Ok(Paths {
            paths: paths.len(),
            steps: TextTable::of_rows(&self.header(), &self.lines(&paths, &suites, seed)),
            is_complete: graph.dead_ends().is_empty(),
            warnings,
            covered,
        })
    }

    /// Rows that cover an event's parameters. The other columns need no coverage.
    fn suite_of(&self, event: &Event, strength: usize, seed: u64) -> Result<Suite> {
        if event.columns.is_empty() {
            return Ok(Suite::new(0));
        }
        let mut model = self.loaded.model.clone();
        for parameter in &mut model.parameters {
            parameter.strength = Some(0);
        }
        model.relations = vec![Group { columns: event.columns.clone(), strength: strength.min(event.columns.len()) }];
        let goal = CoverageGoal::new(&model, &self.loaded.compile()?, 1)?;
        Ok(goal.generate(AUTO, &SeedRows::default(), &self.options.settings(seed), &Unmonitored)?.suite)
    }

    fn header(&self) -> Vec<String> {
        let names: Vec<String> = self.loaded.model.parameters.iter().map(|parameter| parameter.name.clone()).collect();
        let free = |heading: &str| {
            if names.iter().any(|name| name == heading) { format!("({heading})") } else { heading.into() }
        };
        [&["Path", "Step", "State", "Event"].map(free)[..], &names, &["Expected", "Action", "Next state"].map(free)]
            .concat()
    }

    fn lines(&self, paths: &[Vec<Step>], suites: &[Suite], seed: u64) -> Vec<Vec<String>> {
        let graph = &self.graph;
        let refusals: HashMap<_, _> =
            graph.refused.iter().map(|(state, event, action)| ((*state, *event), action.as_str())).collect();
        // Each entry of the table goes through its event's rows in turn.
        let mut turns = HashMap::new();
        let mut lines = Vec::new();
        for (path_number, path) in (1..).zip(paths) {
            for (step_number, &step) in (1..).zip(path) {
                let (state, event, action, next, response) = match step {
                    Step::Take(number) => {
                        let transition = &graph.transitions[number];
                        (transition.state, transition.event, transition.action.as_str(), transition.next, "Accept")
                    }
                    Step::Refuse { state, event } => {
                        (state, event, refusals.get(&(state, event)).copied().unwrap_or_default(), state, "Reject")
                    }
                };
                let turn = *turns.entry((state, event)).and_modify(|turn| *turn += 1).or_insert(0);
                let step_seed = seed.wrapping_add((lines.len() as u64) << 32);
                let mut line = vec![format!("{path_number}"), format!("{step_number}")];
                line.extend([graph.states[state].clone(), graph.events[event].name.clone()]);
                line.extend(self.values(&graph.events[event], &suites[event], turn, step_seed));
                line.extend([response.into(), action.into(), graph.states[next].clone()]);
                lines.push(line);
            }
        }
        lines
    }

    /// A cell for each parameter, which is empty unless the event has it.
    fn values(&self, event: &Event, suite: &Suite, turn: usize, seed: u64) -> Vec<String> {
        let model = &self.loaded.model;
        let mut cells = vec![String::new(); model.parameters.len()];
        if !suite.is_empty() {
            let row = suite.select([turn % suite.len()]);
            let members = model.draw_members(&row, Vec::new(), Choice::Drawn, seed);
            let table = TextTable::of_suite(model, &row, &members, Syntax::default().negative);
            for &column in &event.columns {
                cells[column] = table.cell(0, column).into();
            }
        }
        cells
    }
}

impl fmt::Display for Paths {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(
            out,
            "{} of {} in all, covering {}",
            counted(self.paths, "path"),
            counted(self.steps.len(), "step"),
            self.covered
        )?;
        self.warnings.iter().try_for_each(|warning| write!(out, "\n{warning}"))
    }
}
