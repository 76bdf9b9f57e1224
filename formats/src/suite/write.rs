//! Writing a suite in the model's own names. A free cell is written as `*`.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

use rust_xlsxwriter::{Workbook, XlsxError};
use tway_algorithms::{Model, Suite};

use super::spelling::spelled;
use crate::pict::{Options, Syntax};
use tway_algorithms::classes::ConcreteValues;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Tsv,
    Csv,
    Json,
    Xlsx,
}

impl Format {
    pub const NAMES: [&str; 4] = ["tsv", "csv", "json", "xlsx"];

    pub fn named(name: &str) -> Option<Self> {
        let index = Self::NAMES.iter().position(|known| known.eq_ignore_ascii_case(name))?;
        Some([Self::Tsv, Self::Csv, Self::Json, Self::Xlsx][index])
    }

    pub fn of_path(path: &Path) -> Option<Self> {
        Self::named(path.extension()?.to_str()?)
    }
}

pub fn write(out: &mut dyn Write, model: &Model, suite: &Suite, format: Format) -> io::Result<()> {
    write_keeping(out, model, suite, &[], format)
}

/// The first rows have these aliases and members of classes.
pub fn write_keeping(
    out: &mut dyn Write,
    model: &Model,
    suite: &Suite,
    texts: &[ConcreteValues],
    format: Format,
) -> io::Result<()> {
    let (model, suite) = spelled(model, suite, texts, Syntax::default().negative).map_err(io::Error::other)?;
    write_spelled(out, &model, &suite, format)
}

/// PICT's own table, or its JSON: for each row, a list of keys and values.
pub fn write_as_pict(out: &mut dyn Write, model: &Model, suite: &Suite, options: &Options) -> io::Result<()> {
    let (model, suite) = spelled(model, suite, &[], options.syntax.negative).map_err(io::Error::other)?;
    if !options.is_json {
        return write_spelled(out, &model, &suite, Format::Tsv);
    }
    json(out, &model, &suite, ["\n  [", ",", "\n  ]"], |key, value| {
        format!("\n    {{\n      \"key\": {key},\n      \"value\": {value}\n    }}")
    })
}

fn write_spelled(out: &mut dyn Write, model: &Model, suite: &Suite, format: Format) -> io::Result<()> {
    match format {
        // Like PICT, tab-separated output takes quotes literally, unless some name has to be quoted.
        Format::Tsv if !has_breaks(model) => delimited(out, model, suite, '\t', &[]),
        Format::Tsv => delimited(out, model, suite, '\t', &['\t', '\n', '\r', '"']),
        Format::Csv => delimited(out, model, suite, ',', &[',', '\n', '\r', '"']),
        Format::Json => json(out, model, suite, ["\n  {", ", ", "}"], |key, value| format!("{key}: {value}")),
        Format::Xlsx => out.write_all(&workbook(model, suite).map_err(io::Error::other)?),
    }
}

fn has_breaks(model: &Model) -> bool {
    model.parameters.iter().any(|one| {
        one.name.contains(['\t', '\n', '\r']) || one.values.iter().any(|value| value.name.contains(['\t', '\n', '\r']))
    })
}

/// Spells each cell once, then copies the spellings row by row.
fn write_rows(
    out: &mut dyn Write,
    model: &Model,
    suite: &Suite,
    between: &str,
    spell: impl Fn(usize, &str) -> String,
) -> io::Result<()> {
    let spellings = model.parameters.iter().enumerate().map(|(column, parameter)| {
        parameter.values.iter().map(|value| value.name.as_str()).chain(["*"]).map(|name| spell(column, name)).collect()
    });
    let (spellings, mut line): (Vec<Vec<String>>, _) = (spellings.collect(), Vec::new());
    for row in suite.rows() {
        for (names, &value) in spellings.iter().zip(row) {
            line.extend_from_slice(names[usize::from(value).min(names.len() - 1)].as_bytes());
        }
        out.write_all(&line)?;
        line.clear();
        line.extend_from_slice(between.as_bytes());
    }
    Ok(())
}

fn delimited(out: &mut dyn Write, model: &Model, suite: &Suite, separator: char, special: &[char]) -> io::Result<()> {
    let columns = model.parameters.len();
    let spell = |column: usize, name: &str| {
        let needs_quotes = name.contains(special) || name.is_empty() && columns == 1;
        let field = if needs_quotes { Cow::from(format!("\"{}\"", name.replace('"', "\"\""))) } else { name.into() };
        format!("{field}{}", if column + 1 == columns { '\n' } else { separator })
    };
    let header: String = model.parameters.iter().enumerate().map(|(column, p)| spell(column, &p.name)).collect();
    out.write_all(header.as_bytes())?;
    write_rows(out, model, suite, "", spell)
}

/// A list of rows. `punctuation` goes before, between and after a row's cells.
fn json(
    out: &mut dyn Write,
    model: &Model,
    suite: &Suite,
    punctuation: [&str; 3],
    cell: fn(serde_json::Value, serde_json::Value) -> String,
) -> io::Result<()> {
    let [open, between, close] = punctuation;
    out.write_all(b"[")?;
    write_rows(out, model, suite, ",", |column, name| {
        let (before, after) =
            (if column == 0 { open } else { between }, if column + 1 == suite.columns() { close } else { "" });
        format!("{before}{}{after}", cell(model.parameters[column].name.as_str().into(), name.into()))
    })?;
    out.write_all(b"\n]\n")
}

/// Every cell is a string, so that `007` and `=A1` stay as they are.
fn workbook(model: &Model, suite: &Suite) -> Result<Vec<u8>, XlsxError> {
    let mut workbook = Workbook::new();
    // A fixed date keeps the bytes the same from run to run.
    let created = rust_xlsxwriter::ExcelDateTime::from_ymd(2000, 1, 1)?;
    workbook.set_properties(&rust_xlsxwriter::DocProperties::new().set_creation_datetime(&created));
    let sheet = workbook.add_worksheet().set_freeze_panes(1, 0)?;
    let heading = rust_xlsxwriter::Format::new().set_bold();
    let columns = || {
        model
            .parameters
            .iter()
            .enumerate()
            .map(|(column, parameter)| (u16::try_from(column).unwrap_or(u16::MAX), parameter))
    };
    for (column, parameter) in columns() {
        let names = parameter.values.iter().map(|value| &value.name).chain([&parameter.name]);
        sheet.set_column_width(
            column,
            names.map(|name| name.chars().count().min(60) as f64 + 2.0).fold(0.0, f64::max),
        )?;
        sheet.write_string_with_format(0, column, &parameter.name, &heading)?;
    }
    for (number, row) in (1..).zip(suite.rows()) {
        for ((column, parameter), &value) in columns().zip(row) {
            sheet.write_string(
                number,
                column,
                parameter.values.get(usize::from(value)).map_or("*", |value| &value.name),
            )?;
        }
    }
    workbook.save_to_buffer()
}
