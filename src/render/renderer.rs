//! A frame from start to finish: cull and upload for every pass, then record them in order.

use glam::{UVec2, Vec3};

use super::atmosphere::Atmosphere;
use super::canvas::Easel;
use super::clouds::CloudPass;
use super::debug::DebugPass;
use super::egui_pass::{EguiPass, Overlay};
use super::enlarger::{Enlarger, drawn_size};
use super::frustum::Frustum;
use super::globals::Globals;
use super::gpu_timer::GpuTimer;
use super::heavens::Heavens;
use super::occlusion::OcclusionPass;
use super::pipeline::Pipelines;
use super::roads::RoadPass;
use super::scenery::SceneryPass;
use super::shadows::{MAIN_VIEW, Role, Shadows, View};
use super::shafts::ShaftPass;
use super::signals::SignalPass;
use super::sky::SkyPass;
use super::street_lamps::StreetLampPass;
use super::targets::{Place, Targets};
use super::terrain::TerrainPass;
use super::tiles::Tiles;
use super::vehicles::VehiclePass;
use super::{DrawCounts, Frame, Gpu, Quality, ShaderFiles};
use crate::timing::{self, Span};
use crate::world::Changes;

/// A whole view at once is sent in batches of this many, or staging buffers would hold a second copy of it all.
const TILES_STAGED: u32 = 64;

pub(crate) struct Renderer {
    gpu: Gpu,
    pipelines: Pipelines,
    timer: GpuTimer,
    globals: Globals,
    shadows: Shadows,
    views: Vec<View>,
    targets: Targets,
    /// Made when a view is first drawn smaller than its target.
    enlarger: Option<Enlarger>,
    terrain: TerrainPass,
    tiles: Tiles,
    roads: RoadPass,
    scenery: SceneryPass,
    vehicles: VehiclePass,
    atmosphere: Atmosphere,
    clouds: CloudPass,
    shafts: Option<ShaftPass>,
    occlusion: Option<OcclusionPass>,
    sky: SkyPass,
    street_lamps: StreetLampPass,
    /// Whether the frame that was last prepared has its lamps lit.
    is_night: bool,
    signals: SignalPass,
    debug: DebugPass,
    interface: EguiPass,
}

impl Renderer {
    /// With shaders that may be broken, which then does the device no harm.
    pub(crate) fn try_with(
        gpu: &Gpu,
        format: wgpu::TextureFormat,
        quality: Quality,
        shaders: ShaderFiles,
    ) -> Result<Self, wgpu::Error> {
        let scope = gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let renderer = Self::new(gpu, format, quality, shaders);
        // The one pass that is otherwise made later.
        Enlarger::new(gpu, &renderer.pipelines, [1, 1]);
        pollster::block_on(scope.pop()).map_or(Ok(renderer), Err)
    }

