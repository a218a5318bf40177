//! Plants and rocks: which species grow where, their instances for the GPU, the grass, and the species' models.

mod fixed_position;
mod grass;
mod instance;
mod map_trees;
// TRANSITIONAL: the visibility becomes pub(super) once nothing names `scenery::flora`.
pub(crate) mod models;
mod planted;
mod scatter;
mod vegetation;
mod wild;

pub(crate) use self::fixed_position::Place;
pub(crate) use self::grass::{Block, Sward, Turf};
pub(crate) use self::instance::{Plant, Stand};
pub(crate) use self::planted::COPSE_REACH_M;
pub(super) use self::planted::plant_trees;
pub(super) use self::vegetation::Vegetation;
