//! `tway detect` and `tway faults`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use serde_json::{Value, json};
use tway_algorithms::coverage::Checker;
use tway_algorithms::{FREE, Problem};
use tway_experiments::faults::{Facts, FaultModel, FaultOptions, Profile};
use tway_formats::suite::{self, Format};
use tway_formats::words::{count, counted, percent};
use tway_report::Table;

use crate::common::{Outcome, Shared, answer, names, row_numbers, say, to_stdout};
use crate::progress::waiting;

fn fault_model(model: &str, options: &FaultOptions, shared: &Shared) -> Result<FaultModel> {
    let (loaded, constraints) = shared.load(model)?;
    let fault_model =
        waiting("examining the faults", || FaultModel::new(&loaded, &constraints, options, Path::new("")))?;
    for name in &fault_model.lookalikes {
        say(format!("warning: the fault `{name}` has the same condition as an earlier one, and counts again"));
    }
    Ok(fault_model)
}

#[derive(Args)]
#[command(
    after_help = "Examples:\n  tway detect font-dialog suite.tsv --faults faults.toml\n  tway detect font-dialog suite.tsv --profile browser"
)]
pub struct Detect {
    /// A file, a catalogue name, a public model, or a shape such as "3^4 2^5"
    model: String,
    /// A table in TSV, CSV, JSON or xlsx, or - for standard input
    suite: PathBuf,
    /// For seeded faults, flaky ones, and filling free cells
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    faults: FaultOptions,
}

impl Detect {
    pub fn run(self, shared: &Shared) -> Result<Outcome> {
        let fault_model = fault_model(&self.model, &self.faults, shared)?;
        let (model, constraints) = (&fault_model.model, &fault_model.constraints);
        let (given, texts) = suite::read_with_texts(&self.suite, model)?;
        let (mut suite, invalid) = Checker::new(model, constraints).valid_rows(&given);
        if !invalid.is_empty() {
            say(format!("warning: the rules forbid {}, and such rows find nothing", row_numbers(&invalid)));
        }
        let mut rng = FaultModel::stream(self.seed);
        let faults = waiting("seeding faults", || fault_model.draw(&mut rng))?;
        if suite.rows().any(|row| row.contains(&FREE)) {
            say(format!("note: free cells are filled from seed {}", self.seed));
            Problem::lower(model, constraints, 1)?.fill(&mut suite, &mut rng);
        }
        let texts = texts
            .into_iter()
            .enumerate()
            .filter(|one| invalid.binary_search(&one.0).is_err())
            .map(|one| one.1)
            .collect();
        let score =
            faults.score_members(&suite, &model.draw_members(&suite, texts, Default::default(), self.seed), &mut rng);
        if !score.unrecorded.is_empty() {
            let rows = suite.select(score.unrecorded.iter().copied());
            say(format!(
                "the table of outcomes lacks {} of the suite, so it has no score yet; run these:",
                counted(rows.len(), "row")
            ));
            if self.json {
                let object = |row| tway_algorithms::Cell::of(row).map(|cell| names(model, cell)).collect::<Value>();
                answer(
                    true,
                    json!({ "detected": null, "rows_to_run": rows.rows().map(object).collect::<Value>() }),
                    "",
                )?;
            } else {
                to_stdout(|out| suite::write(out, model, &rows, Format::Tsv))?;
            }
            return Ok(Outcome::DidNotHold);
        }

        let expected = faults.expected(constraints, suite.len(), false, |_| true);
        let listed = fault_model.fixed_facts().map_or(faults.len(), <[Facts]>::len);
        let mut text = format!(
            "{} found {} of {}",
            counted(suite.len(), "valid row"),
            count(score.detected()),
            counted(faults.len(), "feasible fault")
        );
        if listed > faults.len() {
            text += &format!(" ({} listed)", count(listed));
        }
        text += &expected.map_or("; what random rows would find is not known exactly\n".into(), |expected| {
            format!("; as many distinct uniform rows expect {expected:.3}\n")
        });
        let mut table = Table::new(["Strength", "Faults", "Found", "Random expects"]);
        let mut by_strength = Vec::new();
        for tally in faults.tallies(&score, constraints, Some(false)) {
            let (strength, expected) = (
                tally.strength.map_or("unknown".into(), count),
                tally.expected.map(|expected| format!("{expected:.3}")),
            );
            table.push([strength, count(tally.faults), count(tally.detected), expected.unwrap_or_default()]);
            by_strength.push(json!({ "strength": tally.strength, "faults": tally.faults, "detected": tally.detected, "random_expected": tally.expected }));
        }
        let feasible = fault_model.fixed_facts().unwrap_or_default().iter().filter(|facts| facts.is_feasible());
        let missed: Vec<&str> = feasible
            .enumerate()
            .filter(|&(fault, _)| score.first_detection(fault).is_none())
            .map(|(_, facts)| &*facts.name)
            .collect();
        text += &format!("\n{table}");
        missed.iter().for_each(|name| text += &format!("\nmissed: {name}"));
        let mut valid_numbers = (0..given.len()).filter(|row| invalid.binary_search(row).is_err());
        let first_failure = score.first_failure.and_then(|row| valid_numbers.nth(row));
        let object = json!({
            "rows": given.len(),
            "invalid_rows": invalid.len(),
            "faults": listed,
            "feasible": faults.len(),
            "detected": score.detected(),
            "random_expected": expected,
            "failing_rows": score.failing_rows,
            "first_failure": first_failure.map(|row| row + 1),
            "apfd": score.apfd(),
            "by_strength": by_strength,
            "missed": fault_model.fixed_facts().map(|_| missed),
        });
        answer(self.json, object, text)
    }
}

