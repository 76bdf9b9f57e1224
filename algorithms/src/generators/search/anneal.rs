//! Simulated annealing: Cohen, Gibbons, Mugridge and Colbourn, "Constructing test suites for interaction testing"
//! (ICSE 2003), with the moves kept within the constraints.
//!
//! The cost of a suite is its number of uncovered tuples. A random move that adds Δ to it is taken with probability
//! exp(−Δ/T), and always if Δ ≤ 0.
//!
//! By default there are three departures, and each has an option. The search starts from IPOG's suite and drops a row each
//! time the cost reaches zero, where the paper starts afresh at each size of a binary search. A move writes a random
//! uncovered tuple into a row, where the paper changes any cell. And the temperature [adapts](super::cooling).

use rand::RngExt;

use super::bisection::Bisection;
use super::cooling::{Cooling, Schedule};
use super::kernel::Kernel;
use super::search_state::{Move, SearchState};
use super::uncovered_tuples::BASE;
use super::{Policy, Shrinking, portfolio};
use crate::generators::options::VARIANT;
use crate::generators::start::{START, Start};
use crate::generators::tuning::anneal::{FAR, FORCED};
use crate::generators::{
    Capability, Context, Description, Generated, Generator, GeneratorOption, OptionRange, SEARCHING, charges,
};
use crate::{Error, Problem};

const SIZES: GeneratorOption = GeneratorOption::words(
    "sizes",
    "A row is dropped whenever the suite is complete, or a binary search tries each size afresh for one round",
    &["shrink", "bisect"],
)
.published_as("bisect");
const NEIGHBOURHOOD: GeneratorOption = GeneratorOption::words(
    "neighbourhood",
    "A move writes an uncovered tuple into a row, or changes any one cell",
    &["tuple", "cell"],
)
.published_as("cell");
const SCHEDULE: GeneratorOption = GeneratorOption::words(
    "schedule",
    "What falls during a round: the share of uphill moves that are taken, or the temperature itself",
    &["adaptive", "geometric"],
)
.published_as("geometric");
const TEMPERATURE: GeneratorOption = GeneratorOption::number(
    "temperature",
    "The first temperature, in uncovered tuples",
    "0.5",
    OptionRange::Real(0.0001, 10_000.0),
)
.published_as("0.2");
const COOLING: GeneratorOption = GeneratorOption::number(
    "cooling",
    "The factor by which a round lowers that share or that temperature",
    "0.1",
    OptionRange::Real(0.000_001, 1.0),
)
.published_as("0.98");
const ROUND: GeneratorOption =
    GeneratorOption::number("round", "The moves in a round of cooling", "16384", OptionRange::Whole(1, 1_000_000_000))
        .published_as("200000");
const OPTIONS: &[GeneratorOption] =
    &[VARIANT, START.published_as("random"), SIZES, NEIGHBOURHOOD, SCHEDULE, TEMPERATURE, COOLING, ROUND];

pub(in crate::generators) struct SimulatedAnnealing;

impl Generator for SimulatedAnnealing {
    fn description(&self) -> Description {
        let about = "Lowers the number of uncovered tuples by simulated annealing";
        Description { about, papers: &["cohen2003constructing"] }
    }

    fn capabilities(&self) -> &[Capability] {
        SEARCHING
    }

    fn options(&self) -> &[GeneratorOption] {
        OPTIONS
    }

    fn generate(&self, problem: &Problem, context: &mut Context) -> Result<Generated, Error> {
        let start = Start::chosen_by(&START, problem, context)?;
        let options = Options::of(context);
        if context.option(&SIZES) == "bisect" {
            let is_random = context.option(&START) == "random";
            let bisection = Bisection { name: Annealing::NAME, moves: options.cooling.round.into(), is_random };
            return bisection.improve::<Annealing>(problem, start, options, context);
        }
        let budget = (context.effort(), Shrinking::Always);
        portfolio::improve::<Annealing>(problem, start, |_| None, budget, options, context)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Options {
    changes_any_cell: bool,
    cooling: Cooling,
}

impl Options {
    pub fn of(context: &Context) -> Self {
        let cooling = Cooling {
            is_adaptive: context.option(&SCHEDULE) == "adaptive",
            temperature: context.number(&TEMPERATURE),
            factor: context.number(&COOLING),
            round: context.number(&ROUND),
        };
        Self { changes_any_cell: context.option(&NEIGHBOURHOOD) == "cell", cooling }
    }
}

pub(super) struct Annealing {
    changes_any_cell: bool,
    schedule: Schedule,
    proposal: Move,
    /// The rows that the schedule is cooling.
    rows: usize,
}

impl Policy for Annealing {
    const NAME: &'static str = "annealing";

    type Options = Options;

    fn new(worker: usize, _: &Problem, Options { changes_any_cell, cooling }: Options) -> Self {
        Self { changes_any_cell, schedule: Schedule::new(worker, cooling), proposal: Move::default(), rows: 0 }
    }

    fn turn(&mut self, state: &mut SearchState, kernel: &mut Kernel) {
        if std::mem::replace(&mut self.rows, state.len()) != state.len() {
            self.schedule.restart();
        }
        if self.changes_any_cell { self.change_cell(state, kernel) } else { self.cover_tuple(state, kernel) }
    }
}

impl Annealing {
    /// Taking a move that scores at least T ln u is the Metropolis rule, decided before any costly mending.
    #[inline]
    fn least_score(&mut self, state: &mut SearchState, kernel: &mut Kernel) -> i64 {
        state.work += charges::annealing_try();
        (self.schedule.next_temperature() * BASE as f64 * libm::log(1.0 - kernel.rng.random::<f64>())) as i64
    }

    /// Proposes another value for a random cell.
    fn change_cell(&mut self, state: &mut SearchState, kernel: &mut Kernel) {
        let least = self.least_score(state, kernel);
        let score = kernel.change_any_cell(state, least, &mut self.proposal);
        if score < 0 {
            self.schedule.record(score >= least);
        }
    }

    /// Proposes moves for one tuple until one is taken, or there have been as many as it has near rows.
    fn cover_tuple(&mut self, state: &mut SearchState, kernel: &mut Kernel) {
        kernel.aim(state);
        for _ in 0..kernel.near.len().max(1) {
            let least = self.least_score(state, kernel);
            let Some(score) = self.propose(state, kernel, least) else { continue };
            if score < 0 {
                self.schedule.record(score >= least);
            }
            if score >= least {
                return state.apply(&self.proposal);
            }
        }
    }

    /// The score of a random move. If that is below `least`, the move may be unfinished.
    fn propose(&mut self, state: &mut SearchState, kernel: &mut Kernel, least: i64) -> Option<i64> {
        let made = if kernel.near.is_empty() || kernel.below(FAR) == 0 {
            let row = kernel.any_row(state);
            match kernel.below(FORCED) {
                0 => kernel.force(state, &mut self.proposal),
                _ => kernel.propose(state, row, i64::MAX, &mut self.proposal),
            }
        } else {
            let index = kernel.below(kernel.near.len());
            let near = kernel.near[index];
            let hope = kernel.gain(near) - state.slot(near.row, near.column).loss;
            if hope < least {
                return Some(hope);
            }
            let made = kernel.propose(state, near.row, i64::MAX, &mut self.proposal);
            if made && self.proposal.cells.len() == 1 {
                return Some(hope);
            }
            made
        };
        made.then(|| state.score(&self.proposal))
    }
}
