//! Suites, tables of outcomes and files of faults.

use tway_algorithms::{FREE, Model, Suite};
use tway_formats::outcomes::{self, Detects, Outcomes};
use tway_formats::output::write_file;
use tway_formats::suite::{self, Format};
use tway_formats::{Error, Source, faults};

use crate::read_suite;
use crate::{assert_says, load};

fn model() -> Model {
    load("Plan: trial, plus\nRate: 1.0, 2.5\nPay: card, bank transfer").unwrap().model
}

fn parse(text: &str) -> Result<Suite, Error> {
    suite::parse(Source::new("suite", text), &model())
}

#[test]
fn a_suite_reads_the_same_however_it_was_saved() {
    let forms = [
        "Plan\tRate\tPay\ntrial\t1.0\tcard\nplus\t2.5\tbank transfer\n",
        "Plan,Rate,Pay\r\ntrial,1.0,card\r\nplus,2.5,bank transfer",
        "Release tests;;\n\n\"PLAN\";\"rate\";\"Pay\"\nTrial;1;CARD\n;;\nplus;2.50;\"bank transfer\"\n\n",
        "Id, Pay, Plan, Notes, Rate\n1, card, trial, ok, 1.0\n2, bank transfer, plus, , 2.5\n",
        "Plan;Rate;Pay\ntrial;1,0;card\nplus;2,5;bank transfer\n",
        "Plan\tRate\tPay\n\"trial\"\t1.0\tcard\nPlan\tRate\tPay\nplus\t2.5\t\"bank transfer\"\n",
        r#"[{"Plan": "trial", "Rate": 1, "Pay": "card"}, {"Pay": "bank transfer", "Plan": "plus", "Rate": "2.5"}]"#,
    ];
    for form in forms {
        assert_eq!(parse(form).unwrap(), Suite::from_rows(3, [[0, 0, 0], [1, 1, 1]]), "{form}");
    }
    assert_eq!(parse("Plan,Rate,Pay\ntrial,*,\n").unwrap(), Suite::from_rows(3, [[0, FREE, FREE]]));
}

#[test]
fn a_damaged_suite_is_refused_with_the_cause() {
    assert_says(parse(""), &["the file is empty"]);
    assert_says(parse("trial,1.0,card\n"), &["no line names"]);
    assert_says(parse("Plan,Rate\ntrial,1.0\n"), &["lacks `Pay`"]);
    assert_says(parse("Plan,Rat,Pay\ntrial,1.0,card\n"), &["1:6", "did you mean `Rate`?"]);
    assert_says(parse("Plan,Rate,Pay,plan\n"), &["twice"]);
    assert_says(parse("Plan,Rate,Pay\n\ntrial,1.0,crad\n"), &["3:11", "did you mean `card`?"]);
    assert_says(parse("Plan,Rate,Pay\ntrial,1.0,card\nplus,2."), &["3:1", "2 cells"]);
    assert_says(parse("[{\"Plan\": \"tri"), &["EOF"]);
}

#[test]
fn awkward_values_survive_every_format() {
    let mut model =
        load("A: 007, 7, =A1, say \"hi\", \"quoted\", quoted, C:\\work\nB: , a;b, <script>, a\tb, é").unwrap().model;
    model.parameters[1].name = "B, \"b\"".into();
    let rows = (0..7).flat_map(|a| (0..5).map(move |b| [a, b]));
    let (suite, folder) = (Suite::from_rows(2, rows), tempfile::tempdir().unwrap());
    for (format, name) in Format::ALL.into_iter().filter(|(format, _)| !format.is_for_samples()) {
        let path = folder.path().join(name);
        write_file(&path, |out| suite::write(out, &crate::shown(&model, &suite), format)).unwrap();
        assert_eq!(read_suite(&path, &model), suite, "{name}");
    }
}

#[test]
fn a_failed_write_leaves_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("suite.tsv");
    std::fs::write(&path, "old").unwrap();
    let failed = write_file(&path, |out| out.write_all(&[0; 100_000]).and(Err(std::io::ErrorKind::StorageFull.into())));
    assert!(failed.is_err());
    assert_eq!(
        (std::fs::read_to_string(&path).unwrap().as_str(), folder.path().read_dir().unwrap().count()),
        ("old", 1)
    );
}

fn read_outcomes(text: &str, detects: Option<Detects>) -> Result<Outcomes, Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    outcomes::read(&tway_formats::files::read(file.path()).unwrap(), &model(), detects)
}

