//! `tway sample-size`: three questions, each answered in one sentence.

use anyhow::{Context, Result, bail};
use clap::{Args, Subcommand};
use num_bigint::BigUint;
use serde_json::json;
use tway_algorithms::space;
use tway_experiments::stats::power::{Design, proportions_size, t_test_size};
use tway_experiments::stats::sampling::{Rarity, cochran, population};
use tway_experiments::stats::two_sided_z;
use tway_formats::words::{count, counted, level};

use crate::common::{Outcome, Shared, answer, fraction, fraction_or_one, positive, whole};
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
        let constraints = shared.load(&model)?.1;
        let valid = waiting("counting the valid rows", || space::count(&constraints));
        valid.map(Some).context("the model has too many rules for its valid rows to be counted\nhelp: leave out --model; an unlimited population errs on the safe side")
    }
}

fn drawn(n: f64, all: Option<&BigUint>) -> String {
    match all {
        Some(all) => format!("{}, drawn uniformly without repeats from {},", counted(n, "row"), count(all)),
        None => format!("{}, drawn uniformly from an unlimited population,", counted(n, "row")),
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
        let (all, z) = (self.population.count(shared)?, self.z.unwrap_or(two_sided_z(self.confidence)));
        let size = cochran(z, self.margin, self.proportion, all.as_ref().map(population));
        let sure = if self.z.is_some() {
            format!("at z = {z}")
        } else {
            format!("with {} confidence", level(self.confidence))
        };
        let assumed = if self.proportion == 0.5 {
            "whatever that rate is".into()
        } else {
            format!("if it is near {}", level(self.proportion))
        };
        let text = format!(
            "{} estimate the failure rate to within ±{} {sure}, {assumed}.",
            drawn(size.whole, all.as_ref()),
            level(self.margin)
        );
        answer(
            self.json,
            json!({ "n": whole(size.whole), "n_exact": size.exact, "z": z, "population": all.map(|all| all.to_string()) }),
            text,
        )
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
        let all = self.population.count(shared)?;
        let (rate, which) = match (&self.failing, &all) {
            (Some(failing), Some(all)) if failing > all => bail!("--failing cannot exceed the {}", counted(all, "row")),
            (Some(failing), Some(all)) => (space::ratio(failing, all), format!("{} of them", count(failing))),
            _ => self
                .rate
                .map(|rate| (rate, format!("{} of all rows", level(rate))))
                .context("give --rate, or --population and --failing")?,
        };
        let n = Rarity { rate, population: all.as_ref().map(population) }
            .rows_to_detect(self.confidence)
            .filter(|&n| n < 1e100);
        let n = n.context("the fault is so rare that more than 10^100 rows would be needed")?;
        let text = format!(
            "{} find a fault that always shows in {which}, with {} confidence.",
            drawn(n, all.as_ref()),
            level(self.confidence)
        );
        answer(self.json, json!({ "n": whole(n), "rate": rate }), text)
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
        let (size, difference, test) = match (self.effect, self.proportions.as_deref()) {
            (Some(effect), _) => {
                let (design, test) = if self.paired {
                    (Design::Paired, "paired t-test")
                } else {
                    (Design::Independent, "t-test of independent runs")
                };
                (
                    t_test_size(design, effect, self.power, self.alpha),
                    format!("a difference of {effect} standard deviations"),
                    test,
                )
            }
            (_, Some(&[p1, p2])) => {
                let size = (p1 != p2).then(|| proportions_size(p1, p2, self.power, self.alpha));
                (size, format!("the difference between {} and {}", level(p1), level(p2)), "z-test of independent runs")
            }
            _ => bail!("give --effect or --proportions"),
        };
        let size = size.context("the difference is too small for any number of runs to find")?;
        let text = format!(
            "{} a side find {difference} with {} power, in a two-sided {test} at α = {}.",
            counted(size.whole, "run"),
            level(self.power),
            self.alpha
        );
        answer(self.json, json!({ "n": whole(size.whole), "n_exact": size.exact }), text)
    }
}
