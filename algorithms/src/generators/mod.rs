//! The generators, their registry, and the one way to run them.

mod aetg;
mod algebraic;
mod auto;
mod baselines;
mod charges;
mod construct;
mod context;
mod dda;
mod diversify;
mod draft;
mod field;
mod fit;
mod ipog;
mod oa;
mod options;
mod packing;
mod prioritize;
mod pso;
mod random;
mod reseeded;
mod row_by_row;
mod search;
mod simplified;
mod start;
mod tuning;
mod tuples;
mod uncovered;

use std::time::{Duration, Instant};

pub use context::{Context, Monitor, Settings, Unmonitored};
pub use oa::MAX_RUNS;
pub use options::{GeneratorOption, OptionRange};
pub(crate) use prioritize::{Portion, prioritize};
pub use random::ROW_CAP;
use simplified::Simplified;

use crate::limits::Limit;
use crate::{Error, Group, Problem, Suite, limits, seed};

/// Polishing may go on for this long after the time limit, which is ample for its default effort.
const POLISHING_GRACE: Duration = Duration::from_millis(200);

/// A method of making suites. Implement this, and wrap it in an [`Algorithm`], to use your own wherever tway's are used.
pub trait Generator: Sync {
    /// A suite that opens with the problem's kept rows. Every row, free cells and all, must have a valid completion.
    fn generate(&self, problem: &Problem, context: &mut Context) -> Result<Generated, Error>;

    /// What it does, and where that was published.
    fn description(&self) -> Description {
        Description::default()
    }

    /// What it can do. To give it a setting that needs anything else is an error.
    fn capabilities(&self) -> &[Capability] {
        &[Capability::Effort, Capability::StopAt]
    }

    /// The work for [polishing](Settings::polish) its suites, where none is given.
    fn default_polish(&self) -> u64 {
        0
    }

    /// Its own settings, each with its default and its range.
    fn options(&self) -> &[GeneratorOption] {
        &[]
    }
}

/// What a generator does, for a list of algorithms and for a paper's methods.
#[derive(Clone, Copy, Debug, Default)]
pub struct Description {
    /// One line.
    pub about: &'static str,
    /// Keys in the bibliography of tway's reports.
    pub papers: &'static [&'static str],
}

/// What a generator gives.
#[derive(Clone, Debug)]
pub struct Generated {
    /// The rows.
    pub suite: Suite,
    /// In words: how the suite was started, and what was repaired or added.
    pub recipe: String,
    /// The search work done. With this as [`Settings::effort`], the run repeats itself.
    pub effort: u64,
    /// Whether the generator gave up before coverage was complete.
    pub capped: bool,
    /// Whether it is a true orthogonal array, whose repeated rows must stay.
    pub is_balanced: bool,
    /// No suite that covers as much has fewer rows. Only the searches work this out.
    pub lower_bound: Option<usize>,
    /// The first suite, and each checkpoint at which it had a smaller suite.
    pub trace: Vec<Milestone>,
}

/// A moment at which a run had a smaller suite than before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Milestone {
    /// The search work done by then.
    pub effort: u64,
    /// Since the run began, or by the [monitor's own clock](Monitor::clock).
    pub time: std::time::Duration,
    /// The size of that suite.
    pub rows: usize,
}

impl Generated {
    /// A complete suite that took no search.
    pub fn new(suite: Suite, recipe: impl Into<String>) -> Self {
        Self {
            suite,
            recipe: recipe.into(),
            effort: 0,
            capped: false,
            is_balanced: false,
            lower_bound: None,
            trace: Vec::new(),
        }
    }
}

/// What decides the size of an algorithm's suite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Complete coverage.
    Covering,
    /// [`Settings::rows`]. Without that, it goes on until coverage is complete.
    Sampling,
    /// The model alone. The strength plays no part, and coverage may be anything.
    Fixed,
}

/// A generator under a name.
#[derive(Clone, Copy)]
pub struct Algorithm {
    /// What users call it.
    pub name: &'static str,
    /// What decides the size of its suites.
    pub kind: Kind,
    /// What makes them.
    pub generator: &'static dyn Generator,
}

/// Something that only some algorithms can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Capability {
    /// It searches for as long as [`Settings::effort`] says.
    Effort,
    /// It ends its search at [`Settings::stop_at`].
    StopAt,
    /// It stops at [`Settings::rows`]. Every sampler does.
    Rows,
    /// It heeds [`Settings::runs`] and [`Settings::orthogonal`].
    OrthogonalArray,
    /// It shrinks a suite, its own or [`Problem::start`], and has a complete one whenever it is stopped.
    Shrinking,
    /// Its rows are uniform over the valid rows, and distinct.
    UniformRows,
    /// Its rows are independent uniform draws, and so may repeat.
    UniformDraws,
}

