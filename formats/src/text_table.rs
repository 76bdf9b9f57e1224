//! A table of text, which is what every writer takes. A suite shows in it with its aliases in turn, members for its
//! classes, its negative values marked and its results worked out.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Serialize, Serializer};
use tway_algorithms::classes::ConcreteValues;
use tway_algorithms::{AliasTurns, Cell, Model, Parameter, Suite, Value};

use crate::names::{marked, number, same_amount, spellings};

/// How a cell that is left free shows.
pub(crate) const FREE_TEXT: &str = "*";
/// How a result that nothing gives shows.
const UNKNOWN: &str = "?";
/// Stands in a column for a free cell.
const FREE: u32 = u32::MAX;

/// A column of a suite's file that is no parameter, such as IDs or notes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    /// The column's heading.
    pub heading: String,
    /// Its cell in each row.
    pub cells: Vec<String>,
    /// Whether it stands before the parameters.
    pub is_leading: bool,
}

/// Headings, and rows of text.
#[derive(Clone, Debug, Default)]
pub struct TextTable {
    pub(crate) columns: Vec<TextColumn>,
}

/// Each distinct text is held once, so that a writer spells it once.
#[derive(Clone, Debug)]
pub(crate) struct TextColumn {
    pub heading: String,
    pub texts: Vec<String>,
    pub cells: Cells,
    /// Whether its cells stay text in typed JSON, whatever they look like.
    is_text: bool,
    /// Whether it was added to the model's columns.
    is_own: bool,
}

/// A column's cells, as places among its texts. That of a free cell is past the last.
#[derive(Clone, Debug)]
pub(crate) enum Cells {
    Own(Vec<u32>),
    /// One column of a suite that all the columns share. Copying it out would take longer than writing it.
    Shared {
        rows: Arc<[u16]>,
        width: usize,
        column: usize,
    },
}

impl Cells {
    #[inline]
    pub fn place(&self, row: usize) -> usize {
        match self {
            Self::Own(places) => places[row] as usize,
            Self::Shared { rows, width, column } => rows[row * width + column].into(),
        }
    }

    fn len(&self) -> usize {
        match self {
            Self::Own(places) => places.len(),
            Self::Shared { rows, width, .. } => rows.len() / width,
        }
    }
}

/// A column that is being filled with texts that may be new.
struct Filling {
    heading: String,
    texts: Vec<String>,
    cells: Vec<u32>,
    places: HashMap<String, u32>,
}

impl Filling {
    fn new(heading: &str, known: impl IntoIterator<Item = String>) -> Self {
        let mut filling =
            Self { heading: heading.into(), texts: Vec::new(), cells: Vec::new(), places: HashMap::new() };
        for text in known {
            filling.place_of(&text);
        }
        filling
    }

    fn place_of(&mut self, text: &str) -> u32 {
        if let Some(&place) = self.places.get(text) {
            return place;
        }
        let place = self.texts.len() as u32;
        self.texts.push(text.into());
        self.places.insert(text.into(), place);
        place
    }

    /// `None` is a free cell.
    fn push(&mut self, text: Option<&str>) {
        let place = text.map_or(FREE, |text| self.place_of(text));
        self.cells.push(place);
    }

    fn with_cells<'a>(mut self, cells: impl Iterator<Item = &'a str>) -> TextColumn {
        for cell in cells {
            self.push(Some(cell));
        }
        self.finish()
    }

    fn finish(self) -> TextColumn {
        TextColumn {
            heading: self.heading,
            texts: self.texts,
            cells: Cells::Own(self.cells),
            is_text: false,
            is_own: false,
        }
    }
}

impl TextColumn {
    fn cell(&self, row: usize) -> &str {
        self.texts.get(self.cells.place(row)).map_or(FREE_TEXT, String::as_str)
    }

    /// Its texts as JSON. They become numbers only if none in the column would lose a digit, as 3.10 or 007 would.
    pub fn typed_texts(&self) -> Vec<serde_json::Value> {
        let as_number = |text: &str| {
            let whole = text.parse::<i64>().ok().map(serde_json::Number::from);
            let parsed = whole.or_else(|| serde_json::Number::from_f64(text.parse().ok()?));
            parsed.filter(|parsed| parsed.to_string() == text)
        };
        let is_exact = self.texts.iter().all(|text| number(text).is_none() || as_number(text).is_some());
        let typed = |text: &String| match (text.parse::<bool>(), as_number(text)) {
            (Ok(truth), _) if !self.is_text => truth.into(),
            (_, Some(number)) if !self.is_text && is_exact => number.into(),
            _ => text.as_str().into(),
        };
        self.texts.iter().map(typed).collect()
    }
}

