//! The state that the decoders share while they read the elevation files of one map.

use super::limits::SampleBudget;
use crate::geom::Aabb;

pub(super) struct ElevationImport<'a> {
    /// The box round the map's roads.
    pub roads_deg: Aabb,
    pub budget: SampleBudget,
    pub warnings: &'a mut Vec<String>,
}
