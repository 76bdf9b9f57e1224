//! What each piece of a search costs, in steps. These charges define effort, so that a run repeats on any machine.
//!
//! Each has a fixed part for the call, and a part for each item that it loops over. They need only be in proportion to the
//! time taken. Changing one changes where a given effort ends a search.

/// Summing what one row alone covers.
#[inline]
pub fn row_loss(columns: usize) -> u64 {
    (1 + columns / 2) as u64
}

/// Finding what a move would gain among the uncovered tuples.
#[inline]
pub fn move_gain(uncovered: usize) -> u64 {
    (30 + 4 * uncovered) as u64
}

/// Making a move, and dropping the uncovered tuples that it covers.
#[inline]
pub fn making_move(uncovered: usize) -> u64 {
    (60 + 4 * uncovered) as u64
}

/// Booking the tuples of a changed cell that at most one other row has.
#[inline]
pub fn rare_tuples(tuples: usize) -> u64 {
    (30 + 4 * tuples) as u64
}

/// Scoring the rows that are one cell away from a tuple.
#[inline]
pub fn ranking_rows(rows: usize) -> u64 {
    (6 * rows) as u64
}

/// Picking the best of those that are left.
#[inline]
pub fn picking_row(rows: usize) -> u64 {
    (2 * rows) as u64
}

/// Copying one worker's state to another.
#[inline]
pub fn copying_state(bytes: usize) -> u64 {
    (bytes / 8) as u64
}

/// Narrowing a set of rows to those with one more value.
#[inline]
pub fn narrowing_rows(words: usize) -> u64 {
    (20 + words) as u64
}

/// Counting the values in one word's rows.
#[inline]
pub fn counting_word(rows: usize) -> u64 {
    (4 + rows) as u64
}

/// Taking the values that only one row has.
#[inline]
pub fn unique_values() -> u64 {
    2
}

/// Visiting one tuple that only one row has.
#[inline]
pub fn unique_tuple() -> u64 {
    8
}

/// Choosing an uncovered tuple, and finding the rows that are one cell away.
#[inline]
pub fn aiming(words: usize, rows: usize) -> u64 {
    (100 + 3 * words + 6 * rows) as u64
}

/// Looking through the uncovered tuples for those that share a value with the chosen one.
#[inline]
pub fn scanning_uncovered(uncovered: usize) -> u64 {
    (6 * uncovered) as u64
}

/// Crediting one of those to the rows that would cover it.
#[inline]
pub fn weighing_tuple(words: usize) -> u64 {
    (20 + 4 * words) as u64
}

/// Starting a move.
#[inline]
pub fn proposal() -> u64 {
    20
}

/// Calling for a row's repair, besides the repair's own steps.
#[inline]
pub fn repair() -> u64 {
    60
}

/// Having the solver rebuild a row, besides the solver's own steps.
#[inline]
pub fn forced_move(bound_cells: usize, columns: usize) -> u64 {
    (100 + 40 * bound_cells + columns) as u64
}

/// Drawing one move and its threshold.
#[inline]
pub fn annealing_try() -> u64 {
    25
}

/// Looking closely at one tuple that may be rare, where one column is left to choose.
#[inline]
pub fn settling_one(words: usize) -> u64 {
    (2 + words) as u64
}

/// Scanning a block of such tuples.
#[inline]
pub fn scanning_block(words: usize) -> u64 {
    (4 + words / 2) as u64
}

/// Looking closely at one, where two columns are left.
#[inline]
pub fn settling_two(words: usize) -> u64 {
    (24 + 3 * words) as u64
}

/// Scanning a pair of blocks, besides a step for each word.
#[inline]
pub fn scanning_block_pair() -> u64 {
    20
}

/// Reading which vertices go with one vertex.
#[inline]
pub fn reading_neighbours(vertices: usize) -> u64 {
    (vertices / 8) as u64
}

/// Testing whether two tuples fit in one row, besides the solver's own steps.
#[inline]
pub fn testing_pair() -> u64 {
    12
}

/// One turn of the search for a clique.
#[inline]
pub fn clique_turn(vertices: usize) -> u64 {
    (50 + vertices) as u64
}

/// Adding one column set's weight to the points that would leave it dependent.
#[inline]
pub fn pricing_points(columns: usize, points: usize) -> u64 {
    (20 + 5 * columns + points / 16) as u64
}

/// Projecting a hash family's later columns along a chosen one.
#[inline]
pub fn projecting(rows: usize, columns: usize) -> u64 {
    (rows * (8 + columns / 2)) as u64
}

/// Recording a column set that at most one row covers.
#[inline]
pub fn dependent_set() -> u64 {
    15
}

/// Finding the last two columns of such sets.
#[inline]
pub fn pairing_columns(rows: usize, columns: usize, members: usize) -> u64 {
    (20 + (2 + rows) * columns + rows * members) as u64
}

/// Changing a starter's cell, which lies in this many column sets.
#[inline]
pub fn starter_change(sets: usize) -> u64 {
    (10 + 3 * sets) as u64
}

/// Finding the changes that would cover one orbit.
#[inline]
pub fn starter_candidates(cells: usize, values: usize) -> u64 {
    (100 + cells * (2 + values)) as u64
}

/// Drawing a change that steers away from earlier suites.
#[inline]
pub fn drawing_change(rows: usize) -> u64 {
    (10 + rows) as u64
}

/// Intersecting two sets of rows, to count new tuples.
#[inline]
pub fn intersecting_rows(words: usize) -> u64 {
    (8 + words) as u64
}

/// Checking that a changed row is valid.
#[inline]
pub fn validating_row(columns: usize) -> u64 {
    (10 * columns) as u64
}

/// Writing one changed cell.
#[inline]
pub fn writing_cell(columns: usize) -> u64 {
    (100 + 4 * columns) as u64
}
