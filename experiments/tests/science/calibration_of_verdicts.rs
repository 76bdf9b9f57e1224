//! Verdicts keep their promises: α for equivalence and for ranks, and power for a fresh study.

use rand::RngExt;
use rand_distr::{Distribution, Exp1, StandardNormal};
use rayon::prelude::*;
use tway_algorithms::seed::{self, Rng};
use tway_experiments::stats::comparison::{Comparison, Samples, Verdict, compare_family, least_repeats};
use tway_experiments::stats::equivalence::{Tost, bounded_p, gaffke_p};
use tway_experiments::stats::multiple::friedman;
use tway_experiments::stats::power::Design;
use tway_experiments::stats::ranks::{Method, Zeros, mann_whitney, midranks, wilcoxon};

const STUDIES: u64 = 1_000;

/// One repeat's result on each side, as shares of the measure's scale.
type Repeat = fn(&mut Rng) -> (f64, f64);

fn normal(rng: &mut Rng) -> f64 {
    StandardNormal.sample(rng)
}

fn chance(rng: &mut Rng, probability: f64) -> f64 {
    u8::from(rng.random_bool(probability)).into()
}

fn draw(repeat: impl Fn(&mut Rng) -> (f64, f64), repeats: usize, rng: &mut Rng) -> (Vec<f64>, Vec<f64>) {
    (0..repeats).map(|_| repeat(rng)).unzip()
}

fn compare((x, y): (Vec<f64>, Vec<f64>), design: Design, margin: f64) -> Comparison {
    compare_family(&[Samples { x, y, design, margin, largest_difference: 1.0 }], 0.05).remove(0)
}

/// The share of seeded studies in which this test of the differences gives a p of at most 0.05.
fn rejections(repeat: Repeat, repeats: usize, test: impl Fn(&[f64]) -> f64 + Sync) -> f64 {
    let rejects = |&study: &u64| {
        let (x, y) = draw(repeat, repeats, &mut seed::rng(study));
        test(&Vec::from_iter(x.iter().zip(y).map(|(x, y)| x - y))) <= 0.05
    };
    (0..STUDIES).into_par_iter().filter(rejects).count() as f64 / STUDIES as f64
}

#[test]
fn a_difference_at_the_margin_is_seldom_called_equivalent() {
    // Each true difference is its margin. Wide margins matter most, since only they can be shown with few repeats.
    let kinds: [(&str, f64, Repeat); 9] = [
        ("normal", 0.02, |rng| (0.52 + 0.01 * normal(rng), 0.5 + 0.01 * normal(rng))),
        ("normal", 0.4, |rng| (0.7 + 0.1 * normal(rng), 0.3 + 0.1 * normal(rng))),
        ("skewed", 0.1, |rng| (0.1 * Distribution::<f64>::sample(&Exp1, rng), 0.0)),
        ("one in 10", 0.025, |rng| (0.25 * chance(rng, 0.1) + 0.005 * normal(rng), 0.005 * normal(rng))),
        ("one in 50", 0.02, |rng| (chance(rng, 0.02) + 0.005 * normal(rng), 0.005 * normal(rng))),
        ("yes or no", 0.02, |rng| (1.0, chance(rng, 0.98))),
        ("yes or no", 0.1, |rng| (chance(rng, 0.99), chance(rng, 0.89))),
        ("yes or no", 0.2, |rng| (chance(rng, 0.6), chance(rng, 0.4))),
        ("yes or no", 0.3, |rng| (1.0, chance(rng, 0.7))),
    ];
    for (kind, margin, repeat) in kinds {
        // This is the p from which the verdict is drawn, without the intervals that take most of a comparison's time.
        let shares = [10, 30, 150].map(|repeats| rejections(repeat, repeats, |all| bounded_p(all, margin, 1.0)));
        println!("{kind} at margin {margin}, with 10, 30 and 150 repeats: {shares:?}");
        assert!(shares.iter().all(|&share| share <= 0.07), "{kind}: {shares:?}");
    }
    let (_, margin, rare) = kinds[3];
    assert!(rejections(rare, 30, |all| Tost::paired(all, margin).p()) > 0.1, "the t-tests fail this check");
    for design in [Design::Paired, Design::Independent] {
        let is_called = |&study: &u64| compare(draw(rare, 30, &mut seed::rng(study)), design, margin).within_margin;
        assert!((0..200).into_par_iter().filter(is_called).count() <= 14);
    }
}

#[test]
fn equal_sides_are_shown_equivalent_given_enough_repeats() {
    let equal: Repeat = |rng| (0.5 + 0.02 * normal(rng), 0.5 + 0.02 * normal(rng));
    for (repeats, margin, largest) in [(30, 0.15, 1.0), (200, 0.02, 1.0), (30, 0.025, 0.1)] {
        assert!(rejections(equal, repeats, |all| bounded_p(all, margin, largest)) > 0.8, "{repeats}");
    }
}

