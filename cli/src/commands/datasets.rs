//! `tway datasets`.

use std::path::Path;

use anyhow::Result;
use clap::Subcommand;
use serde_json::{Value, json};
use tway::datasets::catalogue::ENTRIES;
use tway::datasets::download::{Downloader, GITHUB};
use tway::datasets::sets::{Set, all as sets};
use tway::experiments::faults::Profile;
use tway::experiments::study::BUNDLED;
use tway::formats::words::{counted, significant};
use tway::report::Table;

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
            Self::List { json } => list(json),
            Self::Get { names, mirror } => get(&names, &mirror, shared.data.as_deref().unwrap_or("data".as_ref())),
            Self::Show { name } => {
                let all = || ENTRIES.iter().map(|entry| (entry.name, entry.text)).chain(BUNDLED.iter().copied());
                let Some((_, text)) = all().find(|&(known, _)| known == name) else {
                    anyhow::bail!(
                        "nothing bundled is named `{name}`\nhelp: {}",
                        tway::formats::nearest(&name, all().map(|(name, _)| name))
                    );
                };
                print(text)
            }
        }
    }
}

fn list(as_json: bool) -> Result<Outcome> {
    let mut table = Table::new(["<Model", "<About"]);
    ENTRIES.iter().for_each(|entry| table.push([entry.name.into(), entry.about.into()]));
    let studies: Vec<&str> = BUNDLED.iter().map(|&(name, _)| name).collect();
    let profiles: Vec<String> = Profile::bundled().into_iter().map(|profile| profile.name).collect();
    let models: Value = ENTRIES.iter().map(|entry| json!({ "name": entry.name, "about": entry.about })).collect();
    let (mut public, sets) = (Table::new(["<Public set", "MB", "<Licence", "<About"]), sets());
    sets.iter().for_each(|set| {
        public.push([
            set.name.clone(),
            significant(set.bytes() as f64 / 1e6).to_string(),
            set.licence.clone(),
            set.about.clone(),
        ])
    });
    let sets: Value = sets
        .iter()
        .map(|set| json!({ "name": set.name, "about": set.about, "credit": set.credit, "licence": set.licence }))
        .collect();
    let text = format!("{table}\n{public}\nStudies: {}\nFault profiles: {}", studies.join(", "), profiles.join(", "));
    answer(as_json, &json!({ "models": models, "studies": studies, "profiles": profiles, "sets": sets }), text)
}

fn get(names: &[String], mirror: &str, data: &Path) -> Result<Outcome> {
    let (sets, downloader) = (sets(), Downloader::new(mirror));
    // A model's name, such as cohen/gcc, stands for its set.
    let is_named = |set: &Set, name: &String| name == "all" || name.split('/').next() == Some(&set.name);
    if let Some(name) = names.iter().find(|name| !sets.iter().any(|set| is_named(set, name))) {
        let help = tway::formats::nearest(name, sets.iter().map(|set| &*set.name).chain(["all"]));
        anyhow::bail!("no set that can be downloaded is named `{name}`\nhelp: {help}");
    }
    for set @ Set { name, about, credit, repository, commit, licence, files, .. } in
        sets.iter().filter(|set| names.iter().any(|name| is_named(set, name)))
    {
        print(format!(
            "{name}: {about}\n  Credit: {credit}\n  Source: https://github.com/{repository} at {commit}\n  Licence: {licence}"
        ))?;
        let fetched = waiting("downloading", || downloader.get(set, data))?;
        say(format!(
            "{} checked, {fetched} of them new; use them with --data {}",
            counted(files.len(), "file"),
            data.display()
        ));
    }
    Ok(Outcome::Held)
}
