//! The Universal Variability Language, at its Boolean level with group cardinalities.
//!
//! It follows the grammar in `Universal-Variability-Language/uvl-parser`. Beyond that, keywords may be in any letter case, and
//! a name may have any letters. An imported model's features are named `alias.Feature`, as its importer's constraints name them.

mod attributes;
mod constraint;
mod lexer;
pub(crate) mod write;

use std::collections::HashMap;
use std::ops::Range;

use attributes::Attributes;
use lexer::{Cursor, Line, Token};

use super::outline::Outline;
use super::{FeatureModel, Features, GroupKind};
use crate::input::Resolver;
use crate::shape::whole_number;
use crate::source::quoted;
use crate::{Diagnostic, Error, LoadedModel, Source};

const SECTIONS: [&str; 5] = ["namespace", "include", "imports", "features", "constraints"];
const OTHER_TYPES: [&str; 3] = ["Integer", "Real", "String"];
/// A model that imports itself ends at the first of these limits.
const MAX_IMPORT_DEPTH: usize = 32;
const MAX_IMPORTS: usize = 10_000;

/// Whether the text has the heading `features` alone on its line, with an indented line after it.
pub(crate) fn detect(source: &Source) -> bool {
    fn code(line: &str) -> &str {
        line.split_once("//").map_or(line, |(code, _)| code).trim_end()
    }
    let lines = || source.text.lines().map(code).filter(|line| !line.is_empty());
    let opens_well = lines().next().and_then(|line| line.split_whitespace().next()).is_some_and(|word| {
        word.starts_with("/*") || SECTIONS.iter().any(|section| section.eq_ignore_ascii_case(word))
    });
    let mut after_heading = lines().skip_while(|line| !line.trim_start().eq_ignore_ascii_case("features")).skip(1);
    let is_table = source.has_ending("csv") || source.has_ending("tsv");
    source.has_ending("uvl")
        || opens_well && !is_table && after_heading.next().is_some_and(|line| line.starts_with(char::is_whitespace))
}

pub(crate) fn parse(
    source: Source,
    features: Option<Features>,
    resolver: &mut dyn Resolver,
) -> Result<LoadedModel, Error> {
    let mut reader = Reader { model: FeatureModel::default(), resolver, imports: 0 };
    reader.read(&source, &Place::default())?;
    reader.model.finish(source, features)
}

fn beyond_boolean(span: Range<usize>, what: &str) -> Diagnostic {
    Diagnostic::new(span, format!("this is {what}, which is beyond UVL's Boolean level"))
        .help("tway reads that level, with group cardinalities; UVL's own tools can convert a model down to it")
}

/// Where a file's features go.
#[derive(Default)]
struct Place {
    /// What goes before their names, and before the names of the files that it imports.
    prefix: String,
    folder: String,
    /// The group that takes its root.
    group: Option<usize>,
    /// For an imported file, the line of the first file that brings it in. Its rules point there.
    span: Option<Range<usize>>,
    depth: usize,
}

impl Place {
    fn span_for(&self, own: Range<usize>) -> Range<usize> {
        self.span.clone().unwrap_or(own)
    }
}

#[derive(Clone, Copy)]
enum Node {
    Section(&'static str),
    Feature(usize),
    Group(usize),
    /// A line under which nothing may be indented.
    Leaf,
}

/// What has been read of one file.
struct File<'a> {
    source: &'a Source,
    place: &'a Place,
    /// The path of each imported model, by its alias.
    imports: HashMap<String, String>,
    root: Option<usize>,
    /// Where each constraint starts, and whether it is to fill its line.
    constraints: Vec<(Cursor<'a>, bool)>,
}

/// An error in the file that is being read, or a finished one from a file that it imports.
enum Fault {
    Here(Diagnostic),
    Imported(Error),
}

impl From<Diagnostic> for Fault {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Here(diagnostic)
    }
}

struct Reader<'r> {
    model: FeatureModel,
    resolver: &'r mut dyn Resolver,
    imports: usize,
}

