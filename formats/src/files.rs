//! Reading a model from its file, and from any file that belongs with it.

use std::path::Path;

use tway_algorithms::machine::Machine;

use crate::format::{Format, parse_model};
use crate::{Error, LoadedModel, Source, casa, design, dimacs, spreadsheet};

/// Reads a model of any format. With `skips_auxiliary`, the variables that a DIMACS file marks as such need no coverage.
pub fn read_model(path: &Path, skips_auxiliary: bool) -> Result<LoadedModel, Error> {
    Ok(parse_file(path, skips_auxiliary)?.read_from(path.into()))
}

fn parse_file(path: &Path, skips_auxiliary: bool) -> Result<LoadedModel, Error> {
    let (source, is_sheet) = design::grid::read_source(path)?;
    if is_sheet {
        return spreadsheet::parse(source);
    }
    let rules_path = path.with_extension("constraints");
    if rules_path == path {
        let message = "name the `.model` file; this one is read with it".into();
        return Err(Error::Unusable { path: source.name, message });
    }
    if skips_auxiliary && Format::of(&source) == Format::Dimacs {
        return Ok(LoadedModel::new(dimacs::parse(&source, false)?, source));
    }
    if !(rules_path.exists() && Format::of(&source) == Format::Casa) {
        return parse_model(source);
    }
    let mut model = casa::parse_model(&source)?;
    let source = Source::read(&rules_path)?;
    model.rules = casa::parse_constraints(&source, &model)?;
    Ok(LoadedModel::new(model, source).read_from(rules_path))
}

/// A text file, or the one sheet of a workbook that is filled in.
pub fn read_text_or_sheet(path: &Path) -> Result<Source, Error> {
    Ok(design::grid::read_source(path)?.0)
}

/// Whether this is a TOML model, and not some other TOML such as a study.
pub fn is_toml_model(source: &Source) -> bool {
    design::detect(source)
}

/// A TOML model, or else a decision table, even one that is not marked clearly enough to be told from a list of values.
pub fn parse_table(source: Source) -> Result<LoadedModel, Error> {
    if is_toml_model(&source) { design::parse(source) } else { design::parse_table(source) }
}

/// A state machine, and the model of its events' parameters, which may have none.
pub fn parse_machine(source: Source) -> Result<(Machine, LoadedModel), Error> {
    design::parse_machine(source)
}
