//! `tway check`.

use anyhow::{Result, ensure};
use clap::Args;
use serde_json::{Value, json};
use tway_algorithms::constraints::{
    Constraints, Explainer, Idleness, MAX_RULES_COMPARED, idle_rules, settled_premises,
};
use tway_algorithms::{Cell, space};
use tway_formats::words::{count, counted};
use tway_formats::{LoadedModel, Repeat, describe, find_cell, lint};

use crate::common::{Outcome, Shared, answer, names};
use crate::progress::waiting;

/// Only this many dead values come with the rules that make them so.
const MAX_EXPLAINED: usize = 20;

#[derive(Args)]
#[command(
    after_help = "Examples:\n  tway check font-dialog --strict\n  tway check font-dialog --explain Font=BrushScript Style=Bold"
)]
pub struct Check {
    /// A file, a catalogue name, a public model, or a shape such as "3^4 2^5"
    model: String,
    /// Say whether a valid row has these values, and if not, quote the fewest rules that forbid them
    #[arg(long, value_name = "NAME=VALUE", num_args = 1..)]
    explain: Vec<String>,
    /// Exit with 1 if anything is found
    #[arg(long)]
    strict: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// What has been found so far, as text.
struct Findings<'a> {
    loaded: &'a LoadedModel,
    explainer: Option<Explainer>,
    lines: Vec<String>,
}

impl Findings<'_> {
    fn cell(&self, cell: Cell) -> Value {
        let (parameter, value) = names(self.loaded.model.as_written(), cell);
        json!({ "parameter": parameter, "value": value })
    }

    fn words(&self, cells: &[Cell]) -> String {
        describe(self.loaded.model.as_written(), cells)
    }

    /// Quotes a rule after `opening`.
    fn rule(&mut self, opening: &str, rule: usize) -> Value {
        let (line, text) = self.loaded.quote_rule(rule);
        self.lines.push(format!("{opening}{}: {text}", line.map_or("unwritten".into(), |line| format!("line {line}"))));
        json!({ "line": line, "rule": text })
    }

    /// Quotes the rules that forbid the cells, if any do.
    fn forbidding(&mut self, cells: &[Cell]) -> Option<Value> {
        let explainer = self.explainer.get_or_insert_with(|| Explainer::new(self.loaded.model.as_written()));
        let (rules, is_fewest) = explainer.forbidding(cells)?;
        let rules: Value = rules.into_iter().map(|rule| self.rule("  ", rule)).collect();
        self.lines.extend((!is_fewest).then(|| "  none of these can be left out, but fewer others may do".into()));
        Some(json!({ "rules": rules, "fewest": is_fewest }))
    }

    fn dead_values(&mut self, dead: &[Cell]) -> Value {
        let describe = |(number, &cell): (usize, &Cell)| {
            self.lines.push(format!("dead value: no valid row has {}", self.words(&[cell])));
            _ = (number < MAX_EXPLAINED).then(|| self.forbidding(&[cell]));
            self.cell(cell)
        };
        dead.iter().enumerate().map(describe).collect()
    }

    fn rules(&mut self, rules: impl Iterator<Item = (usize, &'static str)>, what: &str) -> Value {
        let describe = |(rule, why): (usize, &str)| {
            let mut object = self.rule(&format!("{what} ({why}), at "), rule);
            object["why"] = why.into();
            object
        };
        rules.map(describe).collect()
    }

    fn conflicting_results(&mut self) -> Value {
        let conflicts = self.loaded.model.results.iter().flat_map(|results| &results.conflicts);
        let describe = |cells: &Vec<Cell>| {
            self.lines
                .push(format!("conflicting results: none fits {}, so no suite will test that", self.words(cells)));
            let mut object = self.forbidding(cells).unwrap_or_default();
            object["example"] = cells.iter().map(|&cell| self.cell(cell)).collect();
            object
        };
        conflicts.map(describe).collect()
    }

    fn repeated_values(&mut self) -> Value {
        let describe = |Repeat { parameter, value }: &Repeat| {
            self.lines.push(format!("repeated value: {parameter} lists {value} more than once"));
            json!({ "parameter": parameter, "value": value })
        };
        self.loaded.repeats.iter().map(describe).collect()
    }

    fn missing_commas(&mut self, suspects: Vec<Cell>) -> Value {
        let describe = |cell: Cell| {
            self.lines.push(format!("perhaps a missing comma: {} is one value", self.words(&[cell])));
            self.cell(cell)
        };
        suspects.into_iter().map(describe).collect()
    }
}

