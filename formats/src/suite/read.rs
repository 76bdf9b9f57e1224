//! Reading a suite, from any kind of file.

use std::path::Path;

use tway_algorithms::{Model, Suite};

use super::header::{Header, check_header, line_at, locate};
use super::rows::{Rows, value};
use super::table;
use crate::format::Format;
use crate::names::{Names, only};
use crate::pict::Syntax;
use crate::rules::MAX_ERRORS;
use crate::source::{name_of, quoted, read_bytes};
use crate::{Diagnostic, Error, Source, acts, workbook};
use tway_algorithms::classes::ConcreteValues;

/// Reads delimited text, JSON, an xlsx workbook or an ACTS test set. `-` is standard input.
pub fn read(path: &Path, model: &Model) -> Result<Suite, Error> {
    Ok(Sheet::read(path, model)?.suite)
}

/// Like [`read`], with each row's aliases and members of classes.
pub fn read_with_texts(path: &Path, model: &Model) -> Result<(Suite, Vec<ConcreteValues>), Error> {
    Sheet::read(path, model).map(|sheet| (sheet.suite, sheet.texts))
}

pub fn parse(source: Source, model: &Model) -> Result<Suite, Error> {
    Ok(Sheet::parse(source, &Names::new(model))?.suite)
}

/// A suite that was made for the model as it once was. The cells of a column that it lacks are free.
pub struct Earlier {
    pub suite: Suite,
    /// The rows that have a value which the model now lacks. That cell is free.
    pub outdated: Vec<usize>,
    pub texts: Vec<ConcreteValues>,
    pub warnings: Vec<String>,
}

/// A lenient reading takes what it can from any text, as PICT does with seed rows.
pub fn read_earlier(path: &Path, model: &Model, syntax: Syntax) -> Result<Earlier, Error> {
    let names = Names::with_syntax(model, syntax);
    let source = table_in(path, &names)?;
    let header = match Header::of(&source, &names) {
        Err(missing) if syntax.is_lenient => {
            return Ok(Earlier {
                suite: Suite::new(model.parameters.len()),
                outdated: Vec::new(),
                texts: Vec::new(),
                warnings: source.warnings(&[missing]),
            });
        }
        header => header.map_err(|missing| source.error(missing))?,
    };
    let mut doubts = Vec::new();
    if syntax.is_lenient {
        let unknown = header
            .record
            .iter()
            .enumerate()
            .filter(|&(field, name)| header.columns[field].is_none() && !name.starts_with('$'));
        let doubt = |(field, name)| {
            Diagnostic::new(
                locate(&source, &header.record, Some(field)),
                format!("there is no parameter {}", quoted(name)),
            )
        };
        doubts.extend(unknown.take(MAX_ERRORS).map(doubt));
    } else {
        check_header(&source, &header, &names).map_err(|diagnostic| source.error(diagnostic))?;
    }
    let Rows { suite, texts, outdated, mut unknown, .. } =
        header.rows(&source, &names).map_err(|diagnostic| source.error(diagnostic))?;
    doubts.append(&mut unknown);
    Ok(Earlier { suite, texts, outdated, warnings: source.warnings(&doubts) })
}

/// The file, or the one sheet of a workbook that has the model's parameters.
fn table_in(path: &Path, names: &Names) -> Result<Source, Error> {
    let (name, bytes) = (name_of(path), read_bytes(path)?);
    if !workbook::is_workbook(&bytes) {
        return as_table(Source::decode(name, &bytes)?);
    }
    let sheets = workbook::sheets(&name, &bytes)?;
    let examine = |sheet| {
        let shown = workbook::Worksheet::as_shown(sheet);
        (sheet, Header::find(&shown, names), shown)
    };
    let examined: Vec<_> = sheets.iter().map(examine).collect();
    let named = |header: &Option<Header>| header.as_ref().map_or(0, Header::named);
    let most = examined.iter().map(|(_, header, _)| named(header)).max();
    let best = only(examined.into_iter().filter(|(_, header, _)| Some(named(header)) == most));
    let several =
        || Error::Unusable { path: name, message: "exactly one sheet must have the model's parameters".into() };
    let (sheet, header, shown) = best.ok_or_else(several)?;
    let Some(header) = header.filter(|_| sheet.has_number_formats()) else { return Ok(shown) };
    // A cell that shows 19% stands for the value `19%` if the model has that, and otherwise for 0.19.
    Ok(sheet.as_text(|field, text| {
        header.columns.get(field).copied().flatten().is_none_or(|column| value(names, column, text).is_some())
    }))
}

fn as_table(source: Source) -> Result<Source, Error> {
    let opening = source.text.trim_start().strip_prefix('[').map(str::trim_start);
    match Format::of_acts(&source) {
        Some(Format::ActsXml) => acts::xml::test_set(source),
        Some(_) => acts::test_set(source),
        None if opening.is_some_and(|rest| rest.starts_with(['{', '[', ']'])) => table::from_json(&source),
        None => Ok(source),
    }
}

/// A heading and its cells.
pub type Column = (String, Vec<String>);

/// A suite, with the columns of its file that are not parameters.
pub struct Sheet {
    pub suite: Suite,
    pub others: Vec<Column>,
    pub source: Source,
    pub texts: Vec<ConcreteValues>,
    /// Where each row starts in the source.
    starts: Vec<usize>,
}

impl Sheet {
    pub fn read(path: &Path, model: &Model) -> Result<Self, Error> {
        let names = Names::new(model);
        Self::of_table(table_in(path, &names)?, &names)
    }

    pub fn parse(source: Source, names: &Names) -> Result<Self, Error> {
        Self::of_table(as_table(source)?, names)
    }

    fn of_table(source: Source, names: &Names) -> Result<Self, Error> {
        let read = || {
            let header = Header::of(&source, names)?;
            if let Some(absent) = check_header(&source, &header, names)? {
                let lacking = Diagnostic::new(
                    locate(&source, &header.record, None),
                    format!("the header lacks {}", quoted(absent)),
                );
                return Err(lacking.help("a suite has a column for each parameter; its cells may be left empty"));
            }
            let mut rows = header.rows(&source, names)?;
            if rows.unknown.is_empty() { Ok(rows) } else { Err(rows.unknown.remove(0)) }
        };
        let Rows { suite, texts, others, starts, .. } = read().map_err(|diagnostic| source.error(diagnostic))?;
        Ok(Self { suite, texts, others, source, starts })
    }

    /// An error that points at a row.
    pub fn error(&self, row: usize, message: String, help: &str) -> Error {
        self.source
            .error(Diagnostic::new(self.source.span_of(line_at(&self.source, self.starts[row])), message).help(help))
    }
}
