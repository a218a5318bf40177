//! Which chunks the land is drawn with, seen from a point.
//!
//! A chunk is drawn within a few times its own size, which holds its quads to a steady size on screen. Toward the end
//! of that range it morphs into its parent's shape, and beyond it a quarter of the parent stands in for it. A parent
//! starts to morph only past the farthest corner of any child, so levels meet without cracks or popping.

use std::ops::Range;

use glam::{DVec2, IVec2};

use super::key::ChunkKey;
use crate::terrain::settings::{MAX_LOD_LEVELS, TerrainSettings};

/// As shares of a level's range: where morphing ends, and how far out its chunks are built, to be ready in time.
const MORPH_END_SHARE: f64 = 0.99;
const PRELOAD_SHARE: f64 = 1.12;

/// How finely the land is divided.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
// RENAME: Detail -> LodQuality
pub(crate) enum Detail {
    /// About a third of the triangles, for a software rasteriser.
    Coarse,
    Medium,
    Fine,
}

/// The point that levels of detail are chosen for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Viewpoint {
    pub position: DVec2,
    /// Above the ground beneath it. Every chunk is taken to lie this far below.
    pub altitude_m: f64,
}

impl Viewpoint {
    pub(crate) fn distance_m(&self, key: ChunkKey) -> f64 {
        DVec2::new(key.distance_m(self.position), self.altitude_m).length()
    }
}

#[derive(Clone, Copy, Debug)]
// RENAME: Lod -> LodPolicy
pub(crate) struct Lod {
    root_level: i8,
    finest_level: i8,
    /// A chunk is drawn within this many times its size.
    range_in_chunk_sizes: f64,
    /// How far the land may stray from its true shape, as an angle seen from the camera.
    tolerance_rad: f64,
    reach_m: f64,
}

impl Lod {
    pub(crate) fn new(settings: &TerrainSettings, detail: Detail) -> Self {
        let (range_in_chunk_sizes, tolerance_rad, finest_level) = match detail {
            Detail::Coarse => (2.0, 1.0 / 400.0, 0),
            Detail::Medium => (3.2, 1.0 / 900.0, -1),
            Detail::Fine => (4.8, 1.0 / 1500.0, -2),
        };
        let reaches = |level: &i8| ChunkKey::size_at(*level) * range_in_chunk_sizes >= settings.view_distance_m;
        let coarsest = MAX_LOD_LEVELS as i8 - 1;
        let root_level = match settings.lod_levels {
            Some(levels) => levels as i8 - 1,
            None => (1..coarsest).find(reaches).unwrap_or(coarsest),
        };
        let square_m = f64::from(settings.render_distance) * ChunkKey::size_at(root_level);
        let reach_m = match settings.lod_levels {
            Some(1) => square_m,
            Some(_) => square_m.min(settings.view_distance_m),
            None => settings.view_distance_m,
        };
        let finest_level = if settings.lod_levels.is_some() { 0 } else { finest_level };
        Self { root_level, finest_level, range_in_chunk_sizes, tolerance_rad, reach_m }
    }

    /// There is land at least this far away in every direction.
    pub(crate) fn reach_m(&self) -> f64 {
        self.reach_m
    }

    /// About as many as are ever prepared at once.
    // RENAME: most_chunks -> max_loaded_chunks
    pub(crate) fn most_chunks(&self) -> usize {
        // On average a circle touches as many squares as its area, widened by one of them, holds.
        let touched = |radius: f64| std::f64::consts::PI * radius * radius + 4.0 * radius + 1.0;
        let finer = f64::from(self.root_level - self.finest_level) * touched(self.range_in_chunk_sizes * PRELOAD_SHARE);
        (finer * 1.04) as usize + self.roots(Viewpoint::default()).count()
    }

    /// The coarsest chunks: a plain square if there is one level, and otherwise those within reach.
    pub(crate) fn roots(&self, view: Viewpoint) -> impl Iterator<Item = ChunkKey> + use<> {
        let Self { root_level, reach_m, .. } = *self;
        let centre = ChunkKey::containing(root_level, view.position).cell();
        let span = (reach_m / ChunkKey::size_at(root_level)).ceil() as i32;
        (-span..=span)
            .flat_map(move |y| (-span..=span).map(move |x| ChunkKey::new(root_level, centre + IVec2::new(x, y))))
            .filter(move |key| root_level == 0 || key.distance_m(view.position) < reach_m)
    }

    /// Whether a chunk that is not a root takes its parent's place.
    // RENAME: shows -> is_in_draw_range
    pub(crate) fn shows(&self, key: ChunkKey, view: Viewpoint) -> bool {
        key.level >= self.finest_level && view.distance_m(key) < key.size_m() * self.range_in_chunk_sizes
    }

    /// Every chunk that is shown or soon may be, with its ancestors. Parents come before their children.
    // RENAME: prepared -> chunks_to_load
    pub(crate) fn prepared(&self, view: Viewpoint) -> Vec<ChunkKey> {
        let (mut keys, mut next) = (Vec::from_iter(self.roots(view)), 0);
        while let Some(&key) = keys.get(next) {
            keys.extend(key.children().into_iter().filter(|&child| self.is_in_load_range(child, view)));
            next += 1;
        }
        keys
    }

    fn is_in_load_range(&self, key: ChunkKey, view: Viewpoint) -> bool {
        key.level >= self.finest_level
            && view.distance_m(key) < key.size_m() * self.range_in_chunk_sizes * PRELOAD_SHARE
    }

    /// How far a chunk's surface may stray without showing on screen.
    pub(crate) fn tolerance_m(&self, key: ChunkKey, view: Viewpoint) -> f64 {
        const MIN_DISTANCE_M: f64 = 5.0;
        view.distance_m(key).max(MIN_DISTANCE_M) * self.tolerance_rad
    }

    /// The distances over which a level turns into the next. Roots have none.
    // RENAME: morph_m -> morph_range_m
    pub(crate) fn morph_m(&self, level: i8) -> Option<Range<f64>> {
        let size_m = ChunkKey::size_at(level);
        let past_children_m = size_m * (self.range_in_chunk_sizes + std::f64::consts::SQRT_2) / 2.0;
        (level < self.root_level).then_some(past_children_m..size_m * self.range_in_chunk_sizes * MORPH_END_SHARE)
    }
}
