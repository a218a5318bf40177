//! The driving models, as pure functions that know nothing of lanes or of other state.
//!
//! A formula that every vehicle needs on every tick is generic over [`real::Real`], so the same code drives sixteen
//! vehicles in the SIMD kernel and answers a question about one vehicle in a decision or a debug view.

pub(crate) mod bicycle;
pub(crate) mod braking;
pub(crate) mod driveway_path;
pub(crate) mod dynamic_bicycle;
pub(crate) mod idm;
pub(crate) mod junction_gap_acceptance;
pub(crate) mod lateral_shift;
pub(crate) mod mobil;
pub(crate) mod pure_pursuit;
pub(crate) mod real;
pub(crate) mod three_point_turn;
pub(crate) mod walking;
