//! Campaigns against programs with planted faults.

use std::collections::BTreeSet;
use std::sync::Mutex;

use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use tway_algorithms::generators::{Algorithm, Settings};
use tway_algorithms::{Cell, Condition, Model, seed};
use tway_runner::Error;
use tway_runner::execution::{Campaign, Log, Observation, Outcome, Part, Row, Subject, Tally};

struct Planted<F>(F);

impl<F: Fn(&Row) -> bool + Sync> Subject for Planted<F> {
    fn execute(&self, row: &Row) -> Result<Observation, Error> {
        Ok(Observation {
            outcome: if self.0(row) { Outcome::Fail } else { Outcome::Pass },
            detail: String::new(),
            output: String::new(),
            seconds: 0.0,
        })
    }
}

fn campaign(model: &Model, seed: u64, jobs: usize, fails: impl Fn(&Row) -> bool + Sync) -> Log {
    let (log, settings) =
        (Mutex::default(), Settings { seed, parallel: false, steering_effort: 0, ..Settings::default() });
    let (subject, algorithm, on_record) = (&Planted(fails), Algorithm::named("ipog").unwrap(), &|_: &_| Ok(()));
    let (strength, last_strength) = (2, Some(3));
    Campaign {
        model,
        subject,
        algorithm,
        settings,
        strength,
        last_strength,
        given: None,
        isolates: true,
        retries: 2,
        budget: None,
        jobs,
        log: &log,
        on_record,
    }
    .run()
    .unwrap();
    log.into_inner().unwrap()
}

fn has(row: &Row, cells: &[Cell]) -> bool {
    cells.iter().all(|cell| row.cells[cell.column] == cell.value)
}

fn causes(log: &Log) -> BTreeSet<Vec<Cell>> {
    log.named_causes()
        .filter(|cause| cause.is_confirmed)
        .map(|cause| cause.parts.iter().map(|part| part.cell).collect())
        .collect()
}

fn load(text: &str) -> Model {
    tway_formats::parse_model(tway_formats::Source::new("model", text)).unwrap().model
}

/// Of 100 seeds, those in which a campaign names exactly the planted faults. No row may break a rule.
fn exact_seeds(domains: &[usize], rules: usize) -> usize {
    let is_exact = |&own: &u64| {
        let (mut rng, mut model, mut columns) =
            (seed::rng(own), Model::from_domains(domains), Vec::from_iter(0..domains.len()));
        columns.shuffle(&mut rng);
        let mut cells = |columns: &[usize]| {
            BTreeSet::from_iter(
                columns.iter().map(|&column| Cell { column, value: rng.random_range(0..domains[column] as u16) }),
            )
            .into_iter()
            .collect()
        };
        let faults: BTreeSet<Vec<Cell>> = [0..1, 1..3, 3..6].map(|places| cells(&columns[places])).into();
        // Each rule ties a column of the first twelve, faulty or not, to one that no fault has.
        let forbidden: Vec<Vec<Cell>> = (0..rules).map(|rule| cells(&[columns[rule], columns[12 + rule]])).collect();
        model.rules = forbidden.iter().map(|tuple| (!Condition::tuple(tuple)).into()).collect();
        let log = campaign(&model, own, 1, |row| faults.iter().any(|fault| has(row, fault)));
        assert!(log.records.iter().all(|record| !forbidden.iter().any(|tuple| has(&record.row, tuple))));
        causes(&log) == faults && log.evidence.len() == 2 && log.evidence.iter().all(|one| one.covered == one.tuples)
    };
    Vec::from_iter(0..100).par_iter().filter(|own| is_exact(own)).count()
}

#[test]
fn planted_faults_of_strength_1_2_and_3_among_30_parameters_are_named_exactly() {
    let mixed: Vec<usize> = (0..30).map(|column| 2 + column % 3).collect();
    let exact = [exact_seeds(&[2; 30], 0), exact_seeds(&mixed, 0), exact_seeds(&mixed, 12)];
    println!("{exact:?}");
    assert!(exact.iter().all(|&seeds| seeds >= 95), "{exact:?}");
}

