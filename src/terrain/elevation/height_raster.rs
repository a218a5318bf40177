//! Measured heights on a regular grid, with voids filled, smooth interpolation, and extrapolation past the edges.

use glam::{DVec2, IVec2};

/// The smoothing passes over a filled void at each mip level, which remove the traces of the coarser cells.
const RELAXATION_PASSES: usize = 6;

/// A rectangle of heights, stored row by row from the south-west.
#[derive(Clone, Debug)]
pub(crate) struct HeightRaster {
    pub size: IVec2,
    /// The heights, with NaN in a void where nothing was measured.
    pub heights_m: Vec<f32>,
}

impl HeightRaster {
    /// The height of a cell. A cell beyond the edge gets the height of the nearest sample.
    pub(crate) fn get(&self, cell: IVec2) -> f32 {
        let cell = cell.clamp(IVec2::ZERO, self.size - 1);
        self.heights_m[cell.y as usize * self.size.x as usize + cell.x as usize]
    }

    pub(crate) fn cells(size: IVec2) -> impl Iterator<Item = IVec2> {
        (0..size.y).flat_map(move |y| (0..size.x).map(move |x| IVec2::new(x, y)))
    }

    /// Raises to zero each area of negative heights that touches a zero and has fewer than `min_samples`.
    pub(super) fn level_hollows_by_the_sea(&mut self, min_samples: usize) {
        let (size, mut is_seen) = (self.size, vec![false; self.heights_m.len()]);
        let index = |cell: IVec2| cell.y as usize * size.x as usize + cell.x as usize;
        for start in Self::cells(size) {
            let is_hollow = self.get(start) < 0.0;
            if !is_hollow || std::mem::replace(&mut is_seen[index(start)], true) {
                continue;
            }
            let (mut hollow, mut next, mut touches_sea) = (vec![start], 0, false);
            while let Some(&cell) = hollow.get(next) {
                for step in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y] {
                    let beside = (cell + step).clamp(IVec2::ZERO, size - 1);
                    touches_sea |= self.get(beside) == 0.0;
                    if self.get(beside) < 0.0 && !std::mem::replace(&mut is_seen[index(beside)], true) {
                        hollow.push(beside);
                    }
                }
                next += 1;
            }
            if touches_sea && hollow.len() < min_samples {
                hollow.into_iter().for_each(|cell| self.heights_m[index(cell)] = 0.0);
            }
        }
    }

    /// The raster at half the resolution. Each sample is the mean of the known heights among four samples.
    fn halved(&self) -> Self {
        let size = (self.size + 1) / 2;
        let mean = |cell: IVec2| {
            let four = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|corner| self.get(cell * 2 + corner));
            let known = four.into_iter().filter(|height| !height.is_nan());
            let (sum, count) = known.fold((0.0, 0.0), |(sum, count), height| (sum + height, count + 1.0));
            sum / count
        };
        Self { size, heights_m: Self::cells(size).map(mean).collect() }
    }

    fn fill_voids_from(&mut self, coarser: &Self) {
        let width = self.size.x as usize;
        let voids: Vec<u32> = (0..).zip(&self.heights_m).filter(|(_, h)| h.is_nan()).map(|(index, _)| index).collect();
        let cell_of = |index: u32| IVec2::new((index as usize % width) as i32, (index as usize / width) as i32);
        for &index in &voids {
            self.heights_m[index as usize] = coarser.bicubic((cell_of(index).as_dvec2() - 0.5) / 2.0) as f32;
        }
        for &index in std::iter::repeat_n(&voids, RELAXATION_PASSES).flatten() {
            let around = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|step| self.get(cell_of(index) + step));
            self.heights_m[index as usize] = around.iter().sum::<f32>() / 4.0;
        }
    }

    /// Interpolates with a Catmull-Rom spline, which passes through every sample and has a continuous slope.
    fn bicubic(&self, at: DVec2) -> f64 {
        let at = at.clamp(DVec2::NEG_ONE, self.size.as_dvec2());
        let weights = |t: f64| {
            [
                ((2.0 - t) * t - 1.0) * t,
                (3.0 * t - 5.0) * t * t + 2.0,
                ((4.0 - 3.0 * t) * t + 1.0) * t,
                (t - 1.0) * t * t,
            ]
        };
        let (corner, [across, up]) = (at.floor().as_ivec2() - 1, (at - at.floor()).to_array().map(weights));
        let row =
            |y: i32| (corner.x..).zip(across).map(|(x, w)| w * f64::from(self.get(IVec2::new(x, y)))).sum::<f64>();
        (corner.y..).zip(up).map(|(y, weight)| weight * row(y)).sum::<f64>() / 4.0
    }
}

