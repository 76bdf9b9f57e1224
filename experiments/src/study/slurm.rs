//! The script that runs a study as a Slurm job array.

use std::path::{Path, PathBuf};

use crate::Error;

pub struct JobArray {
    /// tway, and its options for every command.
    pub program: Vec<String>,
    pub study: String,
    /// The folder of the merged results. The shards' folders go in one beside it, with `-shards` after its name.
    pub out: PathBuf,
    /// Where the script runs, so that it may be submitted from anywhere.
    pub folder: PathBuf,
    pub shards: usize,
    pub cpus: usize,
    /// For all of a shard's trials together.
    pub memory_bytes: u64,
    /// More options for sbatch, each as it is typed.
    pub options: Vec<String>,
}

fn quoted(text: &str) -> Result<String, Error> {
    shlex::try_quote(text).map(Into::into).map_err(|error| Error::Settings(error.to_string()))
}

fn path(path: &Path) -> Result<String, Error> {
    quoted(path.to_str().ok_or_else(|| Error::Settings(format!("{} is not valid Unicode", path.display())))?)
}

impl JobArray {
    pub fn script(&self) -> Result<String, Error> {
        let Self { shards, cpus, .. } = self;
        if let Some(stray) = self.options.iter().find(|option| option.contains(char::is_control)) {
            return Err(Error::Settings(format!("{stray:?} is not an option of sbatch, such as --time=4:00:00")));
        }
        let words = self
            .options
            .iter()
            .map(|word| if word.contains([' ', '#', '"', '\'']) { quoted(word) } else { Ok(word.clone()) });
        let options = words.collect::<Result<Vec<_>, _>>()?.join(" ");
        let options = if options.is_empty() { options } else { format!("#SBATCH {options}\n") };
        let program = self.program.iter().map(|word| quoted(word)).collect::<Result<Vec<_>, _>>()?.join(" ");
        let out: PathBuf = self.out.components().collect();
        let (study, folder, out) = (quoted(&self.study)?, path(&self.folder)?, path(&out)?);
        let mebibytes = self.memory_bytes.div_ceil(1 << 20);
        Ok(format!(
            r#"#!/bin/sh
#SBATCH --job-name=tway
#SBATCH --array=1-{shards}
#SBATCH --cpus-per-task={cpus}
#SBATCH --hint=nomultithread
#SBATCH --mem={mebibytes}M
#SBATCH --requeue
{options}
# Submit this with sbatch, and again if any shard was cut short: each carries on where it was.
# Then `sh THIS_FILE merge` joins the shards and writes the report.
set -eu
cd {folder}
out={out}
if [ "${{1-}}" = merge ]; then
    set --
    for shard in $(seq {shards}); do set -- "$@" "$out-shards/$shard"; done
    exec {program} study merge --out="$out" -- "$@"
fi
shard=$SLURM_ARRAY_TASK_ID
exec {program} study run --threads {cpus} --shard "$shard/{shards}" --out="$out-shards/$shard" -- {study}
"#
        ))
    }
}
