//! From two samples to a verdict. The unit is the suite: each number is one suite's result.

use rayon::prelude::*;
use tway_algorithms::seed;

use super::distributions::t_sf;
use super::intervals::{Interval, bootstrap, newcombe, student};
use super::multiple::holm;
use super::power::{Design, t_test_size};
use super::ranks::{Dominance, Method, Zeros, a12, a12_parts, mann_whitney, wilcoxon};
use super::{mean, variance};

/// Up to this many repeats, p-values are exact.
const MAX_EXACT_PAIRS: usize = 100;
const MAX_EXACT_VALUES: usize = 60;
/// With more repeats, the bootstrap of A12 is slow, and no better than the normal interval that it tends to.
const MAX_RESAMPLED: usize = 500;
/// The power that a fresh study is sized for.
pub const FRESH_POWER: f64 = 0.8;
/// A rank test never needs more than 1 / 0.864 times the t-test's sample (Hodges and Lehmann, 1956).
const WORST_EFFICIENCY: f64 = 0.864;

/// Two one-sided t-tests that a difference in means lies within ± a margin.
#[derive(Clone, Copy, Debug)]
pub struct Tost {
    pub t_lower: f64,
    pub t_upper: f64,
    pub p_lower: f64,
    pub p_upper: f64,
    pub df: f64,
}

impl Tost {
    fn new(difference: f64, error: f64, df: f64, margin: f64) -> Self {
        let (t_lower, t_upper) = ((difference + margin) / error, (difference - margin) / error);
        Self { t_lower, t_upper, p_lower: t_sf(t_lower, df), p_upper: t_sf(-t_upper, df), df }
    }

    /// For independent samples, with Welch's degrees of freedom.
    pub fn welch(x: &[f64], y: &[f64], margin: f64) -> Self {
        let (n, m) = (x.len() as f64, y.len() as f64);
        let (a, b) = (variance(x) / n, variance(y) / m);
        Self::new(mean(x) - mean(y), (a + b).sqrt(), (a + b).powi(2) / (a * a / (n - 1.0) + b * b / (m - 1.0)), margin)
    }

    pub fn paired(differences: &[f64], margin: f64) -> Self {
        let n = differences.len() as f64;
        Self::new(mean(differences), (variance(differences) / n).sqrt(), n - 1.0, margin)
    }

