//! The desktop window and its hand-written render loop.
//!
//! `event_loop` receives winit's events. `loading_window` shows progress until there is a world, and
//! `main_window` then makes one frame for each redraw. Every other file holds one
//! part of the window, which owns its state and borrows the session or the interface when it needs them.

mod adaptive_quality;
mod autosave;
mod capture_writer;
mod event_loop;
mod exporter;
#[cfg(feature = "fault-injection")]
mod fault_injection;
mod file_dialog;
mod file_watcher;
mod flight_input;
mod frame_log;
mod frame_pacer;
#[cfg(feature = "gamepad")]
mod gamepad;
mod identity;
mod input_router;
mod key_bindings;
mod keyboard_layout;
mod loading_window;
mod main_window;
mod preference_store;
mod scene_file;
mod scene_loader;
mod shader_watcher;
mod swap_chain;

pub(crate) use event_loop::run_window;
