//! A result folder: raw measurements, and what made them. Everything in a report is derived from these.

mod filter;
mod folder;
mod frame;
mod journal;
mod manifest;
mod merge;
mod replay;
mod stored;
mod tables;

use std::path::Path;

pub use filter::Filter;
pub use folder::Folder;
use frame::{read_table, write_table};
pub(crate) use journal::{Names, Opening};
pub use manifest::{
    BestKnownRecord, Budget, ContestantRecord, FORMAT_VERSION, Hardware, Manifest, ModelRecord, PublishedRecord, Shard,
};
pub use merge::merge;
pub use replay::{Replay, replay};
pub(crate) use stored::{Deflated, Packed, Stored};
pub use tables::{CurvePoint, Detection, FaultRecord, Run, RunId, Status, Tables, Tag, TracePoint, curve_rows};
use tway_formats::Source;
use tway_formats::output::write_file;

use crate::Error;

const MANIFEST: &str = "study.json";

#[derive(Clone, Debug, PartialEq)]
pub struct Results {
    pub manifest: Manifest,
    pub tables: Tables,
}

pub(crate) fn folder_error(path: &Path, message: impl ToString) -> Error {
    Error::Folder { path: path.display().to_string(), message: message.to_string() }
}

pub(crate) fn is_result_folder(path: &Path) -> bool {
    path.join(journal::FILE).is_file()
}

/// Whether a file's name is that of a result folder's raw data.
pub fn is_raw(path: &Path) -> bool {
    let is_table = ["runs", "detections", "curves", "traces", "faults"]
        .iter()
        .any(|table| path.file_stem() == Some(table.as_ref()));
    is_table || path.ends_with(MANIFEST) || path.ends_with(journal::FILE)
}

fn read_manifest(folder: &Path) -> Result<Manifest, Error> {
    let path = folder.join(MANIFEST);
    if !path.exists() && folder.join(journal::FILE).exists() {
        return Err(folder_error(folder, "its study has not finished\nhelp: the command that began it carries on"));
    }
    let value: serde_json::Value =
        serde_json::from_str(&Source::read(&path)?.text).map_err(|error| folder_error(&path, error))?;
    match value["format_version"].as_u64() {
        Some(1..=FORMAT_VERSION) => serde_json::from_value(value).map_err(|error| folder_error(&path, error)),
        Some(version) => Err(folder_error(
            &path,
            format!(
                "its format is version {version}, and this tway reads up to version {FORMAT_VERSION}; upgrade tway"
            ),
        )),
        None => Err(folder_error(&path, "it states no `format_version`")),
    }
}

impl Results {
    fn write(&self, folder: &Path) -> Result<(), Error> {
        let Tables { runs, detections, curves, traces, faults } = &self.tables;
        write_table(folder, runs)?;
        write_table(folder, detections)?;
        write_table(folder, curves)?;
        write_table(folder, traces)?;
        write_table(folder, faults)?;
        Ok(write_file(&folder.join(MANIFEST), |out| Ok(serde_json::to_writer_pretty(out, &self.manifest)?))?)
    }

    /// Reads any released version of the format. What an earlier one lacks is empty.
    pub fn read(folder: &Path) -> Result<Self, Error> {
        let stamp = || folder.join(MANIFEST).metadata().and_then(|file| file.modified()).ok();
        let (before, manifest) = (stamp(), read_manifest(folder)?);
        let version = manifest.format_version;
        let tables = Tables {
            runs: read_table(folder, version)?,
            detections: read_table(folder, version)?,
            curves: read_table(folder, version)?,
            traces: if version < 2 { Vec::new() } else { read_table(folder, version)? },
            faults: read_table(folder, version)?,
        };
        if stamp() != before {
            return Err(folder_error(folder, "another tway is writing its tables; try again"));
        }
        Ok(Self { manifest, tables })
    }
}
