//! Chooses a scene's first view, which looks down a road to a junction with as much traffic in sight as possible.

use glam::{DVec2, DVec3, IVec2};
use rustc_hash::FxHashMap;

use super::CameraPlacement;
use crate::geom::Support;
use crate::roads::network::{JunctionKind, Link};
use crate::scenery::mapped::MapFeatures;
use crate::traffic::VehicleView;
use crate::world::World;

struct Framing {
    /// The camera's height above the road.
    height_m: f64,
    pitch_deg: f64,
    /// The camera's distance from the junction that it looks at.
    stand_back_m: f64,
    /// How far to either side of the road vehicles can be seen.
    sight_width_m: f64,
}

/// In a generated town the camera is just above the roofs, and near enough to see the vehicles' blinkers.
const TOWN_FRAMING: Framing = Framing { height_m: 17.0, pitch_deg: -10.0, stand_back_m: 44.0, sight_width_m: 22.0 };
/// Over a map the camera is higher, because real streets are narrower and their houses are taller.
const MAP_FRAMING: Framing = Framing { height_m: 30.0, pitch_deg: -20.0, stand_back_m: 58.0, sight_width_m: 30.0 };
/// Where there are no buildings, the camera is high enough to show how the roads join.
const OPEN_LAND_FRAMING: Framing =
    Framing { height_m: 28.0, pitch_deg: -15.0, stand_back_m: 55.0, sight_width_m: 150.0 };

/// An endless world opens within this distance of its origin, where there is a city.
const ORIGIN_CITY_RADIUS_M: f64 = 600.0;
/// The limits on the links and the vehicles that are considered, which bound the work on a large map.
const MAX_LINKS: usize = 1500;
const MAX_VEHICLES: usize = 3000;
/// The tangent of half the field of view, across and down.
const TAN_HALF_FOV: DVec2 = DVec2::new(0.85, 0.6);
/// A view's score is counted in moving vehicles at the junction, and a standing vehicle scores this much. Lanes and
/// signals score too, because wide roads and signalled junctions stay busy after the first frame.
const STANDING_VEHICLE_SCORE: f64 = 0.7;
const LANE_SCORE: f64 = 1.0;
const SIGNALS_SCORE: f64 = 3.0;
/// The score for having the sun behind the camera, which lights the walls in view.
const SUNLIT_SCORE: f64 = 3.0;
/// The direction of an afternoon sun. It is used whatever the hour, so that a scene always opens on the same view.
const SUNWARD: DVec2 = DVec2::new(-6.0 / 15.0, -9.4 / 15.0);
/// The score for facing the centre of the network from at least `OUTSKIRTS_M` away.
const FACING_CENTRE_SCORE: f64 = 9.0;
const OUTSKIRTS_M: f64 = 300.0;
/// The score for a junction with `BUILT_UP_BUILDING_COUNT` of a map's buildings in the nine cells round it. It favours
/// the town over a bypass, which is busy but could be anywhere.
const BUILT_UP_SCORE: f64 = 8.0;
const BUILT_UP_BUILDING_COUNT: u32 = 40;
const DENSITY_CELL_M: f64 = 70.0;

/// A view is busy enough to open on once the vehicles in it score this much.
const BUSY_VIEW_SCORE: f64 = 8.0;
const SOME_TRAFFIC_SCORE: f64 = 6.0;
const SEARCH_INTERVAL_S: f64 = 3.0;
/// The limits on the searches and on the simulation between them, which bound the wait for a busy view.
const MAX_SEARCHES: u32 = 40;
const MAX_VEHICLE_UPDATES: u32 = 1_000_000;

/// Chooses the first view. With `may_wait`, the traffic is simulated until the best view is busy.
pub(super) fn opening_view(world: &mut World, may_wait: bool) -> CameraPlacement {
    let ticks = (SEARCH_INTERVAL_S / world.traffic().step_s()) as u32;
    let affordable = MAX_VEHICLE_UPDATES / ticks / world.scene().traffic.vehicles.max(1);
    let blocks = BuildingCountGrid::of(&world.scene().features);
    let mut best = best_view(world, &blocks);
    for _ in 0..if may_wait { affordable.min(MAX_SEARCHES) } else { 0 } {
        if best.1 >= BUSY_VIEW_SCORE {
            break;
        }
        (0..ticks).for_each(|_| world.simulation_mut().step());
        best = best_view(world, &blocks);
    }
    best.0
}

