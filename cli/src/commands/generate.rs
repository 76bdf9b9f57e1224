//! `tway generate` and `tway prioritize`.

use std::num::{NonZeroU16, NonZeroUsize};
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use tway_algorithms::classes::Choice;
use tway_algorithms::coverage::Checker;
use tway_algorithms::generators::{self, Algorithm, Kind, MAX_RUNS, ROW_CAP, Settings, Tuning};
use tway_algorithms::goal::{CoverageGoal, SeedRows};
use tway_algorithms::{Model, Parameter, Suite};
use tway_datasets::catalogue;
use tway_formats::pict::Syntax;
use tway_formats::suite::{self, Earlier};
use tway_formats::words::{count, counted};

use crate::common::{Outcome, Shared, row_numbers, say};
use crate::earlier::{allowed_rows, joined};
use crate::output::{SuiteOutput, check_outputs};
use crate::progress::GeneratorBar;
use crate::search::{self, Search, algorithm_parser};

/// A suite of this many rows may surprise whoever asked for it.
const LARGE: usize = 10_000;

#[derive(Args)]
#[command(
    after_help = "Examples:\n  tway generate font-dialog\n  tway generate model.pict -t 3 --time 10 -o suite.xlsx\n  tway generate model.pict --extend old.csv\n  tway generate L18\n  tway generate model.pict --orthogonal"
)]
pub struct Generate {
    /// A file, a catalogue name, a public model, or a shape such as "3^4 2^5"
    model: String,
    /// Cover every feasible combination of this many parameters' values [default: 2]
    #[arg(short = 't', long, value_name = "N")]
    strength: Option<usize>,
    /// The generator or baseline [default: auto, or oa for an orthogonal array]
    #[arg(short, long, value_name = "NAME", value_parser = algorithm_parser(|_| true))]
    algorithm: Option<Algorithm>,
    /// Demand a true orthogonal array, in which any t parameters show each combination equally often
    #[arg(long, conflicts_with = "extend")]
    orthogonal: bool,
    /// Lay the model on the orthogonal array with this many rows, such as L18
    #[arg(long, value_name = "NAME", value_parser = array_runs, conflicts_with = "extend")]
    array: Option<usize>,
    #[command(flatten)]
    search: Search,
    /// Draw this many rows at random, or stop aetg at this many
    #[arg(long, value_name = "N")]
    rows: Option<NonZeroUsize>,
    /// Candidates for each row of aetg [default: 50]
    #[arg(long, value_name = "N")]
    candidates: Option<NonZeroU16>,
    /// Keep this suite's valid rows, in order, and add to them. May be given several times
    #[arg(long, value_name = "SUITE")]
    extend: Vec<PathBuf>,
    /// Prefer rows, and combinations of t+1 values, that this earlier suite lacks. May be given several times
    #[arg(long, value_name = "SUITE", conflicts_with = "rows")]
    previous: Vec<PathBuf>,
    /// Order the rows so that each prefix covers as much as it can
    #[arg(long, conflicts_with = "extend")]
    prioritize: bool,
    /// What to show for a class of numbers or of text
    #[arg(long, value_enum, default_value = "drawn")]
    members: Members,
    #[command(flatten)]
    output: SuiteOutput,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Members {
    /// A member drawn from the seed, anew for each row
    Drawn,
    /// Always the same member
    Fixed,
    /// The class's name
    Classes,
}

impl Generate {
    pub fn run(self, shared: &Shared) -> Result<Outcome> {
        let (loaded, constraints) = shared.load(&self.model)?;
        // The old suite may have columns and rows that the new one drops.
        let outputs = [self.output.file(), self.search.trace_file()];
        check_outputs(&outputs, Some(&loaded), self.extend.iter().chain(&self.previous))?;
        self.output.check(&loaded.model)?;
        let is_oa = self.algorithm.is_none_or(|algorithm| algorithm.name == "oa");
        let runs = self.array.or(catalogue::runs_of(&loaded.source).filter(|_| is_oa));
        let wants_array = runs.is_some() || self.orthogonal;
        if wants_array && !is_oa {
            bail!("only `oa` builds orthogonal arrays\nhelp: leave out --algorithm");
        }
        let default = || generators::by_name(if wants_array { "oa" } else { "auto" }).expect("both are registered");
        let algorithm = self.algorithm.unwrap_or_else(default);
        if !self.previous.is_empty() && algorithm.kind != Kind::Covering {
            bail!(
                "`{}` cannot steer away from earlier suites\nhelp: --previous goes with a covering algorithm",
                algorithm.name
            );
        }
        if self.rows.is_some() && algorithm.kind != Kind::Sampling && algorithm.name != "aetg" {
            bail!(
                "`{}` chooses its own number of rows\nhelp: --rows goes with `-a random` and its kin, or `-a aetg`",
                algorithm.name
            );
        }
        self.search.check_heeded(algorithm)?;
        if self.candidates.is_some() {
            algorithm.require(Tuning::Candidates, "--candidates")?;
        }
        let model = &loaded.model;
        let strength = model.strength_or_default(self.strength);
        let goal = CoverageGoal::new(model, &constraints, strength)?;
        let mut texts = Vec::new();
        let kept = joined(&self.extend, |path| {
            let (rows, mut own) = allowed_rows(path, model, &constraints, Syntax::default())?;
            texts.append(&mut own);
            Ok(rows)
        })?;
        let previous = joined(&self.previous, |path| {
            let Earlier { suite, warnings, .. } = suite::read_earlier(path, model, Syntax::default())?;
            warnings.iter().for_each(say);
            Ok(Checker::new(model, &constraints).valid_rows(&suite).0)
        })?;
        let given = SeedRows { kept, previous, start: None };
        let settings = Settings {
            rows: self.rows.map(NonZeroUsize::get),
            candidates: self.candidates.map_or(Settings::DEFAULT_CANDIDATES, |count| count.get().into()),
            runs,
            orthogonal: self.orthogonal,
            ..self.search.settings(shared)
        };
        let is_covering = algorithm.kind == Kind::Covering || algorithm.kind == Kind::Sampling && self.rows.is_none();
        let best = shared.best_known(model, strength)?;
        let mut generated = search::run(algorithm, &goal, &given, &settings)?;
        if self.prioritize {
            generated.suite = generated.suite.select(priorities(&goal, &generated.suite, shared)?);
        }
        let texts = match self.members {
            Members::Drawn => model.draw_members(&generated.suite, texts, Choice::Drawn, settings.seed),
            Members::Fixed => model.draw_members(&generated.suite, texts, Choice::Fixed, settings.seed),
            Members::Classes => Vec::new(),
        };
        self.output.write(model, &generated.suite, &texts)?;

        let rows = generated.suite.len();
        let mut summary = counted(rows, "row");
        if let Some(kept) = given.kept.as_ref().map(Suite::len) {
            let which = match rows - kept {
                0 => String::new(),
                1 => format!(": row {rows}"),
                _ => format!(": rows {} to {rows}", kept + 1),
            };
            summary += &format!(" ({} kept, then {} new{which})", count(kept), count(rows - kept));
        }
        if generated.capped {
            summary += &format!(", incomplete at t={strength}");
        } else if is_covering {
            summary += &format!(", complete at t={strength}");
        }
        self.search.report(&summary, model, &generated, best.filter(|_| is_covering && !generated.capped))?;
        if rows == ROW_CAP && generated.capped {
            say(format!("random drawing stops at {} rows", count(ROW_CAP)));
        }
        if is_covering {
            explain_size(model, strength, rows);
        }
        Ok((!generated.capped || self.rows.is_some()).into())
    }
}

/// Says why a large suite is so, if its widest parameters account for nearly all of it.
fn explain_size(model: &Model, strength: usize, rows: usize) {
    let mut widest: Vec<&Parameter> = model.parameters.iter().collect();
    widest.sort_by_key(|parameter| std::cmp::Reverse(parameter.values.len()));
    let sizes = widest[..strength].iter().map(|parameter| parameter.values.len());
    let product = sizes.clone().fold(1, usize::saturating_mul);
    if rows >= LARGE && (rows - rows / 10..=rows).contains(&product) && model.special_duty().is_none() {
        let names: Vec<&str> = widest[..strength].iter().map(|parameter| parameter.name.as_str()).collect();
        let sizes: Vec<String> = sizes.map(count).collect();
        say(format!(
            "note: {} alone have {} combinations, and each needs a row\n\
             help: for fewer rows, lower the strength or list one value of each class",
            names.join(" × "),
            sizes.join(" × ")
        ));
    }
}

fn array_runs(name: &str) -> Result<usize, &'static str> {
    let runs = name.trim_start_matches(['L', 'l']).parse().ok();
    runs.filter(|runs| (1..=MAX_RUNS).contains(runs)).ok_or("give L and a number of rows up to 10 million, such as L18")
}

