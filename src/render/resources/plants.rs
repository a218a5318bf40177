//! The plants, rocks and grass that are streamed in, with their instance buffers. The plant model, impostor and grass
//! passes draw them.

use rustc_hash::FxHashMap;

use crate::geom::TileKey;
use crate::render::gpu::{Allocation, BufferArena, Gpu, InstanceBuffer};
use crate::render::view::{RenderView, ViewKind};
use crate::scenery::{GrassBlock, GrassCell, PlantBatch, PlantInstance};
use crate::terrain::ChunkKey;
use crate::world::streaming::TileEvent;

/// The layout of a [`PlantInstance`] as an instance, which `shaders/common/plant.wgsl` reads.
pub(crate) const PLANT_LAYOUT: wgpu::VertexBufferLayout = InstanceBuffer::<PlantInstance>::layout(
    &wgpu::vertex_attr_array![0 => Sint32x3, 1 => Uint16x2, 2 => Uint8x4, 3 => Unorm8x4],
);

/// Plant models cast the shadows in maps with texels narrower than this, and impostors cast them in coarser maps.
const MAX_TEXEL_FOR_MODEL_SHADOWS_M: f32 = 0.08;

/// The plants of one tile, as a list for culling and as instances for drawing impostors.
struct GpuTilePlants {
    plants: PlantBatch,
    instances: Allocation,
}

/// The grass of one terrain chunk.
struct GpuGrass {
    /// One instance for each square metre of grass.
    instances: Allocation,
    /// The ranges of instances that are culled together.
    blocks: Vec<GrassBlock>,
}

pub(crate) struct ResidentPlants {
    tiles: FxHashMap<TileKey, GpuTilePlants>,
    /// The tiles that the streamer has chosen to draw.
    shown: Vec<TileKey>,
    grass: FxHashMap<ChunkKey, GpuGrass>,
    /// The ferns and stones of each chunk near the camera, which are drawn only as models.
    undergrowth: FxHashMap<ChunkKey, PlantBatch>,
    plant_arena: BufferArena,
    grass_arena: BufferArena,
    revision: u64,
}

impl ResidentPlants {
    pub(crate) fn new() -> Self {
        Self {
            tiles: FxHashMap::default(),
            shown: Vec::new(),
            grass: FxHashMap::default(),
            undergrowth: FxHashMap::default(),
            plant_arena: BufferArena::new::<PlantInstance>("plant instances"),
            grass_arena: BufferArena::new::<GrassCell>("grass instances"),
            revision: 0,
        }
    }

    /// Applies a streaming event, and takes the plants out of it.
    pub(crate) fn apply(&mut self, gpu: &Gpu, event: &mut TileEvent) {
        self.revision += 1;
        match event {
            TileEvent::Ready(tile) => {
                self.remove_tile(tile.key);
                let plants = std::mem::take(&mut tile.plant_batch);
                if !plants.plants.is_empty() {
                    let instances = self.plant_arena.allocate(gpu, &[bytemuck::cast_slice(&plants.plants)]);
                    self.tiles.insert(tile.key, GpuTilePlants { plants, instances });
                }
            }
            TileEvent::Dropped(key) => self.remove_tile(*key),
            TileEvent::Shown(keys) => self.shown.clone_from(keys),
            TileEvent::GrassReady(patch) => {
                self.remove_grass(patch.key);
                if !patch.cells.is_empty() {
                    let instances = self.grass_arena.allocate(gpu, &[bytemuck::cast_slice(&patch.cells)]);
                    self.grass.insert(patch.key, GpuGrass { instances, blocks: std::mem::take(&mut patch.blocks) });
                }
                self.undergrowth.insert(patch.key, std::mem::take(&mut patch.ferns_and_stones));
            }
            TileEvent::GrassDropped(key) => self.remove_grass(*key),
        }
    }

    /// A number that changes whenever the resident or the shown plants may have changed.
    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    /// The plants of each shown tile that has any, with their instances.
    pub(crate) fn shown_tiles(&self) -> impl Iterator<Item = (&Allocation, &PlantBatch)> {
        self.shown.iter().filter_map(|key| self.tiles.get(key)).map(|tile| (&tile.instances, &tile.plants))
    }

    pub(crate) fn undergrowth(&self) -> impl Iterator<Item = &PlantBatch> {
        self.undergrowth.values()
    }

    /// Every block of grass, with the instances of its chunk.
    pub(crate) fn grass_blocks(&self) -> impl Iterator<Item = (&Allocation, &GrassBlock)> {
        self.grass.values().flat_map(|grass| grass.blocks.iter().map(|block| (&grass.instances, block)))
    }

    pub(crate) fn plant_page(&self, page: usize) -> wgpu::BufferSlice<'_> {
        self.plant_arena.page(page).slice(..)
    }

    pub(crate) fn grass_page(&self, page: usize) -> wgpu::BufferSlice<'_> {
        self.grass_arena.page(page).slice(..)
    }

    fn remove_tile(&mut self, key: TileKey) {
        self.tiles.remove(&key).into_iter().for_each(|tile| self.plant_arena.free(tile.instances));
    }

    fn remove_grass(&mut self, key: ChunkKey) {
        self.grass.remove(&key).into_iter().for_each(|grass| self.grass_arena.free(grass.instances));
        self.undergrowth.remove(&key);
    }
}

/// Whether a view draws the nearest plants as models.
pub(crate) fn draws_plant_models(view: &RenderView) -> bool {
    match view.kind {
        ViewKind::Main => true,
        ViewKind::ObjectShadows { texel_m } => texel_m < MAX_TEXEL_FOR_MODEL_SHADOWS_M,
        ViewKind::TerrainShadows => false,
    }
}

/// Whether a view draws plants as impostors. A shadow map has either models or impostors, never both.
pub(crate) fn draws_impostors(view: &RenderView) -> bool {
    match view.kind {
        ViewKind::Main => true,
        ViewKind::ObjectShadows { .. } => !draws_plant_models(view),
        ViewKind::TerrainShadows => false,
    }
}
