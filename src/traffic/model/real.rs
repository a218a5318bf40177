//! The arithmetic that one `f32` and a SIMD vector of sixteen share, so that a formula is written once for both.
//!
//! It has no fused multiply-add and no trigonometry, so every instruction set gives the same bits.

use std::ops::{Add, Div, Mul, Neg, Sub};

use fearless_simd::{Select, Simd, SimdBase, SimdFloat, f32x16, mask32x16};
use glam::Vec2;

/// One real number for each of the vehicles that are being computed together.
pub(crate) trait Real:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + Add<f32, Output = Self>
    + Sub<f32, Output = Self>
    + Mul<f32, Output = Self>
{
    /// The result of a comparison: one truth value for each vehicle.
    type Mask: Copy;

    /// `value` for every vehicle. `self` only supplies the instruction set.
    fn constant(self, value: f32) -> Self;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn abs(self) -> Self;
    fn sqrt(self) -> Self;
    fn is_below(self, other: Self) -> Self::Mask;
    fn select(mask: Self::Mask, if_true: Self, if_false: Self) -> Self;

    #[inline(always)]
    fn at_least(self, floor: f32) -> Self {
        self.max(self.constant(floor))
    }

    #[inline(always)]
    fn at_most(self, ceiling: f32) -> Self {
        self.min(self.constant(ceiling))
    }
}

impl Real for f32 {
    type Mask = bool;

    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        value
    }

    /// This is one instruction, where `f32::min` spends several on NaN.
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        if self < other { self } else { other }
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        if self > other { self } else { other }
    }

    #[inline(always)]
    fn abs(self) -> Self {
        f32::abs(self)
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        f32::sqrt(self)
    }

    #[inline(always)]
    fn is_below(self, other: Self) -> bool {
        self < other
    }

    #[inline(always)]
    fn select(mask: bool, if_true: Self, if_false: Self) -> Self {
        if mask { if_true } else { if_false }
    }
}

impl<S: Simd> Real for f32x16<S> {
    type Mask = mask32x16<S>;

    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        SimdBase::splat(self.simd, value)
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        SimdBase::min(self, other)
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        SimdBase::max(self, other)
    }

    #[inline(always)]
    fn abs(self) -> Self {
        SimdBase::abs(self)
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        SimdFloat::sqrt(self)
    }

    #[inline(always)]
    fn is_below(self, other: Self) -> mask32x16<S> {
        self.simd_lt(other)
    }

    #[inline(always)]
    fn select(mask: mask32x16<S>, if_true: Self, if_false: Self) -> Self {
        mask.select(if_true, if_false)
    }
}

/// A point or a direction in the ground plane, for each of the vehicles that are being computed together.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RealVec2<R> {
    pub x: R,
    pub y: R,
}

impl<R: Real> RealVec2<R> {
    /// The vector turned a quarter turn to the left.
    #[inline(always)]
    pub(crate) fn perp(self) -> Self {
        Self { x: -self.y, y: self.x }
    }

    #[inline(always)]
    pub(crate) fn dot(self, other: Self) -> R {
        self.x * other.x + self.y * other.y
    }

    /// The z of the cross product, which is positive when `other` points to the left of `self`.
    #[inline(always)]
    pub(crate) fn cross(self, other: Self) -> R {
        self.x * other.y - self.y * other.x
    }
}

impl<R: Real> Add for RealVec2<R> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl<R: Real> Sub for RealVec2<R> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

impl<R: Real> Mul<R> for RealVec2<R> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: R) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }
}

impl From<Vec2> for RealVec2<f32> {
    fn from(vector: Vec2) -> Self {
        Self { x: vector.x, y: vector.y }
    }
}

impl From<RealVec2<f32>> for Vec2 {
    fn from(vector: RealVec2<f32>) -> Self {
        Self::new(vector.x, vector.y)
    }
}
