//! Other people's models, and the suites in `results/records/`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::{Desk, data};

fn files(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<PathBuf> = folder.read_dir().unwrap().map(|file| file.unwrap().path()).collect();
    files.sort();
    files
}

fn stem(path: &Path) -> &str {
    path.file_stem().unwrap().to_str().unwrap()
}

/// The model's valid rows, or `None` if it has a located error. It must give a complete suite, and keep that number in
/// every format that can say it.
fn examine(path: &Path) -> Option<String> {
    let desk = Desk::with(&[]);
    std::fs::copy(path, desk.0.path().join("m")).unwrap();
    let output = desk.run("generate m --effort 5 -o suite.tsv", "");
    if !output.status.success() {
        assert!(String::from_utf8(output.stderr).unwrap().contains("--> m:"), "{}", path.display());
        return None;
    }
    desk.exits(0, "coverage m suite.tsv --require-complete");
    let count = |file: &str| desk.json(&format!("check {file}"))["valid_configurations"].as_str().unwrap().to_owned();
    let expected = count("m");
    for target in ["pict", "acts", "acts-xml", "ctwedge", "casa", "dimacs", "uvl"] {
        let output = desk.run(&format!("convert m --to {target} --lossy -o {target}.model"), "");
        let refusal = String::from_utf8(output.stderr).unwrap();
        match output.status.success() {
            true => assert_eq!(count(&format!("{target}.model")), expected, "{} as {target}", path.display()),
            false => assert!(
                refusal.contains("and not two") || refusal.contains("the name"),
                "{}: {refusal}",
                path.display()
            ),
        }
    }
    Some(expected)
}

#[test]
#[ignore = "reads the public data"]
fn models_from_the_wild_are_covered_or_their_mistakes_located() {
    let all = files(&data().join("wild"));
    let mistaken: Vec<&PathBuf> = all.par_iter().filter(|path| examine(path).is_none()).collect();
    assert_eq!(mistaken.iter().map(|path| stem(path)).collect::<Vec<_>>(), ["jcunit-issue13", "otel-spans"]);
    for path in mistaken {
        let warnings = Desk::with(&[("m", &std::fs::read_to_string(path).unwrap())]).exits(0, "pict m").1;
        let (code, rows) = crate::pict::run_case(&serde_json::json!({ "dir": "../wild", "args": [path] }));
        assert!(code == 0 && rows.is_some() && warnings.contains("has no value"));
    }
}

#[test]
#[ignore = "reads the public data"]
fn competition_models_have_the_same_valid_rows_in_each_format() {
    let all: Vec<PathBuf> =
        ["acts", "ctwedge", "pict"].iter().flat_map(|format| files(&data().join("competition").join(format))).collect();
    let mut counts = BTreeMap::<&str, Vec<Option<String>>>::new();
    for (path, count) in all.iter().zip(all.par_iter().map(|path| examine(path)).collect::<Vec<_>>()) {
        counts.entry(stem(path)).or_default().push(count);
    }
    assert_eq!(counts.len(), 50);
    counts.retain(|name, counts| {
        counts[0].is_none()
            || counts[0] != counts[1]
            || counts[2] != counts[0].clone().filter(|_| !name.starts_with("FM_"))
    });
    // One rule of this file has lost its parameter, which the other two files have.
    let expected = Some("25".to_owned());
    assert_eq!(counts, BTreeMap::from([("INDUSTRIAL_4", vec![expected.clone(), None, expected.clone()])]));
    let faulty = std::fs::read_to_string(data().join("competition/ctwedge/INDUSTRIAL_4.ctw")).unwrap();
    assert_eq!(
        examine(&Desk::with(&[("mended", &faulty.replace(" =true", " p2=true"))]).0.path().join("mended")),
        expected
    );
}

#[test]
#[ignore = "reads the public data"]
fn each_record_is_complete_and_smaller_than_the_best_known() {
    let records = files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../results/records"));
    let notes: Vec<&PathBuf> = records.iter().filter(|path| path.extension().unwrap() == "toml").collect();
    assert!(notes.len() >= 3 && 2 * notes.len() == records.len());
    notes.par_iter().for_each(|path| {
        let note: toml::Table = std::fs::read_to_string(path).unwrap().parse().unwrap();
        let [strength, rows, published] =
            ["strength", "rows", "published"].map(|key| note[key].as_integer().unwrap() as usize);
        let features =
            note["command"].as_str().unwrap().contains("--features leaves").then_some(tway::Features::Leaves);
        let reading = tway::Reading { features, ..Default::default() };
        let loaded = tway::datasets::Locator { data: Some(data()), reading, ..Default::default() }
            .load(note["model"].as_str().unwrap())
            .unwrap();
        let suite = tway::formats::suite::parse(
            tway::formats::files::read_text(&path.with_extension("tsv")).unwrap(),
            &loaded.model,
        )
        .unwrap();
        let goal =
            tway::algorithms::goal::CoverageGoal::new(&loaded.model, &loaded.compile().unwrap(), strength).unwrap();
        assert!(goal.measure(&suite).unwrap().is_complete(), "{}", path.display());
        let best = tway::datasets::best_known(&loaded.model, strength, None).unwrap().unwrap();
        assert!(suite.len() == rows && rows < published && published == best.rows, "{}", path.display());
    });
}

#[test]
#[ignore = "reads the public data"]
fn the_bundled_best_known_sizes_are_the_least_in_the_tables() {
    let (locator, mut least) = (tway::datasets::Locator { data: Some(data()), ..Default::default() }, BTreeMap::new());
    for entry in csv::Reader::from_path(data().join("sizes/published.csv")).unwrap().into_records().map(Result::unwrap)
    {
        let [strength, rows] = [1, 3].map(|field| entry[field].parse::<usize>().unwrap());
        least
            .entry((entry[0].to_owned(), strength))
            .and_modify(|least: &mut usize| *least = rows.min(*least))
            .or_insert(rows);
    }
    let best = |name: &str, strength, data: Option<&Path>| {
        tway::datasets::best_known(&locator.load(name).unwrap().model, strength, data).unwrap().map(|best| best.rows)
    };
    least
        .into_par_iter()
        .for_each(|((name, strength), rows)| assert_eq!(best(&name, strength, None), Some(rows), "{name}"));
    for entry in tway::datasets::catalogue::ENTRIES {
        (2..=3).for_each(|strength| {
            assert_eq!(best(entry.name, strength, None), best(entry.name, strength, Some(&data())))
        });
    }
}

#[test]
#[ignore = "reads the public data"]
fn the_forecast_counts_a_published_suite_and_its_match_once() {
    let study = "name = 's'\nrepeats = 3\nmodels = ['jhipster']\nalgorithms = ['published-covering', 'ipog', 'random']";
    let desk = Desk::with(&[("s.toml", study)]);
    let (forecast, _) = desk.exits(0, &format!("study check s.toml --data {}", data().display()));
    assert!(forecast.contains("8 runs will take"), "{forecast}");
}
