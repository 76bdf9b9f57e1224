//! Importers of public data sets with real faults. They read the authors' files as published.

mod jhipster;
mod medeiros2016;
mod wu2020;

use std::path::Path;

pub use tway_formats::subject::{Published, RealFaults, Subject};
pub use wu2020::detection_matrices;

use tway_formats::{Error, LoadedModel};

/// The names under which a data set's own suites enter a study. The first is the one that the others match in size.
pub const PUBLISHED: [&str; 3] = ["published-covering", "published-random", "published-adaptive"];

/// `None` if the name is not that of an imported model.
pub(crate) fn import(data: &Path, name: &str) -> Option<Result<LoadedModel, Error>> {
    match name.split_once('/').unwrap_or((name, "")) {
        ("jhipster", "") => Some(jhipster::import(&data.join("jhipster"))),
        ("wu2020", subject) if wu2020::SUBJECTS.contains(&subject) => {
            Some(wu2020::import(&data.join("wu2020"), subject))
        }
        ("medeiros2016", id) => id.parse().ok().map(|id| medeiros2016::import(&data.join("medeiros2016"), id)),
        _ => None,
    }
}

/// The models of an imported set.
pub(crate) fn members(data: &Path, set: &str) -> Result<Option<Vec<String>>, Error> {
    Ok(match set {
        "wu2020" => Some(wu2020::SUBJECTS.map(String::from).to_vec()),
        "medeiros2016" => Some(medeiros2016::ids(&data.join(set))?),
        _ => None,
    })
}
