//! What `generate` and `shrink` share: the budget, interruption, the trace and the end of the summary.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use signal_hook::consts::{SIGINT, SIGTERM};
use tway_algorithms::Model;
use tway_algorithms::generators::{self, Algorithm, Generated, Milestone, Monitor, REGISTRY, Settings, Tuning};
use tway_algorithms::goal::{CoverageGoal, SeedRows};
use tway_datasets::BestKnown;
use tway_formats::output::write_file;
use tway_formats::words::{count, counted};

use crate::common::{Shared, positive, say};
use crate::progress::GeneratorBar;

pub fn algorithm_parser(is_offered: fn(&&Algorithm) -> bool) -> impl TypedValueParser<Value = Algorithm> {
    PossibleValuesParser::new(REGISTRY.iter().filter(is_offered).map(|algorithm| algorithm.name))
        .try_map(|name| generators::by_name(&name).ok_or("no such algorithm"))
}

#[derive(Args)]
pub struct Search {
    /// Each seed gives another suite
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    /// Search work, in millions of steps [default: by the model's size for auto, else 200; no limit with --time]
    #[arg(long, value_name = "N")]
    effort: Option<u64>,
    /// Stop a search after this long, or with Ctrl-C. The summary gives the effort that repeats it
    #[arg(long, value_name = "SECONDS", value_parser = positive)]
    time: Option<f64>,
    /// Stop a search at this many rows
    #[arg(long, value_name = "ROWS")]
    stop_at: Option<usize>,
    /// Write the suite's size over time to this CSV file
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
}

impl Search {
    pub fn settings(&self, shared: &Shared) -> Settings {
        let Self { seed, effort, stop_at, .. } = *self;
        Settings { seed, effort, time: self.time.map(Duration::from_secs_f64), stop_at, ..shared.settings() }
    }

    /// An effort of 0 is true of any algorithm, and is what a study records for one that does not search.
    pub fn check_heeded(&self, algorithm: Algorithm) -> Result<()> {
        if self.effort.is_some_and(|effort| effort > 0) {
            algorithm.require(Tuning::Effort, "--effort")?;
        }
        if self.stop_at.is_some() {
            algorithm.require(Tuning::StopAt, "--stop-at")?;
        }
        Ok(())
    }

    pub fn trace_file(&self) -> Option<&Path> {
        self.trace.as_deref()
    }

    /// Writes the trace, and says a summary that starts with `opening`.
    pub fn report(&self, opening: &str, model: &Model, generated: &Generated, best: Option<BestKnown>) -> Result<()> {
        if let Some(path) = &self.trace {
            write_file(path, |out| {
                writeln!(out, "effort,seconds,rows")?;
                let line = |Milestone { effort, time, rows }: &Milestone| {
                    writeln!(out, "{effort},{:.4},{rows}", time.as_secs_f64())
                };
                generated.trace.iter().try_for_each(line)
            })?;
        }
        let bound = match generated.lower_bound.map(|bound| (bound, generated.suite.len().saturating_sub(bound))) {
            None => String::new(),
            Some((_, 0)) => ", optimal".into(),
            Some((bound, gap)) => format!(", {} above the lower bound of {}", count(gap), count(bound)),
        };
        let best = best.map(|best| format!(" (best known {})", count(best.rows))).unwrap_or_default();
        let has_effort = generated.effort > 0 || generated.lower_bound.is_some() && self.time.is_some();
        let effort = if has_effort { format!(", effort {}", generated.effort) } else { String::new() };
        let written = model.as_written();
        let read =
            format!("{} and {}", counted(written.parameters.len(), "parameter"), counted(written.rules.len(), "rule"));
        say(format!("{opening}{bound}{best}: {}; {read} read; seed {}{effort}", generated.recipe, self.seed));
        Ok(())
    }
}

/// Runs a generator. The first interrupt ends a search at its next checkpoint, and a second ends the program.
pub fn run(algorithm: Algorithm, goal: &CoverageGoal, given: &SeedRows, settings: &Settings) -> Result<Generated> {
    let bar = GeneratorBar::new();
    for signal in [SIGINT, SIGTERM].into_iter().filter(|_| algorithm.is_search()) {
        signal_hook::flag::register_conditional_default(signal, bar.interrupted.clone())?;
        signal_hook::flag::register(signal, bar.interrupted.clone())?;
    }
    let generated = goal.generate(algorithm, given, settings, &bar)?;
    if bar.is_cancelled() {
        say("interrupted: writing the best suite so far");
    }
    Ok(generated)
}
