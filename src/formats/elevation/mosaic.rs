//! Joins elevation tiles that share a sampling grid into one raster, so that no seam shows between them.

use glam::{DVec2, IVec2};

use super::limits::{MAX_SAMPLES, too_many_samples};
use super::sheet::{Sheet, converted_box};
use crate::geom::Aabb;
use crate::terrain::HeightRaster;

/// The offset within which two tiles count as sharing a grid. Files round their corners and steps, so equal grids
/// differ slightly.
const ALIGNMENT_TOLERANCE_CELLS: f64 = 0.05;

/// Makes one raster for each sampling grid, cropped to a box. Where tiles overlap, the last tile that has a height
/// wins.
pub(super) fn join(mut tiles: Vec<Sheet>, crop_deg: Aabb) -> Result<Vec<Sheet>, String> {
    let mut sheets = Vec::new();
    while let Some(leader) = tiles.first() {
        let (system, origin, step) = (leader.system.clone(), leader.first, leader.step);
        let crop = converted_box(crop_deg, |degrees| system.project(degrees));
        let in_cells = |point: DVec2| (point - origin) / step;
        let is_aligned = |tile: &mut Sheet| {
            let drift = (tile.step / step - 1.0) * tile.raster.size.as_dvec2();
            let start = in_cells(tile.first);
            tile.system.code() == system.code()
                && (start - start.round()).abs().max(drift.abs()).max_element() < ALIGNMENT_TOLERANCE_CELLS
        };
        let group: Vec<Sheet> = tiles.extract_if(.., is_aligned).collect();
        let (min, max) = (in_cells(crop.min).floor().as_ivec2(), in_cells(crop.max).ceil().as_ivec2());
        // Each item is a tile, its first cell on the shared grid, and the corners of the range of cells that the crop
        // keeps.
        let placed = group.iter().filter_map(|tile| {
            let start = in_cells(tile.first).round().as_ivec2();
            let (from, to) = (start.max(min), (start + tile.raster.size).min(max));
            from.cmplt(to).all().then_some((&tile.raster, start, from, to))
        });
        let Some(first) = placed.clone().map(|(_, _, from, _)| from).reduce(IVec2::min) else { continue };
        let size = placed.clone().map(|(.., to)| to).fold(first, IVec2::max) - first;
        if size.as_dvec2().element_product() > MAX_SAMPLES as f64 {
            return Err(too_many_samples());
        }
        let mut heights_m = vec![f32::NAN; size.element_product() as usize];
        for (tile, start, from, to) in placed {
            for y in from.y..to.y {
                let row = |origin: IVec2, width: i32| {
                    let first = ((y - origin.y) * width + from.x - origin.x) as usize;
                    first..first + (to.x - from.x) as usize
                };
                for (joined, &own) in
                    heights_m[row(first, size.x)].iter_mut().zip(&tile.heights_m[row(start, tile.size.x)])
                {
                    *joined = if own.is_nan() { *joined } else { own };
                }
            }
        }
        let raster = HeightRaster { size, heights_m };
        sheets.push(Sheet { system, first: origin + first.as_dvec2() * step, step, raster });
    }
    Ok(sheets)
}
