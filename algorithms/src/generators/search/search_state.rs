//! The state of a local search.
//!
//! Between moves every live row is whole and valid. `open` lists exactly the wanted tuples that no row covers, and a
//! cell's *loss* is the weight of the tuples through it that its row alone covers. The search starts with every wanted
//! tuple covered, so a tuple is listed only after a valid row held it, and none needs a test of feasibility.

use std::ops::ControlFlow;

use smallvec::SmallVec;

use super::row_index::RowIndex;
use super::store::{ALONE, Query, Store};
use super::targets::TargetTuples;
use super::uncovered_tuples::{BASE, UncoveredTuples};
use crate::generators::charges;
use crate::generators::tuples::Layout;
use crate::{Cell, FREE, Problem, Suite, bits};

/// Cells to write into a row, and the bits of its state that flip, by their bytes.
#[derive(Default)]
pub(super) struct Move {
    pub row: usize,
    pub cells: Vec<Cell>,
    pub flips: Vec<(u32, u8)>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Slot {
    pub loss: i64,
    /// The turn at which the cell last changed, or 0.
    pub changed: u64,
}

#[derive(Clone)]
pub(super) struct SearchState<'a> {
    pub targets: &'a TargetTuples<'a>,
    columns: usize,
    /// Each row's ids. A dropped row stays in place.
    ids: Vec<u32>,
    /// Each row's state in the solver, with only its kept cells fixed.
    states: Vec<u8>,
    slots: Vec<Slot>,
    pub live: Vec<usize>,
    pub holders: RowIndex,
    /// One for each group.
    stores: Vec<Store<'a>>,
    pub open: UncoveredTuples,
    /// Counts the moves, and the turns that passed without one.
    pub turn: u64,
    /// Steps taken and not yet reported, each about a nanosecond's work.
    pub work: u64,
    rare: Vec<u32>,
}

impl<'a> SearchState<'a> {
    /// Takes valid rows without free cells, which cover every wanted tuple. `spend` hears of the steps taken, and may
    /// stop them.
    pub fn new<B>(
        targets: &'a TargetTuples<'a>,
        suite: &Suite,
        mut spend: impl FnMut(u64) -> ControlFlow<B>,
    ) -> ControlFlow<B, Self> {
        let TargetTuples { problem, groups, layout, .. } = targets;
        let columns = suite.columns();
        let mut slots = vec![Slot::default(); suite.len() * columns];
        let count = |row: usize, tuple: &[usize]| {
            for column in tuple {
                slots[row * columns + column].loss += BASE;
            }
        };
        targets.for_each_alone(suite, count, &mut spend)?;
        let mut stores: Vec<Store> = groups.iter().map(|group| Store::new(targets, group, suite.len())).collect();
        let mut solver = problem.constraints.solver();
        let mut states = Vec::new();
        for (row, cells) in suite.rows().enumerate() {
            states.extend(solver.witnessing(cells, if row < problem.kept.len() { problem.kept.row(row) } else { &[] }));
            for (store, group) in stores.iter_mut().zip(groups) {
                spend(store.fill(row, group.columns.iter().map(|&column| cells[column])))?;
            }
            spend(10 * columns as u64 + solver.take_work())?;
        }
        ControlFlow::Continue(Self {
            targets,
            columns,
            ids: suite.rows().flat_map(|cells| layout.ids(cells)).map(|id| id as u32).collect(),
            states,
            slots,
            live: (0..suite.len()).collect(),
            holders: RowIndex::new(layout, suite),
            stores,
            open: UncoveredTuples::new(groups.iter().map(|group| group.strength).max().unwrap_or(1)),
            turn: 0,
            work: 0,
            rare: Vec::new(),
        })
    }

    /// The memory of a search state with this many rows, before any weight is raised.
    pub fn bytes(targets: &TargetTuples, rows: usize) -> f64 {
        let stores: f64 = targets.groups.iter().map(|group| Store::bytes(targets.problem, group, rows)).sum();
        Self::least_bytes(targets.problem, rows) + stores
    }

    /// The same without its stores.
    pub fn least_bytes(problem: &Problem, rows: usize) -> f64 {
        let values: usize = problem.domains().iter().sum();
        rows as f64 * (22 * problem.columns() + problem.constraints.root().len() + values / 8) as f64
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.live.len()
    }

    #[inline]
    pub fn ids(&self, row: usize) -> &[u32] {
        &self.ids[row * self.columns..][..self.columns]
    }

    #[inline]
    pub fn slot(&self, row: usize, column: usize) -> Slot {
        self.slots[row * self.columns + column]
    }

    /// A row's state, to be left as it is found, and its slots.
    #[inline]
    pub fn state_and_slots(&mut self, row: usize) -> (&mut [u8], &[Slot]) {
        let bytes = self.targets.problem.constraints.root().len();
        (&mut self.states[row * bytes..][..bytes], &self.slots[row * self.columns..][..self.columns])
    }

    pub fn suite(&mut self) -> Suite {
        self.work += (self.len() * self.columns) as u64;
        let ids = self.live.iter().flat_map(|&row| self.ids(row));
        Suite::from_cells(self.columns, ids.map(|&id| self.targets.layout.cell(id as usize).value).collect())
    }

