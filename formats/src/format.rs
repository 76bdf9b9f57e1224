//! Telling a model's format by its content, because `.model` and `.txt` are each used for several.

use crate::features::{Reading, featureide, sxfm, uvl};
use crate::input::{NoFiles, Resolver};
use crate::names::number;
use crate::pict::{self, Syntax};
use crate::{Diagnostic, Error, LoadedModel, Source, acts, casa, ctwedge, design, dimacs, foreign, shape, spreadsheet};

/// An XML document's root must start within this many bytes.
const XML_HEAD: usize = 1 << 16;

#[derive(PartialEq)]
pub(crate) enum Format {
    Shape,
    Casa,
    Dimacs,
    Uvl,
    FeatureIde,
    Sxfm,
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
        if design::detect(source) || source.has_ending("toml") && source.toml::<toml::Table>().is_ok() {
            Self::Toml
        } else if let Some(feature_model) = Self::of_feature_model(source) {
            feature_model
        } else if let Some(acts) = Self::of_acts(source)
            .or_else(|| lines().any(|line| acts::heading(line) == Some("Parameter")).then_some(Self::Acts))
        {
            acts
        } else if ctwedge::detect(&source.text) {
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

    fn of_feature_model(source: &Source) -> Option<Self> {
        if !source.text.trim_start().starts_with('<') {
            return uvl::detect(source).then_some(Self::Uvl);
        }
        let head = source.text[..source.text.floor_char_boundary(XML_HEAD)].to_ascii_lowercase();
        sxfm::detect(&head).then_some(Self::Sxfm).or_else(|| featureide::detect(&head).then_some(Self::FeatureIde))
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
    if source.has_ending("csv") || source.has_ending("tsv") {
        return lines.any(|line| !line.contains(':'));
    }
    let is_header = |line: &str| {
        line.trim().contains(['\t', ';']) && line.contains(char::is_alphabetic) && !line.contains([':', '^'])
    };
    lines.take_while(|line| !line.contains(',')).any(is_header)
}

/// Reads a model that is all in one text, whatever its format.
pub fn parse_model(source: Source) -> Result<LoadedModel, Error> {
    parse_model_with(source, Reading::default(), &mut NoFiles)
}

/// Reads a model that may name other files, such as a TOML model's decision table.
pub fn parse_model_with(source: Source, reading: Reading, resolver: &mut dyn Resolver) -> Result<LoadedModel, Error> {
    let format = Format::of(&source);
    // The readers take the text, so this is looked for beforehand. It is believed only if they fail.
    let may_be_foreign = matches!(format, Format::Pict | Format::CtWedge | Format::ActsXml | Format::Spreadsheet);
    let foreign = may_be_foreign.then(|| foreign::by_content(&source)).flatten();
    parse_as(format, source, reading, resolver).map_err(|error| foreign.unwrap_or(error))
}

fn parse_as(
    format: Format,
    source: Source,
    reading: Reading,
    resolver: &mut dyn Resolver,
) -> Result<LoadedModel, Error> {
    let model = match format {
        Format::Shape => shape::parse(&source)?,
        Format::Casa => casa::parse_model(&source)?,
        Format::Dimacs => return dimacs::parse(source, reading),
        Format::Uvl => return uvl::parse(source, reading.features, resolver),
        Format::FeatureIde => return featureide::parse(source, reading.features),
        Format::Sxfm => return sxfm::parse(source, reading.features),
        Format::CtWedge => return ctwedge::parse(source),
        Format::Spreadsheet => return parse_sheet(source),
        Format::Toml => return design::parse(source, resolver),
        Format::Acts => return acts::parse(source),
        Format::ActsXml => return acts::xml::parse(source),
        Format::Pict => return parse_pict(source),
    };
    Ok(LoadedModel::new(model, source))
}

/// A decision table, or else a list of parameters and their values.
pub(crate) fn parse_sheet(source: Source) -> Result<LoadedModel, Error> {
    if design::decision::detect(&source) {
        return design::parse_table(source);
    }
    if let Some(header) = design::machine_header(&source) {
        let help = "give it to `tway machine`, or to `[machine]` in a TOML model; if these are parameters, rename one";
        return Err(source.error(Diagnostic::new(header, "this heads a table of transitions").help(help)));
    }
    spreadsheet::parse(source)
}

/// PICT reads nearly any line that has a colon or a comma, so it is asked only where nothing speaks for another format.
fn parse_pict(source: Source) -> Result<LoadedModel, Error> {
    if let Some(refusal) = foreign::by_ending(&source) {
        return Err(refusal);
    }
    let loaded = pict::read(source, Syntax::default())?;
    let source = &loaded.source;
    let written = loaded.model.as_written();
    let first = pict::meaningful_lines(&source.text).next().expect("a model has a parameter");
    let is_only_lists = written.rules.is_empty() && written.sub_models.is_empty();
    let has_no_choice =
        written.parameters.len() > 1 && written.parameters.iter().all(|parameter| parameter.values.len() == 1);
    let holds_list = |line: &&str| line.split_once(':').is_some_and(|(_, list)| list.trim().contains([' ', '|', '/']));
    if let Some(line) = pict::meaningful_lines(&source.text).filter(|_| has_no_choice && is_only_lists).find(holds_list)
    {
        let message = "this reads as a single value, as does every other list";
        return Err(source.error(Diagnostic::new(source.span_of(line), message).help("separate values with commas")));
    }
    // In a table, no row is longer than the one above it, and the names are no numbers.
    let widths: Vec<usize> = pict::meaningful_lines(&source.text).map(|line| line.split(',').count()).collect();
    let has_names = !first.contains(':') && first.split(',').all(|name| number(name.trim()).is_none());
    let could_be_table = has_names && widths.len() > 1 && widths.iter().rev().is_sorted();
    if is_only_lists && could_be_table && !source.has_ending("pict") {
        let message = "this could head a table with a parameter a column, or be one parameter and its values";
        let help = "give a table the ending .csv; for a parameter a line, put a colon after each name";
        return Err(source.error(Diagnostic::new(source.span_of(first), message).help(help)));
    }
    Ok(loaded)
}
