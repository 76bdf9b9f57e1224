//! UVL, FeatureIDE's XML and SXFM, against a tree's meaning as brute force finds it.

use proptest::prelude::*;
use tway_algorithms::constraints::Constraints;
use tway_algorithms::coverage::Checker;
use tway_algorithms::{FREE, Model, Suite};
use tway_formats::convert::Target;
use tway_formats::input::NoFiles;
use tway_formats::suite::{self, Format};
use tway_formats::{Features, Reading, Source, files, parse_model_with};

use crate::{assert_says, load, seeded, shown, valid_rows};

/// A feature's one group, if it has any: the least and the most members, and those.
#[derive(Clone, Debug)]
struct Tree(usize, usize, Vec<Tree>);

fn tree() -> impl Strategy<Value = Tree> {
    Just(Tree(0, 0, Vec::new())).prop_recursive(3, 9, 4, |inner| {
        (0..4usize, 0..3usize, prop::collection::vec(inner, 1..5))
            .prop_map(|(least, more, members)| Tree(least, least + more, members))
    })
}

impl Tree {
    fn size(&self) -> usize {
        1 + self.2.iter().map(Self::size).sum::<usize>()
    }

    /// Its members, each with its number, given its own.
    fn members(&self, number: usize) -> impl Iterator<Item = (usize, &Self)> {
        self.2.iter().scan(number + 1, |next, member| Some((std::mem::replace(next, *next + member.size()), member)))
    }

    fn allows(&self, number: usize, row: &[u16]) -> bool {
        let chosen = self.members(number).filter(|&(member, _)| row[member] == 1).count();
        let fits =
            if row[number] == 1 { self.2.is_empty() || (self.0..=self.1).contains(&chosen) } else { chosen == 0 };
        fits && self.members(number).all(|(member, tree)| tree.allows(member, row))
    }

    fn text(&self, number: usize, depth: usize, is_uvl: bool) -> String {
        let Self(least, most, members) = self;
        let mark = if is_uvl {
            ""
        } else if number == 0 {
            ":r "
        } else {
            ": "
        };
        let mut text = format!("{}{mark}F{number}\n", "\t".repeat(depth));
        if !members.is_empty() {
            let group = if is_uvl { format!("[{least}..{most}]") } else { format!(":g [{least},{most}]") };
            text += &format!("{}{group}\n", "\t".repeat(depth + 1));
        }
        text + &String::from_iter(self.members(number).map(|(member, tree)| tree.text(member, depth + 2, is_uvl)))
    }
}

/// The rows that meet a model's rules, each as the names of its selected features.
fn products(model: &Model) -> Vec<String> {
    let Ok(constraints) = Constraints::compile(model) else { return Vec::new() };
    let valid = Checker::new(model, &constraints).valid_rows(&Suite::product(&model.domains())).0;
    let names = |row: &[u16]| {
        let selected = model.parameters.iter().zip(row).filter(|&(_, &value)| value == 1);
        Vec::from_iter(selected.map(|(parameter, _)| parameter.name.as_str())).join(" ")
    };
    valid.rows().map(names).collect()
}

fn products_of(text: &str) -> Vec<String> {
    products(&load(text).unwrap().model)
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_tree_has_its_products_in_each_format_and_keeps_them_when_converted(tree in tree().prop_filter("small", |tree| tree.size() < 13)) {
        let all = Suite::product(&vec![2; tree.size()]);
        let names = |row: &[u16]| Vec::from_iter((0..row.len()).filter(|&number| row[number] == 1).map(|number| format!("F{number}"))).join(" ");
        let expected: Vec<String> = all.rows().filter(|row| row[0] == 1 && tree.allows(0, row)).map(names).collect();
        let sxfm = format!("<feature_model><feature_tree>\n{}</feature_tree></feature_model>", tree.text(0, 0, false));
        for text in [format!("features\n{}", tree.text(0, 1, true)), sxfm] {
            prop_assert_eq!(&products_of(&text), &expected, "{}", text);
            for target in [Target::Uvl, Target::Dimacs].into_iter().filter(|_| !expected.is_empty()) {
                let converted = load(&text).unwrap().convert(target, false).unwrap();
                prop_assert_eq!(&products_of(&converted.text), &expected, "{}", converted.text);
            }
        }
    }
}

const THREE: &str = "features\n R\n  optional\n   A\n   B\n   C\nconstraints\n ";

