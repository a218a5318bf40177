//! The townscape's tiles on the GPU, culled for each view. The passes of roads and of scenery draw from them.

use bytemuck::Pod;
use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;

use super::buffer::{self, Instances};
use super::pipeline::Pipelines;
use super::scenery::Plants;
use super::shadows::{Role, View};
use super::{DrawCounts, Frame, Gpu};
use crate::geom::{Mesh, TileKey};
use crate::roads::mesh::SignalHead;
use crate::world::streaming::TileEvent;
use crate::world::townscape::TownTile;

/// Shadows are cast by the full meshes only into maps with texels finer than this.
const NEAR_SHADOW_TEXEL_M: f32 = 0.1;

/// A mesh on the GPU.
pub(super) struct Uploaded {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    pub index_count: usize,
}

impl Uploaded {
    /// `None` for an empty mesh, whose buffers could not be bound.
    fn new<V: Pod>(gpu: &Gpu, label: &str, vertices: &[V], indices: &[u32]) -> Option<Self> {
        (!indices.is_empty()).then(|| Self {
            vertices: buffer::filled(gpu, label, wgpu::BufferUsages::VERTEX, vertices),
            indices: buffer::filled(gpu, label, wgpu::BufferUsages::INDEX, indices),
            index_count: indices.len(),
        })
    }

    pub(super) fn of_mesh(gpu: &Gpu, label: &str, mesh: &Mesh) -> Option<Self> {
        Self::new(gpu, label, &mesh.vertices, &mesh.indices)
    }

    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass, instances: std::ops::Range<u32>) {
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..self.index_count as u32, 0, instances);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Surfaces,
    Solids,
    Casters,
}

struct Tile {
    origin: DVec3,
    bounds: [Vec3; 2],
    /// By [`Part`].
    parts: [Option<Uploaded>; 3],
    signals: Vec<SignalHead>,
}

struct Draw {
    view: usize,
    key: TileKey,
    part: Part,
    instance: u32,
    distance_m: f32,
}

pub(super) struct Tiles {
    resident: FxHashMap<TileKey, Tile>,
    shown: Vec<TileKey>,
    /// Each shown tile's origin, relative to the camera.
    origins: Instances<Vec3>,
    draws: Vec<Draw>,
    pub plants: Plants,
}

impl Tiles {
    pub(super) const ORIGIN_LAYOUT: wgpu::VertexBufferLayout<'static> =
        Instances::<Vec3>::layout(&wgpu::vertex_attr_array![8 => Float32x3]);

    pub(super) fn new(gpu: &Gpu, pipelines: &Pipelines) -> Self {
        Self {
            resident: FxHashMap::default(),
            shown: Vec::new(),
            origins: Instances::new(gpu, "tiles"),
            draws: Vec::new(),
            plants: Plants::new(gpu, pipelines),
        }
    }

    pub(super) fn apply(&mut self, gpu: &Gpu, event: TileEvent) {
        match event {
            TileEvent::Ready(mut tile) => {
                self.plants.set_stand(gpu, tile.key, std::mem::take(&mut tile.stand));
                self.resident.insert(tile.key, Tile::upload(gpu, *tile));
            }
            TileEvent::Dropped(key) => {
                self.plants.drop_stand(key);
                self.resident.remove(&key);
            }
            TileEvent::Shown(keys) => {
                self.plants.show(&keys);
                self.shown = keys;
            }
            TileEvent::SwardReady(sward) => self.plants.set_sward(gpu, *sward),
            TileEvent::SwardDropped(key) => self.plants.drop_sward(key),
        }
    }

    pub(super) fn signals(&self) -> impl Iterator<Item = &SignalHead> {
        self.shown.iter().filter_map(|key| self.resident.get(key)).flat_map(|tile| &tile.signals)
    }

    pub(super) fn prepare(&mut self, gpu: &Gpu, frame: &Frame, views: &[View], counts: &mut DrawCounts) {
        self.origins.items.clear();
        self.draws.clear();
        for (&key, tile) in self.shown.iter().filter_map(|key| self.resident.get_key_value(key)) {
            let (origin, instance) = (frame.camera.near(tile.origin), self.origins.items.len() as u32);
            self.origins.items.push(origin);
            let [min, max] = tile.bounds.map(|corner| corner + origin);
            let distance_m = Vec3::ZERO.max(min).min(max).length();
            for (index, view) in views.iter().enumerate().filter(|(_, view)| view.frustum.touches_box(min, max)) {
                let has_casters = tile.parts[Part::Casters as usize].is_some();
                let parts: &[Part] = match view.role {
                    Role::Main => &[Part::Surfaces, Part::Solids],
                    Role::NearShadows { texel_m } if has_casters && texel_m > NEAR_SHADOW_TEXEL_M => &[Part::Casters],
                    Role::NearShadows { .. } => &[Part::Solids],
                    Role::LandShadows => &[],
                };
                for &part in parts {
                    let Some(mesh) = &tile.parts[part as usize] else { continue };
                    counts.add(mesh.index_count, 1, view.role == Role::Main);
                    self.draws.push(Draw { view: index, key, part, instance, distance_m });
                }
            }
        }
        self.draws.sort_unstable_by(|a, b| a.distance_m.total_cmp(&b.distance_m).then(a.instance.cmp(&b.instance)));
        self.origins.upload(gpu);
        self.plants.prepare(gpu, frame, views, counts);
    }

    pub(super) fn draw_surfaces(&self, pass: &mut wgpu::RenderPass) {
        self.draw(pass, |draw| draw.part == Part::Surfaces);
    }

    pub(super) fn draw_solids(&self, pass: &mut wgpu::RenderPass, view: usize) {
        self.draw(pass, |draw| draw.part != Part::Surfaces && draw.view == view);
    }

    fn draw(&self, pass: &mut wgpu::RenderPass, is_due: impl Fn(&Draw) -> bool) {
        pass.set_vertex_buffer(1, self.origins.slice());
        for draw in self.draws.iter().filter(|draw| is_due(draw)) {
            if let Some(mesh) = self.resident.get(&draw.key).and_then(|tile| tile.parts[draw.part as usize].as_ref()) {
                mesh.draw(pass, draw.instance..draw.instance + 1);
            }
        }
    }
}

impl Tile {
    fn upload(gpu: &Gpu, TownTile { origin, bounds, surfaces, solids, casters, signals, .. }: TownTile) -> Self {
        let parts = [
            Uploaded::new(gpu, "roads", &surfaces.vertices, &surfaces.indices),
            Uploaded::of_mesh(gpu, "scenery", &solids),
            casters.and_then(|casters| Uploaded::of_mesh(gpu, "scenery's shadows", &casters)),
        ];
        Self { origin, bounds, parts, signals }
    }
}
