//! Which chunks the land is drawn with, seen from a point.
//!
//! A chunk splits when it is nearer than a few times its own size, which holds its quads to a steady size on screen.
//! Toward the far end of its range it morphs into its parent's shape, so levels meet without cracks or popping.

use std::ops::Range;

use glam::{DVec2, IVec2};

use super::settings::MAX_LOD_LEVELS;
use super::{ChunkKey, TerrainSettings};

/// Where morphing starts and ends, as shares of a level's range.
const MORPH_SHARE: Range<f64> = 0.76..0.98;

/// How finely the land is divided.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
pub(crate) struct Lod {
    root_level: i8,
    /// A chunk splits within this many times its size.
    split_sizes: f64,
    /// How far the land may stray from its true shape, as an angle seen from the camera.
    tolerance_rad: f64,
    reach_m: f64,
}

impl Lod {
    pub(crate) fn new(settings: &TerrainSettings, detail: Detail) -> Self {
        let (split_sizes, tolerance_rad) = match detail {
            Detail::Coarse => (0.9, 1.0 / 500.0),
            Detail::Medium => (1.5, 1.0 / 1200.0),
            Detail::Fine => (2.0, 1.0 / 3000.0),
        };
        let reaches = |level: &i8| ChunkKey::size_at(level + 1) * split_sizes >= settings.view_distance_m;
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
        Self { root_level, split_sizes, tolerance_rad, reach_m }
    }

    /// There is land at least this far away in every direction.
    pub(crate) fn reach_m(&self) -> f64 {
        self.reach_m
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

    pub(crate) fn splits(&self, key: ChunkKey, view: Viewpoint) -> bool {
        key.level > 0 && view.distance_m(key) < key.size_m() * self.split_sizes
    }

    /// How far a chunk's surface may stray without showing on screen.
    pub(crate) fn tolerance_m(&self, key: ChunkKey, view: Viewpoint) -> f64 {
        const NEAREST_M: f64 = 20.0;
        view.distance_m(key).max(NEAREST_M) * self.tolerance_rad
    }

    /// The distances over which a level turns into the next. Roots have none.
    pub(crate) fn morph_m(&self, level: i8) -> Option<Range<f64>> {
        let range_m = ChunkKey::size_at(level + 1) * self.split_sizes;
        (level < self.root_level).then_some(range_m * MORPH_SHARE.start..range_m * MORPH_SHARE.end)
    }
}
