//! Every format, written and read back.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::Index;
use tway_algorithms::constraints::Constraints;
use tway_algorithms::coverage::Checker;
use tway_algorithms::{Condition, FREE, Group, Model, Parameter, Rule, SubModel, Suite, Value};
use tway_datasets::Locator;
use tway_formats::convert::{Target, convert};
use tway_formats::output::write_file;
use tway_formats::suite::{self, Format};

use crate::read_suite;
use crate::{load, seeded};

const TAME: [&[&str]; 6] =
    [&["true", "false"], &["0", "1"], &["red", "Green", "x_1"], &["-2", "1", "4"], &["1.5", "New York"], &["only"]];
const WILD: [&[&str]; 6] = [
    &["007", "7", "=A1"],
    &["a", "A"],
    &["say \"hi\"", "C:\\w]"],
    &["<&>", "a, b"],
    &["", "x;y", "*"],
    &["p0", "not", "é (2)"],
];

fn condition(domains: Vec<usize>) -> impl Strategy<Value = Condition> {
    let leaf = (0..domains.len(), 0..8u16).prop_map(move |(column, mask)| Condition::In {
        column,
        values: (0..domains[column] as u16).filter(|value| mask >> value & 1 == 1).collect(),
    });
    leaf.prop_recursive(3, 10, 3, |inner| {
        let parts = || prop::collection::vec(inner.clone(), 0..4);
        prop_oneof![
            inner.clone().prop_map(|part| !part),
            parts().prop_map(Condition::All),
            parts().prop_map(Condition::Any)
        ]
    })
}

/// Models whose lists of values come from `lists`, with rules, and each further feature in some.
fn model(lists: Vec<&'static [&'static str]>) -> impl Strategy<Value = Model> {
    prop::collection::vec(prop::sample::select(lists), 2..5).prop_flat_map(|lists| {
        let parameter = |(column, names): (usize, &&[&str])| {
            Parameter::new(format!("p{column}"), names.iter().map(|&name| Value::named(name.into())).collect())
        };
        let model = Model::new(lists.iter().enumerate().map(parameter).collect());
        let rules = prop::collection::vec((condition(model.domains()), condition(model.domains())), 0..4);
        (rules, 0..14usize).prop_map(move |(rules, feature)| {
            let rule = |(premise, then): (Condition, Condition)| Rule {
                premise: Some(premise.clone()),
                ..Condition::Any(vec![!premise, then]).into()
            };
            let mut model = Model { rules: rules.into_iter().map(rule).collect(), ..model.clone() };
            let first = &mut model.parameters[0];
            match feature {
                0 => first.values[0].weight = 3,
                1 => first.values[0].aliases = vec!["also".into()],
                2 => first.values[0].is_base = true,
                3 => first.strength = Some(1),
                4 => model.sub_models.push(SubModel { columns: vec![0, 1], strength: Some(1) }),
                5 => model.relations.push(Group::all(2, 2)),
                6 | 7 => model.parameters.iter_mut().for_each(|one| one.values[0].is_negative = one.values.len() > 1),
                _ => {}
            }
            model
        })
    })
}

/// Each valid row, in numbers or in names.
fn valid_rows(model: &Model, is_named: bool) -> BTreeSet<Vec<String>> {
    let mut rows = vec![Vec::new()];
    for size in model.domains() {
        rows = rows.iter().flat_map(|row| (0..size as u16).map(move |value| [&row[..], &[value]].concat())).collect();
    }
    let unruled = Constraints::compile(&Model::from_domains(&model.domains())).unwrap();
    let valid = Checker::new(model, &unruled).valid_rows(&Suite::from_rows(model.parameters.len(), rows)).0;
    let name = |(&value, parameter): (&u16, &Parameter)| {
        if is_named { parameter.values[usize::from(value)].name.clone() } else { value.to_string() }
    };
    valid.rows().map(|row| row.iter().zip(&model.parameters).map(name).collect()).collect()
}

/// `Ok(false)` if the model is refused.
/// The JSON model is only for other generators.
fn readable() -> impl Iterator<Item = (Target, &'static str, &'static str)> {
    Target::ALL.into_iter().filter(|&(target, ..)| target != Target::Json)
}

