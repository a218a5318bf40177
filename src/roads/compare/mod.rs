//! Compares the networks before and after an edit or a change of regions.

mod changed_areas;
mod renumbering;

pub(crate) use changed_areas::changed_areas;
pub(crate) use renumbering::Renumbering;
