//! Models, constraints, coverage and generators for covering arrays.
//!
//! Data flows one way: a [`Model`] is lowered by its [`CoverageGoal`](duties::Duties) to [`Problem`]s,
//! a [`Generator`](generators::Generator) turns each
//! into a [`Suite`], and the [`Checker`](coverage::Checker) measures the suite. This crate reads no files and prints
//! nothing.

mod bits;
pub mod classes;
mod condition;
pub mod constraints;
pub mod coverage;
mod error;
pub mod expectations;
pub mod generators;
pub mod goal;
pub mod machine;
mod model;
mod problem;
mod renumbering;
mod results;
pub mod seed;
pub mod space;
mod subsets;
mod suite;
mod tuple_list;

pub use condition::{Condition, RowBlock};
pub use error::Error;
pub use expectations::Expectation;
pub use model::{Model, Parameter, Rule, SubModel, Value};
pub use problem::{Group, Problem, Roles};
pub use renumbering::Renumbering;
pub use results::Results;
pub use suite::{Cell, FREE, Suite};
pub use tuple_list::TupleList;
