//! Line and step plots.

use plotters::style::text_anchor::HPos;
use tway_experiments::stats::intervals::Interval;

use super::{
    Axis, Figure, GRID, Pixel, Unit, WIDTH, colour, figure, horizontal, legend, legend_layout, marker, stroke, text,
};

pub(crate) struct Line {
    pub series: usize,
    pub points: Vec<(f64, f64)>,
    /// Whether the points are marked, and the bars drawn at them.
    pub marked: bool,
    pub bars: Vec<Interval>,
}

pub(crate) struct LinePanel {
    pub title: String,
    pub x_title: &'static str,
    pub x_unit: Unit,
    pub y_unit: Unit,
    /// Whether each value holds until the next point, and the last until the right edge.
    pub is_stepped: bool,
    pub lines: Vec<Line>,
    /// Text beside points.
    pub labels: Vec<(String, (f64, f64))>,
}

impl LinePanel {
    /// Shares against something.
    pub fn new(title: String, x_title: &'static str, x_unit: Unit, lines: Vec<Line>) -> Self {
        Self { title, x_title, x_unit, y_unit: Unit::Share, is_stepped: false, lines, labels: Vec::new() }
    }
}

/// The corners of a line of steps, and places for its marks. Each series has its own, so that lines which coincide show.
fn staircase(points: &[Pixel], right: i32, series: usize) -> (Vec<Pixel>, Vec<Pixel>) {
    let ends = points.iter().skip(1).map(|point| point.0).chain([right]);
    let mut corners: Vec<Pixel> = points.iter().zip(ends).flat_map(|(&(x, y), end)| [(x, y), (end, y)]).collect();
    corners.dedup();
    let start = points.first().map_or(right, |first| first.0);
    let places = (0..8).map(|step| right - 6 - 13 * (series as i32 % 9) - 117 * step).filter(|&x| x > start + 12);
    let marks = places.filter_map(|x| Some((x, points.iter().rfind(|point| point.0 <= x)?.1)));
    (corners, marks.chain(points.first().copied()).collect())
}

/// Panels side by side.
pub(crate) fn lines(series: &[String], mut panels: Vec<LinePanel>) -> Option<Figure> {
    panels.retain(|panel| panel.lines.iter().any(|line| !line.points.is_empty()));
    let panel_width = (WIDTH as i32).checked_div(panels.len() as i32)?;
    let top = legend_layout(series).1 as i32 + 26;
    let bottom = top + 250;
    Some(figure(bottom as u32 + 42, |area| {
        legend(area, series)?;
        for (number, panel) in (0..).zip(&panels) {
            let (left, right) = (number * panel_width + 56, (number + 1) * panel_width - 18);
            let points = || panel.lines.iter().flat_map(|line| &line.points);
            let bars = panel.lines.iter().flat_map(|line| &line.bars).flat_map(|bar| [bar.low, bar.high]);
            let across = Axis::new(panel.x_unit, points().map(|point| point.0), (left, right));
            let whole = (panel.y_unit == Unit::Share).then_some(1.0);
            let up = Axis::new(panel.y_unit, points().map(|point| point.1).chain(bars).chain(whole), (bottom, top));
            let place = |&(x, y): &(f64, f64)| (across.pixel(x), up.pixel(y));
            text(area, &panel.title, ((left + right) / 2, top - 13), 17, HPos::Center)?;
            text(area, panel.x_title, ((left + right) / 2, bottom + 30), 15, HPos::Center)?;
            for (y, label) in up.ticks() {
                stroke(area, [(left, y), (right, y)], GRID, 1)?;
                text(area, &label, (left - 6, y), 14, HPos::Right)?;
            }
            horizontal(area, &across, top, bottom)?;
            for line in &panel.lines {
                let points: Vec<Pixel> = line.points.iter().map(place).collect();
                let (path, marks) =
                    if panel.is_stepped { staircase(&points, right, line.series) } else { (points.clone(), points) };
                stroke(area, path, colour(line.series), 2)?;
                for (&(x, _), bar) in line.points.iter().zip(&line.bars) {
                    stroke(area, [place(&(x, bar.low)), place(&(x, bar.high))], colour(line.series), 1)?;
                }
                marks.into_iter().filter(|_| line.marked).try_for_each(|mark| marker(area, mark, line.series))?;
            }
            for (label, point) in &panel.labels {
                text(area, label, (place(point).0 + 7, place(point).1 + 12), 15, HPos::Left)?;
            }
        }
        Ok(())
    }))
}
