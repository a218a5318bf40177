//! The renderer draws a frame from start to finish. Every pass first culls and uploads, and then the passes are
//! recorded in this order: shadow maps, lighting maps, the main view, tone mapping, and the interface.

use glam::{Mat4, UVec2, Vec3};

use super::draw_counts::{DrawCounts, RenderTargetStats};
use super::ephemeris::Ephemeris;
use super::frame::Frame;
use super::frustum::Frustum;
use super::gpu::{
    CompileProgress, Gpu, GpuTimer, PassRecorder, PipelineFactory, RenderImage, ShaderFiles, SharedLayouts,
};
use super::pass_order::{FrameContext, RenderPasses};
use super::passes::InterfaceFrame;
use super::quality::Quality;
use super::resolution::{DetailScale, render_size};
use super::resources::{Globals, MainTargets, RenderResources, ShadowCascades, VehicleViewSettings, ViewSettings};
use super::road_fade::RoadFade;
use super::sampling::SampleSequence;
use super::vehicle_models::{BodyStyle, VehicleModel};
use super::view::{RenderView, ViewKind};
use crate::timing::{self, GpuFrame};
use crate::world::RendererUpdate;

/// Uploads are submitted after this many tiles. Otherwise, when a whole view arrives at once, staging buffers would
/// hold a second copy of it.
const TILES_PER_SUBMIT: u32 = 64;

/// Draws frames of one quality to targets of one format. It owns every GPU resource and every pass.
pub(crate) struct Renderer {
    gpu: Gpu,
    pipelines: PipelineFactory,
    timer: GpuTimer,
    resources: RenderResources,
    passes: RenderPasses,
    /// The views of the frame that was last prepared: the camera's, and then each shadow cascade's.
    views: Vec<RenderView>,
    samples: SampleSequence,
    /// The detail and the road fade of the latest frame of a moving picture.
    detail: Option<DetailScale>,
    /// The detail at every size, so that a test's small image has the triangles of a real one.
    #[cfg(test)]
    pub(super) fixed_detail: Option<DetailScale>,
    road_fade: RoadFade,
    target_stats: RenderTargetStats,
}

impl Renderer {
    /// Creates a renderer from shaders that may be invalid. An invalid shader gives an error and leaves the device
    /// usable.
    pub(crate) fn try_new(
        gpu: &Gpu,
        format: wgpu::TextureFormat,
        quality: Quality,
        shaders: ShaderFiles,
    ) -> Result<Self, wgpu::Error> {
        let renderer = Self::without_compiling(gpu, format, quality, shaders);
        renderer.pipelines.compile(gpu, &CompileProgress::default()).map(|()| renderer)
    }

    /// Creates a renderer for targets of `format`, which may be an sRGB format or a plain one. An invalid shader counts
    /// as a failure of the GPU.
    pub(crate) fn new(
        gpu: &Gpu,
        format: wgpu::TextureFormat,
        quality: Quality,
        shaders: ShaderFiles,
        progress: &CompileProgress,
    ) -> Self {
        let renderer = Self::without_compiling(gpu, format, quality, shaders);
        renderer.pipelines.compile(gpu, progress).unwrap_or_else(|error| gpu.record_failure(&error));
        renderer
    }

    fn without_compiling(gpu: &Gpu, format: wgpu::TextureFormat, quality: Quality, shaders: ShaderFiles) -> Self {
        let layouts = SharedLayouts {
            globals: Globals::create_layout(gpu),
            cascade: ShadowCascades::create_layout(gpu),
            gbuffer: MainTargets::create_layout(gpu),
            image: RenderImage::create_layout(gpu),
        };
        let pipelines = PipelineFactory::new(format, quality, shaders, layouts);
        let vehicle_models = BodyStyle::ALL.map(VehicleModel::new);
        let resources = RenderResources::new(gpu, &pipelines, &vehicle_models);
        Self {
            gpu: gpu.clone(),
            timer: GpuTimer::new(gpu),
            passes: RenderPasses::new(gpu, &pipelines, &resources, &vehicle_models),
            pipelines,
            resources,
            views: Vec::new(),
            samples: SampleSequence::default(),
            detail: None,
            #[cfg(test)]
            fixed_detail: Some(DetailScale(1.0)),
            road_fade: RoadFade::NONE,
            target_stats: RenderTargetStats::default(),
        }
    }

    pub(crate) fn quality(&self) -> Quality {
        self.pipelines.quality
    }

