//! A model as a person wrote it, whatever its format.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::classes::Class;
use crate::ranges::Statement;
use crate::{Cell, Condition, Group};

/// Parameters, their values, and the rules among them. A parameter's index is its *column*, and a value is named by its
/// index within its parameter.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Model {
    /// The parameters, in the order of a suite's columns. Result columns are not among them.
    pub parameters: Vec<Parameter>,
    /// The conditions that every row must meet.
    pub rules: Vec<Rule>,
    /// The sets of columns that get a small suite of their own.
    pub sub_models: Vec<SubModel>,
    /// Further groups of columns to cover, each at its own strength.
    pub relations: Vec<Group>,
    /// The result columns, if the model was written with any.
    pub results: Option<Box<Results>>,
    /// The names of the outputs for which the expectations give results. A model has these or result columns, never
    /// both.
    pub outputs: Vec<String>,
    /// What rows should give, from expected results and the rules of a decision table.
    pub expectations: Vec<Expectation>,
    /// The strength that its file states, which holds unless another is asked for.
    pub strength: Option<usize>,
}

/// Columns that get a suite of their own, whose rows are then the values of one parameter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SubModel {
    /// Its columns, in ascending order.
    pub columns: Vec<usize>,
    /// The strength of its own suite, if that differs from the run's.
    pub strength: Option<usize>,
}

/// Something that can vary from test to test.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    /// Its name, which heads its column in a suite.
    pub name: String,
    /// Its values, of which at least one is not negative.
    pub values: Vec<Value>,
    /// A strength that replaces the run's for this parameter. A set of parameters must be covered if none of them has a
    /// strength below the size of the set.
    pub strength: Option<usize>,
    /// Whether the values are declared to run from the least to the greatest, which is then how rules compare them.
    pub is_ordered: bool,
}

/// One of the values that a parameter can have.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Value {
    /// The name by which rules know it, without any marker for a negative value.
    pub name: String,
    /// The relative chance of this value in a cell that coverage leaves free. At least 1.
    pub weight: u32,
    /// Further names, which take turns in a suite.
    pub aliases: Vec<String>,
    /// Whether the system should reject the value. Such a value would hide whatever else its row tests, so a row has at
    /// most one.
    pub is_negative: bool,
    /// Whether the model marks it as its parameter's usual value, from which base-choice testing starts.
    pub is_base: bool,
    /// What it stands for, if that is more than its name.
    pub class: Option<Box<Class>>,
}

/// A condition that every row must meet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    /// The whole rule, including any premise.
    pub condition: Condition,
    /// The condition under which it applies, if it was written with one.
    pub premise: Option<Condition>,
    /// If it compares or adds ranges: the rule on their numbers. `condition` then says where some numbers meet it.
    pub on_members: Option<Box<Statement>>,
    /// The bytes of the source text that state the rule, for messages.
    pub span: std::ops::Range<usize>,
}

/// What the rows that meet a condition should give.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Expectation {
    /// What messages call it.
    pub name: String,
    /// The condition under which it applies. A row that meets this *fires* the expectation.
    pub when: Condition,
    /// The expected result for each of the model's outputs, or `None` where this expectation gives none.
    pub results: Vec<Option<String>>,
}

/// The result columns of a model: outputs that its rules work out from the other columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Results {
    /// The model as it was written, with the result columns in their places.
    pub whole: Model,
    /// For each column of `whole`, whether it is a result.
    pub is_result: Vec<bool>,
    /// Examples, in the whole model's columns, of inputs that are invalid only because no result goes with them.
    pub conflicts: Vec<Vec<Cell>>,
}

impl Model {
    /// The most parameters that a model may have.
    pub const MAX_PARAMETERS: usize = 100_000;
    /// The most values that one parameter may have. A value's number is a `u16`, and the last of those is
    /// [`FREE`](crate::FREE).
    pub const MAX_VALUES: usize = 65_535;

    /// An unconstrained model with columns `p0, p1, …` and values `0, 1, …`.
    pub fn from_domains(domains: &[usize]) -> Self {
        let parameters = domains.iter().enumerate().map(|(i, &size)| Parameter::numbered(format!("p{i}"), size));
        Self::new(parameters.collect())
    }

    /// A model of these parameters, with no rules.
    pub fn new(parameters: Vec<Parameter>) -> Self {
        Self { parameters, ..Self::default() }
    }

    /// The model as it was written, with any result columns back in their places.
    pub fn as_written(&self) -> &Self {
        self.results.as_ref().map_or(self, |results| &results.whole)
    }

    /// The value that a cell names.
    pub fn value(&self, cell: Cell) -> &Value {
        &self.parameters[cell.column].values[usize::from(cell.value)]
    }

    /// Whether the row has a negative value.
    pub fn is_negative_row(&self, row: &[u16]) -> bool {
        Cell::of(row).any(|cell| self.value(cell).is_negative)
    }

