//! The natural land: the kernel's noise, shaped by the relief layer, and under a map either surveyed or level.

use std::cell::LazyCell;
use std::ops::Range;
use std::sync::Arc;

use glam::DVec2;
use smallvec::SmallVec;

use super::grid::Grid;
use super::kernel::{BATCH, Kernel};
use super::levelling::{Levelling, ROUND_ROADS};
use super::relief::{Relief, Shaping};
use super::{Survey, TerrainSettings};

/// A grid is sampled in blocks of this many points a side, aligned with the world and each with its own origin. So a
/// point gets the same bits in every grid of its spacing, and neighbouring chunks agree exactly.
const BLOCK: i64 = 64;

/// Heights before any earthworks. Cheap to clone.
#[derive(Clone, Debug)]
pub(crate) struct HeightField {
    settings: TerrainSettings,
    kernel: Kernel,
    relief: Option<Relief>,
    levelling: Option<Arc<Levelling>>,
    survey: Option<Arc<Survey>>,
}

impl HeightField {
    /// The settings must be valid.
    pub(crate) fn new(settings: &TerrainSettings) -> Self {
        Self {
            settings: settings.clone(),
            kernel: Kernel::new(settings),
            relief: settings.relief.then(|| Relief::new(settings.seed)),
            levelling: None,
            survey: None,
        }
    }

    /// The same land, but level at height zero round the points. These should lie along every road, no more than
    /// 300 m apart.
    #[must_use]
    pub(crate) fn levelled_round(self, points: impl IntoIterator<Item = DVec2>) -> Self {
        let points: Vec<DVec2> = points.into_iter().filter(|point| point.is_finite()).collect();
        Self { levelling: Levelling::round(&points, ROUND_ROADS).map(Arc::new), ..self }
    }

    /// The same land, but with real heights where a survey has them.
    #[must_use]
    pub(crate) fn surveyed(self, survey: Option<Arc<Survey>>) -> Self {
        Self { survey, ..self }
    }

    pub(crate) fn is_surveyed(&self) -> bool {
        self.survey.is_some()
    }

    pub(super) fn has_surveyed_sea(&self) -> bool {
        self.survey.as_ref().is_some_and(|survey| survey.has_sea)
    }

    /// Whether a point is well away from those that it was levelled round.
    pub(super) fn is_remote(&self, point: DVec2) -> bool {
        self.levelling.as_ref().is_none_or(|area| area.kept_at(point) > 0.0)
    }

    pub(crate) fn snow_line_m(&self) -> f64 {
        self.survey.as_ref().map_or(self.settings.snow_line_m(), |survey| survey.snow_line_m())
    }

    pub(crate) fn settings(&self) -> &TerrainSettings {
        &self.settings
    }

    /// Detail too fine for samples `spacing_m` apart is left out: zero gives all of it.
    pub(crate) fn height(&self, point: DVec2, spacing_m: f64) -> f64 {
        self.placed(point, spacing_m, || {
            let mut noise = [0.0; BATCH];
            self.kernel.sample(point, spacing_m, &[0.0; BATCH], &[0.0; BATCH], &mut noise);
            self.shaped(point, noise[0].into())
        })
    }

    /// The height with all its detail, by the `noise` crate alone: what benchmarks compare with.
    pub(crate) fn height_plainly(&self, point: DVec2) -> f64 {
        self.placed(point, 0.0, || self.shaped(point, self.kernel.sample_plainly(point)))
    }

    /// The grid's points must be whole multiples of its spacing.
    pub(super) fn heights(&self, grid: &Grid) -> Vec<f64> {
        if self.survey.is_none() && self.levelling.is_none() {
            let shaped = self.sample(grid, self.relief.as_ref());
            return shaped.into_iter().map(|shaped| self.settings.height_m * f64::from(shaped)).collect();
        }
        // Under a map it is seldom needed.
        let shaped = LazyCell::new(|| self.sample(grid, self.relief.as_ref()));
        grid.points()
            .enumerate()
            .map(|(index, point)| self.placed(point, grid.spacing_m, || shaped[index].into()))
            .collect()
    }

    /// Of a chunk's bordered grid, and of the same with half as many quads.
    pub(super) fn heights_and_halved(&self, [fine, coarse]: &[Grid; 2]) -> [Vec<f64>; 2] {
        if self.is_surveyed() || !self.kernel.is_whole_at(coarse.spacing_m) {
            return [self.heights(fine), self.heights(coarse)];
        }
        // Both see the same land, so one grid with the wider border holds them both.
        let side = fine.side + 2;
        let both = self.heights(&Grid { first: coarse.first, side, ..*fine });
        let [mut own, mut halved] = [fine, coarse].map(|grid| Vec::with_capacity(grid.len()));
        both.chunks(side).skip(1).take(fine.side).for_each(|row| own.extend_from_slice(&row[1..=fine.side]));
        both.chunks(side).step_by(2).for_each(|row| halved.extend(row.iter().step_by(2)));
        [own, halved]
    }

    fn shaped(&self, point: DVec2, noise: f64) -> f64 {
        self.relief
            .as_ref()
            .map(|relief| relief.at(point))
            .map_or(noise, |Shaping { lift, scale }| lift + scale * noise)
    }

    /// Scales the shaped noise to metres, and lays any levelling and survey over it.
    #[inline]
    fn placed(&self, point: DVec2, spacing_m: f64, shaped: impl FnOnce() -> f64) -> f64 {
        let generated = || {
            let height_m = self.settings.height_m * self.levelling.as_ref().map_or(1.0, |area| area.kept_at(point));
            if height_m == 0.0 { 0.0 } else { height_m * shaped() }
        };
        match &self.survey {
            Some(survey) => survey.height_m(point, spacing_m, generated),
            None => generated(),
        }
    }

