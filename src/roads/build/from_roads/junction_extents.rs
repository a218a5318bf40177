//! Decides how far each junction extends along its arms, and merges junctions that leave no road between them.

use glam::DVec2;
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use super::lane_widths::widening_m;
use super::mid_block_crossings::CROSSING_TRIM_M;
use super::section::{NodeEnds, RoadSection, SectionEnd};
use super::section_graph::SectionGraph;
use crate::geom::Polyline;
use crate::roads::build::needed_room::NeededRoom;
use crate::roads::{MAX_STREET_SPEED_M_S, Road, RoadClass, VehicleClass};

/// No arm is trimmed by more than this. Arms that still overlap this far from their node are left overlapping.
const MAX_ARM_TRIM_M: f64 = 160.0;
/// The width of the gore: the strip between two arms' carriageways at the point where they separate.
const GORE_M: f64 = 0.3;
/// The kerb radii, where there is room, at a corner with a residential road and at any other. On a corner tighter than
/// the first, the nose of a turning van reaches the oncoming lane, and so has to give way to it.
const OPEN_KERB_RADII_M: [f64; 2] = [7.5, 8.5];
/// The kerb radii between the streets of a generated place: at a corner with a residential street, and at any other.
/// Its pavements are wide at the corners. On a narrow one, a turning bus would sweep the place where people wait to cross.
const STREET_KERB_RADII_M: [f64; 2] = [5.0, 6.5];
/// The least kerb radius of any corner that vehicles turn round.
const TIGHT_KERB_RADIUS_M: f64 = 3.5;
/// The same at a roundabout and between a map's main roads, where buses and lorries turn.
const TIGHT_MAIN_KERB_RADIUS_M: f64 = 6.0;
/// The furthest back that a corner's kerb may start. At a sharper corner, the kerb's radius shrinks instead.
const MAX_KERB_LENGTH_M: f64 = 13.0;
/// Two arms whose directions differ by less than this form a fork, and no vehicle turns from one into the other.
const FORK_RAD: f64 = 0.45;
/// The most that a roundabout's own arm must be trimmed, so that neighbouring junctions do not merge and swallow the
/// ring.
const RING_ARM_TRIM_M: f64 = 7.0;
/// A car needs this length of road to turn round short of a barrier or a ban.
const TURNING_ROOM_M: f64 = 17.0;
/// A bend within this distance of a node may widen the lanes at the node.
const WIDENED_ARM_M: f64 = 25.0;
/// Two junctions with less road than this between them are merged.
const MIN_LINK_M: f64 = 5.0;
/// Two junctions on a roundabout are merged only if less ring than this lies between them.
const MIN_RING_LINK_M: f64 = 1.0;
/// Two signalled junctions with less road than this between them could not hold a bus there, so they are merged.
const MIN_SIGNALLED_LINK_M: f64 = 22.0;

/// The distance from a node to the start of an arm's link: the least that is needed, and what is wanted if there is
/// room.
#[derive(Clone, Copy, Default)]
pub(super) struct ArmTrim {
    pub min_m: f64,
    pub wanted_m: f64,
}

pub(super) struct JunctionExtents {
    /// For each node, the node that represents its junction.
    pub cluster: Vec<usize>,
    /// For each section, the length trimmed from each end, or `None` if the section lies wholly within a junction.
    pub trims_m: Vec<Option<[f64; 2]>>,
}

/// Finds the extents of all junctions. `dead_ends` and `signalled` have an entry for each node.
pub(super) fn find_extents(
    graph: &SectionGraph,
    dead_ends: &[Option<ArmTrim>],
    signalled: &[bool],
    room: &[NeededRoom],
) -> JunctionExtents {
    let at_node = |(ends, dead_end): (&NodeEnds, &Option<ArmTrim>)| {
        if ends.len() == 1 {
            return vec![dead_end.unwrap_or_default()];
        }
        let arms: Vec<ArmLine> = ends.iter().map(|&end| ArmLine::new(&graph.sections[end.section], end)).collect();
        (0..arms.len()).map(|index| arm_trim(&arms, index)).collect()
    };
    let by_node: Vec<Vec<ArmTrim>> = graph.ends.par_iter().zip(dead_ends).map(at_node).collect();
    let mut arm_trims = vec![[ArmTrim::default(); 2]; graph.sections.len()];
    for (end, &trim_of_arm) in graph.ends.iter().flatten().zip(by_node.iter().flatten()) {
        arm_trims[end.section][end.end] = trim_of_arm;
    }
    for end in graph.ends[graph.crossing_nodes.clone()].iter().flatten() {
        let ArmTrim { min_m, wanted_m } = &mut arm_trims[end.section][end.end];
        (*min_m, *wanted_m) = (min_m.max(CROSSING_TRIM_M), wanted_m.max(CROSSING_TRIM_M));
    }
    add_needed_room(graph, room, &mut arm_trims);
    let mut same = UnionFind::new(graph.ends.len());
    let trim = |(section, arm_trims): (&RoadSection, &[ArmTrim; 2])| {
        let shortest_m = match section.road.roundabout {
            true => MIN_RING_LINK_M,
            false if section.nodes.iter().all(|&node| signalled[node]) => MIN_SIGNALLED_LINK_M,
            false => MIN_LINK_M,
        };
        let spare_m = section.line.length_m() - shortest_m - arm_trims[0].min_m - arm_trims[1].min_m;
        if spare_m < 0.0 {
            same.union(section.nodes[0], section.nodes[1]);
            return None;
        }
        let extra_m = arm_trims.map(|trim_of_arm| trim_of_arm.wanted_m - trim_of_arm.min_m);
        let granted = (spare_m / (extra_m[0] + extra_m[1]).max(1e-9)).min(1.0);
        Some([0, 1].map(|end| arm_trims[end].min_m + extra_m[end] * granted))
    };
    let trims_m = graph.sections.iter().zip(&arm_trims).map(trim).collect();
    JunctionExtents { cluster: same.into_labeling(), trims_m }
}

