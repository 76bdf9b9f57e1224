//! Why an operation cannot be done.

use std::path::PathBuf;

use tway_formats::words::{excerpt, row_numbers};

/// Why an operation cannot be done. Displayed, it names the place and the cause, and often the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file cannot be read or written, or its text is faulty.
    #[error(transparent)]
    Input(#[from] tway_formats::Error),
    /// The job is impossible, too large, out of time or cancelled.
    #[error(transparent)]
    Generation(#[from] tway_algorithms::Error),
    /// The program under test cannot be run or judged.
    #[error(transparent)]
    Execution(#[from] tway_runner::Error),
    /// A study or a fault model cannot be used.
    #[cfg(feature = "studies")]
    #[error(transparent)]
    Study(#[from] tway_experiments::Error),
    /// The format that was asked for cannot express the model.
    #[error(transparent)]
    Conversion(#[from] tway_formats::convert::Unsayable),
    /// Text such as `Font=Arial` names no value of the model. This holds the message.
    #[error("{0}")]
    UnknownValue(String),
    /// A combination names one parameter twice.
    #[error("a row has one value of each parameter, so name each at most once")]
    RepeatedParameter,
    /// A rename leads to a name that the model does not have.
    #[error("the model has no parameter or value `{new}` to rename `{old}` to\nhelp: {help}")]
    UnknownRename {
        /// The name in the suite.
        old: String,
        /// The name that the model lacks.
        new: String,
        /// The nearest name that it has.
        help: String,
    },
    /// Only a covering algorithm can steer away from earlier suites. This holds the algorithm's name.
    #[error("`{0}` cannot steer away from earlier suites; use a covering algorithm")]
    CannotSteer(&'static str),
    /// The model has no decision table. This holds the model's name.
    #[error("{0} has no `[decision]`")]
    NoDecisionTable(String),
    /// A suite that was to be run has these invalid rows, counted from 0.
    #[error("the rules forbid {} of the suite, so nothing was run", row_numbers(.0))]
    InvalidRows(Vec<usize>),
    /// A campaign cannot judge new rows.
    #[error("a campaign runs new rows, and only the suite has expected results; state them in the model")]
    ResultsOnlyInSuite,
    /// Writing this file would destroy an input or another output.
    #[error("{} is an input or another output, and would be overwritten; write to another file", .0.display())]
    Overwrite(PathBuf),
    /// A file's ending promises a format that tway does not write.
    #[error("tway does not write .{0} files\nhelp: end the name in .xlsx, .csv, .tsv or .json")]
    ForeignEnding(String),
    /// A spreadsheet would run a cell of a CSV file.
    #[error("a spreadsheet that opens {} would run `{}` as a formula", .path.display(), excerpt(.text))]
    Formula {
        /// The CSV file.
        path: PathBuf,
        /// The cell.
        text: String,
    },
    /// A format for a product line's samples cannot hold the table.
    #[error("{}", tway_formats::suite::NO_SAMPLE)]
    NoSample,
    /// A study was given options for reading its models, which only its file may state.
    #[error(
        "a study says in its file how its models are read\nhelp: write `features = \"leaves\"` there, or mend the DIMACS header"
    )]
    StudyReading,
    /// The model has too many rules for its valid rows to be counted.
    #[error("the model has too many rules for its valid rows to be counted")]
    Uncountable,
    /// More rows are said to fail than there are.
    #[error("more rows cannot fail than the {0} that there are")]
    TooManyFailing(String),
    /// No sample of any practical size can answer the question.
    #[error("the fault or difference is so small that no number of rows or runs would find it")]
    Undetectable,
    /// Masking and a trigger probability describe faults together, and not each on its own.
    #[error("this describes each fault on its own, so it takes no masking and no trigger probability")]
    NotPerFault,
    /// A profile alone gives a floor, for which no faults are seeded.
    #[error("a profile gives only a floor, so it takes no settings for seeded, flaky or masked faults")]
    FloorOnly,
    /// Choosing a strength and polishing need an algorithm whose suites are complete. This holds the algorithm's name.
    #[error("this needs complete suites, which `{0}` does not give; use a covering algorithm")]
    NotCovering(&'static str),
    /// A folder holds only one part of a study's results.
    #[error("{} holds only shard {shard}\nhelp: join the shards with `tway study merge`", .folder.display())]
    OnlyShard {
        /// The folder.
        folder: PathBuf,
        /// The part, as in `2/8`.
        shard: String,
    },
    /// A report would be written among files that are not a report.
    #[error("{}: it holds other files, which will not be overwritten", .0.display())]
    FolderInUse(PathBuf),
    /// No model or study of this name comes with tway.
    #[error("nothing bundled is named `{name}`\nhelp: {help}")]
    NotBundled {
        /// The name.
        name: String,
        /// The nearest that there is.
        help: String,
    },
    /// No public data set has this name.
    #[error("no set that can be downloaded is named `{name}`\nhelp: {help}")]
    UnknownSet {
        /// The name.
        name: String,
        /// The nearest that there is.
        help: String,
    },
}
