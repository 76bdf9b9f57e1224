//! Horizontal growth at strength 2: each row takes the member of a clique with which it covers most new pairs.

use std::ops::Range;

use super::rows::Rows;
use super::values::Values;
use crate::bits::{self, vectorised};
use crate::generators::tuning::packing::{PATIENCE, PLENTY, PRIME_STEP, SHARE};

/// A member of the clique, and the earlier ids that it has not yet met.
struct Member {
    id: usize,
    missing: Vec<u64>,
    count: usize,
}

/// Where rows are scarce, one takes a member only for a good share of that member's missing pairs. Vertical growth does better
/// with the others, since it compares rows. Where rows abound it could compare only few of them, and so any gain will do.
pub(super) fn grow(rows: &mut Rows, values: &Values, clique: Range<usize>) {
    let count = rows.draft.len();
    let are_scarce = count < PLENTY * clique.len();
    let member = |id: usize| {
        let mut missing = values.earlier_partners(id);
        rows.strike_out_covered(&[id], &mut missing);
        Member { id, count: bits::count(&missing), missing }
    };
    let mut members: Vec<Member> = clique.map(member).collect();
    let mut gains = Vec::new();
    let mut idle = 0;
    // Neighbouring rows are much alike, so they are visited by a large step, which is a prime and reaches them all.
    for row in (0..count as u64).map(|turn| (turn * PRIME_STEP % count as u64) as usize) {
        members.retain(|member| member.count > 0);
        if members.is_empty() || idle > PATIENCE {
            return;
        }
        if row.is_multiple_of(256) {
            crate::limits::check();
        }
        weigh(rows, row, &members, &mut gains);
        idle += 1;
        while let Some(best) = (0..gains.len()).max_by_key(|&place| (gains[place], members[place].count)) {
            let member = &mut members[best];
            if gains[best] == 0 || are_scarce && gains[best] * SHARE < member.count {
                break;
            }
            if rows.try_hold(row, &[member.id]) {
                bits::subtract(&mut member.missing, rows.held.row(row));
                member.count = bits::count(&member.missing);
                idle = 0;
                break;
            }
            gains[best] = 0;
        }
    }
}

vectorised! {
    /// Writes for each member how many new pairs it would cover in a row.
    fn weigh(rows: &Rows, row: usize, members: &[Member], gains: &mut Vec<usize>) {
        gains.clear();
        for member in members {
            let is_open = rows.open_to(member.id, row / 64) >> (row % 64) & 1 == 1;
            gains.push(if is_open { bits::count_common(&member.missing, rows.held.row(row)) } else { 0 });
        }
    }
}
