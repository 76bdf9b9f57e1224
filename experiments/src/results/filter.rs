//! A part of a study's results.

use std::collections::HashSet;

use wildmatch::WildMatch;

use super::{Results, Run, Tables};
use crate::Error;
use tway_formats::words;

/// An empty list keeps everything.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Keep only these models; * and ? are wildcards.
    pub models: Vec<String>,
    /// Keep only these contestants; * and ? are wildcards.
    pub algorithms: Vec<String>,
    /// Keep only these strengths
    pub strengths: Vec<usize>,
}

/// The names that some pattern fits. A pattern that fits none is a mistake.
fn chosen<'a>(patterns: &[String], names: impl Iterator<Item = &'a str> + Clone) -> Result<HashSet<String>, Error> {
    let mut chosen: HashSet<String> = names.clone().filter(|_| patterns.is_empty()).map(Into::into).collect();
    for pattern in patterns {
        let matcher = WildMatch::new(pattern);
        let fitting =
            names.clone().filter(|name| matcher.matches(name) || matcher.matches(name.trim_start_matches('\'')));
        if fitting.clone().next().is_none() {
            let help = tway_formats::nearest(pattern, names);
            return Err(Error::Settings(format!("nothing in the study fits `{pattern}`\nhelp: {help}")));
        }
        chosen.extend(fitting.map(Into::into));
    }
    Ok(chosen)
}

impl Filter {
    pub fn apply(&self, Results { mut manifest, mut tables }: Results) -> Result<Results, Error> {
        let asked: Vec<String> = self.strengths.iter().map(usize::to_string).collect();
        let kinds = [("models", &self.models), ("contestants", &self.algorithms), ("strengths", &asked)];
        let parts = kinds
            .iter()
            .filter(|kind| !kind.1.is_empty())
            .map(|(kind, patterns)| format!("{kind} {}", words::list(*patterns)));
        manifest.filter = Some(parts.collect::<Vec<_>>().join("; ")).filter(|words| !words.is_empty());
        if manifest.filter.is_none() {
            return Ok(Results { manifest, tables });
        }
        let models = chosen(&self.models, manifest.models.iter().map(|model| &*model.name))?;
        let contestants = chosen(&self.algorithms, manifest.contestants.iter().map(|one| &*one.name))?;
        let all: Vec<String> = manifest.strengths.iter().map(usize::to_string).collect();
        let strengths = chosen(&asked, all.iter().map(String::as_str))?;
        manifest.models.retain(|model| models.contains(&model.name));
        manifest.contestants.retain(|one| contestants.contains(&one.name));
        manifest.strengths.retain(|strength| strengths.contains(&strength.to_string()));

        let Tables { runs, detections, curves, traces, faults } = &mut tables;
        runs.retain(|run: &Run| {
            models.contains(&run.model)
                && manifest.strengths.contains(&(run.strength as usize))
                && run.matched_to.iter().chain([&run.algorithm]).all(|name| contestants.contains(name))
        });
        if runs.is_empty() {
            return Err(Error::Settings(
                "no run passes the filters\nhelp: a matched sampler needs the contestant that it matches".into(),
            ));
        }
        let kept: HashSet<_> = runs.iter().map(|run| run.run).collect();
        detections.retain(|one| kept.contains(&one.run));
        curves.retain(|one| kept.contains(&one.run));
        traces.retain(|one| kept.contains(&one.run));
        faults.retain(|fault| models.contains(&fault.model));
        Ok(Results { manifest, tables })
    }
}
