//! The `switchback` program.

/// It keeps large arrays on huge pages, where a big network's scattered reads cost far less.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // Mesa looks for a Wayland display even when drawing offscreen, and without this variable, as in a container,
    // the Wayland library prints an error of its own. A folder that does not exist says "no display" quietly.
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread has been started, so none can be reading the environment.
        unsafe { std::env::set_var("XDG_RUNTIME_DIR", "/nonexistent") };
    }
    switchback::run_command_line()
}
