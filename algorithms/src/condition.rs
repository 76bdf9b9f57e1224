//! The rule tree that all formats share, and its evaluator, which takes 64 rows at a time.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::bits::{self, vectorised};
use crate::{Cell, FREE, Suite, Sum};

/// A statement about a row. Readers reduce each comparison to the values that satisfy it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Condition {
    /// The column holds one of these values, which are ascending and distinct.
    In {
        /// The column that is tested.
        column: usize,
        /// The numbers of the values that pass the test.
        values: Vec<u16>,
    },
    /// The inner condition does not hold.
    Not(Box<Condition>),
    /// Every part holds. This is true if there are no parts.
    All(Vec<Condition>),
    /// Some part holds. This is false if there are no parts.
    Any(Vec<Condition>),
    /// A count, or a weighted sum, lies between two bounds.
    Sum(Box<Sum>),
}

impl Condition {
    /// The condition that every row meets.
    pub const TRUE: Self = Self::All(Vec::new());
    /// The condition that no row meets.
    pub const FALSE: Self = Self::Any(Vec::new());

    /// Returns [`Self::TRUE`] or [`Self::FALSE`].
    pub fn constant(holds: bool) -> Self {
        if holds { Self::TRUE } else { Self::FALSE }
    }

    /// The condition that a row has this cell.
    pub fn is(cell: Cell) -> Self {
        Self::In { column: cell.column, values: vec![cell.value] }
    }

    /// The condition that a row has all of these cells.
    pub fn tuple(cells: &[Cell]) -> Self {
        Self::All(cells.iter().copied().map(Self::is).collect())
    }

    /// The condition that at most one of these holds. No two halves may both have one, so its size is n log n.
    pub fn at_most_one(tests: &[Self]) -> Self {
        let (left, right) = tests.split_at(tests.len() / 2);
        if left.is_empty() {
            return Self::TRUE;
        }
        let both = Self::All(vec![Self::Any(left.to_vec()), Self::Any(right.to_vec())]);
        Self::All(vec![!both, Self::at_most_one(left), Self::at_most_one(right)])
    }

    /// The reverse of [`Self::tuple`]: returns the cells, in order of column, if the condition asks for just one value
    /// in each of some distinct columns.
    pub fn as_tuple(&self) -> Option<SmallVec<Cell, 4>> {
        let parts = if let Self::All(parts) = self { parts } else { std::slice::from_ref(self) };
        let cell = |part: &Self| match part {
            Self::In { column, values } if values.len() == 1 => Some(Cell { column: *column, value: values[0] }),
            _ => None,
        };
        let mut cells = SmallVec::<Cell, 4>::new();
        for part in parts {
            cells.push(cell(part)?);
        }
        cells.sort_unstable();
        cells.windows(2).all(|pair| pair[0].column != pair[1].column).then_some(cells)
    }

    /// The condition that a column of `domain` values holds one that passes `test`. It lists the passing values, or
    /// negates the failing ones if those are fewer.
    pub fn value_test(column: usize, domain: usize, mut test: impl FnMut(usize) -> bool) -> Self {
        let (pass, fail): (Vec<u16>, Vec<u16>) = (0..domain as u16).partition(|&value| test(value.into()));
        if pass.len() <= fail.len() { Self::In { column, values: pass } } else { !Self::In { column, values: fail } }
    }

    /// The rows of the block that meet the condition, one bit a row. A free cell holds no value.
    pub fn rows(&self, block: &RowBlock) -> u64 {
        match self {
            Self::In { column, values } => {
                values.iter().fold(0, |rows, &value| rows | block.holding(Cell { column: *column, value }))
            }
            Self::Not(inner) => block.all() & !inner.rows(block),
            Self::All(parts) => parts.iter().fold(block.all(), |rows, part| rows & part.rows(block)),
            Self::Any(parts) => parts.iter().fold(0, |rows, part| rows | part.rows(block)),
            Self::Sum(sum) => sum.rows(block),
        }
    }

    /// The same condition with its parts in a fixed order, so that two that differ only in order are equal.
    pub fn sorted(&self) -> Self {
        let sorted = |parts: &[Self]| {
            parts.iter().map(Self::sorted).collect::<std::collections::BTreeSet<_>>().into_iter().collect()
        };
        match self {
            Self::In { .. } | Self::Sum(_) => self.clone(),
            Self::Not(inner) => !inner.sorted(),
            Self::All(parts) => Self::All(sorted(parts)),
            Self::Any(parts) => Self::Any(sorted(parts)),
        }
    }

    /// Replaces each test of a column with what `leaf` returns for its column and values, and simplifies away any parts
    /// that become constant.
    pub fn mapped(&self, leaf: &impl Fn(usize, &[u16]) -> Self) -> Self {
        let negated = |inner: Self| match inner {
            Self::All(parts) if parts.is_empty() => Self::FALSE,
            Self::Any(parts) if parts.is_empty() => Self::TRUE,
            other => !other,
        };
        let (parts, join, deciding): (_, fn(Vec<Self>) -> Self, _) = match self {
            Self::In { column, values } => {
                let is_empty = |test: &Self| matches!(test, Self::In { values, .. } if values.is_empty());
                return match leaf(*column, values) {
                    test if is_empty(&test) => Self::FALSE,
                    Self::Not(test) if is_empty(&test) => Self::TRUE,
                    other => other,
                };
            }
            Self::Not(inner) => return negated(inner.mapped(leaf)),
            Self::Sum(sum) => return sum.mapped(leaf),
            Self::All(parts) => (parts, Self::All, Self::FALSE),
            Self::Any(parts) => (parts, Self::Any, Self::TRUE),
        };
        let neutral = join(Vec::new());
        let mut kept = Vec::new();
        for part in parts {
            match part.mapped(leaf) {
                part if part == deciding => return part,
                part => kept.extend((part != neutral).then_some(part)),
            }
        }
        if kept.len() == 1 { kept.remove(0) } else { join(kept) }
    }

