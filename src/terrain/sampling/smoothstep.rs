//! Smooth steps from 0 to 1, and a clamp for loops that the compiler vectorises.

/// Rises smoothly from 0 at `from` to 1 at `to`. Unlike in glam's `smoothstep`, `from` may be greater than `to`.
pub(crate) fn smoothstep(from: f64, to: f64, value: f64) -> f64 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// The f32 version of [`smoothstep`], for loops that the compiler vectorises.
#[inline(always)]
pub(crate) fn smoothstep_f32(from: f32, to: f32, value: f32) -> f32 {
    let t = fast_clamp(0.0, 1.0, (value - from) * (to - from).recip());
    t * t * (3.0 - 2.0 * t)
}

/// Clamps `value` in two instructions, because it neither checks its bounds nor propagates NaN.
#[inline(always)]
pub(crate) fn fast_clamp(low: f32, high: f32, value: f32) -> f32 {
    let value = if value > low { value } else { low };
    if value < high { value } else { high }
}
