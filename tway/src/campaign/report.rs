//! What a campaign found, and what that is evidence of.

use std::fmt;
use std::path::Path;

use serde::Serialize;
use tway_algorithms::Cell;
use tway_formats::describe;
use tway_formats::output::write_file;
use tway_formats::suite::TextTable;
use tway_formats::words::{count, counted, list, percent};
use tway_runner::execution::{Cause, Log, Outcome, Part, Record, Subject, Tally, junit, outcome_row, shown};
pub use tway_runner::execution::{Evidence, Round};

use crate::values::{as_object, names};
use crate::{Assignment, Error, Model, Result};

const OUTCOMES: [Outcome; 4] = [Outcome::Pass, Outcome::Fail, Outcome::Flaky, Outcome::Unknown];

/// What a campaign found.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The number of rows that always passed.
    pub passed: usize,
    /// The number that always failed.
    pub failed: usize,
    /// The number that did both.
    pub flaky: usize,
    /// The number for which the model expects `?`.
    pub unknown: usize,
    /// The smallest combinations that were confirmed to fail.
    pub causes: Vec<Assignment>,
    /// Those of them that fail only sometimes.
    pub flaky_causes: Vec<FlakyCause>,
    /// Combinations that could not be confirmed within the budget.
    pub suspects: Vec<Assignment>,
    /// Each suite that was run.
    pub rounds: Vec<Round>,
    /// For each strength, how much of what avoids the causes was in a passing row.
    pub evidence: Vec<Evidence>,
    /// What that evidence shows, in words.
    pub conclusion: String,
    /// Whether the campaign came to its own end.
    pub finished: bool,
    /// Each row that was run.
    pub rows: Vec<RowOutcome>,
    /// What ended the campaign early, if an error did.
    #[serde(skip)]
    pub error: Option<Error>,
    #[serde(skip)]
    text: String,
    #[serde(skip)]
    model: Model,
    #[serde(skip)]
    log: Log,
}

/// A cause that shows only sometimes.
#[derive(Clone, Debug, Serialize)]
pub struct FlakyCause {
    /// The combination.
    pub values: Assignment,
    /// How often rows with it, and no other cause, failed.
    pub failures: usize,
    /// How often they were run.
    pub executions: usize,
    /// The share that failed.
    pub rate: f64,
}

/// What became of one row.
#[derive(Clone, Debug, Serialize)]
pub struct RowOutcome {
    /// Its values and expected results, by their headings.
    #[serde(serialize_with = "as_object")]
    pub values: Vec<(String, String)>,
    /// `pass`, `fail`, `flaky` or `unknown`.
    pub outcome: &'static str,
    /// In a line, what went wrong.
    pub detail: String,
    /// Its suite, counted from 1, or `None` if it was run to isolate a cause.
    pub round: Option<usize>,
    /// How often it was run.
    pub executions: usize,
    /// How often it failed.
    pub failures: usize,
    /// How long it took once.
    pub seconds: f64,
}

impl Report {
    pub(super) fn new(model: &Model, subject: &dyn Subject, log: Log, is_whole: bool) -> Self {
        let definition = model.definition();
        let causes = |is_confirmed| log.named_causes().filter(move |cause| cause.is_confirmed == is_confirmed);
        let flaky_cause = |cause: &Cause| {
            let tally = log.tally(cause);
            let Tally { failures, executions } = tally;
            tally.is_flaky().then(|| FlakyCause {
                values: assignment(definition, cause),
                failures,
                executions,
                rate: tally.rate(),
            })
        };
        let row_outcome = |record: &Record| {
            let (headings, cells) = shown(definition, &record.row);
            RowOutcome {
                values: headings.into_iter().zip(cells).collect(),
                outcome: record.observation.outcome.name(),
                detail: record.observation.detail.clone(),
                round: record.round.map(|round| round + 1),
                executions: record.tally.executions,
                failures: record.tally.failures,
                seconds: record.observation.seconds,
            }
        };
        let [passed, failed, flaky, unknown] = OUTCOMES.map(|outcome| log.with(outcome).count());
        let conclusions = conclusions(&log, is_whole);
        Self {
            passed,
            failed,
            flaky,
            unknown,
            causes: causes(true).map(|cause| assignment(definition, cause)).collect(),
            flaky_causes: causes(true).filter_map(flaky_cause).collect(),
            suspects: causes(false).map(|cause| assignment(definition, cause)).collect(),
            rounds: log.rounds.clone(),
            evidence: log.evidence.clone(),
            conclusion: conclusions.join(" "),
            finished: is_whole && !log.is_out_of_budget,
            rows: log.records.iter().map(row_outcome).collect(),
            error: None,
            text: [findings(definition, subject, &log), conclusions].concat().join("\n"),
            model: model.clone(),
            log,
        }
    }

    pub(super) fn ended_by(self, error: Error) -> Self {
        Self { error: Some(error), ..self }
    }

    /// Whether no row failed. The budget may end a campaign, but a first suite that it cuts short has not passed.
    pub fn has_passed(&self) -> bool {
        let is_first_suite_cut_short = self.log.is_out_of_budget && self.rounds.len() == 1;
        self.failed + self.flaky == 0 && !is_first_suite_cut_short && self.error.is_none()
    }

    /// Each row with its outcome and its causes. A study reads this as a table of outcomes.
    pub fn table(&self) -> TextTable {
        let mut header = Vec::new();
        let mut rows = Vec::new();
        for record in &self.log.records {
            let (headings, cells) = outcome_row(self.model.definition(), record, Some(&self.log));
            header = headings;
            rows.push(cells);
        }
        TextTable::of_rows(&header, &rows)
    }

