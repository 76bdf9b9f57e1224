use tway_datasets::{Locator, catalogue};
use tway_formats::pict::{self, MAX_DEPTH};
use tway_formats::{Error, LoadedModel, Source, parse_model};

use crate::{assert_says, load, valid_rows};

const PARAMETERS: &str = "Size: 1, 2, 10\nLimit: 2, 0x10\nName: ab, abc, Zed\nOther: AB, b\n";

#[test]
fn each_form_of_rule_allows_the_rows_that_it_should() {
    let cases = [
        ("[Size] = 1e1;", 12),
        ("[Size] <> 2;", 24),
        ("[Size] < 10;", 24),
        ("[Size] >= 2;", 24),
        ("[Size] IN {1, 2, 7};", 24),
        ("[Size] NOT IN {1, 2};", 12),
        ("[Size] <= [Limit];", 30),
        ("[name] = \"ZED\";", 12),
        ("[Name] > \"ab\";", 24),
        ("[Name] = [Other];", 6),
        ("[Name] <> [Other];", 30),
        ("[Name] LIKE \"a*\";", 24),
        ("[Name] NOT LIKE \"a?\";", 24),
        ("[Name] LIKE [Other];", 6),
        ("IF [Size] = 1 THEN [Limit] = 2;", 30),
        ("IF [Size] = 1 THEN [Name] = \"ab\" ELSE [Limit] = 16;", 16),
        ("if[Size]=1thennot[Limit]=2;", 30),
        // NOT binds more tightly than AND, and AND than OR.
        ("NOT [Size] = 1 AND [Limit] = 2;", 12),
        ("[Size] = 1 OR [Size] = 2 AND [Limit] = 2;", 18),
        ("([Size] = 1 OR [Size] = 2) AND [Limit] = 2;", 12),
        ("NOT ([Name] IN {\"ab\", \"abc\"} AND [Limit] = 2);", 24),
        ("IF\n  # why\n  [Size] = 1 // because\nTHEN [Limit] = 2;", 30),
        ("[Name]\u{a0}=\u{a0}“abc”;", 12),
    ];
    for (rule, rows) in cases {
        assert_eq!(valid_rows(&load(&format!("{PARAMETERS}{rule}")).unwrap()), rows, "{rule}");
    }
}

fn as_pict_reads(text: &str) -> Result<LoadedModel, Error> {
    Ok(pict::read(Source::new("model.txt", text), pict::Syntax { is_lenient: true, ..Default::default() })?)
}

#[test]
fn to_pict_one_text_value_makes_a_parameter_compare_as_text() {
    assert_eq!(valid_rows(&as_pict_reads("Size: 9, 10, NA\n[Size] < \"9\";").unwrap()), 1);
    assert_says(as_pict_reads("Size: 9, 10, NA\n[Size] < 9;"), &["2:10", "`NA` is not a number"]);
}

#[test]
fn weights_reuse_and_odd_names_are_read_as_pict_reads_them() {
    let text = "Iface: eth[0] (3), Office (2019), a(0), b (x), C#\nIf mode,<iface>, <none>, d, d (2.9)";
    let model = as_pict_reads(text).unwrap().model;
    let values: Vec<_> = model.parameters[1].values.iter().map(|value| (&*value.name, value.weight)).collect();
    assert_eq!(model.parameters[1].name, "If mode");
    assert_eq!(
        values,
        [("eth[0]", 3), ("Office", 2019), ("a(0)", 1), ("b (x)", 1), ("C#", 1), ("<none>", 1), ("d", 3)]
    );
}

#[test]
fn every_misspelt_name_is_shown_with_the_nearest() {
    let text = "Lock: key, finger\nPower: mains, battery\n\nIF [Lokc] = \"key\" THEN [Power] = \"mains\";\n[Power] IN {\"mains\", \"batery\"};";
    assert_says(load(text), &["model.txt:4:4", "did you mean `Lock`?", "model.txt:5:22", "did you mean `battery`?"]);
}

#[test]
fn mistakes_are_located_and_explained() {
    let cases: [(&str, &[&str]); 15] = [
        ("", &["no parameters"]),
        ("# only a comment\n", &["no parameters"]),
        ("My model\nA: 1, 2", &["1:1", "neither a parameter"]),
        ("A: 1, 2,\n 3, 4", &["1:8", "ends in a comma"]),
        ("A: 1; 2; 3", &["1:4", "with commas"]),
        ("A: 1, 2\na: 3", &["2:1", "already a parameter"]),
        ("A: <B>\nB: 1", &["1:4", "earlier parameter"]),
        ("A: 1, 2\nIF [A] = 1 THEN", &["2:16", "cut short"]),
        ("A: x, y\n[A] = \"x", &["2:7", "no closing quote"]),
        ("A: 1, 2\n[A] != 1;", &["2:5", "`<>`"]),
        ("A: x, y\n[A] = x;", &["2:7", "double quotes"]),
        ("A: 1, 2\n[A] = \"1\";", &["2:7", "without quotes"]),
        ("A: 1, 2\n[A] = 1;\nB: 1, 2", &["3:1", "before the first rule"]),
        ("A: \"red\", blue\n[A] = \"red\";", &["quotes in a list of values are part of the value"]),
        ("A: 1, 2\n[A] = [A];", &["compared with itself"]),
    ];
    cases.into_iter().for_each(|(text, parts)| assert_says(load(text), parts));
}

