//! Which of the tuples through a cell are *rare*: covered by at most one other row. Only they matter to a move.
//!
//! A [`Scan`] works that out from the rows, and a [`Table`] looks it up. [`Pairs`] leaves out the pairs that others imply.
//! All name a group's columns by position.

mod pairs;
mod scan;
mod table;

use pairs::Pairs;
use scan::Scan;
use table::Table;

use super::row_index::RowIndex;
use super::targets::TargetTuples;
use crate::coverage::all_tuples;
use crate::{Group, Problem};

/// In place of the other row, when there is none.
pub(super) const ALONE: u32 = u32::MAX;

/// A cell that joins a row or leaves it, and the other rows that have it.
pub(super) struct Query<'a> {
    pub joins: bool,
    pub row: usize,
    pub position: usize,
    pub value: u16,
    pub holders: &'a [u64],
    /// The rows that have each id.
    pub index: &'a RowIndex,
}

#[derive(Clone)]
pub(super) enum Store<'a> {
    Pairs(Pairs<'a>),
    Scan(Scan),
    Table(Table),
}

/// A table with more entries than this is slow to copy and misses the cache.
const MAX_ENTRIES: f64 = (1 << 21) as f64;

/// The entries of a group's table, if that would be faster than a scan of this many rows.
fn table_entries(problem: &Problem, group: &Group, rows: usize) -> Option<usize> {
    let domains = || group.columns.iter().map(|&column| problem.domains()[column]);
    let entries =
        Some(all_tuples(domains(), group.strength)[group.strength]).filter(|&entries| entries <= MAX_ENTRIES)?;
    let through = group.column_sets(group.strength) * group.strength as f64 / group.columns.len() as f64;
    let holders = rows as f64 * group.columns.len() as f64 / domains().sum::<usize>() as f64;
    (through * (Table::steps(entries as usize) as f64) < Scan::estimate(group, holders)).then_some(entries as usize)
}

impl<'a> Store<'a> {
    /// A store of rows that are all free.
    pub fn new(targets: &'a TargetTuples, group: &'a Group, rows: usize) -> Self {
        if let Some(essential) = &targets.essential {
            return Self::Pairs(Pairs::new(&targets.layout, essential, &group.columns, rows));
        }
        let problem = targets.problem;
        let domains: Vec<usize> = group.columns.iter().map(|&column| problem.domains()[column]).collect();
        match table_entries(problem, group, rows) {
            Some(_) => Self::Table(Table::new(&domains, group.strength, rows)),
            None => Self::Scan(Scan::new(domains.len(), group.strength, rows)),
        }
    }

    pub fn bytes(problem: &Problem, group: &Group, rows: usize) -> f64 {
        (8 * table_entries(problem, group, rows).unwrap_or(0) + rows * (2 * group.columns.len() + 64)) as f64
    }

    /// Writes a whole row over a free one. Returns the steps taken.
    pub fn fill(&mut self, row: usize, values: impl Iterator<Item = u16>) -> u64 {
        match self {
            Self::Pairs(pairs) => pairs.fill(row, values),
            Self::Scan(scan) => scan.fill(row, values),
            Self::Table(table) => table.fill(row, values),
        }
    }

    /// Records the change. For each rare tuple it appends to `rare` the other row or [`ALONE`], and then the tuple's
    /// other positions. Returns the steps taken.
    #[inline]
    pub fn answer(&mut self, query: &Query, rare: &mut Vec<u32>) -> u64 {
        match self {
            Self::Pairs(pairs) => pairs.answer(query, rare),
            Self::Scan(scan) => scan.answer(query, rare),
            Self::Table(table) => table.answer(query, rare),
        }
    }
}
