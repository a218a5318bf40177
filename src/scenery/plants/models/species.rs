//! The species of plants and rocks, with the shape and the colours of each.

use fastrand::Rng;
use glam::{Vec3, vec3};

use super::card_textures::CardTexture;
use super::crowns::CrownShape;
use super::model::PlantModel;
use super::{fronds, solids};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Species {
    Oak,
    Beech,
    Lime,
    Birch,
    Poplar,
    Spruce,
    Fir,
    Pine,
    Palm,
    Acacia,
    /// A standing dead tree.
    Snag,
    Cactus,
    Shrub,
    Sagebrush,
    Reeds,
    Fern,
    Log,
    Boulder,
    Slab,
    Stone,
    /// A plane tree that is pruned to stand at a kerb, with a narrow crown above the roofs of lorries.
    StreetPlane,
}

const OAK: CrownShape = CrownShape {
    spray: CardTexture::Leaves,
    mass: CardTexture::LeafMass,
    bark: CardTexture::Bark,
    trunk_radius: 0.028,
    first_bough: 0.2,
    trunk_top: 0.55,
    crown_base: 0.2,
    radius: 0.47,
    taper: 0.12,
    lobes: 44,
    lobe_radius: 0.118,
    lobe_aspect: 0.8,
    sprays_per_lobe: 12,
    spray_lift: 0.0,
};
const BEECH: CrownShape = CrownShape {
    trunk_radius: 0.019,
    first_bough: 0.27,
    trunk_top: 0.75,
    crown_base: 0.25,
    radius: 0.33,
    lobes: 41,
    lobe_radius: 0.101,
    ..OAK
};
const LIME: CrownShape =
    CrownShape { trunk_radius: 0.022, trunk_top: 0.7, radius: 0.36, taper: 0.35, lobes: 38, lobe_radius: 0.112, ..OAK };
const STREET_PLANE: CrownShape = CrownShape {
    trunk_radius: 0.0105,
    first_bough: 0.38,
    trunk_top: 0.8,
    crown_base: 0.43,
    radius: 0.235,
    taper: 0.2,
    lobes: 26,
    lobe_radius: 0.078,
    lobe_aspect: 1.0,
    spray_lift: 0.15,
    ..OAK
};
const FINE_LEAVED: CrownShape = CrownShape { spray: CardTexture::FineLeaves, mass: CardTexture::FineMass, ..OAK };
const BIRCH: CrownShape = CrownShape {
    bark: CardTexture::BirchBark,
    trunk_radius: 0.012,
    first_bough: 0.27,
    trunk_top: 0.85,
    crown_base: 0.26,
    radius: 0.23,
    taper: 0.3,
    lobes: 34,
    lobe_radius: 0.076,
    lobe_aspect: 1.3,
    spray_lift: -0.7,
    ..FINE_LEAVED
};
const POPLAR: CrownShape = CrownShape {
    trunk_radius: 0.016,
    first_bough: 0.1,
    trunk_top: 0.85,
    crown_base: 0.08,
    radius: 0.125,
    taper: 0.3,
    lobes: 36,
    lobe_radius: 0.058,
    lobe_aspect: 1.6,
    spray_lift: 0.8,
    ..OAK
};
const PINE: CrownShape = CrownShape {
    spray: CardTexture::Needles,
    trunk_radius: 0.015,
    first_bough: 0.42,
    trunk_top: 0.9,
    crown_base: 0.44,
    radius: 0.26,
    taper: 0.3,
    lobes: 28,
    lobe_radius: 0.088,
    lobe_aspect: 0.6,
    spray_lift: 0.35,
    ..FINE_LEAVED
};
const ACACIA: CrownShape = CrownShape {
    first_bough: 0.24,
    trunk_top: 0.36,
    crown_base: 0.68,
    radius: 0.72,
    taper: 0.0,
    lobes: 30,
    lobe_radius: 0.19,
    lobe_aspect: 0.42,
    ..FINE_LEAVED
};
const SNAG: CrownShape = CrownShape {
    spray: CardTexture::Twigs,
    mass: CardTexture::Twigs,
    radius: 0.3,
    lobes: 15,
    sprays_per_lobe: 3,
    trunk_top: 0.8,
    ..OAK
};
const SHRUB: CrownShape = CrownShape {
    trunk_radius: 0.025,
    first_bough: 0.04,
    trunk_top: 0.3,
    crown_base: -0.08,
    radius: 0.7,
    taper: 0.2,
    lobes: 14,
    lobe_radius: 0.3,
    lobe_aspect: 0.9,
    spray_lift: 0.25,
    ..FINE_LEAVED
};
const SAGEBRUSH: CrownShape =
    CrownShape { radius: 0.85, lobes: 9, lobe_radius: 0.36, sprays_per_lobe: 7, spray_lift: 0.7, ..SHRUB };

impl Species {
    /// The table of species in `shaders/common/foliage.wgsl` must have the same length.
    pub(crate) const ALL: [Self; 21] = {
        use Species::*;
        [
            Oak,
            Beech,
            Lime,
            Birch,
            Poplar,
            Spruce,
            Fir,
            Pine,
            Palm,
            Acacia,
            Snag,
            Cactus,
            Shrub,
            Sagebrush,
            Reeds,
            Fern,
            Log,
            Boulder,
            Slab,
            Stone,
            StreetPlane,
        ]
    };

