//! Fault models, statistics, the study harness and the advice on strength.

pub mod advice;
pub mod analysis;
pub mod faults;
pub mod results;
pub mod stats;
pub mod study;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Input(#[from] tway_formats::Error),
    #[error(transparent)]
    Algorithm(#[from] tway_algorithms::Error),
    /// Settings that cannot be used, alone or with their model.
    #[error("{0}")]
    Settings(String),
    #[error("{model}: {cause}")]
    Model { model: String, cause: Box<Error> },
    #[error("{path}: {message}")]
    Folder { path: String, message: String },
    /// Trouble of ours, which says nothing about the program.
    #[error("cannot run {program}: {cause}")]
    Process { program: String, cause: std::io::Error },
}

impl Error {
    /// Names the model, unless the error already names its file.
    pub(crate) fn about(self, model: &str) -> Self {
        if matches!(self, Self::Input(_)) { self } else { Self::Model { model: model.into(), cause: Box::new(self) } }
    }
}
