//! Options and output that several commands share.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::Serialize;
use tway::{Features, Model, Options, Reading, Suite};

use crate::progress::waiting;

/// When the command began.
pub static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);

pub enum Outcome {
    Held,
    /// A check that was asked for failed: exit code 1.
    DidNotHold,
}

impl From<bool> for Outcome {
    fn from(held: bool) -> Self {
        if held { Self::Held } else { Self::DidNotHold }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Shared {
    /// The folder of public data sets
    #[arg(long, global = true, env = "TWAY_DATA", value_name = "DIR")]
    pub data: Option<PathBuf>,
    /// Threads to use; results are the same with any number [default: all]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Refuse a job that needs more than this, such as 512MiB [default: 4GiB, by estimate alone]
    #[arg(long, global = true, value_name = "SIZE", value_parser = |text: &str| parse_size::Config::new().with_binary().parse_size(text))]
    pub memory: Option<u64>,
    /// The features of a product line that need coverage [default: concrete; for DIMACS, all]
    #[arg(long, global = true, value_name = "WHICH", value_parser = one_of(&Features::ALL))]
    features: Option<Features>,
    /// Ask for no coverage of a DIMACS model's auxiliary variables, as --features concrete does
    #[arg(long, global = true, conflicts_with = "features")]
    skip_auxiliary: bool,
    /// Read a DIMACS model even if its header has the wrong number of clauses
    #[arg(long, global = true)]
    ignore_clause_count: bool,
    /// Read a suite's parameter or value OLD as the model's NEW. May be given several times
    #[arg(long, global = true, value_name = "OLD=NEW", value_parser = assignment)]
    rename: Vec<(String, String)>,
}

impl Shared {
    pub fn options(&self) -> Options {
        Options {
            data: self.data.clone(),
            reading: Reading {
                features: self.features.or(self.skip_auxiliary.then_some(Features::Concrete)),
                ignores_clause_count: self.ignore_clause_count,
            },
            memory: self.memory.unwrap_or(Options::default().memory),
            renames: self.rename.clone(),
        }
    }

    pub fn open(&self, name: &str) -> Result<Model> {
        let model = waiting("reading the model", || Model::open_with(name, &self.options()))?;
        say_all(model.warnings());
        Ok(model)
    }
}

/// Reads each file, and prints its warnings.
pub fn read_suites(paths: &[PathBuf], read: impl Fn(&Path) -> tway::Result<Suite>) -> Result<Vec<Suite>> {
    let suites = paths.iter().map(|path| read(path).inspect(|suite| say_all(suite.warnings())));
    Ok(suites.collect::<tway::Result<_>>()?)
}

/// A reader that has gone, such as `head`, has all that it wants. That is no failure, and must not hide one either, so the
/// command goes on to its own exit code.
pub fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

/// Prints the JSON object or the text, whichever was asked for.
pub fn answer(as_json: bool, object: &impl Serialize, text: impl std::fmt::Display) -> Result<Outcome> {
    if !as_json {
        return print(text);
    }
    to_stdout(|out| {
        serde_json::to_writer_pretty(&mut *out, object)?;
        writeln!(out)
    })?;
    Ok(Outcome::Held)
}

pub fn print(text: impl std::fmt::Display) -> Result<Outcome> {
    to_stdout(|out| writeln!(out, "{}", text.to_string().trim_end()))?;
    Ok(Outcome::Held)
}

/// A line on standard error. Nothing can be done if that is closed.
pub fn say(line: impl std::fmt::Display) {
    _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

pub fn say_all(lines: &[String]) {
    lines.iter().for_each(say);
}

/// Reads one of these choices by its name.
pub fn one_of<T: Copy + Send + Sync>(choices: &'static [(T, &'static str)]) -> impl TypedValueParser<Value = T> {
    let named = |name: String| choices.iter().find(|choice| choice.1 == name).expect("clap has checked the name").0;
    PossibleValuesParser::new(choices.iter().map(|choice| choice.1)).map(named)
}

pub fn assignment(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some((name, value)) if !name.is_empty() => Ok((name.into(), value.into())),
        _ => Err("give a name, then `=`, and then its value"),
    }
}

fn number(text: &str, is_allowed: impl Fn(f64) -> bool, rule: &str) -> Result<f64, String> {
    text.parse().ok().filter(|&value: &f64| value.is_finite() && is_allowed(value)).ok_or_else(|| rule.into())
}

pub fn fraction(text: &str) -> Result<f64, String> {
    number(text, |value| value > 1e-100 && value < 1.0, "give a fraction between 0 and 1, such as 0.95")
}

pub fn fraction_or_one(text: &str) -> Result<f64, String> {
    number(text, |value| value > 1e-100 && value <= 1.0, "give a fraction above 0 and at most 1, such as 0.95")
}

pub fn positive(text: &str) -> Result<f64, String> {
    number(text, |value| value > 1e-100 && value < 1e9, "give a number above 0 and below a thousand million")
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    positive(text).map(Duration::from_secs_f64)
}
