//! What the rest of the program may see of a vehicle.

use glam::{DVec2, DVec3, Vec2};

use super::following::Restraint;
use super::queues::{Place, Role};
use super::recovery::Action;
use super::steering::path_point;
use super::trips::FADE_S;
use super::vehicle::{Task, Tick, Vehicle, VehicleId};
use super::{STANDING_M_S, Traffic, VehicleKind, WaitCause};
use crate::roads::Side;
use crate::roads::network::{ConnectorId, JunctionId, LaneId};

/// One trip: never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TripId(pub u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Blinker {
    None,
    Left,
    Right,
    Hazard,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Pose {
    /// The middle of the body's footprint, on the road's surface.
    pub centre: DVec3,
    /// A unit vector.
    pub heading: Vec2,
    /// Rise over run along the heading.
    pub grade: f32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct VehicleView {
    pub id: TripId,
    pub kind: VehicleKind,
    pub pose: Pose,
    /// The pose one tick earlier, to interpolate from.
    pub previous: Pose,
    /// Along the heading; negative in reverse.
    pub speed_m_s: f32,
    /// Of the front wheels, positive to the left.
    pub wheel_angle_rad: f32,
    pub blinker: Blinker,
    pub braking: bool,
    /// Rises from 0 to 1 as a trip starts, and falls as it ends.
    pub opacity: f32,
    /// Where the look-ahead line starts.
    pub rear_axle: DVec3,
    /// The point that it steers for.
    pub pursuit_point: DVec3,
}

/// A vehicle's claim on a junction.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ClaimView {
    pub connector: ConnectorId,
    /// How much of the connector its tail has left behind, and so released.
    pub released_m: f32,
    /// Whether it is being held back by an earlier claim or a leader.
    pub held: bool,
}

/// One link in a chain of waiting vehicles.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WaitView {
    pub waiter: DVec3,
    /// The vehicle that it waits for, unless it heads its chain.
    pub awaited: Option<DVec3>,
    pub cause: WaitCause,
}

/// The blinker comes on this long, or this far, before a turn.
const TURN_NOTICE_S: f32 = 4.0;
const TURN_NOTICE_M: f32 = 30.0;
/// A vehicle that drives off the map fades over this distance.
const EDGE_FADE_M: f32 = 15.0;
/// One that an edit has retired fades for this long.
const GHOST_S: f32 = 0.5;
/// Slowing harder than the engine alone would lights the brake lamps.
const BRAKE_LAMPS_M_S2: f32 = 0.5;

impl From<Option<Side>> for Blinker {
    fn from(side: Option<Side>) -> Self {
        match side {
            None => Self::None,
            Some(Side::Left) => Self::Left,
            Some(Side::Right) => Self::Right,
        }
    }
}

impl Traffic {
    pub(crate) fn vehicles(&self) -> impl Iterator<Item = VehicleView> {
        self.live().map(|id| self.view(id))
    }

    pub(crate) fn speeds_m_s(&self) -> impl Iterator<Item = f32> {
        self.fleet.speeds_m_s()
    }

    /// Those within `reach` of their own lengths of `eye`. Beyond `detailed` lengths only the pose is worked out.
    pub(crate) fn vehicles_near(&self, eye: DVec2, [detailed, reach]: [f64; 2]) -> impl Iterator<Item = VehicleView> {
        let longest_m = VehicleKind::ALL.into_iter().map(|kind| kind.body().length_m).fold(0.0, f32::max);
        let furthest_m2 = (reach * f64::from(longest_m)).powi(2);
        let live = self.vehicles.ids().filter_map(move |id| {
            let apart_m2 = self.fleet.axle(id).unwrap_or_else(|| self.vehicles[id].axle).distance_squared(eye);
            let vehicle = (apart_m2 < furthest_m2).then(|| &self.vehicles[id]).filter(|it| it.task != Task::Gone)?;
            let lengths = apart_m2.sqrt() / f64::from(vehicle.kind.body().length_m);
            (lengths < reach).then(|| if lengths < detailed { self.view(id) } else { self.distant_view(id) })
        });
        live.chain(self.ghosts.iter().filter_map(|&(view, since)| self.ghost(view, since)))
    }

