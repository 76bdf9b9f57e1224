//! What a run found, and what that is evidence of.

use anyhow::Result;
use serde_json::{Value, json};
use tway_algorithms::{Cell, Model};
use tway_formats::describe;
use tway_formats::words::{count, counted, list, percent};
use tway_runner::execution::{Cause, Evidence, Log, Outcome, Part, Program, Tally, shown};

use crate::common::names;

const OUTCOMES: [Outcome; 4] = [Outcome::Pass, Outcome::Fail, Outcome::Flaky, Outcome::Unknown];

fn words(model: &Model, cause: &Cause) -> String {
    let part = |Part { cell, member }: &Part| match member {
        Some(member) => format!(
            "{} = {}, but not all of {}",
            names(model, *cell).0,
            member.to_string().escape_debug(),
            names(model, *cell).1
        ),
        None if model.value(*cell).name.is_empty() && !model.value(*cell).is_absent() => {
            format!("{} empty", names(model, *cell).0)
        }
        None => describe(model, &[*cell]),
    };
    cause.parts.iter().map(part).collect::<Vec<_>>().join(" and ")
}

fn rate(tally: Tally) -> String {
    format!("it failed in {} of {}, {}", count(tally.failures), counted(tally.executions, "run"), percent(tally.rate()))
}

fn evidence(log: &Log, is_whole: bool) -> Vec<String> {
    let apart = if log.causes.is_empty() { "" } else { " that has none of these causes" };
    let other = if log.causes.is_empty() { "" } else { "other " };
    let (full, partial): (Vec<&Evidence>, _) = log.evidence.iter().partition(|one| one.covered == one.tuples);
    let mut sentences = Vec::from_iter(full.last().map(|Evidence { strength, .. }| {
        format!(
            "Every feasible combination of {}{apart} was in a passing row. So no {other}fault that always shows depends on {strength} or fewer of these \
             values. Faults that need more, that show only sometimes, or that lie in untried members of a class may remain.",
            counted(strength, "value")
        )
    }));
    sentences.extend(partial.iter().map(|Evidence { strength, covered, tuples }| {
        let share = percent(*covered as f64 / *tuples as f64);
        format!(
            "Passing rows have {share} of the {} feasible {strength}-way combinations{}; the rest may hide faults.",
            count(tuples),
            apart.replace("has", "have")
        )
    }));
    if log.records.iter().all(|record| record.tally.failures == record.tally.executions) && !log.records.is_empty() {
        sentences = vec!["No row passed, so check the command itself. An empty value is passed as an empty argument unless you write {Name?}.".into()];
    }
    sentences.extend(log.is_out_of_budget.then(|| "The budget of rows ran out; raise --budget to go on.".into()));
    sentences.extend((!is_whole).then(|| "The run was cut short, and these are the outcomes so far.".into()));
    sentences
}

pub fn text(model: &Model, program: &Program, log: &Log, is_whole: bool) -> String {
    let tally = OUTCOMES.map(|outcome| (log.with(outcome).count(), outcome.name())).into_iter().filter(|one| one.0 > 0);
    let isolating = log.records.iter().filter(|record| record.round.is_none()).count();
    let mut lines = vec![format!(
        "{} in {}{}: {}",
        counted(log.records.len(), "row"),
        counted(log.rounds.len(), "suite"),
        if isolating > 0 { format!(" and isolation ({})", count(isolating)) } else { String::new() },
        list(tally.map(|(rows, name)| format!("{} {name}", count(rows)))),
    )];
    for (number, cause) in (1..).zip(log.named_causes()) {
        let (kind, tally) = (if cause.is_confirmed { "cause" } else { "unconfirmed suspect" }, log.tally(cause));
        let flakiness = if tally.is_flaky() { format!(" (flaky: {})", rate(tally)) } else { String::new() };
        lines.push(format!("{kind} {number}: {}{flakiness}", words(model, cause)));
        let example = log
            .failing()
            .filter(|record| cause.explains(&record.row))
            .min_by_key(|record| (!log.has_one_cause(&record.row), program.command(&record.row).len()));
        lines.extend(
            example.map(|record| format!("  {}\n  {}", program.command_line(&record.row), record.observation.detail)),
        );
    }
    let flaky = log.with(Outcome::Flaky).filter(|record| log.named_causes().all(|cause| !cause.explains(&record.row)));
    if let Some(first) = flaky.clone().next() {
        let shared: Vec<Cell> = Cell::of(&first.row.cells)
            .filter(|cell| flaky.clone().all(|record| record.row.cells[cell.column] == cell.value))
            .collect();
        let hint = if flaky.clone().count() > 2 && !shared.is_empty() {
            format!("; all have {}", describe(model, &shared))
        } else {
            String::new()
        };
        lines.push(format!(
            "flaky: {} both failed and passed, with no cause found ({}){hint}\n  {}\n  {}",
            counted(flaky.clone().count(), "row"),
            rate(flaky.map(|record| record.tally).sum()),
            program.command_line(&first.row),
            first.observation.detail
        ));
    }
    if let Some(first) = log.with(Outcome::Fail).next().filter(|_| log.named_causes().next().is_none()) {
        lines.push(format!("first failure:\n  {}\n  {}", program.command_line(&first.row), first.observation.detail));
    }
    lines.extend(evidence(log, is_whole));
    lines.join("\n")
}

pub fn object(model: &Model, log: &Log, is_whole: bool) -> Result<Value> {
    let part = |Part { cell, member }: &Part| {
        (names(model, *cell).0, member.as_ref().map_or(names(model, *cell).1, ToString::to_string))
    };
    let causes = |is_confirmed: bool| {
        log.named_causes()
            .filter(|cause| cause.is_confirmed == is_confirmed)
            .map(|cause| cause.parts.iter().map(part).collect::<Value>())
            .collect::<Value>()
    };
    let flaky_cause = |cause: &Cause| {
        let (values, tally) = (cause.parts.iter().map(part).collect::<Value>(), log.tally(cause));
        let object = json!({ "values": values, "failures": tally.failures, "executions": tally.executions, "rate": tally.rate() });
        (cause.is_confirmed && tally.is_flaky()).then_some(object)
    };
    let mut rows = Vec::new();
    for record in &log.records {
        let ((header, cells), seen) = (shown(model, &record.row)?, &record.observation);
        let (values, round): (Value, _) =
            (header.into_iter().zip(cells).collect(), record.round.map(|round| round + 1));
        rows.push(json!({ "values": values, "outcome": seen.outcome.name(), "detail": seen.detail, "round": round, "executions": record.tally.executions, "failures": record.tally.failures, "seconds": seen.seconds }));
    }
    let [passed, failed, flaky, unknown] = OUTCOMES.map(|outcome| log.with(outcome).count());
    Ok(json!({
        "passed": passed,
        "failed": failed,
        "flaky": flaky,
        "unknown": unknown,
        "causes": causes(true),
        "flaky_causes": log.named_causes().filter_map(flaky_cause).collect::<Value>(),
        "suspects": causes(false),
        "rounds": log.rounds.iter().map(|one| json!({ "strength": one.strength, "rows": one.rows, "new_failures": one.new_failures })).collect::<Value>(),
        "evidence": log.evidence.iter().map(|one| json!({ "strength": one.strength, "covered": one.covered, "tuples": one.tuples })).collect::<Value>(),
        "conclusion": evidence(log, is_whole).join(" "),
        "finished": is_whole && !log.is_out_of_budget,
        "rows": rows,
    }))
}
