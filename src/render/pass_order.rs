//! The owner of every pass, which records them in order.

use super::frame::Frame;
use super::gpu::{Gpu, PassAttachments, PassRecorder, PipelineFactory};
use super::passes::{
    AmbientOcclusionPass, AtmospherePass, BlobShadowPass, BloomPass, CloudCompositePass, CloudMapPass, CloudMarchPass,
    CockpitPass, DebugMarkPass, DoorwayPass, GrassPass, ImpostorPass, InterfacePass, LightShaftPass, LightingPass,
    OccupantPass, PeoplePass, PlantModelPass, RoadPass, SceneryPass, ShadowMaskPass, SignalPass, SkyPass,
    StreetLampPass, TemporalAaPass, TerrainPass, TerrainShadingPass, ToneMappingPass, VehicleGlassPass,
    VehicleLightPass, VehiclePass,
};
use super::resources::RenderResources;
use super::vehicle_models::VehicleModel;
use super::view::MAIN_VIEW;
use crate::scenery::PlantLibrary;

/// The name under which the main view's geometry is timed when it is not split into its stages.
pub(crate) const GEOMETRY_PASS: &str = "geometry";

/// Every pass, in the order of the frame. A pass is `None` where the quality leaves it out.
pub(super) struct RenderPasses {
    pub atmosphere: AtmospherePass,
    pub cloud_map: CloudMapPass,
    pub light_shafts: Option<LightShaftPass>,
    pub street_lamps: StreetLampPass,
    pub vehicle_lights: VehicleLightPass,
    pub cockpit: CockpitPass,
    pub vehicles: VehiclePass,
    pub occupants: OccupantPass,
    pub people: PeoplePass,
    pub doorways: DoorwayPass,
    pub scenery: SceneryPass,
    pub grass: Option<GrassPass>,
    pub plant_models: PlantModelPass,
    pub impostors: ImpostorPass,
    pub roads: RoadPass,
    pub terrain: TerrainPass,
    pub cloud_march: CloudMarchPass,
    pub ambient_occlusion: Option<AmbientOcclusionPass>,
    pub shadow_mask: ShadowMaskPass,
    pub terrain_shading: TerrainShadingPass,
    pub lighting: LightingPass,
    pub cloud_composite: CloudCompositePass,
    pub sky: SkyPass,
    #[cfg(feature = "fault-injection")]
    pub sky_repeats: std::cell::Cell<u32>,
    pub blob_shadows: BlobShadowPass,
    pub vehicle_glass: VehicleGlassPass,
    pub signals: SignalPass,
    pub temporal_aa: Option<TemporalAaPass>,
    pub bloom: Option<BloomPass>,
    pub tone_mapping: ToneMappingPass,
    pub debug_marks: DebugMarkPass,
    pub interface: InterfacePass,
}

/// What every part of a frame is recorded with.
#[derive(Clone, Copy)]
pub(super) struct FrameContext<'a> {
    pub gpu: &'a Gpu,
    pub pipelines: &'a PipelineFactory,
    pub resources: &'a RenderResources,
    pub frame: &'a Frame<'a>,
    /// Whether lamps are lit.
    pub is_night: bool,
}

/// A part of a render pass, with the name under which it is timed while the pass is split.
type PassStage<'a> = (&'static str, &'a dyn Fn(&mut wgpu::RenderPass));