impl Capability {
    /// The name of the setting that needs it.
    fn setting(self) -> &'static str {
        match self {
            Self::Effort => "effort",
            Self::StopAt => "stop-at",
            Self::Rows => "rows",
            Self::OrthogonalArray => "orthogonal",
            Self::Shrinking => "shrink",
            Self::UniformRows | Self::UniformDraws => "uniform rows",
        }
    }
}

const SEARCHING: &[Capability] = &[Capability::Effort, Capability::StopAt, Capability::Shrinking];

const fn entry(name: &'static str, kind: Kind, generator: &'static dyn Generator) -> Algorithm {
    Algorithm { name, kind, generator }
}

impl Algorithm {
    /// One of tway's own algorithms.
    pub fn named(name: &str) -> Option<Self> {
        REGISTRY.iter().find(|algorithm| algorithm.name == name).copied()
    }

    /// Whether it can do this.
    pub fn has(&self, capability: Capability) -> bool {
        capability == Capability::Rows && self.kind == Kind::Sampling
            || self.generator.capabilities().contains(&capability)
    }

    /// Fails unless it can do this, and names the algorithms that can.
    pub fn require(&self, capability: Capability) -> Result<(), Error> {
        if self.has(capability) {
            return Ok(());
        }
        let others = REGISTRY.iter().filter(|other| other.has(capability)).map(|other| other.name);
        Err(Error::IgnoredSetting {
            algorithm: self.name,
            setting: capability.setting().into(),
            heeded_by: others.collect(),
        })
    }

    /// If its suites are uniform samples of a size that is fixed beforehand: whether their rows may repeat. What such a
    /// sample finds can be worked out exactly.
    pub fn samples_with_repeats(&self) -> Option<bool> {
        let has_repeats = self.has(Capability::UniformDraws);
        let is_uniform = has_repeats || self.has(Capability::UniformRows);
        (is_uniform && self.kind == Kind::Sampling).then_some(has_repeats)
    }
}

/// The default: a construction or a greedy suite, which a search then shrinks.
pub const AUTO: Algorithm = entry("auto", Kind::Covering, &auto::Auto);
/// Adds a row at a time, so that any prefix of its suite covers much.
pub const AETG: Algorithm = entry("aetg", Kind::Covering, &aetg::Aetg);
/// The fastest generator.
pub const IPOG: Algorithm = entry("ipog", Kind::Covering, &ipog::Ipog::General);
/// Lays the model on an orthogonal array.
pub const ORTHOGONAL_ARRAY: Algorithm = entry("oa", Kind::Covering, &oa::OrthogonalArray);
/// Distinct rows that are exactly uniform over the valid ones.
pub const RANDOM: Algorithm = entry("random", Kind::Sampling, &random::Random::Uniform);
/// Rows that are each exactly uniform over the valid ones, and may repeat.
pub const RANDOM_WITH_REPEATS: Algorithm = entry("random-repeats", Kind::Sampling, &random::Random::WithRepeats);

/// Every algorithm. A new one is a module and a line here.
pub const REGISTRY: &[Algorithm] = &[
    AUTO,
    AETG,
    IPOG,
    entry("ipog-f", Kind::Covering, &ipog::Ipog::Forbes),
    entry("packing", Kind::Covering, &packing::Packing),
    entry("dda", Kind::Covering, &dda::Density),
    entry("pso", Kind::Covering, &pso::ParticleSwarm),
    ORTHOGONAL_ARRAY,
    entry("construct", Kind::Covering, &algebraic::Algebraic),
    entry("anneal", Kind::Covering, &search::SimulatedAnnealing),
    entry("tabu", Kind::Covering, &search::TabuSearch),
    entry("weighting", Kind::Covering, &search::TupleWeighting),
    entry("random-complete", Kind::Covering, &random::Random::Uniform),
    RANDOM,
    RANDOM_WITH_REPEATS,
    entry("value-by-value", Kind::Sampling, &random::Random::ValueByValue),
    entry("adaptive-random", Kind::Sampling, &random::Random::Adaptive),
    entry("reseeded-pairwise", Kind::Sampling, &reseeded::ReseededPairwise),
    entry("base-choice", Kind::Fixed, &baselines::Baseline::BaseChoice),
    entry("one-enabled", Kind::Fixed, &baselines::Baseline::OneEnabled),
    entry("one-disabled", Kind::Fixed, &baselines::Baseline::OneDisabled),
    entry("all-on-all-off", Kind::Fixed, &baselines::Baseline::AllOnAllOff),
];

