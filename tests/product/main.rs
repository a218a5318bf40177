//! End-to-end tests, which run the `switchback` program as a user does.
//!
//! `program`, `desktop` and `drag_and_drop` are helpers. Every other module holds tests.

mod command_line;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod desktop;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod drag_and_drop;
mod drive_files;
mod export;
#[cfg(feature = "viewer")]
mod headless;
#[cfg(all(feature = "viewer", feature = "fault-injection", target_os = "linux"))]
mod injected_faults;
mod input_files;
mod map_cases;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod menus;
mod output_files;
mod program;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod resilience;
#[cfg(target_os = "linux")]
mod size_limits;
mod studies;
mod sumo_scenarios;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod take_the_wheel;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod window;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod workbench;
