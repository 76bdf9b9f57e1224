//! `journal.bin`: every finished run with its suite, appended as it ends. The tables are derived from it.
//!
//! A frame is [`MARK`], the payload's length and CRC-32 as little-endian 32-bit numbers, and a [`Line`] in MessagePack.
//! A reader skips to the next mark after a frame that does not check, so a torn write costs that frame alone and nothing
//! is ever truncated. Structs are stored as arrays: a new field goes last, with a default.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tway_algorithms::{Model, Parameter, Value};

use super::{Hardware, Stored, folder_error};
use crate::Error;

pub(super) const FILE: &str = "journal.bin";
const MARK: &[u8; 4] = b"\xF7tw2";
const HEAD: usize = 12;
/// A write survives the death of the process at once, and that of the machine once it is synced.
const SYNC_EVERY: Duration = Duration::from_secs(1);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Line<R = Box<Stored>> {
    Opening(Opening),
    Names(Names),
    Run(R),
}

/// Whose folder it is. There is one for each machine that has added to it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Opening {
    pub study: String,
    /// Its number, if the folder is a shard's.
    pub shard: Option<usize>,
    pub machine: u64,
    pub hardware: Hardware,
}

/// A model's parameters and values as a suite shows them, so that replay needs no model.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Names {
    pub key: u64,
    pub parameters: Vec<(String, Vec<String>)>,
}

impl Names {
    fn model(&self) -> Model {
        let parameter = |(name, values): &(String, Vec<String>)| {
            Parameter::new(name.clone(), values.iter().cloned().map(Value::named).collect())
        };
        Model::new(self.parameters.iter().map(parameter).collect())
    }
}

/// What a journal holds, oldest first.
#[derive(Default)]
pub(crate) struct Contents {
    pub openings: Vec<Opening>,
    pub names: Vec<Names>,
    pub runs: Vec<Stored>,
}

/// Whether these are no more than the start of a journal.
pub(super) fn is_begun(bytes: &[u8]) -> bool {
    bytes.starts_with(MARK) || MARK.starts_with(bytes)
}

impl Contents {
    pub(super) fn read(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(FILE);
        std::fs::read(&path).and_then(|bytes| Self::parse(&bytes)).map_err(|error| folder_error(&path, error))
    }

    pub(super) fn names_of(&self, stored: &Stored) -> Option<Model> {
        let mut model = self.names.iter().find(|names| names.key == stored.names)?.model();
        for (parameter, members) in model.parameters.iter_mut().zip(&stored.members) {
            parameter.values.extend(members.iter().cloned().map(Value::named));
        }
        Some(model)
    }

    pub(super) fn parse(mut bytes: &[u8]) -> io::Result<Self> {
        let (mut contents, marks) = (Self::default(), memchr::memmem::Finder::new(MARK));
        while let Some(start) = marks.find(bytes) {
            let Some(payload) = payload(&bytes[start..]) else {
                bytes = &bytes[start + 1..];
                continue;
            };
            match rmp_serde::from_slice::<Line>(payload) {
                Ok(Line::Opening(opening)) => contents.openings.push(opening),
                Ok(Line::Names(names)) => contents.names.push(names),
                Ok(Line::Run(run)) => contents.runs.push(*run),
                Err(error) => return Err(io::Error::other(format!("a later tway wrote it; upgrade tway ({error})"))),
            }
            bytes = &bytes[start + HEAD + payload.len()..];
        }
        Ok(contents)
    }
}

fn payload(frame: &[u8]) -> Option<&[u8]> {
    let number = |at: usize| Some(u32::from_le_bytes(*frame.get(at..)?.first_chunk()?));
    let (length, check) = (number(4)? as usize, number(8)?);
    frame.get(HEAD..HEAD + length).filter(|payload| length > 0 && crc32fast::hash(payload) == check)
}

pub(super) struct Writer {
    /// Opened to append.
    file: File,
    synced: Mutex<Instant>,
}

impl Writer {
    pub fn new(file: File) -> Self {
        Self { file, synced: Mutex::new(Instant::now()) }
    }

    pub fn append(&self, line: &Line<&Stored>) -> io::Result<()> {
        let mut frame = Vec::with_capacity(1024);
        frame.resize(HEAD, 0);
        rmp_serde::encode::write(&mut frame, line).map_err(io::Error::other)?;
        let (length, check) =
            (u32::try_from(frame.len() - HEAD).map_err(io::Error::other)?, crc32fast::hash(&frame[HEAD..]));
        frame[..HEAD].copy_from_slice([*MARK, length.to_le_bytes(), check.to_le_bytes()].as_flattened());
        let mut synced = self.synced.lock().expect("no writer panics");
        (&self.file).write_all(&frame)?;
        if synced.elapsed() < SYNC_EVERY {
            return Ok(());
        }
        *synced = Instant::now();
        drop(synced);
        self.sync()
    }

    pub fn sync(&self) -> io::Result<()> {
        self.file.sync_data()
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Seek};

    use super::*;

    #[test]
    fn a_torn_or_damaged_frame_costs_that_frame_alone() {
        let frame = |key: u64| {
            let (writer, mut bytes) = (Writer::new(tempfile::tempfile().unwrap()), Vec::new());
            writer.append(&Line::Names(Names { key, parameters: vec![("a".into(), vec!["b".into()])] })).unwrap();
            (&writer.file).rewind().and_then(|()| (&writer.file).read_to_end(&mut bytes)).unwrap();
            bytes
        };
        let [first, second, third] = [1, 2, 3].map(frame);
        let keys = |middle: &[u8]| -> Vec<u64> {
            Contents::parse(&[&first, middle, &third].concat()).unwrap().names.iter().map(|names| names.key).collect()
        };
        assert_eq!(keys(&second), [1, 2, 3]);
        for place in 0..second.len() {
            let mut damaged = second.clone();
            damaged[place] ^= 0x10;
            assert_eq!([keys(&second[..place]), keys(&damaged)], [[1, 3]; 2]);
        }
    }
}
