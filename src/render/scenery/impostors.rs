//! Distant plants, as two triangles each: a draw call for each tile, straight from the list that a worker made.

use rustc_hash::FxHashMap;

use super::nursery::Nursery;
use super::plants::{PLANT_LAYOUT, has_impostors, seen_from};
use crate::geom::TileKey;
use crate::render::buffer::{self, Spares};
use crate::render::pipeline::{Pipelines, Solid};
use crate::render::shaders::Shader;
use crate::render::shadows::{MAIN_VIEW, Role, View};
use crate::render::{DrawCounts, Frame, Gpu};
use crate::scenery::Stand;

const QUAD: [u16; 6] = [0, 1, 3, 0, 3, 2];
/// A plant's reach follows its size: one that reaches less than this many of a map's texels would not show in it.
const LEAST_REACH_TEXELS: f32 = 650.0;

struct Draw {
    view: usize,
    key: TileKey,
    plants: u32,
    distance_m: f32,
}

pub(super) struct Impostors {
    pipelines: Solid,
    quad: wgpu::Buffer,
    reach_share: f32,
    tiles: FxHashMap<TileKey, wgpu::Buffer>,
    spares: Spares,
    draws: Vec<Draw>,
}

impl Impostors {
    pub(super) fn new(gpu: &Gpu, pipelines: &Pipelines, nursery: &Nursery) -> Self {
        Self {
            pipelines: pipelines.cut_out(Shader("impostors"), &[PLANT_LAYOUT], &nursery.layout),
            quad: buffer::filled(gpu, "impostor", wgpu::BufferUsages::INDEX, &QUAD),
            reach_share: nursery.ranges.reach_share,
            tiles: FxHashMap::default(),
            spares: Spares::new("impostors"),
            draws: Vec::new(),
        }
    }

    pub(super) fn insert(&mut self, gpu: &Gpu, key: TileKey, stand: &Stand) {
        self.tiles.insert(key, self.spares.lend(gpu, &stand.plants));
    }

    pub(super) fn remove(&mut self, key: TileKey) {
        self.spares.take_back(self.tiles.remove(&key));
    }

    pub(super) fn prepare<'a>(
        &mut self,
        frame: &Frame,
        views: &[View],
        stands: impl Iterator<Item = (TileKey, &'a Stand)>,
        counts: &mut DrawCounts,
    ) {
        self.draws.clear();
        let altitude_m = frame.land.viewpoint().altitude_m as f32;
        for (key, stand) in stands {
            let ([min, max], nearest) = seen_from(&frame.camera, stand.corners);
            // As `plant.wgsl` measures it.
            let distance_m = nearest.with_z(nearest.z.abs().max(altitude_m)).length();
            let sees_it = |view: &View| has_impostors(view) && view.frustum.touches_box(min, max);
            for (index, view) in views.iter().enumerate().filter(|(_, view)| sees_it(view)) {
                let texel_m = if let Role::NearShadows { texel_m } = view.role { texel_m.min(1.0) } else { 0.0 };
                let plants = stand.reaching((distance_m / self.reach_share).max(texel_m * LEAST_REACH_TEXELS)).len();
                if plants > 0 {
                    counts.add(QUAD.len(), plants, index == MAIN_VIEW);
                    self.draws.push(Draw { view: index, key, plants: plants as u32, distance_m });
                }
            }
        }
        self.draws.sort_by(|a, b| a.distance_m.total_cmp(&b.distance_m));
    }

    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass, view: usize) {
        pass.set_pipeline(self.pipelines.for_view(view));
        pass.set_index_buffer(self.quad.slice(..), wgpu::IndexFormat::Uint16);
        for draw in self.draws.iter().filter(|draw| draw.view == view) {
            if let Some(plants) = self.tiles.get(&draw.key) {
                pass.set_vertex_buffer(0, plants.slice(..));
                pass.draw_indexed(0..QUAD.len() as u32, 0, 0..draw.plants);
            }
        }
    }
}
