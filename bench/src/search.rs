//! One checked run of a search on two threads.

use anyhow::{Context, Result};
use serde::Deserialize;
use tway_runner::process::Usage;

use crate::Bench;

/// A line of `--trace`.
#[derive(Deserialize)]
pub struct Milestone {
    pub effort: u64,
    pub seconds: f64,
}

/// The suite itself is in the scratch file `stdout`.
pub struct Found {
    pub rows: usize,
    pub is_optimal: bool,
    pub recipe: String,
    /// When it first had that size.
    pub reached: Milestone,
    pub usage: Usage,
}

impl Found {
    /// The rows, starred if they are proved optimal.
    pub fn starred(&self) -> String {
        format!("{}{}", self.rows, if self.is_optimal { "*" } else { "" })
    }
}

impl Bench {
    pub fn search(&self, name: &str, strength: usize, options: &[&str]) -> Result<Found> {
        let common = ["generate", name, "-t", &strength.to_string(), "--threads", "2", "--trace", "trace.csv"];
        let usage = self.time_tway(&[&common, options].concat())?;
        let rows = self.confirmed_rows("stdout", "", &self.locator.load(name)?, strength).context(name.to_owned())?;
        let summary = std::fs::read_to_string(self.file("stderr"))?;
        let (size, recipe) = summary.split_once(": ").context("no summary")?;
        let recipe = recipe.rsplit_once("; seed").context("no seed")?.0.to_owned();
        let reached =
            csv::Reader::from_path(self.file("trace.csv"))?.into_deserialize().last().context("no trace")??;
        Ok(Found { rows, is_optimal: size.contains(", optimal"), recipe, reached, usage })
    }

    /// The models of some folders whose names hold `--only`. Every other one, from the second, was held out of tuning.
    pub fn models(&self, folders: &[&str]) -> Result<Vec<(String, bool)>> {
        let mut names = Vec::new();
        for folder in folders {
            names.extend(self.locator.expand(&format!("{folder}/*"))?);
        }
        names.sort();
        let halves = names.into_iter().zip([false, true].into_iter().cycle());
        Ok(halves.filter(|(name, _)| name.contains(&self.only)).collect())
    }
}
