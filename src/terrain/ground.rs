//! The final ground: the natural land after a map's water and the roads' earthworks. Meshes, the camera and buildings
//! all take their heights from it.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::climate::TREE_LINE_SHARE;
use super::earthworks::{
    Clearing, DEM_STEEPENING, EarthworkPass, Earthworks, MAX_SEGMENT_M, RoadbedCell, RoadbedSegment, TUNNEL_COVER_M,
    TunnelBore, VERGE_WIDTH_M, max_reach_m,
};
use super::erosion::FetchMode;
use super::height_field::{HeightField, TerrainPlanes};
use super::map_cover::Landcover;
use super::sampling::SampleGrid;
use super::settings::TerrainSettings;
use crate::geom::{Aabb, Corridor, Support, TUNNEL_HEIGHT_M};

/// The dry margin beside a road on the ground. Water passes under its embankment in a culvert this much wider.
pub(super) const DRY_VERGE_M: f64 = 5.0;
/// The coarsest sample spacing at which the endless country is cut all the way down to its roads.
const MAX_FULL_CUT_SPACING_M: f64 = 16.0;
/// The coarsest sample spacing at which the endless country has any earthworks.
pub(crate) const MAX_EARTHWORKS_SPACING_M: f64 = 64.0;
/// On grids coarser than [`MAX_FULL_CUT_SPACING_M`], a cutting is no deeper than this share of the sample spacing.
const DISTANT_CUT_SHARE: f64 = 0.2;

#[derive(Debug)]
pub(crate) struct Ground {
    pub(super) field: HeightField,
    /// What a map says covers the land. `None` without a map.
    cover: Option<Arc<Landcover>>,
    earthworks: Vec<Arc<Earthworks>>,
    /// Whether the roads belong to the endless country. Those roads are everywhere, so cutting coarse land down to them
    /// would level whole ranges. Their tunnels also need cover, because they were planned on smoother land.
    is_endless: bool,
}

impl Ground {
    /// The ground of a bounded scene, with earthworks for `corridors` and a clearing on the origin's plain.
    pub(crate) fn new(field: HeightField, corridors: &[Corridor]) -> Self {
        Self {
            is_endless: false,
            ..Self::for_regions(field, vec![Arc::new(Earthworks::new(corridors, vec![Clearing::ORIGIN_PLAIN]))])
        }
    }

    /// The ground of the endless country, with the earthworks of any number of regions in any order.
    pub(crate) fn for_regions(field: HeightField, earthworks: Vec<Arc<Earthworks>>) -> Self {
        Self { field, cover: None, earthworks, is_endless: true }
    }

    /// This ground with a map's water cut into it, and the map's woods and paving laid on it.
    #[must_use]
    pub(crate) fn with_landcover(self, cover: impl Into<Arc<Landcover>>) -> Self {
        Self { cover: Some(cover.into()), ..self }
    }

    /// The aridity under a map, from 0 where grass is green all year to 1 in a desert. It is 0 without a map.
    pub(crate) fn aridity(&self) -> f64 {
        self.cover.as_ref().map_or(0.0, |cover| cover.aridity)
    }

    pub(super) fn landcover(&self) -> Option<&Landcover> {
        self.cover.as_deref()
    }

    pub(crate) fn has_landcover(&self) -> bool {
        self.cover.is_some()
    }

    pub(crate) fn has_dem(&self) -> bool {
        self.field.has_dem()
    }

    pub(crate) fn settings(&self) -> &TerrainSettings {
        self.field.settings()
    }

    pub(crate) fn snow_line_m(&self) -> f64 {
        self.field.snow_line_m() * (1.0 + self.aridity().powi(2))
    }

    /// The level of the generated sea, which is far below any land if there is no sea.
    pub(crate) fn sea_level_m(&self) -> f64 {
        self.field.sea_level_m()
    }

    pub(crate) fn tree_line_m(&self) -> f64 {
        self.snow_line_m() * TREE_LINE_SHARE
    }

    /// The height at a point in a mesh whose vertices are `spacing_m` apart. Coarser meshes have wider cuts for their
    /// roads. This may block while tiles are eroded.
    pub(crate) fn height(&self, point: DVec2, spacing_m: f64) -> f64 {
        self.height_in_mode(point, spacing_m, FetchMode::Blocking)
    }

    /// The height at a point, without ever blocking. It has full detail where the workers have eroded the land, and is
    /// coarser elsewhere.
    pub(crate) fn cached_height(&self, point: DVec2) -> f64 {
        self.height_in_mode(point, 0.0, FetchMode::CachedOnly)
    }

