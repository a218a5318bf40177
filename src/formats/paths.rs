//! Helpers for the names of files.

use std::path::{Path, PathBuf};

/// A path's extension in lower case, or an empty string if it has none.
pub(crate) fn lowercase_extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The lower-case extension that names an output's format, which comes before a last `.gz`.
pub(crate) fn format_extension(path: &Path) -> String {
    if lowercase_extension(path) == "gz" {
        lowercase_extension(&path.with_extension(""))
    } else {
        lowercase_extension(path)
    }
}

/// The first of `stem-001.extension`, `stem-002.extension` and so on that neither exists nor `is_taken`.
pub(crate) fn next_numbered_path(stem: &Path, extension: &str, is_taken: impl Fn(&Path) -> bool) -> PathBuf {
    let mut paths = (1..).map(|number| PathBuf::from(format!("{}-{number:03}.{extension}", stem.display())));
    paths.find(|path| !path.exists() && !is_taken(path)).unwrap_or_default()
}