#[test]
fn operators_bind_as_the_grammar_has_them() {
    let cases = [
        ("A | B & !C", "A | (B & (!C))"),
        ("A => B | C", "A => (B | C)"),
        ("A => B => C", "(A => B) => C"),
        ("A <=> B => C", "(A & (!B | C)) | (!A & B & !C)"),
        ("(A &\n\"B\") /* both */ // of them", "!(!A | !B)"),
    ];
    for (constraint, meaning) in cases {
        assert_eq!(
            products_of(&format!("{THREE}{constraint}")),
            products_of(&format!("{THREE}{meaning}")),
            "{constraint}"
        );
    }
    assert_eq!(products_of(&format!("{THREE}A => B => C")).len(), 5);
    let in_attributes = "features\n R {constraints [A => B, !C], Price {Net 5.0}}\n  optional\n   A\n   B\n   C";
    assert_eq!(products_of(in_attributes), ["R", "R B", "R A B"]);
}

#[test]
fn what_is_beyond_the_boolean_level_or_mistaken_is_refused_by_name() {
    let cases = [
        ("features\n R\n  optional\n   Integer Size".into(), "the type Integer"),
        ("features\n R\n  optional\n   A cardinality [1..3]".into(), "a feature cardinality"),
        (format!("{THREE}A.Price + B.Price < 10"), "arithmetic"),
        (format!("{THREE}sum(Price) < 10"), "an aggregate function"),
        (format!("{THREE}A => D"), "no feature `D`"),
        (format!("{THREE}A B"), "expected the end of the line"),
        (format!("{THREE}{}A", "!".repeat(2000)), "nested at most"),
        (format!("{THREE}A{}", " <=> B".repeat(100)), "nested too deeply"),
        ("features\n R\n  optional\n   A\n   A".into(), "already a feature `A`"),
        ("features\n R\n  optional\n   12B".into(), "starts with a letter"),
        ("features\n R\n optional\n   A".into(), "second root"),
        ("features\n R\n    optional\n        A\n      B".into(), "matches no line above"),
        ("features\n R\n  A".into(), "expected a group"),
        ("features\n R\n  or".into(), "no features"),
        ("features\n R {abstract}".into(), "--features all"),
        ("<feature_model><feature_tree>\n:r R (r)\n\t:o A (a)\n".into(), "cut short"),
        (featureide("<imp><var>A</var></imp>"), "needs 2 operand(s)"),
        (featureide("<xor><var>A</var><var>B</var></xor>"), "found the element `xor`"),
    ];
    for (text, cause) in cases {
        assert_says(load(&text), &[cause]);
    }
}

fn featureide(rule: &str) -> String {
    format!(
        r#"<featureModel><struct><and abstract="true" name="R"><description>Any</description>
           <feature name="A"/><or mandatory="true" name="G"><feature mandatory="true" name="B"/><feature abstract="true" name="C"/></or>
           </and></struct><constraints><rule>{rule}</rule></constraints></featureModel>"#
    )
}

#[test]
fn only_the_children_of_and_are_mandatory_in_featureide() {
    let text = featureide("<atmost1><var>A</var><var>B</var><not><var>C</var></not></atmost1>");
    assert_eq!(products_of(&text), ["R G C", "R G B C", "R A G C"]);
    assert_eq!(products_of(&load(&text).unwrap().convert(Target::Uvl, false).unwrap().text), products_of(&text));
}

fn covered(text: &str, features: Option<Features>) -> String {
    let reading = Reading { features, ..Reading::default() };
    let model = parse_model_with(Source::new("m", text), reading, &mut NoFiles).unwrap().model;
    model
        .parameters
        .into_iter()
        .filter(|parameter| parameter.strength.is_none())
        .map(|parameter| parameter.name)
        .collect()
}

#[test]
fn the_chosen_features_need_coverage() {
    let tree = featureide("<var>A</var>");
    let choices = [None, Some(Features::All), Some(Features::Concrete), Some(Features::Leaves)];
    assert_eq!(choices.map(|features| covered(&tree, features)), ["AGB", "RAGBC", "AGB", "ABC"]);
    let dimacs = load(&tree).unwrap().convert(Target::Dimacs, false).unwrap().text;
    assert_eq!(choices.map(|features| covered(&dimacs, features)), ["RAGBC", "RAGBC", "AGB", "AGB"]);
    for support in ["c ind 1 0\nc ind 3 0", "c p show 1 3 0"] {
        assert_eq!(covered(&format!("{support}\np cnf 3 1\n1 2 3 0"), Some(Features::Concrete)), "x1x3");
    }
}

