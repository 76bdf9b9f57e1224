//! Feature models and their samples in every command, and the public product lines.

use std::collections::BTreeMap;

use rayon::prelude::*;
use tway::{Features, Model, Options, Reading};

use crate::{Desk, data, rows};

const KITCHEN: &str = "features\n\tKitchen {abstract}\n\t\tmandatory\n\t\t\tHob {abstract}\n\t\t\t\talternative\n\
                       \t\t\t\t\tGas\n\t\t\t\t\tInduction\n\t\toptional\n\t\t\tHood\n\t\t\tOven\n\nconstraints\n\tGas => Hood\n";

#[test]
fn a_feature_model_works_in_every_command() {
    let study = "name = 's'\nrepeats = 2\nmodels = ['k.uvl']\nalgorithms = ['packing', 'random']\nfeatures = 'leaves'";
    let desk = Desk::with(&[("k.uvl", KITCHEN), ("s.toml", study)]);
    let check = desk.json("check k.uvl --strict");
    assert_eq!(check["valid_configurations"], "6");
    assert_eq!(check["core_features"], serde_json::json!(["Kitchen", "Hob"]));
    for format in ["tsv", "literals", "featureide", "sammy"] {
        desk.exits(0, &format!("generate k.uvl --format {format} -o sample"));
        // Four features have 24 pairs, of which the alternatives take two and the constraint two.
        assert_eq!(desk.json("coverage k.uvl sample --require-complete")["tuples"], 20);
    }
    assert_eq!(desk.json("coverage k.uvl sample --features all")["tuples"], 20 + 2 * 8 + 1);
    for command in [
        "shrink k.uvl sample",
        "prioritize k.uvl sample",
        "detect k.uvl sample --profile 5,3",
        "order k.uvl",
        "study run s.toml",
    ] {
        desk.exits(0, command);
    }
    assert_eq!(rows(&desk.exits(0, "generate k.uvl -a random --rows 6").0), 6);
    assert_eq!(desk.exits(0, "convert k.uvl --to uvl").0, KITCHEN);
    assert!(desk.exits(2, "study check s.toml --features all").1.contains("says in its file"));
    assert!(desk.exits(2, "generate 3^4 --format literals").1.contains("values 0 and 1"));
}

#[test]
fn a_wrong_count_of_clauses_is_passed_over_on_request() {
    for header in ["p cnf 3 3", "p cnf 3 1"] {
        let desk = Desk::with(&[("m", &format!("{header}\n1 0\n-2 3 0\n")), ("cut", "p cnf 3 2\n1 0\n-2 3")]);
        assert!(desk.exits(2, "check m").1.contains("--ignore-clause-count"));
        let (out, warning) = desk.exits(0, "check m --ignore-clause-count --strict");
        assert!(out.contains("3 valid rows") && warning.contains("the file has 2"), "{out}{warning}");
        assert!(desk.exits(2, "check cut --ignore-clause-count").1.contains("cut short"));
    }
}

#[test]
#[ignore = "reads the public data"]
fn the_shared_cases_behave_as_stated() {
    let desk = Desk::with(&[]);
    let case = |name: &str| data().join("../cases/product-lines").join(name).display().to_string();
    for name in ["kitchen.uvl", "kitchen-featureide.xml", "kitchen-sxfm.xml"] {
        assert_eq!(desk.json(&format!("check {}", case(name)))["valid_configurations"], "6");
    }
    for sample in ["sample-literals.txt", "sample-words.csv"] {
        desk.exits(0, &format!("coverage {} {} --require-complete", case("sample.dimacs"), case(sample)));
    }
    for (name, options) in [("independent-support.cnf", "--skip-auxiliary"), ("nested-alternatives.dimacs", "-t 2")] {
        desk.exits(0, &format!("generate {} {options} --effort 0 -o suite.tsv", case(name)));
        desk.exits(0, &format!("coverage {} suite.tsv {options} --require-complete", case(name)));
    }
}

fn public(name: &str) -> Model {
    let reading = Reading { features: Some(Features::Leaves), ..Reading::default() };
    Model::open_with(name, &Options { data: Some(data()), reading, ..Options::default() }).unwrap()
}

#[test]
#[ignore = "reads the public data"]
fn first_suites_have_the_published_pairs_and_keep_the_published_bounds() {
    let table = csv::Reader::from_path(data().join("sizes/product-lines.csv")).unwrap();
    let entries: Vec<BTreeMap<String, String>> = table.into_deserialize().map(Result::unwrap).collect();
    let figure = |entry: &BTreeMap<String, String>, heading: &str| entry[heading].parse::<usize>().unwrap();
    // The two largest take minutes in a test build, and `tway-bench product-lines` checks them.
    entries.par_iter().filter(|entry| figure(entry, "concrete") < 2000).for_each(|entry| {
        let name = format!("product-lines/{}", entry["instance"]);
        let model = public(&name);
        let suite = model.generate().effort(0).run().unwrap();
        let coverage = serde_json::to_value(model.coverage(&suite, 2).unwrap()).unwrap();
        assert_eq!([&coverage["tuples"], &coverage["covered"]], [figure(entry, "feasible_pairs"); 2], "{name}");
        assert!(suite.len() >= figure(entry, "best_lower"), "{name}");
        assert_eq!(suite.summary().unwrap().best_known, Some(figure(entry, "best_upper")), "{name}");
        assert!(model.valid_rows().is_some(), "{name}");
    });
}

#[test]
#[ignore = "reads the public data"]
fn hard_counts_are_those_of_ganak() {
    // The first 30 digits and the number of digits, by pyganak 2.9.0.
    for (name, start, digits) in [
        ("features/freebsd-icse11", "838866591594766328215414756134", 314),
        ("product-lines/EMBToolkit", "926005640280220220006145264906", 1988),
    ] {
        let count = public(name).valid_rows().unwrap().to_string();
        assert_eq!((&count[..30], count.len()), (start, digits));
    }
}
