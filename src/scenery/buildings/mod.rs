//! Buildings. A generated town and a map each describe their buildings as [`building::BuildingDescription`] values, and one
//! mesher turns those descriptions into triangles.

mod building;
mod doorways;
mod footprint;
mod forecourt;
mod from_map;
mod mesher;
mod town;

pub(super) use self::building::BuildingDescription;
pub(crate) use self::doorways::mapped_doorways;
pub(super) use self::doorways::{generated_doorway, is_on_way_to_door};
pub(super) use self::footprint::{BuildingFootprint, FootprintIndex};
pub(super) use self::forecourt::SPACE_WIDTH_M;
pub(super) use self::from_map::MapBuildings;
pub(super) use self::mesher::{StreetFurnitureSet, mesh_building, mesh_furniture, mesh_plaza};
pub(super) use self::town::{Plaza, TownBuilding, place_town_buildings};
