//! Which region borders the motorways between cities cross, and roughly where, as decided by the coarsest land alone.
//!
//! A motorway keeps to its city's row or column of regions, and steps aside only in the outer ring of a block. So no
//! two motorways ever share a region, except a city's.

use glam::{DVec2, IVec2};

use crate::terrain::{HeightField, SampledTerrain};
use crate::worldgen::country::places::{CITY_BLOCK_REGIONS, COARSE_SPACING_M, city_block_of, city_in_block};
use crate::worldgen::country::region::Region;

/// The farthest from the middle of a border that a motorway crosses it.
const MAX_CROSSING_OFFSET_M: f64 = 768.0;
/// The steepest mean grade from one border to the next, which leaves the motorway some room within its design grade.
const MAX_LEG_GRADE: f64 = 0.034;

/// The height by which the finer land may exceed the coarse land at a crossing, and still be followed by the motorway.
const HEIGHT_LEEWAY_M: f64 = 8.0;
const MAX_BANK_HEIGHT_M: f64 = 20.0;
const MAX_DEPTH_AT_CITY_M: f64 = 14.0;

/// The rough point where a motorway crosses a region's border.
#[derive(Clone, Copy)]
pub(crate) struct MotorwayCrossing {
    pub position: DVec2,
    /// The greatest height of the motorway at the crossing. Where the land is higher, the motorway is in a cutting or a
    /// tunnel.
    pub max_height_m: f64,
    pub inward: IVec2,
    pub road_number: u32,
}

/// The regions from one city to the city of the next block along an axis, including both cities' regions.
fn corridor_regions([from, to]: [Region; 2], axis: IVec2) -> Vec<IVec2> {
    let (aside, last_in_block) =
        (IVec2::ONE - axis, (city_block_of(from) * CITY_BLOCK_REGIONS).dot(axis) + CITY_BLOCK_REGIONS / 2);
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

/// The lowest and smoothest dry point on the middle part of the border between two regions, with its height.
fn best_border_pass(field: &HeightField, [from, to]: [IVec2; 2]) -> Option<(DVec2, f64)> {
    let (middle, across) = (Region(from).centre().midpoint(Region(to).centre()), (to - from).as_dvec2());
    let terrain =
        SampledTerrain::from_height_field(field, middle, MAX_CROSSING_OFFSET_M + COARSE_SPACING_M, COARSE_SPACING_M);
    let steps = (MAX_CROSSING_OFFSET_M / COARSE_SPACING_M) as i32;
    let candidates = (-steps..=steps).map(|step| middle + across.perp().abs() * f64::from(step) * COARSE_SPACING_M);
    let is_dry =
        |at: &DVec2| [-1.0, 0.0, 1.0].iter().all(|by| terrain.depth_m(*at + across * by * COARSE_SPACING_M) < -1.0);
    let cost = |at: &DVec2| {
        terrain.height_m(*at) * 0.3
            + terrain.gradient(*at, COARSE_SPACING_M).length() * 400.0
            + at.distance(middle) * 0.01
    };
    candidates.filter(is_dry).min_by(|a, b| cost(a).total_cmp(&cost(b))).map(|at| (at, terrain.height_m(at)))
}

/// The motorway crossings on a region's borders: one for each motorway that ends at the region's city, or two where a
/// motorway passes through.
pub(crate) fn motorway_crossings(field: &HeightField, region: Region) -> Vec<MotorwayCrossing> {
    let (block, mut crossings) = (city_block_of(region), Vec::new());
    for (axis, first) in [IVec2::X, IVec2::Y].into_iter().flat_map(|axis| [(axis, block - axis), (axis, block)]) {
        let within = region.0 - first * CITY_BLOCK_REGIONS;
        if within.dot(IVec2::ONE - axis).abs() > 1 || !(-1..=CITY_BLOCK_REGIONS + 1).contains(&within.dot(axis)) {
            continue;
        }
        let Some((from, to)) = city_in_block(field, first).zip(city_in_block(field, first + axis)) else { continue };
        let corridor = corridor_regions([from, to], axis);
        let Some(position) = corridor.iter().position(|&at| at == region.0) else { continue };
        let Some(passes) =
            corridor.array_windows().map(|&pair| best_border_pass(field, pair)).collect::<Option<Vec<_>>>()
        else {
            continue;
        };
        // Where the land rises too fast, the motorway stays below it. A motorway that cannot surface at both cities is
        // not built.
        let mut heights_m: Vec<f64> = passes.iter().map(|&(_, height_m)| height_m).collect();
        let last = passes.len() - 1;
        for (leg, &[(from, _), (to, _)]) in passes.array_windows().enumerate() {
            // The crossings are lowered so that the motorway does not climb to a border on a viaduct.
            let terrain =
                SampledTerrain::from_height_field(field, from.midpoint(to), from.distance(to) / 2.0, COARSE_SPACING_M);
            for at in [0.25, 0.5, 0.75].map(|share| from.lerp(to, share)) {
                for (end, position) in [(leg, from), (leg + 1, to)] {
                    heights_m[end] = heights_m[end]
                        .min(terrain.height_m(at) + MAX_BANK_HEIGHT_M + MAX_LEG_GRADE * at.distance(position));
                }
            }
        }
        for (at, from) in (1..=last).map(|at| (at, at - 1)).chain((0..last).rev().map(|at| (at, at + 1))) {
            heights_m[at] = heights_m[at].min(heights_m[from] + MAX_LEG_GRADE * passes[at].0.distance(passes[from].0));
        }
        if [0, last].into_iter().all(|end| passes[end].1 - heights_m[end] < MAX_DEPTH_AT_CITY_M) {
            let number = (first.dot(IVec2::ONE - axis) * 2 + axis.y).rem_euclid(90) as u32 + 1;
            let borders = [(position.wrapping_sub(1), position.wrapping_sub(1)), (position, position + 1)]
                .into_iter()
                .filter(|&(pass, _)| pass <= last);
            crossings.extend(borders.map(|(pass, neighbour)| MotorwayCrossing {
                position: passes[pass].0,
                max_height_m: heights_m[pass] + HEIGHT_LEEWAY_M,
                inward: region.0 - corridor[neighbour],
                road_number: number,
            }));
        }
    }
    crossings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn motorways_share_no_region_except_those_of_their_cities() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let mut city =
                |x, y| Region(IVec2::new(x, y) * CITY_BLOCK_REGIONS + IVec2::new(rng.i32(-1..=1), rng.i32(-1..=1)));
            let [middle, east, north, west, south] = [city(0, 0), city(1, 0), city(0, 1), city(-1, 0), city(0, -1)];
            let corridors = [
                ([middle, east], IVec2::X),
                ([west, middle], IVec2::X),
                ([middle, north], IVec2::Y),
                ([south, middle], IVec2::Y),
            ];
            let mut seen = rustc_hash::FxHashSet::default();
            for corridor in corridors.map(|(ends, axis)| corridor_regions(ends, axis)) {
                assert!(corridor.array_windows().all(|[a, b]| (a - b).abs().element_sum() == 1));
                assert!(corridor[1..corridor.len() - 1].iter().all(|&region| seen.insert(region)));
            }
        }
    }
}
