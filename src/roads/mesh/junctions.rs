//! Meshes a junction: its surface, kerbs and zebra crossings.

use earcut::Earcut;
use glam::{DVec2, DVec3};

use super::context::MeshContext;
use super::direction_signs::add_direction_signs;
use super::kerb::{CONCRETE, DECK_DEPTH_M};
use super::markings::{Markings, has_edge_lines};
use super::roadside::{self, RoadBorder};
use super::street_signs::add_street_names;
use super::tile::{CrossSection, PAINT_LIFT_M, RoadFinish, RoadTile, StripStyle};
use super::{furniture, junction_details, tunnels};
use crate::geom::{Polyline, Support, TileDetail};
use crate::roads::network::{Arm, EdgeId, Junction, JunctionId, JunctionKind};
use crate::roads::streetside::cross_section::{
    CROSSING_INSET_M, JunctionCorner, KerbPoint, corner_sides, has_crossing, has_zebra, is_corner_paved, shifted,
};

/// The cosine of 150°. Between arms that are further apart than this, the kerb runs straight on.
const STRAIGHT_KERB_COSINE: f64 = -0.866;
/// A zebra crossing lies between these distances inside an arm's mouth.
const CROSSING_M: [f64; 2] = [CROSSING_INSET_M - 1.3, CROSSING_INSET_M + 1.3];
/// An edge line lies between these distances inside a kerb, matching the line that `markings.wgsl` draws on links.
const EDGE_LINE_M: [f64; 2] = [0.3, 0.18];

pub(super) fn add_junction(context: &MeshContext, id: JunctionId, tile: &mut RoadTile) {
    let junction = &context.network.junctions[id];
    tile.in_tunnel = junction.support == Support::Tunnel;
    if tile.in_tunnel && !context.has_borders {
        return;
    }
    let is_bricked = junction_details::is_paved_with_bricks(context, junction);
    add_junction_surface(context, junction, if is_bricked { RoadFinish::Bricks } else { RoadFinish::Asphalt }, tile);
    if !context.has_borders {
        return;
    }
    let mut short_poles = match context.detail {
        TileDetail::Distant => Vec::new(),
        _ => furniture::add_signals_and_signs(context, id, tile),
    };
    let corners: Vec<JunctionCorner> = JunctionCorner::all(context.network, junction).collect();
    let is_paved = |corner: &JunctionCorner| {
        is_corner_paved(corner_sides(context.network, corner.arms), |link, side| {
            context.has_pavement(link, side, junction.centre.truncate())
        })
    };
    let mut street_corners = Vec::new();
    for (index, corner) in corners.iter().enumerate() {
        let [arm, next] = corner.arms;
        let border = match RoadBorder::of(junction.support, is_paved(corner)) {
            RoadBorder::Pavement if arm.outward.dot(next.outward) > STRAIGHT_KERB_COSINE => RoadBorder::Corner,
            border => border,
        };
        let kerb_line = if context.detail == TileDetail::Near && is_paved(corner) && !tile.in_tunnel {
            let across = [corners.len() - 1, 1].map(|ahead| &corners[(index + ahead) % corners.len()]);
            corner.points_with_drops(
                [0, 1].map(|end| has_crossing(context.network, junction, corner.arms[end]) && is_paved(across[end])),
            )
        } else {
            context.decimated(&corner.points(), |at| at.position.z)
        };
        roadside::add_border(context, &kerb_line, border, tile);
        street_corners.extend((border == RoadBorder::Corner).then_some(corner));
        if [arm, next].iter().all(|arm| has_edge_lines(&context.network.links[arm.link])) {
            add_edge_line(context, &kerb_line, tile);
        }
    }
    if junction.support == Support::Deck {
        let arm = &junction.arms[0];
        furniture::add_pier(context, junction.centre, arm.outward, arm.half_width_m, tile);
    }
    if let (JunctionKind::Bend, [from, to]) = (junction.kind, &junction.arms[..]) {
        add_lane_lines_round_bend(context, junction, [from, to], tile);
    }
    for (after, before) in corners.iter().zip(corners.iter().cycle().skip(corners.len().saturating_sub(1))) {
        // A crossing needs a pavement on both of its corners.
        if has_zebra(context.network, junction, after.arms[0]) && is_paved(before) && is_paved(after) && !tile.in_tunnel
        {
            add_zebra_crossing(context, after.arms[0], tile);
            junction_details::add_crossing_furniture(context, junction, [before, after], &mut short_poles, tile);
        }
    }
    if context.detail == TileDetail::Near && junction.arms.len() > 2 && !tile.in_tunnel {
        if !is_bricked {
            junction_details::add_signs_of_use(context, junction, tile);
        }
        add_direction_signs(context, junction, tile);
        street_corners.into_iter().any(|corner| add_street_names(context, corner, &short_poles, tile));
    }
}

