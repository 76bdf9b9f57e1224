//! A model as a table: a parameter's name heads each column, and its values lie below. Cells are taken as they stand.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use csv::StringRecord;
use tway_algorithms::{Model, Value};

use crate::declarations::Declarations;
use crate::names::number;
use crate::shape::Budget;
use crate::source::quoted;
use crate::suite::{Dialect, locate};
use crate::{Diagnostic, Error, LoadedModel, Source, design};

/// The separator is chosen, and the header looked for, among this many first rows.
const SAMPLE: usize = 200;

fn filled(record: &StringRecord) -> usize {
    record.iter().filter(|cell| !cell.trim().is_empty()).count()
}

/// Those that are neither empty nor the fence of a pasted block.
pub(crate) fn records(source: &Source, separator: u8) -> impl Iterator<Item = StringRecord> {
    Dialect { separator, quoting: true }
        .records(&source.text)
        .into_records()
        .flatten()
        .filter(|record| filled(record) > 0 && !record[0].starts_with("```"))
}

/// The one that splits most rows into equally many cells.
pub(crate) fn separator(source: &Source) -> u8 {
    let evenness = |&separator: &u8| {
        let mut rows = BTreeMap::new();
        records(source, separator)
            .take(SAMPLE)
            .filter(|record| record.len() > 1)
            .for_each(|record| *rows.entry(record.len()).or_insert(0) += 1);
        Reverse(rows.into_iter().map(|(cells, rows)| (rows, cells)).max())
    };
    [b'\t', b';', b',', b'|']
        .into_iter()
        .filter(|&separator| separator != b'|' || !source.text.contains(['\t', ';', ',']))
        .min_by_key(evenness)
        .unwrap_or(b',')
}

/// A table can be read in more than one way, so a note says which parameters it gave.
pub(crate) fn parse(source: Source) -> Result<LoadedModel, Error> {
    if design::decision::is_meant(&source) {
        return design::parse_table(source);
    }
    let hint = "a table of transitions is for `tway machine`, or for `[machine]` in a TOML model";
    let hint = design::is_machine(&source).then_some(hint);
    let model = read(&source)
        .map_err(|found| source.error(Diagnostic { help: hint.map(Into::into).or(found.help), ..found }))?;
    let names: Vec<String> = model.parameters.iter().take(5).map(|parameter| quoted(&parameter.name)).collect();
    let more = if names.len() < model.parameters.len() { ", …" } else { "" };
    let note = format!("note: {} is read with a parameter a column: {}{more}", source.name, names.join(", "));
    Ok(LoadedModel {
        warnings: [note].into_iter().chain(hint.map(|hint| format!("warning: {hint}"))).collect(),
        ..LoadedModel::new(model, source)
    })
}

fn read(source: &Source) -> Result<Model, Diagnostic> {
    let separator = separator(source);
    // Above the header there may be titles, each of one cell or opening with a label such as `Owner:`.
    let is_header = |record: StringRecord| filled(&record) > 1 && record.iter().all(|cell| !cell.trim().ends_with(':'));
    let titles = records(source, separator).take(SAMPLE).position(is_header).unwrap_or(0);
    let mut rows = records(source, separator).skip(titles);
    let header = rows.next().unwrap_or_default();
    Budget::default().spend(1, filled(&header)).map_err(|message| Diagnostic::new(0..0, message))?;
    if titles > 0 && header.iter().all(|cell| number(cell.trim()).is_some()) {
        let help = "put a value that holds the separator in quotes, or remove the lines above this one";
        return Err(
            Diagnostic::new(locate(source, &header, None), "these numbers would be the parameters' names").help(help)
        );
    }
    let (mut columns, mut seen) = (vec![Vec::new(); header.len()], HashSet::new());
    for row in rows.filter(|row| *row != header) {
        for (field, cell) in row.iter().map(str::trim).enumerate().filter(|(_, cell)| !cell.is_empty()) {
            let Some(column) = columns.get_mut(field).filter(|_| !header[field].trim().is_empty()) else {
                let help =
                    "head each column with its parameter's name, and put a value that holds the separator in quotes";
                return Err(Diagnostic::new(locate(source, &row, Some(field)), "this value has no heading").help(help));
            };
            let is_new = column.len() <= Model::MAX_VALUES && seen.insert((field, cell.to_owned()));
            column.extend(is_new.then(|| Value::named(cell.into())));
        }
    }
    let mut declarations = Declarations::default();
    for (field, (name, values)) in
        header.iter().map(str::trim).zip(columns).enumerate().filter(|(_, (name, _))| !name.is_empty())
    {
        let located = |diagnostic| Diagnostic { span: locate(source, &header, Some(field)), ..diagnostic };
        declarations.push(name, values, 0..0).map_err(located)?;
    }
    declarations.finish("head each column with a parameter's name, and list its values below")
}
