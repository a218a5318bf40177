//! Meshes the street furniture beside and under a road: signals, signs and piers.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_8, TAU};

use glam::{DVec2, DVec3, Vec2, Vec3, vec2, vec3};

use super::context::MeshContext;
use super::fixture::{RoadFixture, SIGN_WHITE, STEEL};
use super::kerb::{CONCRETE, DECK_DEPTH_M};
use super::markings::setback_m;
use super::tile::{RoadTile, SHORT_POLE_M, SignalHead, SignalHeadKind};
use crate::geom::{Mesh, Quad, Surface, TileDetail, add_lettering};
use crate::roads::network::{ApproachControl, EdgeId, JunctionId, Lane, SignalGroup};
use crate::roads::streetside::cross_section::{KerbPoint, POLE_SETBACK_M, kerb_at, shifted};
use crate::roads::{Network, Turn};

const SIGNAL_HOUSING: Surface = Surface::matte(0x17191B);
const PUSH_BUTTON: Surface = Surface::matte(0xD8B020);
const SIGN_RED: Surface = Surface::matte(0xD0161C);

const SIGN_HEIGHT_M: f32 = 2.5;
/// The height of a signal gantry, which lets a lorry pass under the signal heads.
const GANTRY_HEIGHT_M: f32 = 5.6;
/// The distance from a signal head's middle to its face.
const HEAD_DEPTH_M: f32 = 0.2;

/// The foot of the sign or the signal at the end of an edge, and the direction that it faces.
pub(super) fn approach_pole(network: &Network, edge: EdgeId) -> (DVec3, DVec2) {
    let (link, back_m) = (&network.links[network.edges[edge].link], f64::from(setback_m(network, edge)));
    let (along_m, sense) = if edge == link.forward { (link.centre.length_m() - back_m, -1.0) } else { (back_m, 1.0) };
    // A line that is set far back may lie beside a parking bay, where the kerb is further out than at the mouth.
    let kerb = kerb_at(link, along_m, link.kerb_side_of(edge, network.drive_on));
    (shifted(kerb.position, kerb.outward, POLE_SETBACK_M), link.centre.direction_at(along_m) * sense)
}

/// Puts up the signals or the sign that each arm of a junction faces. Returns the feet of the signs' poles.
pub(super) fn add_signals_and_signs(context: &MeshContext, id: JunctionId, tile: &mut RoadTile) -> Vec<DVec3> {
    let (network, mut short_poles) = (context.network, Vec::new());
    for arm in network.junctions[id].arms.iter().filter(|arm| arm.approach != ApproachControl::Free) {
        let Some(edge) = arm.incoming else { continue };
        let (foot, facing) = approach_pole(network, edge);
        if context.carriageways.is_road(foot)
            || (context.detail != TileDetail::Near && arm.approach != ApproachControl::Signal)
        {
            continue;
        }
        let mut fixture = RoadFixture::new(foot, facing);
        match arm.approach {
            ApproachControl::Signal => signal_mast(context, &mut fixture, edge, &mut tile.signals),
            ApproachControl::Stop => stop_sign(&mut fixture),
            ApproachControl::GiveWay | ApproachControl::Free => give_way_sign(&mut fixture),
        }
        if arm.approach != ApproachControl::Signal {
            fixture.add_pole(0.04, SHORT_POLE_M);
            short_poles.push(foot);
        }
        fixture.add_to_tile(tile);
    }
    short_poles
}

