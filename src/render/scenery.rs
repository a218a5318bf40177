//! What is built or grows on the land: buildings, plants, and the bridges, tunnels and signs of roads.

mod grass;
mod impostors;
mod models;
mod nursery;
mod plants;

pub(super) use self::plants::Plants;
use super::buffer::vertex_layout;
use super::pipeline::{Pipelines, Solid};
use super::shaders::Shader;
use super::tiles::Tiles;
use crate::geom::MeshVertex;

pub(super) const MESH_LAYOUT: wgpu::VertexBufferLayout =
    vertex_layout::<MeshVertex>(&wgpu::vertex_attr_array![0 => Float32x3, 1 => Snorm8x4, 2 => Uint8x4, 9 => Sint16x2]);

pub(super) struct SceneryPass(Solid);

impl SceneryPass {
    pub(super) fn new(pipelines: &Pipelines) -> Self {
        Self(pipelines.solid(Shader("scenery"), &[MESH_LAYOUT, Tiles::ORIGIN_LAYOUT], None))
    }

    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass, tiles: &Tiles, view: usize) {
        pass.set_pipeline(self.0.for_view(view));
        tiles.draw_solids(pass, view);
        tiles.plants.draw(pass, view);
    }
}
