//! Levels of detail: which chunks the land is drawn with, as seen from a point.
//!
//! A chunk is drawn within a few times its own size, which keeps its quads a steady size on screen. Toward the end of
//! that range the chunk morphs into its parent's shape, and beyond the range a quarter of the parent stands in for it.
//! A parent starts to morph only past the farthest corner of any child, so levels meet without cracks or popping.

use std::ops::Range;

use glam::{DVec2, IVec2};

use super::key::ChunkKey;
use crate::geom::Aabb;
use crate::terrain::settings::{MAX_LOD_LEVELS, TerrainSettings};

/// The share of a level's draw range at which its chunks have fully morphed into their parents.
const MORPH_END_SHARE: f64 = 0.99;
/// The share of a level's draw range within which its chunks are built, so that they are ready in time.
const PRELOAD_SHARE: f64 = 1.12;

/// How finely the land is divided into triangles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LodQuality {
    /// The quality for a software rasteriser, with about a third of the usual triangles.
    Coarse,
    Medium,
    Fine,
}

/// The point that levels of detail are chosen for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Viewpoint {
    pub position: DVec2,
    /// The height above the ground beneath the viewpoint. Every chunk is taken to lie this far below the viewpoint.
    pub altitude_m: f64,
}

impl Viewpoint {
    pub(crate) fn distance_m(&self, key: ChunkKey) -> f64 {
        DVec2::new(key.distance_m(self.position), self.altitude_m).length()
    }
}

/// The rules that choose chunks for a viewpoint, fixed by the terrain settings and the quality.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LodPolicy {
    root_level: i8,
    finest_level: i8,
    /// A chunk is drawn within this many times its size.
    range_in_chunk_sizes: f64,
    /// The allowed error in the land's shape, as an angle seen from the camera.
    tolerance_rad: f64,
    reach_m: f64,
}

impl LodPolicy {
    pub(crate) fn new(settings: &TerrainSettings, detail: LodQuality) -> Self {
        let (range_in_chunk_sizes, tolerance_rad, finest_level) = match detail {
            LodQuality::Coarse => (2.0, 1.0 / 400.0, 0),
            LodQuality::Medium => (3.2, 1.0 / 900.0, -1),
            LodQuality::Fine => (4.8, 1.0 / 1500.0, -2),
        };
        let reaches = |level: &i8| ChunkKey::size_m_at_level(*level) * range_in_chunk_sizes >= settings.view_distance_m;
        let coarsest = MAX_LOD_LEVELS as i8 - 1;
        let root_level = match settings.lod_levels {
            Some(levels) => levels as i8 - 1,
            None => (1..coarsest).find(reaches).unwrap_or(coarsest),
        };
        let square_m = f64::from(settings.render_distance) * ChunkKey::size_m_at_level(root_level);
        let reach_m = match settings.lod_levels {
            Some(1) => square_m,
            Some(_) => square_m.min(settings.view_distance_m),
            None => settings.view_distance_m,
        };
        let finest_level = if settings.lod_levels.is_some() { 0 } else { finest_level };
        Self { root_level, finest_level, range_in_chunk_sizes, tolerance_rad, reach_m }
    }

    /// The distance out to which there is land in every direction.
    pub(crate) fn reach_m(&self) -> f64 {
        self.reach_m
    }

    pub(crate) fn range_in_chunk_sizes(&self) -> f64 {
        self.range_in_chunk_sizes
    }

    /// An estimate of the most chunks that [`Self::chunks_to_load`] ever lists.
    pub(crate) fn max_loaded_chunks(&self) -> usize {
        // On average, a circle touches as many unit squares as the area of the circle swept by one square.
        let touched = |radius: f64| std::f64::consts::PI * radius * radius + 4.0 * radius + 1.0;
        let finer = f64::from(self.root_level - self.finest_level) * touched(self.range_in_chunk_sizes * PRELOAD_SHARE);
        (finer * 1.04) as usize + self.roots(Viewpoint::default()).count()
    }

    /// The square that holds all the land.
    pub(crate) fn extent(&self, view: Viewpoint) -> Aabb {
        let (centre, span) = self.root_square(view);
        let middle = ChunkKey::new(self.root_level, centre);
        middle.aabb().expanded(f64::from(span) * middle.size_m())
    }

    /// The cell of the root chunk under the viewpoint, and the number of root chunks on each side of it.
    fn root_square(&self, view: Viewpoint) -> (IVec2, i32) {
        let span = (self.reach_m / ChunkKey::size_m_at_level(self.root_level)).ceil() as i32;
        (ChunkKey::containing(self.root_level, view.position).cell(), span)
    }

    /// The coarsest chunks: a plain square if there is one level, and otherwise those within reach.
    pub(crate) fn roots(&self, view: Viewpoint) -> impl Iterator<Item = ChunkKey> + use<> {
        let (Self { root_level, reach_m, .. }, (centre, span)) = (*self, self.root_square(view));
        (-span..=span)
            .flat_map(move |y| (-span..=span).map(move |x| ChunkKey::new(root_level, centre + IVec2::new(x, y))))
            .filter(move |key| root_level == 0 || key.distance_m(view.position) < reach_m)
    }

    /// Whether a chunk is near enough to be drawn in place of its parent. Root chunks are always drawn.
    pub(crate) fn is_in_draw_range(&self, key: ChunkKey, view: Viewpoint) -> bool {
        key.level >= self.finest_level && view.distance_m(key) < key.size_m() * self.range_in_chunk_sizes
    }

    /// Every chunk that is drawn or soon may be, with its ancestors. Parents come before their children.
    pub(crate) fn chunks_to_load(&self, view: Viewpoint) -> Vec<ChunkKey> {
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

    /// The height error that a chunk's surface may have without showing on screen.
    pub(crate) fn tolerance_m(&self, key: ChunkKey, view: Viewpoint) -> f64 {
        const MIN_DISTANCE_M: f64 = 5.0;
        view.distance_m(key).max(MIN_DISTANCE_M) * self.tolerance_rad
    }

    /// The distances over which a level's chunks morph into their parents. `None` for the root level.
    pub(crate) fn morph_range_m(&self, level: i8) -> Option<Range<f64>> {
        let size_m = ChunkKey::size_m_at_level(level);
        let past_children_m = size_m * (self.range_in_chunk_sizes + std::f64::consts::SQRT_2) / 2.0;
        (level < self.root_level).then_some(past_children_m..size_m * self.range_in_chunk_sizes * MORPH_END_SHARE)
    }
}
