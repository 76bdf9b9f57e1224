//! A suite as it is shown: with aliases in turn, members for classes, negative values marked, and results worked out.

use std::borrow::Cow;
use std::collections::HashMap;

use tway_algorithms::classes::ConcreteValues;
use tway_algorithms::{Error, FREE, Model, Parameter, Suite, Value};

/// A value's names, as a suite shows them.
pub(crate) fn spellings(value: &Value, marker: char) -> impl Iterator<Item = String> {
    std::iter::once(&value.name).chain(&value.aliases).map(move |name| marked(value, name, marker))
}

fn marked(value: &Value, text: &str, marker: char) -> String {
    if value.is_negative { format!("{marker}{text}") } else { text.into() }
}

/// A column whose values are the distinct texts in it.
struct Column {
    parameter: Parameter,
    numbers: HashMap<String, u16>,
    cells: Vec<u16>,
}

impl Column {
    fn new(name: &str, known: impl IntoIterator<Item = String>) -> Result<Self, Error> {
        let mut column =
            Self { parameter: Parameter::new(name.into(), Vec::new()), numbers: HashMap::new(), cells: Vec::new() };
        known.into_iter().try_for_each(|text| column.number(&text).map(drop))?;
        Ok(column)
    }

    fn number(&mut self, text: &str) -> Result<u16, Error> {
        if let Some(&known) = self.numbers.get(text) {
            return Ok(known);
        } else if self.numbers.len() == Model::MAX_VALUES {
            let limit = Model::MAX_VALUES as f64;
            return Err(Error::TooLarge { amount: limit + 1.0, unit: "different texts or more in one column", limit });
        }
        self.parameter.values.push(Value::named(text.into()));
        self.numbers.insert(text.into(), self.numbers.len() as u16);
        Ok(self.numbers.len() as u16 - 1)
    }

    /// `None` is a free cell.
    fn push(&mut self, text: Option<&str>) -> Result<(), Error> {
        let cell = text.map_or(Ok(FREE), |text| self.number(text))?;
        self.cells.push(cell);
        Ok(())
    }
}

fn joined(columns: Vec<Column>) -> (Model, Suite) {
    let rows = columns.first().map_or(0, |column| column.cells.len());
    let cells = (0..rows).flat_map(|row| columns.iter().map(move |column| column.cells[row])).collect();
    let suite = Suite::from_cells(columns.len(), cells);
    (Model::new(columns.into_iter().map(|column| column.parameter).collect()), suite)
}

/// Any table of text, in the form that suites are written from.
pub fn of_text(header: &[String], rows: &[Vec<String>]) -> Result<(Model, Suite), Error> {
    let column = |(field, name): (usize, &String)| {
        let mut column = Column::new(name, [])?;
        rows.iter().try_for_each(|row| column.push(Some(&row[field]))).map(|()| column)
    };
    Ok(joined(header.iter().enumerate().map(column).collect::<Result<_, _>>()?))
}

/// A model that has each text as a value of its own, and the suite in that model. The first rows have `texts`. A class
/// without one shows its name.
pub(super) fn spelled<'a>(
    model: &'a Model,
    suite: &'a Suite,
    texts: &[ConcreteValues],
    marker: char,
) -> Result<(Cow<'a, Model>, Cow<'a, Suite>), Error> {
    let is_plain = |value: &Value| !value.is_negative && value.aliases.is_empty() && value.class.is_none();
    let has_results = model.results.is_some() || !model.outputs.is_empty();
    let has_texts = texts.iter().any(|own| !own.is_empty());
    if !has_results && !has_texts && model.parameters.iter().flat_map(|parameter| &parameter.values).all(is_plain) {
        return Ok((Cow::Borrowed(model), Cow::Borrowed(suite)));
    }
    let suite = model.results.as_ref().map_or_else(|| Ok(suite.clone()), |results| results.work_out(suite))?;
    let negative_rows: Vec<bool> = suite.rows().map(|row| model.as_written().is_negative_row(row)).collect();
    let (mut columns, mut input) = (Vec::new(), 0);
    for (place, Parameter { name, values, .. }) in model.as_written().parameters.iter().enumerate() {
        let is_result = model.results.as_ref().is_some_and(|results| results.is_result[place]);
        let mut column = Column::new(
            name,
            values.iter().flat_map(|value| spellings(value, marker)).chain(is_result.then(|| "?".into())),
        )?;
        // As in PICT, the negative rows take their own turns.
        let mut turns = vec![[0; 2]; values.len()];
        for (row, &is_negative) in negative_rows.iter().enumerate() {
            let cell = usize::from(suite.row(row)[place]);
            let Some(value) = values.get(cell) else {
                column.push(is_result.then_some("?"))?;
                continue;
            };
            let turn = &mut turns[cell][usize::from(is_negative)];
            let in_turn =
                (*turn % (1 + value.aliases.len())).checked_sub(1).map_or(&value.name, |alias| &value.aliases[alias]);
            let given = texts.get(row).into_iter().flatten().find(|own| own.0 == input && !is_result);
            column.push(Some(&marked(value, given.map_or(in_turn, |own| &own.1), marker)))?;
            *turn += 1;
        }
        input += usize::from(!is_result);
        columns.push(column);
    }
    let expected: Vec<_> = suite.rows().map(|row| model.expected(row)).collect();
    for (output, name) in model.outputs.iter().enumerate() {
        let mut column = Column::new(
            name,
            model.expectations.iter().filter_map(|case| case.results[output].clone()).chain(["?".into()]),
        )?;
        expected.iter().try_for_each(|row| column.push(Some(row[output].unwrap_or("?"))))?;
        columns.push(column);
    }
    let (model, suite) = joined(columns);
    Ok((Cow::Owned(model), Cow::Owned(suite)))
}

/// The model and the suite as [`write_keeping`](super::write_keeping) shows them. Only members of classes make the model
/// depend on the suite.
pub fn as_shown<'a>(
    model: &'a Model,
    suite: &'a Suite,
    texts: &[ConcreteValues],
) -> Result<(Cow<'a, Model>, Cow<'a, Suite>), Error> {
    spelled(model, suite, texts, crate::pict::Syntax::default().negative)
}
