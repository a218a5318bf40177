//! Places a generated town's buildings on lots along its streets, clear of roads, water, steep ground and each other.

use fastrand::Rng;
use glam::DVec2;

use super::design::{
    BUILDING_LINE_M, BuildingLot, TownBuildingStyle, choose_kind, choose_lot, choose_style, church_styles,
};
use super::height_cache::TownHeightCache;
use super::plazas::{Plaza, pave_round, pave_sides};
use super::yards::fit_yard;
use crate::geom::Segment;
use crate::scenery::buildings::building::{BuildingDescription, Glazing, STOREY_M};
use crate::scenery::buildings::footprint::{BuildingFootprint, FootprintIndex};
use crate::scenery::buildings::forecourt::{FORECOURT_TO_KERB_M, Forecourt, ForecourtParking};
use crate::scenery::{Park, TownArea, TownStreet};
use crate::terrain::Ground;

/// A side wall faces a street that lies within twice this distance of it.
const CORNER_REACH_M: f64 = 7.0;
/// The distance from the kerb to the buildings on back lots, which stand inside a block.
const BACK_LOT_SETBACK_M: f64 = 27.0;
/// How far to move along the street before trying again when no building fits.
const SEARCH_STEP_M: f64 = 2.0;
/// The greatest difference in the ground's height across a building.
const MAX_GROUND_RANGE_M: f64 = 3.2;
/// A front garden reaches this far beyond each side of its house, which is nearly half way to the next house.
const SIDE_GARDEN_M: f64 = 2.9;

/// A generated building, with the footprint by which it was placed.
pub(in crate::scenery) struct TownBuilding {
    pub footprint: BuildingFootprint,
    pub building: BuildingDescription,
    pub plazas: Vec<Plaza>,
}

/// Builds up one town, and adds the footprints of its buildings to `occupied`.
pub(in crate::scenery) fn place_town_buildings(
    ground: &Ground,
    streets: &[TownStreet],
    town: TownArea,
    occupied: &mut FootprintIndex,
    rng: &mut Rng,
) -> Vec<TownBuilding> {
    let mut placer =
        LotPlacer { ground, heights: TownHeightCache::new(ground), town, occupied, rng, buildings: Vec::new() };
    let streets: Vec<&TownStreet> =
        streets.iter().filter(|street| street.centre.nearest(town.centre).1 < town.radius_m).collect();
    if let Some(park) = town.parks.first() {
        placer.build_church(park, &streets);
    }
    // Main streets are built up first, so their buildings get the corner lots.
    let (main, minor): (Vec<&TownStreet>, Vec<&TownStreet>) = streets.into_iter().partition(|street| street.is_main);
    for is_back_lot in [false, true] {
        for street in main.iter().chain(&minor) {
            placer.build_along(street, 1.0, is_back_lot);
            placer.build_along(street, -1.0, is_back_lot);
        }
    }
    let LotPlacer { mut buildings, occupied, heights, .. } = placer;
    let mut yards = FootprintIndex::default();
    for TownBuilding { footprint, building, .. } in &mut buildings {
        let hidden = |wall: Segment| {
            [0.25, 0.5, 0.75].map(|share| occupied.floors_at(wall.from.lerp(wall.to, share) + wall.outward() * 0.5))
        };
        building.hidden_floors = footprint.walls().map(|wall| hidden(wall).into_iter().min().unwrap_or(0)).collect();
        let faces_street = |&(number, wall): &(usize, Segment)| {
            let is_open = number % 2 == 1 && building.hidden_floors[number] == 0;
            is_open
                && ground.distance_to_road(wall.midpoint() + wall.outward() * CORNER_REACH_M, CORNER_REACH_M).is_some()
        };
        building.corner_wall =
            footprint.walls().enumerate().filter(|_| is_in_a_row(building)).find(faces_street).map(|it| it.0);
        if let Some(forecourt) = &mut building.forecourt {
            let [left, right, back_right, _] = footprint.corners;
            let next_door = right.midpoint(back_right) + (right - left).normalize() * (2.0 * SIDE_GARDEN_M + 1.0);
            forecourt.has_neighbour_on_right = occupied.floors_at(next_door) > 0;
        }
        let glazing = building.facade.map(|facade| facade.glazing);
        if building.forecourt.is_some() && (glazing == Some(Glazing::Windows) || is_in_a_row(building)) {
            building.yard = fit_yard((ground, &heights), footprint, (occupied, &mut yards));
        }
    }
    for forecourt in
        buildings.iter().filter(|placed| !is_in_a_row(&placed.building)).filter_map(|it| it.building.forecourt)
    {
        yards.insert(BuildingFootprint { corners: forecourt.garden_ring() }, 0);
    }
    for TownBuilding { footprint, building, plazas } in &mut buildings {
        if is_in_a_row(building) {
            *plazas = pave_sides(ground, footprint, (occupied, &yards));
        } else if building.forecourt.is_none()
            && building.facade.is_some_and(|it| !matches!(it.glazing, Glazing::Windows | Glazing::Lancets))
        {
            plazas.push(pave_round(ground, footprint, (occupied, &yards)));
        }
    }
    buildings
}

