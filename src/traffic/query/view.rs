//! A vehicle as it is drawn and exported: the pose of its body, its wheels and its lamps.

use glam::{DVec2, DVec3, FloatExt, Vec2};

use crate::geom::OrientedBox;
use crate::roads::{Network, Side};
use crate::traffic::decide::kerb::to_exit_point_m;
use crate::traffic::ids::{Appearance, TripId, VehicleId};
use crate::traffic::model::{bicycle, pure_pursuit};
use crate::traffic::motion::kinematics::STANDING_M_S;
use crate::traffic::motion::path::path_point;
use crate::traffic::state::manoeuvres::{DrivewayManoeuvre, ManoeuvreKind};
use crate::traffic::state::vehicles::{Activity, FADE_S};
use crate::traffic::traffic_state::TrafficState;
use crate::traffic::vehicle_type::VehicleKind;

/// The blinker comes on this long, or this far, before a turn.
const TURN_NOTICE_S: f32 = 4.0;
const TURN_NOTICE_M: f32 = 30.0;
/// A vehicle whose trip ends without stopping fades out over this distance.
const EXIT_FADE_M: f32 = 15.0;
/// Slowing harder than this, which the engine alone would not, lights the brake lamps.
const BRAKE_LAMPS_M_S2: f32 = 0.5;

/// The switch of a vehicle's head lamps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum HeadLamps {
    /// The lamps are lit in the dark.
    #[default]
    Auto,
    On,
    Off,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Blinker {
    #[default]
    None,
    Left,
    Right,
    Hazard,
}

