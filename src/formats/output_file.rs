//! Atomic file output. A file is written under a temporary name in its folder, and then renamed in one step.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use flate2::Compression;
use flate2::write::GzEncoder;
use tempfile::TempPath;

use super::{FormatError, lowercase_extension};

/// The temporary files that exist now, which must be deleted if a signal ends the process.
static UNFINISHED_FILES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn unfinished_files() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED_FILES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Deletes every temporary file. No more are made while the result is kept, so keep it until the process has exited.
pub(crate) fn delete_unfinished_files() -> impl Sized {
    let files = unfinished_files();
    files.iter().for_each(|path| drop(fs::remove_file(path)));
    files
}

/// A file that is being written, compressed if its name ends in `.gz`. If it is dropped before `finish`, nothing is left
/// on disk and any old file stays.
pub(crate) struct OutputFile {
    path: PathBuf,
    file: BufWriter<Encoder>,
    /// The temporary file, or `None` for a device or a pipe, which is written directly.
    temporary: Option<TemporaryFile>,
}

enum Encoder {
    Plain(File),
    Gzip(Box<GzEncoder<File>>),
}

struct TemporaryFile {
    path: TempPath,
    /// The path that the file will replace.
    target: PathBuf,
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

/// The absolute path of the file that writing to `path` replaces, with symbolic links followed. The file need not exist.
pub(crate) fn resolve_output_path(path: &Path) -> io::Result<PathBuf> {
    const MAX_SYMLINK_DEPTH: usize = 40;
    let follow = |path: &PathBuf| Some(path.parent()?.join(path.read_link().ok()?));
    let path = std::iter::successors(Some(std::path::absolute(path)?), follow)
        .take(MAX_SYMLINK_DEPTH)
        .last()
        .unwrap_or_default();
    match path.parent().zip(path.file_name()) {
        Some((folder, name)) => path.canonicalize().or_else(|_| Ok(folder.canonicalize()?.join(name))),
        None => path.canonicalize(),
    }
}

impl OutputFile {
    pub(crate) fn create(path: &Path) -> Result<Self, FormatError> {
        let (file, temporary) = open(path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => write_error(path, "there is no such folder"),
            // The system's message names the temporary file, which would puzzle the user.
            kind @ (io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem) => write_error(path, kind),
            _ => write_error(path, error),
        })?;
        let encoder = match lowercase_extension(path).as_str() {
            "gz" => Encoder::Gzip(Box::new(GzEncoder::new(file, Compression::fast()))),
            _ => Encoder::Plain(file),
        };
        Ok(Self { path: path.to_owned(), file: BufWriter::with_capacity(1 << 16, encoder), temporary })
    }

    /// Flushes the data to disk and moves the file to its final path.
    pub(crate) fn finish(self) -> Result<(), FormatError> {
        let finish = || {
            let file = match self.file.into_inner()? {
                Encoder::Plain(file) => file,
                Encoder::Gzip(encoder) => encoder.finish()?,
            };
            let Some(TemporaryFile { path, target }) = self.temporary else { return Ok(()) };
            file.sync_all()?;
            Ok::<_, io::Error>(path.persist(target)?)
        };
        finish().map_err(|error| write_error(&self.path, error))
    }
}

/// Opens a temporary file beside `path`, or opens `path` itself if it is a device or a pipe.
fn open(path: &Path) -> io::Result<(File, Option<TemporaryFile>)> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Ok((File::create(path)?, None));
    } else if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::other("the file is read-only"));
    }
    // A symbolic link is resolved, so that its target is replaced and the link stays.
    let target = resolve_output_path(path)?;
    let (folder, mut unfinished) = (target.parent().unwrap_or(&target), unfinished_files());
    let (file, path) =
        tempfile::Builder::new().prefix(".switchback-").make_in(folder, |path| File::create_new(path))?.into_parts();
    unfinished.retain(|earlier| earlier.exists());
    unfinished.push(path.to_path_buf());
    if let Some(old) = old {
        file.set_permissions(old.permissions())?;
    }
    Ok((file, Some(TemporaryFile { path, target })))
}

impl Write for Encoder {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Plain(file) => file.write(bytes),
            Self::Gzip(encoder) => encoder.write(bytes),
        }
    }

    /// Neither kind holds back anything that a reader could use before the file is finished.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
