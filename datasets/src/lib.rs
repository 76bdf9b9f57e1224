//! Readers and writers of models, suites and fault files, and the bundled catalogue.

mod acts;
mod best_known;
mod casa;
pub mod catalogue;
pub mod convert;
mod ctwedge;
mod declarations;
pub mod design;
mod dimacs;
pub mod download;
pub mod exchange;
pub mod faults;
mod fingerprint;
mod foreign;
mod format;
pub mod lint;
mod load;
mod names;
pub mod outcomes;
pub mod output;
pub mod pict;
pub mod public;
mod rules;
mod shape;
mod source;
mod spreadsheet;
pub mod suite;
mod workbook;

pub use best_known::{BestKnown, best_known};
pub use declarations::Repeat;
pub use fingerprint::{fingerprint, hex};
pub use format::parse_model;
pub use load::{LoadedModel, Locator};
pub use names::{describe, find_cell, nearest, same_amount};
pub use source::{Diagnostic, Error, MAX_FILE_BYTES, Source};

/// The values of all parameters together. Each has a name, so this bounds the memory that a short file can ask for.
pub const MAX_TOTAL_VALUES: usize = 5_000_000;
