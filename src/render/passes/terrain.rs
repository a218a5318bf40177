//! The shape of the terrain and its water. Every chunk is an instance of one grid of indices, and its vertex shader
//! reads the heights from a texture atlas. A chunk morphs into its coarser parent with distance, so levels of detail
//! never pop.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{U16Vec2, Vec2, Vec3};

use crate::render::draw_counts::DrawCounts;
use crate::render::frame::Frame;
use crate::render::gpu::{
    AtlasSlot, Draw, DrawList, Gpu, InstanceBuffer, Pipeline, PipelineDesc, PipelineFactory, PipelineOutput,
    ShadowCasterPipelines, buffer,
};
use crate::render::resolution::DetailScale;
use crate::render::resources::{ChunkSlots, ChunkWithParent, GpuChunk, ResidentChunks};
use crate::render::view::{RenderView, ViewKind};
use crate::terrain::{CHUNK_QUADS, ChunkPart, SKIRT_QUADS, VERTEX_STRIDES, chunk_indices};
use crate::world::streaming::VisibleChunk;

/// The parts of a chunk that can be drawn, in the order of the index buffer.
const PARTS: [ChunkPart; 5] =
    [ChunkPart::Quarter(0), ChunkPart::Quarter(1), ChunkPart::Quarter(2), ChunkPart::Quarter(3), ChunkPart::Whole];
/// The atlas position that stands for a texture that a chunk does not have.
const NO_SLOT: [u16; 2] = [u16::MAX; 2];
/// The height error that is always allowed in a terrain shadow map, whose texels are at least this wide.
const MIN_SHADOW_TOLERANCE_M: f32 = 2.0;
const TUNNEL_GROUP: usize = 1;

const CHUNK_LAYOUT: wgpu::VertexBufferLayout = InstanceBuffer::<ChunkInstance>::layout(
    &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Uint16x4, 3 => Uint16x2, 4 => Uint16x4],
);

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct ChunkInstance {
    /// The chunk's south-west corner at height zero, relative to the camera.
    corner: Vec3,
    /// The distance between neighbouring vertices.
    spacing_m: f32,
    /// The slope and the offset of the morph factor, which is `distance * x + y`, clamped between `min_morph` and 1.
    morph_slope_and_offset: Vec2,
    min_morph: f32,
    /// The vertex stride with which the main view draws the chunk. The wireframe view needs it.
    stride: f32,
    /// The atlas positions of the chunk's surface, and of the quarter of its parent's surface that it covers.
    surface_slots: [[u16; 2]; 2],
    /// The chunk's texel in the chunk table.
    index: u16,
    /// The chunk's colour on a chessboard, 0 or 1, by which the chunk view tells neighbours apart.
    parity: u16,
    tunnel_slot: [u16; 2],
    tunnel_segments: u16,
    padding: u16,
}

pub(crate) struct TerrainPass {
    pipelines: ShadowCasterPipelines,
    /// The pipeline for chunks with tunnels. Its `discard` would cost all other land its early depth writes.
    tunnel_pipeline: Pipeline,
    indices: wgpu::Buffer,
    /// The range in the index buffer for each part of a chunk and each vertex stride.
    index_ranges: [[Range<u32>; VERTEX_STRIDES.len()]; PARTS.len()],
    instances: InstanceBuffer<ChunkInstance>,
    /// The chunk table while it is being filled.
    slots: Vec<ChunkSlots>,
    draws: DrawList,
    /// The greatest height above the sea in the main view.
    pub top_m: f64,
}

impl TerrainPass {
    pub(crate) fn new(gpu: &Gpu, pipelines: &PipelineFactory, chunks: &ResidentChunks) -> Self {
        let mut indices = Vec::new();
        let index_ranges = PARTS.map(|part| {
            VERTEX_STRIDES.map(|stride| {
                let first = indices.len() as u32;
                indices.extend(chunk_indices(part, stride));
                first..indices.len() as u32
            })
        });
        let desc = PipelineDesc::new("terrain", PipelineOutput::Opaque)
            .vertex_buffers(&[CHUNK_LAYOUT])
            .bind_group_1(&chunks.geometry.layout);
        Self {
            pipelines: pipelines.create_shadow_caster(desc),
            tunnel_pipeline: pipelines.create(desc.fragment_entry("tunnel_fragment")),
            indices: buffer::create_with_data(gpu, "chunk indices", wgpu::BufferUsages::INDEX, &indices),
            index_ranges,
            instances: InstanceBuffer::new(gpu, "chunk instances"),
            slots: Vec::new(),
            draws: DrawList::new(gpu),
            top_m: 0.0,
        }
    }

