//! Stand-ins for the user, which work the controls from what they see.

use std::collections::VecDeque;

use fastrand::Rng;
use glam::{DVec2, DVec3, Vec2};

use super::{Drive, pedals};
use crate::roads::network::{ApproachControl, ConnectorId, PriorityRank};
use crate::roads::{EnvelopeSize, VehicleClass};
use crate::traffic::model::idm::Idm;
use crate::traffic::model::{braking, dynamic_bicycle, pure_pursuit};
use crate::traffic::user_car::autopilot::{choose_path, pedals_for};
use crate::traffic::user_car::chassis::BODY;
use crate::traffic::user_car::contacts::BodyKind;
use crate::traffic::user_car::nearby::bodies_near;
use crate::traffic::user_car::road_position::{RoadPath, RoadPosition};
use crate::traffic::{Blinker, DriveControls};

/// A point of the line that a driver means to take, with the speed that it means to have there.
#[derive(Clone, Copy, Debug)]
pub struct Waypoint {
    pub position: DVec3,
    pub speed_m_s: f32,
    /// The turn whose stop line the car's nose is about to reach.
    pub line_of: Option<ConnectorId>,
}

/// A line of waypoints a metre or so apart, from the car's rear axle on.
#[derive(Default)]
pub struct WaypointPath {
    pub points: VecDeque<Waypoint>,
    /// The path that comes after the last waypoint, if the course wanders over the network.
    next: Option<RoadPosition>,
}

impl WaypointPath {
    /// Keeps 150 m of random turns ahead of the car, unless the road ends.
    pub fn wander(&mut self, drive: &Drive, random: &mut Rng) {
        let (network, state) = (drive.traffic().network(), &drive.traffic().state);
        if self.points.is_empty() {
            self.next = choose_path(network, state, drive.chassis()).map(|fit| fit.position);
        }
        while let Some(RoadPosition { path, along_m }) = self.next.filter(|_| self.points.len() < 150) {
            let is_open = |path: &RoadPath| match *path {
                RoadPath::Connector(via) => network.connectors[via].access.allows(VehicleClass::Car),
                RoadPath::Lane(_) => true,
            };
            let next = random.choice(Vec::from_iter(path.successors(network).filter(is_open)));
            let count = (path.shape(network).length_m - along_m).ceil().max(0.0);
            for step in 0..count as u32 {
                let point = RoadPosition { path, along_m: along_m + step as f32 }.point(network);
                self.points.push_back(Waypoint {
                    position: point.position_3d(),
                    speed_m_s: point.safe_speed_m_s / 1.2,
                    line_of: None,
                });
            }
            if let Some(RoadPath::Connector(via)) = next {
                let back = (BODY.front_m() - network.connectors[via].stop_line_m).ceil() as usize + 1;
                self.points.iter_mut().rev().nth(back).into_iter().for_each(|point| point.line_of = Some(via));
            }
            self.next =
                next.map(|next| RoadPosition { path: next, along_m: along_m + count - path.shape(network).length_m });
        }
    }

    /// Drops the waypoints that the car has passed, and steers for one ahead, `left_m` to its left.
    pub fn steer(&mut self, drive: &Drive, left_m: f32) -> f32 {
        let (chassis, axle) = (drive.chassis(), drive.chassis().rear_axle());
        let distance_m = |point: &Waypoint| point.position.truncate().distance(axle);
        while self.points.get(1).is_some_and(|next| distance_m(next) <= distance_m(&self.points[0]) + 0.01) {
            self.points.pop_front();
        }
        let speed_m_s = chassis.speed_m_s().max(0.0);
        let Some((target, direction)) = self.at((0.55 * speed_m_s).max(3.0) as usize) else { return 0.0 };
        let to_target = (target - axle).as_vec2() + direction.perp() * left_m;
        let curvature_per_m = pure_pursuit::steering_curvature_per_m(chassis.heading.into(), to_target.into(), 1.0);
        (dynamic_bicycle::wheel_angle_for_rad(curvature_per_m, speed_m_s)
            / dynamic_bicycle::max_wheel_angle_rad(speed_m_s))
        .clamp(-1.0, 1.0)
    }

