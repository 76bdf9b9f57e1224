//! `tway study`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::{Args, Subcommand};
use serde_json::json;
use tway::experiments::results::{self, Results, Shard, Status};
use tway::experiments::study::{self, Finished, Forecast, JobArray, Options, Plan, Work};
use tway::formats::output::write_file;
use tway::formats::words::{count, counted, duration, list};
use tway::output::check_outputs;
use tway::report::Table;

use super::report::publish;
use crate::common::{Outcome, Shared, answer, positive, print, say, to_stdout};
use crate::output::SuiteOutput;
use crate::progress::{StudyBar, say_waiting, waiting};

#[derive(Subcommand)]
pub enum Study {
    /// Run a study, or carry on with it, and write its raw results and report
    Run(Run),
    /// Try each contestant, and estimate how long the study will take
    Check(Check),
    /// Join the folders of a study's shards
    Merge(Merge),
    /// Give back the suite of one run
    Replay(Replay),
    /// Write the script that runs a study as a Slurm job array
    Slurm(Slurm),
}

impl Study {
    pub fn run(self, shared: &Shared) -> Result<Outcome> {
        match self {
            Self::Run(command) => command.run(shared),
            Self::Check(command) => command.run(shared),
            Self::Merge(command) => command.run(),
            Self::Replay(command) => command.run(),
            Self::Slurm(command) => command.run(shared),
        }
    }
}

#[derive(Args)]
pub struct File {
    /// A TOML file, or a bundled study; `tway datasets list` names those
    study: String,
}

impl File {
    fn with_plan<T>(&self, shared: &Shared, job: impl FnOnce(&study::Study, Plan) -> Result<T>) -> Result<T> {
        let study = study::Study::load(&self.study, &[])?;
        let plan =
            waiting("preparing the models", || Plan::new(&study, shared.data.as_deref(), shared.options().memory))?;
        if let Some(shortfall) = plan.too_few_repeats() {
            say(format!("warning: {shortfall}"));
        }
        job(&study, plan)
    }
}

/// A limit that was reached is a result, and so is whatever another tool does. A wrong suite or a crash of ours is not.
fn is_sound(Results { manifest, tables }: &Results) -> Outcome {
    let is_tool = |name: &str| manifest.contestants.iter().any(|one| one.name == name && one.command.is_some());
    tables
        .runs
        .iter()
        .all(|run| !matches!(run.status, Status::Invalid | Status::Crashed) || is_tool(&run.algorithm))
        .into()
}

#[derive(Args)]
#[command(
    after_help = "Examples:\n  tway study run pairwise-vs-random --out out\n  tway study run my-study.toml --out part-2 --shard 2/8 --data data"
)]
pub struct Run {
    #[command(flatten)]
    file: File,
    /// The folder for the results: new, empty, or holding this study's
    #[arg(long, value_name = "DIR", default_value = "out")]
    out: PathBuf,
    /// Do only the Ith of N parts, for `tway study merge`
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Do again the stored runs that failed, as after mending a tool's set-up
    #[arg(long)]
    retry_failed: bool,
    /// Print one JSON object: the findings, the runs done and reused, and where the CPU time went
    #[arg(long)]
    json: bool,
}

impl Run {
    fn run(self, shared: &Shared) -> Result<Outcome> {
        let options = Options { shard: self.shard, retry_failed: self.retry_failed };
        let Finished { folder, results, work } =
            self.file.with_plan(shared, |_, plan| Ok(plan.run(&self.out, options, &StudyBar::new())?))?;
        let Work { generated, measured_again, reused, .. } = work;
        if measured_again + reused > 0 {
            say(format!(
                "{} done, {} reused, {} measured again from stored suites",
                counted(generated, "run"),
                count(reused),
                count(measured_again)
            ));
        }
        let findings = match self.shard {
            Some(shard) => vec![format!(
                "Shard {shard} has its {}; `tway study merge` joins the shards.",
                counted(results.tables.runs.len(), "run")
            )],
            None => publish(&results, folder.path(), true)?,
        };
        let cpu = json!({
            "generating": work.generating.as_secs_f64(),
            "measuring": work.measuring.as_secs_f64(),
            "this_process": cpu_time::ProcessTime::now().as_duration().as_secs_f64(),
        });
        let object = json!({ "findings": findings, "generated": generated, "measured_again": measured_again, "reused": reused, "cpu_s": cpu });
        answer(self.json, &object, findings.join("\n"))?;
        Ok(is_sound(&results))
    }
}