    /// The columns that it tests, ascending.
    pub fn columns(&self) -> Vec<usize> {
        let mut columns = std::collections::BTreeSet::new();
        self.for_each_test(&mut |column, _| {
            columns.insert(column);
        });
        columns.into_iter().collect()
    }

    /// The number of tests of a column, which are the leaves of the tree.
    pub fn tests(&self) -> usize {
        let mut count = 0;
        self.for_each_test(&mut |_, _| count += 1);
        count
    }

    /// Visits the column and values of each leaf.
    pub fn for_each_test<'a>(&'a self, visit: &mut impl FnMut(usize, &'a [u16])) {
        match self {
            Self::In { column, values } => visit(*column, values),
            Self::Not(inner) => inner.for_each_test(visit),
            Self::All(parts) | Self::Any(parts) => {
                for part in parts {
                    part.for_each_test(visit);
                }
            }
            Self::Sum(sum) => {
                for (term, _) in &sum.terms {
                    term.for_each_test(visit);
                }
            }
        }
    }

    /// Visits each sum that lies in no other.
    pub fn for_each_sum<'a>(&'a self, visit: &mut impl FnMut(&'a Sum)) {
        match self {
            Self::In { .. } => {}
            Self::Not(inner) => inner.for_each_sum(visit),
            Self::All(parts) | Self::Any(parts) => {
                for part in parts {
                    part.for_each_sum(visit);
                }
            }
            Self::Sum(sum) => visit(sum),
        }
    }
}

impl std::ops::Not for Condition {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Not(inner) => *inner,
            other => Self::Not(Box::new(other)),
        }
    }
}

/// Up to 64 consecutive rows of a suite, transposed: for each value, the rows that hold it.
pub struct RowBlock {
    offsets: Vec<usize>,
    holders: Vec<u64>,
    rows: std::ops::Range<usize>,
}

impl RowBlock {
    /// Visits the blocks of a suite in order.
    pub fn for_each(domains: &[usize], suite: &Suite, mut visit: impl FnMut(&RowBlock)) {
        let offsets = bits::offsets(domains.iter().copied());
        let mut block = Self { holders: vec![0; offsets[domains.len()].next_power_of_two()], offsets, rows: 0..0 };
        let mut lanes = Vec::new();
        for first in (0..suite.len()).step_by(64) {
            block.rows = first..suite.len().min(first + 64);
            transpose(suite, &mut block, domains, &mut lanes);
            visit(&block);
        }
    }

    /// For each value of each column, numbered consecutively, the rows that hold it. The length is a power of two.
    pub(crate) fn holders(&self) -> &[u64] {
        &self.holders
    }

    /// Takes the search for a first matching row one block further. `rows` are this block's matching rows.
    ///
    /// `first` starts at 0. Until a row matches, the result is the start of the next block. From then on it is that
    /// row's number, and later blocks leave it unchanged.
    #[inline(always)]
    pub fn advanced(&self, first: u32, rows: u64) -> u32 {
        first + if first == self.rows.start as u32 { rows.trailing_zeros() } else { 0 }
    }

    #[inline(always)]
    pub(crate) fn is_first(&self) -> bool {
        self.rows.start == 0
    }

    /// The rows of the block that have this cell, one bit a row.
    #[inline]
    pub fn holding(&self, cell: Cell) -> u64 {
        self.holders[self.offsets[cell.column] + usize::from(cell.value)]
    }

    /// All the rows of the block, one bit a row.
    #[inline]
    pub fn all(&self) -> u64 {
        bits::below(self.rows.len(), 0)
    }

    /// The suite's numbers for a set of this block's rows.
    pub fn numbers(&self, rows: u64) -> impl Iterator<Item = usize> + use<> {
        bits::ones_in(rows, self.rows.start / 64)
    }
}

vectorised! {
    /// Most columns of a wide model are Boolean. Those are gathered a vector of columns at a time, 16 rows a lane, and
    /// only the others are visited cell by cell.
    fn transpose(suite: &Suite, block: &mut RowBlock, domains: &[usize], lanes: &mut Vec<u16>) {
        let columns = domains.len();
        let cells = &suite.view().to_slice().expect("a suite is contiguous")
            [block.rows.start * columns..block.rows.end * columns];
        block.holders.fill(0);
        for (quarter, rows) in cells.chunks(16 * columns).enumerate() {
            lanes.clear();
            lanes.resize(2 * columns, 0);
            let (zeros, ones) = lanes.split_at_mut(columns);
            for (place, row) in rows.chunks_exact(columns).enumerate() {
                for ((zero, one), &value) in zeros.iter_mut().zip(&mut *ones).zip(row) {
                    *zero |= u16::from(value == 0) << place;
                    *one |= u16::from(value == 1) << place;
                }
            }
            for (column, (&domain, &offset)) in domains.iter().zip(&block.offsets).enumerate() {
                if domain == 2 {
                    block.holders[offset] |= u64::from(zeros[column]) << (16 * quarter);
                    block.holders[offset + 1] |= u64::from(ones[column]) << (16 * quarter);
                    continue;
                }
                for (place, row) in
                    (16 * quarter..).zip(rows.chunks_exact(columns)).filter(|(_, row)| row[column] != FREE)
                {
                    block.holders[offset + usize::from(row[column])] |= 1 << place;
                }
            }
        }
    }
}
