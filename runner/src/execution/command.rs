//! A program under test. Each value reaches it as it is, in an argument or a variable, and no shell is involved.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use tway_algorithms::{Cell, Model};
use tway_formats::suite::Column;

use super::crash::uncaught_error;
use super::oracle::{Behaviour, Expected};
use super::stated::Stated;
use super::{Observation, Outcome, Row, Subject, shown};
use crate::Error;
use crate::process::{Ending, Job, Supervisor, fill_in, last_line, tail};

/// Of the end of each of a row's two outputs. A runtime's report of an error can be long, and starts with what marks it.
const READ_BYTES: u64 = 1 << 20;
/// Of the same, for a failing row's record.
const KEPT_BYTES: usize = 4 << 10;
/// Programs that would run a value as code, each with the letter of the option that takes code.
const INTERPRETERS: [(&str, char); 11] = [
    ("sh", 'c'),
    ("bash", 'c'),
    ("dash", 'c'),
    ("zsh", 'c'),
    ("ksh", 'c'),
    ("fish", 'c'),
    ("python", 'c'),
    ("perl", 'e'),
    ("ruby", 'e'),
    ("node", 'e'),
    ("php", 'r'),
];

/// How the program under test is started.
#[derive(Clone, Debug)]
pub struct Invocation {
    /// The program and its arguments, with placeholders.
    pub words: Vec<String>,
    /// Further variables, whose values may have placeholders.
    pub environment: Vec<(String, String)>,
    pub timeout: Duration,
    pub memory: u64,
}

pub struct Program<'a> {
    model: &'a Model,
    invocation: Invocation,
    /// By each name, and by each name in lower case that only one has.
    columns: HashMap<String, usize>,
    /// For each parameter, its variable, unless another would have the same.
    variables: Vec<Option<String>>,
    /// The results' places in a shown row, and all their values.
    results: Vec<usize>,
    known: Vec<String>,
    stated: Stated,
    idle: Mutex<Vec<Supervisor>>,
}

fn variable(name: &str) -> String {
    let plain = |character: char| if character.is_ascii_alphanumeric() { character.to_ascii_uppercase() } else { '_' };
    "TWAY_".chars().chain(name.chars().map(plain)).collect()
}

fn names_in(word: &str) -> impl Iterator<Item = &str> {
    crate::process::braced(word).map(|name| name.trim_end_matches('?'))
}

impl<'a> Program<'a> {
    pub fn new(model: &'a Model, invocation: Invocation) -> Result<Self, Error> {
        let names = || model.parameters.iter().map(|parameter| &*parameter.name);
        let unique = |key: fn(&str) -> String| {
            let mut owners = HashMap::<String, Option<usize>>::new();
            names().enumerate().for_each(|(column, name)| {
                _ = owners.entry(key(name)).and_modify(|owner| *owner = None).or_insert(Some(column))
            });
            owners.into_iter().filter_map(|(key, owner)| Some((key, owner?)))
        };
        let columns = unique(str::to_lowercase).chain(names().map(String::from).zip(0..)).collect();
        let mut variables = vec![None; model.parameters.len()];
        unique(variable).for_each(|(name, column)| variables[column] = Some(name));
        let (written, width) = (&model.as_written().parameters, model.parameters.len());
        let results: Vec<usize> = match &model.results {
            Some(results) => (0..written.len()).filter(|&place| results.is_result[place]).collect(),
            None => (width..width + model.outputs.len()).collect(),
        };
        let listed = results
            .iter()
            .filter_map(|&place| written.get(place))
            .flat_map(|own| &own.values)
            .map(|value| value.name.clone());
        let known = listed.chain(model.expectations.iter().flat_map(|case| &case.results).flatten().cloned()).collect();
        let program = Self {
            model,
            invocation,
            columns,
            variables,
            results,
            known,
            stated: Stated::default(),
            idle: Mutex::default(),
        };
        program.check().map(|()| program)
    }

    /// Takes the expected results in a suite's further columns. Returns whether they are all there is to judge by.
    pub fn expect(&mut self, rows: &[Row], others: &[Column]) -> Result<bool, Error> {
        self.stated = Stated::new(self.model, &self.results, rows, others)?;
        self.known.extend(self.stated.results().cloned().collect::<std::collections::BTreeSet<_>>());
        Ok(self.stated.results().next().is_some())
    }

