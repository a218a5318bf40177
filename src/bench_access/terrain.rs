//! The kernel and whole chunks.

use glam::DVec2;

use crate::terrain::{ChunkKey, ChunkMesh, Grid, Ground, HeightField, TerrainSettings};

pub struct Land {
    field: HeightField,
    ground: Ground,
}

impl Land {
    pub fn of_default_scene() -> Self {
        let field = HeightField::new(&TerrainSettings::default());
        Self { ground: Ground::new(field.clone(), &[]), field }
    }

    pub fn octaves_frequency_persistence(&self) -> (usize, f64, f64) {
        let settings = self.field.settings();
        (settings.octaves as usize, settings.frequency, settings.persistence)
    }

    /// The kernel over points a metre apart, just as a chunk calls it.
    pub fn noise_grid(&self, origin_m: [f64; 2], side: usize) -> Vec<f32> {
        self.field.noise(&Grid { first: origin_m.into(), spacing_m: 1.0, side })
    }

    /// Builds the finest chunk at a point.
    pub fn chunk_vertex_count(&self, point_m: [f64; 2]) -> usize {
        let mesh = ChunkMesh::build(&self.ground, ChunkKey::containing(0, DVec2::from(point_m)));
        std::hint::black_box(mesh).vertices.len()
    }
}
