//! The constants that decide which suite a seed gives. Changing any of them changes suites, and so the stored records no
//! longer repeat. Those that only decide speed or a layout in memory stay beside their code.

/// The default algorithm.
pub mod auto {
    /// Each worker has a bit for every row and value. With more bytes of those, a suite is shrunk only on request.
    pub const MOST_INDEX_BYTES: usize = 64 << 20;
    /// Without a budget, the search gets this many times the effort of setting it up, within these limits.
    pub const EFFORT_PER_SETUP: f64 = 2000.0;
    /// The least of that default effort.
    pub const LEAST_EFFORT: f64 = 40.0;
    /// The most of it.
    pub const MOST_EFFORT: f64 = 1000.0;
    /// Where setting up is slow, a search with less than this many times that effort would end before it had begun.
    pub const LEAST_SETUPS: f64 = 6.0;
    /// IPOG is given up once it is this many rows behind a construction, which no search would make good.
    pub const HOPELESS: usize = 2000;
    /// Above strength 2, packing is tried only where the rules bind this many columns, and those have few values on average.
    pub const PACKED_COLUMNS: usize = 100;
    /// That average.
    pub const PACKED_VALUES: usize = 3;
    /// With this many tuples IPOG takes seconds, so packing goes first even under light rules.
    pub const MANY_TUPLES: f64 = 2e8;
    /// At strength 2, IPOG is not tried after a packing with more cells than this, which it would be slow to lose to.
    pub const MOST_RIVAL_CELLS: usize = 200_000;
    /// Nor is it tried where the rows times the column sets exceed this, which would take it half a minute.
    pub const MOST_RIVAL_WORK: f64 = 5e11;
}

/// Simplifying a problem for its generator.
pub mod simplified {
    /// Where the rules bind fewer columns than this, there is too little to gain.
    pub const FEWEST_BOUND_COLUMNS: usize = 64;
    /// The smaller problem is used if this share of the columns needs no coverage in it.
    pub const LEAST_SHARE: f64 = 0.1;
    /// It is also used if there are this many clauses.
    pub const MANY_CLAUSES: usize = 1000;
    /// A search leaves out the implied pairs if no more than this share of the pairs is then left.
    pub const MOST_ESSENTIAL: f64 = 0.8;
}

/// Packing tuples into partial rows.
pub mod packing {
    /// A clique grows by the best of this many of its candidates.
    pub const CLIQUE_SAMPLE: usize = 8;
    /// Rows abound if each member of a clique can have this many.
    pub const PLENTY: usize = 400;
    /// Where they do not, a row takes a member only if it covers one in so many of that member's missing pairs.
    pub const SHARE: usize = 4;
    /// Horizontal growth ends once this many rows in turn have taken nothing.
    pub const PATIENCE: usize = 64;
    /// The step from one of those rows to the next.
    pub const PRIME_STEP: u64 = 2_654_435_761;
    /// A tuple goes into the best of this many of the rows that it fits.
    pub const CANDIDATES: usize = 32;
    /// They are compared on this many words of the tuples that are missing after it.
    pub const WINDOW: usize = 16;
}

/// Sharing effort among searches.
pub mod portfolio {
    /// While suites keep getting smaller, more workers would only repeat each other's work.
    pub const FEWEST_WORKERS: usize = 2;
    /// The most workers in a round.
    pub const MOST_WORKERS: usize = 16;
    /// The workers double whenever each has spent this much effort without a smaller suite.
    pub const WIDENING: u64 = 2000;
    /// A worker's effort in a round grows with the effort so far, up to this.
    pub const LONGEST_ROUND: u64 = 16;
    /// The most effort that one try at proving a lower bound gets.
    pub const LONGEST_PROOF: u64 = 1024;
    /// The most starts that are shrunk side by side.
    pub const MOST_WORKER_GROUPS: usize = 3;
    /// No start is expected to shrink below this share of its rows.
    pub const DEEPEST: f64 = 0.6;
    /// How often a worker group is picked for a round, against a search's usual 1.
    pub const IMPROVING: f64 = 3.0;
    /// The same for one that has stalled.
    pub const STALLED: f64 = 0.5;
    /// A worker group that has raised this many weights starts afresh, which bounds its memory.
    pub const MAX_RAISED: usize = 900_000;
    /// What a raised weight takes in memory.
    pub const BYTES_PER_RAISED: f64 = 20.0;
}

/// The workers that shrink one start.
pub mod worker_group {
    /// A worker group is first compared with the others after this much effort, and again each time that doubles.
    pub const FIRST_REVIEW: u64 = 6;
}

