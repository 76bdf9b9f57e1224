//! Suites as tables of names.

mod header;
mod json;
mod read;
mod rows;
mod text_table;
mod write;

pub(crate) use header::{Dialect, locate};
pub(crate) use json::push_line;
pub use read::{Reader, Sheet, parse, read};
pub(crate) use text_table::spellings;
pub use text_table::{Column, TextTable};
pub use write::{Format, write, write_as_pict_json};
