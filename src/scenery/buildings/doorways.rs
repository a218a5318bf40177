//! The doorways of generated and mapped buildings, from which people set out.

use glam::DVec2;
use rayon::prelude::*;

use super::building::{BuildingDescription, ShopFronts};
use crate::geom::{Aabb, Doorway, Segment, ring_edges};
use crate::scenery::mapped::{BuildingIndex, BuildingRole, BuildingUse};

/// The people who are out on foot at the busiest hour, for each floor of a building and for each shop.
const PEOPLE_PER_FLOOR: f32 = 0.18;
const PEOPLE_PER_SHOP: f32 = 3.2;
/// The floors above this add nobody, since a tower's one door would crowd its street.
const MAX_FLOORS: u16 = 12;
/// A generated forecourt is never deeper than this, with its pavement.
const FORECOURT_REACH_M: f64 = 22.0;
/// The ground in front of a mapped wall is not known, so its door serves only a pavement this near.
pub(super) const MAPPED_REACH_M: f64 = 7.0;
const MIN_WALL_M: f64 = 4.0;

/// The door in the middle of a generated building's front wall, if that wall faces a street.
pub(in crate::scenery) fn generated_doorway(building: &BuildingDescription) -> Option<Doorway> {
    let [.., far_right, far_left] = building.forecourt?.corners;
    let (wall, middle) = (Segment::new(far_left.truncate(), far_right.truncate()), far_left.midpoint(far_right));
    let has_shop = building.facade?.shop_fronts != ShopFronts::None;
    Some(Doorway {
        position: middle.truncate(),
        facing: wall.outward(),
        ground_m: Some(middle.z),
        reach_m: FORECOURT_REACH_M,
        step_m: (building.ground_floor_m - building.door_drop_m() - middle.z).max(0.0) as f32,
        people: PEOPLE_PER_FLOOR * f32::from(building.floors.min(MAX_FLOORS)) + PEOPLE_PER_SHOP * f32::from(has_shop),
    })
}

/// The outer walls of a mapped building that are long enough to have a door in the middle.
pub(super) fn walls_with_doors(outer: &[DVec2]) -> impl Iterator<Item = Segment> {
    ring_edges(outer).filter(|wall| wall.length_m() > MIN_WALL_M)
}

/// A door in the middle of every outer wall of a map's buildings that no other building hides.
pub(crate) fn mapped_doorways(built: &BuildingIndex) -> Vec<Doorway> {
    let buildings = built.features.buildings.par_iter().filter(|building| building.role != BuildingRole::Part);
    let doorways = buildings.flat_map_iter(|building| {
        let people = match building.used_as {
            BuildingUse::Commercial => PEOPLE_PER_SHOP,
            BuildingUse::Outbuilding | BuildingUse::Canopy => 0.0,
            BuildingUse::House | BuildingUse::Industrial => 2.0 * PEOPLE_PER_FLOOR,
            _ => PEOPLE_PER_FLOOR * building.levels.unwrap_or(4.0).min(MAX_FLOORS.into()),
        };
        let walls = building.walled_outlines().flat_map(|(_, outline)| walls_with_doors(&outline.outer));
        walls.filter(move |_| people > 0.0).filter_map(move |wall| {
            let (position, facing) = (wall.midpoint(), wall.outward());
            let free_m = free_reach_m(built, position, facing)?;
            Some(Doorway { position, facing, ground_m: None, reach_m: free_m, step_m: 0.0, people })
        })
    });
    doorways.collect()
}

/// Whether something of a radius would stand where people walk to a mapped door.
pub(in crate::scenery) fn is_on_way_to_door(built: &BuildingIndex, place: DVec2, radius_m: f64) -> bool {
    const HALF_WAY_M: f64 = 0.6;
    let outlines = built.outlines_in(Aabb::around(place, MAPPED_REACH_M + radius_m + HALF_WAY_M));
    outlines.flat_map(|outline| walls_with_doors(&outline.outer)).any(|wall| {
        let way = Segment::new(wall.midpoint(), wall.midpoint() + wall.outward() * MAPPED_REACH_M);
        way.distance_m(place) < radius_m + HALF_WAY_M
    })
}

/// How far a path can run out from a door before it meets a building. `None` if the door is hidden.
fn free_reach_m(built: &BuildingIndex, door: DVec2, facing: DVec2) -> Option<f64> {
    const START_M: f64 = 0.2;
    // A path is as wide as its pavement where the two meet, so there must be room beside it too.
    let rays = [-1.0, -0.4, 0.4, 1.0].map(|beside_m| {
        let foot = door + facing.perp() * beside_m;
        Segment::new(foot + facing * START_M, foot + facing * MAPPED_REACH_M)
    });
    let (area, mut free_share) = (rays[0].aabb().union(rays[3].aabb()), 1.0);
    for outline in built.outlines_in(area) {
        if rays.iter().any(|ray| outline.covers(ray.from)) {
            return None;
        }
        for wall in outline.rings().flat_map(|ring| ring_edges(ring)).filter(|wall| wall.aabb().intersects(area)) {
            free_share = rays.iter().filter_map(|ray| Some(ray.intersection(wall)?.0)).fold(free_share, f64::min);
        }
    }
    Some(free_share * (MAPPED_REACH_M - START_M)).filter(|&free_m| free_m > 1.0)
}
