//! The models and textures of plants and rocks, which are generated once, in code. Every plant or rock in the world
//! is a rotated, scaled and tinted copy of its species' model.

mod ambient_occlusion;
mod card_textures;
mod crowns;
mod fronds;
mod impostor_bake;
mod library;
mod model;
mod solids;
mod species;
mod texture;

pub(crate) use self::library::{PlantLibrary, PlantTextureArray};
pub(crate) use self::model::PlantVertex;
pub(crate) use self::species::Species;

/// The golden angle. Leaves or rays that are each turned by this angle from the last never line up.
const GOLDEN_ANGLE_RAD: f32 = 2.399_963;
