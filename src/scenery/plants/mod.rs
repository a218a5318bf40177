//! Plants and rocks: which species grow where, their instances for the GPU, the grass, and the species' models.

mod fixed_position;
mod grass;
mod instance;
mod kerb_trees;
mod map_trees;
pub(super) mod models;
mod planted;
mod roadside_rows;
mod scatter;
mod vegetation;
mod wild;

pub(crate) use self::fixed_position::FixedPosition;
pub(crate) use self::grass::{GrassBlock, GrassCell, GrassPatch};
pub(crate) use self::instance::{PlantBatch, PlantInstance};
pub(super) use self::kerb_trees::{TreePit, mesh_tree_pit, plant_kerb_trees};
pub(super) use self::planted::plant_trees;
pub(crate) use self::roadside_rows::ROW_REACH_M;
pub(super) use self::roadside_rows::plant_roadside_rows;
pub(super) use self::vegetation::Vegetation;
