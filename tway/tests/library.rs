//! What only a user of the library can do. The program's tests cover the operations themselves.

use tway::algorithms::generators::{Context, Generated, Generator, Kind};
use tway::algorithms::{Error as EngineError, Problem, Suite as Cells};
use tway::{Algorithm, Error, Model};

/// Gives every row of a model that has no rules.
struct Exhaustive;

impl Generator for Exhaustive {
    fn generate(&self, problem: &Problem, _: &mut Context) -> Result<Generated, EngineError> {
        let mut rows = vec![Vec::new()];
        for &size in problem.domains() {
            rows = rows.iter().flat_map(|row| (0..size as u16).map(|value| [&row[..], &[value]].concat())).collect();
        }
        Ok(Generated::new(Cells::from_rows(problem.columns(), rows), "every row"))
    }
}

#[test]
fn a_generator_of_ones_own_gets_negative_values_for_nothing() {
    let model = Model::parse("A: a, b, ~bad\nB: x, y").unwrap();
    let exhaustive = Algorithm { name: "exhaustive", kind: Kind::Covering, generator: &Exhaustive };
    let suite = model.generate().algorithm(exhaustive).run().unwrap();
    assert_eq!(suite.len(), 6);
    assert!(model.coverage(&suite, 2).unwrap().complete);
    assert!(matches!(
        model.shrink(&suite).algorithm(exhaustive).run(),
        Err(Error::Generation(EngineError::IgnoredSetting { .. }))
    ));
}

#[test]
fn a_built_model_means_what_its_text_would() {
    let built = Model::builder()
        .parameter("Sign in", ["key", "pass \"word\""])
        .range("Bits", 1..=4096)
        .when("Bits", r#"[Sign in] = "key""#)
        .parameter("IPv6", [true, false])
        .rule(r#"IF [IPv6] = "true" THEN [Bits] > 1024"#)
        .group(["Sign in", "Bits", "IPv6"], 3)
        .build()
        .unwrap();
    // With a key: 2 classes of bits without IPv6, and 1 with it. With a password: 2.
    assert_eq!(built.valid_rows(), Some(5u8.into()));
    assert_eq!(built.generate().strength(1).run().unwrap().len(), 5);
    let misspelt = Model::builder().parameter("OS", ["mac"]).rule(r#"[OZ] = "mac""#).build().unwrap_err();
    assert!(misspelt.to_string().contains("did you mean `OS`?"), "{misspelt}");
    assert!(Model::builder().parameter("A", [1]).parameter("A", [2]).build().is_err());
}

#[test]
fn a_suite_of_the_model_as_it_was_is_matched_by_its_names() {
    let old = Model::parse("OS: linux, mac\nShell: bash, zsh").unwrap().generate().run().unwrap();
    let new = Model::parse("Shell: fish, zsh, bash\nOS: mac, linux").unwrap();
    assert_eq!(new.coverage(&old, 2).unwrap().covered, 4);
    let extended = new.generate().extend(&old).run().unwrap();
    assert_eq!(extended.len(), 6);
    assert!(old.rows().zip(extended.rows()).all(|(old, new)| old["OS"] == new["OS"] && old["Shell"] == new["Shell"]));
}

#[test]
fn a_panic_is_a_failure_with_a_cause() {
    let model = Model::open("3^4").unwrap();
    let passes = |row: tway::Row| {
        assert!(&row["p1"] != "2" || &row["p3"] != "0", "out of range");
        true
    };
    let report = model.campaign(passes).run().unwrap();
    assert_eq!(Vec::from_iter(report.causes.iter().map(ToString::to_string)), ["p1 = 2 and p3 = 0"]);
    assert!(!report.has_passed() && report.to_string().contains("it panicked: out of range"), "{report}");
}

#[test]
fn saving_spares_the_model_and_refuses_a_formula() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.pict");
    std::fs::write(&path, "Cell: =A1, 5").unwrap();
    let suite = Model::open(&path).unwrap().generate().run().unwrap();
    assert!(matches!(suite.save(&path), Err(Error::Overwrite(_))));
    assert!(matches!(suite.save(folder.path().join("suite.csv")), Err(Error::Formula { .. })));
    suite.save(folder.path().join("suite.tsv")).unwrap();
    assert_eq!(suite.model().read_suite(folder.path().join("suite.tsv")).unwrap().len(), 2);
}
