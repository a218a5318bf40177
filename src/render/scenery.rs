//! What is built or grows on the land: buildings, trees, and the bridges and signs of roads.

use super::buffer::vertex_layout;
use super::pipeline::{Pipelines, Solid};
use super::tiles::Tiles;
use super::{Gpu, shaders};
use crate::geom::MeshVertex;

pub(super) const MESH_LAYOUT: wgpu::VertexBufferLayout =
    vertex_layout::<MeshVertex>(&wgpu::vertex_attr_array![0 => Float32x3, 1 => Snorm8x4, 2 => Uint8x4]);

pub(super) struct SceneryPass {
    pipelines: Solid,
    pub scenery: Tiles<MeshVertex>,
    pub road_structures: Tiles<MeshVertex>,
}

impl SceneryPass {
    pub(super) fn new(gpu: &Gpu, pipelines: &Pipelines) -> Self {
        Self {
            pipelines: pipelines.solid(shaders::SCENERY, &[MESH_LAYOUT, Tiles::<MeshVertex>::ORIGIN_LAYOUT]),
            scenery: Tiles::new(gpu, "scenery", pipelines.quality),
            road_structures: Tiles::new(gpu, "road structures", pipelines.quality),
        }
    }

    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass, view: usize) {
        pass.set_pipeline(self.pipelines.for_view(view));
        self.scenery.draw(pass, view);
        self.road_structures.draw(pass, view);
    }
}
