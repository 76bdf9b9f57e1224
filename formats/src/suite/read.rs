//! Reading a suite, from any kind of file.

use tway_algorithms::classes::ConcreteValues;
use tway_algorithms::{Model, Suite};

use super::header::Header;
use super::rows::{Rows, value};
use super::{Column, json, samples};
use crate::delimited::{line_at, locate, start_of};
use crate::format::Format;
use crate::input::Input;
use crate::names::Syntax;
use crate::names::{Names, only};
use crate::rules::MAX_ERRORS;
use crate::source::quoted;
use crate::{Diagnostic, Error, Source, acts, workbook};

/// Renames are looked for among this many columns, parameters and cells.
const MAX_COMPARED: usize = 100;

/// Reads just the rows of a text.
pub fn parse(source: Source, model: &Model) -> Result<Suite, Error> {
    Ok(Reader::new(model).parse(source)?.suite)
}

/// Reads suites of one model.
pub struct Reader<'a> {
    model: &'a Model,
    syntax: Syntax,
    renames: &'a [(String, String)],
    allows_changes: bool,
}

/// A suite, with all else that its file says.
pub struct Sheet {
    /// The rows, as numbers of the model's values.
    pub suite: Suite,
    /// For each row, its aliases and members of classes.
    pub texts: Vec<ConcreteValues>,
    /// The columns that are not parameters.
    pub others: Vec<Column>,
    /// The rows that have a value which the model lacks. That cell is free.
    pub outdated: Vec<usize>,
    /// The parameters that have no column. Their cells are free.
    pub absent: Vec<String>,
    /// Doubts about the text, each ready to print.
    pub warnings: Vec<String>,
    /// The table as text, which errors about its rows point into.
    pub source: Source,
    /// Where each row starts in the source.
    starts: Vec<usize>,
    /// Where the header starts.
    header_start: usize,
}

impl<'a> Reader<'a> {
    /// Makes a reader that uses the default syntax, and refuses a suite that does not fit the model.
    pub fn new(model: &'a Model) -> Self {
        Self { model, syntax: Syntax::default(), renames: &[], allows_changes: false }
    }

    /// Reads names under this syntax. A lenient one takes what it can from any text, as PICT does with seed rows.
    pub fn with_syntax(self, syntax: Syntax) -> Self {
        Self { syntax, ..self }
    }

    /// Also accepts old names. Each pair is the name that files have for a parameter or a value, and then the model's.
    pub fn with_renames(self, renames: &'a [(String, String)]) -> Self {
        Self { renames, ..self }
    }

    /// Accepts a suite that was made for the model as it once was, with other parameters or values.
    pub fn allowing_changes(self) -> Self {
        Self { allows_changes: true, ..self }
    }

    /// Reads delimited text, JSON, an xlsx workbook or an ACTS test set.
    pub fn read(&self, input: &Input) -> Result<Sheet, Error> {
        let names = self.names();
        self.sheet(table_in(input, &names)?, &names)
    }

    /// Reads a suite that is already text: delimited text, JSON or an ACTS test set.
    pub fn parse(&self, source: Source) -> Result<Sheet, Error> {
        let names = self.names();
        self.sheet(as_table(source, &names)?, &names)
    }

