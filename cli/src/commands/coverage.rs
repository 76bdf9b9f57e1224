//! `tway coverage`.

use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::{Value, json};
use tway_algorithms::coverage::{Checker, Index, Spread, array_name, orthogonal_index};
use tway_algorithms::goal::CoverageGoal;
use tway_algorithms::{Cell, Error, Model, Suite};
use tway_formats::output::write_file;
use tway_formats::suite;
use tway_formats::words::{count, counted, list, percent};
use tway_report::coverage::{LEVELS, html, measures};

use crate::common::{Outcome, Shared, answer, names, row_numbers, say, to_stdout};
use crate::output::check_outputs;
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
        let (loaded, constraints) = shared.load(&self.model)?;
        check_outputs(&[self.report.as_deref()], Some(&loaded), [&self.suite])?;
        let model = &loaded.model;
        let (suite, checker) = (suite::read(&self.suite, model)?, Checker::new(model, &constraints));
        let strength = model.strength_or_default(self.strength);
        let goal = CoverageGoal::new(model, &constraints, strength)?;
        let coverage = waiting("counting tuples", || goal.measure(&suite))?;

        let mut text = format!(
            "{}: {} of {} {} covered ({})\n",
            counted(coverage.rows, "row"),
            count(coverage.covered),
            count(coverage.tuples),
            model.special_duty().map_or(format!("feasible {strength}-way tuples"), |duty| format!(
                "tuples required at t={strength}, with {duty},"
            )),
            percent(coverage.share()),
        );
        if !coverage.invalid_rows.is_empty() {
            text += &format!(
                "{}, covering nothing: {}\n",
                counted(coverage.invalid_rows.len(), "invalid row"),
                row_numbers(&coverage.invalid_rows)
            );
        }
        let unfired: Vec<&str> = coverage.unfired.iter().map(|&case| &*model.expectations[case].name).collect();
        text.extend((!unfired.is_empty()).then(|| format!("no row fires {}\n", list(&unfired))));
        let domains = constraints.domains();
        let index = coverage.is_complete().then(|| orthogonal_index(domains, &suite, strength)).flatten();
        text += &match index {
            None => format!("not orthogonal at t={strength}\n"),
            Some(Index { least, most }) => format!(
                "orthogonal at t={strength}: {}, index {least}{}\n",
                array_name(suite.len(), domains),
                if least < most { format!(" to {most}") } else { String::new() }
            ),
        };
        let mut object = json!({
            "strength": strength,
            "rows": coverage.rows,
            "invalid_rows": coverage.invalid_rows.len(),
            "invalid_row_numbers": coverage.invalid_rows.iter().map(|row| row + 1).collect::<Vec<_>>(),
            "tuples": coverage.tuples,
            "covered": coverage.covered,
            "coverage": coverage.share(),
            "complete": coverage.is_complete(),
            "unfired": unfired,
            "orthogonal": index.is_some(),
            "index": index.map(|index| json!({ "least": index.least, "most": index.most })),
        });
        if self.measures || self.report.is_some() {
            let spreads = self.spreads(&checker, model, &suite, strength)?;
            if let Some(duty) = model.special_duty() {
                say(format!("note: NIST's measures count every feasible tuple in any valid row, regardless of {duty}"));
            }
            text += &format!("\n{}", measures(&spreads));
            object["measures"] = spreads.iter().map(|(strength, spread)| measures_object(*strength, spread)).collect();
        }
        if self.missing && self.json {
            let mut missing = Vec::new();
            let _ = goal.for_each_missing(&suite, |tuple| {
                missing.push(tuple.iter().map(|&cell| names(model, cell)).collect::<Value>());
                if missing.len() < MAX_MISSING_IN_JSON { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            })?;
            object["missing_is_whole"] = (missing.len() as u128 == coverage.tuples - coverage.covered).into();
            object["missing"] = missing.into();
        } else if self.missing {
            say(text.trim_end());
            to_stdout(|out| {
                let print = |tuple: &[Cell]| {
                    let cells: Vec<String> = tuple
                        .iter()
                        .map(|&cell| names(model, cell))
                        .map(|(name, value)| format!("{name}={value}"))
                        .collect();
                    writeln!(out, "{}", cells.join("\t")).map_or_else(ControlFlow::Break, ControlFlow::Continue)
                };
                goal.for_each_missing(&suite, print).map_err(std::io::Error::other)?.break_value().map_or(Ok(()), Err)
            })?;
        }
        if self.json || !self.missing {
            answer(self.json, object, text)?;
        }
        Ok((coverage.is_complete() || !self.require_complete).into())
    }

    /// The spread at t, and at t+1 if that is within reach. Writes the page, if one was asked for.
    fn spreads(
        &self,
        checker: &Checker,
        model: &Model,
        suite: &Suite,
        strength: usize,
    ) -> Result<Vec<(usize, Spread)>> {
        let spread =
            |strength| waiting("measuring each set of parameters", || checker.spread(suite, &checker.whole(strength)));
        let mut spreads = vec![(strength, spread(strength)?)];
        match spread(strength + 1) {
            Ok(next) => spreads.push((strength + 1, next)),
            Err(Error::Strength { .. }) => {}
            Err(error) => say(format!("warning: strength {} is left out: {error}", strength + 1)),
        }
        if let Some(path) = &self.report {
            let pairs = spreads
                .iter()
                .find(|(strength, _)| *strength == 2)
                .map(|(_, pairs)| pairs.clone())
                .or_else(|| spread(2).ok());
            let title = self.suite.file_name().unwrap_or_default().to_string_lossy();
            write_file(path, |out| out.write_all(html(&title, model, &spreads, pairs.as_ref()).as_bytes()))?;
        }
        Ok(spreads)
    }
}

fn measures_object(strength: usize, spread: &Spread) -> Value {
    let completeness: Value = LEVELS.iter().map(|&p| (p.to_string(), spread.completeness(p))).collect();
    json!({ "strength": strength, "total": spread.total.share(), "simple": spread.simple(), "completeness": completeness })
}
