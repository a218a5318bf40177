//! The buildings of a generated town: offices in the centre, then terraces, then detached houses.

mod design;
mod height_cache;
mod lots;
mod plazas;
mod yards;

pub(in crate::scenery) use self::lots::{TownBuilding, place_town_buildings};
pub(in crate::scenery) use self::plazas::Plaza;