fn add_junction_surface(context: &MeshContext, junction: &Junction, finish: RoadFinish, tile: &mut RoadTile) {
    let outline: Vec<DVec3> = junction.kerbs.iter().flat_map(|kerb| context.decimated(kerb, |at| at.z)).collect();
    let plan = |corner: u32| (outline[corner as usize] - junction.centre).truncate();
    let mut triangles: Vec<u32> = Vec::new();
    Earcut::new().earcut((0..outline.len() as u32).map(|corner| plan(corner).to_array()), &[], &mut triangles);
    for [a, b, c] in triangles.as_chunks_mut().0 {
        if (plan(*b) - plan(*a)).perp_dot(plan(*c) - plan(*a)) < 0.0 {
            std::mem::swap(b, c);
        }
    }
    tile.add_level_surface(&outline, &triangles, finish);
    let triangles = triangles.as_chunks().0.iter().map(|corners: &[u32; 3]| corners.map(|at| outline[at as usize]));
    match junction.support {
        Support::Ground => {}
        Support::Tunnel => tunnels::add_roof_over_junction(triangles, junction.centre, tile),
        Support::Deck => {
            for [a, b, c] in triangles {
                let underside = [c, b, a].map(|corner| tile.to_local(corner - DVec3::Z * DECK_DEPTH_M));
                tile.structures.face(&underside, CONCRETE);
            }
        }
    }
}

/// Continues the arms' edge lines along a kerb, except where the kerb lies on another road.
fn add_edge_line(context: &MeshContext, kerb: &[KerbPoint], tile: &mut RoadTile) {
    let is_free = |at: &KerbPoint| !context.carriageways.is_road(shifted(at.position, at.outward, 0.4));
    let cross_section = |at: &KerbPoint| CrossSection {
        ends: EDGE_LINE_M.map(|in_m| shifted(at.position, at.outward, -in_m) + DVec3::Z * PAINT_LIFT_M),
        along_m: at.along_m,
    };
    for part in kerb.chunk_by(|a, b| is_free(a) && is_free(b)).filter(|part| part.len() > 1) {
        tile.add_strip(&part.iter().map(cross_section).collect::<Vec<_>>(), RoadFinish::Paint);
    }
}

/// Continues the lane lines through a corner junction whose two arms have the same lanes.
fn add_lane_lines_round_bend(context: &MeshContext, junction: &Junction, [from, to]: [&Arm; 2], tile: &mut RoadTile) {
    let count = |edge: Option<EdgeId>| edge.map_or(0, |edge| context.network.edges[edge].lanes.len() as u8);
    let lanes = [count(from.incoming), count(from.outgoing)];
    if lanes != [count(to.outgoing), count(to.incoming)] {
        return;
    }
    let (right, left) = (Polyline::new(junction.kerbs[0].clone()), Polyline::new(junction.kerbs[1].clone()).reversed());
    let length_m = left.length_m().midpoint(right.length_m());
    let steps = left.points().len().max(right.points().len());
    let cross_section = |fraction: f64| CrossSection {
        ends: [&left, &right]
            .map(|kerb_line| kerb_line.point_at(fraction * kerb_line.length_m()) + DVec3::Z * PAINT_LIFT_M),
        along_m: fraction * length_m,
    };
    let cross_sections: Vec<CrossSection> = (0..=steps).map(|step| cross_section(step as f64 / steps as f64)).collect();
    let markings =
        Markings::of_lanes(context.network, &context.network.links[from.link], [from.incoming, from.outgoing]);
    tile.add_strip(&cross_sections, StripStyle { length_m, markings, ..RoadFinish::Lanes.into() });
}

fn add_zebra_crossing(context: &MeshContext, arm: &Arm, tile: &mut RoadTile) {
    let (inward, left): (DVec2, DVec2) = (-arm.outward, -arm.outward.perp());
    let at = |along_m: f64, aside_m: f64| {
        shifted(shifted(arm.mouth, inward, along_m), left, aside_m) + DVec3::Z * PAINT_LIFT_M
    };
    let half_width_m = arm.half_width_m - 0.05;
    let cross_sections = CROSSING_M
        .map(|along_m| CrossSection { ends: [at(along_m, half_width_m), at(along_m, -half_width_m)], along_m });
    if cross_sections
        .iter()
        .flat_map(|cross_section| cross_section.ends)
        .all(|corner| context.carriageways.is_road(corner))
    {
        tile.add_strip(&cross_sections, RoadFinish::Crossing);
    }
}
