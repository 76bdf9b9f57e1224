//! Writing a file whole or not at all.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::Error;

/// The start of the name of a file that is still being written.
pub const UNFINISHED: &str = ".tway-unfinished-";

/// Writes beside the file and then renames, so that a failure leaves what was there.
pub fn write_file(path: &Path, write: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>) -> Result<(), Error> {
    let fill = |file: &File| {
        let mut writer = BufWriter::new(file);
        write(&mut writer)?;
        writer.flush()
    };
    let replace = || {
        let existing = path.metadata().ok();
        // A device or a pipe cannot be replaced.
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return fill(&File::create(path)?);
        }
        let target = if existing.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
        let folder = target.parent().unwrap_or(&target);
        let temporary = tempfile::Builder::new().prefix(UNFINISHED).make_in(folder, |path| File::create_new(path))?;
        fill(temporary.as_file())?;
        if let Some(existing) = existing {
            temporary.as_file().set_permissions(existing.permissions())?;
        }
        temporary.persist(target).map(drop).map_err(|failure| failure.error)
    };
    replace().map_err(|cause| Error::Write { path: path.display().to_string(), cause })
}

pub fn create_folder(path: &Path) -> Result<(), Error> {
    std::fs::create_dir_all(path).map_err(|cause| Error::Write { path: path.display().to_string(), cause })
}
