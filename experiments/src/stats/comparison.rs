//! From two samples to a verdict. The unit is the suite: each number is one suite's result.

use rayon::prelude::*;
use tway_algorithms::seed;

use super::distributions::{normal_upper, t_upper};
use super::equivalence::bounded_p;
use super::intervals::{Interval, bootstrap, newcombe, student};
use super::multiple::holm;
use super::power::Design;
use super::ranks::{Dominance, Method, Zeros, a12, a12_parts, mann_whitney, wilcoxon};
use super::{least_whole, mean, variance};

/// Up to this many repeats, p-values are exact.
const MAX_EXACT_PAIRS: usize = 100;
const MAX_EXACT_VALUES: usize = 60;
/// With more repeats, the bootstrap of A12 is slow, and no better than the normal interval that it tends to.
const MAX_RESAMPLED: usize = 500;
/// The power that a fresh study is sized for.
pub const FRESH_POWER: f64 = 0.8;
/// A rank test never needs more than 1 / 0.864 times the t-test's sample (Hodges and Lehmann, 1956).
const WORST_EFFICIENCY: f64 = 0.864;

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

/// Two samples of one length. Under [`Design::Paired`] the same place is the same repeat.
pub struct Samples {
    pub x: Vec<f64>,
    pub y: Vec<f64>,
    pub design: Design,
    pub margin: f64,
    /// The most by which the two could differ in any one repeat. If a larger difference is seen, that is the most.
    pub largest_difference: f64,
}

#[derive(Clone, Debug)]
pub struct Comparison {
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
    /// For an inconclusive comparison: the repeats with which a fresh study would reach a verdict, if these can tell.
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

    fn largest_difference(&self) -> f64 {
        self.differences().into_iter().map(f64::abs).fold(self.largest_difference, f64::max)
    }

    fn compare(&self, alpha: f64) -> Comparison {
        let Self { x, y, design, margin, .. } = self;
        let (repeats, difference, confidence) = (x.len(), mean(x) - mean(y), 1.0 - alpha);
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
        // Independent results, taken two by two, give independent differences as well.
        let p_equivalence = bounded_p(&differences, *margin, self.largest_difference());
        let (a12, mut dominance) = (a12(x, y), Dominance::new(x, y));
        let resampled = match repeats {
            ..=MAX_RESAMPLED => {
                bootstrap(repeats, confidence, &mut seed::rng(0), |chosen| dominance.a12(chosen, chosen))
            }
            _ => student(&a12_parts(x, y), confidence).map(|interval| interval.clamp(0.0, 1.0)),
        };
        // The bootstrap is too sure of an A12 near 0 or 1, so its interval is widened to hold Newcombe's.
        let score = newcombe(a12, repeats, confidence);
        let widened = |own: Interval| {
            if tied { own } else { Interval { low: own.low.min(score.low), high: own.high.max(score.high) } }
        };
        Comparison {
            repeats,
            difference,
            difference_interval: student(&differences, confidence),
            a12,
            a12_interval: resampled.map(widened),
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

    /// Enough repeats to end in "different" or "equivalent", whichever plausible difference is the true one.
    ///
    /// More repeats find ever smaller differences, and show ever larger ones to be within the margin. They are enough once
    /// those two ranges together hold the 80% interval of the difference. The spread is taken at its own 80% bound.
    fn fresh_repeats(&self, alpha: f64) -> Option<f64> {
        let pilot = self.x.len() as f64;
        if pilot < 2.0 {
            return None;
        }
        let variance = match self.design {
            Design::Paired => variance(&self.differences()),
            Design::Independent => variance(&self.x) + variance(&self.y),
        };
        let z_power = normal_upper(1.0 - FRESH_POWER);
        let seen = (mean(&self.x) - mean(&self.y)).abs();
        let reach = t_upper((1.0 - FRESH_POWER) / 2.0, pilot - 1.0) * (variance / pilot).sqrt();
        let (least, most) = ((seen - reach).max(0.0), seen + reach);
        let deviation = variance.sqrt() * (1.0 + z_power / (2.0 * (pilot - 1.0)).sqrt());
        let unseen = (self.largest_difference() + self.margin) * -libm::log(alpha);
        let is_enough = |repeats: f64| {
            let found =
                (t_upper(alpha / 2.0, repeats - 1.0) + z_power) * deviation / (WORST_EFFICIENCY * repeats).sqrt();
            // Both one-sided tests must pass, so each gets half the allowed chance of failing.
            let noise = (normal_upper(alpha) + normal_upper((1.0 - FRESH_POWER) / 2.0)) * deviation / repeats.sqrt();
            let within = self.margin - noise - unseen / repeats;
            found <= least.max(within) && most > 0.0 || within >= most
        };
        least_whole(least_repeats(self.design, alpha) as f64, 1e15, is_enough)
    }
}

/// The fewest repeats with which the rank test can give a p of at most `alpha`, however the two sides differ.
pub fn least_repeats(design: Design, alpha: f64) -> usize {
    // Two of the equally likely outcomes are the most extreme: of 2^n signs, or of C(2n, n) orders.
    let mut outcomes = 1.0;
    let is_enough = |&repeats: &usize| {
        outcomes *= if design == Design::Paired { 2.0 } else { 4.0 - 2.0 / repeats as f64 };
        2.0 / outcomes <= alpha
    };
    (1..).find(is_enough).expect("the outcomes grow without end")
}