    /// The place among the live rows of the one that alone covers least, and its loss. Kept rows are not considered.
    pub fn weakest_row(&mut self) -> Option<(usize, i64)> {
        let mut weakest = None;
        for place in (self.targets.problem.kept.len()..self.len()).rev() {
            self.work += charges::row_loss(self.columns);
            let loss = self.slots[self.live[place] * self.columns..][..self.columns].iter().map(|slot| slot.loss).sum();
            weakest = weakest.filter(|&(_, least)| least <= loss).or(Some((place, loss)));
            if loss == 0 {
                break;
            }
        }
        weakest
    }

    pub fn drop_row(&mut self, place: usize) {
        let row = self.live.remove(place);
        for column in 0..self.columns {
            self.change::<false>(row, column);
        }
    }

    /// The suite, with every cell free that coverage does not need.
    pub fn into_sparse_suite(mut self) -> Suite {
        let mut suite = self.suite();
        for (place, row) in self.live.clone().into_iter().enumerate() {
            for column in 0..self.columns {
                if self.slot(row, column).loss == 0 && !self.targets.is_kept(row, column) {
                    self.change::<false>(row, column);
                    suite.row_mut(place)[column] = FREE;
                }
            }
        }
        suite
    }

    /// The weight that a move covers, less the weight that it uncovers: exactly for one cell, and at least for several.
    pub fn score(&mut self, &Move { row, ref cells, .. }: &Move) -> i64 {
        let loss: i64 = cells.iter().map(|cell| self.slot(row, cell.column).loss).sum();
        let layout = &self.targets.layout;
        let ids = &mut self.ids[row * self.columns..][..self.columns];
        let swap = |cell: &Cell| std::mem::replace(&mut ids[cell.column], layout.id(cell.column, cell.value));
        let old: SmallVec<u32, 16> = cells.iter().map(swap).collect();
        let gain: i64 =
            self.open.iter().map(|(tuple, weight)| if holds(layout, ids, tuple) { weight } else { 0 }).sum();
        for (cell, id) in cells.iter().zip(old) {
            ids[cell.column] = id;
        }
        self.work += charges::move_gain(self.open.len());
        gain - loss
    }

    /// All the old cells go before any new one comes, so the row is never invalid and no infeasible tuple is listed.
    pub fn apply(&mut self, &Move { row, ref cells, ref flips }: &Move) {
        self.turn += 1;
        for cell in cells {
            self.change::<false>(row, cell.column);
        }
        let layout = &self.targets.layout;
        let ids = &mut self.ids[row * self.columns..][..self.columns];
        for cell in cells {
            ids[cell.column] = layout.id(cell.column, cell.value);
            self.slots[row * self.columns + cell.column].changed = self.turn;
        }
        self.work += charges::making_move(self.open.len());
        self.open.remove(|tuple| holds(layout, ids, tuple));
        for cell in cells {
            self.change::<true>(row, cell.column);
        }
        let (state, _) = self.state_and_slots(row);
        for &(byte, bits) in flips {
            state[byte as usize] ^= bits;
        }
    }

    /// Updates the losses as a cell joins or leaves its row, and lists the tuples that its leaving uncovers.
    fn change<const JOINS: bool>(&mut self, row: usize, column: usize) {
        let targets = self.targets;
        let row_ids = &self.ids[row * self.columns..][..self.columns];
        let id = row_ids[column];
        let value = targets.layout.cell(id as usize).value;
        bits::clear(self.holders.of_mut(id), row);
        for &(number, position) in &targets.places[column] {
            let group = &targets.groups[number];
            let holders = self.holders.of(id);
            self.rare.clear();
            let query = Query { joins: JOINS, row, position, value, holders, index: &self.holders };
            self.work += self.stores[number].answer(&query, &mut self.rare);
            self.work += charges::rare_tuples(self.rare.len());
            // A tuple that two groups want has a weight in each.
            let cell_key = targets.keys[id as usize].wrapping_add(number as u64);
            for listed in self.rare.chunks_exact(group.strength) {
                let partners = listed[1..].iter().map(|&position| group.columns[position as usize]);
                let ids = partners.clone().map(|column| row_ids[column]);
                if !targets.wants(ids.clone().chain([id])) {
                    continue;
                }
                let key = ids.clone().fold(cell_key, |key, id| key.wrapping_add(targets.keys[id as usize]));
                let weight = self.open.weight(key);
                let is_alone = listed[0] == ALONE;
                let slots = &mut self.slots[if is_alone { row } else { listed[0] as usize } * self.columns..];
                let change = if JOINS == is_alone { weight } else { -weight };
                slots[column].loss += change;
                for column in partners {
                    slots[column].loss += change;
                }
                if !JOINS && is_alone {
                    self.open.push(id, ids, key, weight);
                }
            }
        }
        if JOINS {
            bits::set(self.holders.of_mut(id), row);
        }
    }
}

#[inline(always)]
fn holds(layout: &Layout, row_ids: &[u32], tuple: &[u32]) -> bool {
    tuple.iter().fold(true, |all, &id| all & (row_ids[layout.position(id as usize)] == id))
}
