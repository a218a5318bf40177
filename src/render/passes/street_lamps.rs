//! Street lamps at night: their light on the ground, which is added into the lamp map, and their glare in the main
//! view.
//!
//! The lamps arrive with the streamed tiles, and are collected into one instance buffer when the tiles change.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec2, Vec3};
use rustc_hash::FxHashMap;

use crate::geom::TileKey;
use crate::render::camera::Camera;
use crate::render::draw_counts::DrawCounts;
use crate::render::gpu::{Gpu, InstanceBuffer, Pipeline, PipelineDesc, PipelineFactory, PipelineOutput, QUAD_VERTICES};
use crate::render::resources::lighting_maps::LAMP_MAP_FORMATS;
use crate::roads::mesh::StreetLamp;
use crate::world::streaming::TileEvent;

/// The instance buffer is rebuilt once the camera has moved this far, so that it still holds the nearest lamps.
const REBUILD_DISTANCE_M: f64 = 500.0;

const LAMP_LAYOUT: wgpu::VertexBufferLayout = InstanceBuffer::<StreetLampInstance>::layout(
    &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x2, 2 => Float32],
);

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct StreetLampInstance {
    /// The position of the light, relative to the instances' origin.
    position: Vec3,
    /// The horizontal direction from the lamp's post toward the road, or zero.
    facing: Vec2,
    /// The colour of the light, from 0 for sodium orange to 1 for warm white.
    whiteness: f32,
}

pub(crate) struct StreetLampPass {
    lamp_map_pipeline: Pipeline,
    glare_pipeline: Pipeline,
    resident: FxHashMap<TileKey, Vec<StreetLamp>>,
    /// The tiles that the streamer has chosen to draw.
    shown: Vec<TileKey>,
    instances: InstanceBuffer<StreetLampInstance>,
    /// The camera's position when the instances were built, or `None` if the tiles have changed since.
    instance_origin: Option<DVec3>,
    /// The most lamps that are drawn. If there are more, the farthest tiles stay dark.
    max_lamps: usize,
}

impl StreetLampPass {
    pub(crate) fn new(gpu: &Gpu, pipelines: &PipelineFactory) -> Self {
        let desc = |output| PipelineDesc::new("street_lamps", output).vertex_buffers(&[LAMP_LAYOUT]);
        let lamp_map_desc = desc(PipelineOutput::AdditiveTextures(&LAMP_MAP_FORMATS))
            .vertex_entry("lamp_map_vertex")
            .fragment_entry("lamp_map_fragment");
        let glare_desc = desc(PipelineOutput::Overlay).vertex_entry("glare_vertex").fragment_entry("glare_fragment");
        Self {
            lamp_map_pipeline: pipelines.create(lamp_map_desc),
            glare_pipeline: pipelines.create(glare_desc),
            resident: FxHashMap::default(),
            shown: Vec::new(),
            instances: InstanceBuffer::new(gpu, "street lamps"),
            instance_origin: None,
            max_lamps: [8000, 30_000, 80_000][pipelines.quality as usize],
        }
    }

    /// Applies a streaming event, and takes the street lamps out of it.
    pub(crate) fn apply(&mut self, event: &mut TileEvent) {
        match event {
            TileEvent::Ready(tile) => drop(self.resident.insert(tile.key, std::mem::take(&mut tile.surfaces.lamps))),
            TileEvent::Dropped(key) => drop(self.resident.remove(key)),
            TileEvent::Shown(keys) => self.shown.clone_from(keys),
            TileEvent::GrassReady(_) | TileEvent::GrassDropped(_) => {}
        }
        self.instance_origin = None;
    }

    /// Rebuilds the instances if they are out of date, and returns their origin relative to the camera.
    pub(crate) fn prepare(&mut self, gpu: &Gpu, camera: &Camera, counts: &mut DrawCounts) -> Vec3 {
        let valid_origin = self.instance_origin.filter(|origin| origin.distance(camera.position) < REBUILD_DISTANCE_M);
        let origin = valid_origin.unwrap_or_else(|| self.rebuild_instances(gpu, camera.position));
        if !self.instances.items.is_empty() {
            for in_main_view in [false, true] {
                counts.add_draw(QUAD_VERTICES as usize, self.instances.items.len(), in_main_view);
            }
        }
        camera.relative(origin)
    }

    pub(crate) fn draw_into_lamp_map(&self, pass: &mut wgpu::RenderPass) {
        self.instances.draw(pass, &self.lamp_map_pipeline, QUAD_VERTICES);
    }

    pub(crate) fn draw_glares(&self, pass: &mut wgpu::RenderPass) {
        self.instances.draw(pass, &self.glare_pipeline, QUAD_VERTICES);
    }

    /// Uploads the lamps nearest to `origin`, with positions relative to it, and returns `origin`.
    fn rebuild_instances(&mut self, gpu: &Gpu, origin: DVec3) -> DVec3 {
        self.shown.sort_by_cached_key(|key| key.distance_m(origin.truncate()).to_bits());
        let lamps = self.shown.iter().filter_map(|key| self.resident.get(key)).flatten().take(self.max_lamps);
        self.instances.items.clear();
        self.instances.items.extend(lamps.map(|lamp| StreetLampInstance {
            position: (lamp.lantern - origin).as_vec3(),
            facing: lamp.facing,
            whiteness: lamp.light_kind,
        }));
        self.instances.upload(gpu);
        *self.instance_origin.insert(origin)
    }
}