    fn column(&self, name: &str) -> Option<usize> {
        self.columns.get(name).or_else(|| self.columns.get(&name.to_lowercase())).copied()
    }

    fn check(&self) -> Result<(), Error> {
        let Invocation { words, environment, .. } = &self.invocation;
        let fail = |message: String| Err(Error::Command(message));
        for word in words.iter().chain(environment.iter().map(|own| &own.1)) {
            for name in
                names_in(word).filter(|name| self.column(name).is_none() && !word.contains(&format!("${{{name}")))
            {
                // Braces also occur in programs for awk and find, so only a whole argument in a name's style, or a near miss, is a mistake.
                let is_near = |known: &&str| {
                    name.len() > 2 && strsim::damerau_levenshtein(&known.to_lowercase(), &name.to_lowercase()) == 1
                };
                let names = self.model.parameters.iter().map(|parameter| &*parameter.name);
                let is_name = word.ends_with('}')
                    && name.starts_with(char::is_uppercase)
                    && name.chars().all(char::is_alphanumeric);
                if is_name || names.clone().any(|known| is_near(&known)) {
                    return fail(format!(
                        "there is no parameter `{name}`\nhelp: {}",
                        tway_formats::nearest(name, names)
                    ));
                }
            }
        }
        if names_in(&words[0]).next().is_none() && which::which(&words[0]).is_err() {
            let help = "give the program and each argument as words of their own, and a script as ./name; it must be executable";
            return fail(format!("the program `{}` was not found\nhelp: {help}", words[0]));
        }
        let letter = |word: &String| {
            let name = Path::new(word)
                .file_name()?
                .to_str()?
                .trim_end_matches(|last: char| last.is_ascii_digit() || last == '.');
            INTERPRETERS.iter().find(|known| known.0 == name).map(|known| known.1)
        };
        for (place, letter) in words.iter().enumerate().filter_map(|(place, word)| Some((place, letter(word)?))) {
            let is_flag = |word: &String| word.starts_with('-') && !word.starts_with("--") && word.contains(letter);
            let code = words[place + 1..].iter().skip_while(|word| !is_flag(word)).find(|word| !word.starts_with('-'));
            let code = code.filter(|_| words.get(place + 1).is_some_and(|word| word.starts_with('-')));
            if let Some(column) = code
                .into_iter()
                .flat_map(|code| names_in(code))
                .filter_map(|name| self.column(name))
                .find(|&column| !self.is_inert(column))
            {
                let (name, program) = (&self.model.parameters[column].name, &words[place]);
                let help = format!(
                    "read the variable {} there, or pass {{{name}}} as an argument after the code",
                    variable(name)
                );
                return fail(format!("`{program}` would run the values of `{name}` as code\nhelp: {help}"));
            }
        }
        Ok(())
    }

    /// Whether no language takes any of a parameter's values for more than a word.
    fn is_inert(&self, column: usize) -> bool {
        let is_word =
            |text: &String| text.chars().all(|character| character.is_alphanumeric() || "_-+=.,:/".contains(character));
        let values =
            self.model.parameters[column].values.iter().filter(|value| value.span().is_none() && !value.is_absent());
        values.into_iter().all(|value| value.class.is_none() && value.aliases.iter().chain([&value.name]).all(is_word))
    }

    /// `None` for an absent parameter.
    fn value<'r>(&'r self, row: &'r Row, column: usize) -> Option<&'r str> {
        let value = self.model.value(Cell { column, value: row.cells[column] });
        (!value.is_absent()).then(|| &**row.text(column).unwrap_or(&value.name))
    }

    /// `None` if the word is to be left out: it names an absent parameter, or with `?` an empty value.
    fn filled(&self, word: &str, row: &Row) -> Option<String> {
        let is_left_out = std::cell::Cell::new(false);
        let filled = fill_in(word, |name| {
            let optional = || Some((self.column(name.strip_suffix('?')?)?, true));
            let (column, is_optional) = self.column(name).map(|column| (column, false)).or_else(optional)?;
            let value = self.value(row, column).filter(|value| !(is_optional && value.is_empty()));
            is_left_out.set(is_left_out.get() || value.is_none());
            Some(value.unwrap_or_default())
        });
        (!is_left_out.get()).then_some(filled)
    }

