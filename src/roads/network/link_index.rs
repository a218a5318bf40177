//! Finds the links near a place through a grid, so that a query need not measure every link.

use glam::DVec2;
use smallvec::SmallVec;

use super::{Link, LinkId};
use crate::geom::{Aabb, GridIndex, IdVec};

/// About the length of a city block, so that a cell lists a handful of links.
const CELL_M: f64 = 128.0;
/// A link is filed in parts of this many segments, so that a long diagonal link fills only the cells along it.
const SEGMENTS_PER_BOX: usize = 32;

/// The point of a link's centre line that is nearest to some place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LinkPosition {
    pub link: LinkId,
    pub along_m: f64,
    /// The distance on the map from this point to the place that was asked about.
    pub distance_m: f64,
}

/// Lists, for each grid cell, the links whose carriageway may reach into the cell.
#[derive(Debug)]
pub(in crate::roads) struct LinkIndex(GridIndex<SmallVec<[LinkId; 4]>>);

impl LinkIndex {
    pub(in crate::roads) fn new(links: &IdVec<LinkId, Link>) -> Self {
        let mut grid = GridIndex::<SmallVec<_>>::new(CELL_M);
        for (id, link) in links.enumerated() {
            let points = link.centre.points();
            for first in (0..points.len() - 1).step_by(SEGMENTS_PER_BOX) {
                let part = points[first..].iter().take(SEGMENTS_PER_BOX + 1).map(|point| point.truncate());
                grid.insert_in_box(Aabb::from_points(part).expanded(link.half_width_m(0)), id);
            }
        }
        Self(grid)
    }

    /// The links whose carriageway may cover a place. A link may be listed more than once.
    pub(in crate::roads) fn links_at(&self, place: DVec2) -> &[LinkId] {
        self.0.items_at(place)
    }

    /// The nearest point of each wanted link that comes within `radius_m` of a place, in the order of their ids.
    pub(in crate::roads) fn within(
        &self,
        links: &IdVec<LinkId, Link>,
        place: DVec2,
        radius_m: f64,
        is_wanted: impl Fn(&Link) -> bool,
    ) -> Vec<LinkPosition> {
        let mut candidates: Vec<LinkId> = match Self::is_cheaper_by_cells(links, radius_m) {
            true => self.0.items_near_box(Aabb::around(place, radius_m)).copied().collect(),
            false => links.ids().collect(),
        };
        candidates.sort_unstable();
        candidates.dedup();
        let positions = candidates.into_iter().filter(|&link| is_wanted(&links[link])).map(|link| {
            let (along_m, distance_m) = links[link].centre.nearest(place);
            LinkPosition { link, along_m, distance_m }
        });
        positions.filter(|position| position.distance_m <= radius_m).collect()
    }

    /// Finds the nearest point on a wanted link within `radius_m` of a place. Of equally near links, the lowest id
    /// wins.
    pub(in crate::roads) fn nearest(
        &self,
        links: &IdVec<LinkId, Link>,
        place: DVec2,
        radius_m: f64,
        is_wanted: impl Fn(&Link) -> bool,
    ) -> Option<LinkPosition> {
        // The search square doubles until it has more cells than there are links, when trying every link is cheaper.
        let mut searched_m = radius_m.min(CELL_M / 2.0);
        loop {
            searched_m = if Self::is_cheaper_by_cells(links, searched_m) { searched_m } else { radius_m };
            let wanted = self.within(links, place, searched_m, &is_wanted).into_iter();
            let found = wanted.min_by(|a, b| a.distance_m.total_cmp(&b.distance_m));
            if found.is_some() || searched_m >= radius_m {
                return found;
            }
            searched_m = radius_m.min(2.0 * searched_m);
        }
    }

    fn is_cheaper_by_cells(links: &IdVec<LinkId, Link>, radius_m: f64) -> bool {
        (2.0 * radius_m / CELL_M).powi(2) <= links.len() as f64
    }
}
