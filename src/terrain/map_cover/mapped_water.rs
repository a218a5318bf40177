//! A map's lakes, rivers and sea. The ground itself is their surface: it is levelled under them, and slopes down to
//! them.

use glam::DVec2;

use super::polygon_set::PolygonSet;
use crate::geom::{Aabb, Segment, capsule, signed_area_m2};
use crate::terrain::height_field::HeightField;
use crate::terrain::sampling::SampleGrid;

/// Water lies this far below the land around it, and so the sea lies this far below height zero.
const FREEBOARD_M: f64 = 1.5;
/// A DEM gives the sea a height of zero. Land lower than this height is taken to be its shore.
const DEM_SHORE_HEIGHT_M: f64 = 0.6;
/// The slope of a bank, as rise over run. A high bank steepens so as to end within [`BANK_REACH_M`].
const BANK_SLOPE: f64 = 0.55;
const BANK_REACH_M: f64 = 45.0;
/// The greatest spread between the quartiles of a lake's shore heights. Water whose shore climbs more runs downhill,
/// and cannot be made level.
const MAX_LAKE_SHORE_SPREAD_M: f64 = 8.0;
const MIN_RIVER_LENGTH_M: f64 = 400.0;
/// The most points of a shore that are sampled to find the quartiles of its heights.
const SHORE_SAMPLES: usize = 200;
/// An area of water with a corner this near a coastline opens onto the sea.
const COAST_CONTACT_M: f64 = 5.0;
/// Within this distance of a mapped coastline, the map decides where the sea is. Farther away the DEM decides, if there
/// is one.
const COASTLINE_REACH_M: f64 = 350.0;

#[derive(Debug)]
struct MappedLake {
    area: PolygonSet,
    level_m: f64,
}

#[derive(Debug, Default)]
pub(crate) struct MappedWater {
    lakes: Vec<MappedLake>,
    /// The rivers and streams, whose surface follows the land.
    flowing: PolygonSet,
    /// The centre lines of the streams, grouped by half width in metres.
    streams: Vec<(f64, PolygonSet)>,
    sea: PolygonSet,
    coast: PolygonSet,
    harbour_walls: PolygonSet,
    /// The area within [`COASTLINE_REACH_M`] of a mapped coastline. `None` without a DEM.
    near_coastline: Option<PolygonSet>,
}

impl MappedWater {
    /// Starts with the sea alone. `sea` holds closed rings, which run on far beyond the map's own `coastlines`.
    pub(crate) fn new(field: &HeightField, sea: &[Vec<DVec2>], coastlines: &[Vec<DVec2>]) -> Self {
        let mut water = Self::default();
        sea.iter().for_each(|ring| water.sea.add_ring(ring));
        if !field.has_dem() {
            sea.iter().for_each(|ring| water.coast.add_ring(ring));
            return water;
        }
        let mut near_coastline = PolygonSet::default();
        for line in coastlines.iter().filter(|_| !sea.is_empty()) {
            water.coast.add_line(line);
            let mut kept = line.clone();
            kept.dedup_by(|next, last| next.distance(*last) < COASTLINE_REACH_M / 4.0);
            kept.array_windows().for_each(|&[from, to]| near_coastline.add_ring(&capsule(from, to, COASTLINE_REACH_M)));
        }
        Self { near_coastline: Some(near_coastline), ..water }
    }