#[test]
fn faults_that_overlap_are_not_taken_for_the_value_that_they_share() {
    let on = |column| Cell { column, value: 1 };
    let faults: BTreeSet<Vec<Cell>> = (0..4).flat_map(|a| (a + 1..4).map(move |b| vec![on(a), on(b)])).collect();
    let is_exact = |&seed: &u64| {
        causes(&campaign(&Model::from_domains(&[2; 12]), seed, 1, |row| faults.iter().any(|fault| has(row, fault))))
            == faults
    };
    assert_eq!(Vec::from_iter(0..100).par_iter().filter(|seed| is_exact(seed)).count(), 100);
}

#[test]
fn the_rows_do_not_depend_on_the_jobs() {
    let rows = |jobs| {
        campaign(&Model::from_domains(&[3; 8]), 1, jobs, |row| row.cells[..2] == [1, 2])
            .records
            .into_iter()
            .map(|record| record.row)
            .collect::<Vec<_>>()
    };
    assert_eq!(rows(1), rows(4));
}

/// A campaign against faults that each show with a chance of their own, beside failures that come at random.
fn flaky_campaign(model: &Model, own: u64, faults: &[(&[Cell], f64)], noise: f64) -> Log {
    let rng = Mutex::new(seed::rng(own + 1000));
    let shows = |chance: f64| rng.lock().unwrap().random_bool(chance);
    campaign(model, own, 1, |row| {
        faults.iter().any(|&(cells, chance)| has(row, cells) && shows(chance)) || shows(noise)
    })
}

const PAIR: [Cell; 2] = [Cell { column: 0, value: 1 }, Cell { column: 1, value: 0 }];

#[test]
fn a_pair_that_fails_only_sometimes_is_named_as_flaky_with_its_rate() {
    for domains in [&[3, 3, 3, 2, 2][..], &[2; 4], &[3; 12]] {
        for chance in [0.5, 0.8] {
            let seeds = (0..100).into_par_iter();
            let logs: Vec<Log> =
                seeds.map(|own| flaky_campaign(&Model::from_domains(domains), own, &[(&PAIR, chance)], 0.0)).collect();
            let tallies =
                logs.iter().filter(|log| causes(log).contains(&PAIR[..])).map(|log| log.tally(&log.causes[0]));
            let named: Vec<Tally> = tallies.filter(|tally| tally.is_flaky()).collect();
            let wrong = logs.iter().filter(|log| causes(log).iter().any(|cause| *cause != PAIR)).count();
            let executions: usize =
                logs.iter().flat_map(|log| &log.records).map(|record| record.tally.executions).sum();
            println!(
                "{domains:?} at {chance}: named in {}, wrong in {wrong}, {} executions each",
                named.len(),
                executions / 100
            );
            assert!(named.len() >= 90 && wrong <= 5);
            crate::assert_near(named.into_iter().sum::<Tally>().rate(), chance, 0.05);
        }
    }
}

#[test]
fn a_flaky_fault_and_a_steady_one_are_told_apart() {
    let single = [Cell { column: 5, value: 0 }];
    for own in 0..30 {
        let log = flaky_campaign(&Model::from_domains(&[3; 8]), own, &[(&PAIR, 1.0), (&single, 0.5)], 0.0);
        assert_eq!(causes(&log), [PAIR.into(), single.into()].into(), "seed {own}");
        assert_eq!(Vec::from_iter(log.causes.iter().map(|cause| log.tally(cause).is_flaky())), [true, false]);
    }
}

#[test]
fn failures_that_come_at_random_confirm_no_cause_and_hide_none() {
    for noise in [0.02, 0.1, 0.4] {
        let run = |own, faults| causes(&flaky_campaign(&Model::from_domains(&[3, 3, 3, 2, 2]), own, faults, noise));
        let invented = (0..40).into_par_iter().filter(|&own| !run(own, &[]).is_empty()).count();
        let found: Vec<_> = (0..40).into_par_iter().map(|own| run(own, &[(&PAIR, 1.0)])).collect();
        let named = found.iter().filter(|causes| causes.contains(&PAIR[..])).count();
        let wrong = found.iter().filter(|causes| causes.iter().any(|cause| *cause != PAIR)).count();
        println!("noise {noise}, of 40: {invented} invented a cause; with one, {named} named it and {wrong} another");
        assert!(invented <= 2 && wrong <= 2 && (named >= 36 || noise > 0.1));
    }
}

