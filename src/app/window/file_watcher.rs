//! Detects by polling that another program has changed a file.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// A file's modification time and its length in bytes.
type FileVersion = (SystemTime, u64);

pub(super) struct FileWatcher {
    path: Option<PathBuf>,
    last_seen: Option<FileVersion>,
}

impl FileWatcher {
    /// Watches for changes from now on. A watcher without a path never reports a change.
    pub(super) fn new(path: Option<&Path>) -> Self {
        Self { path: path.map(Path::to_owned), last_seen: path.and_then(file_version) }
    }

    /// Returns whether the file has changed since the last poll.
    ///
    /// A missing file counts as unchanged, because a text editor may remove a file for a moment while saving it.
    pub(super) fn poll(&mut self) -> bool {
        let version = self.path.as_deref().and_then(file_version);
        version.is_some_and(|version| self.last_seen.replace(version) != Some(version))
    }
}

fn file_version(path: &Path) -> Option<FileVersion> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_is_reported_once_and_a_missing_file_is_not_a_change() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("scene.toml");
        std::fs::write(&path, "a").unwrap();
        let mut watcher = FileWatcher::new(Some(&path));
        assert!(!watcher.poll());
        std::fs::remove_file(&path).unwrap();
        assert!(!watcher.poll());
        std::fs::write(&path, "ab").unwrap();
        assert_eq!([watcher.poll(), watcher.poll()], [true, false]);
    }
}