    /// Adds a lake or a river's area. `rings` gives the outer ring, and then the rings of any islands.
    pub(crate) fn add_area<'a>(&mut self, field: &HeightField, rings: impl Iterator<Item = &'a Vec<DVec2>> + Clone) {
        let Some(outer) = rings.clone().next().filter(|ring| !ring.is_empty()) else { return };
        let shore = outer.iter().step_by(outer.len().div_ceil(SHORE_SAMPLES));
        let mut heights_m: Vec<f64> = shore.map(|&point| field.height(point, 0.0)).collect();
        heights_m.sort_by(f64::total_cmp);
        let [low_m, high_m] = [1, 3].map(|quarter| heights_m[heights_m.len() * quarter / 4]);
        let extent_m = outer.iter().map(|point| point.distance(outer[0])).fold(0.0, f64::max);
        // A small or round area is always a lake, although a DEM blurs the hills around a tarn or a harbour into its
        // shore.
        let is_compact = extent_m < MIN_RIVER_LENGTH_M || signed_area_m2(outer) > extent_m * extent_m / 6.0;
        if high_m - low_m < MAX_LAKE_SHORE_SPREAD_M || is_compact {
            let mut area = PolygonSet::default();
            rings.for_each(|ring| area.add_ring(ring));
            let by_the_coast = |at: &DVec2| {
                self.coast
                    .edges_near(Aabb::around(*at, COAST_CONTACT_M))
                    .any(|edge| edge.distance_m(*at) < COAST_CONTACT_M)
            };
            let level_m =
                if outer.iter().any(by_the_coast) { -FREEBOARD_M } else { low_m - FREEBOARD_M.min(extent_m / 60.0) };
            self.lakes.push(MappedLake { area, level_m });
        } else {
            rings.for_each(|ring| self.flowing.add_ring(ring));
        }
    }

    pub(crate) fn add_stream(&mut self, points: &[DVec2], width_m: f64) {
        // Widths are rounded to powers of two, so that there are few groups of streams to search.
        let half_width_m = (width_m / 2.0).log2().round().exp2().clamp(0.5, 64.0);
        if self.streams.iter().all(|(known_m, _)| *known_m != half_width_m) {
            self.streams.push((half_width_m, PolygonSet::default()));
        }
        self.streams
            .iter_mut()
            .filter(|(known_m, _)| *known_m == half_width_m)
            .for_each(|(_, centre_lines)| centre_lines.add_line(points));
        points.array_windows().for_each(|&[from, to]| self.flowing.add_ring(&capsule(from, to, half_width_m)));
    }

    pub(crate) fn add_harbour_wall(&mut self, ring: &[DVec2]) {
        self.harbour_walls.add_ring(ring);
    }

    /// Whether the map itself has water at a point. A sea that only the elevation data shows does not count.
    pub(in crate::terrain) fn covers(&self, point: DVec2) -> bool {
        let covers = |area: &PolygonSet| area.may_touch(Aabb::around(point, 0.0)) && area.contains(point);
        self.lakes.iter().map(|lake| &lake.area).chain([&self.flowing]).any(covers)
            || self.sea.contains(point) && self.near_coastline.as_ref().is_none_or(|near| near.contains(point))
    }

    /// Levels the water, and raises the harbour walls out of it.
    pub(in crate::terrain) fn carve(&self, field: &HeightField, grid: &SampleGrid, heights: &mut [f64]) {
        self.level_water(field, grid, heights);
        let mut on_walls = Vec::new();
        self.harbour_walls.for_samples_inside(grid, |index| on_walls.push(index));
        // Walls overlap where they join, and each sample must be raised only once.
        on_walls.sort_unstable();
        on_walls.dedup();
        on_walls.into_iter().for_each(|index| heights[index] += FREEBOARD_M);
    }

    /// Cuts the water's beds and banks into natural heights, and levels the lakes and the sea.
    fn level_water(&self, field: &HeightField, grid: &SampleGrid, heights: &mut [f64]) {
        self.dig_streams(grid, heights);
        let nearby = grid.aabb().expanded(BANK_REACH_M);
        let lakes = self.lakes.iter().filter(|lake| lake.area.may_touch(nearby));
        let natural = self.near_coastline.as_ref().map(|_| heights.to_vec());
        for (shore, level_m) in
            lakes.clone().map(|lake| (&lake.area, lake.level_m)).chain([(&self.coast, -FREEBOARD_M)])
        {
            shore.edges_near(nearby).for_each(|edge| shape_bank(edge, level_m, grid, heights));
        }
        lakes.for_each(|lake| lake.area.for_samples_inside(grid, |index| heights[index] = lake.level_m));
        let Some((near_coastline, natural)) = self.near_coastline.as_ref().zip(natural) else {
            return self.sea.for_samples_inside(grid, |index| heights[index] = -FREEBOARD_M);
        };
        let mut flags = vec![[false; 2]; heights.len()];
        self.sea.for_samples_inside(grid, |index| flags[index][0] = true);
        near_coastline.for_samples_inside(grid, |index| flags[index][1] = true);
        for (((height, natural_m), [is_sea, is_near_coastline]), at) in
            heights.iter_mut().zip(natural).zip(flags).zip(grid.points())
        {
            if is_sea && (is_near_coastline || natural_m < 0.0 && !field.is_outside_levelled_area(at)) {
                *height = -FREEBOARD_M;
            } else if !is_near_coastline
                && (0.0..DEM_SHORE_HEIGHT_M).contains(&natural_m)
                && field.dem_has_sea()
                && (is_sea || field.is_outside_levelled_area(at))
            {
                *height = natural_m - FREEBOARD_M * (1.0 - natural_m / DEM_SHORE_HEIGHT_M);
            }
        }
    }

    fn dig_streams(&self, grid: &SampleGrid, heights: &mut [f64]) {
        let mut depths_m = Vec::new();
        for (half_width_m, centre_lines) in
            self.streams.iter().filter(|(half_width_m, _)| grid.spacing_m < 4.0 * half_width_m)
        {
            let depth_m = FREEBOARD_M.min(half_width_m / 2.0);
            let reach_m = half_width_m + depth_m / BANK_SLOPE;
            for edge in centre_lines.edges_near(grid.aabb().expanded(reach_m)) {
                depths_m.resize(heights.len(), 0.0);
                for_samples_near(edge, reach_m, grid, |index, distance_m| {
                    depths_m[index] = depth_m.min((reach_m - distance_m) * BANK_SLOPE).max(depths_m[index]);
                });
            }
        }
        heights.iter_mut().zip(depths_m).for_each(|(height_m, depth_m)| *height_m -= depth_m);
    }

    /// The wet share of each sample, which may exceed 1 where waters overlap. `heights` are the heights after carving.
    pub(in crate::terrain) fn paint(&self, field: &HeightField, grid: &SampleGrid, heights: &[f32]) -> Vec<f32> {
        let mut wet = vec![0.0; grid.len()];
        self.sea.paint(grid, &mut wet);
        if let Some(near_coastline) = &self.near_coastline {
            let mut coastal_share = vec![0.0; grid.len()];
            near_coastline.paint(grid, &mut coastal_share);
            for (((wet, coastal_share), height_m), at) in
                wet.iter_mut().zip(coastal_share).zip(heights).zip(grid.points())
            {
                let is_at_sea_level = 1.0 - (height_m + FREEBOARD_M as f32).abs() / FREEBOARD_M as f32;
                let is_sea = is_at_sea_level > 0.0
                    && (*wet > 0.0 && !field.is_outside_levelled_area(at) || field.may_be_dem_sea(at, grid.spacing_m));
                *wet = *wet * coastal_share + is_at_sea_level * f32::from(is_sea) * (1.0 - coastal_share);
            }
        }
        self.lakes.iter().map(|lake| &lake.area).chain([&self.flowing]).for_each(|area| area.paint(grid, &mut wet));
        if self.harbour_walls.may_touch(grid.aabb()) {
            let mut walls = vec![0.0; grid.len()];
            self.harbour_walls.paint(grid, &mut walls);
            wet.iter_mut().zip(walls).for_each(|(wet, wall)| *wet = wet.min(1.0 - wall.min(1.0)));
        }
        wet
    }
}

/// Lowers or raises the land to meet the water along one edge of its shore.
fn shape_bank(edge: Segment, level_m: f64, grid: &SampleGrid, heights: &mut [f64]) {
    for_samples_near(edge, BANK_REACH_M, grid, |index, distance_m| {
        let allowed_m = BANK_SLOPE * distance_m / (1.0 - (distance_m / BANK_REACH_M).powi(2));
        heights[index] = heights[index].clamp(level_m - allowed_m, level_m + allowed_m);
    });
}

/// Calls `visit` with the index and distance of each sample within `reach_m` of an edge.
fn for_samples_near(edge: Segment, reach_m: f64, grid: &SampleGrid, mut visit: impl FnMut(usize, f64)) {
    grid.samples_within(edge.aabb().expanded(reach_m)).for_each(|(index, at)| {
        let distance_m = edge.distance_m(at);
        if distance_m < reach_m {
            visit(index, distance_m);
        }
    });
}
