//! Studies that are too small to show any difference.

use crate::stats::comparison::least_repeats;
use crate::stats::power::Design;
use tway_formats::words::{count, counted};

/// Even sides that never overlap cannot reach significance once Holm's correction is made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TooFewRepeats {
    pub repeats: usize,
    /// The fewest with which they can.
    pub needed: usize,
    pub comparisons: usize,
    pub alpha: f64,
}

impl TooFewRepeats {
    pub(crate) fn of(repeats: usize, comparisons: usize, design: Design, alpha: f64) -> Option<Self> {
        // Nothing is significant unless the smallest p is, and that is multiplied by the size of the family.
        let needed = least_repeats(design, alpha / comparisons.max(1) as f64);
        (comparisons > 0 && repeats < needed).then_some(Self { repeats, needed, comparisons, alpha })
    }
}

impl std::fmt::Display for TooFewRepeats {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            out,
            "{} cannot show a difference, however large, at α = {} after Holm’s correction for {}; {} can",
            counted(self.repeats, "repeat"),
            self.alpha,
            counted(self.comparisons, "comparison"),
            count(self.needed),
        )
    }
}
