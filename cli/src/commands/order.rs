//! `tway order`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use serde_json::{Value, json};
use tway_algorithms::generators::Settings;
use tway_experiments::advice::{Choice, Goal, Question, Stakes, Uncertainty, advise};
use tway_experiments::faults::{FaultOptions, Profile};
use tway_formats::output::write_file;
use tway_report::advice::{assumptions, html, recommendation, table};

use crate::common::{Outcome, Shared, answer, fraction, fraction_or_one, positive, whole};
use crate::output::{SuiteOutput, check_outputs};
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
        let (loaded, constraints) = shared.load(&self.model)?;
        check_outputs(&[self.report.as_deref(), self.output.file()], Some(&loaded), &self.profile_from)?;
        self.output.check(&loaded.model)?;
        let faults = FaultOptions { profile: self.profile, profile_from: self.profile_from, ..FaultOptions::default() };
        let question = Question {
            profile: faults.profile(&loaded, &constraints, Path::new(""))?,
            goal: self.budget.map_or(Goal::Target(self.target), |rows| Goal::Budget(rows.get())),
            confidence: self.confidence,
            settings: Settings { seed: self.seed, ..shared.settings() },
        };
        let stakes = self
            .test_minutes
            .zip(self.expected_faults)
            .map(|(minutes_per_test, faults)| Stakes { minutes_per_test, faults });
        let advice = waiting("generating and measuring a suite at each strength", || {
            advise(&loaded.model, &constraints, &question)
        })?;
        let best = advice.recommended();
        if let Some(path) = &self.report {
            write_file(path, |out| out.write_all(html(&self.model, &advice, &question, stakes).as_bytes()))?;
        }
        if let Some(best) = best.filter(|_| self.output.output.is_some()) {
            self.output.write(
                &loaded.model,
                &best.suite,
                &loaded.model.draw_members(&best.suite, Vec::new(), Default::default(), self.seed),
            )?;
        }
        let notes = assumptions(&advice, &question, stakes);
        let text = format!(
            "{}\n\n{}\n{}",
            recommendation(&advice, &question, stakes),
            table(&advice, &question, stakes),
            notes.join("\n")
        );
        let object = json!({
            "strength": best.map(|best| best.strength),
            "rows": best.map(|best| best.suite.len()),
            "recommended": best.map(|best| choice_object(best, None, stakes)),
            "confidence": matches!(advice.table[0].detection.uncertainty, Uncertainty::Confidence(_)).then_some(self.confidence),
            "table": advice.table.iter().enumerate().map(|(index, one)| choice_object(one, advice.gain_per_row(index), stakes)).collect::<Value>(),
            "assumptions": notes,
        });
        answer(self.json, object, text)?;
        Ok(best.is_some().into())
    }
}

fn choice_object(choice: &Choice, gain_per_row: Option<f64>, stakes: Option<Stakes>) -> Value {
    let (detection, interval) = (&choice.detection, choice.detection.interval());
    json!({
        "strength": choice.strength,
        "topped_up": choice.topped_up,
        "rows": choice.suite.len(),
        "expected_detection": detection.expected,
        "low": interval.low,
        "high": interval.high,
        "gain_per_row": gain_per_row,
        "random_rows": detection.random_rows.map(whole),
        "coverage": detection.coverage,
        "sampled_strengths": detection.sampled,
        "hours": stakes.map(|stakes| stakes.hours(choice.suite.len())),
        "faults_escaping": stakes.map(|stakes| stakes.escaping(detection.expected)),
        "chance_of_finding_all": stakes.map(|stakes| stakes.chance_of_finding_all(detection.expected)),
    })
}
