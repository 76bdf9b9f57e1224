//! Rules about conditional parameters, in Kleene's three-valued logic as SQL has it: a comparison with an absent
//! parameter is unknown. A rule that is unknown forbids nothing, and a condition that is unknown does not hold.

use tway_algorithms::{Cell, Condition, Parameter};

/// A two-valued condition, which is `unknown` wherever the three-valued one is. The parser marks each comparison as a
/// bare test or a list of one.
pub(crate) fn resolved(condition: Condition, parameters: &[Parameter], unknown: bool) -> Condition {
    let each = |parts: Vec<Condition>| parts.into_iter().map(|part| resolved(part, parameters, unknown)).collect();
    let comparison = match condition {
        Condition::Not(inner) => return Condition::Not(Box::new(resolved(*inner, parameters, !unknown))),
        Condition::All(parts) => return Condition::All(each(parts)),
        Condition::Any(parts) if parts.len() != 1 => return Condition::Any(each(parts)),
        comparison => comparison,
    };
    // An absent value is always its parameter's last.
    let absent = |column: usize| {
        let values = &parameters[column].values;
        values[values.len() - 1].is_absent().then(|| Condition::is(Cell { column, value: values.len() as u16 - 1 }))
    };
    match Condition::Any(comparison.columns().into_iter().filter_map(absent).collect()) {
        none if none == Condition::FALSE => comparison,
        any if unknown => Condition::Any(vec![any, comparison]),
        any => Condition::All(vec![!any, comparison]),
    }
}
