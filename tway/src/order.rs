//! Choosing a strength for a target or a budget.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;
use tway_algorithms::classes::Choice;
use tway_experiments::advice::{self, Advice, Uncertainty};
pub use tway_experiments::advice::{Goal, Stakes};
use tway_experiments::faults::{FaultOptions, Profile};
use tway_report::advice::{assumptions, html, recommendation, table};

use crate::sample_size::Whole;
use crate::{Model, Result, Suite};

/// What a strength is to be chosen for.
#[derive(Clone, Debug)]
pub struct Question {
    /// A share of the faults to find, or a number of rows to spend. The default is to find 95%.
    pub goal: Goal,
    /// How the faults are spread over the strengths. By default a suite is judged by the bundled profile that it does worst on.
    pub profile: Option<Profile>,
    /// A file of faults whose profile to use.
    pub profile_from: Option<PathBuf>,
    /// The level of the intervals. The default is 0.95.
    pub confidence: f64,
    /// What a test costs, and how many faults are expected.
    pub stakes: Option<Stakes>,
    /// Each seed gives other suites.
    pub seed: u64,
}

impl Default for Question {
    fn default() -> Self {
        Self { goal: Goal::Target(0.95), profile: None, profile_from: None, confidence: 0.95, stakes: None, seed: 0 }
    }
}

/// A recommended strength, and the figures behind it.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Recommendation {
    /// The strength, unless none within reach meets the target.
    pub strength: Option<usize>,
    /// The size of its suite.
    pub rows: Option<usize>,
    /// That suite's figures.
    pub recommended: Option<Candidate>,
    /// The level of the intervals, if they have one.
    pub confidence: Option<f64>,
    /// A complete suite's figures at each strength from 1.
    pub table: Vec<Candidate>,
    /// What the figures rest on, in words.
    pub assumptions: Vec<String>,
    /// The recommended suite.
    #[serde(skip)]
    pub suite: Option<Suite>,
    #[serde(skip)]
    advice: Advice,
    #[serde(skip)]
    question: advice::Question,
    #[serde(skip)]
    stakes: Option<Stakes>,
}

/// One suite's cost and expected detection.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Candidate {
    /// The strength at which it is complete.
    pub strength: usize,
    /// Whether further rows take it part of the way to the next strength.
    pub topped_up: bool,
    /// Its size.
    pub rows: usize,
    /// The share of the faults that it is expected to find.
    pub expected_detection: f64,
    /// The low end of that share's interval.
    pub low: f64,
    /// The high end.
    pub high: f64,
    /// The further share found for each row more than the strength below has.
    pub gain_per_row: Option<f64>,
    /// About how many uniform random rows would find as much.
    pub random_rows: Option<Whole>,
    /// Its coverage at each strength from 1.
    pub coverage: Vec<f64>,
    /// The strengths whose coverage is estimated from a sample.
    pub sampled_strengths: Vec<usize>,
    /// The time to run it.
    pub hours: Option<f64>,
    /// How many faults it is expected to miss.
    pub faults_escaping: Option<f64>,
    /// The chance that it misses none.
    pub chance_of_finding_all: Option<f64>,
}

impl Candidate {
    fn new(choice: &advice::Choice, gain_per_row: Option<f64>, stakes: Option<Stakes>) -> Self {
        let detection = &choice.detection;
        Self {
            strength: choice.strength,
            topped_up: choice.topped_up,
            rows: choice.suite.len(),
            expected_detection: detection.expected,
            low: detection.interval().low,
            high: detection.interval().high,
            gain_per_row,
            random_rows: detection.random_rows.map(Whole),
            coverage: detection.coverage.clone(),
            sampled_strengths: detection.sampled.clone(),
            hours: stakes.map(|stakes| stakes.hours(choice.suite.len())),
            faults_escaping: stakes.map(|stakes| stakes.escaping(detection.expected)),
            chance_of_finding_all: stakes.map(|stakes| stakes.chance_of_finding_all(detection.expected)),
        }
    }
}

impl Model {
    /// Generates and measures a suite at each strength, and recommends one.
    pub fn order(&self, asked: Question) -> Result<Recommendation> {
        let Question { goal, profile, profile_from, confidence, stakes, seed } = asked;
        let faults = FaultOptions { profile, profile_from, ..FaultOptions::default() };
        let profile = faults.profile(self.loaded(), self.constraints(), Path::new(""))?;
        let question = advice::Question { profile, goal, confidence, settings: self.options().settings(seed) };
        let advice = advice::advise(self.definition(), self.constraints(), &question)?;

        let best = advice.recommended();
        let with_members = |choice: &advice::Choice| {
            let members = self.definition().draw_members(&choice.suite, Vec::new(), Choice::Drawn, seed);
            Suite::new(self, choice.suite.clone(), members)
        };
        let candidate = |(index, choice)| Candidate::new(choice, advice.gain_per_row(index), stakes);
        Ok(Recommendation {
            strength: best.map(|best| best.strength),
            rows: best.map(|best| best.suite.len()),
            recommended: best.map(|best| Candidate::new(best, None, stakes)),
            confidence: matches!(advice.table[0].detection.uncertainty, Uncertainty::Confidence(_))
                .then_some(confidence),
            table: advice.table.iter().enumerate().map(candidate).collect(),
            assumptions: assumptions(&advice, &question, stakes),
            suite: best.map(with_members),
            advice,
            question,
            stakes,
        })
    }
}

impl Recommendation {
    /// The advice with a plot, as one page in HTML.
    pub fn page(&self, title: &str) -> String {
        html(title, &self.advice, &self.question, self.stakes)
    }
}

impl fmt::Display for Recommendation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{}\n", recommendation(&self.advice, &self.question, self.stakes))?;
        writeln!(out, "{}", table(&self.advice, &self.question, self.stakes))?;
        write!(out, "{}", self.assumptions.join("\n"))
    }
}
