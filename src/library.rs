//! The public interface, as thin wrappers that leave everything inside free to change.

use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::DVec2;

use crate::formats::{self, SceneOverride};
use crate::geom::MAX_COORDINATE_M;
use crate::roads::network::JunctionKind;
use crate::roads::search::{self, AStar};
use crate::roads::{NetworkSummary, VehicleClass};
use crate::terrain::Ground;
use crate::traffic::{Detectors, VehicleKind};
use crate::world::Simulation;
use crate::world::build::StaticWorld;

/// An error from the library. Its text names the cause, and the file and the line if there are any.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

fn error(cause: impl fmt::Display) -> Error {
    Error(cause.to_string())
}

fn checked(place: [f64; 2]) -> Option<DVec2> {
    place.iter().all(|metres| metres.abs() <= MAX_COORDINATE_M).then(|| place.into())
}

/// Everything that a world is built from.
#[derive(Clone, Debug)]
pub struct Scene(formats::Scene);

impl Scene {
    /// Reads a scene (`.toml`), a map (OpenStreetMap or GeoJSON) or a SUMO scenario, or names an example: `town`,
    /// `alpine` or `rush_hour`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_with(Some(path.as_ref()), &[])
    }

    /// Opens a scene like [`Self::open`], with keys changed as by `--set`, such as `"traffic.vehicles=50"`. Without a
    /// path, it opens the endless country.
    pub fn open_with(path: Option<&Path>, settings: &[&str]) -> Result<Self, Error> {
        let parse = |setting: &&str| setting.parse().map_err(|cause| error(format_args!("{setting}: {cause}")));
        let overrides: Vec<SceneOverride> = settings.iter().map(parse).collect::<Result<_, _>>()?;
        formats::Scene::load(path, &overrides).map(Self).map_err(error)
    }

    /// The warnings about problems in the scene's files that did not stop them from being read.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }

    /// Converts a longitude and a latitude to a position in metres. Returns `None` if the scene has no map, or if the
    /// coordinates are out of range.
    pub fn place_of(&self, longitude_deg: f64, latitude_deg: f64) -> Option<[f64; 2]> {
        Some(self.0.projection?.project(formats::LonLat::new(longitude_deg, latitude_deg)?).into())
    }
}

/// A scene's roads, with their junctions and lanes worked out, on the land that has been cut and filled for them.
pub struct Network {
    scene: Arc<formats::Scene>,
    world: StaticWorld,
    ground: OnceLock<Ground>,
    router: OnceLock<Mutex<AStar>>,
}

/// The size of a network, as `switchback inspect` reports it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// The total length of the roads' centre lines, as the scene gives them.
    pub road_km: f64,
    /// The total length of the lanes on roads that are open to general traffic.
    pub lane_km: f64,
    /// The number of junctions with three arms or more.
    pub junctions: usize,
    /// The number of junctions that have signals.
    pub signals: usize,
}

/// The fastest route between two positions on empty roads.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Route {
    /// The route's length, including the paths through junctions.
    pub length_m: f64,
    /// The travel time, including the usual wait at each sign and signal.
    pub time_s: f64,
    /// The route as a polyline along the centre lines of its roads.
    pub points: Vec<[f64; 3]>,
}

impl Network {
    /// Builds a scene's network. In an endless country, the network covers the 12 km square round the origin.
    pub fn build(scene: &Scene) -> Result<Self, Error> {
        Self::build_round(scene, [0.0; 2])
    }

    /// Builds a network like [`Self::build`], but centred on `place`. A scene with roads of its own is built whole,
    /// whatever the place.
    pub fn build_round(Scene(scene): &Scene, place: [f64; 2]) -> Result<Self, Error> {
        let place = checked(place)
            .ok_or_else(|| error(format_args!("a place must be within {MAX_COORDINATE_M:e} m of the origin")))?;
        let world = StaticWorld::around(scene, place, 1).map_err(error)?;
        Ok(Self { scene: Arc::new(scene.clone()), world, ground: OnceLock::new(), router: OnceLock::new() })
    }

    /// Measures the network's roads and counts its junctions.
    pub fn summary(&self) -> Summary {
        let all = NetworkSummary::of(&self.world.network);
        Summary { road_km: all.road_km, lane_km: all.lane_km, junctions: all.junctions, signals: all.signals }
    }

    /// Finds a car's fastest route between the roads nearest to two positions. Returns `None` if no route leads from
    /// the first road to the second.
    pub fn route(&self, from: [f64; 2], to: [f64; 2]) -> Option<Route> {
        let network = &*self.world.network;
        let snap = |place: [f64; 2]| network.nearest_position_open_to(VehicleClass::Car, checked(place)?);
        let (from, to) = (snap(from)?, snap(to)?);
        let router = self.router.get_or_init(|| Mutex::new(AStar::new(network)));
        let route = search::NetworkRoute::fastest(
            network,
            &mut router.lock().unwrap_or_else(PoisonError::into_inner),
            from,
            to,
            VehicleClass::Car,
        )?;
        let points = route.points(network).into_iter().map(Into::into).collect();
        Some(Route { length_m: route.length_m, time_s: route.time_s, points })
    }

