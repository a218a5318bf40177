//! A union of polygons with holes, which can be tested for a point or rasterised into a grid.

use glam::DVec2;
use rustc_hash::FxHashMap;

use crate::geom::{Aabb, Segment, ring_edges};
use crate::terrain::sampling::SampleGrid;

/// The height of the east-west bands that edges are indexed by, so that a scanline looks at few edges.
const BAND_HEIGHT_M: f64 = 32.0;
/// A ring that is narrower than this is also indexed by the column in which it begins. A scanline enters and leaves
/// every ring that lies wholly to its west, so those need not be looked at.
const COLUMN_WIDTH_M: f64 = 128.0;

/// A union of polygons. Anticlockwise rings add area, and clockwise rings are holes.
#[derive(Debug, Default)]
pub(crate) struct PolygonSet {
    /// The edges by band, and by column if their ring is narrow.
    edges: FxHashMap<(i64, Option<i64>), Vec<Segment>>,
    bounds: Option<Aabb>,
}

impl PolygonSet {
    pub(crate) fn add_ring(&mut self, ring: &[DVec2]) {
        let extent = Aabb::from_points(ring.iter().copied());
        let column = (extent.size().x < COLUMN_WIDTH_M).then(|| column_of(extent.min.x));
        ring_edges(ring).for_each(|edge| self.add_edge(edge, column));
    }

    /// Adds the edges of an open line. A set with open lines can be asked for its edges, but has no meaningful inside.
    pub(super) fn add_line(&mut self, points: &[DVec2]) {
        points.array_windows().for_each(|&[from, to]| self.add_edge(Segment::new(from, to), None));
    }

    fn add_edge(&mut self, edge: Segment, column: Option<i64>) {
        let extent = edge.aabb();
        self.bounds = Some(self.bounds.unwrap_or(Aabb::EMPTY).union(extent));
        for band in band_of(extent.min.y)..=band_of(extent.max.y) {
            self.edges.entry((band, column)).or_default().push(edge);
        }
    }

    /// The edges in a band, of every ring or line that may reach between two values of x.
    fn edges_in(&self, band: i64, [west, east]: [f64; 2]) -> impl Iterator<Item = &Segment> {
        let bounds = self.bounds.unwrap_or(Aabb::EMPTY);
        let columns = column_of(west.max(bounds.min.x) - COLUMN_WIDTH_M)..=column_of(east.min(bounds.max.x));
        columns.map(Some).chain([None]).filter_map(move |column| self.edges.get(&(band, column))).flatten()
    }

    pub(super) fn may_touch(&self, area: Aabb) -> bool {
        self.bounds.is_some_and(|bounds| bounds.intersects(area))
    }

    pub(crate) fn contains(&self, point: DVec2) -> bool {
        self.crossings(point.y, [point.x; 2]).filter(|&(x, _)| x <= point.x).map(|(_, turn)| turn).sum::<i32>() > 0
    }

    /// Every edge whose bounding box touches `area`. An edge may come more than once.
    pub(super) fn edges_near(&self, area: Aabb) -> impl Iterator<Item = Segment> {
        let bounds = self.bounds.unwrap_or(Aabb::EMPTY);
        let bands = band_of(area.min.y.max(bounds.min.y))..=band_of(area.max.y.min(bounds.max.y));
        let edges = bands.flat_map(move |band| self.edges_in(band, [area.min.x, area.max.x]));
        edges.copied().filter(move |edge| edge.aabb().intersects(area))
    }

    /// Calls `visit` with the index of every sample that is inside the set.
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

    /// Adds to each sample's share the part of the square around the sample that is inside the set.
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

    /// Finds the column ranges of a scanline that are inside the set. They reach at most one column beyond the grid.
    fn inside_spans(&self, grid: &SampleGrid, row: f64, spans: &mut Vec<[f64; 2]>) {
        let (mut winding, mut within) = (0, Vec::new());
        let span = [-1.0, grid.side as f64].map(|column| grid.first.x + column * grid.spacing_m);
        for (x, turn) in self.crossings(grid.first.y + row * grid.spacing_m, span) {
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

    /// The x of each edge that crosses the scanline at `y`, with 1 if going east there enters a polygon and -1 if it
    /// leaves. Rings that lie wholly outside `span` may be left out.
    fn crossings(&self, y: f64, span: [f64; 2]) -> impl Iterator<Item = (f64, i32)> {
        let edges = self.edges_in(band_of(y), span).filter(move |Segment { from: a, to: b }| (a.y > y) != (b.y > y));
        edges.map(move |Segment { from: a, to: b }| {
            (a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y), if a.y > y { 1 } else { -1 })
        })
    }
}

fn band_of(y: f64) -> i64 {
    (y / BAND_HEIGHT_M).floor() as i64
}

fn column_of(x: f64) -> i64 {
    (x / COLUMN_WIDTH_M).floor() as i64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_point_is_inside_whichever_ring_encloses_it_whatever_their_widths() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut place = || DVec2::new(random.f64() - 0.5, random.f64() / 8.0) * 2000.0;
        let boxes: Vec<_> = (0..60).map(|_| Aabb::around(place(), place().y * 0.4)).collect();
        let mut polygons = PolygonSet::default();
        boxes.iter().for_each(|it| polygons.add_ring(&it.corners()));
        let grid = SampleGrid { first: DVec2::new(-301.0, 1.0), spacing_m: 7.0, side: 60 };
        let mut inside = vec![false; grid.len()];
        polygons.for_samples_inside(&grid, |index| inside[index] = true);
        for (at, is_inside) in grid.points().zip(inside) {
            assert_eq!(
                [is_inside, polygons.contains(at)],
                [boxes.iter().any(|it| it.nearest_point(at) == at); 2],
                "{at}"
            );
        }
    }

    #[test]
    fn overlapping_discs_with_a_hole_give_the_same_inside_by_rasterising_and_by_point_tests() {
        let disc = |centre: DVec2, radius_m: f64, sense: f64| -> Vec<DVec2> {
            (0..360).map(|deg| centre + DVec2::from_angle(sense * f64::from(deg).to_radians()) * radius_m).collect()
        };
        let (west, east) = (DVec2::new(-30.0, 5.0), DVec2::new(40.0, -8.0));
        let mut polygons = PolygonSet::default();
        [disc(west, 60.0, 1.0), disc(west, 15.0, -1.0), disc(east, 50.0, 1.0)]
            .iter()
            .for_each(|r| polygons.add_ring(r));
        // The grid starts inside the first disc.
        let grid = SampleGrid { first: DVec2::splat(-70.0), spacing_m: 2.0, side: 70 };
        let (mut shares, mut inside) = (vec![0.0; grid.len()], vec![false; grid.len()]);
        polygons.paint(&grid, &mut shares);
        polygons.for_samples_inside(&grid, |index| inside[index] = true);
        for (index, at) in grid.points().enumerate() {
            let depth_m = (60.0 - at.distance(west)).min(at.distance(west) - 15.0).max(50.0 - at.distance(east));
            assert!(depth_m.abs() < 0.01 || [inside[index], polygons.contains(at)] == [depth_m > 0.0; 2], "at {at}");
            assert!(depth_m.abs() < 1.5 || (shares[index] - f32::from(depth_m > 0.0)).abs() < 1e-5, "at {at}");
        }
    }
}
