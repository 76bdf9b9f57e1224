//! `tway sample-size`: three questions, each answered in one sentence.

use anyhow::{Context, Result, bail};
use clap::{Args, Subcommand};
use tway::Error;
use tway::sample_size::{self, BigUint, Certainty, Design, Difference, Failing};

use crate::common::{Outcome, Shared, answer, fraction, fraction_or_one, positive};
use crate::progress::waiting;

#[derive(Subcommand)]
pub enum SampleSize {
    /// How many random rows estimate the failure rate?
    Estimate(Estimate),
    /// How many random rows would have seen a fault?
    Detect(Detect),
    /// How many runs does a comparison need?
    Compare(Compare),
}

impl SampleSize {
    pub fn run(self, shared: &Shared) -> Result<Outcome> {
        match self {
            Self::Estimate(question) => question.run(shared),
            Self::Detect(question) => question.run(shared),
            Self::Compare(question) => question.run(),
        }
    }
}

fn rows(text: &str) -> Result<BigUint, &'static str> {
    text.parse().ok().filter(|rows| *rows != BigUint::ZERO).ok_or("give a whole number above 0, without separators")
}

#[derive(Args)]
#[group(id = "whole", multiple = false)]
struct Population {
    /// The number of valid rows [default: unlimited]
    #[arg(long, value_name = "N", value_parser = rows)]
    population: Option<BigUint>,
    /// Count the valid rows of this model
    #[arg(long)]
    model: Option<String>,
}

impl Population {
    fn count(self, shared: &Shared) -> Result<Option<BigUint>> {
        let Some(model) = self.model else { return Ok(self.population) };
        let model = shared.open(&model)?;
        Ok(Some(waiting("counting the valid rows", || model.valid_rows()).ok_or(Error::Uncountable)?))
    }
}

#[derive(Args)]
#[command(after_help = "Example:\n  tway sample-size estimate --population 3840 --confidence 0.99 --margin 0.03")]
pub struct Estimate {
    #[command(flatten)]
    population: Population,
    #[arg(long, default_value_t = 0.95, value_parser = fraction)]
    confidence: f64,
    /// Half the width of the interval
    #[arg(long, default_value_t = 0.05, value_parser = fraction)]
    margin: f64,
    /// The failure rate that you expect; 0.5 needs the most rows
    #[arg(long, default_value_t = 0.5, value_parser = fraction)]
    proportion: f64,
    /// Use this z in place of the confidence's own, to match a calculator that rounds it
    #[arg(long, value_parser = positive)]
    z: Option<f64>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Estimate {
    fn run(self, shared: &Shared) -> Result<Outcome> {
        let all = self.population.count(shared)?;
        let certainty = self.z.map_or(Certainty::Confidence(self.confidence), Certainty::Z);
        let size = sample_size::to_estimate(all.as_ref(), certainty, self.margin, self.proportion);
        answer(self.json, &size, &size)
    }
}

#[derive(Args)]
#[command(
    after_help = "Examples:\n  tway sample-size detect --rate 0.01\n  tway sample-size detect --population 3840 --failing 1 --confidence 0.99"
)]
pub struct Detect {
    /// The share of the rows that trigger the fault
    #[arg(long, value_name = "P", value_parser = fraction_or_one, required_unless_present = "failing", conflicts_with_all = ["failing", "whole"])]
    rate: Option<f64>,
    #[command(flatten)]
    population: Population,
    /// The number of rows that trigger it
    #[arg(long, value_name = "K", value_parser = rows, requires = "whole")]
    failing: Option<BigUint>,
    #[arg(long, default_value_t = 0.95, value_parser = fraction)]
    confidence: f64,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Detect {
    fn run(self, shared: &Shared) -> Result<Outcome> {
        let failing = match self.failing.zip(self.population.count(shared)?) {
            Some((failing, all)) => Failing::Rows(failing, all),
            None => Failing::Share(self.rate.context("give --rate, or --population and --failing")?),
        };
        let size = sample_size::to_detect(&failing, self.confidence)?;
        answer(self.json, &size, &size)
    }
}

#[derive(Args)]
#[command(
    after_help = "Examples:\n  tway sample-size compare --effect 0.5\n  tway sample-size compare --proportions 0.9 0.8"
)]
pub struct Compare {
    /// The difference in means to find, in standard deviations (Cohen's d)
    #[arg(long, value_name = "D", value_parser = positive, required_unless_present = "proportions")]
    effect: Option<f64>,
    /// The runs come in pairs, and the effect is in standard deviations of their differences
    #[arg(long)]
    paired: bool,
    /// For a yes-or-no outcome: its chance on each side
    #[arg(long, num_args = 2, value_name = "P", value_parser = fraction, conflicts_with_all = ["effect", "paired"], action = clap::ArgAction::Set)]
    proportions: Option<Vec<f64>>,
    #[arg(long, default_value_t = 0.8, value_parser = fraction)]
    power: f64,
    #[arg(long, default_value_t = 0.05, value_parser = fraction)]
    alpha: f64,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Compare {
    fn run(self) -> Result<Outcome> {
        let difference = match (self.effect, self.proportions.as_deref()) {
            (Some(effect), _) => {
                Difference::Effect(effect, if self.paired { Design::Paired } else { Design::Independent })
            }
            (_, Some(&[first, second])) => Difference::Proportions(first, second),
            _ => bail!("give --effect or --proportions"),
        };
        let size = sample_size::to_compare(difference, self.power, self.alpha)?;
        answer(self.json, &size, &size)
    }
}
