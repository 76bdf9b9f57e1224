//! Tests that a difference in means lies within a margin.
//!
//! Verdicts use [`bounded_p`]. The usual t-tests, [`Tost`], assume normal means. A difference that shows in one repeat of
//! ten is often missing from a sample, and they then claim equivalence several times as often as α allows.

use super::distributions::{normal_sf, t_sf};
use super::{bisect, mean, variance};

/// Two one-sided tests that the mean of independent differences is within ± `margin`. They assume only that no
/// difference can be larger than `largest`, either way.
pub fn bounded_p(differences: &[f64], margin: f64, largest: f64) -> f64 {
    let negated: Vec<f64> = differences.iter().map(|difference| -difference).collect();
    gaffke_p(differences, margin, largest).max(gaffke_p(&negated, margin, largest))
}

/// The p-value against a mean of `limit` or more, for values that cannot exceed `largest`.
///
/// This is the test of Gaffke, as described by Learned-Miller and Thomas, "A new confidence interval for the mean of a
/// bounded random variable" (arXiv:1905.06208): the chance that the mean reaches the limit under uniformly random weights,
/// with one more value of `largest` to stand for what was not seen. For values of 0 and 1 it is the exact binomial test.
///
/// That chance is the one that a sum of exponential variables, each times its value's excess over the limit, is positive.
/// They estimate it by simulation, which cannot give the small p-values that Holm's correction needs. Here it is
/// Barndorff-Nielsen's saddlepoint approximation, which a test holds to the exact chance.
pub fn gaffke_p(values: &[f64], limit: f64, largest: f64) -> f64 {
    let excesses: Vec<f64> = values.iter().chain([&largest]).map(|value| value - limit).collect();
    let top = excesses.iter().copied().fold(f64::MIN, f64::max);
    if top <= 0.0 {
        return 0.0;
    } else if excesses.iter().sum::<f64>() >= 0.0 {
        return 1.0;
    }
    let tilted = |slope: f64| excesses.iter().map(move |excess| excess / (1.0 - slope * excess));
    let saddle = bisect(0.0, 1.0 / top, |slope| tilted(slope).sum::<f64>() >= 0.0);
    let deviate = (2.0 * excesses.iter().map(|excess| libm::log1p(-saddle * excess)).sum::<f64>()).sqrt();
    let standardised = saddle * tilted(saddle).map(|excess| excess * excess).sum::<f64>().sqrt();
    // Close to the middle the correction is 0/0, and the chance is about a half.
    if deviate > 1e-3 { normal_sf(deviate + libm::log(standardised / deviate) / deviate) } else { 0.5 }
}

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
