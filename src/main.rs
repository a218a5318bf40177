//! The `switchback` program.

// `.ci/package` sets this for the Windows program that is started by a double click.
#![cfg_attr(without_console, windows_subsystem = "windows")]

/// mimalloc keeps large arrays on huge pages, where the scattered reads of a big network cost far less.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    #[cfg(all(target_os = "linux", feature = "viewer"))]
    restart_if_runtime_dir_is_unset();
    switchback::run_command_line()
}

/// Keeps the Wayland library quiet where `XDG_RUNTIME_DIR` is unset, as it is in a container.
///
/// Mesa looks for a Wayland display even when it draws offscreen, and without the variable the Wayland library prints
/// an error of its own. A folder that does not exist means "no display" silently. A running process cannot safely
/// change its own environment, so this replaces the process with a copy that has the variable.
#[cfg(all(target_os = "linux", feature = "viewer"))]
fn restart_if_runtime_dir_is_unset() {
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
