//! Suites that a new one extends, or steers away from.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use tway_algorithms::classes::ConcreteValues;
use tway_algorithms::constraints::Constraints;
use tway_algorithms::coverage::Checker;
use tway_algorithms::{Model, Suite};
use tway_formats::Error;
use tway_formats::pict::Syntax;
use tway_formats::suite::{self, Earlier};

use crate::common::{row_numbers, say};

/// The rows of a file that the model still allows, with a warning about the others. A lenient reading keeps what it can
/// of a row with an unknown value, and drops repeats.
pub fn allowed_rows(
    path: &Path,
    model: &Model,
    constraints: &Constraints,
    syntax: Syntax,
) -> Result<(Suite, Vec<ConcreteValues>), Error> {
    let Earlier { suite, texts, outdated, warnings } = suite::read_earlier(path, model, syntax)?;
    warnings.iter().for_each(say);
    let warn = |rows: &[usize], before: &str, after: &str| {
        if !rows.is_empty() {
            say(format!("warning: {before} {} of {}, {after}", row_numbers(rows), path.display()));
        }
    };
    let mut dropped = Checker::new(model, constraints).invalid_rows(&suite);
    warn(&dropped, "the rules forbid", "which will not be kept");
    if !syntax.is_lenient {
        warn(&outdated, "the model lacks a value in", "which will not be kept");
        dropped.extend(outdated);
    }
    let (dropped, mut seen): (HashSet<usize>, _) = (dropped.into_iter().collect(), HashSet::new());
    let mut allowed: Vec<usize> = (0..suite.len()).filter(|row| !dropped.contains(row)).collect();
    let repeats: Vec<usize> = allowed.iter().copied().filter(|&row| !seen.insert(suite.row(row))).collect();
    warn(
        &repeats,
        "an earlier row is repeated in",
        if syntax.is_lenient { "which will not be kept" } else { "which will be kept" },
    );
    if syntax.is_lenient {
        allowed.retain(|&row| {
            repeats.binary_search(&row).is_err() && tway_algorithms::Cell::of(suite.row(row)).next().is_some()
        });
    }
    Ok((suite.select(allowed.iter().copied()), allowed.into_iter().map(|row| texts[row].clone()).collect()))
}

/// What `read` gives for each file, one after another. `None` if there are no files.
pub fn joined(paths: &[PathBuf], read: impl FnMut(&PathBuf) -> Result<Suite, Error>) -> Result<Option<Suite>, Error> {
    let suites = paths.iter().map(read).collect::<Result<Vec<_>, _>>()?;
    Ok(suites.first().map(|first| Suite::from_rows(first.columns(), suites.iter().flat_map(Suite::rows))))
}
