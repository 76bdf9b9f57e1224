//! Decision tables as people lay them out.

use tway_formats::{Error, LoadedModel, Source, parse_model};

use crate::{assert_says, load};

fn table(text: &str) -> Result<LoadedModel, Error> {
    parse_model(Source::new("table.csv", text))
}

/// For each row of values in turn, its results.
fn meaning(loaded: &LoadedModel) -> String {
    let (model, domains) = (&loaded.model, loaded.model.domains());
    let rows = (0..domains[0] as u16).flat_map(|a| (0..domains[1] as u16).map(move |b| [a, b]));
    let results = |row: [u16; 2]| model.expected(&row).iter().map(|result| result.unwrap_or("?")).collect::<String>();
    rows.map(results).collect::<Vec<_>>().join(" ")
}

#[test]
fn every_layout_says_the_same() {
    let layouts = [
        "Conditions,R1,R2,R3\nMember,Y,N,N\nAge,-,<18,>=18\nActions,,,\nPrice,0,5,9\nBadge,X,,",
        "Fares 2027,,,\n\n,Rule 1,Rule 2,Rule 3\nCONDITIONS:,,,\nMember,yes,No,no\nAge,,≤17,18+\n,,,\nACTIONS:,,,\nPrice,0,5,9\nBadge,X,-,-",
        ";;1;2;3\nConditions;Member;T;F;F\n;Age;*;<18;>17\nActions;Price;0;5;9\n;Badge;X;;",
        "IF Member\tY\tN\tN\nIF Age\tany\t<18\t>=18\nTHEN Price\t0\t5\t9\nTHEN Badge\tX",
        "Fares\nRule,If Member,If Age,Then Price,Then Badge\na,Y,-,0,X\nb,N,<18,5,\nc,N,>=18,9,",
        "IF Member,IF Age,THEN Price,THEN Badge\nY,-,0,X\nN,<18,5,\nelse,,9,",
        "IF Member,Rule,IF Age,THEN Price,Notes,THEN Badge\nY,a,-,0,new,X\nN,b,<18,5\nN,c,>=18,9",
        ",Conditions,,Actions,\nRule,Member,Age,Price,Badge\n1,Y,-,0,X\n2,N,<18,5,\n3,N,>=18,9,",
    ];
    for layout in layouts {
        let loaded = table(layout).unwrap();
        let names: Vec<&str> = loaded
            .model
            .parameters
            .iter()
            .map(|own| &*own.name)
            .chain(loaded.model.outputs.iter().map(|name| &**name))
            .collect();
        assert_eq!(
            (names, &*meaning(&loaded), loaded.model.expectations.len()),
            (vec!["Member", "Age", "Price", "Badge"], "0X 0X 5 9", 3),
            "{layout}"
        );
    }
    let declared = "[parameters]\nMember = [true, false]\nAge.range = [0, 120]\n[decision]\nactions = ['Price', 'Badge']\ntable = '''\nMember,Age,Price,Badge\nY,,0,X\nN,0-17,5\nN,18..120,9\n'''";
    assert_eq!(meaning(&load(declared).unwrap()), "0X 0X 5 9");
}

#[test]
fn gaps_between_numbers_and_unlisted_answers_are_found() {
    let loaded = table("IF Member,IF Age,THEN Price\nY,<18,1\nY,18..64,2\nY,>65,3\nY,>=70,4").unwrap();
    assert_eq!(meaning(&loaded), "1 2 ? 3 ? ? ? ? ? ?");
    assert_eq!(meaning(&table("IF A,IF B,THEN C\n\"red, green\",1,x\nblue,\"1, 2\",y").unwrap()), "x ? x ? y y");
}

#[test]
fn cells_mean_what_a_reader_takes_them_to() {
    let values = |first: &str, second: &str| {
        let loaded = table(&format!("IF A,IF B,THEN C\n{first},Y,x\n{second},N/A,y")).unwrap();
        (
            loaded.model.parameters[0].values.iter().map(|value| &*value.name).collect::<Vec<_>>().join(" "),
            meaning(&loaded),
        )
    };
    let cases = [
        ("<=2.0", ">=3.0", "1.9..2 2.1..2.9 3..3.1", "x ? ? ? y y"),
        ("2024-01", "2024-02", "2024-01 2024-02", "x ? y y"),
        ("US", "not US", "US (other)", "x ? y y"),
        ("US", "else", "US (other)", "x y y y"),
        ("1", "1", "1 0", "? y ? ?"),
    ];
    cases
        .iter()
        .for_each(|&(first, second, listed, said)| assert_eq!(values(first, second), (listed.into(), said.into())));
    assert_eq!(meaning(&table("Conditions,R1\nAction,Y\nB,Y\nActions\nC,x").unwrap()), "x ? ? ?");
    assert_says(table("IF A,THEN C\n0-17,x\n65 or more,y"), &["table.csv:3", "mixes comparisons with text"]);
    assert_says(table("IF A,IF B,THEN C\nUS,Y,x\nelse,Y,y"), &["for a whole rule"]);
}

#[test]
fn what_is_unclear_is_refused_and_a_list_of_values_stays_one() {
    assert_says(table("IF A,IF B,THEN C\nY,<18 years,x\nN,>=18,y"), &["table.csv:2", "mixes comparisons with text"]);
    assert_says(table("IF A,Owner,THEN C\nY,me,x"), &["neither a condition nor an action"]);
    assert_says(table("IF A,IF a,THEN C\nY,Y,x"), &["listed twice"]);
    assert_says(
        load("[parameters]\nA = ['red']\n[decision]\ntable = '''\nIF A,THEN C\nrde,x\n'''"),
        &["model.txt:6", "has no value `rde`"],
    );
    assert_eq!(table("Condition,Action\nnew,sell\nused,buy").unwrap().model.shape(), "2^2");
}

#[test]
fn a_total_is_not_taken_for_a_rule() {
    let says = |text: &str| table(text).err().map(|error| error.to_string().contains("looks like a total"));
    assert_eq!(says("IF A,IF B,THEN C\nY,Y,10\nN,-,5\nTotal,,15"), Some(true));
    assert_eq!(says("Conditions,R1,R2,Total\nA,Y,N,\nActions,,,\nC,10,5,15"), Some(true));
    assert_eq!(says("IF Loss,IF B,THEN C\nPartial,Y,10\nTotal,-,15"), None);
}
