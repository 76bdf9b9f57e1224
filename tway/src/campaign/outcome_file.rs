//! The file of outcomes, which holds the rows so far however the run ends.

use std::fs::File;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use tway_formats::suite::Format;
use tway_runner::execution::{OutcomeTable, Record};

use super::{Observer, Report, Running, locked};
use crate::output::TableFile;
use crate::{Error, Model, Result};

/// A file that cannot be added to is written anew this often, or more seldom if that would take a tenth of the time.
const SAVING_INTERVAL: Duration = Duration::from_secs(1);

/// An observer that keeps a campaign's outcomes in a file as its rows end. Call [`save`](Self::save) at the end, to add
/// each row's causes.
pub struct OutcomeFile {
    file: TableFile,
    model: Model,
    /// It is opened by the first outcome, so that a mistake in the command costs no earlier ones.
    table: Mutex<Option<OutcomeTable<File>>>,
    /// When to write it anew, once there is something new.
    due: Mutex<Option<Instant>>,
    pause: Mutex<Duration>,
}

impl OutcomeFile {
    /// Fails now if the outcomes could not be written later.
    pub fn new(file: TableFile, model: &Model) -> Result<Self> {
        file.check(model)?;
        if file.format().is_for_samples() {
            return Err(Error::NoSample);
        }
        // The model's own texts have just been checked, and a row's detail starts with a word of ours.
        let file = file.exact(true);
        Ok(Self {
            file,
            model: model.clone(),
            table: Mutex::default(),
            due: Mutex::default(),
            pause: SAVING_INTERVAL.into(),
        })
    }

    /// Writes all the rows, with their causes. A pipe has had its rows already.
    pub fn save(&self, report: &Report) -> Result<()> {
        let is_pipe = self.separator().is_some() && !self.file.path().is_file();
        if report.rows.is_empty() || is_pipe {
            return Ok(());
        }
        self.file.write(&report.table())
    }

    fn separator(&self) -> Option<u8> {
        match self.file.format() {
            Format::Tsv => Some(b'\t'),
            Format::Csv => Some(b','),
            _ => None,
        }
    }
}

impl Observer for OutcomeFile {
    fn on_record(&self, record: &Record) -> Result<(), tway_formats::Error> {
        let Some(separator) = self.separator() else {
            locked(&self.due).get_or_insert_with(|| Instant::now() + *locked(&self.pause));
            return Ok(());
        };
        let path = self.file.path();
        let unwritable = |cause| tway_formats::Error::Write { path: path.display().to_string(), cause };
        let mut table = locked(&self.table);
        let open = match table.take() {
            Some(open) => open,
            None => OutcomeTable::new(File::create(path).map_err(unwritable)?, separator),
        };
        table.insert(open).push(self.model.definition(), record).map_err(unwritable)
    }

    fn on_tick(&self, campaign: &Running) {
        let started = Instant::now();
        if locked(&self.due).take_if(|due| *due <= started).is_some() {
            // A failure here is reported by the last save, if it lasts.
            _ = self.save(&campaign.with_report(|report| report));
            *locked(&self.pause) = SAVING_INTERVAL.max(10 * started.elapsed());
        }
    }
}
