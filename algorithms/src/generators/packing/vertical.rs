//! Vertical growth: finding the tuples that no row holds, and putting each into the row that it suits best.
//!
//! Tuples are walked by their last id, then by a prefix of t−2 ids before that. The one id that is left lies between the
//! prefix and the last, and is a bit in a set.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::rows::Rows;
use super::values::Values;
use crate::bits::{self, vectorised};
use crate::constraints::Constraints;
use crate::generators::tuning::packing::{CANDIDATES, WINDOW};
use crate::limits;

pub(super) struct Packer<'a> {
    values: &'a Values,
    /// The state of a row with no cells, between calls.
    blank: Vec<u8>,
    /// The last id, and then the prefix so far.
    chosen: SmallVec<usize, 8>,
    /// For each length of the prefix, the ids that may follow it. There are none at strength 1.
    levels: Vec<Vec<u64>>,
    /// Rows that a tuple fits, each after what it would gain.
    candidates: Vec<(Reverse<usize>, usize)>,
}

impl<'a> Packer<'a> {
    pub fn new(constraints: &Constraints, values: &'a Values, strength: usize) -> Self {
        let blank = constraints.root().to_vec();
        Self { values, blank, chosen: SmallVec::new(), levels: vec![Vec::new(); strength - 1], candidates: Vec::new() }
    }

    pub fn cover_tuples_ending_in(&mut self, last: usize, rows: &mut Rows) {
        self.chosen.clear();
        self.chosen.push(last);
        let mut levels = std::mem::take(&mut self.levels);
        if let Some(first) = levels.first_mut() {
            *first = self.values.earlier_partners(last);
            self.descend(&mut levels, rows);
        } else if bits::count(rows.holders.row(last)) == 0 {
            self.place(&[last], (&[], 0), rows);
        }
        self.levels = levels;
    }

    fn descend(&mut self, levels: &mut [Vec<u64>], rows: &mut Rows) {
        let [following, deeper @ ..] = levels else { unreachable!("the last level calls no other") };
        if deeper.is_empty() {
            if rows.strike_out_covered(&self.chosen, following) {
                self.place_missing(following, rows);
            }
            return;
        }
        limits::check();
        for word in 0..following.len() {
            for id in bits::ones_in(following[word], word) {
                // Ids leave the set as their turns come, so only later ones follow.
                bits::clear(following, id);
                deeper[0].clear();
                deeper[0].extend(following.iter().zip(self.values.partners.row(id)).map(|(wider, own)| wider & own));
                self.chosen.push(id);
                stacker::maybe_grow(64 << 10, 4 << 20, || self.descend(deeper, rows));
                self.chosen.pop();
            }
        }
    }

    /// Covers the chosen ids with each of these, wherever that is feasible.
    fn place_missing(&mut self, missing: &mut [u64], rows: &mut Rows) {
        if self.chosen.len() > 1 && !self.strike_out_refuted(missing, rows) {
            return;
        }
        let mut tuple = self.chosen.clone();
        for word in 0..missing.len() {
            while let Some(id) = bits::ones_in(missing[word], word).next() {
                tuple.push(id);
                let window = &missing[word..missing.len().min(word + WINDOW)];
                if let Some(row) = self.place(&tuple, (window, word), rows) {
                    bits::subtract(missing, rows.held.row(row));
                }
                bits::clear(missing, id);
                tuple.pop();
            }
        }
    }

    /// Takes out the ids that the chosen ones rule out together. Returns false if those are infeasible themselves.
    fn strike_out_refuted(&mut self, missing: &mut [u64], rows: &mut Rows) -> bool {
        let solver = &mut rows.draft.solver;
        let mark = solver.mark();
        if !solver.assume(&mut self.blank, self.chosen.iter().map(|&id| self.values.cells[id])) {
            return false;
        }
        let end = 64 * missing.len() as u32;
        solver.for_each_refuted(&mut self.blank, mark, |lit| {
            for &id in self.values.by_literal[lit.index()].iter().filter(|&&id| id < end) {
                bits::clear(missing, id as usize);
            }
        });
        solver.retract(&mut self.blank, mark);
        true
    }

    /// Puts a tuple into a row, and returns that. `None` if it is infeasible. Rows that lack only one of its ids go first,
    /// and of those the ones that hold most of the window: some words of the missing ids, and the number of the first.
    fn place(&mut self, tuple: &[usize], window: (&[u64], usize), rows: &mut Rows) -> Option<usize> {
        // Whether the tuple is feasible at all is asked only once a row has refused it.
        let mut feasible = None;
        let mut is_feasible = |rows: &mut Rows| {
            let cells = tuple.iter().map(|&id| self.values.cells[id]);
            *feasible.get_or_insert_with(|| rows.draft.solver.is_feasible(cells))
        };
        for lacks_several in [false, true] {
            let mut next_word = 0;
            while next_word < rows.words() {
                next_word = gather(rows, tuple, lacks_several, next_word, window, &mut self.candidates);
                self.candidates.sort_unstable();
                for &(_, row) in &self.candidates {
                    if rows.try_hold(row, tuple) {
                        return Some(row);
                    }
                    is_feasible(rows).then_some(())?;
                }
            }
        }
        is_feasible(rows).then_some(())?;
        let row = rows.push_blank();
        rows.try_hold(row, tuple);
        Some(row)
    }
}

vectorised! {
    /// Lists rows that a tuple may fit, from one word of rows on, until there are enough. Returns the next word.
    fn gather(
        rows: &Rows,
        tuple: &[usize],
        lacks_several: bool,
        first_word: usize,
        window: (&[u64], usize),
        candidates: &mut Vec<(Reverse<usize>, usize)>,
    ) -> usize {
        let (missing, start) = window;
        candidates.clear();
        for word in first_word..rows.words() {
            let mut fitting = bits::below(rows.draft.len(), word);
            let mut lack_one = 0;
            let mut lack_two = 0;
            for &id in tuple {
                let holders = rows.holders.row(id)[word];
                fitting &= holders | rows.open_to(id, word);
                lack_two |= lack_one & !holders;
                lack_one |= !holders;
            }
            for row in bits::ones_in(fitting & if lacks_several { lack_two } else { !lack_two }, word) {
                candidates.push((Reverse(bits::count_common(missing, &rows.held.row(row)[start..])), row));
            }
            if candidates.len() >= CANDIDATES {
                return word + 1;
            }
        }
        rows.words()
    }
}
