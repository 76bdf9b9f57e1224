//! What a search must keep covered. All its workers share this.

use std::ops::ControlFlow;

use rand::RngExt;
use rustc_hash::FxHashSet;

use super::essential_pairs::EssentialPairs;
use super::row_index::RowIndex;
use super::uniquely_covered;
use crate::bits::{self, BitMatrix};
use crate::generators::Context;
use crate::generators::tuning::simplified::{FEWEST_BOUND_COLUMNS, MOST_ESSENTIAL};
use crate::generators::tuples::Layout;
use crate::{FREE, Group, Problem, Suite, seed};

pub(super) struct TargetTuples<'a> {
    pub problem: &'a Problem,
    pub groups: Vec<Group>,
    /// The ids of all the problem's columns, in their own order.
    pub layout: Layout,
    /// A random number for each id.
    pub keys: Vec<u64>,
    /// For each column, the groups that have it and its position in each.
    pub places: Vec<Vec<(usize, usize)>>,
    /// If not every feasible tuple is wanted, the rows that hold those that are.
    wanted: Option<RowIndex>,
    /// If only the essential pairs of the one group are watched, each id's partners in those.
    pub essential: Option<BitMatrix>,
}

impl<'a> TargetTuples<'a> {
    /// Wants all the feasible tuples of these groups, or only those in the rows of `wanted`.
    pub fn new(problem: &'a Problem, groups: Vec<Group>, wanted: Option<&Suite>) -> Self {
        let layout = Layout::new(problem, (0..problem.columns()).collect());
        let mut places = vec![Vec::new(); problem.columns()];
        for (number, group) in groups.iter().enumerate() {
            for (position, &column) in group.columns.iter().enumerate() {
                places[column].push((number, position));
            }
        }
        let keys = seed::rng(0).random_iter().take(layout.id_count()).collect();
        let wanted = wanted.map(|suite| RowIndex::new(&layout, suite));
        Self { problem, groups, layout, keys, places, wanted, essential: None }
    }

    /// Leaves out the pairs that others imply, if those are many and there is room. The suite is whole and complete.
    pub fn without_implied_pairs(mut self, complete: &Suite, context: &Context) -> Self {
        if let [group @ Group { strength: 2, .. }] = &self.groups[..]
            && self.problem.constraints.bound_columns() >= FEWEST_BOUND_COLUMNS
            && context.reserve(2.0 * EssentialPairs::bytes(&self.layout)).is_ok()
        {
            let essential = EssentialPairs::new(&self.layout, group, complete);
            self.essential = (essential.share <= MOST_ESSENTIAL).then_some(essential.partners);
        }
        self
    }

    pub fn has_rules(&self) -> bool {
        self.problem.constraints.bound_columns() > 0
    }

    #[inline]
    pub fn is_kept(&self, row: usize, column: usize) -> bool {
        row < self.problem.kept.len() && self.problem.kept.row(row)[column] != FREE
    }

    /// Whether a feasible tuple of one of the groups is wanted.
    #[inline]
    pub fn wants(&self, ids: impl Iterator<Item = u32> + Clone) -> bool {
        self.wanted.as_ref().is_none_or(|wanted| wanted.cover(ids))
    }

    /// Visits the row and the columns of each wanted tuple, of any group, that exactly one row covers.
    pub fn for_each_alone<B>(
        &self,
        suite: &Suite,
        mut visit: impl FnMut(usize, &[usize]),
        mut spend: impl FnMut(u64) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let mut visit = |row: usize, columns: &[usize]| {
            let id = |&column: &usize| self.layout.id(column, suite.row(row)[column]);
            let is_essential =
                |pairs: &BitMatrix| bits::get(pairs.row(id(&columns[0]) as usize), id(&columns[1]) as usize);
            if self.wants(columns.iter().map(id)) && self.essential.as_ref().is_none_or(is_essential) {
                visit(row, columns);
            }
        };
        self.groups.iter().try_for_each(|group| {
            uniquely_covered::uniquely_covered(self.problem, group, suite, &mut visit, &mut spend)
        })
    }
}

/// A group without the columns that the rules fix, or tie value for value to an earlier one: whatever covers the rest
/// covers them. A whole, complete suite shows which they are, since it holds every feasible pair.
pub(super) fn reduced(problem: &Problem, group: &Group, suite: &Suite) -> Group {
    let mut seen = FxHashSet::default();
    let is_needed = |&column: &usize| {
        if group.strength == 1 || !problem.constraints.binds(column) {
            return true;
        }
        // The column with its values renamed in order of appearance.
        let mut names = vec![FREE; problem.domains()[column]];
        let mut count = 0;
        let rename = |row: &[u16]| {
            let name = &mut names[usize::from(row[column])];
            if *name == FREE {
                *name = count;
                count += 1;
            }
            *name
        };
        let pattern: Vec<u16> = suite.rows().map(rename).collect();
        count > 1 && seen.insert(pattern)
    };
    let columns: Vec<usize> = group.columns.iter().copied().filter(is_needed).collect();
    if columns.is_empty() { group.clone() } else { Group { strength: group.strength.min(columns.len()), columns } }
}
