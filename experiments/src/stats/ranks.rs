//! Rank tests and the Vargha–Delaney effect size. Exact p-values are conditional on the ties.

use super::distributions::normal_sf;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Exact,
    /// The normal approximation, corrected for ties and for continuity.
    Asymptotic,
}

/// What the signed-rank test does with differences of zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zeros {
    /// Drop them (Wilcoxon).
    Drop,
    /// Rank them, then drop them (Pratt).
    Rank,
}

/// The chances, under the null hypothesis, of a statistic at most and at least the one seen.
#[derive(Clone, Copy, Debug)]
pub struct RankTest {
    pub statistic: f64,
    pub p_less: f64,
    pub p_greater: f64,
}

impl RankTest {
    pub fn two_sided(self) -> f64 {
        (2.0 * self.p_less.min(self.p_greater)).min(1.0)
    }

    /// `weights[s]` is proportional to the chance that twice the rank sum is `s`.
    fn exact(statistic: f64, rank_sum: f64, weights: &[f64]) -> Self {
        let (seen, total) = ((2.0 * rank_sum) as usize, weights.iter().sum::<f64>());
        let share = |part: &[f64]| part.iter().sum::<f64>() / total;
        Self { statistic, p_less: share(&weights[..=seen]), p_greater: share(&weights[seen..]) }
    }

    fn asymptotic(statistic: f64, mean: f64, variance: f64) -> Self {
        let tail = |excess: f64| if variance > 0.0 { normal_sf((excess - 0.5) / variance.sqrt()) } else { 1.0 };
        Self { statistic, p_less: tail(mean - statistic), p_greater: tail(statistic - mean) }
    }
}

/// Ranks from 1, with ties sharing their mean rank.
pub fn midranks(values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let (mut ranks, mut below) = (vec![0.0; values.len()], 0);
    for tied in order.chunk_by(|&a, &b| values[a] == values[b]) {
        tied.iter().for_each(|&index| ranks[index] = below as f64 + (tied.len() + 1) as f64 / 2.0);
        below += tied.len();
    }
    ranks
}

/// The Mann–Whitney test of two independent samples. The statistic is U for `x`.
pub fn mann_whitney(x: &[f64], y: &[f64], method: Method) -> RankTest {
    let (ranks, n, m) = (midranks(&[x, y].concat()), x.len() as f64, y.len() as f64);
    let rank_sum: f64 = ranks[..x.len()].iter().sum();
    let u = rank_sum - n * (n + 1.0) / 2.0;
    if method == Method::Asymptotic {
        let spread: f64 = ranks.iter().map(|rank| (rank - (n + m + 1.0) / 2.0).powi(2)).sum();
        return RankTest::asymptotic(u, n * m / 2.0, n * m * spread / ((n + m) * (n + m - 1.0)));
    }
    // ways[k][s]: the choices of k ranks whose doubled sum is s.
    let mut ways = ndarray::Array2::<f64>::zeros((x.len() + 1, 2 * x.len() * ranks.len() + 1));
    ways[(0, 0)] = 1.0;
    for doubled in ranks.iter().map(|rank| (2.0 * rank) as usize) {
        for chosen in (0..x.len()).rev() {
            let width = ways.ncols();
            let (fewer, mut more) =
                ways.multi_slice_mut((ndarray::s![chosen, ..width - doubled], ndarray::s![chosen + 1, doubled..]));
            more += &fewer;
        }
    }
    RankTest::exact(u, rank_sum, &ways.row(x.len()).to_vec())
}

/// Wilcoxon's signed-rank test of paired differences. The statistic is the sum of the positive ranks.
pub fn wilcoxon(differences: &[f64], zeros: Zeros, method: Method) -> RankTest {
    let ranked: Vec<f64> = differences.iter().copied().filter(|&d| d != 0.0 || zeros == Zeros::Rank).collect();
    let ranks = midranks(&ranked.iter().map(|d| d.abs()).collect::<Vec<_>>());
    let signed = || ranks.iter().copied().zip(&ranked).filter(|&(_, &d)| d != 0.0);
    let positive = signed().filter(|&(_, &d)| d > 0.0).fold(0.0, |sum, (rank, _)| sum + rank);
    let total: f64 = signed().map(|(rank, _)| rank).sum();
    if method == Method::Asymptotic {
        return RankTest::asymptotic(positive, total / 2.0, signed().map(|(rank, _)| rank * rank / 4.0).sum());
    }
    let mut ways = vec![0.0; (2.0 * total) as usize + 1];
    ways[0] = 1.0;
    for doubled in signed().map(|(rank, _)| (2.0 * rank) as usize) {
        (doubled..ways.len()).rev().for_each(|sum| ways[sum] += ways[sum - doubled]);
    }
    RankTest::exact(positive, positive, &ways)
}

/// Two samples reduced to their order, so that A12 of any resample takes linear time.
pub struct Dominance {
    x: Vec<usize>,
    y: Vec<usize>,
    counts: Vec<[f64; 2]>,
}

impl Dominance {
    pub fn new(x: &[f64], y: &[f64]) -> Self {
        let mut levels: Vec<usize> = midranks(&[x, y].concat()).iter().map(|&rank| rank as usize).collect();
        Self { counts: vec![[0.0; 2]; levels.len() + 1], y: levels.split_off(x.len()), x: levels }
    }

    /// P(X > Y) + P(X = Y) / 2 among these members of each sample.
    pub fn a12(&mut self, x: &[usize], y: &[usize]) -> f64 {
        self.counts.fill([0.0; 2]);
        x.iter().for_each(|&index| self.counts[self.x[index]][0] += 1.0);
        y.iter().for_each(|&index| self.counts[self.y[index]][1] += 1.0);
        let step = |(wins, below): (f64, f64), [x, y]: &[f64; 2]| (wins + x * (below + y / 2.0), below + y);
        self.counts.iter().fold((0.0, 0.0), step).0 / (x.len() * y.len()) as f64
    }
}

/// For pairs: each one's part in A12, such that their mean is A12 and their variance over their number is A12's
/// (DeLong, DeLong and Clarke-Pearson, Biometrics 44, 1988, with a pair as the unit).
pub fn a12_parts(x: &[f64], y: &[f64]) -> Vec<f64> {
    let (all, within_x, within_y, n) = (midranks(&[x, y].concat()), midranks(x), midranks(y), x.len());
    let (whole, share) = (a12(x, y), |rank: f64, own: f64| (rank - own) / n as f64);
    (0..n).map(|pair| share(all[pair], within_x[pair]) + 1.0 - share(all[n + pair], within_y[pair]) - whole).collect()
}

/// Vargha and Delaney's A12: the chance that a draw from `x` exceeds one from `y`, a tie counting half.
pub fn a12(x: &[f64], y: &[f64]) -> f64 {
    let all = |sample: &[f64]| (0..sample.len()).collect::<Vec<_>>();
    Dominance::new(x, y).a12(&all(x), &all(y))
}
