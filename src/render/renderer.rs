//! The renderer draws a frame from start to finish. Every pass first culls and uploads, and then the passes are
//! recorded in this order: shadow maps, lighting maps, the main view, upscaling, and the interface.

use glam::{Mat4, UVec2, Vec3};

use super::draw_counts::DrawCounts;
use super::ephemeris::Ephemeris;
use super::frame::Frame;
use super::frustum::Frustum;
use super::gpu::{Gpu, GpuTimer, PassRecorder, PipelineFactory, ShaderFiles};
use super::passes::{
    AmbientOcclusionPass, AtmospherePass, BlobShadowPass, CloudCompositePass, CloudMapPass, CloudMarchPass,
    DebugMarkPass, GrassPass, ImpostorPass, InterfaceFrame, InterfacePass, LightShaftPass, PlantModelPass, RoadPass,
    SceneryPass, SignalPass, SkyPass, StreetLampPass, TerrainPass, UpscalePass, VehicleLightPass, VehiclePass,
};
use super::quality::Quality;
use super::resources::{
    FoliageBindGroup, Globals, MainTargets, PassPosition, ResidentChunks, ResidentPlants, ResidentTiles,
    ShadowCascades, VehicleInstances,
};
use super::vehicle_models::VehicleModel;
use super::view::{MAIN_VIEW, RenderView, ViewKind};
use crate::scenery::PlantLibrary;
use crate::timing::{self, GpuFrame};
use crate::traffic::VehicleKind;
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
    /// Whether lamps are lit in the frame that was last prepared.
    is_night: bool,
}

/// The GPU data that passes share.
struct RenderResources {
    globals: Globals,
    shadows: ShadowCascades,
    targets: MainTargets,
    chunks: ResidentChunks,
    tiles: ResidentTiles,
    plants: ResidentPlants,
    foliage: FoliageBindGroup,
    vehicles: VehicleInstances,
}

