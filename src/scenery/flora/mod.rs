//! The shapes of plants and rocks, grown once in code. Every one in the world is a turned, scaled and tinted copy.

mod cards;
mod crowns;
mod fronds;
mod model;
mod occlusion;
mod portrait;
mod sheet;
mod solids;
mod species;

use std::sync::LazyLock;

use rayon::prelude::*;

use self::cards::Card;
pub(crate) use self::model::{Model, ModelVertex};
pub(crate) use self::portrait::Framing;
use self::sheet::Sheet;
pub(crate) use self::species::Species;

/// Square pictures of one size, each followed by its mip levels. A texel is as [`Sheet`] describes it.
pub(crate) struct Atlas {
    pub side: usize,
    pub layers: usize,
    pub texels: Vec<[u8; 4]>,
}

/// One species at every level of detail.
pub(crate) struct Specimen {
    /// In full, and then plain.
    pub models: [Model; 2],
    pub framing: Framing,
}

pub(crate) struct Flora {
    /// By [`Species`].
    pub specimens: Vec<Specimen>,
    /// Leaves, needles, bark and stone.
    pub cards: Atlas,
    /// For each species, its views from level to overhead.
    pub portraits: Atlas,
}

impl Flora {
    pub(crate) fn shared() -> &'static Self {
        static FLORA: LazyLock<Flora> = LazyLock::new(Flora::grow);
        &FLORA
    }

    fn grow() -> Self {
        let cards: Vec<Vec<Sheet>> = Card::ALL.par_iter().map(|card| card.paint().with_mips()).collect();
        let raise = |species: &Species| {
            let mut models = species.grow();
            occlusion::shade(&mut models);
            let framing = Framing::of(&models[0]);
            let views = portrait::draw(&models[0], &framing, &cards);
            let texels: Vec<_> = views.into_iter().flat_map(|view| sheet::encoded(&view.with_mips())).collect();
            (Specimen { models, framing }, texels)
        };
        let (specimens, portraits): (Vec<_>, Vec<_>) = Species::ALL.par_iter().map(raise).unzip();
        let texels = cards.iter().flat_map(|mips| sheet::encoded(mips)).collect();
        Self {
            cards: Atlas { side: cards::SIDE, layers: cards.len(), texels },
            portraits: Atlas {
                side: portrait::SIDE,
                layers: specimens.len() * portrait::VIEWS,
                texels: portraits.concat(),
            },
            specimens,
        }
    }
}

/// Draws for shapes, which are in f32.
trait Jitter {
    fn within(&mut self, low: f32, high: f32) -> f32;
    /// In a ball of radius 1.
    fn ball(&mut self) -> glam::Vec3;
}

impl Jitter for fastrand::Rng {
    fn within(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.f32()
    }

    fn ball(&mut self) -> glam::Vec3 {
        loop {
            let point = glam::Vec3::new(self.f32(), self.f32(), self.f32()) * 2.0 - 1.0;
            if point.length_squared() < 1.0 {
                return point;
            }
        }
    }
}

/// Successive turns by this never line up.
const GOLDEN_ANGLE_RAD: f32 = 2.399_963;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn foliage_keeps_its_coverage_as_it_shrinks() {
        for card in [Card::Leaves, Card::Needles, Card::Bough, Card::Frond, Card::Reeds] {
            let mips = card.paint().with_mips();
            let whole = mips[0].coverage();
            assert!((0.1..0.7).contains(&whole), "{card:?} covers {whole}");
            for mip in mips.iter().filter(|mip| mip.side >= 8) {
                assert!((0.97..1.3).contains(&(mip.coverage() / whole)), "{card:?} at {}", mip.side);
            }
        }
    }

    #[test]
    fn every_portrait_shows_its_plant_whole() {
        let Atlas { side, layers, texels } = &Flora::shared().portraits;
        for (layer, texels) in texels.chunks(texels.len() / layers).enumerate() {
            let species = Species::ALL[layer / portrait::VIEWS];
            let covered: Vec<_> = (0..side * side).filter(|&index| texels[index][3] > 127).collect();
            assert!(covered.len() > side * side / 40, "{species:?} is missing from layer {layer}");
            let is_at_edge = |index: &usize| [index % side, index / side].iter().any(|&at| at == 0 || at == side - 1);
            assert!(!covered.iter().any(is_at_edge), "{species:?} is cut off in layer {layer}");
        }
    }

    #[test]
    fn models_are_sound_and_light() {
        for (species, specimen) in Species::ALL.iter().zip(&Flora::shared().specimens) {
            let [full, plain] = specimen.models.each_ref().map(|model| model.indices.len() / 3);
            assert!(plain <= full && full < 2000 && plain < 450, "{species:?} has {full} and {plain} triangles");
            let vertices = specimen.models.iter().flat_map(|model| &model.vertices);
            assert!(vertices.clone().all(|vertex| vertex.position.is_finite() && vertex.uv.is_finite()), "{species:?}");
            assert!(vertices.clone().any(|vertex| vertex.position.z < 0.0), "{species:?} would float on a slope");
        }
    }
}
