//! Decision tables, with their rules across or down. Each rule's cells become a condition in the rule language.

use std::collections::HashMap;

use tway_algorithms::{Condition, Parameter, Value};

use super::grid::{self, Entry, Grid};
use super::values::{decimals, span};
use crate::names::{Names, number};
use crate::pict::{self, Syntax};
use crate::source::quoted;
use crate::{Diagnostic, Source};

const MAX_RULES: usize = 5_000;
const CONDITIONS: [&str; 2] = ["conditions", "condition"];
const ACTIONS: [&str; 2] = ["actions", "action"];
const RULE_NAMES: [&str; 6] = ["", "rule", "rules", "id", "name", "case"];
const YES_NO: [[&str; 2]; 4] = [["Y", "N"], ["Yes", "No"], ["T", "F"], ["True", "False"]];

/// A condition or an action, with its cell in each rule.
pub(super) struct Line {
    pub name: Entry,
    pub cells: Vec<Entry>,
}

pub(super) struct Table {
    pub source: Source,
    pub names: Vec<String>,
    /// For each rule, or empty.
    pub requirements: Vec<String>,
    pub conditions: Vec<Line>,
    pub actions: Vec<Line>,
}

fn is_among(entry: &Entry, words: &[&str]) -> bool {
    words.contains(&&*entry.word())
}

fn after<'a>(entry: &'a Entry, keyword: &str) -> Option<&'a str> {
    entry.text.split_once([' ', ':']).filter(|parts| parts.0.eq_ignore_ascii_case(keyword)).map(|parts| parts.1.trim())
}

/// Whether these first cells of lines say which are conditions and which are actions.
fn are_marked(labels: &[&Entry]) -> bool {
    let has = |test: &dyn Fn(&Entry) -> bool| labels.iter().any(|label| test(label));
    has(&|label| is_among(label, &CONDITIONS)) && has(&|label| is_among(label, &ACTIONS))
        || has(&|label| after(label, "if").is_some()) && has(&|label| after(label, "then").is_some())
}

/// With a condition or an action a line, and without titles. `None` if nothing says which are the actions.
fn upright(grid: Grid, actions: &[&str]) -> Option<Grid> {
    let says = |labels: &[&Entry]| {
        are_marked(labels)
            || labels.iter().any(|label| actions.iter().any(|name| name.eq_ignore_ascii_case(&label.text)))
    };
    let is_title = |row: &Vec<Entry>| {
        row.iter().filter(|entry| !entry.text.is_empty()).count() == 1 && !is_among(&row[0], &CONDITIONS)
            || row[0].text.ends_with(':') && !is_among(&row[0], &CONDITIONS)
    };
    let header = grid.iter().take(50).position(|row| {
        says(&row.iter().collect::<Vec<_>>()) && row.iter().filter(|entry| !entry.text.is_empty()).count() > 1
    });
    match says(&grid.iter().map(|row| &row[0]).collect::<Vec<_>>()) {
        true => Some(grid.into_iter().skip_while(is_title).collect()),
        false => Some(grid::transposed(&grid[header?..])),
    }
}

/// A table with columns named `Condition` and `Action` could well be a list of values, so only plurals mark a file.
pub(crate) fn is_meant(source: &Source) -> bool {
    let is_mark = |line: &Vec<Entry>| line[0].word() == "actions" || after(&line[0], "then").is_some();
    upright(grid::of(source, 500), &[]).is_some_and(|lines| lines.iter().any(is_mark))
}

impl Table {
    pub fn read(source: Source, actions: &[&str]) -> Result<Self, crate::Error> {
        let mut table =
            Self { source, names: Vec::new(), requirements: Vec::new(), conditions: Vec::new(), actions: Vec::new() };
        match table.fill(actions) {
            Ok(()) => Ok(table),
            Err(diagnostic) => Err(table.source.error(diagnostic)),
        }
    }

