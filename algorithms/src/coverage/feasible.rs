//! Feasible tuples: how many there are, and which of them a suite lacks.
//!
//! Tuples of independent components combine freely, so the count is a coefficient in a product of one polynomial a
//! component. Within a component, prefixes are walked depth first beside a pool of valid rows. A tuple in a pooled
//! row is feasible, and only the others go to the solver.

use std::ops::ControlFlow;

use rayon::prelude::*;
use smallvec::SmallVec;

use super::{all_tuples, refuse_above_limit};
use crate::constraints::{Constraints, Exclusions, Solver};
use crate::limits::{self, Limit};
use crate::space::Sampler;
use crate::{Cell, Error, Group, Suite, bits, seed};

/// A component with more work than this is split among threads, and its pool starts with some random rows.
const PARALLEL_WORK: f64 = 1e6;
/// With more work than this in all, it pays to reduce the clauses first.
const REDUCED_WORK: f64 = 1e9;
const SEED_ROWS: usize = 32;
const MAX_EXCLUSION_BYTES: f64 = 2.5e8;

/// Roughly how many steps [`feasible_tuples`] takes. Each prefix within a component costs a call of the solver and a
/// pass over some pooled rows.
pub fn feasibility_work(constraints: &Constraints, group: &Group) -> f64 {
    let components = constraints.components(&group.columns);
    components.iter().map(|columns| component_work(constraints, columns, group.strength)).sum()
}

fn component_work(constraints: &Constraints, columns: &[usize], strength: usize) -> f64 {
    let tuples = all_tuples(columns.iter().map(|&column| constraints.domains()[column]), strength.min(columns.len()));
    tuples[..tuples.len() - 1].iter().sum::<f64>() * (200.0 + 4.0 * tuples[1])
}

/// Counts exactly the group's tuples that some valid row holds. Fails if the strength is impossible, or if the count
/// would take more than [`MAX_WORK`](super::MAX_WORK) steps or not fit in the result.
pub fn feasible_tuples(constraints: &Constraints, group: &Group) -> Result<u128, Error> {
    group.validate()?;
    let strength = group.strength;
    let domains = group.columns.iter().map(|&column| constraints.domains()[column]);
    let amount = all_tuples(domains, strength)[strength];
    let limit = 1e38;
    if amount > limit {
        return Err(Error::TooLarge { amount, unit: "tuples", limit });
    }
    let reduced = (feasibility_work(constraints, group) > REDUCED_WORK).then(|| constraints.reduced());
    let constraints = reduced.as_ref().unwrap_or(constraints);
    let mut product = vec![0u128; strength + 1];
    product[0] = 1;
    for columns in constraints.components(&group.columns) {
        if columns.len() > 1 {
            refuse_above_limit(component_work(constraints, &columns, strength))?;
        }
        let counts = count_in_component(constraints, &columns, strength.min(columns.len()));
        // Saturation can only touch coefficients that the wanted one does not use, since that one fits.
        for size in (1..=strength).rev() {
            for (taken, count) in (1..=size).zip(&counts) {
                product[size] = product[size].saturating_add(product[size - taken].saturating_mul(*count));
            }
        }
    }
    Ok(product[strength])
}

/// The feasible tuples of each size from 1 to `most`. Each thread takes every nth first column, with a pool of its own.
fn count_in_component(constraints: &Constraints, columns: &[usize], most: usize) -> Vec<u128> {
    let is_large = component_work(constraints, columns, most) > PARALLEL_WORK;
    let threads = if is_large { rayon::current_num_threads() } else { 1 };
    // A part says exactly which values a prefix rules out, so it needs no pool.
    let is_exact = constraints.is_in_part(columns[0]);
    let is_worthwhile = is_large && !is_exact && Exclusions::bytes(constraints, columns) < MAX_EXCLUSION_BYTES;
    let exclusions = is_worthwhile.then(|| Exclusions::new(constraints, columns, &mut constraints.solver()));
    let share = |thread: usize| -> Vec<u128> {
        if most == 1 {
            return Vec::new();
        }
        let mut walk = Walk::new(constraints, columns);
        if is_large && !is_exact {
            let mut sampler = Sampler::value_by_value(constraints);
            let mut rng = seed::rng(0);
            for row in (0..SEED_ROWS).map(|_| sampler.draw(&mut rng)) {
                walk.pool(|_, cell| row[cell.column] == cell.value);
            }
        }
        walk.turn = (thread, threads);
        walk.exclusions = exclusions.as_ref();
        (2..=most).map(|size| walk.count(size, is_exact)).collect()
    };
    let limit = Limit::current();
    let limited = |thread| limit.clone().apply(|| share(thread));
    let shares: Vec<Vec<u128>> =
        if is_large { (0..threads).into_par_iter().map(limited).collect() } else { vec![share(0)] };
    let live = columns.iter().flat_map(|&column| constraints.cells(column)).filter(|&cell| !constraints.is_dead(cell));
    std::iter::once(live.count() as u128)
        .chain((0..most - 1).map(|size| shares.iter().map(|share| share[size]).sum()))
        .collect()
}

