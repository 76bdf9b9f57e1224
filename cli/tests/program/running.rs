//! `tway run`, with real programs.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::{Value, json};

use crate::{Desk, eventually, processes_in};

fn run(desk: &Desk, options: &str, command: &[&str]) -> (Option<i32>, Value) {
    let output = desk.command(&format!("run {options} --json --")).args(command).output().unwrap();
    (
        output.status.code(),
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| String::from_utf8_lossy(&output.stderr).into()),
    )
}

#[test]
fn a_campaign_finds_the_options_that_sort_refuses_together() {
    let (desk, names) =
        (Desk::with(&[]), ["Numeric", "General", "Month", "Dictionary", "Fold", "Blanks", "Reverse", "Ties"]);
    let words = names.map(|name| format!("{{{name}?}}"));
    let command: Vec<&str> =
        ["sort"].into_iter().chain(words.iter().map(|word| &**word)).chain(["/dev/null"]).collect();
    let (code, found) = run(&desk, "sort-options --campaign -o outcomes.tsv --junit junit.xml", &command);
    let options = [
        "--numeric-sort",
        "--general-numeric-sort",
        "--month-sort",
        "--dictionary-order",
        "--ignore-case",
        "--ignore-leading-blanks",
        "--reverse",
    ];
    let pairs = (0..7).flat_map(|a| (a + 1..7).map(move |b| (a, b)));
    let refused = pairs.filter(|&(a, b)| {
        !Command::new("sort").args([options[a], options[b], "/dev/null"]).output().unwrap().status.success()
    });
    let refused: Vec<Value> = refused.map(|(a, b)| json!({ names[a]: options[a], names[b]: options[b] })).collect();
    assert!(!refused.is_empty() && code == Some(1));
    assert_eq!(found["causes"], json!(refused));

    let xml = desk.read("junit.xml");
    assert_eq!(
        json!([xml.matches("<testcase ").count(), xml.matches("<failure ").count()]),
        json!([found["rows"].as_array().unwrap().len(), found["failed"]])
    );
    desk.write("s.toml", "name = 's'\nrepeats = 2\nmodels = ['sort-options']\nalgorithms = ['ipog', 'random']\nfaults.outcomes = 'outcomes.tsv'");
    desk.exits(0, "study run s.toml");
    assert_eq!(desk.table("out/faults.csv").len(), refused.len());
}

#[test]
fn values_reach_the_program_as_plain_text() {
    let values = [
        "; rm -rf x",
        "$(id)",
        "`touch y`",
        "a  b",
        "*",
        "",
        "{B}",
        "it's \"q\" <&>",
        "two\nlines",
        "\u{1b}[31m",
        "-n",
    ];
    let model = format!("[parameters]\nA = {}\nB = {{ values = ['b'], when = '[A] = \"*\"' }}", json!(values));
    let script = "printf '%s\\0%s\\0%s\\0%s\\0' \"$1\" \"$TWAY_A\" \"$OWN\" \"$#:${TWAY_B-unset}\" >> seen; printf %s \"$1\"; exit 1";
    let desk = Desk::with(&[("m.toml", &model), ("t.sh", script), ("x", "")]);
    run(
        &desk,
        "m.toml -j 1 --retries 0 --env OWN=<{A}> --junit j.xml -o o.csv --exact",
        &["sh", "t.sh", "{A}", "--b={B}"],
    );
    let seen = desk.read("seen");
    let seen: BTreeSet<Vec<String>> =
        seen.split_terminator('\0').map(String::from).collect::<Vec<_>>().chunks(4).map(Into::into).collect();
    let wanted = values.map(|value| {
        vec![value.into(), value.into(), format!("<{value}>"), if value == "*" { "2:b" } else { "1:unset" }.into()]
    });
    assert!(seen == wanted.into() && desk.path("x").exists() && !desk.path("y").exists(), "{seen:?}");
    assert_eq!(desk.table("o.csv").iter().map(|row| &*row["A"]).collect::<BTreeSet<_>>(), values.into());
    assert!(desk.read("j.xml").contains("&lt;&amp;&gt;") && !desk.read("j.xml").contains('\u{1b}'));

    for (command, words) in [
        (&["sh", "-ec", "echo {A}"][..], "as code"),
        (&["echo", "{Aa}"], "did you mean `A`?"),
        (&["./absent"], "not found"),
    ] {
        let (code, message) = run(&desk, "m.toml -o o.csv --exact", command);
        assert!(
            code == Some(2) && message.as_str().unwrap().contains(words) && desk.table("o.csv").len() == values.len(),
            "{message}"
        );
    }
}