    fn fill(&mut self, actions: &[&str]) -> Result<(), Diagnostic> {
        let help = "head the two parts `Conditions` and `Actions`, or start their names with `IF` and `THEN`, or list `actions` in a TOML model";
        let unmarked = || Diagnostic::new(0..0, "the table needs conditions, actions and at least one rule").help(help);
        let lines = upright(grid::of(&self.source, MAX_RULES + 100), actions).ok_or_else(unmarked)?;
        // The two headings may have a column of their own, beside the names.
        let is_heading = |entry: &Entry| is_among(entry, &CONDITIONS) || is_among(entry, &ACTIONS);
        let stub = usize::from(lines.iter().all(|line| is_heading(&line[0]) || line[0].text.is_empty()));
        let mut is_action = false;
        for line in lines.iter().filter(|line| line.len() > stub + 1) {
            let (mut name, cells) = (line[stub].clone(), line[stub + 1..].to_vec());
            is_action |= is_among(&line[0], &ACTIONS) && actions.is_empty();
            let texts = || cells.iter().map(|cell| cell.text.clone()).collect::<Vec<_>>();
            let is_first = self.conditions.is_empty() && self.actions.is_empty();
            let is_listed = actions.iter().any(|action| action.eq_ignore_ascii_case(&name.text));
            if is_among(&name, &["requirement", "requirements"]) {
                self.requirements = texts();
            } else if !is_listed
                && (is_heading(&name)
                    || is_first && is_among(&name, &RULE_NAMES) && self.names.iter().all(String::is_empty)
                    || is_first && name.text.is_empty())
            {
                self.names = if is_first && cells.iter().any(|cell| !cell.text.is_empty()) {
                    texts()
                } else {
                    std::mem::take(&mut self.names)
                };
            } else if name.text.is_empty() {
                if let Some(stray) = cells.iter().find(|cell| !cell.text.is_empty()) {
                    return Err(stray.fault("this cell's condition or action has no name"));
                }
            } else {
                let then = after(&name, "then").map(str::to_owned);
                let lines =
                    if is_action || is_listed || then.is_some() { &mut self.actions } else { &mut self.conditions };
                name.text = then.or(after(&name, "if").map(str::to_owned)).unwrap_or(name.text);
                lines.push(Line { name, cells });
            }
        }
        let all = || self.conditions.iter().chain(&self.actions);
        let mut seen = std::collections::HashSet::new();
        if let Some(twice) = all().find(|line| !seen.insert(line.name.text.to_lowercase())) {
            return Err(twice.name.fault(format!("{} is listed twice", quoted(&twice.name.text))));
        }
        if let Some(lacking) = actions.iter().find(|action| !seen.contains(&action.to_lowercase())) {
            return Err(Diagnostic::new(0..0, format!("the table has no action {}", quoted(lacking))));
        }
        let count = self.actions.first().filter(|_| !self.conditions.is_empty()).ok_or_else(unmarked)?.cells.len();
        if count > MAX_RULES {
            return Err(Diagnostic::new(0..0, "a decision table may have at most 5,000 rules"));
        }
        // A rule with no cell filled in is only a title or a note that spills over.
        let is_used: Vec<bool> = (0..count).map(|rule| all().any(|line| !line.cells[rule].text.is_empty())).collect();
        fn keep<T>(items: &mut Vec<T>, is_used: &[bool]) {
            let mut uses = is_used.iter();
            items.retain(|_| uses.next() == Some(&true));
        }
        self.names.resize(count, String::new());
        [&mut self.names, &mut self.requirements].into_iter().for_each(|texts| keep(texts, &is_used));
        self.conditions.iter_mut().chain(&mut self.actions).for_each(|line| keep(&mut line.cells, &is_used));
        for (number, name) in (1..).zip(&mut self.names).filter(|one| one.1.is_empty()) {
            *name = format!("R{number}");
        }
        if self.names.is_empty() { Err(unmarked()) } else { Ok(()) }
    }

    /// Whether a rule stands for whatever no other does.
    pub fn is_default(&self, rule: usize) -> bool {
        let is_else = |text: &str| ["else", "otherwise"].iter().any(|word| word.eq_ignore_ascii_case(text));
        let cells = || self.conditions.iter().map(|line| &line.cells[rule]);
        (is_else(&self.names[rule]) || cells().any(|cell| is_else(&cell.text)))
            && cells().all(|cell| is_any(cell) || is_else(&cell.text))
    }

    /// For each action, each rule's result. Those that differ only in letter case are one.
    pub fn results(&self) -> Vec<Vec<String>> {
        let of = |line: &Line| {
            let mut first = HashMap::new();
            let result = |cell: &Entry| {
                first
                    .entry(Syntax::default().fold(&cell.text))
                    .or_insert_with(|| if cell.is_blank() { String::new() } else { cell.text.clone() })
                    .clone()
            };
            line.cells.iter().map(result).collect()
        };
        self.actions.iter().map(of).collect()
    }

