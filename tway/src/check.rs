//! Counting a model's valid rows, finding likely mistakes, and saying why values cannot go together.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::fmt;

use serde::Serialize;
use tway_algorithms::constraints::{Constraints, Explainer, Idleness, idle_rules, settled_premises};
use tway_algorithms::limits::{self, Limit};
use tway_algorithms::{Cell, Parameter, Value, space};
use tway_formats::words::{counted, excerpt};
use tway_formats::{LoadedModel, Repeat, describe, find_cell, lint};

use crate::decision_table::Review;
use crate::values::{as_object, names};
use crate::{Error, Model, QuotedRule, Result};

/// Only this many dead values come with the rules that make them so.
const MAX_EXPLAINED: usize = 20;
/// Fewer do where that many times the tests in the rules would exceed this, since each would then take long.
const MAX_EXPLAINED_TESTS: usize = 400_000;

/// A model's size, and what is likely wrong with it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Check {
    /// The number of parameters.
    pub parameters: usize,
    /// Their sizes, as in `4^2 3^1`.
    pub shape: String,
    /// The number of rules.
    pub rules: usize,
    /// The number of valid rows, in decimal digits, unless there are too many rules to count them.
    pub valid_configurations: Option<String>,
    /// The values that no valid row has.
    pub dead_values: Vec<DeadValue>,
    /// The features that every row of a product line has. That they cannot be off is no mistake.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub core_features: Vec<String>,
    /// Rules that can all be deleted together. They are not looked for among very many rules.
    pub idle_rules: Option<Vec<RuleFinding>>,
    /// Rules whose `IF` is the same in every valid row.
    pub settled_rules: Vec<RuleFinding>,
    /// Inputs that no result fits.
    pub conflicting_results: Vec<ConflictingResults>,
    /// Names that a list has more than once.
    pub repeated_values: Vec<Repeat>,
    /// Values that may be two with no comma between them.
    pub missing_commas: Vec<NamedValue>,
    /// Gaps and conflicts among the expected results.
    pub expected_results: Review,
    /// For each range or text, its classes.
    #[serde(serialize_with = "as_object", skip_serializing_if = "Vec::is_empty")]
    pub classes: Vec<(String, Vec<String>)>,
}

/// One value of one parameter.
#[derive(Clone, Debug, Serialize)]
pub struct NamedValue {
    /// The parameter's name.
    pub parameter: String,
    /// The value's name, after `~` if it is negative.
    pub value: String,
    #[serde(skip)]
    description: String,
}

/// A value that no valid row has.
#[derive(Clone, Debug, Serialize)]
pub struct DeadValue {
    /// The value.
    #[serde(flatten)]
    pub value: NamedValue,
    /// The rules that forbid it. Only the first 20 dead values have these, and fewer in a very large model.
    #[serde(skip)]
    pub reason: Option<Reason>,
    /// Whether it is the absence of a core feature.
    #[serde(skip)]
    is_expected: bool,
}

/// A rule, and what is odd about it.
#[derive(Clone, Debug, Serialize)]
pub struct RuleFinding {
    /// The rule.
    #[serde(flatten)]
    pub rule: QuotedRule,
    /// Such as `always true` or `never applies`.
    pub why: &'static str,
}

/// Inputs that are invalid only because no result goes with them.
#[derive(Clone, Debug, Serialize)]
pub struct ConflictingResults {
    /// The rules that conflict.
    #[serde(flatten)]
    pub reason: Option<Reason>,
    /// Such inputs.
    pub example: Vec<NamedValue>,
}

/// Rules that together forbid some values.
#[derive(Clone, Debug, Serialize)]
pub struct Reason {
    /// None of them can be left out.
    pub rules: Vec<QuotedRule>,
    /// Whether it is proved that no fewer other rules would do.
    pub fewest: bool,
}

/// Whether a valid row has some values, and if not, why.
#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    /// The rules that forbid the values, if any do.
    pub rules: Vec<QuotedRule>,
    /// Whether it is proved that no fewer other rules would do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fewest: Option<bool>,
    /// Whether some valid row has the values.
    pub feasible: bool,
    #[serde(skip)]
    description: String,
}

impl NamedValue {
    fn of(model: &tway_algorithms::Model, cell: Cell) -> Self {
        let (parameter, value) = names(model, cell);
        Self { parameter, value, description: describe(model, &[cell]) }
    }
}