    pub(crate) fn shaders(&self) -> &ShaderFiles {
        &self.pipelines.shaders
    }

    pub(crate) fn format(&self) -> wgpu::TextureFormat {
        self.pipelines.format
    }

    /// Replaces this renderer with another for the same target. The interface pass is kept, because egui uploads its
    /// fonts only once.
    pub(crate) fn replace_with(&mut self, mut successor: Self) {
        std::mem::swap(&mut self.passes.interface, &mut successor.passes.interface);
        *self = successor;
    }

    /// Uploads and frees the chunks and tiles that streaming has changed. The renderer must be given every change.
    pub(crate) fn apply_changes(&mut self, changes: RendererUpdate) {
        changes.chunks.into_iter().for_each(|event| self.resources.chunks.apply(&self.gpu, event));
        for (count, mut event) in (1..).zip(changes.tiles) {
            self.passes.street_lamps.apply(&mut event);
            self.resources.plants.apply(&self.gpu, &mut event);
            self.resources.tiles.apply(&self.gpu, event);
            if count % TILES_PER_SUBMIT == 0 {
                self.gpu.queue.submit([]);
            }
        }
    }

    /// Draws a frame over the whole of `target`, which is `size` pixels and not empty, and submits the work. The
    /// interface goes in the same submission, because some drivers make a second submission wait for the first.
    pub(crate) fn draw(
        &mut self,
        interface: Option<InterfaceFrame>,
        frame: &Frame,
        target: &wgpu::TextureView,
        size: [u32; 2],
    ) -> DrawCounts {
        let (counts, view) = self.prepare(frame, size);
        let magnification = self.resize(&view);

        let Self { gpu, pipelines, resources, passes, .. } = self;
        let is_night = Ephemeris::at(frame.light.hour).night_factor() > 0.0;
        let context = FrameContext { gpu, pipelines, resources, frame, is_night };
        let new_encoder = || gpu.device.create_command_encoder(&Default::default());
        let mut encoder = new_encoder();
        let recorder = &mut PassRecorder {
            timer: &self.timer,
            encoder: &mut encoder,
            placeholder: &resources.globals.placeholder.bind_group,
            attachment_bytes: 0,
        };
        passes.record_shadow_maps(recorder, resources);
        passes.record_lighting_maps(recorder, context);
        for (index, sample) in self.samples.advance(frame, pipelines.quality, magnification).enumerate() {
            if index > 0 {
                // The uniforms can change only between submissions.
                gpu.queue.submit([std::mem::replace(recorder.encoder, new_encoder()).finish()]);
            }
            resources.globals.write_uniforms(gpu, frame, &view, sample, &resources.shadows);
            passes.record_main_view(recorder, context, index == 0);
        }
        passes.record_output(recorder, context, target, size);
        // The renderer of egui panics on a lost device.
        if let Some(interface) = interface.filter(|_| gpu.check_for_failure().is_ok()) {
            passes.interface.record(gpu, recorder, interface, target, size);
        }
        self.target_stats.attachment_bytes = recorder.attachment_bytes;
        let _scope = timing::scope("drawing/submit");
        self.timer.submit(gpu, encoder);
        counts
    }

    /// Does all of a frame's culling and uploading, but rasterises nothing. Returns the counts that drawing would give.
    pub(crate) fn dry_run(&mut self, frame: &Frame, size: [u32; 2]) -> DrawCounts {
        let (counts, _) = self.prepare(frame, size);
        let _scope = timing::scope("drawing/submit");
        self.gpu.queue.submit([]);
        counts
    }

    /// How the latest frame used its render targets.
    pub(crate) fn target_stats(&self) -> RenderTargetStats {
        self.target_stats
    }

    /// Makes the renderer draw as it would on a GPU with or without multi-draw.
    #[cfg(test)]
    pub(super) fn set_multi_draw(&mut self, has_multi_draw: bool) {
        self.gpu.has_multi_draw = has_multi_draw;
    }

    /// Takes the GPU times of the frames that have finished. Call it once a frame: it never waits. The result is always
    /// empty on an adapter without timestamps.
    pub(crate) fn take_gpu_times(&mut self) -> Vec<GpuFrame> {
        self.timer.take_finished_frames(&self.gpu)
    }

    /// Makes the next frame draw its sky many times over, so that a test can look for a slow pass.
    #[cfg(feature = "fault-injection")]
    pub(crate) fn inject_slow_pass(&mut self, repeats: u32) {
        self.passes.sky_repeats.set(repeats);
    }

