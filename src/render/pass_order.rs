//! The owner of every pass, which records them in order.

use smallvec::SmallVec;

use super::frame::Frame;
use super::gpu::{Gpu, PassRecorder, PipelineFactory};
use super::passes::{
    AmbientOcclusionPass, AtmospherePass, BlobShadowPass, CloudCompositePass, CloudMapPass, CloudMarchPass,
    DebugMarkPass, GrassPass, ImpostorPass, InterfacePass, LightShaftPass, PlantModelPass, RoadPass, SceneryPass,
    SignalPass, SkyPass, StreetLampPass, TerrainPass, UpscalePass, VehicleLightPass, VehiclePass,
};
use super::resources::{PassPosition, RenderResources};
use super::vehicle_models::VehicleModel;
use super::view::MAIN_VIEW;
use crate::scenery::PlantLibrary;

/// The name under which the main view is timed when it is not split into its stages.
pub(crate) const WHOLE_VIEW_PASS: &str = "main view";

/// Every pass, in the order of the frame. A pass is `None` where the quality or the GPU leaves it out.
pub(super) struct RenderPasses {
    pub atmosphere: AtmospherePass,
    pub cloud_map: CloudMapPass,
    pub light_shafts: Option<LightShaftPass>,
    pub cloud_march: CloudMarchPass,
    pub street_lamps: StreetLampPass,
    pub vehicle_lights: VehicleLightPass,
    pub vehicles: VehiclePass,
    pub scenery: SceneryPass,
    pub grass: Option<GrassPass>,
    pub plant_models: PlantModelPass,
    pub impostors: ImpostorPass,
    pub roads: RoadPass,
    pub terrain: TerrainPass,
    pub ambient_occlusion: Option<AmbientOcclusionPass>,
    pub cloud_composite: CloudCompositePass,
    pub sky: SkyPass,
    #[cfg(feature = "fault-injection")]
    pub sky_repeats: std::cell::Cell<u32>,
    pub blob_shadows: BlobShadowPass,
    pub signals: SignalPass,
    pub debug_marks: DebugMarkPass,
    pub upscale: UpscalePass,
    pub interface: InterfacePass,
}

/// The stages of the main view. The likeliest occluders come first, so that few pixels are shaded twice.
#[derive(Clone, Copy, PartialEq, Eq)]
enum MainStage {
    Vehicles,
    Scenery,
    Roads,
    Terrain,
    Occlusion,
    Sky,
    Overlays,
}

impl MainStage {
    const ALL: [Self; 7] =
        [Self::Vehicles, Self::Scenery, Self::Roads, Self::Terrain, Self::Occlusion, Self::Sky, Self::Overlays];

