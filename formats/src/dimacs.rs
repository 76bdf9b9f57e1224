//! DIMACS CNF, with names from `c 12 NAME` comments.

use std::collections::{HashMap, HashSet};

use tway_algorithms::{Cell, Condition, Model, Parameter, Rule};

use crate::shape::{Budget, whole_number};
use crate::source::quoted;
use crate::{Diagnostic, Error, Features, LoadedModel, Reading, Source};

const WRONG_HEADER: &str = "if it is the header that is wrong, give --ignore-clause-count";

/// The counts of variables and clauses, if the line has the form of a header.
pub(crate) fn header(line: &str) -> Option<impl Iterator<Item = &str>> {
    let mut words = line.split_whitespace();
    (words.next()?.eq_ignore_ascii_case("p") && words.next()?.eq_ignore_ascii_case("cnf")).then_some(words)
}

/// The variables that a comment lists as those that matter, as in `c ind 1 2 0` or the model counting competition's
/// `c p show 1 2 0`.
fn independent_support(comment: &str) -> Option<Vec<usize>> {
    let mut words = comment.split_whitespace();
    let first = words.next()?;
    let is_list = first == "ind" || first == "p" && words.next() == Some("show");
    is_list.then(|| words.map(whole_number).collect()).flatten()
}

/// A variable is auxiliary if `$` follows its number in its comment, or if the file lists an independent support without it.
pub(crate) fn parse(source: Source, reading: Reading) -> Result<LoadedModel, Error> {
    let (model, doubt) = read(&source, reading)?;
    let warnings = source.warnings(doubt.as_slice());
    Ok(LoadedModel { warnings, ..LoadedModel::of_product_line(model, source)? })
}

fn read(source: &Source, reading: Reading) -> Result<(Model, Option<Diagnostic>), Error> {
    let fail = |part: &str, message: String| source.error(Diagnostic::new(source.span_of(part), message));
    let cut_short = |message: String| source.error(Diagnostic::new(source.end(), message).help("it may be cut short"));
    let mut names = HashMap::new();
    let mut support: Option<HashSet<usize>> = None;
    let mut declared = None;
    let mut rules = Vec::new();
    let mut parts = Vec::new();
    let mut start = None;
    // The SATLIB benchmarks end with a line that holds `%`.
    for line in source.text.lines().map(str::trim).filter(|line| !line.is_empty()).take_while(|&line| line != "%") {
        if let Some(comment) = line.strip_prefix(['c', 'C']) {
            let mut words = comment.split_whitespace();
            let word = words.next().unwrap_or_default();
            if let Some((number, name)) = whole_number(word.trim_end_matches('$')).zip(words.next()) {
                names.insert(number, (name, word.ends_with('$')));
            }
            if let Some(variables) = independent_support(comment) {
                support.get_or_insert_default().extend(variables);
            }
            continue;
        }
        let Some((variables, clauses, _)) = declared else {
            let counts: Option<Vec<usize>> = header(line).and_then(|words| words.map(whole_number).collect());
            let Some(&[variables @ (1..), clauses]) = counts.as_deref() else {
                return Err(fail(
                    line,
                    "expected the header `p cnf VARIABLES CLAUSES`, with at least one variable".into(),
                ));
            };
            Budget::default().spend(2, variables).map_err(|message| fail(line, message))?;
            declared = Some((variables, clauses, line));
            continue;
        };
        for word in line.split_whitespace() {
            let span = source.span_of(word);
            let first = *start.get_or_insert(span.start);
            if rules.len() == clauses && !reading.ignores_clause_count {
                let message = format!("the file goes on after the {clauses} clauses that it declares");
                return Err(source.error(Diagnostic::new(span, message).help(WRONG_HEADER)));
            }
            match word.parse::<i64>().map(|literal| (literal.unsigned_abs() as usize, literal > 0)) {
                Ok((0, _)) => {
                    rules.push(Rule { span: first..span.end, ..Condition::Any(std::mem::take(&mut parts)).into() });
                    start = None;
                }
                Ok((variable, positive)) if variable <= variables => {
                    parts.push(Condition::is(Cell { column: variable - 1, value: positive.into() }));
                }
                _ => {
                    return Err(fail(
                        word,
                        format!("expected a variable from 1 to {variables}, found {}", quoted(word)),
                    ));
                }
            }
        }
    }
    let (variables, clauses, header) =
        declared.ok_or_else(|| cut_short("the file ends before its `p cnf` header".into()))?;
    if start.is_some() {
        return Err(cut_short(format!(
            "the file ends after {} of its {clauses} clauses, within the next",
            rules.len()
        )));
    }
    if rules.len() < clauses && !reading.ignores_clause_count {
        let message = format!("the file ends after {} of its {clauses} clauses", rules.len());
        return Err(
            source.error(Diagnostic::new(source.end(), message).help(format!("it may be cut short; {WRONG_HEADER}")))
        );
    }
    let message = format!("the header declares {clauses} clauses, and the file has {}", rules.len());
    let doubt = (rules.len() != clauses).then(|| Diagnostic::new(source.span_of(header), message));
    let covers_auxiliary = matches!(reading.features, None | Some(Features::All));
    let mut taken = HashSet::new();
    let parameter = |variable: usize| {
        let mut name = names.get(&variable).map_or_else(|| format!("x{variable}"), |&(name, _)| name.to_owned());
        while !taken.insert(name.clone()) {
            name += &format!("#{variable}");
        }
        let is_marked = names.get(&variable).is_some_and(|&(_, is_marked)| is_marked);
        let is_auxiliary = is_marked || support.as_ref().is_some_and(|support| !support.contains(&variable));
        let is_left_out = is_auxiliary && !covers_auxiliary;
        Parameter { strength: is_left_out.then_some(0), ..Parameter::numbered(name, 2) }
    };
    Ok((Model { rules, ..Model::new((1..=variables).map(parameter).collect()) }, doubt))
}
