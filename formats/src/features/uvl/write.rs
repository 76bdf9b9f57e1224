//! Writing a model of two-valued parameters as UVL.

use std::fmt::Write;

use tway_algorithms::{Condition, Model, Parameter, Roles};

use crate::features::{FeatureGroup, FeatureTree, GroupKind};
use crate::source::quoted;

/// Words that UVL's lexer takes for its own, so that a feature of such a name needs quotes.
const KEYWORDS: &str = "include features imports namespace as constraint constraints cardinality String Boolean Integer \
                        Real len sum avg floor ceil Type Arithmetic or alternative optional mandatory true false";

fn spelt(name: &str) -> Result<String, String> {
    let is_word = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_');
    if is_word && KEYWORDS.split(' ').all(|keyword| keyword != name) {
        return Ok(name.into());
    }
    if name.is_empty() || name.contains(['"', '.', '\n', '\r']) {
        return Err(format!("the name {}, for its names hold no dot or quote", quoted(name)));
    }
    Ok(format!("\"{name}\""))
}

/// The model's rules are those beyond the tree's own, and have no sums. A model that has no tree gets an abstract root, with each
/// parameter optional under it.
pub(crate) fn uvl(model: &Model, tree: Option<&FeatureTree>) -> Result<String, String> {
    let mut names: Vec<String> = Vec::new();
    for Parameter { name, values, .. } in &model.parameters {
        if values.len() != 2 {
            return Err(format!("{}, which has {} value(s) and not two", quoted(name), values.len()));
        }
        names.push(spelt(name)?);
    }
    let declaration = |feature: usize| {
        let mark = if model.parameters[feature].strength == Some(0) { " {abstract}" } else { "" };
        format!("{}{mark}", names[feature])
    };
    let mut text = String::from("features\n");
    match tree {
        Some(tree) => write_tree(&mut text, tree, names.len(), declaration),
        None => {
            let mut root = String::from("Root");
            while names.contains(&root) {
                root.push('_');
            }
            _ = writeln!(text, "\t{root} {{abstract}}\n\t\toptional");
            for feature in 0..names.len() {
                _ = writeln!(text, "\t\t\t{}", declaration(feature));
            }
        }
    }
    text += if model.rules.is_empty() { "" } else { "\nconstraints\n" };
    let writer = Writer { names, off: model.parameters.iter().map(|parameter| Roles::of(parameter).off).collect() };
    for rule in &model.rules {
        _ = writeln!(text, "\t{}", writer.constraint(&rule.condition));
    }
    Ok(text)
}

fn write_tree(text: &mut String, tree: &FeatureTree, features: usize, declaration: impl Fn(usize) -> String) {
    let mut groups: Vec<Option<&FeatureGroup>> = vec![None; features];
    for group in &tree.groups {
        for &member in &group.members {
            groups[member] = Some(group);
        }
    }
    // Features are numbered in the order of their file, so each follows its parent and its elder siblings' descendants.
    let mut depths = vec![1; features];
    for (feature, group) in groups.into_iter().enumerate() {
        if let Some(group) = group {
            depths[feature] = depths[group.parent] + 2;
            if group.members[0] == feature {
                _ = writeln!(text, "{}{}", "\t".repeat(depths[feature] - 1), heading(group.kind));
            }
        }
        _ = writeln!(text, "{}{}", "\t".repeat(depths[feature]), declaration(feature));
    }
}

fn heading(kind: GroupKind) -> String {
    match (GroupKind::NAMED.iter().find(|&&(_, named)| named == kind), kind) {
        (None, GroupKind::Between(least, usize::MAX)) => format!("[{least}..*]"),
        (None, GroupKind::Between(least, most)) => format!("[{least}..{most}]"),
        (named, _) => named.expect("a mandatory group has a name").0.into(),
    }
}

struct Writer {
    names: Vec<String>,
    /// For each parameter, the value that stands for the feature's absence.
    off: Vec<u16>,
}

impl Writer {
    fn constraint(&self, condition: &Condition) -> String {
        let joined = |parts: &[Condition], sign: &str| match parts {
            [only] => self.constraint(only),
            _ => Vec::from_iter(parts.iter().map(|part| self.operand(part))).join(sign),
        };
        stacker::maybe_grow(64 << 10, 1 << 20, || match condition {
            Condition::In { column, values } => match values[..] {
                [] => self.constant(false),
                [value] if value == self.off[*column] => format!("!{}", self.names[*column]),
                [_] => self.names[*column].clone(),
                _ => self.constant(true),
            },
            Condition::Not(inner) => format!("!{}", self.operand(inner)),
            Condition::All(parts) | Condition::Any(parts) if parts.is_empty() => {
                self.constant(*condition == Condition::TRUE)
            }
            Condition::All(parts) => joined(parts, " & "),
            Condition::Any(parts) => match &parts[..] {
                [Condition::Not(premise), consequence] => {
                    format!("{} => {}", self.operand(premise), self.operand(consequence))
                }
                _ => joined(parts, " | "),
            },
            Condition::Sum(_) => unreachable!("sums are spelt out first"),
        })
    }

    fn operand(&self, condition: &Condition) -> String {
        match condition {
            Condition::All(parts) | Condition::Any(parts) if parts.len() == 1 => self.operand(&parts[0]),
            Condition::All(_) | Condition::Any(_) => format!("({})", self.constraint(condition)),
            _ => self.constraint(condition),
        }
    }

    /// UVL's constraints have no constants.
    fn constant(&self, holds: bool) -> String {
        format!("({0} {1} !{0})", self.names[0], if holds { '|' } else { '&' })
    }
}