    /// Generates the species' full model and its simplified model.
    pub(super) fn generate(self) -> [PlantModel; 2] {
        let rng = &mut Rng::with_seed(self as u64);
        match self {
            Self::Oak => OAK.generate(rng),
            Self::Beech => BEECH.generate(rng),
            Self::Lime => LIME.generate(rng),
            Self::StreetPlane => STREET_PLANE.generate(rng),
            Self::Birch => BIRCH.generate(rng),
            Self::Poplar => POPLAR.generate(rng),
            Self::Pine => PINE.generate(rng),
            Self::Acacia => ACACIA.generate(rng),
            Self::Snag => SNAG.generate(rng),
            Self::Shrub => SHRUB.generate(rng),
            Self::Sagebrush => SAGEBRUSH.generate(rng),
            Self::Spruce => fronds::spruce(0.23, 0.17, rng),
            Self::Fir => fronds::spruce(0.17, 0.11, rng),
            Self::Palm => fronds::palm(rng),
            Self::Fern => fronds::fern(rng),
            Self::Reeds => fronds::reeds(rng),
            Self::Cactus => solids::cactus(rng),
            Self::Log => solids::log(rng),
            Self::Boulder => solids::rock(vec3(1.05, 0.9, 0.85), [8, 3], rng),
            Self::Slab => solids::rock(vec3(1.9, 1.3, 0.85), [8, 3], rng),
            Self::Stone => solids::rock(vec3(1.3, 1.0, 0.85), [3, 1], rng),
        }
    }

    /// The radius at the ground as a share of the height, unless a car drives through or over the species.
    pub(in crate::scenery) fn solid_radius(self) -> Option<f32> {
        Some(match self {
            Self::Oak => OAK.trunk_radius,
            Self::Beech => BEECH.trunk_radius,
            Self::Lime => LIME.trunk_radius,
            Self::StreetPlane => STREET_PLANE.trunk_radius,
            Self::Birch => BIRCH.trunk_radius,
            Self::Poplar => POPLAR.trunk_radius,
            Self::Pine | Self::Spruce | Self::Fir | Self::Palm => PINE.trunk_radius,
            Self::Acacia => ACACIA.trunk_radius,
            Self::Snag => SNAG.trunk_radius,
            Self::Cactus => 0.06,
            Self::Boulder => 0.85,
            Self::Slab => 1.25,
            Self::Shrub | Self::Sagebrush | Self::Reeds | Self::Fern | Self::Log | Self::Stone => return None,
        })
    }

    pub(crate) fn is_rock(self) -> bool {
        matches!(self, Self::Boulder | Self::Slab | Self::Stone)
    }

    /// Whether the species has leaves, which let light through and move in the wind.
    pub(crate) fn is_leafy(self) -> bool {
        !self.is_rock() && !matches!(self, Self::Snag | Self::Log | Self::Cactus)
    }

    /// The linear albedo of the brightest parts of the species' bark.
    pub(crate) fn bark_albedo(self) -> Vec3 {
        match self {
            Self::Birch => vec3(0.52, 0.5, 0.45),
            Self::Pine => vec3(0.2, 0.115, 0.07),
            Self::Beech | Self::Poplar | Self::StreetPlane => vec3(0.17, 0.155, 0.125),
            Self::Snag | Self::Sagebrush => vec3(0.22, 0.195, 0.165),
            Self::Palm | Self::Reeds => vec3(0.23, 0.17, 0.11),
            _ => vec3(0.135, 0.1, 0.07),
        }
    }

    /// The darkest and the palest linear albedo that a plant of the species can have at the brightest parts of its
    /// leaves.
    pub(in crate::scenery) fn leaf_albedos(self) -> [Vec3; 2] {
        match self {
            Self::Oak => [vec3(0.05, 0.1, 0.024), vec3(0.095, 0.135, 0.026)],
            Self::Beech | Self::Shrub => [vec3(0.048, 0.108, 0.026), vec3(0.1, 0.15, 0.028)],
            Self::Lime | Self::Poplar | Self::Fern | Self::StreetPlane => {
                [vec3(0.06, 0.125, 0.028), vec3(0.115, 0.16, 0.032)]
            }
            Self::Birch => [vec3(0.085, 0.145, 0.032), vec3(0.145, 0.18, 0.038)],
            Self::Spruce => [vec3(0.034, 0.075, 0.03), vec3(0.065, 0.1, 0.028)],
            Self::Fir => [vec3(0.032, 0.072, 0.04), vec3(0.052, 0.095, 0.036)],
            Self::Pine => [vec3(0.046, 0.09, 0.038), vec3(0.08, 0.115, 0.036)],
            Self::Palm | Self::Acacia => [vec3(0.068, 0.11, 0.03), vec3(0.115, 0.14, 0.04)],
            Self::Cactus => [vec3(0.08, 0.125, 0.058), vec3(0.12, 0.15, 0.065)],
            Self::Sagebrush => [vec3(0.115, 0.14, 0.085), vec3(0.19, 0.17, 0.08)],
            Self::Reeds => [vec3(0.1, 0.16, 0.045), vec3(0.19, 0.2, 0.065)],
            Self::Snag | Self::Log | Self::Boulder | Self::Slab | Self::Stone => [self.bark_albedo(); 2],
        }
    }
}
