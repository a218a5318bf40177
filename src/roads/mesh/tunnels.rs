//! Meshes a tunnel's lining, lamps and portals. The lamps' light is baked into the colours of the lining's vertices.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, Vec3};

use super::context::MeshContext;
use super::kerb::CONCRETE;
use super::tile::{CrossSection, RoadTile};
use crate::geom::{Material, Quad, Surface, TUNNEL_HEIGHT_M, TUNNEL_MARGIN_M};
use crate::roads::streetside::cross_section::{KERB_HEIGHT_M, KerbPoint, shifted};

/// The spacing of tunnel lamps. `roads.wgsl` uses the same spacing for the pools of light on the floor.
const LAMP_SPACING_M: f64 = 12.0;
const ROOF_TOP_M: f64 = TUNNEL_HEIGHT_M + 0.16;
const OUTER_WALL_M: f64 = TUNNEL_MARGIN_M + 0.6;
const CEILING: Surface = Surface::new(Material::Lamplit, 0x665A48);
const LAMP: Surface = Surface::new(Material::HeadLamp, 0xFFE9BE);
const PORTAL: Surface = Surface::matte(0x9C9486);

/// The profile of the lining, from the kerb to the ceiling. Each entry is the distance out from the carriageway and the
/// height above it, in metres, and the colour of the band above that point.
const LINING: [(f64, f64, u32); 8] = [
    (0.0, 0.0, 0xA89C88),
    (0.0, KERB_HEIGHT_M, 0x887C6A),
    (TUNNEL_MARGIN_M, KERB_HEIGHT_M, 0x60543F),
    (TUNNEL_MARGIN_M, 0.8, 0xD8C8A4),
    (TUNNEL_MARGIN_M, 2.7, 0x84765E),
    (TUNNEL_MARGIN_M * 0.85, 3.6, 0x7C6E56),
    (TUNNEL_MARGIN_M * 0.5, 4.3, 0x6E624C),
    (0.0, TUNNEL_HEIGHT_M, 0),
];
/// A tunnel's outer walls go this far into the land.
const FOOTING_M: f64 = 2.5;

/// Meshes one side of a tunnel. Toward another carriageway there is no wall, and only the roof continues.
pub(super) fn add_tunnel_wall(context: &MeshContext, kerb_line: &[KerbPoint], tile: &mut RoadTile) {
    let is_open =
        |point: &KerbPoint| context.carriageways.is_road(shifted(point.position, point.outward, OUTER_WALL_M));
    let at = |point: &KerbPoint, out_m: f64, up_m: f64| shifted(point.position, point.outward, out_m) + DVec3::Z * up_m;
    let mut start = 0;
    for part in kerb_line.chunk_by(|a, b| is_open(a) == is_open(b)) {
        let (open, points) = (is_open(&part[0]), &kerb_line[start..kerb_line.len().min(start + part.len() + 1)]);
        start += part.len();
        let band = |from: (f64, f64), to: (f64, f64)| -> Vec<CrossSection> {
            let cross_section = |point| CrossSection {
                ends: [at(point, from.0, from.1), at(point, to.0, to.1)],
                along_m: point.along_m,
            };
            points.iter().map(cross_section).collect()
        };
        if open {
            add_lit_strip(&band((OUTER_WALL_M, TUNNEL_HEIGHT_M), (0.0, TUNNEL_HEIGHT_M)), CEILING, tile);
            add_lit_strip(&band((0.0, -0.03), (OUTER_WALL_M, -0.03)), CEILING, tile);
        }
        for [from, to] in LINING.array_windows().filter(|_| !open) {
            add_lit_strip(&band((from.0, from.1), (to.0, to.1)), Surface::new(Material::Lamplit, from.2), tile);
        }
        tile.add_structure_strip(&band((0.0, ROOF_TOP_M), (OUTER_WALL_M, ROOF_TOP_M)), CONCRETE);
        if !open {
            // The outer wall is meshed too, since it shows where the land falls away.
            let mut shell = band((OUTER_WALL_M, ROOF_TOP_M), (OUTER_WALL_M, 0.0));
            shell
                .iter_mut()
                .for_each(|cross_section| cross_section.ends[1].z -= footing_m(context, cross_section.ends[1]));
            tile.add_structure_strip(&shell, CONCRETE);
        }
    }
}

pub(super) fn add_roof_over_link(cross_sections: &[CrossSection], tile: &mut RoadTile) {
    let raised = |up_m: f64| {
        cross_sections.iter().map(move |cross_section| CrossSection {
            ends: cross_section.ends.map(|end| end + DVec3::Z * up_m),
            ..*cross_section
        })
    };
    let ceiling: Vec<CrossSection> = raised(TUNNEL_HEIGHT_M)
        .map(|CrossSection { ends: [a, b], along_m }| CrossSection { ends: [b, a], along_m })
        .collect();
    add_lit_strip(&ceiling, CEILING, tile);
    tile.add_structure_strip(&raised(ROOF_TOP_M).collect::<Vec<_>>(), CONCRETE);
    for [from, to] in ceiling.array_windows() {
        let lamp_m = (from.along_m / LAMP_SPACING_M).ceil() * LAMP_SPACING_M;
        if lamp_m < to.along_m {
            let fraction = (lamp_m - from.along_m) / (to.along_m - from.along_m);
            let [right, left] = [0, 1].map(|end| from.ends[end].lerp(to.ends[end], fraction));
            let along = (to.ends[0] - from.ends[0]).truncate().normalize_or(DVec2::X);
            [0.18, 0.82].into_iter().for_each(|across| add_tunnel_lamp(right.lerp(left, across), along, tile));
        }
    }
}

