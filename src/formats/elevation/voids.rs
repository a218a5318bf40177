//! Finds the samples of a raster that are not measured heights, although the file does not mark them.

use glam::IVec2;

use crate::terrain::HeightRaster;

/// The heights that are taken as real. A value outside this range marks a void, which is a sample with no data.
const PLAUSIBLE_HEIGHTS_M: std::ops::RangeInclusive<f32> = -9000.0..=9000.0;
/// No coast is higher than this along nearly all its length.
const MAX_SHORE_HEIGHT_M: f32 = 10.0;
const MIN_SHORE_SHARE: f64 = 0.02;

pub(super) fn void_implausible_heights(raster: &mut HeightRaster) {
    raster.heights_m.iter_mut().filter(|height| !PLAUSIBLE_HEIGHTS_M.contains(height)).for_each(|it| *it = f32::NAN);
}

/// Voids the collar of zeros that reprojecting without a no-data value leaves in a raster's corners. Unlike the sea, a
/// collar meets the land in a cliff all round.
pub(super) fn void_collar_of_zeros(raster: &mut HeightRaster) {
    let corners = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|corner| raster.get(corner * (raster.size - 1)));
    if !corners.contains(&0.0) {
        return;
    }
    let (mut edges, mut shores) = (0.0, 0.0);
    for cell in HeightRaster::cells(raster.size).filter(|&cell| raster.get(cell) == 0.0) {
        let beside_m = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|step| raster.get(cell + step).abs());
        for height_m in beside_m.into_iter().filter(|&height_m| height_m > 0.0) {
            (edges, shores) = (edges + 1.0, shores + f64::from(height_m < MAX_SHORE_HEIGHT_M));
        }
    }
    if shores < MIN_SHORE_SHARE * edges {
        raster.heights_m.iter_mut().filter(|height| **height == 0.0).for_each(|height| *height = f32::NAN);
    }
}
