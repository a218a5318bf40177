//! The kernel and whole chunks.

use glam::DVec2;

use crate::terrain::{
    CHUNK_SIDE, ChunkKey, ChunkMesh, ChunkSamples, Detail, Ground, HeightField, Lod, PackedChunk, SampleGrid,
    TerrainSettings, Viewpoint,
};

pub struct Land {
    field: HeightField,
    ground: Ground,
}

/// Every chunk of a view, as the cache keeps them.
pub struct PackedView<'a> {
    ground: &'a Ground,
    chunks: Vec<(ChunkKey, PackedChunk)>,
}

impl PackedView<'_> {
    pub fn chunks(&self) -> usize {
        self.chunks.len()
    }

    /// In bytes: the heights as f32, the heights packed, and all that is packed.
    pub fn sizes(&self) -> [usize; 3] {
        let sum = |bytes: fn(&PackedChunk) -> usize| self.chunks.iter().map(|(_, packed)| bytes(packed)).sum();
        [sum(|_| CHUNK_SIDE * CHUNK_SIDE * size_of::<f32>()), sum(PackedChunk::height_bytes), sum(PackedChunk::bytes)]
    }

    pub fn restore(&self) {
        self.chunks
            .iter()
            .for_each(|(_, packed)| drop(std::hint::black_box(ChunkMesh::of(self.ground, packed.unpack()))));
    }

    /// With the erosion that they need, or with that already cached.
    pub fn generate(&self, erodes: bool) {
        let fresh = erodes.then(|| Ground::new(HeightField::new(self.ground.settings()), &[]));
        let ground = fresh.as_ref().unwrap_or(self.ground);
        self.chunks.iter().for_each(|&(key, _)| drop(std::hint::black_box(ChunkMesh::build(ground, key))));
    }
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
        self.field.slope_damped_noise(&SampleGrid { first: origin_m.into(), spacing_m: 1.0, side })
    }

    /// The heights of points a metre apart, by the `noise` crate and one at a time.
    pub fn plain_heights(&self, origin_m: [f64; 2], side: usize) -> Vec<f64> {
        self.field.reference_heights(&SampleGrid { first: origin_m.into(), spacing_m: 1.0, side })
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

    /// At high quality, from the ground at a point.
    pub fn packed_view(&self, point_m: [f64; 2]) -> PackedView<'_> {
        let (lod, view) =
            (Lod::new(self.field.settings(), Detail::Fine), Viewpoint { position: point_m.into(), altitude_m: 0.0 });
        let pack = |key| (key, PackedChunk::new(&ChunkSamples::generate(&self.ground, key)));
        PackedView { ground: &self.ground, chunks: lod.prepared(view).into_iter().map(pack).collect() }
    }

    fn chunk(&self, point_m: [f64; 2]) -> ChunkMesh {
        ChunkMesh::build(&self.ground, ChunkKey::containing(0, DVec2::from(point_m)))
    }
}
