//! A search's size beside another's, as a row of a table and in a summary.

use std::path::Path;

use anyhow::Result;

use crate::search::{FOUND, Found};
use crate::{Bench, geometric_mean, print_heading, print_row, rounded};

/// A search's result, the size that it is compared with, and whether the model was held out of tuning.
pub struct Comparison {
    pub found: Found,
    pub theirs: usize,
    pub is_held_out: bool,
}

impl Comparison {
    fn ratio(&self) -> f64 {
        self.found.rows as f64 / self.theirs as f64
    }

    pub fn print_heading(theirs: &str) {
        print_heading(&[
            "Model",
            "Held out",
            "Rows (* proved optimal)",
            theirs,
            "As few after, s",
            "Reached after, s",
            "Whole run, s",
            "MiB",
        ]);
    }

    pub fn print(self, name: &str) -> Self {
        let (found, held_out) = (&self.found, if self.is_held_out { "yes" } else { "" });
        let [reached, whole] = [found.reached.seconds, found.usage.wall.as_secs_f64()].map(rounded);
        let as_few = found.seconds_to(self.theirs).map_or_default(rounded);
        let memory = (found.usage.peak_bytes >> 20).to_string();
        print_row(&[
            name.into(),
            held_out.into(),
            found.starred(),
            self.theirs.to_string(),
            as_few,
            reached,
            whole,
            memory,
        ]);
        self
    }

    /// If the suite that was just found is the smaller, keeps it in a folder with the command that repeats it.
    pub fn keep_record(&self, bench: &Bench, folder: &Path, job: (&str, usize, &str), by: &str) -> Result<()> {
        let (name, strength, options) = job;
        let Found { rows, reached, .. } = self.found;
        if rows >= self.theirs {
            return Ok(());
        }
        let file = folder.join(format!("{}-t{strength}", name.replace('/', "-")));
        std::fs::copy(bench.file(FOUND), file.with_added_extension("tsv"))?;
        let note = format!(
            "model = {name:?}\nstrength = {strength}\nrows = {rows}\npublished = {}\npublished_by = {by:?}\n\
             command = \"tway generate {name} -t {strength} {options} --seed 0 --effort {}\"\n",
            self.theirs, reached.effort
        );
        Ok(std::fs::write(file.with_added_extension("toml"), note)?)
    }

    pub fn print_summary(all: &[Self]) {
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
