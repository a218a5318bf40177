//! Samples the ground's height on a regular grid, for export as a heightmap.

use glam::DVec2;
use rayon::prelude::*;

use crate::formats::Heightmap;
use crate::geom::Aabb;
use crate::terrain::Ground;

/// Takes `samples` samples along the longer side of `area`, with the first and the last on its edges.
pub(crate) fn sample_heightmap(ground: &Ground, area: Aabb, samples: u32) -> Heightmap {
    let spacing_m = area.size().max_element() / f64::from(samples - 1);
    let [width, height] = (area.size() / spacing_m).round().as_uvec2().to_array().map(|steps| steps + 1);
    let north_west = DVec2::new(area.min.x, area.max.y);
    let at = |index: u32| north_west + DVec2::new((index % width).into(), -f64::from(index / width)) * spacing_m;
    let heights_m =
        (0..width * height).into_par_iter().map(|index| ground.height(at(index), spacing_m) as f32).collect();
    Heightmap { size: [width, height], north_west, spacing_m, heights_m }
}
