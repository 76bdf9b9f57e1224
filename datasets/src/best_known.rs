//! The smallest published suite for a model: from the bundled figures, or from Colbourn's tables in the data folder.

use std::path::Path;

use serde::Deserialize;
use tway_algorithms::Model;

use crate::fingerprint;
use tway_formats::Error;

/// Each line has a model's name, its parameters, a key, a strength, the rows and their source. The key is the shape
/// of a model without rules, and otherwise the start of its fingerprint.
const BUNDLED: &str = include_str!("../catalogue/best-known.csv");
const COLBOURN: &str = "Colbourn's tables of November 2024";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BestKnown {
    pub rows: usize,
    pub source: String,
}

/// `rows` rows are enough for `k` columns of `v` values at strength `t`.
#[derive(Deserialize)]
struct Entry {
    t: usize,
    v: usize,
    k: usize,
    #[serde(rename = "N")]
    rows: usize,
}

pub fn best_known(model: &Model, strength: usize, data: Option<&Path>) -> Result<Option<BestKnown>, Error> {
    // The key of a model with rules tells what it asks for, and a shape does not.
    if model.special_goal().is_some() && model.rules.is_empty() {
        return Ok(None);
    }
    let domains = model.domains();
    let is_uniform = model.rules.is_empty() && domains.iter().all(|&values| values == domains[0]);
    let table = data.map(|data| data.join("sizes/colbourn-2024.csv")).filter(|table| is_uniform && table.is_file());
    let Some(table) = table else { return Ok(bundled(model, strength)) };
    let path = table.display().to_string();
    let bytes = std::fs::read(&table).map_err(|cause| Error::Read { path: path.clone(), cause })?;
    // Parsing every line would take longer than generating a small suite.
    let wanted = format!("\n{strength},{},", domains.first().unwrap_or(&0));
    let starts = [0].into_iter().chain(memchr::memmem::find_iter(&bytes, &wanted).map(|newline| newline + 1));
    let lines: Vec<&[u8]> =
        starts.flat_map(|start| bytes[start..].split_inclusive(|&byte| byte == b'\n').next()).collect();
    let entries = csv::Reader::from_reader(&lines.concat()[..]).into_deserialize().collect::<Result<Vec<Entry>, _>>();
    let entries = entries.map_err(|error| Error::Unusable { path, message: error.to_string() })?;
    let fits = |entry: &&Entry| entry.t == strength && domains.first() == Some(&entry.v) && entry.k >= domains.len();
    let listed = entries.iter().filter(fits).map(|entry| entry.rows).min();
    Ok(listed.map(|rows| BestKnown { rows, source: COLBOURN.into() }).or_else(|| bundled(model, strength)))
}

fn bundled(model: &Model, strength: usize) -> Option<BestKnown> {
    let key = std::cell::LazyCell::new(|| match model.rules.is_empty() {
        true => model.shape(),
        false => fingerprint(model)[..16].to_owned(),
    });
    // Parsing every line would take longer than generating a small suite.
    let parameters = format!(",{},", model.parameters.len());
    let lines = Vec::from_iter(BUNDLED.lines().filter(|line| line.contains(&parameters))).join("\n");
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(lines.as_bytes());
    reader.deserialize().find_map(|line| {
        let (_, parameters, own, t, rows, source): (String, usize, String, usize, usize, String) = line.ok()?;
        (parameters == model.parameters.len() && t == strength && own == *key).then_some(BestKnown { rows, source })
    })
}
