//! Blades of grass and flowers. An instance is a square metre, and the number of indices drawn sets how many blades
//! the shader grows on it: fewer and wider with distance.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::nursery::{Nursery, Ranges};
use super::plants::seen_from;
use crate::render::buffer::{self, Instances, Spares};
use crate::render::pipeline::Pipelines;
use crate::render::shaders::Shader;
use crate::render::shadows::View;
use crate::render::{Camera, DrawCounts, Gpu};
use crate::scenery::{Block, Turf};
use crate::terrain::ChunkKey;

/// At high quality: all the blades grow within the first, and none beyond the second. `grass.wgsl` has the same.
const THICK_M: f32 = 4.5;
const REACH_M: f32 = 64.0;
const THINNING: f32 = 1.55;
/// Within this, a blade bends in three triangles. Beyond, it is one.
const BENT_M: f32 = 12.0;
const BENT: [u16; 9] = [0, 1, 2, 2, 1, 3, 2, 3, 4];
const STRAIGHT: [u16; 3] = [0, 1, 4];
const BLADE_VERTICES: u16 = 5;

const TURF_LAYOUT: wgpu::VertexBufferLayout = Instances::<Turf>::layout(
    &wgpu::vertex_attr_array![0 => Sint32x3, 1 => Sint16x4, 2 => Unorm8x4, 3 => Unorm8x4, 4 => Unorm8x4],
);

struct Draw {
    key: ChunkKey,
    indices: Range<u32>,
    turfs: Range<u32>,
    distance_m: f32,
}

pub(super) struct Grass {
    /// With the indices of every blade bent, and then of every blade straight. `None` at a quality without grass.
    pipeline: Option<(wgpu::RenderPipeline, wgpu::Buffer)>,
    ranges: Ranges,
    swards: FxHashMap<ChunkKey, (wgpu::Buffer, Vec<Block>)>,
    spares: Spares,
    draws: Vec<Draw>,
}

impl Grass {
    pub(super) fn new(gpu: &Gpu, pipelines: &Pipelines, nursery: &Nursery) -> Self {
        let blades = nursery.ranges.blades as u16;
        let every = |shape: &'static [u16]| {
            (0..blades).flat_map(move |blade| shape.iter().map(move |corner| blade * BLADE_VERTICES + corner))
        };
        let pipeline = (blades > 0).then(|| {
            let indices: Vec<u16> = every(&BENT).chain(every(&STRAIGHT)).collect();
            let pipeline = pipelines.foliage(Shader("grass"), &[TURF_LAYOUT], &nursery.layout, false);
            (pipeline, buffer::filled(gpu, "blades", wgpu::BufferUsages::INDEX, &indices))
        });
        let (swards, spares) = (FxHashMap::default(), Spares::new("turfs"));
        Self { pipeline, ranges: nursery.ranges, swards, spares, draws: Vec::new() }
    }

    pub(super) fn insert(&mut self, gpu: &Gpu, key: ChunkKey, turfs: &[Turf], blocks: Vec<Block>) {
        if !turfs.is_empty() {
            self.swards.insert(key, (self.spares.lend(gpu, turfs), blocks));
        }
    }

    pub(super) fn remove(&mut self, key: ChunkKey) {
        self.spares.take_back(self.swards.remove(&key).map(|(turfs, _)| turfs));
    }

    pub(super) fn prepare(&mut self, camera: &Camera, view: &View, counts: &mut DrawCounts) {
        let Ranges { blades, reach_share, .. } = self.ranges;
        self.draws.clear();
        for (&key, block) in self.swards.iter().flat_map(|(key, (_, blocks))| blocks.iter().map(move |at| (key, at))) {
            let ([min, max], nearest) = seen_from(camera, block.corners);
            let distance_m = nearest.length() / reach_share;
            if distance_m < REACH_M && view.frustum.touches_box(min, max) {
                let grown = (blades * (THICK_M / distance_m).min(1.0).powf(THINNING)).ceil() as u32;
                let (first, each) =
                    if distance_m < BENT_M { (0, BENT.len()) } else { (blades as usize * BENT.len(), STRAIGHT.len()) };
                let indices = first as u32..first as u32 + grown * each as u32;
                counts.add(indices.len(), block.turfs.len(), true);
                self.draws.push(Draw { key, indices, turfs: block.turfs.clone(), distance_m });
            }
        }
        self.draws.sort_unstable_by_key(|draw| (draw.distance_m.to_bits(), draw.key, draw.turfs.start));
    }

    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass) {
        let Some((pipeline, indices)) = &self.pipeline else { return };
        pass.set_pipeline(pipeline);
        pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint16);
        for draw in &self.draws {
            if let Some((turfs, _)) = self.swards.get(&draw.key) {
                pass.set_vertex_buffer(0, turfs.slice(..));
                pass.draw_indexed(draw.indices.clone(), 0, draw.turfs.clone());
            }
        }
    }
}
