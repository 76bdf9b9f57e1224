//! Dot plots.

use plotters::style::text_anchor::HPos;
use tway_experiments::stats::intervals::Interval;

use super::{
    Axis, Figure, GRID, Unit, WIDTH, colour, figure, horizontal, legend, legend_layout, marker, shortened, stroke,
    text, width_of,
};

#[derive(Clone, Copy)]
pub(crate) struct Dot {
    pub row: usize,
    pub series: usize,
    pub value: f64,
    pub interval: Option<Interval>,
}

pub(crate) struct DotPanel {
    pub title: String,
    pub unit: Unit,
    pub dots: Vec<Dot>,
}

/// Panels side by side that share their rows. Within a row, each series has a line of its own.
pub(crate) fn dots(rows: &[String], series: &[String], mut panels: Vec<DotPanel>) -> Option<Figure> {
    panels.retain(|panel| !panel.dots.is_empty());
    let rows: Vec<String> = rows.iter().map(|row| shortened(row)).collect();
    let left = rows.iter().map(|row| width_of(row)).max()? + 12;
    let panel_width = (WIDTH as i32 - left).checked_div(panels.len() as i32)?;
    let (top, row_height) = (legend_layout(series).1 as i32 + 26, 12 + 9 * series.len().max(1) as i32);
    let bottom = top + row_height * rows.len() as i32;
    Some(figure(bottom as u32 + 24, |area| {
        legend(area, series)?;
        for (row, name) in (0..).zip(&rows) {
            text(area, name, (left - 6, top + row * row_height + row_height / 2), 16, HPos::Right)?;
            stroke(area, [(left, top + row * row_height), (WIDTH as i32 - 8, top + row * row_height)], GRID, 1)?;
        }
        for (number, panel) in (0..).zip(&panels) {
            let ends = panel.dots.iter().flat_map(|dot| dot.interval.map_or([dot.value; 2], |bar| [bar.low, bar.high]));
            let start = left + number * panel_width;
            let axis = Axis::new(panel.unit, ends, (start + 14, start + panel_width - 14));
            text(area, &panel.title, (start + panel_width / 2, top - 13), 17, HPos::Center)?;
            horizontal(area, &axis, top, bottom)?;
            for dot in &panel.dots {
                let y = top + dot.row as i32 * row_height + 10 + 9 * dot.series as i32;
                if let Some(bar) = dot.interval {
                    stroke(area, [(axis.pixel(bar.low), y), (axis.pixel(bar.high), y)], colour(dot.series), 2)?;
                }
                marker(area, (axis.pixel(dot.value), y), dot.series)?;
            }
        }
        Ok(())
    }))
}
