//! `tway run`.

mod outcomes;
mod summary;

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Args;
use outcomes::OutcomeFile;
use signal_hook::consts::TERM_SIGNALS;
use tway_algorithms::constraints::Constraints;
use tway_algorithms::coverage::Checker;
use tway_algorithms::generators::{Algorithm, Kind, Settings};
use tway_algorithms::{Model, Problem, seed};
use tway_formats::output::write_file;
use tway_formats::suite::{Column, Sheet};
use tway_runner::execution::{self, Campaign, Invocation, Log, OutcomeTable, Program, Record, Row, junit};

use crate::common::{Outcome, Shared, answer, positive, row_numbers, say};
use crate::output::{Exact, check_outputs};
use crate::search::algorithm_parser;

/// Each seed already gives other rows, so little is spent on steering away from earlier ones.
const NOVELTY_EFFORT: u64 = 20;

#[derive(Args)]
#[command(
    after_help = "In COMMAND, {Name} stands for a value, and {Name?} leaves the argument out if the value is empty. Each value is\n\
                        also in the variable TWAY_NAME. There is no shell. Exits with 1 if a row fails or is flaky.\n\n\
                        Examples:\n  tway run model.pict -- ./test.sh {Browser} --size={Size}\n  \
                        tway run model.toml --campaign --junit junit.xml --outcomes outcomes.tsv -- ./test.sh"
)]
pub struct Run {
    /// A file, a catalogue name, a public model, or a shape such as "3^4 2^5"
    model: String,
    /// The strength of the first suite [default: 2]
    #[arg(short = 't', long, value_name = "N")]
    strength: Option<usize>,
    /// Run fresh suites until one shows no new failure, and then do the same at each higher strength
    #[arg(long)]
    campaign: bool,
    /// The campaign's last strength
    #[arg(long, value_name = "N", default_value_t = 3, requires = "campaign")]
    up_to: usize,
    /// Run at most this many different rows [default: the first suite and 10,000 more]
    #[arg(long, value_name = "ROWS")]
    budget: Option<std::num::NonZeroUsize>,
    /// Run this suite first, in place of a generated one
    #[arg(long, value_name = "SUITE")]
    suite: Option<PathBuf>,
    /// Run no further rows to find the causes of failures
    #[arg(long, conflicts_with = "campaign")]
    no_isolate: bool,
    /// Run a failing row again up to this often. If it then passes, it is flaky
    #[arg(long, value_name = "N", default_value_t = 2)]
    retries: u8,
    /// A row fails if it takes longer
    #[arg(long, value_name = "SECONDS", default_value_t = 60.0, value_parser = positive)]
    timeout: f64,
    /// Rows to run at once [default: the number of cores]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    jobs: Option<u16>,
    /// Set a further variable, as in LC_ALL={Locale}. May be given several times
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    env: Vec<(String, String)>,
    /// Each seed gives other rows
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    /// The generator
    #[arg(short, long, default_value = "auto", value_name = "NAME", value_parser = algorithm_parser(|algorithm| algorithm.kind == Kind::Covering))]
    algorithm: Algorithm,
    /// Write the table of outcomes to this TSV, CSV or xlsx file, as the rows end
    #[arg(short = 'o', long, value_name = "FILE")]
    outcomes: Option<PathBuf>,
    #[command(flatten)]
    exact: Exact,
    /// Write JUnit XML to this file
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Print one JSON object, in place of the table
    #[arg(long)]
    json: bool,
    /// The program and its arguments
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<String>,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .filter(|parts| !parts.0.is_empty())
        .map(|(name, value)| (name.into(), value.into()))
        .ok_or("give NAME=VALUE")
}

