//! The earthworks of one scene or region: its roadbed segments, indexed by position, and its clearings.

use glam::{DVec3, I64Vec2};

use super::clearing::Clearing;
use super::cut_and_fill::RoadbedSegment;
use crate::geom::{Aabb, Corridor, GridIndex, cells_between};
use crate::terrain::sampling::{SampleGrid, smoothstep_f32};

/// The side of the index's cells. A segment is listed in the cell that holds its middle.
const CELL_M: f64 = 48.0;
pub(crate) const MAX_SEGMENT_M: f64 = 24.0;
/// A corridor's points are merged into one straight segment while the segment stays this close to them in height.
const HEIGHT_TOLERANCE_M: f64 = 0.01;
/// A corridor's points are merged into one straight segment while the segment stays this close to them in plan.
const PLAN_TOLERANCE_M: f64 = 0.1;

#[derive(Debug)]
pub(crate) struct RoadbedCell {
    pub segments: Vec<RoadbedSegment>,
    /// The lowest and the highest height of the segments' beds.
    pub bed_heights_m: [f64; 2],
}

#[derive(Debug)]
pub(crate) struct Earthworks {
    cells: GridIndex<RoadbedCell>,
    /// The least and the greatest coordinates of the occupied cells.
    cell_bounds: [I64Vec2; 2],
    /// The farthest that any carriageway reaches from the middle of its segment.
    segment_radius_m: f64,
    clearings: Vec<Clearing>,
    /// The box around all the clearings, with their fading edges.
    cleared_bounds: Aabb,
}

impl Earthworks {
    pub(crate) fn new(corridors: &[Corridor], clearings: Vec<Clearing>) -> Self {
        let cleared_bounds = clearings.iter().map(Clearing::aabb).fold(Aabb::EMPTY, Aabb::union);
        let cell_bounds = [I64Vec2::MAX, I64Vec2::MIN];
        let mut earthworks =
            Self { cells: GridIndex::new(CELL_M), cell_bounds, segment_radius_m: 0.0, clearings, cleared_bounds };
        for corridor in corridors {
            earthworks.add_end_caps(corridor);
            let mut rest = &corridor.points[..];
            while rest.len() > 1 {
                let last = straight_run_end(rest);
                earthworks.add_straight(rest[0], rest[last], corridor);
                rest = &rest[last..];
            }
        }
        earthworks
    }

    pub(in crate::terrain) fn has_roads(&self) -> bool {
        self.cells.iter().len() > 0
    }

    /// Raises each sample's cleared share, which is 0 in open country and 1 inside a clearing.
    pub(in crate::terrain) fn paint_clearings(&self, grid: &SampleGrid, shares: &mut [f32]) {
        if !self.cleared_bounds.intersects(grid.aabb()) {
            return;
        }
        for clearing in &self.clearings {
            let reach_m = clearing.reach_m();
            for (at, point) in grid.samples_within(clearing.aabb()) {
                let out_m = point.distance(clearing.centre);
                shares[at] = shares[at].max(smoothstep_f32(reach_m as f32, clearing.radius_m as f32, out_m as f32));
            }
        }
    }

    /// Visits every cell that has a carriageway in `area`, and perhaps other cells. The visitor also gets a box around
    /// the cell's carriageways.
    pub(in crate::terrain) fn visit_cells(&self, area: Aabb, mut visitor: impl FnMut(Aabb, &RoadbedCell)) {
        let min = self.cells.cell_of(area.min - self.segment_radius_m).max(self.cell_bounds[0]);
        let max = self.cells.cell_of(area.max + self.segment_radius_m).min(self.cell_bounds[1]);
        if min.cmpgt(max).any() {
            return;
        }
        let visit = |(key, cell): (I64Vec2, &RoadbedCell)| {
            visitor(Aabb::square(key.as_dvec2() * CELL_M, CELL_M).expanded(self.segment_radius_m), cell);
        };
        // Scanning the occupied cells is faster when the box covers more cells than are occupied.
        if (max.as_dvec2() - min.as_dvec2() + 1.0).element_product() > self.cells.iter().len() as f64 {
            self.cells.iter().filter(|(cell, _)| cell.cmpge(min).all() && cell.cmple(max).all()).for_each(visit);
        } else {
            cells_between(min, max).filter_map(|key| Some((key, self.cells.get(key)?))).for_each(visit);
        }
    }

    fn add(&mut self, segment: RoadbedSegment) {
        let bed_heights_m @ [low_m, high_m] = segment.bed_height_range_m();
        let key = self.cells.cell_of(segment.middle());
        self.cell_bounds = [self.cell_bounds[0].min(key), self.cell_bounds[1].max(key)];
        let cell = self.cells.get_or_insert_with(key, || RoadbedCell { segments: Vec::new(), bed_heights_m });
        cell.segments.push(segment);
        cell.bed_heights_m = [cell.bed_heights_m[0].min(low_m), cell.bed_heights_m[1].max(high_m)];
        self.segment_radius_m = self.segment_radius_m.max(MAX_SEGMENT_M / 2.0 + segment.half_width_m);
    }

    fn add_straight(&mut self, from: DVec3, to: DVec3, corridor: &Corridor) {
        let pieces = (from.distance(to) / MAX_SEGMENT_M).ceil();
        let at = |piece: u32| from.lerp(to, f64::from(piece) / pieces);
        let segments = (0..pieces as u32)
            .filter_map(|piece| RoadbedSegment::new(at(piece), at(piece + 1), corridor.half_width_m, corridor.support));
        segments.for_each(|segment| self.add(segment));
    }

    /// Extends a corridor's bed, level, by its half width past each end, so that the bed holds a round road end.
    fn add_end_caps(&mut self, corridor: &Corridor) {
        let ends = [corridor.points.first_chunk().copied(), corridor.points.last_chunk().map(|&[a, b]| [b, a])];
        for [end, inner] in ends.into_iter().flatten() {
            let beyond = end + ((end - inner).truncate().normalize_or_zero() * corridor.half_width_m).extend(0.0);
            if let Some(segment) = RoadbedSegment::new(end, beyond, corridor.half_width_m, corridor.support) {
                self.add(segment.without_carriageway());
            }
        }
    }
}

/// The index of the last point that one straight segment from the first point can replace.
fn straight_run_end(points: &[DVec3]) -> usize {
    let fits = |last: usize| {
        let run = points[last] - points[0];
        run.length() <= MAX_SEGMENT_M
            && points[1..last].iter().all(|point| {
                let offset = *point - points[0];
                let error = offset - run * (offset.truncate().dot(run.truncate()) / run.truncate().length_squared());
                error.z.abs() < HEIGHT_TOLERANCE_M && error.truncate().length() < PLAN_TOLERANCE_M
            })
    };
    (2..points.len()).take_while(|&last| fits(last)).last().unwrap_or(1)
}
