//! Coverage for each two parameters.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::{Figure, INK, WIDTH, figure, shortened, text, width_of};

/// A lower triangle of shares, one for each two of `names`: pale where full, and darker the more is missing.
pub(crate) fn heat_map(names: &[String], share: impl Fn(usize, usize) -> f64) -> Figure {
    let names: Vec<String> = names.iter().map(|name| shortened(name)).collect();
    let left = names.iter().map(|name| width_of(name)).max().unwrap_or(0) + 12;
    let side = ((WIDTH as i32 - 2 * left) / names.len() as i32).clamp(2, 44);
    let shade = |share: f64| {
        let depth = if share >= 1.0 { return RGBColor(0xee, 0xf1, 0xf4) } else { (1.0 - share).sqrt() };
        let mix = |pale: f64, dark: f64| (pale + (dark - pale) * depth) as u8;
        RGBColor(mix(255.0, 165.0), mix(224.0, 54.0), mix(170.0, 3.0))
    };
    figure((side * names.len() as i32 + 16) as u32, |area| {
        for (row, name) in names.iter().enumerate() {
            let y = 8 + side * row as i32;
            for column in 0..row {
                let (x, share, gap) = (left + side * column as i32, share(column, row), i32::from(side > 6));
                area.draw(&Rectangle::new([(x, y), (x + side - gap, y + side - gap)], shade(share).filled()))?;
                if side >= 26 && share < 1.0 {
                    let font = ("sans-serif", 14).into_font().color(if share < 0.5 { &WHITE } else { &INK });
                    let centred = font.pos(Pos::new(HPos::Center, VPos::Center));
                    area.draw_text(&(100.0 * share).floor().to_string(), &centred, (x + side / 2, y + side / 2))?;
                }
            }
            // Where the cells are too small for every name, every few are named.
            if row % (13 / side as usize + 1) == 0 {
                text(area, name, (left - 6, y + side / 2), 15, HPos::Right)?;
                text(area, name, (left + side * row as i32 + 4, y + side / 2), 15, HPos::Left)?;
            }
        }
        Ok(())
    })
}
