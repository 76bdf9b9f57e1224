//! What passes between tway and another generator: a model in that tool's format, and its suite back.

use std::borrow::Cow;

use serde::Deserialize;
use tway_algorithms::{Model, Parameter, Suite, Value};

use crate::convert::{Target, clauses, convert};
use crate::{Diagnostic, Error, Source, suite};

/// jenny's names for a parameter's values.
const LETTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// The form in which another generator takes a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum ModelFormat {
    /// A file in one of the formats that a model can be converted to.
    Text(Target),
    /// Parameters, and the rules as clauses.
    Json,
    /// Arguments on the command line.
    Jenny,
}

impl TryFrom<String> for ModelFormat {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let text = Target::ALL
            .into_iter()
            .filter(|&(target, ..)| target != Target::Json)
            .map(|(target, name, _)| (name, Self::Text(target)));
        let all = text.chain([("json", Self::Json), ("jenny", Self::Jenny)]);
        let unknown =
            || format!("there is no such format; {}", crate::nearest(&name, all.clone().map(|(known, _)| known)));
        all.clone().find(|(known, _)| known.eq_ignore_ascii_case(&name)).map(|(_, format)| format).ok_or_else(unknown)
    }
}

/// The form in which another generator prints its suite.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SuiteFormat {
    /// Names under a header, in any form that tway reads.
    #[default]
    Table,
    /// The number of rows, and then the rows, with all the model's values numbered in turn from 0.
    Casa,
    /// Each value as its parameter's number and a letter, such as `1a 2c`.
    Jenny,
    /// Each value's number from 0, with no header.
    Numbers,
    /// The rows of [`Self::Casa`], without their number before them.
    Symbols,
    /// The rows of [`Self::Numbers`], among lines of text.
    Ccag,
}

/// A model as it is handed to a tool.
pub struct Handout<'a> {
    /// In the names that the tool sees. Its columns and values are in the given model's order.
    model: Cow<'a, Model>,
    /// The text of the model. For jenny, it has one argument a line.
    pub text: String,
    /// The usual file ending of the format, without the dot.
    pub ending: &'static str,
    /// The text of the file of constraints, which only CASA has.
    pub constraints: Option<String>,
}

/// What a tool gets as the names of parameters and values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Naming {
    /// The model's own, if the format can say them, and otherwise numbers.
    Own,
    /// The columns `p0, p1, …` and the values `0, 1, …`, which every format can say.
    Numbers,
    /// The same columns, with the values `true` and `false` for a switch and `v0, v1, …` for anything else. Numbers
    /// would be written as ranges, which many tools cannot read or treat otherwise.
    Typed,
}

/// Whether its two values are a yes and a no.
fn is_switch(parameter: &Parameter) -> bool {
    let has = |word: &str| parameter.values.iter().any(|value| value.name.eq_ignore_ascii_case(word));
    let pairs = [["true", "false"], ["1", "0"], ["yes", "no"], ["on", "off"], ["y", "n"]];
    parameter.values.len() == 2 && pairs.iter().any(|pair| pair.iter().all(|word| has(word)))
}

fn renamed(model: &Model, naming: Naming) -> Model {
    let rename = |(column, parameter): (usize, &Parameter)| {
        let name = |number: usize| match naming {
            Naming::Typed if is_switch(parameter) => (number == 0).to_string(),
            Naming::Typed => format!("v{number}"),
            Naming::Own | Naming::Numbers => number.to_string(),
        };
        let value =
            |(number, value): (usize, &Value)| Value { name: name(number), aliases: Vec::new(), class: None, ..*value };
        Parameter {
            name: format!("p{column}"),
            values: parameter.values.iter().enumerate().map(value).collect(),
            ..*parameter
        }
    };
    Model { parameters: model.parameters.iter().enumerate().map(rename).collect(), results: None, ..model.clone() }
}

impl<'a> Handout<'a> {
    /// Writes a model for a tool. Fails, with a message for the user, if the format cannot ask for the same coverage.
    pub fn new(model: &'a Model, format: ModelFormat, strength: usize, naming: Naming) -> Result<Self, String> {
        let has_names = !matches!(format, ModelFormat::Text(Target::Casa | Target::Dimacs | Target::Uvl));
        let named = (naming == Naming::Own && has_names).then(|| Self::of(Cow::Borrowed(model), format, strength));
        let naming = if has_names { naming } else { Naming::Numbers };
        named.and_then(Result::ok).map_or_else(|| Self::of(Cow::Owned(renamed(model, naming)), format, strength), Ok)
    }

