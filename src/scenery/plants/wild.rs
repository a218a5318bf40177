//! Chooses the wild plants and rocks that suit the habitat at each point.

use fastrand::Rng;

use super::models::Species;
use super::scatter::{GroundSample, ramp};
use crate::scenery::RngExt;
use crate::terrain::Habitat;

/// The side of the grid squares that each have one chance of a tree.
pub(super) const TREE_SQUARE_M: f64 = 6.4;
/// The side of the grid squares that each have one chance of a bush or a rock.
pub(super) const BUSH_SQUARE_M: f64 = 4.0;
/// The side of the grid squares that each have one chance of a fern or a stone.
pub(super) const GROUND_COVER_SQUARE_M: f64 = 1.0;
/// The steepest slope, as rise over run, on which anything stands.
pub(super) const MAX_SLOPE: f64 = 1.25;

/// The typical width of a stand of trees of one species.
const STAND_WIDTH_M: f64 = 140.0;
const THICKET_WIDTH_M: f64 = 37.0;

/// The plant that was chosen for a point, before the check that there is room for it.
#[derive(Clone, Copy)]
pub(super) struct PlantChoice {
    pub species: Species,
    pub height_m: f64,
    pub is_in_wood: bool,
}

/// The fraction of a habitat that is grassland or wood.
pub(super) fn grass_or_wood_fraction(habitat: &Habitat) -> f32 {
    (1.0 - habitat.desert - habitat.tundra - habitat.alpine - habitat.beach).max(0.0)
}

/// The fraction of a habitat that has soil to root in.
pub(super) fn soil_fraction(habitat: &Habitat) -> f32 {
    ramp(0.6, 0.1, habitat.rock)
        * ramp(0.35, 0.05, habitat.snow)
        * (1.0 - 0.9 * habitat.scree)
        * (1.0 - dune_fraction(habitat))
}

/// The fraction of a habitat that is drifting sand, on which next to nothing stands.
fn dune_fraction(habitat: &Habitat) -> f32 {
    0.94 * ramp(0.85, 0.97, habitat.arid) * ramp(0.6, 0.2, habitat.damp)
}

pub(super) fn choose_tree(sample: &GroundSample, rng: &mut Rng) -> Option<PlantChoice> {
    let (habitat, roll) = (&sample.habitat, rng.f32());
    let in_woods = ramp(0.05, 0.75, habitat.woods) * 0.9;
    // Most squares of open land are rejected here, before any noise is sampled.
    if sample.slope > MAX_SLOPE || roll > in_woods + 0.2 {
        return None;
    }
    let thicket = sample.clump_noise(THICKET_WIDTH_M);
    if roll < in_woods * (0.72 + 0.5 * thicket).min(1.0) {
        return Some(choose_woodland_tree(sample, rng));
    }
    let grove = ramp(0.72, 0.95, thicket) * ramp(0.55, 0.85, sample.clump_noise(3.1 * STAND_WIDTH_M));
    let (odds, hot) = (soil_fraction(habitat) * (0.012 + grove), ramp(0.6, 0.8, habitat.warmth));
    let (mild, watered) =
        (grass_or_wood_fraction(habitat), habitat.damp * habitat.damp * thicket * soil_fraction(habitat));
    let (cold, temperate) = (ramp(0.45, 0.33, habitat.warmth), mild * ramp(0.33, 0.45, habitat.warmth));
    let odds = [
        (Species::Oak, 14.0, temperate * (1.0 - hot) * odds * 0.11),
        (Species::Spruce, 15.0, mild * cold * odds * 0.11),
        (Species::Birch, 13.0, mild * (1.0 - hot) * odds * 0.04),
        (Species::Poplar, 21.0, temperate * watered * 0.03),
        (Species::Lime, 12.0, temperate * watered * 0.04),
        (Species::Acacia, 8.0, mild * hot * odds * 0.2 + habitat.desert * (1.0 - habitat.desert) * 0.02),
        (Species::Palm, 13.0, habitat.desert * watered * 0.08 + habitat.beach * (1.0 - habitat.beach) * hot * 0.4),
        (Species::Cactus, 5.5, habitat.desert.powi(2) * soil_fraction(habitat) * thicket * 0.035),
        (Species::Fir, 5.0, habitat.tundra * (1.0 - habitat.alpine) * odds * 0.1),
        (Species::Snag, 6.0, (habitat.tundra + habitat.desert) * odds * 0.02),
    ];
    pick_weighted(odds, rng.f32() * (in_woods + 0.2), rng)
}

/// The species and height that people would plant instead, where the climate does not suit the given species.
pub(super) fn substitute_for_climate(species: Species, height_m: f64, habitat: &Habitat) -> (Species, f64) {
    match species {
        Species::Shrub if habitat.arid > 0.6 => (Species::Sagebrush, 0.6 * height_m),
        Species::Shrub => (species, height_m),
        Species::Oak | Species::Birch if habitat.arid > 0.6 => (Species::Acacia, 0.55 * height_m),
        _ if habitat.arid > 0.6 => (Species::Palm, 0.85 * height_m),
        Species::Lime | Species::Poplar if habitat.warmth < 0.35 => (Species::Birch, 0.8 * height_m),
        Species::StreetPlane => (species, height_m),
        _ if habitat.warmth < 0.35 => (Species::Spruce, 0.8 * height_m),
        _ => (species, height_m),
    }
}

