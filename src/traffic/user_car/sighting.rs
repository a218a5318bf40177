//! Works out where on the network the user's car is, and where it may be going.

use glam::Vec2;

use super::chassis::{BODY, Chassis};
use super::road_position::{PathFit, RoadPath, RoadPosition, paths_near};
use crate::geom::OrientedBox;
use crate::roads::Network;
use crate::traffic::model::braking::stopping_distance_m;
use crate::traffic::query::view::Blinker;
use crate::traffic::state::user_presence::{ExpectedTurn, LaneOverlap, UserSighting};

/// The car covers a lane if it comes this near to the lane's centre line, where a car could not pass it.
const LANE_HALF_WIDTH_M: f32 = 1.15;
/// The car is taken to follow a path that it fits this well, and to be about to keep to one that it fits this well.
const FOLLOWING_MISFIT_M: f32 = 4.0;
const KEEPING_OFFSET_M: f32 = 1.0;
/// The car is judged to keep to its path by where it would be this much later.
const DRIFT_S: f32 = 0.7;
/// Others look this far ahead of the car for the junctions that it will reach, in time and in distance.
const NOTICE_S: f32 = 10.0;
const NOTICE_M: f32 = 30.0;
const MAX_EXPECTED_TURNS: usize = 48;
/// Others count on the user to brake this hard, and take only the ground within that stop to be in danger.
const EXPECTED_BRAKING_M_S2: f32 = 4.0;
/// A car that gains this much speed in this time is expected to go on so for as long again.
const SPEEDING_UP_S: f32 = 1.2;
const SURE_GAIN_M_S: f32 = 1.0;
/// A car that follows no path is extrapolated for at most this long.
const MAX_EXTRAPOLATION_S: f32 = 1.5;
const STOPPING_PATH_SPACING_M: f32 = 3.0;
/// A car that is faster than this in a junction is expected to go on across it, for at most this long.
const CROSSING_M_S: f32 = 1.5;
const CROSSING_S: f32 = 5.0;

/// The path that the car follows, if it follows any.
pub(super) fn followed_path(fits: &[PathFit], heading: Vec2) -> Option<PathFit> {
    let best = fits.iter().min_by(|a, b| a.misfit_m(heading).total_cmp(&b.misfit_m(heading)));
    best.filter(|fit| fit.misfit_m(heading) < FOLLOWING_MISFIT_M).copied()
}

/// The fits of the car's rear axle to the paths that its body may touch.
pub(super) fn paths_under(network: &Network, chassis: &Chassis) -> Vec<PathFit> {
    paths_near(network, chassis.rear_axle().extend(chassis.centre.z), (BODY.length_m + LANE_HALF_WIDTH_M).into())
}

pub(super) fn sight(network: &Network, chassis: &Chassis, blinker: Blinker, standing_s: f32) -> UserSighting {
    let (fits, footprint, velocity) = (paths_under(network, chassis), chassis.footprint(), chassis.velocity());
    let followed = followed_path(&fits, chassis.heading).filter(|_| chassis.speed_m_s() > -0.5);
    let mut sighting = UserSighting {
        footprint,
        z: chassis.centre.z,
        velocity,
        standing_s,
        stopping_path: stopping_path(network, chassis, followed),
        crossing_path: followed.map(|fit| crossing_path(network, chassis, fit)).unwrap_or_default(),
        lanes: fits.iter().filter_map(|fit| lane_cover(network, chassis, fit)).collect(),
        turns: Vec::new(),
    };
    if let Some(fit) = followed {
        // Connectors from one lane begin alike, so any that fits nearly as well may be the one.
        let is_as_good = |other: &&PathFit| other.misfit_m(chassis.heading) < fit.misfit_m(chassis.heading) + 0.5;
        let starts = fits.iter().filter(is_as_good).map(|fit| fit.position);
        look_ahead(network, starts.collect(), blinker, &mut sighting);
    }
    sighting
}

fn lane_cover(network: &Network, chassis: &Chassis, fit: &PathFit) -> Option<LaneOverlap> {
    let RoadPath::Lane(lane) = fit.position.path else { return None };
    let (footprint, to_centre) = (chassis.footprint(), chassis.heading * BODY.axle_to_centre_m());
    let (middle_m, half_m) = (fit.position.along_m + to_centre.dot(fit.direction), footprint.reach_m(fit.direction));
    let aside_m = (fit.left_m + fit.direction.perp_dot(to_centre)).abs() - footprint.reach_m(fit.direction.perp());
    let (tail_m, nose_m, speed_m_s) = (middle_m - half_m, middle_m + half_m, chassis.velocity().dot(fit.direction));
    (aside_m < LANE_HALF_WIDTH_M && nose_m > 0.0 && tail_m < network.lanes[lane].path.length_m).then_some(LaneOverlap {
        lane,
        tail_m,
        nose_m,
        speed_m_s,
    })
}

