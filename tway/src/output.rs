//! The one guard for outputs: all that is checked about a file before any work is done.

use std::path::{Path, PathBuf};

use tway_formats::output::{check_writable, is_formula, write_file};
use tway_formats::suite::{self, Format, TextTable};

use crate::{Error, Model, Result};

/// Endings that promise another program a format which tway does not write.
const FOREIGN_ENDINGS: [&str; 9] = ["xls", "xlsm", "xlsb", "ods", "numbers", "docx", "pdf", "html", "parquet"];

/// Fails if one of the outputs cannot be written, or would destroy an input or another output. [`Model::files`] gives the
/// inputs that a model was read from.
pub fn check_outputs<'a>(
    outputs: impl IntoIterator<Item = &'a Path>,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<()> {
    let resolved = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    let files = inputs.into_iter().filter(|path| path.as_ref().is_file());
    let mut taken: Vec<PathBuf> = files.filter_map(|path| resolved(path.as_ref())).collect();
    for output in outputs {
        if resolved(output).is_some_and(|path| taken.contains(&path)) {
            return Err(Error::Overwrite(output.into()));
        }
        check_writable(output)?;
        taken.extend(resolved(output));
    }
    Ok(())
}

/// Fails if a suite of this model cannot be written in this format.
pub fn check_format(format: Format, model: &tway_algorithms::Model) -> Result<()> {
    let has_results = model.results.is_some() || !model.outputs.is_empty();
    let is_sample = !has_results && model.parameters.iter().all(|parameter| parameter.is_feature());
    if format.is_for_samples() && !is_sample { Err(Error::NoSample) } else { Ok(()) }
}

/// A file for a table.
#[derive(Clone, Debug)]
pub struct TableFile {
    path: PathBuf,
    format: Format,
    is_exact: bool,
}

impl TableFile {
    /// A file in the format of its ending, or else TSV.
    pub fn new(path: &Path) -> Result<Self> {
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        if FOREIGN_ENDINGS.iter().any(|foreign| ending == *foreign) {
            return Err(Error::ForeignEnding(ending.display().to_string()));
        }
        Ok(Self::with_format(path, Format::of_path(path).unwrap_or(Format::Tsv)))
    }

    /// A file in this format, whatever its ending.
    pub fn with_format(path: &Path, format: Format) -> Self {
        Self { path: path.into(), format, is_exact: false }
    }

    /// Allows a CSV file to have cells that a spreadsheet would run as formulas. This is for files that programs read.
    #[must_use]
    pub fn exact(self, is_exact: bool) -> Self {
        Self { is_exact, ..self }
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its format.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Fails now if a suite of this model could not be written later.
    pub fn check(&self, model: &Model) -> Result<()> {
        self.check_definition(model.definition())
    }

    /// Writes the table, whole or not at all.
    pub fn write(&self, table: &TextTable) -> Result<()> {
        self.check_texts(table.headings().chain((0..table.len()).flat_map(|row| table.row(row))))?;
        Ok(write_file(&self.path, |out| suite::write(out, table, self.format))?)
    }

    /// The same for a model that is not compiled.
    pub fn check_definition(&self, model: &tway_algorithms::Model) -> Result<()> {
        check_format(self.format, model)?;
        // A class shows its members, which are never formulas, and a negative value has `~` before it.
        let parameters = &model.as_written().parameters;
        let values = parameters.iter().flat_map(|parameter| &parameter.values);
        let plain_values = values.filter(|value| value.class.is_none() && !value.is_negative);
        let texts = plain_values.flat_map(|value| value.aliases.iter().chain([&value.name]));
        let headings = parameters.iter().map(|parameter| &parameter.name).chain(&model.outputs);
        let results = model.expectations.iter().flat_map(|expectation| &expectation.results).flatten();
        self.check_texts(headings.chain(texts).chain(results).map(String::as_str))
    }

    fn check_texts<'a>(&self, mut texts: impl Iterator<Item = &'a str>) -> Result<()> {
        let is_csv = self.format == Format::Csv || Format::of_path(&self.path) == Some(Format::Csv);
        let is_stream = self.path.exists() && !self.path.is_file();
        if self.is_exact || !is_csv || is_stream {
            return Ok(());
        }
        match texts.find(|text| is_formula(text)) {
            Some(text) => Err(Error::Formula { path: self.path.clone(), text: text.into() }),
            None => Ok(()),
        }
    }
}