    /// The height of the land or the water at a position, after the roads' earthworks. It is NaN more than a million
    /// kilometres from the origin.
    pub fn height_m(&self, place: [f64; 2]) -> f64 {
        checked(place)
            .map_or(f64::NAN, |place| self.ground.get_or_init(|| self.world.build_ground()).height(place, 0.0))
    }
}

/// Vehicles on a network. The same scene always gives the same run.
pub struct Traffic(Simulation, Detectors);

/// What a detector has measured since the start. Subtract two readings for an interval.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DetectorReading {
    /// The number of vehicles that have reached the detector.
    pub vehicles: u64,
    /// The time for which a vehicle has been over the detector, as a mean over its lanes.
    pub occupied_s: f64,
}

/// One vehicle at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// The id of the vehicle's trip, which is never reused.
    pub id: u64,
    /// The type of the vehicle: `"car"`, `"van"`, `"bus"` or `"lorry"`.
    pub kind: &'static str,
    /// The centre of the vehicle's footprint, on the road's surface.
    pub position: [f64; 3],
    /// The vehicle's heading, anticlockwise from east.
    pub heading_rad: f32,
    /// The vehicle's speed, which is negative while it reverses.
    pub speed_m_s: f32,
    /// The vehicle's length from bumper to bumper.
    pub length_m: f32,
    /// The vehicle's width, including its mirrors.
    pub width_m: f32,
}

impl Traffic {
    /// Fills the roads with vehicles as the network's scene asks. It fails if one of the scene's flows or events names
    /// a position with no road.
    pub fn new(network: &Network) -> Result<Self, Error> {
        let simulation = Simulation::new(Arc::clone(&network.scene), network.world.clone()).map_err(error)?;
        let detectors = Detectors::of(simulation.traffic());
        Ok(Self(simulation, detectors))
    }

    /// Advances the simulation by one time step, which is the scene's `traffic.step`.
    pub fn step(&mut self) {
        self.0.step();
        self.1.record_tick(self.0.traffic());
    }

    /// Adds a `"car"`, `"van"`, `"bus"` or `"lorry"` that drives through the lanes nearest to two or more places, and
    /// returns the id of its poses. It enters the road as soon as there is a gap.
    pub fn add_vehicle(&mut self, kind: &str, places: &[[f64; 2]]) -> Result<u64, Error> {
        let known = VehicleKind::ALL.into_iter().find(|known| known.name() == kind);
        let kind = known.ok_or_else(|| error(format_args!("{kind:?} is not car, van, bus or lorry")))?;
        if places.len() < 2 || places.iter().any(|&place| checked(place).is_none()) {
            return Err(error(format_args!("a trip needs two places or more, within {MAX_COORDINATE_M:e} m")));
        }
        self.0.add_trip(kind, places).map(|trip| trip.0).map_err(error)
    }

    /// Reads one of the scene's detectors, or one of a SUMO scenario's induction loops, by its name.
    pub fn detector(&self, name: &str) -> Option<DetectorReading> {
        let totals = self.1.0.iter().find(|detector| detector.name == name)?.totals;
        Some(DetectorReading { vehicles: totals.vehicles, occupied_s: totals.occupied_s })
    }

    /// Changes the signals nearest to a place, by way of amber, to a stage that then lasts until the next call. Stages
    /// count from 0, in the order of a junction's `splits` or of a SUMO program's green phases.
    pub fn set_signal(&mut self, place: [f64; 2], stage: usize) -> Result<(), Error> {
        const REACH_M: f64 = 50.0;
        let junctions = self.0.traffic().network().junctions.enumerated();
        let signals = junctions.filter(|(_, junction)| junction.kind == JunctionKind::Signals);
        let distances = signals.map(|(id, junction)| (id, junction.centre.truncate().distance(place.into())));
        let nearest = distances.filter(|it| it.1 <= REACH_M).min_by(|a, b| a.1.total_cmp(&b.1));
        let (junction, _) = nearest.ok_or_else(|| error(format_args!("no signals within {REACH_M} m of {place:?}")))?;
        let has_stage = self.0.hold_stage(junction, stage);
        if has_stage { Ok(()) } else { Err(error(format_args!("the signals at {place:?} have no stage {stage}"))) }
    }

    /// The time that has been simulated so far.
    pub fn time_s(&self) -> f64 {
        self.0.traffic().time_s()
    }

    /// The number of trips that have finished since the start.
    pub fn trips_finished(&self) -> u64 {
        self.0.traffic().stats().demand.arrived
    }

    /// The pose of every vehicle on the road.
    pub fn poses(&self) -> impl Iterator<Item = Pose> {
        self.0.traffic().vehicles().map(|view| Pose {
            id: view.id.0,
            kind: view.kind.name(),
            position: view.pose.centre.into(),
            heading_rad: view.pose.heading.to_angle(),
            speed_m_s: view.speed_m_s,
            length_m: view.kind.body().length_m,
            width_m: view.kind.body().width_m,
        })
    }
}
