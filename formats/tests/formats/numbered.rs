//! Shapes, CASA and DIMACS.

use tway_datasets::Locator;
use tway_formats::{Error, LoadedModel, MAX_FILE_BYTES};

use crate::{assert_says, load, valid_rows};

fn casa(model: &str, constraints: &str) -> Result<LoadedModel, Error> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("m.model"), model).unwrap();
    std::fs::write(folder.path().join("m.constraints"), constraints).unwrap();
    Locator { base: folder.path().into(), data: None, ..Locator::default() }.load("m.model")
}

#[test]
fn shapes_keep_their_order_and_their_limits() {
    let shape = |text| Locator::default().load(text);
    assert_eq!(shape("2^2 5 3^1").unwrap().model.domains(), [2, 2, 5, 3]);
    assert_says(shape("3^x"), &["values^parameters"]);
    assert_says(shape("0^3"), &["at least one value"]);
    assert_says(shape("2^100001"), &["at most 100000 parameters"]);
    assert_says(shape("65536^2"), &["at most 65535 values"]);
    assert_says(shape("60000^100000"), &["values in all"]);
    assert_says(shape("2^99999999999999999999999"), &["at most 100000 parameters"]);
    assert_says(shape("font-dailog"), &["did you mean `font-dialog`?"]);
}

#[test]
fn casa_numbers_values_from_zero_and_has_signs_apart() {
    assert_eq!(valid_rows(&casa("2\n2\n2 3\n", "1\n2\n- 0 - 4\n").unwrap()), 5);
    assert_eq!(valid_rows(&casa("2 2 2 3", "2 2 -0 +2 2 + 3 - 3").unwrap()), 4);
    assert_eq!(valid_rows(&casa("2 2 2 3", "0").unwrap()), 6);
}

#[test]
fn damaged_casa_files_are_refused() {
    assert_says(casa("2\n3\n2 2", "0"), &["m.model:3:4", "the file ends"]);
    assert_says(casa("2\n1\n2 2", "0"), &["goes on after"]);
    assert_says(casa("2 2 2 2", ""), &["m.constraints", "the file ends"]);
    assert_says(casa("2 2 2 2", "2\n2\n- 0 - 2\n"), &["the file ends"]);
    assert_says(casa("2 2 2 2", "1\n2\n- 0 - 4\n"), &["3:7", "numbered 0 to 3"]);
    assert_says(casa("2 99999999999 2", "0"), &["the file ends"]);
}

#[test]
fn dimacs_takes_names_from_comments_and_clauses_across_lines() {
    let loaded = load("c 1 USB bool\nc 2$ _aux\nc 3 USB\np cnf 4 2\n1 -2\n0 -1\n-3 0\n%\n0\n").unwrap();
    assert_eq!(
        loaded.model.parameters.iter().map(|parameter| &parameter.name).collect::<Vec<_>>(),
        ["USB", "_aux", "USB#3", "x4"]
    );
    assert_eq!(valid_rows(&loaded), 8);
}

#[test]
fn damaged_dimacs_files_are_refused() {
    assert_says(load("c 1 A\nc 2 B\n"), &["before its `p cnf` header"]);
    assert_says(load("p cnf 2 2\n1 2 0\n-1"), &["after 1 of its 2 clauses"]);
    assert_says(load("p cnf 2 1\n1 2 0\n-1 0"), &["3:1", "goes on after"]);
    assert_says(load("p cnf 2 1\n1 3 0"), &["2:3", "from 1 to 2"]);
    assert_says(load("p cnf 4000000000 0"), &["at most 100000 parameters"]);
    assert_says(load("p cnf 1 2\n1 0\n0").unwrap().compile().map(drop), &["3:1", "no row satisfies this rule"]);
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(MAX_FILE_BYTES + 1).unwrap();
    assert_says(Locator::default().load(file.path().to_str().unwrap()), &["larger than the limit of 256 MiB"]);
}
