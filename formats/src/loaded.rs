//! A model with the text that it was read from, so that messages can quote its rules.

use std::path::PathBuf;

use tway_algorithms::constraints::Constraints;
use tway_algorithms::limits::Limit;
use tway_algorithms::{Error as AlgorithmError, Model, Rule};

use crate::specification::Design;
use crate::subject::Subject;
use crate::words::{counted, excerpt};
use crate::{Diagnostic, Error, Repeat, Source};

const MAX_QUOTED: usize = 8;
const ONE_NEGATIVE: &str = "a row has at most one negative value";

/// A model, with the text that it was read from and all else that reading it has found.
#[derive(Debug)]
pub struct LoadedModel {
    /// The parameters and rules.
    pub model: Model,
    /// The text that the rules' spans point into.
    pub source: Source,
    /// What a public data set holds besides the model.
    pub subject: Option<Subject>,
    /// Doubts about the text, each ready to print.
    pub warnings: Vec<String>,
    /// What a TOML model, a decision table or a feature model says besides. It is empty for other formats.
    pub design: Design,
    /// The names that a parameter's list had more than once.
    pub repeats: Vec<Repeat>,
    /// Every file that it was read from.
    pub files: Vec<PathBuf>,
}

impl LoadedModel {
    /// Pairs a model with its text, with no warnings and nothing else.
    pub fn new(model: Model, source: Source) -> Self {
        Self {
            model,
            source,
            subject: None,
            warnings: Vec::new(),
            design: Design::default(),
            repeats: Vec::new(),
            files: Vec::new(),
        }
    }

    /// Like [`Self::new`], for a model whose parameters are features. Fails if none of them needs coverage.
    pub(crate) fn of_product_line(model: Model, source: Source) -> Result<Self, Error> {
        if model.parameters.iter().all(|parameter| parameter.strength == Some(0)) {
            let message = "no feature is concrete, so none needs coverage\nhelp: give --features all".into();
            return Err(Error::Unusable { path: source.name, message });
        }
        let design = Design { is_product_line: true, is_exact: true, ..Design::default() };
        Ok(Self { design, ..Self::new(model, source) })
    }

    /// Records a further file that it was read from.
    pub fn read_from(mut self, path: PathBuf) -> Self {
        self.files.push(path);
        self
    }

    /// Compiles the rules. If they conflict, the error quotes a minimal set that does.
    pub fn compile(&self) -> Result<Constraints, Error> {
        // Writing a suite needs the model with its result columns, and must not be the first to find that too hard.
        if let Some(results) = &self.model.results {
            self.compile_one(&results.whole)?;
        }
        self.compile_one(&self.model)
    }

    /// The error, with the rules that the solver was stuck on if that is its cause.
    pub fn with_hard_rules(&self, error: &AlgorithmError) -> Error {
        with_hard_rules(&self.source, &self.model, error)
    }

    fn compile_one(&self, model: &Model) -> Result<Constraints, Error> {
        Limit::current().run(|| Constraints::compile(model)).flatten().map_err(|error| {
            let written = self.model.as_written();
            let AlgorithmError::Unsatisfiable { rules } = &error else {
                return with_hard_rules(&self.source, model, &error);
            };
            let diagnostic = |(index, &rule): (usize, &usize)| {
                let Some(span) = written.rules.get(rule).map(|rule| rule.span.clone()) else {
                    return Diagnostic::new(0..0, format!("the last of them is unwritten: {ONE_NEGATIVE}"));
                };
                match (index, rules.len()) {
                    (0, 1) => Diagnostic::new(span, "no row satisfies this rule").help("mend it or remove it"),
                    (0, count) => Diagnostic::new(span, format!("no row satisfies these {count} rules together"))
                        .help("without any one of them, the others can be met"),
                    (_, count) => Diagnostic::new(span, format!("rule {} of the {count} in conflict", index + 1)),
                }
            };
            self.source.errors(rules.iter().enumerate().map(diagnostic).collect())
        })
    }

    /// Quotes one of the conditions of the model as it was written. Returns its line number and its text, joined into
    /// one line. The rule that a row has at most one negative value has no line.
    pub fn quote_rule(&self, rule: usize) -> (Option<usize>, String) {
        let Some(span) = self.model.as_written().rules.get(rule).map(|rule| rule.span.clone()) else {
            return (None, ONE_NEGATIVE.into());
        };
        (Some(self.source.line_of(span.start)), self.source.text[span].split_whitespace().collect::<Vec<_>>().join(" "))
    }
}

/// Quotes the first few rules that test several of an error's hard columns, or their only one.
pub(crate) fn with_hard_rules(source: &Source, model: &Model, error: &AlgorithmError) -> Error {
    let is_involved = |rule: &&Rule| {
        let columns = rule.condition.columns();
        let hard = columns.iter().filter(|column| error.hard_columns().binary_search(column).is_ok()).count();
        !rule.span.is_empty() && hard > 0 && hard >= columns.len().min(2)
    };
    let rules: Vec<&Rule> =
        model.rules.iter().filter(|_| !error.hard_columns().is_empty()).filter(is_involved).collect();
    let mut message = error.to_string();
    if !rules.is_empty() {
        let names = error.hard_columns().iter().filter_map(|&column| Some(model.parameters.get(column)?.name.as_str()));
        let names = excerpt(&Vec::from_iter(names).join(", "));
        message += &format!("\nthe hard question is about {names}, and involves {}:", counted(rules.len(), "rule"));
        for rule in rules.iter().take(MAX_QUOTED) {
            let text = Vec::from_iter(source.text[rule.span.clone()].split_whitespace()).join(" ");
            message += &format!("\n  line {}: {}", source.line_of(rule.span.start), excerpt(&text));
        }
        if rules.len() > MAX_QUOTED {
            message += &format!("\n  and others, as far as line {}", source.line_of(rules[rules.len() - 1].span.start));
        }
    }
    Error::Unusable { path: source.name.clone(), message }
}
