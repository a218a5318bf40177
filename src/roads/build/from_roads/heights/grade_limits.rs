//! The graph of stations, which are the points at which road heights are solved, with the steepest grade allowed
//! between neighbours.

use std::collections::VecDeque;

use smallvec::SmallVec;

pub(super) const MAX_GRADE: f64 = 0.2;

#[derive(Clone, Copy)]
struct GradeLimit {
    to: u32,
    run_m: f32,
    max_grade: f32,
}

/// For each station, the distance and the steepest allowed grade to each neighbouring station.
pub(super) struct GradeLimits(Vec<SmallVec<[GradeLimit; 2]>>);

impl GradeLimits {
    pub(super) fn new(stations: usize) -> Self {
        Self(vec![SmallVec::new(); stations])
    }

    pub(super) fn join(&mut self, a: usize, b: usize, run_m: f64, steepest: f64) {
        for (from, to) in [(a, b), (b, a)] {
            self.0[from].push(GradeLimit { to: to as u32, run_m: run_m as f32, max_grade: steepest as f32 });
        }
    }

    /// Smooths the heights of `stations`. A dead end is left alone, since it would creep toward its one neighbour.
    pub(super) fn smooth(&self, z: &mut [f64], stations: &[usize], passes: usize) {
        let mut rises = vec![0.0; stations.len()];
        for _ in 0..passes {
            for (rise, &station) in rises.iter_mut().zip(stations) {
                let around = &self.0[station];
                let total = around.iter().map(|slope| z[slope.to as usize] - z[station]).sum::<f64>();
                *rise = if around.len() > 1 { 0.5 * total / around.len() as f64 } else { 0.0 };
            }
            stations.iter().zip(&rises).for_each(|(&station, rise)| z[station] += rise);
        }
    }

    /// Makes every grade legal. Raising only and lowering only each give legal heights, so their mean is legal too, and
    /// it balances cut and fill.
    pub(super) fn limit_grades(&self, z: &mut [f64]) {
        let mut cut = z.to_vec();
        for (heights, sign) in [(&mut *z, 1.0), (&mut cut, -1.0)] {
            self.limit_grades_from_one_side(heights, sign);
        }
        z.iter_mut().zip(cut).for_each(|(filled, cut)| *filled = filled.midpoint(cut));
    }

    /// Raises stations, or with a negative `sign` lowers them, until no grade is too steep.
    fn limit_grades_from_one_side(&self, z: &mut [f64], sign: f64) {
        let mut pending: VecDeque<usize> = (0..z.len()).collect();
        while let Some(station) = pending.pop_front() {
            for (other, run_m, steepest) in self.neighbours(station) {
                let bound = z[station] - sign * run_m * steepest;
                if sign * (bound - z[other]) > 1e-4 {
                    z[other] = bound;
                    pending.push_back(other);
                }
            }
        }
    }

    /// The neighbours of a station, each with the distance to it and the steepest grade allowed.
    pub(super) fn neighbours(&self, station: usize) -> impl Iterator<Item = (usize, f64, f64)> {
        self.0[station].iter().map(|slope| (slope.to as usize, slope.run_m.into(), slope.max_grade.into()))
    }
}
