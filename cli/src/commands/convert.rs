//! `tway convert`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use tway::Format;
use tway::formats::convert::{Converted, Target};
use tway::formats::output::write_file;
use tway::output::{TableFile, check_outputs};

use crate::common::{Outcome, Shared, say, say_all, to_stdout};
use crate::output::Exact;

#[derive(Args)]
#[command(
    after_help = "Examples:\n  tway convert model.ctw --to pict\n  tway convert font-dialog --to casa --lossy -o font.model"
)]
pub struct Convert {
    /// A file, a catalogue name, a public model, or a shape such as "3^4 2^5"
    model: String,
    /// The format to write
    #[arg(long, value_name = "FORMAT", value_parser = PossibleValuesParser::new(Target::ALL.map(|(_, name, _)| name))
        .try_map(|name| Target::ALL.into_iter().find(|known| known.1 == name).map(|known| known.0).ok_or("no such format")))]
    to: Target,
    /// Leave out what the format cannot say, where the valid rows stay the same
    #[arg(long)]
    lossy: bool,
    /// Write the model to this file. CASA's rules go beside it, with the ending .constraints
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    exact: Exact,
}

impl Convert {
    pub fn run(self, shared: &Shared) -> Result<Outcome> {
        let path = self.output.as_deref().filter(|path| *path != Path::new("-"));
        let beside = path.filter(|_| self.to == Target::Casa).map(|path| path.with_extension("constraints"));
        let loaded = shared.options().read(&self.model)?;
        say_all(&loaded.warnings);
        check_outputs(path.into_iter().chain(beside.as_deref()), &loaded.files)?;
        if let Some(path) = path.filter(|_| matches!(self.to, Target::Csv | Target::Tsv)) {
            let format = if self.to == Target::Csv { Format::Csv } else { Format::Tsv };
            TableFile::with_format(path, format).exact(self.exact.exact).check_definition(&loaded.model)?;
        }
        let Converted { text, constraints, left_out, .. } = loaded.convert(self.to, self.lossy)?;
        match (constraints, &beside) {
            (Some(rules), Some(beside)) => write_file(beside, |out| out.write_all(rules.as_bytes()))?,
            (Some(_), None) if !loaded.model.rules.is_empty() => {
                bail!("CASA keeps rules in a second file\nhelp: add -o NAME.model")
            }
            _ => {}
        }
        match path {
            Some(path) => write_file(path, |out| out.write_all(text.as_bytes()))?,
            None => to_stdout(|out| out.write_all(text.as_bytes()))?,
        }
        left_out.iter().for_each(|what| say(format!("left out: {what}")));
        Ok(Outcome::Held)
    }
}
