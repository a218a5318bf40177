//! Files that appear whole or not at all. Each is written beside its place, and then takes it in one step.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::FormatError;

/// Dropped before it is finished, it leaves nothing behind.
pub(crate) struct OutputFile {
    path: PathBuf,
    file: BufWriter<File>,
    /// With the file that it replaces. None for a device or a pipe, which is written directly.
    staged: Option<(TempPath, PathBuf)>,
}

pub(crate) fn unwritable(path: &Path, cause: impl Display) -> FormatError {
    FormatError::in_file(path, format_args!("cannot be written: {cause}"))
}

pub(crate) fn write_file(path: &Path, bytes: &[u8]) -> Result<(), FormatError> {
    let mut file = OutputFile::create(path)?;
    file.write_all(bytes).map_err(|error| unwritable(path, error))?;
    file.finish()
}

impl OutputFile {
    pub(crate) fn create(path: &Path) -> Result<Self, FormatError> {
        let (file, staged) = open(path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => unwritable(path, "there is no such folder"),
            // Without the name of the staged file, which would only puzzle.
            kind @ (io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem) => unwritable(path, kind),
            _ => unwritable(path, error),
        })?;
        Ok(Self { path: path.to_owned(), file: BufWriter::with_capacity(1 << 16, file), staged })
    }

    pub(crate) fn finish(mut self) -> Result<(), FormatError> {
        let finish = || {
            self.file.flush()?;
            let Some((staged, target)) = self.staged else { return Ok(()) };
            self.file.get_ref().sync_all()?;
            Ok::<_, io::Error>(staged.persist(target)?)
        };
        finish().map_err(|error| unwritable(&self.path, error))
    }
}

fn open(path: &Path) -> io::Result<(File, Option<(TempPath, PathBuf)>)> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Ok((File::create(path)?, None));
    } else if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::other("the file is read-only"));
    }
    // A link keeps pointing at its file.
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().unwrap_or(&target);
    let (file, staged) =
        tempfile::Builder::new().prefix(".switchback-").make_in(folder, |path| File::create_new(path))?.into_parts();
    if let Some(old) = old {
        file.set_permissions(old.permissions())?;
    }
    Ok((file, Some((staged, target))))
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