impl Reader<'_> {
    /// Adds a file's features and constraints, and returns its root.
    fn read(&mut self, source: &Source, place: &Place) -> Result<usize, Error> {
        let lines = lexer::lines(source).map_err(|diagnostic| source.error(diagnostic))?;
        let mut file = File { source, place, imports: HashMap::new(), root: None, constraints: Vec::new() };
        self.read_lines(&lines, &mut file).map_err(|fault| match fault {
            Fault::Here(diagnostic) => source.error(diagnostic),
            Fault::Imported(error) => error,
        })
    }

    fn read_lines<'a>(&mut self, lines: &'a [Line], file: &mut File<'a>) -> Result<usize, Fault> {
        let mut outline = Outline::new();
        for line in lines {
            let parent =
                outline.parent_of(line.indentation).map_err(|message| Diagnostic::new(line.span(), message))?;
            outline.push(line.indentation, self.node(line, parent, file)?);
        }
        for &(start, fills_line) in &file.constraints {
            let mut cursor = start;
            let condition = constraint::parse(&mut cursor, &file.place.prefix, &mut self.model)?;
            if fills_line || !matches!(cursor.peek(), Token::Sign("," | "]" | "}")) {
                cursor.expect_end()?;
            }
            self.model.add_constraint(condition, file.place.span_for(cursor.span_since(start)));
        }
        let help = "write `features` on a line, and indent the root under it";
        Ok(file.root.ok_or_else(|| Diagnostic::new(file.source.end(), "the model has no features").help(help))?)
    }

    fn node<'a>(&mut self, line: &'a Line, parent: Option<Node>, file: &mut File<'a>) -> Result<Node, Fault> {
        let mut cursor = line.cursor();
        let node = match parent {
            None => section(&mut cursor)?,
            // What the model needs is told by what it uses.
            Some(Node::Section("include")) => return Ok(Node::Leaf),
            Some(Node::Section("imports")) => {
                let path = cursor.reference()?;
                let alias = if cursor.take_keyword("as") { cursor.reference()? } else { path.clone() };
                if file.imports.insert(alias, path).is_some() {
                    return Err(Diagnostic::new(line.span(), "an earlier import has this name").into());
                }
                Node::Leaf
            }
            Some(Node::Section("constraints")) => {
                file.constraints.push((cursor, true));
                return Ok(Node::Leaf);
            }
            Some(Node::Section(_)) if file.root.is_some() => {
                let help =
                    "a model has one root; indent a group such as `optional` under that, and features under the group";
                return Err(Diagnostic::new(line.span(), "this would be a second root").help(help).into());
            }
            Some(Node::Section(_)) => {
                let root = self.feature(&mut cursor, file.place.group, file)?;
                Node::Feature(*file.root.insert(root))
            }
            Some(Node::Group(group)) => Node::Feature(self.feature(&mut cursor, Some(group), file)?),
            Some(Node::Feature(parent)) => {
                let kind = group_kind(&mut cursor)?;
                Node::Group(self.model.add_group(parent, kind, file.place.span_for(line.span()))?)
            }
            Some(Node::Leaf) => {
                let help = "align it with the line above; a constraint can go over several lines inside brackets";
                return Err(Diagnostic::new(line.span(), "this line is indented too far").help(help).into());
            }
        };
        cursor.expect_end()?;
        Ok(node)
    }

    fn feature<'a>(
        &mut self,
        cursor: &mut Cursor<'a>,
        group: Option<usize>,
        file: &mut File<'a>,
    ) -> Result<usize, Fault> {
        let mut after = *cursor;
        match (after.advance(), after.peek()) {
            (Token::Word(word), Token::Word(_) | Token::Quoted(_)) if OTHER_TYPES.contains(&word) => {
                return Err(beyond_boolean(cursor.span(), &format!("a feature of the type {word}")).into());
            }
            (Token::Word("Boolean"), Token::Word(_) | Token::Quoted(_)) => *cursor = after,
            (Token::Word(word), _) if GroupKind::NAMED.iter().any(|&(name, _)| name == word) => {
                return Err(cursor.unexpected("a feature").help("a group is indented under its feature").into());
            }
            _ => {}
        }
        let start = *cursor;
        let name = cursor.reference()?;
        let span = cursor.span_since(start);
        if cursor.peek() == Token::Word("cardinality") {
            return Err(beyond_boolean(cursor.span(), "a feature cardinality").into());
        }
        let feature = match name.rsplit_once('.') {
            Some((alias, _)) => self.import(alias, &name, group, span, file)?,
            None => {
                let name = format!("{}{name}", file.place.prefix);
                let added = self.model.add_feature(&name, group, file.place.span_for(span.clone()));
                added.map_err(|diagnostic| Diagnostic { span, ..diagnostic })?
            }
        };
        let attributes = Attributes::parse(cursor)?;
        if let Some(is_abstract) = attributes.is_abstract {
            self.model.set_abstract(feature, is_abstract);
        }
        file.constraints.extend(attributes.constraints.into_iter().map(|start| (start, false)));
        Ok(feature)
    }

    /// Reads the model whose root `name` stands for, and returns that root.
    fn import(
        &mut self,
        alias: &str,
        name: &str,
        group: Option<usize>,
        span: Range<usize>,
        file: &File,
    ) -> Result<usize, Fault> {
        let fail = |message: String| Diagnostic::new(span.clone(), message);
        let unknown = || fail(format!("no model is imported as {}", quoted(alias))).help("list it under `imports`");
        let path = format!("{}{}", file.place.folder, file.imports.get(alias).ok_or_else(unknown)?.replace('.', "/"));
        self.imports += 1;
        if file.place.depth == MAX_IMPORT_DEPTH || self.imports > MAX_IMPORTS {
            let message = format!("a model may have {MAX_IMPORTS} imports, nested at most {MAX_IMPORT_DEPTH} deep");
            return Err(fail(message).help("a file may be importing itself").into());
        }
        let source = self.resolver.resolve(&format!("{path}.uvl")).and_then(|input| input.text());
        let source = source.map_err(|error| fail(error.to_string()))?;
        let place = Place {
            prefix: format!("{}{alias}.", file.place.prefix),
            folder: path[..path.rfind('/').map_or(0, |slash| slash + 1)].into(),
            group,
            span: Some(file.place.span_for(span.clone())),
            depth: file.place.depth + 1,
        };
        let root = self.read(&source, &place).map_err(Fault::Imported)?;
        if self.model.name_of(root) != format!("{}{name}", file.place.prefix) {
            let help = format!("that is {}", quoted(&self.model.name_of(root)[file.place.prefix.len()..]));
            return Err(fail("only the root of an imported model can stand in the tree".into()).help(help).into());
        }
        Ok(root)
    }
}

