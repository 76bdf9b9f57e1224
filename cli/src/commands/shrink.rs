//! `tway shrink`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use tway_algorithms::coverage::Checker;
use tway_algorithms::generators::Algorithm;
use tway_algorithms::goal::{CoverageGoal, SeedRows};
use tway_formats::suite;
use tway_formats::words::{count, counted};

use crate::common::{Outcome, Shared, row_numbers, say};
use crate::output::{SuiteOutput, check_outputs};
use crate::search::{self, Search, algorithm_parser};

#[derive(Args)]
#[command(after_help = "Cells change as rows go, so only the model's columns are written.\n\n\
                        Example:\n  tway shrink model.pict suite.xlsx -t 3 --time 10 -o smaller.xlsx")]
pub struct Shrink {
    /// A file, a catalogue name, a public model, or a shape such as "3^4 2^5"
    model: String,
    /// A table in TSV, CSV, JSON or xlsx, or - for standard input
    suite: PathBuf,
    /// Keep every combination of this many parameters' values that the suite covers [default: the highest
    /// strength at which it is complete, and at least 2]
    #[arg(short = 't', long, value_name = "N")]
    strength: Option<usize>,
    /// The search
    #[arg(short, long, default_value = "auto", value_name = "NAME", value_parser = algorithm_parser(|algorithm| algorithm.is_search()))]
    algorithm: Algorithm,
    #[command(flatten)]
    search: Search,
    #[command(flatten)]
    output: SuiteOutput,
}

impl Shrink {
    pub fn run(self, shared: &Shared) -> Result<Outcome> {
        let (loaded, constraints) = shared.load(&self.model)?;
        check_outputs(&[self.output.file(), self.search.trace_file()], Some(&loaded), [&self.suite])?;
        self.output.check(&loaded.model)?;
        let model = &loaded.model;
        let (given, checker) = (suite::read(&self.suite, model)?, Checker::new(model, &constraints));
        let strength = self.strength.unwrap_or_else(|| {
            CoverageGoal::complete_strength(model, &constraints, &given).max(model.strength_or_default(None))
        });
        let goal = CoverageGoal::new(model, &constraints, strength)?;
        let (valid, invalid) = checker.valid_rows(&given);
        let before = goal.measure_valid(&valid)?;
        if !invalid.is_empty() {
            say(format!("warning: the rules forbid {}, which cover nothing and are left out", row_numbers(&invalid)));
        }
        let start = SeedRows { start: Some(valid), ..SeedRows::default() };
        let best = shared.best_known(model, strength)?.filter(|_| before.tuples == before.covered);
        let settings = self.search.settings(shared);
        let generated = search::run(self.algorithm, &goal, &start, &settings)?;
        self.output.write(
            model,
            &generated.suite,
            &model.draw_members(&generated.suite, Vec::new(), Default::default(), settings.seed),
        )?;

        // Filling free cells can give a sub-model further settings, which then count too.
        let after = if model.sub_models.is_empty() { before.clone() } else { goal.measure_valid(&generated.suite)? };
        let coverage = match after.tuples - after.covered {
            0 => format!("complete at t={strength}"),
            _ => format!(
                "with all {} of its {strength}-way tuples, of {} feasible",
                count(before.covered),
                count(after.tuples)
            ),
        };
        let rows = counted(generated.suite.len(), "row");
        self.search.report(&format!("{rows} from {}, {coverage}", count(given.len())), model, &generated, best)?;
        Ok(Outcome::Held)
    }
}
