//! The resident terrain chunks, whose heights and materials lie in texture atlases, and bind group 1 of the terrain
//! and terrain shading passes.

use bytemuck::{Pod, Zeroable, cast_slice};
use glam::{DVec2, DVec3, IVec2, Vec2, Vec4};
use rustc_hash::FxHashMap;
use wgpu::TextureFormat::{R32Float, Rgba8Unorm, Rgba16Float, Rgba32Float, Rgba32Uint};

use crate::geom::Aabb;
use crate::render::debug_view::DebugView;
use crate::render::frame::Frame;
use crate::render::gpu::bind_group::{
    self, FILTERABLE_TEXTURE_2D, FLOAT32_TEXTURE_2D, INTEGER_TEXTURE_2D, UNIFORM_BUFFER,
};
use crate::render::gpu::{AtlasSlot, Gpu, TextureAtlas, buffer, texture};
use crate::terrain::{CHUNK_QUADS, CHUNK_SIDE, COVER_SIDE, ChunkKey, ChunkMesh, ChunkPart, VERTEX_STRIDES};
use crate::world::streaming::ChunkEvent;

/// The most tunnel segments that can cut holes in one chunk.
const MAX_TUNNEL_SEGMENTS: usize = 128;
/// The number of points round a chunk's edge that are kept for the chunk debug view.
const OUTLINE_POINTS: usize = 32;
/// The size of the chunk table, which holds as many chunks as a G-buffer texel can name. `terrain_shading.wgsl` has the
/// same width.
const TABLE_SIZE: [u32; 2] = [256, 256];

/// The terrain's uniforms. `TerrainUniforms` in `shaders/common/chunk.wgsl` documents each field.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct TerrainUniforms {
    camera_altitude_m: f32,
    sea_level_m: f32,
    shows_biomes: f32,
    shows_levels: f32,
    viewpoint: Vec2,
    shows_chunks: f32,
    padding: f32,
}

/// A resident chunk: its slots in the atlases, and the data that culling needs.
pub(crate) struct GpuChunk {
    /// The slot of the chunk's heights, normals and biome weights.
    pub surface_slot: AtlasSlot,
    /// The slot of the chunk's land cover, if it has any.
    pub cover_slot: Option<AtlasSlot>,
    /// The slot of the tunnel segments that cut through the chunk's surface, if any do.
    pub tunnel_slot: Option<AtlasSlot>,
    pub tunnel_segments: u16,
    /// The greatest height error when the chunk is drawn with each of the [`VERTEX_STRIDES`].
    pub stride_errors_m: [f32; VERTEX_STRIDES.len()],
    /// The lowest and the highest height in each quarter of the chunk.
    quarter_height_ranges_m: [[f32; 2]; 4],
    outline_heights_m: [f32; OUTLINE_POINTS],
}

/// A resident chunk, with the coarser parent chunk that it morphs into if that is resident too.
pub(crate) struct ChunkWithParent<'a> {
    pub key: ChunkKey,
    pub chunk: &'a GpuChunk,
    pub parent: Option<&'a GpuChunk>,
}

/// A drawn chunk's texel in the chunk table. Each pair has the atlas positions of the chunk's own slot, and of the
/// quarter of its parent's slot that it covers.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct ChunkSlots {
    pub surface: [[u16; 2]; 2],
    pub cover: [[u16; 2]; 2],
}

pub(crate) struct ChunkBindGroup {
    pub layout: wgpu::BindGroupLayout,
    /// The bind group, which is made in the first frame and again whenever an atlas has grown.
    pub bind_group: Option<wgpu::BindGroup>,
}

pub(crate) struct ResidentChunks {
    pub geometry: ChunkBindGroup,
    pub shading: ChunkBindGroup,
    uniforms: wgpu::Buffer,
    /// The atlas with a texel for each vertex: heights; normals and water; vegetation; and climate.
    surface_atlas: TextureAtlas<4>,
    cover_atlas: TextureAtlas<1>,
    /// The atlas with a texel for each end of a tunnel segment: its offset from the chunk's corner, and its half width.
    tunnel_atlas: TextureAtlas<1>,
    /// The table through which a pixel of the G-buffer finds its chunk's slots.
    table: wgpu::TextureView,
    chunks: FxHashMap<ChunkKey, GpuChunk>,
}

