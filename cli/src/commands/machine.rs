//! `tway machine`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::{Args, Subcommand, ValueEnum};
use tway::formats::output::write_file;
use tway::machine::{self, Criterion};
use tway::output::check_outputs;
use tway::report::diagram;

use crate::common::{Outcome, Shared, answer, print, say};
use crate::output::SuiteOutput;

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

impl Machine {
    pub fn run(self, shared: &Shared) -> Result<Outcome> {
        let (Self::Check { file, .. } | Self::Draw { file, .. } | Self::Paths { file, .. }) = &self;
        let machine = machine::Machine::open(&file.machine, &shared.options())?;
        match self {
            Self::Check { strict, json, .. } => {
                let check = machine.check();
                answer(json, &check, &check)?;
                Ok((check.findings().is_empty() || !strict).into())
            }
            Self::Draw { output, .. } => draw(&machine, output.as_deref()),
            Self::Paths { cover, strength, seed, output, .. } => {
                check_outputs(output.path(), machine.files())?;
                if let Some(file) = output.file()? {
                    machine.check_file(&file)?;
                }
                let criterion = match cover {
                    Cover::Transitions => Criterion::Transitions,
                    Cover::Pairs => Criterion::Pairs,
                    Cover::Invalid => Criterion::Invalid,
                };
                let paths = machine.paths(criterion, strength, seed)?;
                output.write(&paths.steps)?;
                say(&paths);
                Ok(paths.is_complete.into())
            }
        }
    }
}

fn draw(machine: &machine::Machine, output: Option<&Path>) -> Result<Outcome> {
    check_outputs(output, machine.files())?;
    let text = match output.and_then(|path| path.extension()?.to_str()) {
        Some("dot" | "gv") => diagram::dot(machine.graph()),
        None | Some("svg") => diagram::svg(machine.graph())
            .context("the diagram is too large to lay out\nhelp: write a .dot file for Graphviz")?,
        Some(other) => bail!("a diagram is .svg or .dot, and not .{other}"),
    };
    let Some(path) = output else { return print(text) };
    write_file(path, |out| out.write_all(text.as_bytes()))?;
    Ok(Outcome::Held)
}