/// Adds the ceiling, roof and lamp of a junction in a tunnel. `triangles` are those of the floor, anticlockwise from
/// above.
pub(super) fn add_roof_over_junction(triangles: impl Iterator<Item = [DVec3; 3]>, centre: DVec3, tile: &mut RoadTile) {
    for [a, b, c] in triangles {
        let [ceiling, roof] = [([c, b, a], TUNNEL_HEIGHT_M), ([a, b, c], ROOF_TOP_M)]
            .map(|(corners, up_m)| corners.map(|corner| tile.to_local(corner + DVec3::Z * up_m)));
        tile.structures.face(&ceiling, CEILING.shaded(0.85));
        tile.structures.face(&roof, CONCRETE);
    }
    add_tunnel_lamp(centre + DVec3::Z * TUNNEL_HEIGHT_M, DVec2::X, tile);
}

/// Adds a headwall round a tunnel mouth that faces `outward`, with a wing wall on each side that has room for one.
pub(super) fn add_portal(context: &MeshContext, floor: DVec3, outward: DVec2, half_width_m: f64, tile: &mut RoadTile) {
    const WING_M: f64 = 3.6;
    const THICKNESS_M: f32 = 0.9;
    let at = |aside_m: f64, up_m: f64| shifted(floor, outward.perp(), aside_m) + DVec3::Z * up_m;
    // Under another road, the headwall has no room to rise above the tunnel's roof.
    let top_m = if context.carriageways.is_road(at(0.0, ROOF_TOP_M + 2.0)) { ROOF_TOP_M } else { ROOF_TOP_M + 1.3 };
    let mut block = |corners: [(f64, f64); 4], surface: Surface, thickness_m: f32| {
        let back = Quad(corners.map(|(aside_m, up_m)| tile.to_local(at(aside_m, up_m))));
        let back = if back.normal().dot(outward.as_vec2().extend(0.0)) > 0.0 { back } else { back.reversed() };
        tile.structures.extrude(back, thickness_m, surface);
        tile.structures.quad(back.reversed(), surface);
    };
    let span =
        |low_m: f64, high_m: f64, half_m: f64| [(-half_m, low_m), (half_m, low_m), (half_m, high_m), (-half_m, high_m)];
    let foot_m = |aside_m: f64| -FOOTING_M.max(footing_m(context, at(aside_m, 0.0)));
    let outside_m = half_width_m + OUTER_WALL_M;
    block(span(TUNNEL_HEIGHT_M, top_m, outside_m), PORTAL, THICKNESS_M);
    if top_m > ROOF_TOP_M {
        block(span(top_m, top_m + 0.3, outside_m + 0.2), PORTAL.shaded(1.12), THICKNESS_M + 0.25);
    }
    for side in [-1.0, 1.0] {
        let is_clear = |aside_m: f64| !context.carriageways.is_road(shifted(at(side * aside_m, 0.0), outward, 0.5));
        if !is_clear(outside_m) {
            continue;
        }
        let jamb = [(TUNNEL_MARGIN_M, foot_m(side * outside_m))]
            .into_iter()
            .chain(LINING[4..].iter().map(|&(out_m, up_m, _)| (out_m, up_m)));
        for &[(low_out_m, low_m), (high_out_m, high_m)] in jamb.collect::<Vec<_>>().array_windows() {
            let corners = [
                (half_width_m + low_out_m, low_m),
                (outside_m, low_m),
                (outside_m, high_m),
                (half_width_m + high_out_m, high_m),
            ];
            block(corners.map(|(aside_m, up_m)| (side * aside_m, up_m)), PORTAL, THICKNESS_M);
        }
        if is_clear(outside_m + WING_M / 2.0) && is_clear(outside_m + WING_M) {
            let corners = [
                (0.0, foot_m(side * outside_m)),
                (WING_M, foot_m(side * (outside_m + WING_M))),
                (WING_M, 2.6),
                (0.0, top_m),
            ];
            block(
                corners.map(|(out_m, up_m)| (side * (outside_m + out_m), up_m)),
                PORTAL.shaded(0.88),
                THICKNESS_M * 0.7,
            );
        }
    }
}

/// The depth below a point of the tunnel's floor that its wall must reach to end inside the land.
fn footing_m(context: &MeshContext, floor: DVec3) -> f64 {
    (context.height_above_land_m(floor) + FOOTING_M).max(0.3)
}

/// Adds a strip of lining whose colour is brightest beside each lamp.
fn add_lit_strip(cross_sections: &[CrossSection], surface: Surface, tile: &mut RoadTile) {
    let first = tile.structures.vertices.len();
    tile.add_structure_strip(cross_sections, surface);
    for (pair, cross_section) in tile.structures.vertices[first..].chunks_mut(2).zip(cross_sections) {
        let light = 0.9 + 0.1 * (cross_section.along_m / LAMP_SPACING_M * TAU).cos();
        pair.iter_mut().for_each(|vertex| vertex.colour = surface.shaded(light as f32).colour);
    }
}

fn add_tunnel_lamp(ceiling: DVec3, along: DVec2, tile: &mut RoadTile) {
    let (middle, along) = (tile.to_local(ceiling), along.as_vec2().extend(0.0));
    let corners = [(-1.0, 1.0), (1.0, 1.0), (1.0, -1.0), (-1.0, -1.0)];
    let top = corners.map(|(x, y)| middle + along * x * 0.9 + Vec3::Z.cross(along) * y * 0.16);
    tile.structures.extrude(Quad(top), 0.14, LAMP);
}
