//! The benchmarks' access to the slope-damped noise and to whole chunks.

use glam::DVec2;

use crate::terrain::{
    CHUNK_SIDE, ChunkKey, ChunkMesh, ChunkSamples, Ground, HeightField, LodPolicy, LodQuality, PackedChunk, SampleGrid,
    TerrainSettings, Viewpoint,
};

pub struct TerrainBench {
    field: HeightField,
    ground: Ground,
}

/// Every chunk of a view, packed as the cache keeps it.
pub struct PackedView<'a> {
    ground: &'a Ground,
    chunks: Vec<(ChunkKey, PackedChunk)>,
}

impl PackedView<'_> {
    pub fn chunks(&self) -> usize {
        self.chunks.len()
    }

    /// The view's total sizes in bytes: the heights as f32, the packed heights, and everything that is packed.
    pub fn sizes(&self) -> [usize; 3] {
        let sum = |bytes: fn(&PackedChunk) -> usize| self.chunks.iter().map(|(_, packed)| bytes(packed)).sum();
        [
            sum(|_| CHUNK_SIDE * CHUNK_SIDE * size_of::<f32>()),
            sum(PackedChunk::height_bytes),
            sum(PackedChunk::size_bytes),
        ]
    }

    pub fn mesh_from_cache(&self) {
        self.chunks
            .iter()
            .for_each(|(_, packed)| drop(std::hint::black_box(ChunkMesh::from_samples(self.ground, packed.unpack()))));
    }

    /// Builds every chunk of the view: from nothing if `erodes` is true, and otherwise from cached erosion tiles.
    pub fn generate(&self, erodes: bool) {
        let fresh = erodes.then(|| Ground::new(HeightField::new(self.ground.settings()), &[]));
        let ground = fresh.as_ref().unwrap_or(self.ground);
        self.chunks.iter().for_each(|&(key, _)| drop(std::hint::black_box(ChunkMesh::build(ground, key))));
    }
}

impl TerrainBench {
    pub fn of_default_scene() -> Self {
        let field = HeightField::new(&TerrainSettings::default());
        Self { ground: Ground::new(field.clone(), &[]), field }
    }

    pub fn octaves_frequency_persistence(&self) -> (usize, f64, f64) {
        let settings = self.field.settings();
        (settings.octaves as usize, settings.frequency, settings.persistence)
    }

    /// The slope-damped noise at points a metre apart, called just as a chunk calls it.
    pub fn noise_grid(&self, origin_m: [f64; 2], side: usize) -> Vec<f32> {
        self.field.slope_damped_noise(&SampleGrid { first: origin_m.into(), spacing_m: 1.0, side })
    }

    /// The heights of points a metre apart, computed one at a time on the `noise` crate.
    pub fn reference_heights(&self, origin_m: [f64; 2], side: usize) -> Vec<f64> {
        self.field.reference_heights(&SampleGrid { first: origin_m.into(), spacing_m: 1.0, side })
    }

    /// The vertex heights of the level 0 chunk at a point.
    pub fn chunk_heights(&self, point_m: [f64; 2]) -> Vec<f64> {
        self.chunk(point_m).heights_m.into_iter().map(f64::from).collect()
    }

    /// Builds the level 0 chunk at each point several times, on threads that share a queue as the workers do.
    pub fn build_chunks(&self, points_m: &[[f64; 2]], repeats: usize, threads: usize) {
        let (sender, queue) = crossbeam_channel::unbounded();
        std::iter::repeat_n(points_m, repeats).flatten().for_each(|&point_m| sender.send(point_m).unwrap_or_default());
        std::thread::scope(|scope| {
            for _ in 0..threads {
                scope.spawn(|| queue.try_iter().for_each(|point_m| drop(std::hint::black_box(self.chunk(point_m)))));
            }
        });
    }

    /// Packs the chunks that are needed at high quality, seen from the ground at a point.
    pub fn packed_view(&self, point_m: [f64; 2]) -> PackedView<'_> {
        let (lod, view) = (
            LodPolicy::new(self.field.settings(), LodQuality::Fine),
            Viewpoint { position: point_m.into(), altitude_m: 0.0 },
        );
        let pack = |key| (key, PackedChunk::new(&ChunkSamples::generate(&self.ground, key)));
        PackedView { ground: &self.ground, chunks: lod.chunks_to_load(view).into_iter().map(pack).collect() }
    }

    fn chunk(&self, point_m: [f64; 2]) -> ChunkMesh {
        ChunkMesh::build(&self.ground, ChunkKey::containing(0, DVec2::from(point_m)))
    }
}
