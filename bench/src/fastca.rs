//! How soon, and in how much memory, tway reaches the size that FastCA has at the end of its time.
//!
//! This is the FastCA that comes with CAmpactor. It takes a starting suite, and gets tway's own IPOG suite for nothing.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::{Bench, geometric_mean, print_heading, print_row, rounded};

#[derive(clap::Args)]
pub struct FastCa {
    /// FastCA's program
    program: PathBuf,
    /// Models in CASA's format
    #[arg(required = true)]
    models: Vec<String>,
    #[arg(short = 't', long, default_value_t = 3)]
    strength: usize,
    /// FastCA's seconds
    #[arg(long, default_value_t = 30)]
    time: u64,
}

impl FastCa {
    pub fn run(&self, bench: &Bench) -> Result<()> {
        let (strength, mut ratios) = (self.strength.to_string(), Vec::new());
        print_heading(&["Model", "Rows", "FastCA, s", "tway, s", "Sooner", "FastCA, MiB", "tway, MiB", "Less memory"]);
        for name in &self.models {
            let (rows, seconds, peak) = self.theirs(bench, name, &strength)?;
            let found = bench.search(name, self.strength, &["--stop-at", &rows.to_string(), "--time", "30"])?;
            ensure!(found.rows <= rows, "tway did not reach {rows} rows on {name}");
            let (ours, mebibytes) = (found.usage.wall.as_secs_f64(), |bytes: u64| bytes as f64 / f64::from(1 << 20));
            let (theirs, own) = (mebibytes(peak), mebibytes(found.usage.peak_bytes));
            let figures = [seconds, ours, seconds / ours, theirs, own, theirs / own].map(rounded);
            print_row(&[&[name.clone(), rows.to_string()], &figures[..]].concat());
            ratios.push([seconds / ours, theirs / own]);
        }
        let [sooner, less] = [0, 1].map(|which| rounded(geometric_mean(ratios.iter().map(|ratios| ratios[which]))));
        print_row(&["Geometric mean", "", "", "", &sooner, "", "", &less].map(String::from));
        Ok(())
    }

    /// FastCA's rows, the seconds at which it first had so few, and its peak memory.
    fn theirs(&self, bench: &Bench, name: &str, strength: &str) -> Result<(usize, f64, u64)> {
        let loaded = bench.locator.load(name)?;
        let domains = loaded.model.domains();
        let sizes: Vec<String> = domains.iter().map(usize::to_string).collect();
        std::fs::write(bench.file("casa.model"), format!("{strength}\n{}\n{}\n", sizes.len(), sizes.join(" ")))?;
        std::fs::copy(bench.data(&format!("{name}.constraints")), bench.file("casa.constraints"))?;
        bench.time_tway(&["generate", name, "-t", strength, "-a", "ipog"])?;
        let start = std::fs::read_to_string(bench.file("stdout"))?;
        let (header, start) = start.split_once('\n').context("no header")?;
        std::fs::write(bench.file("start"), start)?;

        let arguments = ["casa.model", "casa.constraints", &self.time.to_string(), "1", "start"];
        let usage = bench.run(&self.program.canonicalize()?, &arguments, Duration::from_secs(20 * self.time))?;
        ensure!(usage.succeeded(), "FastCA failed on {name}");
        // Each smaller suite is announced as seconds, rows and steps.
        let log = std::fs::read_to_string(bench.file("stdout"))?;
        let announced = log.lines().filter_map(|line| match line.split('\t').collect::<Vec<_>>()[..] {
            [seconds, rows, _] => Some((rows.parse::<usize>().ok()?, seconds.parse::<f64>().ok()?)),
            _ => None,
        });
        let (rows, seconds) = announced.min_by_key(|&(rows, _)| rows).context("FastCA announced no suite")?;

        // Its suite numbers the values of all columns consecutively.
        let mut suite = String::new();
        for line in std::fs::read_to_string(bench.file("___FastCA_temp_CA_file"))?.lines() {
            let mut first = 0;
            for (symbol, size) in line.split(' ').zip(&domains) {
                suite += &format!("{}{}", if first == 0 { "\n" } else { "\t" }, symbol.parse::<usize>()? - first);
                first += size;
            }
        }
        std::fs::write(bench.file("rows"), suite.trim_start())?;
        ensure!(bench.confirmed_rows("rows", header, &loaded, self.strength)? == rows, "FastCA's log and suite differ");
        Ok((rows, seconds, usage.peak_bytes))
    }
}
