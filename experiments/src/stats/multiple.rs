//! Many comparisons at once, and many algorithms over many models (Demšar, JMLR 7, 2006).

use ndarray::{Array2, ArrayView2, Axis};
use rand::seq::SliceRandom;
use rustc_hash::FxHashMap;
use tway_algorithms::seed;

use super::distributions::{chi_squared_sf, normal_range_upper};
use super::ranks::midranks;

/// The steps that Friedman's exact p may take.
const MAX_EXACT_WORK: usize = 2_000_000;
/// With this many models or more, a table that is too large for the exact p is large enough for χ².
const MANY_MODELS: usize = 100;
const PERMUTATIONS: usize = 99_999;

/// Holm's adjusted p-values, in the order given.
pub fn holm(p: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p.len()).collect();
    order.sort_by(|&a, &b| p[a].total_cmp(&p[b]));
    let (mut adjusted, mut floor) = (vec![0.0; p.len()], 0.0f64);
    for (smaller, index) in order.into_iter().enumerate() {
        floor = floor.max(p[index] * (p.len() - smaller) as f64).min(1.0);
        adjusted[index] = floor;
    }
    adjusted
}

#[derive(Clone, Debug)]
pub struct Friedman {
    pub chi_squared: f64,
    /// Exact given the ties, or else by permutation. Only a large table has [`Self::large_sample_p`] here.
    pub p: f64,
    /// By the χ² distribution, which is too small on a small table.
    pub large_sample_p: f64,
    /// Rank 1 is the smallest.
    pub mean_ranks: Vec<f64>,
}

/// Friedman's test, corrected for ties. Rows are models and columns are algorithms.
pub fn friedman(table: ArrayView2<f64>) -> Friedman {
    let (models, algorithms) = (table.nrows() as f64, table.ncols() as f64);
    let mut ranks = Array2::zeros(table.dim());
    for (mut ranks, values) in ranks.rows_mut().into_iter().zip(table.rows()) {
        ranks.assign(&ndarray::aview1(&midranks(&values.to_vec())));
    }
    let centred = &ranks - (algorithms + 1.0) / 2.0;
    let (between, total) =
        (centred.sum_axis(Axis(0)).mapv(|sum: f64| sum * sum).sum(), centred.mapv(|rank| rank * rank).sum());
    let chi_squared = if total > 0.0 { (algorithms - 1.0) * between / total } else { 0.0 };
    let large_sample_p = chi_squared_sf(chi_squared, algorithms - 1.0);
    // Doubled, ranks are whole numbers, and equal statistics compare as equal.
    let doubled: Vec<Vec<u64>> =
        ranks.rows().into_iter().map(|row| row.iter().map(|rank| (2.0 * rank) as u64).collect()).collect();
    let otherwise = || if doubled.len() < MANY_MODELS { permutation_p(&doubled) } else { large_sample_p };
    let p = exact_p(&doubled).unwrap_or_else(otherwise);
    Friedman { chi_squared, p, large_sample_p, mean_ranks: (ranks.sum_axis(Axis(0)) / models).to_vec() }
}

/// Given the ties, Friedman's statistic rises and falls with the sum of the squares of the rank sums.
fn spread(sums: &[u64]) -> u64 {
    sums.iter().map(|sum| sum * sum).sum()
}

fn rank_sums(ranks: &[Vec<u64>]) -> Vec<u64> {
    let mut sums = vec![0; ranks.first().map_or(0, Vec::len)];
    for row in ranks {
        sums.iter_mut().zip(row).for_each(|(sum, rank)| *sum += rank);
    }
    sums
}

/// The distinct orders of some ranks, or `None` if there are too many.
fn orders(ranks: &[u64]) -> Option<Vec<Vec<u64>>> {
    let mut orders = vec![Vec::new()];
    let mut sorted = ranks.to_vec();
    sorted.sort_unstable();
    for rank in sorted {
        let mut longer = Vec::new();
        for order in &orders {
            // A rank goes only after its equals, so that no order arises twice.
            let first = order.iter().rposition(|&other| other == rank).map_or(0, |place| place + 1);
            longer.extend((first..=order.len()).map(|place| [&order[..place], &[rank], &order[place..]].concat()));
        }
        orders = Some(longer).filter(|longer| longer.len() <= MAX_EXACT_WORK / 100)?;
    }
    Some(orders)
}

/// Follows the distribution of the rank sums from model to model. `None` if that is too much work.
fn exact_p(ranks: &[Vec<u64>]) -> Option<f64> {
    let seen = rank_sums(ranks);
    // The statistic does not depend on which algorithm has which sum, so sums are kept sorted.
    let mut chances = FxHashMap::from_iter([(vec![0; seen.len()], 1.0)]);
    let mut work = 0;
    for row in ranks {
        let orders = orders(row)?;
        work += chances.len() * orders.len();
        if work > MAX_EXACT_WORK {
            return None;
        }
        let mut next = FxHashMap::<Vec<u64>, f64>::default();
        for (sums, chance) in &chances {
            for order in &orders {
                let mut sums: Vec<u64> = sums.iter().zip(order).map(|(sum, rank)| sum + rank).collect();
                sums.sort_unstable();
                *next.entry(sums).or_default() += chance / orders.len() as f64;
            }
        }
        chances = next;
    }
    Some(
        chances
            .iter()
            .filter(|(sums, _)| spread(sums) >= spread(&seen))
            .map(|(_, chance)| chance)
            .sum::<f64>()
            .min(1.0),
    )
}

/// The table itself counts as one of the permutations, so that the p is never too small.
fn permutation_p(ranks: &[Vec<u64>]) -> f64 {
    let seen = spread(&rank_sums(ranks));
    let (mut shuffled, mut rng) = (ranks.to_vec(), seed::rng(0));
    let is_as_extreme = |_: &usize| {
        shuffled.iter_mut().for_each(|row| row.shuffle(&mut rng));
        spread(&rank_sums(&shuffled)) >= seen
    };
    (1 + (0..PERMUTATIONS).filter(is_as_extreme).count()) as f64 / (1 + PERMUTATIONS) as f64
}

/// Nemenyi's q, and the least difference in mean rank that is significant.
pub fn nemenyi(algorithms: usize, models: usize, alpha: f64) -> (f64, f64) {
    let q = normal_range_upper(alpha, algorithms) / std::f64::consts::SQRT_2;
    (q, q * ((algorithms * (algorithms + 1)) as f64 / (6 * models) as f64).sqrt())
}