    pub(super) fn leave_ghost(&mut self, id: VehicleId) {
        let clock = self.clock;
        self.ghosts.retain(|&(_, since)| clock.seconds_since(since) < GHOST_S);
        self.ghosts.push((self.view(id), clock.now));
    }

    /// It rolls straight on.
    fn ghost(&self, view: VehicleView, since: Tick) -> Option<VehicleView> {
        let age_s = Some(self.clock.seconds_since(since)).filter(|&age_s| age_s < GHOST_S)?;
        let rolled = (view.pose.heading.extend(view.pose.grade) * view.speed_m_s * age_s).as_dvec3();
        let [pose, previous] = [view.pose, view.previous].map(|pose| Pose { centre: pose.centre + rolled, ..pose });
        Some(VehicleView { pose, previous, opacity: view.opacity * (1.0 - age_s / GHOST_S), ..view })
    }

    fn distant_view(&self, id: VehicleId) -> VehicleView {
        let vehicle = self.current_state(id);
        let rear_axle = vehicle.axle.extend(path_point(&self.network, &self.queues, vehicle.current, 0.0).z.into());
        let to_centre_m = vehicle.kind.body().axle_to_centre_m();
        let pose = |ahead_m: f32| {
            let centre = rear_axle + (vehicle.heading * ahead_m).as_dvec2().extend(0.0);
            Pose { centre, heading: vehicle.heading, grade: 0.0 }
        };
        VehicleView {
            id: self.trips[id].id,
            kind: vehicle.kind,
            pose: pose(to_centre_m),
            previous: pose(to_centre_m - vehicle.rolled_m),
            speed_m_s: vehicle.speed_m_s,
            wheel_angle_rad: 0.0,
            blinker: Blinker::None,
            braking: false,
            opacity: 1.0,
            rear_axle,
            pursuit_point: rear_axle,
        }
    }

    pub(super) fn view(&self, id: VehicleId) -> VehicleView {
        let (network, vehicle) = (&*self.network, &self.current_state(id));
        let mut earlier = vehicle.clone();
        earlier.roll(-vehicle.rolled_m, vehicle.curvature);
        let body = vehicle.kind.body();
        // While turning round, the place stands still and the body swings about it.
        let along = path_point(network, &self.queues, vehicle.current, 0.0);
        let axle_m = (vehicle.axle - along.position).as_vec2().dot(along.direction);
        let wheelbase_m = if vehicle.task == Task::Manoeuvring { vehicle.heading.dot(along.direction) } else { 1.0 }
            * body.wheelbase_m;
        let [rear_z, front_z] = [axle_m, axle_m + wheelbase_m].map(|ahead_m| self.surface_z(vehicle, ahead_m));
        let grade = (front_z - rear_z) / body.wheelbase_m;
        let to_centre_m = body.axle_to_centre_m();
        let pose = |offset: Vec2, heading: Vec2| {
            let z = rear_z + grade * (to_centre_m + offset.dot(heading));
            Pose {
                centre: (vehicle.axle + (offset + heading * to_centre_m).as_dvec2()).extend(z.into()),
                heading,
                grade,
            }
        };
        let look_ahead_m = self.look_ahead_m(vehicle.speed_m_s).copysign(vehicle.speed_m_s);
        VehicleView {
            id: self.trips[id].id,
            kind: vehicle.kind,
            pose: pose(Vec2::ZERO, vehicle.heading),
            previous: pose((earlier.axle - vehicle.axle).as_vec2(), earlier.heading),
            speed_m_s: vehicle.speed_m_s,
            wheel_angle_rad: (vehicle.curvature * body.wheelbase_m).atan(),
            blinker: self.blinker(id),
            braking: vehicle.acceleration_m_s2 < -BRAKE_LAMPS_M_S2 || vehicle.speed_m_s.abs() < STANDING_M_S,
            opacity: self.opacity(id),
            rear_axle: vehicle.axle.extend(rear_z.into()),
            pursuit_point: self.pursuit_point(network, vehicle, look_ahead_m).position_3d(),
        }
    }

    /// Two lanes are sampled apart, and on a crest differ by a little. So a lane change passes from one to the other.
    fn surface_z(&self, vehicle: &Vehicle, ahead_m: f32) -> f32 {
        let z = |place| path_point(&self.network, &self.queues, place, ahead_m).z;
        let Some((old, shift)) = vehicle.leaving.zip(vehicle.shift) else { return z(vehicle.current) };
        let share = (self.queues.places[vehicle.current].position_m - shift.start_m) / (shift.length_m / 2.0);
        z(old) + (z(vehicle.current) - z(old)) * share.clamp(0.0, 1.0)
    }

