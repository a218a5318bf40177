//! The ground's heights under a town, sampled a square at a time: one at a time they would take a hundred times as long.

use std::cell::RefCell;

use glam::{DVec2, I64Vec2};
use rustc_hash::FxHashMap;

use crate::terrain::{Ground, Relief};

const SQUARE_M: f64 = 120.0;
const SPACING_M: f64 = 2.0;

pub(super) struct Levels<'a> {
    pub ground: &'a Ground,
    squares: RefCell<FxHashMap<I64Vec2, Relief>>,
}

impl<'a> Levels<'a> {
    pub(super) fn new(ground: &'a Ground) -> Self {
        Self { ground, squares: RefCell::default() }
    }

    pub(super) fn height_m(&self, at: DVec2) -> f64 {
        self.read(at, |relief| relief.height_m(at))
    }

    /// Under water, or on its bank.
    pub(super) fn is_waterside(&self, at: DVec2) -> bool {
        const BANK_M: f64 = 2.2;
        self.read(at, |relief| relief.depth_m(at) > -BANK_M)
    }

    fn read<T>(&self, at: DVec2, read: impl FnOnce(&Relief) -> T) -> T {
        let square = (at / SQUARE_M).floor();
        let sample = || Relief::of_ground(self.ground, (square + 0.5) * SQUARE_M, SQUARE_M / 2.0, SPACING_M);
        read(self.squares.borrow_mut().entry(square.as_i64vec2()).or_insert_with(sample))
    }
}
