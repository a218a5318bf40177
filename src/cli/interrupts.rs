//! Ctrl+C, SIGTERM and SIGHUP in the commands, none of which may leave a temporary file behind.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use crate::formats::delete_unfinished_files;

/// Signals that come this soon after the first count as the same request. A closing terminal sends two.
const REPEAT_TIME: Duration = Duration::from_millis(500);

static STOPS_GRACEFULLY: AtomicBool = AtomicBool::new(false);
static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// From now on a signal deletes any unfinished files, and then ends the process with a failure.
pub(super) fn catch_signals() {
    let mut first_signal = None;
    let handler = move || {
        IS_INTERRUPTED.store(true, Relaxed);
        if !STOPS_GRACEFULLY.load(Relaxed) || first_signal.get_or_insert_with(Instant::now).elapsed() > REPEAT_TIME {
            let _no_more_files = delete_unfinished_files();
            std::process::exit(1);
        }
    };
    if let Err(error) = keeping_nohup(|| ctrlc::set_handler(handler)) {
        log::debug!("signals are not caught: {error}");
    }
}

/// From now on the first signal only makes the result return true, so that the command can finish its files.
pub(super) fn stop_gracefully() -> impl Fn() -> bool {
    STOPS_GRACEFULLY.store(true, Relaxed);
    || IS_INTERRUPTED.load(Relaxed)
}

/// Installs a handler, but goes on ignoring SIGHUP if the process was started that way, as by `nohup`.
#[cfg(unix)]
fn keeping_nohup<T>(install: impl FnOnce() -> T) -> T {
    // SAFETY: ignoring a signal installs no code that could run.
    let ignore_hang_up = || unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
    let was_ignored = ignore_hang_up() == libc::SIG_IGN;
    let installed = install();
    if was_ignored {
        ignore_hang_up();
    }
    installed
}

#[cfg(not(unix))]
fn keeping_nohup<T>(install: impl FnOnce() -> T) -> T {
    install()
}
