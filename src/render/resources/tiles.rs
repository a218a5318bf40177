//! The meshes of the streamed tiles on the GPU, culled for each view. The road and scenery passes draw them.

use std::ops::Range;

use bytemuck::{Pod, cast_slice};
use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;

use crate::geom::{Aabb, ClusteredMesh, IndicesByShader, MeshCluster, MeshVertex, SceneryShader, TileKey};
use crate::render::camera::Camera;
use crate::render::draw_counts::DrawCounts;
use crate::render::gpu::{Allocation, BufferArena, Draw, DrawList, Gpu, InstanceBuffer, Pipeline};
use crate::render::resolution::DetailScale;
use crate::render::road_fade::RoadFade;
use crate::render::view::{MAIN_VIEW, RenderView, ViewKind};
use crate::roads::mesh::{RoadVertex, SignalHead};
use crate::world::geometry::TileMeshes;
use crate::world::streaming::TileEvent;

/// A shadow map with texels wider than this is drawn from the simplified scenery.
const SIMPLIFIED_TEXEL_M: f32 = 0.1;
/// The scenery is simplified beyond this distance at 1080p, where a window's sill is under a pixel thick.
const FULL_DETAIL_M: f32 = 120.0;
/// The shadows of sills and awnings end sooner.
const FULL_SHADOW_M: f32 = 50.0;

/// A mesh in an arena, where its indices follow its vertices.
struct TileMesh {
    allocation: Allocation,
    indices: Range<u32>,
}

struct GpuTile {
    /// The absolute world position that the tile's vertices and bounds are relative to.
    origin: DVec3,
    bounds: Aabb<Vec3>,
    road_surfaces: Option<TileMesh>,
    /// Buildings, bridges, tunnels and signs.
    scenery: Option<TileMesh>,
    simplified_scenery: Option<TileMesh>,
    clusters: Vec<MeshCluster>,
    signal_heads: Vec<SignalHead>,
}

/// The meshes of one type of vertex, and this frame's draws of them.
struct MeshSet {
    arena: BufferArena,
    draws: DrawList,
}

/// The pipeline that a draw needs.
#[derive(Clone, Copy)]
pub(crate) enum TileShader {
    /// Road surfaces and shadows use only the plain shader.
    Whole(SceneryShader),
    /// A tile that fades out has a pipeline of its own, whose `discard` would cost all others their early depth writes.
    Fading,
}

pub(crate) struct ResidentTiles {
    resident: FxHashMap<TileKey, GpuTile>,
    /// The tiles that the streamer has chosen to draw.
    shown: Vec<TileKey>,
    /// The camera-relative origin of each shown tile.
    origins: InstanceBuffer<Vec3>,
    roads: MeshSet,
    scenery: MeshSet,
}

impl ResidentTiles {
    /// The layout of vertex buffer 1, which gives a vertex shader its tile's origin.
    pub(crate) const ORIGIN_LAYOUT: wgpu::VertexBufferLayout<'static> =
        InstanceBuffer::<Vec3>::layout(&wgpu::vertex_attr_array![8 => Float32x3]);

    pub(crate) fn new(gpu: &Gpu) -> Self {
        Self {
            resident: FxHashMap::default(),
            shown: Vec::new(),
            origins: InstanceBuffer::new(gpu, "tile origins"),
            roads: MeshSet { arena: BufferArena::new::<RoadVertex>("road surfaces"), draws: DrawList::new(gpu) },
            scenery: MeshSet { arena: BufferArena::new::<MeshVertex>("scenery"), draws: DrawList::new(gpu) },
        }
    }

    pub(crate) fn apply(&mut self, gpu: &Gpu, event: TileEvent) {
        match event {
            TileEvent::Ready(tile) => self.upload(gpu, *tile),
            TileEvent::Dropped(key) => self.remove(key),
            TileEvent::Shown(keys) => self.shown = keys,
            TileEvent::GrassReady(_) | TileEvent::GrassDropped(_) => {}
        }
    }