    /// Writes JUnit XML, with a test suite for each round.
    pub fn save_junit(&self, path: &Path, title: &str) -> Result<()> {
        Ok(write_file(path, |out| junit(out, title, self.model.definition(), &self.log))?)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text)
    }
}

fn assignment(model: &tway_algorithms::Model, cause: &Cause) -> Assignment {
    let mut pairs = Vec::new();
    let mut phrases = Vec::new();
    for Part { cell, member } in &cause.parts {
        let (parameter, value) = names(model, *cell);
        let is_empty = model.value(*cell).name.is_empty() && !model.value(*cell).is_absent();
        phrases.push(match member {
            Some(member) => format!("{parameter} = {}, but not all of {value}", member.to_string().escape_debug()),
            None if is_empty => format!("{parameter} empty"),
            None => describe(model, &[*cell]),
        });
        pairs.push((parameter, member.as_ref().map_or(value, ToString::to_string)));
    }
    Assignment::new(pairs, phrases.join(" and "))
}

fn rate(tally: Tally) -> String {
    format!("it failed in {} of {}, {}", count(tally.failures), counted(tally.executions, "run"), percent(tally.rate()))
}

fn findings(model: &tway_algorithms::Model, subject: &dyn Subject, log: &Log) -> Vec<String> {
    let example = |record: &Record| format!("  {}\n  {}", subject.reproduction(&record.row), record.observation.detail);
    let totals = OUTCOMES.into_iter().map(|outcome| (log.with(outcome).count(), outcome.name()));
    let totals = list(totals.filter(|&(rows, _)| rows > 0).map(|(rows, name)| format!("{} {name}", count(rows))));
    let isolation = match log.records.iter().filter(|record| record.round.is_none()).count() {
        0 => String::new(),
        rows => format!(" and isolation ({})", count(rows)),
    };
    let mut lines = vec![format!(
        "{} in {}{isolation}: {totals}",
        counted(log.records.len(), "row"),
        counted(log.rounds.len(), "suite")
    )];

    for (number, cause) in (1..).zip(log.named_causes()) {
        let kind = if cause.is_confirmed { "cause" } else { "unconfirmed suspect" };
        let tally = log.tally(cause);
        let flakiness = if tally.is_flaky() { format!(" (flaky: {})", rate(tally)) } else { String::new() };
        lines.push(format!("{kind} {number}: {}{flakiness}", assignment(model, cause)));
        let failing = log.failing().filter(|record| cause.explains(&record.row));
        let plainest = failing.min_by_key(|record| (!log.has_one_cause(&record.row), subject.complexity(&record.row)));
        lines.extend(plainest.map(example));
    }

    let is_unexplained = |record: &&Record| log.named_causes().all(|cause| !cause.explains(&record.row));
    let flaky: Vec<&Record> = log.with(Outcome::Flaky).filter(is_unexplained).collect();
    if let Some(first) = flaky.first() {
        let is_shared = |cell: &Cell| flaky.iter().all(|record| record.row.cells[cell.column] == cell.value);
        let shared: Vec<Cell> = Cell::of(&first.row.cells).filter(is_shared).collect();
        let has_hint = flaky.len() > 2 && !shared.is_empty();
        let hint = if has_hint { format!("; all have {}", describe(model, &shared)) } else { String::new() };
        let rate = rate(flaky.iter().map(|record| record.tally).sum());
        lines.push(format!(
            "flaky: {} both failed and passed, with no cause found ({rate}){hint}",
            counted(flaky.len(), "row")
        ));
        lines.push(example(first));
    }
    if let Some(first) = log.with(Outcome::Fail).next().filter(|_| log.named_causes().next().is_none()) {
        lines.push(format!("first failure:\n{}", example(first)));
    }
    lines
}

fn conclusions(log: &Log, is_whole: bool) -> Vec<String> {
    let has_causes = !log.causes.is_empty();
    let avoiding = |verb: &str| if has_causes { format!(" that {verb} none of these causes") } else { String::new() };
    let (full, partial): (Vec<&Evidence>, _) =
        log.evidence.iter().partition(|evidence| evidence.covered == evidence.tuples);
    let mut sentences = Vec::new();
    if let Some(Evidence { strength, .. }) = full.last() {
        sentences.push(format!(
            "Every feasible combination of {}{} was in a passing row. So no {}fault that always shows depends on {strength} or \
             fewer of these values. Faults that need more, that show only sometimes, or that lie in untried members of a class \
             may remain.",
            counted(strength, "value"),
            avoiding("has"),
            if has_causes { "other " } else { "" },
        ));
    }
    for Evidence { strength, covered, tuples } in partial {
        sentences.push(format!(
            "Passing rows have {} of the {} feasible {strength}-way combinations{}; the rest may hide faults.",
            percent(*covered as f64 / *tuples as f64),
            count(tuples),
            avoiding("have")
        ));
    }
    if !log.records.is_empty() && log.records.iter().all(|record| record.tally.failures == record.tally.executions) {
        let advice = "An empty value is passed as an empty argument unless you write {Name?}.";
        sentences = vec![format!("No row passed, so check the command itself. {advice}")];
    }
    if log.is_out_of_budget {
        sentences.push("The budget of rows ran out; raise --budget to go on.".into());
    }
    if !is_whole {
        sentences.push("The run was cut short, and these are the outcomes so far.".into());
    }
    sentences
}
