//! The draft's rows, closed under propagation, and indexed both ways.
//!
//! A row *holds* an id if it has that cell, or if its cells imply it. It is *open* to an id if that column is free, and the
//! row is not known to refuse the id.

use super::values::Values;
use crate::FREE;
use crate::bits::{self, BitMatrix, vectorised};
use crate::constraints::{Constraints, Lit};
use crate::generators::draft::Draft;

pub(super) struct Rows<'a, 'p> {
    constraints: &'p Constraints,
    values: &'a Values,
    pub draft: &'a mut Draft<'p>,
    /// For each row, the ids that it holds.
    pub held: BitMatrix,
    /// For each id, the rows that hold it, and those that are known to refuse it although its column is free.
    pub holders: BitMatrix,
    refusing: BitMatrix,
    /// For each column, the rows that hold one of its ids.
    filled: BitMatrix,
    refuted: Vec<Lit>,
}

impl<'a, 'p> Rows<'a, 'p> {
    pub fn new(constraints: &'p Constraints, values: &'a Values, draft: &'a mut Draft<'p>) -> Self {
        let count = draft.len();
        let mut rows = Self {
            constraints,
            values,
            draft,
            held: BitMatrix::new(count, values.len()),
            holders: BitMatrix::new(values.len(), count),
            refusing: BitMatrix::new(values.len(), count),
            filled: BitMatrix::new(constraints.domains().len(), count),
            refuted: Vec::new(),
        };
        for row in 0..count {
            rows.index(row);
        }
        rows
    }

    /// Notes what a row's cells and its state say of every id.
    fn index(&mut self, row: usize) {
        for (id, &cell) in self.values.cells.iter().enumerate() {
            let state = self.draft.state(row);
            let given = self.draft.row(row)[cell.column];
            let is_implied = || {
                let mut others = self.constraints.cells(cell.column).filter(|&other| other != cell);
                others.all(|other| self.constraints.rules_out(state, other))
            };
            if given == cell.value || given == FREE && is_implied() {
                self.hold(row, id);
            } else if given == FREE && self.constraints.rules_out(state, cell) {
                self.refuse(row, id);
            }
        }
    }

    /// The words in a set of rows.
    #[inline]
    pub fn words(&self) -> usize {
        self.draft.len().div_ceil(64)
    }

    pub fn push_blank(&mut self) -> usize {
        let row = self.draft.push_blank();
        self.held.push_row();
        for index in [&mut self.holders, &mut self.refusing, &mut self.filled] {
            index.widen(row + 1);
        }
        for &id in &self.values.fixed {
            self.hold(row, id);
        }
        row
    }

    /// One word of the rows that are open to an id. Bits past the last row are set.
    #[inline(always)]
    pub fn open_to(&self, id: usize, word: usize) -> u64 {
        !(self.filled.row(self.values.cells[id].column)[word] | self.refusing.row(id)[word])
    }

    #[inline]
    fn hold(&mut self, row: usize, id: usize) {
        bits::set(self.held.row_mut(row), id);
        bits::set(self.holders.row_mut(id), row);
        bits::set(self.filled.row_mut(self.values.cells[id].column), row);
    }

    #[inline]
    fn refuse(&mut self, row: usize, id: usize) {
        bits::set(self.refusing.row_mut(id), row);
    }

    /// Makes a row hold these ids and all that follows from them, if it stays feasible.
    pub fn try_hold(&mut self, row: usize, ids: &[usize]) -> bool {
        let values = self.values;
        let mut refuted = std::mem::take(&mut self.refuted);
        let fits = self.draft.try_to_imply(row, ids.iter().map(|&id| values.cells[id]), |lit| refuted.push(lit));
        if fits {
            for &id in ids {
                self.hold(row, id);
            }
        } else {
            let mut lacking = ids.iter().filter(|&&id| !bits::get(self.held.row(row), id));
            if let (Some(&only), None) = (lacking.next(), lacking.next()) {
                self.refuse(row, only);
            }
        }
        for lit in refuted.drain(..) {
            if let [implied] = values.by_literal[(!lit).index()][..]
                && self.constraints.multiplicity(!lit) == 1
            {
                self.hold(row, implied as usize);
                continue;
            }
            for &id in &values.by_literal[lit.index()] {
                self.refuse(row, id as usize);
            }
        }
        self.refuted = refuted;
        fits
    }

    /// Takes out of a set of ids each that some row holds together with the whole prefix. Returns whether any is left.
    #[inline]
    pub fn strike_out_covered(&self, prefix: &[usize], missing: &mut [u64]) -> bool {
        strike_out_covered(self, prefix, missing)
    }

    /// Writes all that the rows hold into the draft's cells.
    pub fn finish(self) {
        for row in 0..self.draft.len() {
            for id in bits::ones(self.held.row(row)) {
                self.draft.write_implied(row, self.values.cells[id]);
            }
        }
    }
}

vectorised! {
    /// The ends of the set are passed over as they run empty, and most sets do so after a few rows.
    fn strike_out_covered(rows: &Rows, prefix: &[usize], missing: &mut [u64]) -> bool {
        let mut first = 0;
        let mut end = missing.len();
        for word in 0..=rows.words() {
            while first < end && missing[first] == 0 {
                first += 1;
            }
            while first < end && missing[end - 1] == 0 {
                end -= 1;
            }
            if first == end || word == rows.words() {
                break;
            }
            let holders = prefix.iter().fold(!0, |holders, &id| holders & rows.holders.row(id)[word]);
            for row in bits::ones_in(holders, word) {
                bits::subtract(&mut missing[first..end], &rows.held.row(row)[first..end]);
            }
        }
        first < end
    }
}
