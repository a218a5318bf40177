//! The meshes of the streamed tiles on the GPU, culled for each view. The road and scenery passes draw them.

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;

use crate::geom::{Aabb, TileKey};
use crate::render::camera::Camera;
use crate::render::draw_counts::DrawCounts;
use crate::render::gpu::{Gpu, GpuMesh, InstanceBuffer};
use crate::render::view::{RenderView, ViewKind};
use crate::roads::mesh::SignalHead;
use crate::world::geometry::TileMeshes;
use crate::world::streaming::TileEvent;

/// A shadow map with texels wider than this is drawn from a tile's shadow proxy, not from its full scenery mesh.
const SHADOW_PROXY_TEXEL_M: f32 = 0.1;

/// One of the meshes of a tile.
#[derive(Clone, Copy, PartialEq, Eq)]
enum TileMeshKind {
    RoadSurfaces,
    /// Buildings, bridges, tunnels and signs.
    Scenery,
    /// A simpler version of the scenery, for coarse shadow maps.
    ShadowProxy,
}

struct GpuTile {
    /// The absolute world position that the tile's vertices and bounds are relative to.
    origin: DVec3,
    bounds: Aabb<Vec3>,
    /// The meshes, indexed by [`TileMeshKind`].
    meshes: [Option<GpuMesh>; 3],
    signal_heads: Vec<SignalHead>,
}

/// The draw call of one mesh of a tile in one view.
struct TileDraw {
    view: usize,
    key: TileKey,
    mesh_kind: TileMeshKind,
    /// The index of the tile's origin in the instance buffer.
    instance: u32,
    distance_m: f32,
}

pub(crate) struct ResidentTiles {
    resident: FxHashMap<TileKey, GpuTile>,
    /// The tiles that the streamer has chosen to draw.
    shown: Vec<TileKey>,
    /// The camera-relative origin of each shown tile.
    origins: InstanceBuffer<Vec3>,
    /// This frame's draw calls, nearest first.
    draws: Vec<TileDraw>,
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
            draws: Vec::new(),
        }
    }

    pub(crate) fn apply(&mut self, gpu: &Gpu, event: TileEvent) {
        match event {
            TileEvent::Ready(tile) => drop(self.resident.insert(tile.key, GpuTile::upload(gpu, *tile))),
            TileEvent::Dropped(key) => drop(self.resident.remove(&key)),
            TileEvent::Shown(keys) => self.shown = keys,
            TileEvent::GrassReady(_) | TileEvent::GrassDropped(_) => {}
        }
    }

    /// The traffic signal heads of the shown tiles.
    pub(crate) fn signal_heads(&self) -> impl Iterator<Item = &SignalHead> {
        self.shown.iter().filter_map(|key| self.resident.get(key)).flat_map(|tile| &tile.signal_heads)
    }

    /// Culls the shown tiles for every view, and lists this frame's draw calls.
    pub(crate) fn prepare(&mut self, gpu: &Gpu, camera: &Camera, views: &[RenderView], counts: &mut DrawCounts) {
        self.origins.items.clear();
        self.draws.clear();
        for (&key, tile) in self.shown.iter().filter_map(|key| self.resident.get_key_value(key)) {
            let (origin, instance) = (camera.relative(tile.origin), self.origins.items.len() as u32);
            self.origins.items.push(origin);
            let bounds = tile.bounds.map(|corner| corner + origin);
            let distance_m = bounds.nearest_point(Vec3::ZERO).length();
            for (index, view) in views.iter().enumerate().filter(|(_, view)| view.frustum.intersects_box(bounds)) {
                for &mesh_kind in tile.meshes_for(view.kind) {
                    let Some(mesh) = tile.mesh(mesh_kind) else { continue };
                    counts.add_draw(mesh.index_count, 1, view.kind == ViewKind::Main);
                    self.draws.push(TileDraw { view: index, key, mesh_kind, instance, distance_m });
                }
            }
        }
        self.draws.sort_unstable_by(|a, b| a.distance_m.total_cmp(&b.distance_m).then(a.instance.cmp(&b.instance)));
        self.origins.upload(gpu);
    }

    pub(crate) fn draw_road_surfaces(&self, pass: &mut wgpu::RenderPass) {
        self.draw_matching(pass, |draw| draw.mesh_kind == TileMeshKind::RoadSurfaces);
    }

    pub(crate) fn draw_scenery(&self, pass: &mut wgpu::RenderPass, view: usize) {
        self.draw_matching(pass, |draw| draw.mesh_kind != TileMeshKind::RoadSurfaces && draw.view == view);
    }

    fn draw_matching(&self, pass: &mut wgpu::RenderPass, matches: impl Fn(&TileDraw) -> bool) {
        pass.set_vertex_buffer(1, self.origins.slice());
        for draw in self.draws.iter().filter(|draw| matches(draw)) {
            if let Some(mesh) = self.resident.get(&draw.key).and_then(|tile| tile.mesh(draw.mesh_kind)) {
                mesh.draw(pass, draw.instance..draw.instance + 1);
            }
        }
    }
}

impl GpuTile {
    fn upload(gpu: &Gpu, tile: TileMeshes) -> Self {
        let meshes = [
            GpuMesh::new(gpu, "road surfaces", &tile.surfaces.vertices, &tile.surfaces.indices),
            GpuMesh::from_mesh(gpu, "scenery", &tile.solids),
            tile.shadow_casters.and_then(|proxy| GpuMesh::from_mesh(gpu, "scenery shadow proxy", &proxy)),
        ];
        Self { origin: tile.origin, bounds: tile.bounds, meshes, signal_heads: tile.signals }
    }

    fn mesh(&self, kind: TileMeshKind) -> Option<&GpuMesh> {
        self.meshes[kind as usize].as_ref()
    }

    /// The meshes that a kind of view draws.
    fn meshes_for(&self, view: ViewKind) -> &'static [TileMeshKind] {
        let has_proxy = self.mesh(TileMeshKind::ShadowProxy).is_some();
        match view {
            ViewKind::Main => &[TileMeshKind::RoadSurfaces, TileMeshKind::Scenery],
            ViewKind::ObjectShadows { texel_m } if has_proxy && texel_m > SHADOW_PROXY_TEXEL_M => {
                &[TileMeshKind::ShadowProxy]
            }
            ViewKind::ObjectShadows { .. } => &[TileMeshKind::Scenery],
            ViewKind::TerrainShadows => &[],
        }
    }
}