#[test]
fn a_negative_value_that_is_text_fails_numeric_comparisons() {
    let model = "Seats: 1, 4, 9, ~many\nCabin: low, high, ~none\n";
    let cases =
        [("", 11), ("[Seats] > 4;", 3), ("[Seats] <> 4;", 8), ("[Seats] = \"many\";", 2), ("[Seats] * 2 > 0;", 9)];
    let functions = [
        ("IsNegative(Seats);", 2),
        ("IsPositive( cabin );", 8),
        ("IsPositive();", 6),
        ("IF IsNegative() THEN [Seats] = 1;", 7),
    ];
    for (rule, rows) in cases.into_iter().chain(functions) {
        assert_eq!(valid_rows(&load(&format!("{model}{rule}")).unwrap()), rows, "{rule}");
    }
    assert_says(load(&format!("{model}[Cabin] = \"~none\";")), &["without its marker"]);
    assert_says(load("A: ~a, ~b"), &["only negative"]);
}

#[test]
fn results_are_no_part_of_what_is_counted() {
    let model = "A: 1, 2, 3\n$Result: low, high, odd, unused\nB: x, y\nIF [A] = 1 THEN [$Result] = \"low\";\n";
    let plain = load(model).unwrap();
    assert_eq!((valid_rows(&plain), plain.model.rules.len()), (6, 0));
    let conflicting = load(&format!("{model}IF [B] = \"y\" THEN [$Result] IN {{\"high\", \"odd\"}};")).unwrap();
    assert_eq!((valid_rows(&conflicting), conflicting.model.results.unwrap().conflicts.len()), (5, 1));
}

#[test]
fn sub_models_and_strengths_are_read_or_refused() {
    let model = load("A @ 3: 1\nB: 1\nC@x: 1").unwrap().model;
    assert_eq!(
        model.parameters.iter().map(|one| (&*one.name, one.strength)).collect::<Vec<_>>(),
        [("A", Some(3)), ("B", None), ("C@x", None)]
    );
    let model = load("$R: 1\nA: 1\nB: 1\nC: 1\n{ c, A, $R } @ 3\n{B}").unwrap().model;
    assert_eq!(
        model.sub_models.iter().map(|one| (&one.columns[..], one.strength)).collect::<Vec<_>>(),
        [(&[0, 2][..], Some(2)), (&[1], None)]
    );
    assert_says(load("Size: 1\nB: 1\n{Sise, B}"), &["3:2", "did you mean `Size`?"]);
    assert_says(load("A: 1\nB: 1\n{A, B} @ 3"), &["3:8", "from 1 to 2"]);
    assert_says(load("A: 1\n{A}\nB: 1"), &["3:1", "before the first sub-model"]);
}

#[test]
fn a_conflict_quotes_only_the_rules_in_it() {
    let loaded = load("A: 1, 2\nB: 1, 2\nC: 1, 2\n[A] = 1;\n[C] = 1;\nIF [A] = 1 THEN [B] = 1;\n[B] = 2;").unwrap();
    let message = loaded.compile().map(drop).unwrap_err().to_string();
    assert!(message.contains("these 3 rules") && message.contains("7:1") && !message.contains("[C]"), "{message}");
}

#[test]
fn nesting_is_read_up_to_the_limit_and_refused_beyond() {
    let nested = |depth: usize| {
        let opening: String =
            (0..depth).map(|level| if level % 2 == 0 { "[A] = 1 OR NOT (" } else { "[B] = 1 AND (" }).collect();
        load(&format!("A: 1, 2\nB: 1, 2\n{opening}[A] = 1{};", ")".repeat(depth)))
    };
    // With A = 2 and B = 1 each two levels negate, an even number of times, something false.
    assert_eq!(valid_rows(&nested(MAX_DEPTH).unwrap()), 3);
    assert_says(nested(MAX_DEPTH + 1), &["at most 1000 deep"]);
    assert_says(nested(200_000), &["at most 1000 deep"]);
}

#[test]
fn no_truncation_of_a_model_panics() {
    let text = format!(
        "Gr\u{fc}n: \u{e9} (2), b\n{PARAMETERS}IF [Gr\u{fc}n] = “\u{e9}” THEN [Name] NOT IN {{\"ab\", \"Zed\"}} ELSE ([Size] >= -1.5);"
    );
    let start = text.find("IF [").unwrap() + 1;
    for end in (0..text.len()).filter(|&end| text.is_char_boundary(end)) {
        assert!(load(&text[..end]).is_err() || end < start, "a rule cut at {end} was accepted");
    }
}

#[test]
fn encodings_and_line_ends_give_the_same_model() {
    let text = "Dish: crème, tarte\nFan: on, off\n\nIF [Dish] = \"crème\" THEN [Fan] = \"off\";\n";
    let read = |bytes: &[u8]| parse_model(Source::decode("model".into(), bytes).unwrap()).unwrap().model;
    let latin1: Vec<u8> = text.chars().map(|character| character as u8).collect();
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        latin1,
        utf16,
        format!("\u{feff}{text}").into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
    ] {
        assert_eq!(read(&bytes), read(text.as_bytes()));
    }
}

#[test]
fn the_catalogue_has_no_dead_values_or_idle_rules() {
    for entry in catalogue::ENTRIES {
        let loaded = Locator::default().load(entry.name).unwrap();
        let dead = loaded.compile().unwrap().dead_values();
        assert!(dead.iter().all(|cell| loaded.design.steps.contains(&cell.column)), "{}", entry.name);
        assert_eq!(tway_algorithms::constraints::idle_rules(&loaded.model, 0).unwrap(), [], "{}", entry.name);
    }
}