fn round_trip(model: &Model, (target, _, ending): (Target, &str, &str)) -> Result<bool, TestCaseError> {
    let Ok(converted) = convert(model, target, false) else { return Ok(false) };
    let (folder, name) = (tempfile::tempdir().unwrap(), format!("m.{ending}"));
    std::fs::write(folder.path().join(&name), &converted.text).unwrap();
    converted.constraints.iter().for_each(|text| std::fs::write(folder.path().join("m.constraints"), text).unwrap());
    let read = Locator { base: folder.path().into(), ..Locator::default() }.load(&name).unwrap().model;
    match target {
        Target::Dimacs | Target::Uvl => {
            prop_assert_eq!(valid_rows(&read, false).len(), valid_rows(model, false).len());
            return Ok(true);
        }
        _ => prop_assert_eq!(
            valid_rows(&read, target != Target::Casa),
            valid_rows(model, target != Target::Casa),
            "{}",
            converted.text
        ),
    }
    prop_assert_eq!(
        (&read.sub_models, &read.relations, read.special_goal()),
        (&model.sub_models, &model.relations, model.special_goal())
    );
    Ok(true)
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_model_keeps_its_valid_rows_in_every_format_that_has_its_features(model in model(TAME.into())) {
        for target in readable() {
            let Ok(lossy) = convert(&model, target.0, true) else {
                let is_narrow = matches!(target.0, Target::Csv | Target::Tsv) && !model.rules.is_empty() || matches!(target.0, Target::Dimacs | Target::Uvl) && model.domains().iter().any(|&size| size != 2);
                prop_assert!(is_narrow || model.negative_cells().next().is_some() && !matches!(target.0, Target::Pict | Target::Acts | Target::ActsXml), "{:?}", target);
                continue;
            };
            prop_assert_eq!(round_trip(&model, target)?, lossy.left_out.iter().all(|what| what.contains("names")));
        }
    }

    #[test]
    fn awkward_names_are_kept_or_refused_and_never_changed(model in model([TAME, WILD].concat())) {
        readable().try_for_each(|target| round_trip(&model, target).map(drop))?;
    }

    #[test]
    fn a_suite_survives_every_format(model in model([TAME, WILD].concat()), cells in prop::collection::vec(any::<Index>(), 12..40)) {
        let (columns, folder) = (model.parameters.len(), tempfile::tempdir().unwrap());
        let cell = |(index, parameter): (&Index, &Parameter)| {
            let has_free = parameter.values.iter().all(|value| value.name != "*");
            Some(index.index(parameter.values.len() + usize::from(has_free))).filter(|&value| value < parameter.values.len()).map_or(FREE, |value| value as u16)
        };
        let written = Suite::from_rows(columns, cells.chunks_exact(columns).map(|row| row.iter().zip(&model.parameters).map(cell).collect::<Vec<_>>()));
        let path = folder.path().join("suite");
        for format in Format::ALL.into_iter().filter(|(format, _)| !format.is_for_samples()).map(|(format, _)| Some(format)).chain([None]) {
            write_file(&path, |out| match format {
                Some(format) => suite::write(out, &crate::shown(&model, &written), format),
                None => suite::write_as_pict_json(out, &crate::shown(&model, &written)),
            }).unwrap();
            prop_assert_eq!(&read_suite(&path, &model), &written, "{:?}", format);
        }
    }
}

#[test]
fn a_refusal_names_what_the_format_cannot_say() {
    let model = load("Font size: 1 (2), 2, 3\nB: x|y, z\n$R: a, b\nIF [B] = \"z\" THEN [$R] = \"a\";").unwrap().model;
    let refusal = |target, is_lossy| convert(&model, target, is_lossy).map(drop).unwrap_err().to_string();
    assert!(refusal(Target::Acts, false).starts_with("acts cannot say this model's result columns, weights, aliases"));
    let table = tway_formats::parse_model(tway_formats::Source::new("m.csv", "Item,$ Amount\na,1")).unwrap().model;
    assert!(convert(&table, Target::Pict, true).is_err());
    assert!(convert(&load("A: p\" || A = \"q, p, q").unwrap().model, Target::Acts, true).is_err());
    assert!(refusal(Target::CtWedge, true).contains("the name `Font size`"));
    assert!(refusal(Target::Dimacs, true).contains("`Font size`, which has 3 value(s)"));
    assert!(convert(&model, Target::Pict, false).unwrap().text.ends_with("IF [B] = \"z\" THEN [$R] = \"a\";\n"));
}
