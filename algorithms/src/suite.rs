//! A table of tests.

use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

/// Stands in a row for a cell that has no value yet, because coverage does not need it. It covers nothing until it is
/// filled.
pub const FREE: u16 = u16::MAX;

/// One value of one column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Cell {
    /// The index of the parameter.
    pub column: usize,
    /// The index of the value within that parameter.
    pub value: u16,
}

impl Cell {
    /// The cells of a row that are not free.
    pub fn of(row: &[u16]) -> impl Iterator<Item = Cell> + Clone {
        row.iter().enumerate().filter(|&(_, &value)| value != FREE).map(|(column, &value)| Cell { column, value })
    }
}

/// A table of tests. Each cell is the number of a value of its column, or [`FREE`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suite {
    /// Always in row-major order.
    cells: Array2<u16>,
}

impl Suite {
    /// A suite of this many columns, with no rows.
    pub fn new(columns: usize) -> Self {
        Self::from_cells(columns, Vec::new())
    }

    /// Makes a suite from its cells, row after row.
    ///
    /// # Panics
    /// If the cells do not make whole rows.
    pub fn from_cells(columns: usize, cells: Vec<u16>) -> Self {
        let shape = (cells.len().checked_div(columns).unwrap_or(0), columns);
        Self { cells: Array2::from_shape_vec(shape, cells).expect("the cells make whole rows") }
    }

    /// Makes a suite by asking `symbol` for the value at each row and column.
    pub(crate) fn from_fn(rows: usize, columns: usize, symbol: impl Fn(usize, usize) -> usize) -> Self {
        Self { cells: Array2::from_shape_fn((rows, columns), |(row, column)| symbol(row, column) as u16) }
    }

    /// Every row over these domains, valid or not, with the last column changing fastest.
    pub fn product(domains: &[usize]) -> Self {
        let mut row = vec![0; domains.len()];
        let mut cells = Vec::new();
        for _ in 0..domains.iter().product() {
            cells.extend_from_slice(&row);
            for (value, &domain) in row.iter_mut().zip(domains).rev() {
                *value = if usize::from(*value) + 1 == domain { 0 } else { *value + 1 };
                if *value > 0 {
                    break;
                }
            }
        }
        Self::from_cells(domains.len(), cells)
    }

    /// Copies rows into a new suite. Each must have `columns` cells.
    pub fn from_rows<R: AsRef<[u16]>>(columns: usize, rows: impl IntoIterator<Item = R>) -> Self {
        let rows = rows.into_iter();
        let mut cells = Vec::with_capacity(columns * rows.size_hint().0);
        for row in rows {
            cells.extend_from_slice(row.as_ref());
        }
        Self::from_cells(columns, cells)
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.cells.nrows()
    }

    /// Whether the suite has no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.cells.ncols()
    }

    /// The cells as an array of rows by columns. It is contiguous, in row-major order.
    pub fn view(&self) -> ArrayView2<'_, u16> {
        self.cells.view()
    }

    /// The cells of one row.
    #[inline]
    pub fn row(&self, row: usize) -> &[u16] {
        self.cells.row(row).to_slice().expect("rows are contiguous")
    }

    /// The cells of one row, to change them.
    #[inline]
    pub fn row_mut(&mut self, row: usize) -> &mut [u16] {
        self.cells.row_mut(row).into_slice().expect("rows are contiguous")
    }

    /// All the cells, row after row, to change them.
    pub(crate) fn cells_mut(&mut self) -> &mut [u16] {
        self.cells.as_slice_mut().expect("a suite is contiguous")
    }

    /// The rows, in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[u16]> + Clone {
        (0..self.len()).map(|row| self.row(row))
    }

    /// Adds a row at the end.
    ///
    /// # Panics
    /// If the row has another width.
    pub fn push(&mut self, row: &[u16]) {
        self.cells.push(Axis(0), ArrayView1::from(row)).expect("the row has the suite's width");
    }

    /// Copies the rows with these indices, in this order, into a new suite.
    pub fn select(&self, rows: impl IntoIterator<Item = usize>) -> Self {
        Self::from_rows(self.columns(), rows.into_iter().map(|row| self.row(row)))
    }
}
