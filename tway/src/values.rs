//! Values and rules by their names, as results give them.

use std::fmt;

use serde::{Serialize, Serializer};
use tway_algorithms::{Cell, Model};
use tway_formats::LoadedModel;

/// The parameter's name and the value's, with `~` before a negative value.
pub(crate) fn names(model: &Model, cell: Cell) -> (String, String) {
    let value = model.value(cell);
    let marker = if value.is_negative { "~" } else { "" };
    (model.parameters[cell.column].name.clone(), format!("{marker}{}", value.name))
}

/// Serialises pairs as one object, in their order.
pub(crate) fn as_object<S: Serializer, V: Serialize>(pairs: &[(String, V)], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}

/// Values of some parameters. It serialises as an object from name to value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct Assignment {
    #[serde(serialize_with = "as_object")]
    pairs: Vec<(String, String)>,
    #[serde(skip)]
    description: String,
}

impl Assignment {
    pub(crate) fn new(pairs: Vec<(String, String)>, description: String) -> Self {
        Self { pairs, description }
    }

    pub(crate) fn of(model: &Model, cells: &[Cell]) -> Self {
        let pairs = cells.iter().map(|&cell| names(model, cell)).collect();
        Self::new(pairs, tway_formats::describe(model, cells))
    }

    /// The value of a parameter, if that is among these.
    pub fn get(&self, parameter: &str) -> Option<&str> {
        self.iter().find(|&(name, _)| name == parameter).map(|(_, value)| value)
    }

    /// Each parameter's name with its value, in the model's order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.pairs.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }
}

impl fmt::Display for Assignment {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.description)
    }
}

/// A rule as its author wrote it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct QuotedRule {
    /// Counted from 1. The rule that a row has at most one negative value has no line.
    pub line: Option<usize>,
    /// Its text, on one line.
    pub rule: String,
}

impl QuotedRule {
    pub(crate) fn of(loaded: &LoadedModel, number: usize) -> Self {
        let (line, rule) = loaded.quote_rule(number);
        Self { line, rule }
    }
}

impl fmt::Display for QuotedRule {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            Some(line) => write!(out, "line {line}: {}", self.rule),
            None => write!(out, "unwritten: {}", self.rule),
        }
    }
}
