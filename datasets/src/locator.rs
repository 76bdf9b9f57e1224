//! From what a user types as MODEL to a model.

use std::path::{Path, PathBuf};

use tway_algorithms::machine::Machine;
use tway_formats::{Error, LoadedModel, Reading, Source, files, nearest, parse_model, shape};

use crate::subjects::SUBJECTS;
use crate::{catalogue, public, sets};

const MODEL_ENDINGS: [&str; 11] =
    ["", ".model", ".cnf", ".pict", ".txt", ".acts", ".ctw", ".xml", ".dimacs", ".uvl", ".sxfm"];

/// Where to look for models.
#[derive(Clone, Debug, Default)]
pub struct Locator {
    /// The folder against which relative paths are read.
    pub base: PathBuf,
    /// The folder of public data sets.
    pub data: Option<PathBuf>,
    /// How a product line is to be read.
    pub reading: Reading,
}

impl Locator {
    /// Tries a file, the catalogue, the data folder and a shape, in that order.
    pub fn load(&self, name: &str) -> Result<LoadedModel, Error> {
        let path = if name == "-" { name.into() } else { self.base.join(name) };
        if name == "-" || path.exists() && !path.is_dir() {
            return files::read_model(&path, self.reading);
        }
        if let Some(entry) = catalogue::ENTRIES.iter().find(|entry| entry.name == name) {
            return parse_model(Source::new(name, entry.text));
        }
        if let Some(subject) = SUBJECTS.iter().find(|subject| subject.name == name) {
            return subject.load();
        }
        if let Some(imported) = self.data.as_ref().and_then(|data| public::import(data, name)) {
            return imported.map_err(|error| self.explain_absence(name, error));
        }
        let in_data =
            self.data.iter().flat_map(|data| MODEL_ENDINGS.map(|ending| data.join(format!("{name}{ending}"))));
        if let Some(path) = in_data.into_iter().find(|path| path.is_file()) {
            return files::read_model(&path, self.reading);
        }
        if shape::detect(name) {
            let source = Source::new("the shape", name);
            return Ok(LoadedModel::new(shape::parse(&source)?, source));
        }
        let help = match self.how_to_get(name) {
            _ if path.is_dir() => "it is a folder; name a file in it".into(),
            Some(help) => help,
            None if name.starts_with("real/") => nearest(name, SUBJECTS.iter().map(|subject| subject.name)),
            None if path.extension().is_some() || name.contains('/') => format!("there is no file {}", path.display()),
            None => nearest(name, catalogue::ENTRIES.iter().map(|entry| entry.name)),
        };
        Err(Error::UnknownModel { name: name.into(), help })
    }

    /// A state machine from a file or the catalogue, and the model of its events' parameters, which may have none.
    pub fn load_machine(&self, name: &str) -> Result<(Machine, LoadedModel), Error> {
        let (machine, loaded) = files::parse_machine(self.source_of(name)?)?;
        Ok((machine, loaded.read_from(self.base.join(name))))
    }

    /// A TOML model, or else a decision table, even one that is not marked clearly enough to be told from a list of values.
    pub fn load_table(&self, name: &str) -> Result<LoadedModel, Error> {
        Ok(files::parse_table(self.source_of(name)?)?.read_from(self.base.join(name)))
    }

    fn source_of(&self, name: &str) -> Result<Source, Error> {
        let path = if name == "-" { name.into() } else { self.base.join(name) };
        match catalogue::ENTRIES.iter().find(|entry| entry.name == name && !path.is_file()) {
            Some(entry) => Ok(Source::new(name, entry.text)),
            None => files::read(&path)?.text_or_sheet(),
        }
    }

    /// The names that `FOLDER/*` stands for, in order. Any other name stands for itself.
    pub fn expand(&self, name: &str) -> Result<Vec<String>, Error> {
        let Some(folder) = name.strip_suffix("/*") else { return Ok(vec![name.into()]) };
        let models_in = |root: &Path, keep_ending: bool| {
            let paths = std::fs::read_dir(root.join(folder)).into_iter().flatten().flatten().map(|entry| entry.path());
            let is_model = |path: &PathBuf| {
                path.extension().is_some_and(|ending| MODEL_ENDINGS[1..].iter().any(|known| known[1..] == *ending))
                    // Studies and faults are TOML too.
                    || keep_ending && path.extension() == Some("toml".as_ref()) && files::read_text(path).is_ok_and(|source| files::is_toml_model(&source))
            };
            let name = |path: PathBuf| {
                Some(if keep_ending { path.file_name()? } else { path.file_stem()? }.to_str()?.to_owned())
            };
            let mut names: Vec<String> = paths.filter(is_model).filter_map(name).collect();
            names.sort();
            names.dedup();
            names
        };
        let mut members = models_in(&self.base, true);
        if members.is_empty() && folder == "real" {
            return Ok(SUBJECTS.iter().map(|subject| subject.name.into()).collect());
        }
        if let Some(data) = self.data.as_ref().filter(|_| members.is_empty()) {
            members = public::members(data, folder)
                .map_err(|error| self.explain_absence(name, error))?
                .unwrap_or_else(|| models_in(data, false));
        }
        if members.is_empty() {
            let help = self.how_to_get(name).unwrap_or_else(|| format!("no folder `{folder}` has models"));
            return Err(Error::UnknownModel { name: name.into(), help });
        }
        Ok(members.iter().map(|member| format!("{folder}/{member}")).collect())
    }

    /// For the name of a public model: the command that brings it.
    fn how_to_get(&self, name: &str) -> Option<String> {
        let set = name.split('/').next()?;
        if set == "medeiros2016" {
            return Some(
                "this set cannot be downloaded; the manual's page on public data says what to put under --data".into(),
            );
        }
        let set = sets::all().into_iter().find(|known| known.name == set)?;
        Some(match &self.data {
            Some(data) if set.is_in(data) => nearest(name, set.files.keys().map(String::as_str)),
            Some(data) => format!("`tway datasets get {} --data {}` downloads it", set.name, data.display()),
            None => {
                format!("`tway datasets get {} --data data` downloads it; then give --data data here too", set.name)
            }
        })
    }

    fn explain_absence(&self, name: &str, error: Error) -> Error {
        match (&error, self.how_to_get(name)) {
            (Error::Read { cause, .. }, Some(help)) if cause.kind() == std::io::ErrorKind::NotFound => {
                Error::UnknownModel { name: name.into(), help }
            }
            _ => error,
        }
    }
}
