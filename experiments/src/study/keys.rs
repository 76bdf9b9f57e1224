//! Hashes that name runs, and that tell whether a stored run still holds.

use std::fmt::{Debug, Display, Write};
use std::io::Read;
use std::path::Path;

use sha2::{Digest, Sha256};
use tway_algorithms::Suite;

use crate::Error;
use crate::results::{RunId, Tag, folder_error};

/// Hashes of the sources of the generators and the checker, and of the readers and this crate.
pub(super) const GENERATORS: &str = env!("TWAY_GENERATORS");
pub(super) const HARNESS: &str = env!("TWAY_HARNESS");

#[derive(Default)]
struct Hasher(Sha256);

impl Write for Hasher {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.0.update(text);
        Ok(())
    }
}

fn word(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

/// A name and a 31-bit seed that depend on these parts alone.
pub(super) fn identity(parts: &[&dyn Display]) -> (RunId, u64) {
    let mut hash = Hasher::default();
    parts.iter().for_each(|part| _ = write!(hash, "{part}\0"));
    let hash = hash.0.finalize();
    (Tag(word(&hash[..7])), word(&hash[8..12]) >> 1)
}

/// A hash of a value's debugging text. Should that text ever change, runs are done again, which is the safe side.
pub(super) fn key(value: &impl Debug) -> u64 {
    let mut hash = Hasher::default();
    _ = write!(hash, "{value:?}");
    word(&hash.0.finalize()[..8])
}

pub(super) fn joined<const N: usize>(keys: [u64; N]) -> u64 {
    word(&Sha256::digest(keys.map(u64::to_le_bytes).as_flattened())[..8])
}

pub(super) fn of_file(path: &Path) -> Result<u64, Error> {
    let read = || {
        let (mut file, mut hash, mut block) = (std::fs::File::open(path)?, Sha256::new(), vec![0; 1 << 16]);
        while let length @ 1.. = file.read(&mut block)? {
            hash.update(&block[..length]);
        }
        Ok(word(&hash.finalize()[..8]))
    };
    read().map_err(|error: std::io::Error| folder_error(path, error))
}

/// The same for the same rows in any order.
pub(super) fn of_rows(suite: &Suite) -> Tag<'h'> {
    let mut rows: Vec<&[u16]> = suite.rows().collect();
    rows.sort_unstable();
    let bytes: Vec<u8> = rows.into_iter().flatten().flat_map(|value| value.to_le_bytes()).collect();
    Tag(word(&Sha256::digest(bytes)[..7]))
}