impl ResidentChunks {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let without_bind_group = |visibility, types: &[_]| ChunkBindGroup {
            layout: bind_group::create_layout(gpu, "terrain", visibility, types),
            bind_group: None,
        };
        let shading_types = [&[UNIFORM_BUFFER][..], &[FILTERABLE_TEXTURE_2D; 4], &[INTEGER_TEXTURE_2D]].concat();
        let table_usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
        let table =
            gpu.device.create_texture(&texture::descriptor_2d("chunk table", TABLE_SIZE, Rgba32Uint, table_usage));
        let surface_formats = [R32Float, Rgba16Float, Rgba8Unorm, Rgba8Unorm];
        Self {
            geometry: without_bind_group(
                wgpu::ShaderStages::VERTEX_FRAGMENT,
                &[UNIFORM_BUFFER, FLOAT32_TEXTURE_2D, FLOAT32_TEXTURE_2D],
            ),
            shading: without_bind_group(wgpu::ShaderStages::FRAGMENT, &shading_types),
            uniforms: buffer::create_writable(
                gpu,
                "terrain",
                wgpu::BufferUsages::UNIFORM,
                size_of::<TerrainUniforms>(),
            ),
            surface_atlas: TextureAtlas::new(gpu, "chunk surfaces", [CHUNK_SIDE as u32; 2], surface_formats),
            cover_atlas: TextureAtlas::new(gpu, "chunk land cover", [COVER_SIDE as u32; 2], [Rgba8Unorm]),
            tunnel_atlas: TextureAtlas::new(gpu, "chunk tunnels", [2 * MAX_TUNNEL_SEGMENTS as u32, 1], [Rgba32Float]),
            table: table.create_view(&Default::default()),
            chunks: FxHashMap::default(),
        }
    }

    pub(crate) fn apply(&mut self, gpu: &Gpu, event: ChunkEvent) {
        match event {
            // Growing an atlas copies all that it holds, so the expected size is reserved at once.
            ChunkEvent::Reserve(chunks) => self.surface_atlas.reserve(gpu, chunks),
            ChunkEvent::Dropped(key) => self.remove(key),
            ChunkEvent::Ready(mesh) => self.insert(gpu, &mesh),
        }
    }

    /// A chunk and its parent, or `None` if the chunk is not resident.
    pub(crate) fn with_parent(&self, key: ChunkKey) -> Option<ChunkWithParent<'_>> {
        Some(ChunkWithParent { key, chunk: self.chunks.get(&key)?, parent: self.chunks.get(&key.parent()) })
    }

    /// A closed loop of points on the surface along a resident chunk's edge.
    pub(crate) fn outline(&self, key: ChunkKey) -> impl Iterator<Item = DVec3> {
        self.chunks.get(&key).into_iter().flat_map(move |chunk| {
            (0..OUTLINE_POINTS).chain([0]).map(move |point| {
                let offset_m = DVec2::from(outline_vertex(point).map(|steps| steps as f64 * key.spacing_m()));
                (key.origin() + offset_m).extend(chunk.outline_heights_m[point].into())
            })
        })
    }

    /// Uploads the frame's uniforms, and brings the bind group up to date with the atlases.
    pub(crate) fn prepare(&mut self, gpu: &Gpu, frame: &Frame) {
        let uniforms = TerrainUniforms {
            camera_altitude_m: frame.land.viewpoint().altitude_m as f32,
            sea_level_m: frame.land.ground().sea_level_m() as f32,
            shows_biomes: frame.debug.contains(DebugView::Biomes).into(),
            shows_levels: frame.debug.contains(DebugView::Levels).into(),
            viewpoint: frame.camera.relative(frame.culling_camera().position).truncate(),
            shows_chunks: frame.debug.contains(DebugView::Chunks).into(),
            padding: 0.0,
        };
        gpu.queue.write_buffer(&self.uniforms, 0, bytemuck::bytes_of(&uniforms));
        let Self { surface_atlas, cover_atlas, tunnel_atlas, .. } = self;
        let has_grown = surface_atlas.take_has_grown() | cover_atlas.take_has_grown() | tunnel_atlas.take_has_grown();
        if has_grown || self.geometry.bind_group.is_none() {
            let [heights, normals, vegetation, climate] = surface_atlas.views();
            let ([cover], [tunnels]) = (cover_atlas.views(), tunnel_atlas.views());
            let shading = [normals, vegetation, climate, cover, self.table.clone()];
            for (group, views) in [(&mut self.geometry, &[heights, tunnels][..]), (&mut self.shading, &shading)] {
                let resources = [self.uniforms.as_entire_binding()]
                    .into_iter()
                    .chain(views.iter().map(wgpu::BindingResource::TextureView));
                group.bind_group = Some(bind_group::create(gpu, "terrain", &group.layout, resources));
            }
        }
    }

    /// Uploads the slots of this frame's chunks, and leaves the list empty.
    pub(crate) fn write_table(&self, gpu: &Gpu, slots: &mut Vec<ChunkSlots>) {
        let [width, max_height] = TABLE_SIZE;
        let height = (slots.len() as u32).div_ceil(width).clamp(1, max_height);
        slots.resize((width * height) as usize, ChunkSlots::zeroed());
        let bytes_per_row = Some(width * size_of::<ChunkSlots>() as u32);
        gpu.queue.write_texture(
            self.table.texture().as_image_copy(),
            cast_slice(slots),
            wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() },
            wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        );
        slots.clear();
    }

    fn insert(&mut self, gpu: &Gpu, mesh: &ChunkMesh) {
        self.remove(mesh.key);
        let [vegetation, climate] = mesh.biome_texels.each_ref().map(|texels| cast_slice(texels));
        let surface = [cast_slice(&mesh.heights_m), cast_slice(&mesh.normals_and_water), vegetation, climate];
        let Some(surface_slot) = self.surface_atlas.insert(gpu, surface) else {
            return log::warn!("the GPU's textures are too small to hold all the land");
        };
        let tunnel_slot = (!mesh.bores.is_empty()).then(|| {
            let mut texels = [[Vec4::ZERO; 2]; MAX_TUNNEL_SEGMENTS];
            let corner = mesh.key.origin().extend(0.0);
            for (texels, segment) in texels.iter_mut().zip(&mesh.bores) {
                *texels = segment.ends.map(|end| (end - corner).extend(segment.half_width_m).as_vec4());
            }
            self.tunnel_atlas.insert(gpu, [cast_slice(&texels)])
        });
        let chunk = GpuChunk {
            surface_slot,
            cover_slot: mesh.cover.as_ref().and_then(|texels| self.cover_atlas.insert(gpu, [cast_slice(texels)])),
            tunnel_slot: tunnel_slot.flatten(),
            tunnel_segments: mesh.bores.len().min(MAX_TUNNEL_SEGMENTS) as u16,
            stride_errors_m: mesh.stride_errors_m,
            quarter_height_ranges_m: mesh.quarter_height_ranges_m,
            outline_heights_m: std::array::from_fn(outline_vertex)
                .map(|[column, row]| mesh.heights_m[row * CHUNK_SIDE + column]),
        };
        self.chunks.insert(mesh.key, chunk);
    }

    fn remove(&mut self, key: ChunkKey) {
        if let Some(chunk) = self.chunks.remove(&key) {
            self.surface_atlas.release(Some(chunk.surface_slot));
            self.cover_atlas.release(chunk.cover_slot);
            self.tunnel_atlas.release(chunk.tunnel_slot);
        }
    }
}

