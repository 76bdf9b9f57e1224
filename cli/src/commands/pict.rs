//! `tway pict`: PICT's options, output and exit codes.

use std::fmt::Display;
use std::path::Path;
use std::process::ExitCode;
use std::time::{Instant, SystemTime};

use tway_algorithms::Error;
use tway_algorithms::generators::{self, Settings};
use tway_algorithms::goal::{CoverageGoal, SeedRows};
use tway_formats::pict::{self, Options, Refusal};
use tway_formats::{Source, suite};

use crate::common::{names, say, to_stdout};
use crate::earlier::allowed_rows;
use crate::progress::GeneratorBar;

pub const USAGE: &str = "\
Generates a suite as PICT does, with fewer rows. A link to this program that is named `pict` runs this command.

Usage: tway pict MODEL [OPTIONS]

Options:
  /o:N, /o:max  The strength [default: 2]
  /d:C          The separator of values [default: ,]
  /a:C          The separator of aliases [default: |]
  /n:C          The marker of negative values [default: ~]
  /e:FILE       Rows to start from
  /r[:N]        Another suite, from this seed or the clock
  /f:json       Print JSON
  /c            Letter case matters
  /s            Print statistics in place of the rows

Example:
  tway pict model.pict /o:3 /e:committed.tsv";

/// PICT's exit codes.
#[derive(Clone, Copy)]
enum Code {
    Memory = 1,
    Generation = 2,
    Option = 3,
    Model = 4,
    Rules = 5,
    SeedRows = 6,
}

impl Code {
    fn after(self, error: impl Display) -> Self {
        say(format!("error: {error}"));
        self
    }

    fn of(error: Error) -> Self {
        match error {
            Error::Memory { .. } => Self::Memory,
            Error::Strength { .. } => Self::Model,
            _ => Self::Generation,
        }
        .after(error)
    }
}

pub fn run(arguments: &[String]) -> ExitCode {
    let Some((model, options)) =
        arguments.split_first().filter(|(first, _)| !matches!(first.as_str(), "/?" | "-?" | "--help"))
    else {
        _ = to_stdout(|out| writeln!(out, "{USAGE}"));
        return ExitCode::from(if arguments == ["--help"] { 0 } else { Code::Option as u8 });
    };
    let outcome = Options::parse(options).map_err(|message| Code::Option.after(message));
    outcome
        .and_then(|options| generate(Path::new(model), &options))
        .map_or_else(|code| ExitCode::from(code as u8), |()| ExitCode::SUCCESS)
}

fn generate(path: &Path, options: &Options) -> Result<(), Code> {
    let (started, source) = (Instant::now(), Source::read(path).map_err(|error| Code::Model.after(error))?);
    let loaded = pict::read(source, options.syntax).map_err(|refusal| match refusal {
        Refusal::Declarations(error) => {
            Code::Model.after(format!("{error}\nnote: `tway generate` also reads other formats"))
        }
        Refusal::Rules(error) => Code::Rules.after(error),
    })?;
    loaded.warnings.iter().for_each(say);
    let (model, constraints) = (&loaded.model, loaded.compile().map_err(|error| Code::Rules.after(error))?);
    for (parameter, value) in constraints.dead_values().into_iter().map(|cell| names(model, cell)) {
        say(format!("warning: the rules allow no row with {parameter} = {value}"));
    }
    let goal = CoverageGoal::new(model, &constraints, options.strength(model)).map_err(Code::of)?;
    let kept = options
        .seed_rows
        .as_ref()
        .map(|path| allowed_rows(path, model, &constraints, options.syntax).map(|(rows, _)| rows));
    let given =
        SeedRows { kept: kept.transpose().map_err(|error| Code::SeedRows.after(error))?, ..SeedRows::default() };
    let clock = || SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_millis() as u16);
    let seed = options.seed.map(|seed| seed.unwrap_or_else(clock)).inspect(|seed| say(format!("Used seed: {seed}")));
    let settings = Settings { seed: seed.unwrap_or(0).into(), ..Settings::default() };
    let auto = generators::by_name("auto").expect("it is registered");
    let suite = goal.generate(auto, &given, &settings, &GeneratorBar::new()).map_err(Code::of)?.suite;

    let written = if options.shows_statistics {
        let (tuples, seconds) = (goal.measure(&suite).map_err(Code::of)?.tuples, started.elapsed().as_secs());
        let time = format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
        to_stdout(|out| {
            writeln!(out, "Combinations:   {tuples}\nGenerated tests:{}\nGeneration time:{time}", suite.len())
        })
    } else {
        let mut order: Vec<usize> = (0..suite.len()).collect();
        order.sort_by_cached_key(|&row| model.is_negative_row(suite.row(row)));
        to_stdout(|out| suite::write_as_pict(out, model, &suite.select(order), options))
    };
    written.map_err(|error| Code::Generation.after(error))
}
