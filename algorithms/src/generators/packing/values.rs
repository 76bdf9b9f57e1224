//! A group's live values, numbered from the hardest to place to the easiest. Such a number is the value's *id*.
//!
//! A value's *width* is the size of a set of values that holds it, and in which all exclude each other. Those values have
//! to share the rows, as the values of one wide parameter do. So the widest are the hardest.

use std::cmp::Reverse;
use std::ops::Range;

use smallvec::SmallVec;

use crate::bits::{self, BitMatrix, vectorised};
use crate::constraints::{Constraints, Exclusions, Solver};
use crate::generators::tuning::packing::CLIQUE_SAMPLE;
use crate::{Cell, Group, limits};

pub(super) struct Values {
    pub cells: Vec<Cell>,
    /// For each id, those that are not known to exclude it.
    pub partners: BitMatrix,
    /// All the ids, in runs whose members exclude each other.
    pub cliques: Vec<Range<usize>>,
    /// For each literal, the ids that it stands for.
    pub by_literal: Vec<SmallVec<u32, 2>>,
    /// The ids that every row holds, since their columns have no other live value.
    pub fixed: Vec<usize>,
}

impl Values {
    pub fn bytes(constraints: &Constraints, group: &Group) -> f64 {
        let values: f64 = group.columns.iter().map(|&column| constraints.domains()[column] as f64).sum();
        2.0 * values * values / 8.0 + Exclusions::bytes(constraints, &group.columns)
    }

    pub fn new(constraints: &Constraints, group: &Group, solver: &mut Solver) -> Self {
        let all: Vec<Cell> = group.columns.iter().flat_map(|&column| constraints.cells(column)).collect();
        let live: Vec<usize> = (0..all.len()).filter(|&place| !constraints.is_dead(all[place])).collect();
        let graph = exclusion_graph(constraints, group, &live, solver);
        let cliques = cliques_by_width(&graph, &live, all.len());
        let order = cliques.concat();
        let mut ids = vec![0; all.len()];
        for (id, &place) in order.iter().enumerate() {
            ids[place] = id;
        }
        let mut partners = BitMatrix::new(order.len(), order.len());
        for (id, &place) in order.iter().enumerate() {
            let possible = partners.row_mut(id);
            bits::set_range(possible, 0..order.len());
            bits::clear(possible, id);
            for other in bits::ones(graph.row(place)) {
                bits::clear(possible, ids[other]);
            }
        }
        let columns = live.chunk_by(|&a, &b| all[a].column == all[b].column);
        let cells: Vec<Cell> = order.into_iter().map(|place| all[place]).collect();
        Self {
            partners,
            cliques: bits::offsets(cliques.iter().map(Vec::len)).array_windows().map(|&[from, to]| from..to).collect(),
            by_literal: constraints.places_by_literal(cells.iter().copied()),
            fixed: columns.filter(|places| places.len() == 1).map(|places| ids[places[0]]).collect(),
            cells,
        }
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// The partners of an id that come before it, in no more words than they need.
    pub fn earlier_partners(&self, id: usize) -> Vec<u64> {
        let words = self.partners.row(id)[..id.div_ceil(64)].iter().enumerate();
        words.map(|(word, ids)| ids & bits::below(id, word)).collect()
    }
}

/// For each live value, by its place among all the group's values, the other live ones that cannot share its row.
fn exclusion_graph(constraints: &Constraints, group: &Group, live: &[usize], solver: &mut Solver) -> BitMatrix {
    let offsets = bits::offsets(group.columns.iter().map(|&column| constraints.domains()[column]));
    let count = offsets[group.columns.len()];
    let exclusions = Exclusions::new(constraints, &group.columns, solver);
    let mut graph = BitMatrix::new(count, count);
    for &place in live {
        let excluded = graph.row_mut(place);
        let position = offsets.partition_point(|&offset| offset <= place) - 1;
        bits::set_range(excluded, offsets[position]..offsets[position + 1]);
        for (word, others) in excluded.iter_mut().enumerate() {
            let dead = exclusions.word(&[], word);
            *others = (*others | exclusions.word(&[place], word)) & !dead;
        }
        bits::clear(excluded, place);
    }
    graph
}

/// The live values, the widest first. Of equally wide ones, those that exclude most go first, each with such others as
/// make a clique with it.
fn cliques_by_width(graph: &BitMatrix, live: &[usize], count: usize) -> Vec<Vec<usize>> {
    let degrees: Vec<usize> = (0..count).map(|place| bits::count(graph.row(place))).collect();
    let mut widths = vec![0; count];
    for &place in live {
        limits::check();
        // A value that has nearly all its neighbours in a known clique is in none much larger.
        if 8 * widths[place] <= 7 * degrees[place] {
            let clique = greedy_clique(graph, place);
            for &member in &clique {
                widths[member] = widths[member].max(clique.len());
            }
        }
    }
    let mut order = live.to_vec();
    order.sort_by_key(|&place| Reverse((widths[place], degrees[place])));
    let mut cliques = Vec::new();
    for equally_wide in order.chunk_by(|&a, &b| widths[a] == widths[b]) {
        let mut left = equally_wide.to_vec();
        while !left.is_empty() {
            let mut clique: Vec<usize> = Vec::new();
            left.retain(|&place| {
                let joins = clique.iter().all(|&member| bits::get(graph.row(member), place));
                clique.extend(joins.then_some(place));
                !joins
            });
            cliques.push(clique);
        }
    }
    cliques
}

vectorised! {
    /// Of a few of the candidates, the one that leaves most others joins next.
    fn greedy_clique(graph: &BitMatrix, first: usize) -> Vec<usize> {
        let mut clique = vec![first];
        let mut candidates = graph.row(first).to_vec();
        loop {
            let sample = bits::ones(&candidates).step_by(1 + bits::count(&candidates) / CLIQUE_SAMPLE);
            let Some(next) = sample.max_by_key(|&place| bits::count_common(&candidates, graph.row(place))) else {
                return clique;
            };
            for (candidates, neighbours) in candidates.iter_mut().zip(graph.row(next)) {
                *candidates &= neighbours;
            }
            clique.push(next);
        }
    }
}
