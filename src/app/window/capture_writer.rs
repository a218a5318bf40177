//! Writes screenshots and profiler traces to numbered files in the current folder, on the worker pool.

use std::path::{Path, PathBuf};

use crate::app::ui::StatusMessages;
use crate::formats::{FormatError, OutputFile, next_numbered_path, write_error, write_png};
use crate::timing::{TraceSpan, write_chrome_trace};
use crate::world::pool::{Pool, Task};

#[derive(Default)]
pub(super) struct CaptureWriter {
    /// The files that workers are still writing, each with its job.
    pending: Vec<(PathBuf, Task<Result<(), FormatError>>)>,
}

impl CaptureWriter {
    pub(super) fn save_screenshot(&mut self, size: [u32; 2], rgba: Vec<u8>, pool: &Pool) {
        self.save_numbered("screenshot", "png", pool, move |path| write_png(path, size, &rgba));
    }

    pub(super) fn save_trace(&mut self, spans: Vec<TraceSpan>, pool: &Pool) {
        self.save_numbered("trace", "json", pool, move |path| {
            let mut file = OutputFile::create(path)?;
            write_chrome_trace(&spans, &mut file).map_err(|error| write_error(path, error))?;
            file.finish()
        });
    }

    /// Tells the user about each file that has been written, or has failed, since the last call.
    pub(super) fn announce_finished(&mut self, messages: &mut StatusMessages) {
        self.pending.retain(|(path, task)| {
            messages.announce(match task.poll() {
                None => return true,
                Some(Ok(Ok(()))) => format!("Saved {}", path.display()),
                Some(Ok(Err(error))) => error.to_string(),
                Some(Err(error)) => error.to_string(),
            });
            false
        });
    }

    /// Blocks until every pending file is written, and logs the failures.
    pub(super) fn flush(&mut self, pool: &Pool) {
        for (_, task) in self.pending.drain(..) {
            pool.log_failure(task.wait()).map(|written| pool.log_failure(written));
        }
    }

    /// Starts a job that calls `write` with the first path like `stem-001.extension` that is neither used nor pending.
    fn save_numbered(
        &mut self,
        stem: &str,
        extension: &str,
        pool: &Pool,
        write: impl FnOnce(&Path) -> Result<(), FormatError> + Send + 'static,
    ) {
        let path =
            next_numbered_path(stem.as_ref(), extension, |path| self.pending.iter().any(|(taken, _)| taken == path));
        self.pending.push((path.clone(), pool.spawn("saving a file", move |_| write(&path))));
    }
}
