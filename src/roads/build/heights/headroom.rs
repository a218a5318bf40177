//! Parts roads that cross without meeting, by ramps up to the upper one or down to the lower.

use glam::DVec2;

use super::stations::{STEEPEST_GRADE, Slopes};

/// Ramps take the first of these grades that fits.
const RAMP_GRADES: [f64; 3] = [0.06, 0.11, STEEPEST_GRADE];
/// Five metres and the thickness of a deck; and what is aimed for, so that the ramps' ends can be rounded.
const LEAST_HEADROOM_M: f64 = 5.6;
const HEADROOM_M: f64 = 6.2;
/// Moving one road can spoil another crossing; stacks are rarely deeper than this.
const ROUNDS: usize = 8;

/// Stations that must stay above others.
pub(super) struct Crossing {
    pub upper: Vec<usize>,
    pub lower: Vec<usize>,
    /// Whether it is better to sink the lower than to lift the upper.
    pub underpass: bool,
    pub position: DVec2,
}

impl Crossing {
    fn floor_and_roof(&self, z: &[f64]) -> (f64, f64) {
        let floor = self.lower.iter().map(|&at| z[at]).fold(f64::MIN, f64::max);
        (floor, self.upper.iter().map(|&at| z[at]).fold(f64::MAX, f64::min))
    }

    pub(super) fn is_clear(&self, z: &[f64]) -> bool {
        let (floor, roof) = self.floor_and_roof(z);
        roof - floor >= LEAST_HEADROOM_M
    }

    /// Leaves the heights as they were if the ramp would reach the other road and move that too.
    fn try_ramp(&self, z: &mut [f64], slopes: &Slopes, grade: f64, sink: bool, log: &mut Vec<(usize, f64)>) {
        let (floor, roof) = self.floor_and_roof(z);
        let (moving, height, sign) =
            if sink { (&self.lower, roof - HEADROOM_M, -1.0) } else { (&self.upper, floor + HEADROOM_M, 1.0) };
        let start = log.len();
        for &station in moving {
            log.push((station, z[station]));
            z[station] = sign * (sign * z[station]).max(sign * height);
        }
        slopes.ramp(z, moving.iter().copied().collect(), grade, sign, |station, before| log.push((station, before)));
        if !self.is_clear(z) {
            log.drain(start..).rev().for_each(|(station, before)| z[station] = before);
        }
    }
}

/// Returns the stations that were moved.
pub(super) fn make(z: &mut [f64], slopes: &Slopes, crossings: &[Crossing]) -> Vec<usize> {
    let mut log = Vec::new();
    for crossing in crossings.iter().cycle().take(ROUNDS * crossings.len()) {
        for sink in [crossing.underpass, !crossing.underpass] {
            for grade in RAMP_GRADES {
                if !crossing.is_clear(z) {
                    crossing.try_ramp(z, slopes, grade, sink, &mut log);
                }
            }
        }
    }
    log.into_iter().map(|(station, _)| station).collect()
}
