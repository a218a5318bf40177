//! The error of every reader and writer, which says where the problem is and what caused it.

use std::fmt::Display;
use std::io;
use std::path::Path;

/// A problem with a file or a command-line override, printed as `location: cause`.
#[derive(Debug, thiserror::Error)]
#[error("{location}: {cause}")]
pub(crate) struct FormatError {
    /// A file's path, a path and a line as `file:line`, or a flag as it was typed.
    location: String,
    cause: String,
}

impl FormatError {
    pub(super) fn new(location: impl Display, cause: impl Display) -> Self {
        Self { location: location.to_string(), cause: cause.to_string() }
    }

    pub(super) fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::new(path.display(), cause)
    }

    pub(super) fn at_line(path: &Path, line: usize, cause: impl Display) -> Self {
        Self::new(format_args!("{}:{line}", path.display()), cause)
    }

    /// Adds another error on a line of its own.
    pub(super) fn followed_by(self, next: Self) -> Self {
        Self { cause: format!("{}\n{next}", self.cause), ..self }
    }

    pub(super) fn into_location(self) -> String {
        self.location
    }

    /// Describes in plain words why a file could not be opened or read.
    pub(super) fn unreadable(path: &Path, error: &io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::in_file(path, "no such file"),
            _ if path.is_dir() => Self::in_file(path, "this is a folder, not a scene or a map"),
            io::ErrorKind::UnexpectedEof => Self::in_file(path, "the file is cut short"),
            _ => Self::in_file(path, format_args!("cannot be read: {error}")),
        }
    }
}
