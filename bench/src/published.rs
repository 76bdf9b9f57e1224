//! Suite sizes on the constrained benchmarks, against those in the data folder's `sizes/published.csv` and PICT's.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::dialects;
use crate::search::Found;
use crate::{Bench, geometric_mean, print_heading, print_row, rounded};

#[derive(clap::Args)]
pub struct Published {
    /// Folders of models. Those with no published size are left out
    #[arg(default_values = ["cohen", "ibm"])]
    folders: Vec<String>,
    #[arg(short = 't', long)]
    strength: usize,
    /// Seconds for each model
    #[arg(long)]
    time: String,
    #[arg(short, long, default_value = "auto")]
    algorithm: String,
    /// Compare with these tools alone
    #[arg(long, value_delimiter = ',')]
    tools: Vec<String>,
    /// Keep each suite that is smaller than every published one in this folder, with its command
    #[arg(long, value_name = "DIR")]
    records: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Entry {
    model: String,
    strength: usize,
    tool: String,
    best_rows: usize,
}

/// A search's result, the size that it is compared with, and whether the model was held out of tuning.
struct Comparison {
    found: Found,
    theirs: usize,
    is_held_out: bool,
}

impl Comparison {
    fn ratio(&self) -> f64 {
        self.found.rows as f64 / self.theirs as f64
    }

    fn print_heading(theirs: &str) {
        print_heading(&["Model", "Held out", "Rows (* proved optimal)", theirs, "Reached after, s", "Whole run, s"]);
    }

    fn print(self, name: &str) -> Self {
        let (found, held_out) = (&self.found, if self.is_held_out { "yes" } else { "" });
        let [reached, whole] = [found.reached.seconds, found.usage.wall.as_secs_f64()].map(rounded);
        print_row(&[name.into(), held_out.into(), found.starred(), self.theirs.to_string(), reached, whole]);
        self
    }

    fn print_summary(all: &[Self]) {
        println!();
        print_heading(&["Models", "Count", "Geometric mean", "Worst", "Smaller", "Larger", "Proved optimal"]);
        for (name, half) in [("All", None), ("Tuned on", Some(false)), ("Held out", Some(true))] {
            let some = || all.iter().filter(|one| half.is_none_or(|is_held_out| one.is_held_out == is_held_out));
            let count = |test: fn(&&Self) -> bool| some().filter(test).count().to_string();
            print_row(&[
                name.into(),
                count(|_| true),
                format!("{:.4}", geometric_mean(some().map(Self::ratio))),
                format!("{:.3}", some().map(Self::ratio).fold(f64::NAN, f64::max)),
                count(|one| one.found.rows < one.theirs),
                count(|one| one.found.rows > one.theirs),
                count(|one| one.found.is_optimal),
            ]);
        }
    }
}

impl Published {
    pub fn run(&self, bench: &Bench) -> Result<()> {
        let entries = csv::Reader::from_path(bench.data("sizes/published.csv"))?.into_deserialize();
        let entries: Vec<Entry> = entries.collect::<Result<_, _>>()?;
        let (strength, mut comparisons) = (self.strength, Vec::new());
        Comparison::print_heading("Published");
        for (name, is_held_out) in bench.models(&self.folders.iter().map(String::as_str).collect::<Vec<_>>())? {
            let published = || entries.iter().filter(|entry| entry.model == name && entry.strength == strength);
            let rivals = published().filter(|entry| self.tools.is_empty() || self.tools.contains(&entry.tool));
            let Some(theirs) = rivals.map(|entry| entry.best_rows).min() else { continue };
            let found = bench.search(&name, strength, &["-a", &self.algorithm, "--time", &self.time])?;
            let best = published().min_by_key(|entry| entry.best_rows).context("there is a rival")?;
            if let Some(folder) = self.records.as_ref().filter(|_| found.rows < best.best_rows) {
                let file = folder.join(format!("{}-t{strength}", name.replace('/', "-")));
                std::fs::copy(bench.file("stdout"), file.with_added_extension("tsv"))?;
                let (rows, algorithm, effort) = (found.rows, &self.algorithm, found.reached.effort);
                let note = format!(
                    "model = {name:?}\nstrength = {strength}\nrows = {rows}\npublished = {}\npublished_by = {:?}\n\
                     command = \"tway generate {name} -t {strength} -a {algorithm} --seed 0 --effort {effort}\"\n",
                    best.best_rows, best.tool
                );
                std::fs::write(file.with_added_extension("toml"), note)?;
            }
            comparisons.push(Comparison { found, theirs, is_held_out }.print(&name));
        }
        Comparison::print_summary(&comparisons);
        Ok(())
    }
}

#[derive(clap::Args)]
pub struct Pict {
    /// PICT's program
    program: PathBuf,
    #[arg(short = 't', long)]
    strength: usize,
    /// PICT is stopped after this many seconds on a model, which is then left out
    #[arg(long, default_value_t = 600)]
    limit: u64,
}

impl Pict {
    pub fn run(&self, bench: &Bench) -> Result<()> {
        let mut comparisons = Vec::new();
        Comparison::print_heading("PICT");
        for (name, is_held_out) in bench.models(&["cohen", "ibm"])? {
            let loaded = bench.locator.load(&name)?;
            std::fs::write(bench.file("model.pict"), dialects::pict(&loaded.model)?)?;
            let arguments = ["model.pict", &format!("/o:{}", self.strength)];
            if !bench.run(&self.program.canonicalize()?, &arguments, Duration::from_secs(self.limit))?.succeeded() {
                print_row(&[name, "PICT gave no suite".into()]);
                continue;
            }
            let theirs = bench.confirmed_rows("stdout", "", &loaded, self.strength).context("PICT")?;
            let found = bench.search(&name, self.strength, &[])?;
            comparisons.push(Comparison { found, theirs, is_held_out }.print(&name));
        }
        Comparison::print_summary(&comparisons);
        Ok(())
    }
}
