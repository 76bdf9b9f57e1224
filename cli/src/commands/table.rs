//! `tway table`, and what `tway check` says of cases.

use anyhow::{Result, ensure};
use clap::Args;
use serde_json::{Value, json};
use tway_algorithms::expectations::{MAX_LISTED, merged};
use tway_algorithms::{Cell, Model};
use tway_formats::words::{counted, list};
use tway_formats::{LoadedModel, describe};

use crate::common::{Outcome, Shared, answer, names};
use crate::output::{SuiteOutput, check_outputs};

#[derive(Args)]
#[command(
    after_help = "Exits with 1 if there is a gap, a conflict or an impossible rule. `tway generate` makes the suite.\n\n\
                        Examples:\n  tway table shipping\n  tway table rules.xlsx -o merged.xlsx"
)]
pub struct Table {
    /// A decision table in CSV or xlsx, a TOML model with one, or a catalogue name
    model: String,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    output: SuiteOutput,
}

/// Lines and JSON on the model's cases.
pub struct Review {
    pub faults: Vec<String>,
    /// Overlaps that do no harm.
    pub notes: Vec<String>,
    pub object: Value,
}

pub fn review(model: &Model) -> Result<Review> {
    let (found, name) = (model.review_expectations(false)?, |case: usize| &model.expectations[case].name);
    let cells = |cells: &[Cell]| cells.iter().map(|&cell| names(model, cell)).collect::<Value>();
    let mut faults: Vec<String> =
        found.impossible.iter().map(|&case| format!("impossible: no valid row fires {}", name(case))).collect();
    let (mut notes, mut overlaps, mut gaps) = (Vec::new(), Vec::new(), Vec::<(Vec<&str>, &[Cell])>::new());
    for overlap in &found.overlaps {
        let (both, example) = (list(overlap.expectations.map(name)), describe(model, &overlap.example));
        match overlap.is_conflict {
            true => faults.push(format!("conflict: {both} expect different results for {example}")),
            false => notes.push(format!("overlap: {both} agree, and both apply to {example}")),
        }
        overlaps.push(json!({ "rules": overlap.expectations.map(name), "conflict": overlap.is_conflict, "example": cells(&overlap.example) }));
    }
    for (output, example) in &found.gaps {
        match gaps.iter_mut().find(|gap| gap.1 == example) {
            Some(known) => known.0.push(&model.outputs[*output]),
            None => gaps.push((vec![&model.outputs[*output]], example)),
        }
    }
    faults
        .extend(gaps.iter().map(|(outputs, example)| {
            format!("gap: nothing gives {} for {}", list(outputs), describe(model, example))
        }));
    notes.extend(found.is_cut_short.then(|| format!("there are more; each list stops at {MAX_LISTED}")));
    let object = json!({
        "impossible": found.impossible.iter().map(|&case| name(case)).collect::<Vec<_>>(),
        "overlaps": overlaps,
        "gaps": gaps.iter().map(|(outputs, example)| json!({ "results": outputs, "example": cells(example) })).collect::<Value>(),
        "cut_short": found.is_cut_short,
    });
    Ok(Review { faults, notes, object })
}

/// For each rule of the merged table, the rules that it stands for, and its cells.
fn merged_rules(LoadedModel { model, design, .. }: &LoadedModel) -> Vec<(Vec<usize>, Vec<String>)> {
    let (domains, own) = (
        model.domains(),
        (0..design.table[0].cells.len()).filter(|rule| !design.defaults.contains(rule)).collect::<Vec<_>>(),
    );
    let rules: Vec<_> = own
        .iter()
        .map(|&rule| (model.expectations[rule].when.block(&domains), &model.expectations[rule].results))
        .collect();
    let cells = |rule: usize, matters: &dyn Fn(usize) -> bool| {
        design
            .table
            .iter()
            .map(|line| if line.column.is_none_or(matters) { line.cells[rule].clone() } else { "-".into() })
            .collect()
    };
    let groups = merged(&rules, &domains).into_iter().map(|(block, members)| {
        (
            members.iter().map(|&member| own[member]).collect(),
            cells(own[members[0]], &|column| block.contains_key(&column)),
        )
    });
    groups.chain(design.defaults.iter().map(|&rule| (vec![rule], cells(rule, &|_| true)))).collect()
}

impl Table {
    pub fn run(self, shared: &Shared) -> Result<Outcome> {
        let loaded = shared.locator().load_table(&self.model)?;
        loaded.compile()?;
        check_outputs(&[self.output.file()], Some(&loaded), [])?;
        self.output.check(&Model::default())?;
        ensure!(!loaded.design.table.is_empty(), "{} has no `[decision]`", self.model);
        let (Review { faults, notes, mut object }, rules) = (review(&loaded.model)?, merged_rules(&loaded));
        let members =
            |rules: &[usize]| rules.iter().map(|&rule| &*loaded.model.expectations[rule].name).collect::<Vec<_>>();
        let lines = loaded
            .design
            .table
            .iter()
            .map(|line| format!("{} {}", if line.column.is_some() { "IF" } else { "THEN" }, line.name));
        let header: Vec<String> = std::iter::once("Rule".into()).chain(lines).collect();
        let rows: Vec<Vec<String>> = rules
            .iter()
            .map(|(own, cells)| std::iter::once(members(own).join("+")).chain(cells.clone()).collect())
            .collect();
        let mut table = tway_report::Table::new(header.iter().map(|heading| format!("<{heading}")));
        rows.iter().for_each(|row| table.push(row.clone()));

        let (count, is_sound) = (loaded.design.table[0].cells.len(), faults.is_empty());
        let mut text = vec![format!(
            "{}{}",
            counted(count, "rule"),
            if is_sound { ", with no gap, conflict or impossible rule" } else { "" }
        )];
        text.extend(faults.into_iter().chain(notes));
        text.extend((rules.len() < count).then(|| {
            format!(
                "merged where a condition does not matter, {} say the same:\n\n{table}",
                counted(rules.len(), "rule")
            )
        }));
        object["rules"] = count.into();
        object["merged"] = rules.iter().map(|(own, cells)| json!({ "rules": members(own), "cells": header[1..].iter().zip(cells.clone()).collect::<Value>() })).collect();
        if self.output.file().is_some() {
            self.output.write_text(&header, &rows)?;
        }
        answer(self.json, object, text.join("\n"))?;
        Ok(is_sound.into())
    }
}