    fn blinker(&self, id: VehicleId) -> Blinker {
        let (network, vehicle, trip) = (&*self.network, &self.vehicles[id], &self.trips[id]);
        match (vehicle.task, vehicle.shift, trip.manoeuvre.as_ref().map(|manoeuvre| &manoeuvre.action)) {
            (Task::Broken { .. }, ..) | (.., Some(Action::Reverse { .. })) => return Blinker::Hazard,
            (_, Some(shift), _) => return Some(shift.side()).into(),
            (.., Some(_)) => return Some(network.drive_on.opposite()).into(),
            _ => {}
        }
        let place = &self.queues.places[vehicle.current];
        let notice_m = TURN_NOTICE_M.max(place.speed_m_s * TURN_NOTICE_S);
        let on_lane = |place: &Place| {
            let via = place.onward.map_or(vehicle.next, |onward| self.queues.places[onward].via);
            via.filter(|_| network.lanes[place.lane].path.length_m - place.position_m < notice_m)
        };
        let via = if place.position_m < 0.0 { place.via } else { on_lane(place) };
        trip.intent.map(|intent| intent.side).or_else(|| network.connectors[via?].blinker).into()
    }

    fn opacity(&self, id: VehicleId) -> f32 {
        let (vehicle, trip) = (&self.vehicles[id], &self.trips[id]);
        let place = &self.queues.places[vehicle.newest];
        let fading_in = if trip.fades_in { self.clock.seconds_since(trip.started) / FADE_S } else { 1.0 };
        let fading_out = match vehicle.task {
            Task::Ending { until } => until.saturating_sub(self.clock.now) as f32 * self.clock.step_s / FADE_S,
            _ if vehicle.leaves_map => (self.network.lanes[place.lane].stop_m - place.nose_m()) / EDGE_FADE_M,
            _ => 1.0,
        };
        fading_in.min(fading_out).clamp(0.0, 1.0)
    }

    /// Oldest first.
    pub(crate) fn claims(&self, junction: JunctionId) -> impl Iterator<Item = ClaimView> {
        self.queues.claims[junction].iter().map(|claim| {
            let place = &self.queues.places[claim.place];
            let (acceleration_m_s2, cause) = self.outlook(&self.network, place.vehicle).verdict();
            ClaimView {
                connector: claim.connector,
                released_m: (place.tail_m() + claim.connector_length_m).clamp(0.0, claim.connector_length_m),
                held: matches!(cause, Restraint::Leader(_)) && acceleration_m_s2 < 0.1 && place.speed_m_s < 3.0,
            }
        })
    }

    /// One for each vehicle that is standing and for which `shown` holds.
    pub(crate) fn waits(&self, shown: impl Fn(DVec2) -> bool) -> impl Iterator<Item = WaitView> {
        self.live().filter(move |&id| self.vehicles[id].standing > 0 && shown(self.vehicles[id].axle)).map(|id| {
            WaitView {
                waiter: self.view(id).pose.centre,
                awaited: self.waits_for(&self.network, id).ok().map(|other| self.view(other).pose.centre),
                cause: self.wait_cause(&self.network, id),
            }
        })
    }

    /// From 0 for a lane that flows or is empty, to 1 for one that is jammed from end to end.
    pub(crate) fn congestion(&self, lane: LaneId) -> f32 {
        /// What a vehicle takes of a lane that is just at capacity.
        const SPACING_M: f32 = 12.0;
        let (path, limit_m_s) = (&self.network.lanes[lane].path, self.network.lanes[lane].speed_limit_m_s);
        let on_lane =
            self.queues.front_to_back(lane).filter(|(_, place)| place.position_m >= 0.0 && place.role != Role::Held);
        let lost_m: f32 =
            on_lane.map(|(_, place)| SPACING_M * (1.0 - place.speed_m_s / limit_m_s).max(0.0).powi(2)).sum();
        (lost_m / path.length_m.max(3.0 * SPACING_M)).min(1.0)
    }
}
