//! Meshes what shows how a junction is used: its paving, tyre tracks, guide lines, yellow boxes, splitter islands, and the ends of crossings.

use glam::{DVec3, Vec2};

use super::context::MeshContext;
use super::fixture::RoadFixture;
use super::furniture::add_pedestrian_signal;
use super::tile::{CrossSection, PAINT_LIFT_M, RoadFinish, RoadTile};
use crate::geom::{Material, Polyline, Quad, Segment, Support, Surface, TileDetail};
use crate::roads::network::{Arm, Connector, Junction, JunctionKind, PriorityRank};
use crate::roads::streetside::cross_section::{CROSSING_INSET_M, JunctionCorner, KERB_HEIGHT_M, KERB_RAMP_M, shifted};
use crate::roads::streetside::{CrossingControl, signal_control};
use crate::roads::{Network, RoadClass, Side, Turn, VehicleClass};

const HALF_TRACK_M: f32 = 0.76;
const TYRE_TRACK_WIDTH_M: f64 = 0.6;
const GUIDE_DASH_M: f32 = 1.0;
const LINE_WIDTH_M: f64 = 0.12;
/// Guide lines keep this far from each mouth, which is clear of the crossing.
const GUIDE_INSET_M: f32 = 4.5;
/// A splitter island is low enough for a lorry to run over, and keeps this far from the middle of each lane.
const ISLAND_HEIGHT_M: f64 = 0.03;
const LANE_TO_ISLAND_M: f32 = 1.75;
const TACTILE_PAVING: Surface = Surface::new(Material::Paving, 0xA8907A);
/// A crossing's signal stands this far round its corner, beside the stripes.
const SIGNAL_INSET_M: f64 = CROSSING_INSET_M + 1.6;

/// The point `left_m` to the left of a connector's path.
fn beside(network: &Network, connector: &Connector, along_m: f32, left_m: f32) -> DVec3 {
    let point = network.paths.at(&connector.path, along_m);
    point.position_3d() + (point.direction.normalize_or(Vec2::X).perp() * left_m).as_dvec2().extend(0.0)
}

/// Whether all of a junction's arms are streets that no map describes, since a map would be contradicted by ornament.
fn is_between_invented_streets(context: &MeshContext, junction: &Junction) -> bool {
    let is_invented_street = |arm: &Arm| {
        let link = &context.network.links[arm.link];
        let is_paved = |side: Side| context.has_pavement(link, side, junction.centre.truncate());
        link.highway.is_none() && link.given.is_none() && Side::BOTH.into_iter().all(is_paved)
    };
    junction.arms.len() > 2 && junction.support == Support::Ground && junction.arms.iter().all(is_invented_street)
}

/// A junction of side streets is paved with bricks, as one that is meant to slow the traffic is.
pub(super) fn is_paved_with_bricks(context: &MeshContext, junction: &Junction) -> bool {
    let is_side_street = |arm: &Arm| context.network.links[arm.link].class == RoadClass::Residential;
    junction.kind != JunctionKind::Roundabout
        && junction.arms.iter().all(is_side_street)
        && is_between_invented_streets(context, junction)
}

/// Hatches the ground on which two wide streets with signals cross.
fn add_yellow_box(junction: &Junction, tile: &mut RoadTile) -> Option<()> {
    const INSET_M: f64 = 0.5;
    const HATCH_SPACING_M: f64 = 2.8;
    let arms: &[Arm; 4] = junction.arms[..].try_into().ok()?;
    let edge = |arm: &Arm, side: f64| {
        let start = arm.mouth.truncate() + arm.outward.perp() * side * (arm.half_width_m - INSET_M);
        Segment::new(start - arm.outward * (CROSSING_INSET_M + 1.5), start - arm.outward * 40.0)
    };
    let corner = |rank: usize| {
        let (own, next) = (edge(&arms[rank], 1.0), edge(&arms[(rank + 1) % 4], -1.0));
        Some(own.from.lerp(own.to, own.intersection(next)?.0).extend(junction.centre.z))
    };
    let corners = [corner(0)?, corner(1)?, corner(2)?, corner(3)?];

    let mut paint = |from: DVec3, to: DVec3, width_m: f64| {
        tile.add_line(&Polyline::new(vec![from, to]), (width_m, PAINT_LIFT_M * 0.8), RoadFinish::YellowPaint);
    };
    let steps = (corners[0].distance(corners[1]).midpoint(corners[1].distance(corners[2])) / HATCH_SPACING_M).round();
    for rank in 0..4 {
        let [at, next, before] = [0, 1, 3].map(|ahead| corners[(rank + ahead) % 4]);
        paint(at, next, 2.0 * LINE_WIDTH_M);
        // Opposite corners share their longest diagonal.
        for share in (1..steps as u32 + u32::from(rank < 2)).map(|step| f64::from(step) / steps) {
            paint(at.lerp(next, share), at.lerp(before, share), LINE_WIDTH_M);
        }
    }
    Some(())
}

