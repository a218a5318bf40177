//! The owner of every resource that passes share.

use super::chunks::ResidentChunks;
use super::foliage_bind_group::FoliageBindGroup;
use super::globals::Globals;
use super::main_targets::MainTargets;
use super::plants::ResidentPlants;
use super::shadow_cascades::ShadowCascades;
use super::tiles::ResidentTiles;
use super::vehicle_instances::VehicleInstances;
use crate::render::gpu::{Gpu, PipelineFactory};
use crate::render::vehicle_models::VehicleModel;
use crate::scenery::PlantLibrary;

pub(crate) struct RenderResources {
    pub globals: Globals,
    pub shadows: ShadowCascades,
    pub targets: MainTargets,
    pub chunks: ResidentChunks,
    pub tiles: ResidentTiles,
    pub plants: ResidentPlants,
    pub foliage: FoliageBindGroup,
    pub vehicles: VehicleInstances,
}

impl RenderResources {
    pub(crate) fn new(gpu: &Gpu, pipelines: &PipelineFactory, vehicle_models: &[VehicleModel]) -> Self {
        let shadows = ShadowCascades::new(gpu, pipelines);
        Self {
            globals: Globals::new(gpu, pipelines, &shadows),
            shadows,
            targets: MainTargets::new(gpu, pipelines, [1, 1]),
            chunks: ResidentChunks::new(gpu),
            tiles: ResidentTiles::new(gpu),
            plants: ResidentPlants::new(),
            foliage: FoliageBindGroup::new(gpu, pipelines.quality, PlantLibrary::shared()),
            vehicles: VehicleInstances::new(gpu, vehicle_models),
        }
    }
}
