//! The rows below a suite's header, as the numbers of values.

use csv::StringRecord;
use tway_algorithms::{FREE, Parameter, Suite, Value};

use super::Column;
use super::header::Header;
use crate::asides;
use crate::delimited::{Dialect, locate, start_of};
use crate::names::{Names, number, only};
use crate::rules::MAX_ERRORS;
use crate::{Diagnostic, Source};
use tway_algorithms::classes::{Class, ConcreteValues};

pub(super) struct Rows {
    pub suite: Suite,
    pub texts: Vec<ConcreteValues>,
    pub others: Vec<Column>,
    pub starts: Vec<usize>,
    /// The rows with a value that the model lacks, and the first few such values.
    pub outdated: Vec<usize>,
    pub unknown: Vec<Diagnostic>,
}

impl Rows {
    pub fn none(width: usize) -> Self {
        Self {
            suite: Suite::new(width),
            texts: Vec::new(),
            others: Vec::new(),
            starts: Vec::new(),
            outdated: Vec::new(),
            unknown: Vec::new(),
        }
    }
}

impl Header {
    /// The header of tab-separated text may not show that its cells are quoted.
    pub fn rows(&self, source: &Source, names: &Names) -> Result<Rows, Diagnostic> {
        let faults = |rows: &Result<Rows, _>| rows.as_ref().map_or(usize::MAX, |rows| rows.outdated.len());
        let plain = parse_rows(source, self, self.dialect, names);
        // Any text is of some class, so a wrong reading of one shows no fault.
        let is_text = |parameter: &Parameter| matches!(parameter.values[0].class.as_deref(), Some(Class::Text { .. }));
        if self.dialect.quoting || faults(&plain) == 0 && !names.parameters.iter().any(is_text) {
            return plain;
        }
        let quoted = parse_rows(source, self, Dialect { quoting: true, ..self.dialect }, names);
        if faults(&plain) < faults(&quoted) { plain } else { quoted }
    }
}

fn parse_rows(source: &Source, header: &Header, dialect: Dialect, names: &Names) -> Result<Rows, Diagnostic> {
    let width = names.parameters.len();
    let mut cells = Vec::new();
    let mut texts = Vec::new();
    let needed = header.columns.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
    let other_fields: Vec<usize> = header.other_fields().collect();
    let first_parameter = header.columns.iter().position(Option::is_some).unwrap_or(0);
    let other = |&field: &usize| Column {
        heading: header.record[field].trim().into(),
        cells: Vec::new(),
        is_leading: field < first_parameter,
    };
    let mut others: Vec<Column> = other_fields.iter().map(other).collect();
    let mut starts = Vec::new();
    let mut outdated = Vec::new();
    let mut strays = Vec::new();
    let mut reader = dialect.records(&source.text);
    let mut record = StringRecord::new();
    while reader.read_record(&mut record).map_err(|error| Diagnostic::new(0..0, error.to_string()))? {
        // A table that was pasted from Markdown ends in a fence.
        let is_fence = record.len() == 1 && header.columns.len() > 1 && record[0].trim() == "```";
        if is_fence || start_of(&record) <= start_of(&header.record) {
            continue;
        }
        let row = cells.len();
        cells.resize(row + width, FREE);
        let mut unknown = None;
        let mut named = ConcreteValues::new();
        for (field, (text, column)) in record.iter().zip(&header.columns).enumerate() {
            let Some(column) = *column else { continue };
            match value(names, column, text) {
                Some((value, concrete)) => {
                    cells[row + column] = value;
                    named.extend(concrete.map(|concrete| (column, concrete)));
                }
                None => unknown = unknown.or(Some((field, column))),
            }
        }
        // A line with nothing under any parameter is empty, or a note beside the tests.
        let mut parameter_cells = record.iter().zip(&header.columns).filter(|(_, column)| column.is_some());
        let is_blank = parameter_cells.all(|(text, _)| text.trim().is_empty()) && cells[row..].contains(&FREE);
        // A test may well be named `Total`, so a row of the model's values must also add up.
        let is_labelled = header.columns[0].is_none() && asides::is_total_label(&record[0]);
        let is_total = is_labelled && (unknown.is_some() || record.len() < needed || adds_up(names, &cells));
        if is_blank || is_total || unknown.is_some() && record == header.record {
            cells.truncate(row);
        } else if !names.syntax.is_lenient
            && (record.len() < needed || record.iter().skip(header.columns.len()).any(|text| !text.trim().is_empty()))
        {
            let message = format!("this row has {} cells, and the header has {}", record.len(), header.columns.len());
            let help =
                "the file may be cut short, or a value may hold the separator; remove any line that is not a test";
            return Err(Diagnostic::new(locate(source, &record, None), message).help(help));
        } else {
            if let Some((field, column)) = unknown.filter(|_| strays.len() < MAX_ERRORS) {
                let (message, help) = names.unknown_value(column, &record[field]);
                strays.push(Diagnostic::new(locate(source, &record, Some(field)), message).help(help));
            }
            outdated.extend(unknown.map(|_| starts.len()));
            texts.push(named);
            starts.push(start_of(&record));
            for (column, &field) in others.iter_mut().zip(&other_fields) {
                column.cells.push(record.get(field).unwrap_or_default().trim().to_owned());
            }
        }
    }
    Ok(Rows { suite: Suite::from_cells(width, cells), texts, others, starts, outdated, unknown: strays })
}

