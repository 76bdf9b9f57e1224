//! ACTS, CTWedge and spreadsheets.

use tway_algorithms::{FREE, Group, Model, Suite};
use tway_datasets::Locator;
use tway_formats::{Source, lint, parse_model, suite};

use crate::{assert_says, load, valid_rows};

const ACTS: &str = "-- A comment\n[System]\nshop\n\n[Parameter]\nCity (enum) : New York, [Oslo], 0 ; Nowhere\nFast (bool) : TRUE, FALSE\nSize (int) : -1, 2, 5\n";

const XML: &str = r#"<?xml version="1.0"?>
<System name="shop"><Parameters>
  <Parameter id="0" name="City" type="1"><values><value>New York</value><value>Oslo</value><value>0</value></values>
    <basechoices><basechoice>Oslo</basechoice></basechoices><invalidValues><invalidValue>Nowhere</invalidValue></invalidValues></Parameter>
  <Parameter id="4" name="Fast" type="2"><values><Value>TRUE</Value><Value>FALSE</Value></values><basechoices><basechoice /></basechoices></Parameter>
  <Parameter id="5" name="Size" type="0"><values><value>-1</value><value>2</value><value>&#53;</value></values></Parameter>
</Parameters><Relations>
  <Relation Strength="2" Default="true"><Parameter name="City" /></Relation>
  <Relation Strength="3" Default="false"><Parameter name="City" /><Parameter name="Fast" /><Parameter name="Size" /></Relation>
</Relations><Constraints>
  <Constraint text="Fast &amp;&amp; Size &gt; 0 =&gt; City = &quot;Oslo&quot;"><Parameters><Parameter name="Fast" /></Parameters></Constraint>
</Constraints>
<Testset doi="2"><Testcase TCNo="0"><Value>1</Value><Value>Oslo</Value><Value>*</Value><Value>5</Value></Testcase></Testset>
<Header><Value /><Value>CITY</Value><Value>FAST</Value><Value>SIZE</Value></Header></System>"#;

#[test]
fn each_form_of_acts_rule_allows_the_rows_that_it_should() {
    let cases = [
        ("City = \"New York\"", 6),
        ("C1: (City != Oslo)", 18),
        ("City == \"0\" || City = 0", 6),
        ("Fast", 12),
        ("!Fast && Size < 0", 4),
        ("Fast = \"true\" || Size = -1", 16),
        ("Size / 2 = 2", 8),
        ("Size + 1 > 2 * 1", 16),
        // Implication groups to the left: to the right this would allow 20.
        ("Fast => Size = 2 => Size = 5", 12),
        ("Fast || Size = 2 && Size = 5", 12),
    ];
    for (rule, rows) in cases {
        assert_eq!(valid_rows(&load(&format!("{ACTS}[Constraint]\n{rule}")).unwrap()), rows, "{rule}");
    }
    let joined = load(&format!("{ACTS}[Constraint]\n(Fast)(Size = 2)")).unwrap();
    assert!(valid_rows(&joined) == 4 && joined.warnings[0].contains("a rule of its own"));
}

#[test]
fn acts_text_and_xml_give_one_model_and_one_test_set() {
    let text = format!(
        "{ACTS}[Relation]\nR1 : (Size, City, Fast, 3)\n[Constraint]\nFast && Size > 0 => City = \"Oslo\"\n[Test Set]\n"
    );
    let (headed, bare) = (format!("{text}Size,City,Fast\n5, Oslo, *"), format!("{text}-- none\nOslo,*,5"));
    let expected = load(&bare).unwrap().model;
    assert_eq!(expected.relations, [Group::all(3, 3)]);
    assert_eq!(
        expected.parameters[0].values.iter().map(|value| (value.is_base, value.is_negative)).collect::<Vec<_>>(),
        [(false, false), (true, false), (false, false), (false, true)]
    );
    for text in [&headed, &bare, XML] {
        let Model { parameters, relations, rules, .. } = load(text).unwrap().model;
        assert_eq!(
            (&parameters, &relations, &rules[0].condition),
            (&expected.parameters, &expected.relations, &expected.rules[0].condition)
        );
        assert_eq!(suite::parse(Source::new("suite", text), &expected).unwrap(), Suite::from_rows(3, [[1, FREE, 2]]));
    }
    let classes =
        load("[Parameter]\nAge (int) : (*,6], (6,*), {1,55}\n[Auxiliar]\nx (bool) : true, false").unwrap().model;
    assert_eq!((classes.domains(), classes.parameters[1].strength), (vec![3, 2], Some(0)));
}

