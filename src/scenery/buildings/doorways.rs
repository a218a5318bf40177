//! The doorways of generated and mapped buildings, from which people set out.

use rayon::prelude::*;

use super::building::{BuildingDescription, ShopFronts};
use crate::geom::{Doorway, Segment, ring_edges};
use crate::scenery::mapped::{BuildingRole, BuildingUse, MapFeatures, MappedBuilding, MappedPolygon};
use crate::terrain::PolygonSet;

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
        facing: -wall.direction().perp(),
        ground_m: Some(middle.z),
        reach_m: FORECOURT_REACH_M,
        people: PEOPLE_PER_FLOOR * f32::from(building.floors.min(MAX_FLOORS)) + PEOPLE_PER_SHOP * f32::from(has_shop),
    })
}

/// The outer walls of a mapped building that are long enough to have a door in the middle.
pub(super) fn walls_with_doors(outline: &MappedPolygon) -> impl Iterator<Item = Segment> {
    ring_edges(&outline.outer).filter(|wall| wall.length_m() > MIN_WALL_M)
}

/// A door in the middle of every outer wall of a map's buildings that no other building hides.
pub(crate) fn mapped_doorways(features: &MapFeatures) -> Vec<Doorway> {
    fn outlines(building: &MappedBuilding) -> impl Iterator<Item = &MappedPolygon> {
        building.outlines.iter().filter(|outline| outline.outer.len() > 2 && building.used_as != BuildingUse::Canopy)
    }
    let mut built = PolygonSet::default();
    features.buildings.iter().flat_map(outlines).flat_map(MappedPolygon::rings).for_each(|ring| built.add_ring(ring));
    let built = &built;
    let buildings = features.buildings.par_iter().filter(|building| building.role != BuildingRole::Part);
    let doorways = buildings.flat_map_iter(|building| {
        let people = match building.used_as {
            BuildingUse::Commercial => PEOPLE_PER_SHOP,
            BuildingUse::Outbuilding | BuildingUse::Canopy => 0.0,
            BuildingUse::House | BuildingUse::Industrial => 2.0 * PEOPLE_PER_FLOOR,
            _ => PEOPLE_PER_FLOOR * building.levels.unwrap_or(4.0).min(MAX_FLOORS.into()),
        };
        let walls = outlines(building).flat_map(walls_with_doors);
        walls.filter(move |_| people > 0.0).filter_map(move |wall| {
            let (position, facing) = (wall.midpoint(), -wall.direction().perp());
            // A path is as wide as its pavement where the two meet, so there must be room beside it too.
            let is_free = |out_m: f64| {
                [-1.0, 1.0].iter().all(|side| !built.contains(position + facing * out_m + facing.perp() * *side))
            };
            let free_m = (1..=MAPPED_REACH_M as u32).map(f64::from).take_while(|&out_m| is_free(out_m)).last()?;
            Some(Doorway { position, facing, ground_m: None, reach_m: free_m, people })
        })
    });
    doorways.collect()
}
