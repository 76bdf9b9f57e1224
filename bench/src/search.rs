//! One checked run of a search on two threads.

use anyhow::{Context, Result};
use serde::Deserialize;
use tway_algorithms::coverage::Coverage;
use tway_runner::process::Usage;

use crate::Bench;

/// A line of `--trace`.
#[derive(Clone, Copy, Deserialize)]
pub struct Milestone {
    pub rows: usize,
    pub effort: u64,
    pub seconds: f64,
}

/// The scratch file that has the suite of the last search. Standard output could not take the largest.
pub const FOUND: &str = "found.tsv";

/// What a search gave.
pub struct Found {
    pub rows: usize,
    pub is_optimal: bool,
    pub recipe: String,
    /// When it first had that size.
    pub reached: Milestone,
    trace: Vec<Milestone>,
    /// The feasible tuples, as the checker counted them.
    pub tuples: u128,
    pub usage: Usage,
}

impl Found {
    /// The seconds after which it first had no more than so many rows.
    pub fn seconds_to(&self, rows: usize) -> Option<f64> {
        self.trace.iter().find(|milestone| milestone.rows <= rows).map(|milestone| milestone.seconds)
    }

    /// The rows, starred if they are proved optimal.
    pub fn starred(&self) -> String {
        format!("{}{}", self.rows, if self.is_optimal { "*" } else { "" })
    }
}

impl Bench {
    pub fn search(&self, name: &str, strength: usize, options: &[&str]) -> Result<Found> {
        let common =
            ["generate", name, "-t", &strength.to_string(), "--threads", "2", "--trace", "trace.csv", "-o", FOUND];
        let usage = self.time_tway(&[&common, options].concat())?;
        let Coverage { rows, tuples, .. } =
            self.confirmed(FOUND, "", &self.locator.load(name)?, strength).context(name.to_owned())?;
        let summary = std::fs::read_to_string(self.file("stderr"))?;
        let (size, recipe) = summary.split_once(": ").context("no summary")?;
        let recipe = recipe.rsplit_once("; seed").context("no seed")?.0.to_owned();
        let trace: Vec<Milestone> =
            csv::Reader::from_path(self.file("trace.csv"))?.into_deserialize().collect::<Result<_, _>>()?;
        let reached = *trace.last().context("no trace")?;
        Ok(Found { rows, is_optimal: size.contains(", optimal"), recipe, reached, trace, tuples, usage })
    }

    /// The models of some folders whose names hold `--only`, each with whether it was held out of tuning.
    pub fn models(&self, folders: &[&str]) -> Result<Vec<(String, bool)>> {
        let mut names = Vec::new();
        for folder in folders {
            names.extend(self.locator.expand(&format!("{folder}/*"))?);
        }
        names.sort();
        let is_held_out = |(place, name): (usize, String)| {
            let is_named = self.tuned_on.iter().any(|start| name.contains(&format!("/{start}")));
            (name, if self.tuned_on.is_empty() { place % 2 == 1 } else { !is_named })
        };
        let halves = names.into_iter().enumerate().map(is_held_out);
        Ok(halves.filter(|(name, _)| name.contains(&self.only)).collect())
    }
}