    fn at(&self, index: usize) -> Option<(DVec2, Vec2)> {
        let index = index.min(self.points.len().checked_sub(2)?);
        let [from, to] = [index, index + 1].map(|index| self.points[index].position.truncate());
        Some((from, (to - from).as_vec2().normalize_or(Vec2::X)))
    }

    /// The acceleration that keeps to `factor` times the waypoints' speeds, and stops at the end.
    pub fn pace_m_s2(&self, drive: &Drive, factor: f32) -> f32 {
        let speed_m_s = drive.chassis().speed_m_s();
        let speeds = self.points.iter().take(150).map(|point| factor * point.speed_m_s).chain([0.0]).enumerate();
        let allowed_m_s =
            speeds.map(|(ahead, at_m_s)| (at_m_s.powi(2) + 3.0 * (ahead as f32 - speed_m_s - 3.0).max(0.0)).sqrt());
        (allowed_m_s.fold(f32::MAX, f32::min) - speed_m_s).min(2.0 * factor.powi(2))
    }

    /// The acceleration that keeps a normal gap to whatever is on the course, or will be in a second.
    pub fn following_m_s2(&self, drive: &Drive) -> f32 {
        let (traffic, chassis) = (drive.traffic(), drive.chassis());
        let others = (&**traffic.network(), &traffic.state, &traffic.pedestrians);
        let is_ahead = |centre: DVec2| (centre - chassis.centre.truncate()).as_vec2().dot(chassis.heading) > 0.0;
        let bodies = bodies_near(others, chassis.centre.truncate(), 100.0);
        let bodies =
            Vec::from_iter(bodies.filter(|body| body.kind != BodyKind::Parked && is_ahead(body.footprint.centre)));
        let leader = (1..self.points.len().min(100)).find_map(|ahead| {
            let (axle, direction) = self.at(ahead)?;
            let own = BODY.footprint_from_axle(axle, direction).expanded(0.1);
            let mut level =
                bodies.iter().filter(|body| (body.heights_m.start - self.points[ahead].position.z).abs() < 3.0);
            Some((
                ahead as f32 - 1.0,
                level
                    .find(|body| {
                        [0.0, 1.0].iter().any(|&later_s| own.overlaps(&body.footprint.moved(body.velocity * later_s)))
                    })?
                    .velocity
                    .dot(direction),
            ))
        });
        let following = |(gap_m, speed_m_s)| {
            Idm::new(2.0, 2.0, 1.4).following_m_s2(2.0, chassis.speed_m_s().max(0.0), gap_m, speed_m_s)
        };
        leader.map_or(f32::MAX, following)
    }
}

/// Keeps to its lane and to the rules, never brakes harder than 4 m/s², and now and then stops for no reason.
#[derive(Default)]
pub struct CarefulDriver {
    pub course: WaypointPath,
    stops_until_s: f64,
}

impl CarefulDriver {
    pub fn controls(&mut self, drive: &Drive, random: &mut Rng) -> DriveControls {
        let (network, time_s, speed_m_s) =
            (drive.traffic().network(), drive.traffic().time_s(), drive.chassis().speed_m_s());
        self.course.wander(drive, random);
        let steer = self.course.steer(drive, 0.0);
        let mut acceleration_m_s2 = self.course.pace_m_s2(drive, 1.0).min(self.course.following_m_s2(drive));
        let lines =
            self.course.points.iter().enumerate().filter_map(|(ahead, point)| Some((ahead as f32, point.line_of?)));
        for (to_line_m, via) in lines.clone() {
            if braking::stopping_distance_m(speed_m_s, 4.0) < to_line_m + 0.5 && !may_enter(drive, via, to_line_m) {
                acceleration_m_s2 = acceleration_m_s2.min(braking::approach_line(speed_m_s, to_line_m - 1.0, 2.0, 4.0));
            }
        }
        if random.f64() < drive.traffic().step_s() / 90.0 {
            self.stops_until_s = time_s + 5.0 + 25.0 * random.f64();
        }
        if time_s < self.stops_until_s {
            acceleration_m_s2 = acceleration_m_s2.min(-3.0);
        }
        let side = lines.take_while(|line| line.0 < 40.0).next().and_then(|(_, via)| network.connectors[via].blinker);
        let blinker = side.map_or(Blinker::None, Blinker::from);
        DriveControls { steer, blinker, ..pedals_for(drive.chassis(), acceleration_m_s2.max(-4.0)) }
    }
}