impl TextTable {
    /// Whether all its columns are features, but for the user's own.
    pub(crate) fn is_sample(&self) -> bool {
        self.features().count() == self.columns.iter().filter(|column| !column.is_own).count()
    }

    /// The columns that are a product line's features.
    pub(crate) fn features(&self) -> impl Iterator<Item = &TextColumn> {
        self.columns.iter().filter(|column| !column.is_own && column.texts == ["0", "1"])
    }

    /// Makes a table of any rows of text. Each must be as long as the header.
    pub fn of_rows(header: &[String], rows: &[Vec<String>]) -> Self {
        let column = |(field, heading): (usize, &String)| {
            Filling::new(heading, []).with_cells(rows.iter().map(|row| row[field].as_str()))
        };
        Self { columns: header.iter().enumerate().map(column).collect() }
    }

    /// Whether every cell of such a suite shows just its value's name, and there are no results.
    pub fn is_plain(model: &Model, values: &[ConcreteValues]) -> bool {
        let is_plain = |value: &Value| !value.is_negative && value.aliases.is_empty() && value.class.is_none();
        let has_results = model.results.is_some() || !model.outputs.is_empty();
        let mut all_values = model.parameters.iter().flat_map(|parameter| &parameter.values);
        !has_results && values.iter().all(Vec::is_empty) && all_values.all(is_plain)
    }

    /// A suite whose first rows have these concrete values. A class without one shows its name. `marker` goes before each
    /// negative value.
    ///
    /// # Panics
    /// If the model has result columns and does not compile.
    pub fn of_suite(model: &Model, suite: &Suite, values: &[ConcreteValues], marker: char) -> Self {
        if Self::is_plain(model, values) {
            return Self::of_names(model, suite);
        }
        let with_results = model.results.as_ref().map(|results| results.work_out(suite).expect("the model compiles"));
        let suite = with_results.as_ref().unwrap_or(suite);
        let written = model.as_written();
        let negative_rows: Vec<bool> = suite.rows().map(|row| written.is_negative_row(row)).collect();
        let mut columns = Vec::new();
        // The parameter's place among those that are no results.
        let mut input = 0;
        let mut turns = AliasTurns::new(written);
        for (place, parameter) in written.parameters.iter().enumerate() {
            let is_result = model.results.as_ref().is_some_and(|results| results.is_result[place]);
            let names = parameter.values.iter().flat_map(|value| spellings(value, marker));
            let mut filling = Filling::new(&parameter.name, names.chain(is_result.then(|| UNKNOWN.into())));
            for (row, &is_negative) in negative_rows.iter().enumerate() {
                let cell = Cell { column: place, value: suite.row(row)[place] };
                let Some(value) = parameter.values.get(usize::from(cell.value)) else {
                    filling.push(is_result.then_some(UNKNOWN));
                    continue;
                };
                let in_turn = turns.next(cell, is_negative);
                let chosen = values.get(row).into_iter().flatten().find(|&&(column, _)| column == input && !is_result);
                filling.push(Some(&marked(value, chosen.map_or(in_turn, |(_, text)| text), marker)));
            }
            input += usize::from(!is_result);
            columns.push(filling.finish());
        }
        let expected: Vec<_> = suite.rows().map(|row| model.expected(row)).collect();
        for (output, name) in model.outputs.iter().enumerate() {
            let results = model.expectations.iter().filter_map(|expectation| expectation.results[output].clone());
            let filling = Filling::new(name, results.chain([UNKNOWN.into()]));
            columns.push(filling.with_cells(expected.iter().map(|results| results[output].unwrap_or(UNKNOWN))));
        }
        Self { columns }
    }

    /// A suite in which each cell shows just its value's name.
    pub fn of_names(model: &Model, suite: &Suite) -> Self {
        let rows: Arc<[u16]> = suite.view().to_slice().expect("rows are contiguous").into();
        let column = |(column, parameter): (usize, &Parameter)| TextColumn {
            heading: parameter.name.clone(),
            texts: parameter.values.iter().map(|value| value.name.clone()).collect(),
            cells: Cells::Shared { rows: rows.clone(), width: suite.columns(), column },
            is_text: false,
            is_own: false,
        };
        Self { columns: model.parameters.iter().enumerate().map(column).collect() }
    }

