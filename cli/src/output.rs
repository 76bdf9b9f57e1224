//! Where tables go, and what is checked about that before any work is done.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use tway_algorithms::classes::ConcreteValues;
use tway_algorithms::{Model, Suite};
use tway_formats::LoadedModel;
use tway_formats::output::{check_writable, is_formula, write_file};
use tway_formats::suite::{self, Format};

use crate::common::to_stdout;

/// Endings that promise another program a format which tway does not write.
const FOREIGN_ENDINGS: [&str; 9] = ["xls", "xlsm", "xlsb", "ods", "numbers", "docx", "pdf", "html", "parquet"];

#[derive(Args)]
pub struct Exact {
    /// Write a CSV file even if a spreadsheet would run some value in it as a formula
    #[arg(long)]
    exact: bool,
}

impl Exact {
    /// Fails if the file is one that people open in a spreadsheet, which would run one of these texts.
    pub fn check<'a>(
        &self,
        file: Option<&Path>,
        format: Format,
        texts: impl IntoIterator<Item = &'a str>,
    ) -> Result<()> {
        let is_csv = |path: &&Path| format == Format::Csv || Format::of_path(path) == Some(Format::Csv);
        let is_stream = |path: &&Path| path.exists() && !path.is_file();
        let Some(path) = file.filter(|path| !self.exact && is_csv(path) && !is_stream(path)) else { return Ok(()) };
        match texts.into_iter().find(|text| is_formula(text)) {
            Some(text) => bail!(
                "a spreadsheet that opens {} would run `{}` as a formula\n\
                 help: for people, write an .xlsx file, in which it stays text; for a program, write TSV or add --exact",
                path.display(),
                tway_formats::words::excerpt(text)
            ),
            None => Ok(()),
        }
    }

    /// The same for a model's names, values and results. A class shows its members, which are never formulas.
    pub fn check_model(&self, file: Option<&Path>, format: Format, model: &Model) -> Result<()> {
        let parameters = &model.as_written().parameters;
        let values = parameters.iter().flat_map(|parameter| &parameter.values);
        let values = values.filter(|value| value.class.is_none() && !value.is_negative);
        let texts = values.flat_map(|value| value.aliases.iter().chain([&value.name]));
        let headings = parameters.iter().map(|parameter| &parameter.name).chain(&model.outputs);
        let results = model.expectations.iter().flat_map(|case| &case.results).flatten();
        self.check(file, format, headings.chain(texts).chain(results).map(String::as_str))
    }
}

/// That of a file's ending, or else TSV.
pub fn format_of(path: &Path) -> Result<Format> {
    let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
    if FOREIGN_ENDINGS.iter().any(|foreign| ending == *foreign) {
        bail!("tway does not write .{} files\nhelp: end the name in .xlsx, .csv, .tsv or .json", ending.display());
    }
    Ok(Format::of_path(path).unwrap_or(Format::Tsv))
}

#[derive(Args)]
pub struct SuiteOutput {
    /// The table's format [default: that of the file's ending, or tsv]
    #[arg(long, value_parser = PossibleValuesParser::new(Format::NAMES).try_map(|name| Format::named(&name).ok_or("no such format")))]
    format: Option<Format>,
    /// Write the table to this file
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    exact: Exact,
}

impl SuiteOutput {
    pub fn file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| *path != Path::new("-"))
    }

    fn format(&self) -> Result<Format> {
        match (self.format, self.file()) {
            (Some(Format::Xlsx), None) if io::stdout().is_terminal() => {
                bail!("a workbook needs a file: add -o FILE.xlsx")
            }
            (Some(format), _) => Ok(format),
            (None, file) => file.map_or(Ok(Format::Tsv), format_of),
        }
    }

    /// Fails now if a suite of this model could not be written later.
    pub fn check(&self, model: &Model) -> Result<()> {
        self.exact.check_model(self.file(), self.format()?, model)
    }

    pub fn write_text(&self, header: &[String], rows: &[Vec<String>]) -> Result<()> {
        let (names, table) = suite::of_text(header, rows)?;
        self.write(&names, &table, &[])
    }

    /// The first rows have these aliases and members of classes.
    pub fn write(&self, model: &Model, suite: &Suite, texts: &[ConcreteValues]) -> Result<()> {
        let format = self.format()?;
        let (names, shown) = suite::as_shown(model, suite, texts)?;
        let headings = names.parameters.iter().map(|parameter| &*parameter.name);
        let cells = shown.rows().flat_map(tway_algorithms::Cell::of).map(|cell| &*names.value(cell).name);
        self.exact.check(self.file(), format, headings.chain(cells))?;
        match self.file() {
            Some(path) => write_file(path, |out| suite::write(out, &names, &shown, format))?,
            None => to_stdout(|out| suite::write(out, &names, &shown, format))?,
        }
        Ok(())
    }
}

/// Fails if one of the `outputs` cannot be written, or would destroy a file of the model, another input or another output.
pub fn check_outputs<'a>(
    outputs: &[Option<&Path>],
    model: Option<&'a LoadedModel>,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    let resolved = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    let inputs = model.into_iter().flat_map(|loaded| &loaded.files).chain(inputs).filter(|path| path.is_file());
    let mut taken: Vec<PathBuf> = inputs.filter_map(|path| resolved(path)).collect();
    for output in outputs.iter().flatten() {
        if resolved(output).is_some_and(|path| taken.contains(&path)) {
            bail!(
                "{} is an input or another output, and would be overwritten; write to another file",
                output.display()
            );
        }
        check_writable(output)?;
        taken.extend(resolved(output));
    }
    Ok(())
}
