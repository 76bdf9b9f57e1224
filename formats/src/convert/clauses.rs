//! Rules as clauses over the model's own values, for CASA and DIMACS. Neither may have helper variables, which would be
//! parameters too. So each rule is split on one test after another, and each way of failing it is a clause.

use std::collections::BTreeMap;
use std::fmt::Write;

use tway_algorithms::{Condition, Model, Roles};

use crate::source::quoted;

/// The tests that splitting may look at.
const MAX_STEPS: usize = 100_000_000;

/// For some columns, the values that they may have. A clause forbids the rows that fit one.
pub(crate) type Region = BTreeMap<usize, Vec<u16>>;

struct Splitter<'a> {
    model: &'a Model,
    forbidden: Vec<Region>,
    steps: usize,
}

impl Splitter<'_> {
    /// What a condition forbids, if it is a clause of tests on distinct parameters of two values.
    fn as_clause(&self, condition: &Condition) -> Option<Region> {
        let Condition::Any(tests) = condition else { return None };
        let mut forbidden = Region::new();
        for test in tests {
            let (inner, is_negated) = if let Condition::Not(inner) = test { (&**inner, true) } else { (test, false) };
            let Condition::In { column, values } = inner else { return None };
            let (&[value], 2) = (&values[..], self.model.parameters[*column].values.len()) else { return None };
            forbidden.insert(*column, vec![if is_negated { value } else { 1 - value }]);
        }
        (forbidden.len() == tests.len()).then_some(forbidden)
    }

    fn split(&mut self, condition: &Condition, region: &mut Region) -> Result<(), String> {
        // A feature model's groups are very many short clauses, which need no splitting and so no limit.
        if let Some(forbidden) = self.as_clause(condition).filter(|_| region.is_empty()) {
            self.forbidden.push(forbidden);
            return Ok(());
        }
        self.steps += 100 + condition.tests() + region.values().map(Vec::len).sum::<usize>();
        if self.steps > MAX_STEPS {
            return Err("these rules in few enough clauses".into());
        }
        let decided = |column: usize, values: &[u16]| {
            let size = self.model.parameters[column].values.len();
            let (inside, size) = region.get(&column).map_or((values.len(), size), |left| {
                (left.iter().filter(|value| values.binary_search(value).is_ok()).count(), left.len())
            });
            if inside == 0 || inside == size {
                Condition::constant(inside > 0)
            } else {
                Condition::In { column, values: values.into() }
            }
        };
        let condition = condition.mapped(&decided);
        let mut first = None;
        if let Condition::All(parts) = &condition {
            return parts.iter().try_for_each(|part| self.split(part, region));
        }
        condition.for_each_test(&mut |column, values| _ = first.get_or_insert((column, values)));
        let Some((column, values)) = first else {
            self.forbidden.push(region.clone());
            return Ok(());
        };
        let before = region.remove(&column);
        let left = before.clone().unwrap_or_else(|| (0..self.model.parameters[column].values.len() as u16).collect());
        let (inside, outside) = left.into_iter().partition(|value| values.binary_search(value).is_ok());
        for side in [inside, outside] {
            region.insert(column, side);
            stacker::maybe_grow(256 << 10, 4 << 20, || self.split(&condition, region))?;
        }
        region.remove(&column);
        region.extend(before.map(|values| (column, values)));
        Ok(())
    }
}

pub(crate) fn forbidden(model: &Model) -> Result<Vec<Region>, String> {
    let mut splitter = Splitter { model, forbidden: Vec::new(), steps: 0 };
    for rule in &model.rules {
        splitter.split(&rule.condition, &mut Region::new())?;
    }
    Ok(splitter.forbidden)
}

/// The model's file, at strength 2, and that of its constraints.
pub(super) fn casa(model: &Model) -> Result<(String, String), String> {
    let domains = model.domains();
    let regions = forbidden(model)?;
    let firsts: Vec<usize> = domains.iter().scan(0, |next, size| Some(std::mem::replace(next, *next + size))).collect();
    let mut constraints = format!("{}\n", regions.len());
    for region in regions {
        let mut literals = Vec::new();
        for (column, values) in region {
            let literal = |sign: char, value: u16| format!("{sign} {}", firsts[column] + usize::from(value));
            match values[..] {
                [value] => literals.push(literal('-', value)),
                _ => literals.extend(
                    (0..domains[column] as u16)
                        .filter(|value| values.binary_search(value).is_err())
                        .map(|value| literal('+', value)),
                ),
            }
        }
        _ = writeln!(constraints, "{}\n{}", literals.len(), literals.join(" "));
    }
    Ok((casa_sizes(model, model.strength_or_default(None)), constraints))
}

pub(crate) fn casa_sizes(model: &Model, strength: usize) -> String {
    let sizes: Vec<String> = model.domains().iter().map(usize::to_string).collect();
    format!("{strength}\n{}\n{}\n", sizes.len(), sizes.join(" "))
}

pub(super) fn dimacs(model: &Model) -> Result<String, String> {
    let mut text = String::new();
    for (variable, parameter) in (1..).zip(&model.parameters) {
        let name = &parameter.name;
        let mark = if parameter.strength == Some(0) { "$" } else { "" };
        match parameter.values.len() {
            2 if !name.is_empty() => {
                _ = writeln!(text, "c {variable}{mark} {}", name.replace(char::is_whitespace, "_"))
            }
            2 => return Err("a parameter without a name".into()),
            size => return Err(format!("{}, which has {size} value(s) and not two", quoted(name))),
        }
    }
    let regions = forbidden(model)?;
    let off: Vec<u16> = model.parameters.iter().map(|parameter| Roles::of(parameter).off).collect();
    _ = writeln!(text, "p cnf {} {}", model.parameters.len(), regions.len());
    for region in regions {
        for (&column, values) in &region {
            _ = write!(text, "{}{} ", if values[0] == off[column] { "" } else { "-" }, column + 1);
        }
        text += "0\n";
    }
    Ok(text)
}

/// The parameters, and the rules as clauses.
pub(crate) fn json(model: &Model, strength: usize) -> Result<String, String> {
    let parameter = |parameter: &tway_algorithms::Parameter| serde_json::json!({ "name": parameter.name, "values": parameter.values.iter().map(|value| &value.name).collect::<Vec<_>>() });
    let literal = |(column, forbidden): (usize, Vec<u16>)| {
        let values = 0..model.parameters[column].values.len() as u16;
        let allowed: Vec<u16> = values.filter(|value| forbidden.binary_search(value).is_err()).collect();
        serde_json::json!({ "parameter": column, "values": allowed })
    };
    let clauses: Vec<Vec<_>> =
        forbidden(model)?.into_iter().map(|region| region.into_iter().map(literal).collect()).collect();
    let parameters: Vec<_> = model.parameters.iter().map(parameter).collect();
    Ok(serde_json::json!({ "strength": strength, "parameters": parameters, "clauses": clauses }).to_string())
}
