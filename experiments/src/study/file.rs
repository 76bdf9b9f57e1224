//! The study file, and its validation.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use tway_formats::files;

use serde::Deserialize;
use toml::Spanned;
use tway_algorithms::generators::{Algorithm, Kind};
use tway_datasets::Locator;
use tway_formats::words::as_spreadsheet_text;
use tway_formats::{Diagnostic, Features, Reading, Source, nearest};

use super::contestant::{Contestant, Limits, Roster};
use super::external::WireExternal;
use super::sweep::{self, ListedModel, WireTable};
use crate::Error;
use crate::faults::{FaultOptions, ProgramOptions};
use crate::results::{AnalysisOptions, Measure, SweepPoint, whole_scale};
use crate::wire::{Bytes, Seconds, checked, is_set};

const MAX_REPEATS: usize = 100_000;

macro_rules! bundled {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../studies/", $name, ".toml")))),*] };
}

/// The name and text of each study that comes with tway.
pub const BUNDLED: &[(&str, &str)] = bundled!(
    "pairwise-vs-random",
    "compare-algorithms",
    "ccag",
    "reseeded-pairwise",
    "fixed-vs-redrawn",
    "schroeder2004",
    "wu2020",
    "jhipster",
    "medeiros2016"
);

pub struct Study {
    pub name: String,
    pub description: String,
    pub seed: u64,
    pub repeats: usize,
    pub strengths: Vec<usize>,
    /// Whether the file lists them.
    pub(super) has_strengths: bool,
    pub contestants: Vec<Contestant>,
    pub prioritize: bool,
    /// Whether every contestant runs as a process.
    pub isolate: bool,
    pub analysis: AnalysisOptions,
    /// The contestant that all the others are compared with.
    pub reference: Option<String>,
    /// The folder against which the file's paths are read.
    pub base: PathBuf,
    models: Vec<ListedModel>,
    /// Those of a product line that need coverage.
    features: Option<Features>,
    cited: WireCited,
    faults: Option<FaultOptions>,
    model_faults: BTreeMap<Spanned<String>, FaultOptions>,
    source: Source,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WireStudy {
    name: String,
    #[serde(default)]
    description: String,
    #[serde(default)]
    seed: u64,
    repeats: Option<Spanned<usize>>,
    models: Spanned<Vec<Spanned<String>>>,
    strengths: Option<Spanned<Vec<usize>>>,
    algorithms: Spanned<Vec<Spanned<String>>>,
    effort: Option<u64>,
    time_s: Option<Seconds>,
    timeout_s: Option<Seconds>,
    memory: Option<Bytes>,
    isolate: Option<Spanned<bool>>,
    #[serde(default)]
    external: Vec<WireExternal>,
    #[serde(default)]
    prioritize: bool,
    features: Option<Features>,
    faults: Option<Spanned<FaultOptions>>,
    program: Option<Spanned<ProgramOptions>>,
    #[serde(default)]
    analysis: WireAnalysis,
    #[serde(default)]
    algorithm: BTreeMap<Spanned<String>, WireTable>,
    #[serde(default)]
    sweep: WireTable,
    #[serde(default)]
    cited: WireCited,
    #[serde(default)]
    model: BTreeMap<Spanned<String>, WireModel>,
}

/// Mean rows, by model and contestant.
type WireCited = BTreeMap<Spanned<String>, BTreeMap<Spanned<String>, Spanned<f64>>>;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct WireAnalysis {
    reference: Option<Spanned<String>>,
    alpha: Option<Spanned<f64>>,
    margin: Option<Spanned<f64>>,
    primary: Option<Spanned<Measure>>,
    sample_margin: Option<Spanned<f64>>,
    largest_difference: Option<Spanned<f64>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WireModel {
    faults: Option<Spanned<FaultOptions>>,
    program: Option<Spanned<ProgramOptions>>,
}

/// The tables `[faults]` and `[program]` as one choice of faults.
fn fault_options(
    faults: Option<&Spanned<FaultOptions>>,
    program: Option<&Spanned<ProgramOptions>>,
    base: &Path,
) -> Result<Option<FaultOptions>, Diagnostic> {
    let Some(span) = program.map(Spanned::span).or(faults.map(Spanned::span)) else { return Ok(None) };
    let mut options = faults.map_or_default(|faults| faults.get_ref().clone());
    options.program = program.map(|program| program.get_ref().clone());
    if let Some(program) = &mut options.program {
        program.folder = base.into();
    }
    options.validate().map_err(|error| Diagnostic::new(span, error.to_string()))?;
    Ok(Some(options))
}

/// The contestant of this name.
fn named<'a>(contestants: &'a [Contestant], name: &Spanned<String>) -> Result<&'a Contestant, Diagnostic> {
    let found = contestants.iter().find(|contestant| contestant.name == as_spreadsheet_text(name.get_ref()));
    found.ok_or_else(|| {
        let help = nearest(name.get_ref(), contestants.iter().map(|contestant| contestant.name.as_str()));
        Diagnostic::new(name.span(), "the study has no such contestant").help(help)
    })
}

