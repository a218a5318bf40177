//! Works the controls of a car that is being handed back, until it lies well enough in a lane to start a trip.

use glam::Vec2;

use super::chassis::{BODY, Chassis};
use super::contacts::{BodyKind, NearbyBody};
use super::controls::DriveControls;
use super::placement::is_drivable;
use super::road_position::{PathFit, RoadPath, paths_near};
use crate::geom::OrientedBox;
use crate::roads::Network;
use crate::traffic::driver::Driver;
use crate::traffic::model::braking::{self, FIRM_BRAKING_M_S2, LINE_MARGIN_M};
use crate::traffic::model::dynamic_bicycle::{self, FULL_BRAKING_M_S2, GRAVITY_M_S2};
use crate::traffic::model::pure_pursuit;
use crate::traffic::motion::kinematics::Kinematics;
use crate::traffic::traffic_state::TrafficState;
use crate::traffic::vehicle_type::VehicleKind;

/// The driver looks this far for a lane.
const SEARCH_M: f64 = 60.0;
/// The driver steers for a point this far along the lane, which is further than an AI vehicle's since tyres slip.
const LOOK_AHEAD_S: f32 = 0.7;
const MIN_LOOK_AHEAD_M: f32 = 3.5;
/// The speed at which the driver makes for a lane that it fits worse than this.
const OFF_LANE_M_S: f32 = 5.0;
const OFF_LANE_MISFIT_M: f32 = 4.0;
/// The driver brakes for a stop line only if this is enough. Otherwise it crosses the junction.
const MAX_BRAKING_FOR_LINE_M_S2: f32 = 6.0;
/// The driver looks this far ahead for bodies in its way.
pub(super) const SIGHT_M: f32 = 80.0;
/// Off its lane, the driver tries arcs of this length for one that is clear of everything that stands still.
pub(super) const PROBE_M: f32 = 6.0;
/// A car that has not reached a lane in this time, or has stood for this time on the way, is put in one.
const PATIENCE_S: f32 = 40.0;
const STUCK_S: f32 = 6.0;
/// A driver who has pushed against something for the first of these times backs away from it for the second.
const PUSHING_S: f32 = 0.6;
const BACKING_S: f32 = 2.5;
const BACKING_M_S: f32 = 2.0;

#[derive(Clone, Copy, Default)]
pub(super) struct Autopilot {
    elapsed_s: f32,
    pushing_s: f32,
    backs_until_s: f32,
}

impl Autopilot {
    pub(super) fn has_given_up(&self, standing_s: f32) -> bool {
        self.elapsed_s > PATIENCE_S || standing_s > STUCK_S
    }

    /// The controls for one tick.
    pub(super) fn controls(
        &mut self,
        network: &Network,
        state: &TrafficState,
        chassis: &Chassis,
        bodies: &[NearbyBody],
    ) -> DriveControls {
        self.elapsed_s += state.clock.step_s();
        let Some(fit) = choose_path(network, state, chassis) else {
            return pedals_for(chassis, -2.0 * FIRM_BRAKING_M_S2);
        };
        let (mut forward, is_in_lane) =
            (follow_path(network, chassis, fit, bodies), fit.misfit_m(chassis.heading) < 1.0);
        if !is_in_lane && self.elapsed_s >= self.backs_until_s {
            forward.steer = clear_steering(chassis, forward.steer, bodies);
        }
        if self.elapsed_s < self.backs_until_s {
            let throttle = (0.3 * (BACKING_M_S + chassis.speed_m_s())).clamp(0.0, 1.0);
            return DriveControls {
                throttle,
                steer: -forward.steer.signum(),
                reverse: true,
                ..DriveControls::default()
            };
        }
        let is_pushing = forward.throttle > 0.3 && chassis.speed_m_s().abs() < 0.12 && !is_in_lane;
        self.pushing_s = if is_pushing { self.pushing_s + state.clock.step_s() } else { 0.0 };
        if self.pushing_s > PUSHING_S {
            (self.pushing_s, self.backs_until_s) = (0.0, self.elapsed_s + BACKING_S);
        }
        forward
    }
}

/// The path that a car is best steered onto.
pub(super) fn choose_path(network: &Network, state: &TrafficState, chassis: &Chassis) -> Option<PathFit> {
    let fits = paths_near(network, chassis.rear_axle().extend(chassis.centre.z), SEARCH_M);
    let misfit_m = |fit: &PathFit| fit.misfit_m(chassis.heading);
    let usable = fits.into_iter().filter(|fit| match fit.position.path {
        RoadPath::Lane(lane) => is_drivable(network, state, lane),
        RoadPath::Connector(via) => is_drivable(network, state, network.connectors[via].to),
    });
    usable.min_by(|a, b| misfit_m(a).total_cmp(&misfit_m(b)))
}

