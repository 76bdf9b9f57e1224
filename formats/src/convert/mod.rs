//! Writing a model in another format. Whatever is written is read back, so that nothing changes unnoticed.

pub(crate) mod clauses;
mod expressions;
mod writers;

use tway_algorithms::{Model, Parameter, Value};

pub use writers::toml_key;

use crate::features::{FeatureTree, uvl};
use crate::rules::arithmetic::Arithmetic;
use crate::source::quoted;
use crate::{LoadedModel, Source, files, parse_model};

/// A format in which a model can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// PICT's text format.
    Pict,
    /// The text format of ACTS.
    Acts,
    /// The XML format of ACTS.
    ActsXml,
    /// The language of CTWedge.
    CtWedge,
    /// CASA's two files, of sizes and of clauses. They have no names.
    Casa,
    /// DIMACS CNF, in which every parameter must have two values.
    Dimacs,
    /// The Universal Variability Language, in which every parameter must have two values too.
    Uvl,
    /// A comma-separated table, with a parameter in each column and no rules.
    Csv,
    /// The same table, separated by tabs.
    Tsv,
    /// The TOML format of tway itself.
    Toml,
    /// Parameters, and the rules as clauses. It is for other generators, and tway does not read it.
    Json,
}

use Target::{Acts, ActsXml, Casa, Csv, CtWedge, Dimacs, Json, Pict, Toml, Tsv, Uvl};

impl Target {
    /// Every format, with its name and its usual file ending, in the order of the variants.
    pub const ALL: [(Self, &str, &str); 11] = [
        (Pict, "pict", "pict"),
        (Acts, "acts", "acts"),
        (ActsXml, "acts-xml", "xml"),
        (CtWedge, "ctwedge", "ctw"),
        (Casa, "casa", "model"),
        (Dimacs, "dimacs", "cnf"),
        (Uvl, "uvl", "uvl"),
        (Csv, "csv", "csv"),
        (Tsv, "tsv", "tsv"),
        (Toml, "toml", "toml"),
        (Json, "json", "json"),
    ];

    fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }
}

/// A model written in another format.
pub struct Converted {
    /// The text of the model's file.
    pub text: String,
    /// The text of the file of constraints, which only CASA has.
    pub constraints: Option<String>,
    /// In words, what the new text lacks.
    pub left_out: Vec<String>,
    /// Whether what was left out changes the coverage goal, so that the new text asks for other tuples.
    pub changes_goal: bool,
}

/// The error for a model that has something which the target format cannot express.
#[derive(Debug, thiserror::Error)]
#[error("{target} cannot say {what}")]
pub struct Unsayable {
    target: &'static str,
    what: String,
}

/// Something that only some formats can say: its name, those formats, whether a model has it, and how to leave it out
/// if the valid rows are the same without it.
type Feature = (&'static str, &'static [Target], fn(&Model) -> bool, Option<fn(&mut Model)>);

fn values(model: &Model) -> impl Iterator<Item = &Value> {
    model.parameters.iter().flat_map(|parameter| &parameter.values)
}

fn change_values(model: &mut Model, change: fn(&mut Value)) {
    for value in model.parameters.iter_mut().flat_map(|parameter| &mut parameter.values) {
        change(value);
    }
}

