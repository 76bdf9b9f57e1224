//! The pairs that a search has to watch. Every other feasible pair is implied by one of them.
//!
//! If each valid row with value a has value b, then a row that covers a with c covers b with c too. So the pair of b and c needs
//! no watching, provided that a with c is feasible. In a group of alternatives, that takes away nearly all the pairs with
//! a feature that is off. A whole, complete suite shows exactly which pairs are feasible, and so which values imply which.

use crate::bits::{self, BitMatrix, vectorised};
use crate::generators::tuples::Layout;
use crate::{Group, Suite, limits};

pub(super) struct EssentialPairs {
    /// For each id, those with which it makes such a pair.
    pub partners: BitMatrix,
    /// Their share of the feasible pairs.
    pub share: f64,
}

impl EssentialPairs {
    /// The layout has all the columns, in their own order.
    pub fn new(layout: &Layout, group: &Group, complete: &Suite) -> Self {
        let ids = layout.id_count();
        let mut feasible = BitMatrix::new(ids, ids);
        for row in complete.rows() {
            limits::check();
            let held = group.columns.iter().map(|&column| layout.id(column, row[column]) as usize);
            add_row(&mut feasible, &layout.bit_set(held));
        }
        // Where two values imply each other, the earlier counts as the stronger. So no chain of implied pairs is a circle.
        let sizes: Vec<usize> = (0..ids).map(|id| bits::count(feasible.row(id))).collect();
        let mut partners = feasible.clone();
        for strong in (0..ids).filter(|&id| sizes[id] > 0) {
            limits::check();
            let mut others = feasible.row(strong).to_vec();
            bits::clear(&mut others, strong);
            for &column in &group.columns {
                let mut values = layout.ids_at(column).filter(|&id| bits::get(&others, id));
                if let (Some(weak), None) = (values.next(), values.next())
                    && (sizes[strong], strong) < (sizes[weak], weak)
                {
                    bits::subtract(partners.row_mut(weak), &others);
                }
            }
        }
        // A pair stays only if neither of its values has lost it.
        let mut count = 0;
        for id in 0..ids {
            for word in 0..layout.words() {
                for other in bits::ones_in(partners.row(id)[word], word) {
                    if other == id || !bits::get(partners.row(other), id) {
                        bits::clear(partners.row_mut(id), other);
                    }
                }
            }
            count += bits::count(partners.row(id));
        }
        Self { partners, share: count as f64 / sizes.iter().sum::<usize>() as f64 }
    }

    pub fn bytes(layout: &Layout) -> f64 {
        2.0 * (layout.id_count() * layout.words() * 8) as f64
    }
}

vectorised! {
    /// Notes that each of a row's ids goes with all of them.
    fn add_row(feasible: &mut BitMatrix, row: &[u64]) {
        for id in bits::ones(row) {
            for (known, held) in feasible.row_mut(id).iter_mut().zip(row) {
                *known |= held;
            }
        }
    }
}
