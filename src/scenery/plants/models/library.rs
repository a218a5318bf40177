//! Generates the models, card textures and impostors of every species, once for the whole process.

use std::sync::LazyLock;

use rayon::prelude::*;

use super::ambient_occlusion;
use super::card_textures::{self, CardTexture};
use super::impostor_bake::{self, ImpostorFraming};
use super::model::PlantModel;
use super::species::Species;
use super::texture::{self, PlantTexture};

/// An array of square textures of one size, each followed by its mip levels. [`PlantTexture`] describes a texel.
pub(crate) struct PlantTextureArray {
    pub side: usize,
    pub layers: usize,
    pub texels: Vec<[u8; 4]>,
}

/// The models of one species, and the framing of its impostor.
pub(crate) struct SpeciesAssets {
    /// The full model, and then the simplified model.
    pub models: [PlantModel; 2],
    pub framing: ImpostorFraming,
}

/// Everything that the renderer needs to draw any species.
pub(crate) struct PlantLibrary {
    /// The models of each species, indexed by [`Species`].
    pub species: Vec<SpeciesAssets>,
    /// The textures of leaves, needles, bark and stone.
    pub cards: PlantTextureArray,
    /// The impostor textures: for each species, its views from level to overhead.
    pub impostors: PlantTextureArray,
}

impl PlantLibrary {
    pub(crate) fn shared() -> &'static Self {
        static FLORA: LazyLock<PlantLibrary> = LazyLock::new(PlantLibrary::generate);
        &FLORA
    }

    fn generate() -> Self {
        let cards: Vec<Vec<PlantTexture>> = CardTexture::ALL.par_iter().map(|card| card.paint().with_mips()).collect();
        let generate_species = |species: &Species| {
            let mut models = species.generate();
            ambient_occlusion::bake(&mut models);
            let framing = ImpostorFraming::of_model(&models[0]);
            let views = impostor_bake::bake_views(&models[0], &framing, &cards);
            let texels: Vec<_> = views.into_iter().flat_map(|view| texture::encode_rgba8(&view.with_mips())).collect();
            (SpeciesAssets { models, framing }, texels)
        };
        let (specimens, portraits): (Vec<_>, Vec<_>) = Species::ALL.par_iter().map(generate_species).unzip();
        let texels = cards.iter().flat_map(|mips| texture::encode_rgba8(mips)).collect();
        Self {
            cards: PlantTextureArray { side: card_textures::CARD_TEXELS, layers: cards.len(), texels },
            impostors: PlantTextureArray {
                side: impostor_bake::IMPOSTOR_TEXELS,
                layers: specimens.len() * impostor_bake::VIEW_COUNT,
                texels: portraits.concat(),
            },
            species: specimens,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn foliage_keeps_its_coverage_in_every_mip_level() {
        for card in
            [CardTexture::Leaves, CardTexture::Needles, CardTexture::Bough, CardTexture::Frond, CardTexture::Reeds]
        {
            let mips = card.paint().with_mips();
            let whole = mips[0].coverage();
            assert!((0.1..0.7).contains(&whole), "{card:?} covers {whole}");
            for mip in mips.iter().filter(|mip| mip.side >= 8) {
                assert!((0.97..1.3).contains(&(mip.coverage() / whole)), "{card:?} at {}", mip.side);
            }
        }
    }

    #[test]
    fn every_impostor_shows_its_plant_whole() {
        let PlantTextureArray { side, layers, texels } = &PlantLibrary::shared().impostors;
        for (layer, texels) in texels.chunks(texels.len() / layers).enumerate() {
            let species = Species::ALL[layer / impostor_bake::VIEW_COUNT];
            let covered: Vec<_> = (0..side * side).filter(|&index| texels[index][3] > 127).collect();
            assert!(covered.len() > side * side / 40, "{species:?} is missing from layer {layer}");
            let is_at_edge = |index: &usize| [index % side, index / side].iter().any(|&at| at == 0 || at == side - 1);
            assert!(!covered.iter().any(is_at_edge), "{species:?} is cut off in layer {layer}");
        }
    }

    #[test]
    fn plant_models_are_finite_rooted_and_within_their_triangle_budgets() {
        for (species, specimen) in Species::ALL.iter().zip(&PlantLibrary::shared().species) {
            let [full, plain] = specimen.models.each_ref().map(|model| model.indices.len() / 3);
            assert!(plain <= full && full < 2000 && plain < 450, "{species:?} has {full} and {plain} triangles");
            let vertices = specimen.models.iter().flat_map(|model| &model.vertices);
            assert!(vertices.clone().all(|vertex| vertex.position.is_finite() && vertex.uv.is_finite()), "{species:?}");
            assert!(vertices.clone().any(|vertex| vertex.position.z < 0.0), "{species:?} would float on a slope");
        }
    }
}
