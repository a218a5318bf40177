//! Where the cities are, and which borders the motorways between them cross. Both follow from the coarsest land alone.
//!
//! Each block of 5 × 5 regions may have a city in its inner nine. A motorway keeps to its city's row or column, and
//! steps aside only in the outer ring of a block, so no two ever share a region but a city's.

use glam::{DVec2, IVec2};

use super::Region;
use super::region::Matter;
use crate::terrain::{HeightField, Relief};

const BLOCK: i32 = 5;
const SPACING_M: f64 = 256.0;
const SITE_RADIUS_M: f64 = 1024.0;
/// A city needs this share of its site to be dry, and no steeper than this.
const LEAST_FIT_SHARE: f64 = 0.55;
const STEEPEST_SITE: f64 = 0.085;
/// A motorway crosses a border within this of its middle.
const CROSSING_WITHIN_M: f64 = 768.0;
/// The most that it climbs from one border to the next, which leaves it room within its grade.
const STEEPEST_LEG: f64 = 0.034;

/// How far the finer land may be from the coarse, and still be followed.
const LEEWAY_M: f64 = 8.0;
const TALLEST_BANK_M: f64 = 20.0;
const DEEPEST_AT_A_CITY_M: f64 = 14.0;

/// Where a motorway crosses a region's border, roughly.
#[derive(Clone, Copy)]
pub(super) struct Crossing {
    pub at: DVec2,
    /// Where the land is higher than this, it is in a cutting or a tunnel.
    pub highest_m: f64,
    pub inward: IVec2,
    pub number: u32,
}

fn block_of(region: Region) -> IVec2 {
    (region.0 + BLOCK / 2).div_euclid(IVec2::splat(BLOCK))
}

fn city_in(field: &HeightField, block: IVec2) -> Option<Region> {
    let middle = Region(block * BLOCK);
    if block == IVec2::ZERO {
        return Some(middle);
    }
    let fitness = |region: Region| {
        let relief = Relief::of_field(field, region.centre(), SITE_RADIUS_M + SPACING_M, SPACING_M);
        let probes = (0..49)
            .map(|at| region.centre() + DVec2::new(f64::from(at % 7 - 3), f64::from(at / 7 - 3)) * SITE_RADIUS_M / 3.5);
        let fits = |at: &DVec2| {
            relief.depth_m(*at) < -2.0
                && relief.gradient(*at, SPACING_M / 2.0).length() < STEEPEST_SITE
                && relief.height_m(*at) < field.snow_line_m() / 2.0
        };
        let share = probes.filter(fits).count() as f64 / 49.0;
        let luck = 0.3 * region.dice(field.settings().seed, Matter::City).f64();
        (share >= LEAST_FIT_SHARE && fits(&region.centre())).then_some((share + luck, region))
    };
    middle.with_neighbours(1).filter_map(fitness).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, region)| region)
}

pub(super) fn is_city(field: &HeightField, region: Region) -> bool {
    (region.0 - block_of(region) * BLOCK).abs().max_element() <= 1 && city_in(field, block_of(region)) == Some(region)
}

/// The regions from one city to that of the next block along an axis, both included.
fn course([from, to]: [Region; 2], axis: IVec2) -> Vec<IVec2> {
    let (aside, last_in_block) = (IVec2::ONE - axis, (block_of(from) * BLOCK).dot(axis) + BLOCK / 2);
    let (mut regions, mut at) = (vec![from.0], from.0);
    while at != to.0 {
        at += axis;
        regions.push(at);
        if (last_in_block..=last_in_block + 1).contains(&at.dot(axis)) && at.dot(aside) != to.0.dot(aside) {
            at += aside * (to.0 - at).dot(aside).signum();
            regions.push(at);
        }
    }
    regions
}

