//! `tway machine`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, Subcommand, ValueEnum};
use serde_json::{Value, json};
use tway_algorithms::generators::Settings;
use tway_algorithms::machine::{self, Criterion};
use tway_experiments::scripts::scripts;
use tway_formats::output::write_file;
use tway_formats::words::{counted, list};
use tway_report::diagram;

use crate::common::{Outcome, Shared, answer, say};
use crate::output::{SuiteOutput, check_outputs};

#[derive(Subcommand)]
pub enum Machine {
    /// List undefined entries, unreachable states and dead ends
    #[command(after_help = "Example:\n  tway machine check ticket")]
    Check {
        #[command(flatten)]
        file: File,
        /// Exit with 1 if anything is found
        #[arg(long)]
        strict: bool,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Draw the diagram
    #[command(after_help = "Example:\n  tway machine draw ticket -o ticket.svg")]
    Draw {
        #[command(flatten)]
        file: File,
        /// Write to this file: Graphviz's DOT if it ends in .dot or .gv, and otherwise SVG
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Generate short paths from the entry to an exit, a line a step
    #[command(
        after_help = "Exits with 1 if something that can be reached lies on no such path.\n\nExample:\n  tway machine paths ticket --cover pairs -o paths.xlsx"
    )]
    Paths {
        #[command(flatten)]
        file: File,
        #[arg(long, value_enum, default_value = "transitions")]
        cover: Cover,
        /// Cover every combination of this many of an event's parameters
        #[arg(short = 't', long, value_name = "N", default_value_t = 2)]
        strength: usize,
        /// Each seed gives the parameters other values
        #[arg(long, default_value_t = 0, value_name = "N")]
        seed: u64,
        #[command(flatten)]
        output: SuiteOutput,
    },
}

#[derive(Args)]
pub struct File {
    /// A table of state, event, action and next state; a TOML model with one; or a catalogue name
    machine: String,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Cover {
    /// Every transition
    Transitions,
    /// Every two transitions in a row
    Pairs,
    /// Every invalid event in every state
    Invalid,
}

fn states(machine: &machine::Machine, numbers: Vec<usize>) -> Vec<&str> {
    numbers.into_iter().map(|state| &*machine.states[state]).collect()
}

/// What keeps paths from covering the whole table.
fn obstacles(machine: &machine::Machine) -> Vec<String> {
    let kinds = [
        ("unreachable from the entry", machine.unreachable_states()),
        ("dead end, from which no exit can be reached", machine.dead_ends()),
    ];
    kinds
        .into_iter()
        .filter(|kind| !kind.1.is_empty())
        .map(|(words, own)| format!("{words}: {}", list(states(machine, own))))
        .collect()
}

impl Machine {
    pub fn run(self, shared: &Shared) -> Result<Outcome> {
        let (Self::Check { file, .. } | Self::Draw { file, .. } | Self::Paths { file, .. }) = &self;
        let (machine, loaded) = shared.locator().load_machine(&file.machine)?;
        let spare = |output| check_outputs(&[output], Some(&loaded), []);
        match &self {
            Self::Check { strict, json, .. } => check(&machine, *strict, *json),
            Self::Draw { output, .. } => {
                spare(output.as_deref())?;
                let text = match output.as_ref().and_then(|path| path.extension()?.to_str()) {
                    Some("dot" | "gv") => diagram::dot(&machine),
                    None | Some("svg") => diagram::svg(&machine)
                        .context("the diagram is too large to lay out\nhelp: write a .dot file for Graphviz")?,
                    Some(other) => anyhow::bail!("a diagram is .svg or .dot, and not .{other}"),
                };
                match output {
                    Some(path) => Ok(write_file(path, |out| out.write_all(text.as_bytes())).map(|()| Outcome::Held)?),
                    None => answer(false, Value::Null, text),
                }
            }
            Self::Paths { cover, strength, seed, output, .. } => {
                spare(output.file())?;
                output.check(&loaded.model)?;
                let criterion = [Criterion::Transitions, Criterion::Pairs, Criterion::Invalid][*cover as usize];
                let scripts = scripts(
                    &machine,
                    &loaded.model,
                    criterion,
                    *strength,
                    &Settings { seed: *seed, ..shared.settings() },
                )?;
                output.write_text(&scripts.header, &scripts.steps)?;
                let covered = match criterion {
                    Criterion::Transitions => counted(machine.usable().len(), "transition"),
                    Criterion::Pairs => counted(machine.pairs().len(), "pair") + " of transitions",
                    Criterion::Invalid => counted(scripts.paths, "invalid event"),
                };
                say(format!(
                    "{} of {} in all, covering {covered}",
                    counted(scripts.paths, "path"),
                    counted(scripts.steps.len(), "step")
                ));
                obstacles(&machine).iter().for_each(|obstacle| say(format!("warning: not covered; {obstacle}")));
                if scripts.paths == 0 {
                    say("help: say where a test may end, with `exits` in a TOML model");
                }
                Ok(machine.dead_ends().is_empty().into())
            }
        }
    }
}

fn check(machine: &machine::Machine, is_strict: bool, as_json: bool) -> Result<Outcome> {
    let (undefined, usable, entry) = (machine.undefined(), machine.usable(), &machine.states[machine.entry]);
    let entry_object =
        |state: usize, event: usize| json!({ "state": machine.states[state], "event": machine.events[event].name });
    let unusable: Vec<_> = machine
        .transitions
        .iter()
        .enumerate()
        .filter(|one| usable.binary_search(&one.0).is_err())
        .map(|one| one.1)
        .collect();
    let mut findings = obstacles(machine);
    findings.extend(unusable.iter().map(|one| {
        format!("on no path to an exit: {} in {}", machine.events[one.event].name, machine.states[one.state])
    }));
    for own in undefined.chunk_by(|a, b| a.0 == b.0) {
        findings.push(format!(
            "undefined in {}: {}",
            machine.states[own[0].0],
            list(own.iter().map(|one| &machine.events[one.1].name))
        ));
    }
    let exits = states(machine, machine.exits.clone());
    let size =
        [(machine.states.len(), "state"), (machine.events.len(), "event"), (machine.transitions.len(), "transition")]
            .map(|(number, noun)| counted(number, noun));
    let object = json!({
        "states": machine.states,
        "events": machine.events.iter().map(|event| &event.name).collect::<Vec<_>>(),
        "transitions": machine.transitions.len(),
        "entry": entry,
        "exits": exits,
        "undefined": undefined.iter().map(|&(state, event)| entry_object(state, event)).collect::<Value>(),
        "unreachable_states": states(machine, machine.unreachable_states()),
        "dead_ends": states(machine, machine.dead_ends()),
        "unusable_transitions": unusable.iter().map(|one| entry_object(one.state, one.event)).collect::<Value>(),
    });
    answer(
        as_json,
        object,
        format!("{}\nentry: {entry}; exits: {}\n{}", list(size), list(&exits), findings.join("\n")),
    )?;
    Ok((findings.is_empty() || !is_strict).into())
}