impl ChunkWithParent<'_> {
    /// A box that holds a part of the chunk's surface, however far it has morphed.
    pub(crate) fn bounds(&self, part: ChunkPart) -> Aabb<DVec3> {
        let ranges_m = &self.chunk.quarter_height_ranges_m;
        let (key, own_ranges_m) = match part {
            ChunkPart::Whole => (self.key, &ranges_m[..]),
            ChunkPart::Quarter(child) => {
                (self.key.children()[usize::from(child)], &ranges_m[child.into()..=child.into()])
            }
        };
        let quarter_of_parent = (self.key.cell() & 1).dot(IVec2::new(1, 2)) as usize;
        let parent_range_m = self.parent.map(|parent| &parent.quarter_height_ranges_m[quarter_of_parent]);
        let [low_m, high_m] = (own_ranges_m.iter().chain(parent_range_m))
            .fold([f32::MAX, f32::MIN], |[low, high], range| [low.min(range[0]), high.max(range[1])]);
        Aabb::new(key.origin().extend(low_m.into()), (key.origin() + key.size_m()).extend(high_m.into()))
    }
}

/// The column and the row of the vertex at one point of a chunk's outline.
fn outline_vertex(point: usize) -> [usize; 2] {
    const PER_SIDE: usize = OUTLINE_POINTS / 4;
    let (along, last) = (point % PER_SIDE * CHUNK_QUADS / PER_SIDE, CHUNK_QUADS);
    [[along, 0], [last, along], [last - along, last], [0, last - along]][point / PER_SIDE]
}