    fn height_in_mode(&self, point: DVec2, spacing_m: f64, fetch_mode: FetchMode) -> f64 {
        let mut height = [self.field.height_and_depth(point, spacing_m, fetch_mode).0];
        self.apply_water_and_earthworks(&SampleGrid { first: point, spacing_m, side: 1 }, &mut height);
        height[0]
    }

    /// The height that a person would stand at: the land, or a road on retaining walls where a lower road has cut the
    /// land away.
    pub(crate) fn standing_height(&self, point: DVec2) -> f64 {
        self.road_or_land_height(point, self.height(point, 0.0))
    }

    /// The [`Self::standing_height`] without blocking, based on [`Self::cached_height`].
    pub(crate) fn cached_standing_height(&self, point: DVec2) -> f64 {
        self.road_or_land_height(point, self.cached_height(point))
    }

    fn road_or_land_height(&self, point: DVec2, land_m: f64) -> f64 {
        const MIN_WALL_HEIGHT_M: f64 = 1.0;
        let mut road_m = f64::MIN;
        self.visit_segments(Aabb::around(point, VERGE_WIDTH_M), |segment| {
            road_m = segment.bed_height_at(point).map_or(road_m, |bed_m| bed_m.max(road_m))
        });
        if road_m > land_m + MIN_WALL_HEIGHT_M { road_m } else { land_m }
    }

    /// The height of the highest tunnel roof that passes under `area` and lies below about `height_m`.
    pub(crate) fn tunnel_roof_below(&self, area: Aabb, height_m: f64) -> Option<f64> {
        let touches = |bore: &TunnelBore| {
            bore.ends.iter().any(|end| {
                let (end, reach_m) = (end.truncate(), bore.half_width_m + MAX_SEGMENT_M / 2.0);
                end.distance(area.nearest_point(end)) < reach_m
            })
        };
        let roofs = self
            .bores(area)
            .into_iter()
            .filter(touches)
            .map(|bore| bore.ends[0].z.max(bore.ends[1].z) + TunnelBore::HEIGHT_M);
        roofs.filter(|&roof_m| roof_m < height_m + 1.0).reduce(f64::max)
    }

    /// Whether people live around a point. This is true everywhere without a map.
    pub(crate) fn is_settled(&self, point: DVec2) -> bool {
        self.cover.as_ref().is_none_or(|cover| cover.settled.contains(point))
    }

    pub(crate) fn is_in_mapped_water(&self, point: DVec2) -> bool {
        self.cover.as_ref().is_some_and(|cover| cover.water.covers(point))
    }

    /// The cleared share of each sample: 0 in open country and 1 in a clearing.
    pub(super) fn cleared_shares(&self, grid: &SampleGrid) -> Vec<f32> {
        let mut shares = vec![0.0; grid.len()];
        self.earthworks.iter().for_each(|earthworks| earthworks.paint_clearings(grid, &mut shares));
        shares
    }

    fn has_roads(&self) -> bool {
        self.earthworks.iter().any(|earthworks| earthworks.has_roads())
    }

    /// The distance from a point to the edge of the nearest carriageway, which is negative on the carriageway. `None`
    /// if there is no carriageway within `within_m`.
    pub(crate) fn distance_to_road(&self, point: DVec2, within_m: f64) -> Option<f64> {
        let mut nearest_m = f64::INFINITY;
        self.visit_segments(Aabb::around(point, within_m), |segment| {
            nearest_m = nearest_m.min(segment.distance_m(point))
        });
        (nearest_m <= within_m).then_some(nearest_m)
    }

    /// Rectangles that cover, with a margin, the carriageways that would run into a building which fills `area` and
    /// spans `heights_m`.
    pub(crate) fn carriageway_outlines(&self, area: Aabb, margin_m: f64, heights_m: Range<f64>) -> Vec<[DVec2; 4]> {
        let mut outlines = Vec::new();
        self.visit_segments(area.expanded(margin_m), |segment| {
            if segment.may_be_within(margin_m, area) {
                outlines.extend(segment.outline(margin_m, &heights_m));
            }
        });
        outlines.retain(|&corners| Aabb::from_points(corners).intersects(area));
        outlines
    }

    /// The heights of a tunnel's floor and ceiling, if the point is inside the tunnel or only just outside its lining.
    pub(crate) fn tunnel_interior_at(&self, point: DVec3) -> Option<Range<f64>> {
        const TOLERANCE_M: f64 = 1.5;
        let floors = self.bores(Aabb::around(point.truncate(), 0.0)).into_iter();
        let floors = floors.filter_map(|bore| bore.floor_m(point.truncate(), 0.0));
        let floors =
            floors.filter(|floor_m| (-TOLERANCE_M..TUNNEL_HEIGHT_M + TOLERANCE_M).contains(&(point.z - floor_m)));
        floors.reduce(f64::max).map(|floor_m| floor_m..floor_m + TUNNEL_HEIGHT_M)
    }

