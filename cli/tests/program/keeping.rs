//! Nothing of the user's is lost: not a file, a column or a chosen value.

use serde_json::json;

use crate::Desk;

const SPRINT: &str = "[parameters]\nos = ['linux', 'mac', 'win']\ndb = ['pg', 'lite']\ncache = [true, false]";
const MARKED: &str =
    "ID,os,db,cache,Result,Ticket\nT1,linux,pg,true,pass,\nT2,mac,lite,true,fail,B-7\nT3,linux,pg,true,pass,B-8\n";

#[test]
fn no_command_overwrites_a_file_of_the_model_or_a_read_only_one() {
    let table = "IF Abroad,THEN Charge\nY,20\nN,0\n";
    let model = "[parameters]\nPay = ['card', 'cash']\n[decision]\ntable = 'rules.csv'";
    let desk =
        Desk::with(&[("shop.toml", model), ("rules.csv", table), ("locked.tsv", "mine"), ("public.pict", "A: 1, 2")]);
    desk.exits(0, "generate shop.toml -o s.tsv");
    let commands = [
        "prioritize shop.toml s.tsv -o",
        "order shop.toml -o",
        "convert shop.toml --to toml -o",
        "coverage shop.toml s.tsv --report",
    ];
    let mut permissions = desk.path("locked.tsv").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(desk.path("locked.tsv"), permissions).unwrap();
    for command in commands {
        assert!(desk.exits(2, &format!("{command} rules.csv")).1.contains("would be overwritten"), "{command}");
        assert!(desk.exits(2, &format!("{command} locked.tsv")).1.contains("read-only"), "{command}");
    }
    assert!(desk.exits(2, "generate public --data . -o public.pict").1.contains("would be overwritten"));
    assert_eq!([desk.read("rules.csv"), desk.read("locked.tsv")], [table, "mine"]);
}

#[test]
fn the_recommended_suite_fires_a_rare_result() {
    let parameters: String = "ABCDEF".chars().map(|name| format!("{name} = [1, 2, 3]\n")).collect();
    let results = "[[expect]]\nwhen = '[A]=1 AND [B]=2 AND [C]=3 AND [D]=1 AND [E]=2'\nresult = 'Reject'\n[[expect]]\nresult = 'Accept'";
    let desk = Desk::with(&[("m.toml", &format!("[parameters]\n{parameters}{results}"))]);
    let strength = &desk.json("order m.toml --profile browser --target 0.7 -o s.tsv")["strength"];
    desk.exits(0, &format!("coverage m.toml s.tsv -t {strength} --require-complete"));
}

#[test]
fn a_negative_row_is_ordered_by_what_it_really_covers() {
    // The second row has more pairs that the first lacks, but its negative value hides all but two of them.
    let desk = Desk::with(&[("m.pict", "A: a, b, ~bad\nB: a, b\nC: a, b"), ("s.csv", "A,B,C\na,a,a\n~bad,b,b\nb,b,a")]);
    assert_eq!(desk.exits(0, "prioritize m.pict s.csv --format csv").0, "A,B,C\na,a,a\nb,b,a\n~bad,b,b\n");
}

#[test]
fn shrinking_keeps_the_members_that_were_chosen() {
    let desk = Desk::with(&[
        ("m.toml", "[parameters]\nN = { range = [1, 1000] }\nM = ['a', 'b']"),
        ("s.csv", "N,M\n1,a\n1000,b\n7,b"),
    ]);
    let mut lines: Vec<String> =
        desk.exits(0, "shrink m.toml s.csv --format csv").0.lines().map(String::from).collect();
    lines.sort();
    assert_eq!(lines, ["1,a", "1000,b", "N,M"]);
}

#[test]
fn own_columns_stay_with_every_row_that_is_unchanged() {
    let desk = Desk::with(&[("m.toml", SPRINT), ("s.csv", MARKED)]);
    desk.exits(0, "prioritize m.toml s.csv -o s.xlsx");
    for suite in ["s.csv", "s.xlsx"] {
        let printed = |command: &str| desk.exits(0, &format!("{command} {suite} --format csv")).0;
        assert_eq!(printed("prioritize m.toml"), MARKED);
        let extended = printed("generate m.toml --extend");
        let added = extended.strip_prefix(MARKED).unwrap();
        assert!(
            !added.is_empty() && added.lines().all(|line| line.starts_with(',') && line.ends_with(",,")),
            "{added}"
        );
        let shrunk = printed("shrink m.toml");
        assert_eq!(shrunk.lines().count(), 3);
        assert!(shrunk.lines().all(|line| MARKED.lines().any(|known| known == line)), "{shrunk}");
    }
}