/// Tuple weighting.
pub mod weighting {
    /// Workers take these in turn: what a weight is raised by, and the most turns for which a changed cell is tabu.
    pub const TEMPERS: [(i64, usize); 4] = [(8, 5), (32, 8), (2, 3), (16, 12)];
    /// Where the rules bind this many columns, the two constants that follow hold.
    pub const MANY_BOUND_COLUMNS: usize = 100;
    /// There are then so many tuples that weights must grow faster to tell.
    pub const LARGE_TEMPERS: [(i64, usize); 4] = [(64, 5), (256, 8), (8, 5), (32, 8)];
    /// And one cell can decide hundreds of others, so mending a row is given up once it would uncover this many tuples.
    pub const MOST_DAMAGE: i64 = 50;
    /// The rows tried at random when no near one will do.
    pub const FAR_ROWS: usize = 2;
    /// When those fail too, the solver is called once in this many turns.
    pub const PATIENCE: usize = 64;
}

/// Simulated annealing.
pub mod anneal {
    /// One move in this many goes into any row, and not one that is a cell away.
    pub const FAR: usize = 32;
    /// And one in this many of those is repaired by the solver.
    pub const FORCED: usize = 64;
}

/// The direct lower bound.
pub mod bound {
    /// No further column set is counted after this many cells have been read.
    pub const MAX_CELLS: usize = 1 << 21;
}

/// The lower bound from tuples that exclude each other.
pub mod clique {
    /// Of more candidates than this, those of the rarest values are used.
    pub const MAX_VERTICES: usize = 4096;
    /// A vertex that leaves the clique stays out for this many turns.
    pub const TENURE: u64 = 7;
    /// A vertex is forced in after this many swaps in a row.
    pub const PLATEAU: u64 = 100;
}

/// Polishing, and steering away from earlier suites.
pub mod diversify {
    /// The climb ends after this many fruitless changes for each cell.
    pub const PATIENCE: usize = 30;
    /// The work with which `auto` polishes, in millions of steps. It does not depend on the effort, so that a run's reported
    /// effort repeats it.
    pub const AUTO_POLISH: u64 = 10;
}

/// The choice among constructions.
pub mod construct {
    /// Where there are hash families to look for, starters get this much of their effort.
    pub const STARTER_PRIORITY: f64 = 0.3;
}

/// Planning algebraic constructions.
pub mod plan {
    /// Fields of this many orders are tried, from the first that is large enough.
    pub const FIELDS: usize = 3;
}

/// Laying a model on a uniform array.
pub mod embedding {
    /// Constructions know nothing of the rules. They are of no use where those refuse more than this share of random cells.
    pub const MAX_REFUSED: f64 = 0.1;
    /// A column is wide if it has this share of the widest one's values.
    pub const WIDE: f64 = 0.6;
}

/// The searches for what constructions are made of.
pub mod ingredient_search {
    /// The steps that an attempt gets before the choice is made again.
    pub const SLICE: u64 = 200_000;
    /// An attempt starts afresh after this many steps, and each later one lasts half as long again.
    pub const FIRST_LIFE: u64 = 200_000_000;
}

/// Covering perfect hash families.
pub mod cphf {
    /// The geometry's tables have this many entries, squared.
    pub const MAX_POINTS: usize = 4400;
    /// The most column sets through one column.
    pub const MAX_SETS: f64 = 3e6;
    /// Columns stop being added once each has this many dependent sets.
    pub const HOPELESS: usize = 30;
    /// What a dependent set weighs before it is raised.
    pub const BASE_WEIGHT: u32 = 4;
    /// A changed point is tabu for fewer turns than this.
    pub const TENURE: u64 = 4;
}

/// Cyclotomic arrays.
pub mod cyclotomy {
    /// Orders whose test could take more steps than this are not tried.
    pub const MAX_WORK: f64 = 3e7;
    /// The largest field that is tried.
    pub const MAX_ORDER: usize = 1000;
}

/// Starter rows under a group.
pub mod starter {
    /// Starters are not looked for with more column sets than this.
    pub const MAX_SETS: f64 = 60_000.0;
    /// Nor with more tuples in one set.
    pub const MAX_TUPLES: usize = 1 << 14;
    /// Nor with more values in a column.
    pub const MAX_SYMBOLS: usize = 32;
    /// With more cells than this in the starters, the search does no better than one without a group.
    pub const MAX_CELLS: usize = 480;
    /// The most changes that are tried in a turn.
    pub const TRIALS: usize = 6;
    /// What an uncovered orbit weighs before it is raised.
    pub const BASE_WEIGHT: u32 = 8;
}
