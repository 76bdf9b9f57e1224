//! `tway order`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use tway::faults::Profile;
use tway::formats::output::write_file;
use tway::order::{Goal, Question, Stakes};

use crate::common::{Outcome, Shared, answer, fraction, fraction_or_one, positive};
use crate::output::SuiteOutput;
use crate::progress::waiting;

#[derive(Args)]
#[command(after_help = "Examples:\n  tway order checkout --profile browser --target 0.95\n  \
    tway order checkout --profile 75,38,12 --budget 100 --test-minutes 20 --expected-faults 8 --report plan.html")]
pub struct Order {
    /// A file, a catalogue name, a public model, or a shape such as "3^4 2^5"
    model: String,
    /// A profile's name, or counts of faults by strength such as 75,38,12 [default: the worst of the bundled ones]
    #[arg(long)]
    profile: Option<Profile>,
    /// Use the profile of a file of faults
    #[arg(long, value_name = "FILE", conflicts_with = "profile")]
    profile_from: Option<PathBuf>,
    /// The share of the faults to find
    #[arg(long, value_name = "SHARE", default_value_t = 0.95, value_parser = fraction_or_one)]
    target: f64,
    /// Make the best use of this many rows, in place of a target
    #[arg(long, value_name = "ROWS", conflicts_with = "target")]
    budget: Option<NonZeroUsize>,
    #[arg(long, default_value_t = 0.95, value_parser = fraction)]
    confidence: f64,
    /// What one test costs
    #[arg(long, value_name = "MINUTES", value_parser = positive, requires = "expected_faults")]
    test_minutes: Option<f64>,
    /// How many faults you expect there to be
    #[arg(long, value_name = "N", value_parser = positive, requires = "test_minutes")]
    expected_faults: Option<f64>,
    /// Write the advice, with a plot, as one page
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Each seed gives another suite
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    #[command(flatten)]
    output: SuiteOutput,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Order {
    pub fn run(self, shared: &Shared) -> Result<Outcome> {
        let model = shared.open(&self.model)?;
        self.output.check(&model, self.report.as_deref(), &self.profile_from)?;
        let costs = self.test_minutes.zip(self.expected_faults);
        let question = Question {
            goal: self.budget.map_or(Goal::Target(self.target), |rows| Goal::Budget(rows.get())),
            profile: self.profile,
            profile_from: self.profile_from,
            confidence: self.confidence,
            stakes: costs.map(|(minutes_per_test, faults)| Stakes { minutes_per_test, faults }),
            seed: self.seed,
        };
        let advice = waiting("generating and measuring a suite at each strength", || model.order(question))?;
        if let Some(path) = &self.report {
            write_file(path, |out| out.write_all(advice.page(&self.model).as_bytes()))?;
        }
        if let Some(suite) = advice.suite.as_ref().filter(|_| self.output.output.is_some()) {
            self.output.write(suite.table())?;
        }
        answer(self.json, &advice, &advice)?;
        Ok(advice.suite.is_some().into())
    }
}
