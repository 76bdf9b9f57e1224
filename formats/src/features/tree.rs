//! A tree of features with constraints across it, and what it means as a model.
//!
//! The root is in every product. A feature is only in products that have its parent, and a parent has as many of each group's
//! members as that group says.

use std::collections::HashMap;
use std::ops::Range;

use tway_algorithms::{Cell, Condition, Model, Parameter, Rule, Sum};

use super::Features;
use crate::shape::Budget;
use crate::source::quoted;
use crate::{Diagnostic, Error, LoadedModel, Source, nearest};

/// Alternatives exclude each other pair by pair, which searches handle best, until the model has this many such pairs.
const MAX_PAIRS: usize = 1_000_000;
/// An equivalence repeats both its sides, so nested ones could swell without this limit on the tests that are repeated.
const MAX_REPEATED_TESTS: usize = 2_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GroupKind {
    Mandatory,
    /// The least and the most members that a product with the parent has.
    Between(usize, usize),
}

impl GroupKind {
    pub const OPTIONAL: Self = Self::Between(0, usize::MAX);
    pub const OR: Self = Self::Between(1, usize::MAX);
    pub const ALTERNATIVE: Self = Self::Between(1, 1);
    /// UVL's words for them.
    pub const NAMED: [(&str, Self); 4] = [
        ("mandatory", Self::Mandatory),
        ("optional", Self::OPTIONAL),
        ("or", Self::OR),
        ("alternative", Self::ALTERNATIVE),
    ];
}

#[derive(Clone, Debug)]
pub(crate) struct FeatureGroup {
    pub parent: usize,
    pub kind: GroupKind,
    pub members: Vec<usize>,
    pub span: Range<usize>,
}

/// Features are numbered in the order of the file, so the root is 0. A model's first rule is about the root, one for each group
/// follows, and the rest are the constraints.
#[derive(Clone, Debug, Default)]
pub(crate) struct FeatureTree {
    pub groups: Vec<FeatureGroup>,
}

struct Feature {
    name: String,
    is_abstract: bool,
    span: Range<usize>,
}

#[derive(Default)]
pub(crate) struct FeatureModel {
    features: Vec<Feature>,
    numbers: HashMap<String, usize>,
    tree: FeatureTree,
    constraints: Vec<Rule>,
    budget: Budget,
    pairs: usize,
    repeated_tests: usize,
}

fn selected(feature: usize) -> Condition {
    Condition::is(Cell { column: feature, value: 1 })
}

fn deselected(feature: usize) -> Condition {
    Condition::is(Cell { column: feature, value: 0 })
}

impl FeatureModel {
    /// Adds a feature to a group, or else as the root. Returns its number.
    pub fn add_feature(&mut self, name: &str, group: Option<usize>, span: Range<usize>) -> Result<usize, Diagnostic> {
        let number = self.features.len();
        let fail = |message: String| Diagnostic::new(span.clone(), message);
        self.budget.spend(2, 1).map_err(fail)?;
        if name.is_empty() {
            return Err(fail("this feature has no name".into()));
        }
        if self.numbers.insert(name.into(), number).is_some() {
            return Err(fail(format!("there is already a feature {}", quoted(name))).help("rename one of them"));
        }
        match group {
            Some(group) => self.tree.groups[group].members.push(number),
            None if number == 0 => {}
            None => return Err(fail("this would be a second root".into()).help("put it in a group under the first")),
        }
        self.features.push(Feature { name: name.into(), is_abstract: false, span });
        Ok(number)
    }

    pub fn set_abstract(&mut self, feature: usize, is_abstract: bool) {
        self.features[feature].is_abstract = is_abstract;
    }

    pub fn name_of(&self, feature: usize) -> &str {
        &self.features[feature].name
    }

    pub fn has(&self, name: &str) -> bool {
        self.numbers.contains_key(name)
    }

    /// Adds a group that has no members yet, and returns its number.
    pub fn add_group(&mut self, parent: usize, kind: GroupKind, span: Range<usize>) -> Result<usize, Diagnostic> {
        if let GroupKind::Between(least, most) = kind
            && least > most
        {
            return Err(Diagnostic::new(span, format!("no group has at least {least} and at most {most} members")));
        }
        self.tree.groups.push(FeatureGroup { parent, kind, members: Vec::new(), span });
        Ok(self.tree.groups.len() - 1)
    }

    pub fn add_constraint(&mut self, condition: Condition, span: Range<usize>) {
        self.constraints.push(Rule { span, ..condition.into() });
    }