#[test]
fn a_rejected_negative_row_clears_nothing_and_a_program_that_always_fails_has_no_cause() {
    let model = load("a: 0, 1\nb: 0, 1\nc: 0, 1, ~2\nd: 0, 1, ~2\ne: 0, 1");
    let log = campaign(&model, 0, 1, |row| row.cells[3] == 2 || row.cells[0] == 1 && row.cells[2] != 2);
    assert_eq!(Vec::from_iter(causes(&log)), [[Cell { column: 0, value: 1 }], [Cell { column: 3, value: 2 }]]);
    let log = campaign(&Model::from_domains(&[3; 8]), 0, 1, |_| true);
    assert!(causes(&log).is_empty() && log.evidence.is_empty() && log.records.len() < 100);
}

#[test]
fn a_cause_is_a_whole_class_or_the_part_of_it_that_fails() {
    let model = load(
        "[parameters]\nN = { range = [1, 2000], classes = { low = [1, 1000], high = [1001, 2000] } }\nA = [0, 1]\nB = [0, 1, 2]\nC = [0, 1, 2]",
    );
    let number = |row: &Row| row.text(0).unwrap().parse::<u32>().unwrap();
    let whole = campaign(&model, 0, 1, |row| number(row) > 1000 && row.cells[1] == 1);
    assert!(whole.causes.len() == 1 && whole.causes[0].parts.len() == 2 && whole.causes[0].parts[0].member.is_none());
    let named = |log: Log| {
        let part = |part: &Part| {
            part.member.as_ref().map_or(format!("p{}={}", part.cell.column, part.cell.value), ToString::to_string)
        };
        Vec::from_iter(log.causes.iter().map(|cause| cause.parts.iter().map(part).collect::<Vec<_>>().join(" ")))
    };
    for seed in 0..20 {
        let fails = |row: &Row| (301..=900).contains(&number(row)) || row.cells[2..] == [2, 2];
        assert_eq!(named(campaign(&model, seed, 1, fails)), ["301..900", "p2=2 p3=2"], "seed {seed}");
    }
    let scattered = campaign(&model, 0, 1, |row| number(row) % 2 == 1);
    assert!(!scattered.is_out_of_budget && named(scattered).iter().all(|cause| cause.parse::<u32>().unwrap() % 2 == 1));
}

#[test]
fn faults_inside_classes_are_found_as_often_as_their_share_says() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("m.toml"), "[parameters]\nN.range = [1, 100]\nA = [0, 1, 2]").unwrap();
    std::fs::write(folder.path().join("f.toml"), "[[fault]]\nname = 'low'\nwhen = '[N] <= 20'").unwrap();
    let study = "repeats = 1000\nmodels = ['m.toml']\nalgorithms = ['ipog', 'fixed']\nalgorithm.fixed = { uses = 'ipog', members = 'fixed' }";
    let found = |faults: &str| {
        let results = crate::run_study_in(folder.path(), &format!("{study}\nfaults = {{ {faults} }}"), None).unwrap();
        let shares = |name: &str| {
            results
                .tables
                .runs
                .iter()
                .filter(|run| run.algorithm == name)
                .map(|run| run.faults_detected.unwrap() as f64 / run.faults.unwrap() as f64)
                .sum::<f64>()
        };
        ["ipog", "fixed"].map(|name| shares(name) / 1000.0)
    };
    let ([drawn, fixed], [drawn_pairs, fixed_pairs]) =
        (found("file = 'f.toml'"), found("strengths = [2], slices = 4, count = 20"));
    for (found, expected) in [(drawn, 1.0 - 0.8f64.powi(3)), (fixed, 0.0), (drawn_pairs, 0.25), (fixed_pairs, 0.25)] {
        crate::assert_near(found, expected, 0.04);
    }
}