/// Chooses a tree for a wood. Conifers grow in stands where it is cold or high, and trees are stunted at the wood's
/// edge and toward the tree line.
fn choose_woodland_tree(sample: &GroundSample, rng: &mut Rng) -> PlantChoice {
    let (habitat, stand) = (&sample.habitat, sample.clump_noise(STAND_WIDTH_M) - 0.5);
    let harshness = (habitat.alpine + habitat.tundra).min(1.0);
    // The conifers grow about where `canopy_colour` in `palette.wgsl` paints them on distant land.
    let upland = ramp(0.0, 0.25, habitat.altitude) * 0.25;
    let cold = 1.0 - habitat.warmth + upland + harshness * 0.3 + stand * 0.3 + (rng.f32() - 0.5) * 0.2;
    let (species, height_m) = match (cold, sample.clump_noise(0.6 * STAND_WIDTH_M) * 0.6 + rng.f32() * 0.4) {
        _ if rng.chance(0.012) => (Species::Snag, 13.0),
        (0.72.., ..0.5) => (Species::Fir, 21.0),
        (0.57.., ..0.68) => (Species::Spruce, 23.0),
        (0.57.., ..0.8) => (Species::Pine, 21.0),
        (0.57.., _) | (0.42.., 0.7..) => (Species::Birch, 17.0),
        (0.42.., ..0.27) => (Species::Pine, 21.0),
        _ if habitat.warmth < 0.33 => (Species::Birch, 16.0),
        (..0.2, 0.6..) => (Species::Palm, 17.0),
        (..0.3, ..0.35) => (Species::Acacia, 12.0),
        (_, ..0.42) => (Species::Oak, 16.5),
        (_, ..0.6) => (Species::Beech, 20.0),
        _ => (Species::Lime, 17.0),
    };
    let vigour = (0.62 + 0.38 * ramp(0.1, 0.8, habitat.woods)) * (1.0 - 0.5 * harshness);
    let age = if rng.chance(0.14) { rng.between(0.35, 0.7) } else { rng.between(0.78, 1.2) };
    PlantChoice { species, height_m: height_m * f64::from(vigour) * age, is_in_wood: habitat.woods > 0.4 }
}

pub(super) fn choose_bush_or_rock(sample: &GroundSample, rng: &mut Rng) -> Option<PlantChoice> {
    const MAX_PROBABILITY: f32 = 0.5;
    let (habitat, roll) = (&sample.habitat, rng.f32());
    if roll > MAX_PROBABILITY || sample.slope > MAX_SLOPE {
        return None;
    }
    let (thicket, soil) = (sample.clump_noise(0.6 * THICKET_WIDTH_M), soil_fraction(habitat));
    let (dense, mild, woods) = (ramp(0.62, 0.95, thicket), grass_or_wood_fraction(habitat) * soil, habitat.woods);
    let stony = (habitat.scree * 0.2 + habitat.rock * 0.04 + habitat.alpine * 0.04 + habitat.tundra * 0.035)
        + (habitat.desert * 0.012 + habitat.beach * 0.008 + woods * 0.008 + 0.001);
    let stony = stony
        * (0.15 + 2.0 * ramp(0.45, 0.05, thicket))
        * ramp(1.0, 0.4, habitat.snow)
        * (1.0 - dune_fraction(habitat));
    let level = ramp(0.15, 0.04, sample.slope as f32);
    let odds = [
        (Species::Boulder, 1.0, stony * 0.55),
        (Species::Slab, 0.7, stony * 0.4),
        (Species::Boulder, 2.4, stony * 0.05),
        (Species::Reeds, 1.9, soil * ramp(0.7, 0.95, habitat.damp) * level * thicket * (1.0 - habitat.alpine) * 0.5),
        (Species::Shrub, 2.3, mild * (woods * (1.0 - woods) * 0.5 + dense * (0.012 + 0.1 * habitat.damp))),
        (Species::Shrub, 1.6, soil * woods * (0.03 + 0.2 * dense)),
        (Species::Fir, 2.6, soil * woods * ramp(0.55, 0.35, habitat.warmth) * 0.05),
        (Species::Log, 1.1, woods * ramp(0.25, 0.1, sample.slope as f32) * 0.012),
        (Species::Sagebrush, 0.95, soil * habitat.desert * (0.04 + 0.2 * thicket * thicket + 0.2 * habitat.damp)),
        (Species::Shrub, 0.7, soil * (habitat.tundra + habitat.alpine * (1.0 - habitat.alpine)) * dense * 0.35),
    ];
    pick_weighted(odds, roll, rng)
}