/// Whether each cell of the last row is free, or is the count or the sum of those above it.
fn adds_up(names: &Names, cells: &[u16]) -> bool {
    let width = names.parameters.len();
    let (above, last) = cells.split_at(cells.len() - width);
    names.parameters.iter().enumerate().all(|(column, parameter)| {
        let amount = |value: u16| number(&parameter.values.get(usize::from(value))?.name);
        let sum: f64 = above.iter().skip(column).step_by(width).filter_map(|&value| amount(value)).sum();
        let is_total = |figure: f64| figure == (above.len() / width) as f64 || (figure - sum).abs() <= 1e-9 * sum.abs();
        // What stands for a class is not among the cells, so any number of one may be a total.
        let is_of_class = parameter.values[0].class.is_some();
        last[column] == FREE || is_of_class || amount(last[column]).is_some_and(is_total)
    })
}

/// A cell's value, and its own text if that is an alias or a member of a class.
pub(super) fn value(names: &Names, column: usize, text: &str) -> Option<(u16, Option<String>)> {
    let text = names.renamed_value(column, text);
    let values = &names.parameters[column].values;
    if values[0].class.is_some() {
        let bare = text.strip_prefix(names.syntax.negative).unwrap_or(text);
        // A decimal comma before three digits may be for thousands.
        let pointed =
            bare.split_once(',').filter(|parts| parts.1.len() != 3).map(|(whole, rest)| format!("{whole}.{rest}"));
        let member = |(number, value): (u16, &Value)| {
            let text = pointed.as_deref().filter(|_| value.span().is_some()).unwrap_or(if value.is_negative {
                bare
            } else {
                text
            });
            Some((number, Some(value.class.as_ref()?.member(text)?)))
        };
        let is_name = text == "*"
            || names
                .spellings(column)
                .find(text)
                .is_some_and(|value| values[value].span().is_none() && !text.trim().is_empty());
        if let Some(found) = (0..).zip(values).find_map(member).filter(|_| !is_name) {
            return Some(found);
        }
    }
    let Some(found) = named_value(names, column, text) else {
        let holders = (0..).zip(values).filter(|(_, value)| has_member(&value.name, text.trim()));
        return only(holders).map(|(value, _)| (value, Some(text.trim().into())));
    };
    let alias = values.get(usize::from(found)).filter(|value| !value.aliases.is_empty()).and_then(|value| {
        let text = names.syntax.fold(text.trim().trim_start_matches(names.syntax.negative));
        std::iter::once(&value.name).chain(&value.aliases).find(|name| names.syntax.fold(name) == text)
    });
    Some((found, alias.cloned()))
}

/// Whether a value is an interval such as `(*,17]` or a set such as `{1,55}`, as NIST's CCM has them, with this member.
fn has_member(name: &str, text: &str) -> bool {
    if let Some(list) = name.strip_circumfix('{', '}') {
        let is_same = |item: &str| item == text || number(item).is_some_and(|member| number(text) == Some(member));
        return list.split(',').map(str::trim).any(is_same);
    }
    let ends = name.strip_circumfix(['(', '['], [')', ']']).and_then(|inner| inner.split_once(','));
    let Some(((low, high), member)) = ends.zip(number(text)) else { return false };
    let end = |end: &str, unbounded: f64| if end.trim() == "*" { Some(unbounded) } else { number(end.trim()) };
    let is_above = |low: f64| low < member || low == member && name.starts_with('[');
    let is_below = |high: f64| member < high || member == high && name.ends_with(']');
    end(low, f64::NEG_INFINITY).is_some_and(is_above) && end(high, f64::INFINITY).is_some_and(is_below)
}

fn named_value(names: &Names, column: usize, text: &str) -> Option<u16> {
    let values = &names.parameters[column].values;
    // Most parameters have a few short values, and comparing them beats hashing.
    if let Some(value) = values.iter().take(8).position(|value| value.name == text && !value.is_negative) {
        return Some(value as u16);
    }
    if let Some(value) = names.spellings(column).find(text) {
        return Some(value as u16);
    }
    if matches!(text.trim(), "" | "*") {
        return Some(FREE);
    }
    if let Some(value) = super::samples::value_of_word(text).filter(|_| names.parameters[column].is_feature()) {
        return Some(value);
    }
    // A spreadsheet writes 1.0 as 1, 007 as 7, and perhaps 2.5 as 2,5. A mark before three digits may be for thousands.
    let text = text.trim();
    let equal_to = |text: String| {
        (0..)
            .zip(values)
            .filter(move |(_, value)| number(&text).is_some_and(|typed| number(&value.name) == Some(typed)))
    };
    let may_group = text.split([',', '.']).skip(1).any(|digits| digits.len() == 3);
    let is_ambiguous = may_group && (text.contains(',') || equal_to(text.replace('.', "")).next().is_some());
    only(equal_to(text.replace(',', "."))).filter(|_| !is_ambiguous).map(|(value, _)| value)
}