/// Every pass, in the order of the frame. A pass is `None` where the quality or the GPU leaves it out.
struct RenderPasses {
    atmosphere: AtmospherePass,
    cloud_map: CloudMapPass,
    light_shafts: Option<LightShaftPass>,
    cloud_march: CloudMarchPass,
    street_lamps: StreetLampPass,
    vehicle_lights: VehicleLightPass,
    vehicles: VehiclePass,
    scenery: SceneryPass,
    grass: Option<GrassPass>,
    plant_models: PlantModelPass,
    impostors: ImpostorPass,
    roads: RoadPass,
    terrain: TerrainPass,
    ambient_occlusion: Option<AmbientOcclusionPass>,
    cloud_composite: CloudCompositePass,
    sky: SkyPass,
    #[cfg(feature = "fault-injection")]
    sky_repeats: std::cell::Cell<u32>,
    blob_shadows: BlobShadowPass,
    signals: SignalPass,
    debug_marks: DebugMarkPass,
    /// The upscale pass exists only while the view is rendered smaller than its target.
    upscale: Option<UpscalePass>,
    interface: InterfacePass,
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
        let scope = gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let renderer = Self::new(gpu, format, quality, shaders);
        // The upscale pass is otherwise created on demand, so its shader has to be checked here.
        UpscalePass::new(gpu, &renderer.pipelines, [1, 1]);
        pollster::block_on(scope.pop()).map_or(Ok(renderer), Err)
    }

    /// Creates a renderer for targets of `format`, which may be an sRGB format or a plain one.
    pub(crate) fn new(gpu: &Gpu, format: wgpu::TextureFormat, quality: Quality, shaders: ShaderFiles) -> Self {
        let (globals_layout, cascade_layout) = (Globals::create_layout(gpu), ShadowCascades::create_layout(gpu));
        let pipelines = PipelineFactory::new(gpu, format, quality, shaders, globals_layout, cascade_layout);
        let vehicle_models = VehicleKind::ALL.map(VehicleModel::new);
        let resources = RenderResources::new(gpu, &pipelines, &vehicle_models);
        Self {
            gpu: gpu.clone(),
            timer: GpuTimer::new(gpu),
            passes: RenderPasses::new(gpu, &pipelines, &resources, &vehicle_models),
            pipelines,
            resources,
            views: Vec::new(),
            is_night: false,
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
        let render_size = UpscalePass::render_size(&self.gpu, self.quality(), size);
        let counts = self.prepare(frame, render_size);
        self.resize(render_size, size);

        let Self { gpu, resources, passes, is_night, .. } = self;
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let recorder = &mut PassRecorder { timer: &self.timer, encoder: &mut encoder };
        passes.record_shadow_maps(recorder, resources);
        passes.record_lighting_maps(gpu, recorder, resources, frame, *is_night);
        let output = passes.upscale.as_ref().map_or(target, |upscale| &upscale.source);
        passes.record_main_view(recorder, resources, output, *is_night);
        if let Some(upscale) = &passes.upscale {
            upscale.record(recorder, &resources.globals, target);
        }
        // The renderer of egui panics on a lost device.
        if let Some(interface) = interface.filter(|_| gpu.check_for_failure().is_ok()) {
            passes.interface.record(gpu, recorder, interface, target, size);
        }
        let _scope = timing::scope("drawing/submit");
        self.timer.submit(gpu, encoder);
        counts
    }

    /// Does all of a frame's culling and uploading, but rasterises nothing. Returns the counts that drawing would give.
    pub(crate) fn dry_run(&mut self, frame: &Frame, size: [u32; 2]) -> DrawCounts {
        let counts = self.prepare(frame, size);
        let _scope = timing::scope("drawing/submit");
        self.gpu.queue.submit([]);
        counts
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
    fn prepare(&mut self, frame: &Frame, size: [u32; 2]) -> DrawCounts {
        let Self { gpu, resources, passes, views, .. } = self;
        let (camera, size) = (&frame.camera, UVec2::from(size).as_vec2());
        let aspect = size.x / size.y;
        let culling = frame.culling_camera();
        let frustum =
            Frustum::new(culling.clip_from_world(aspect) * Mat4::from_translation(culling.relative(camera.position)));
        let ephemeris = Ephemeris::at(frame.light.hour);
        self.is_night = ephemeris.night_factor() > 0.0;
        views.clear();
        views.push(RenderView { frustum, kind: ViewKind::Main });
        resources.shadows.update(gpu, camera, ephemeris.key_light_direction(), views);

        let counts = &mut DrawCounts::default();
        let lamp_origin = if self.is_night { passes.street_lamps.prepare(gpu, camera, counts) } else { Vec3::ZERO };
        resources.globals.write_uniforms(gpu, frame, size, &resources.shadows, lamp_origin);

        resources.chunks.prepare(gpu, frame);
        passes.terrain.prepare(gpu, frame, &resources.chunks, views, counts);
        resources.tiles.prepare(gpu, camera, views, counts);
        {
            let _scope = timing::scope("drawing/plants");
            resources.foliage.write_uniforms(gpu, frame);
            passes.plant_models.prepare(gpu, camera, &resources.plants, views, counts);
            passes.impostors.prepare(frame, &resources.plants, views, counts);
            if let Some(grass) = &mut passes.grass {
                grass.prepare(camera, &resources.plants, frustum, counts);
            }
        }

        resources.vehicles.prepare(gpu, frame, frustum, aspect, self.is_night, counts);
        passes.vehicles.prepare(&resources.vehicles, views, counts);
        passes.blob_shadows.prepare(&resources.vehicles, counts);
        if self.is_night {
            passes.vehicle_lights.prepare(&resources.vehicles, counts);
        }

        passes.cloud_composite.prepare(frame, counts);
        passes.sky.prepare(counts);
        passes.signals.prepare(gpu, frame, &resources.tiles, frustum, counts);
        passes.debug_marks.prepare(gpu, frame, &resources.chunks, aspect, counts);
        *counts
    }

    /// Recreates whatever depends on the resolution of the main view, if that has changed.
    fn resize(&mut self, render_size: [u32; 2], target_size: [u32; 2]) {
        let Self { gpu, pipelines, resources, passes, .. } = self;
        if resources.targets.size != render_size {
            resources.targets = MainTargets::new(gpu, pipelines, render_size, passes.ambient_occlusion.is_some());
            if let Some(ambient_occlusion) = &mut passes.ambient_occlusion {
                ambient_occlusion.resize(gpu, &resources.targets);
            }
            passes.upscale = None;
        }
        passes.upscale = (render_size != target_size)
            .then(|| passes.upscale.take().unwrap_or_else(|| UpscalePass::new(gpu, pipelines, render_size)));
    }
}

impl RenderResources {
    fn new(gpu: &Gpu, pipelines: &PipelineFactory, vehicle_models: &[VehicleModel]) -> Self {
        let shadows = ShadowCascades::new(gpu, pipelines);
        Self {
            globals: Globals::new(gpu, pipelines, &shadows),
            shadows,
            targets: MainTargets::new(gpu, pipelines, [1, 1], AmbientOcclusionPass::is_enabled(gpu, pipelines)),
            chunks: ResidentChunks::new(gpu),
            tiles: ResidentTiles::new(gpu),
            plants: ResidentPlants::new(),
            foliage: FoliageBindGroup::new(gpu, pipelines, PlantLibrary::shared()),
            vehicles: VehicleInstances::new(gpu, vehicle_models),
        }
    }
}

impl RenderPasses {
    fn new(
        gpu: &Gpu,
        pipelines: &PipelineFactory,
        resources: &RenderResources,
        vehicle_models: &[VehicleModel],
    ) -> Self {
        let cloud_march = CloudMarchPass::new(gpu, pipelines);
        Self {
            atmosphere: AtmospherePass::new(gpu, pipelines),
            cloud_map: CloudMapPass::new(pipelines),
            light_shafts: LightShaftPass::new(pipelines),
            street_lamps: StreetLampPass::new(gpu, pipelines),
            vehicle_lights: VehicleLightPass::new(pipelines, &resources.vehicles),
            vehicles: VehiclePass::new(gpu, pipelines, &resources.vehicles, vehicle_models),
            scenery: SceneryPass::new(pipelines),
            grass: GrassPass::new(gpu, pipelines, &resources.foliage),
            plant_models: PlantModelPass::new(gpu, pipelines, &resources.foliage, PlantLibrary::shared()),
            impostors: ImpostorPass::new(gpu, pipelines, &resources.foliage),
            roads: RoadPass::new(pipelines),
            terrain: TerrainPass::new(gpu, pipelines, &resources.chunks),
            ambient_occlusion: AmbientOcclusionPass::is_enabled(gpu, pipelines)
                .then(|| AmbientOcclusionPass::new(gpu, pipelines, &resources.targets)),
            cloud_composite: CloudCompositePass::new(pipelines, &cloud_march),
            sky: SkyPass::new(pipelines, &cloud_march),
            #[cfg(feature = "fault-injection")]
            sky_repeats: Default::default(),
            cloud_march,
            blob_shadows: BlobShadowPass::new(pipelines, &resources.vehicles),
            signals: SignalPass::new(gpu, pipelines),
            debug_marks: DebugMarkPass::new(gpu, pipelines),
            upscale: None,
            interface: InterfacePass::new(gpu, pipelines.format),
        }
    }

    fn record_shadow_maps(&self, recorder: &mut PassRecorder, resources: &RenderResources) {
        resources.shadows.record(recorder, |pass, view| {
            self.vehicles.draw(pass, &resources.vehicles, view);
            self.draw_scenery_and_plants(pass, resources, view);
            self.terrain.draw(pass, &resources.chunks, view);
        });
    }

    /// Records the passes that render the textures by which the main view is lit.
    fn record_lighting_maps(
        &mut self,
        gpu: &Gpu,
        recorder: &mut PassRecorder,
        resources: &RenderResources,
        frame: &Frame,
        is_night: bool,
    ) {
        let globals = &resources.globals;
        self.atmosphere.record(recorder, globals, frame);
        self.cloud_map.record(recorder, globals);
        if let Some(light_shafts) = &self.light_shafts {
            light_shafts.record(recorder, globals);
        }
        self.cloud_march.record(gpu, recorder, globals, resources.targets.size);
        if is_night {
            let lamp_map = globals.maps.lamp_map.each_ref();
            recorder.render_to_textures("lamps", lamp_map, &[&globals.bind_group_without_maps], |pass| {
                self.street_lamps.draw_into_lamp_map(pass);
                self.vehicle_lights.draw_into_lamp_map(pass, &resources.vehicles);
            });
        }
    }

    /// Records the main view into `output`. The likeliest occluders come first, so that few pixels are shaded twice.
    fn record_main_view(
        &self,
        recorder: &mut PassRecorder,
        resources: &RenderResources,
        output: &wgpu::TextureView,
        is_night: bool,
    ) {
        use PassPosition::{First, Last, Middle, ReadOnlyDepth};

        let RenderResources { globals, targets, chunks, tiles, vehicles, .. } = resources;
        let record = |recorder: &mut PassRecorder, name, position, draw: &dyn Fn(&mut wgpu::RenderPass)| {
            let descriptor = wgpu::RenderPassDescriptor {
                color_attachments: &[Some(targets.colour_attachment(output, position))],
                depth_stencil_attachment: Some(targets.depth_attachment(position)),
                ..Default::default()
            };
            recorder.record(name, descriptor, &[&globals.bind_group], |pass| draw(pass));
        };
        record(recorder, "vehicles", First, &|pass| self.vehicles.draw(pass, vehicles, MAIN_VIEW));
        record(recorder, "scenery", Middle, &|pass| self.draw_scenery_and_plants(pass, resources, MAIN_VIEW));
        record(recorder, "roads", Middle, &|pass| self.roads.draw(pass, tiles));
        record(recorder, "terrain", Middle, &|pass| self.terrain.draw(pass, chunks, MAIN_VIEW));
        if let Some(ambient_occlusion) = &self.ambient_occlusion {
            ambient_occlusion.record(recorder, globals);
            record(recorder, "occlusion", ReadOnlyDepth, &|pass| ambient_occlusion.draw(pass));
        }
        record(recorder, "sky", Middle, &|pass| {
            self.cloud_composite.draw(pass, &self.cloud_march);
            self.sky.draw(pass, &self.cloud_march);
            #[cfg(feature = "fault-injection")]
            (0..self.sky_repeats.take()).for_each(|_| self.sky.draw(pass, &self.cloud_march));
        });
        record(recorder, "overlays", Last, &|pass| {
            self.blob_shadows.draw(pass, vehicles);
            if is_night {
                self.street_lamps.draw_glares(pass);
                self.vehicle_lights.draw_glares(pass, vehicles);
            }
            self.signals.draw(pass);
            self.debug_marks.draw(pass);
        });
    }

    /// Draws the buildings and then the plants, from the nearest kind of plant to the farthest.
    fn draw_scenery_and_plants(&self, pass: &mut wgpu::RenderPass, resources: &RenderResources, view: usize) {
        let RenderResources { tiles, plants, foliage, .. } = resources;
        self.scenery.draw(pass, tiles, view);
        if let Some(grass) = self.grass.as_ref().filter(|_| view == MAIN_VIEW) {
            grass.draw(pass, plants, foliage);
        }
        self.plant_models.draw(pass, foliage, view);
        self.impostors.draw(pass, plants, foliage, view);
    }
}