fn add_needed_room(graph: &SectionGraph, room: &[NeededRoom], arm_trims: &mut [[ArmTrim; 2]]) {
    let mut room = room.to_vec();
    room.sort_by_key(|needed| needed.road);
    for (section, trims) in graph.sections.iter().zip(arm_trims) {
        let Some(own) = section.road.given.as_ref().and_then(|given| given.0[0].as_ref()) else { continue };
        let from = room.partition_point(|needed| needed.road < own.edge);
        for needed in room[from..].iter().take_while(|it| it.road == own.edge).filter(|it| section.is_given_end(it.end))
        {
            let (along_m, trim) = (section.line.nearest(needed.up_to).0, &mut trims[needed.end]);
            trim.min_m = trim.min_m.max(if needed.end == 0 { along_m } else { section.line.length_m() - along_m });
            trim.wanted_m = trim.wanted_m.max(trim.min_m);
        }
    }
}

/// The part of a road section near one of its ends, directed away from the node there.
struct ArmLine<'a> {
    section: &'a RoadSection<'a>,
    line: Polyline,
    half_width_m: f64,
    /// The number of lanes that arrive at the node, and the number that leave it.
    lanes: [u8; 2],
    /// Whether cars may arrive at the node, and whether they may leave it.
    car_access: [bool; 2],
}

impl<'a> ArmLine<'a> {
    fn new(section: &'a RoadSection<'a>, end: SectionEnd) -> Self {
        let length_m = section.line.length_m();
        // A section that loops back to its own node forms two arms, so each arm gets half of the section.
        let reach_m = MAX_ARM_TRIM_M.min(if section.nodes[0] == section.nodes[1] { length_m / 2.0 } else { length_m });
        let (forward, backward) = (section.road.lanes_forward, section.road.lanes_backward);
        let (line, lanes) = match end.end {
            0 => (section.line.slice(0.0, reach_m), [backward, forward]),
            _ => (section.line.slice(length_m - reach_m, length_m).reversed(), [forward, backward]),
        };
        let line = if line.points().len() > 12 { line.resampled(4.0) } else { line };
        let car_access = [end.end, 1 - end.end].map(|toward| section.access_toward(toward).allows(VehicleClass::Car));
        Self { section, line, half_width_m: section.road.half_width_m(), lanes, car_access }
    }

    /// The distance from the node at which this carriageway first lies clear of `other`, and the angle between the two
    /// there.
    fn separation_from(&self, other: &Self) -> (f64, f64) {
        let mut along_m = 0.0;
        loop {
            let (centre, direction) = (self.line.point_at(along_m).truncate(), self.line.direction_at(along_m));
            // The point of this cross-section nearest to the other arm is either abreast of that arm's centre line, or
            // at this arm's kerb.
            let beside = other.line.nearest(centre);
            let aside_m = direction.perp_dot(other.line.point_at(beside.0).truncate() - centre);
            let offsets_m = [aside_m.clamp(-self.half_width_m, self.half_width_m), self.half_width_m.copysign(aside_m)];
            let across = offsets_m.map(|offset_m| other.line.nearest(centre + direction.perp() * offset_m));
            let (other_m, gap_m) = across.into_iter().fold(beside, |a, b| if b.1 < a.1 { b } else { a });
            let overlap_m = other.half_width_m + GORE_M - gap_m;
            if overlap_m <= 0.0 || along_m >= self.line.length_m() {
                return (along_m, direction.angle_to(other.line.direction_at(other_m)).abs());
            }
            along_m += overlap_m.max(0.4);
        }
    }