    /// The condition that a product has the feature of this name.
    pub fn selection_of(&self, name: &str, span: Range<usize>) -> Result<Condition, Diagnostic> {
        self.numbers.get(name).map(|&feature| selected(feature)).ok_or_else(|| {
            let help = nearest(name, self.features.iter().map(|feature| feature.name.as_str()));
            Diagnostic::new(span, format!("there is no feature {}", quoted(name))).help(help)
        })
    }

    /// The condition that both hold or neither does.
    pub fn equivalence(&mut self, sides: [Condition; 2], span: Range<usize>) -> Result<Condition, Diagnostic> {
        let [left, right] = sides;
        self.repeated_tests += left.tests() + right.tests();
        if self.repeated_tests > MAX_REPEATED_TESTS {
            let help = "give the inner ones features of their own";
            return Err(Diagnostic::new(span, "the equivalences are too many, or nested too deeply").help(help));
        }
        let forward = Condition::Any(vec![!left.clone(), right.clone()]);
        Ok(Condition::All(vec![forward, Condition::Any(vec![left, !right])]))
    }

    fn rule_of(&mut self, group: &FeatureGroup) -> Rule {
        let FeatureGroup { parent, kind, members, span } = group;
        let implies = |from: usize, to: usize| Condition::Any(vec![deselected(from), selected(to)]);
        let mut parts: Vec<Condition> = members.iter().map(|&member| implies(member, *parent)).collect();
        let (least, most) = match *kind {
            GroupKind::Mandatory => (members.len(), members.len()),
            GroupKind::Between(least, most) => (least, most),
        };
        let count = |least: i64, most: i64| {
            let terms = members.iter().map(|&member| (selected(member), 1)).collect();
            Condition::Sum(Box::new(Sum { terms, least, most }))
        };
        match least {
            0 => {}
            _ if least > members.len() => parts.push(deselected(*parent)),
            _ if least == members.len() => parts.extend(members.iter().map(|&member| implies(*parent, member))),
            1 => {
                let some = members.iter().map(|&member| selected(member));
                parts.push(Condition::Any(some.chain([deselected(*parent)]).collect()));
            }
            _ => parts.push(Condition::Any(vec![deselected(*parent), count(least as i64, i64::MAX)])),
        }
        match most {
            _ if most >= members.len() => {}
            0 => parts.extend(members.iter().map(|&member| deselected(member))),
            1 => parts.extend(self.at_most_one(members)),
            _ => parts.push(count(i64::MIN, most as i64)),
        }
        Rule { span: span.clone(), ..Condition::All(parts).into() }
    }

    fn at_most_one(&mut self, members: &[usize]) -> Vec<Condition> {
        let pairs = members.len() * (members.len() - 1) / 2;
        if self.pairs + pairs > MAX_PAIRS {
            return vec![Condition::at_most_one(&Vec::from_iter(members.iter().map(|&member| selected(member))))];
        }
        self.pairs += pairs;
        let mut exclusions = Vec::with_capacity(pairs);
        for (place, &later) in members.iter().enumerate() {
            for &earlier in &members[..place] {
                exclusions.push(Condition::Any(vec![deselected(earlier), deselected(later)]));
            }
        }
        exclusions
    }

    pub fn finish(mut self, source: Source, features: Option<Features>) -> Result<LoadedModel, Error> {
        let Some(root) = self.features.first() else {
            return Err(source.error(Diagnostic::new(source.end(), "the model has no features")));
        };
        let mut rules = vec![Rule { span: root.span.clone(), ..selected(0).into() }];
        let tree = std::mem::take(&mut self.tree);
        let mut is_leaf = vec![true; self.features.len()];
        for group in &tree.groups {
            if group.members.is_empty() {
                let help = "indent its features under it, or remove it";
                return Err(source.error(Diagnostic::new(group.span.clone(), "this group has no features").help(help)));
            }
            is_leaf[group.parent] = false;
            rules.push(self.rule_of(group));
        }
        rules.append(&mut self.constraints);
        let parameter = |(feature, is_leaf): (Feature, bool)| {
            let is_covered = match features.unwrap_or(Features::Concrete) {
                Features::All => true,
                Features::Concrete => !feature.is_abstract,
                Features::Leaves => is_leaf,
            };
            Parameter { strength: (!is_covered).then_some(0), ..Parameter::numbered(feature.name, 2) }
        };
        let parameters: Vec<Parameter> = self.features.into_iter().zip(is_leaf).map(parameter).collect();
        let mut loaded = LoadedModel::of_product_line(Model { rules, ..Model::new(parameters) }, source)?;
        loaded.design.feature_tree = Some(tree);
        Ok(loaded)
    }
}