    fn name(self) -> &'static str {
        match self {
            Self::Vehicles => "vehicles",
            Self::Scenery => "scenery",
            Self::Roads => "roads",
            Self::Terrain => "terrain",
            Self::Occlusion => "occlusion",
            Self::Sky => "sky",
            Self::Overlays => "overlays",
        }
    }
}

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
            vehicles: VehiclePass::new(gpu, pipelines, &resources.vehicles, vehicle_models),
            scenery: SceneryPass::new(pipelines),
            grass: GrassPass::new(gpu, pipelines, &resources.foliage),
            plant_models: PlantModelPass::new(gpu, pipelines, &resources.foliage, PlantLibrary::shared()),
            impostors: ImpostorPass::new(gpu, pipelines, &resources.foliage),
            roads: RoadPass::new(pipelines),
            terrain: TerrainPass::new(gpu, pipelines, &resources.chunks),
            ambient_occlusion: AmbientOcclusionPass::is_enabled(gpu, pipelines)
                .then(|| AmbientOcclusionPass::new(gpu, pipelines)),
            cloud_composite: CloudCompositePass::new(pipelines, &cloud_march),
            sky: SkyPass::new(pipelines, &cloud_march),
            #[cfg(feature = "fault-injection")]
            sky_repeats: Default::default(),
            cloud_march,
            blob_shadows: BlobShadowPass::new(pipelines, &resources.vehicles),
            signals: SignalPass::new(gpu, pipelines),
            debug_marks: DebugMarkPass::new(gpu, pipelines),
            upscale: UpscalePass::new(gpu, pipelines),
            interface: InterfacePass::new(gpu, pipelines.format),
        }
    }

    pub(super) fn record_shadow_maps(&self, recorder: &mut PassRecorder, resources: &RenderResources) {
        resources.shadows.record(recorder, |pass, view| {
            self.vehicles.draw(pass, &resources.vehicles, view);
            self.draw_scenery_and_plants(pass, resources, view);
            self.terrain.draw(pass, &resources.chunks, view);
        });
    }

    /// Records the passes that render the textures by which the main view is lit.
    pub(super) fn record_lighting_maps(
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

    /// Records the main view into `output`, in one pass. It takes two if ambient occlusion must read the depth buffer
    /// in between, and one for each stage if those are to be timed.
    pub(super) fn record_main_view(
        &self,
        recorder: &mut PassRecorder,
        resources: &RenderResources,
        frame: &Frame,
        output: &wgpu::TextureView,
        is_night: bool,
    ) {
        let RenderResources { globals, targets, .. } = resources;
        let (has_occlusion, is_split) = (self.ambient_occlusion.is_some(), frame.options.splits_main_view);
        let stages = MainStage::ALL.into_iter().filter(|&stage| stage != MainStage::Occlusion || has_occlusion);
        let stages: SmallVec<[MainStage; MainStage::ALL.len()]> = stages.collect();
        for group in stages.chunk_by(|_, &next| !is_split && next != MainStage::Occlusion) {
            if let (MainStage::Occlusion, Some(ambient_occlusion)) = (group[0], &self.ambient_occlusion) {
                ambient_occlusion.record(recorder, globals);
            }
            let position = PassPosition {
                is_first: group.first() == stages.first(),
                is_last: group.last() == stages.last(),
                is_depth_read_only: group[0] == MainStage::Occlusion,
            };
            let descriptor = wgpu::RenderPassDescriptor {
                color_attachments: &[Some(targets.colour_attachment(output, position))],
                depth_stencil_attachment: Some(targets.depth_attachment(position)),
                ..Default::default()
            };
            let name = if is_split { group[0].name() } else { WHOLE_VIEW_PASS };
            recorder.record(name, descriptor, &[&globals.bind_group], |pass| {
                group.iter().for_each(|&stage| self.draw_stage(pass, resources, stage, is_night));
            });
        }
    }

    fn draw_stage(&self, pass: &mut wgpu::RenderPass, resources: &RenderResources, stage: MainStage, is_night: bool) {
        let RenderResources { chunks, tiles, vehicles, .. } = resources;
        match stage {
            MainStage::Vehicles => self.vehicles.draw(pass, vehicles, MAIN_VIEW),
            MainStage::Scenery => self.draw_scenery_and_plants(pass, resources, MAIN_VIEW),
            MainStage::Roads => self.roads.draw(pass, tiles),
            MainStage::Terrain => self.terrain.draw(pass, chunks, MAIN_VIEW),
            MainStage::Occlusion => self.ambient_occlusion.iter().for_each(|occlusion| occlusion.draw(pass)),
            MainStage::Sky => {
                self.cloud_composite.draw(pass, &self.cloud_march);
                self.sky.draw(pass, &self.cloud_march);
                #[cfg(feature = "fault-injection")]
                (0..self.sky_repeats.take()).for_each(|_| self.sky.draw(pass, &self.cloud_march));
            }
            MainStage::Overlays => {
                self.blob_shadows.draw(pass, vehicles);
                if is_night {
                    self.street_lamps.draw_glares(pass);
                    self.vehicle_lights.draw_glares(pass, vehicles);
                }
                self.signals.draw(pass);
                self.debug_marks.draw(pass);
            }
        }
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
