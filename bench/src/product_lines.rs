//! The product lines at strength 2, against the figures in the data folder's `sizes/product-lines.csv`.
//!
//! Sammy needs Gurobi, so it is not run. Its figures are its authors', from their own machines.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::comparison::Comparison;
use crate::search::Found;
use crate::{Bench, print_heading, print_row, rounded};

const LEAVES: [&str; 2] = ["--features", "leaves"];

#[derive(clap::Args)]
pub struct ProductLines {
    /// Seconds for each model. A search ends sooner if it meets the published lower bound
    #[arg(long, default_value = "60")]
    time: String,
    /// Keep each suite that is smaller than the best known in this folder, with its command
    #[arg(long, value_name = "DIR")]
    records: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Entry {
    instance: String,
    feasible_pairs: u128,
    best_upper: usize,
    best_lower: usize,
    by_whom: String,
    sammy_first_rows: usize,
    sammy_first_seconds: f64,
}

impl Entry {
    /// A run whose suite is complete, and agrees with what is published about the model.
    fn search(&self, bench: &Bench, name: &str, options: &[&str]) -> Result<Found> {
        let found = bench.search(name, 2, &[&LEAVES, options].concat())?;
        ensure!(found.tuples == self.feasible_pairs, "{name} has {} feasible pairs", found.tuples);
        ensure!(found.rows >= self.best_lower, "{name} has {} rows, below its proved bound", found.rows);
        Ok(found)
    }
}

impl ProductLines {
    pub fn run(&self, bench: &Bench) -> Result<()> {
        let entries = csv::Reader::from_path(bench.data("sizes/product-lines.csv"))?.into_deserialize();
        let entries: Vec<Entry> = entries.collect::<Result<_, _>>()?;
        let mut models = Vec::new();
        for (name, is_held_out) in bench.models(&["product-lines"])? {
            let entry = entries.iter().find(|entry| name == format!("product-lines/{}", entry.instance));
            models.push((entry.with_context(|| format!("{name} has no figures"))?, name, is_held_out));
        }

        print_heading(&[
            "Model",
            "Held out",
            "First rows",
            "Sammy's",
            "Whole run, s",
            "Sammy's, s",
            "MiB",
            "Counting, s",
        ]);
        let mut totals = [0, 0];
        let mut firsts = Vec::new();
        for (entry, name, is_held_out) in &models {
            let first = entry.search(bench, name, &["--effort", "0"])?;
            totals = [totals[0] + first.rows, totals[1] + entry.sammy_first_rows];
            print_row(&[
                name.clone(),
                if *is_held_out { "yes" } else { "" }.into(),
                first.rows.to_string(),
                entry.sammy_first_rows.to_string(),
                rounded(first.usage.wall.as_secs_f64()),
                rounded(entry.sammy_first_seconds),
                (first.usage.peak_bytes >> 20).to_string(),
                counting_seconds(bench, name)?.map_or("too large".into(), rounded),
            ]);
            firsts.push(first);
        }
        print_row(&["Total".into(), String::new(), totals[0].to_string(), totals[1].to_string()]);

        println!();
        Comparison::print_heading("Best known");
        let mut comparisons = Vec::new();
        for ((entry, name, is_held_out), first) in models.into_iter().zip(firsts) {
            let search =
                || entry.search(bench, &name, &["--time", &self.time, "--stop-at", &entry.best_lower.to_string()]);
            // A first suite that meets the bound is the last one too, and is not made again unless it is to be kept.
            let is_final = first.rows == entry.best_lower && first.rows == entry.best_upper;
            let found = if is_final { first } else { search()? };
            let comparison = Comparison { found, theirs: entry.best_upper, is_held_out }.print(&name);
            if let Some(folder) = &self.records {
                comparison.keep_record(bench, folder, (&name, 2, &LEAVES.join(" ")), &entry.by_whom)?;
            }
            comparisons.push(comparison);
        }
        Comparison::print_summary(&comparisons);
        Ok(())
    }
}

/// The time to read a model and count its valid rows exactly, if that can be done.
fn counting_seconds(bench: &Bench, name: &str) -> Result<Option<f64>> {
    let started = std::time::Instant::now();
    let count = tway_algorithms::space::count(&bench.locator.load(name)?.compile()?);
    Ok(count.map(|_| started.elapsed().as_secs_f64()))
}
