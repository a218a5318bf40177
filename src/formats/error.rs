//! The one error of every reader: where, and why.

use std::fmt::Display;
use std::io;
use std::path::Path;

#[derive(Debug, thiserror::Error)]
#[error("{place}: {cause}")]
pub(crate) struct FormatError {
    /// A file, `file:line`, or a flag as it was typed.
    place: String,
    cause: String,
}

impl FormatError {
    pub(super) fn new(place: impl Display, cause: impl Display) -> Self {
        Self { place: place.to_string(), cause: cause.to_string() }
    }

    pub(super) fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::new(path.display(), cause)
    }

    pub(super) fn at_line(path: &Path, line: usize, cause: impl Display) -> Self {
        Self::new(format_args!("{}:{line}", path.display()), cause)
    }

    pub(super) fn unreadable(path: &Path, error: &io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::in_file(path, "no such file"),
            _ if path.is_dir() => Self::in_file(path, "this is a folder, not a scene or a map"),
            io::ErrorKind::UnexpectedEof => Self::in_file(path, "the file is cut short"),
            _ => Self::in_file(path, format_args!("cannot be read: {error}")),
        }
    }
}
