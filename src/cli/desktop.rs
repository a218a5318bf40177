//! Adapts the program to the desktop that it draws on: one where it was started by a double click, or none at all.

use std::path::Path;

/// Whether the program was started from the Windows Explorer or the macOS Finder.
pub(super) fn is_started_from_desktop() -> bool {
    cfg_select! {
        // Only the build without a console has no handle for standard error.
        windows => std::os::windows::io::AsRawHandle::as_raw_handle(&std::io::stderr()).is_null(),
        target_os = "macos" => {
            const LAUNCHD_PROCESS_ID: u32 = 1;
            std::os::unix::process::parent_id() == LAUNCHD_PROCESS_ID
                && std::env::current_exe().is_ok_and(|path| path.ancestors().any(|it| it.ends_with("Contents/MacOS")))
        }
        _ => false,
    }
}

/// Makes a crash show a dialog, and gives saved files a folder that can be written to.
pub(super) fn prepare() {
    std::panic::set_hook(Box::new(|panic| {
        // The program survives the panic of a worker, and reports it in the window.
        if std::thread::current().name() == Some("main") {
            show_error(&format!("The program has crashed. Please report this:\n\n{panic}"));
        }
    }));
    // The Finder starts a program in the root folder.
    if std::env::current_dir().is_ok_and(|folder| folder == Path::new("/")) {
        dirs::document_dir().into_iter().for_each(|folder| drop(std::env::set_current_dir(folder)));
    }
}

pub(super) fn show_error(message: &str) {
    rfd::MessageDialog::new()
        .set_level(rfd::MessageLevel::Error)
        .set_title("Switchback")
        .set_description(message)
        .show();
}

/// Keeps the Wayland library quiet where `XDG_RUNTIME_DIR` is unset, as it is in a container.
///
/// Mesa looks for a Wayland display even when it draws offscreen, and without the variable the Wayland library prints
/// an error of its own. A folder that does not exist means "no display" silently. A running process cannot safely
/// change its own environment, so this replaces the process with a copy that has the variable.
#[cfg(target_os = "linux")]
pub(super) fn restart_if_runtime_dir_is_unset() {
    use std::env;
    use std::os::unix::process::CommandExt;

    const VARIABLE: &str = "XDG_RUNTIME_DIR";
    let mut arguments = env::args_os();
    if env::var_os(VARIABLE).is_none()
        && let (Ok(program), Some(name)) = (env::current_exe(), arguments.next())
    {
        // `exec` returns only if it fails, and the program then runs on with nothing worse than the stray message.
        let _ = std::process::Command::new(program).arg0(name).args(arguments).env(VARIABLE, "/nonexistent").exec();
    }
}