    /// Adds columns before and after the others. One that is there already is left out, and one whose heading is taken gets a
    /// number after it.
    #[must_use]
    pub fn with_columns(mut self, columns: &[Column]) -> Self {
        let mut leading = 0;
        for column in columns {
            let cells = || column.cells.iter().map(String::as_str);
            let is_same = |known: &TextColumn| {
                known.heading == column.heading && cells().eq((0..self.len()).map(|row| known.cell(row)))
            };
            if self.columns.iter().any(is_same) {
                continue;
            }
            // An object of JSON holds only one cell under each heading.
            let numbered = (2..).map(|number| format!("{} {number}", column.heading).trim_start().to_owned());
            let mut headings = std::iter::once(column.heading.clone()).chain(numbered);
            let heading = headings
                .find(|heading| self.headings().all(|known| known != heading))
                .expect("there is no last number");
            let place = if column.is_leading { leading } else { self.columns.len() };
            self.columns.insert(
                place,
                TextColumn { is_text: true, is_own: true, ..Filling::new(&heading, []).with_cells(cells()) },
            );
            leading += usize::from(column.is_leading);
        }
        self
    }

    /// Adds the other columns of the file that a suite came from. That file may have results which the model gives too. Such
    /// a column is left out if it agrees with the model, and is otherwise kept under another heading.
    #[must_use]
    pub fn with_own_columns(self, columns: &[Column]) -> Self {
        let agrees = |given: &str, shown: &str| {
            ["", UNKNOWN, shown].contains(&given)
                || same_amount(given).is_some_and(|amount| same_amount(shown) == Some(amount))
        };
        let mut kept = Vec::new();
        for column in columns {
            let is_blank = column.heading.is_empty() && column.cells.iter().all(String::is_empty);
            match self.columns.iter().find(|shown| shown.heading.eq_ignore_ascii_case(&column.heading)) {
                _ if is_blank => {}
                None => kept.push(column.clone()),
                Some(shown) if column.cells.iter().enumerate().all(|(row, given)| agrees(given, shown.cell(row))) => {}
                Some(_) => kept.push(Column { heading: format!("Earlier {}", column.heading), ..column.clone() }),
            }
        }
        self.with_columns(&kept)
    }

    /// Marks the columns with these numbers as text, so that typed JSON keeps a cell such as `3.9` in quotes.
    #[must_use]
    pub fn with_text_columns(mut self, numbers: &[usize]) -> Self {
        for &number in numbers {
            self.columns[number].is_text = true;
        }
        self
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.columns.first().map_or(0, |column| column.cells.len())
    }

    /// Whether it has no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The columns' headings.
    pub fn headings(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| column.heading.as_str())
    }

    /// One cell. A free one is `*`.
    pub fn cell(&self, row: usize, column: usize) -> &str {
        self.columns[column].cell(row)
    }

    /// The cells of one row.
    pub fn row(&self, row: usize) -> impl Iterator<Item = &str> {
        self.columns.iter().map(move |column| column.cell(row))
    }

    /// The rows as a list of objects, in which numbers and Booleans are not text and a free cell is null.
    pub fn typed_rows(&self) -> impl Serialize {
        struct Row<'a>(&'a TextTable, &'a [Vec<serde_json::Value>], usize);
        struct Rows<'a>(&'a TextTable, Vec<Vec<serde_json::Value>>);

        impl Serialize for Row<'_> {
            fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                let Self(table, texts, row) = *self;
                let columns = table.columns.iter().zip(texts);
                out.collect_map(columns.map(|(column, texts)| (&column.heading, texts.get(column.cells.place(row)))))
            }
        }

        impl Serialize for Rows<'_> {
            fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                out.collect_seq((0..self.0.len()).map(|row| Row(self.0, &self.1, row)))
            }
        }
        Rows(self, self.columns.iter().map(TextColumn::typed_texts).collect())
    }

    /// Each heading with its column's distinct texts. The first are the model's own, and the members of classes follow.
    pub fn dictionaries(&self) -> Vec<(String, Vec<String>)> {
        self.columns.iter().map(|column| (column.heading.clone(), column.texts.clone())).collect()
    }

    /// The cells as places in the [dictionaries](Self::dictionaries), for storing them.
    pub fn numbered(&self) -> Result<Suite, tway_algorithms::Error> {
        if self.columns.iter().any(|column| column.texts.len() > Model::MAX_VALUES) {
            let limit = Model::MAX_VALUES as f64;
            return Err(tway_algorithms::Error::TooLarge {
                amount: limit + 1.0,
                unit: "different texts or more in one column",
                limit,
            });
        }
        // A free cell has all its bits set in either width.
        let cells =
            (0..self.len()).flat_map(|row| self.columns.iter().map(move |column| column.cells.place(row) as u16));
        Ok(Suite::from_cells(self.columns.len(), cells.collect()))
    }
}
