//! Roads made from a seed.

mod town;

pub(crate) use town::{Town, TownSettings};
