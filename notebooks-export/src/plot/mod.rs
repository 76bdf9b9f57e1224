//! The kinds of figure. Series differ in shape as well as in colour, so that they survive print.

mod axis;
mod dots;
mod heat_map;
mod lines;
mod ranks;

use axis::Axis;
pub(crate) use axis::Unit;
pub(crate) use dots::{Dot, DotPanel, dots};
pub(crate) use heat_map::heat_map;
pub(crate) use lines::{Line, LinePanel, lines};
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
pub(crate) use ranks::critical_difference;

const WIDTH: u32 = 1060;
const LEGEND_LINE: u32 = 22;
const INK: RGBColor = RGBColor(0x1b, 0x1f, 0x24);
const GRID: RGBColor = RGBColor(0xe2, 0xe6, 0xea);
/// Okabe and Ito's palette, which colour-blind readers can tell apart.
const PALETTE: [RGBColor; 7] = [
    RGBColor(0x00, 0x72, 0xb2),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x56, 0xb4, 0xe9),
    RGBColor(0x44, 0x44, 0x44),
];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;
type Pixel = (i32, i32);

pub(crate) struct Figure {
    /// plotters escapes the text in it.
    pub svg: String,
}

fn figure(height: u32, draw: impl FnOnce(&Area) -> Drawn) -> Figure {
    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area();
    area.fill(&WHITE)
        .and_then(|()| draw(&area))
        .and_then(|()| area.present())
        .expect("writing to a string cannot fail");
    drop(area);
    Figure { svg }
}

fn text(area: &Area, text: &str, at: Pixel, size: u32, anchor: HPos) -> Drawn {
    // XML has no way to write most control characters.
    let text =
        &text.replace(|character: char| character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}'), " ");
    area.draw_text(text, &("sans-serif", size).into_font().color(&INK).pos(Pos::new(anchor, VPos::Center)), at)
}

fn stroke(area: &Area, points: impl Into<Vec<Pixel>>, colour: RGBColor, width: u32) -> Drawn {
    area.draw(&PathElement::new(points, colour.stroke_width(width)))
}

fn colour(series: usize) -> RGBColor {
    PALETTE[series % PALETTE.len()]
}

fn marker(area: &Area, (x, y): Pixel, series: usize) -> Drawn {
    let (solid, outline) = (colour(series).filled(), colour(series).stroke_width(2));
    match series % 6 {
        0 => area.draw(&Circle::new((x, y), 4, solid)),
        1 => area.draw(&Polygon::new([(x, y - 5), (x + 5, y + 4), (x - 5, y + 4)], solid)),
        2 => area.draw(&Rectangle::new([(x - 4, y - 4), (x + 4, y + 4)], solid)),
        3 => area.draw(&Polygon::new([(x, y - 5), (x + 5, y), (x, y + 5), (x - 5, y)], solid)),
        4 => area.draw(&Polygon::new([(x, y + 5), (x + 5, y - 4), (x - 5, y - 4)], solid)),
        _ => area.draw(&Circle::new((x, y), 4, outline)),
    }
}

/// About how wide a label is. No font is at hand to measure it.
fn width_of(label: &str) -> i32 {
    (label.chars().count() * 15 / 2) as i32 + 4
}

pub(crate) fn shortened(label: &str) -> String {
    if label.chars().count() > 32 { label.chars().take(31).chain(['…']).collect() } else { label.into() }
}

/// Where each series' name goes, and the height of all the lines of names.
fn legend_layout(series: &[String]) -> (Vec<Pixel>, u32) {
    let (mut x, mut y, mut places) = (14, LEGEND_LINE / 2, Vec::new());
    for name in series {
        if x + width_of(name) > WIDTH as i32 {
            (x, y) = (14, y + LEGEND_LINE);
        }
        places.push((x, y as i32));
        x += width_of(name) + 40;
    }
    (places, if series.is_empty() { 0 } else { y + LEGEND_LINE / 2 + 4 })
}

fn legend(area: &Area, series: &[String]) -> Drawn {
    series.iter().zip(legend_layout(series).0).enumerate().try_for_each(|(number, (name, (x, y)))| {
        marker(area, (x, y), number)?;
        text(area, name, (x + 11, y), 16, HPos::Left)
    })
}

/// Draws the grid lines and labels of a horizontal axis.
fn horizontal(area: &Area, axis: &Axis, top: i32, bottom: i32) -> Drawn {
    for (x, label) in axis.ticks() {
        stroke(
            area,
            [(x, top), (x, bottom)],
            if axis.unit == Unit::Points && label == "0" || axis.unit == Unit::Ratio && label == "1" {
                INK
            } else {
                GRID
            },
            1,
        )?;
        text(area, &label, (x, bottom + 11), 14, HPos::Center)?;
    }
    stroke(area, [(axis.pixels.0, bottom), (axis.pixels.1, bottom)], INK, 1)
}
