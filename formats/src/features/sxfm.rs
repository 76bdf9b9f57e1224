//! SXFM, the format of the SPLOT repository (Mendonca, Branco and Cowan, OOPSLA 2009).
//!
//! Two XML elements hold plain text: an indented tree, and a clause on each line. The text is taken as it stands, since many
//! files have a bare `&` in a name and so are not well-formed XML.

use std::borrow::Cow;
use std::collections::HashMap;

use tway_algorithms::Condition;

use super::outline::{Outline, indentation};
use super::{FeatureModel, Features, GroupKind};
use crate::shape::whole_number;
use crate::source::quoted;
use crate::{Diagnostic, Error, LoadedModel, Source, nearest};

#[derive(Clone, Copy)]
enum Node {
    Feature(usize),
    Group(usize),
}

/// For the start of an XML document, in lower case.
pub(crate) fn detect(head: &str) -> bool {
    head.contains("<feature_model") || head.contains("<feature_tree")
}

pub(crate) fn parse(source: Source, features: Option<Features>) -> Result<LoadedModel, Error> {
    let mut reader = Reader { source: &source, model: FeatureModel::default(), names: HashMap::new() };
    reader.read().map_err(|diagnostic| source.error(diagnostic))?;
    let model = reader.model;
    model.finish(source, features)
}

struct Reader<'a> {
    source: &'a Source,
    model: FeatureModel,
    /// The name of the feature that has each ID, or `None` if several have it.
    names: HashMap<&'a str, Option<String>>,
}

impl<'a> Reader<'a> {
    fn fail(&self, part: &str, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self.source.span_of(part), message)
    }

    fn cut_short(&self, tag: &str) -> Diagnostic {
        Diagnostic::new(self.source.end(), format!("the file ends without `{tag}`")).help("it may be cut short")
    }

    fn read(&mut self) -> Result<(), Diagnostic> {
        let lower = self.source.text.to_ascii_lowercase();
        let mut outline = Outline::new();
        for line in self.lines_of("feature_tree", &lower)? {
            let width = indentation(line);
            let parent = outline.parent_of(width).map_err(|message| self.fail(line.trim(), message))?;
            outline.push(width, self.node(line.trim(), parent)?);
        }
        for line in self.lines_of("constraints", &lower)? {
            let clause = self.clause(line.trim())?;
            self.model.add_constraint(clause, self.source.span_of(line.trim()));
        }
        if lower.contains("</feature_model") { Ok(()) } else { Err(self.cut_short("</feature_model>")) }
    }

    /// The lines of an element that are not empty. `lower` is the whole text in lower case.
    fn lines_of(&self, element: &str, lower: &str) -> Result<Vec<&'a str>, Diagnostic> {
        let Some(tag) = lower.find(&format!("<{element}")) else { return Ok(Vec::new()) };
        let start = tag + lower[tag..].find('>').ok_or_else(|| self.cut_short(">"))? + 1;
        if lower[..start].ends_with("/>") {
            return Ok(Vec::new());
        }
        let closing = format!("</{element}");
        let length = lower[start..].find(&closing).ok_or_else(|| self.cut_short(&format!("{closing}>")))?;
        Ok(self.source.text[start..start + length].lines().filter(|line| !line.trim().is_empty()).collect())
    }

    fn node(&mut self, line: &'a str, parent: Option<Node>) -> Result<Node, Diagnostic> {
        let span = self.source.span_of(line);
        let (mark, rest) =
            line.split_at(line.find(|next: char| next.is_whitespace() || next == '[').unwrap_or(line.len()));
        let group = match (mark.to_ascii_lowercase().as_str(), parent) {
            (":r", None) => None,
            (":m", Some(Node::Feature(parent))) => {
                Some(self.model.add_group(parent, GroupKind::Mandatory, span.clone())?)
            }
            (":o", Some(Node::Feature(parent))) => {
                Some(self.model.add_group(parent, GroupKind::OPTIONAL, span.clone())?)
            }
            (":g", Some(Node::Feature(parent))) => {
                let kind =
                    cardinality(rest).ok_or_else(|| self.fail(line, "expected a size such as `[1,1]` or `[1,*]`"))?;
                return self.model.add_group(parent, kind, span).map(Node::Group);
            }
            // Some files mark a group's members as they would other features. The group alone says how many there are.
            (":" | ":m" | ":o", Some(Node::Group(group))) => Some(group),
            (_, None) => {
                return Err(self.fail(line, "expected the root, as in `:r Name`").help("indent all else under it"));
            }
            (_, Some(Node::Feature(_))) => return Err(self.fail(line, "expected `:m`, `:o` or `:g` under a feature")),
            (_, Some(Node::Group(_))) => return Err(self.fail(line, "expected a member of the group, as in `: Name`")),
        };
        let rest = rest.trim();
        let (name, id) = rest.strip_suffix(')').and_then(|rest| rest.rsplit_once('(')).unwrap_or((rest, rest));
        let (name, id) = (name.trim(), id.trim());
        let mut name = quick_xml::escape::unescape(name).unwrap_or(Cow::Borrowed(name)).into_owned();
        // It is the IDs that must differ, and names often repeat.
        if name.is_empty() {
            name = id.into();
        } else if self.model.has(&name) {
            name = format!("{name} ({id})");
        }
        let feature = self.model.add_feature(&name, group, span)?;
        self.names.entry(id).and_modify(|shared| *shared = None).or_insert(Some(name));
        Ok(Node::Feature(feature))
    }

    fn clause(&self, line: &'a str) -> Result<Condition, Diagnostic> {
        let clause = line.split_once(':').map_or(line, |(_, clause)| clause);
        let words: Vec<&str> = clause.split_whitespace().collect();
        let literal = |words: &[&str]| {
            let (Some(first), Some(last)) = (words.first(), words.last()) else {
                return Err(self.fail(line, "expected a clause, such as `c1: ~gas or hood`"));
            };
            let span = self.source.span_of(first).start..self.source.span_of(last).end;
            let text = &self.source.text[span.clone()];
            let id = text.strip_prefix('~').unwrap_or(text).trim_start();
            let selected = match self.names.get(id) {
                Some(Some(name)) => self.model.selection_of(name, span)?,
                Some(None) => return Err(self.fail(id, format!("several features have the ID {}", quoted(id)))),
                None => return Err(self.unknown(id)),
            };
            Ok(if text.starts_with('~') { !selected } else { selected })
        };
        words.split(|word| word.eq_ignore_ascii_case("or")).map(literal).collect::<Result<_, _>>().map(Condition::Any)
    }

    fn unknown(&self, id: &str) -> Diagnostic {
        let mut known: Vec<&str> = self.names.keys().copied().collect();
        known.sort_unstable();
        let help = match id.contains([' ', '(']) {
            true => "a constraint is a clause: IDs, each perhaps after `~`, with `or` between them".into(),
            false => nearest(id, known),
        };
        self.fail(id, format!("no feature has the ID {}", quoted(id))).help(help)
    }
}

/// Reads the end of a line such as `:g (id) [1,*]`.
fn cardinality(line: &str) -> Option<GroupKind> {
    let (_, bounds) = line.trim_end().strip_suffix(']')?.rsplit_once('[')?;
    let (least, most) = bounds.split_once(',')?;
    let most = if most.trim() == "*" { usize::MAX } else { whole_number(most.trim())? };
    Some(GroupKind::Between(whole_number(least.trim())?, most))
}
