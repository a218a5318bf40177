//! Convenience methods for drawing ranges, chances and choices from a seeded random number generator.

use fastrand::Rng;
use glam::Vec3;

pub(crate) trait RngExt {
    /// Draws a number uniformly from `low` to `high`.
    fn between(&mut self, low: f64, high: f64) -> f64;
    /// Draws an `f32` uniformly from `low` to `high`.
    fn between_f32(&mut self, low: f32, high: f32) -> f32;
    /// Returns true with the given probability.
    fn chance(&mut self, probability: f64) -> bool;
    /// Draws one of the choices, each as likely as any other.
    fn pick<T: Copy, const N: usize>(&mut self, choices: [T; N]) -> T;
    /// Draws a point uniformly from the ball of radius 1.
    fn in_unit_ball(&mut self) -> Vec3;
}

impl RngExt for Rng {
    fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.f64()
    }

    fn between_f32(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.f32()
    }

    fn chance(&mut self, probability: f64) -> bool {
        self.f64() < probability
    }

    fn pick<T: Copy, const N: usize>(&mut self, choices: [T; N]) -> T {
        // The index is drawn as a u32, so that 32-bit and 64-bit machines agree.
        choices[self.u32(..N as u32) as usize]
    }

    fn in_unit_ball(&mut self) -> Vec3 {
        loop {
            let point = Vec3::new(self.f32(), self.f32(), self.f32()) * 2.0 - 1.0;
            if point.length_squared() < 1.0 {
                return point;
            }
        }
    }
}
