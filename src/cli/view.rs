//! The options of every command that draws, and the default command: the window.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::options::{MAX_COORDINATE_M, SceneOptions, number_between, parse_number_list};
use crate::app::{CameraPlacement, FollowMode, FollowTarget, GraphicsBackend, Launch, bookmark_flight, run_window};
use crate::formats::{CAMERA_HEIGHT_RANGE_M, Scene};
use crate::render::{DebugView, GpuChoice, Quality};
use crate::traffic::TripId;

/// The longest side of a picture, which fits an 8K screen. A larger render target and its read-back take gigabytes.
const MAX_SIDE: u32 = 8192;
const DAY_S: f64 = 86_400.0;
pub(super) const DEFAULT_SIZE: [u32; 2] = [1280, 720];

#[derive(Clone, Copy, ValueEnum)]
enum QualityName {
    Low,
    Medium,
    High,
}

#[derive(Args)]
#[command(next_help_heading = "View")]
pub(super) struct ViewOptions {
    /// In pixels [default: 1280x720; for the window, most of the screen]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// Metres east, north and above the ground; degrees anticlockwise from east, and up [default: the scene's, or over busy traffic]
    #[arg(long, value_name = "X,Y,HEIGHT,YAW,PITCH", value_parser = camera, allow_hyphen_values = true)]
    camera: Option<CameraPlacement>,
    /// Seconds of traffic to simulate first [default: enough to get it under way]
    #[arg(long, value_name = "S", value_parser = number_between(0.0, DAY_S), allow_negative_numbers = true)]
    time: Option<f64>,
    /// Debug views to show: grid, pursuit, graph, chunks, wireframe, biomes, levels, claims, waits, congestion
    #[arg(long, value_name = "VIEWS", value_delimiter = ',')]
    debug: Vec<DebugView>,
    /// How finely land, shadows and clouds are drawn [default: as last chosen, or by the GPU's speed; high for screenshots]
    #[arg(long, ignore_case = true)]
    quality: Option<QualityName>,
    /// Draw the 3D view at this scale of each side, and upscale it [default: 1; the window lowers it to hold 60 frames a second]
    #[arg(long, value_name = "F", value_parser = number_between(0.25, 1.0), allow_negative_numbers = true)]
    render_scale: Option<f64>,
    /// The graphics interface to draw with [default: the platform's best]
    #[arg(long, ignore_case = true)]
    backend: Option<GraphicsBackend>,
    /// Part of the name of the GPU to draw on; a name that matches no GPU lists them all [default: the fastest]
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "View")]
pub(super) struct FrameCapOptions {
    /// Draw at most this many frames a second [default: the display's rate]
    #[arg(long, value_name = "N", value_parser = number_between(5.0, 1000.0), allow_negative_numbers = true)]
    max_fps: Option<f64>,
}

#[derive(Args)]
#[command(next_help_heading = "View")]
pub(super) struct FollowOptions {
    /// Replay a drive, as `simulate --drive` does, and follow its car unless --camera is given
    #[arg(long, value_name = "FILE.csv")]
    drive: Option<PathBuf>,
    /// Follow the vehicle with this id, or the car nearest to the middle of the first view
    #[arg(long, value_name = "ID|nearest", value_parser = follow_target)]
    follow: Option<FollowTarget>,
    /// How a vehicle is followed
    #[arg(long, value_name = "VIEW", ignore_case = true, default_value = "chase")]
    view: FollowMode,
}

impl FollowOptions {
    /// Adds these options to a launch. The drive is read through the scene, which it may give a driver.
    pub(super) fn apply(&self, launch: Launch, scene: &mut Scene) -> Result<Launch> {
        let drive = self.drive.as_deref().map(|path| scene.read_drive(path)).transpose()?.unwrap_or_default();
        Ok(Launch { drive: drive.into(), follow: self.follow, follow_mode: self.view, ..launch })
    }
}

impl ViewOptions {
    /// With `through_bookmarks`, the launch starts at the scene's first bookmark, and the others are returned.
    pub(super) fn launch_for_flight(
        &self,
        options: &SceneOptions,
        scene: &Scene,
        through_bookmarks: bool,
    ) -> Result<(Launch, Vec<CameraPlacement>)> {
        let mut views = if through_bookmarks { bookmark_flight(scene)? } else { Vec::new() }.into_iter();
        Ok((Launch { camera: views.next().or(self.camera), ..self.launch(options) }, views.collect()))
    }

    fn launch(&self, scene: &SceneOptions) -> Launch {
        let quality = self.quality.map(|name| match name {
            QualityName::Low => Quality::Low,
            QualityName::Medium => Quality::Medium,
            QualityName::High => Quality::High,
        });
        let backends = self.backend.map(Into::into);
        Launch {
            gpu: GpuChoice {
                backends,
                adapter: self.adapter.clone(),
                #[cfg(feature = "fault-injection")]
                disabled_features: Default::default(),
            },
            workers: scene.workers(),
            camera: self.camera,
            quality,
            render_scale: self.render_scale,
            debug: self.debug.clone(),
            time_s: self.time,
            ..Launch::default()
        }
    }
}

pub(super) fn open_window(
    options: &SceneOptions,
    view: &ViewOptions,
    follow: &FollowOptions,
    window: &FrameCapOptions,
) -> Result<()> {
    let mut scene = options.load()?;
    let launch = follow.apply(Launch { max_frames_per_s: window.max_fps, ..view.launch(options) }, &mut scene)?;
    run_window(scene, options.source(), launch, view.size)
}

fn follow_target(text: &str) -> Result<FollowTarget, String> {
    match text.parse() {
        Ok(id) => Ok(FollowTarget::Trip(TripId(id))),
        Err(_) if text.eq_ignore_ascii_case("nearest") => Ok(FollowTarget::Nearest),
        Err(_) => Err("expected a vehicle's id, or `nearest`".into()),
    }
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| format!("expected a width and a height from 1 to {MAX_SIDE}, such as 1280x720"))
}

pub(super) fn camera(text: &str) -> Result<CameraPlacement, String> {
    let [x, y, height_m, yaw_deg, pitch_deg] = parse_number_list(text)?;
    if x.abs().max(y.abs()) > MAX_COORDINATE_M {
        Err(format!("X and Y must be within {MAX_COORDINATE_M:e} m of the origin"))
    } else if !CAMERA_HEIGHT_RANGE_M.contains(&height_m) {
        Err(format!("HEIGHT must be from 0 to {} m above the ground", CAMERA_HEIGHT_RANGE_M.end()))
    } else if pitch_deg.abs() > 90.0 {
        Err("PITCH must be from -90 to 90 degrees".into())
    } else {
        Ok(CameraPlacement { position: glam::dvec2(x, y), height_m, yaw_deg: yaw_deg % 360.0, pitch_deg })
    }
}
