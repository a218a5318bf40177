//! The public interface, as thin wrappers that leave everything inside free to change.

use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::DVec2;

use crate::formats::{self, SceneOverride};
use crate::geom::MAX_COORDINATE_M;
use crate::roads::search::{self, AStar};
use crate::roads::{NetworkSummary, VehicleClass};
use crate::terrain::Ground;
use crate::world::Simulation;
use crate::world::build::StaticWorld;

/// What went wrong. Its text names the file, the line and the cause, where there are such.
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
    /// Reads a scene (`.toml`) or a map (OpenStreetMap or GeoJSON), or names an example: `town`, `alpine` or `rush_hour`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_with(Some(path.as_ref()), &[])
    }

    /// The same with keys changed as by `--set`, such as `"traffic.vehicles=50"`. With no path, the endless country.
    pub fn open_with(path: Option<&Path>, settings: &[&str]) -> Result<Self, Error> {
        let parse = |setting: &&str| setting.parse().map_err(|cause| error(format_args!("{setting}: {cause}")));
        let overrides: Vec<SceneOverride> = settings.iter().map(parse).collect::<Result<_, _>>()?;
        formats::Scene::load(path, &overrides).map(Self).map_err(error)
    }

    /// What was odd about its files, but could be worked round.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }

    /// Where a longitude and a latitude lie. `None` if it has no map, or they are out of range.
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

/// A network in figures, as `switchback inspect` gives them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// Centre lines as given.
    pub road_km: f64,
    /// On roads that are open to general traffic.
    pub lane_km: f64,
    /// Those of three arms or more.
    pub junctions: usize,
    /// The junctions that have signals.
    pub signals: usize,
}

/// The fastest way between two places on empty roads.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Route {
    /// Through the junctions too.
    pub length_m: f64,
    /// With the usual wait at each sign and signal.
    pub time_s: f64,
    /// Along the middle of its roads.
    pub points: Vec<[f64; 3]>,
}

impl Network {
    /// Of an endless country it has the 12 km square round the origin.
    pub fn build(scene: &Scene) -> Result<Self, Error> {
        Self::build_round(scene, [0.0; 2])
    }

    /// The same round another place. A scene with roads of its own has them all, whatever the place.
    pub fn build_round(Scene(scene): &Scene, place: [f64; 2]) -> Result<Self, Error> {
        let place = checked(place)
            .ok_or_else(|| error(format_args!("a place must be within {MAX_COORDINATE_M:e} m of the origin")))?;
        let world = StaticWorld::around(scene, place, 1).map_err(error)?;
        Ok(Self { scene: Arc::new(scene.clone()), world, ground: OnceLock::new(), router: OnceLock::new() })
    }

    /// Its size.
    pub fn summary(&self) -> Summary {
        let all = NetworkSummary::of(&self.world.network);
        Summary { road_km: all.road_km, lane_km: all.lane_km, junctions: all.junctions, signals: all.signals }
    }

    /// For a car, between the roads nearest two places. `None` if they do not connect that way.
    pub fn route(&self, from: [f64; 2], to: [f64; 2]) -> Option<Route> {
        let network = &*self.world.network;
        let (from, to) = (network.nearest_link_position(checked(from)?)?, network.nearest_link_position(checked(to)?)?);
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

    /// Of the land or the water, after the roads' earthworks. NaN beyond a million kilometres of the origin.
    pub fn height_m(&self, place: [f64; 2]) -> f64 {
        checked(place)
            .map_or(f64::NAN, |place| self.ground.get_or_init(|| self.world.build_ground()).height(place, 0.0))
    }
}

/// Vehicles on a network. The same scene always gives the same run.
pub struct Traffic(Simulation);

/// One vehicle at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// Of its trip: never used again.
    pub id: u64,
    /// `"car"`, `"van"`, `"bus"` or `"lorry"`.
    pub kind: &'static str,
    /// The middle of its footprint, on the road's surface.
    pub position: [f64; 3],
    /// Anticlockwise from east.
    pub heading_rad: f32,
    /// Negative in reverse.
    pub speed_m_s: f32,
    /// From bumper to bumper.
    pub length_m: f32,
    /// With its mirrors.
    pub width_m: f32,
}

impl Traffic {
    /// Fills the roads as the network's scene asks. Fails if one of its flows or events is at no road.
    pub fn new(network: &Network) -> Result<Self, Error> {
        Simulation::new(Arc::clone(&network.scene), network.world.clone()).map(Self).map_err(error)
    }

    /// Moves everything on by the scene's `traffic.step`.
    pub fn step(&mut self) {
        self.0.step();
    }

    /// Simulated so far.
    pub fn time_s(&self) -> f64 {
        self.0.traffic().time_s()
    }

    /// Since the start.
    pub fn trips_finished(&self) -> u64 {
        self.0.traffic().stats().trips_finished
    }

    /// Of every vehicle on the road.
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