    /// The kernel alone.
    pub(crate) fn noise(&self, grid: &Grid) -> Vec<f32> {
        self.sample(grid, None)
    }

    fn sample(&self, grid: &Grid, relief: Option<&Relief>) -> Vec<f32> {
        let first = (grid.first / grid.spacing_m).round().as_i64vec2();
        let spacing_m = grid.spacing_m as f32;
        let mut noise = vec![0.0; grid.len()];
        let [mut east_m, mut north_m, mut block] = [(); 3].map(|()| Vec::with_capacity((BLOCK * BLOCK) as usize));
        for (south, rows) in blocks(first.y, grid.side) {
            for (west, columns) in blocks(first.x, grid.side) {
                east_m.clear();
                north_m.clear();
                east_m.extend(columns.clone().map(|column| (first.x + column as i64 - west) as f32 * spacing_m));
                for row in rows.clone() {
                    if row > rows.start {
                        east_m.extend_from_within(..columns.len());
                    }
                    north_m.resize(east_m.len(), (first.y + row as i64 - south) as f32 * spacing_m);
                }
                let padded = east_m.len().next_multiple_of(BATCH);
                for values in [&mut east_m, &mut north_m, &mut block] {
                    values.resize(padded, 0.0);
                }
                let origin = DVec2::new(west as f64, south as f64) * grid.spacing_m;
                self.kernel.sample(origin, grid.spacing_m, &east_m, &north_m, &mut block);
                if let Some(relief) = relief {
                    relief.shape(origin, &east_m, &north_m, &mut block);
                }
                for (row, values) in rows.clone().zip(block.chunks_exact(columns.len())) {
                    noise[row * grid.side..][columns.clone()].copy_from_slice(values);
                }
            }
        }
        noise
    }
}

/// Cuts `count` samples from world index `first` at the blocks' edges: each block's world index, and its samples.
fn blocks(first: i64, count: usize) -> SmallVec<[(i64, Range<usize>); 3]> {
    let local = |index: i64| (index - first).clamp(0, count as i64) as usize;
    let starts = (first - first.rem_euclid(BLOCK)..first + count as i64).step_by(BLOCK as usize);
    starts.map(|start| (start, local(start)..local(start + BLOCK))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steepest_grade(field: &HeightField, points: impl Iterator<Item = DVec2>) -> f64 {
        let grade = |p: DVec2, axis: DVec2| (field.height(p + axis * 5.0, 0.0) - field.height(p, 0.0)).abs() / 5.0;
        points.map(|p| grade(p, DVec2::X).max(grade(p, DVec2::Y))).fold(0.0, f64::max)
    }

    #[test]
    fn a_grid_agrees_with_single_points() {
        let field = HeightField::new(&TerrainSettings::default());
        for first in [(-5004.0, 9e6), (400.0, 400.0), (1600.0, -900.0), (4096.0, 4096.0), (-9000.0, 2000.0)] {
            let grid = Grid { first: first.into(), spacing_m: 4.0, side: 67 };
            for (point, height) in grid.points().zip(field.heights(&grid)) {
                assert!((height - field.height(point, 4.0)).abs() < 0.002, "at {point}");
            }
        }
    }

    #[test]
    fn every_seed_has_a_plain_at_the_origin_and_mountains_in_view() {
        for seed in 0..20 {
            let field = HeightField::new(&TerrainSettings { seed, ..TerrainSettings::default() });
            let town = Grid { first: DVec2::splat(-700.0), spacing_m: 35.0, side: 41 };
            assert!(steepest_grade(&field, town.points().filter(|p| p.length() < 700.0)) < 0.08, "seed {seed}");
            let skyline = Grid { first: DVec2::splat(-12_800.0), spacing_m: 256.0, side: 101 };
            assert!(field.heights(&skyline).iter().any(|&height| height > 800.0), "seed {seed}");
        }
    }

    #[test]
    fn slope_damping_smooths_the_land() {
        let roughness = |gradient_power| {
            let field = HeightField::new(&TerrainSettings { gradient_power, relief: false, ..Default::default() });
            let heights = field.heights(&Grid { first: DVec2::ZERO, spacing_m: 4.0, side: 200 });
            heights.chunks(200).flat_map(|row| row.windows(3)).map(|h| (h[0] + h[2] - 2.0 * h[1]).abs()).sum::<f64>()
        };
        assert!(roughness(3.0) < 0.6 * roughness(0.0));
    }

    #[test]
    fn zero_height_is_flat() {
        let field = HeightField::new(&TerrainSettings { height_m: 0.0, ..TerrainSettings::default() });
        assert_eq!(field.height(DVec2::new(8000.0, -3000.0), 1.0), 0.0);
    }

    #[test]
    fn levelled_land_is_flat_by_the_roads_and_rejoins_the_hills_without_a_cliff() {
        let wild = HeightField::new(&TerrainSettings::default());
        let road: Vec<DVec2> = (0..30).map(|i| DVec2::new(4000.0 + f64::from(i) * 230.0, 6000.0)).collect();
        let field = wild.clone().levelled_round(road.iter().copied());
        assert!(road.iter().all(|&point| field.height(point + 100.0, 0.0) == 0.0));
        let outward = || (0..1200).map(|i| DVec2::new(7000.0, 6000.0 + f64::from(i) * 5.0));
        assert!(steepest_grade(&field, outward()) < steepest_grade(&wild, outward()) + 0.5);
        let far = DVec2::new(7000.0, 12_000.0);
        assert_eq!(field.height(far, 0.0), wild.height(far, 0.0));
    }
}