impl WireStudy {
    fn reference(&self, contestants: &[Contestant], primary: Measure) -> Result<Option<String>, Diagnostic> {
        let Some(name) = &self.analysis.reference else { return Ok(None) };
        let reference = named(contestants, name)?;
        if primary.is_amount() && reference.kind != Kind::Covering {
            return Err(Diagnostic::new(name.span(), "only complete suites are compared by their size or time"));
        }
        Ok(Some(reference.name.clone()))
    }

    fn check_cited(&self, contestants: &[Contestant]) -> Result<(), Diagnostic> {
        for (name, rows) in self.cited.values().flatten() {
            named(contestants, name)?;
            checked(Some(rows), 1.0, |rows| (1.0..1e15).contains(rows), "this is a number of rows")?;
            if self.strengths.as_ref().is_some_and(|strengths| strengths.get_ref().len() > 1) {
                return Err(Diagnostic::new(name.span(), "a study that cites sizes has only one strength"));
            }
        }
        Ok(())
    }

    fn analysis(&self) -> Result<AnalysisOptions, Diagnostic> {
        let fraction = |given: &Option<Spanned<f64>>, default| {
            checked(
                given.as_ref(),
                default,
                |share| (1e-9..=0.5).contains(share),
                "this is a fraction above 0 and at most 0.5, such as 0.05",
            )
        };
        let has_faults = self.faults.is_some() || self.program.is_some() || !self.model.is_empty();
        let is_measured = |measure: &Measure| has_faults || !measure.is_of_faults();
        let WireAnalysis { alpha, margin, primary, sample_margin, largest_difference, .. } = &self.analysis;
        let default = if has_faults { Measure::Detection } else { Measure::Rows };
        let margin = fraction(margin, 0.02)?;
        let is_above_margin = |largest: &f64| largest.is_finite() && *largest > margin;
        Ok(AnalysisOptions {
            alpha: fraction(alpha, 0.05)?,
            margin,
            largest_difference: checked(
                largest_difference.as_ref(),
                whole_scale(),
                is_above_margin,
                "this is a number above the margin",
            )?,
            primary: checked(
                primary.as_ref(),
                default,
                is_measured,
                "this measure needs a `[faults]` or a `[program]` table",
            )?,
            sample_margin: fraction(sample_margin, 0.03)?,
        })
    }

