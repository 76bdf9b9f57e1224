//! The store for the [essential pairs](super::super::essential_pairs) of a wide suite. It holds each row as a bit set of ids.
//!
//! A cell's row has few ids that make such a pair with it. Either each of those is looked for in the other rows that have the
//! cell, or all of them are counted in one such row after another, whichever is less work.

use super::{ALONE, Query};
use crate::bits::{self, BitMatrix, vectorised};
use crate::generators::search::row_index::RowIndex;
use crate::generators::tuples::Layout;

#[derive(Clone)]
pub(in crate::generators::search) struct Pairs<'a> {
    layout: &'a Layout,
    essential: &'a BitMatrix,
    /// The group's column at each position, and the position of each such column.
    columns: &'a [usize],
    positions: Vec<u32>,
    rows: BitMatrix,
    /// The ids that at most one other row may have with the cell, and those that one has.
    doubtful: Vec<u64>,
    once: Vec<u64>,
}

impl<'a> Pairs<'a> {
    pub fn new(layout: &'a Layout, essential: &'a BitMatrix, columns: &'a [usize], rows: usize) -> Self {
        let mut positions = vec![0; layout.len()];
        for (position, &column) in (0..).zip(columns) {
            positions[column] = position;
        }
        let rows = BitMatrix::new(rows, layout.id_count());
        let blank = vec![0; layout.words()];
        Self { layout, essential, columns, positions, rows, doubtful: blank.clone(), once: blank }
    }

    pub fn fill(&mut self, row: usize, values: impl Iterator<Item = u16>) -> u64 {
        for (&column, value) in self.columns.iter().zip(values) {
            bits::set(self.rows.row_mut(row), self.layout.id(column, value) as usize);
        }
        self.columns.len() as u64
    }

    pub fn answer(&mut self, query: &Query, rare: &mut Vec<u32>) -> u64 {
        let id = self.layout.id(self.columns[query.position], query.value) as usize;
        if query.joins {
            bits::set(self.rows.row_mut(query.row), id);
        } else {
            bits::clear(self.rows.row_mut(query.row), id);
        }
        list(self, id, query, rare)
    }
}

/// The only row that has both ids, or [`ALONE`] if there is none. `None` if there are several.
#[inline(always)]
fn only_row(holders: &[u64], index: &RowIndex, other: usize, work: &mut usize) -> Option<u32> {
    let mut only = ALONE;
    for (word, (holders, others)) in holders.iter().zip(index.of(other as u32)).enumerate() {
        let both = holders & others;
        *work += 1;
        if both != 0 {
            if only != ALONE || !both.is_power_of_two() {
                return None;
            }
            only = 64 * word as u32 + both.trailing_zeros();
        }
    }
    Some(only)
}

vectorised! {
    fn list(pairs: &mut Pairs, id: usize, query: &Query, rare: &mut Vec<u32>) -> u64 {
        let Pairs { layout, essential, positions, rows, doubtful, once, .. } = pairs;
        let words = doubtful.len();
        for ((doubtful, partners), held) in doubtful.iter_mut().zip(essential.row(id)).zip(rows.row(query.row)) {
            *doubtful = partners & held;
        }
        let mut left = bits::count(doubtful);
        let mut work = 20 + words;
        once.fill(0);
        // Counting goes on while it settles ids sooner than looking each up would.
        let mut others = bits::ones(query.holders);
        let mut is_worthwhile = 8 * left > words;
        while is_worthwhile {
            for row in others.by_ref().take(8) {
                for ((doubtful, once), held) in doubtful.iter_mut().zip(&mut *once).zip(rows.row(row)) {
                    *doubtful &= !(*once & held);
                    *once |= held;
                }
            }
            work += 16 + 3 * words;
            let before = std::mem::replace(&mut left, bits::count(doubtful));
            is_worthwhile = 2 * (before - left) > words;
        }
        for other in bits::ones(doubtful) {
            work += 4;
            if let Some(row) = only_row(query.holders, query.index, other, &mut work) {
                rare.extend([row, positions[layout.position(other)]]);
            }
        }
        work as u64
    }
}