/// Builds a signal mast with one head on the pole for the kerb lane, and one head over every lane.
fn signal_mast(context: &MeshContext, mast: &mut RoadFixture, edge: EdgeId, signals: &mut Vec<SignalHead>) {
    let network = context.network;
    let mut reach_m = 0.0;
    for lane in network.edges[edge].lanes.iter().map(|lane| &network.lanes[lane]) {
        let Some(group) = displayed_signal_group(context, lane) else { continue };
        let line = network.paths.at(&lane.path, lane.stop_line_m).position - mast.foot.truncate();
        reach_m = line.as_vec2().dot(mast.facing.perp());
        let on_pole = (lane.index == 0).then_some(vec3(0.2, 0.0, 2.9));
        for centre in on_pole.into_iter().chain([vec3(0.0, reach_m, GANTRY_HEIGHT_M - 0.2)]) {
            let half = vec3(HEAD_DEPTH_M - 0.04, 0.19, 1.65 * SignalHead::LAMP_SPACING_M);
            mast.mesh.cuboid(centre - half, centre + half, SIGNAL_HOUSING);
            if context.detail == TileDetail::Near {
                add_visors_and_backboard(&mut mast.mesh, centre);
            }
            let face = mast.facing.rotate(centre.truncate() + Vec2::X * HEAD_DEPTH_M).extend(centre.z);
            let position = mast.foot + face.as_dvec3();
            signals.push(SignalHead {
                junction: network.junctions[lane.junction].centre,
                kind: SignalHeadKind::Traffic(group),
                position,
                facing: mast.facing,
            });
        }
    }
    mast.add_pole(0.11, GANTRY_HEIGHT_M + 0.2);
    if reach_m != 0.0 {
        mast.mesh.tube([0.0, reach_m].map(|y| vec3(0.0, y, GANTRY_HEIGHT_M)), 0.06, 5, STEEL);
    }
}

/// Hoods each lamp of a head against the sun, and frames the head so that it shows against what is behind it.
fn add_visors_and_backboard(mesh: &mut Mesh, centre: Vec3) {
    let corners = [(-0.29, -0.63), (0.29, -0.63), (0.29, 0.63), (-0.29, 0.63)];
    let board = Quad(corners.map(|(y, z)| centre + vec3(0.12, y, z)));
    mesh.quad(board, SIGN_WHITE);
    mesh.quad(board.sub_quad(0.07..0.93, 0.033..0.967, 0.005), SIGNAL_HOUSING);
    mesh.quad(board.reversed(), SIGNAL_HOUSING);
    for lamp in [-1.0, 0.0, 1.0].map(|rank| centre + vec3(HEAD_DEPTH_M - 0.04, 0.0, rank * SignalHead::LAMP_SPACING_M))
    {
        let rim = |out_m: f32| {
            regular_polygon(8, 0.15, 0.0)
                .take(5)
                .map(|at| lamp + vec3(out_m * (0.5 + at.y / 0.3), at.x, at.y))
                .collect()
        };
        for [first, second] in [[0.0, 0.2], [0.2, 0.0]] {
            mesh.loft(&[rim(first), rim(second)], false, SIGNAL_HOUSING);
        }
    }
}

/// Puts up a pole at one end of a crossing, with a head that faces the people on the other side. Returns its foot.
pub(super) fn add_pedestrian_signal(
    junction: DVec3,
    opposing: u64,
    (kerb, facing): (KerbPoint, DVec2),
    tile: &mut RoadTile,
) -> DVec3 {
    const HEAD: Vec3 = vec3(0.16, 0.0, 2.55);
    let foot = shifted(kerb.position, kerb.outward, POLE_SETBACK_M);
    let mut pole = RoadFixture::new(foot, facing);
    pole.add_pole(0.055, SHORT_POLE_M);
    let half = vec3(0.11, 0.16, SignalHead::LAMP_SPACING_M);
    pole.mesh.cuboid(HEAD - half, HEAD + half, SIGNAL_HOUSING);
    pole.mesh.cuboid(vec3(-0.05, 0.04, 1.05), vec3(0.06, 0.13, 1.28), PUSH_BUTTON);
    pole.mesh.cuboid(vec3(-0.035, 0.13, 1.17), vec3(0.045, 0.134, 1.26), SIGNAL_HOUSING);
    pole.mesh.lathe(vec3(0.005, 0.13, 1.11), Vec3::Y, &[(0.024, 0.0), (0.022, 0.012), (0.0, 0.014)], 6, SIGNAL_HOUSING);
    let position = shifted(pole.foot, facing, f64::from(HEAD.x + half.x + 0.03)) + DVec3::Z * f64::from(HEAD.z);
    tile.signals.push(SignalHead {
        junction,
        kind: SignalHeadKind::Pedestrian { opposing },
        position,
        facing: pole.facing,
    });
    pole.add_to_tile(tile);
    foot
}

