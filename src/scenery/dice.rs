//! Draws from a seeded generator.

use fastrand::Rng;

pub(crate) trait Dice {
    fn between(&mut self, low: f64, high: f64) -> f64;
    fn chance(&mut self, probability: f64) -> bool;
    fn pick<T: Copy, const N: usize>(&mut self, choices: [T; N]) -> T;
}

impl Dice for Rng {
    fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.f64()
    }

    fn chance(&mut self, probability: f64) -> bool {
        self.f64() < probability
    }

    fn pick<T: Copy, const N: usize>(&mut self, choices: [T; N]) -> T {
        // Drawn as a u32, so that 32-bit and 64-bit machines agree.
        choices[self.u32(..N as u32) as usize]
    }
}