const CTWEDGE: &str = "/* A\n comment */ Model m // another\nParameters :\n  a: Boolean; b: {TRUE FALSE}\n  disk: {64GB, a, \"x y\"}\n  n: [-2 .. 4] step 3\nConstraints:\n";

#[test]
fn each_form_of_ctwedge_rule_allows_the_rows_that_it_should() {
    let cases = [
        ("a <=> b", 18),
        ("a -> b <-> a", 9),
        ("not a == b", 18),
        ("a == true and\n // why\n n >= -1", 12),
        ("disk = 64GB | disk == \"x y\"", 24),
        // Beside `disk`, the word `a` is its value.
        ("disk != a AND a", 12),
        ("n % 2 = 0 OR -n > 1", 24),
    ];
    for (rule, rows) in cases {
        assert_eq!(valid_rows(&load(&format!("{CTWEDGE}# {rule} #")).unwrap()), rows, "{rule}");
    }
}

#[test]
fn mistakes_are_located_and_explained() {
    let cases: [(String, &[&str]); 12] = [
        (format!("{ACTS}[Constraint]\nCity = \"Olso\""), &["10:8", "did you mean `Oslo`?"]),
        (format!("{ACTS}[Constraint]\nSise > 1"), &["10:1", "did you mean `Size`?"]),
        (format!("{ACTS}[Constraint]\n!City = Oslo"), &["not Boolean"]),
        (format!("{ACTS}[Constraint]\n(Fast &&"), &["found the end"]),
        (format!("{ACTS}[Constraints]\nFast"), &["9:1", "did you mean `Constraint`?"]),
        (format!("{ACTS}[Relation]\nR1 : (City, Fast, 3)"), &["10:19", "from 1 to 2"]),
        (format!("{ACTS}Size (int) : 1"), &["9:1", "already a parameter"]),
        (XML.replace("Fast &amp;", "Fsat &amp;"), &["model.txt:11:", "did you mean `Fast`?"]),
        (XML[..XML.find("<Relations>").unwrap()].into(), &["2:1", "never closed"]),
        (format!("{CTWEDGE}# a #\n# b"), &["9:2", "no closing `#`"]),
        (format!("{CTWEDGE}# a b #"), &["8:5", "missing"]),
        (CTWEDGE.replace("4]", "9000000000000000000]"), &["6:6", "from 1 to 65535 values"]),
    ];
    cases.iter().for_each(|(text, parts)| assert_says(load(text), parts));
}

#[test]
fn deep_or_swelling_expressions_are_refused() {
    let chain = |link: &str| format!("{CTWEDGE}# a{} #", link.repeat(100_000));
    let nested = |open: &str, close: &str| format!("{CTWEDGE}# {}a{} #", open.repeat(100_000), close.repeat(100_000));
    for text in [chain(" => b"), nested("(", ")"), nested("!", ""), format!("<System>{}", "<a>".repeat(100_000))] {
        assert_says(load(&text), &["at most 1000 deep"]);
    }
    assert_says(load(&chain(" <=> b")), &["nested too deeply"]);
    assert_says(load(&format!("{CTWEDGE}# true{} #", " <=> true".repeat(500))), &["nested too deeply"]);
    assert_eq!(valid_rows(&load(&chain(" || b")).unwrap()), 27);
}

#[test]
fn a_spreadsheet_reads_the_same_however_it_was_saved() {
    let expected = load("OS: Linux, Mac OS, 007\nRate: 1.5, 2").unwrap().model;
    let forms = [
        ("m.csv", "OS,Rate\nLinux,1.5\nMac OS,2\n007,\n"),
        ("m.CSV", "Release plan: 3;\n;\n\"OS\";Rate\nLinux;1.5\n\nMac OS; 2\n007\nLinux;2"),
        ("m.csv", "```csv\nOS,Rate\nLinux,1.5\nMac\u{a0}OS,2\n007,\n```"),
        ("m.txt", "Release plan\n\tOS\tRate\n\tLinux\t1.5\n\tMac OS\t2\n\t007\t\n"),
        ("m.csv", "OS: Linux, Mac OS, 007\nRate: 1.5, 2"),
    ];
    for (name, text) in forms {
        assert_eq!(parse_model(Source::new(name, text)).unwrap().model, expected, "{text}");
    }
    let folder = tempfile::tempdir().unwrap();
    let mut workbook = std::fs::File::create(folder.path().join("m.xlsx")).unwrap();
    suite::write(
        &mut workbook,
        &crate::shown(&expected, &Suite::from_rows(2, [[0, 0], [1, 1], [2, 1]])),
        suite::Format::Xlsx,
    )
    .unwrap();
    assert_eq!(Locator { base: folder.path().into(), ..Locator::default() }.load("m.xlsx").unwrap().model, expected);
    assert_says(parse_model(Source::new("m.csv", "OS,Rate\nLinux,1,5")), &["2:9", "no heading"]);
    assert_eq!(parse_model(Source::new("m.pict", "OS,Linux,Mac\nRate,1,2,3")).unwrap().model.domains(), [2, 3]);
}

