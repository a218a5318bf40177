//! The land: every chunk is an instance of one grid, which reads its heights from an atlas.

mod store;

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec2, Vec3};

use self::store::{Chunk, Store, Uniforms};
use super::atlas::Slot;
use super::buffer::{self, Instances};
use super::pipeline::{Pipelines, Solid};
use super::shaders::Shader;
use super::shadows::{Role, View};
use super::{DebugView, DrawCounts, Frame, Gpu};
use crate::terrain::{CHUNK_QUADS, ChunkKey, Part, STRIDES, chunk_indices};
use crate::world::streaming::{ChunkEvent, Piece};

/// A skirt hangs this many quads' widths below its edge. `terrain.wgsl` has the same.
const SKIRT_QUADS: f64 = 3.0;
const PARTS: [Part; 5] = [Part::Quarter(0), Part::Quarter(1), Part::Quarter(2), Part::Quarter(3), Part::Whole];
/// For a picture that a chunk does not have.
const NO_SLOT: [u16; 2] = [u16::MAX; 2];

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Instance {
    /// The south-west corner, at height zero.
    corner: Vec3,
    spacing_m: f32,
    /// Morphing is `distance x morph.x + morph.y`, held between `least_morph` and 1.
    morph: Vec2,
    least_morph: f32,
    /// In the main view, for the wireframe.
    stride: f32,
    /// Each of these has its own slot, and then where its quarter of its parent's begins.
    slots: [[u16; 2]; 2],
    covers: [[u16; 2]; 2],
    bores: [u16; 2],
    bore_count: [u16; 2],
}

struct Draw {
    view: usize,
    instances: Range<u32>,
    indices: Range<u32>,
}

/// A resident chunk, with the one that it morphs into.
struct Family<'a> {
    key: ChunkKey,
    own: &'a Chunk,
    parent: Option<&'a Chunk>,
}

pub(super) struct TerrainPass {
    pipelines: Solid,
    store: Store,
    indices: wgpu::Buffer,
    /// Within the index buffer, for each part and stride.
    ranges: [[Range<u32>; STRIDES.len()]; PARTS.len()],
    instances: Instances<Instance>,
    draws: Vec<Draw>,
}

impl TerrainPass {
    pub(super) fn new(gpu: &Gpu, pipelines: &Pipelines) -> Self {
        const BUFFERS: [wgpu::VertexBufferLayout; 1] = [Instances::<Instance>::layout(
            &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Uint16x4, 3 => Uint16x4, 4 => Uint16x4],
        )];
        let mut indices = Vec::new();
        let ranges = PARTS.map(|part| {
            STRIDES.map(|stride| {
                let first = indices.len() as u32;
                indices.extend(chunk_indices(part, stride));
                first..indices.len() as u32
            })
        });
        let store = Store::new(gpu);
        Self {
            pipelines: pipelines.solid(Shader("terrain"), &BUFFERS, Some(&store.layout)),
            store,
            indices: buffer::filled(gpu, "chunk indices", wgpu::BufferUsages::INDEX, &indices),
            ranges,
            instances: Instances::new(gpu, "chunk instances"),
            draws: Vec::new(),
        }
    }

    pub(super) fn apply(&mut self, gpu: &Gpu, event: ChunkEvent) {
        match event {
            ChunkEvent::Room(chunks) => self.store.reserve(gpu, chunks),
            ChunkEvent::Dropped(key) => self.store.remove(key),
            ChunkEvent::Ready(mesh) => self.store.insert(gpu, &mesh),
        }
    }

    /// The corners of the box that holds a resident chunk's surface.
    pub(super) fn bounds(&self, key: ChunkKey) -> Option<[DVec3; 2]> {
        Some(Family::of(&self.store, key)?.bounds(Part::Whole))
    }

    /// Once round a resident chunk's edge.
    pub(super) fn rim(&self, key: ChunkKey) -> impl Iterator<Item = DVec3> {
        self.store.rim(key)
    }

    pub(super) fn prepare(&mut self, gpu: &Gpu, frame: &Frame, views: &[View], counts: &mut DrawCounts) {
        self.instances.items.clear();
        self.draws.clear();
        for &piece in frame.land.shown() {
            let Some(family) = Family::of(&self.store, piece.key) else { continue };
            let tolerance_m = frame.land.lod().tolerance_m(piece.key, frame.land.viewpoint()) as f32;
            let (instance, mut is_seen) = (self.instances.items.len() as u32, false);
            for part in piece.parts() {
                let [low, high] = family.bounds(part).map(|point| frame.camera.near(point));
                let hem = low - Vec3::Z * (SKIRT_QUADS * piece.key.spacing_m()) as f32;
                let ranges = &self.ranges[if let Part::Quarter(child) = part { child.into() } else { PARTS.len() - 1 }];
                for (index, view) in views.iter().enumerate() {
                    let Some(tolerance_m) = view.role.land_tolerance_m(tolerance_m) else { continue };
                    if view.frustum.touches_box(hem, high) {
                        let indices = ranges[family.stride_within(tolerance_m)].clone();
                        counts.add(indices.len(), 1, view.role == Role::Main);
                        is_seen |= view.role == Role::Main;
                        self.draws.push(Draw { view: index, instances: instance..instance + 1, indices });
                    }
                }
            }
            counts.chunks += u32::from(is_seen);
            self.instances.items.push(family.instance(piece, frame, STRIDES[family.stride_within(tolerance_m)]));
        }
        self.instances.upload(gpu);
        let uniforms = Uniforms {
            altitude_m: frame.land.viewpoint().altitude_m as f32,
            sea_level_m: frame.land.ground().sea_level_m() as f32,
            shows_biomes: frame.debug.contains(DebugView::Biomes).into(),
            shows_levels: frame.debug.contains(DebugView::Levels).into(),
        };
        self.store.bind(gpu, uniforms);
    }

    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass, view: usize) {
        pass.set_pipeline(self.pipelines.for_view(view));
        pass.set_bind_group(1, &self.store.bind_group, &[]);
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint16);
        pass.set_vertex_buffer(0, self.instances.slice());
        for draw in self.draws.iter().filter(|draw| draw.view == view) {
            pass.draw_indexed(draw.indices.clone(), 0, draw.instances.clone());
        }
    }
}