#[test]
fn features_of_one_name_stay_apart_in_sxfm() {
    let text = "<feature_model><feature_tree>\n:r R&D (r)\n\t:o Mode (a)\n\t:o Mode (b)\n</feature_tree>\n\
                <constraints>\nc1: ~a OR b\n</constraints></feature_model>";
    assert_eq!(products_of(text), ["R&D", "R&D Mode (b)", "R&D Mode Mode (b)"]);
    let marked =
        "<feature_model><feature_tree>\n:r R (r)\n\t:g [1,1]\n\t\t:m A (a)\n\t\t:m A\n</feature_tree></feature_model>";
    assert_eq!(products_of(marked), ["R A (A)", "R A"]);
}

#[test]
fn an_imported_model_stands_where_its_root_is_named() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("parts")).unwrap();
    let read = |name: &str, text: &str| {
        std::fs::write(folder.path().join(name), text).unwrap();
        files::read_model(&folder.path().join(name), Reading::default())
    };
    read("parts/fuel.uvl", "features\n Fuel\n  alternative\n   Gas\n   Coal").unwrap();
    read("parts/hob.uvl", "imports\n fuel as f\nfeatures\n Hob\n  mandatory\n   f.Fuel").unwrap();
    let kitchen = "imports\n parts.hob as h\nfeatures\n K\n  optional\n   h.Hob\nconstraints\n !h.f.Coal";
    let loaded = read("kitchen.uvl", kitchen).unwrap();
    assert_eq!(products(&loaded.model), ["K", "K h.Hob h.f.Fuel h.f.Gas"]);
    assert_eq!(loaded.files.len(), 3);
    assert_says(read("kitchen.uvl", &kitchen.replace("h.Hob", "h.Gas")), &["only the root", "h.Hob"]);
    assert_says(read("loop.uvl", "imports\n loop\nfeatures\n L\n  optional\n   loop.L"), &["importing itself"]);
}

#[test]
fn a_group_too_wide_for_pairs_is_still_exact() {
    let members = String::from_iter((0..1500).map(|number| format!("   F{number}\n")));
    assert_eq!(valid_rows(&load(&format!("features\n R\n  alternative\n{members}")).unwrap()), 1500);
}

#[test]
fn samples_are_read_and_written_as_other_tools_keep_them() {
    let model = load("features\n Oven {abstract}\n  optional\n   Grill\n   Fan").unwrap().model;
    let read = |text: &str| suite::parse(Source::new("sample", text), &model);
    let whole = Suite::from_rows(3, [[1, 1, 1], [1, 0, 1]]);
    for text in [
        "1 2 3\n1 -2 3",
        "3 2 1 0\r\n\r\n1 -2 3 0\r\n",
        "1 1 1\n1 0 1",
        "Oven,Grill,Fan\ntrue,TRUE,true\ntrue,False,true",
        "Configuration;Oven;Grill;Fan\n0;1;1;1\n1;1;0;1",
        r#"{"best_solution": [[true, true, true], [true, false, true]], "lb": 2}"#,
    ] {
        assert_eq!(read(text).unwrap(), whole, "{text}");
    }
    let partial = Suite::from_rows(3, [[FREE, 1, 0]]);
    for text in ["2 -3", "Configuration;Oven;Grill;Fan\n0;0;+;-", r#"[{"Grill": true, "Fan": false}]"#] {
        assert_eq!(read(text).unwrap(), partial, "{text}");
    }
    assert_says(read("1 2 3\n1 -2 4"), &["2:6", "from 1 to 3"]);
    assert_says(read("Oven,Grill\n1,1"), &["lacks `Fan`"]);
    for (format, _) in Format::ALL.into_iter().filter(|(format, _)| format.is_for_samples()) {
        for rows in [&whole, &partial] {
            let mut text = Vec::new();
            suite::write(&mut text, &shown(&model, rows), format).unwrap();
            assert_eq!(&read(str::from_utf8(&text).unwrap()).unwrap(), rows, "{format:?}");
        }
        let other = load("A: x, y").unwrap().model;
        assert!(suite::write(&mut Vec::new(), &shown(&other, &Suite::product(&[2])), format).is_err());
    }
}
