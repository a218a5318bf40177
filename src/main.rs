//! The `switchback` program.

// `.ci/package` sets this for the Windows program that is started by a double click.
#![cfg_attr(without_console, windows_subsystem = "windows")]

/// mimalloc keeps large arrays on huge pages, where the scattered reads of a big network cost far less.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    switchback::run_command_line()
}
