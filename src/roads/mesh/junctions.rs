//! A junction's surface with its kerbs and crossings.

use earcut::Earcut;
use glam::{DVec2, DVec3};

use super::context::Site;
use super::kerb::{CONCRETE, DECK_DEPTH_M, EdgePoint, shifted};
use super::markings::{Markings, has_edge_lines};
use super::roadside::{self, Border};
use super::tile::{Finish, RoadTile, Rung, Strip};
use super::{furniture, tunnels};
use crate::geom::{Polyline, Support, TileDetail};
use crate::roads::network::{Arm, EdgeId, Junction, JunctionId, JunctionKind};

/// What is painted in a junction is a second skin of asphalt, this far above the first.
const OVERLAY_M: f64 = 0.006;
/// A zebra crossing lies between these distances inside an arm's mouth.
const CROSSING_M: [f64; 2] = [0.7, 3.3];
/// And an edge line between these inside a kerb, as `markings.wgsl` draws it.
const EDGE_LINE_M: [f64; 2] = [0.3, 0.18];

pub(super) fn build(site: &Site, id: JunctionId, tile: &mut RoadTile) {
    let junction = &site.network.junctions[id];
    tile.indoors = junction.support == Support::Tunnel;
    if tile.indoors && !site.is_bordered {
        return;
    }
    surface(site, junction, tile);
    if !site.is_bordered {
        return;
    }
    if site.detail != TileDetail::Distant {
        furniture::govern(site, id, tile);
    }
    let street = |arm: &Arm| site.has_pavements(&site.network.links[arm.link], junction.centre.truncate());
    let pairs = junction.arms.iter().zip(junction.arms.iter().cycle().skip(1));
    for ((arm, next), kerb) in pairs.zip(&junction.kerbs) {
        let border = Border::of(junction.support, street(arm) && street(next));
        let edge = site.thinned(&kerb_edge(kerb, arm, next), |at| at.position.z);
        roadside::build(site, &edge, border, tile);
        if [arm, next].iter().all(|arm| has_edge_lines(&site.network.links[arm.link])) {
            edge_line(site, &edge, tile);
        }
    }
    if junction.support == Support::Deck {
        let arm = &junction.arms[0];
        furniture::pier(site, junction.centre, arm.outward, arm.half_width_m, tile);
    }
    match (junction.kind, &junction.arms[..]) {
        (JunctionKind::Bend, [from, to]) => lanes_through(site, junction, [from, to], tile),
        (JunctionKind::Signals | JunctionKind::AllWayStop, arms) => {
            arms.iter().filter(|arm| street(arm)).for_each(|arm| crossing(site, arm, tile));
        }
        _ => {}
    }
}

fn surface(site: &Site, junction: &Junction, tile: &mut RoadTile) {
    let outline: Vec<DVec3> = junction.kerbs.iter().flat_map(|kerb| site.thinned(kerb, |at| at.z)).collect();
    let plan = |corner: u32| (outline[corner as usize] - junction.centre).truncate();
    let mut triangles: Vec<u32> = Vec::new();
    Earcut::new().earcut((0..outline.len() as u32).map(|corner| plan(corner).to_array()), &[], &mut triangles);
    for [a, b, c] in triangles.as_chunks_mut().0 {
        if (plan(*b) - plan(*a)).perp_dot(plan(*c) - plan(*a)) < 0.0 {
            std::mem::swap(b, c);
        }
    }
    tile.patch(&outline, &triangles);
    let triangles = triangles.as_chunks().0.iter().map(|corners: &[u32; 3]| corners.map(|at| outline[at as usize]));
    match junction.support {
        Support::Ground => {}
        Support::Tunnel => tunnels::roof_over_junction(triangles, junction.centre, tile),
        Support::Deck => {
            for [a, b, c] in triangles {
                let underside = [c, b, a].map(|corner| tile.local(corner - DVec3::Z * DECK_DEPTH_M));
                tile.structures.face(&underside, CONCRETE);
            }
        }
    }
}

/// Its ends are square with the arms, to meet their borders.
fn kerb_edge(kerb: &[DVec3], from: &Arm, to: &Arm) -> Vec<EdgePoint> {
    let line = Polyline::new(kerb.to_vec());
    let last = line.points().len() - 1;
    let outward = |at: usize| match at {
        0 => from.outward.perp(),
        _ if at == last => -to.outward.perp(),
        _ => -line.tangent(at).perp(),
    };
    (0..=last)
        .map(|at| EdgePoint { position: line.points()[at], outward: outward(at), along_m: line.distances_m()[at] })
        .collect()
}

/// Carries the arms' edge lines along a kerb, except where that lies on another road.
fn edge_line(site: &Site, kerb: &[EdgePoint], tile: &mut RoadTile) {
    let is_free = |at: &EdgePoint| !site.cover.is_road(shifted(at.position, at.outward, 0.4));
    let rung = |at: &EdgePoint| Rung {
        ends: EDGE_LINE_M.map(|in_m| shifted(at.position, at.outward, -in_m) + DVec3::Z * OVERLAY_M),
        along_m: at.along_m,
    };
    for part in kerb.chunk_by(|a, b| is_free(a) && is_free(b)).filter(|part| part.len() > 1) {
        tile.strip(&part.iter().map(rung).collect::<Vec<_>>(), Finish::Paint);
    }
}

/// Carries the lane lines round a corner whose two arms have the same lanes.
fn lanes_through(site: &Site, junction: &Junction, [from, to]: [&Arm; 2], tile: &mut RoadTile) {
    let count = |way: Option<EdgeId>| way.map_or(0, |way| site.network.ways[way].lanes.len() as u8);
    let lanes = [count(from.incoming), count(from.outgoing)];
    if lanes != [count(to.outgoing), count(to.incoming)] {
        return;
    }
    let (right, left) = (Polyline::new(junction.kerbs[0].clone()), Polyline::new(junction.kerbs[1].clone()).reversed());
    let length_m = left.length_m().midpoint(right.length_m());
    let steps = left.points().len().max(right.points().len());
    let rung = |share: f64| Rung {
        ends: [&left, &right].map(|edge| edge.point_at(share * edge.length_m()) + DVec3::Z * OVERLAY_M),
        along_m: share * length_m,
    };
    let rungs: Vec<Rung> = (0..=steps).map(|step| rung(step as f64 / steps as f64)).collect();
    let markings = Markings::of_lanes(site.network, &site.network.links[from.link], lanes);
    tile.strip(&rungs, Strip { finish: Finish::Lanes, length_m, markings });
}

fn crossing(site: &Site, arm: &Arm, tile: &mut RoadTile) {
    let (inward, left): (DVec2, DVec2) = (-arm.outward, -arm.outward.perp());
    let at =
        |along_m: f64, aside_m: f64| shifted(shifted(arm.mouth, inward, along_m), left, aside_m) + DVec3::Z * OVERLAY_M;
    let half_width_m = arm.half_width_m - 0.05;
    let rungs =
        CROSSING_M.map(|along_m| Rung { ends: [at(along_m, half_width_m), at(along_m, -half_width_m)], along_m });
    if rungs.iter().flat_map(|rung| rung.ends).all(|corner| site.cover.is_road(corner)) {
        tile.strip(&rungs, Finish::Crossing);
    }
}
