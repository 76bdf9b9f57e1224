//! Classes of text. Every text is of exactly one.

use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::seed::Rng;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TextKind {
    Empty,
    Random,
    Longest,
    Spaces,
    Lf,
    Crlf,
    Cr,
    TooLong,
}

use TextKind::{Cr, Crlf, Empty, Lf, Longest, Random, Spaces, TooLong};

impl TextKind {
    /// Those within the length, each with its name and the shortest `max_length` that has room for it.
    pub const VALID: [(Self, &str, usize); 7] = [
        (Empty, "empty", 1),
        (Random, "random", 2),
        (Longest, "longest", 1),
        (Spaces, "spaces", 6),
        (Lf, "lf", 8),
        (Crlf, "crlf", 8),
        (Cr, "cr", 8),
    ];

    pub fn of(text: &str, max_length: usize) -> Self {
        match text.chars().count() {
            0 => Empty,
            length if length > max_length => TooLong,
            length if length == max_length => Longest,
            _ if text.contains("\r\n") => Crlf,
            _ if text.contains('\r') => Cr,
            _ if text.contains('\n') => Lf,
            _ if text.contains(' ') => Spaces,
            _ => Random,
        }
    }

    /// Readers and editors change line ends. So a drawn text opens with the name of its own, which brings it back.
    pub(super) fn restored(text: &str) -> String {
        match text.split_once('\n') {
            Some(("crlf", rest)) => format!("crlf\r\n{rest}"),
            Some(("cr", rest)) => format!("cr\r{rest}"),
            _ => text.into(),
        }
    }

    pub(super) fn draw(self, max_length: usize, rng: &mut Rng) -> String {
        // A letter and then a digit, so that it is neither a number nor a word such as `empty`.
        let mut word = |shortest: usize, longest: usize| -> String {
            const SYMBOLS: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
            let length = rng.random_range(shortest..=longest.min(shortest + 15));
            let range = |place: usize| [0..52, 52..62, 0..62][place.min(2)].clone();
            (0..length).map(|place| char::from(SYMBOLS[rng.random_range(range(place))])).collect()
        };
        match self {
            Empty => String::new(),
            Random => word(1, max_length - 1),
            Longest => word(max_length, max_length),
            TooLong => word(max_length + 1, max_length + 1),
            Spaces => format!(" {} {} ", word(1, (max_length - 4) / 2), word(1, (max_length - 4) / 2)),
            Lf => format!("lf\n{}", word(1, max_length - 7)),
            Crlf => format!("crlf\r\n{}", word(1, max_length - 7)),
            Cr => format!("cr\r{}", word(1, max_length - 7)),
        }
    }
}
