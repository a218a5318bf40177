//! Everything that the pursuit view shows of one vehicle's steering, and a preview of it with another look-ahead.

use glam::{DVec2, DVec3, Vec2};

use super::view::{VehicleView, vehicle_view};
use crate::geom::Polyline;
use crate::roads::network::{ConnectorId, Path};
use crate::roads::{Network, Turn};
use crate::traffic::ids::VehicleId;
use crate::traffic::model::bicycle;
use crate::traffic::model::pure_pursuit::{self, LookAhead};
use crate::traffic::traffic_state::TrafficState;

/// A preview drives at least this fast, so that it also shows a line for a vehicle that stands.
const MIN_PREVIEW_SPEED_M_S: f32 = 4.0;

/// The next turn on a vehicle's route, with the values that classify it.
pub(crate) struct UpcomingTurn {
    pub class: Turn,
    pub heading_in: DVec2,
    pub heading_out: DVec2,
    /// The distance from the rear axle to the turn's start, which is zero within the turn.
    pub distance_m: f32,
    pub curve: Vec<DVec3>,
}

pub(crate) struct PursuitInspection {
    pub view: VehicleView,
    pub look_ahead: LookAhead,
    /// The segments of the path from beside the rear axle onward, as the kernel steps along them.
    pub path: Polyline,
    /// The curvature that the vehicle steers, which is positive to the left.
    pub curvature_per_m: f32,
    pub turn: Option<UpcomingTurn>,
    lock_per_m: f32,
    step_s: f32,
}

/// The line that a vehicle would drive with another look-ahead.
pub(crate) struct PursuitPreview {
    pub line: Vec<DVec3>,
    /// The furthest that the line is from the path, once it has first reached the path.
    pub stray_m: f64,
}

/// Inspects a vehicle, with at most about `length_m` of its path.
pub(super) fn inspect_pursuit(
    network: &Network,
    state: &TrafficState,
    id: VehicleId,
    length_m: f32,
) -> PursuitInspection {
    let (mut points, mut turn, mut ahead_m) = (Vec::new(), None, 0.0);
    for (via, path, from_m) in paths_ahead(network, state, id) {
        turn = turn.or_else(|| upcoming_turn(network, via?, ahead_m));
        if ahead_m < length_m {
            points.extend(network.paths.points_between(path, from_m, path.length_m.min(from_m + length_m - ahead_m)));
        }
        ahead_m += path.length_m - from_m;
    }
    let (view, lock_per_m) = (vehicle_view(network, state, id), state.vehicles.type_of(id).max_curvature_per_m());
    let to_point = (view.pursuit_point - view.rear_axle).truncate().as_vec2();
    PursuitInspection {
        view,
        look_ahead: state.motion.look_ahead(),
        path: Polyline::new(points),
        curvature_per_m: pure_pursuit::steering_curvature_per_m(view.pose.heading.into(), to_point.into(), lock_per_m),
        turn,
        lock_per_m,
        step_s: state.clock.step_s(),
    }
}

/// The paths that a vehicle has been admitted to, and then those of the turn that it will ask for next. Each comes with
/// its connector if it is one, and with the position from which it is still to be driven.
fn paths_ahead<'a>(
    network: &'a Network,
    state: &TrafficState,
    id: VehicleId,
) -> Vec<(Option<ConnectorId>, &'a Path, f32)> {
    let (mut paths, current) = (Vec::new(), state.occupancy.chain(id).current);
    let mut add = |via: Option<ConnectorId>, lane_path: &'a Path, position_m: f32| {
        if let Some(via) = via.filter(|_| position_m < 0.0) {
            let path = &network.connectors[via].path;
            paths.push((Some(via), path, (position_m + path.length_m).max(0.0)));
        }
        paths.push((None, lane_path, position_m.clamp(0.0, lane_path.length_m)));
    };
    for (_, occupant) in state.occupancy.occupants_of(id).skip_while(|&(occupant, _)| occupant != current) {
        add(occupant.via, &network.lanes[occupant.lane].path, occupant.position_m);
    }
    if let Some(via) = state.routes.lane_plan(id).next_connector {
        add(Some(via), &network.lanes[network.connectors[via].to].path, f32::MIN);
    }
    paths
}

