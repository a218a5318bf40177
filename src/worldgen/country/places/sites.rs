//! Chooses the sites, sizes and street patterns of a region's places.

use std::f64::consts::TAU;

use fastrand::Rng;
use glam::DVec2;

use super::names::{Surroundings, place_name};
use super::streets::{StreetPlan, lay_streets};
use crate::scenery::RngExt;
use crate::worldgen::country::draft::RegionDraft;
use crate::worldgen::country::place::{PlaceRank, PopulatedPlace, StreetPattern};
use crate::worldgen::country::region::{Region, RngStream};

const ORIGIN_CITY_RADIUS_M: f64 = 820.0;
/// The least distance between the edges of two places.
const MIN_PLACE_GAP_M: f64 = 650.0;
/// The least distance from a place's edge to the region's border.
const MIN_BORDER_GAP_M: f64 = 330.0;
/// The steepest ground that counts as buildable, as rise over run.
const MAX_SITE_SLOPE: f64 = 0.13;
/// The least share of a site that must be dry and no steeper than [`MAX_SITE_SLOPE`].
const MIN_BUILDABLE_SHARE: f64 = 0.6;
/// The number of points that a site is judged by.
const PROBES: usize = 48;

/// Plans up to three places with their streets, starting with the largest. A region with no city and no gates gets
/// none.
pub(crate) fn plan_places(
    draft: &mut RegionDraft,
    is_city: bool,
    snow_line_m: f64,
    has_gates: bool,
) -> Vec<StreetPlan> {
    let rng = &mut draft.region.rng(draft.seed, RngStream::Places);
    let first = match rng.f64() {
        _ if is_city => PlaceRank::City,
        ..0.3 => PlaceRank::Town,
        _ => PlaceRank::Village,
    };
    let second = if rng.f64() < 0.35 { PlaceRank::Village } else { PlaceRank::Hamlet };
    let (mut taken, mut street_plans): (Vec<(DVec2, f64)>, _) = (Vec::new(), Vec::new());
    for wanted in [first, second, PlaceRank::Hamlet].into_iter().filter(|_| is_city || has_gates) {
        // Where the land has no room for a place of the wanted rank, a smaller place is tried.
        for rank in [PlaceRank::City, PlaceRank::Town, PlaceRank::Village, PlaceRank::Hamlet]
            .into_iter()
            .filter(|&rank| rank <= wanted)
        {
            let Some((centre, radius_m)) = choose_site(draft, rank, snow_line_m, &taken, rng) else { continue };
            let (surroundings, is_sloping) = surroundings_and_is_sloping(draft, centre, radius_m);
            let pattern = match (rank, rng.f64()) {
                (PlaceRank::City, ..0.5) => StreetPattern::Radial,
                (PlaceRank::City, _) => StreetPattern::Grid,
                _ if is_sloping => StreetPattern::Organic,
                (PlaceRank::Town, ..0.35) => StreetPattern::Radial,
                (PlaceRank::Town, ..0.7) | (PlaceRank::Village, ..0.2) => StreetPattern::Grid,
                _ => StreetPattern::Organic,
            };
            let place = PopulatedPlace {
                name: place_name(surroundings, rng),
                rank,
                pattern,
                centre,
                radius_m,
                parks: Vec::new(),
            };
            if let Some(street_plan) = lay_streets(draft, place, rng) {
                taken.push((centre, radius_m));
                street_plans.push(street_plan);
                break;
            }
        }
    }
    street_plans
}

/// The centre and radius of the best site for a place of this rank, clear of the discs in `taken`.
fn choose_site(
    draft: &RegionDraft,
    rank: PlaceRank,
    snow_line_m: f64,
    taken: &[(DVec2, f64)],
    rng: &mut Rng,
) -> Option<(DVec2, f64)> {
    const TRIES: usize = 160;
    let [least_m, most_m] = match rank {
        PlaceRank::City if draft.region.centre() == DVec2::ZERO => return Some((DVec2::ZERO, ORIGIN_CITY_RADIUS_M)),
        PlaceRank::City => return Some((draft.region.centre(), rng.between(800.0, 1100.0))),
        PlaceRank::Town => [400.0, 620.0],
        PlaceRank::Village => [210.0, 330.0],
        PlaceRank::Hamlet => [115.0, 170.0],
    };
    let radius_m = rng.between(least_m, most_m);
    let within_m = Region::HALF_M - MIN_BORDER_GAP_M - radius_m;
    let score = |centre: DVec2| {
        let is_clear =
            taken.iter().all(|&(other, other_m)| centre.distance(other) > radius_m + other_m + MIN_PLACE_GAP_M)
                && probe_points(centre, radius_m + 120.0).all(|at| draft.occupancy.is_free(at));
        let fits =
            |at: DVec2| !draft.terrain.is_wet(at, 16.0) && draft.terrain.gradient(at, 48.0).length() < MAX_SITE_SLOPE;
        if !is_clear || !fits(centre) || draft.terrain.height_m(centre) > 0.75 * snow_line_m {
            return None;
        }
        let share = probe_points(centre, radius_m).filter(|&at| fits(at)).count() as f64 / PROBES as f64;
        // Sites by water are preferred, and the largest place is drawn toward the region's centre.
        let is_by_water =
            matches!(surroundings_and_is_sloping(draft, centre, radius_m).0, Surroundings::Shore | Surroundings::River);
        let remoteness = if taken.is_empty() { centre.distance(draft.region.centre()) / Region::SIDE_M } else { 0.0 };
        (share >= MIN_BUILDABLE_SHARE).then_some((share + 0.25 * f64::from(is_by_water) - remoteness, centre))
    };
    let candidates =
        (0..TRIES).map(|_| draft.region.centre() + (DVec2::new(rng.f64(), rng.f64()) * 2.0 - 1.0) * within_m);
    candidates.filter_map(score).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, centre)| (centre, radius_m))
}

/// The surroundings of a site, and whether the site is too steep for straight streets.
fn surroundings_and_is_sloping(draft: &RegionDraft, centre: DVec2, radius_m: f64) -> (Surroundings, bool) {
    let around = || probe_points(centre, radius_m + 100.0);
    let slope = around().map(|at| draft.terrain.gradient(at, 48.0).length()).sum::<f64>() / PROBES as f64;
    let surroundings = match slope {
        _ if around().filter(|&at| draft.terrain.depth_m(at) > 0.0).count() > 3 => Surroundings::Shore,
        _ if around().any(|at| draft.terrain.is_wet(at, 16.0)) => Surroundings::River,
        0.07.. => Surroundings::Hills,
        _ => Surroundings::Plain,
    };
    (surroundings, slope > 0.05)
}

/// Points spread evenly over a disc, in a sunflower spiral.
fn probe_points(centre: DVec2, radius_m: f64) -> impl Iterator<Item = DVec2> {
    let turn = DVec2::from_angle(TAU * 0.381_966);
    let headings = std::iter::successors(Some(DVec2::X), move |heading| Some(heading.rotate(turn)));
    headings
        .zip(0..PROBES)
        .map(move |(heading, rank)| centre + heading * radius_m * ((rank as f64 + 0.5) / PROBES as f64).sqrt())
}