#[test]
fn a_likely_missing_comma_is_told_from_values_with_spaces() {
    let model = load("A: Chrome, Firefox Safari, Edge\nB: 1, 2 3, 4 5\nC: New York, Los Angeles, Oslo\nD: on, switched off2 x\nE: a b").unwrap().model;
    let suspects: Vec<_> = lint::missing_commas(&model).iter().map(|cell| (cell.column, cell.value)).collect();
    assert_eq!(suspects, [(0, 1), (1, 1), (1, 2), (3, 1)]);
}

#[test]
fn a_word_that_is_a_parameter_and_a_value_is_not_misread() {
    let acts = |values: &str| {
        format!("[Parameter]\nA (enum) : {values}\nB (enum) : {values}\n[Constraint]\nA != B || A = \"c\"")
    };
    let ctwedge = |values: &str| {
        format!("Model m Parameters: A: {{{values}}} B: {{{values}}} Constraints: # A != B || A = \"c\" #")
    };
    for text in [acts("a, b, c, d"), acts("A, B, c, d"), ctwedge("a, b, c, C#")] {
        assert_eq!(valid_rows(&load(&text).unwrap()), 13, "{text}");
    }
    assert_eq!(
        valid_rows(
            &load("Model m Parameters: c: {Zu\u{308}rich, x} Constraints: # c = Zürich || c = Zu\u{308}rich #")
                .unwrap()
        ),
        1
    );
    assert_eq!(valid_rows(&load(&ctwedge("A, B, c, d")).unwrap()), 12, "to CTWedge, the right side is a value");
    assert_eq!(valid_rows(&load("Model m Parameters: l: {C#, Go} Constraints: # l = \"C#\" #").unwrap()), 1);
}

#[test]
fn wide_comparisons_cannot_swell_without_limit() {
    let reused = format!("A: x{}\nB: {}<A>", "|y".repeat(60_000), "<A>, ".repeat(60_000));
    assert_says(load(&reused), &["2:", "at most 65535 values"]);
    let declared: String = (0..5000).map(|column| format!("p{column}: a, b\n")).collect();
    assert_says(load(&(declared + &"IsPositive();".repeat(700))), &["values in all"]);
    let model = "Model m Parameters: a: [1 .. 60000] b: Boolean Constraints: ";
    assert_says(load(&format!("{model}# a > 30000{} #", " <=> b".repeat(16))), &["nested too deeply"]);
}

#[test]
fn a_workbook_may_have_dates_line_breaks_and_a_cell_far_away() {
    let (mut workbook, folder) = (rust_xlsxwriter::Workbook::new(), tempfile::tempdir().unwrap());
    let (sheet, date) = (workbook.add_worksheet(), rust_xlsxwriter::ExcelDateTime::from_ymd(2024, 2, 29).unwrap());
    sheet.write_row(0, 90, ["Day", "Note"]).unwrap().write(1_048_575, 91, "two\nlines").unwrap();
    sheet.write_datetime_with_format(1, 90, date, &rust_xlsxwriter::Format::new().set_num_format("d/m/yy")).unwrap();
    workbook.save(folder.path().join("m.xlsx")).unwrap();
    let model = Locator { base: folder.path().into(), ..Locator::default() }.load("m.xlsx").unwrap().model;
    let (row, mut text) = (Suite::from_rows(2, [[0, 0]]), Vec::new());
    suite::write(&mut text, &crate::shown(&model, &row), suite::Format::Tsv).unwrap();
    assert_eq!(text, b"Day\tNote\n2024-02-29\t\"two\nlines\"\n");
    assert_eq!(suite::parse(Source::decode("suite".into(), &text).unwrap(), &model).unwrap(), row);
}
