//! Timing whole processes, and checking the suites that they write.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use tway_algorithms::coverage::Coverage;
use tway_algorithms::goal::CoverageGoal;
use tway_formats::suite;
use tway_formats::{LoadedModel, Source};
use tway_runner::process::{Job, Supervisor, Usage};

use crate::Bench;

/// A program is run again until it has had this long, or this many runs.
const PATIENCE: Duration = Duration::from_millis(500);
const MAX_RUNS: usize = 21;

impl Bench {
    pub fn file(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// A path within the data folder.
    pub fn data(&self, path: &str) -> PathBuf {
        self.locator.data.clone().unwrap_or_default().join(path)
    }

    /// Runs a program in the scratch folder, with its output going to the files `stdout` and `stderr` there.
    pub fn run(&self, program: &Path, arguments: &[&str], limit: Duration) -> Result<Usage> {
        let command = std::iter::once(program.as_os_str()).chain(arguments.iter().map(AsRef::as_ref));
        let mut supervisor = Supervisor::start()?;
        let usage = supervisor.run(&Job { folder: Some(self.scratch.path().into()), ..Job::new(command, limit) })?;
        for name in [Supervisor::OUTPUT, Supervisor::ERRORS] {
            std::fs::rename(supervisor.file(name), self.file(name))?;
        }
        Ok(usage)
    }

    /// The median of several runs by CPU time, or `None` if one failed or ran out of time.
    pub fn time(&self, program: &Path, arguments: &[&str], limit: Duration) -> Result<Option<Usage>> {
        let mut runs: Vec<Usage> = Vec::new();
        while runs.len() < MAX_RUNS && runs.iter().map(|run| run.wall).sum::<Duration>() < PATIENCE {
            let usage = self.run(program, arguments, limit)?;
            if !usage.succeeded() {
                return Ok(None);
            }
            runs.push(usage);
        }
        runs.sort_by_key(|run| run.cpu);
        Ok(Some(runs[runs.len() / 2]))
    }

    /// Like [`Self::time`] for tway, which must not fail.
    pub fn time_tway(&self, arguments: &[&str]) -> Result<Usage> {
        let usage = self.time(
            &self.tway,
            &[&["--data", &*self.data("").to_string_lossy()], arguments].concat(),
            Duration::from_secs(1500),
        )?;
        usage.ok_or_else(|| anyhow::anyhow!("tway {} failed", arguments.join(" ")))
    }

    /// The rows of a suite in the scratch folder, which must be complete. `header` is put before a file that has none.
    pub fn confirmed_rows(&self, file: &str, header: &str, loaded: &LoadedModel, strength: usize) -> Result<usize> {
        Ok(self.confirmed(file, header, loaded, strength)?.rows)
    }

    /// The same, with all that the checker finds. The file may be past the limit that holds for users' files.
    pub fn confirmed(&self, file: &str, header: &str, loaded: &LoadedModel, strength: usize) -> Result<Coverage> {
        let mut text = format!("{header}\n");
        File::open(self.file(file))?.read_to_string(&mut text)?;
        let suite = suite::parse(Source { name: file.into(), text }, &loaded.model)?;
        let constraints = loaded.compile()?;
        let coverage = CoverageGoal::new(&loaded.model, &constraints, strength)?.measure(&suite)?;
        ensure!(coverage.is_complete(), "the suite is not complete");
        Ok(coverage)
    }
}
