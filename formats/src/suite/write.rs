//! Writing a table of text in each format.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

use serde_json::Value;

use super::samples;
use crate::text_table::{FREE_TEXT, TextColumn, TextTable};

/// Why a table cannot be written in a [format for samples](Format::is_for_samples).
pub const NO_SAMPLE: &str = "this format holds only parameters of the values 0 and 1, and no results or outcomes";

/// How a table is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Tab-separated text, as PICT writes it.
    Tsv,
    /// Comma-separated text.
    Csv,
    /// A list of objects, in which every cell is a string.
    Json,
    /// The same, with numbers and Booleans as such, and null for a free cell.
    TypedJson,
    /// A workbook, in which every cell is text.
    Xlsx,
    /// A product line's sample, as a line of DIMACS literals for each row.
    Literals,
    /// A product line's sample, as FeatureIDE's list of configurations.
    FeatureIde,
    /// A product line's sample, as Sammy and SampLNS list it: for each row, an object from features to Booleans.
    Sammy,
}

impl Format {
    /// Every format, with its name.
    pub const ALL: [(Self, &str); 8] = [
        (Self::Tsv, "tsv"),
        (Self::Csv, "csv"),
        (Self::Json, "json"),
        (Self::TypedJson, "typed-json"),
        (Self::Xlsx, "xlsx"),
        (Self::Literals, "literals"),
        (Self::FeatureIde, "featureide"),
        (Self::Sammy, "sammy"),
    ];

    /// Whether it holds only features, whose values are `0` and `1`, and no other column.
    pub fn is_for_samples(self) -> bool {
        matches!(self, Self::Literals | Self::FeatureIde | Self::Sammy)
    }

    /// The format of this name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|(_, known)| known.eq_ignore_ascii_case(name)).map(|(format, _)| format)
    }

    /// The format that a file's ending names.
    pub fn of_path(path: &Path) -> Option<Self> {
        Self::named(path.extension()?.to_str()?)
    }
}

/// Writes a table with its exact text.
pub fn write(out: &mut dyn Write, table: &TextTable, format: Format) -> io::Result<()> {
    let objects = ["\n  {", ", ", "}"];
    let member = |key: Value, value: Value| format!("{key}: {value}");
    match format {
        // Like PICT, tab-separated output takes quotes literally, unless some name has to be quoted.
        Format::Tsv if !has_breaks(table) => delimited(out, table, '\t', &[]),
        Format::Tsv => delimited(out, table, '\t', &['\t', '\n', '\r', '"']),
        Format::Csv => delimited(out, table, ',', &[',', '\n', '\r', '"']),
        Format::Json => json(out, table, strings, objects, member),
        Format::TypedJson => {
            json(out, table, |column| [column.typed_texts(), vec![Value::Null]].concat(), objects, member)
        }
        _ if format.is_for_samples() && !table.is_sample() => {
            Err(io::Error::new(io::ErrorKind::InvalidInput, NO_SAMPLE))
        }
        Format::Literals => samples::write_literals(out, table),
        Format::FeatureIde => samples::write_configurations(out, table),
        Format::Sammy => {
            let features = TextTable { columns: table.features().cloned().collect() };
            json(out, &features, |_| vec![false.into(), true.into(), Value::Null], objects, member)
        }
        Format::Xlsx => out.write_all(&crate::workbook::write(table)?),
    }
}

/// PICT's own JSON: for each row, a list of keys and values.
pub fn write_as_pict_json(out: &mut dyn Write, table: &TextTable) -> io::Result<()> {
    json(out, table, strings, ["\n  [", ",", "\n  ]"], |key, value| {
        format!("\n    {{\n      \"key\": {key},\n      \"value\": {value}\n    }}")
    })
}

/// A column's texts, and then that of a free cell.
fn texts(column: &TextColumn) -> impl Iterator<Item = &str> {
    column.texts.iter().map(String::as_str).chain([FREE_TEXT])
}

fn strings(column: &TextColumn) -> Vec<Value> {
    texts(column).map(Value::from).collect()
}

fn has_breaks(table: &TextTable) -> bool {
    table.headings().chain(table.columns.iter().flat_map(texts)).any(|text| text.contains(['\t', '\n', '\r']))
}

/// Copies the spellings row by row. Each column has one for each of its texts, and then one for a free cell.
fn write_rows(out: &mut dyn Write, table: &TextTable, spellings: &[Vec<String>], between_rows: &str) -> io::Result<()> {
    let mut line = Vec::new();
    for row in 0..table.len() {
        for (spellings, column) in spellings.iter().zip(&table.columns) {
            let place = column.cells.place(row).min(spellings.len() - 1);
            line.extend_from_slice(spellings[place].as_bytes());
        }
        out.write_all(&line)?;
        line.clear();
        line.extend_from_slice(between_rows.as_bytes());
    }
    Ok(())
}

fn delimited(out: &mut dyn Write, table: &TextTable, separator: char, special: &[char]) -> io::Result<()> {
    let width = table.columns.len();
    let spell = |place: usize, text: &str| {
        let needs_quotes = text.contains(special) || text.is_empty() && width == 1;
        let field = if needs_quotes { Cow::from(format!("\"{}\"", text.replace('"', "\"\""))) } else { text.into() };
        format!("{field}{}", if place + 1 == width { '\n' } else { separator })
    };
    let header: String = table.headings().enumerate().map(|(place, heading)| spell(place, heading)).collect();
    out.write_all(header.as_bytes())?;
    let spell_all = |(place, column)| texts(column).map(|text| spell(place, text)).collect();
    write_rows(out, table, &table.columns.iter().enumerate().map(spell_all).collect::<Vec<_>>(), "")
}

/// A list of rows. `punctuation` goes before, between and after a row's cells.
fn json(
    out: &mut dyn Write,
    table: &TextTable,
    values: fn(&TextColumn) -> Vec<Value>,
    punctuation: [&str; 3],
    member: fn(Value, Value) -> String,
) -> io::Result<()> {
    let [open, between, close] = punctuation;
    let spell_all = |(place, column): (usize, &TextColumn)| {
        let before = if place == 0 { open } else { between };
        let after = if place + 1 == table.columns.len() { close } else { "" };
        let spell = |value| format!("{before}{}{after}", member(column.heading.as_str().into(), value));
        values(column).into_iter().map(spell).collect()
    };
    out.write_all(b"[")?;
    write_rows(out, table, &table.columns.iter().enumerate().map(spell_all).collect::<Vec<_>>(), ",")?;
    out.write_all(b"\n]\n")
}
