//! The surfaces of roads: asphalt with its markings, kerbs, pavements and retaining walls.

use super::buffer::vertex_layout;
use super::pipeline::{Pipelines, Style};
use super::shaders::Shader;
use super::tiles::Tiles;
use crate::roads::mesh::RoadVertex;

pub(super) struct RoadPass(wgpu::RenderPipeline);

impl RoadPass {
    pub(super) fn new(pipelines: &Pipelines) -> Self {
        const VERTICES: wgpu::VertexBufferLayout = vertex_layout::<RoadVertex>(
            &wgpu::vertex_attr_array![0 => Float32x3, 1 => Sint8x4, 2 => Float32x4, 3 => Uint32x3],
        );
        Self(pipelines.colour(Shader("roads"), &[VERTICES, Tiles::ORIGIN_LAYOUT], Style::Solid))
    }

    /// They lie on the land or on a deck, and cast no shadow of their own.
    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass, tiles: &Tiles) {
        pass.set_pipeline(&self.0);
        tiles.draw_surfaces(pass);
    }
}
