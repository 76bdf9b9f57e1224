//! The models that come with tway.

use tway_formats::Source;

pub struct Entry {
    pub name: &'static str,
    pub about: &'static str,
    /// A PICT or TOML model, or a shape.
    pub text: &'static str,
    /// For the shape of a named orthogonal array, that array's rows.
    pub runs: Option<usize>,
}

macro_rules! file {
    ($name:literal, $about:literal) => {
        file!($name, ".pict", $about)
    };
    ($name:literal, $ending:literal, $about:literal) => {
        Entry { name: $name, about: $about, text: include_str!(concat!("../catalogue/", $name, $ending)), runs: None }
    };
}

const fn classic(shape: &'static str) -> Entry {
    Entry { name: shape, about: "A classic shape from comparisons of pairwise tools", text: shape, runs: None }
}

macro_rules! array {
    ($runs:literal, $shape:literal) => {
        Entry {
            name: concat!("L", $runs),
            about: concat!("The orthogonal array for ", $shape),
            text: $shape,
            runs: Some($runs),
        }
    };
}

pub const ENTRIES: &[Entry] = &[
    file!("font-dialog", "A font dialog, in which two fonts have only some styles"),
    file!("web-app", "Where a web application runs"),
    file!("checkout", "A shop's checkout: customers, goods, delivery and payment"),
    file!("ci-matrix", "The builds of a C++ library"),
    file!("tls-server", "The settings of a TLS server and its client"),
    file!("video-export", "The export dialog of a video editor"),
    file!("text-box", ".toml", "A text box: ranges, boundaries and classes of text"),
    file!("browsers", ".toml", "Signing in: a conditional parameter, expected results and requirements"),
    file!("shipping", ".toml", "Shipping charges as a decision table"),
    file!("ticket", ".toml", "A ticket reservation as a state machine"),
    file!("sort-options", ".toml", "Options of GNU sort, for `tway run`"),
    Entry {
        name: "tcas",
        about: "The inputs of the TCAS collision-avoidance module",
        text: "2^7 3^2 4^1 10^2",
        runs: None,
    },
    classic("3^4"),
    classic("3^13"),
    classic("4^15 3^17 2^29"),
    classic("4^1 3^39 2^35"),
    classic("2^100"),
    classic("10^20"),
    array!(4, "2^3"),
    array!(8, "2^7"),
    array!(9, "3^4"),
    array!(12, "2^11"),
    array!(16, "2^15"),
    array!(18, "2^1 3^7"),
    array!(25, "5^6"),
    array!(27, "3^13"),
    array!(36, "2^11 3^12"),
];

/// The rows of the named orthogonal array that this text was loaded as.
pub fn runs_of(source: &Source) -> Option<usize> {
    ENTRIES.iter().find(|entry| entry.name == source.name && entry.text == source.text)?.runs
}