#[derive(Args)]
#[command(
    after_help = "Exits with 1 if a contestant gives a wrong suite, or no good one.\n\nExample:\n  tway study check my-study.toml"
)]
pub struct Check {
    #[command(flatten)]
    file: File,
    /// Try no further models after about this long, and extrapolate
    #[arg(long, value_name = "SECONDS", default_value_t = 30.0, value_parser = positive)]
    time: f64,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Check {
    fn run(self, shared: &Shared) -> Result<Outcome> {
        let (forecasts, workers, shortfall) = self.file.with_plan(shared, |_, plan| {
            Ok((
                waiting("trying the contestants", || plan.forecast(Duration::from_secs_f64(self.time)))?,
                plan.workers(),
                plan.too_few_repeats(),
            ))
        })?;
        let (mut table, mut objects, mut notes) = (
            Table::new(["<Contestant", "<Status", "Tried", "Extrapolated", "Runs", "Time"]),
            Vec::new(),
            String::new(),
        );
        for forecast @ Forecast { contestant, files, tried, untried, runs, seconds } in &forecasts {
            let failure = forecast.first_failure();
            let status = failure.map_or(if *runs == 0 { "not tried" } else { "ok" }, |run| run.status.name());
            table.push([
                contestant.clone(),
                status.into(),
                count(tried.len()),
                count(untried),
                count(runs),
                duration(*seconds),
            ]);
            notes.extend(
                failure.map(|run| format!("{contestant} on {} at t={}: {}\n", run.model, run.strength, run.recipe)),
            );
            let names = files.iter().take(8).map(|path| path.file_name().unwrap_or_default().display().to_string());
            let more = files.len().checked_sub(9).map(|more| format!("{} more", more + 1));
            notes.extend(
                (!files.is_empty())
                    .then(|| format!("{contestant} is run again after a change to {}\n", list(names.chain(more)))),
            );
            let why = failure.map(|run| &run.recipe);
            objects.push(json!({ "name": contestant, "status": status, "why": why, "tried": tried.len(), "extrapolated": untried, "runs": runs, "seconds": seconds }));
        }
        let (runs, seconds) =
            forecasts.iter().fold((0, 0.0), |(runs, seconds), one| (runs + one.runs, seconds + one.seconds));
        let wall = seconds / workers.min(runs.max(1)) as f64;
        let total = format!(
            "{} will take about {} on {}, or {} on one.",
            counted(runs, "run"),
            duration(wall),
            counted(workers, "core"),
            duration(seconds)
        );
        answer(
            self.json,
            &json!({ "contestants": objects, "runs": runs, "core_seconds": seconds, "seconds": wall, "repeats_needed": shortfall.map(|shortfall| shortfall.needed) }),
            format!("{table}\n{notes}{total}"),
        )?;
        Ok(forecasts.iter().all(Forecast::works).into())
    }
}

#[derive(Args)]
#[command(after_help = "Example:\n  tway study merge part-* --out out")]
pub struct Merge {
    /// Every shard's folder
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// The folder for the results: new, empty, or holding this study's
    #[arg(long, value_name = "DIR", default_value = "out")]
    out: PathBuf,
}

impl Merge {
    fn run(self) -> Result<Outcome> {
        let (folder, results) = results::merge(&self.folders, &self.out, say_waiting)?;
        print(publish(&results, folder.path(), true)?.join("\n"))?;
        Ok(is_sound(&results))
    }
}

#[derive(Args)]
#[command(after_help = "Example:\n  tway study replay out r5d1c0e6b2a9f37 -o suite.xlsx")]
pub struct Replay {
    /// A folder of results
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// A name from the first column of its runs.csv
    run: String,
    /// Give an outside tool's own bytes instead
    #[arg(long, conflicts_with_all = ["errors", "format"])]
    printed: bool,
    /// Give the run's error output instead
    #[arg(long, conflicts_with = "format")]
    errors: bool,
    #[command(flatten)]
    output: SuiteOutput,
}

impl Replay {
    fn run(self) -> Result<Outcome> {
        let stored: Vec<PathBuf> =
            self.folder.read_dir().into_iter().flatten().flatten().map(|file| file.path()).collect();
        check_outputs(self.output.path(), stored.iter().filter(|path| results::is_raw(path)))?;
        let results::Replay { run, suite, printed, errors } = results::replay(&self.folder, &self.run)?;
        say(format!(
            "{} on {} at t={}, repeat {}: {}; {}",
            run.algorithm,
            run.model,
            run.strength,
            run.repeat,
            run.status.name(),
            run.recipe
        ));
        if self.printed || self.errors {
            let bytes = if self.printed { printed } else { errors };
            match self.output.path() {
                Some(path) => write_file(path, |out| out.write_all(&bytes))?,
                None => to_stdout(|out| out.write_all(&bytes))?,
            }
        } else if let Some(suite) = suite {
            self.output.write(&suite)?;
        } else {
            say("this run gave no suite; --printed and --errors show what it wrote");
            return Ok(Outcome::DidNotHold);
        }
        Ok(Outcome::Held)
    }
}

#[derive(Args)]
#[command(
    after_help = "Example:\n  tway study slurm my-study.toml --shards 20 --out out -- --time=4:00:00 > job.sh\n  sbatch --wait job.sh; sh job.sh merge"
)]
pub struct Slurm {
    #[command(flatten)]
    file: File,
    /// The parts of the study
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=Shard::MAX as i64))]
    shards: u32,
    /// The most tasks that an array may have on this cluster. With more shards, each task does several
    #[arg(long, value_name = "N", default_value_t = NonZeroUsize::new(JobArray::USUAL_TASKS).expect("it is above 0"))]
    tasks: NonZeroUsize,
    /// The cores of each task
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1024))]
    cpus: u16,
    /// The folder for the merged results. The shards go in DIR-shards
    #[arg(long, value_name = "DIR", default_value = "out")]
    out: PathBuf,
    /// More options for sbatch
    #[arg(last = true, value_name = "OPTION")]
    options: Vec<String>,
}

impl Slurm {
    fn run(self, shared: &Shared) -> Result<Outcome> {
        if self.file.study == "-" {
            bail!("the job reads the study again, so it must be a file");
        }
        let memory = shared.options().memory;
        let most = self
            .file
            .with_plan(shared, |study, _| Ok(study.contestants.iter().map(|one| one.memory.unwrap_or(memory)).max()))?;
        let text = |path: &PathBuf| path.to_str().map(String::from).context("a path is not valid Unicode");
        let mut program = vec![text(&std::env::current_exe()?)?, format!("--memory={memory}")];
        program.extend(shared.data.as_ref().map(text).transpose()?.map(|data| format!("--data={data}")));
        let array = JobArray {
            program,
            study: self.file.study,
            out: self.out,
            folder: std::env::current_dir()?,
            shards: self.shards as usize,
            most_tasks: self.tasks.get(),
            cpus: self.cpus.into(),
            // The harness needs room beside its trials.
            memory_bytes: most.unwrap_or(memory).saturating_mul(self.cpus.into()).saturating_add(1 << 30),
            options: self.options,
        };
        print(array.script()?)
    }
}