#[test]
fn a_result_that_the_model_now_gives_otherwise_is_kept_beside_it() {
    let model = "[parameters]\nN = [1, 2]\n[[expect]]\nresult = 'ok'";
    let desk = Desk::with(&[("m.toml", model), ("same.csv", "N,Expected\n1,ok"), ("other.csv", "N,Expected\n1,no")]);
    assert_eq!(desk.exits(0, "prioritize m.toml same.csv --format csv").0, "N,Expected\n1,ok\n");
    assert_eq!(desk.exits(0, "prioritize m.toml other.csv --format csv").0, "N,Expected,Earlier Expected\n1,ok,no\n");
}

#[test]
fn headings_that_repeat_and_a_test_named_total_survive() {
    let suite = "Field,os,db,cache,Note,Note\nName,mac,pg,true,a,b\nTotal,win,lite,false,c,d\n";
    let desk = Desk::with(&[("m.toml", SPRINT), ("s.csv", suite)]);
    desk.exits(0, "prioritize m.toml s.csv -o s.json");
    assert_eq!(desk.exits(0, "prioritize m.toml s.json --format csv").0, suite.replace("Note,Note", "Note,Note 2"));
}

#[test]
fn a_rename_is_stated_and_never_guessed() {
    let renamed = SPRINT.replace("db =", "database =").replace("'pg'", "'postgres'");
    let desk =
        Desk::with(&[("m.toml", &SPRINT.replace("db =", "database =")), ("both.toml", &renamed), ("s.csv", MARKED)]);
    let refusal = desk.exits(2, "generate m.toml --extend s.csv").1;
    assert!(
        refusal.contains("`db` is no parameter, and `database` has no column") && refusal.contains("--rename"),
        "{refusal}"
    );
    let renames = "--rename db=database --rename pg=postgres";
    let extended = desk.exits(0, &format!("generate both.toml --extend s.csv {renames} --format csv")).0;
    assert!(extended.starts_with(&MARKED.replace("db", "database").replace("pg", "postgres")), "{extended}");
    assert_eq!(desk.json(&format!("coverage both.toml s.csv {renames}"))["covered"], 6);
    assert!(desk.exits(2, "generate m.toml --extend s.csv --rename db=databse").1.contains("did you mean `database`?"));

    desk.write("more.toml", &format!("{SPRINT}\nIP = ['v4', 'v6']"));
    let summary = desk.exits(0, "generate more.toml --extend s.csv").1;
    assert!(
        summary.contains("no column for IP") && summary.contains("3 kept, 3 of them with cells filled in"),
        "{summary}"
    );
}

#[test]
fn typed_json_has_numbers_and_booleans_where_no_digit_is_lost() {
    let toml = "[parameters]\njava = [17]\ntls = [false]\npython = ['3.9']\nrate = [0.5]";
    let desk = Desk::with(&[("m.toml", toml), ("m.pict", "python: 3.9, 3.10\nzip: 007, 8\nn: 5")]);
    let expected = json!([{ "java": 17, "tls": false, "python": "3.9", "rate": 0.5 }]);
    let typed = |model: &str| {
        serde_json::from_str::<serde_json::Value>(&desk.exits(0, &format!("generate {model} --format typed-json")).0)
            .unwrap()
    };
    assert_eq!(typed("m.toml"), expected);
    for row in typed("m.pict").as_array().unwrap() {
        assert!(row["python"].is_string() && row["zip"].is_string() && row["n"] == 5, "{row}");
    }
    let object = desk.json("generate m.toml");
    assert_eq!((&object["suite"], &object["rows"], &object["complete"]), (&expected, &json!(1), &json!(true)));
    assert!(desk.exits(0, "generate m.toml --format json").0.contains(r#""java": "17""#));
}

#[test]
fn a_model_converts_to_toml_and_to_the_json_that_contestants_get() {
    let desk =
        Desk::with(&[("m.pict", "A: 1, 2\nB: x, y\n[A] = 1 OR [B] = \"y\";"), ("t.csv", "IF A,THEN B\nY,1\nN,2")]);
    for model in ["m.pict", "t.csv", "shipping", "tcas"] {
        desk.exits(0, &format!("convert {model} --to toml -o out.toml"));
        assert_eq!(
            desk.json("check out.toml")["valid_configurations"],
            desk.json(&format!("check {model}"))["valid_configurations"]
        );
    }
    desk.write("twins.pict", "V: -j, -J\nG: 1.0, 2.5\nIF [G] = 2.5 THEN [V] = \"-J\";");
    desk.exits(0, "convert twins.pict --to toml -o out.toml");
    assert_eq!(desk.json("generate out.toml")["suite"], desk.json("generate twins.pict")["suite"]);
    let model: serde_json::Value = serde_json::from_str(&desk.exits(0, "convert m.pict --to json").0).unwrap();
    assert_eq!(model["clauses"], json!([[{ "parameter": 0, "values": [0] }, { "parameter": 1, "values": [1] }]]));
}
