//! Plans a turn in the road, forward and back, within a box that has been kept clear for it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f32::consts::PI;

use glam::Vec2;
use rustc_hash::FxHashSet;

use crate::roads::LANE_WIDTH_M;
use crate::roads::network::Size;
use crate::traffic::VehicleKind;

/// The box reaches this far beyond the nose and the tail: most of the gap between standing vehicles.
pub(super) const END_ROOM_M: f32 = 1.4;
/// What is left to a lane beside the box that is not held.
const SIDE_MARGIN_M: f32 = 0.3;
/// Headings are whole steps of a half turn, so that a plan ends exactly reversed.
const STEPS_PER_HALF_TURN: i32 = 48;
const CELL_M: f32 = 0.2;
/// In steps: changing gear costs as much as this many, and moving the wheel as much as the second.
const GEAR_COST: u32 = 12;
const WHEEL_COST: u32 = 2;

/// The turn's shape, for traffic that keeps right; it is mirrored for the left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::traffic) struct TurnShape {
    pub kind: VehicleKind,
    /// From its own lane to the far kerb's.
    pub lanes_across: u8,
    /// Whether the tail may swing out of its own lane, over the kerb or a lane that is held.
    pub tail_room: bool,
}

/// A stretch driven with the wheel held still. The distance is negative in reverse.
#[derive(Clone, Copy, Debug)]
pub(in crate::traffic) struct Leg {
    pub distance_m: f32,
    pub curvature: f32,
}

#[derive(Clone, Copy)]
struct State {
    axle: Vec2,
    heading: i32,
    /// The step that led here: gear and wheel, each -1, 0 or 1.
    step: (i8, i8),
    parent: usize,
}

/// How far overhangs may sweep the pavement or the verge, as they do in life.
pub(super) fn verge_m(size: Size) -> f32 {
    if size == Size::Heavy { 3.0 } else { 0.8 }
}

/// The fewest steps and gear changes, by Dijkstra's method over the bicycle's own arcs.
pub(super) fn plan(shape: TurnShape) -> Option<Vec<Leg>> {
    let body = shape.kind.body();
    let lane_m = LANE_WIDTH_M as f32;
    let verge_m = verge_m(shape.kind.size());
    let target_m = f32::from(shape.lanes_across) * lane_m;
    let low = Vec2::new(
        -body.rear_overhang_m - END_ROOM_M,
        -lane_m / 2.0 - if shape.tail_room { verge_m } else { -SIDE_MARGIN_M },
    );
    let high = Vec2::new(body.front_m() + END_ROOM_M, target_m + lane_m / 2.0 + verge_m);
    let lock = shape.kind.lock_curvature();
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

    let mut states = vec![State { axle: Vec2::ZERO, heading: 0, step: (0, 0), parent: 0 }];
    let mut open = BinaryHeap::from([Reverse((0, 0))]);
    let mut seen = FxHashSet::default();
    while let Some(Reverse((cost, index))) = open.pop() {
        let state = states[index];
        if !seen.insert(((state.axle / CELL_M).round().as_ivec2(), state.heading, state.step.0)) {
            continue;
        }
        if state.heading == STEPS_PER_HALF_TURN && (-0.15..0.5).contains(&(state.axle.y - target_m)) {
            return Some(legs(&states, index, step_m, lock));
        }
        for step @ (gear, wheel) in [1, -1].into_iter().flat_map(|gear| [1, 0, -1].map(|wheel| (gear, wheel))) {
            let heading = state.heading + i32::from(gear * wheel);
            let axle = state.axle + direction((state.heading + heading) as f32 / 2.0) * step_m * f32::from(gear);
            if (0..=STEPS_PER_HALF_TURN + 8).contains(&heading) && fits(axle, direction(heading as f32)) {
                let changes =
                    u32::from(gear != state.step.0) * GEAR_COST + u32::from(wheel != state.step.1) * WHEEL_COST;
                open.push(Reverse((cost + 1 + changes, states.len())));
                states.push(State { axle, heading, step, parent: index });
            }
        }
    }
    None
}

fn legs(states: &[State], last: usize, step_m: f32, lock: f32) -> Vec<Leg> {
    let back = std::iter::successors(Some(last), |&index| Some(states[index].parent)).take_while(|&index| index != 0);
    let mut steps: Vec<(i8, i8)> = back.map(|index| states[index].step).collect();
    steps.reverse();
    let leg = |run: &[(i8, i8)]| Leg {
        distance_m: run.len() as f32 * step_m * f32::from(run[0].0),
        curvature: lock * f32::from(run[0].1),
    };
    steps.chunk_by(|a, b| a == b).map(leg).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_vehicle_can_turn_on_a_two_lane_and_a_four_lane_road() {
        for kind in VehicleKind::ALL {
            for (lanes_across, tail_room) in [(1, true), (2, kind.size() == Size::Heavy), (3, true)] {
                let legs = plan(TurnShape { kind, lanes_across, tail_room })
                    .unwrap_or_else(|| panic!("{kind:?} across {lanes_across}"));
                let turned_rad: f32 = legs.iter().map(|leg| leg.distance_m * leg.curvature).sum();
                assert!((turned_rad - PI).abs() < 1e-3, "{kind:?} across {lanes_across}");
            }
        }
    }
}
