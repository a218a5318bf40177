//! What a map says about the land besides its roads, and the sea, land cover and climate that follow from the map.

mod building_index;
mod climate;
mod features;
mod landcover;
mod sea;
#[cfg(test)]
pub(super) mod test_maps;
#[cfg(test)]
mod tests;

pub(crate) use self::building_index::BuildingIndex;
pub(super) use self::climate::RegionalClimate;
pub(crate) use self::features::{
    BuildingRole, BuildingUse, MapFeatures, MappedArea, MappedBuilding, MappedCover, MappedFootway, MappedPolygon,
    Waterway,
};
pub(crate) use self::landcover::landcover;
pub(crate) use self::sea::sea;