const FEATURES: [Feature; 14] = [
    ("rules on ranges", &[], |model| model.rules.iter().any(|rule| rule.on_members.is_some()), None),
    (
        "expected results",
        &[],
        |model| !model.expectations.is_empty(),
        Some(|model| (model.expectations, model.outputs) = Default::default()),
    ),
    (
        "classes and absent values, except by their names",
        &[],
        |model| values(model).any(|value| value.class.is_some()),
        Some(|model| {
            change_values(model, |value| {
                if value.is_absent() {
                    value.name = "_absent".into();
                }
                value.class = None;
            })
        }),
    ),
    ("result columns", &[Pict], |model| model.results.is_some(), Some(|model| model.results = None)),
    (
        "weights",
        &[Pict],
        |model| values(model).any(|value| value.weight != 1),
        Some(|model| change_values(model, |value| value.weight = 1)),
    ),
    (
        "aliases",
        &[Pict],
        |model| values(model).any(|value| !value.aliases.is_empty()),
        Some(|model| change_values(model, |value| value.aliases.clear())),
    ),
    (
        "base choices",
        &[Acts, ActsXml],
        |model| values(model).any(|value| value.is_base),
        Some(|model| change_values(model, |value| value.is_base = false)),
    ),
    ("sub-models", &[Pict], |model| !model.sub_models.is_empty(), Some(|model| model.sub_models.clear())),
    ("relations", &[Acts, ActsXml, Toml], |model| !model.relations.is_empty(), Some(|model| model.relations.clear())),
    (
        "strengths of single parameters",
        &[Pict],
        |model| model.parameters.iter().any(|parameter| parameter.strength > Some(0)),
        Some(|model| {
            for parameter in &mut model.parameters {
                parameter.strength = None;
            }
        }),
    ),
    (
        "parameters that need no coverage",
        &[Dimacs, Uvl],
        |model| model.parameters.iter().any(|parameter| parameter.strength == Some(0)),
        Some(|model| {
            for parameter in &mut model.parameters {
                parameter.strength = parameter.strength.filter(|&strength| strength > 0);
            }
        }),
    ),
    ("strength", &[ActsXml, Casa, Json], |model| model.strength.is_some(), Some(|model| model.strength = None)),
    ("negative values", &[Pict, Acts, ActsXml, Csv, Tsv, Toml], |model| model.negative_cells().next().is_some(), None),
    ("rules", &[Pict, Acts, ActsXml, CtWedge, Casa, Dimacs, Uvl, Toml, Json], |model| !model.rules.is_empty(), None),
];

impl LoadedModel {
    /// Writes the model in another format, like [`convert`]. A TOML model or a decision table is written to TOML as its
    /// own source text, which keeps all that it means.
    pub fn convert(&self, target: Target, is_lossy: bool) -> Result<Converted, Unsayable> {
        let text = match target {
            Toml if files::is_toml_model(&self.source) => self.source.text.clone(),
            Toml if !self.design.table.is_empty() => {
                format!("[decision]\ntable = {}\n", toml::Value::from(self.source.text.as_str()))
            }
            _ => return convert_with_tree(&self.model, self.design.feature_tree.as_ref(), target, is_lossy),
        };
        let left_out = Vec::from_iter(
            (self.files.len() > 1).then(|| "the tables that it names, which stay in their files".into()),
        );
        Ok(Converted { text, constraints: None, left_out, changes_goal: false })
    }
}

/// Other programs read these formats too, so rules are written with only the tests that they all have.
pub(crate) fn without_sums(model: &Model) -> Result<Model, String> {
    let mut model = model.clone();
    let domains = model.domains();
    let mut arithmetic = Arithmetic::new(false);
    for rule in &mut model.rules {
        for condition in rule.premise.iter_mut().chain([&mut rule.condition]) {
            *condition = arithmetic.spelt_out(condition, &domains).map_err(|_| "these sums in few enough tests")?;
        }
    }
    Ok(model)
}

/// Writes a model in another format. Fails if the format cannot express all of the model, unless `is_lossy` allows
/// leaving out what the valid rows do not depend on.
pub fn convert(model: &Model, target: Target, is_lossy: bool) -> Result<Converted, Unsayable> {
    convert_with_tree(model, None, target, is_lossy)
}

