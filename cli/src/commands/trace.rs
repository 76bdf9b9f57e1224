//! `tway trace`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::{Value, json};
use tway_algorithms::classes::Choice;
use tway_algorithms::coverage::Checker;
use tway_algorithms::generators::{self, Settings};
use tway_algorithms::goal::{CoverageGoal, SeedRows};
use tway_experiments::traceability::{MAX_LISTED, exercises, impossible};
use tway_formats::words::{counted, list};
use tway_formats::{describe, suite};
use tway_report::Table;

use crate::common::{Outcome, Shared, answer, names, row_numbers, say};
use crate::output::{SuiteOutput, check_outputs};
use crate::search;

#[derive(Args)]
#[command(
    after_help = "Exits with 1 if no row exercises some requirement.\n\nExamples:\n  tway trace browsers\n  tway trace model.toml suite.xlsx -o matrix.xlsx"
)]
pub struct Trace {
    /// A file or a catalogue name
    model: String,
    /// The tests [default: the suite that `tway generate` gives]
    suite: Option<PathBuf>,
    /// The suite's strength, and the size of the largest impossible combinations to list [default: 2]
    #[arg(short = 't', long, value_name = "N")]
    strength: Option<usize>,
    /// For the generated suite
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    output: SuiteOutput,
}

impl Trace {
    pub fn run(self, shared: &Shared) -> Result<Outcome> {
        let (loaded, constraints) = shared.load(&self.model)?;
        check_outputs(&[self.output.file()], Some(&loaded), &self.suite)?;
        self.output.check(&loaded.model)?;
        let (model, requirements) = (&loaded.model, &loaded.design.requirements);
        let strength = model.strength_or_default(self.strength);
        let goal = CoverageGoal::new(model, &constraints, strength)?;
        let (rows, texts) = match &self.suite {
            Some(path) => suite::read_with_texts(path, model)?,
            None => {
                let (auto, settings) = (
                    generators::by_name("auto").expect("it is registered"),
                    Settings { seed: self.seed, ..shared.settings() },
                );
                let rows = search::run(auto, &goal, &SeedRows::default(), &settings)?.suite;
                let texts = model.draw_members(&rows, Vec::new(), Choice::Drawn, self.seed);
                (rows, texts)
            }
        };
        let invalid = Checker::new(model, &constraints).invalid_rows(&rows);
        if !invalid.is_empty() {
            say(format!("warning: the rules forbid {}, which exercise nothing", row_numbers(&invalid)));
        }
        let exercising = |requirement| {
            Vec::from_iter(
                (0..rows.len())
                    .filter(|row| invalid.binary_search(row).is_err() && exercises(model, requirement, rows.row(*row))),
            )
        };
        let matrix: Vec<Vec<usize>> = requirements.iter().map(exercising).collect();

        let (shown, cells) = suite::as_shown(model, &rows, &texts)?;
        let columns = shown.parameters.iter().map(|parameter| parameter.name.clone());
        let header: Vec<String> =
            std::iter::once("#".into()).chain(columns).chain(requirements.iter().map(|one| one.name.clone())).collect();
        let line = |(number, row): (usize, &[u16])| {
            let values = shown.parameters.iter().zip(row).map(|(parameter, &value)| {
                parameter.values.get(usize::from(value)).map_or("*".into(), |value| value.name.clone())
            });
            let marks =
                matrix.iter().map(|own| if own.binary_search(&number).is_ok() { "x".into() } else { String::new() });
            std::iter::once((number + 1).to_string()).chain(values).chain(marks).collect::<Vec<String>>()
        };
        let lines: Vec<Vec<String>> = cells.rows().enumerate().map(line).collect();
        let mut text = String::new();
        if self.output.file().is_some() {
            self.output.write_text(&header, &lines)?;
        } else {
            let mut table = Table::new(header.iter().map(|heading| format!("<{heading}")));
            lines.iter().for_each(|line| table.push(line.iter().map(|cell| cell.replace(char::is_control, "␤"))));
            text += &format!("{table}\n");
        }
        for (requirement, own) in requirements.iter().zip(&matrix) {
            text += &format!(
                "{}: {}\n",
                requirement.name,
                if own.is_empty() { "no row exercises it".into() } else { row_numbers(own) }
            );
        }

        let (mut combinations, mut objects) = (impossible(&loaded, &constraints, strength)?, Vec::new());
        let is_cut_short = combinations.len() > MAX_LISTED;
        combinations.truncate(MAX_LISTED);
        text += &format!(
            "\nNo test can have {}{} of up to {}\n",
            counted(combinations.len(), "combination"),
            if is_cut_short { " and more" } else { "" },
            counted(strength, "value")
        );
        for one in &combinations {
            let rules: Vec<_> = one.rules.iter().map(|&rule| loaded.quote_rule(rule)).collect();
            let owners =
                if one.requirements.is_empty() { String::new() } else { format!(", by {}", list(&one.requirements)) };
            text += &format!("{}{owners}\n", describe(model, &one.cells));
            text.extend(rules.iter().map(|(line, rule)| {
                format!("  {}: {rule}\n", line.map_or("unwritten".into(), |line| format!("line {line}")))
            }));
            objects.push(json!({
                "values": one.cells.iter().map(|&cell| names(model, cell)).collect::<Value>(),
                "requirements": one.requirements,
                "rules": rules.iter().map(|(line, rule)| json!({ "line": line, "rule": rule })).collect::<Value>(),
            }));
        }
        let by_name: Value = requirements
            .iter()
            .zip(&matrix)
            .map(|(one, own)| (&one.name, own.iter().map(|row| row + 1).collect::<Value>()))
            .collect();
        answer(
            self.json,
            json!({ "rows": rows.len(), "requirements": by_name, "impossible": objects, "cut_short": is_cut_short }),
            text,
        )?;
        Ok(matrix.iter().all(|own| !own.is_empty()).into())
    }
}
