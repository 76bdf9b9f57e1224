//! The default: a greedy suite and the promising constructions, raced against each other under tuple weighting.

use super::construct::{Constructions, Embedding};
use super::packing::Packing;
use super::search::{self, HEAD_START, Shrinking, is_huge, setup_effort};
use super::start::Start;
use super::{Capability, Context, Generated, Generator, SEARCHING, ipog};
use crate::coverage::all_tuples;
use crate::generators::Description;
use crate::generators::tuning::auto::{
    EFFORT_PER_SETUP, HOPELESS, LEAST_EFFORT, LEAST_SETUPS, MANY_TUPLES, MOST_EFFORT, MOST_INDEX_BYTES,
    MOST_RIVAL_CELLS, MOST_RIVAL_WORK, PACKED_COLUMNS, PACKED_VALUES,
};
use crate::generators::tuning::simplified::FEWEST_BOUND_COLUMNS;
use crate::limits::Limit;
use crate::seed::Rng;
use crate::{Error, Group, Problem};

pub(super) struct Auto;

impl Generator for Auto {
    fn description(&self) -> Description {
        Description {
            about: "Shrinks a greedy suite and algebraic constructions by tuple weighting",
            papers: &["lei2007ipog", "fu2020wca"],
        }
    }

    fn capabilities(&self) -> &[Capability] {
        SEARCHING
    }

    fn default_polish(&self) -> u64 {
        super::tuning::diversify::AUTO_POLISH
    }

    fn generate(&self, problem: &Problem, context: &mut Context) -> Result<Generated, Error> {
        let embedding = Embedding::of(problem).filter(|_| problem.start.is_none());
        let is_lightly_ruled = embedding.as_ref().is_some_and(Embedding::is_lightly_ruled);
        let start = match &embedding {
            _ if problem.start.is_none() && packing_pays(problem, is_lightly_ruled) => packed_start(problem, context)?,
            Some(embedding) => first_start(problem, embedding, context)?,
            None => Start::given_or(problem, || ipog::Ipog::General.generate(problem, context))?,
        };
        let embedding = embedding.filter(|_| is_lightly_ruled);
        let rows = start.suite.len();
        let has_budget = context.settings.effort.is_some() || context.settings.time.is_some();
        let budget = if has_budget {
            (context.effort(), Shrinking::IfItFits)
        } else {
            default_budget(problem, embedding.as_ref(), rows)
        };
        let constructions = |rng: &mut Rng| embedding.map(|embedding| Constructions::to_shrink(embedding, rows, rng));
        search::improve(problem, start, constructions, budget, context)
    }
}

/// For a start of this many rows. A huge job is shrunk only on request, and gets only the constructions that may pay.
/// Those come first in any run, so the reported effort still repeats it.
fn default_budget(problem: &Problem, embedding: Option<&Embedding>, rows: usize) -> (u64, Shrinking) {
    let setup = setup_effort(problem, rows);
    let index_bytes = rows.saturating_mul(problem.domains().iter().sum()) / 8;
    if !is_huge(problem, rows) && index_bytes <= MOST_INDEX_BYTES || problem.start.is_some() {
        let most = MOST_EFFORT.max(LEAST_SETUPS * setup);
        return ((EFFORT_PER_SETUP * setup).clamp(LEAST_EFFORT, most) as u64, Shrinking::IfItFits);
    }
    (if embedding.is_some_and(|embedding| embedding.decides(rows)) { HEAD_START } else { 0 }, Shrinking::Never)
}

/// Whether the rules bind many columns, and are either heavy or over so many tuples that IPOG would have no suite for long.
fn packing_pays(problem: &Problem, is_lightly_ruled: bool) -> bool {
    let bound = problem.constraints.bound_columns();
    let values: usize = problem.domains().iter().sum();
    let is_product_line = bound >= PACKED_COLUMNS && values < PACKED_VALUES * problem.columns();
    let suits = is_product_line || bound >= FEWEST_BOUND_COLUMNS && is_pairwise(problem);
    let tuples = |group: &Group| {
        all_tuples(group.columns.iter().map(|&column| problem.domains()[column]), group.strength)[group.strength]
    };
    suits && (!is_lightly_ruled || problem.groups.iter().map(tuples).sum::<f64>() > MANY_TUPLES)
}

fn is_pairwise(problem: &Problem) -> bool {
    problem.groups.iter().all(|group| group.strength <= 2)
}

/// The packing, or IPOG's suite if that is no larger and does not take long.
fn packed_start(problem: &Problem, context: &mut Context) -> Result<Start, Error> {
    let mut packed = Start::from(Packing.generate(problem, context)?);
    let rows = packed.suite.len();
    let work: f64 = problem.groups.iter().map(|group| rows as f64 * group.column_sets(group.strength)).sum();
    if work > MOST_RIVAL_WORK || is_pairwise(problem) && rows * problem.columns() > MOST_RIVAL_CELLS {
        return Ok(packed);
    }
    let ipog = || context.within_rows(rows, |context| ipog::Ipog::General.generate(problem, context));
    match Limit::current().run(ipog).flatten() {
        Ok(Some(generated)) => return Ok(generated.into()),
        Ok(None) | Err(Error::Memory { .. } | Error::TooLarge { .. }) => {}
        Err(_) => packed.recipe += "; IPOG was cut short, so no effort repeats this run",
    }
    Ok(packed)
}

/// IPOG's suite, unless a construction is sure to beat it.
fn first_start(problem: &Problem, embedding: &Embedding, context: &mut Context) -> Result<Start, Error> {
    let ipog = |context: &mut Context| ipog::Ipog::General.generate(problem, context);
    let Some(plan) = embedding.exact_plan() else { return ipog(context).map(Start::from) };
    if embedding.is_optimal(&plan) {
        return embedding.build(&plan, context);
    }
    let lead = if is_huge(problem, plan.rows) { 0 } else { HOPELESS };
    match context.within_rows(plan.rows.saturating_add(lead), ipog) {
        Ok(Some(generated)) => Ok(generated.into()),
        Ok(None) => embedding.build(&plan, context),
        Err(refusal @ Error::Memory { .. }) => embedding.build(&plan, context).or(Err(refusal)),
        Err(error) => Err(error),
    }
}