/// Adds the turns and the lanes that the car may reach soon, breadth first. A blinker rules out the other ways at the
/// next junction.
fn look_ahead(network: &Network, mut reached: Vec<RoadPosition>, blinker: Blinker, sighting: &mut UserSighting) {
    let speed_m_s = sighting.velocity.length();
    let mut next = 0;
    while let Some(&RoadPosition { path, along_m }) =
        reached.get(next).filter(|_| sighting.turns.len() < MAX_EXPECTED_TURNS)
    {
        next += 1;
        let (tail_m, nose_m) = (along_m - BODY.rear_overhang_m, along_m + BODY.front_m());
        match path {
            RoadPath::Connector(connector) => {
                sighting
                    .turns
                    .push(ExpectedTurn { connector, to_line_m: network.connectors[connector].stop_line_m - nose_m });
            }
            RoadPath::Lane(lane) if sighting.on_lane(lane).is_none() => {
                sighting.lanes.push(LaneOverlap { lane, tail_m, nose_m, speed_m_s });
            }
            RoadPath::Lane(_) => {}
        }
        let along_next_m = along_m - path.shape(network).length_m;
        let is_signalled = |path: RoadPath| matches!(path, RoadPath::Connector(via) if along_m >= 0.0 && network.connectors[via].blinker.map(Blinker::from) == Some(blinker));
        let has_signalled = path.successors(network).any(is_signalled);
        for path in path.successors(network).filter(|&path| !has_signalled || is_signalled(path)) {
            if -along_next_m < NOTICE_M + NOTICE_S * speed_m_s && reached.iter().all(|known| known.path != path) {
                reached.push(RoadPosition { path, along_m: along_next_m });
            }
        }
    }
}

/// The car's footprint further along its path. `heading` is used where the path has no direction.
fn footprint_ahead(network: &Network, from: RoadPosition, ahead_m: f32, heading: Vec2) -> OrientedBox {
    let point = from.advanced(network, ahead_m).point(network);
    BODY.footprint_from_axle(point.position, point.direction.normalize_or(heading))
}

fn crossing_path(network: &Network, chassis: &Chassis, fit: PathFit) -> Vec<OrientedBox> {
    let (RoadPosition { path, along_m }, speed_m_s) = (fit.position, chassis.speed_m_s());
    let duration_s = match path {
        _ if speed_m_s < CROSSING_M_S => 0.0,
        // A stop line may be far short of its lane's end, where roads meet at a slant.
        RoadPath::Lane(lane) if along_m + BODY.front_m() > network.lanes[lane].stop_line_m => CROSSING_S,
        RoadPath::Lane(_) => 0.0,
        RoadPath::Connector(_) => ((path.shape(network).length_m - along_m) / speed_m_s).min(CROSSING_S),
    };
    let footprint = |step: u32| {
        footprint_ahead(network, fit.position, speed_m_s * step as f32 * UserSighting::CROSSING_STEP_S, chassis.heading)
    };
    (1..=(duration_s / UserSighting::CROSSING_STEP_S) as u32).map(footprint).collect()
}

fn stopping_path(network: &Network, chassis: &Chassis, followed: Option<PathFit>) -> Vec<OrientedBox> {
    let (direction, speed_m_s) = chassis.velocity().normalize_and_length();
    // A driver who is speeding up is not about to brake.
    let gain_m_s = (chassis.motion.acceleration_m_s2.x * chassis.speed_m_s().signum()).max(0.0) * SPEEDING_UP_S;
    let before_braking_m = (speed_m_s + gain_m_s / 2.0) * SPEEDING_UP_S * (gain_m_s / SURE_GAIN_M_S).min(1.0);
    let length_m = before_braking_m + stopping_distance_m(speed_m_s + gain_m_s, EXPECTED_BRAKING_M_S2);
    let distances_m = |length_m: f32| {
        let count = if length_m > 0.1 { (length_m / STOPPING_PATH_SPACING_M).ceil() as u32 } else { 0 };
        (1..=count).map(move |step| length_m * step as f32 / count as f32)
    };
    let keeps_to =
        |fit: &PathFit| (fit.left_m + fit.direction.perp_dot(chassis.velocity()) * DRIFT_S).abs() < KEEPING_OFFSET_M;
    if let Some(fit) = followed.filter(keeps_to) {
        return distances_m(length_m)
            .map(|ahead_m| footprint_ahead(network, fit.position, ahead_m, direction))
            .collect();
    }
    let (mut footprint, mut done_m) = (chassis.footprint(), 0.0);
    let curvature_per_m = (chassis.motion.yaw_rate_rad_s / speed_m_s.max(1.0)).clamp(-0.25, 0.25);
    let extrapolated = distances_m(length_m.min((speed_m_s + gain_m_s) * MAX_EXTRAPOLATION_S)).map(|ahead_m| {
        let turned = |distance_m: f32| Vec2::from_angle(curvature_per_m * distance_m);
        footprint = footprint.moved(direction.rotate(turned(ahead_m.midpoint(done_m))) * (ahead_m - done_m));
        (footprint.axis, done_m) = (chassis.heading.rotate(turned(ahead_m)), ahead_m);
        footprint
    });
    extrapolated.collect()
}