    pub(crate) fn prepare(
        &mut self,
        gpu: &Gpu,
        frame: &Frame,
        chunks: &ResidentChunks,
        views: &[RenderView],
        detail: DetailScale,
        counts: &mut DrawCounts,
    ) {
        self.instances.items.clear();
        self.top_m = f64::MIN;
        for &shown in frame.land.visible_chunks() {
            let Some(resident) = chunks.with_parent(shown.key) else { continue };
            let tolerance_m = frame.land.lod().tolerance_m(shown.key, frame.land.viewpoint()) as f32 / detail.0;
            let (instance, mut is_in_main_view) = (self.instances.items.len() as u32, false);
            for part in shown.parts() {
                let mut bounds = frame.camera.relative_box(resident.bounds(part));
                bounds.min.z -= (SKIRT_QUADS * shown.key.spacing_m()) as f32;
                let part_index = if let ChunkPart::Quarter(child) = part { child.into() } else { PARTS.len() - 1 };
                for (index, view) in views.iter().enumerate() {
                    let tolerance_m = match view.kind {
                        ViewKind::Main => tolerance_m,
                        ViewKind::TerrainShadows => tolerance_m.max(MIN_SHADOW_TOLERANCE_M),
                        ViewKind::ObjectShadows { .. } => continue,
                    };
                    if view.frustum.intersects_box(bounds) {
                        let indices =
                            self.index_ranges[part_index][coarsest_stride_index(&resident, tolerance_m)].clone();
                        if view.kind == ViewKind::Main {
                            is_in_main_view = true;
                            self.top_m = self.top_m.max(frame.camera.position.z + f64::from(bounds.max.z));
                        }
                        let is_cut = view.kind == ViewKind::Main && resident.chunk.tunnel_slot.is_some();
                        self.draws.push(Draw {
                            view: index,
                            group: if is_cut { TUNNEL_GROUP } else { 0 },
                            distance_m: bounds.nearest_point(Vec3::ZERO).length(),
                            indices,
                            base_vertex: 0,
                            instances: instance..instance + 1,
                        });
                    }
                }
            }
            counts.chunks += u32::from(is_in_main_view);
            let stride = VERTEX_STRIDES[coarsest_stride_index(&resident, tolerance_m)];
            let slots = chunk_slots(&resident);
            self.instances.items.push(ChunkInstance {
                index: instance as u16,
                ..ChunkInstance::new(&resident, shown, frame, stride, slots)
            });
            self.slots.push(slots);
        }
        self.draws.finish(gpu, counts);
        self.instances.upload(gpu);
        chunks.write_table(gpu, &mut self.slots);
    }

    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass, chunks: &ResidentChunks, view: usize) {
        pass.set_bind_group(1, &chunks.geometry.bind_group, &[]);
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint16);
        pass.set_vertex_buffer(0, self.instances.slice());
        self.draws.draw(pass, view, |pass, group| {
            pass.set_pipeline(if group == TUNNEL_GROUP {
                &self.tunnel_pipeline
            } else {
                self.pipelines.for_view(view)
            });
        });
    }
}

/// The index in [`VERTEX_STRIDES`] of the longest vertex stride whose height error is within the tolerance, both for
/// the chunk and for the parent that it morphs into. A stride over the chunk spans half as many of the parent's
/// vertices.
fn coarsest_stride_index(resident: &ChunkWithParent, tolerance_m: f32) -> usize {
    let is_within_tolerance = |&index: &usize| {
        resident.chunk.stride_errors_m[index] <= tolerance_m
            && resident.parent.is_none_or(|parent| parent.stride_errors_m[index - 1] <= tolerance_m)
    };
    (1..VERTEX_STRIDES.len()).rfind(is_within_tolerance).unwrap_or(0)
}

fn chunk_slots(&ChunkWithParent { key, chunk, parent }: &ChunkWithParent) -> ChunkSlots {
    let offset_quads = (key.cell() & 1).as_u16vec2() * CHUNK_QUADS as u16;
    let own_and_parent = |slot: fn(&GpuChunk) -> Option<AtlasSlot>, texels_per_quad: u16| {
        let quarter = |AtlasSlot(corner)| (offset_quads * texels_per_quad / 2 + U16Vec2::from(corner)).into();
        [slot(chunk).map_or(NO_SLOT, |slot| slot.0), parent.and_then(slot).map_or(NO_SLOT, quarter)]
    };
    ChunkSlots {
        surface: own_and_parent(|chunk| Some(chunk.surface_slot), 1),
        cover: own_and_parent(|chunk| chunk.cover_slot, 2),
    }
}

impl ChunkInstance {
    fn new(
        &ChunkWithParent { key, chunk, parent }: &ChunkWithParent,
        shown: VisibleChunk,
        frame: &Frame,
        stride: usize,
        slots: ChunkSlots,
    ) -> Self {
        let morph_range_m = frame.land.lod().morph_range_m(key.level).filter(|_| parent.is_some());
        Self {
            corner: frame.camera.relative(key.origin().extend(0.0)),
            spacing_m: key.spacing_m() as f32,
            min_morph: morph_range_m.as_ref().map_or(0.0, |_| 1.0 - shown.morph_progress),
            morph_slope_and_offset: morph_range_m
                .map_or(Vec2::ZERO, |range| Vec2::new(1.0, -range.start as f32) / (range.end - range.start) as f32),
            stride: stride as f32,
            surface_slots: slots.surface,
            index: 0,
            padding: 0,
            tunnel_slot: chunk.tunnel_slot.map_or(NO_SLOT, |slot| slot.0),
            tunnel_segments: chunk.tunnel_slot.map_or(0, |_| chunk.tunnel_segments),
            parity: (key.cell().element_sum() & 1) as u16,
        }
    }
}
