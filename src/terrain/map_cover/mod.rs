//! What a map says about the land: its sea, lakes and streams, and its woods, parks and paving.

mod landcover;
mod mapped_water;
mod polygon_set;

pub(crate) use landcover::Landcover;
pub(crate) use mapped_water::MappedWater;
pub(crate) use polygon_set::PolygonSet;
