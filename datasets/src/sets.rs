//! The public data sets: their sources, licences and files.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use tway_formats::Source;

#[derive(Debug, Deserialize)]
pub struct Set {
    pub name: String,
    pub about: String,
    pub credit: String,
    pub repository: String,
    pub commit: String,
    /// The repository's.
    pub licence: String,
    remote: BTreeMap<String, String>,
    /// By their place in the data folder: the length and the SHA-256.
    pub files: BTreeMap<String, (u64, String)>,
}

pub fn all() -> Vec<Set> {
    let source = Source::new("the list of sets", include_str!("../catalogue/public-sets.toml"));
    source.toml::<BTreeMap<String, Vec<Set>>>().expect("a test reads it").into_values().flatten().collect()
}

impl Set {
    pub fn bytes(&self) -> u64 {
        self.files.values().map(|file| file.0).sum()
    }

    pub fn is_in(&self, data: &Path) -> bool {
        self.files.keys().all(|file| data.join(file).is_file())
    }

    pub fn address(&self, server: &str, file: &str) -> String {
        // Of two starts that fit, the longer sorts last.
        let path = self.remote.iter().rev().find_map(|(own, theirs)| Some(theirs.clone() + file.strip_prefix(own)?));
        format!("{}/{}/{}/{}", server.trim_end_matches('/'), self.repository, self.commit, path.unwrap_or_default())
    }
}
