//! The cards of the three debug views that explain an algorithm, with their labels over the 3D view.

pub(super) mod chunks;
pub(super) mod hash_grid;
mod legend;
pub(super) mod pursuit;
mod pursuit_diagrams;
