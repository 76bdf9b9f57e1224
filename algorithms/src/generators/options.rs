//! The settings that a generator declares for itself.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use super::{Algorithm, REGISTRY};
use crate::Error;

/// A setting of one generator. A run gives it in [`Settings::options`](super::Settings::options), and the generator reads it
/// with [`Context::option`](super::Context::option) or [`Context::number`](super::Context::number).
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct GeneratorOption {
    /// The key by which users set it.
    pub name: &'static str,
    /// What it means, in one line.
    pub about: &'static str,
    /// Its value in a run that does not set it. This is always allowed, and may be a word where the range is of numbers.
    pub default: &'static str,
    /// Its default under `variant = "published"`, if that is another.
    pub published: Option<&'static str>,
    /// The values that it may have.
    pub range: OptionRange,
}

/// The values that an option may have.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum OptionRange {
    /// The whole numbers from the first to the second.
    Whole(u64, u64),
    /// All the numbers from the first to the second.
    Real(f64, f64),
    /// These words.
    Words(&'static [&'static str]),
}

/// A generator that departs from its paper declares this, and gives its other options their published values.
pub(super) const VARIANT: GeneratorOption = GeneratorOption::words(
    "variant",
    "Whose choices the other options default to: tway's, or the paper's",
    &["tway", "published"],
);

/// Whether these values of options ask for a method as its paper has it.
pub(super) fn is_published(values: &BTreeMap<String, String>) -> bool {
    values.get(VARIANT.name).is_some_and(|variant| variant == "published")
}

impl GeneratorOption {
    /// An option whose value is one of some words. The first is the default.
    pub const fn words(name: &'static str, about: &'static str, words: &'static [&'static str]) -> Self {
        Self { name, about, default: words[0], published: None, range: OptionRange::Words(words) }
    }

    /// An option whose value is a number.
    pub const fn number(name: &'static str, about: &'static str, default: &'static str, range: OptionRange) -> Self {
        Self { name, about, default, published: None, range }
    }

    pub(super) const fn published_as(self, value: &'static str) -> Self {
        Self { published: Some(value), ..self }
    }

    /// A value in its one spelling, so that `0.20` and `0.2` are recorded alike.
    fn read(&self, text: &str) -> Result<String, Error> {
        let text = text.trim().to_lowercase();
        let value = match self.range {
            _ if text == self.default => Some(text),
            OptionRange::Whole(low, high) => {
                text.parse().ok().filter(|number| (low..=high).contains(number)).map(|number: u64| number.to_string())
            }
            OptionRange::Real(low, high) => {
                text.parse().ok().filter(|number| (low..=high).contains(number)).map(|number: f64| number.to_string())
            }
            OptionRange::Words(words) => words.contains(&text.as_str()).then_some(text),
        };
        value.ok_or_else(|| Error::OptionOutOfRange { option: self.name, range: self.range.to_string() })
    }
}

impl fmt::Display for OptionRange {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Whole(low, high) => write!(out, "a whole number from {low} to {high}"),
            Self::Real(low, high) => write!(out, "a number from {low} to {high}"),
            Self::Words([others @ .., last]) if !others.is_empty() => write!(out, "{} or {last}", others.join(", ")),
            Self::Words(words) => out.write_str(&words.concat()),
        }
    }
}

impl Algorithm {
    fn option(&self, name: &str) -> Option<&'static GeneratorOption> {
        self.generator.options().iter().find(|option| option.name == name)
    }

    /// Fails unless it declares this option, and the value is in the option's range. Returns the value in its one spelling.
    pub fn check_option(&self, name: &str, value: &str) -> Result<String, Error> {
        if let Some(option) = self.option(name) {
            return option.read(value);
        }
        let others = REGISTRY.iter().filter(|other| other.option(name).is_some());
        let heeded_by: Vec<&str> = others.map(|other| other.name).collect();
        Err(if heeded_by.is_empty() {
            let declared = self.generator.options().iter().map(|option| option.name).collect();
            Error::UnknownOption { algorithm: self.name, option: name.into(), declared }
        } else {
            Error::IgnoredSetting { algorithm: self.name, setting: name.into(), heeded_by }
        })
    }

    /// The value of each of its options in a run that sets these.
    pub fn options_in_effect(&self, given: &BTreeMap<String, String>) -> Result<BTreeMap<String, String>, Error> {
        let mut values = BTreeMap::new();
        for (name, value) in given {
            values.insert(name.clone(), self.check_option(name, value)?);
        }
        let is_published = is_published(&values);
        for option in self.generator.options() {
            let default = option.published.filter(|_| is_published).unwrap_or(option.default);
            values.entry(option.name.into()).or_insert_with(|| default.into());
        }
        Ok(values)
    }
}