    /// The traffic signal heads of the shown tiles.
    pub(crate) fn signal_heads(&self) -> impl Iterator<Item = &SignalHead> {
        self.shown.iter().filter_map(|key| self.resident.get(key)).flat_map(|tile| &tile.signal_heads)
    }

    /// Culls the shown tiles for every view, and lists this frame's draw calls.
    pub(crate) fn prepare(
        &mut self,
        gpu: &Gpu,
        camera: &Camera,
        (fade, detail): (RoadFade, DetailScale),
        views: &[RenderView],
        counts: &mut DrawCounts,
    ) {
        self.origins.items.clear();
        for tile in self.shown.iter().filter_map(|key| self.resident.get(key)) {
            let (origin, instance) = (camera.relative(tile.origin), self.origins.items.len() as u32);
            self.origins.items.push(origin);
            let bounds = tile.bounds.map(|corner| corner + origin);
            let distance_m = bounds.nearest_point(Vec3::ZERO).length();
            let is_fading = bounds.min.abs().max(bounds.max.abs()).truncate().length() > fade.start_m();
            for (index, view) in views.iter().enumerate().filter(|(_, view)| view.frustum.intersects_box(bounds)) {
                let shader_for = |shader: SceneryShader| match view.kind {
                    ViewKind::Main if is_fading => TileShader::Fading,
                    ViewKind::Main => TileShader::Whole(shader),
                    ViewKind::ObjectShadows { .. } | ViewKind::TerrainShadows => {
                        TileShader::Whole(SceneryShader::Plain)
                    }
                };
                let draw = |TileMesh { allocation, indices }: &TileMesh, part: Range<u32>, shader, distance_m| Draw {
                    view: index,
                    group: shader_for(shader).group(allocation.page),
                    distance_m,
                    indices: indices.start + part.start..indices.start + part.end,
                    base_vertex: allocation.elements.start,
                    instances: instance..instance + 1,
                };
                if let Some(mesh) = tile.road_surfaces.as_ref().filter(|_| view.kind == ViewKind::Main) {
                    self.roads.draws.push(draw(mesh, 0..mesh.indices.len() as u32, SceneryShader::Plain, distance_m));
                }
                for (mesh, parts, distance_m) in tile.scenery_in(view, origin, detail) {
                    // Glass lies on a wall that casts the same shadow, or else lets the light through.
                    let is_drawn = |shader| view.kind == ViewKind::Main || shader != SceneryShader::Glazing;
                    for (shader, part) in
                        SceneryShader::ALL.into_iter().zip(parts).filter(|it| is_drawn(it.0) && !it.1.is_empty())
                    {
                        // Windows and shops hide little and cost the most, so they follow all the walls in one batch each.
                        let is_last = matches!(shader, SceneryShader::Glazing | SceneryShader::Shop);
                        self.scenery.draws.push(draw(
                            mesh,
                            part.clone(),
                            shader,
                            if is_last { f32::MAX } else { distance_m },
                        ));
                    }
                }
            }
        }
        self.roads.draws.finish(gpu, counts);
        self.scenery.draws.finish(gpu, counts);
        self.origins.upload(gpu);
    }