    /// Culls and uploads for every resource and every pass.
    fn prepare(&mut self, frame: &Frame, target_size: [u32; 2]) -> (DrawCounts, ViewSettings) {
        let render_size = render_size(&self.gpu, self.quality(), frame.options.render_scale, target_size);
        self.target_stats = RenderTargetStats { render_size, attachment_bytes: 0 };
        let wanted = DetailScale::for_height(self.quality(), render_size[1]);
        #[cfg(test)]
        let wanted = self.fixed_detail.unwrap_or(wanted);
        let detail =
            self.detail.filter(|_| frame.options.is_moving_picture).map_or(wanted, |it| it.stepped_toward(wanted));
        let road_fade = self.road_fade.for_next_frame(frame);
        if frame.options.is_moving_picture {
            (self.detail, self.road_fade) = (Some(detail), road_fade);
        }
        let previous = self.samples.previous(frame);
        let Self { gpu, resources, passes, views, .. } = self;
        let (camera, size) = (&frame.camera, UVec2::from(render_size).as_vec2());
        let aspect = size.x / size.y;
        let culling = frame.culling_camera();
        let frustum =
            Frustum::new(culling.clip_from_world(aspect) * Mat4::from_translation(culling.relative(camera.position)));
        let ephemeris = Ephemeris::at(frame.light.hour);
        let is_night = ephemeris.night_factor() > 0.0;
        views.clear();
        views.push(RenderView { frustum, kind: ViewKind::Main });
        resources.shadows.update(gpu, frame, ephemeris.key_light_direction(), views);

        let counts = &mut DrawCounts::default();
        let street_lamp_origin = if is_night { passes.street_lamps.prepare(gpu, camera, counts) } else { Vec3::ZERO };

        resources.chunks.prepare(gpu, frame);
        passes.terrain.prepare(gpu, frame, &resources.chunks, views, detail, counts);
        resources.tiles.prepare(gpu, camera, (road_fade, detail), views, counts);
        {
            let _scope = timing::scope("drawing/plants");
            resources.foliage.prepare(gpu, frame, detail);
            passes.plant_models.prepare(gpu, camera, &resources.plants, resources.foliage.lod, views, counts);
            passes.impostors.prepare(gpu, frame, &resources.plants, views, counts);
            if let Some(grass) = &mut passes.grass {
                grass.prepare(gpu, camera, &resources.plants, resources.foliage.lod, frustum, counts);
            }
        }

        resources.vehicles.prepare(
            gpu,
            frame,
            frustum,
            VehicleViewSettings { aspect, is_night, detail, seen_from_inside: frame.cockpit.map(|it| it.vehicle.id) },
            previous.time_s,
            counts,
        );
        passes.vehicles.prepare(gpu, &resources.vehicles, views, counts);
        passes.cockpit.prepare(gpu, frame, counts);
        passes.people.prepare(gpu, (frame, previous.time_s), views, detail, counts);
        passes.occupants.prepare(gpu, &resources.vehicles, counts);
        passes.vehicle_glass.prepare(gpu, &resources.vehicles, counts);
        passes.blob_shadows.prepare(&resources.vehicles, counts);
        if is_night {
            passes.vehicle_lights.prepare(&resources.vehicles, counts);
        }

        passes.cloud_composite.prepare(frame, passes.terrain.top_m);
        passes.doorways.prepare(gpu, frame, frustum, counts);
        passes.signals.prepare(gpu, frame, &resources.tiles, frustum, counts);
        passes.debug_marks.prepare(gpu, frame, &resources.chunks, aspect, counts);
        counts.draw_calls += passes.fullscreen_draws();
        (
            *counts,
            ViewSettings { render_size, target_size, previous_camera: previous.camera, road_fade, street_lamp_origin },
        )
    }

    /// Recreates the targets whose size has changed. Returns the factor by which anti-aliasing enlarges the view.
    fn resize(&mut self, &ViewSettings { render_size, target_size, .. }: &ViewSettings) -> f32 {
        let Self { gpu, pipelines, resources, passes, .. } = self;
        if resources.targets.size != render_size {
            resources.targets = MainTargets::new(gpu, pipelines, render_size);
        }
        let Some(temporal_aa) = &mut passes.temporal_aa else { return 1.0 };
        if temporal_aa.resize(gpu, pipelines, render_size, target_size) {
            self.samples.restart();
        }
        temporal_aa.history().size[1] as f32 / render_size[1] as f32
    }
}