/// Visits each feasible tuple of the group that no row of `valid` holds, until `visit` breaks. The rows must be valid.
pub fn for_each_missing<B>(
    constraints: &Constraints,
    valid: &Suite,
    group: &Group,
    mut visit: impl FnMut(&[Cell]) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let mut walk = Walk::new(constraints, &group.columns);
    for row in valid.rows() {
        walk.pool(|_, cell| row[cell.column] == cell.value);
    }
    let mut tuple = Vec::new();
    walk.descend(group.strength, 0, &mut |walk, first| {
        walk.unpooled(first).into_iter().try_for_each(|cell| {
            if !walk.solver.permits(&mut walk.state, [cell]) {
                return ControlFlow::Continue(());
            }
            tuple.clone_from(&walk.prefix);
            tuple.push(cell);
            visit(&tuple)
        })
    })
}

struct Walk<'a> {
    constraints: &'a Constraints,
    solver: Solver<'a>,
    /// The state of the prefix.
    state: Vec<u8>,
    prefix: Vec<Cell>,
    /// The cell that each bit stands for, and where each column's bits start.
    cells: Vec<Cell>,
    offsets: Vec<usize>,
    /// Valid rows as bit sets, `words` words each.
    rows: Vec<u64>,
    words: usize,
    /// For each length of the prefix, the pooled rows that hold that much of it. A whole prefix has no list: a leaf
    /// usually needs only a few rows, and tests them for the last bit itself.
    matching: Vec<Vec<u32>>,
    last_bit: usize,
    /// For each length of the prefix, the cells that propagation has not ruled out.
    possible: Vec<Vec<u64>>,
    exclusions: Option<&'a Exclusions>,
    bits_by_literal: Vec<SmallVec<u32, 2>>,
    /// This walk takes the first columns whose position leaves the first number when divided by the second.
    turn: (usize, usize),
}

impl<'a> Walk<'a> {
    fn new(constraints: &'a Constraints, columns: &[usize]) -> Self {
        let solver = constraints.solver();
        let cells: Vec<Cell> = columns.iter().flat_map(|&column| constraints.cells(column)).collect();
        let mut live = vec![0; cells.len().div_ceil(64)];
        for bit in (0..cells.len()).filter(|&bit| !constraints.is_dead(cells[bit])) {
            bits::set(&mut live, bit);
        }
        Self {
            constraints,
            possible: vec![live],
            bits_by_literal: constraints.places_by_literal(cells.iter().copied()),
            turn: (0, 1),
            exclusions: None,
            last_bit: 0,
            state: solver.blank().to_vec(),
            solver,
            prefix: Vec::new(),
            words: cells.len().div_ceil(64),
            cells,
            offsets: bits::offsets(columns.iter().map(|&column| constraints.domains()[column])),
            rows: Vec::new(),
            matching: vec![Vec::new(); columns.len()],
        }
    }

    /// Adds a valid row that holds the prefix.
    fn pool(&mut self, holds: impl Fn(&Self, Cell) -> bool) {
        let mut row = vec![0; self.words];
        for bit in (0..self.cells.len()).filter(|&bit| holds(self, self.cells[bit])) {
            bits::set(&mut row, bit);
        }
        let number = (self.rows.len() / self.words) as u32;
        for rows in &mut self.matching[..=self.prefix.len()] {
            rows.push(number);
        }
        self.rows.extend(row);
    }

