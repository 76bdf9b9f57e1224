//! `tway coverage`.

use std::io;
use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use tway::formats::output::write_file;
use tway::output::check_outputs;
use tway::{Assignment, Model, Suite};

use crate::common::{Outcome, Shared, answer, say, say_all, to_stdout};
use crate::progress::waiting;

/// JSON is built whole, so its list of missing tuples stops here.
const MAX_MISSING_IN_JSON: usize = 1_000_000;

#[derive(Args)]
#[command(
    after_help = "Examples:\n  tway coverage font-dialog suite.tsv --require-complete\n  tway coverage model.pict suite.xlsx -t 3 --report coverage.html"
)]
pub struct Coverage {
    /// A file, a catalogue name, a public model, or a shape such as "3^4 2^5"
    model: String,
    /// A table in TSV, CSV, JSON or xlsx, or - for standard input
    suite: PathBuf,
    /// The size of the tuples to count [default: 2]
    #[arg(short = 't', long, value_name = "N")]
    strength: Option<usize>,
    /// List the feasible tuples that are not covered
    #[arg(long)]
    missing: bool,
    /// Exit with 1 unless every row is valid and every feasible tuple is covered
    #[arg(long)]
    require_complete: bool,
    /// Add NIST's measures at t and t+1: simple coverage and (p, t)-completeness
    #[arg(long)]
    measures: bool,
    /// Write a page with those measures, a step chart and a heat map of pairs
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Coverage {
    pub fn run(self, shared: &Shared) -> Result<Outcome> {
        let model = shared.open(&self.model)?;
        check_outputs(self.report.as_deref(), model.files().iter().chain([&self.suite]))?;
        let suite = model.read_suite(&self.suite)?;
        let strength = self.strength.unwrap_or(model.default_strength());
        let mut coverage = waiting("counting tuples", || model.coverage(&suite, strength))?;
        let mut text = coverage.to_string();
        if self.measures || self.report.is_some() {
            let measures = waiting("measuring each set of parameters", || model.measures(&suite, strength))?;
            say_all(&measures.warnings);
            if let Some(path) = &self.report {
                let title = self.suite.file_name().unwrap_or_default().to_string_lossy();
                let page = model.coverage_page(&title, &suite, &measures)?;
                write_file(path, |out| out.write_all(page.as_bytes()))?;
            }
            text += &format!("\n\n{}", tway::report::coverage::measures(measures.spreads()));
            coverage.measures = Some(measures);
        }
        if self.missing && !self.json {
            say(text.trim_end());
            print_missing(&model, &suite, strength)?;
        } else {
            coverage.missing =
                self.missing.then(|| model.missing(&suite, strength, MAX_MISSING_IN_JSON)).transpose()?;
            answer(self.json, &coverage, text)?;
        }
        Ok((coverage.complete || !self.require_complete).into())
    }
}

/// A tuple a line, as they are found.
fn print_missing(model: &Model, suite: &Suite, strength: usize) -> io::Result<()> {
    to_stdout(|out| {
        let print = |tuple: Assignment| {
            let cells: Vec<String> = tuple.iter().map(|(name, value)| format!("{name}={value}")).collect();
            writeln!(out, "{}", cells.join("\t")).map_or_else(ControlFlow::Break, ControlFlow::Continue)
        };
        let walk = model.for_each_missing(suite, strength, print).map_err(io::Error::other)?;
        walk.break_value().map_or(Ok(()), Err)
    })
}
