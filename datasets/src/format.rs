//! Telling a model's format by its content, because `.model` and `.txt` are each used for several.

use crate::pict::{self, Syntax};
use crate::{Error, LoadedModel, Source, acts, casa, ctwedge, design, dimacs, shape, spreadsheet};

#[derive(PartialEq)]
pub(crate) enum Format {
    Shape,
    Casa,
    Dimacs,
    Acts,
    ActsXml,
    CtWedge,
    Spreadsheet,
    Toml,
    Pict,
}

impl Format {
    pub fn of(source: &Source) -> Self {
        let lines = || source.text.lines().map(str::trim).filter(|line| !line.is_empty());
        let first = lines().next().unwrap_or_default();
        let is_comment = matches!(first.split_whitespace().next(), Some("c" | "C"));
        let is_declaration = first.contains([':', ',']);
        if design::is_meant(source)
            || source.name.to_ascii_lowercase().ends_with(".toml") && source.toml::<toml::Table>().is_ok()
        {
            Self::Toml
        } else if let Some(acts) = Self::of_acts(source)
            .or_else(|| lines().any(|line| acts::heading(line) == Some("Parameter")).then_some(Self::Acts))
        {
            acts
        } else if ctwedge::is_meant(&source.text) {
            Self::CtWedge
        } else if lines().any(|line| dimacs::header(line).is_some()) {
            Self::Dimacs
        } else if is_table(source) {
            Self::Spreadsheet
        } else if !is_declaration && is_comment {
            Self::Dimacs
        } else if first.contains('^') && !is_declaration && lines().count() == 1 {
            Self::Shape
        } else if first.starts_with(|character: char| character.is_ascii_digit()) && !is_declaration {
            Self::Casa
        } else {
            Self::Pict
        }
    }

    /// Looks only at the first lines.
    pub fn of_acts(source: &Source) -> Option<Self> {
        let first = source.text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with("--"))?;
        let is_xml = ["<?xml", "<System", "<!--"].iter().any(|opening| first.starts_with(opening));
        if is_xml { Some(Self::ActsXml) } else { acts::heading(first).map(|_| Self::Acts) }
    }
}

/// PICT reads `a,b,c` as a parameter and its values. So only the file's ending can make a table of lines with commas.
fn is_table(source: &Source) -> bool {
    let is_declaration = |line: &&str| !pict::starts_rule(line) && !line.trim_start().starts_with('{');
    let mut lines = pict::meaningful_lines(&source.text).take_while(is_declaration);
    let ending = source.name.rsplit_once('.').map(|(_, ending)| ending.to_ascii_lowercase());
    if matches!(ending.as_deref(), Some("csv" | "tsv")) {
        return lines.any(|line| !line.contains(':'));
    }
    let is_header = |line: &str| {
        line.trim().contains(['\t', ';']) && line.contains(char::is_alphabetic) && !line.contains([':', '^'])
    };
    lines.take_while(|line| !line.contains(',')).any(is_header)
}

/// Reads a model that is all in one text, whatever its format.
pub fn parse_model(source: Source) -> Result<LoadedModel, Error> {
    let model = match Format::of(&source) {
        Format::Shape => shape::parse(&source)?,
        Format::Casa => casa::parse_model(&source)?,
        Format::Dimacs => dimacs::parse(&source, true)?,
        Format::CtWedge => ctwedge::parse(&source)?,
        Format::Spreadsheet => return spreadsheet::parse(source),
        Format::Toml => return design::parse(source),
        Format::Acts => return acts::parse(source),
        Format::ActsXml => return acts::xml::parse(source),
        Format::Pict => {
            let mut loaded = pict::read(source, Syntax::default())?;
            let Source { name, text } = &loaded.source;
            if !text.contains(':') && loaded.model.rules.is_empty() && loaded.model.parameters.len() > 1 {
                loaded.warnings.push(format!(
                    "warning: {name} is read with a parameter a line. If it has one a column, give it the ending .csv"
                ));
            }
            return Ok(loaded);
        }
    };
    Ok(LoadedModel::new(model, source))
}
