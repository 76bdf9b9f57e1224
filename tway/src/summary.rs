//! What a run of a generator says about its suite.

use std::fmt;
use std::path::Path;

use serde::Serialize;
use tway_algorithms::generators::Milestone;
use tway_formats::output::write_file;
use tway_formats::words::{count, counted};

use crate::Result;

/// How a suite was made, and how good it is.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The suite's size.
    pub rows: usize,
    /// The strength that it was made for.
    pub strength: usize,
    /// Whether it covers all that the model asks for. A sample of a fixed size or a baseline makes no such claim.
    pub complete: Option<bool>,
    /// How many of its first rows come from the suites that it extends.
    pub kept: Option<usize>,
    /// How many of those had free cells or lacked a parameter, and have been filled in.
    pub filled: usize,
    /// The suite that it was shrunk from.
    pub shrunk: Option<Shrunk>,
    /// No suite that covers as much has fewer rows. Only the searches work this out.
    pub lower_bound: Option<usize>,
    /// The size of the smallest published suite for this model.
    pub best_known: Option<usize>,
    /// In words: how the suite was started, and what was repaired or added.
    pub recipe: String,
    /// The number of parameters that were read.
    pub parameters: usize,
    /// The number of rules that were read.
    pub rules: usize,
    /// The seed.
    pub seed: u64,
    /// The search's work. With this effort and the same seed, a run that ended by the clock repeats itself.
    pub effort: Option<u64>,
    /// The first suite, and each point at which the search had a smaller one.
    #[serde(skip)]
    pub trace: Vec<Milestone>,
    /// Remarks on the suite's size, each ready to print.
    #[serde(skip)]
    pub notes: Vec<String>,
}

/// The suite that another was shrunk from.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Shrunk {
    /// Its size.
    pub rows: usize,
    /// The tuples that it covered, all of which the smaller suite has.
    pub covered: u128,
    /// The feasible tuples.
    pub tuples: u128,
}

impl Summary {
    /// Writes the size over time as CSV, with the columns `effort`, `seconds` and `rows`.
    pub fn save_trace(&self, path: &Path) -> Result<()> {
        Ok(write_file(path, |out| {
            writeln!(out, "effort,seconds,rows")?;
            for Milestone { effort, time, rows } in &self.trace {
                writeln!(out, "{effort},{:.4},{rows}", time.as_secs_f64())?;
            }
            Ok(())
        })?)
    }

    fn describe_kept(&self, kept: usize, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, " ({} kept", count(kept))?;
        if self.filled > 0 {
            write!(out, ", {} of them with cells filled in", count(self.filled))?;
        }
        write!(out, ", then {} new", count(self.rows - kept))?;
        match self.rows - kept {
            0 => write!(out, ")"),
            1 => write!(out, ": row {})", self.rows),
            _ => write!(out, ": rows {} to {})", kept + 1, self.rows),
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let strength = self.strength;
        write!(out, "{}", counted(self.rows, "row"))?;
        if let Some(kept) = self.kept {
            self.describe_kept(kept, out)?;
        }
        if let Some(shrunk) = self.shrunk {
            write!(out, " from {}", count(shrunk.rows))?;
        }
        match (self.complete, self.shrunk) {
            (Some(true), _) => write!(out, ", complete at t={strength}")?,
            (_, Some(Shrunk { covered, tuples, .. })) => {
                write!(
                    out,
                    ", with all {} of its {strength}-way tuples, of {} feasible",
                    count(covered),
                    count(tuples)
                )?;
            }
            (Some(false), None) => write!(out, ", incomplete at t={strength}")?,
            (None, None) => {}
        }
        match self.lower_bound {
            Some(bound) if bound < self.rows => {
                write!(out, ", {} above the lower bound of {}", count(self.rows - bound), count(bound))?;
            }
            Some(_) => write!(out, ", optimal")?,
            None => {}
        }
        if let Some(rows) = self.best_known {
            write!(out, " (best known {})", count(rows))?;
        }
        let read = format!("{} and {}", counted(self.parameters, "parameter"), counted(self.rules, "rule"));
        write!(out, ": {}; {read} read; seed {}", self.recipe, self.seed)?;
        if let Some(effort) = self.effort {
            write!(out, ", effort {effort}")?;
        }
        self.notes.iter().try_for_each(|note| write!(out, "\n{note}"))
    }
}