    /// Estimates how much each lane is widened for the bends near the node.
    fn widening_m(&self) -> f64 {
        widening_m(self.section.road, self.line.slice(0.0, WIDENED_ARM_M.min(self.line.length_m())).peak_curvature())
    }

    fn heading(&self) -> DVec2 {
        self.line.direction_at(1.0)
    }
}

fn wanted_kerb_radius_m(roads: [&Road; 2]) -> f64 {
    let is_tight = |road: &&Road| road.has_tight_corners && road.speed_limit_m_s <= MAX_STREET_SPEED_M_S;
    if roads.iter().any(|road| road.roundabout) {
        return OPEN_KERB_RADII_M[1];
    }
    let radii_m = if roads.iter().all(is_tight) { STREET_KERB_RADII_M } else { OPEN_KERB_RADII_M };
    radii_m[usize::from(roads[0].class.min(roads[1].class) > RoadClass::Residential)]
}

/// The length by which one arm of a node must be trimmed to clear all the other arms.
fn arm_trim(arms: &[ArmLine], index: usize) -> ArmTrim {
    let arm = &arms[index];
    let mut trim_of_arm = ArmTrim { min_m: 0.5, wanted_m: 0.5 };
    let mut need = |least_m: f64, wanted_m: f64| {
        trim_of_arm = ArmTrim {
            min_m: trim_of_arm.min_m.max(least_m),
            wanted_m: trim_of_arm.wanted_m.max(wanted_m).max(least_m),
        };
    };
    if arms.len() == 2
        && arm.section.road.given.is_none()
        && arm.car_access[0]
        && arm.car_access[1]
        && !arms[1 - index].car_access[1]
    {
        need(0.0, TURNING_ROOM_M);
    }
    for other in arms.iter().enumerate().filter(|&(rank, _)| rank != index).map(|(_, other)| other) {
        let opening_rad = arm.heading().angle_to(other.heading()).abs();
        if opening_rad > 2.6 {
            // Two arms that run nearly straight on need room for the lanes to shift sideways, and more room at higher
            // speeds.
            let changed = (0..2).filter(|&direction| arm.lanes[direction].min(other.lanes[1 - direction]) > 0);
            let lanes_shifted =
                changed.map(|direction| arm.lanes[direction].abs_diff(other.lanes[1 - direction])).max().unwrap_or(0);
            let shift_m = (f64::from(lanes_shifted) * arm.section.road.lane_width_m)
                .max((arm.half_width_m - other.half_width_m).abs())
                + arm.line.first().truncate().distance(other.line.first().truncate());
            let speed_m_s = f64::from(arm.section.road.speed_limit_m_s.min(other.section.road.speed_limit_m_s));
            let corner_m = (arm.half_width_m + 6.0) / (opening_rad / 2.0).tan();
            // A SUMO network draws its own tapers, and needs the length of its turn bays for their queues.
            let taper_m = if arms.len() == 2 && arm.section.road.given.is_none() {
                0.7 * speed_m_s * shift_m.sqrt()
            } else {
                0.0
            };
            // Only one of two links may be widened for a bend, and their lanes must still join in a drivable curve.
            let is_main_road_going_on = arms.len() == 2 && arm.section.road.is_mapped_main_road();
            let widening_m = if is_main_road_going_on { arm.widening_m().max(other.widening_m()) } else { 0.0 };
            need(corner_m + 3.0 * shift_m.sqrt(), 2.0 * corner_m + taper_m.max(2.0 * widening_m.sqrt()));
            continue;
        }
        let (parted_m, angle_rad) = arm.separation_from(other);
        let kerb_radius_m = wanted_kerb_radius_m([arm.section.road, other.section.road]);
        let is_main =
            [arm, other].iter().all(|arm| arm.section.road.is_mapped_main_road() || arm.section.road.roundabout);
        let least_radius_m = if is_main { TIGHT_MAIN_KERB_RADIUS_M } else { TIGHT_KERB_RADIUS_M };
        let kerb_m = |radius_m: f64| (radius_m / (angle_rad / 2.0).tan()).min(MAX_KERB_LENGTH_M);
        let turned_between = (0..2).any(|direction| arm.lanes[direction].min(other.lanes[1 - direction]) > 0);
        if angle_rad < FORK_RAD || !turned_between {
            need(parted_m, parted_m + 2.0);
        } else {
            need(parted_m + kerb_m(least_radius_m), parted_m + kerb_m(kerb_radius_m));
        }
    }
    if arm.section.road.roundabout {
        trim_of_arm.min_m = trim_of_arm.min_m.min(RING_ARM_TRIM_M);
    }
    trim_of_arm
}