    fn of(model: Cow<'a, Model>, format: ModelFormat, strength: usize) -> Result<Self, String> {
        let (text, ending, constraints) = match (format, model.special_goal()) {
            (ModelFormat::Text(target), _) => {
                let converted = convert(&model, target, true).map_err(|error| error.to_string())?;
                if converted.changes_goal {
                    return Err(format!("the format cannot say this model's {}", converted.left_out.join(", ")));
                }
                let text = if target == Target::Casa { clauses::casa_sizes(&model, strength) } else { converted.text };
                (text, Target::ALL[target as usize].2, converted.constraints)
            }
            (_, Some(feature)) => return Err(format!("the format cannot say this model's {feature}")),
            (ModelFormat::Json, _) => {
                (clauses::json(&model, strength).map_err(|what| format!("the format cannot say {what}"))?, "json", None)
            }
            (ModelFormat::Jenny, _) => (jenny(&model)?, "txt", None),
        };
        Ok(Self { model, text, ending, constraints })
    }

    /// Reads what the tool printed, as rows of the model that was handed out. The rows are not checked against the
    /// rules.
    pub fn read_suite(&self, source: Source, format: SuiteFormat) -> Result<Suite, Error> {
        let domains = self.model.domains();
        let mut cells = Vec::new();
        let mut lines = source.text.lines().filter(|line| !line.trim().is_empty());
        let fail = |part: &str, message: String| source.error(Diagnostic::new(source.span_of(part), message));
        let promised = match format {
            SuiteFormat::Table => return suite::parse(source, &self.model),
            SuiteFormat::Casa => lines.next(),
            _ => None,
        };
        let is_row = |line: &&str| match format {
            // jenny lists the tuples that it did not reach, which the checker finds for itself.
            SuiteFormat::Jenny => !line.starts_with("Could not cover tuple"),
            SuiteFormat::Ccag => line.starts_with(|first: char| first.is_ascii_digit()),
            _ => true,
        };
        for line in lines.filter(is_row) {
            let words: Vec<&str> = line.split([' ', '\t', ',']).filter(|word| !word.is_empty()).collect();
            if words.len() != domains.len() {
                return Err(fail(line, format!("a line has {} values and not {}", words.len(), domains.len())));
            }
            let mut first = 0;
            for (column, (word, &size)) in words.into_iter().zip(&domains).enumerate() {
                let value = match format {
                    SuiteFormat::Jenny => (word.strip_prefix(&(column + 1).to_string()))
                        .and_then(|letter| LETTERS.iter().position(|&known| letter.as_bytes() == [known])),
                    SuiteFormat::Casa | SuiteFormat::Symbols => {
                        word.parse::<usize>().ok().and_then(|symbol| symbol.checked_sub(first))
                    }
                    _ => word.parse().ok(),
                };
                let stray = || fail(word, format!("parameter {} has no such value", column + 1));
                cells.push(value.filter(|&value| value < size).ok_or_else(stray)? as u16);
                first += size;
            }
        }
        let suite = Suite::from_cells(domains.len(), cells);
        match promised.filter(|line| line.trim().parse() != Ok(suite.len())) {
            Some(line) => Err(fail(line, format!("the first line is not the number of rows, {}", suite.len()))),
            None if suite.is_empty() => Err(fail(&source.text[..0], "there are no rows".into())),
            None => Ok(suite),
        }
    }
}

fn regions(model: &Model) -> Result<Vec<clauses::Region>, String> {
    clauses::forbidden(model).map_err(|what| format!("the format cannot say {what}"))
}

/// jenny takes from 2 to 52 values a parameter, so one with a single value gets a second that is forbidden.
fn jenny(model: &Model) -> Result<String, String> {
    let domains = model.domains();
    if domains.iter().any(|&size| size > LETTERS.len()) {
        return Err(format!("jenny takes at most {} values a parameter", LETTERS.len()));
    }
    let padding = (0..domains.len()).filter(|&column| domains[column] == 1).map(|column| [(column, vec![1])].into());
    let part = |(column, values): (usize, Vec<u16>)| {
        let letters: String = values.into_iter().map(|value| char::from(LETTERS[usize::from(value)])).collect();
        format!("{}{letters}", column + 1)
    };
    let withouts = regions(model)?.into_iter().chain(padding);
    let withouts = withouts.map(|region| format!("-w{}\n", region.into_iter().map(part).collect::<String>()));
    Ok(domains.iter().map(|size| format!("{}\n", size.max(&2))).chain(withouts).collect())
}
