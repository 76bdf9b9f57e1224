//! Studies: running them, trying them first, joining their shards and reporting on them.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use tway_experiments::results::{self, Results, Status};
pub use tway_experiments::results::{Filter, Replay, Shard, replay};
use tway_experiments::study::{Finished, Forecast, Plan};
pub use tway_experiments::study::{JobArray, Options as RunOptions, Progress, Study, serve_if_asked};
use tway_formats::words::{count, counted, duration, list};
use tway_report::Table;

use crate::report_folder::publish;
pub use crate::report_folder::{Published, compare, report};
use crate::{Options, Result};

/// Of the files that a contestant depends on, this many are named.
const MAX_FILES_NAMED: usize = 8;

/// A study whose models have been read, ready to be tried or run.
///
/// A study that isolates its runs, or has an outside tool, starts copies of your own program. Your `main` must then first call
/// [`serve_if_asked`].
pub struct Prepared<'a>(Plan<'a>);

/// What a run of a study did and found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// Each finding, as a sentence.
    pub findings: Vec<String>,
    /// The runs that were done now.
    pub generated: usize,
    /// The stored suites that were measured again.
    pub measured_again: usize,
    /// The stored runs that were used as they are.
    pub reused: usize,
    /// Where the CPU time went.
    pub cpu_s: CpuSeconds,
    /// The report. A shard has none.
    #[serde(skip)]
    pub page: Option<PathBuf>,
    /// Whether none of tway's own generators crashed or gave a wrong suite.
    #[serde(skip)]
    pub is_sound: bool,
}

/// CPU time, in seconds.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct CpuSeconds {
    /// In the contestants.
    pub generating: f64,
    /// In checking and scoring their suites.
    pub measuring: f64,
    /// In this process so far, in all.
    pub this_process: f64,
}

/// How the contestants did when they were tried, and how long the study will take.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// One for each contestant.
    pub contestants: Vec<ContestantEstimate>,
    /// The number of runs in the study.
    pub runs: usize,
    /// Their time on one core.
    pub core_seconds: f64,
    /// Their time on all the cores that the study will use.
    pub seconds: f64,
    /// The repeats that could show a difference, if the study has too few.
    pub repeats_needed: Option<usize>,
    /// Whether every contestant gave a good suite, and none a wrong one.
    #[serde(skip)]
    pub all_work: bool,
    #[serde(skip)]
    cores: usize,
}

/// How one contestant did when it was tried.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ContestantEstimate {
    /// Its name.
    pub name: String,
    /// `ok`, `not tried`, or the status of its first run that failed.
    pub status: &'static str,
    /// Why that run failed.
    pub why: Option<String>,
    /// The number of cases on which it was tried.
    pub tried: usize,
    /// The number whose time is extrapolated.
    pub extrapolated: usize,
    /// Its runs in the study.
    pub runs: usize,
    /// Their time on one core.
    pub seconds: f64,
    #[serde(skip)]
    notes: Vec<String>,
}

impl<'a> Prepared<'a> {
    /// Reads and compiles the study's models.
    pub fn new(study: &'a Study, options: &Options) -> Result<Self> {
        if options.reading != crate::Reading::default() {
            return Err(crate::Error::StudyReading);
        }
        Ok(Self(Plan::new(study, options.data.as_deref(), options.memory)?))
    }

    /// Doubts about the study, each ready to print.
    pub fn warnings(&self) -> Vec<String> {
        Vec::from_iter(self.0.too_few_repeats().map(|shortfall| format!("warning: {shortfall}")))
    }

    /// Runs the study, or carries on with it, and writes its raw results and its report into a folder.
    pub fn run(self, out: &Path, options: RunOptions, progress: &dyn Progress) -> Result<Outcome> {
        let shard = options.shard;
        let Finished { folder, results, work } = self.0.run(out, options, progress)?;
        let (findings, page) = match shard {
            Some(shard) => {
                let runs = counted(results.tables.runs.len(), "run");
                (vec![format!("Shard {shard} has its {runs}; `tway study merge` joins the shards.")], None)
            }
            None => {
                let published = publish(&results, folder.path(), true)?;
                (published.findings, Some(published.page))
            }
        };
        Ok(Outcome {
            findings,
            generated: work.generated,
            measured_again: work.measured_again,
            reused: work.reused,
            cpu_s: CpuSeconds {
                generating: work.generating.as_secs_f64(),
                measuring: work.measuring.as_secs_f64(),
                this_process: cpu_time::ProcessTime::now().as_duration().as_secs_f64(),
            },
            page,
            is_sound: is_sound(&results),
        })
    }

