//! The options with which the window, a screenshot or a profile starts.

use std::sync::Arc;

use super::fly::CameraPlacement;
use super::ride::FollowMode;
use crate::formats::TimedDriveEvent;
use crate::render::{CompileProgress, DebugView, GpuChoice, Quality, ShaderFiles};
use crate::traffic::TripId;

/// How the viewer starts, as the command line asks.
#[derive(Clone, Default)]
pub(crate) struct Launch {
    /// The number of worker threads.
    pub workers: usize,
    pub gpu: GpuChoice,
    /// The first camera. The default is the scene's own, or else a view of a busy street.
    pub camera: Option<CameraPlacement>,
    /// The vehicle to follow. The default is the user's car, if there is one and no camera is given.
    pub follow: Option<FollowTarget>,
    pub follow_mode: FollowMode,
    /// The drive to replay.
    pub drive: Arc<[TimedDriveEvent]>,
    /// The drawing quality. The default is high for a screenshot, and otherwise depends on the kind of GPU.
    pub quality: Option<Quality>,
    /// A fixed scale of each side of the 3D view. By default the window adapts it, and the commands draw at full size.
    pub render_scale: Option<f64>,
    /// The window's frame cap. By default only the display limits the rate.
    pub max_frames_per_s: Option<f64>,
    /// The debug views that are on at the start. The default is the scene's own.
    pub debug: Vec<DebugView>,
    /// The time to simulate before the first frame. The default is long enough for the traffic to be under way.
    pub time_s: Option<f64>,
    /// Whether an endless world builds all the regions of its traffic first, so that a picture is the same every time.
    pub is_repeatable: bool,
    /// The shaders to use. By default they are read anew.
    pub shaders: Option<ShaderFiles>,
    pub compile_progress: Arc<CompileProgress>,
}

#[derive(Clone, Copy)]
pub(crate) enum FollowTarget {
    Trip(TripId),
    /// The car that is nearest to the middle of the first view.
    Nearest,
}

// The variants have no doc comments, because clap would print them in `--help`.
/// A graphics interface that the user can ask for.
#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum GraphicsBackend {
    Vulkan,
    Metal,
    Dx12,
    Gl,
}

impl From<GraphicsBackend> for wgpu::Backends {
    fn from(backend: GraphicsBackend) -> Self {
        match backend {
            GraphicsBackend::Vulkan => Self::VULKAN,
            GraphicsBackend::Metal => Self::METAL,
            GraphicsBackend::Dx12 => Self::DX12,
            GraphicsBackend::Gl => Self::GL,
        }
    }
}
