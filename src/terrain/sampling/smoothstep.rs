//! Steps from 0 to 1 with no corners.

/// `from` may be the greater, which glam's leaves undefined.
pub(crate) fn smoothstep(from: f64, to: f64, value: f64) -> f64 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// The same in f32, for loops that the compiler turns into SIMD.
#[inline(always)]
pub(crate) fn smoothstep_f32(from: f32, to: f32, value: f32) -> f32 {
    let t = fast_clamp(0.0, 1.0, (value - from) * (to - from).recip());
    t * t * (3.0 - 2.0 * t)
}

/// A clamp that is two instructions, since it neither checks its bounds nor cares for NaN.
#[inline(always)]
pub(crate) fn fast_clamp(low: f32, high: f32, value: f32) -> f32 {
    let value = if value > low { value } else { low };
    if value < high { value } else { high }
}
