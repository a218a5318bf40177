//! Tests of the `switchback` program as a user meets it.

mod command_line;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod desktop;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod drag;
#[cfg(feature = "viewer")]
mod headless;
mod program;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod window;
