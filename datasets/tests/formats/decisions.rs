//! Decision tables as people lay them out.

use tway_datasets::{Error, LoadedModel, Source, parse_model};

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
            (names, &*meaning(&loaded), loaded.model.cases.len()),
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
fn what_is_unclear_is_refused_and_a_list_of_values_stays_one() {
    assert_says(table("IF A,IF B,THEN C\nY,<18 years,x\nN,>=18,y"), &["table.csv:2", "mixes comparisons with text"]);
    assert_says(table("IF A,IF a,THEN C\nY,Y,x"), &["listed twice"]);
    assert_says(
        load("[parameters]\nA = ['red']\n[decision]\ntable = '''\nIF A,THEN C\nrde,x\n'''"),
        &["model.txt:6", "has no value `rde`"],
    );
    assert_eq!(table("Condition,Action\nnew,sell\nused,buy").unwrap().model.shape(), "2^2");
}
