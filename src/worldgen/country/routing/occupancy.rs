//! The ground that a region's roads have taken. Later roads keep off it, unless they pass well over or under.

use glam::{DVec2, DVec3, UVec2};

use crate::worldgen::country::region::Region;

const CELL_M: f64 = 8.0;
const SIDE: usize = (Region::SIDE_M / CELL_M) as usize;
/// The distance from a centre line that a road reserves: room for two roads and the bank between them.
pub(crate) const ROAD_CLEARANCE_RADIUS_M: f64 = 24.0;
/// The least difference in height at which two roads may cross, before either is smoothed.
const HEADROOM_M: f32 = 10.0;

pub(crate) struct RoadOccupancy {
    corner: DVec2,
    /// For each cell, the lowest and the highest height that is taken. In a free cell the lowest exceeds the highest.
    cells: Vec<[f32; 2]>,
}

/// Whether a road at some height may pass through a cell.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum CellUse {
    Free,
    /// Another road is in the cell, but far enough above or below to be crossed.
    GradeSeparated,
    Blocked,
}

impl RoadOccupancy {
    pub(crate) fn new(region: Region) -> Self {
        Self { corner: region.aabb().min, cells: vec![[f32::MAX, f32::MIN]; SIDE * SIDE] }
    }

    #[inline]
    fn index(&self, at: DVec2) -> usize {
        let cell = ((at - self.corner) * CELL_M.recip()).as_uvec2().min(UVec2::splat(SIDE as u32 - 1));
        cell.y as usize * SIDE + cell.x as usize
    }

    /// Reserves the ground along a road that later roads may bridge or tunnel under. The points must be at most a cell
    /// apart.
    pub(crate) fn reserve(&mut self, points: impl IntoIterator<Item = DVec3>, radius_m: f64) {
        self.reserve_with_headroom(points, radius_m, HEADROOM_M);
    }

    /// Reserves the ground along a road that no later road may cross at any height.
    pub(crate) fn reserve_all_heights(&mut self, points: impl IntoIterator<Item = DVec3>, radius_m: f64) {
        self.reserve_with_headroom(points, radius_m, 1e5);
    }

    fn reserve_with_headroom(&mut self, points: impl IntoIterator<Item = DVec3>, radius_m: f64, headroom_m: f32) {
        let (reach, mut last) = ((radius_m / CELL_M) as i32, usize::MAX);
        let disc =
            (-reach..=reach).flat_map(|y| (-reach..=reach).map(move |x| DVec2::new(x.into(), y.into()) * CELL_M));
        let disc: Vec<DVec2> = disc.filter(|offset| offset.length() <= radius_m).collect();
        for point in points {
            if std::mem::replace(&mut last, self.index(point.truncate())) == last {
                continue;
            }
            for offset in &disc {
                let index = self.index(point.truncate() + offset);
                let [low, high] = &mut self.cells[index];
                (*low, *high) = (low.min(point.z as f32 - headroom_m), high.max(point.z as f32 + headroom_m));
            }
        }
    }

    #[inline]
    pub(crate) fn at(&self, point: DVec3) -> CellUse {
        match self.cells[self.index(point.truncate())] {
            [low, high] if low > high => CellUse::Free,
            [low, high] if (low..=high).contains(&(point.z as f32)) => CellUse::Blocked,
            _ => CellUse::GradeSeparated,
        }
    }

    pub(crate) fn is_free(&self, at: DVec2) -> bool {
        self.at(at.extend(0.0)) == CellUse::Free
    }
}