impl Reason {
    fn of(loaded: &LoadedModel, explainer: &mut Explainer, cells: &[Cell]) -> Option<Self> {
        let (rules, fewest) = explainer.forbidding(cells)?;
        Some(Self { rules: rules.into_iter().map(|rule| QuotedRule::of(loaded, rule)).collect(), fewest })
    }
}

fn class_names(parameter: &Parameter) -> (String, Vec<String>) {
    let name = |value: &Value| {
        let marker = if value.is_negative { "~" } else { "" };
        match value.span().filter(|span| span.to_string() != value.name) {
            Some(span) => format!("{marker}{} ({span})", value.name),
            None => format!("{marker}{}", value.name),
        }
    };
    (parameter.name.clone(), parameter.values.iter().filter(|value| !value.is_absent()).map(name).collect())
}

impl Model {
    /// Counts the valid rows, and looks for likely mistakes.
    ///
    /// ```
    /// let model = tway::Model::parse("OS: Linux, macOS\nShell: bash, zsh\n[Shell] = \"zsh\";")?;
    /// assert_eq!(model.check()?.dead_values[0].value.value, "bash");
    /// # Ok::<(), tway::Error>(())
    /// ```
    pub fn check(&self) -> Result<Check> {
        self.within(Limit::current(), || self.check_within_limit())
    }

    fn check_within_limit(&self) -> Result<Check> {
        let _phase = limits::phase("comparing the rules");
        let loaded = self.loaded();
        let definition = self.definition();
        let written = definition.as_written();
        let mut explainer = LazyCell::new(|| Explainer::new(written));

        let mut dead = match definition.results {
            Some(_) => Constraints::compile(written)?.dead_values(),
            None => self.constraints().dead_values(),
        };
        // Most transitions cannot be at most steps of a path.
        dead.retain(|cell| !loaded.design.steps.contains(&cell.column));
        let mut dead_values = Vec::new();
        let mut core_features = Vec::new();
        let tests: usize = written.rules.iter().map(|rule| rule.condition.tests()).sum();
        let most_explained = (MAX_EXPLAINED_TESTS / tests.max(1)).clamp(1, MAX_EXPLAINED);
        for cell in dead {
            let value = NamedValue::of(written, cell);
            let is_expected = loaded.design.is_product_line && cell.value == 0;
            let is_explained = !is_expected && dead_values.len() - core_features.len() < most_explained;
            let reason = is_explained.then(|| Reason::of(loaded, &mut explainer, &[cell])).flatten();
            core_features.extend(is_expected.then(|| value.parameter.clone()));
            dead_values.push(DeadValue { value, reason, is_expected });
        }

        let named = |cells: &[Cell]| cells.iter().map(|&cell| NamedValue::of(written, cell)).collect();
        let mut conflicting_results = Vec::new();
        for cells in definition.results.iter().flat_map(|results| &results.conflicts) {
            conflicting_results
                .push(ConflictingResults { reason: Reason::of(loaded, &mut explainer, cells), example: named(cells) });
        }

        let finding = |rule, why| RuleFinding { rule: QuotedRule::of(loaded, rule), why };
        let why_idle = |why| if why == Idleness::AlwaysTrue { "always true" } else { "implied by other rules" };
        let why_settled = |holds| if holds { "always applies" } else { "never applies" };
        let missing_commas = if loaded.design.is_exact { Vec::new() } else { lint::missing_commas(written) };
        let with_classes = definition.parameters.iter().filter(|parameter| parameter.values[0].class.is_some());
        Ok(Check {
            parameters: definition.parameters.len(),
            shape: definition.shape(),
            rules: written.rules.len(),
            valid_configurations: self.valid_rows().map(|rows| rows.to_string()),
            dead_values,
            core_features,
            idle_rules: idle_rules(written, loaded.design.tree_rules())
                .map(|all| all.iter().map(|idle| finding(idle.rule, why_idle(idle.why))).collect()),
            settled_rules: settled_premises(written)
                .into_iter()
                .map(|(rule, holds)| finding(rule, why_settled(holds)))
                .collect(),
            conflicting_results,
            repeated_values: loaded.repeats.clone(),
            missing_commas: named(&missing_commas),
            expected_results: Review::of(definition)?,
            classes: with_classes.map(class_names).collect(),
        })
    }

