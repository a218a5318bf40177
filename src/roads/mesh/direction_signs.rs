//! Meshes the signs before a junction of main roads. Each exit shows the nearest other place that it is the fastest way
//! to, or else the name of its street.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{Vec2, Vec3, vec2, vec3};
use rustc_hash::FxHashSet;

use super::context::MeshContext;
use super::fixture::{RoadFixture, STEEL};
use super::markings::setback_m;
use super::tile::RoadTile;
use crate::geom::{Quad, Support, Surface, add_lettering};
use crate::roads::network::{Arm, EdgeId, Junction, Link};
use crate::roads::streetside::cross_section::{POLE_SETBACK_M, is_street, kerb_point, shifted};
use crate::roads::{Network, RoadClass, VehicleClass};

/// The search for places ends after this many edges.
const MAX_EDGES_SEARCHED: usize = 1500;
const MAX_ROWS: usize = 3;

/// The size, the place and the colours of the signs on one kind of road.
struct SignStyle {
    to_line_m: f64,
    row_m: f32,
    lowest_m: f32,
    /// The distance from the edge of the road to the nearer edge of the plate.
    setback_m: f64,
    plate: Surface,
    letters: Surface,
}

const WHITE: Surface = Surface::matte(0xF0F0EA);
const IN_TOWN: SignStyle = SignStyle {
    to_line_m: 8.0,
    row_m: 0.34,
    lowest_m: 2.6,
    setback_m: POLE_SETBACK_M,
    plate: WHITE,
    letters: Surface::matte(0x18191B),
};
const IN_COUNTRY: SignStyle = SignStyle {
    to_line_m: 70.0,
    row_m: 0.6,
    lowest_m: 1.6,
    setback_m: 1.6,
    plate: Surface::matte(0x14603C),
    letters: WHITE,
};
const ON_MOTORWAY: SignStyle =
    SignStyle { to_line_m: 160.0, row_m: 1.0, lowest_m: 2.0, plate: Surface::matte(0x17468C), ..IN_COUNTRY };

pub(super) fn add_direction_signs(context: &MeshContext, junction: &Junction, tile: &mut RoadTile) {
    let network = context.network;
    let is_main = |arm: &&Arm| network.links[arm.link].class > RoadClass::Residential;
    if junction.arms.iter().filter(is_main).count() < 3 {
        return;
    }
    for arm in junction.arms.iter().filter(is_main) {
        let (link, Some(edge)) = (&network.links[arm.link], arm.incoming) else { continue };
        let style = match link.class {
            RoadClass::Motorway => ON_MOTORWAY,
            _ if is_street(link) => IN_TOWN,
            _ => IN_COUNTRY,
        };
        let back_m = (style.to_line_m + f64::from(setback_m(network, edge))).min(link.centre.length_m() / 2.0);
        let at = link.point_index_at(if edge == link.forward { link.centre.length_m() - back_m } else { back_m });
        let kerb = kerb_point(link, at, link.kerb_side_of(edge, network.drive_on));
        let half_width_m = 3.0 * style.row_m;
        let foot = shifted(kerb.position, kerb.outward, style.setback_m + f64::from(half_width_m));
        if link.roundabout
            || link.support[at] != Support::Ground
            || context.carriageways.is_road(shifted(foot, kerb.outward, half_width_m.into()))
        {
            continue;
        }
        let rows = rows_for(network, junction, (arm, edge));
        if rows.len() > 1 || link.class == RoadClass::Motorway && !rows.is_empty() {
            let mut sign = RoadFixture::new(foot, kerb.outward.perp() * network.drive_on.sign());
            let toward_road = -network.drive_on.sign() as f32;
            let posts: &[f32] = if is_street(link) { &[-toward_road] } else { &[-0.6, 0.6] };
            add_sign(&mut sign, &style, &rows, posts);
            sign.add_to_tile(tile);
        }
    }
}

/// The place that a generated street lies in, which its name gives after a comma.
fn place_of(link: &Link) -> Option<&str> {
    Some(link.name.as_deref().filter(|_| link.highway.is_none())?.split_once(", ")?.1)
}