    /// All the negative values, in order of column.
    pub fn negative_cells(&self) -> impl Iterator<Item = Cell> {
        self.parameters
            .iter()
            .enumerate()
            .flat_map(|(column, parameter)| parameter.negative_values().map(move |value| Cell { column, value }))
    }

    /// The conditions that a valid row meets. The rules come first, in their order. If several parameters have negative
    /// values, a last condition says that a row has at most one.
    pub fn conditions(&self) -> Vec<Cow<'_, Condition>> {
        let negative = |(column, parameter): (usize, &Parameter)| {
            Some(parameter.negative_values().collect::<Vec<_>>())
                .filter(|values| !values.is_empty())
                .map(|values| Condition::In { column, values })
        };
        let tests: Vec<Condition> = self.parameters.iter().enumerate().filter_map(negative).collect();
        let rules = self.rules.iter().map(|rule| Cow::Borrowed(&rule.condition));
        rules.chain((tests.len() > 1).then(|| Cow::Owned(Condition::at_most_one(&tests)))).collect()
    }

    /// The columns that are in no sub-model.
    pub fn ungrouped_columns(&self) -> Vec<usize> {
        let mut is_grouped = vec![false; self.parameters.len()];
        for &column in self.sub_models.iter().flat_map(|sub_model| &sub_model.columns) {
            is_grouped[column] = true;
        }
        (0..is_grouped.len()).filter(|&column| !is_grouped[column]).collect()
    }

    /// The highest strength that can be asked for. This is the number of parameters, where a sub-model counts as one.
    pub fn highest_strength(&self) -> usize {
        self.sub_models.len() + self.ungrouped_columns().len()
    }

    /// The strength asked for, or else the one that the model states, or else 2 where that is possible.
    pub fn strength_or_default(&self, asked: Option<usize>) -> usize {
        asked.or(self.strength).unwrap_or_else(|| self.highest_strength().min(2))
    }

    /// Names the feature, such as "sub-models", that makes the model's coverage goal differ from every feasible tuple
    /// of one strength. Returns `None` if it has no such feature.
    pub fn special_goal(&self) -> Option<&'static str> {
        let strengths = || self.parameters.iter().map(|parameter| parameter.strength);
        let is_mixed = !self.relations.is_empty() || strengths().any(|strength| strength > Some(0));
        let goal = [
            (self.negative_cells().next().is_some(), "negative values"),
            (!self.sub_models.is_empty(), "sub-models"),
            (is_mixed, "mixed strengths"),
            (strengths().any(|strength| strength == Some(0)), "parameters that need no coverage"),
        ];
        goal.into_iter().find_map(|(has, name)| has.then_some(name))
    }

    /// The number of values of each parameter.
    pub fn domains(&self) -> Vec<usize> {
        self.parameters.iter().map(|parameter| parameter.values.len()).collect()
    }

    /// The domain sizes in exponent notation, largest first, such as `4^2 3^1 2^5`.
    pub fn shape(&self) -> String {
        let mut domains = self.domains();
        domains.sort_unstable_by(|a, b| b.cmp(a));
        shape(&domains)
    }
}

/// Sorted domain sizes in exponent notation.
pub(crate) fn shape(domains: &[usize]) -> String {
    let terms: Vec<_> = domains.chunk_by(|a, b| a == b).map(|run| format!("{}^{}", run[0], run.len())).collect();
    terms.join(" ")
}

impl Parameter {
    /// A parameter with the values `0` to `size - 1`.
    pub fn numbered(name: String, size: usize) -> Self {
        Self::new(name, (0..size).map(|value| Value::named(value.to_string())).collect())
    }

    /// A parameter with these values, in no declared order and with no strength of its own.
    pub fn new(name: String, values: Vec<Value>) -> Self {
        Self { name, values, strength: None, is_ordered: false }
    }

    /// Whether its values are just `0` and `1`, in that order, as a feature's are.
    pub fn is_feature(&self) -> bool {
        self.values.iter().map(|value| (value.name.as_str(), value.is_negative)).eq([("0", false), ("1", false)])
    }

    /// The numbers of its negative values, in ascending order.
    pub fn negative_values(&self) -> impl Iterator<Item = u16> {
        self.values.iter().enumerate().filter(|(_, value)| value.is_negative).map(|(number, _)| number as u16)
    }
}

impl Value {
    /// An ordinary value: it is not negative, has weight 1, and has no alias or class.
    pub fn named(name: String) -> Self {
        Self { name, weight: 1, aliases: Vec::new(), is_negative: false, is_base: false, class: None }
    }
}

impl From<Condition> for Rule {
    fn from(condition: Condition) -> Self {
        Self { condition, premise: None, on_members: None, span: 0..0 }
    }
}
