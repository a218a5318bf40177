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

    /// The heights of points a metre apart, by the `noise` crate and one at a time.
    pub fn plain_heights(&self, origin_m: [f64; 2], side: usize) -> Vec<f64> {
        self.field.heights_plainly(&Grid { first: origin_m.into(), spacing_m: 1.0, side })
    }

    /// Of the vertices of the finest chunk at a point.
    pub fn chunk_heights(&self, point_m: [f64; 2]) -> Vec<f64> {
        self.chunk(point_m).heights_m.into_iter().map(f64::from).collect()
    }

    /// Builds the finest chunk at each point several times, on threads that share a queue as the workers do.
    pub fn build_chunks(&self, points_m: &[[f64; 2]], repeats: usize, threads: usize) {
        let (sender, queue) = crossbeam_channel::unbounded();
        std::iter::repeat_n(points_m, repeats).flatten().for_each(|&point_m| sender.send(point_m).unwrap_or_default());
        std::thread::scope(|scope| {
            for _ in 0..threads {
                scope.spawn(|| queue.try_iter().for_each(|point_m| drop(std::hint::black_box(self.chunk(point_m)))));
            }
        });
    }

    fn chunk(&self, point_m: [f64; 2]) -> ChunkMesh {
        ChunkMesh::build(&self.ground, ChunkKey::containing(0, DVec2::from(point_m)))
    }
}