    fn validate(self, source: &Source, base: PathBuf, added: &[Algorithm]) -> Result<Study, Diagnostic> {
        let faults = fault_options(self.faults.as_ref(), self.program.as_ref(), &base)?;
        let mut model_faults = BTreeMap::new();
        for (name, model) in &self.model {
            let options = fault_options(model.faults.as_ref(), model.program.as_ref(), &base)?;
            let empty = || Diagnostic::new(name.span(), "give this model a table `faults` or `program`");
            model_faults.insert(name.clone(), options.ok_or_else(empty)?);
        }
        let are_strengths =
            |strengths: &Vec<usize>| is_set(strengths) && strengths.iter().all(|t| (1..=100_000).contains(t));
        let (effort, time_s, timeout_s, memory) = (self.effort, self.time_s, self.timeout_s, self.memory);
        let limits = Limits { effort, time_s, timeout_s, memory };
        let roster = Roster { names: &self.algorithms, own: &self.algorithm, external: &self.external, added, limits };
        let has_tools = roster.external.iter().any(|tool| roster.names.get_ref().contains(&tool.name));
        let rule = "a study with outside tools runs every contestant as a process";
        let isolate = checked(self.isolate.as_ref(), has_tools, |&isolate| isolate || !has_tools, rule)?;
        let contestants = roster.contestants(isolate)?;
        let analysis = self.analysis()?;
        self.check_cited(&contestants)?;
        let models = checked(Some(&self.models), Vec::new(), |models| !models.is_empty(), "list at least one model")?;
        Ok(Study {
            isolate,
            has_strengths: self.strengths.is_some(),
            repeats: checked(
                self.repeats.as_ref(),
                30,
                |n| (1..=MAX_REPEATS).contains(n),
                "`repeats` is from 1 to 100,000",
            )?,
            strengths: checked(
                self.strengths.as_ref(),
                vec![2],
                are_strengths,
                "list at least one strength, each once, from 1",
            )?,
            models: sweep::models(&models, &self.sweep)?,
            reference: self.reference(&contestants, analysis.primary)?,
            cited: self.cited,
            contestants,
            analysis,
            name: self.name,
            description: self.description.split_whitespace().collect::<Vec<_>>().join(" "),
            seed: self.seed,
            prioritize: self.prioritize,
            features: self.features,
            faults,
            model_faults,
            source: source.clone(),
            base,
        })
    }
}

impl Study {
    /// A file, or else a bundled study. It may name the `added` generators besides tway's own.
    pub fn load(name: &str, added: &[Algorithm]) -> Result<Self, Error> {
        let path = Path::new(name);
        match BUNDLED.iter().find(|(bundled, _)| *bundled == name && !path.is_file()) {
            Some((_, text)) => Self::parse(&Source::new(name, text), PathBuf::new(), added),
            None if name == "-" || path.exists() || path.extension().is_some() => {
                Self::parse(&files::read_text(path)?, path.parent().unwrap_or(path).into(), added)
            }
            None => {
                let help = nearest(name, BUNDLED.iter().map(|(name, _)| *name));
                Err(Error::UnknownStudy { name: name.into(), help })
            }
        }
    }

    pub fn parse(source: &Source, base: PathBuf, added: &[Algorithm]) -> Result<Self, Error> {
        Ok(source.toml::<WireStudy>()?.validate(source, base, added).map_err(|diagnostic| source.error(diagnostic))?)
    }

    pub(super) fn locator(&self, data: Option<&Path>) -> Locator {
        let reading = Reading { features: self.features, ..Reading::default() };
        Locator { base: self.base.clone(), data: data.map(Into::into), reading }
    }

    /// The models, with each `FOLDER/*` spelt out.
    pub(super) fn model_names(&self, data: Option<&Path>) -> Result<Vec<String>, Error> {
        let (mut names, mut seen) = (Vec::new(), HashSet::new());
        for ListedModel { name: listed, .. } in &self.models {
            for name in self.locator(data).expand(listed.get_ref())? {
                if !seen.insert(name.clone()) {
                    return Err(self
                        .source
                        .error(Diagnostic::new(listed.span(), format!("`{name}` is listed twice")))
                        .into());
                }
                names.push(name);
            }
        }
        match self.model_faults.keys().chain(self.cited.keys()).find(|name| !seen.contains(name.get_ref())) {
            Some(stray) => {
                Err(self.source.error(Diagnostic::new(stray.span(), "this model is not in `models`")).into())
            }
            None => Ok(names),
        }
    }

    pub(super) fn sweep_of(&self, model: &str) -> Option<SweepPoint> {
        self.models.iter().find(|listed| listed.name.get_ref() == model)?.sweep.clone()
    }

    /// The mean rows that the file quotes for a model, by contestant.
    pub(super) fn cited_rows(&self, model: &str) -> BTreeMap<String, f64> {
        let cited = self.cited.get(model).into_iter().flatten();
        cited.map(|(name, rows)| (as_spreadsheet_text(name.get_ref()), *rows.get_ref())).collect()
    }

    pub(super) fn faults_of(&self, model: &str) -> Option<&FaultOptions> {
        self.model_faults.get(model).or(self.faults.as_ref())
    }
}
