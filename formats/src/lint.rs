//! Signs of a slip in typing a model.

use tway_algorithms::{Cell, Model};

use crate::names::number;

/// Values that may be two with the comma left out: the only one with a space among values of one word, or several
/// numbers among values of one number.
pub fn missing_commas(model: &Model) -> Vec<Cell> {
    let mut suspects = Vec::new();
    for (column, parameter) in model.parameters.iter().enumerate() {
        let words = |value: usize| parameter.values[value].name.split_whitespace();
        let (long, short): (Vec<usize>, Vec<usize>) =
            (0..parameter.values.len()).partition(|&value| words(value).count() > 1);
        let is_numeric = |value: usize| words(value).all(|word| number(word).is_some());
        let has_numbers = short.iter().any(|&value| is_numeric(value));
        let is_suspect = |&value: &usize| {
            has_numbers && is_numeric(value) || long.len() == 1 && short.len() + words(value).count() > 2
        };
        suspects.extend(long.iter().copied().filter(is_suspect).map(|value| Cell { column, value: value as u16 }));
    }
    suspects
}