    /// The exact number of valid rows, unless there are too many rules to count them.
    pub fn valid_rows(&self) -> Option<num_bigint::BigUint> {
        space::count(self.constraints())
    }

    /// Says whether a valid row has these values, each written as `Font=Arial`. If none has, it quotes the fewest rules that
    /// forbid them.
    pub fn explain(&self, values: &[impl AsRef<str>]) -> Result<Explanation> {
        let written = self.definition().as_written();
        let cells = values.iter().map(|text| find_cell(written, text.as_ref()).map_err(Error::UnknownValue));
        let cells: Vec<Cell> = cells.collect::<Result<_>>()?;
        let columns: HashSet<usize> = cells.iter().map(|cell| cell.column).collect();
        if columns.len() < cells.len() {
            return Err(Error::RepeatedParameter);
        }
        let _phase = limits::phase("looking for the rules that forbid the values");
        let reason =
            self.within(Limit::current(), || Ok(Reason::of(self.loaded(), &mut Explainer::new(written), &cells)))?;
        Ok(Explanation {
            feasible: reason.is_none(),
            fewest: reason.as_ref().map(|reason| reason.fewest),
            rules: reason.map_or_default(|reason| reason.rules),
            description: describe(written, &cells),
        })
    }
}

fn quotation(rules: &[QuotedRule], is_fewest: bool) -> String {
    let mut text: String = rules.iter().map(|rule| format!("\n  {rule}")).collect();
    if !is_fewest {
        text += "\n  none of these can be left out, but fewer others may do";
    }
    text
}

impl Check {
    /// Each likely mistake, in words.
    pub fn findings(&self) -> Vec<String> {
        let because =
            |reason: &Option<Reason>| reason.as_ref().map_or_default(|reason| quotation(&reason.rules, reason.fewest));
        let mut lines = Vec::new();
        for DeadValue { value, reason, .. } in self.dead_values.iter().filter(|dead| !dead.is_expected) {
            lines.push(format!("dead value: no valid row has {}{}", value.description, because(reason)));
        }
        for RuleFinding { rule, why } in self.idle_rules.iter().flatten() {
            lines.push(format!("rule that does nothing ({why}), at {rule}"));
        }
        for RuleFinding { rule, why } in &self.settled_rules {
            lines.push(format!("rule whose condition is the same in every valid row ({why}), at {rule}"));
        }
        for ConflictingResults { reason, example } in &self.conflicting_results {
            let inputs = Vec::from_iter(example.iter().map(|value| value.description.as_str())).join(", ");
            lines.push(format!(
                "conflicting results: none fits {inputs}, so no suite will test that{}",
                because(reason)
            ));
        }
        for Repeat { parameter, value } in &self.repeated_values {
            lines.push(format!("repeated value: {parameter} lists {value} more than once"));
        }
        for value in &self.missing_commas {
            lines.push(format!("perhaps a missing comma: {} is one value", value.description));
        }
        lines.extend(self.expected_results.faults());
        lines
    }
}

impl fmt::Display for Check {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{} ({}), {}", counted(self.parameters, "parameter"), self.shape, counted(self.rules, "rule"))?;
        match &self.valid_configurations {
            Some(rows) => write!(out, "{}", counted(rows, "valid row"))?,
            None => write!(out, "too many rules to count the valid rows; random rows will be approximate")?,
        }
        if !self.core_features.is_empty() {
            let names = excerpt(&self.core_features.join(", "));
            write!(out, "\n{} in every row: {names}", counted(self.core_features.len(), "feature"))?;
        }
        for line in self.findings().into_iter().chain(self.expected_results.notes()) {
            write!(out, "\n{line}")?;
        }
        for (parameter, classes) in &self.classes {
            write!(out, "\nclasses of {parameter}: {}", classes.join(", "))?;
        }
        if self.idle_rules.is_none() {
            write!(out, "\nthe model is too large to look for rules that do nothing")?;
        }
        Ok(())
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.fewest {
            None => write!(out, "some valid row has {}", self.description),
            Some(is_fewest) => {
                write!(out, "no valid row has {}, because of{}", self.description, quotation(&self.rules, is_fewest))
            }
        }
    }
}
