//! Options and output that several commands share.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use tway_algorithms::constraints::Constraints;
use tway_algorithms::generators::Settings;
use tway_algorithms::{Cell, Model};
use tway_datasets::{BestKnown, Locator};
use tway_formats::LoadedModel;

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
    /// Refuse a run estimated to need more than this, such as 512MiB [default: 4GiB]
    #[arg(long, global = true, value_name = "SIZE", value_parser = |text: &str| parse_size::Config::new().with_binary().parse_size(text))]
    pub memory: Option<u64>,
    /// Ask for no coverage of the variables that a DIMACS model marks as auxiliary
    #[arg(long, global = true)]
    skip_auxiliary: bool,
}

impl Shared {
    pub fn locator(&self) -> Locator {
        Locator { base: PathBuf::new(), data: self.data.clone(), skips_auxiliary: self.skip_auxiliary }
    }

    pub fn read(&self, name: &str) -> Result<LoadedModel> {
        let loaded = self.locator().load(name)?;
        loaded.warnings.iter().for_each(say);
        Ok(loaded)
    }

    pub fn load(&self, name: &str) -> Result<(LoadedModel, Constraints)> {
        let loaded = self.read(name)?;
        let constraints = loaded.compile()?;
        Ok((loaded, constraints))
    }

    pub fn best_known(&self, model: &Model, strength: usize) -> Result<Option<BestKnown>> {
        Ok(tway_datasets::best_known(model, strength, self.data.as_deref())?)
    }

    pub fn settings(&self) -> Settings {
        Settings { memory: self.memory.unwrap_or(Settings::DEFAULT_MEMORY), ..Settings::default() }
    }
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
pub fn answer(as_json: bool, object: serde_json::Value, text: impl std::fmt::Display) -> Result<Outcome> {
    to_stdout(
        |out| if as_json { writeln!(out, "{object:#}") } else { writeln!(out, "{}", text.to_string().trim_end()) },
    )?;
    Ok(Outcome::Held)
}

/// A line on standard error. Nothing can be done if that is closed.
pub fn say(line: impl std::fmt::Display) {
    _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

/// The parameter and the value, which is marked if it is negative.
pub fn names(model: &Model, cell: Cell) -> (&str, String) {
    let (parameter, value) = (&model.parameters[cell.column], model.value(cell));
    (&parameter.name, format!("{}{}", if value.is_negative { "~" } else { "" }, value.name))
}

/// Row numbers as people count them, from 1 below the header.
pub fn row_numbers(rows: &[usize]) -> String {
    let shown: Vec<String> = rows.iter().take(20).map(|row| (row + 1).to_string()).collect();
    format!(
        "row{} {}{}",
        if rows.len() == 1 { "" } else { "s" },
        shown.join(", "),
        if rows.len() > shown.len() { ", …" } else { "" }
    )
}

/// A float that holds a whole number, as a JSON integer where it is exactly one.
pub fn whole(number: f64) -> serde_json::Value {
    if number < 9e15 { (number as u64).into() } else { number.into() }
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
