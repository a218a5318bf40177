//! The kinds of plant and rock: how each grows, and its colours.

use fastrand::Rng;
use glam::{Vec3, vec3};

use super::cards::Card;
use super::crowns::Habit;
use super::model::Model;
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
}

const OAK: Habit = Habit {
    spray: Card::Leaves,
    mass: Card::LeafMass,
    bark: Card::Bark,
    trunk_radius: 0.028,
    fork: 0.2,
    leader: 0.55,
    skirt: 0.2,
    radius: 0.47,
    taper: 0.12,
    lobes: 44,
    lobe_radius: 0.118,
    plumpness: 0.8,
    sprays_in_a_lobe: 12,
    lift: 0.0,
};
const BEECH: Habit = Habit {
    trunk_radius: 0.019,
    fork: 0.27,
    leader: 0.75,
    skirt: 0.25,
    radius: 0.33,
    lobes: 41,
    lobe_radius: 0.101,
    ..OAK
};
const LIME: Habit =
    Habit { trunk_radius: 0.022, leader: 0.7, radius: 0.36, taper: 0.35, lobes: 38, lobe_radius: 0.112, ..OAK };
const FINE: Habit = Habit { spray: Card::FineLeaves, mass: Card::FineMass, ..OAK };
const BIRCH: Habit = Habit {
    bark: Card::BirchBark,
    trunk_radius: 0.012,
    fork: 0.27,
    leader: 0.85,
    skirt: 0.26,
    radius: 0.23,
    taper: 0.3,
    lobes: 34,
    lobe_radius: 0.076,
    plumpness: 1.3,
    lift: -0.7,
    ..FINE
};
const POPLAR: Habit = Habit {
    trunk_radius: 0.016,
    fork: 0.1,
    leader: 0.85,
    skirt: 0.08,
    radius: 0.125,
    taper: 0.3,
    lobes: 36,
    lobe_radius: 0.058,
    plumpness: 1.6,
    lift: 0.8,
    ..OAK
};
const PINE: Habit = Habit {
    spray: Card::Needles,
    trunk_radius: 0.015,
    fork: 0.42,
    leader: 0.9,
    skirt: 0.44,
    radius: 0.26,
    taper: 0.3,
    lobes: 28,
    lobe_radius: 0.088,
    plumpness: 0.6,
    lift: 0.35,
    ..FINE
};
const ACACIA: Habit = Habit {
    fork: 0.24,
    leader: 0.36,
    skirt: 0.68,
    radius: 0.72,
    taper: 0.0,
    lobes: 30,
    lobe_radius: 0.19,
    plumpness: 0.42,
    ..FINE
};
const SNAG: Habit =
    Habit { spray: Card::Twigs, mass: Card::Twigs, radius: 0.3, lobes: 15, sprays_in_a_lobe: 3, leader: 0.8, ..OAK };
const SHRUB: Habit = Habit {
    trunk_radius: 0.025,
    fork: 0.04,
    leader: 0.3,
    skirt: -0.08,
    radius: 0.7,
    taper: 0.2,
    lobes: 14,
    lobe_radius: 0.3,
    plumpness: 0.9,
    lift: 0.25,
    ..FINE
};
const SAGEBRUSH: Habit = Habit { radius: 0.85, lobes: 9, lobe_radius: 0.36, sprays_in_a_lobe: 7, lift: 0.7, ..SHRUB };

impl Species {
    pub(crate) const ALL: [Self; 20] = {
        use Species::*;
        [
            Oak, Beech, Lime, Birch, Poplar, Spruce, Fir, Pine, Palm, Acacia, Snag, Cactus, Shrub, Sagebrush, Reeds,
            Fern, Log, Boulder, Slab, Stone,
        ]
    };

    pub(super) fn grow(self) -> [Model; 2] {
        let rng = &mut Rng::with_seed(self as u64);
        match self {
            Self::Oak => OAK.grow(rng),
            Self::Beech => BEECH.grow(rng),
            Self::Lime => LIME.grow(rng),
            Self::Birch => BIRCH.grow(rng),
            Self::Poplar => POPLAR.grow(rng),
            Self::Pine => PINE.grow(rng),
            Self::Acacia => ACACIA.grow(rng),
            Self::Snag => SNAG.grow(rng),
            Self::Shrub => SHRUB.grow(rng),
            Self::Sagebrush => SAGEBRUSH.grow(rng),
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

    pub(crate) fn is_rock(self) -> bool {
        matches!(self, Self::Boulder | Self::Slab | Self::Stone)
    }

    /// Whether light comes through it and the wind moves it.
    pub(crate) fn is_leafy(self) -> bool {
        !self.is_rock() && !matches!(self, Self::Snag | Self::Log | Self::Cactus)
    }

    /// Linear albedo, where it is brightest.
    pub(crate) fn bark(self) -> Vec3 {
        match self {
            Self::Birch => vec3(0.52, 0.5, 0.45),
            Self::Pine => vec3(0.2, 0.115, 0.07),
            Self::Beech | Self::Poplar => vec3(0.17, 0.155, 0.125),
            Self::Snag | Self::Sagebrush => vec3(0.22, 0.195, 0.165),
            Self::Palm | Self::Reeds => vec3(0.23, 0.17, 0.11),
            _ => vec3(0.135, 0.1, 0.07),
        }
    }

    /// The linear albedos that its leaves range between, where they are brightest.
    pub(in crate::scenery) fn leaves(self) -> [Vec3; 2] {
        match self {
            Self::Oak => [vec3(0.05, 0.1, 0.024), vec3(0.095, 0.135, 0.026)],
            Self::Beech | Self::Shrub => [vec3(0.048, 0.108, 0.026), vec3(0.1, 0.15, 0.028)],
            Self::Lime | Self::Poplar | Self::Fern => [vec3(0.06, 0.125, 0.028), vec3(0.115, 0.16, 0.032)],
            Self::Birch => [vec3(0.085, 0.145, 0.032), vec3(0.145, 0.18, 0.038)],
            Self::Spruce => [vec3(0.034, 0.075, 0.03), vec3(0.065, 0.1, 0.028)],
            Self::Fir => [vec3(0.032, 0.072, 0.04), vec3(0.052, 0.095, 0.036)],
            Self::Pine => [vec3(0.046, 0.09, 0.038), vec3(0.08, 0.115, 0.036)],
            Self::Palm | Self::Acacia => [vec3(0.068, 0.11, 0.03), vec3(0.115, 0.14, 0.04)],
            Self::Cactus => [vec3(0.08, 0.125, 0.058), vec3(0.12, 0.15, 0.065)],
            Self::Sagebrush => [vec3(0.115, 0.14, 0.085), vec3(0.19, 0.17, 0.08)],
            Self::Reeds => [vec3(0.1, 0.16, 0.045), vec3(0.19, 0.2, 0.065)],
            Self::Snag | Self::Log | Self::Boulder | Self::Slab | Self::Stone => [self.bark(); 2],
        }
    }
}
