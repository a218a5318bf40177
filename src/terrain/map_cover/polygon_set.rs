//! A part of the plane made of any number of polygons, which can be asked about a point or drawn into a grid.

use glam::DVec2;
use rustc_hash::FxHashMap;

use crate::geom::{Aabb, Segment};
use crate::terrain::sampling::SampleGrid;

/// Edges are filed under every east-west band that they touch, so a row of samples looks at few of them.
const BAND_HEIGHT_M: f64 = 32.0;

/// Anticlockwise rings add to it, and clockwise ones are their holes. Overlaps are united.
#[derive(Debug, Default)]
// RENAME: Zone -> PolygonSet
pub(crate) struct Zone {
    bands: FxHashMap<i64, Vec<Segment>>,
    bounds: Option<Aabb>,
}

impl Zone {
    pub(crate) fn add_ring(&mut self, ring: &[DVec2]) {
        self.add_line(ring);
        if let &[first, .., last] = ring {
            self.add_line(&[last, first]);
        }
    }

    /// A zone with loose ends has edges, but no inside to speak of.
    pub(super) fn add_line(&mut self, points: &[DVec2]) {
        for &[from, to] in points.array_windows() {
            let edge = Segment::new(from, to);
            self.bounds = Some(self.bounds.unwrap_or(Aabb::EMPTY).union(edge.aabb()));
            for band in band_of(from.y.min(to.y))..=band_of(from.y.max(to.y)) {
                self.bands.entry(band).or_default().push(edge);
            }
        }
    }

    pub(super) fn may_touch(&self, area: Aabb) -> bool {
        self.bounds.is_some_and(|bounds| bounds.intersects(area))
    }

    pub(crate) fn contains(&self, point: DVec2) -> bool {
        self.crossings(point.y).filter(|&(x, _)| x <= point.x).map(|(_, turn)| turn).sum::<i32>() > 0
    }

    /// Every edge that touches a box, some more than once, and some others.
    pub(super) fn edges_near(&self, area: Aabb) -> impl Iterator<Item = Segment> {
        let bounds = self.bounds.unwrap_or(Aabb::EMPTY);
        let bands = (band_of(area.min.y.max(bounds.min.y))..=band_of(area.max.y.min(bounds.max.y)))
            .filter_map(|band| self.bands.get(&band));
        bands.flatten().copied().filter(move |edge| edge.aabb().intersects(area))
    }

    /// Calls back with the index of every sample inside.
    pub(super) fn for_samples_inside(&self, grid: &SampleGrid, mut visit: impl FnMut(usize)) {
        if grid.side == 1 {
            return (0..1).filter(|_| self.contains(grid.first)).for_each(visit);
        }
        let mut spans = Vec::new();
        for row in 0..grid.side {
            self.inside_spans(grid, row as f64, &mut spans);
            for [from, to] in &spans {
                (from.ceil() as usize..(to.ceil() as usize).min(grid.side)).for_each(|x| visit(row * grid.side + x));
            }
        }
    }

    /// Adds the share of the square round each sample that is inside.
    pub(in crate::terrain) fn paint(&self, grid: &SampleGrid, shares: &mut [f32]) {
        const SCANLINE_OFFSETS: [f64; 3] = [-1.0 / 3.0, 0.0, 1.0 / 3.0];
        if !self.may_touch(grid.aabb().expanded(grid.spacing_m)) {
            return;
        }
        let mut spans = Vec::new();
        for (row, shares) in shares.chunks_mut(grid.side).enumerate() {
            for line in SCANLINE_OFFSETS {
                self.inside_spans(grid, row as f64 + line, &mut spans);
                for [from, to] in spans.iter().map(|span| span.map(|end| end + 0.5)) {
                    for (column, share) in shares.iter_mut().enumerate().take(to.ceil() as usize).skip(from as usize) {
                        *share += (to.min(column as f64 + 1.0) - from.max(column as f64)) as f32 / 3.0;
                    }
                }
            }
        }
    }

    /// The parts of a row that are inside, in columns, reaching one beyond the grid at most.
    fn inside_spans(&self, grid: &SampleGrid, row: f64, spans: &mut Vec<[f64; 2]>) {
        let (mut winding, mut within) = (0, Vec::new());
        for (x, turn) in self.crossings(grid.first.y + row * grid.spacing_m) {
            match (x - grid.first.x) / grid.spacing_m {
                column if column <= -1.0 => winding += turn,
                column if column < grid.side as f64 => within.push((column, turn)),
                _ => {}
            }
        }
        within.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        spans.clear();
        let mut from = -1.0;
        for (to, turn) in within.into_iter().chain([(grid.side as f64, 0)]) {
            if winding > 0 {
                spans.push([from, to]);
            }
            (from, winding) = (to, winding + turn);
        }
    }

    /// Where edges cross a line, and whether going east there leads in (1) or out (-1).
    fn crossings(&self, y: f64) -> impl Iterator<Item = (f64, i32)> {
        let edges = self
            .bands
            .get(&band_of(y))
            .into_iter()
            .flatten()
            .filter(move |Segment { from: a, to: b }| (a.y > y) != (b.y > y));
        edges.map(move |Segment { from: a, to: b }| {
            (a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y), if a.y > y { 1 } else { -1 })
        })
    }
}

fn band_of(y: f64) -> i64 {
    (y / BAND_HEIGHT_M).floor() as i64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlapping_discs_with_a_hole_are_painted_and_probed_alike() {
        let disc = |centre: DVec2, radius_m: f64, sense: f64| -> Vec<DVec2> {
            (0..360).map(|deg| centre + DVec2::from_angle(sense * f64::from(deg).to_radians()) * radius_m).collect()
        };
        let (west, east) = (DVec2::new(-30.0, 5.0), DVec2::new(40.0, -8.0));
        let mut zone = Zone::default();
        [disc(west, 60.0, 1.0), disc(west, 15.0, -1.0), disc(east, 50.0, 1.0)].iter().for_each(|r| zone.add_ring(r));
        // The grid starts inside the first disc.
        let grid = SampleGrid { first: DVec2::splat(-70.0), spacing_m: 2.0, side: 70 };
        let (mut shares, mut inside) = (vec![0.0; grid.len()], vec![false; grid.len()]);
        zone.paint(&grid, &mut shares);
        zone.for_samples_inside(&grid, |index| inside[index] = true);
        for (index, at) in grid.points().enumerate() {
            let depth_m = (60.0 - at.distance(west)).min(at.distance(west) - 15.0).max(50.0 - at.distance(east));
            assert!(depth_m.abs() < 0.01 || [inside[index], zone.contains(at)] == [depth_m > 0.0; 2], "at {at}");
            assert!(depth_m.abs() < 1.5 || (shares[index] - f32::from(depth_m > 0.0)).abs() < 1e-5, "at {at}");
        }
    }
}
