//! The library against brute force and known answers.

mod arrays;
mod cases;
mod common;
mod constraints;
mod coverage;
mod duties;
mod generators;
mod machines;
mod search;
