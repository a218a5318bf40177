//! The viewer: a session that flies, simulates and draws frame by frame, in a window or without one.

mod clock;
mod driving;
mod dynamic_resolution;
mod explorers;
mod fly;
mod headless;
mod key_labels;
mod launch;
mod opening;
mod pending_renderer;
mod preferences;
mod profiler;
mod ride;
mod session;
mod source;
mod stage;
mod tick_pacer;
mod toggles;
mod trends;
mod ui;
mod undo;
mod window;

pub(crate) use fly::CameraPlacement;
pub(crate) use headless::{Flight, FlightLog, FrameSequence, bookmark_flight, profile, render_sequence};
pub(crate) use launch::{FollowTarget, GraphicsBackend, Launch};
pub(crate) use profiler::TimeBreakdown;
pub(crate) use ride::FollowMode;
pub(crate) use session::FrameCounts;
pub(crate) use source::SceneSource;
pub(crate) use window::run_window;
