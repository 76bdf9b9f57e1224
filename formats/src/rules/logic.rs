//! Rules in Kleene's three-valued logic, as SQL has it.
//!
//! A comparison is unknown where a parameter is absent, and an order is unknown for a word among numbers, such as
//! `auto`. A rule that is unknown forbids nothing, and a condition that is unknown does not hold.

use tway_algorithms::Condition;

/// One comparison.
#[derive(Clone, PartialEq)]
pub(crate) struct Test {
    pub holds: Condition,
    /// Where any of these is true, the comparison is unknown, whatever `holds` says.
    pub unknown: Vec<Condition>,
}

impl From<Condition> for Test {
    fn from(holds: Condition) -> Self {
        Self { holds, unknown: Vec::new() }
    }
}

#[derive(Clone)]
pub(crate) enum Formula {
    Test(Test),
    Not(Box<Formula>),
    All(Vec<Formula>),
    Any(Vec<Formula>),
}

impl std::ops::Not for Formula {
    type Output = Self;

    fn not(self) -> Self {
        Self::Not(Box::new(self))
    }
}

impl Formula {
    /// A two-valued condition, which is `if_unknown` wherever the formula is unknown.
    pub fn resolved(self, if_unknown: bool) -> Condition {
        let each = |parts: Vec<Self>| parts.into_iter().map(|part| part.resolved(if_unknown)).collect();
        stacker::maybe_grow(64 << 10, 1 << 20, || match self {
            Self::Not(inner) => !inner.resolved(!if_unknown),
            Self::All(parts) => Condition::All(each(parts)),
            Self::Any(parts) => Condition::Any(each(parts)),
            Self::Test(Test { holds, unknown }) => {
                // A list of one marks a single comparison, which a specification's mutants treat as one variable.
                let holds = if matches!(holds, Condition::In { .. }) { holds } else { Condition::Any(vec![holds]) };
                match (unknown.is_empty(), if_unknown) {
                    (true, _) => holds,
                    (false, true) => Condition::Any(vec![Condition::Any(unknown), holds]),
                    (false, false) => Condition::All(vec![!Condition::Any(unknown), holds]),
                }
            }
        })
    }
}