#[test]
fn an_interrupted_run_keeps_its_outcomes_and_leaves_no_process() {
    for signal in ["-INT", "-KILL"] {
        let desk = Desk::with(&[("t.sh", "echo >> count; [ $(wc -l < count) -le 5 ] || exec sleep 999")]);
        let mut child = desk.spawn("run 3^13 -j 1 -o o.csv --junit j.xml -- sh t.sh");
        eventually(|| std::fs::read(desk.path("count")).is_ok_and(|count| count.len() == 6));
        Command::new("sh").args(["-c", &format!("kill {signal} {}", child.id())]).status().unwrap();
        assert_eq!(child.wait().unwrap().code(), (signal == "-INT").then_some(130));
        assert!(desk.table("o.csv").len() == 5 && desk.table("o.csv").iter().all(|row| row["outcome"] == "pass"));
        assert!(signal == "-KILL" || desk.read("j.xml").matches("<testcase ").count() == 5);
        eventually(|| processes_in(&desk) == 0);
    }
}

#[test]
fn expected_results_time_limits_flakiness_and_the_budget_are_reported() {
    let login = "case \"$TWAY_BROWSER $TWAY_SYSTEM\" in 'Internet Explorer Linux') exit $1;; esac";
    let desk = Desk::with(&[
        ("login.sh", login),
        ("slow.sh", "[ $1 != 2 ] || sleep 999"),
        ("flaky.sh", "[ $1 != 2 ] || ! mkdir \"seen$2\""),
    ]);
    assert_eq!(run(&desk, "browsers", &["sh", "login.sh", "1"]).0, Some(0));
    assert_eq!(
        run(&desk, "browsers", &["sh", "login.sh", "0"]).1["causes"],
        json!([{ "System": "Linux", "Browser": "Internet Explorer" }])
    );
    let slow = run(&desk, "3^1 -t 1 --timeout 3 --retries 0", &["sh", "slow.sh", "{p0}"]).1;
    assert!(slow["causes"] == json!([{ "p0": "2" }]) && slow.to_string().contains("time limit"));
    let (code, flaky) = run(&desk, "3^2", &["sh", "flaky.sh", "{p0}", "{p1}"]);
    assert_eq!(json!([code, flaky["passed"], flaky["flaky"], flaky["causes"]]), json!([1, 6, 3, []]));
    let short = run(&desk, "3^13 --campaign --budget 20", &["true"]).1;
    assert!(
        short["passed"] == 20
            && short["finished"] == false
            && short["conclusion"].as_str().unwrap().contains("the rest may hide faults")
    );
}

#[test]
fn a_suite_s_own_expected_results_count_and_must_agree_with_the_model_s() {
    let desk = Desk::with(&[
        ("plain.pict", "A: 1, 2\nB: x, y"),
        (
            "rules.toml",
            "expect = [{ when = '[A] = 1', result = '1' }, { result = '2' }]\n[parameters]\nA = [1, 2]\nB = ['x', 'y']",
        ),
        ("own.csv", "A,B,Expected\n1,x,1\n2,y,Reject\n1,y,7\n2,x,"),
        ("twins.csv", "A,B,Expected\n1,x,1\n1,x,2"),
    ]);
    let echo = |options| run(&desk, options, &["echo", "{A}"]);
    assert_eq!(echo("plain.pict --suite own.csv --jobs 1 -o outcomes.csv").0, Some(1));
    let outcomes: BTreeSet<String> =
        desk.table("outcomes.csv").iter().map(|row| format!("{}{} {}", row["A"], row["B"], row["outcome"])).collect();
    assert_eq!(outcomes, ["1x pass", "2y fail", "1y fail", "2x pass"].map(String::from).into());
    for (options, cause) in [
        ("plain.pict --suite own.csv --campaign", "only the suite has expected results"),
        ("plain.pict --suite twins.csv", "its twin expects"),
        ("rules.toml --suite own.csv", "row 2 of the suite expects \"Reject\", but the model expects \"2\""),
    ] {
        let (code, error) = echo(options);
        assert!(code == Some(2) && error.as_str().unwrap().contains(cause), "{error}");
    }
    for model in ["rules.toml", "shipping"] {
        desk.exits(0, &format!("generate {model} -o made.csv"));
        assert_ne!(run(&desk, &format!("{model} --suite made.csv --no-isolate --retries 0"), &["true"]).0, Some(2));
    }
}
