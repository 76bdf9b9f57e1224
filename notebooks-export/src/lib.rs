//! Results as self-contained HTML pages, and as figures, tables and a notebook for a paper.

pub mod advice;
pub mod coverage;
pub mod diagram;
mod export;
mod notebook;
mod page;
mod plot;
pub mod study;
mod table;

pub use table::Table;
