//! The paths of a generated park: a ring, and the ways from it to the streets round about.

use std::f64::consts::TAU;

use glam::DVec2;

use super::tracing::FootpathBuilder;
use crate::geom::Footpath;
use crate::scenery::Park;
use crate::terrain::Ground;

/// A smaller park is the island of a roundabout.
const MIN_RADIUS_M: f64 = 30.0;
/// The ring has this share of the park's radius, and is at least large enough to go round a church.
const RING_SHARE: f64 = 0.5;
const MIN_RING_M: f64 = 28.0;
const RING_POINTS: usize = 48;
/// The ring is divided into this many sectors, and each gets its shortest way out.
const SECTORS: usize = 6;
const MAX_WAY_OUT_M: u8 = 50;
const WIDTH_M: f64 = 2.4;
const PEOPLE_PER_M: f32 = 1.0 / 25.0;

/// `is_built_on` says whether a building or its garden covers a place.
pub(in crate::scenery) fn park_paths(
    ground: &Ground,
    park: &Park,
    is_built_on: &dyn Fn(DVec2) -> bool,
) -> Vec<Footpath> {
    if park.radius_m < MIN_RADIUS_M {
        return Vec::new();
    }
    let tracer = FootpathBuilder { ground, is_built_on };
    let outward = |rank: usize| DVec2::from_angle(TAU * (rank % RING_POINTS) as f64 / RING_POINTS as f64);
    let on_ring = |rank: usize| {
        park.centre + outward(rank) * (park.radius_m * RING_SHARE).max(MIN_RING_M) * (1.0 + 0.08 * outward(3 * rank).x)
    };
    let way_out = |rank: usize| {
        let places = (0..=MAX_WAY_OUT_M).map(|step| (step, on_ring(rank) + outward(rank) * f64::from(step)));
        let aside = outward(rank).perp() * WIDTH_M;
        let mut open = places.take_while(|&(_, place)| !(is_built_on(place + aside) || is_built_on(place - aside)));
        open.find(|&(_, place)| tracer.is_by_road(place, 0.5)).map(|(step, place)| (step, rank, place))
    };
    let per_sector = RING_POINTS / SECTORS;
    // The sectors' first points are left out, so that no two ways lie side by side.
    let shortest = |sector: usize| {
        (sector * per_sector + 2..(sector + 1) * per_sector).filter_map(way_out).min_by_key(|way| way.0)
    };
    let ways: Vec<_> = (0..SECTORS).filter_map(shortest).collect();
    let mut paths = Vec::new();
    for (&(_, rank, street), &(_, next, _)) in ways.iter().zip(ways.iter().cycle().skip(1)).filter(|_| ways.len() > 1) {
        let arc: Vec<DVec2> = (rank..=if next > rank { next } else { next + RING_POINTS }).map(on_ring).collect();
        paths.extend(
            [&arc[..], &[on_ring(rank), street]].into_iter().flat_map(|line| tracer.trace(line, WIDTH_M, PEOPLE_PER_M)),
        );
    }
    paths
}