    /// The bores of every tunnel that touches `area`, and perhaps of other tunnels near by.
    pub(super) fn bores(&self, area: Aabb) -> Vec<TunnelBore> {
        // A bore is wider and longer than its carriageway, by less than this margin.
        const MARGIN_M: f64 = 2.0;
        let mut bores = Vec::new();
        self.visit_segments(area.expanded(MARGIN_M), |segment| bores.extend(segment.bore()));
        bores
    }

    /// Calls `visit`, perhaps more than once, for each sample within `within_m` of a road that is not in a tunnel.
    pub(super) fn for_samples_by_roads(&self, grid: &SampleGrid, within_m: f64, mut visit: impl FnMut(usize, Support)) {
        self.visit_segments(grid.aabb().expanded(within_m), |segment| {
            if segment.support != Support::Tunnel {
                segment.for_samples_within(within_m, grid, |index| visit(index, segment.support));
            }
        });
    }

    /// Samples the ground on a grid, whose points must be whole multiples of its spacing.
    pub(super) fn planes(&self, grid: &SampleGrid) -> TerrainPlanes {
        let mut land = self.field.planes(grid);
        let is_wet = land.water.depths_m.iter().any(|&depth_m| depth_m > 0.0) || !land.water.narrow_rivers_m.is_empty();
        let natural_m = (is_wet && self.has_roads() && (!self.is_endless || grid.spacing_m <= MAX_FULL_CUT_SPACING_M))
            .then(|| land.heights_m.clone());
        self.apply_water_and_earthworks(grid, &mut land.heights_m);
        if let Some(natural_m) = natural_m {
            // An embankment stands out of the water, and nothing floods a cutting.
            for ((depth_m, natural_m), height_m) in land.water.depths_m.iter_mut().zip(natural_m).zip(&land.heights_m) {
                let moved_m = (height_m - natural_m).abs() as f32;
                *depth_m = if moved_m > 0.0 { depth_m.min(0.0) - moved_m } else { *depth_m };
            }
            self.for_samples_by_roads(grid, DRY_VERGE_M, |at, support| {
                if support == Support::Ground {
                    land.water.depths_m[at] = land.water.depths_m[at].min(-1.0);
                }
            });
        }
        land
    }

    /// Whether a mesh on this grid may have to stay under a road. There are false positives, but no false negatives.
    pub(super) fn may_have_road(&self, grid: &SampleGrid) -> bool {
        let mut found = false;
        if !self.is_endless || grid.spacing_m <= MAX_FULL_CUT_SPACING_M {
            self.visit_cells(grid.aabb(), |_, _| found = true);
        }
        found
    }

    fn apply_water_and_earthworks(&self, grid: &SampleGrid, heights: &mut [f64]) {
        if let Some(cover) = &self.cover {
            cover.water.carve(&self.field, grid, heights);
        }
        if !self.has_roads() || self.is_endless && grid.spacing_m > MAX_EARTHWORKS_SPACING_M {
            return;
        }
        let natural_m = (self.is_endless && grid.spacing_m > MAX_FULL_CUT_SPACING_M).then(|| heights.to_vec());
        self.cut_and_fill(grid, heights);
        for (height_m, natural_m) in heights.iter_mut().zip(natural_m.into_iter().flatten()) {
            *height_m = height_m.max(natural_m - DISTANT_CUT_SHARE * grid.spacing_m);
        }
    }

    fn cut_and_fill(&self, grid: &SampleGrid, heights: &mut [f64]) {
        let steepening = if self.has_dem() { DEM_STEEPENING } else { 1.0 };
        let (area, farthest_m) = (grid.aabb(), max_reach_m(grid.spacing_m, f64::INFINITY));
        let cover_m = if self.is_endless { TUNNEL_COVER_M } else { 0.0 };
        for pass in [EarthworkPass::Fill, EarthworkPass::Cut] {
            let is_fill = pass == EarthworkPass::Fill;
            let extreme_m = heights.iter().copied().reduce(if is_fill { f64::min } else { f64::max }).unwrap_or(0.0);
            let for_pass = |segment: &RoadbedSegment| match (segment.support, pass) {
                (Support::Ground, _) | (Support::Deck, EarthworkPass::Cut) => Some(*segment),
                (Support::Tunnel, EarthworkPass::Fill) if self.is_endless => Some(segment.tunnel_cover()),
                _ => None,
            };
            self.visit_cells(area.expanded(farthest_m), |roads, cell| {
                let [low_m, high_m] = cell.bed_heights_m;
                let depth_m = if is_fill { high_m + cover_m - extreme_m } else { extreme_m - low_m };
                let gap_m = (roads.min - area.max).max(area.min - roads.max).max(DVec2::ZERO).length();
                let reach_m = max_reach_m(grid.spacing_m, depth_m);
                if depth_m > 0.0 && gap_m < reach_m {
                    for segment in
                        cell.segments.iter().filter(|it| it.may_be_within(reach_m, area)).filter_map(for_pass)
                    {
                        segment.apply(pass, steepening, grid, extreme_m, heights);
                    }
                }
            });
        }
    }