/// The lowest and smoothest dry place on the middle part of a border, with its height.
fn pass(field: &HeightField, [from, to]: [IVec2; 2]) -> Option<(DVec2, f64)> {
    let (middle, across) = (Region(from).centre().midpoint(Region(to).centre()), (to - from).as_dvec2());
    let relief = Relief::of_field(field, middle, CROSSING_WITHIN_M + SPACING_M, SPACING_M);
    let steps = (CROSSING_WITHIN_M / SPACING_M) as i32;
    let places = (-steps..=steps).map(|step| middle + across.perp().abs() * f64::from(step) * SPACING_M);
    let is_dry = |at: &DVec2| [-1.0, 0.0, 1.0].iter().all(|by| relief.depth_m(*at + across * by * SPACING_M) < -1.0);
    let cost = |at: &DVec2| {
        relief.height_m(*at) * 0.3 + relief.gradient(*at, SPACING_M).length() * 400.0 + at.distance(middle) * 0.01
    };
    places.filter(is_dry).min_by(|a, b| cost(a).total_cmp(&cost(b))).map(|at| (at, relief.height_m(at)))
}

/// One for each motorway that ends in a city's region, and two where one passes through.
pub(super) fn motorway_crossings(field: &HeightField, region: Region) -> Vec<Crossing> {
    let (block, mut crossings) = (block_of(region), Vec::new());
    for (axis, first) in [IVec2::X, IVec2::Y].into_iter().flat_map(|axis| [(axis, block - axis), (axis, block)]) {
        let within = region.0 - first * BLOCK;
        if within.dot(IVec2::ONE - axis).abs() > 1 || !(-1..=BLOCK + 1).contains(&within.dot(axis)) {
            continue;
        }
        let Some((from, to)) = city_in(field, first).zip(city_in(field, first + axis)) else { continue };
        let course = course([from, to], axis);
        let Some(rank) = course.iter().position(|&at| at == region.0) else { continue };
        let Some(passes) = course.array_windows().map(|&pair| pass(field, pair)).collect::<Option<Vec<_>>>() else {
            continue;
        };
        // Where the land rises too fast, the motorway stays below it. But it must come out at the cities.
        let mut heights_m: Vec<f64> = passes.iter().map(|&(_, height_m)| height_m).collect();
        let last = passes.len() - 1;
        for (leg, &[(from, _), (to, _)]) in passes.array_windows().enumerate() {
            // Nor does it climb to a border on a viaduct.
            let relief = Relief::of_field(field, from.midpoint(to), from.distance(to) / 2.0, SPACING_M);
            for at in [0.25, 0.5, 0.75].map(|share| from.lerp(to, share)) {
                for (end, place) in [(leg, from), (leg + 1, to)] {
                    heights_m[end] =
                        heights_m[end].min(relief.height_m(at) + TALLEST_BANK_M + STEEPEST_LEG * at.distance(place));
                }
            }
        }
        for (at, from) in (1..=last).map(|at| (at, at - 1)).chain((0..last).rev().map(|at| (at, at + 1))) {
            heights_m[at] = heights_m[at].min(heights_m[from] + STEEPEST_LEG * passes[at].0.distance(passes[from].0));
        }
        if [0, last].into_iter().all(|end| passes[end].1 - heights_m[end] < DEEPEST_AT_A_CITY_M) {
            let number = (first.dot(IVec2::ONE - axis) * 2 + axis.y).rem_euclid(90) as u32 + 1;
            let borders = [(rank.wrapping_sub(1), rank.wrapping_sub(1)), (rank, rank + 1)]
                .into_iter()
                .filter(|&(pass, _)| pass <= last);
            crossings.extend(borders.map(|(pass, neighbour)| Crossing {
                at: passes[pass].0,
                highest_m: heights_m[pass] + LEEWAY_M,
                inward: region.0 - course[neighbour],
                number,
            }));
        }
    }
    crossings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn motorways_from_any_cities_share_no_region_but_theirs() {
        let mut dice = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let mut city = |x, y| Region(IVec2::new(x, y) * BLOCK + IVec2::new(dice.i32(-1..=1), dice.i32(-1..=1)));
            let [middle, east, north, west, south] = [city(0, 0), city(1, 0), city(0, 1), city(-1, 0), city(0, -1)];
            let courses = [
                ([middle, east], IVec2::X),
                ([west, middle], IVec2::X),
                ([middle, north], IVec2::Y),
                ([south, middle], IVec2::Y),
            ];
            let mut seen = rustc_hash::FxHashSet::default();
            for course in courses.map(|(ends, axis)| course(ends, axis)) {
                assert!(course.array_windows().all(|[a, b]| (a - b).abs().element_sum() == 1));
                assert!(course[1..course.len() - 1].iter().all(|&region| seen.insert(region)));
            }
        }
    }
}