    /// Calls `leaf` under each feasible prefix of `size - 1` cells, with the first bit that can follow it.
    fn descend<B>(
        &mut self,
        size: usize,
        from: usize,
        leaf: &mut impl FnMut(&mut Self, usize) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let depth = self.prefix.len();
        if depth + 1 == size {
            return leaf(self, self.offsets[from]);
        }
        self.possible.resize(self.possible.len().max(depth + 2), Vec::new());
        let (skip, step) = if depth == 0 { self.turn } else { (0, 1) };
        for position in (from + skip..self.offsets.len() - (size - depth)).step_by(step) {
            if depth == 0 || depth + 2 < size {
                limits::check();
            }
            for bit in self.offsets[position]..self.offsets[position + 1] {
                let mark = self.solver.mark();
                if !bits::get(&self.possible[depth], bit) || !self.solver.assume(&mut self.state, [self.cells[bit]]) {
                    continue;
                }
                let (wider, narrower) = self.matching.split_at_mut(depth + 1);
                narrower[0].clear();
                if depth + 2 < size {
                    narrower[0].extend(
                        wider[depth].iter().filter(|&&row| bits::get(&self.rows[row as usize * self.words..], bit)),
                    );
                }
                self.last_bit = bit;
                let (wider, narrower) = self.possible.split_at_mut(depth + 1);
                narrower[0].clone_from(&wider[depth]);
                self.solver.for_each_refuted(&mut self.state, mark, |lit| {
                    for &bit in &self.bits_by_literal[lit.index()] {
                        bits::clear(&mut narrower[0], bit as usize);
                    }
                });
                if let Some(exclusions) = self.exclusions {
                    for (word, cells) in narrower[0].iter_mut().enumerate() {
                        *cells &= !exclusions.word(&[bit], word);
                    }
                }
                self.prefix.push(self.cells[bit]);
                stacker::maybe_grow(64 << 10, 4 << 20, || self.descend(size, position + 1, leaf))?;
                self.prefix.pop();
                self.solver.retract(&mut self.state, mark);
            }
        }
        ControlFlow::Continue(())
    }

    /// The cells from bit `first` on that may follow the prefix as far as propagation can tell, by word.
    fn candidates(&self, first: usize) -> impl Iterator<Item = u64> {
        self.possible[self.prefix.len()]
            .iter()
            .enumerate()
            .skip(first / 64)
            .map(move |(word, cells)| cells & !bits::below(first, word))
    }

    /// Those candidates that no pooled row holds together with the prefix.
    fn unpooled(&self, first: usize) -> Vec<Cell> {
        let skipped: usize = first / 64;
        let mut lacking: Vec<u64> = self.candidates(first).collect();
        let holds_last =
            |&&row: &&u32| self.prefix.is_empty() || bits::get(&self.rows[row as usize * self.words..], self.last_bit);
        for &row in self.matching[self.prefix.len().saturating_sub(1)].iter().filter(holds_last) {
            let row = &self.rows[row as usize * self.words + skipped..];
            let left = lacking.iter_mut().zip(row).fold(0, |left, (lacking, held)| {
                *lacking &= !held;
                left | *lacking
            });
            if left == 0 {
                break;
            }
        }
        bits::ones(&lacking).map(|bit| self.cells[skipped * 64 + bit]).collect()
    }

    fn count(&mut self, size: usize, are_candidates_feasible: bool) -> u128 {
        let mut count = 0;
        let _ = self.descend::<()>(size, 0, &mut |walk, first| {
            let candidates = walk.candidates(first).map(|cells| cells.count_ones() as usize).sum::<usize>();
            let infeasible = if are_candidates_feasible { 0 } else { walk.count_infeasible(first) };
            count += (candidates - infeasible) as u128;
            ControlFlow::Continue(())
        });
        count
    }

    /// Settles the candidates, packing as many as it can into each new pooled row.
    fn count_infeasible(&mut self, first: usize) -> usize {
        let mut unsettled = self.unpooled(first);
        let mut infeasible = 0;
        while !unsettled.is_empty() {
            let mark = self.solver.mark();
            let mut packed = false;
            unsettled.retain(|&cell| {
                let fits = self.solver.assume(&mut self.state, [cell]);
                packed |= fits;
                infeasible += usize::from(!packed);
                packed && !fits
            });
            if packed {
                self.pool(|walk, cell| walk.constraints.witnesses(&walk.state, cell));
            }
            self.solver.retract(&mut self.state, mark);
        }
        infeasible
    }
}