    fn tests<'a>(&'a self, line: &'a Line) -> impl Iterator<Item = (usize, &'a Entry)> {
        line.cells.iter().enumerate().filter(|(rule, cell)| !is_any(cell) && !self.is_default(*rule))
    }

    /// The values of a condition that the model does not declare: yes and no, a range around its numbers, or those listed.
    pub fn values(&self, line: &Line) -> Result<Vec<Value>, Diagnostic> {
        let items: Vec<&str> = self.tests(line).flat_map(|(_, cell)| items(&cell.text)).collect();
        let comparisons: Option<Vec<_>> = items.iter().map(|item| comparisons(item)).collect();
        if let Some(all) = comparisons.map(|each| each.concat()).filter(|all| all.iter().any(|one| one.0 != "=")) {
            let step = 10f64.powi(-(all.iter().map(|one| decimals(one.1)).max().unwrap_or(0).min(15) as i32));
            let end = |sign: f64, open: &str| {
                let furthest = all.iter().map(|one| sign * one.1).fold(f64::MIN, f64::max);
                let is_open = |item: &&str| {
                    self::comparisons(item).is_some_and(|parts| parts.len() == 1 && parts[0].0.contains(open))
                };
                let end = sign
                    * (furthest
                        + if items.iter().any(is_open)
                            && all.iter().any(|one| sign * one.1 == furthest && one.0.contains(open))
                        {
                            step
                        } else {
                            0.0
                        });
                format!("{end:.*}", decimals(step) as usize).parse().unwrap_or(end)
            };
            return Ok(vec![Value::of_span(
                span([end(-1.0, "<"), end(1.0, ">")], step).map_err(|message| line.name.fault(message))?,
                true,
            )]);
        }
        if let Some((_, cell)) = self.tests(line).find(|(_, cell)| cell.text.starts_with(['<', '>', '≤', '≥'])) {
            return Err(cell
                .fault("this condition mixes comparisons with text")
                .help("write numbers alone, as in `<18`, `18..64` and `>=65`, and put any unit in the name"));
        }
        let names: Vec<&str> = match items.iter().all(|item| truth(item).is_some()) {
            true => items
                .first()
                .and_then(|first| YES_NO.iter().find(|pair| pair.iter().any(|word| word.eq_ignore_ascii_case(first))))
                .unwrap_or(&YES_NO[0])
                .to_vec(),
            false => items,
        };
        let mut seen = std::collections::HashSet::new();
        Ok(names
            .into_iter()
            .filter(|name| seen.insert(Syntax::default().fold(name)))
            .map(|name| Value::named(name.into()))
            .collect())
    }

    /// Each rule's condition. A default rule's is true.
    pub fn conditions(&self, names: &Names) -> Result<Vec<Condition>, Diagnostic> {
        let mut rules = vec![Vec::new(); self.names.len()];
        for line in &self.conditions {
            let column = names.columns.find(&line.name.text).expect("every condition was declared");
            for (rule, cell) in self.tests(line) {
                let text =
                    in_rule_language(&cell.text, &names.parameters[column], names.values(column).numbers.is_some());
                let first = |mut found: Vec<Diagnostic>| Diagnostic { span: cell.span.clone(), ..found.swap_remove(0) };
                rules[rule].push(pict::parse_condition(&text, names).map_err(first)?);
            }
        }
        Ok(rules.into_iter().map(Condition::All).collect())
    }
}

fn is_any(cell: &Entry) -> bool {
    cell.is_blank() || cell.text == "*" || is_among(cell, &["any", "dontcare"])
}

fn truth(text: &str) -> Option<usize> {
    YES_NO.iter().find_map(|pair| pair.iter().position(|word| word.eq_ignore_ascii_case(text)))
}

/// A comma between digits may be a decimal mark or group them, so it parts a list only before a space.
fn items(cell: &str) -> impl Iterator<Item = &str> {
    let separator =
        if cell.contains(", ") || cell.contains(|character: char| character.is_ascii_digit()) { ", " } else { "," };
    cell.split(separator).map(str::trim).filter(|item| !item.is_empty())
}

/// `5`, `<5`, `>= 5`, `5+`, `5..9` or `5-9`, as relations that must all hold.
fn comparisons(item: &str) -> Option<Vec<(&'static str, f64)>> {
    let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    let signs = [
        ("<=", "<="),
        (">=", ">="),
        ("≤", "<="),
        ("≥", ">="),
        ("<>", "<>"),
        ("<", "<"),
        (">", ">"),
        ("=", "="),
        ("", "="),
    ];
    let single =
        signs.into_iter().find_map(|(sign, relation)| Some(vec![(relation, number(item.strip_prefix(sign)?)?)]));
    let between = |mark: &str| {
        item.match_indices(mark)
            .find_map(|(at, _)| Some(vec![(">=", number(&item[..at])?), ("<=", number(&item[at + mark.len()..])?)]))
    };
    single
        .or_else(|| Some(vec![(">=", number(item.strip_suffix('+')?)?)]))
        .or_else(|| ["..", "–", " to ", "-"].into_iter().find_map(between))
}

fn in_rule_language(cell: &str, parameter: &Parameter, is_numeric: bool) -> String {
    let name = format!("[{}]", pict::escaped(&parameter.name, "]"));
    let test = |item: &str| match comparisons(item)
        .filter(|_| is_numeric)
        .or_else(|| Some(vec![("=", number(item).filter(|_| is_numeric)?)]))
    {
        Some(all) => {
            all.iter().map(|(relation, number)| format!("{name} {relation} {number}")).collect::<Vec<_>>().join(" AND ")
        }
        None => {
            // `Y` also fits a declared `true`.
            let is_named = parameter.values.iter().any(|value| value.name.eq_ignore_ascii_case(item));
            let alike = parameter
                .values
                .iter()
                .find(|value| !is_named && truth(item).is_some() && truth(&value.name) == truth(item));
            format!("{name} = \"{}\"", pict::escaped(alike.map_or(item, |value| &value.name), "\""))
        }
    };
    match parameter.values.iter().any(|value| value.name == cell) {
        true => test(cell),
        false => items(cell).map(test).collect::<Vec<_>>().join(" OR "),
    }
}
