//! `tway report`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use tway::study::{self, Filter};

use crate::common::{Outcome, answer, say};

#[derive(Args)]
#[command(
    after_help = "Examples:\n  tway report out\n  tway report out --model 'cohen/*' -t 3 --out cohen\n  tway report new --compare old"
)]
pub struct Report {
    /// A folder of results
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Compare each contestant with its namesake in this folder, and write comparison.html
    #[arg(long, value_name = "DIR")]
    compare: Option<PathBuf>,
    /// Write to this folder [default: that of the results]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    filter: FilterFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Filters")]
struct FilterFlags {
    /// Keep only these models; * and ? are wildcards. May be given several times
    #[arg(long = "model", value_name = "PATTERN")]
    models: Vec<String>,
    /// Keep only these contestants; * and ? are wildcards. May be given several times
    #[arg(long = "algorithm", short, value_name = "PATTERN")]
    algorithms: Vec<String>,
    /// Keep only these strengths
    #[arg(long = "strength", short = 't', value_name = "N", value_delimiter = ',')]
    strengths: Vec<usize>,
}

impl Report {
    pub fn run(self) -> Result<Outcome> {
        let FilterFlags { models, algorithms, strengths } = self.filter;
        let filter = Filter { models, algorithms, strengths };
        let out = self.out.as_ref().unwrap_or(&self.folder);
        let (published, kind) = match &self.compare {
            Some(earlier) => (study::compare(&self.folder, earlier, &filter, out)?, "comparison"),
            None => (study::report(&self.folder, &filter, out)?, "report"),
        };
        if published.replaces_whole {
            say("note: this part replaces the whole report, which `tway report` without filters brings back");
        }
        say(format!("the {kind} is {}", published.page.display()));
        answer(self.json, &published, &published)
    }
}
