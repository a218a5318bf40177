//! Shortens dead ends until their turning circles lie clear of other roads.

use glam::DVec2;

use super::arcs::TurningCircle;
use super::close_approaches::{PROBE_SPACING_M, ProbePoints};
use super::junction_extents::ArmTrim;
use super::section::SectionEnd;
use super::section_graph::SectionGraph;
use crate::roads::{NodeSign, RoadClass};

/// A turning circle's centre lies about this many of its radii beyond the end of its link.
const CIRCLE_OFFSET_RADII: f64 = 12.0 / 5.5;
/// A dead end is shortened by less than this. If that is not enough, the clearance check closes its U-turn.
const MAX_TRIM_M: f64 = 60.0;

/// About how much the radius of a turning circle's kerb exceeds its road's half width, with a metre to spare.
fn flare_m(circle: TurningCircle) -> f64 {
    circle.radius_m + circle.kerb_margin_m - 2.5
}

/// For each node that is a dead end, the length to trim from its road. Other nodes get `None`.
pub(super) fn dead_end_trims(graph: &SectionGraph) -> Vec<Option<ArmTrim>> {
    let probes = ProbePoints::along(&graph.sections);
    let cell_m = 2.0 * (probes.max_half_width_m() + flare_m(TurningCircle::at_end_of(RoadClass::Motorway)));
    let grid = probes.grid(cell_m);
    let trim_of_arm = |end: SectionEnd| {
        let section = &graph.sections[end.section];
        // A scenario's vehicles enter here, and need all of the road's length.
        if section.road.given.is_some() && graph.node_signs[graph.node_at(end)] == Some(NodeSign::MapEdge) {
            return ArmTrim::default();
        }
        // A one-way dead end has no turning circle, and needs only not to end on another road.
        let circle = TurningCircle::at_end_of(section.road.class);
        let (ahead_m, own_flare_m) =
            if section.is_one_way() { (0.0, 1.0) } else { (CIRCLE_OFFSET_RADII * circle.radius_m, flare_m(circle)) };
        let (length_m, radius_m) = (section.line.length_m(), section.road.half_width_m() + own_flare_m);
        let level = section.structure_at(length_m * end.end as f64).level;
        let blocks = |probe: usize, centre: DVec2, trim_m: f64| {
            let (index, fraction) = probes.section_position(probe, 0.0);
            let other = &graph.sections[index];
            let own = index == end.section
                && (fraction - end.end as f64).abs() * length_m < trim_m + 3.0 * (radius_m + PROBE_SPACING_M);
            let other_end = !own && fraction.fract() == 0.0 && graph.ends[other.nodes[fraction as usize]].len() == 1;
            // Two dead ends that face each other each leave room for the other's turning circle.
            let room_m = radius_m + probes.half_widths_m[probe] + if other_end { flare_m(circle) / 2.0 } else { 0.0 };
            !own && probes.points[probe].distance(centre) < room_m.hypot(PROBE_SPACING_M / 2.0)
                && other.structure_at(fraction * other.line.length_m()).level >= level
        };
        let is_clear = |&trim_m: &f64| {
            let (along_m, sign) = if end.end == 0 { (trim_m, -1.0) } else { (length_m - trim_m, 1.0) };
            let centre =
                section.line.point_at(along_m).truncate() + section.line.direction_at(along_m) * sign * ahead_m;
            !grid.values_around(grid.cell_of(centre)).flatten().any(|&probe| blocks(probe as usize, centre, trim_m))
        };
        let trims_m = (0..).map(|step| ahead_m + 2.0 * f64::from(step));
        let wanted_m = trims_m.take_while(|&trim_m| trim_m < MAX_TRIM_M.min(length_m)).find(is_clear);
        let wanted_m = wanted_m.unwrap_or(ahead_m);
        ArmTrim { min_m: if wanted_m == ahead_m && is_clear(&0.0) { 0.0 } else { wanted_m }, wanted_m }
    };
    let dead_end = |ends: &[SectionEnd]| match *ends {
        [end] => Some(trim_of_arm(end)),
        _ => None,
    };
    graph.ends.iter().map(|ends| dead_end(ends)).collect()
}
