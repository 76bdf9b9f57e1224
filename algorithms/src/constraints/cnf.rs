//! Literals and clauses.

use std::ops::Range;
use std::sync::Arc;

/// A variable, or its negation in the lowest bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Lit(u32);

impl Lit {
    #[inline]
    pub fn new(var: usize, positive: bool) -> Self {
        Self((var as u32) << 1 | u32::from(!positive))
    }

    #[inline]
    pub fn var(self) -> usize {
        self.0 as usize >> 1
    }

    #[inline]
    pub fn is_negative(self) -> bool {
        self.0 & 1 == 1
    }

    /// Both literals of each of so many variables.
    pub fn all(vars: usize) -> impl Iterator<Item = Self> {
        (0..2 * vars as u32).map(Self)
    }

    #[inline]
    pub fn negated_if(self, negates: bool) -> Self {
        Self(self.0 ^ u32::from(negates))
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl std::ops::Not for Lit {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// Clauses that are neither tautologies nor repeat a literal.
#[derive(Clone, Default)]
pub(crate) struct Cnf {
    pub vars: usize,
    pub clauses: Vec<Vec<Lit>>,
    /// The columns that have variables, in their order.
    pub columns: Arc<[EncodedColumn]>,
}

#[derive(Clone)]
pub(crate) struct EncodedColumn {
    pub column: usize,
    /// The literals of its classes that are still open. If there are any, exactly one is true.
    pub classes: Vec<Lit>,
    /// The variables of its classes and of its ladder.
    pub vars: Range<usize>,
}

/// The place among these columns of the one that has a variable.
pub(super) fn owner(columns: &[EncodedColumn], var: usize) -> Option<usize> {
    let place = columns.partition_point(|column| column.vars.end <= var);
    columns.get(place).filter(|column| column.vars.contains(&var)).map(|_| place)
}

impl Cnf {
    pub fn fresh(&mut self) -> Lit {
        self.vars += 1;
        Lit::new(self.vars - 1, true)
    }

    /// The literals of the clauses that have only one.
    pub fn units(&self) -> impl Iterator<Item = Lit> {
        self.clauses.iter().filter(|clause| clause.len() == 1).map(|clause| clause[0])
    }

    pub fn add(&mut self, mut clause: Vec<Lit>) {
        clause.sort_unstable();
        clause.dedup();
        if clause.windows(2).all(|pair| pair[0].var() != pair[1].var()) {
            self.clauses.push(clause);
        }
    }
}
