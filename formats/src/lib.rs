//! Readers and writers of models, suites and fault files.

mod acts;
mod asides;
pub mod casa;
pub mod convert;
mod ctwedge;
mod declarations;
mod delimited;
pub mod design;
mod dimacs;
pub mod exchange;
pub mod faults;
mod features;
pub mod files;
mod foreign;
mod format;
pub mod input;
pub mod lcov;
pub mod lint;
mod loaded;
pub mod names;
pub mod outcomes;
pub mod output;
pub mod pict;
mod rules;
pub mod shape;
pub mod source;
mod specification;
mod spreadsheet;
pub mod subject;
pub mod suite;
mod text_table;
pub mod words;
mod workbook;
mod xml;

pub use declarations::Repeat;
pub use features::{Features, Reading};
pub use format::{parse_model, parse_model_with};
pub use loaded::LoadedModel;
pub use names::{describe, find_cell, nearest, same_amount};
pub use source::{Diagnostic, Error, MAX_FILE_BYTES, Source};

/// The values of all parameters together. Each has a name, so this bounds the memory that a short file can ask for.
pub const MAX_TOTAL_VALUES: usize = 5_000_000;