/// Whether a building stands at the back of the pavement, with neither a garden nor a car park before it.
fn is_in_a_row(building: &BuildingDescription) -> bool {
    building.forecourt.is_some_and(|it| !it.is_garden && it.parking == ForecourtParking::None)
}

struct LotPlacer<'a> {
    ground: &'a Ground,
    heights: TownHeightCache<'a>,
    town: TownArea<'a>,
    occupied: &'a mut FootprintIndex,
    rng: &'a mut Rng,
    buildings: Vec<TownBuilding>,
}

impl LotPlacer<'_> {
    /// Builds along one side of a street, or on the back lots behind that side's buildings.
    fn build_along(&mut self, street: &TownStreet, side: f64, is_back_lot: bool) {
        let mut along_m = 0.0;
        while along_m < street.length_m() {
            let radial = street.point_behind_kerb(along_m, side, 10.0).distance(self.town.centre) / self.town.radius_m;
            let remoteness = self.town.centre_remoteness + (1.0 - self.town.centre_remoteness) * radial;
            let Some(kind) = choose_kind(remoteness, street.is_main, is_back_lot, self.rng).filter(|_| radial < 1.0)
            else {
                along_m += 30.0;
                continue;
            };
            let mut lot = choose_lot(kind, self.rng);
            if is_back_lot {
                (lot.setback_m, lot.margin_m) = (BACK_LOT_SETBACK_M, lot.margin_m.max(6.0));
            }
            // A narrower front may fit where the full width does not, and closes the row up to the corner.
            let full_m = lot.width_m;
            let narrowest = if lot.margin_m == 0.0 { 0.55 } else { 1.0 };
            let found = [1.0, 0.85, 0.7, 0.55].into_iter().filter(|&share| share >= narrowest).find_map(|share| {
                lot.width_m = full_m * share;
                self.fit_lot(&lot, street, along_m, side)
            });
            along_m += match found {
                Some(footprint) => {
                    let style = choose_style(kind, remoteness, street.is_main && !is_back_lot, self.rng);
                    self.build(footprint, style, (!is_back_lot).then_some(lot.setback_m));
                    lot.width_m + lot.margin_m
                }
                None => SEARCH_STEP_M,
            };
        }
    }

    /// The footprint of a building on a lot that starts `along_m` down the street, if that ground is free.
    fn fit_lot(&self, lot: &BuildingLot, street: &TownStreet, along_m: f64, side: f64) -> Option<BuildingFootprint> {
        let ends = if side > 0.0 { [along_m, along_m + lot.width_m] } else { [along_m + lot.width_m, along_m] };
        let [left, right] = ends.map(|along_m| street.point_behind_kerb(along_m, side, lot.setback_m));
        let (footprint, with_margin) = if lot.margin_m == 0.0 {
            let [back_left, back_right] =
                ends.map(|along_m| street.point_behind_kerb(along_m, side, lot.setback_m + lot.depth_m));
            // A lot is rejected on a tight bend, where it would be a wedge.
            let taper = (back_right - back_left).dot(right - left) / left.distance_squared(right);
            let footprint = (0.7..1.4)
                .contains(&taper)
                .then_some(BuildingFootprint { corners: [left, right, back_right, back_left] })?;
            (footprint, footprint)
        } else {
            let facing = -(right - left).try_normalize()?.perp();
            let centre = left.midpoint(right) - facing * lot.depth_m / 2.0;
            let grown =
                |by_m: f64| BuildingFootprint::rectangle(centre, facing, lot.width_m + by_m, lot.depth_m + by_m);
            (grown(0.0), grown(lot.margin_m))
        };
        let in_park = self.town.parks.iter().any(|park| park.centre.distance(footprint.centre()) < park.radius_m);
        let kerb_clearance_m = if lot.margin_m == 0.0 { BUILDING_LINE_M - 0.6 } else { BUILDING_LINE_M + 2.0 };
        (!in_park && self.occupied.is_free(&with_margin) && self.is_buildable(&footprint, kerb_clearance_m))
            .then_some(footprint)
    }

    fn is_buildable(&self, footprint: &BuildingFootprint, kerb_clearance_m: f64) -> bool {
        footprint.perimeter_points(4.0).all(|point| self.ground.distance_to_road(point, kerb_clearance_m).is_none())
            && !footprint
                .perimeter_points(4.0)
                .chain([footprint.centre()])
                .any(|point| self.heights.is_waterside(point))
            && {
                let (lowest_m, highest_m) = self.ground_range_m(footprint);
                highest_m - lowest_m < MAX_GROUND_RANGE_M
            }
    }

    /// The lowest and the highest ground round a footprint.
    fn ground_range_m(&self, footprint: &BuildingFootprint) -> (f64, f64) {
        let heights = footprint.perimeter_points(8.0).map(|point| self.heights.height_m(point));
        heights.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), height| (low.min(height), high.max(height)))
    }

    /// Puts a building on a footprint. With `to_kerb_m`, a forecourt runs from its front wall to the pavement.
    fn build(&mut self, footprint: BuildingFootprint, style: TownBuildingStyle, to_kerb_m: Option<f64>) {
        const FOUNDATION_M: f64 = 0.6;
        const DOORSTEP_M: f64 = 0.2;
        let (lowest_m, highest_m) = self.ground_range_m(&footprint);
        let ground_floor_m = highest_m + DOORSTEP_M;
        self.occupied.insert(footprint, style.floors);
        let building = BuildingDescription {
            plan: vec![footprint.corners.into()],
            base_m: lowest_m - FOUNDATION_M,
            ground_floor_m,
            eaves_m: ground_floor_m + f64::from(STOREY_M) * f64::from(style.floors),
            floors: style.floors,
            hidden_floors: Vec::new(),
            corner_wall: None,
            facade: Some(style.facade),
            roof: style.roof,
            forecourt: to_kerb_m.map(|to_kerb_m| self.forecourt(&footprint, to_kerb_m, &style)),
            yard: None,
            boundary: None,
            doors: Vec::new(),
            seed: self.rng.u64(..),
        };
        self.buildings.push(TownBuilding { footprint, building, plazas: Vec::new() });
    }

    fn forecourt(&self, footprint: &BuildingFootprint, to_kerb_m: f64, style: &TownBuildingStyle) -> Forecourt {
        /// The land lies a little under the road, so this brings the paving almost up to the pavement.
        const PAVING_THICKNESS_M: f64 = 0.2;

        let [left, right, back_right, back_left] = footprint.corners;
        let out =
            |front: DVec2, back: DVec2| front + (front - back).normalize_or_zero() * (to_kerb_m - FORECOURT_TO_KERB_M);
        let plan = [out(left, back_left), out(right, back_right), right, left];
        Forecourt {
            corners: plan.map(|at| at.extend(self.heights.height_m(at) + PAVING_THICKNESS_M)),
            is_garden: style.has_garden,
            side_gardens_m: [SIDE_GARDEN_M; 2],
            has_neighbour_on_right: false,
            parking: style.parking,
        }
    }

    /// Builds a church in a park, facing the nearest street.
    fn build_church(&mut self, park: &Park, streets: &[&TownStreet]) {
        let middles = streets.iter().map(|street| street.centre.point_at(street.length_m() / 2.0).truncate());
        let nearest = middles.min_by(|a, b| a.distance(park.centre).total_cmp(&b.distance(park.centre)));
        let facing = nearest.map_or(DVec2::X, |street| (street - park.centre).normalize_or(DVec2::X));
        let nave = BuildingFootprint::rectangle(park.centre, facing.perp(), 32.0, 14.0);
        let tower = BuildingFootprint::rectangle(park.centre + facing * 20.0, facing, 8.0, 8.0);
        if self.is_buildable(&nave, BUILDING_LINE_M) && self.is_buildable(&tower, BUILDING_LINE_M) {
            for (footprint, style) in [nave, tower].into_iter().zip(church_styles()) {
                self.build(footprint, style, None);
            }
        }
    }
}