impl RenderPasses {
    pub(super) fn new(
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
            cockpit: CockpitPass::new(gpu, pipelines),
            vehicles: VehiclePass::new(gpu, pipelines, &resources.vehicles, vehicle_models),
            occupants: OccupantPass::new(gpu, pipelines, &resources.vehicles, vehicle_models),
            people: PeoplePass::new(gpu, pipelines),
            doorways: DoorwayPass::new(gpu, pipelines),
            scenery: SceneryPass::new(pipelines),
            grass: GrassPass::new(gpu, pipelines, &resources.foliage),
            plant_models: PlantModelPass::new(gpu, pipelines, &resources.foliage, PlantLibrary::shared()),
            impostors: ImpostorPass::new(gpu, pipelines, &resources.foliage),
            roads: RoadPass::new(pipelines),
            terrain: TerrainPass::new(gpu, pipelines, &resources.chunks),
            ambient_occlusion: AmbientOcclusionPass::new(gpu, pipelines),
            shadow_mask: ShadowMaskPass::new(gpu, pipelines, &resources.shadows),
            terrain_shading: TerrainShadingPass::new(pipelines, &resources.chunks),
            lighting: LightingPass::new(pipelines),
            cloud_composite: CloudCompositePass::new(pipelines, &cloud_march),
            sky: SkyPass::new(pipelines, &cloud_march),
            #[cfg(feature = "fault-injection")]
            sky_repeats: Default::default(),
            cloud_march,
            blob_shadows: BlobShadowPass::new(pipelines, &resources.vehicles),
            vehicle_glass: VehicleGlassPass::new(gpu, pipelines, &resources.vehicles, vehicle_models),
            signals: SignalPass::new(gpu, pipelines),
            debug_marks: DebugMarkPass::new(gpu, pipelines),
            temporal_aa: TemporalAaPass::new(gpu, pipelines),
            bloom: BloomPass::new(gpu, pipelines),
            tone_mapping: ToneMappingPass::new(pipelines),
            interface: InterfacePass::new(gpu, pipelines.format),
        }
    }

    /// The number of fullscreen triangles in a frame of a moving picture, under a sky that has not changed.
    pub(super) fn fullscreen_draws(&self) -> u32 {
        // Every frame has the two passes of the clouds, the shadow mask, five lighting shaders and tone mapping.
        let optional = [
            (self.light_shafts.is_some(), 1),
            (self.ambient_occlusion.is_some(), 3),
            (self.cloud_composite.is_needed, 1),
            (self.temporal_aa.is_some(), 1),
            (self.bloom.is_some(), 5),
        ];
        9 + optional.into_iter().map(|(is_drawn, draws)| u32::from(is_drawn) * draws).sum::<u32>()
    }

    pub(super) fn record_shadow_maps(&self, recorder: &mut PassRecorder, resources: &RenderResources) {
        resources.shadows.record(recorder, |pass, view| {
            self.vehicles.draw(pass, &resources.vehicles, view);
            self.people.draw(pass, view);
            self.draw_scenery_and_plants(pass, resources, view);
            self.terrain.draw(pass, &resources.chunks, view);
        });
    }

    /// Records the passes that render the textures by which the main view is lit.
    pub(super) fn record_lighting_maps(&mut self, recorder: &mut PassRecorder, context: FrameContext) {
        let FrameContext { resources, frame, is_night, .. } = context;
        let globals = &resources.globals;
        self.atmosphere.record(recorder, globals, frame);
        self.cloud_map.record(recorder, globals);
        if let Some(light_shafts) = &self.light_shafts {
            light_shafts.record(recorder, globals);
        }
        if is_night {
            let lamp_map = globals.maps.lamp_map.each_ref();
            recorder.render_to_textures("lamps", lamp_map, &[Some(&globals.bind_group_without_maps)], |pass| {
                self.street_lamps.draw_into_lamp_map(pass);
                self.vehicle_lights.draw_into_lamp_map(pass, &resources.vehicles);
            });
        }
    }

    /// Records one sample of the main view, from its geometry to its anti-aliasing.
    pub(super) fn record_main_view(
        &mut self,
        recorder: &mut PassRecorder,
        context: FrameContext,
        is_first_sample: bool,
    ) {
        let FrameContext { gpu, pipelines, resources, frame, .. } = context;
        self.record_geometry(recorder, context);
        if is_first_sample {
            self.cloud_march.record(gpu, pipelines, recorder, resources);
        }
        let occlusion = self.ambient_occlusion.as_mut().map(|pass| pass.record(gpu, pipelines, recorder, resources));
        self.shadow_mask.record(recorder, resources, occlusion.unwrap_or(&resources.globals.placeholder));
        self.record_lighting(recorder, context);
        if let Some(temporal_aa) = &mut self.temporal_aa {
            temporal_aa.record(recorder, resources, frame.options.is_moving_picture);
        }
    }

    /// Records the bloom, and then the tone mapping and the debug marks into `target`.
    pub(super) fn record_output(
        &mut self,
        recorder: &mut PassRecorder,
        context: FrameContext,
        target: &wgpu::TextureView,
        size: [u32; 2],
    ) {
        let RenderResources { globals, targets, .. } = context.resources;
        let image = self.temporal_aa.as_ref().map_or(&targets.lit, TemporalAaPass::history);
        let bloom =
            self.bloom.as_mut().map(|pass| pass.record(context.gpu, context.pipelines, recorder, globals, image));
        let name = if targets.size == size { "tone mapping" } else { "enlarging" };
        recorder.render_to_textures(
            name,
            [target],
            &[Some(&globals.bind_group), None, Some(&targets.bind_group)],
            |pass| {
                self.tone_mapping.draw(pass, image, bloom.unwrap_or(&globals.placeholder), size);
                self.debug_marks.draw(pass);
            },
        );
    }

    /// The likeliest occluders come first, so that few pixels are written twice.
    fn record_geometry(&self, recorder: &mut PassRecorder, FrameContext { resources, frame, .. }: FrameContext) {
        let RenderResources { globals, targets, chunks, tiles, vehicles, .. } = resources;
        let stages: &[PassStage] = &[
            ("vehicles", &|pass| {
                self.cockpit.draw(pass);
                self.vehicles.draw(pass, vehicles, MAIN_VIEW);
                self.occupants.draw(pass, vehicles);
                self.people.draw(pass, MAIN_VIEW);
                self.doorways.draw(pass);
            }),
            ("scenery", &|pass| self.draw_scenery_and_plants(pass, resources, MAIN_VIEW)),
            ("roads", &|pass| self.roads.draw(pass, tiles)),
            ("terrain", &|pass| self.terrain.draw(pass, chunks, MAIN_VIEW)),
        ];
        let attachments = PassAttachments::cleared(&targets.gbuffer, &targets.depth);
        record_stages(recorder, frame, GEOMETRY_PASS, attachments, &[Some(&globals.bind_group)], stages);
    }

    fn record_lighting(
        &self,
        recorder: &mut PassRecorder,
        FrameContext { resources, frame, is_night, .. }: FrameContext,
    ) {
        let RenderResources { globals, targets, chunks, vehicles, .. } = resources;
        let history = self.temporal_aa.as_ref().map_or(&globals.placeholder, TemporalAaPass::history);
        let bind_placeholder =
            |pass: &mut wgpu::RenderPass| pass.set_bind_group(1, &globals.placeholder.bind_group, &[]);
        let stages: &[PassStage] = &[
            ("terrain", &|pass| self.terrain_shading.draw(pass, chunks, history)),
            ("lighting", &|pass| {
                bind_placeholder(pass);
                self.lighting.draw(pass, history);
            }),
            ("sky", &|pass| {
                self.cloud_composite.draw(pass, &self.cloud_march);
                self.sky.draw(pass, &self.cloud_march);
                #[cfg(feature = "fault-injection")]
                (0..self.sky_repeats.take()).for_each(|_| self.sky.draw(pass, &self.cloud_march));
            }),
            ("overlays", &|pass| {
                self.blob_shadows.draw(pass, vehicles);
                self.vehicle_glass.draw(pass, vehicles, history);
                if is_night {
                    self.vehicle_lights.draw_glares(pass, vehicles);
                }
                bind_placeholder(pass);
                self.people.draw_blob_shadows(pass);
                if is_night {
                    self.street_lamps.draw_glares(pass);
                }
                self.signals.draw(pass);
            }),
        ];
        let attachments = PassAttachments {
            clears_depth: false,
            stores_depth: false,
            ..PassAttachments::cleared(&targets.lit.view, &targets.shader_depth)
        };
        let bind_groups = [Some(&globals.bind_group), None, Some(&targets.bind_group)];
        record_stages(recorder, frame, "lighting", attachments, &bind_groups, stages);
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

/// Records `stages` as one render pass, or as one each if the frame asks for them to be timed apart.
fn record_stages(
    recorder: &mut PassRecorder,
    frame: &Frame,
    name: &'static str,
    whole: PassAttachments,
    bind_groups: &[Option<&wgpu::BindGroup>],
    stages: &[PassStage],
) {
    if !frame.options.splits_main_view {
        return recorder
            .render_with_depth(name, whole, bind_groups, |pass| stages.iter().for_each(|(_, draw)| draw(pass)));
    }
    for (index, &(name, draw)) in stages.iter().enumerate() {
        let attachments = PassAttachments {
            clears_colour: whole.clears_colour && index == 0,
            clears_depth: whole.clears_depth && index == 0,
            stores_depth: whole.stores_depth || index + 1 < stages.len(),
            ..whole
        };
        recorder.render_with_depth(name, attachments, bind_groups, |pass| draw(pass));
    }
}