#[derive(Args)]
#[command(
    after_help = "Examples:\n  tway faults font-dialog --faults faults.toml\n  tway faults checkout --failure-rate 0.01 --count 5"
)]
pub struct Faults {
    /// A file, a catalogue name, a public model, or a shape such as "3^4 2^5"
    model: String,
    /// For seeded faults
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    faults: FaultOptions,
}

impl Faults {
    pub fn run(self, shared: &Shared) -> Result<Outcome> {
        if self.faults.masking || self.faults.trigger_probability.is_some() {
            bail!("this describes each fault on its own; --masking and --trigger-probability go with `tway detect`");
        }
        let fault_model = fault_model(&self.model, &self.faults, shared)?;
        let all = waiting("examining the faults", || fault_model.facts(&mut FaultModel::stream(self.seed)))?;
        let mut table = Table::new(["Effective strength", "Failing rows", "Failure rate", "<Fault"]);
        for facts in &all {
            let strength = facts.strength.map_or("infeasible".into(), |strength| strength.to_string());
            table.push([
                strength,
                facts.failing_rows.as_ref().map(count).unwrap_or_default(),
                facts.rate.map(percent).unwrap_or_default(),
                facts.name.clone(),
            ]);
        }
        let profile = Profile::of_faults(&all);
        let summary = profile.as_ref().map_or_else(
            |why| format!("no profile: {why}"),
            |profile| format!("profile, as counts from strength 1: {}", profile.name),
        );
        let object = |facts: &Facts| {
            json!({
                "name": facts.name,
                "feasible": facts.is_feasible(),
                "strength": facts.strength.and_then(|strength| strength.exact()),
                "strength_range": facts.strength.map(|strength| [strength.low, strength.high]),
                "failing_rows": facts.failing_rows.as_ref().map(ToString::to_string),
                "failure_rate": facts.rate,
            })
        };
        let object = json!({ "faults": all.iter().map(object).collect::<Value>(), "profile": profile.ok().and_then(|profile| profile.counts) });
        answer(self.json, object, format!("{table}\n{summary}"))
    }
}