/// A raster and its successive halvings, down to one sample, with all voids filled.
#[derive(Debug)]
pub(super) struct MipPyramid(Vec<HeightRaster>);

impl MipPyramid {
    /// Builds the levels and fills their voids. At least one height must be known.
    pub(in crate::terrain) fn new(raster: HeightRaster) -> Self {
        let mut levels = vec![raster];
        while let Some(top) = levels.last().filter(|top| top.size != IVec2::ONE) {
            levels.push(top.halved());
        }
        for level in (1..levels.len()).rev() {
            let (finer, coarser) = levels.split_at_mut(level);
            finer[level - 1].fill_voids_from(&coarser[0]);
        }
        Self(levels)
    }

    /// The offset in cells from the nearest point of the raster to `at`, which is zero inside the raster.
    pub(super) fn offset_outside(&self, at: DVec2) -> DVec2 {
        at - at.clamp(DVec2::ZERO, (self.0[0].size - 1).as_dvec2())
    }

    /// The lowest of the four samples round `at`.
    pub(super) fn lowest_near_m(&self, at: DVec2) -> f64 {
        let cell = at.clamp(DVec2::ZERO, self.0[0].size.as_dvec2()).as_ivec2();
        [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE]
            .map(|corner| self.0[0].get(cell + corner))
            .into_iter()
            .fold(f32::MAX, f32::min)
            .into()
    }

    /// The height at `at` for samples `spacing` apart, both in cells. Outside the raster, the height is blurred more
    /// with distance, so that the edge leaves no streaks.
    pub(in crate::terrain) fn height_m(&self, at: DVec2, spacing: f64) -> f64 {
        let outside = self.offset_outside(at).length();
        let blur = (spacing * 0.7).max(1.0) + outside * outside / (outside + 4.0);
        if blur == 1.0 {
            return self.0[0].bicubic(at);
        }
        let level = blur.log2().min((self.0.len() - 1) as f64);
        let sample = |level: f64| self.0[level as usize].bicubic((at + 0.5) / level.exp2() - 0.5);
        sample(level.floor()) * (1.0 - level.fract()) + sample(level.ceil()) * level.fract()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hill(at: DVec2) -> f64 {
        900.0 + 200.0 * (at.x / 17.0).sin() * (at.y / 23.0).cos() + 3.0 * at.x
    }

    fn sampled_hill(is_void: impl Fn(IVec2) -> bool) -> MipPyramid {
        let size = IVec2::new(101, 77);
        let height = |cell: IVec2| if is_void(cell) { f32::NAN } else { hill(cell.as_dvec2()) as f32 };
        MipPyramid::new(HeightRaster { size, heights_m: HeightRaster::cells(size).map(height).collect() })
    }

    #[test]
    fn heights_between_samples_follow_a_smooth_hill_far_closer_than_straight_lines_would() {
        let (pyramid, mut random) = (sampled_hill(|_| false), fastrand::Rng::with_seed(1));
        for _ in 0..500 {
            let at = DVec2::new(random.f64(), random.f64()) * 70.0 + 2.0;
            // Bilinear interpolation would be wrong by 0.13 m.
            assert!((pyramid.height_m(at, 0.0) - hill(at)).abs() < 0.005, "at {at}");
        }
    }

    #[test]
    fn a_void_is_filled_from_its_rim_and_the_rest_is_untouched() {
        let is_void = |cell: IVec2| cell.distance_squared(IVec2::new(50, 30)) < 25;
        let pyramid = sampled_hill(is_void);
        for cell in HeightRaster::cells(IVec2::new(101, 77)) {
            let error_m = (pyramid.height_m(cell.as_dvec2(), 0.0) - hill(cell.as_dvec2())).abs();
            assert!(error_m < if is_void(cell) { 3.0 } else { 1e-3 }, "{error_m} at {cell}");
        }
    }
}