    /// Visits, in no particular order, every segment whose carriageway touches `area`, and perhaps other segments.
    fn visit_segments(&self, area: Aabb, mut visitor: impl FnMut(&RoadbedSegment)) {
        self.visit_cells(area, |_, cell| cell.segments.iter().for_each(&mut visitor));
    }

    fn visit_cells(&self, area: Aabb, mut visitor: impl FnMut(Aabb, &RoadbedCell)) {
        self.earthworks.iter().for_each(|earthworks| earthworks.visit_cells(area, &mut visitor));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terrain::earthworks::ROAD_CLEARANCE_M;

    fn ground_with_road(support: Support, height_m: f64) -> Ground {
        let points = vec![DVec3::new(-200.0, 0.0, height_m - 20.0), DVec3::new(200.0, 0.0, height_m + 20.0)];
        let flat = HeightField::new(&TerrainSettings { height_m: 0.0, ..TerrainSettings::default() });
        Ground::new(flat, &[Corridor { points, half_width_m: 3.5, support }])
    }

    #[test]
    fn the_land_is_cut_and_filled_to_a_level_bed_under_a_sloping_road() {
        let ground = ground_with_road(Support::Ground, 0.0);
        for (x, y) in [(-150.0, 0.0), (-150.0, 6.4), (97.0, -6.4), (3.0, 2.0)] {
            let depth_m = x * 0.1 - ground.height(DVec2::new(x, y), 1.0);
            assert!((depth_m - ROAD_CLEARANCE_M).abs() < 0.02, "{depth_m} at {x}, {y}");
        }
    }

    #[test]
    fn earthworks_rejoin_the_land_at_the_slope_of_earth() {
        let ground = ground_with_road(Support::Ground, 0.0);
        for x in [-100.0, 100.0] {
            let section: Vec<f64> = (0..80).map(|y| ground.height(DVec2::new(x, f64::from(y)), 1.0)).collect();
            assert!(section.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.8));
            assert_eq!(section[79], 0.0);
        }
    }

    #[test]
    fn a_bridge_deck_cuts_the_land_but_never_fills_it() {
        let ground = ground_with_road(Support::Deck, 0.0);
        assert_eq!(ground.height(DVec2::new(100.0, 0.0), 1.0), 0.0);
        assert!(ground.height(DVec2::new(-100.0, 0.0), 1.0) < -10.0);
    }

    #[test]
    fn a_tunnel_leaves_the_land_alone_and_has_room_inside() {
        let ground = ground_with_road(Support::Tunnel, 0.0);
        assert_eq!([-100.0, 100.0].map(|x| ground.height(DVec2::new(x, 0.0), 1.0)), [0.0; 2]);
        let room = ground.tunnel_interior_at(DVec3::new(-100.0, 2.0, -8.0)).unwrap();
        assert!((room.start + 10.0).abs() < 1e-6 && room.end > -6.0);
        assert_eq!(
            [(9.0, -8.0), (2.0, 1.2)].map(|(y, z)| ground.tunnel_interior_at(DVec3::new(-100.0, y, z))),
            [None, None]
        );
    }

    #[test]
    fn standing_height_is_on_the_upper_road_where_a_lower_road_has_cut_its_land_away() {
        let road = |y: f64, z: f64| Corridor {
            points: vec![DVec3::new(-50.0, y, z), DVec3::new(50.0, y, z)],
            half_width_m: 3.5,
            support: Support::Ground,
        };
        let ground = Ground::new(ground_with_road(Support::Deck, 0.0).field, &[road(0.0, 0.0), road(14.0, 12.0)]);
        let upper = DVec2::new(0.0, 14.0);
        assert!(ground.height(upper, 0.0) < 6.0 && (ground.standing_height(upper) - 11.9).abs() < 1e-6);
        assert!(ground.standing_height(DVec2::ZERO) < 0.0);
    }

    #[test]
    fn distance_to_a_road_is_measured_to_the_edge_of_the_carriageway() {
        let ground = ground_with_road(Support::Ground, 5.0);
        assert_eq!(ground.distance_to_road(DVec2::new(10.0, 103.5), 150.0), Some(100.0));
        assert_eq!(ground.distance_to_road(DVec2::new(10.0, 103.5), 50.0), None);
        assert_eq!(ground.distance_to_road(DVec2::ZERO, 1.0), Some(-3.5));
    }
}
