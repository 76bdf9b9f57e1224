//! `tway pict`: PICT's options, output and exit codes.

use std::fmt::Display;
use std::path::Path;
use std::process::ExitCode;
use std::time::{Instant, SystemTime};

use tway::algorithms::Error as EngineError;
use tway::formats::pict::{Options, Refusal};
use tway::formats::suite;
use tway::{Error, Format, Model};

use crate::common::{say, say_all, to_stdout};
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
            Error::Generation(EngineError::Memory { .. }) => Self::Memory,
            Error::Generation(EngineError::Strength { .. }) => Self::Model,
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
    let started = Instant::now();
    let model = Model::open_as_pict(path, options.syntax).map_err(|refusal| match refusal {
        Refusal::Declarations(error @ tway::formats::Error::Invalid { .. }) => {
            Code::Model.after(format!("{error}\nnote: `tway generate` also reads other formats"))
        }
        Refusal::Declarations(error) => Code::Model.after(error),
        Refusal::Rules(error) => Code::Rules.after(error),
    })?;
    say_all(model.warnings());
    for (parameter, value) in model.dead_values() {
        say(format!("warning: the rules allow no row with {parameter} = {value}"));
    }
    let seed_rows = options.seed_rows.as_ref().map(|path| model.read_earlier_suite(path)).transpose();
    let seed_rows = seed_rows.map_err(|error| Code::SeedRows.after(error))?;
    let strength = options.strength(model.definition());
    let bar = GeneratorBar::new();
    let mut run = model.generate().strength(strength).monitor(&bar);
    if let Some(rows) = &seed_rows {
        say_all(rows.warnings());
        run = run.extend(rows);
    }
    if let Some(seed) = options.seed {
        let seed = seed.unwrap_or_else(|| SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_millis() as u16));
        say(format!("Used seed: {seed}"));
        run = run.seed(seed.into());
    }
    let suite = run.run().map_err(Code::of)?;

    let written = if options.shows_statistics {
        let tuples = model.coverage(&suite, strength).map_err(Code::of)?.tuples;
        let seconds = started.elapsed().as_secs();
        let time = format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
        to_stdout(|out| {
            writeln!(out, "Combinations:   {tuples}\nGenerated tests:{}\nGeneration time:{time}", suite.len())
        })
    } else if options.is_json {
        to_stdout(|out| suite::write_as_pict_json(out, &suite.table_as_pict()))
    } else {
        to_stdout(|out| suite::write(out, &suite.table_as_pict(), Format::Tsv))
    };
    written.map_err(|error| Code::Generation.after(error))
}
