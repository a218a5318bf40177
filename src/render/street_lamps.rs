//! Street lamps at night: their pools of light, painted into the lamp map, and their glare.
//!
//! They come with the tiles of the roads, and are gathered into one buffer when those change. By day nothing is done.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::buffer::Instances;
use super::canvas::{Brush, HDR_FORMAT};
use super::pipeline::{Pipelines, Style};
use super::shaders::Shader;
use super::{Camera, DrawCounts, Gpu, Quality};
use crate::geom::TileKey;
use crate::roads::mesh::StreetLamp;
use crate::world::streaming::TileEvent;

const QUAD_VERTICES: u32 = 6;
/// They are gathered again when the camera has moved this far, so that they are still the nearest.
const REGATHER_M: f64 = 500.0;

/// The lamp map is two textures: how much light, and from where.
pub(super) const LAMP_MAP_FORMATS: [wgpu::TextureFormat; 2] = [HDR_FORMAT; 2];

pub(super) fn lamp_map_size(quality: Quality) -> [u32; 2] {
    [[512; 2], [1024; 2], [1536; 2]][quality as usize]
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Instance {
    /// From the anchor.
    lantern: Vec3,
    facing: Vec2,
    /// From 0 to 1, and the same whenever it is gathered.
    character: f32,
}

pub(super) struct StreetLampPass {
    pools: wgpu::RenderPipeline,
    glares: wgpu::RenderPipeline,
    resident: FxHashMap<TileKey, Vec<StreetLamp>>,
    shown: Vec<TileKey>,
    instances: Instances<Instance>,
    /// Where the camera was when they were gathered. None once the tiles have changed.
    anchor: Option<DVec3>,
    /// The farthest tiles are left dark beyond this many lamps.
    most_lamps: usize,
}

impl StreetLampPass {
    pub(super) fn new(gpu: &Gpu, pipelines: &Pipelines) -> Self {
        const LAYOUT: wgpu::VertexBufferLayout =
            Instances::<Instance>::layout(&wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x2, 2 => Float32]);
        let shader = Shader("street_lamps");
        let pools = Brush {
            shader,
            entry_points: ["pool_vertex", "pool_fragment"],
            canvases: &LAMP_MAP_FORMATS,
            instances: Some(&LAYOUT),
            own_group: None,
        };
        Self {
            pools: pools.build(gpu, pipelines),
            glares: pipelines.colour(shader, &[LAYOUT], Style::Glow),
            resident: FxHashMap::default(),
            shown: Vec::new(),
            instances: Instances::new(gpu, "street lamps"),
            anchor: None,
            most_lamps: [8000, 30_000, 80_000][pipelines.quality as usize],
        }
    }

    /// Takes the lamps out of a tile that is on its way to the GPU.
    pub(super) fn apply(&mut self, event: &mut TileEvent) {
        match event {
            TileEvent::Ready(tile) => drop(self.resident.insert(tile.key, std::mem::take(&mut tile.surfaces.lamps))),
            TileEvent::Dropped(key) => drop(self.resident.remove(key)),
            TileEvent::Shown(keys) => self.shown.clone_from(keys),
            TileEvent::SwardReady(_) | TileEvent::SwardDropped(_) => {}
        }
        self.anchor = None;
    }

    /// Returns the place that the lamps are measured from, relative to the camera.
    pub(super) fn prepare(&mut self, gpu: &Gpu, camera: &Camera, counts: &mut DrawCounts) -> Vec3 {
        let kept = self.anchor.filter(|anchor| anchor.distance(camera.position) < REGATHER_M);
        let anchor = kept.unwrap_or_else(|| self.gather(gpu, camera.position));
        if !self.instances.items.is_empty() {
            for in_main_view in [false, true] {
                counts.add(QUAD_VERTICES as usize, self.instances.items.len(), in_main_view);
            }
        }
        camera.near(anchor)
    }

    pub(super) fn paint_pools(&self, pass: &mut wgpu::RenderPass) {
        self.draw(pass, &self.pools);
    }

    pub(super) fn draw_glares(&self, pass: &mut wgpu::RenderPass) {
        self.draw(pass, &self.glares);
    }

    fn draw(&self, pass: &mut wgpu::RenderPass, pipeline: &wgpu::RenderPipeline) {
        if !self.instances.items.is_empty() {
            pass.set_pipeline(pipeline);
            pass.set_vertex_buffer(0, self.instances.slice());
            pass.draw(0..QUAD_VERTICES, 0..self.instances.items.len() as u32);
        }
    }

    fn gather(&mut self, gpu: &Gpu, eye: DVec3) -> DVec3 {
        self.shown.sort_by_cached_key(|key| key.distance_m(eye.truncate()).to_bits());
        let lamps = self.shown.iter().filter_map(|key| self.resident.get(key)).flatten().take(self.most_lamps);
        self.instances.items.clear();
        self.instances.items.extend(lamps.map(|lamp| Instance {
            lantern: (lamp.lantern - eye).as_vec3(),
            facing: lamp.facing,
            character: lamp.character,
        }));
        self.instances.upload(gpu);
        *self.anchor.insert(eye)
    }
}
