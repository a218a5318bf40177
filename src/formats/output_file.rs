//! Atomic file output. A file is written under a temporary name in its folder, and then renamed in one step.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::FormatError;

/// A file that is being written. If it is dropped before `finish`, nothing is left on disk and any old file stays.
pub(crate) struct OutputFile {
    path: PathBuf,
    file: BufWriter<File>,
    /// The temporary file's path and the path that it will replace, or `None` for a device or a pipe, which is written
    /// directly.
    temporary: Option<(TempPath, PathBuf)>,
}

/// The error for a file that cannot be written.
pub(crate) fn write_error(path: &Path, cause: impl Display) -> FormatError {
    FormatError::in_file(path, format_args!("cannot be written: {cause}"))
}

/// Writes a whole file atomically.
pub(crate) fn write_file(path: &Path, bytes: &[u8]) -> Result<(), FormatError> {
    let mut file = OutputFile::create(path)?;
    file.write_all(bytes).map_err(|error| write_error(path, error))?;
    file.finish()
}

impl OutputFile {
    pub(crate) fn create(path: &Path) -> Result<Self, FormatError> {
        let (file, temporary) = open(path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => write_error(path, "there is no such folder"),
            // The system's message names the temporary file, which would puzzle the user.
            kind @ (io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem) => write_error(path, kind),
            _ => write_error(path, error),
        })?;
        Ok(Self { path: path.to_owned(), file: BufWriter::with_capacity(1 << 16, file), temporary })
    }

    /// Flushes the data to disk and moves the file to its final path.
    pub(crate) fn finish(mut self) -> Result<(), FormatError> {
        let finish = || {
            self.file.flush()?;
            let Some((temporary, target)) = self.temporary else { return Ok(()) };
            self.file.get_ref().sync_all()?;
            Ok::<_, io::Error>(temporary.persist(target)?)
        };
        finish().map_err(|error| write_error(&self.path, error))
    }
}

/// Opens a temporary file beside `path`, or opens `path` itself if it is a device or a pipe.
fn open(path: &Path) -> io::Result<(File, Option<(TempPath, PathBuf)>)> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Ok((File::create(path)?, None));
    } else if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::other("the file is read-only"));
    }
    // A symbolic link is resolved, so that its target is replaced and the link stays.
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().unwrap_or(&target);
    let (file, temporary) =
        tempfile::Builder::new().prefix(".switchback-").make_in(folder, |path| File::create_new(path))?.into_parts();
    if let Some(old) = old {
        file.set_permissions(old.permissions())?;
    }
    Ok((file, Some((temporary, target))))
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
