//! `tway report`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use tway::experiments::analysis::Analysis;
use tway::experiments::results::{Filter, Results};
use tway::formats::output::{create_folder, write_file};
use tway::report::study::{COMPARISON_FILE, REPORT_FILE, comparison, findings, may_replace, write, write_notebook};

use crate::common::{Outcome, answer, say};

#[derive(Args)]
#[command(
    after_help = "Examples:\n  tway report out\n  tway report out --model 'cohen/*' -t 3 --out cohen\n  tway report new --compare old"
)]
pub struct Report {
    /// A folder of results
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Compare each contestant with its namesake in this folder, and write comparison.html
    #[arg(long, value_name = "DIR")]
    compare: Option<PathBuf>,
    /// Write to this folder [default: that of the results]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    filter: Filter,
}

impl Report {
    pub fn run(self) -> Result<Outcome> {
        let (results, out) = (self.read(&self.folder)?, self.out.as_ref().unwrap_or(&self.folder));
        let is_own = out.canonicalize().ok() == self.folder.canonicalize().ok();
        let names = || out.read_dir().into_iter().flatten().flatten().map(|file| file.file_name());
        let holds_report = names().any(|name| name == REPORT_FILE || name == COMPARISON_FILE)
            && !names().any(|name| tway::experiments::results::is_raw(name.as_ref()));
        let is_free = names().next().is_none()
            || holds_report && [REPORT_FILE, COMPARISON_FILE].iter().all(|name| may_replace(&out.join(name)));
        if !is_own && !is_free {
            bail!(
                "{}: it holds other files, which will not be overwritten\nhelp: choose another folder with --out",
                out.display()
            );
        }
        let earlier =
            self.compare.as_ref().map(|folder| self.read(folder).map(|results| (folder, results))).transpose()?;
        create_folder(out)?;
        let findings = match earlier {
            None => {
                if is_own && results.manifest.filter.is_some() {
                    say("note: this part replaces the whole report, which `tway report` without filters brings back");
                }
                publish(&results, out, is_own)?
            }
            Some((folder, earlier)) => {
                let [first, second] = [&self.folder, folder].map(|folder| folder.display().to_string());
                let (findings, page) =
                    comparison([(&first, &Analysis::new(&results)), (&second, &Analysis::new(&earlier))]);
                write_file(&out.join(COMPARISON_FILE), |file| file.write_all(page.as_bytes()))?;
                say(format!("the comparison is {}", out.join(COMPARISON_FILE).display()));
                findings
            }
        };
        answer(self.json, &serde_json::json!({ "findings": findings }), findings.join("\n"))
    }

    fn read(&self, folder: &Path) -> Result<Results> {
        let results = Results::read(folder)?;
        if let Some(shard) = results.manifest.shard {
            bail!("{} holds only shard {shard}\nhelp: join the shards with `tway study merge`", folder.display());
        }
        self.filter.apply(results).map_err(|error| anyhow::anyhow!("{}: {error}", folder.display()))
    }
}

/// Writes the report and its exports, and returns the findings. The notebook goes only beside the raw results.
pub fn publish(results: &Results, folder: &Path, has_raw_results: bool) -> Result<Vec<String>> {
    let analysis = Analysis::new(results);
    write(&analysis, folder)?;
    if has_raw_results {
        // A comparison is of the results as they were.
        _ = may_replace(&folder.join(COMPARISON_FILE)).then(|| std::fs::remove_file(folder.join(COMPARISON_FILE)));
        write_notebook(folder)?;
    }
    say(format!("the report is {}", folder.join(REPORT_FILE).display()));
    Ok(findings(&analysis))
}