/// Runs a generator, leaving free the cells that coverage does not need.
///
/// The generator sees the columns and values in an order drawn from the seed. So each seed gives another suite even
/// from a deterministic method, and no method gains from the order in which a model happens to be written.
pub fn run(
    algorithm: Algorithm,
    problem: &Problem,
    settings: &Settings,
    monitor: &dyn Monitor,
) -> Result<Generated, Error> {
    problem.groups.iter().try_for_each(Group::validate)?;
    let mut settings = std::borrow::Cow::Borrowed(settings);
    if !settings.options.is_empty() {
        settings.to_mut().options = algorithm.options_in_effect(&settings.options)?;
    }
    let mut context = Context::new(&settings, monitor);
    let _phase = limits::phase("generating the suite");
    match context.limit().run(|| run_simplified(algorithm, problem, &mut context)).flatten() {
        Err(Error::OutOfTime { columns, .. }) if columns.is_empty() && context.time_used() >= 1.0 => {
            Err(Error::Timeout)
        }
        outcome => outcome,
    }
}

fn run_simplified(algorithm: Algorithm, problem: &Problem, context: &mut Context) -> Result<Generated, Error> {
    // Uniform rows, a number of rows, an array and a suite to shrink are all meant for the columns as they are given.
    let needs_all_columns = algorithm.kind != Kind::Covering
        || algorithm.has(Capability::UniformRows)
        || algorithm.has(Capability::OrthogonalArray)
        || context.settings.rows.is_some()
        || problem.start.is_some();
    let may_simplify = !needs_all_columns && !options::is_published(&context.settings.options);
    let Some(simplified) = may_simplify.then(|| Simplified::if_worthwhile(problem)).flatten() else {
        return run_shuffled(algorithm, problem, context);
    };
    let generated = run_shuffled(algorithm, &simplified.problem, context)?;
    Ok(Generated { suite: simplified.restore(&generated.suite), ..generated })
}

fn run_shuffled(algorithm: Algorithm, problem: &Problem, context: &mut Context) -> Result<Generated, Error> {
    let (shuffled, back) = problem.shuffled(&mut context.rng);
    let mut generated = algorithm.generator.generate(&shuffled, context)?;
    if generated.trace.is_empty() {
        generated.trace.push(Milestone { effort: 0, time: context.stamp(), rows: generated.suite.len() });
    }
    Ok(Generated { suite: back.apply(generated.suite), ..generated })
}

/// Like [`run`], and then fills the free cells from the same seed, and polishes the suite or steers it away from
/// previous rows. Rows that this makes equal to an earlier one are dropped, unless they are kept rows, a sampler drew
/// them or they balance an orthogonal array.
pub fn run_and_fill(
    algorithm: Algorithm,
    problem: &Problem,
    settings: &Settings,
    monitor: &dyn Monitor,
) -> Result<Generated, Error> {
    let started = Instant::now();
    let mut generated = run(algorithm, problem, settings, monitor)?;
    let mut rng = seed::stream(settings.seed, seed::Stream::FreeCells);
    let _phase = limits::phase("filling the free cells");
    problem.fill(&mut generated.suite, &mut rng);
    let may_drop = algorithm.kind != Kind::Sampling && !generated.is_balanced;
    let rows = generated.suite.len();
    // Steering would make repeated rows differ, and the suite larger than without it. So they go first.
    if may_drop {
        drop_repeats(&mut generated.suite, problem.kept.len());
    }
    let unasked = Some(algorithm.generator.default_polish());
    let unasked = unasked.filter(|&effort| diversify::may_polish_unasked(problem, generated.suite.len(), effort));
    let polish = settings.polish.or(unasked).unwrap_or(0);
    let none = Suite::new(problem.columns());
    let (previous, effort) =
        problem.previous.as_ref().map_or((&none, polish), |previous| (previous, settings.steering_effort));
    if effort > 0 && algorithm.kind == Kind::Covering && !generated.capped {
        let _phase = limits::phase("polishing the suite");
        // The suite is complete after every step, so a limit may end this anywhere.
        let limit = Limit::current().until(settings.time.and_then(|time| started.checked_add(time + POLISHING_GRACE)));
        let vary = || diversify::vary(problem, previous, &mut generated.suite, generated.is_balanced, effort, &mut rng);
        if limit.run(vary).is_err() {
            generated.recipe += "; the time cut the polishing short, so no effort repeats this run";
        }
        if may_drop {
            drop_repeats(&mut generated.suite, problem.kept.len());
        }
    }
    if generated.suite.len() < rows {
        generated.recipe += &format!("; {} row(s) dropped as repeats once filled", rows - generated.suite.len());
    }
    Ok(generated)
}

/// Drops each row, after the first `kept`, that equals an earlier one.
fn drop_repeats(suite: &mut Suite, kept: usize) {
    let mut seen = rustc_hash::FxHashSet::default();
    seen.reserve(suite.len());
    let distinct: Vec<usize> = (0..suite.len()).filter(|&row| seen.insert(suite.row(row)) || row < kept).collect();
    if distinct.len() < suite.len() {
        *suite = suite.select(distinct);
    }
}
