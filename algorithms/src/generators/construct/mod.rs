//! Covering arrays from algebra, laid over a problem's widest columns.
//!
//! The [`Planner`] knows the size of each direct or recursive construction before it is built. Group starters and hash
//! families must be searched for, which each [`Hunt`] does alongside any shrinking.

mod cphf;
mod cyclotomy;
mod dependence;
mod direct;
mod geometry;
mod hunt;
mod lfsr;
mod plan;
mod products;
mod site;
mod starter;
mod symmetry;
#[cfg(test)]
mod tests;

pub(super) use direct::binary_pairwise_rows;
use hunt::Hunt;
use plan::{Plan, Planner};
use rand::SeedableRng;
pub(super) use site::Site;

use super::draft::{Draft, strongest_first};
use super::field::Field;
use super::search::{self, Shrinking, Start};
use super::{Context, Generated, Generator, SEARCHING, Tuning, ipog};
use crate::seed::Rng;
use crate::{Error, Problem};

/// Where there are hash families to look for, starters get this much of their effort.
const STARTER_PRIORITY: f64 = 0.3;

pub(super) struct Construct;

impl Generator for Construct {
    fn tunings(&self) -> &[Tuning] {
        SEARCHING
    }

    fn generate(&self, problem: &Problem, context: &mut Context) -> Result<Generated, Error> {
        let Some(site) = Site::of(problem) else { return ipog::Ipog.generate(problem, context) };
        Draft::reserve(problem, strongest_first(problem)[0], 0.0, context)?;
        let (start, plans) = if site.has_few_widest() {
            // Every array here has all its symbols in t columns or more, and would mostly be wasted.
            let start = Start::from(ipog::Ipog.generate(problem, context)?);
            let recipe = format!("full factorial of the {} widest column(s), then IPOG", site.t);
            let plans = site.plans(start.suite.len());
            (Start { recipe, ..start }, plans)
        } else {
            let mut plans = site.plans((context.settings.memory as f64 / Draft::bytes(problem, 2.0)) as usize);
            // The plan with most columns leaves least to IPOG. Without one, an array on t + 1 columns is a start.
            let least = || Planner::new(usize::MAX).best(site.t, site.columns.len().min(site.t + 1), site.v);
            let first = if plans.is_empty() { least() } else { Some(plans.remove(0)) };
            let refusal = Error::Memory { needed: f64::MAX, limit: context.settings.memory };
            (site.build(&first.ok_or(refusal)?, context)?, plans)
        };
        let constructions = |rng: &mut Rng| Some(Constructions::new(site, plans, false, rng));
        search::improve(problem, start, constructions, (context.effort(), Shrinking::Never), context)
    }
}

/// The arrays that a run has yet to build or find.
pub(super) struct Constructions<'a> {
    site: Site<'a>,
    plans: Vec<Plan>,
    hunts: Vec<Hunt>,
}

impl<'a> Constructions<'a> {
    /// Those that might beat a suite of this many rows once they are shrunk.
    pub fn to_shrink(site: Site<'a>, rows: usize, rng: &mut Rng) -> Self {
        let plans = site.plans((rows as f64 / site.shrinkage(Field::at_least(site.v).order)) as usize);
        Self::new(site, plans, true, rng)
    }

    /// There are two hunts of each kind, so that two threads can share one kind.
    fn new(site: Site<'a>, plans: Vec<Plan>, will_shrink: bool, rng: &mut Rng) -> Self {
        let (t, k, v, q) = (site.t, site.wide_columns(), site.v, Field::at_least(site.v).order);
        let mut hunts = Vec::new();
        if site.is_worth_hunting() {
            let (families, starters) =
                (cphf::ladders(t, k, q), starter::ladders(t, k, v, &mut Planner::new(usize::MAX)));
            let priority = if families.is_empty() { 1.0 } else { STARTER_PRIORITY };
            for (symbols, priority, ladders) in [(q, 1.0, families), (v, priority, starters)] {
                let share = if will_shrink { site.shrinkage(symbols) } else { 1.0 };
                hunts.extend([(); 2].map(|()| Hunt::new(&ladders, share, priority, Rng::from_rng(rng))));
            }
        }
        Self { site, plans, hunts }
    }

    pub fn next_planned(&mut self, context: &Context) -> Option<Result<Start, Error>> {
        self.plans.pop().map(|plan| self.site.build(&plan, context))
    }

    /// The hunts that could still beat a suite of this many rows.
    pub fn hunts(&mut self, rows: usize) -> &mut [Hunt] {
        self.hunts.retain_mut(|hunt| hunt.aim_below((rows as f64 / hunt.share) as usize));
        &mut self.hunts
    }

    /// The suite of an array that a hunt has found since the last call.
    pub fn next_caught(&mut self, context: &Context) -> Option<Result<Start, Error>> {
        let hunt = self.hunts.iter_mut().filter(|hunt| hunt.catch.is_some()).min_by_key(|hunt| hunt.below)?;
        let (catch, share, rows) = (hunt.catch.take()?, hunt.share, hunt.below);
        for other in self.hunts.iter_mut().filter(|other| other.share == share) {
            other.catch = None;
            other.aim_below(rows);
        }
        Some(self.site.lay(&catch.array, &catch.name, catch.is_covering, context))
    }
}