/// Returns the view with the highest score, and the score of the vehicles in that view.
fn best_view(world: &World, blocks: &BuildingCountGrid) -> (CameraPlacement, f64) {
    let network = world.network();
    let is_generated = world.scene().town.is_some() || world.scene().is_endless();
    let is_built_up = is_generated || !blocks.0.is_empty();
    let framing = match (is_generated, is_built_up) {
        (true, _) => TOWN_FRAMING,
        (false, true) => MAP_FRAMING,
        (false, false) => OPEN_LAND_FRAMING,
    };
    let is_near = |place: DVec3| !world.scene().is_endless() || place.truncate().length() < ORIGIN_CITY_RADIUS_M;
    let vehicles: Vec<VehicleView> =
        world.traffic().vehicles().filter(|vehicle| is_near(vehicle.pose.centre)).take(MAX_VEHICLES).collect();
    let is_open = |link: &&Link| !link.roundabout && !link.support.contains(&Support::Tunnel);
    let mut links: Vec<&Link> =
        network.links.iter().filter(is_open).filter(|link| is_near(link.centre.first())).collect();
    let middle = links.iter().map(|link| link.centre.first().truncate()).sum::<DVec2>() / links.len().max(1) as f64;
    links.sort_by_cached_key(|link| link.centre.first().truncate().distance(middle) as u64);

    let candidates = links.iter().take(MAX_LINKS).flat_map(|link| {
        let length_m = link.centre.length_m();
        let back_m = length_m.min(framing.stand_back_m);
        [(back_m, 0.0, link.junctions[0]), (length_m - back_m, length_m, link.junctions[1])].map(
            |(from_m, to_m, junction)| {
                let (from, to) = (link.centre.point_at(from_m), link.centre.point_at(to_m));
                let ahead = (to - from).truncate().normalize_or(DVec2::X);
                // The eye stays over the road, clear of buildings, unless there are none.
                let short_m = if is_built_up { 0.0 } else { framing.stand_back_m - back_m };
                let eye = from.truncate() - ahead * short_m;
                let traffic: f64 = vehicles.iter().map(|vehicle| framing.vehicle_score(vehicle, eye, ahead)).sum();
                let setting = LANE_SCORE * f64::from(link.lanes_forward + link.lanes_backward)
                    + SIGNALS_SCORE * f64::from(network.junctions[junction].kind == JunctionKind::Signals)
                    + BUILT_UP_SCORE * blocks.built_up_share(to.truncate())
                    - SUNLIT_SCORE * ahead.dot(SUNWARD)
                    + FACING_CENTRE_SCORE * ahead.dot((middle - eye).clamp_length_max(OUTSKIRTS_M)) / OUTSKIRTS_M;
                // A good location counts for little if there is no traffic in view.
                let worth = traffic + setting * (traffic / SOME_TRAFFIC_SCORE).clamp(0.05, 1.0);
                (worth, traffic, eye.extend(from.z), ahead)
            },
        )
    });
    let (_, traffic, foot, ahead) = candidates.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
    let placement = CameraPlacement {
        position: foot.truncate(),
        height_m: framing.height_m + (foot.z - world.ground().standing_height(foot.truncate())).max(0.0),
        yaw_deg: ahead.to_angle().to_degrees(),
        pitch_deg: framing.pitch_deg,
    };
    (placement, traffic)
}

/// The number of a map's buildings in each cell of a square grid.
struct BuildingCountGrid(FxHashMap<IVec2, u32>);

impl BuildingCountGrid {
    fn of(features: &MapFeatures) -> Self {
        let mut counts = FxHashMap::default();
        for corner in features.buildings.iter().filter_map(|building| building.outlines.first()?.outer.first()) {
            *counts.entry((corner / DENSITY_CELL_M).floor().as_ivec2()).or_default() += 1;
        }
        Self(counts)
    }

    fn built_up_share(&self, place: DVec2) -> f64 {
        let middle = (place / DENSITY_CELL_M).floor().as_ivec2();
        let round = (0..9).filter_map(|index| self.0.get(&(middle + IVec2::new(index % 3 - 1, index / 3 - 1))));
        f64::from(round.sum::<u32>().min(BUILT_UP_BUILDING_COUNT)) / f64::from(BUILT_UP_BUILDING_COUNT)
    }
}

impl Framing {
    /// The score that a vehicle adds to a view. It is zero out of sight, and falls with distance beyond the junction.
    fn vehicle_score(&self, vehicle: &VehicleView, eye: DVec2, ahead: DVec2) -> f64 {
        const MOVING_M_S: f32 = 2.0;
        let offset = vehicle.pose.centre.truncate() - eye;
        let (depth_m, aside_m) = (ahead.dot(offset), ahead.perp_dot(offset).abs());
        if depth_m * TAN_HALF_FOV.y < self.height_m || aside_m > self.sight_width_m.min(depth_m * TAN_HALF_FOV.x) {
            return 0.0;
        }
        let nearness = (1.7 * self.stand_back_m / depth_m).min(1.0).powi(2);
        nearness * if vehicle.speed_m_s > MOVING_M_S { 1.0 } else { STANDING_VEHICLE_SCORE }
    }
}
