//! Eases the tight bends of a map's main roads for buses, by moving each bend outward as a whole.
//!
//! A parallel curve has a radius that is larger by its offset, and the legs of a hairpin move apart rather than together.

use crate::geom::{Polyline, catmull_rom};

const SPACING_M: f64 = 1.0;
/// Before it is smoothed, a bend's offset is spread over this many points either side.
const HOLD_POINTS: usize = 34;
/// The offset is smoothed twice over this many points either side, so that it adds little curvature of its own.
const SMOOTHING_POINTS: usize = 14;
/// The offset fades out over this length at each end of a line, since the junctions there stay where they are.
const END_TAPER_M: f64 = 25.0;
/// No bend is moved further than this from where its map has it.
const MAX_OFFSET_M: f64 = 9.0;

/// Opens a line's bends toward `wanted_m`.
pub(super) fn ease_bends(line: Polyline, wanted_m: f64) -> Polyline {
    if line.peak_curvature() * wanted_m < 1.05 {
        return line;
    }
    let even = line.resampled(SPACING_M);
    let count = even.points().len();
    let around = |index: usize, reach: usize| index.saturating_sub(reach)..count.min(index + reach + 1);
    // The offset that the bends to one side ask for. The outside of a left bend is to the right.
    let for_side = |side: f64| {
        let lacking_m =
            |index: usize| (wanted_m - 1.0 / (side * even.curvature(index)).max(1e-6)).clamp(0.0, MAX_OFFSET_M);
        let lacking_m: Vec<f64> = (0..count).map(lacking_m).collect();

        (0..count).map(move |index| -side * lacking_m[around(index, HOLD_POINTS)].iter().copied().fold(0.0, f64::max))
    };
    let mut left_m: Vec<f64> = for_side(1.0).zip(for_side(-1.0)).map(|(a, b)| a + b).collect();
    for _ in 0..2 {
        let window = |index| around(index, SMOOTHING_POINTS);
        left_m =
            (0..count).map(|index| left_m[window(index)].iter().sum::<f64>() / window(index).len() as f64).collect();
    }
    let moved = |index: usize| {
        let along_m = even.distances_m()[index];
        let share = (along_m.min(even.length_m() - along_m) / END_TAPER_M).min(1.0);
        even.points()[index]
            + (even.tangent(index).perp() * left_m[index] * share * share * (3.0 - 2.0 * share)).extend(0.0)
    };
    Polyline::new(catmull_rom(Polyline::new((0..count).map(moved).collect()).points(), false, SPACING_M))
}
