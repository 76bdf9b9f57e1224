//! Samples of a product line as its tools keep them. Reading turns each into delimited text, so that one reader serves all.

use std::io::{self, Write};

use crate::delimited::push_line;
use crate::names::Names;
use crate::text_table::{FREE_TEXT, TextTable};
use crate::{Diagnostic, Error, Source};

/// The heading of the first column in FeatureIDE's and FeatJAR's tables.
const NUMBER_HEADING: &str = "Configuration";

/// The part of Sammy's output that holds its sample: for each row, the truth of each variable.
#[derive(serde::Deserialize)]
struct Solution {
    best_solution: Vec<Vec<bool>>,
}

/// The value of a feature that a word stands for.
pub(super) fn value_of_word(word: &str) -> Option<u16> {
    let is_among = |words: [&str; 2]| words.iter().any(|known| known.eq_ignore_ascii_case(word.trim()));
    is_among(["true", "+"]).then_some(1).or(is_among(["false", "-"]).then_some(0))
}

/// The text as a table, if the model has only features and the text is a sample in one of these forms.
pub(super) fn as_table(source: &Source, names: &Names) -> Result<Option<Source>, Error> {
    let lines = || source.text.lines().map(str::trim).filter(|line| !line.is_empty());
    let Some(first) = lines().next().filter(|_| names.parameters.iter().all(|parameter| parameter.is_feature())) else {
        return Ok(None);
    };
    // Where FeatJAR writes signs, its 0 is a feature that is left open.
    let has_signs = |line: &str| line.split(';').any(|cell| cell == "+" || cell == "-");
    if first.starts_with(&format!("{NUMBER_HEADING};")) && lines().any(has_signs) {
        let cells = |line: &str| Vec::from_iter(line.split(';').enumerate().map(open_as_free)).join(";");
        let text = source.text.lines().map(|line| if has_signs(line) { cells(line) } else { line.into() });
        return Ok(Some(Source { name: source.name.clone(), text: Vec::from_iter(text).join("\n") }));
    }
    let width = names.parameters.len();
    let is_numbers = |line: &str| line.split_whitespace().all(|word| word.parse::<i64>().is_ok());
    let is_bits = |line: &str| {
        line.split_whitespace().count() == width && line.split_whitespace().all(|word| word == "0" || word == "1")
    };
    // Features may have numbers for names.
    let is_header = first.split_whitespace().all(|word| names.column_headed(word).is_some());
    let rows: Vec<Vec<&str>> = if first.starts_with('{') {
        let Ok(Solution { best_solution }) = serde_json::from_str(&source.text) else { return Ok(None) };
        best_solution
            .into_iter()
            .map(|row| row.into_iter().map(|is_in| if is_in { "1" } else { "0" }).collect())
            .collect()
    } else if !lines().all(is_numbers) || is_header && lines().skip(1).all(is_bits) {
        return Ok(None);
    } else if lines().all(is_bits) {
        lines().map(|line| line.split_whitespace().collect()).collect()
    } else {
        lines().map(|line| row_of_literals(source, line, width)).collect::<Result<_, _>>()?
    };
    let mut text = String::new();
    push_line(&mut text, names.parameters.iter().map(|parameter| &parameter.name));
    for row in rows {
        text.push('\n');
        text += &row.join(",");
    }
    Ok(Some(Source { name: format!("{}, as a table", source.name), text }))
}

fn open_as_free((place, cell): (usize, &str)) -> &str {
    if place > 0 && cell == "0" { FREE_TEXT } else { cell }
}

/// Reads a line such as `1 -2 3`, which may end in 0. A variable that it lacks is free.
fn row_of_literals(source: &Source, line: &str, width: usize) -> Result<Vec<&'static str>, Error> {
    let mut row = vec![FREE_TEXT; width];
    for word in line.strip_suffix(" 0").unwrap_or(line).split_whitespace() {
        let variable = word.trim_start_matches(['-', '+']).parse::<usize>().unwrap_or(0);
        let Some(cell) = row.get_mut(variable.wrapping_sub(1)).filter(|cell| **cell == FREE_TEXT) else {
            let message = format!("expected each variable from 1 to {width} at most once");
            let help =
                format!("a line without a header holds literals, as in `1 -2 3`, or else {width} zeros and ones");
            return Err(source.error(Diagnostic::new(source.span_of(word), message).help(help)));
        };
        *cell = if word.starts_with('-') { "0" } else { "1" };
    }
    Ok(row)
}

/// For each row, whether it has each feature, or `None` where that is free. A user's own columns are not among them.
fn selections(table: &TextTable) -> impl Iterator<Item = impl Iterator<Item = Option<bool>>> {
    let selection = |place: usize| (place < 2).then_some(place == 1);
    (0..table.len()).map(move |row| table.features().map(move |column| selection(column.cells.place(row))))
}

/// Writes a line of DIMACS literals for each row.
pub(super) fn write_literals(out: &mut dyn Write, table: &TextTable) -> io::Result<()> {
    for row in selections(table) {
        let literal =
            |(variable, is_in): (i64, Option<bool>)| Some((if is_in? { variable } else { -variable }).to_string());
        writeln!(out, "{}", Vec::from_iter((1..).zip(row).filter_map(literal)).join(" "))?;
    }
    Ok(())
}

/// Writes FeatureIDE's list of configurations.
pub(super) fn write_configurations(out: &mut dyn Write, table: &TextTable) -> io::Result<()> {
    let mut writer = csv::WriterBuilder::new().delimiter(b';').from_writer(out);
    writer
        .write_record(std::iter::once(NUMBER_HEADING).chain(table.features().map(|column| column.heading.as_str())))?;
    for (number, row) in selections(table).enumerate() {
        writer.write_field(number.to_string())?;
        writer.write_record(row.map(|is_in| is_in.map_or(FREE_TEXT, |is_in| if is_in { "1" } else { "0" })))?;
    }
    writer.flush()
}
