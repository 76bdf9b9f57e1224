//! Suites as tables of names.

mod header;
mod read;
mod rows;
mod spelling;
mod table;
mod write;

pub(crate) use header::{Dialect, locate};
pub use read::{Column, Earlier, Sheet, parse, read, read_earlier, read_with_texts};
pub(crate) use spelling::spellings;
pub use spelling::{as_shown, of_text};
pub(crate) use table::push_line;
pub use write::{Format, write, write_as_pict, write_keeping};
