//! Reading from the disk. The readers themselves take bytes, and this is the only module that opens a file for them.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use tway_algorithms::machine::Machine;

use crate::format::{Format, parse_model_with, parse_sheet};
use crate::input::{Input, Resolver};
use crate::{Error, LoadedModel, MAX_FILE_BYTES, Reading, Source, casa, design};

/// Reads a file, or standard input for `-`.
pub fn read(path: &Path) -> Result<Input, Error> {
    let is_standard_input = path == Path::new("-");
    let name = if is_standard_input { "standard input".into() } else { path.display().to_string() };
    let read = || -> io::Result<Option<Vec<u8>>> {
        let mut bytes = Vec::new();
        if is_standard_input {
            io::stdin().take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        } else if path.metadata()?.len() <= MAX_FILE_BYTES {
            std::fs::File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        } else {
            return Ok(None);
        }
        Ok((bytes.len() as u64 <= MAX_FILE_BYTES).then_some(bytes))
    };
    match read() {
        Ok(Some(bytes)) => Ok(Input { name, bytes }),
        Ok(None) => Err(Error::TooLarge { path: name }),
        Err(cause) => Err(Error::Read { path: name, cause }),
    }
}

/// Reads a text file, or standard input for `-`.
pub fn read_text(path: &Path) -> Result<Source, Error> {
    read(path)?.text()
}

/// Finds the files that a model names beside the model's own, and remembers them.
struct Beside {
    model: PathBuf,
    opened: Vec<PathBuf>,
}

impl Beside {
    fn new(model: &Source) -> Self {
        Self { model: PathBuf::from(&model.name), opened: Vec::new() }
    }

    fn credit(self, loaded: LoadedModel) -> LoadedModel {
        self.opened.into_iter().fold(loaded, LoadedModel::read_from)
    }
}

impl Resolver for Beside {
    fn resolve(&mut self, name: &str) -> Result<Input, Error> {
        read(self.opened.push_mut(self.model.with_file_name(name)))
    }
}

/// Reads a model of any format.
pub fn read_model(path: &Path, reading: Reading) -> Result<LoadedModel, Error> {
    Ok(parse_file(path, reading)?.read_from(path.into()))
}

fn parse_file(path: &Path, reading: Reading) -> Result<LoadedModel, Error> {
    let input = read(path)?;
    let source = input.text_or_sheet()?;
    if input.is_workbook() {
        return parse_sheet(source);
    }
    let rules_path = path.with_extension("constraints");
    if rules_path == path {
        let message = "name the `.model` file; this one is read with it".into();
        return Err(Error::Unusable { path: source.name, message });
    }
    if rules_path.exists() && Format::of(&source) == Format::Casa {
        let mut model = casa::parse_model(&source)?;
        let rules = read_text(&rules_path)?;
        model.rules = casa::parse_constraints(&rules, &model)?;
        return Ok(LoadedModel::new(model, rules).read_from(rules_path));
    }
    let mut beside = Beside::new(&source);
    let loaded = parse_model_with(source, reading, &mut beside)?;
    Ok(beside.credit(loaded))
}

/// Whether this is a TOML model, and not some other TOML such as a study.
pub fn is_toml_model(source: &Source) -> bool {
    design::detect(source)
}

/// Reads a TOML model, or else a decision table, even one that is not marked clearly enough to be told from a list of
/// values.
pub fn parse_table(source: Source) -> Result<LoadedModel, Error> {
    if !is_toml_model(&source) {
        return design::parse_table(source);
    }
    let mut beside = Beside::new(&source);
    let loaded = design::parse(source, &mut beside)?;
    Ok(beside.credit(loaded))
}

/// Reads a state machine, with the model of its events' parameters. That model may have no parameters.
pub fn parse_machine(source: Source) -> Result<(Machine, LoadedModel), Error> {
    let mut beside = Beside::new(&source);
    let (machine, loaded) = design::parse_machine(source, &mut beside)?;
    Ok((machine, beside.credit(loaded)))
}