fn convert_with_tree(
    model: &Model,
    tree: Option<&FeatureTree>,
    target: Target,
    is_lossy: bool,
) -> Result<Converted, Unsayable> {
    let refuse = |what: String| Unsayable { target: target.name(), what };
    let lacking: Vec<&Feature> =
        FEATURES.iter().filter(|(_, formats, has, _)| !formats.contains(&target) && has(model)).collect();
    let refused: Vec<&str> =
        lacking.iter().filter(|feature| !is_lossy || feature.3.is_none()).map(|feature| feature.0).collect();
    if !refused.is_empty() {
        let can_drop = lacking.iter().all(|feature| feature.3.is_some());
        let help = if can_drop { "\nhelp: add --lossy to leave them out; the valid rows stay the same" } else { "" };
        return Err(refuse(format!("this model's {}{help}", refused.join(", "))));
    }
    let goal = |model: &Model| {
        let strengths: Vec<_> = model.parameters.iter().map(|parameter| parameter.strength).collect();
        (model.sub_models.len(), model.relations.len(), strengths)
    };
    let before = goal(model);
    let mut model = model.clone();
    for leave_out in lacking.iter().filter_map(|feature| feature.3) {
        leave_out(&mut model);
    }
    // DIMACS marks them in a comment, which a reader heeds only on request.
    let has_marks = target == Dimacs && model.parameters.iter().any(|parameter| parameter.strength == Some(0));
    let changes_goal = goal(&model) != before || has_marks;
    let mut left_out: Vec<String> = lacking.iter().map(|feature| feature.0.into()).collect();
    left_out.extend(
        has_marks.then(|| "parameters that need no coverage, unless it is read with --features concrete".into()),
    );
    let inputs = model.parameters.len();
    // UVL states the tree itself, in place of the rules that it gives.
    if let Some(tree) = tree.filter(|_| target == Uvl) {
        model.rules.drain(..=tree.groups.len());
    }
    let model = &without_sums(model.as_written()).map_err(refuse)?;

    let (text, constraints) = match target {
        Pict => writers::pict(model).map(|text| (text, None)),
        Acts => writers::acts(model).map(|text| (text, None)),
        ActsXml => writers::acts_xml(model).map(|text| (text, None)),
        CtWedge => writers::ctwedge(model).map(|text| (text, None)),
        Casa => clauses::casa(model).map(|(text, constraints)| (text, Some(constraints))),
        Dimacs => clauses::dimacs(model).map(|text| (text, None)),
        Uvl => uvl::write::uvl(model, tree).map(|text| (text, None)),
        Csv => writers::table(model, b',').map(|text| (text, None)),
        Tsv => writers::table(model, b'\t').map(|text| (text, None)),
        Toml => writers::toml(model).map(|text| (text, None)),
        Json => clauses::json(model, model.strength_or_default(None)).map(|text| (text + "\n", None)),
    }
    .map_err(refuse)?;
    if target == Json {
        return Ok(Converted { text, constraints, left_out, changes_goal });
    }

    let read = parse_model(Source::new(format!("converted.{}", Target::ALL[target as usize].2), &text));
    let read = read.map_err(|error| refuse(format!("all of this model, for it would not read back: {error}")))?;
    if target == Pict && read.model.parameters.len() < inputs {
        return Err(refuse("a name that starts with `$`, which would make that parameter a result".into()));
    }
    let added_roots = usize::from(target == Uvl && tree.is_none());
    let read = &read.model.as_written().parameters[added_roots..];
    let sorted = |parameter: &Parameter| {
        // Rules are written as lists of values, so they no longer need a declared order.
        let strength = parameter.strength.filter(|_| !has_marks);
        let mut sorted = Parameter { is_ordered: false, strength, ..parameter.clone() };
        sorted.values.sort_by(|a, b| (&a.name, a.is_negative).cmp(&(&b.name, b.is_negative)));
        sorted
    };
    let changed = (0..model.parameters.len())
        .find(|&column| read.get(column).map(sorted) != Some(sorted(&model.parameters[column])));
    match (changed, target) {
        (None, _) => {}
        (_, Casa) => left_out.push("names, for which it has numbers in the same order".into()),
        (_, Dimacs | Uvl) => left_out.extend(renamings(model, target)),
        (Some(column), _) => {
            return Err(refuse(format!("the name, values or strength of {}", quoted(&model.parameters[column].name))));
        }
    }
    Ok(Converted { text, constraints, left_out, changes_goal })
}

/// What a format of features does to a model's names.
fn renamings(model: &Model, target: Target) -> impl Iterator<Item = String> {
    let has_spaces = model.parameters.iter().any(|parameter| parameter.name.contains(char::is_whitespace));
    let changes = [
        (
            !model.parameters.iter().all(Parameter::is_feature),
            "the names of values: 0 is the one that means \"off\", or else the first",
        ),
        (has_spaces && target == Dimacs, "the spaces in names, for which it has `_`"),
    ];
    changes.into_iter().filter(|&(is_made, _)| is_made).map(|(_, what)| what.into())
}
