//! Rules and lists mean what their author meant, or are refused.

use tway_algorithms::Cell;
use tway_formats::convert::Target;
use tway_formats::exchange::{Handout, ModelFormat, Naming};
use tway_formats::{Source, parse_model};

use crate::{assert_says, load, valid_rows};

/// The values of the first parameter that some valid row has.
#[track_caller]
fn alive(text: &str) -> String {
    let loaded = load(text).unwrap_or_else(|error| panic!("{error}"));
    let dead = loaded.compile().unwrap().dead_values();
    let values =
        (0..).zip(&loaded.model.parameters[0].values).filter(|&(value, _)| !dead.contains(&Cell { column: 0, value }));
    values.map(|(_, value)| &*value.name).collect::<Vec<_>>().join(", ")
}

#[test]
fn spelling_decides_between_values_that_differ_in_nothing_else() {
    let cases = [
        ("-j, -J, -z", r#"[A] = "-J""#, "-J"),
        ("-j, -J, -z", r#"[A] IN {"-j", "-Z"}"#, "-j, -z"),
        ("-j, -J, -z", r#"[A] <> "-j""#, "-J, -z"),
        ("ab, AB, Ac", r#"[A] LIKE "a*""#, "ab, Ac"),
        ("3.1, 3.10, 3.2", "[A] = 3.10", "3.10"),
        ("7, 007, 8", "[A] IN {7, 8.0}", "7, 8"),
        ("9007199254740992, 9007199254740993", "[A] = 9007199254740993", "9007199254740993"),
        ("x, X, y\nB: X, Y", "[A] = [B]", "X, y"),
        ("x, y\nB: x, X", r#"[A] = [B] AND [B] = "X" OR [A] = "y""#, "y"),
    ];
    for (values, rule, expected) in cases {
        assert_eq!(alive(&format!("A: {values}\n{rule};")), expected, "{rule}");
    }
    assert_says(load("A: ab, AB\n[A] = \"Ab\";"), &["could mean `ab` or `AB`"]);
}

#[test]
fn values_are_in_the_order_that_a_person_means() {
    let cases = [
        ("9, 10, 100, auto", "[A] <= 10", "9, 10, auto"),
        ("9, 10, 100, auto", r#"NOT [A] > "9""#, "9, auto"),
        ("9, 10, 100, auto", "10 = [A]", "10"),
        ("0.5, 0.25, 0.125", "[A] < 0.3", "0.25, 0.125"),
        ("0.05, 0.10, 0.25, 0.5", "[A] < 0.25", "0.05, 0.10"),
        ("1.0, 1.5, 1.25, 2.0", "[A] > 1.25", "1.5, 2.0"),
        ("1.25, 1.5, 2", "[A] > 1.3", "1.5, 2"),
        ("3.10, 3.50, 3.95", "[A] >= 3.9", "3.95"),
        ("3.9, 3.10, 4.0", "[A] < 4", "3.9, 3.10"),
        ("1.9.2, 1.10.0, 1.2", r#"[A] >= "1.9""#, "1.9.2, 1.10.0"),
        ("v10, v9, v11", r#"[A] > "v9""#, "v10, v11"),
        ("4 GB, 16 GB, 128 GB", r#"[A] >= "16 GB""#, "16 GB, 128 GB"),
        ("7%, 19%, 5.5%", r#"[A] < "10%""#, "7%, 5.5%"),
        ("-5 C, -10 C, 3 C", r#"[A] < "-5 C""#, "-10 C"),
        ("9:30, 10:00", r#"[A] < "9:45""#, "9:30"),
        ("2024-02-01, 2023-12-15", r#"[A] < "2024-1-31""#, "2023-12-15"),
        ("01.02.2024, 15.12.2023", r#"[A] < "31.01.2024""#, "15.12.2023"),
        ("02/01/2024, 12/15/2023", r#"[A] < "01/31/2024""#, "12/15/2023"),
        ("alice, bob, carol", r#"[A] > "alice""#, "bob, carol"),
        ("Tahoma, Arial", r#"[A] < "M""#, "Arial"),
    ];
    for (values, rule, expected) in cases {
        assert_eq!(alive(&format!("A: {values}\n{rule};")), expected, "{values}: {rule}");
    }
    assert_eq!(valid_rows(&load("A: 9, 10, auto\nB: 9, 10\n[A] < [B];").unwrap()), 3);
}

#[test]
fn an_order_in_doubt_is_refused_until_it_is_declared() {
    let cases = [
        ("3.8, 3.9, 3.10", "3.9", "versions", "3.9, 3.10"),
        ("3.9, 3.11, 3.12", "3.11", "versions", "3.11, 3.12"),
        ("small, medium, large", "\"medium\"", "the order listed", "medium, large"),
        ("512 MB, 2 GB, 16 GB", "\"2 GB\"", "the order listed", "2 GB, 16 GB"),
        ("02/01/2024, 01/02/2024", "\"01/02/2024\"", "the month first", "01/02/2024"),
        ("12.2023, 01.2024", "01.2024", "months", "01.2024"),
    ];
    for (values, least, reading, expected) in cases {
        assert_says(load(&format!("A: {values}\n[A] >= {least};")), &[reading, "ordered = true"]);
        let list = Vec::from_iter(values.split(", "));
        assert_eq!(
            alive(&format!("rules = '[A] >= {least}'\n[parameters]\nA = {{ values = {list:?}, ordered = true }}")),
            expected
        );
    }
    let sorted_as_text = [
        ("3.12, 3.9", "3.12", "as versions"),
        ("1GB, 2GB, 512MB", "\"2GB\"", "by their units"),
        ("01/2025, 06/2025, 12/2024", "\"01/2025\"", "by their last number"),
        ("1/2, 1/4, 1/8", "\"1/4\"", "as fractions"),
        ("Critical, High, Low", "\"High\"", "what the words mean"),
    ];
    for (values, least, reading) in sorted_as_text {
        assert_says(load(&format!("A: {values}\n[A] >= {least};")), &[reading]);
    }
    assert_says(load("A: 3.10, 3.11, 3.12\n[A] >= 3.9;"), &["as versions"]);
    assert_says(load("A: 3.8, 3.9\n[A] < 3.10;"), &["as versions"]);
    assert_says(load("[Parameter]\nA (enum): 3.9, 3.10\n[Constraint]\nA > 3.9"), &["as versions"]);
    assert_says(
        load("rules = '[A] > \"z\"'\n[parameters]\nA = { values = ['b', 'a'], ordered = true }"),
        &["no place for"],
    );
}

#[test]
fn a_list_that_pict_would_misread_is_refused() {
    let cases = [
        ("A: Office (2019), Pages", "or part of its name"),
        ("A: OK (200), Not found (404)", "or part of its name"),
        ("A: Python (3.10), Go", "or part of its name"),
        ("A: OK (200), Error (500)", "or part of its name"),
        ("A: CHAR(1), VARCHAR(50), INT", "or part of its name"),
        ("A: $1,000, $2,500", "one number or two"),
        ("A: 9,99 €, 19,99 €", "one number or two"),
        ("A: 5, 1,000,000 rows", "one number or two"),
        ("A: a | b\nB: c d", "a single value"),
        ("A: a, b // why", "a line of its own"),
        ("A: a, b #desktop", "a line of its own"),
        ("A: a, b;", "only rules end in a semicolon"),
        ("A: (1,2), (3,4)", "brackets in a list of values"),
        ("A: \"Paris, TX\", Rome", "quotes in a list of values"),
        ("a: Boolean\nb: {x y}", "a single value"),
        ("A: 0,5, 1,25", "one number or two"),
        ("A: 500, 1,000", "one number or two"),
        ("A: a, b\n  c, d", "no colon"),
        ("os = linux, mac", "no colon"),
        ("os (enum) : linux, mac", "ACTS"),
        ("Browser,OS\nEdge,Windows", "the ending .csv"),
        ("A @ 3: a, b\nB: a, b\n{A, B}", "strength is ignored"),
        ("os:\n  - linux\n  - mac", "YAML"),
        ("{\"os\": [\"linux\", \"mac\"]}", "JSON"),
        ("Model m\nParameters:\na: {x86-64, arm}", "at this hyphen"),
    ];
    for (text, cause) in cases {
        assert_says(load(text), &[cause]);
    }
    assert_says(parse_model(Source::new("ci.yaml", "name: CI\non: push")), &["YAML"]);
    for list in [
        "C#, issue #12, #, #fff, color #fff",
        "(, ), [, ], f(x), (a)",
        "1,2, 3, 4",
        "/, //, http://a",
        "Ctrl+[, Ctrl+]",
    ] {
        assert_eq!(alive(&format!("A: {list}")), list.replace("1,2", "1, 2"));
    }
    assert_eq!(alive("A: a (70), b (30)"), "a, b");
    assert_eq!(alive("A: Office (2019) (1), a (50), b (1000)"), "Office (2019), a, b");
}

#[test]
fn a_tool_of_the_competition_gets_booleans_and_enumerations() {
    let model = load("A: on, off\nB: x, y\nC: 1, 2, 3\n[A] = \"on\" OR [C] > 2;").unwrap().model;
    let handout = Handout::new(&model, ModelFormat::Text(Target::CtWedge), 2, Naming::Typed).unwrap();
    assert!(handout.text.contains("p0: Boolean\np1: {v0, v1}\np2: {v0, v1, v2}\n"), "{}", handout.text);
    let suite = handout.read_suite(Source::new("suite", "p0,p1,p2\nfalse,v1,v2"), Default::default()).unwrap();
    assert_eq!(suite.row(0), [1, 1, 2]);
}
