//! Chooses the trees of a map. The land cover decides how likely a tree is, and the latitude decides its species.

use fastrand::Rng;

use super::models::Species;
use super::scatter::{GroundSample, ScatterArea};
use super::wild::{self, PlantChoice};
use crate::scenery::RngExt;
use crate::scenery::mapped::RegionalClimate;

/// The probability of a tree in one grid square of a mapped wood.
const CHANCE_IN_WOODS: f64 = 0.75;
const CHANCE_IN_PARKS: f64 = 0.13;
const CHANCE_IN_GARDENS: f64 = 0.15;
const CHANCE_BY_TOWN_STREET: f64 = 0.3;
const CHANCE_ON_PAVING: f64 = 0.017;

/// Chooses the tree for a point, if any. Where the map has no land cover, wild trees grow.
pub(super) fn choose_tree(
    area: &ScatterArea,
    sample: &GroundSample,
    latitude_deg: f64,
    rng: &mut Rng,
) -> Option<PlantChoice> {
    let (cover, foot_m, moisture) = (sample.cover, sample.foot.z, 1.0 - area.ground.aridity());
    let is_kerbside = || area.kerb_distance_m(sample.foot.truncate()).is_some();
    let (chance, height_m) = match cover {
        _ if (cover.paving_or_sand > 64 && cover.garden_or_park == 0)
            || cover.paving_or_sand > 160
            || sample.slope > wild::MAX_SLOPE =>
        {
            return None;
        }
        _ if cover.wood > 127 => (CHANCE_IN_WOODS, 17.0),
        _ if cover.paving_or_sand > 64 && is_kerbside() => (CHANCE_BY_TOWN_STREET * moisture, 10.0),
        _ if cover.paving_or_sand > 64 => (CHANCE_ON_PAVING, 9.5),
        _ if cover.garden_or_park > 190 => (CHANCE_IN_PARKS, 14.0),
        _ if cover.garden_or_park > 64 => (CHANCE_IN_GARDENS * (0.25 + moisture).min(1.0), 10.0),
        _ => return wild::choose_tree(sample, rng),
    };
    if !rng.chance(chance) {
        return None;
    }
    let has_palms =
        (moisture < 0.8 || latitude_deg.abs() < 30.0) && foot_m < 150.0 + (35.0 - latitude_deg.abs()).max(0.0) * 50.0;
    let (is_in_wood, altitude) = (cover.wood > 127, foot_m / area.ground.tree_line_m());
    let conifer = rng.pick([Species::Spruce, Species::Spruce, Species::Fir, Species::Pine]);
    let (species, height_scale) = match (RegionalClimate::at(latitude_deg, foot_m), rng.f64()) {
        _ if !is_in_wood && cover.paving_or_sand <= 64 && rng.chance(0.25) => (Species::Shrub, 0.22),
        (RegionalClimate::Warm, ..0.3) if !is_in_wood && has_palms => (Species::Palm, 1.1),
        (RegionalClimate::Warm, 0.9..) if !is_in_wood => (Species::Poplar, 1.2),
        (RegionalClimate::Warm, 0.7..) if moisture < 0.5 => (Species::Acacia, 0.7),
        (RegionalClimate::Warm, 0.7..) => (Species::Pine, 1.0),
        (RegionalClimate::Warm, _) => (rng.pick([Species::Oak, Species::Oak, Species::Lime]), 0.82),
        (RegionalClimate::Mountain, roll) if roll < altitude + if is_in_wood { 0.25 } else { -0.2 } => {
            (conifer, 1.25 - 2.0 * (altitude - 0.8).clamp(0.0, 0.3))
        }
        (RegionalClimate::Northern, ..0.6) if is_in_wood => (conifer, 1.25),
        (RegionalClimate::Northern | RegionalClimate::Mountain, 0.7..) => (Species::Birch, 1.1),
        (_, ..0.12) if cover.paving_or_sand <= 64 => (conifer, 1.2),
        _ if cover.paving_or_sand > 64 => (Species::Lime, 1.0),
        _ => (rng.pick([Species::Oak, Species::Beech, Species::Lime]), 1.05),
    };
    Some(PlantChoice { species, height_m: height_m * height_scale * rng.between(0.7, 1.2), is_in_wood })
}
