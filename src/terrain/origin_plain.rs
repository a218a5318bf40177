//! The level, dry plain that every seed has around the origin, for a scene's own town or roads to stand on.

pub(super) const ORIGIN_PLAIN_RADIUS_M: f64 = 750.0;
/// The distance beyond the plain's radius over which it blends into the eroded land.
pub(super) const ORIGIN_PLAIN_BLEND_M: f64 = 800.0;
