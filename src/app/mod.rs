//! The viewer: a session that flies, simulates and draws frame by frame, in a window or without one.

mod clock;
mod fly;
mod headless;
mod history;
mod launch;
mod opening;
mod pending_renderer;
mod preferences;
mod ride;
mod session;
mod source;
mod stage;
mod timeline;
mod toggles;
mod trends;
mod ui;
mod undo;
mod window;

pub(crate) use fly::{CameraPlacement, MAX_HEIGHT_M};
pub(crate) use headless::{Flight, FlightLog, FrameSequence, profile, render_sequence};
pub(crate) use history::TimeBreakdown;
pub(crate) use launch::{GraphicsBackend, Launch};
pub(crate) use session::FrameCounts;
pub(crate) use source::SceneSource;
pub(crate) use window::run_window;
