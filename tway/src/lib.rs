//! Covering-array (t-way) testing.
//!
//! Most faults show when just a few parameters have certain values together. A *t-way suite* has every allowed
//! combination of any t parameters' values in at least one row, and needs far fewer rows than trying everything.
//!
//! Everything starts from a [`Model`], which you [open](Model::open), [parse](Model::parse) or [build](Model::builder).
//!
//! ```
//! let model = tway::Model::builder()
//!     .parameter("OS", ["Linux", "macOS", "Windows"])
//!     .parameter("Browser", ["Firefox", "Safari"])
//!     .parameter("IPv6", [true, false])
//!     .rule(r#"IF [Browser] = "Safari" THEN [OS] = "macOS""#)
//!     .build()?;
//! let suite = model.generate().strength(2).run()?;
//! for row in suite.rows() {
//!     println!("{} on {}", &row["Browser"], &row["OS"]);
//! }
//! assert!(model.coverage(&suite, 2)?.complete);
//! # Ok::<(), tway::Error>(())
//! ```
//!
//! Each operation returns a typed result. Serialised, that is the `--json` output of the `tway` program, and displayed, it
//! is the program's text.
//!
//! # Features
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `workbooks` | Yes | Reading and writing xlsx |
//! | `downloads` | No | Fetching the public data sets |
//! | `studies` | No | Studies, reports, fault models, sample sizes and the advice on strength |
#![warn(missing_docs)]

mod algorithm_list;
mod builder;
pub mod campaign;
pub mod check;
pub mod coverage;
pub mod decision_table;
mod error;
pub mod generate;
pub mod machine;
mod model;
pub mod output;
mod reading;
mod shrink;
mod suite;
mod summary;
pub mod trace;
mod values;

#[cfg(feature = "studies")]
pub mod bundled;
#[cfg(feature = "studies")]
pub mod faults;
#[cfg(feature = "studies")]
pub mod order;
#[cfg(feature = "studies")]
mod report_folder;
#[cfg(feature = "studies")]
pub mod sample_size;
#[cfg(feature = "studies")]
pub mod study;

pub use algorithm_list::{AlgorithmList, ListedAlgorithm};
pub use builder::ModelBuilder;
pub use error::Error;
pub use model::{Model, Options};
pub use suite::{Row, Suite};
/// The engine: lowered problems, constraints and generators. You need it to write a generator of your own.
pub use tway_algorithms as algorithms;
pub use tway_algorithms::generators::{Algorithm, Monitor};
pub use tway_algorithms::limits::Limit;
/// The catalogue, best-known sizes and public data sets.
pub use tway_datasets as datasets;
/// Fault models, statistics, studies and their stored results.
#[cfg(feature = "studies")]
pub use tway_experiments as experiments;
/// The readers and writers of each format.
pub use tway_formats as formats;
pub use tway_formats::suite::{Format, TextTable};
pub use tway_formats::{Features, Reading};
/// Pages, figures and tables.
#[cfg(feature = "studies")]
pub use tway_report as report;
/// Child processes under limits, and the search for causes.
pub use tway_runner as runner;
pub use values::{Assignment, QuotedRule};

/// The result of any operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The manual's examples run as tests.
#[cfg(doctest)]
#[doc = include_str!("../../docs/library.md")]
struct Manual;