impl<'a> Family<'a> {
    fn of(store: &'a Store, key: ChunkKey) -> Option<Self> {
        Some(Self { key, own: store.get(key)?, parent: store.get(key.parent()) })
    }

    /// However far it has morphed.
    fn bounds(&self, part: Part) -> [DVec3; 2] {
        let (key, own) = match part {
            Part::Whole => (self.key, &self.own.extremes_m[..]),
            Part::Quarter(child) => {
                (self.key.children()[usize::from(child)], &self.own.extremes_m[child.into()..=child.into()])
            }
        };
        let quarter = (self.key.cell() & 1).dot(glam::IVec2::new(1, 2)) as usize;
        let extremes_m = own.iter().chain(self.parent.map(|parent| &parent.extremes_m[quarter]));
        let [low_m, high_m] =
            extremes_m.fold([f32::MAX, f32::MIN], |all, one| [all[0].min(one[0]), all[1].max(one[1])]);
        [key.origin().extend(low_m.into()), (key.origin() + key.size_m()).extend(high_m.into())]
    }

    /// The index of the longest. Each of its strides is half as many of its parent's vertices.
    fn stride_within(&self, tolerance_m: f32) -> usize {
        let fits = |&index: &usize| {
            self.own.errors_m[index] <= tolerance_m
                && self.parent.is_none_or(|parent| parent.errors_m[index - 1] <= tolerance_m)
        };
        (1..STRIDES.len()).rfind(fits).unwrap_or(0)
    }

    fn instance(&self, piece: Piece, frame: &Frame, stride: usize) -> Instance {
        let morph_m = frame.land.lod().morph_m(self.key.level).filter(|_| self.parent.is_some());
        let quarter = (self.key.cell() & 1).as_u16vec2() * CHUNK_QUADS as u16;
        let both = |slot: fn(&Chunk) -> Option<Slot>, texels_a_quad: u16| {
            let within = |Slot(corner)| (quarter * texels_a_quad / 2 + glam::U16Vec2::from(corner)).into();
            [slot(self.own).map_or(NO_SLOT, |slot| slot.0), self.parent.and_then(slot).map_or(NO_SLOT, within)]
        };
        Instance {
            corner: frame.camera.near(self.key.origin().extend(0.0)),
            spacing_m: self.key.spacing_m() as f32,
            least_morph: morph_m.as_ref().map_or(0.0, |_| 1.0 - piece.grown),
            morph: morph_m
                .map_or(Vec2::ZERO, |range| Vec2::new(1.0, -range.start as f32) / (range.end - range.start) as f32),
            stride: stride as f32,
            slots: both(|chunk| Some(chunk.slot), 1),
            covers: both(|chunk| chunk.cover, 2),
            bores: self.own.bores.map_or(NO_SLOT, |slot| slot.0),
            bore_count: [self.own.bores.map_or(0, |_| self.own.bore_count); 2],
        }
    }
}