    /// `format` is that of the targets that it will draw to: an sRGB one or a plain one.
    pub(crate) fn new(gpu: &Gpu, format: wgpu::TextureFormat, quality: Quality, shaders: ShaderFiles) -> Self {
        let pipelines = Pipelines::new(gpu, format, quality, shaders);
        let shadows = Shadows::new(gpu, &pipelines.caster_layout, quality);
        let clouds = CloudPass::new(gpu, &pipelines);
        let targets = Targets::new(gpu, &pipelines, [1, 1]);
        Self {
            gpu: gpu.clone(),
            timer: GpuTimer::new(gpu),
            globals: Globals::new(gpu, &pipelines.globals_layout, &shadows, quality),
            shadows,
            views: Vec::new(),
            shafts: ShaftPass::new(gpu, &pipelines),
            occlusion: OcclusionPass::is_drawn(gpu, &pipelines).then(|| OcclusionPass::new(gpu, &pipelines, &targets)),
            targets,
            enlarger: None,
            terrain: TerrainPass::new(gpu, &pipelines),
            tiles: Tiles::new(gpu, &pipelines),
            roads: RoadPass::new(&pipelines),
            scenery: SceneryPass::new(&pipelines),
            vehicles: VehiclePass::new(gpu, &pipelines),
            atmosphere: Atmosphere::new(gpu, &pipelines),
            sky: SkyPass::new(&pipelines, &clouds),
            clouds,
            street_lamps: StreetLampPass::new(gpu, &pipelines),
            is_night: false,
            signals: SignalPass::new(gpu, &pipelines),
            debug: DebugPass::new(gpu, &pipelines),
            interface: EguiPass::new(gpu, format),
            pipelines,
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

    /// Gives way to another renderer for the same target, which keeps the interface's fonts.
    pub(crate) fn hand_over(&mut self, mut successor: Self) {
        std::mem::swap(&mut self.interface, &mut successor.interface);
        *self = successor;
    }

    /// Give it every change of the world that it draws.
    pub(crate) fn apply(&mut self, changes: Changes) {
        changes.chunks.into_iter().for_each(|event| self.terrain.apply(&self.gpu, event));
        for (count, mut event) in (1..).zip(changes.tiles) {
            self.street_lamps.apply(&mut event);
            self.tiles.apply(&self.gpu, event);
            if count % TILES_STAGED == 0 {
                self.gpu.queue.submit([]);
            }
        }
    }

    /// Draws over the whole of `target`, which is `size` pixels and not empty, and submits the work. An
    /// interface goes in the same submission: some drivers make a second one wait for the first.
    pub(crate) fn draw(
        &mut self,
        overlay: Option<Overlay>,
        frame: &Frame,
        target: &wgpu::TextureView,
        size: [u32; 2],
    ) -> DrawCounts {
        let drawn_size = drawn_size(&self.gpu, self.quality(), size);
        let counts = self.prepare(frame, drawn_size);
        if self.targets.size != drawn_size {
            self.targets = Targets::new(&self.gpu, &self.pipelines, drawn_size);
            self.occlusion.iter_mut().for_each(|occlusion| occlusion.resize(&self.gpu, &self.targets));
            self.enlarger = None;
        }
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.record_shadows(&mut encoder);
        self.record_light(&mut encoder, frame, drawn_size);
        if drawn_size == size {
            self.record_view(&mut encoder, target);
        } else {
            let enlarger =
                self.enlarger.take().unwrap_or_else(|| Enlarger::new(&self.gpu, &self.pipelines, drawn_size));
            self.record_view(&mut encoder, &enlarger.picture);
            enlarger.record(&mut Easel { timer: &self.timer, encoder: &mut encoder }, &self.globals, target);
            self.enlarger = Some(enlarger);
        }
        // egui's renderer panics on a lost device.
        if let Some(overlay) = overlay.filter(|_| self.gpu.check().is_ok()) {
            self.interface.record(&self.gpu, &self.timer, &mut encoder, overlay, target, size);
        }
        let _scope = timing::scope("drawing/submit");
        self.timer.submit(&self.gpu, encoder);
        counts
    }

    /// Does all of a frame's culling and uploading, but rasterises nothing. The counts are those of drawing it.
    pub(crate) fn rehearse(&mut self, frame: &Frame, size: [u32; 2]) -> DrawCounts {
        let counts = self.prepare(frame, size);
        let _scope = timing::scope("drawing/submit");
        self.gpu.queue.submit([]);
        counts
    }

    /// The passes of the oldest finished frame not yet taken: call once a frame. Never waits. Always `None` where the
    /// adapter cannot time them.
    pub(crate) fn take_gpu_times(&mut self) -> Option<Vec<Span>> {
        self.timer.take(&self.gpu)
    }

    fn prepare(&mut self, frame: &Frame, size: [u32; 2]) -> DrawCounts {
        let (gpu, size) = (&self.gpu, UVec2::from(size).as_vec2());
        self.views.clear();
        self.views.push(View { frustum: Frustum::new(frame.camera.clip_from_near(size.x / size.y)), role: Role::Main });
        let heavens = Heavens::at(frame.light.hour);
        self.shadows.place(gpu, &frame.camera, heavens.key_light(), &mut self.views);
        self.is_night = heavens.night() > 0.0;

        let mut counts = DrawCounts::default();
        let lamp_anchor =
            if self.is_night { self.street_lamps.prepare(gpu, &frame.camera, &mut counts) } else { Vec3::ZERO };
        self.globals.write(gpu, frame, size, &self.shadows, lamp_anchor);
        self.terrain.prepare(gpu, frame, &self.views, &mut counts);
        self.tiles.prepare(gpu, frame, &self.views, &mut counts);
        self.vehicles.prepare(gpu, frame, size.x / size.y, self.is_night, &self.views, &mut counts);
        self.sky.prepare(frame, &mut counts);
        self.signals.prepare(gpu, frame, &self.tiles, self.views[MAIN_VIEW].frustum, &mut counts);
        self.debug.prepare(gpu, frame, &self.terrain, self.views[MAIN_VIEW].frustum, &mut counts);
        counts
    }

    fn record_light(&mut self, encoder: &mut wgpu::CommandEncoder, frame: &Frame, size: [u32; 2]) {
        let easel = &mut Easel { timer: &self.timer, encoder };
        self.atmosphere.record(easel, &self.globals, frame);
        self.clouds.record_map(easel, &self.globals);
        self.shafts.iter().for_each(|shafts| shafts.record(easel, &self.globals));
        self.clouds.record(&self.gpu, easel, &self.globals, size);
        if self.is_night {
            easel.paint("lamps", self.globals.maps.lamps.each_ref(), &[&self.globals.without_maps], |pass| {
                self.street_lamps.paint_pools(pass);
                self.vehicles.paint_beams(pass);
            });
        }
    }

    fn record_shadows(&self, encoder: &mut wgpu::CommandEncoder) {
        for (view, cascade) in (MAIN_VIEW + 1..).zip(&self.shadows.cascades) {
            let depth_stencil_attachment = Some(cascade.attachment());
            let descriptor = wgpu::RenderPassDescriptor { depth_stencil_attachment, ..Default::default() };
            self.timer.pass(encoder, "shadows", descriptor, |pass| {
                pass.set_bind_group(0, &cascade.bind_group, &[]);
                self.vehicles.draw(pass, view);
                self.scenery.draw(pass, &self.tiles, view);
                self.terrain.draw(pass, view);
            });
        }
    }

    /// What is likeliest to hide other things comes first, so that little is shaded twice.
    fn record_view(&self, encoder: &mut wgpu::CommandEncoder, target: &wgpu::TextureView) {
        let record = |encoder: &mut wgpu::CommandEncoder, name, place, draw: &dyn Fn(&mut wgpu::RenderPass)| {
            let descriptor = wgpu::RenderPassDescriptor {
                color_attachments: &[Some(self.targets.colour(target, place))],
                depth_stencil_attachment: Some(self.targets.depth(place)),
                ..Default::default()
            };
            self.timer.pass(encoder, name, descriptor, |pass| {
                pass.set_bind_group(0, &self.globals.bind_group, &[]);
                draw(pass);
            });
        };
        record(encoder, "vehicles", Place::First, &|pass| self.vehicles.draw(pass, MAIN_VIEW));
        record(encoder, "scenery", Place::Middle, &|pass| self.scenery.draw(pass, &self.tiles, MAIN_VIEW));
        record(encoder, "roads", Place::Middle, &|pass| self.roads.draw(pass, &self.tiles));
        record(encoder, "terrain", Place::Middle, &|pass| self.terrain.draw(pass, MAIN_VIEW));
        if let Some(occlusion) = &self.occlusion {
            occlusion.record(&mut Easel { timer: &self.timer, encoder }, &self.globals);
            record(encoder, "occlusion", Place::Late, &|pass| occlusion.draw(pass));
        }
        record(encoder, "sky", Place::Middle, &|pass| self.sky.draw(pass, &self.clouds));
        record(encoder, "overlays", Place::Last, &|pass| {
            self.vehicles.draw_undersides(pass);
            if self.is_night {
                self.street_lamps.draw_glares(pass);
                self.vehicles.draw_glares(pass);
            }
            self.signals.draw(pass);
            self.debug.draw(pass);
        });
    }
}
