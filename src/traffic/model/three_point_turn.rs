//! Plans a three-point turn, with as many points as the vehicle needs, inside a box that has been kept clear for it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f32::consts::PI;

use glam::Vec2;
use rustc_hash::FxHashSet;

use crate::roads::EnvelopeSize;
use crate::traffic::vehicle_type::VehicleType;

/// The box reaches this far beyond the nose and the tail, which is most of the gap between standing vehicles.
pub(crate) const END_ROOM_M: f32 = 1.4;
/// The box stays this far from a neighbouring lane that is not reserved.
const SIDE_MARGIN_M: f32 = 0.3;
/// Headings are whole steps of a half turn, so that a plan ends exactly reversed.
const STEPS_PER_HALF_TURN: i32 = 48;
/// The search visits each cell of this size once for each heading and gear.
const CELL_M: f32 = 0.2;
/// The costs of changing gear and of moving the steering wheel, where driving one step costs 1.
const GEAR_COST: u32 = 12;
const WHEEL_COST: u32 = 2;

/// The width that a turn may use. Turns are planned for traffic that keeps right, and mirrored for the left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TurnSpace {
    /// The width of each lane, as a whole number so that plans can be cached by it.
    pub lane_width_cm: u16,
    /// The number of lanes from the vehicle's own lane to the lane by the far kerb.
    pub lanes_across: u8,
    /// Whether the tail may swing out of its own lane, over the kerb or a reserved lane.
    pub has_tail_room: bool,
    /// How far the body may swing over each kerb.
    pub verge_cm: u16,
}

impl TurnSpace {
    pub(crate) fn verge_m(self) -> f32 {
        f32::from(self.verge_cm) / 100.0
    }
}

/// A stretch driven with the wheel held still. The distance is negative in reverse.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TurnLeg {
    pub distance_m: f32,
    pub curvature_per_m: f32,
}

#[derive(Clone, Copy)]
struct SearchNode {
    axle: Vec2,
    heading: i32,
    /// The gear and the wheel position of the step that led here, each -1, 0 or 1.
    step: (i8, i8),
    parent: usize,
}

/// How far the nose and the tail may sweep over the pavement or the verge, as they do in life.
pub(crate) fn verge_m(size: EnvelopeSize) -> f32 {
    if size == EnvelopeSize::Heavy { 3.0 } else { 0.8 }
}

/// Finds the turn with the fewest steps and gear changes, by Dijkstra's algorithm over the bicycle model's arcs.
pub(crate) fn plan(vehicle_type: &VehicleType, space: TurnSpace) -> Option<Vec<TurnLeg>> {
    let body = vehicle_type.body;
    let lane_m = f32::from(space.lane_width_cm) / 100.0;
    let verge_m = space.verge_m();
    let target_m = f32::from(space.lanes_across) * lane_m;
    let low = Vec2::new(
        -body.rear_overhang_m - END_ROOM_M,
        -lane_m / 2.0 - if space.has_tail_room { verge_m } else { -SIDE_MARGIN_M },
    );
    let high = Vec2::new(body.front_m() + END_ROOM_M, target_m + lane_m / 2.0 + verge_m);
    let lock = vehicle_type.max_curvature_per_m();
    let step_rad = PI / STEPS_PER_HALF_TURN as f32;
    let step_m = step_rad / lock;
    let direction = |heading: f32| Vec2::from_angle(heading * step_rad);
    let fits = |axle: Vec2, heading: Vec2| {
        let corners = [body.front_m(), -body.rear_overhang_m]
            .into_iter()
            .flat_map(|along| [-0.5, 0.5].map(|side| Vec2::new(along, side * body.width_m)));
        corners
            .map(|corner| axle + heading.rotate(corner))
            .all(|corner| corner.cmpge(low).all() && corner.cmple(high).all())
    };

    let mut nodes = vec![SearchNode { axle: Vec2::ZERO, heading: 0, step: (0, 0), parent: 0 }];
    let mut open = BinaryHeap::from([Reverse((0, 0))]);
    let mut seen = FxHashSet::default();
    while let Some(Reverse((cost, index))) = open.pop() {
        let node = nodes[index];
        if !seen.insert(((node.axle / CELL_M).round().as_ivec2(), node.heading, node.step.0)) {
            continue;
        }
        if node.heading == STEPS_PER_HALF_TURN && (-0.15..0.5).contains(&(node.axle.y - target_m)) {
            return Some(legs(&nodes, index, step_m, lock));
        }
        for step @ (gear, wheel) in [1, -1].into_iter().flat_map(|gear| [1, 0, -1].map(|wheel| (gear, wheel))) {
            let heading = node.heading + i32::from(gear * wheel);
            let axle = node.axle + direction((node.heading + heading) as f32 / 2.0) * step_m * f32::from(gear);
            if (0..=STEPS_PER_HALF_TURN + 8).contains(&heading) && fits(axle, direction(heading as f32)) {
                let changes = u32::from(gear != node.step.0) * GEAR_COST + u32::from(wheel != node.step.1) * WHEEL_COST;
                open.push(Reverse((cost + 1 + changes, nodes.len())));
                nodes.push(SearchNode { axle, heading, step, parent: index });
            }
        }
    }
    None
}

fn legs(nodes: &[SearchNode], last: usize, step_m: f32, lock: f32) -> Vec<TurnLeg> {
    let back = std::iter::successors(Some(last), |&index| Some(nodes[index].parent)).take_while(|&index| index != 0);
    let mut steps: Vec<(i8, i8)> = back.map(|index| nodes[index].step).collect();
    steps.reverse();
    let leg = |run: &[(i8, i8)]| TurnLeg {
        distance_m: run.len() as f32 * step_m * f32::from(run[0].0),
        curvature_per_m: lock * f32::from(run[0].1),
    };
    steps.chunk_by(|a, b| a == b).map(leg).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::traffic::VehicleKind;

    #[test]
    fn every_vehicle_can_turn_on_a_two_lane_and_a_four_lane_road() {
        for kind in VehicleKind::ALL {
            for (lanes_across, has_tail_room) in
                [(1, true), (2, kind.built_in_type().size() == EnvelopeSize::Heavy), (3, true)]
            {
                let legs = plan(
                    kind.built_in_type(),
                    TurnSpace {
                        lane_width_cm: 350,
                        lanes_across,
                        has_tail_room,
                        verge_cm: (verge_m(kind.built_in_type().size()) * 100.0) as u16,
                    },
                )
                .unwrap_or_else(|| panic!("{kind:?} across {lanes_across}"));
                let turned_rad: f32 = legs.iter().map(|leg| leg.distance_m * leg.curvature_per_m).sum();
                assert!((turned_rad - PI).abs() < 1e-3, "{kind:?} across {lanes_across}");
            }
        }
    }
}
