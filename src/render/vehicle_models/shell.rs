//! A smooth closed surface, such as a car's body or its cabin, given as outlines at several heights.
//!
//! A point of the left half has two coordinates. `round` runs from 0 at the middle of the back, through 1 and 2 at the
//! ends of the side, to 3 at the middle of the front. `up` runs from 0 at the bottom to 1 at the top.

use std::f32::consts::FRAC_PI_2;
use std::ops::Range;

use glam::{FloatExt, Vec2, Vec3, vec2};

/// The two ends of a vehicle.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum VehicleEnd {
    Rear,
    Front,
}

/// A level cut through a shell: a straight side, with half a superellipse at each end.
#[derive(Clone, Copy)]
pub(super) struct ShellOutline {
    pub up: f32,
    /// The x of the back, of the two ends of the side, and of the front.
    pub xs: [f32; 4],
    pub half_width_m: f32,
}

/// A height that varies along the vehicle, as points of x and z from back to front. Its corners are rounded.
#[derive(Clone)]
pub(super) struct HeightProfile(pub Vec<[f32; 2]>);

impl HeightProfile {
    pub(super) fn level(z: f32) -> Self {
        Self(vec![[0.0, z], [1.0, z]])
    }

    pub(super) fn at(&self, x: f32) -> f32 {
        const ROUNDING_M: [f32; 5] = [-0.16, -0.08, 0.0, 0.08, 0.16];
        let straight = |x: f32| {
            let after = self.0.partition_point(|point| point[0] < x).clamp(1, self.0.len() - 1);
            let [[x0, z0], [x1, z1]] = [self.0[after - 1], self.0[after]];
            z0.lerp(z1, (x - x0) / (x1 - x0))
        };
        ROUNDING_M.map(|offset_m| straight(x + offset_m)).iter().sum::<f32>() / ROUNDING_M.len() as f32
    }
}

#[derive(Clone)]
pub(super) struct BodyShell {
    /// The outlines from the bottom to the top.
    pub outlines: Vec<ShellOutline>,
    pub bottom: HeightProfile,
    pub top: HeightProfile,
    /// The exponent of the ends' superellipses: 2 is round, and 8 is nearly square.
    pub squareness: f32,
    /// The height by which the middle of the top rises above its edges.
    pub crown_m: f32,
}

impl BodyShell {
    fn outline_at(&self, up: f32) -> ShellOutline {
        let above = self.outlines.partition_point(|outline| outline.up < up).clamp(1, self.outlines.len() - 1);
        let (low, high) = (self.outlines[above - 1], self.outlines[above]);
        let share = (up - low.up) / (high.up - low.up);
        let xs = std::array::from_fn(|index| low.xs[index].lerp(high.xs[index], share));
        ShellOutline { up, xs, half_width_m: low.half_width_m.lerp(high.half_width_m, share) }
    }

    pub(super) fn point(&self, round: f32, up: f32) -> Vec3 {
        let ShellOutline { xs, half_width_m, .. } = self.outline_at(up);
        let on_end = |turned: f32, side_x: f32, end_x: f32| {
            let unit = Vec2::from_angle(turned.max(0.0) * FRAC_PI_2).max(Vec2::ZERO).powf(2.0 / self.squareness);
            vec2(side_x.lerp(end_x, unit.x), half_width_m * unit.y)
        };
        let plan = match round {
            ..1.0 => on_end(round, xs[1], xs[0]),
            ..=2.0 => vec2(xs[1].lerp(xs[2], round - 1.0), half_width_m),
            _ => on_end(3.0 - round, xs[2], xs[3]),
        };
        plan.extend(self.bottom.at(plan.x).lerp(self.top.at(plan.x), up))
    }

    /// The outward normal, averaged over the nearest outlines so that it is as smooth as the mesh's.
    pub(super) fn normal(&self, round: f32, up: f32) -> Vec3 {
        let rearward = self.point((round - 0.03).max(0.0), up) - self.point((round + 0.03).min(3.0), up);
        let upward = self.point(round, (up + 0.1).min(1.0)) - self.point(round, (up - 0.1).max(0.0));
        let normal = rearward.cross(upward).normalize_or(Vec3::Z);
        if round <= 0.0 || round >= 3.0 { normal.with_y(0.0).normalize() } else { normal }
    }

    /// The coordinate `up` at which the shell has a height.
    pub(super) fn up_at(&self, round: f32, z: f32) -> f32 {
        (0..3).fold(0.5, |up, _| {
            let x = self.point(round, up).x;
            f32::inverse_lerp(self.bottom.at(x), self.top.at(x), z).clamp(0.0, 1.0)
        })
    }

    /// The range of `up` between two heights.
    pub(super) fn up_between(&self, round: f32, z: &Range<f32>) -> Range<f32> {
        self.up_at(round, z.start)..self.up_at(round, z.end)
    }

    /// The coordinate `round` of a place on the side, half way up.
    pub(super) fn round_at(&self, x: f32) -> f32 {
        let xs = self.outline_at(0.5).xs;
        1.0 + f32::inverse_lerp(xs[1], xs[2], x)
    }

    /// The range of `round` between two shares of an end's half width.
    pub(super) fn across(&self, end: VehicleEnd, shares: Range<f32>) -> Range<f32> {
        let [inner, outer] =
            [shares.start, shares.end].map(|share| share.powf(self.squareness / 2.0).asin() / FRAC_PI_2);
        if end == VehicleEnd::Rear { inner..outer } else { 3.0 - outer..3.0 - inner }
    }

    /// The point of the top at a share of the way from the centre line to a point of its edge.
    pub(super) fn top_point(&self, round: f32, share: f32) -> Vec3 {
        let edge = self.point(round, 1.0);
        let fullness = (edge.y / self.outline_at(1.0).half_width_m).powi(2);
        edge.with_y(edge.y * share) + Vec3::Z * (self.crown_m * fullness * (1.0 - share * share))
    }
}
