//! Comparing a parameter with a value or with another parameter.

use std::cmp::Ordering;

use tway_algorithms::{Cell, Condition};
use wildmatch::WildMatch;

use crate::names::{Names, number};
use crate::source::quoted;

/// Pairs of values that one comparison of two parameters may span.
const MAX_PAIRS: usize = 16_000_000;
/// What all the comparisons of a file may span, which bounds their memory.
const MAX_COMPARED: usize = 200_000_000;

/// A message, and advice.
pub(crate) type Complaint = (String, String);

/// A value, or what it is compared with. Text is folded.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Key<'a> {
    Number(f64),
    Text(&'a str),
}

/// Whether an order satisfies `=`, `<>`, `<`, `<=`, `>` or `>=`.
pub(crate) fn satisfies(order: Option<Ordering>, relation: &str) -> bool {
    match order {
        Some(Ordering::Less) => relation.contains('<'),
        Some(Ordering::Equal) => relation.contains('='),
        Some(Ordering::Greater) => relation.contains('>'),
        None => relation == "<>",
    }
}

/// Counts values that a rule has been compared with.
pub(crate) fn charge(names: &Names, values: usize) -> Result<(), Complaint> {
    names.compared.set(names.compared.get() + values);
    if names.compared.get() > MAX_COMPARED {
        return Err((format!("the rules may compare at most {MAX_COMPARED} values in all"), "use fewer values".into()));
    }
    Ok(())
}

fn key<'a>(names: &'a Names, column: usize, value: usize) -> Key<'a> {
    let values = names.values(column);
    values.numbers.as_ref().map_or(Key::Text(&values.folded[value]), |numbers| Key::Number(numbers[value]))
}

/// Says that a parameter is text, and why.
pub(crate) fn not_numeric(names: &Names, column: usize) -> Complaint {
    let parameter = &names.parameters[column];
    let text =
        parameter.values.iter().find(|value| !value.is_negative && !value.is_absent() && number(&value.name).is_none());
    let help = format!(
        "its value {} is not a number; compare it with text in quotes",
        quoted(text.map_or("", |value| &value.name))
    );
    (format!("{} is text, and this is numeric", quoted(&parameter.name)), help)
}

pub(crate) fn with_key(names: &Names, column: usize, relation: &str, other: Key) -> Result<Condition, Complaint> {
    let (name, domain) = (|| quoted(&names.parameters[column].name), names.parameters[column].values.len());
    charge(names, domain)?;
    if let Key::Number(number) = other {
        note_cuts(names, column, relation, number)?;
    }
    match (key(names, column, 0), other) {
        (Key::Number(_), _) if relation == "LIKE" => {
            Err((format!("{} is numeric", name()), "`LIKE` is for text".into()))
        }
        (Key::Number(_), Key::Text(_)) => {
            Err((format!("{} is numeric, and this is text", name()), "write a number, without quotes".into()))
        }
        (Key::Text(_), Key::Number(_)) => Err(not_numeric(names, column)),
        (_, Key::Text(pattern)) if relation == "LIKE" => {
            let (pattern, folded) = (WildMatch::new(pattern), &names.values(column).folded);
            Ok(Condition::value_test(column, domain, |value| pattern.matches(&folded[value])))
        }
        _ => Ok(Condition::value_test(column, domain, |value| {
            satisfies(key(names, column, value).partial_cmp(&other), relation)
        })),
    }
}

/// Notes where a comparison splits a class of numbers, if the reading is one that can cut classes.
fn note_cuts(names: &Names, column: usize, relation: &str, number: f64) -> Result<(), Complaint> {
    let holds = |order| satisfies(Some(order), relation);
    let is_equality = holds(Ordering::Less) == holds(Ordering::Greater);
    let sides = [(Ordering::Less, false), (Ordering::Greater, true)]
        .into_iter()
        .filter(|side| holds(side.0) != holds(Ordering::Equal));
    for (value, span) in
        (0..).zip(&names.parameters[column].values).filter_map(|(value, own)| Some((value, own.span()?)))
    {
        if is_equality && span.place(number).is_none() {
            continue;
        }
        for place in sides
            .clone()
            .map(|(_, or_equal)| span.count_below(number, or_equal))
            .filter(|place| (1..span.len()).contains(place))
        {
            let splits = || (format!("this splits the class {span}"), "compare with the end of a class".into());
            names.cuts.as_ref().ok_or_else(splits)?.borrow_mut().push((Cell { column, value }, place));
        }
    }
    Ok(())
}

/// Fails for a parameter whose classes hold many numbers.
pub(crate) fn require_listed(names: &Names, column: usize) -> Result<(), Complaint> {
    let message =
        || format!("{} is a range, which can be compared only with constants", quoted(&names.parameters[column].name));
    if names.is_ranged(column) {
        Err((message(), "for arithmetic or to compare two parameters, list its `values`".into()))
    } else {
        Ok(())
    }
}

/// One implication for each value of the right-hand parameter.
pub(crate) fn with_column(names: &Names, column: usize, relation: &str, other: usize) -> Result<Condition, Complaint> {
    let size = |column: usize| names.parameters[column].values.len();
    [column, other].into_iter().try_for_each(|column| require_listed(names, column))?;
    if column == other {
        return Err(("a parameter is compared with itself".into(), "name another parameter".into()));
    }
    if size(column) * size(other) > MAX_PAIRS {
        return Err((format!("a comparison may span at most {MAX_PAIRS} pairs of values"), "use fewer values".into()));
    }
    let implication = |value: usize| {
        let given = Condition::is(Cell { column: other, value: value as u16 });
        Ok(Condition::Any(vec![!given, with_key(names, column, relation, key(names, other, value))?]))
    };
    (0..size(other)).map(implication).collect::<Result<_, _>>().map(Condition::All)
}
