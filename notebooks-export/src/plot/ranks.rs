//! The critical-difference diagram (Demšar, JMLR 7, 2006).

use std::ops::RangeInclusive;

use plotters::style::text_anchor::HPos;

use super::{Figure, INK, WIDTH, figure, shortened, stroke, text};

/// `ranked` is from the best mean rank to the worst, and a bar joins each of the `groups` of it.
pub(crate) fn critical_difference(ranked: &[(&str, f64)], groups: &[RangeInclusive<usize>], difference: f64) -> Figure {
    let (left, right, axis, count) = (320, WIDTH as i32 - 320, 62, ranked.len());
    let x = |rank: f64| left + (f64::from(right - left) * (rank - 1.0) / (count - 1) as f64).round() as i32;
    let (top, half) = (axis + 26 + 9 * groups.len() as i32, count.div_ceil(2));
    figure((top + 22 * half as i32) as u32, |area| {
        let end = x(1.0 + difference).min(WIDTH as i32 - 8);
        stroke(area, [(left, 16), (left, 24), (left, 20), (end, 20), (end, 16), (end, 24)], INK, 1)?;
        text(area, &format!("Critical difference {difference:.2}"), (left - 10, 20), 15, HPos::Right)?;
        stroke(area, [(left, axis), (right, axis)], INK, 1)?;
        for rank in (1..=count).step_by(count.div_ceil(16)) {
            stroke(area, [(x(rank as f64), axis - 6), (x(rank as f64), axis)], INK, 1)?;
            text(area, &rank.to_string(), (x(rank as f64), axis - 16), 15, HPos::Center)?;
        }
        for (place, &(name, rank)) in ranked.iter().enumerate() {
            let (line, edge, step, anchor) = match place < half {
                true => (place, left - 14, -6, HPos::Right),
                false => (count - 1 - place, right + 14, 6, HPos::Left),
            };
            let y = top + 22 * line as i32;
            stroke(area, [(x(rank), axis), (x(rank), y), (edge, y)], INK, 1)?;
            text(area, &format!("{} ({rank:.2})", shortened(name)), (edge + step, y), 16, anchor)?;
        }
        groups.iter().zip((axis + 12..).step_by(9)).try_for_each(|(group, y)| {
            stroke(area, [(x(ranked[*group.start()].1) - 4, y), (x(ranked[*group.end()].1) + 4, y)], INK, 4)
        })
    })
}
