//! Suite sizes on the constrained benchmarks, against those in the data folder's `sizes/published.csv` and PICT's.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::comparison::Comparison;
use crate::dialects;
use crate::{Bench, print_row};

#[derive(clap::Args)]
pub struct Published {
    /// Folders of models. Those with no published size are left out
    #[arg(default_values = ["cohen", "ibm"])]
    folders: Vec<String>,
    #[arg(short = 't', long)]
    strength: usize,
    /// Seconds for each model [default: only the first suite, with no search]
    #[arg(long)]
    time: Option<String>,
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
            let budget = self.time.as_deref().map_or(["--effort", "0"], |time| ["--time", time]);
            let found = bench.search(&name, strength, &[["-a", &self.algorithm], budget].concat())?;
            let comparison = Comparison { found, theirs, is_held_out }.print(&name);
            let best = published().min_by_key(|entry| entry.best_rows).context("there is a rival")?;
            if let Some(folder) = self.records.as_ref().filter(|_| theirs == best.best_rows) {
                comparison.keep_record(
                    bench,
                    folder,
                    (&name, strength, &format!("-a {}", self.algorithm)),
                    &best.tool,
                )?;
            }
            comparisons.push(comparison);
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
