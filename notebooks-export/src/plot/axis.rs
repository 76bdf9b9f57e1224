//! From values to pixels and ticks.

use plotters::prelude::Ranged;
use tway_formats::words::{duration, significant};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unit {
    Share,
    /// A difference of shares, in percentage points. The axis includes zero.
    Points,
    /// For this and those below, the axis is logarithmic if the values span a wide range.
    Count,
    /// The axis includes one.
    Ratio,
    Seconds,
}

/// Maps values to pixels, and chooses ticks.
pub(super) struct Axis {
    pub unit: Unit,
    low: f64,
    high: f64,
    is_logarithmic: bool,
    pub pixels: (i32, i32),
}

impl Axis {
    pub fn new(unit: Unit, values: impl Iterator<Item = f64>, pixels: (i32, i32)) -> Self {
        let values = values.chain((unit == Unit::Points).then_some(0.0)).chain((unit == Unit::Ratio).then_some(1.0));
        let (low, high) = values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
        let is_logarithmic = !matches!(unit, Unit::Share | Unit::Points) && low > 0.0 && high > 8.0 * low;
        let least = match unit {
            Unit::Count => 2.0,
            Unit::Ratio => 0.02,
            Unit::Seconds => (high / 10.0).max(1e-9),
            Unit::Share | Unit::Points => 0.002,
        };
        let (low, high) = match unit {
            _ if is_logarithmic || high - low >= least => (low, high),
            Unit::Share if high >= least => (high - least, high),
            _ => (low, low + least),
        };
        Self { unit, low, high, is_logarithmic, pixels }
    }

    pub fn pixel(&self, value: f64) -> i32 {
        let scaled = |value: f64| if self.is_logarithmic { value.ln() } else { value };
        let share = (scaled(value) - scaled(self.low)) / (scaled(self.high) - scaled(self.low));
        self.pixels.0 + (f64::from(self.pixels.1 - self.pixels.0) * (0.05 + 0.9 * share)).round() as i32
    }

    pub fn ticks(&self) -> Vec<(i32, String)> {
        let most =
            (self.pixels.0.abs_diff(self.pixels.1) as usize / if self.unit == Unit::Seconds { 64 } else { 44 }).max(3);
        let values: Vec<f64> = if self.is_logarithmic {
            let round = |steps: &[f64]| -> Vec<f64> {
                let all = (-7..16).flat_map(|power| steps.iter().map(move |step| step * 10f64.powi(power)));
                all.filter(|value| (self.low * 0.95..=self.high * 1.05).contains(value)).collect()
            };
            [&[1.0, 2.0, 5.0][..], &[1.0, 3.0]]
                .map(round)
                .into_iter()
                .find(|ticks| ticks.len() <= most)
                .unwrap_or_else(|| round(&[1.0]))
        } else {
            let slack = (self.high - self.low) * 0.04;
            plotters::coord::types::RangedCoordf64::from(self.low - slack..self.high + slack).key_points(most)
        };
        let label = |value: f64| {
            let shown = ((if matches!(self.unit, Unit::Count | Unit::Ratio) { value } else { 100.0 * value }) * 1e6)
                .round()
                / 1e6
                + 0.0;
            match self.unit {
                Unit::Share => (0.0..=100.0).contains(&shown).then(|| format!("{shown}%")),
                Unit::Points => Some(if shown > 0.0 { format!("+{shown}") } else { format!("{shown}") }),
                Unit::Ratio => Some(shown.to_string()),
                Unit::Seconds if value >= 1.0 => Some(format!("{} s", significant(value))),
                Unit::Seconds => (value > 0.0).then(|| duration(value)),
                Unit::Count => (shown.fract() == 0.0).then(|| shown.to_string()),
            }
        };
        values.into_iter().filter_map(|value| Some((self.pixel(value), label(value)?))).collect()
    }
}
