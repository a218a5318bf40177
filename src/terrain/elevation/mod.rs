//! Real elevation data under a map, and the masks that blend a map's ground into the generated land.

mod blend_mask;
mod dem;
mod height_raster;

pub(super) use blend_mask::{BlendMask, FALLOFF_AROUND_ROADS};
pub(crate) use dem::{Dem, GeoRaster};
pub(crate) use height_raster::HeightRaster;