    /// The program and its arguments for a row.
    fn command(&self, row: &Row) -> Vec<String> {
        let (program, arguments) = self.invocation.words.split_at(1);
        std::iter::once(self.filled(&program[0], row).unwrap_or_default())
            .chain(arguments.iter().filter_map(|word| self.filled(word, row)))
            .collect()
    }

    /// The variables that a row sets, or with `None` removes. A later one replaces an earlier one.
    fn environment(&self, row: &Row) -> Vec<(&str, Option<String>)> {
        let own = self.variables.iter().enumerate();
        let own = own.filter_map(|(column, name)| Some((name.as_deref()?, self.value(row, column).map(String::from))));
        own.chain(self.invocation.environment.iter().map(|(name, word)| (&**name, self.filled(word, row)))).collect()
    }

    /// What to type at a shell to repeat a row. The program may read any of its variables, so all are there.
    fn command_line(&self, row: &Row) -> String {
        let quote = |word: &str| shlex::try_quote(word).unwrap_or_default().into_owned();
        let variables: BTreeMap<&str, Option<String>> = self.environment(row).into_iter().collect();
        let removed =
            variables.iter().filter(|(_, value)| value.is_none()).map(|(name, _)| format!("-u {}", quote(name)));
        let assignment = |(name, value): (&&str, &Option<String>)| {
            value
                .as_deref()
                .map(|value| format!("{}={}", quote(name), if value.is_empty() { value.into() } else { quote(value) }))
        };
        let mut words = vec!["env".to_owned()];
        words.extend(removed.chain(variables.iter().filter_map(assignment)));
        words.extend(self.command(row).iter().map(|word| quote(word)));
        words.join(" ")
    }
}

fn kept(output: &str) -> &str {
    &output[output.ceil_char_boundary(output.len().saturating_sub(KEPT_BYTES))..]
}

impl Subject for Program<'_> {
    fn reproduction(&self, row: &Row) -> String {
        self.command_line(row)
    }

    fn complexity(&self, row: &Row) -> usize {
        self.command(row).len()
    }

    fn execute(&self, row: &Row) -> Result<Observation, Error> {
        let environment = self.environment(row).into_iter().map(|(name, value)| (name.into(), value.map(Into::into)));
        let job = Job {
            environment: environment.collect(),
            memory: self.invocation.memory,
            ..Job::new(self.command(row), self.invocation.timeout)
        };
        let idle = || self.idle.lock().expect("nothing panics under this lock");
        let run = || {
            let spare = idle().pop();
            let mut supervisor = spare.map_or_else(Supervisor::start, Ok)?;
            let usage = supervisor.run(&job)?;
            let end = |name, most| {
                tail(&supervisor.file(name), most).map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
            };
            let outputs = (usage, end(Supervisor::OUTPUT, READ_BYTES)?, end(Supervisor::ERRORS, READ_BYTES)?);
            idle().push(supervisor);
            Ok(outputs)
        };
        let (usage, printed, errors) =
            run().map_err(|cause| Error::Process { program: format!("`{}`", job.command[0].display()), cause })?;
        let cells = if self.results.is_empty() { Vec::new() } else { shown(self.model, row).1 };
        let stated = self.stated.of(row);
        let results = self.results.iter().map(|&place| &cells[place]).chain(stated.into_iter().flatten());
        let expectation = Expected {
            results: results.map(String::as_str).collect(),
            known: &self.known,
            is_negative: self.model.is_negative_row(&row.cells),
            are_stated: !self.model.outputs.is_empty() || stated.is_some(),
        };
        let uncaught = match usage.ending {
            Ending::Exited(code) => uncaught_error(code, &errors).or_else(|| uncaught_error(code, &printed)),
            _ => None,
        };
        let answer = last_line(&printed).unwrap_or_default();
        let (outcome, mut detail) =
            expectation.judge(Behaviour { ending: usage.ending, answer, uncaught: uncaught.as_deref() });
        detail.truncate(detail.floor_char_boundary(KEPT_BYTES));
        if let Some(first) = last_line(&errors).filter(|_| outcome == Outcome::Fail && uncaught.is_none()) {
            detail += &format!(": {}", tway_formats::words::excerpt(first));
        }
        let output = if outcome == Outcome::Pass { String::new() } else { [kept(&printed), kept(&errors)].concat() };
        Ok(Observation { outcome, detail, output, seconds: usage.wall.as_secs_f64() })
    }
}