fn section(cursor: &mut Cursor) -> Result<Node, Diagnostic> {
    match SECTIONS.into_iter().find(|section| cursor.take_keyword(section)) {
        Some("namespace") => {
            while cursor.advance() != Token::End {}
            Ok(Node::Leaf)
        }
        Some(section) => Ok(Node::Section(section)),
        None => {
            Err(cursor.unexpected("`features`, `constraints` or another heading").help("indent it under its heading"))
        }
    }
}

fn group_kind(cursor: &mut Cursor) -> Result<GroupKind, Diagnostic> {
    if let Some((_, kind)) = GroupKind::NAMED.into_iter().find(|(name, _)| cursor.take_keyword(name)) {
        return Ok(kind);
    }
    if !cursor.take("[") {
        let help = "under a feature come `mandatory`, `optional`, `or`, `alternative` or a size such as `[1..2]`";
        return Err(cursor.unexpected("a group").help(help));
    }
    let number = |cursor: &mut Cursor| {
        let Token::Number(digits) = cursor.peek() else { return Err(cursor.unexpected("a whole number")) };
        cursor.advance();
        Ok(whole_number(digits).expect("the token has only digits"))
    };
    let least = number(cursor)?;
    let most = match cursor.take("..") {
        true if cursor.take("*") => usize::MAX,
        true => number(cursor)?,
        false => least,
    };
    cursor.expect("]")?;
    Ok(GroupKind::Between(least, most))
}
