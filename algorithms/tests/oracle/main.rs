//! The library against brute force and known answers.

mod arrays;
mod common;
mod constraints;
mod coverage;
mod expectations;
mod generators;
mod goal;
mod machines;
mod options;
mod search;
mod simplification;
mod sums;