impl Run {
    pub fn run(self, shared: &Shared) -> Result<Outcome> {
        let (loaded, constraints) = shared.load(&self.model)?;
        let (model, outputs) = (&loaded.model, [self.outcomes.as_deref(), self.junit.as_deref()]);
        let scripts: Vec<PathBuf> = self.command.iter().map(Into::into).collect();
        for folder in
            outputs.iter().flatten().filter_map(|path| path.parent()).filter(|folder| *folder != Path::new(""))
        {
            tway_formats::output::create_folder(folder)?;
        }
        check_outputs(&outputs, Some(&loaded), self.suite.iter().chain(&scripts))?;
        let file = self.outcomes.as_deref().map(|path| OutcomeFile::new(path, model, &self.exact)).transpose()?;
        let (words, environment, timeout) =
            (self.command.clone(), self.env.clone(), Duration::from_secs_f64(self.timeout));
        let mut program =
            Program::new(model, Invocation { words, environment, timeout, memory: shared.memory.unwrap_or(u64::MAX) })?;
        let (given, others) =
            self.suite.as_ref().map(|path| self.given(path, model, &constraints)).transpose()?.unzip();
        // Only the suite's own rows then have an expected result, so no other row can be judged.
        let is_confined = program.expect(given.as_deref().unwrap_or_default(), &others.unwrap_or_default())?;
        ensure!(
            !(is_confined && self.campaign),
            "a campaign runs new rows, and only the suite has expected results; state them in the model"
        );

        let log = Mutex::new(Log::default());
        let shown = Mutex::new(OutcomeTable::new(std::io::stdout(), b'\t'));
        let on_record = |record: &Record| {
            if !self.json {
                _ = shown.lock().expect("nothing panics under this lock").push(model, record, None);
            }
            file.as_ref().map_or(Ok(()), |file| Ok(file.push(record)?))
        };
        let campaign = Campaign {
            model,
            subject: &program,
            algorithm: self.algorithm,
            settings: Settings { seed: self.seed, steering_effort: NOVELTY_EFFORT, ..shared.settings() },
            strength: model.strength_or_default(self.strength),
            last_strength: self.campaign.then_some(self.up_to),
            given,
            isolates: !self.no_isolate && !is_confined,
            retries: self.retries.into(),
            budget: self.budget.map(Into::into),
            jobs: self.jobs.map_or_else(rayon::current_num_threads, Into::into),
            log: &log,
            on_record: &on_record,
        };
        static SIGNAL: AtomicUsize = AtomicUsize::new(0);
        TERM_SIGNALS
            .iter()
            .try_for_each(|&signal| signal_hook::flag::register_usize(signal, &SIGNAL, signal as usize).map(drop))?;
        let finish = |log: &Log, is_whole| self.finish(model, &program, log, file.as_ref(), is_whole);
        let ended = std::thread::scope(|scope| {
            let running = scope.spawn(|| campaign.run());
            while !running.is_finished() {
                if let signal @ 1.. = SIGNAL.load(Ordering::Relaxed) {
                    // Holding the log stops the campaign, and exiting ends the rows that are running.
                    let log = log.lock().expect("nothing panics under this lock");
                    _ = finish(&log, false).inspect_err(|error| say(format!("error: {error}")));
                    std::process::exit(128 + signal as i32);
                }
                if let Some(file) = &file {
                    file.save_if_due(&log);
                }
                std::thread::sleep(Duration::from_millis(2));
            }
            running.join().expect("the campaign does not panic")
        });
        let log = log.lock().expect("nothing panics under this lock");
        if ended.is_ok() || !log.records.is_empty() {
            finish(&log, ended.is_ok())?;
        }
        ended?;
        let is_clean = [execution::Outcome::Fail, execution::Outcome::Flaky]
            .iter()
            .all(|&outcome| log.with(outcome).next().is_none());
        // The budget may end a campaign, but a first suite that it cuts short has not passed.
        Ok((is_clean && !(log.is_out_of_budget && log.rounds.len() == 1)).into())
    }

    fn given(&self, path: &Path, model: &Model, constraints: &Constraints) -> Result<(Vec<Row>, Vec<Column>)> {
        let Sheet { suite: mut rows, texts, others, .. } = Sheet::read(path, model)?;
        let invalid = Checker::new(model, constraints).invalid_rows(&rows);
        ensure!(
            invalid.is_empty(),
            "the rules forbid {} of {}, so nothing was run",
            row_numbers(&invalid),
            path.display()
        );
        Problem::lower(model, constraints, 1)?.fill(&mut rows, &mut seed::rng(self.seed));
        Ok((rows.rows().zip(texts).map(|(cells, texts)| Row { cells: cells.into(), texts }).collect(), others))
    }

    fn finish(
        &self,
        model: &Model,
        program: &Program,
        log: &Log,
        file: Option<&OutcomeFile>,
        is_whole: bool,
    ) -> Result<()> {
        if let Some(file) = file {
            file.save(log)?;
        }
        if let Some(path) = &self.junit {
            write_file(path, |out| junit(out, &self.model, model, log))?;
        }
        say(summary::text(model, program, log, is_whole));
        if self.json {
            answer(true, summary::object(model, log, is_whole)?, "")?;
        }
        Ok(())
    }
}