impl From<Side> for Blinker {
    fn from(side: Side) -> Self {
        match side {
            Side::Left => Self::Left,
            Side::Right => Self::Right,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct BodyPose {
    /// The middle of the body's footprint, on the road's surface.
    pub centre: DVec3,
    /// The unit vector from the tail toward the nose.
    pub heading: Vec2,
    /// The road's rise over run along the heading.
    pub grade: f32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct VehicleView {
    pub id: TripId,
    pub kind: VehicleKind,
    pub appearance: Appearance,
    pub pose: BodyPose,
    /// The pose one tick earlier, from which a frame interpolates.
    pub previous: BodyPose,
    /// The body's rise over run toward its left. Roads are level across, so only the user's car has any.
    pub bank: f32,
    /// The speed along the heading, which is negative in reverse.
    pub speed_m_s: f32,
    /// The angle of the front wheels, which is positive to the left.
    pub wheel_angle_rad: f32,
    /// The acceleration forward (x) and to the left (y), which pitches and rolls the body.
    pub acceleration_m_s2: Vec2,
    /// A distance that grows as the vehicle rolls forward, which turns the wheels.
    pub rolled_m: f32,
    /// Whether the vehicle has a driver, and so has its lamps on.
    pub is_driven: bool,
    pub head_lamps: HeadLamps,
    pub blinker: Blinker,
    /// Whether the brake lamps are lit.
    pub braking: bool,
    /// The opacity rises from 0 to 1 as a trip starts, and falls again as it ends.
    pub opacity: f32,
    /// The middle of the rear axle, from which pure pursuit measures.
    pub rear_axle: DVec3,
    /// The point that the vehicle steers for.
    pub pursuit_point: DVec3,
    /// The vehicle's slot, by which it is found again without a search for as long as its trip lasts.
    pub slot: Option<VehicleId>,
}

impl VehicleView {
    /// The view of a vehicle that stands still, with no driver.
    #[inline]
    pub(crate) fn at_rest(id: TripId, kind: VehicleKind, pose: BodyPose) -> Self {
        let rear_axle = pose.centre - (pose.heading * kind.body().axle_to_centre_m()).as_dvec2().extend(0.0);
        Self {
            id,
            kind,
            appearance: id.into(),
            pose,
            previous: pose,
            bank: 0.0,
            speed_m_s: 0.0,
            wheel_angle_rad: 0.0,
            acceleration_m_s2: Vec2::ZERO,
            rolled_m: 0.0,
            is_driven: false,
            head_lamps: HeadLamps::Auto,
            blinker: Blinker::None,
            braking: false,
            opacity: 1.0,
            rear_axle,
            pursuit_point: rear_axle,
            slot: None,
        }
    }

    pub(crate) fn footprint(&self) -> OrientedBox {
        self.kind.body().footprint(self.pose.centre.truncate(), self.pose.heading)
    }

    /// The points of the pure pursuit arc, which leaves the rear axle along the heading and ends at the pursuit point.
    pub(crate) fn steering_arc(&self) -> impl Iterator<Item = DVec3> + use<> {
        const SEGMENTS: u32 = 10;
        let (from, chord) = (self.rear_axle, self.pursuit_point - self.rear_axle);
        let bearing_rad =
            (self.pose.heading.as_dvec2() * f64::from(self.speed_m_s).signum()).angle_to(chord.truncate());
        (0..=SEGMENTS).map(move |step| {
            let share = f64::from(step) / f64::from(SEGMENTS);
            let scale = if bearing_rad.abs() > 1e-4 { (share * bearing_rad).sin() / bearing_rad.sin() } else { share };
            from + (chord.truncate().rotate(DVec2::from_angle((share - 1.0) * bearing_rad)) * scale)
                .extend(chord.z * share)
        })
    }
}

pub(crate) fn vehicle_view(network: &Network, state: &TrafficState, id: VehicleId) -> VehicleView {
    let (now, vehicle_type) = (state.motion.kinematics(id), state.vehicles.type_of(id));
    let (body, mut earlier) = (vehicle_type.body, now);
    earlier.roll(-now.rolled_m, now.curvature_per_m);
    // While a vehicle turns round, its occupant stands still and the body swings about it.
    let on_path = path_point(network, &state.occupancy, state.occupancy.chain(id).current, 0.0);
    let rear_m = (now.axle - on_path.position).as_vec2().dot(on_path.direction);
    let alignment =
        if state.vehicles[id].activity == Activity::Manoeuvring { now.heading.dot(on_path.direction) } else { 1.0 };
    let [rear_z, front_z] =
        [rear_m, rear_m + alignment * body.wheelbase_m].map(|ahead_m| surface_z(network, state, id, ahead_m));
    let (grade, to_centre_m) = ((front_z - rear_z) / body.wheelbase_m, body.axle_to_centre_m());
    let driveway =
        (state.vehicles[id].activity == Activity::Manoeuvring).then(|| share_of_driveway(state, id)).flatten();
    let pose = |offset: Vec2, heading: Vec2| {
        let z = rear_z + grade * (to_centre_m + offset.dot(heading));
        let (z, grade) = driveway.map_or((z, grade), |(it, share)| {
            (z.lerp(it.parked_centre.z as f32, share), grade.lerp(it.parked_grade, share))
        });
        BodyPose { centre: (now.axle + (offset + heading * to_centre_m).as_dvec2()).extend(z.into()), heading, grade }
    };
    let look_ahead_m = state.motion.look_ahead().distance_m(now.speed_m_s).copysign(now.speed_m_s);
    VehicleView {
        id: state.vehicles.trip(id).id(),
        kind: vehicle_type.kind,
        appearance: state.vehicles.trip(id).appearance(),
        acceleration_m_s2: Vec2::new(
            now.acceleration_m_s2 * now.speed_m_s.abs().min(1.0),
            now.speed_m_s.powi(2) * now.curvature_per_m,
        ),
        rolled_m: state.occupancy.current(id).position_m,
        is_driven: true,
        head_lamps: HeadLamps::Auto,
        bank: 0.0,
        pose: pose(Vec2::ZERO, now.heading),
        previous: pose((earlier.axle - now.axle).as_vec2(), earlier.heading),
        speed_m_s: now.speed_m_s,
        wheel_angle_rad: bicycle::wheel_angle_rad(now.curvature_per_m, body.wheelbase_m),
        blinker: blinker(network, state, id),
        braking: now.acceleration_m_s2 < -BRAKE_LAMPS_M_S2 || now.speed_m_s.abs() < STANDING_M_S,
        opacity: opacity(network, state, id),
        rear_axle: now.axle.extend(rear_z.into()),
        pursuit_point: intended_point(network, state, id, look_ahead_m),
        slot: Some(id),
    }
}

/// A car's manoeuvre in a driveway, with the share by which the driveway sets its height, rather than the road.
fn share_of_driveway(state: &TrafficState, id: VehicleId) -> Option<(DrivewayManoeuvre, f32)> {
    let ManoeuvreKind::Driveway(manoeuvre) = state.manoeuvres.kind_of(id)? else { return None };
    Some((manoeuvre, (1.5 * manoeuvre.along_m / manoeuvre.path.length_m - 0.4).clamp(0.0, 1.0)))
}

/// The point `ahead_m` along the line that a vehicle means to drive, which is its path moved sideways by any shift
/// and by the driver's own position in the lane.
pub(crate) fn intended_point(network: &Network, state: &TrafficState, id: VehicleId, ahead_m: f32) -> DVec3 {
    let current = state.occupancy.chain(id).current;
    let on_path = path_point(network, &state.occupancy, current, ahead_m);
    let left_m =
        state.vehicles[id].shift.map_or(0.0, |shift| shift.offset_m(state.occupancy[current].position_m + ahead_m));
    let left_m = left_m + state.motion.kinematics(id).lane_offset_m;
    let offset = pure_pursuit::pursuit_point(Vec2::ZERO.into(), on_path.direction.into(), left_m);
    on_path.position_3d() + Vec2::from(offset).as_dvec2().extend(0.0)
}

/// The height of the road `ahead_m` from a vehicle's rear axle. Two lanes are sampled separately, and differ a little
/// on a crest, so during a lane change the height blends from one to the other.
fn surface_z(network: &Network, state: &TrafficState, id: VehicleId, ahead_m: f32) -> f32 {
    let (chain, z) = (state.occupancy.chain(id), |occupant| path_point(network, &state.occupancy, occupant, ahead_m).z);
    let Some((old, shift)) = chain.old_lane.zip(state.vehicles[id].shift) else { return z(chain.current) };
    let share = (state.occupancy[chain.current].position_m - shift.start_m) / (shift.length_m / 2.0);
    z(old) + (z(chain.current) - z(old)) * share.clamp(0.0, 1.0)
}

fn blinker(network: &Network, state: &TrafficState, id: VehicleId) -> Blinker {
    let (vehicle, own) = (&state.vehicles[id], state.occupancy.current(id));
    match (vehicle.activity, vehicle.shift, state.manoeuvres.kind_of(id)) {
        (Activity::BrokenDown { .. }, ..) | (.., Some(ManoeuvreKind::Reverse { .. })) => return Blinker::Hazard,
        _ if state.user.is_struck(id) => return Blinker::Hazard,
        (_, Some(shift), _) => return shift.side().into(),
        (.., Some(ManoeuvreKind::Driveway(_))) => return network.drive_on.into(),
        (.., Some(_)) => return network.drive_on.opposite().into(),
        _ => {}
    }
    let turn = if own.position_m < 0.0 {
        own.via
    } else {
        let notice_m = TURN_NOTICE_M.max(state.motion.speed_m_s(id) * TURN_NOTICE_S);
        let next = own.onward.map_or(state.routes.lane_plan(id).next_connector, |onward| state.occupancy[onward].via);
        next.filter(|_| network.lanes[own.lane].path.length_m - own.position_m < notice_m)
    };
    let side = vehicle.lane_change_intent.map(|intent| intent.side).or_else(|| network.connectors[turn?].blinker);
    side.map_or(Blinker::None, Blinker::from)
}

fn opacity(network: &Network, state: &TrafficState, id: VehicleId) -> f32 {
    let (clock, trip) = (state.clock, state.vehicles.trip(id));
    // The vehicles that are there before the first tick, or were parked, do not fade in.
    let fading_in =
        if trip.started > 0 && trip.parked_as.is_none() { clock.seconds_since(trip.started) / FADE_S } else { 1.0 };
    let fading_out = match state.vehicles[id].activity {
        Activity::FadingOut { until } => until.saturating_sub(clock.now()) as f32 * clock.step_s() / FADE_S,
        _ => to_exit_point_m(network, state, id).map_or(1.0, |to_go_m| to_go_m / EXIT_FADE_M),
    };
    fading_in.min(fading_out).clamp(0.0, 1.0)
}
