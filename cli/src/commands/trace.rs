//! `tway trace`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::common::{Outcome, Shared, answer, say_all};
use crate::output::{SuiteOutput, aligned};
use crate::search::interruptibly;

#[derive(Args)]
#[command(
    after_help = "Exits with 1 if no row exercises some requirement.\n\nExamples:\n  tway trace browsers\n  tway trace model.toml suite.xlsx -o matrix.xlsx"
)]
pub struct Trace {
    /// A file or a catalogue name
    model: String,
    /// The tests [default: the suite that `tway generate` gives]
    suite: Option<PathBuf>,
    /// The suite's strength, and the size of the largest impossible combinations to list [default: 2]
    #[arg(short = 't', long, value_name = "N")]
    strength: Option<usize>,
    /// For the generated suite
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    output: SuiteOutput,
}

impl Trace {
    pub fn run(self, shared: &Shared) -> Result<Outcome> {
        let model = shared.open(&self.model)?;
        self.output.check(&model, None, &self.suite)?;
        let strength = self.strength.unwrap_or(model.default_strength());
        let suite = match &self.suite {
            Some(path) => model.read_suite(path)?,
            None => interruptibly(model.generate().strength(strength).seed(self.seed))?,
        };
        let trace = model.trace(&suite, strength)?;
        say_all(&trace.warnings);
        let text = if self.output.path().is_some() {
            self.output.write(&trace.matrix)?;
            trace.to_string()
        } else {
            format!("{}\n{trace}", aligned(&trace.matrix))
        };
        answer(self.json, &trace, text)?;
        Ok(trace.is_complete().into())
    }
}