pub(super) fn add_signs_of_use(context: &MeshContext, junction: &Junction, tile: &mut RoadTile) {
    let network = context.network;

    let is_wide = junction.arms.iter().any(|arm| network.links[arm.link].lanes_forward > 1);
    let has_box = junction.kind == JunctionKind::Signals
        && is_wide
        && is_between_invented_streets(context, junction)
        && add_yellow_box(junction, tile).is_some();

    let used = junction
        .connectors
        .iter()
        .map(|id| &network.connectors[id])
        .filter(|it| it.access.allows(VehicleClass::Car) && it.turn != Turn::UTurn);
    for connector in used {
        let (length_m, steps) = (connector.path.length_m, if connector.turn == Turn::Straight { 4_u8 } else { 9 });
        for left_m in [HALF_TRACK_M, -HALF_TRACK_M] {
            let points: Vec<DVec3> = (0..=steps)
                .map(|step| beside(network, connector, length_m * f32::from(step) / f32::from(steps), left_m))
                .collect();
            if points[1..usize::from(steps)].iter().all(|&point| context.carriageways.is_road(point)) {
                tile.add_line(&Polyline::new(points), (TYRE_TRACK_WIDTH_M, PAINT_LIFT_M / 2.0), RoadFinish::TyreTrack);
            }
        }
        if !has_box {
            add_guide_line(network, junction, connector, tile);
        }
    }
    if junction.kind == JunctionKind::Roundabout {
        junction.arms.iter().for_each(|arm| _ = add_splitter_island(network, junction, arm, tile));
    }
}

/// Dashes the off side of a turn across a wide road with signals, and of each lane of a road that has priority.
fn add_guide_line(network: &Network, junction: &Junction, connector: &Connector, tile: &mut RoadTile) {
    let lane = &network.lanes[connector.from];
    let is_guided = match junction.kind {
        JunctionKind::Signals => connector.rank == PriorityRank::MajorAcross && lane.lanes_in_edge > 1,
        JunctionKind::Priority => {
            // Two opposite lanes share their centre line, so only one of them draws it.
            let edges = [connector.from, connector.to].map(|lane| network.lanes[lane].edge);
            connector.rank == PriorityRank::Major
                && connector.turn == Turn::Straight
                && lane.index == network.lanes[connector.to].index
                && (lane.index + 1 < lane.lanes_in_edge
                    || network.edges[edges[0]].opposite.is_some() && edges[0] < edges[1])
        }
        _ => false,
    };
    let left_m = -network.drive_on.sign() as f32 * lane.width_m / 2.0;
    let dashes = ((connector.path.length_m - 2.0 * GUIDE_INSET_M) / (2.0 * GUIDE_DASH_M)).ceil() as u16;
    for start_m in (0..dashes).filter(|_| is_guided).map(|dash| GUIDE_INSET_M + 2.0 * GUIDE_DASH_M * f32::from(dash)) {
        let ends = [start_m, start_m + GUIDE_DASH_M].map(|along_m| beside(network, connector, along_m, left_m));
        tile.add_line(&Polyline::new(ends.into()), (LINE_WIDTH_M, PAINT_LIFT_M), RoadFinish::Paint);
    }
}

