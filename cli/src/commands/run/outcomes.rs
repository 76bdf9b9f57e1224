//! The file of outcomes, which holds the rows so far however the run ends.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::Result;
use tway_algorithms::Model;
use tway_formats::Error;
use tway_formats::output::write_file;
use tway_formats::suite::{self, Format};
use tway_runner::execution::{Log, OutcomeTable, Record, outcome_row};

use crate::output::{Exact, format_of};

/// A file that cannot be added to is written anew this often, or more seldom if that would take a tenth of the time.
const SAVING_INTERVAL: Duration = Duration::from_secs(1);

pub struct OutcomeFile<'a> {
    path: &'a Path,
    model: &'a Model,
    format: Format,
    /// It is opened by the first outcome, so that a mistake in the command costs no earlier ones.
    table: Mutex<Option<OutcomeTable<File>>>,
    /// When to write it anew, once there is something new.
    due: Mutex<Option<Instant>>,
    pause: Mutex<Duration>,
}

impl<'a> OutcomeFile<'a> {
    pub fn new(path: &'a Path, model: &'a Model, exact: &Exact) -> Result<Self> {
        let format = format_of(path)?;
        exact.check_model(Some(path), format, model)?;
        Ok(Self { path, model, format, table: Mutex::default(), due: Mutex::default(), pause: SAVING_INTERVAL.into() })
    }

    fn separator(&self) -> Option<u8> {
        match self.format {
            Format::Tsv => Some(b'\t'),
            Format::Csv => Some(b','),
            Format::Json | Format::Xlsx => None,
        }
    }

    pub fn push(&self, record: &Record) -> Result<(), Error> {
        let Some(separator) = self.separator() else {
            locked(&self.due).get_or_insert_with(|| Instant::now() + *locked(&self.pause));
            return Ok(());
        };
        let mut table = locked(&self.table);
        let mut write = || {
            let open = table
                .take()
                .map_or_else(|| File::create(self.path).map(|out| OutcomeTable::new(out, separator)), Ok)?;
            table.insert(open).push(self.model, record, None)
        };
        write().map_err(|cause| Error::Write { path: self.path.display().to_string(), cause })
    }

    /// A failure here is reported by the last save, if it lasts.
    pub fn save_if_due(&self, log: &Mutex<Log>) {
        let started = Instant::now();
        if locked(&self.due).take_if(|due| *due <= started).is_some() {
            let log = locked(log).clone();
            _ = self.save(&log);
            *locked(&self.pause) = SAVING_INTERVAL.max(10 * started.elapsed());
        }
    }

    /// Writes all the rows, with their causes. A pipe has had its rows already.
    pub fn save(&self, log: &Log) -> Result<(), Error> {
        if log.records.is_empty() || self.separator().is_some() && !self.path.is_file() {
            return Ok(());
        }
        write_file(self.path, |out| self.write(out, log))
    }

    fn write(&self, out: &mut dyn Write, log: &Log) -> io::Result<()> {
        if let Some(separator) = self.separator() {
            let mut table = OutcomeTable::new(out, separator);
            return log.records.iter().try_for_each(|record| table.push(self.model, record, Some(log)));
        }
        let (mut header, mut rows) = (Vec::new(), Vec::new());
        for record in &log.records {
            let cells;
            (header, cells) = outcome_row(self.model, record, Some(log)).map_err(io::Error::other)?;
            rows.push(cells);
        }
        let (names, table) = suite::of_text(&header, &rows).map_err(io::Error::other)?;
        suite::write(out, &names, &table, self.format)
    }
}

fn locked<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics under this lock")
}
