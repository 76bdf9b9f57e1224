//! What a file says besides its parameters and rules.

use crate::features::FeatureTree;

/// What a TOML model, a decision table or a feature model says besides its model.
#[derive(Debug, Default)]
pub struct Design {
    /// The named requirements that rules and expectations are traced to.
    pub requirements: Vec<Requirement>,
    /// A decision table's conditions and then its actions. The table's rules are the model's first expectations.
    pub table: Vec<TableLine>,
    /// The table's rules that stand for whatever no other does.
    pub defaults: Vec<usize>,
    /// Whether the format leaves no doubt where each value ends.
    pub is_exact: bool,
    /// The columns whose values were written as strings, and so are no numbers or Booleans, whatever they look like.
    pub text_columns: Vec<usize>,
    /// The columns that are the steps of a path through a machine.
    pub steps: std::ops::Range<usize>,
    /// Whether each parameter is a feature, which a row has or lacks. That holds for feature models and for DIMACS.
    pub is_product_line: bool,
    pub(crate) feature_tree: Option<FeatureTree>,
}

impl Design {
    /// How many of the model's first rules state a tree of features, and were not written as rules.
    pub fn tree_rules(&self) -> usize {
        self.feature_tree.as_ref().map_or(0, |tree| 1 + tree.groups.len())
    }
}

/// One condition or action of a decision table.
#[derive(Debug)]
pub struct TableLine {
    /// The name of the condition or action.
    pub name: String,
    /// The model's column for a condition, or `None` for an action.
    pub column: Option<usize>,
    /// Its cell in each of the table's rules, as written.
    pub cells: Vec<String>,
}

/// A named requirement, and the parts of the model that state it.
#[derive(Debug)]
pub struct Requirement {
    /// The name that the file gives it.
    pub name: String,
    /// The indices of the model's rules that state it.
    pub rules: Vec<usize>,
    /// The indices of the model's expectations that state it.
    pub expectations: Vec<usize>,
}
