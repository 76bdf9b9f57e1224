//! Lower bounds that need no search.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::Start;
use crate::generators::construct::binary_pairwise_rows;
use crate::generators::tuning::bound::MAX_CELLS;
use crate::{FREE, Group, Problem, Suite};

pub(super) fn direct(problem: &Problem, start: &Start) -> usize {
    let is_open = |&&column: &&usize| problem.domains()[column] > 1 && !problem.constraints.binds(column);
    // Any columns that no rule binds hold a binary pairwise array.
    let binary = problem.groups.iter().filter(|group| start.is_complete && group.strength > 1);
    let binary = binary.map(|group| group.columns.iter().filter(is_open).count()).filter(|&columns| columns > 1);
    binary.map(binary_pairwise_rows).fold(widest_set(problem, &start.suite), usize::max)
}

/// Each wanted tuple of one set of t columns needs a row of its own. The suite covers just the wanted tuples.
fn widest_set(problem: &Problem, suite: &Suite) -> usize {
    let mut search = Search { problem, suite, best: problem.kept.len(), cells: 0, seen: FxHashSet::default() };
    for Group { columns, strength } in &problem.groups {
        let live = |column: usize| problem.constraints.cells(column).filter(|&cell| !problem.constraints.is_dead(cell));
        let mut widths: Vec<(usize, usize)> = columns.iter().map(|&column| (live(column).count(), column)).collect();
        widths.sort_by_key(|&(width, _)| Reverse(width));
        search.extend(&widths, *strength, &mut Vec::new(), 1);
    }
    search.best
}

struct Search<'a> {
    problem: &'a Problem,
    suite: &'a Suite,
    best: usize,
    cells: usize,
    seen: FxHashSet<u64>,
}

impl Search<'_> {
    /// Branch and bound, widest columns first. `product` is that of the chosen widths.
    fn extend(&mut self, widths: &[(usize, usize)], left: usize, chosen: &mut Vec<usize>, product: usize) {
        if left == 0 {
            return self.count(chosen);
        }
        for (index, next) in widths.windows(left).enumerate() {
            let most = next.iter().fold(product, |product, &(width, _)| product.saturating_mul(width));
            let hope = most.saturating_add(self.problem.kept.len()).min(self.suite.len());
            if hope <= self.best || self.cells > MAX_CELLS {
                return;
            }
            chosen.push(next[0].1);
            stacker::maybe_grow(1 << 16, 1 << 20, || {
                self.extend(&widths[index + 1..], left - 1, chosen, product.saturating_mul(next[0].0));
            });
            chosen.pop();
        }
    }

    /// A kept row that repeats an earlier one's tuple is a row more.
    fn count(&mut self, columns: &[usize]) {
        let domains = self.problem.domains();
        // If this wraps, two tuples may count as one, which only weakens the bound.
        let number = |row: &[u16]| {
            columns.iter().try_fold(0u64, |number, &column| {
                (row[column] != FREE)
                    .then(|| number.wrapping_mul(domains[column] as u64).wrapping_add(row[column].into()))
            })
        };
        self.seen.clear();
        let repeats = self.problem.kept.rows().filter_map(number).filter(|&number| !self.seen.insert(number)).count();
        self.seen.extend(self.suite.rows().filter_map(number));
        self.cells += self.suite.len() * columns.len();
        self.best = self.best.max(self.seen.len() + repeats);
    }
}