/// Whether the light is green, the junction is clear, and nobody with priority is near.
fn may_enter(drive: &Drive, via: ConnectorId, to_line_m: f32) -> bool {
    let (network, state) = (drive.traffic().network(), &drive.traffic().state);
    let own = &network.connectors[via];
    let junction = &network.junctions[own.junction];
    let crosses = |other: ConnectorId, size| {
        network.connectors[other].from != own.from
            && junction.conflict((via, EnvelopeSize::Light), (other, size)).is_some()
    };
    let is_red = own.approach == ApproachControl::Signal && !state.signals[own.junction].admits(own.signal_group);
    let is_taken = state.occupancy.claims(own.junction).iter().any(|claim| crosses(claim.connector, claim.size));
    let must_look = own.rank != PriorityRank::Major && to_line_m > 12.0;
    let has_people = state.pedestrian_claims.block(&[via], EnvelopeSize::Light, state.clock.now()).is_some();
    !(is_red || is_taken || must_look || has_people)
}

#[derive(Clone, Copy)]
enum Stunt {
    /// The driver follows the road at this multiple of the safe speed and this far left of its lane, and stops for nothing.
    Race {
        factor: f32,
        left_m: f32,
    },
    /// The driver stops in the next junction.
    Block,
    Blind(DriveControls),
}

pub struct RecklessDriver {
    course: WaypointPath,
    stunt: Stunt,
    until_s: f64,
}

impl RecklessDriver {
    pub fn new() -> Self {
        Self { course: WaypointPath::default(), stunt: Stunt::Block, until_s: 0.0 }
    }

    pub fn controls(&mut self, drive: &Drive, random: &mut Rng) -> DriveControls {
        let (time_s, chassis) = (drive.traffic().time_s(), drive.chassis());
        if time_s >= self.until_s {
            let steer = (2.0 * random.f32() - 1.0).powi(3);
            let (stunt, duration_s) = match random.u8(..12) {
                0..3 => (Stunt::Race { factor: 1.2 + random.f32(), left_m: 0.0 }, 20.0),
                3..6 => (Stunt::Race { factor: 0.7 + random.f32(), left_m: 8.0 * random.f32() - 4.0 }, 20.0),
                6..8 => (Stunt::Block, 50.0),
                8 => (Stunt::Blind(pedals(1.0, 0.0, steer)), 12.0),
                9 => (Stunt::Blind(pedals(0.0, 1.0, steer)), 20.0),
                10 => (Stunt::Blind(DriveControls { reverse: true, ..pedals(1.0, 0.0, steer) }), 6.0),
                _ => (Stunt::Blind(DriveControls { handbrake: true, ..pedals(1.0, 0.0, steer.signum()) }), 3.0),
            };
            *self = Self {
                course: WaypointPath::default(),
                stunt,
                until_s: time_s + duration_s * (0.3 + 0.7 * random.f64()),
            };
        }
        self.course.wander(drive, random);
        let is_in_junction = || {
            let turns = drive.traffic().state.user.sighting().into_iter().flat_map(|user| &user.turns);
            turns.take(1).any(|turn| turn.to_line_m < -8.0)
        };
        let (left_m, acceleration_m_s2) = match self.stunt {
            Stunt::Blind(controls) => return controls,
            Stunt::Race { factor, left_m } => (left_m, self.course.pace_m_s2(drive, factor)),
            Stunt::Block if is_in_junction() => (0.0, -10.0),
            Stunt::Block => (0.0, self.course.pace_m_s2(drive, 0.8).min(self.course.following_m_s2(drive))),
        };
        DriveControls { steer: self.course.steer(drive, left_m), ..pedals_for(chassis, acceleration_m_s2) }
    }
}