#[test]
fn a_row_that_was_not_run_is_not_a_pass() {
    let text = "Plan,Rate,Pay,Outcome,Mutants\ntrial,1.0,card,PASS,m1 m2\nplus,1.0,card,,\nplus,2.5,card,fail,m2\ntrial,1.0,card,ok,m2;m1\n";
    let table = read_outcomes(text, None).unwrap();
    assert_eq!(
        (table.failed, table.lists[0].names.clone(), table.lists[0].by_row.clone()),
        (vec![false, true], vec!["m1".into(), "m2".into()], vec![vec![0, 1], vec![1]])
    );
    assert_eq!(read_outcomes(text, Some(Detects::Failure)).unwrap().lists[0].by_row, [vec![], vec![0]]);
    assert_says(read_outcomes(text, Some(Detects::Blocks)), &["no column `blocks`"]);
    assert_says(read_outcomes("Plan,Rate,Pay,outcome\nplus,1.0,card,maybe", None), &["2:1", "not an outcome"]);
    assert_says(
        read_outcomes("Plan,Rate,Pay,outcome\nplus,1.0,card,ok\nplus,1,card,fail", None),
        &["3:1", "another outcome"],
    );
}

#[test]
fn lines_above_the_header_declare_totals_and_unlisted_rows() {
    let rows = "Plan,Rate,Pay,mutants,lines\ntrial,1.0,card,m1 m2,a:1\n";
    for titles in
        ["total mutants: 1,048\nunlisted rows: pass\n", "My run\n# Total Mutants,1048,,\n\n\"Unlisted rows pass\",,\n"]
    {
        let table = read_outcomes(&format!("{titles}{rows}"), None).unwrap();
        let totals: Vec<_> = table.lists.iter().map(|list| (list.kind, list.total)).collect();
        assert_eq!(totals, [(Detects::Mutants, Some(1048)), (Detects::Lines, None)]);
        assert!(table.unlisted_pass);
    }
    assert!(!read_outcomes(rows, None).unwrap().unlisted_pass);
    assert_says(read_outcomes(&format!("total mutants: 1\n{rows}"), None), &["1:1", "the table names 2"]);
    assert_says(read_outcomes(&format!("total mutants: 4.8\n{rows}"), None), &["whole number"]);
    assert_says(read_outcomes(&format!("unlisted rows: fail\n{rows}"), None), &["is `pass`"]);
}

#[test]
fn a_trace_has_the_lines_and_branches_of_all_its_sections() {
    let text = "TN:\nSF:a.py\nDA:1,1,x9\nDA:2,0\nBRDA:1,0,jump to line 2, or not,-\nBRDA:1,0,1,3\nend_of_record\n\
                SF:b.c\nDA:1,0\nend_of_record\nSF:a.py\nDA:1,0\nDA:2,7\n";
    let source = Source::new("t.info", text);
    let trace = tway_formats::lcov::parse(&source).unwrap();
    assert_eq!(Vec::from_iter(trace.lines.into_values()), [true, true, false]);
    assert_eq!(Vec::from_iter(trace.branches.into_values()), [true, false]);
    assert_says(tway_formats::lcov::parse(&Source::new("t.info", "SF:a\nDA:1")), &["2:1", "no record"]);
    assert_says(tway_formats::lcov::parse(&Source::new("t.info", "<coverage/>")), &["no lines"]);
}

#[test]
fn errors_in_a_file_of_faults_point_inside_the_condition() {
    let parse = |text: &str| faults::parse(&Source::new("faults.toml", text), &model());
    let fault = "[[fault]]\nname = \"a\"\nwhen = '[Plan] = \"plus\"'\n";
    assert_eq!(parse(fault).unwrap().len(), 1);
    assert_says(parse(&fault.replace("plus", "pluss")), &["faults.toml:3:18", "did you mean `plus`?"]);
    assert_says(parse(&fault.repeat(2)), &["5:8", "counted twice"]);
    assert_says(parse(&fault.replace("when", "if")), &["unknown field `if`"]);
    assert_says(parse(""), &["no faults"]);
}

#[test]
fn a_list_of_faults_neither_loses_a_failure_nor_invents_one() {
    let read = |rows: &str| read_outcomes(&format!("Plan,Rate,Pay,outcome,faults\n{rows}"), None);
    let table = read("trial,1,card,pass,N/A\nplus,1,card,fail,-\nplus,2.5,card,fail,a; b").unwrap();
    assert_eq!(table.lists[0].names, ["unattributed failure", "a", "b"]);
    assert_says(read("trial,1,card,fail,null pointer"), &["one fault or several"]);
    assert_says(read("trial,1,card,pass,a"), &["passed, and yet"]);
}

#[test]
fn a_mark_in_a_number_is_never_guessed_at() {
    let model = load("Size: 1, 15, 2.5, 2500").unwrap().model;
    let value = |cell: &str| {
        suite::parse(Source::new("suite", &format!("Size\n{cell}")), &model).ok().map(|suite| suite.row(0)[0])
    };
    assert_eq!(
        ["2,5", "15.000", "1,5", "1,000", "2,500", "2.500"].map(value),
        [Some(2), Some(1), None, None, None, None]
    );
}

#[test]
fn a_decomposed_accent_is_the_same_letter() {
    let model = load("Caf\u{e9}: Zo\u{eb}, Ann").unwrap().model;
    assert_eq!(suite::parse(Source::new("suite", "Cafe\u{301}\nZoe\u{308}"), &model).unwrap().row(0), [0]);
}
