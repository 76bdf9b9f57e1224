//! Formats that tway does not read, so that it can say so and never takes one for PICT's.

use crate::{Diagnostic, Error, Source};

/// Endings that no format of tway's has, whatever the file's lines may look like.
const ENDINGS: [(&str, &str); 6] = [
    ("yml", "YAML"),
    ("yaml", "YAML"),
    ("json", "JSON"),
    ("ini", "an INI file"),
    ("properties", "a properties file"),
    ("citl", "CitLab's format"),
];

fn refusal(source: &Source, line: &str, format: &str) -> Error {
    let message = format!("this looks like {format}, which tway does not read as a model");
    let help = "write a parameter a line, as in `os: linux, mac`; or use TOML, ACTS, CTWedge, CASA, DIMACS, UVL or a spreadsheet";
    source.error(Diagnostic::new(source.span_of(line), message).help(help))
}

pub(crate) fn by_ending(source: &Source) -> Option<Error> {
    let (_, format) = ENDINGS.iter().find(|(ending, _)| source.has_ending(ending))?;
    Some(refusal(source, crate::pict::meaningful_lines(&source.text).next()?, format))
}

/// For a text that could not be read. A sign of another format then explains more than the reader's own error.
pub(crate) fn by_content(source: &Source) -> Option<Error> {
    let lines: Vec<&str> = crate::pict::meaningful_lines(&source.text).map(str::trim).take(200).collect();
    let first = *lines.first()?;
    let is_list =
        |line: &str, sign: char| line.split_once(sign).is_some_and(|(_, rest)| rest.trim_start().starts_with('['));
    let opens_with = |line: &str, words: &[&str]| line.split_once(' ').is_some_and(|(word, _)| words.contains(&word));
    let is_citlab = first.starts_with("Model ")
        && lines.iter().any(|line| opens_with(line, &["Enumerative", "Boolean", "Range", "Numbers"]));
    let format = if first.starts_with(['{', '[']) && serde_json::from_str::<serde::de::IgnoredAny>(&source.text).is_ok()
    {
        "JSON"
    } else if is_citlab {
        "CitLab's format"
    } else if first == "---"
        || lines.iter().all(|line| line.ends_with(':') || is_list(line, ':'))
            && lines.iter().any(|line| is_list(line, ':'))
        || lines.array_windows().any(|[key, item]| key.ends_with(':') && item.starts_with("- "))
    {
        "YAML"
    } else {
        return by_ending(source);
    };
    Some(refusal(source, first, format))
}