impl Check {
    pub fn run(self, shared: &Shared) -> Result<Outcome> {
        let (loaded, constraints) = shared.load(&self.model)?;
        let (model, written) = (&loaded.model, loaded.model.as_written());
        let mut findings = Findings { loaded: &loaded, explainer: None, lines: Vec::new() };
        if !self.explain.is_empty() {
            return self.explain(findings);
        }
        let valid = waiting("counting the valid rows", || space::count(&constraints));
        let (idle, settled) = waiting("comparing the rules", || (idle_rules(written), settled_premises(written)));
        let mut dead = if model.results.is_some() { Constraints::compile(written)? } else { constraints }.dead_values();
        // Most transitions cannot be at most steps of a path.
        dead.retain(|cell| !loaded.design.steps.contains(&cell.column));
        let why_idle = |why| if why == Idleness::AlwaysTrue { "always true" } else { "implied by other rules" };
        let settled =
            settled.into_iter().map(|(rule, holds)| (rule, if holds { "always applies" } else { "never applies" }));
        let mut object = json!({
            "parameters": model.parameters.len(),
            "shape": model.shape(),
            "rules": written.rules.len(),
            "valid_configurations": valid.as_ref().map(|valid| valid.to_string()),
            "dead_values": findings.dead_values(&dead),
            "idle_rules": idle.as_ref().map(|idle| {
                findings.rules(idle.iter().map(|idle| (idle.rule, why_idle(idle.why))), "rule that does nothing")
            }),
            "settled_rules": findings.rules(settled, "rule whose condition is the same in every valid row"),
            "conflicting_results": findings.conflicting_results(),
            "repeated_values": findings.repeated_values(),
            "missing_commas": findings.missing_commas(lint::missing_commas(written).into_iter().filter(|_| !loaded.design.is_exact).collect()),
        });

        let review = waiting("comparing the expected results", || super::table::review(model))?;
        object["expected_results"] = review.object;
        findings.lines.extend(review.faults);
        let is_clean = findings.lines.is_empty();
        findings.lines.extend(review.notes);
        for parameter in model.parameters.iter().filter(|parameter| parameter.values[0].class.is_some()) {
            let classes = parameter.values.iter().filter(|value| !value.is_absent()).map(|value| {
                let span = value.span().filter(|span| span.to_string() != value.name).map(|span| format!(" ({span})"));
                format!("{}{}{}", if value.is_negative { "~" } else { "" }, value.name, span.unwrap_or_default())
            });
            let classes: Vec<String> = classes.collect();
            findings.lines.push(format!("classes of {}: {}", parameter.name, classes.join(", ")));
            object["classes"][&parameter.name] = classes.into();
        }
        let size = format!(
            "{} ({}), {}",
            counted(model.parameters.len(), "parameter"),
            model.shape(),
            counted(written.rules.len(), "rule")
        );
        let uncounted = || "too many rules to count the valid rows; random rows will be approximate".into();
        findings.lines.splice(0..0, [size, valid.map_or_else(uncounted, |valid| counted(valid, "valid row"))]);
        if idle.is_none() {
            findings
                .lines
                .push(format!("rules that do nothing are looked for only among at most {}", count(MAX_RULES_COMPARED)));
        }
        answer(self.json, object, findings.lines.join("\n"))?;
        Ok((is_clean || !self.strict).into())
    }

    fn explain(&self, mut findings: Findings) -> Result<Outcome> {
        let cells = self.explain.iter().map(|text| find_cell(findings.loaded.model.as_written(), text));
        let cells = cells.collect::<Result<Vec<Cell>, _>>().map_err(anyhow::Error::msg)?;
        let columns: std::collections::HashSet<usize> = cells.iter().map(|cell| cell.column).collect();
        ensure!(columns.len() == cells.len(), "a row has one value of each parameter, so name each at most once");
        let forbidding = findings.forbidding(&cells);
        let (is_feasible, words) = (forbidding.is_none(), findings.words(&cells));
        findings.lines.insert(
            0,
            if is_feasible {
                format!("some valid row has {words}")
            } else {
                format!("no valid row has {words}, because of")
            },
        );
        let mut object = forbidding.unwrap_or_else(|| json!({ "rules": [] }));
        object["feasible"] = is_feasible.into();
        answer(self.json, object, findings.lines.join("\n"))?;
        Ok((is_feasible || !self.strict).into())
    }
}
