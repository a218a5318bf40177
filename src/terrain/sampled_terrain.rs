//! The land's heights and water, sampled once over a square for callers that plan roads on it or draw a map of it.

use glam::{DVec2, I64Vec2, Vec2};

use super::ground::Ground;
use super::height_field::{HeightField, TerrainPlanes};
use super::sampling::SampleGrid;
use crate::geom::bilinear;

/// A square of sampled heights and water. Two squares with the same spacing agree to the bit where they overlap.
pub(crate) struct SampledTerrain {
    first: I64Vec2,
    side: usize,
    spacing_m: f64,
    heights_m: Vec<f32>,
    /// The water depth at each sample, which is negative on dry land.
    depths_m: Vec<f32>,
    narrow_rivers_m: Vec<[f32; 2]>,
}

impl SampledTerrain {
    /// Samples the natural land, without earthworks, to `reach_m` on each side of `centre`. `spacing_m` must be a power
    /// of two.
    pub(crate) fn from_height_field(field: &HeightField, centre: DVec2, reach_m: f64, spacing_m: f64) -> Self {
        Self::sample(centre, reach_m, spacing_m, |grid| field.planes(grid))
    }

    pub(crate) fn from_ground(ground: &Ground, centre: DVec2, reach_m: f64, spacing_m: f64) -> Self {
        Self::sample(centre, reach_m, spacing_m, |grid| ground.planes(grid))
    }

    fn sample(centre: DVec2, reach_m: f64, spacing_m: f64, land: impl FnOnce(&SampleGrid) -> TerrainPlanes) -> Self {
        let (first, side) = (((centre - reach_m) / spacing_m).floor(), (2.0 * reach_m / spacing_m).ceil() as usize + 2);
        let TerrainPlanes { heights_m, water, .. } = land(&SampleGrid { first: first * spacing_m, spacing_m, side });
        let heights_m = heights_m.into_iter().map(|height_m| height_m as f32).collect();
        Self {
            first: first.as_i64vec2(),
            side,
            spacing_m,
            heights_m,
            depths_m: water.depths_m,
            narrow_rivers_m: water.narrow_rivers_m,
        }
    }

    /// The indices of the four samples around a point, and the point's position between them. A point outside the
    /// square is moved to the nearest edge.
    #[inline]
    fn surrounding_samples(&self, point: DVec2) -> ([usize; 4], Vec2) {
        let at = (point * self.spacing_m.recip() - self.first.as_dvec2())
            .clamp(DVec2::ZERO, DVec2::splat(self.side as f64 - 1.001));
        let whole = at.as_uvec2();
        let first = whole.y as usize * self.side + whole.x as usize;
        ([first, first + 1, first + self.side, first + self.side + 1], (at - whole.as_dvec2()).as_vec2())
    }

    /// The height of the land at a point, or of the water's surface where there is water.
    #[inline]
    pub(crate) fn height_m(&self, point: DVec2) -> f64 {
        let (corners, part) = self.surrounding_samples(point);
        bilinear(corners.map(|at| self.heights_m[at]), part).into()
    }

    /// The rise per metre east and per metre north, measured over `over_m` on each side of the point.
    pub(crate) fn gradient(&self, point: DVec2, over_m: f64) -> DVec2 {
        let rise = |step: DVec2| (self.height_m(point + step) - self.height_m(point - step)) / (2.0 * over_m);
        DVec2::new(rise(DVec2::X * over_m), rise(DVec2::Y * over_m))
    }

    /// The depth of the sea, a lake, or a river wider than the sample spacing. The depth is negative on dry land.
    #[inline]
    pub(crate) fn depth_m(&self, point: DVec2) -> f64 {
        let (corners, part) = self.surrounding_samples(point);
        bilinear(corners.map(|at| self.depths_m[at]), part).into()
    }

    /// Whether a point is in water or within about `margin_m` of water. The margin is reliable up to about the sample
    /// spacing.
    #[inline]
    pub(crate) fn is_wet(&self, point: DVec2, margin_m: f64) -> bool {
        /// Land with full detail may lie this much lower than the samples.
        const FINE_DETAIL_M: f64 = 0.3;
        /// The typical slope of a shore, which turns the margin into a height.
        const SHORE_SLOPE: f64 = 0.11;
        let (corners, part) = self.surrounding_samples(point);
        if f64::from(bilinear(corners.map(|at| self.depths_m[at]), part)) > -FINE_DETAIL_M - SHORE_SLOPE * margin_m {
            return true;
        } else if self.narrow_rivers_m.is_empty() || corners.iter().any(|&at| self.narrow_rivers_m[at][1] == 0.0) {
            return false;
        }
        let [aside_m, half_width_m] =
            [0, 1].map(|which| f64::from(bilinear(corners.map(|at| self.narrow_rivers_m[at][which]), part)));
        // A river that has dried up keeps a tiny width, and does not count as water.
        if half_width_m <= 0.1 || aside_m.abs() >= half_width_m + margin_m {
            return false;
        }
        // The offset from a river also changes sign above a spring and between two rivers. In those places, some corner
        // sample is too far from any river.
        let is_near = |(at, corner): (usize, Vec2)| {
            let [aside_m, half_width_m] = self.narrow_rivers_m[at].map(f64::from);
            aside_m.abs() - self.spacing_m * f64::from(part.distance(corner)) < half_width_m + margin_m
        };
        corners.into_iter().zip([Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE]).all(is_near)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terrain::settings::TerrainSettings;

    #[test]
    fn coarse_samples_find_all_of_a_brook_and_nothing_above_its_spring() {
        let (field, spring) = (HeightField::new(&TerrainSettings::default()), DVec2::new(10640.0, 25732.0));
        let fine = SampledTerrain::from_height_field(&field, spring, 64.0, 0.5);
        let points = (0..96 * 96).map(|at| spring + DVec2::new(f64::from(at % 96), f64::from(at / 96)) - 48.0);
        let brook: Vec<DVec2> = points.clone().filter(|&at| fine.depth_m(at) > 0.0).collect();
        assert!(brook.len() > 100 && brook.iter().all(|at| at.x < spring.x + 10.0), "no spring here");
        for spacing_m in [8.0, 16.0] {
            let coarse = SampledTerrain::from_height_field(&field, spring, 64.0, spacing_m);
            assert!(brook.iter().all(|&at| coarse.is_wet(at, 3.0)));
            for at in points.clone().filter(|&at| at.x > spring.x && coarse.is_wet(at, 0.0)) {
                assert!(brook.iter().any(|wet| wet.distance(at) < spacing_m / 2.0), "{at} at {spacing_m} m");
            }
        }
    }
}
