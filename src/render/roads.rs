//! The surfaces of roads: asphalt with its markings, kerbs and pavements.

use glam::Vec3;

use super::buffer::vertex_layout;
use super::pipeline::{Pipelines, Style};
use super::shadows::MAIN_VIEW;
use super::tiles::{TileVertex, Tiles, Triangles};
use super::{Gpu, shaders};
use crate::roads::mesh::{RoadVertex, Surfaces};

impl TileVertex for RoadVertex {
    fn position(&self) -> Vec3 {
        self.position
    }
}

impl From<Surfaces> for Triangles<RoadVertex> {
    fn from(Surfaces { vertices, indices }: Surfaces) -> Self {
        Self { vertices, indices }
    }
}

pub(super) struct RoadPass {
    pipeline: wgpu::RenderPipeline,
    pub tiles: Tiles<RoadVertex>,
}

impl RoadPass {
    pub(super) fn new(gpu: &Gpu, pipelines: &Pipelines) -> Self {
        const VERTICES: wgpu::VertexBufferLayout = vertex_layout::<RoadVertex>(
            &wgpu::vertex_attr_array![0 => Float32x3, 1 => Sint8x4, 2 => Float32x4, 3 => Uint32x3],
        );
        let pipeline = pipelines.colour(shaders::ROADS, &[VERTICES, Tiles::<RoadVertex>::ORIGIN_LAYOUT], Style::Solid);
        Self { pipeline, tiles: Tiles::new(gpu, "roads", pipelines.quality) }
    }

    /// They lie on the land or on a deck, and cast no shadow of their own.
    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass) {
        pass.set_pipeline(&self.pipeline);
        self.tiles.draw(pass, MAIN_VIEW);
    }
}