/// The share of a simplex on which a weighted mean of the excesses is positive, by Varsi's recurrence (1973).
fn exact_chance(excesses: &[f64]) -> f64 {
    let (above, below): (Vec<f64>, Vec<f64>) = excesses.iter().partition(|&&excess| excess >= 0.0);
    let mut shares = vec![0.0; above.len() + 1];
    shares[0] = 1.0;
    for low in below {
        for (place, high) in above.iter().enumerate() {
            shares[place + 1] = (high * shares[place + 1] - low * shares[place]) / (high - low);
        }
    }
    1.0 - shares[above.len()]
}

#[test]
fn the_saddlepoint_is_close_to_the_exact_chance() {
    assert!((exact_chance(&[-0.1, -0.1, 0.9]) - 0.81).abs() < 1e-12, "no success in two trials at 10%");
    let mut rng = seed::rng(1);
    for size in [3, 10, 30, 150].into_iter().cycle().take(200) {
        let (power, limit) = (rng.random_range(1..20), rng.random_range(0.05..0.7));
        let values: Vec<f64> = (0..size).map(|_| rng.random::<f64>().powi(power)).collect();
        let exact = exact_chance(&Vec::from_iter(values.iter().chain([&1.0]).map(|value| value - limit)));
        let ratio = gaffke_p(&values, limit, 1.0) / exact;
        assert!(!(1e-9..0.3).contains(&exact) || (0.97..1.1).contains(&ratio), "{ratio} times {exact}");
    }
}

#[test]
fn a_fresh_study_of_the_advised_size_reaches_a_verdict() {
    let mut rng = seed::rng(5);
    for design in [Design::Paired, Design::Independent] {
        for (pilot, shift) in [(20, 0.0), (10, 0.05), (10, 0.1), (5, 0.15), (3, 0.3), (3, 2.0)] {
            let repeat = |rng: &mut Rng| (shift + 0.1 * normal(rng), 0.1 * normal(rng));
            let pilots = std::iter::repeat_with(|| compare(draw(repeat, pilot, &mut rng), design, 0.1));
            let sizes: Vec<f64> = pilots.filter_map(|pilot| pilot.fresh_repeats).take(40).collect();
            let is_conclusive = |(study, &repeats): (usize, &f64)| {
                compare(draw(repeat, repeats as usize, &mut seed::rng(study as u64)), design, 0.1).verdict
                    != Verdict::Inconclusive
            };
            let conclusive = sizes.par_iter().enumerate().filter(|&one| is_conclusive(one)).count();
            let most = sizes.iter().copied().fold(0.0, f64::max);
            println!(
                "{design:?}, a pilot of {pilot}, shift {shift}: {conclusive} of 40 conclusive, at most {most} repeats"
            );
            assert!(conclusive >= 32 && (shift < 1.0 || most <= 8.0));
        }
    }
}

#[test]
fn the_least_repeats_are_those_at_which_the_exact_tests_can_reject() {
    let smallest_p = |design, repeats: usize| {
        let low: Vec<f64> = (1..=repeats).map(|value| value as f64).collect();
        let high: Vec<f64> = low.iter().map(|value| value + 100.0).collect();
        match design {
            Design::Paired => wilcoxon(&low, Zeros::Drop, Method::Exact).two_sided(),
            Design::Independent => mann_whitney(&low, &high, Method::Exact).two_sided(),
        }
    };
    for design in [Design::Paired, Design::Independent] {
        for alpha in [0.2, 0.05, 0.05 / 9.0, 0.05 / 48.0, 1e-6] {
            let least = least_repeats(design, alpha);
            assert!(smallest_p(design, least) <= alpha && smallest_p(design, least - 1) > alpha);
        }
    }
}

#[test]
fn friedmans_p_is_that_of_all_permutations() {
    assert_eq!(friedman(ndarray::array![[1.0, 2.0], [1.0, 2.0], [1.0, 2.0], [1.0, 2.0]].view()).p, 0.125);
    let orders = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    let mut rng = seed::rng(2);
    for models in (1..6).cycle().take(30) {
        let table = ndarray::Array2::from_shape_fn((models, 3), |_| f64::from(rng.random_range(0..3)));
        let ranks: Vec<Vec<f64>> = table.rows().into_iter().map(|row| midranks(&row.to_vec())).collect();
        let spread = |choice: usize| {
            let rank =
                |model: usize, column: usize| ranks[model][orders[choice / 6usize.pow(model as u32) % 6][column]];
            (0..3).map(|column| (0..models).map(|model| rank(model, column)).sum::<f64>().powi(2)).sum::<f64>()
        };
        let all = 6usize.pow(models as u32);
        let share = (0..all).filter(|&choice| spread(choice) >= spread(0)).count() as f64 / all as f64;
        crate::assert_near(friedman(table.view()).p, share, 1e-12);
    }
    // Nine algorithms have too many orders for the exact p. On 30 models, χ² is close.
    let wide = friedman(ndarray::Array2::from_shape_fn((30, 9), |_| rng.random::<f64>()).view());
    assert!(wide.p != wide.large_sample_p && (wide.p - wide.large_sample_p).abs() < 0.02, "{wide:?}");
}