/// The signal group that a lane's head shows. A lane with several turns shows the group that does not cross oncoming
/// traffic.
fn displayed_signal_group(context: &MeshContext, lane: &Lane) -> Option<SignalGroup> {
    lane.connectors
        .iter()
        .map(|connector| &context.network.connectors[connector])
        .filter(|connector| connector.approach == ApproachControl::Signal)
        .min_by_key(|connector| (connector.turn != Turn::Straight, connector.signal_group.bit()))
        .map(|connector| connector.signal_group)
}

fn regular_polygon(sides: u8, radius_m: f32, first_rad: f32) -> impl DoubleEndedIterator<Item = Vec2> {
    (0..sides).map(move |side| Vec2::from_angle(first_rad + TAU * f32::from(side) / f32::from(sides)) * radius_m)
}

/// A point of a sign's face, seen from the front. A higher `layer` lies in front of a lower.
fn sign_point(corner: Vec2, layer: u8) -> Vec3 {
    vec3(0.06 + 0.006 * f32::from(layer), corner.x, SIGN_HEIGHT_M + corner.y)
}

/// Adds a flat polygon to a sign, with corners anticlockwise from the front.
fn add_plate(sign: &mut RoadFixture, corners: impl Iterator<Item = Vec2>, layer: u8, surface: Surface) {
    sign.mesh.face(&corners.map(|corner| sign_point(corner, layer)).collect::<Vec<_>>(), surface);
}

fn give_way_sign(sign: &mut RoadFixture) {
    add_plate(sign, regular_polygon(3, 0.52, -FRAC_PI_2).rev(), 0, STEEL);
    add_plate(sign, regular_polygon(3, 0.52, -FRAC_PI_2), 0, SIGN_RED);
    add_plate(sign, regular_polygon(3, 0.33, -FRAC_PI_2), 1, SIGN_WHITE);
}

fn stop_sign(sign: &mut RoadFixture) {
    add_plate(sign, regular_polygon(8, 0.44, FRAC_PI_8).rev(), 0, STEEL);
    add_plate(sign, regular_polygon(8, 0.44, FRAC_PI_8), 0, SIGN_WHITE);
    add_plate(sign, regular_polygon(8, 0.405, FRAC_PI_8), 1, SIGN_RED);
    let corners = [(-0.33, -0.14), (0.33, -0.14), (0.33, 0.14), (-0.33, 0.14)];
    add_lettering(&mut sign.mesh, Quad(corners.map(|corner| sign_point(corner.into(), 2))), "STOP", SIGN_WHITE);
}

/// Adds a pier with a cross-head under a point of a bridge deck, unless the pier would stand on a road.
pub(super) fn add_pier(context: &MeshContext, deck: DVec3, direction: DVec2, half_width_m: f64, tile: &mut RoadTile) {
    let half = vec2(0.5, (half_width_m * 0.4) as f32);
    let margin = half.as_dvec2() + 1.0;
    let mut plan = (0..9).map(|i| direction.rotate(DVec2::new(f64::from(i % 3 - 1), f64::from(i / 3 - 1)) * margin));
    let top = deck - DVec3::Z * (DECK_DEPTH_M - 0.2);
    let height_m = context.height_above_land_m(top) as f32;
    if height_m < 1.0 || plan.any(|offset| context.carriageways.is_over_road(deck + offset.extend(0.0))) {
        return;
    }
    let mut pier = RoadFixture::new(top, direction);
    // A tall pier is thicker and goes deeper, since it tends to stand on a steeper slope.
    let half = half.with_x(half.x + (height_m / 60.0).min(0.8));
    pier.mesh.cuboid(half.extend(-0.8), (-half).extend(-height_m * 1.15 - 3.0), CONCRETE.shaded(1.08));
    let head = vec2(half.x + 0.15, half_width_m as f32 * 0.85);
    pier.mesh.cuboid(head.extend(0.0), (-head).extend(-0.8), CONCRETE);
    pier.add_to_tile(tile);
}