/// The controls that follow a path, and stop for the bodies on it and at the line at its end.
fn follow_path(network: &Network, chassis: &Chassis, fit: PathFit, bodies: &[NearbyBody]) -> DriveControls {
    let (speed_m_s, driver) = (chassis.speed_m_s().max(0.0), Driver::typical(VehicleKind::Car.built_in_type(), 1.2));
    let point_at = |ahead_m: f32| fit.position.advanced(network, ahead_m).point(network);
    let target = point_at((speed_m_s * LOOK_AHEAD_S).max(MIN_LOOK_AHEAD_M) + fit.left_m.abs());
    let to_target = (target.position - chassis.rear_axle()).as_vec2();
    let curvature_per_m = pure_pursuit::steering_curvature_per_m(chassis.heading.into(), to_target.into(), 1.0);
    let steer = dynamic_bicycle::wheel_angle_for_rad(curvature_per_m, speed_m_s)
        / dynamic_bicycle::max_wheel_angle_rad(speed_m_s);

    let is_off_lane = fit.misfit_m(chassis.heading) > OFF_LANE_MISFIT_M;
    let safe_m_s =
        if is_off_lane { OFF_LANE_M_S } else { 0.85 * target.safe_speed_m_s.min(point_at(0.0).safe_speed_m_s) };
    let free_road_m_s2 = (safe_m_s - speed_m_s).clamp(-2.0 * FIRM_BRAKING_M_S2, driver.idm.acceleration_m_s2);
    let mut acceleration_m_s2 = free_road_m_s2;
    if let RoadPath::Lane(lane) = fit.position.path
        && network.lanes[lane].ring.is_none()
        && !network.lanes[lane].keep_clear
        && let to_line_m = network.lanes[lane].stop_line_m - fit.position.along_m - BODY.front_m()
        && braking::stopping_distance_m(speed_m_s, MAX_BRAKING_FOR_LINE_M_S2) < to_line_m
    {
        let for_line_m_s2 =
            braking::approach_line(speed_m_s, to_line_m - 2.0 * LINE_MARGIN_M, driver.idm.braking_m_s2, f32::MAX);
        acceleration_m_s2 = acceleration_m_s2.min(for_line_m_s2);
    }
    // The way is taken to run straight to the pursuit point, and then along the path.
    let (direction, to_target_m) = to_target.normalize_and_length();
    let footprint_at = |ahead_m: f32| match ahead_m < to_target_m {
        true => BODY.footprint_from_axle(chassis.rear_axle(), direction).moved(direction * ahead_m),
        false => {
            BODY.footprint_from_axle(point_at(ahead_m).position, point_at(ahead_m).direction.normalize_or(Vec2::X))
        }
    };
    let is_in_way = |own: &OrientedBox, body: &NearbyBody| {
        body.kind != BodyKind::Fixed
            && (body.kind != BodyKind::Parked || !is_off_lane)
            && (body.heights_m.start - chassis.level_at(body.footprint.centre)).abs() < 3.0
            && (body.footprint.centre - chassis.centre.truncate()).as_vec2().dot(chassis.heading) > 0.0
            && own.overlaps(&body.footprint)
    };
    let leader = (1..SIGHT_M as u32).map(|step| step as f32).find_map(|ahead_m| {
        let own = footprint_at(ahead_m);
        Some((ahead_m - 1.0, bodies.iter().find(|body| is_in_way(&own, body))?.velocity.dot(own.axis)))
    });
    if let Some((gap_m, leader_m_s)) = leader {
        acceleration_m_s2 =
            acceleration_m_s2.min(driver.idm.following_m_s2(free_road_m_s2, speed_m_s, gap_m, leader_m_s));
    }
    DriveControls { steer: steer.clamp(-1.0, 1.0), ..pedals_for(chassis, acceleration_m_s2) }
}

/// The steering nearest to `wanted` whose arc is clear, or else the one that stays clear for longest.
fn clear_steering(chassis: &Chassis, wanted: f32, bodies: &[NearbyBody]) -> f32 {
    const STEP_M: f32 = 0.5;
    const MARGIN_M: f32 = 0.15;
    let is_still = |body: &&NearbyBody| matches!(body.kind, BodyKind::Fixed | BodyKind::Parked);
    let still =
        Vec::from_iter(bodies.iter().filter(is_still).filter(|it| it.is_level_with(chassis, it.footprint.centre)));
    let clear_steps = |steer: f32| {
        let curvature_per_m =
            (steer * dynamic_bicycle::max_wheel_angle_rad(chassis.speed_m_s())).tan() / BODY.wheelbase_m;
        let mut pose = Kinematics { axle: chassis.rear_axle(), heading: chassis.heading, ..Kinematics::default() };
        let is_clear = |_: &u32| {
            pose.roll(STEP_M, curvature_per_m);
            let own = BODY.footprint_from_axle(pose.axle, pose.heading).expanded(MARGIN_M);
            still.iter().all(|body| !own.overlaps(&body.footprint))
        };
        (0..(PROBE_M / STEP_M) as u32).take_while(is_clear).count()
    };
    let options = [wanted].into_iter().chain((-4..=4).map(|step| step as f32 / 4.0));
    let scored = options.map(|steer| (clear_steps(steer) as f32 - (steer - wanted).abs() / 2.0, steer));
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(wanted, |(_, steer)| steer)
}

/// The pedals that give an acceleration on the slope that the car is on.
pub(super) fn pedals_for(chassis: &Chassis, acceleration_m_s2: f32) -> DriveControls {
    let (speed_m_s, on_level_m_s2) = (chassis.speed_m_s(), acceleration_m_s2 + GRAVITY_M_S2 * chassis.tilt.x);
    let throttle = dynamic_bicycle::throttle_for(on_level_m_s2, speed_m_s);
    match () {
        () if acceleration_m_s2 <= 0.0 && speed_m_s < 0.3 => DriveControls { brake: 0.3, ..DriveControls::default() },
        () if throttle > 0.0 => DriveControls { throttle: throttle.min(1.0), ..DriveControls::default() },
        () => DriveControls {
            brake: ((-on_level_m_s2 - 0.55) / FULL_BRAKING_M_S2).clamp(0.0, 1.0),
            ..DriveControls::default()
        },
    }
}
