//! Tests of the `switchback` program as a user meets it.

mod command_line;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod desktop;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod drag;
mod export;
#[cfg(feature = "viewer")]
mod headless;
mod input;
#[cfg(target_os = "linux")]
mod limits;
mod program;
mod results;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod survival;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod window;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod workbench;
