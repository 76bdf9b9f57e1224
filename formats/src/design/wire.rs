//! A TOML model as it is written.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use toml::{Spanned, Value};
use tway_algorithms::classes::TextKind;

pub(super) type Text = Spanned<String>;

/// A table's entries in the order of the file.
pub(super) fn in_order<T>(table: &BTreeMap<Text, T>) -> Vec<(&Text, &T)> {
    let mut entries: Vec<_> = table.iter().collect();
    entries.sort_by_key(|entry| entry.0.span().start);
    entries
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WireModel {
    pub rules: Option<Text>,
    #[serde(default)]
    pub parameters: BTreeMap<Text, ListOr<WireParameter>>,
    #[serde(default)]
    pub group: Vec<WireGroup>,
    #[serde(default)]
    pub rule: Vec<WireRule>,
    #[serde(default)]
    pub expect: Vec<Spanned<WireExpectation>>,
    pub decision: Option<WireDecision>,
    pub machine: Option<WireMachine>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(super) struct WireParameter {
    pub values: Option<Vec<Spanned<Value>>>,
    pub invalid: Vec<Spanned<Value>>,
    pub ordered: bool,
    pub range: Option<Spanned<[f64; 2]>>,
    pub step: Option<Spanned<f64>>,
    pub classes: BTreeMap<Text, Spanned<Value>>,
    pub boundaries: bool,
    pub robustness: bool,
    pub max_length: Option<Spanned<usize>>,
    pub text: Option<Vec<Spanned<TextKind>>>,
    pub when: Option<Text>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WireGroup {
    pub parameters: Vec<Text>,
    pub strength: Spanned<usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WireRule {
    pub holds: Text,
    pub requirement: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WireExpectation {
    pub when: Option<Text>,
    /// One result, or a table of several by name.
    pub result: Spanned<Value>,
    pub requirement: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WireDecision {
    pub table: Text,
    #[serde(default)]
    pub actions: Vec<Text>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WireMachine {
    pub table: Text,
    pub entry: Option<Text>,
    pub exits: Option<Vec<Text>>,
    /// The parameters of each event.
    #[serde(default)]
    pub events: BTreeMap<Text, Vec<Text>>,
    pub steps: Option<Spanned<usize>>,
}

/// A table, or a list that stands for its `values`. An untagged enum would lose the places of errors.
pub(super) struct ListOr<T>(pub T);

impl From<Vec<Spanned<Value>>> for WireParameter {
    fn from(values: Vec<Spanned<Value>>) -> Self {
        Self { values: Some(values), ..Self::default() }
    }
}

impl<'de, T: Deserialize<'de> + From<Vec<Spanned<Value>>>> Deserialize<'de> for ListOr<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        struct Either<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de> + From<Vec<Spanned<Value>>>> Visitor<'de> for Either<T> {
            type Value = T;

            fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                out.write_str("a list of values, or a table such as { range = [1, 9] }")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<T, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(list)).map(T::from)
            }

            fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<T, A::Error> {
                T::deserialize(MapAccessDeserializer::new(table))
            }
        }
        input.deserialize_any(Either(PhantomData)).map(Self)
    }
}
