//! Grids of sample points, and the interpolation that the rest of the terrain shares.

mod raster_window;
mod sample_grid;
mod smoothstep;

pub(super) use raster_window::{RasterSpan, RasterWindow, Spline, TILE_CELLS};
pub(crate) use sample_grid::SampleGrid;
pub(super) use smoothstep::{fast_clamp, smoothstep, smoothstep_f32};
