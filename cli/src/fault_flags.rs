//! The flags that choose faults.

use std::path::PathBuf;

use clap::Args;
use serde::Deserialize;
use serde::de::IntoDeserializer;
use tway::experiments::faults::Unrecorded;
use tway::faults::{FaultOptions, Profile};
use tway::formats::outcomes::Detects;

fn keyword<T: for<'de> Deserialize<'de>>(word: &str) -> Result<T, serde::de::value::Error> {
    T::deserialize(word.into_deserializer())
}

#[derive(Args)]
#[command(next_help_heading = "Faults")]
pub struct FaultFlags {
    /// Conditions from a TOML file of faults
    #[arg(long = "faults", value_name = "FILE")]
    file: Option<PathBuf>,
    /// A table of recorded outcomes
    #[arg(long, value_name = "FILE")]
    outcomes: Option<PathBuf>,
    /// The mutants of this condition
    #[arg(long, value_name = "CONDITION")]
    specification: Option<String>,
    /// Seed tuples by a profile: its name, or counts of faults by strength such as 75,38,12
    #[arg(long)]
    profile: Option<Profile>,
    /// Seed tuples by the profile of a file of faults
    #[arg(long, value_name = "FILE")]
    profile_from: Option<PathBuf>,
    /// Seed tuples of these strengths, equally often
    #[arg(long, value_delimiter = ',', value_name = "S")]
    strengths: Option<Vec<usize>>,
    /// Seed faults that this share of the valid rows trigger
    #[arg(long, value_name = "SHARE")]
    failure_rate: Option<f64>,
    /// How many faults to seed [default: 1000]
    #[arg(long, value_name = "N")]
    count: Option<usize>,
    /// Tuples for each seeded fault, any of which triggers it [default: 1]
    #[arg(long, value_name = "N")]
    triggers: Option<usize>,
    /// Seed all faults on this many parameters, drawn at random
    #[arg(long, value_name = "N")]
    cluster: Option<usize>,
    /// Hide each seeded fault in one of this many equal slices of each of its classes of numbers
    #[arg(long, value_name = "N")]
    slices: Option<u16>,
    /// The chance that a row that meets a fault's condition shows it [default: 1]
    #[arg(long, value_name = "P")]
    trigger_probability: Option<f64>,
    /// A row shows only the first fault whose condition it meets
    #[arg(long)]
    masking: bool,
    /// What to count in a table of outcomes: faults, mutants, blocks or failure
    #[arg(long, value_name = "WHAT", value_parser = keyword::<Detects>)]
    detects: Option<Detects>,
}

impl From<FaultFlags> for FaultOptions {
    fn from(flags: FaultFlags) -> Self {
        Self {
            file: flags.file,
            outcomes: flags.outcomes,
            specification: flags.specification,
            profile: flags.profile,
            profile_from: flags.profile_from,
            strengths: flags.strengths,
            failure_rate: flags.failure_rate,
            count: flags.count,
            triggers: flags.triggers,
            cluster: flags.cluster,
            slices: flags.slices,
            trigger_probability: flags.trigger_probability,
            masking: flags.masking,
            detects: flags.detects,
            unrecorded: Some(Unrecorded::List),
        }
    }
}
