//! Suites as tables of names.

mod header;
mod json;
mod read;
mod rows;
mod samples;
mod write;

pub use read::{Reader, Sheet, parse};
pub use write::{Format, NO_SAMPLE, write, write_as_pict_json};

pub use crate::text_table::{Column, TextTable};
