//! Feature models of product lines: UVL, FeatureIDE's XML and SXFM.
//!
//! Each reader builds a [`FeatureModel`], which becomes a model with a parameter of the values `0` and `1` for each feature.

pub(crate) mod featureide;
mod outline;
pub(crate) mod sxfm;
mod tree;
pub(crate) mod uvl;

pub(crate) use tree::{FeatureGroup, FeatureModel, FeatureTree, GroupKind};

/// The features of a product line that need coverage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Features {
    /// Every feature, and every variable of a DIMACS file.
    All,
    /// The features that are not marked as abstract, and the variables that are not marked as auxiliary.
    Concrete,
    /// The features that have no children, as in SampLNS and Sammy. A DIMACS file has no tree, and gives its concrete ones.
    Leaves,
}

impl Features {
    /// Every choice, with its name.
    pub const ALL: [(Self, &str); 3] = [(Self::All, "all"), (Self::Concrete, "concrete"), (Self::Leaves, "leaves")];
}

/// How a product line is to be read. Other models are the same under any of these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reading {
    /// The default is the concrete features of a tree, and all the variables of a DIMACS file.
    pub features: Option<Features>,
    /// Whether a DIMACS header with the wrong number of clauses gives a warning, in place of an error.
    pub ignores_clause_count: bool,
}
