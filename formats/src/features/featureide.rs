//! FeatureIDE's XML, as its own `XmlFeatureModelFormat` reads it.
//!
//! An element of the tree is a feature, and its name says what group its children make. Only the children of `and` can be
//! mandatory. FeatureIDE skips a rule that it cannot read, with a warning. Here that is an error.

use tway_algorithms::{Condition, Sum};

use super::{FeatureModel, Features, GroupKind};
use crate::source::quoted;
use crate::xml::{Element, document};
use crate::{Diagnostic, Error, LoadedModel, Source};

const ROOTS: [&str; 2] = ["featuremodel", "extendedfeaturemodel"];
/// Elements that say nothing about which products there are.
const ASIDES: [&str; 5] = ["description", "graphics", "property", "attribute", "tags"];

/// For the start of an XML document, in lower case.
pub(crate) fn detect(head: &str) -> bool {
    ROOTS.iter().any(|root| head.contains(&format!("<{root}")))
}

pub(crate) fn parse(source: Source, features: Option<Features>) -> Result<LoadedModel, Error> {
    let model = document(&source).and_then(|document| read(&document));
    model.map_err(|diagnostic| source.error(diagnostic))?.finish(source, features)
}

fn meaningful(element: &Element) -> impl Iterator<Item = &Element> {
    element.children.iter().filter(|child| !ASIDES.contains(&child.name.as_str()))
}

fn unexpected(element: &Element, expected: &str) -> Diagnostic {
    Diagnostic::new(element.span.clone(), format!("expected {expected}, found the element {}", quoted(&element.name)))
}

fn read(document: &Element) -> Result<FeatureModel, Diagnostic> {
    let mut model = FeatureModel::default();
    let sections = |name: &str| ROOTS.map(|root| document.under(&format!("{root}/{name}"))).concat();
    if let Some(import) = sections("imports").iter().find(|imports| !imports.children.is_empty()) {
        let help = "export the whole model as one file, or as UVL";
        return Err(Diagnostic::new(import.span.clone(), "tway reads no imports in FeatureIDE's XML").help(help));
    }
    for root in sections("struct").into_iter().flat_map(meaningful) {
        add_feature(&mut model, root, None)?;
    }
    for rule in sections("constraints").into_iter().flat_map(meaningful) {
        if rule.name != "rule" {
            return Err(unexpected(rule, "`rule`"));
        }
        let [condition] = operands(&mut model, rule)?;
        model.add_constraint(condition, rule.span.start..rule.end);
    }
    Ok(model)
}

fn add_feature(model: &mut FeatureModel, element: &Element, group: Option<usize>) -> Result<(), Diagnostic> {
    let kind_for: fn(&Element) -> GroupKind = match element.name.as_str() {
        "and" | "feature" => |child| if child.is("mandatory") { GroupKind::Mandatory } else { GroupKind::OPTIONAL },
        "or" => |_| GroupKind::OR,
        "alt" => |_| GroupKind::ALTERNATIVE,
        _ => return Err(unexpected(element, "`and`, `or`, `alt` or `feature`")),
    };
    let feature = model.add_feature(element.attribute("name")?, group, element.span.clone())?;
    model.set_abstract(feature, element.is("abstract"));
    let children: Vec<&Element> = meaningful(element).collect();
    for run in children.chunk_by(|a, b| kind_for(a) == kind_for(b)) {
        let span = if element.name == "or" || element.name == "alt" { &element.span } else { &run[0].span };
        let group = model.add_group(feature, kind_for(run[0]), span.clone())?;
        for child in run {
            stacker::maybe_grow(64 << 10, 1 << 20, || add_feature(model, child, Some(group)))?;
        }
    }
    Ok(())
}

fn all_operands(model: &mut FeatureModel, element: &Element) -> Result<Vec<Condition>, Diagnostic> {
    let operands = stacker::maybe_grow(64 << 10, 1 << 20, || {
        meaningful(element).map(|child| condition(model, child)).collect::<Result<Vec<_>, _>>()
    })?;
    if operands.is_empty() {
        return Err(Diagnostic::new(element.span.clone(), "this element has no operand"));
    }
    Ok(operands)
}

fn operands<const N: usize>(model: &mut FeatureModel, element: &Element) -> Result<[Condition; N], Diagnostic> {
    all_operands(model, element)?.try_into().map_err(|found: Vec<Condition>| {
        Diagnostic::new(element.span.clone(), format!("this element needs {N} operand(s), and has {}", found.len()))
    })
}

fn condition(model: &mut FeatureModel, element: &Element) -> Result<Condition, Diagnostic> {
    match element.name.as_str() {
        "var" => model.selection_of(element.text.trim(), element.span.start..element.end),
        "not" => operands(model, element).map(|[inner]| !inner),
        "conj" => all_operands(model, element).map(Condition::All),
        "disj" => all_operands(model, element).map(Condition::Any),
        "imp" => operands(model, element).map(|[premise, consequence]| Condition::Any(vec![!premise, consequence])),
        "eq" => operands(model, element).and_then(|sides| model.equivalence(sides, element.span.clone())),
        "atmost1" => {
            let terms = all_operands(model, element)?.into_iter().map(|term| (term, 1)).collect();
            Ok(Condition::Sum(Box::new(Sum { terms, least: i64::MIN, most: 1 })))
        }
        _ => Err(unexpected(element, "`var`, `not`, `conj`, `disj`, `imp`, `eq` or `atmost1`")),
    }
}
