//! `tway datasets`.

use std::path::Path;

use anyhow::Result;
use clap::Subcommand;
use tway::bundled;
use tway::datasets::download::{Downloader, GITHUB};
use tway::datasets::sets::Set;
use tway::formats::words::counted;

use crate::common::{Outcome, Shared, answer, print, say};
use crate::progress::waiting;

#[derive(Subcommand)]
pub enum Datasets {
    /// List the bundled models, studies and fault profiles, and the public data sets
    #[command(after_help = "Example:\n  tway datasets list --json")]
    List {
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Print a bundled model or study, as a start for your own
    #[command(after_help = "Example:\n  tway datasets show font-dialog > model.pict")]
    Show { name: String },
    /// Download public data sets into --data [default: data], and check each file's hash
    #[command(after_help = "Example:\n  tway datasets get cohen ibm --data data")]
    Get {
        /// Sets from `tway datasets list`, or `all`
        #[arg(required = true, value_name = "NAME")]
        names: Vec<String>,
        /// A server that has the files at /OWNER/REPOSITORY/COMMIT/PATH
        #[arg(long, env = "TWAY_MIRROR", value_name = "URL", default_value = GITHUB)]
        mirror: String,
    },
}

impl Datasets {
    pub fn run(self, shared: &Shared) -> Result<Outcome> {
        match self {
            Self::List { json } => {
                let listing = bundled::list();
                answer(json, &listing, &listing)
            }
            Self::Get { names, mirror } => get(&names, &mirror, shared.data.as_deref().unwrap_or("data".as_ref())),
            Self::Show { name } => print(bundled::text(&name)?),
        }
    }
}

fn get(names: &[String], mirror: &str, data: &Path) -> Result<Outcome> {
    let downloader = Downloader::new(mirror);
    for set in bundled::sets_named(names)? {
        let Set { name, about, credit, repository, commit, licence, files, .. } = &set;
        print(format!("{name}: {about}\n  Credit: {credit}"))?;
        print(format!("  Source: https://github.com/{repository} at {commit}\n  Licence: {licence}"))?;
        let fetched = waiting("downloading", || downloader.get(&set, data))?;
        let files = counted(files.len(), "file");
        say(format!("{files} checked, {fetched} of them new; use them with --data {}", data.display()));
    }
    Ok(Outcome::Held)
}
