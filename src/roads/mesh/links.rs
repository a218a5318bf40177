//! A link's carriageway with its borders, and its deck, piers and lamps.

use std::ops::RangeInclusive;

use super::markings::Markings;
use super::roadside::{self, Border, CONCRETE, DECK_DEPTH_M, EdgePoint};
use super::tile::{Detail, Finish, RoadTile, Rung, Strip, Tiling};
use super::{Site, furniture, is_street, shifted, thinned};
use crate::geom::Support;
use crate::roads::RoadClass;
use crate::roads::network::Link;

/// A link is cut into runs of about this length at most, so that each belongs to a tile.
const RUN_M: f64 = 96.0;
const PIER_SPACING_M: f64 = 22.0;
const LAMP_SPACING_M: f64 = 34.0;

pub(super) fn build(site: &Site, link: &Link, tiling: &mut Tiling) {
    let (points, along_m) = (link.centre.points(), link.centre.distances_m());
    let markings = Markings::of_link(site.network, link);
    let strip = Strip { finish: Finish::Lanes, length_m: link.centre.length_m(), markings };
    let mut start = 0;
    for end in 1..points.len() {
        let changes = end + 1 == points.len() || support(link, end) != support(link, start);
        if changes || along_m[end] - along_m[start] > RUN_M {
            run(site, link, start..=end, strip, tiling.at(points[start.midpoint(end)]));
            start = end;
        }
    }
    for at in spaced(link, PIER_SPACING_M).filter(|&at| link.support[at] == Support::Deck) {
        furniture::pier(site, points[at], link.centre.tangent(at), link.half_width_m(at), tiling.at(points[at]));
    }
    if is_street(link) && link.class > RoadClass::Residential && !link.roundabout {
        for (count, at) in
            spaced(link, LAMP_SPACING_M).enumerate().filter(|(_, at)| link.support[*at] == Support::Ground)
        {
            let kerb = edge(link, at, if count % 2 == 0 { 1.0 } else { -1.0 });
            furniture::street_lamp(site, kerb, tiling.at(kerb.position));
        }
    }
}

/// Of the segment that starts at a point: a deck if either end is, as for the earthworks.
fn support(link: &Link, at: usize) -> Support {
    if link.support[at..=at + 1].contains(&Support::Deck) { Support::Deck } else { Support::Ground }
}

/// The points nearest to an even spacing, with half a space at each end.
fn spaced(link: &Link, spacing_m: f64) -> impl Iterator<Item = usize> {
    let count = (link.centre.length_m() / spacing_m).round();
    let last = (link.centre.points().len() - 1) as f64;
    (0..count as u32).map(move |rank| ((f64::from(rank) + 0.5) / count * last).round() as usize)
}

/// `side` is +1 for the left.
fn edge(link: &Link, at: usize, side: f64) -> EdgePoint {
    let outward = link.centre.tangent(at).perp() * side;
    let position = shifted(link.centre.points()[at], outward, link.half_width_m(at));
    EdgePoint { position, outward, along_m: link.centre.distances_m()[at] }
}

fn run(site: &Site, link: &Link, points: RangeInclusive<usize>, strip: Strip, tile: &mut RoadTile) {
    let support = support(link, *points.start());
    let [mut left, right] = [1.0, -1.0].map(|side| points.clone().map(|at| edge(link, at, side)).collect::<Vec<_>>());
    let rung =
        |(left, right): (&EdgePoint, &EdgePoint)| Rung { ends: [left.position, right.position], along_m: left.along_m };
    let rungs: Vec<Rung> = left.iter().zip(&right).map(rung).collect();
    for detail in Detail::ALL {
        let rungs = thinned(&rungs, detail.stride());
        tile.strip(detail, &rungs, strip);
        if support == Support::Deck {
            let beneath = |end: glam::DVec3| tile.local(end.with_z(end.z - DECK_DEPTH_M));
            let underside: Vec<_> =
                rungs.iter().map(|rung| rung.ends.into_iter().rev().map(beneath).collect()).collect();
            tile.structures[detail as usize].skin(&underside, false, CONCRETE);
        }
    }
    left.reverse();
    for side in [left, right] {
        roadside::build(site, &side, Border::of(support, is_street(link)), tile);
    }
}
