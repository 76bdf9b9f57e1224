//! The options that say where a table goes.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use tway::formats::suite;
use tway::output::TableFile;
use tway::report::Table;
use tway::{Format, Model, TextTable};

use crate::common::{one_of, to_stdout};

#[derive(Args)]
pub struct Exact {
    /// Write a CSV file even if a spreadsheet would run some value in it as a formula
    #[arg(long)]
    pub exact: bool,
}

#[derive(Args)]
pub struct SuiteOutput {
    /// The table's format [default: that of the file's ending, or tsv]
    #[arg(long, value_parser = one_of(&Format::ALL))]
    format: Option<Format>,
    /// Write the table to this file
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    exact: Exact,
}

impl SuiteOutput {
    pub fn path(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| *path != Path::new("-"))
    }

    /// `None` for standard output.
    pub fn file(&self) -> Result<Option<TableFile>> {
        let file = match (self.path(), self.format) {
            (None, Some(Format::Xlsx)) if io::stdout().is_terminal() => {
                bail!("a workbook needs a file: add -o FILE.xlsx")
            }
            (None, _) => return Ok(None),
            (Some(path), Some(format)) => TableFile::with_format(path, format),
            (Some(path), None) => TableFile::new(path)?,
        };
        Ok(Some(file.exact(self.exact.exact)))
    }

    pub fn format(&self) -> Result<Format> {
        Ok(self.file()?.map(|file| file.format()).or(self.format).unwrap_or(Format::Tsv))
    }

    /// Fails now if a suite of this model could not be written later, or if this or another output would destroy an input.
    pub fn check<'a>(
        &self,
        model: &'a Model,
        other_output: Option<&Path>,
        inputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<()> {
        tway::output::check_outputs(self.path().into_iter().chain(other_output), model.files().iter().chain(inputs))?;
        tway::output::check_format(self.format()?, model.definition())?;
        Ok(self.file()?.map_or(Ok(()), |file| file.check(model))?)
    }

    pub fn write(&self, table: &TextTable) -> Result<()> {
        match self.file()? {
            Some(file) => file.write(table)?,
            None => to_stdout(|out| suite::write(out, table, self.format.unwrap_or(Format::Tsv)))?,
        }
        Ok(())
    }
}

/// A table with its columns aligned, for a terminal.
pub fn aligned(table: &TextTable) -> Table {
    let mut aligned = Table::new(table.headings().map(|heading| format!("<{heading}")));
    for row in 0..table.len() {
        aligned.push(table.row(row).map(|cell| cell.replace(char::is_control, "␤")));
    }
    aligned
}