    pub fn p(self) -> f64 {
        self.p_lower.max(self.p_upper)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Different,
    /// The means are within the margin of each other.
    Equivalent,
    Inconclusive,
    /// The two sides tied in every repeat, so there is nothing to test.
    Identical,
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// Two samples to compare. Under [`Design::Paired`] they have one length, and the same place is the same repeat.
pub struct Samples {
    pub x: Vec<f64>,
    pub y: Vec<f64>,
    pub design: Design,
    pub margin: f64,
}

#[derive(Clone, Debug)]
pub struct Comparison {
    /// The smaller sample's size.
    pub repeats: usize,
    /// The mean of x less the mean of y.
    pub difference: f64,
    pub difference_interval: Option<Interval>,
    pub a12: f64,
    pub a12_interval: Option<Interval>,
    /// Whether the rank test leans to x being the larger.
    pub x_ranks_higher: bool,
    pub p: f64,
    pub p_holm: f64,
    pub p_equivalence: f64,
    pub p_equivalence_holm: f64,
    pub verdict: Verdict,
    /// A difference can be real and yet shown to be smaller than the margin.
    pub within_margin: bool,
    /// For an inconclusive comparison: the repeats that a fresh study would need, if these can tell.
    pub fresh_repeats: Option<f64>,
}

/// Compares each pair of samples, none of them empty. Holm's correction covers them all, as one family.
pub fn compare_family(family: &[Samples], alpha: f64) -> Vec<Comparison> {
    let mut comparisons: Vec<Comparison> = family.par_iter().map(|samples| samples.compare(alpha)).collect();
    let adjusted = |p: fn(&Comparison) -> f64| holm(&comparisons.iter().map(p).collect::<Vec<_>>());
    let (different, equivalent) = (adjusted(|one| one.p), adjusted(|one| one.p_equivalence));
    comparisons.par_iter_mut().enumerate().for_each(|(index, one)| {
        (one.p_holm, one.p_equivalence_holm) = (different[index], equivalent[index]);
        one.within_margin = one.p_equivalence_holm <= alpha;
        if one.verdict == Verdict::Identical {
            return;
        }
        if one.p_holm <= alpha {
            one.verdict = Verdict::Different;
        } else if one.within_margin {
            one.verdict = Verdict::Equivalent;
        } else {
            one.fresh_repeats = family[index].fresh_repeats(alpha / family.len() as f64);
        }
    });
    comparisons
}

impl Samples {
    /// Rounded, so that differences that are equal as fractions tie as floats.
    fn differences(&self) -> Vec<f64> {
        self.x.iter().zip(&self.y).map(|(x, y)| ((x - y) * 1e12).round() / 1e12).collect()
    }

    fn repeats(&self) -> usize {
        self.x.len().min(self.y.len())
    }

    /// The standard deviation by which an effect is measured.
    fn deviation(&self) -> f64 {
        match self.design {
            Design::Paired => variance(&self.differences()).sqrt(),
            Design::Independent => f64::midpoint(variance(&self.x), variance(&self.y)).sqrt(),
        }
    }

    fn compare(&self, alpha: f64) -> Comparison {
        let Self { x, y, design, margin } = self;
        let (repeats, difference, confidence) = (self.repeats(), mean(x) - mean(y), 1.0 - alpha);
        let method = |is_small| if is_small { Method::Exact } else { Method::Asymptotic };
        let differences = self.differences();
        let (test, tied) = match design {
            Design::Paired => (
                wilcoxon(&differences, Zeros::Drop, method(repeats <= MAX_EXACT_PAIRS)),
                differences.iter().all(|&d| d == 0.0),
            ),
            Design::Independent => (
                mann_whitney(x, y, method(x.len() + y.len() <= MAX_EXACT_VALUES)),
                x.iter().chain(y).all(|&v| v == x[0]),
            ),
        };
        let p_equivalence = match design {
            _ if repeats < 2 => 1.0,
            // With no spread a t-test would claim certainty. The sign test claims what the repeats can support.
            _ if self.deviation() == 0.0 => {
                if difference.abs() < *margin {
                    0.5f64.powi(repeats as i32)
                } else {
                    1.0
                }
            }
            Design::Paired => Tost::paired(&differences, *margin).p(),
            Design::Independent => Tost::welch(x, y, *margin).p(),
        };
        let is_paired = x.len() == y.len();
        let (a12, mut dominance) = (a12(x, y), Dominance::new(x, y));
        let resampled = is_paired.then(|| match repeats {
            ..=MAX_RESAMPLED => {
                bootstrap(repeats, confidence, &mut seed::rng(0), |chosen| dominance.a12(chosen, chosen))
            }
            _ => student(&a12_parts(x, y), confidence).map(|interval| interval.clamp(0.0, 1.0)),
        });
        // The bootstrap is too sure of an A12 near 0 or 1, so its interval is widened to hold Newcombe's.
        let score = newcombe(a12, repeats, confidence);
        let widened = |own: Interval| {
            if tied { own } else { Interval { low: own.low.min(score.low), high: own.high.max(score.high) } }
        };
        Comparison {
            repeats,
            difference,
            difference_interval: is_paired.then(|| student(&differences, confidence)).flatten(),
            a12,
            a12_interval: resampled.flatten().map(widened),
            x_ranks_higher: test.p_greater < test.p_less,
            p: test.two_sided(),
            p_holm: 1.0,
            p_equivalence,
            p_equivalence_holm: 1.0,
            verdict: if tied && repeats > 1 { Verdict::Identical } else { Verdict::Inconclusive },
            within_margin: false,
            fresh_repeats: None,
        }
    }

    /// Enough repeats to find a difference of one margin, and to show equivalence if there is no difference.
    fn fresh_repeats(&self, alpha: f64) -> Option<f64> {
        if self.repeats() < 2 {
            return None;
        }
        let effect = (self.margin / self.deviation()).min(100.0);
        let to_differ = t_test_size(self.design, effect, FRESH_POWER, alpha)?.whole / WORST_EFFICIENCY;
        // Both one-sided tests must pass, so each gets half the allowed chance of failing.
        let to_match = t_test_size(self.design, effect, f64::midpoint(1.0, FRESH_POWER), (2.0 * alpha).min(0.9))?.whole;
        // With fewer pairs than this, no signed-rank result is significant.
        let to_test = libm::log2(2.0 / alpha);
        Some(to_differ.max(to_match).max(to_test).ceil())
    }
}