fn priorities(goal: &CoverageGoal, suite: &Suite, shared: &Shared) -> Result<Vec<usize>> {
    Ok(generators::prioritize(goal.as_one_problem(), suite, &shared.settings(), &GeneratorBar::new())?)
}

#[derive(Args)]
#[command(
    after_help = "Only the model's columns are written.\n\nExample:\n  tway prioritize font-dialog suite.tsv -t 3"
)]
pub struct Prioritize {
    /// A file, a catalogue name, a public model, or a shape such as "3^4 2^5"
    model: String,
    /// A table in TSV, CSV, JSON or xlsx, or - for standard input
    suite: PathBuf,
    /// Order by new tuples of this strength [default: 2]
    #[arg(short = 't', long, value_name = "N")]
    strength: Option<usize>,
    #[command(flatten)]
    output: SuiteOutput,
}

impl Prioritize {
    pub fn run(self, shared: &Shared) -> Result<Outcome> {
        let (loaded, constraints) = shared.load(&self.model)?;
        check_outputs(&[self.output.file()], Some(&loaded), [&self.suite])?;
        self.output.check(&loaded.model)?;
        let model = &loaded.model;
        let strength = model.strength_or_default(self.strength);
        let goal = CoverageGoal::new(model, &constraints, strength)?;
        let (suite, texts) = suite::read_with_texts(&self.suite, model)?;
        let (valid, invalid) = Checker::new(model, &constraints).valid_rows(&suite);
        let numbers: Vec<usize> = (0..suite.len()).filter(|row| invalid.binary_search(row).is_err()).collect();
        let order: Vec<usize> =
            priorities(&goal, &valid, shared)?.into_iter().map(|row| numbers[row]).chain(invalid.clone()).collect();
        let texts: Vec<_> = order.iter().map(|&row| texts[row].clone()).collect();
        self.output.write(model, &suite.select(order), &texts)?;
        if !invalid.is_empty() {
            say(format!("warning: the rules forbid {}, which cover nothing and now come last", row_numbers(&invalid)));
        }
        say(format!("{} ordered by new {strength}-way tuples", counted(valid.len(), "row")));
        Ok(Outcome::Held)
    }
}
