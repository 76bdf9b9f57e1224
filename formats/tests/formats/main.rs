//! Reading and writing every format, well-formed or not.

mod arithmetic;
mod conversions;
mod decisions;
mod feature_models;
mod meaning;
mod numbered;
mod others;
mod pict;
mod ranges;
mod suites;
mod tables;
mod toml_models;

use tway_algorithms::{Model, Suite, space};
use tway_formats::suite::TextTable;
use tway_formats::{Error, LoadedModel, Source, parse_model};

fn load(text: &str) -> Result<LoadedModel, Error> {
    parse_model(Source::new("model.txt", text))
}

fn shown(model: &Model, suite: &Suite) -> TextTable {
    TextTable::of_suite(model, suite, &[], '~')
}

fn valid_rows(loaded: &LoadedModel) -> u64 {
    space::count(&loaded.compile().unwrap()).unwrap().try_into().unwrap()
}

/// Asserts that the message has each of these parts.
#[track_caller]
fn assert_says<T: std::fmt::Debug>(result: Result<T, Error>, parts: &[&str]) {
    let message = result.unwrap_err().to_string();
    parts.iter().for_each(|part| assert!(message.contains(part), "`{part}` is not in:\n{message}"));
}

fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

fn read_suite(path: &std::path::Path, model: &tway_algorithms::Model) -> tway_algorithms::Suite {
    tway_formats::suite::Reader::new(model).read(&tway_formats::files::read(path).unwrap()).unwrap().suite
}
