//! What the program needs when it was started by a double click, and so has no terminal.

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