    pub(crate) fn draw_road_surfaces<'a>(
        &self,
        pass: &mut wgpu::RenderPass,
        pipelines: impl Fn(TileShader) -> &'a Pipeline,
    ) {
        self.roads.draw(pass, &self.origins, pipelines, MAIN_VIEW);
    }

    pub(crate) fn draw_scenery<'a>(
        &self,
        pass: &mut wgpu::RenderPass,
        pipelines: impl Fn(TileShader) -> &'a Pipeline,
        view: usize,
    ) {
        self.scenery.draw(pass, &self.origins, pipelines, view);
    }

    fn upload(&mut self, gpu: &Gpu, tile: TileMeshes) {
        self.remove(tile.key);
        let ClusteredMesh { full, simplified, clusters } = tile.solids;
        let uploaded = GpuTile {
            origin: tile.origin,
            bounds: tile.bounds,
            road_surfaces: self.roads.upload(gpu, &tile.surfaces.vertices, &tile.surfaces.indices),
            scenery: self.scenery.upload(gpu, &full.vertices, &full.indices),
            simplified_scenery: self.scenery.upload(gpu, &simplified.vertices, &simplified.indices),
            clusters,
            signal_heads: tile.signals,
        };
        self.resident.insert(tile.key, uploaded);
    }

    fn remove(&mut self, key: TileKey) {
        let Some(tile) = self.resident.remove(&key) else { return };
        tile.road_surfaces.into_iter().for_each(|mesh| self.roads.arena.free(mesh.allocation));
        tile.scenery
            .into_iter()
            .chain(tile.simplified_scenery)
            .for_each(|mesh| self.scenery.arena.free(mesh.allocation));
    }
}

impl TileShader {
    const COUNT: usize = SceneryShader::ALL.len() + 1;

    /// The group of the draws with this shader from one page of an arena.
    fn group(self, page: usize) -> usize {
        page * Self::COUNT + if let Self::Whole(shader) = self { shader as usize } else { Self::COUNT - 1 }
    }

    fn of_group(group: usize) -> Self {
        SceneryShader::ALL.get(group % Self::COUNT).map_or(Self::Fading, |&shader| Self::Whole(shader))
    }
}

impl MeshSet {
    fn upload<V: Pod>(&mut self, gpu: &Gpu, vertices: &[V], indices: &[u32]) -> Option<TileMesh> {
        (!indices.is_empty()).then(|| {
            let allocation = self.arena.allocate(gpu, &[cast_slice(vertices), cast_slice(indices)]);
            let first =
                ((self.arena.first_byte(&allocation) as usize + size_of_val(vertices)) / size_of::<u32>()) as u32;
            TileMesh { allocation, indices: first..first + indices.len() as u32 }
        })
    }

    fn draw<'a>(
        &self,
        pass: &mut wgpu::RenderPass,
        origins: &InstanceBuffer<Vec3>,
        pipelines: impl Fn(TileShader) -> &'a Pipeline,
        view: usize,
    ) {
        pass.set_vertex_buffer(1, origins.slice());
        self.draws.draw(pass, view, |pass, group| {
            let page = group / TileShader::COUNT;
            pass.set_pipeline(pipelines(TileShader::of_group(group)));
            pass.set_vertex_buffer(0, self.arena.page(page).slice(..));
            pass.set_index_buffer(self.arena.page(page).slice(..), wgpu::IndexFormat::Uint32);
        });
    }
}

impl GpuTile {
    /// The mesh, the indices and the distance of each cluster that a view sees. `origin` is the tile's, relative to the camera.
    fn scenery_in(
        &self,
        view: &RenderView,
        origin: Vec3,
        detail: DetailScale,
    ) -> impl Iterator<Item = (&TileMesh, &IndicesByShader, f32)> {
        self.clusters.iter().filter_map(move |cluster| {
            let bounds =
                Some(cluster.bounds.map(|corner| corner + origin)).filter(|&it| view.frustum.intersects_box(it))?;
            let full_within_m = match view.kind {
                ViewKind::Main => FULL_DETAIL_M * detail.0,
                ViewKind::ObjectShadows { texel_m } if texel_m < SIMPLIFIED_TEXEL_M => FULL_SHADOW_M,
                ViewKind::ObjectShadows { .. } => 0.0,
                ViewKind::TerrainShadows => return None,
            };
            let distance_m = bounds.nearest_point(Vec3::ZERO).length();
            match cluster.simplified.as_ref().filter(|_| distance_m >= full_within_m) {
                Some(parts) => Some((self.simplified_scenery.as_ref()?, parts, distance_m)),
                None => Some((self.scenery.as_ref()?, &cluster.full, distance_m)),
            }
        })
    }
}
