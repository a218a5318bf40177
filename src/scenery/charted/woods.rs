//! A map's trees: as likely as the land's cover makes them, and of the species that suit its latitude.

use fastrand::Rng;

use super::design::Climate;
use crate::scenery::Dice;
use crate::scenery::flora::Species;
use crate::scenery::sowing::{Plot, Spot};
use crate::scenery::wild::{self, Seedling};

/// The chance of a tree in a square.
const IN_WOODS: f64 = 0.75;
const IN_PARKS: f64 = 0.13;
const IN_GARDENS: f64 = 0.15;
const BY_A_TOWN_STREET: f64 = 0.3;
const ON_PAVING: f64 = 0.017;

/// Where the map has no cover, the wild takes over.
pub(super) fn tree(plot: &Plot, spot: &Spot, latitude_deg: f64, rng: &mut Rng) -> Option<Seedling> {
    let (cover, foot_m, moisture) = (spot.cover, spot.foot.z, 1.0 - plot.ground.aridity());
    let is_kerbside = || plot.kerb_distance_m(spot.foot.truncate()).is_some();
    let (chance, height_m) = match cover {
        _ if (cover.hard > 64 && cover.tended == 0) || cover.hard > 160 || spot.slope > wild::MAX_SLOPE => return None,
        _ if cover.wood > 127 => (IN_WOODS, 17.0),
        _ if cover.hard > 64 && is_kerbside() => (BY_A_TOWN_STREET * moisture, 10.0),
        _ if cover.hard > 64 => (ON_PAVING, 9.5),
        _ if cover.tended > 190 => (IN_PARKS, 14.0),
        _ if cover.tended > 64 => (IN_GARDENS * (0.25 + moisture).min(1.0), 10.0),
        _ => return wild::tree(spot, rng),
    };
    if !rng.chance(chance) {
        return None;
    }
    let has_palms =
        (moisture < 0.8 || latitude_deg.abs() < 30.0) && foot_m < 150.0 + (35.0 - latitude_deg.abs()).max(0.0) * 50.0;
    let (in_a_wood, altitude) = (cover.wood > 127, foot_m / plot.ground.tree_line_m());
    let conifer = rng.pick([Species::Spruce, Species::Spruce, Species::Fir, Species::Pine]);
    let (species, stature) = match (Climate::at(latitude_deg, foot_m), rng.f64()) {
        _ if !in_a_wood && cover.hard <= 64 && rng.chance(0.25) => (Species::Shrub, 0.22),
        (Climate::Warm, ..0.3) if !in_a_wood && has_palms => (Species::Palm, 1.1),
        (Climate::Warm, 0.9..) if !in_a_wood => (Species::Poplar, 1.2),
        (Climate::Warm, 0.7..) if moisture < 0.5 => (Species::Acacia, 0.7),
        (Climate::Warm, 0.7..) => (Species::Pine, 1.0),
        (Climate::Warm, _) => (rng.pick([Species::Oak, Species::Oak, Species::Lime]), 0.82),
        (Climate::Mountain, dice) if dice < altitude + if in_a_wood { 0.25 } else { -0.2 } => {
            (conifer, 1.25 - 2.0 * (altitude - 0.8).clamp(0.0, 0.3))
        }
        (Climate::Northern, ..0.6) if in_a_wood => (conifer, 1.25),
        (Climate::Northern | Climate::Mountain, 0.7..) => (Species::Birch, 1.1),
        (_, ..0.12) if cover.hard <= 64 => (conifer, 1.2),
        _ if cover.hard > 64 => (Species::Lime, 1.0),
        _ => (rng.pick([Species::Oak, Species::Beech, Species::Lime]), 1.05),
    };
    Some(Seedling { species, height_m: height_m * stature * rng.between(0.7, 1.2), in_a_wood })
}