fn upcoming_turn(network: &Network, via: ConnectorId, distance_m: f32) -> Option<UpcomingTurn> {
    let connector = &network.connectors[via];
    let (arms, [from, to]) = (&network.junctions[connector.junction].arms, [connector.from, connector.to]);
    Some(UpcomingTurn {
        class: connector.turn,
        heading_in: -arms.iter().find(|arm| arm.incoming == Some(network.lanes[from].edge))?.outward,
        heading_out: arms.iter().find(|arm| arm.outgoing == Some(network.lanes[to].edge))?.outward,
        distance_m,
        curve: network.paths.points(&connector.path).collect(),
    })
}

impl PursuitInspection {
    pub(crate) fn look_ahead_m(&self) -> f32 {
        self.look_ahead.distance_m(self.view.speed_m_s.abs())
    }

    /// The pursuit point in the vehicle's frame: how far it is ahead of the rear axle, and how far to its left.
    pub(crate) fn point_from_axle_m(&self) -> Vec2 {
        self.to_vehicle_frame(self.view.pursuit_point)
    }

    pub(crate) fn to_vehicle_frame(&self, point: DVec3) -> Vec2 {
        let (offset, heading) = ((point - self.view.rear_axle).truncate().as_vec2(), self.view.pose.heading);
        Vec2::new(heading.dot(offset), heading.perp_dot(offset))
    }

    /// The part of the path that the look-ahead is spent on.
    pub(crate) fn spent_path(&self) -> Polyline {
        self.path.slice(0.0, self.path.length_m().min(self.look_ahead_m().into()))
    }

    /// Drives a copy of the vehicle along its path with a fixed look-ahead, from `left_m` to the left of where it is.
    /// The copy steers and rolls by the traffic's own formulas, at the traffic's step, and touches nothing.
    pub(crate) fn preview(&self, look_ahead_m: f32, left_m: f32) -> PursuitPreview {
        let (path, mut heading) = (&self.path, self.view.pose.heading);
        let mut axle = self.view.rear_axle.truncate() + (heading.perp() * left_m).as_dvec2();
        let step_m = self.view.speed_m_s.max(MIN_PREVIEW_SPEED_M_S) * self.step_s;
        let (mut line, mut along_m, mut stray_m, mut has_reached_path) = (Vec::new(), 0.0, 0.0_f64, left_m == 0.0);
        // The path runs straight on beyond its end, as it does in the kernel.
        let point_at = |at_m: f64| {
            let within_m = at_m.min(path.length_m());
            path.point_at(within_m).truncate() + path.direction_at(within_m) * (at_m - within_m)
        };
        // A copy that circles without getting any further is stopped after twice the path's length.
        for _ in 0..(2.0 * path.length_m() / f64::from(step_m)) as u32 {
            let off_path_m = path.direction_at(along_m).perp_dot(axle - point_at(along_m));
            has_reached_path |= off_path_m * f64::from(left_m) <= 0.0;
            stray_m = if has_reached_path { stray_m.max(off_path_m.abs()) } else { 0.0 };
            line.push(axle.extend(path.point_at(along_m).z));
            let to_point = (point_at(along_m + f64::from(look_ahead_m)) - axle).as_vec2();
            let curvature_per_m =
                pure_pursuit::steering_curvature_per_m(heading.into(), to_point.into(), self.lock_per_m);
            let (moved, turned) = bicycle::roll(heading.into(), curvature_per_m, step_m);
            (axle, heading) = (axle + Vec2::from(moved).as_dvec2(), turned.into());
            along_m = (along_m + path.direction_at(along_m).dot(axle - point_at(along_m))).max(0.0);
            if along_m >= path.length_m() {
                break;
            }
        }
        PursuitPreview { line, stray_m }
    }
}