/// Paves the wedge between the way onto a roundabout and the way off it, if the arm has both.
fn add_splitter_island(network: &Network, junction: &Junction, arm: &Arm, tile: &mut RoadTile) -> Option<()> {
    const STEP_M: f32 = 0.75;
    const NOSE_CHAMFER_M: f64 = 0.3;
    let connectors = || junction.connectors.iter().map(|id| &network.connectors[id]);
    let is_on_ring = |lane| network.links[network.edges[network.lanes[lane].edge].link].roundabout;
    let entry = connectors().rfind(|it| Some(network.lanes[it.from].edge) == arm.incoming && is_on_ring(it.to))?;
    let exit = connectors().rfind(|it| Some(network.lanes[it.to].edge) == arm.outgoing && is_on_ring(it.from))?;
    let ring = connectors().find(|it| is_on_ring(it.from) && is_on_ring(it.to))?;
    let ring = Polyline::new(network.paths.points(&ring.path).collect());
    let off_side_m = -network.drive_on.sign() as f32 * LANE_TO_ISLAND_M;
    let sections = (1..(entry.path.length_m.min(exit.path.length_m) / STEP_M) as u16).map(|step| {
        let along_m = STEP_M * f32::from(step);
        let ends = [(exit, exit.path.length_m - along_m), (entry, along_m)]
            .map(|(it, at_m)| beside(network, it, at_m, off_side_m) + DVec3::Z * ISLAND_HEIGHT_M);
        CrossSection { ends: if off_side_m > 0.0 { ends } else { [ends[1], ends[0]] }, along_m: along_m.into() }
    });
    let is_off_ring = |it: &CrossSection| {
        it.ends.iter().all(|end| ring.nearest(end.truncate()).1 > f64::from(LANE_TO_ISLAND_M) + 0.3)
    };
    let is_open = |it: &CrossSection| arm.outward.perp_dot((it.ends[1] - it.ends[0]).truncate()) > 0.2;
    let mut sections: Vec<CrossSection> = sections.take_while(is_off_ring).filter(is_open).collect();
    (sections.len() > 2).then(|| {
        // The two points beside the ring are cut off.
        let last = sections.len() - 1;
        let [left, right] = sections[last].ends;
        let inset_m = (left.distance(right) - sections[last - 1].ends[0].distance(sections[last - 1].ends[1])) / 2.0;
        let inset_m = (inset_m + NOSE_CHAMFER_M).clamp(0.0, left.distance(right) / 3.0);
        sections[last].ends = [left.move_towards(right, inset_m), right.move_towards(left, inset_m)];
        tile.add_strip(&sections, RoadFinish::Setts);
        let outline = sections.iter().map(|it| it.ends[0]).chain(sections.iter().rev().map(|it| it.ends[1]));
        let outline = Polyline::new(outline.chain([sections[0].ends[0]]).collect());
        tile.add_line(&outline, (2.0 * LINE_WIDTH_M, PAINT_LIFT_M), RoadFinish::Kerb);
    })
}

/// Adds the tactile paving at both ends of a crossing, and its signals if it has any. `corners` are those before and
/// after its arm.
pub(super) fn add_crossing_furniture(
    context: &MeshContext,
    junction: &Junction,
    corners: [&JunctionCorner; 2],
    short_poles: &mut Vec<DVec3>,
    tile: &mut RoadTile,
) {
    let arm = corners[1].arms[0];
    let control = signal_control(context.network, junction, arm);
    for (corner, side) in corners.into_iter().zip([-1.0, 1.0]).filter(|_| context.detail != TileDetail::Distant) {
        let kerb = |inset_m: f64| corner.point_at(if side > 0.0 { inset_m } else { corner.line.length_m() - inset_m });
        let (middle, post) = (kerb(CROSSING_INSET_M), kerb(SIGNAL_INSET_M.min(corner.line.length_m() / 2.0 - 0.3)));
        if context.carriageways.is_road(shifted(middle.position, middle.outward, 1.0)) {
            continue;
        }
        if context.detail == TileDetail::Near {
            let mut pad = RoadFixture::new(middle.position + DVec3::Z * KERB_HEIGHT_M, middle.outward);
            let corners = [(0.0, -1.0), (0.6, -1.0), (0.6, 1.0), (0.0, 1.0)]
                .map(|(x, y)| Vec2::new(KERB_RAMP_M as f32 + x, y).extend(0.0));
            pad.mesh.extrude(Quad(corners), 0.015, TACTILE_PAVING);
            pad.add_to_tile(tile);
        }
        if let Some(CrossingControl::Signal { opposing, .. }) = control {
            short_poles.push(add_pedestrian_signal(
                junction.centre,
                opposing,
                (post, -arm.outward.perp() * side),
                tile,
            ));
        }
    }
}
