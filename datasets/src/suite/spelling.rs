//! A suite as it is shown: with aliases in turn, negative values marked, and result columns worked out.

use std::borrow::Cow;

use tway_algorithms::{Error, FREE, Model, Parameter, Suite, Value};

/// For each of a row's cells whose value has aliases: its column, and which of the names it was given, from 0.
pub type Aliases = Vec<(usize, usize)>;

/// A value's names, as a suite shows them.
pub(crate) fn spellings(value: &Value, marker: char) -> impl Iterator<Item = String> {
    std::iter::once(&value.name)
        .chain(&value.aliases)
        .map(move |name| if value.is_negative { format!("{marker}{name}") } else { name.clone() })
}

/// A model that has each spelling as a value of its own, and the suite in that model.
pub(super) fn spelled<'a>(
    model: &'a Model,
    suite: &'a Suite,
    kept: &[Aliases],
    marker: char,
) -> Result<(Cow<'a, Model>, Cow<'a, Suite>), Error> {
    let is_plain = |value: &Value| !value.is_negative && value.aliases.is_empty();
    if model.results.is_none() && model.parameters.iter().flat_map(|parameter| &parameter.values).all(is_plain) {
        return Ok((Cow::Borrowed(model), Cow::Borrowed(suite)));
    }
    let mut suite = model.results.as_ref().map_or_else(|| Ok(suite.clone()), |results| results.work_out(suite))?;
    let written = &model.as_written().parameters;
    let negative_rows: Vec<bool> = suite.rows().map(|row| model.as_written().is_negative_row(row)).collect();
    let (mut parameters, mut input) = (Vec::new(), 0);
    for (column, parameter) in written.iter().enumerate() {
        let is_result = model.results.as_ref().is_some_and(|results| results.is_result[column]);
        let (mut values, mut firsts) = (Vec::new(), Vec::new());
        for value in &parameter.values {
            firsts.push(values.len());
            values.extend(spellings(value, marker).map(Value::named));
        }
        // As in PICT, the negative rows take their own turns.
        let mut turns = vec![[0; 2]; firsts.len()];
        for (row, &is_negative) in negative_rows.iter().enumerate() {
            let cell = &mut suite.row_mut(row)[column];
            if *cell != FREE {
                let (value, turn) = (usize::from(*cell), &mut turns[usize::from(*cell)][usize::from(is_negative)]);
                let given = kept.get(row).into_iter().flatten().find(|own| own.0 == input && !is_result);
                *cell = (firsts[value] + given.map_or(*turn, |own| own.1) % (1 + parameter.values[value].aliases.len()))
                    as u16;
                *turn += 1;
            } else if is_result {
                *cell = values.len() as u16;
            }
        }
        values.extend(is_result.then(|| Value::named("?".into())));
        input += usize::from(!is_result);
        parameters.push(Parameter::new(parameter.name.clone(), values));
    }
    Ok((Cow::Owned(Model::new(parameters)), Cow::Owned(suite)))
}

/// The model and the suite as [`write`](super::write) shows them. The model does not depend on the suite.
pub fn as_shown<'a>(model: &'a Model, suite: &'a Suite) -> Result<(Cow<'a, Model>, Cow<'a, Suite>), Error> {
    spelled(model, suite, &[], crate::pict::Syntax::default().negative)
}