/// For each exit that has something to show, the direction of its arrow and its text.
fn rows_for<'a>(network: &'a Network, junction: &Junction, (from, edge): (&Arm, EdgeId)) -> Vec<(Vec2, &'a str)> {
    let link_of = |edge: EdgeId| &network.links[network.edges[edge].link];
    let exits: Vec<EdgeId> = network
        .exits(edge, VehicleClass::Car)
        .map(|(exit, _)| exit)
        .filter(|&exit| link_of(exit).class > RoadClass::Residential)
        .collect();
    let mut places: Vec<Option<&str>> = vec![None; exits.len()];
    let mut found: FxHashSet<&str> =
        junction.arms.iter().filter_map(|arm| place_of(&network.links[arm.link])).collect();
    // Positive floats are in the same order as their bits.
    let mut open: BinaryHeap<_> = exits.iter().enumerate().map(|(rank, &exit)| Reverse((0, exit, rank))).collect();
    let mut settled = FxHashSet::default();
    while let Some(Reverse((bits, edge, rank))) =
        open.pop().filter(|_| settled.len() < MAX_EDGES_SEARCHED && link_of(edge).highway.is_none())
    {
        if !settled.insert(edge) {
            continue;
        }
        places[rank] = place_of(link_of(edge))
            .filter(|place| found.insert(place))
            .filter(|_| places[rank].is_none())
            .or(places[rank]);
        let time_s = f32::from_bits(bits) + network.edges[edge].free_flow_time_s;
        open.extend(
            network
                .exits(edge, VehicleClass::Car)
                .map(|(next, turn_s)| Reverse(((time_s + turn_s).to_bits(), next, rank))),
        );
    }
    let row = |(&exit, place): (&EdgeId, Option<&'a str>)| {
        let arm = junction.arms.iter().find(|arm| arm.outgoing == Some(exit))?;
        // An exit that parts at a shallow angle is shown by where its road goes.
        let link = link_of(exit);
        let ahead = link.centre.point_at(if exit == link.forward { 80.0 } else { link.centre.length_m() - 80.0 });
        let turn_rad = (-from.outward).angle_to(arm.outward + (ahead - junction.centre).truncate().normalize_or_zero());
        let eighths = if turn_rad.abs() < 0.15 {
            0.0
        } else {
            (turn_rad / std::f64::consts::FRAC_PI_4).abs().round().clamp(1.0, 2.0).copysign(turn_rad)
        };
        Some((Vec2::from_angle(eighths as f32 * std::f32::consts::FRAC_PI_4).perp(), place.or(link.street_name())?))
    };
    let mut rows: Vec<_> = exits.iter().zip(places).filter_map(row).take(MAX_ROWS).collect();
    rows.sort_by(|a, b| a.0.y.total_cmp(&b.0.y));
    rows
}

/// The rows are listed from the bottom up, and `posts` are shares of the plate's half width, to the reader's right.
fn add_sign(sign: &mut RoadFixture, style: &SignStyle, rows: &[(Vec2, &str)], posts: &[f32]) {
    let (row_m, half_width_m) = (style.row_m, 3.0 * style.row_m);
    let top_m = style.lowest_m + row_m * rows.len() as f32;
    for y in posts.iter().map(|share| share * half_width_m) {
        sign.mesh.tube([-2.0, top_m].map(|z| vec3(-0.06, y, z)), 0.035 + 0.04 * row_m, 5, STEEL);
    }
    sign.mesh.cuboid(vec3(-0.02, -half_width_m, style.lowest_m), vec3(0.0, half_width_m, top_m), STEEL);
    for z in [style.lowest_m + 0.2 * row_m, top_m - 0.35 * row_m] {
        sign.mesh.cuboid(
            vec3(-0.06, -half_width_m, z),
            vec3(-0.02, half_width_m, z + 0.15 * row_m),
            STEEL.shaded(0.75),
        );
    }
    let rectangle = |low: Vec2, high: Vec2, layer: u8| {
        Quad(
            [low, low.with_x(high.x), high, low.with_y(high.y)]
                .map(|at| Vec3::new(0.012 * row_m.max(0.6) * f32::from(layer), at.x, at.y)),
        )
    };
    sign.mesh.quad(rectangle(vec2(-half_width_m, style.lowest_m), vec2(half_width_m, top_m), 1), style.letters);
    for (rank, &(arrow, text)) in rows.iter().enumerate() {
        let middle = vec2(0.0, style.lowest_m + row_m * (rank as f32 + 0.5));
        let half = vec2(half_width_m, row_m / 2.0) - 0.04 * row_m;
        sign.mesh.quad(rectangle(middle - half, middle + half, 2), style.plate);
        let side = if arrow.x > 0.1 { 1.0 } else { -1.0 };
        let (to_text, half_text) = (vec2(-side * 0.4 * row_m, 0.0), vec2(2.35, 0.24) * row_m);
        add_lettering(
            &mut sign.mesh,
            rectangle(middle + to_text - half_text, middle + to_text + half_text, 3),
            text,
            style.letters,
        );
        let centre = middle + Vec2::X * side * 2.48 * row_m;
        let point = |(x, y): (f32, f32)| rectangle(centre + arrow.rotate(vec2(x, y)) * row_m, centre, 3).0[0];
        sign.mesh.face(&[(0.0, -0.24), (0.34, 0.0), (0.0, 0.24)].map(point), style.letters);
        sign.mesh.face(&[(-0.32, -0.07), (0.0, -0.07), (0.0, 0.07), (-0.32, 0.07)].map(point), style.letters);
    }
}
