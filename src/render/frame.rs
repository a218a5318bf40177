//! What a frame shows, how well it is drawn, and what it cost.

use super::{Camera, DebugViews, Gpu};
use crate::formats::LightSettings;
use crate::terrain::Detail;
use crate::traffic::{Traffic, VehicleView};
use crate::world::streaming::Streamer;

#[derive(Clone, Copy)]
pub(crate) struct Frame<'a> {
    pub camera: Camera,
    pub land: &'a Streamer,
    /// For signals and debug views. It runs on the network whose meshes the renderer was given.
    pub traffic: Option<&'a Traffic>,
    pub vehicles: &'a [VehicleView],
    /// Changes whenever `vehicles` does. Without it they are uploaded every frame.
    pub vehicles_revision: Option<u64>,
    /// From 0 at each vehicle's previous pose to 1 at its latest.
    pub tick_alpha: f32,
    /// Simulated time, which drives blinkers and clouds.
    pub time_s: f64,
    /// With the hour as it is now.
    pub light: LightSettings,
    pub debug: DebugViews,
}

impl<'a> Frame<'a> {
    /// Without traffic or debug views.
    pub(crate) fn new(camera: Camera, land: &'a Streamer) -> Self {
        Self {
            camera,
            land,
            traffic: None,
            vehicles: &[],
            vehicles_revision: None,
            tick_alpha: 1.0,
            time_s: 0.0,
            light: LightSettings::default(),
            debug: DebugViews::default(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Quality {
    /// Light enough to fly on a software rasteriser: coarser land, fewer shadows and no anti-aliasing.
    Low,
    /// For a GPU that is part of the processor.
    Medium,
    High,
}

impl Quality {
    pub(crate) const ALL: [Self; 3] = [Self::Low, Self::Medium, Self::High];

    /// The best that keeps a window responsive.
    pub(crate) fn for_window(gpu: &Gpu) -> Self {
        match gpu.adapter.get_info().device_type {
            wgpu::DeviceType::Cpu => Self::Low,
            wgpu::DeviceType::DiscreteGpu => Self::High,
            wgpu::DeviceType::IntegratedGpu | wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => Self::Medium,
        }
    }

    /// What to stream the land with.
    pub(crate) fn detail(self) -> Detail {
        match self {
            Self::Low => Detail::Coarse,
            Self::Medium => Detail::Medium,
            Self::High => Detail::Fine,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct DrawCounts {
    /// In the main view, after culling.
    pub triangles: u64,
    /// In all passes, shadows included.
    pub draw_calls: u32,
    /// In the main view, after culling.
    pub chunks: u32,
    /// In or near the view.
    pub vehicles: u32,
    /// Zero in a frame that used those already on the GPU.
    pub vehicles_uploaded: u32,
}

impl DrawCounts {
    /// Counts one draw call.
    pub(super) fn add(&mut self, indices: usize, instances: usize, in_main_view: bool) {
        self.draw_calls += 1;
        if in_main_view {
            self.triangles += (indices / 3 * instances) as u64;
        }
    }
}