pub(super) fn choose_fern_or_stone(sample: &GroundSample, rng: &mut Rng) -> Option<PlantChoice> {
    const MAX_PROBABILITY: f32 = 0.6;
    let (habitat, roll) = (&sample.habitat, rng.f32());
    if roll > MAX_PROBABILITY || sample.slope > MAX_SLOPE {
        return None;
    }
    let patch = sample.clump_noise(9.0);
    let stony = habitat.scree * 0.5
        + habitat.rock * 0.1
        + habitat.desert * (1.0 - dune_fraction(habitat)) * 0.16
        + habitat.beach * 0.05;
    let stony = (stony + (habitat.alpine + habitat.tundra) * 0.1 + habitat.woods * 0.02) * ramp(0.5, 0.1, habitat.snow);
    let shade = ramp(0.3, 0.8, sample.canopy_cover()) * soil_fraction(habitat);
    let odds = [
        (Species::Fern, 0.6, shade * (1.0 - habitat.desert) * ramp(0.4, 0.8, patch) * 0.45),
        (Species::Stone, 0.075, stony * (1.2 - patch)),
        (Species::Stone, 0.2, stony * (1.0 - patch) * 0.3),
    ];
    pick_weighted(odds, roll, rng)
}

/// Picks one of the options, each a species with its usual height and its probability. `roll` is a uniform random
/// number, and picks nothing if it exceeds the sum of the probabilities.
fn pick_weighted<const N: usize>(
    options: [(Species, f64, f32); N],
    mut roll: f32,
    rng: &mut Rng,
) -> Option<PlantChoice> {
    let (species, height_m, _) = options.into_iter().find(|&(_, _, chance)| {
        roll -= chance;
        roll < 0.0
    })?;
    let size = if species.is_rock() { 0.45 + 1.2 * rng.f64().powi(2) } else { rng.between(0.62, 1.22) };
    Some(PlantChoice { species, height_m: height_m * size, is_in_wood: false })
}

#[cfg(test)]
mod tests {
    use glam::dvec3;
    use rustc_hash::FxHashMap;

    use super::*;

    /// Counts the plants of each species that are chosen at 40,000 points, spread over many stands and thickets.
    fn count_species(habitat: Habitat) -> impl Fn(&[Species]) -> u32 {
        let (rng, mut counts) = (&mut Rng::with_seed(1), FxHashMap::<Species, u32>::default());
        for _ in 0..40_000 {
            let foot = dvec3(rng.f64(), rng.f64(), 0.0) * 20_000.0;
            let sample = GroundSample { foot, slope: 0.1, habitat, cover: Default::default(), seed: 1 };
            for choice in [choose_tree(&sample, rng), choose_bush_or_rock(&sample, rng)].into_iter().flatten() {
                *counts.entry(choice.species).or_default() += 1;
            }
        }
        move |kinds| kinds.iter().filter_map(|species| counts.get(species)).sum()
    }

    #[test]
    fn each_biome_has_its_own_plants_and_rocks() {
        use Species::*;
        let (broadleaves, conifers, rocks) = (&[Oak, Beech, Lime], &[Spruce, Fir], &[Boulder, Slab]);
        let mild = Habitat { warmth: 0.6, ..Habitat::default() };
        let meadow = count_species(mild);
        assert!((20..400).contains(&meadow(broadleaves)) && meadow(&[Cactus, Palm, Sagebrush]) == 0);
        let wood = count_species(Habitat { woods: 1.0, ..mild });
        assert!(wood(broadleaves) > 15_000 && wood(broadleaves) > 5 * wood(conifers));
        let taiga = count_species(Habitat { woods: 1.0, warmth: 0.25, ..mild });
        assert!(taiga(conifers) > 15_000 && taiga(broadleaves) == 0);
        let desert = count_species(Habitat { desert: 1.0, arid: 0.85, warmth: 0.9, ..mild });
        let sand = count_species(Habitat { desert: 1.0, arid: 1.0, warmth: 0.9, ..mild });
        assert!(sand(&Species::ALL) * 10 < desert(&Species::ALL));
        assert!(desert(&[Cactus]) > 100 && desert(&[Sagebrush]) > 1000 && desert(broadleaves) + desert(conifers) == 0);
        let tundra = count_species(Habitat { tundra: 1.0, warmth: 0.1, ..mild });
        assert!(tundra(&[Shrub]) > 300 && tundra(rocks) > 300 && tundra(broadleaves) == 0);
        let alps = count_species(Habitat { alpine: 1.0, ..mild });
        assert!(alps(rocks) > 5 * meadow(rocks) && alps(broadleaves) + alps(conifers) == 0);
        let beaches = [0.4, 0.9].map(|warmth| count_species(Habitat { beach: 0.6, warmth, ..mild })(&[Palm]));
        assert!(beaches[0] == 0 && beaches[1] > 300, "{beaches:?}");
        assert_eq!(count_species(Habitat { alpine: 1.0, snow: 1.0, ..mild })(&Species::ALL), 0);
    }
}