    fn names(&self) -> Names<'a> {
        Names::with_syntax(self.model, self.syntax).with_renames(self.renames)
    }

    fn sheet(&self, source: Source, names: &Names) -> Result<Sheet, Error> {
        let header = match Header::of(&source, names) {
            Ok(header) => header,
            Err(missing) if self.syntax.is_lenient => {
                let rows = Rows::none(self.model.parameters.len());
                return Ok(Sheet::new(rows, Vec::new(), source.warnings(&[missing]), source));
            }
            Err(missing) => return Err(source.error(missing)),
        };
        let (rows, doubts) = self.rows(&source, &header, names).map_err(|diagnostic| source.error(diagnostic))?;
        let absent = header.absent(names).map(|column| names.parameters[column].name.clone()).collect();
        let sheet = Sheet::new(rows, absent, source.warnings(&doubts), source);
        Ok(Sheet { header_start: start_of(&header.record), ..sheet })
    }

    /// The rows, and what is doubtful about them.
    fn rows(&self, source: &Source, header: &Header, names: &Names) -> Result<(Rows, Vec<Diagnostic>), Diagnostic> {
        if self.syntax.is_lenient {
            let unknown = header.other_fields().filter(|&field| !header.record[field].starts_with('$'));
            let doubt = |field: usize| {
                header.fault(source, field, format!("there is no parameter {}", quoted(&header.record[field])))
            };
            let mut rows = header.rows(source, names)?;
            let doubts = unknown.take(MAX_ERRORS).map(doubt).chain(rows.unknown.drain(..)).collect();
            return Ok((rows, doubts));
        }
        header.refuse_repeat(source)?;
        // Where parameters may be new, `ID` is no misspelling of `IP`. There the cells tell.
        if !self.allows_changes {
            header.refuse_misspelling(source, names)?;
        }
        let mut rows = header.rows(source, names)?;
        self.refuse_unstated_rename(source, header, names, &rows)?;
        if self.allows_changes {
            let doubts = std::mem::take(&mut rows.unknown);
            return Ok((rows, doubts));
        }
        // Samples of a product line often leave out the features that need no coverage.
        if let Some(column) = header.absent(names).find(|&column| names.parameters[column].strength != Some(0)) {
            let message = format!("the header lacks {}", quoted(&names.parameters[column].name));
            let help = "a suite has a column for each parameter; its cells may be left empty";
            return Err(Diagnostic::new(locate(source, &header.record, None), message).help(help));
        }
        if rows.unknown.is_empty() { Ok((rows, Vec::new())) } else { Err(rows.unknown.remove(0)) }
    }

    /// A column that holds the values of a parameter which has none may be that parameter, or the user's own.
    fn refuse_unstated_rename(
        &self,
        source: &Source,
        header: &Header,
        names: &Names,
        rows: &Rows,
    ) -> Result<(), Diagnostic> {
        let is_result = |heading: &str| {
            heading.starts_with('$') || self.model.outputs.iter().any(|name| name.eq_ignore_ascii_case(heading))
        };
        let others = header.other_fields().zip(&rows.others).filter(|(_, other)| !is_result(&other.heading));
        for (field, other) in others.take(MAX_COMPARED) {
            let cells = || other.cells.iter().filter(|cell| !cell.is_empty()).take(MAX_COMPARED);
            let holds_values = |&column: &usize| {
                2 * cells().filter(|cell| value(names, column, cell).is_some()).count() > cells().count()
            };
            let needed = header.absent(names).filter(|&column| names.parameters[column].strength != Some(0));
            if let Some(column) = needed.take(MAX_COMPARED).find(holds_values) {
                let old = &other.heading;
                let new = &names.parameters[column].name;
                let message = format!("{} is no parameter, and {} has no column", quoted(old), quoted(new));
                let help = format!(
                    "if it was renamed, say so with --rename '{old}={new}'; otherwise add an empty column {}",
                    quoted(new)
                );
                return Err(header.fault(source, field, message).help(help));
            }
        }
        Ok(())
    }
}

/// The file, or the one sheet of a workbook that has the model's parameters.
fn table_in(input: &Input, names: &Names) -> Result<Source, Error> {
    if !input.is_workbook() {
        return as_table(input.text()?, names);
    }
    let sheets = workbook::sheets(&input.name, &input.bytes)?;
    let examine = |sheet| {
        let shown = workbook::Worksheet::as_shown(sheet);
        (sheet, Header::find(&shown, names), shown)
    };
    let examined: Vec<_> = sheets.iter().map(examine).collect();
    let named = |header: &Option<Header>| header.as_ref().map_or(0, Header::named);
    let most = examined.iter().map(|(_, header, _)| named(header)).max();
    let best = only(examined.into_iter().filter(|(_, header, _)| Some(named(header)) == most));
    let several = || Error::Unusable {
        path: input.name.clone(),
        message: "exactly one sheet must have the model's parameters".into(),
    };
    let (sheet, header, shown) = best.ok_or_else(several)?;
    let Some(header) = header.filter(|_| sheet.has_number_formats()) else { return Ok(shown) };
    // A cell that shows 19% stands for the value `19%` if the model has that, and otherwise for 0.19.
    Ok(sheet.as_text(|field, text| {
        header.columns.get(field).copied().flatten().is_none_or(|column| value(names, column, text).is_some())
    }))
}

fn as_table(source: Source, names: &Names) -> Result<Source, Error> {
    if let Some(table) = samples::as_table(&source, names)? {
        return Ok(table);
    }
    let opening = source.text.trim_start().strip_prefix('[').map(str::trim_start);
    match Format::of_acts(&source) {
        Some(Format::ActsXml) => acts::xml::test_set(source),
        Some(_) => acts::test_set(source),
        None if opening.is_some_and(|rest| rest.starts_with(['{', '[', ']'])) => json::from_json(&source, names),
        None => Ok(source),
    }
}

impl Sheet {
    fn new(rows: Rows, absent: Vec<String>, warnings: Vec<String>, source: Source) -> Self {
        let Rows { suite, texts, others, starts, outdated, .. } = rows;
        Self { suite, texts, others, outdated, absent, warnings, source, starts, header_start: 0 }
    }

    /// The lines above the header.
    pub(crate) fn titles(&self) -> impl Iterator<Item = &str> {
        self.source.text[..self.header_start].lines()
    }

    /// An error that points at a row.
    pub fn error(&self, row: usize, message: String, help: &str) -> Error {
        self.source
            .error(Diagnostic::new(self.source.span_of(line_at(&self.source, self.starts[row])), message).help(help))
    }
}
