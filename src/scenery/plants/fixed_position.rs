//! World positions in wrapping fixed point, which keep plants exact at any distance from the origin.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, IVec3, Vec3};

/// A world position in steps of 1/1,024 m, which wrap round on overflow. The difference of two positions is exact
/// however far out they are, so plants need no local origin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct FixedPosition(IVec3);

impl FixedPosition {
    /// The resolution of a position. The plants' shaders use the same value.
    pub(super) const STEPS_PER_METRE: f64 = 1024.0;

    pub(crate) fn from_world(point: DVec3) -> Self {
        Self((point * Self::STEPS_PER_METRE).round().as_i64vec3().as_ivec3())
    }

    /// The offset of this position from `eye`, which is correct if the two are within 2,000 km of each other.
    pub(crate) fn relative_to(self, eye: Self) -> Vec3 {
        self.0.wrapping_sub(eye.0).as_vec3() / Self::STEPS_PER_METRE as f32
    }
}

#[cfg(test)]
mod tests {
    use glam::{dvec3, vec3};

    use super::*;

    #[test]
    fn fixed_positions_differ_exactly_however_far_out_they_are() {
        // The second distance is where the fixed-point steps wrap round.
        for eye in [0.0, 2_097_151.0, 1e7, -1e9].map(|out_m| dvec3(out_m, -out_m, 900.0)) {
            let seen =
                FixedPosition::from_world(eye + dvec3(2500.125, -0.5, 3.0)).relative_to(FixedPosition::from_world(eye));
            assert_eq!(seen, vec3(2500.125, -0.5, 3.0), "from {eye}");
        }
    }
}