    /// The shell script that runs the study as a Slurm job array.
    pub fn slurm_script(&self, array: &JobArray) -> Result<String> {
        Ok(array.script(&self.0)?)
    }

    /// Tries each contestant. After about `time` it tries no further models, and extrapolates.
    pub fn estimate(&self, time: Duration) -> Result<Estimate> {
        let forecasts = self.0.forecast(time)?;
        let runs: usize = forecasts.iter().map(|forecast| forecast.runs).sum();
        let core_seconds = forecasts.iter().fold(0.0, |seconds, forecast| seconds + forecast.seconds);
        let cores = self.0.workers();
        Ok(Estimate {
            contestants: forecasts.iter().map(ContestantEstimate::new).collect(),
            runs,
            core_seconds,
            seconds: core_seconds / cores.min(runs.max(1)) as f64,
            repeats_needed: self.0.too_few_repeats().map(|shortfall| shortfall.needed),
            all_work: forecasts.iter().all(Forecast::works),
            cores,
        })
    }
}

/// Joins the folders of a study's shards into `out`, and writes the report there. `on_wait` hears if another program is
/// writing to that folder. Returns the report, and whether the results are [sound](Outcome::is_sound).
pub fn merge(shards: &[PathBuf], out: &Path, on_wait: fn()) -> Result<(Published, bool)> {
    let (folder, results) = results::merge(shards, out, on_wait)?;
    Ok((publish(&results, folder.path(), true)?, is_sound(&results)))
}

/// A limit that was reached is a result, and so is whatever another tool does. A wrong suite or a crash of ours is not.
fn is_sound(Results { manifest, tables }: &Results) -> bool {
    let is_tool = |name: &str| {
        manifest.contestants.iter().any(|contestant| contestant.name == name && contestant.command.is_some())
    };
    tables.runs.iter().all(|run| !matches!(run.status, Status::Invalid | Status::Crashed) || is_tool(&run.algorithm))
}

impl ContestantEstimate {
    fn new(forecast: &Forecast) -> Self {
        let Forecast { contestant, files, tried, untried, runs, seconds } = forecast;
        let failure = forecast.first_failure();
        let mut notes = Vec::from_iter(
            failure.map(|run| format!("{contestant} on {} at t={}: {}", run.model, run.strength, run.recipe)),
        );
        if !files.is_empty() {
            let names = files
                .iter()
                .take(MAX_FILES_NAMED)
                .map(|path| path.file_name().unwrap_or_default().display().to_string());
            let more = (files.len() > MAX_FILES_NAMED).then(|| format!("{} more", files.len() - MAX_FILES_NAMED));
            notes.push(format!("{contestant} is run again after a change to {}", list(names.chain(more))));
        }
        Self {
            name: contestant.clone(),
            status: failure.map_or(if *runs == 0 { "not tried" } else { "ok" }, |run| run.status.name()),
            why: failure.map(|run| run.recipe.clone()),
            tried: tried.len(),
            extrapolated: *untried,
            runs: *runs,
            seconds: *seconds,
            notes,
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.findings.join("\n"))
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut table = Table::new(["<Contestant", "<Status", "Tried", "Extrapolated", "Runs", "Time"]);
        for ContestantEstimate { name, status, tried, extrapolated, runs, seconds, .. } in &self.contestants {
            table.push([
                name.clone(),
                status.to_string(),
                count(tried),
                count(extrapolated),
                count(runs),
                duration(*seconds),
            ]);
        }
        writeln!(out, "{table}")?;
        for note in self.contestants.iter().flat_map(|contestant| &contestant.notes) {
            writeln!(out, "{note}")?;
        }
        let on_all = format!("{} on {}", duration(self.seconds), counted(self.cores, "core"));
        let on_one =
            if self.cores > 1 { format!(", or {} on one", duration(self.core_seconds)) } else { String::new() };
        write!(out, "{} will take about {on_all}{on_one}.", counted(self.runs, "run"))
    }
}
