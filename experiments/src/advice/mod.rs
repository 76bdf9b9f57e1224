//! Which strength is enough? A fault profile times measured coverage, against cost.
//!
//! A fault that is one feasible tuple of strength s, drawn uniformly, is found with probability equal to the suite's
//! s-way coverage. So a suite's expected detection is the sum over s of share × coverage.

mod assess;
mod uncertainty;

use assess::Assessor;
pub use assess::{Assessment, Uncertainty};
use tway_algorithms::constraints::Constraints;
use tway_algorithms::coverage::all_tuples;
use tway_algorithms::generators::{AETG, AUTO, Settings, Unmonitored};
use tway_algorithms::goal::{CoverageGoal, SeedRows};
use tway_algorithms::{Error as AlgorithmError, Model, Suite};
pub use uncertainty::profile_interval;

use crate::Error;
use crate::faults::Profile;

/// Strengths with more tuples than this are generated only while the question is still open.
const QUICK_TUPLES: f64 = 2e7;
/// A model with at most this many rows may be tested exhaustively to meet a target.
const QUICK_ROWS: f64 = 1e5;
/// Strengths with more tuples than this are not generated.
const MAX_TUPLES: f64 = 5e9;

pub struct Question {
    /// Without one, each suite is judged by whichever bundled profile it does worst on.
    pub profile: Option<Profile>,
    pub goal: Goal,
    pub confidence: f64,
    pub settings: Settings,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    /// Find this share of the faults, with the fewest rows.
    Target(f64),
    /// Find the most with this many rows.
    Budget(usize),
}

pub struct Choice {
    /// The strength at which the suite is complete. 0 if the budget does not reach strength 1.
    pub strength: usize,
    /// Whether further rows take it part of the way to the next strength.
    pub topped_up: bool,
    pub suite: Suite,
    pub detection: Assessment,
}

pub struct Advice {
    /// A complete suite at each strength from 1.
    pub table: Vec<Choice>,
    /// The best use of a budget that lies between two strengths.
    pub top_up: Option<Choice>,
    recommended: Option<usize>,
    /// Why the table ends before the highest strength that faults have.
    pub cut_short: Option<String>,
}

impl Advice {
    /// `None` if no strength within reach meets the target.
    pub fn recommended(&self) -> Option<&Choice> {
        self.top_up.as_ref().or(self.recommended.map(|index| &self.table[index]))
    }

    /// The further share of faults found for each row more than the strength below has.
    pub fn gain_per_row(&self, index: usize) -> Option<f64> {
        let point = |choice: &Choice| (choice.suite.len() as f64, choice.detection.expected);
        let ((rows, found), (fewer, less)) =
            (point(&self.table[index]), index.checked_sub(1).map_or((0.0, 0.0), |i| point(&self.table[i])));
        (rows > fewer).then(|| (found - less) / (rows - fewer))
    }
}

/// What a choice means in hours and escaped faults.
#[derive(Clone, Copy, Debug)]
pub struct Stakes {
    pub minutes_per_test: f64,
    /// The mean number of faults, which is taken to follow a Poisson distribution.
    pub faults: f64,
}

impl Stakes {
    pub fn hours(self, rows: usize) -> f64 {
        rows as f64 * self.minutes_per_test / 60.0
    }

    pub fn escaping(self, detection: f64) -> f64 {
        self.faults * (1.0 - detection)
    }

    pub fn chance_of_finding_all(self, detection: f64) -> f64 {
        libm::exp(-self.escaping(detection))
    }
}

pub fn advise(model: &Model, constraints: &Constraints, question: &Question) -> Result<Advice, Error> {
    let assessor = Assessor::new(model, constraints, question)?;
    let is_answered = |table: &[Choice]| match question.goal {
        Goal::Target(target) => table.iter().any(|choice| choice.detection.bound >= target),
        Goal::Budget(rows) => table.iter().any(|choice| choice.suite.len() >= rows),
    };
    let mut advice = Advice { table: Vec::new(), top_up: None, recommended: None, cut_short: None };
    let (columns, highest) = (model.highest_strength(), assessor.highest_strength());
    let tuples = all_tuples(model.domains(), columns.min(Profile::MAX_STRENGTH) + 1);
    for (strength, &tuples) in tuples.iter().enumerate().take(tuples.len() - 1).skip(1) {
        // Past the profile's strengths, more rows can still spend a budget, and all rows leave no doubt.
        let is_useful = matches!(question.goal, Goal::Budget(_)) || strength == columns && tuples <= QUICK_ROWS;
        if strength > highest && (is_answered(&advice.table) || !is_useful) {
            continue;
        }
        if tuples > if is_answered(&advice.table) { QUICK_TUPLES } else { MAX_TUPLES } {
            advice.cut_short =
                Some(format!("strength {strength} has about {tuples:.1e} tuples, and was not generated"));
            break;
        }
        let goal = CoverageGoal::new(model, constraints, strength);
        let suite =
            match goal.and_then(|goal| goal.generate(AUTO, &SeedRows::default(), &question.settings, &Unmonitored)) {
                Err(error @ (AlgorithmError::Memory { .. } | AlgorithmError::TooLarge { .. })) if strength > 1 => {
                    advice.cut_short = Some(format!("strength {strength} was not generated: {error}"));
                    break;
                }
                generated => generated?.suite,
            };
        advice.table.push(Choice { strength, topped_up: false, detection: assessor.assess(&suite, strength)?, suite });
    }

    let choices = advice.table.iter().enumerate();
    let budget = match question.goal {
        Goal::Target(target) => {
            let enough = choices.filter(|(_, choice)| choice.detection.bound >= target);
            advice.recommended = enough.min_by_key(|(_, choice)| choice.suite.len()).map(|(index, _)| index);
            return Ok(advice);
        }
        Goal::Budget(rows) => rows,
    };
    advice.recommended = choices.filter(|(_, choice)| choice.suite.len() <= budget).map(|(index, _)| index).next_back();
    let base = advice.recommended.map(|index| &advice.table[index]);
    let strength = base.map_or(0, |base| base.strength);
    if base.is_some_and(|base| base.suite.len() == budget) || strength == columns || tuples[strength + 1] > MAX_TUPLES {
        return Ok(advice);
    }
    let seed_rows = SeedRows { kept: base.map(|base| base.suite.clone()), ..SeedRows::default() };
    let settings = Settings { rows: Some(budget), ..question.settings.clone() };
    let goal = CoverageGoal::new(model, constraints, strength + 1);
    match goal.and_then(|goal| goal.generate(AETG, &seed_rows, &settings, &Unmonitored)) {
        Err(error @ (AlgorithmError::Memory { .. } | AlgorithmError::TooLarge { .. })) => {
            advice.cut_short = Some(format!("the rest of the budget was not used: {error}"));
        }
        generated => {
            let mut generated = generated?;
            // The rows for expected results may alone be more than the budget.
            generated.capped |= generated.suite.len() > budget;
            generated.suite = generated.suite.select(0..generated.suite.len().min(budget));
            let strength = strength + usize::from(!generated.capped);
            let detection = assessor.assess(&generated.suite, strength)?;
            advice.top_up = Some(Choice { strength, topped_up: generated.capped, suite: generated.suite, detection });
        }
    }
    Ok(advice)
}
