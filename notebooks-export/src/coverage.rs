//! The page on one suite's coverage.

use std::collections::HashMap;

use tway_algorithms::Model;
use tway_algorithms::coverage::{LEVELS, Spread};
use tway_formats::words::{count, counted, level, percent};

use crate::Table;
use crate::page::{Block, Page};
use crate::plot::{self, Line, LinePanel, Unit};

/// The heat map shows at most this many parameters: those with most missing pairs.
const MAX_MAPPED: usize = 150;
const MAX_LISTED: usize = 20;

/// NIST's measures at each strength.
pub fn measures(spreads: &[(usize, Spread)]) -> Table {
    let levels = LEVELS.map(|p| format!("Sets at least {} covered", level(p)));
    let mut table = Table::new(
        ["t", "Feasible tuples", "Covered", "Total coverage", "Simple coverage"]
            .map(String::from)
            .into_iter()
            .chain(levels),
    );
    for (strength, spread) in spreads {
        let total = &spread.total;
        let figures = [
            strength.to_string(),
            count(total.tuples),
            count(total.covered),
            percent(total.share()),
            percent(spread.simple()),
        ];
        table.push(figures.into_iter().chain(LEVELS.map(|p| percent(spread.completeness(p)))));
    }
    table
}

/// `spreads` has at least one strength, and `pairs` is the spread at strength 2.
pub fn html(title: &str, model: &Model, spreads: &[(usize, Spread)], pairs: Option<&Spread>) -> String {
    let (mut page, (strength, first)) = (Page::new(format!("Coverage of {title}")), &spreads[0]);
    let total = &first.total;
    page.paragraph(format!(
        "The suite has {} and covers {} of the {} feasible {strength}-way tuples ({}).",
        counted(total.rows, "row"),
        count(total.covered),
        count(total.tuples),
        percent(total.share()),
    ));
    if !total.invalid_rows.is_empty() {
        page.paragraph(format!(
            "The rules forbid {} of its rows, and those cover nothing.",
            count(total.invalid_rows.len())
        ));
    }
    page.table(measures(spreads));
    page.note(
        "Total coverage is the share of the feasible tuples that are covered. Simple coverage is the share of the sets of t \
         parameters that are fully covered, and the last columns are (p, t)-completeness.",
    );
    let lines = spreads.iter().enumerate().map(|(series, (_, spread))| Line {
        series,
        points: steps(spread),
        marked: false,
        bars: Vec::new(),
    });
    let panel = LinePanel::new(
        "Coverage of each set of t parameters".into(),
        "Share of the sets, best covered first",
        Unit::Share,
        lines.collect(),
    );
    let series: Vec<String> = spreads.iter().map(|(strength, _)| format!("t = {strength}")).collect();
    page.figure(plot::lines(&series, vec![panel]), "The area above a line is what the suite leaves untested.");

    let names =
        |columns: &[usize]| columns.iter().map(|&column| model.parameters[column].name.clone()).collect::<Vec<_>>();
    if let Some(pairs) = pairs.filter(|pairs| !pairs.shortfalls.is_empty()) {
        let mut missing = vec![0; model.parameters.len()];
        pairs
            .shortfalls
            .iter()
            .for_each(|set| set.columns.iter().for_each(|&column| missing[column] += set.tuples - set.covered));
        let mut columns: Vec<usize> = (0..missing.len()).collect();
        columns.sort_by_key(|&column| std::cmp::Reverse(missing[column]));
        columns.truncate(MAX_MAPPED);
        columns.sort_unstable();
        let shares: HashMap<&[usize], f64> =
            pairs.shortfalls.iter().map(|set| (&set.columns[..], set.share())).collect();
        let map =
            plot::heat_map(&names(&columns), |a, b| shares.get(&[columns[a], columns[b]][..]).copied().unwrap_or(1.0));
        let part = if columns.len() < missing.len() {
            format!(" These are the {MAX_MAPPED} parameters that miss most.")
        } else {
            String::new()
        };
        page.add(Block::Section("Pairs"));
        page.figure(
            Some(map),
            format!("The percentage of each two parameters’ pairs that is covered. Grey is all; darker is less.{part}"),
        );
    } else if pairs.is_some() {
        page.paragraph("Every feasible pair is covered, so there is no heat map of missing pairs.");
    }
    if !first.shortfalls.is_empty() {
        page.add(Block::Section("The least covered sets"));
        let mut table = Table::new(["<Parameters", "Feasible tuples", "Covered", "Share"]);
        for set in first.shortfalls.iter().rev().take(MAX_LISTED) {
            table.push([names(&set.columns).join(", "), count(set.tuples), count(set.covered), percent(set.share())]);
        }
        page.table(table);
    }
    page.html()
}

fn steps(spread: &Spread) -> Vec<(f64, f64)> {
    let mut done = spread.sets - spread.shortfalls.len() as u64;
    let mut points = if done > 0 { vec![(0.0, 1.0), (spread.simple(), 1.0)] } else { Vec::new() };
    for alike in spread.shortfalls.chunk_by(|a, b| a.share() == b.share()) {
        points.push((done as f64 / spread.sets as f64, alike[0].share()));
        done += alike.len() as u64;
        points.push((done as f64 / spread.sets as f64, alike[0].share()));
    }
    points
}
