//! The input of one frame: everything that the renderer reads from the rest of the program.

use super::camera::Camera;
use super::cockpit_view::CockpitView;
use super::debug_view::DebugViews;
use super::debug_views::{HashGridMarks, PursuitMarks, RouteMarks};
use crate::formats::LightSettings;
use crate::traffic::{DoorwayView, PersonView, Traffic, VehicleView};
use crate::world::streaming::ChunkStreamer;

/// The choices that trade a frame's exactness for its speed. The default is exact.
#[derive(Clone, Copy, Default)]
pub(crate) struct DrawOptions {
    /// The scale of each side of the 3D view. The default is 1, or less for a software rasteriser at low quality.
    pub render_scale: Option<f64>,
    /// Whether the main view is split into a pass for each kind of thing, so that each can be timed. It is slower.
    pub splits_main_view: bool,
    /// Whether the frame may use the coarse shadow cascades of earlier frames.
    pub keeps_far_shadows: bool,
    /// Whether the frame takes one sample and is blended with earlier frames. A still takes all its samples itself.
    pub is_moving_picture: bool,
}

impl DrawOptions {
    /// The same options, with everything that a frame can take from the frames before it.
    pub(crate) fn for_real_time(self) -> Self {
        Self { keeps_far_shadows: true, is_moving_picture: true, ..self }
    }
}

/// The camera, the world and the settings that one frame shows.
#[derive(Clone, Copy)]
pub(crate) struct Frame<'a> {
    pub camera: Camera,
    /// The camera that culling is frozen at, so that its result can be looked at from elsewhere.
    pub frozen_camera: Option<Camera>,
    /// The terrain streamer, which lists the chunks to draw.
    pub land: &'a ChunkStreamer,
    /// The distance toward which roads and towns fade out, because they may not be built beyond it.
    pub roads_reach_m: Option<f64>,
    /// The traffic that signals and debug views show. It must run on the network whose meshes the renderer was given.
    pub traffic: Option<&'a Traffic>,
    /// What the hash grid and pursuit views show, if they are on.
    pub hash_grid: Option<HashGridMarks<'a>>,
    pub pursuit: PursuitMarks<'a>,
    /// The route that the driver is guided along.
    pub route: Option<RouteMarks<'a>>,
    /// The cockpit that the camera sits in.
    pub cockpit: Option<&'a CockpitView>,
    pub vehicles: &'a [VehicleView],
    pub parked: &'a [VehicleView],
    pub people: &'a [PersonView],
    pub doorways: &'a [DoorwayView],
    /// A number that changes whenever `vehicles` or `parked` does. With `None`, the vehicles are uploaded every frame.
    pub vehicles_revision: Option<u64>,
    /// The interpolation factor between ticks: 0 draws each vehicle at its previous pose, and 1 at its latest.
    pub tick_alpha: f32,
    /// The simulated time, which drives blinkers, clouds, waves and wind.
    pub time_s: f64,
    /// The weather and the current hour of the day.
    pub light: LightSettings,
    pub debug: DebugViews,
    pub options: DrawOptions,
}

impl<'a> Frame<'a> {
    /// The time by which the frame lies behind the traffic's latest tick.
    pub(crate) fn lag_s(&self) -> f32 {
        self.traffic.map_or(0.0, |traffic| (1.0 - self.tick_alpha) * traffic.step_s() as f32)
    }

    /// A frame in the default light, with no traffic and no debug views.
    pub(crate) fn new(camera: Camera, land: &'a ChunkStreamer) -> Self {
        Self {
            camera,
            frozen_camera: None,
            land,
            roads_reach_m: None,
            traffic: None,
            hash_grid: None,
            pursuit: PursuitMarks::default(),
            route: None,
            cockpit: None,
            vehicles: &[],
            parked: &[],
            people: &[],
            doorways: &[],
            vehicles_revision: None,
            tick_alpha: 1.0,
            time_s: 0.0,
            light: LightSettings::default(),
            debug: DebugViews::default(),
            options: DrawOptions::default(),
        }
    }

    /// The camera that the frame is streamed and culled for.
    pub(crate) fn culling_camera(&self) -> Camera {
        self.frozen_camera.unwrap_or(self.camera)
    }
}
