//! A suite under construction, whose every row always has a valid completion.

use super::Context;
use crate::constraints::{Lit, Solver};
use crate::{Cell, Error, FREE, Group, Problem, Suite};

pub(super) struct Draft<'a> {
    pub solver: Solver<'a>,
    columns: usize,
    cells: Vec<u16>,
    /// The solver's state of each row.
    states: Vec<u8>,
}

impl<'a> Draft<'a> {
    /// Starts with the problem's kept rows.
    pub fn new(problem: &'a Problem) -> Result<Self, Error> {
        let solver = problem.constraints.solver();
        let mut draft = Self { solver, columns: problem.columns(), cells: Vec::new(), states: Vec::new() };
        for (row, cells) in problem.kept.rows().enumerate() {
            draft.push_blank();
            if !draft.try_set(row, Cell::of(cells)) {
                return Err(Error::InvalidKeptRow { row });
            }
        }
        Ok(draft)
    }

    /// Fails unless there is room for a table of `table_bytes` and the rows that the group will need.
    pub fn reserve(problem: &Problem, group: &Group, table_bytes: f64, context: &Context) -> Result<(), Error> {
        let mut domains: Vec<usize> = group.columns.iter().map(|&column| problem.domains()[column]).collect();
        domains.sort_unstable_by(|a, b| b.cmp(a));
        let rows: f64 = domains[..group.strength].iter().map(|&size| size as f64).product();
        context.reserve(table_bytes + Self::bytes(problem, rows))
    }

    /// The memory for this many rows: their cells, states and bit sets, with room for the buffers to grow.
    pub fn bytes(problem: &Problem, rows: f64) -> f64 {
        let values: usize = problem.domains().iter().sum();
        2.0 * rows * (2 * problem.columns() + problem.constraints.root().len() + values / 8 + 16) as f64
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.cells.len() / self.columns
    }

    #[inline]
    pub fn row(&self, row: usize) -> &[u16] {
        &self.cells[row * self.columns..][..self.columns]
    }

    pub fn state(&self, row: usize) -> &[u8] {
        let width = self.solver.blank().len();
        &self.states[row * width..][..width]
    }

    pub fn push_blank(&mut self) -> usize {
        self.cells.resize(self.cells.len() + self.columns, FREE);
        self.states.extend_from_slice(self.solver.blank());
        self.len() - 1
    }

    /// Sets cells, each free or unchanged, if the row stays feasible. Otherwise changes nothing.
    #[inline]
    pub fn try_set(&mut self, row: usize, cells: impl IntoIterator<Item = Cell> + Clone) -> bool {
        let width = self.solver.blank().len();
        let feasible = self.solver.assign(&mut self.states[row * width..][..width], cells.clone());
        if feasible {
            for cell in cells {
                self.cells[row * self.columns + cell.column] = cell.value;
            }
        }
        feasible
    }

    /// Adds cells to a row's state if it stays feasible, and visits literals that they make false. The cells themselves are
    /// left to [`Self::write_implied`].
    #[inline]
    pub fn try_to_imply(&mut self, row: usize, cells: impl IntoIterator<Item = Cell>, visit: impl FnMut(Lit)) -> bool {
        let width = self.solver.blank().len();
        let state = &mut self.states[row * width..][..width];
        let mark = self.solver.mark();
        let is_feasible = self.solver.assume(state, cells);
        if is_feasible {
            self.solver.for_each_refuted(state, mark, visit);
            self.solver.keep(state, mark);
        }
        is_feasible
    }

    /// Writes a cell that the row's state already implies.
    #[inline]
    pub fn write_implied(&mut self, row: usize, cell: Cell) {
        self.cells[row * self.columns + cell.column] = cell.value;
    }

    /// Visits the values of a column that a row cannot have, where they can all be found at once.
    pub fn for_each_impossible(&mut self, row: usize, column: usize, visit: impl FnMut(usize)) {
        let width = self.solver.blank().len();
        self.solver.for_each_impossible(&mut self.states[row * width..][..width], column, visit);
    }

    pub fn into_suite(self) -> Suite {
        Suite::from_cells(self.columns, self.cells)
    }
}

/// The groups, strongest first: their rows do most of the weaker groups' work.
pub(super) fn strongest_first(problem: &Problem) -> Vec<&Group> {
    let mut groups: Vec<&Group> = problem.groups.iter().collect();
    groups.sort_by_key(|group| std::cmp::Reverse(group.strength));
    groups
}
