//! The owner of a scene's road network and of the traffic on it, whether the scene is bounded or endless.
//!
//! The window, the commands, the library and the benchmarks all drive a [`Simulation`]. It lends its traffic out only
//! for reading, so every change to the traffic is made in this module.

mod bounded_roads;
mod drive_record;
mod driving_ground;
mod endless_roads;

use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use glam::DVec2;

use self::bounded_roads::{BoundedRoads, EditStep};
use self::drive_record::DriveRecord;
use self::driving_ground::ColliderStreamer;
use self::endless_roads::EndlessRoads;
use super::build::{RoadSource, StaticWorld};
use super::collision::CollisionWorld;
use super::geometry::{GeometryUpdate, WorldGeometry};
use super::pool::Pool;
use crate::formats::{CameraNumbers, Scene, TimedDriveEvent, ViewSettings};
use crate::roads::edits::EditTarget;
use crate::roads::network::JunctionId;
use crate::roads::{DetectionGrid, Edits, Road};
use crate::timing::scope;
use crate::traffic::{
    CommandOutcome, DriveCommand, PreparedNetwork, TickThreads, Traffic, TrafficCommand, TrafficError, TripId,
    VehicleKind,
};
use crate::worldgen::{Country, Region};

/// A scene as it runs: its traffic, and the roads that follow the user's edits and the traffic's focus.
pub(crate) struct Simulation {
    /// The scene with the latest edits and traffic settings, as it would be saved.
    scene: Arc<Scene>,
    traffic: Traffic,
    roads: LiveRoads,
    ground: ColliderStreamer,
    record: DriveRecord,
    network_swaps: u32,
    edit_error: Option<anyhow::Error>,
}

/// The source of the networks that the traffic moves onto after its first.
enum LiveRoads {
    Bounded(BoundedRoads),
    Endless(EndlessRoads),
}

impl Simulation {
    /// Fills the roads of `world`, which was built from `scene`, with the scene's traffic.
    ///
    /// The error names every flow and event that does not suit the roads, each with its line.
    pub(crate) fn new(scene: Arc<Scene>, world: StaticWorld) -> Result<Self> {
        let seed = scene.seed();
        Self::with_traffic_seed(scene, world, seed)
    }

    pub(crate) fn with_traffic_seed(scene: Arc<Scene>, world: StaticWorld, seed: u64) -> Result<Self> {
        let frontage = world.frontage(&scene.traffic)?;
        let traffic = Traffic::with_frontage(world.network, &frontage, &scene.traffic, seed).map_err(
            |TrafficError(faults)| {
                let lines = faults.iter().map(|fault| {
                    let flow = scene.traffic.flows.get(fault.index).filter(|_| fault.list == "flow");
                    match flow.and_then(|flow| flow.table_row.as_ref()) {
                        Some(row) => format!("{row}: {}", fault.cause),
                        None => {
                            format!(
                                "{}: {fault}",
                                scene.location_of(&format!("traffic.{}.{}", fault.list, fault.index))
                            )
                        }
                    }
                });
                anyhow!(lines.collect::<Vec<_>>().join("\n"))
            },
        )?;
        let roads = match world.source {
            RoadSource::Bounded(builder, record) => LiveRoads::Bounded(BoundedRoads::new(builder, record)),
            RoadSource::Endless(builder, regions) => LiveRoads::Endless(EndlessRoads::new(builder, regions)),
        };
        let has_its_car = scene.traffic.driver_at.is_none() || traffic.user_car().is_some();
        ensure!(has_its_car, "{}: no lane has room for the driver's car", scene.location_of("driver"));
        let (ground, record) = Default::default();
        let mut simulation = Self { scene, traffic, roads, ground, record, network_swaps: 0, edit_error: None };
        simulation.record.record_regions(&simulation.traffic);
        Ok(simulation)
    }

    /// Builds the roads round the origin of `scene`, and starts the traffic with its focus there.
    #[cfg(any(test, feature = "bench"))]
    pub(crate) fn headless(scene: Scene) -> Result<Self> {
        let world = StaticWorld::around(&scene, DVec2::ZERO, 1)?;
        let mut simulation = Self::new(Arc::new(scene), world)?;
        simulation.set_focus(DVec2::ZERO);
        Ok(simulation)
    }

    pub(crate) fn scene(&self) -> &Arc<Scene> {
        &self.scene
    }

    pub(crate) fn traffic(&self) -> &Traffic {
        &self.traffic
    }

    /// The samples and junctions from which the traffic's network was built, for the hash grid debug view.
    pub(crate) fn detection_grid(&self) -> &DetectionGrid {
        match &self.roads {
            LiveRoads::Bounded(roads) => &roads.record.detection,
            LiveRoads::Endless(roads) => &roads.detection,
        }
    }

    /// Advances the traffic by one tick.
    pub(crate) fn step(&mut self) {
        self.traffic.step();
        self.replay_due_events();
    }

    /// Advances the traffic by one tick, which all of rayon's threads share if that is quicker.
    pub(crate) fn step_on_all_threads(&mut self) {
        self.traffic.step_on(TickThreads::All);
        self.replay_due_events();
    }

    /// Does a small part of the next tick ahead of its time. Returns false once only moving the user's car is left.
    pub(crate) fn prepare_step(&mut self) -> bool {
        self.traffic.prepare_step()
    }

    /// Gives the traffic a command, which takes effect at the next tick.
    pub(crate) fn command(&mut self, command: TrafficCommand) {
        // The scene records a change of settings, so that a saved scene and a rebuilt world keep it.
        match command {
            TrafficCommand::SetVehicles(count) => Arc::make_mut(&mut self.scene).traffic.vehicles = count,
            TrafficCommand::SetDrivingParameters(driving) => {
                Arc::make_mut(&mut self.scene).traffic.set_driving_parameters(driving)
            }
            TrafficCommand::Follow(trip) => return self.record.follow(&mut self.traffic, trip),
            _ => {}
        }
        self.traffic.command(command);
    }

    /// Asks for a trip through some places, which starts as soon as there is a gap for it.
    pub(crate) fn add_trip(&mut self, kind: VehicleKind, places: &[[f64; 2]]) -> Result<TripId> {
        match self.traffic.command(TrafficCommand::AddTrip { kind, places: places.into() }) {
            CommandOutcome::Asked(trip) => Ok(trip?),
            _ => unreachable!("the command always has this outcome"),
        }
    }

    /// Holds a junction's signals in one stage, and returns whether it has that stage.
    pub(crate) fn hold_stage(&mut self, junction: JunctionId, stage: usize) -> bool {
        matches!(self.traffic.command(TrafficCommand::HoldStage { junction, stage }), CommandOutcome::Done)
    }

    /// Sends a vehicle to the kerb nearest `destination`. The error tells the user why the vehicle cannot go there.
    pub(crate) fn send(&mut self, trip: TripId, destination: DVec2) -> Result<()> {
        match self.traffic.command(TrafficCommand::Send { trip, place: destination }) {
            CommandOutcome::NotSent(error) => Err(error.into()),
            _ => Ok(()),
        }
    }

    /// Gives the user's car a command, and records it. The error tells the user why nothing has changed.
    pub(crate) fn drive(&mut self, command: DriveCommand) -> Result<()> {
        self.record.drive(&mut self.traffic, command)
    }

    /// The events so far and those that a replay has yet to give, from which [`Self::replay`] makes the same run.
    #[cfg(any(test, feature = "viewer"))]
    pub(crate) fn whole_drive(&self) -> Vec<TimedDriveEvent> {
        self.record.whole_drive(&self.traffic)
    }

    /// Has each event of a drive take effect with the first tick that begins at or after its time. Call it before
    /// [`Self::set_focus`], on a world from [`StaticWorld::for_drive`].
    pub(crate) fn replay(&mut self, drive: &[TimedDriveEvent]) {
        self.record.start_replay(drive);
        self.replay_due_events();
    }

    #[cfg(any(test, feature = "viewer"))]
    pub(crate) fn is_replaying(&self) -> bool {
        self.record.is_replaying()
    }

    fn replay_due_events(&mut self) {
        while self.record.is_replaying() {
            let join = |regions, traffic: &Traffic| match &mut self.roads {
                LiveRoads::Endless(roads) => roads.join_recorded(regions, traffic.network(), &self.scene.traffic),
                LiveRoads::Bounded(_) => Err(anyhow!("only an endless world has regions")),
            };
            let Some(prepared) = self.record.replay_until_swap(&mut self.traffic, join) else { return };
            self.swap_network(prepared);
        }
    }

    /// The place at which the next tick needs ground: under the user's car, or round the one that a replay is to take.
    pub(crate) fn drive_position(&self) -> Option<DVec2> {
        self.traffic.user_car_position().or(self.record.focus().filter(|_| self.traffic.is_drive_due()))
    }

    /// Blocks until the regions and the ground round the user's car are built, and keeps the traffic round the car.
    /// Without a window, call it before each tick of a drive.
    pub(crate) fn stream_round_user_car(&mut self) -> Result<()> {
        let Some(place) = self.drive_position() else { return Ok(()) };
        self.update_blocking(place, 0.0)?;
        self.ground.world.iter().for_each(|world| world.build_at(place));
        Ok(())
    }

    /// The ground and the walls that the user's car touches. Asking about a place far from the car builds it first.
    #[cfg(feature = "viewer")]
    pub(crate) fn driving_ground(&self) -> Option<&dyn crate::traffic::DrivingGround> {
        self.ground.world.as_deref().map(|world| world as _)
    }

    pub(super) fn prepare_to_drive(&mut self, pool: &Pool, place: DVec2) -> bool {
        self.ground.prefetch(pool, place)
    }

    fn set_ground(&mut self, world: CollisionWorld) {
        let world = Arc::clone(self.ground.world.insert(Arc::new(world)));
        self.traffic.command(TrafficCommand::SetGround(world));
    }

    fn update_ground(&mut self, update: Option<&GeometryUpdate>) {
        if let Some((world, update)) = self.ground.world.as_ref().zip(update) {
            self.set_ground(world.updated(Arc::clone(&update.geometry), &update.changed_areas));
        }
    }

    /// Sets the position that an endless world's traffic stays round. A bounded scene ignores the focus.
    pub(crate) fn set_focus(&mut self, focus: DVec2) {
        // A window gives the focus with every frame, so it can wait for a tick that is spread over frames to end.
        if self.traffic.is_between_ticks() {
            self.record.set_focus(&mut self.traffic, focus);
        }
    }

    /// Returns the followed vehicle and its position. If none is followed, the car nearest the focus is chosen.
    pub(crate) fn follow(&mut self) -> Option<(TripId, DVec2)> {
        if self.traffic.followed().is_none() {
            self.traffic.command(TrafficCommand::FollowNearestCar);
        }
        self.traffic.followed()
    }

    /// Moves the traffic onto another network between two ticks. The outcome holds the old network, which is slow to
    /// free.
    pub(crate) fn swap_network(&mut self, prepared: PreparedNetwork) -> CommandOutcome {
        self.network_swaps += 1;
        let outcome = self.traffic.command(TrafficCommand::SwapNetwork(prepared.into()));
        self.record.record_regions(&self.traffic);
        outcome
    }

    /// The number of times that the traffic has moved onto another network.
    pub(crate) fn network_swaps(&self) -> u32 {
        self.network_swaps
    }

    /// Replaces the scene's edits. The traffic moves onto the edited roads once [`Self::update`] has built them.
    ///
    /// If a bounded scene's roads cannot be built, the scene goes back to its previous edits.
    pub(crate) fn edit(&mut self, edits: Arc<Edits>) {
        Arc::make_mut(&mut self.scene).edits = Arc::clone(&edits);
        match &mut self.roads {
            LiveRoads::Bounded(roads) => roads.set_edits(edits),
            LiveRoads::Endless(roads) => roads.regions.set_edits(edits),
        }
    }

    pub(crate) fn set_bookmarks(&mut self, bookmarks: Vec<CameraNumbers>) {
        Arc::make_mut(&mut self.scene).view =
            Arc::new(ViewSettings { bookmarks, ..ViewSettings::clone(&self.scene.view) });
    }

    /// Replaces the scene by a `scene` that differs from it only in its edits.
    pub(crate) fn adopt(&mut self, scene: Scene) {
        self.scene = Arc::new(scene);
        self.edit(Arc::clone(&self.scene.edits));
    }

    /// Whether the latest edit is still being built.
    pub(crate) fn is_editing(&self) -> bool {
        match &self.roads {
            LiveRoads::Bounded(roads) => roads.is_editing(),
            LiveRoads::Endless(roads) => roads.is_editing(),
        }
    }

    /// The warnings of the builds of the roads that the user can have caused.
    pub(crate) fn road_warnings(&self) -> &[String] {
        match &self.roads {
            LiveRoads::Bounded(roads) => &roads.record.warnings,
            LiveRoads::Endless(roads) => &roads.warnings,
        }
    }

    /// Takes the reason why the latest edit was refused, if it was.
    pub(crate) fn take_edit_error(&mut self) -> Option<anyhow::Error> {
        self.edit_error.take()
    }

    /// Finds the road nearest a position and within a distance in metres of it, and returns its editable part.
    pub(crate) fn pick_road(&self, near @ (position, _): (DVec2, f64)) -> Option<(EditTarget, Road)> {
        match &self.roads {
            LiveRoads::Bounded(roads) => {
                self.scene
                    .edits
                    .pick_road([&roads.builder.given, roads.builder.reshaped().0], near, |road| Some(road.clone()))
            }
            LiveRoads::Endless(roads) => {
                let built = roads.regions.resident(Region::containing(position))?;
                self.scene.edits.pick_road([&built.plan.roads; 2], near, Country::editable_part)
            }
        }
    }

    /// Takes on the edits and the traffic settings of `scene`, and keeps the terrain that this simulation was built on.
    pub(super) fn catch_up_with(&mut self, scene: &Scene) {
        let built_from = std::mem::replace(&mut self.scene, Arc::new(scene.clone()));
        Arc::make_mut(&mut self.scene).terrain = built_from.terrain.clone();
        self.traffic.command(TrafficCommand::SetVehicles(scene.traffic.vehicles));
        self.traffic.command(TrafficCommand::SetDrivingParameters(scene.traffic.driving_parameters()));
        if !Arc::ptr_eq(&scene.edits, &built_from.edits) {
            self.edit(Arc::clone(&scene.edits));
        }
    }

    /// Builds the ground and the scenery round `eye`, which drawing and the user's car need. Later updates return the
    /// changes to them.
    pub(crate) fn build_geometry(&mut self, eye: DVec2) -> Result<Arc<WorldGeometry>> {
        let geometry = Arc::new(match &mut self.roads {
            LiveRoads::Bounded(roads) => {
                roads.builder.build_geometry(Arc::clone(self.traffic.network()), &roads.record)
            }
            LiveRoads::Endless(roads) => roads.regions.start_drawing(eye)?,
        });
        self.set_ground(CollisionWorld::new(Arc::clone(&geometry)));
        Ok(geometry)
    }

    /// Has workers build the edits, and the regions within `reach_m` of `focus`. It never waits.
    ///
    /// The traffic moves onto a new network as soon as one is ready. At the start of an endless world, new regions
    /// wait until `is_view_complete`.
    pub(super) fn update(
        &mut self,
        pool: &Pool,
        focus: DVec2,
        reach_m: f64,
        is_view_complete: impl FnOnce() -> bool,
    ) -> Option<GeometryUpdate> {
        let is_endless = matches!(self.roads, LiveRoads::Endless(_));
        let _scope = scope(if is_endless { "streaming/regions" } else { "streaming/edits" });
        self.set_focus(focus);
        let (next_network, geometry) = match &mut self.roads {
            LiveRoads::Endless(roads) => {
                let geometry = roads.regions.update(pool, focus, reach_m, is_view_complete);
                let poll = || roads.poll_next_network(pool, self.traffic.network(), &self.scene.traffic);
                ((!self.record.controls_world()).then(poll).flatten(), geometry)
            }
            LiveRoads::Bounded(roads) => match roads.poll(pool, self.traffic.network(), &self.scene.traffic) {
                Ok(Some(EditStep::Network(prepared))) => (Some(*prepared), None),
                Ok(Some(EditStep::Geometry(geometry))) => (None, Some(*geometry)),
                Ok(None) => (None, None),
                Err(error) => {
                    // A failure does not matter if a newer edit is waiting to replace the failed edit.
                    if !roads.is_editing() {
                        Arc::make_mut(&mut self.scene).edits = Arc::clone(&roads.builder.edits);
                        self.edit_error = Some(error);
                    }
                    (None, None)
                }
            },
        };
        if let Some(prepared) = next_network {
            // New regions are filled by their distance from the focus, which may have waited through a long pause.
            self.record.set_focus(&mut self.traffic, focus);
            pool.discard(self.swap_network(prepared));
        }
        self.update_ground(geometry.as_ref());
        if let Some(place) = self.drive_position() {
            self.ground.prefetch(pool, place);
        }
        geometry
    }

    /// Blocks until the traffic of an endless world is on the nine regions round `focus`, and until every region
    /// within `reach_m` of `focus` is built. Call it between ticks. A bounded scene ignores it.
    pub(crate) fn update_blocking(&mut self, focus: DVec2, reach_m: f64) -> Result<Option<GeometryUpdate>> {
        self.set_focus(focus);
        let LiveRoads::Endless(roads) = &mut self.roads else { return Ok(None) };
        let geometry = roads.regions.update_blocking(focus, reach_m)?;
        if !self.record.controls_world()
            && let Some(prepared) = roads.wait_for_next_network(self.traffic.network(), &self.scene.traffic)?
        {
            self.swap_network(prepared);
        }
        self.update_ground(geometry.as_ref());
        Ok(geometry)
    }

    /// The distance from `eye` to the nearest region whose roads are not built, or `None` in a bounded scene.
    pub(super) fn nearest_missing_region_m(&self, eye: DVec2) -> Option<f64> {
        let LiveRoads::Endless(roads) = &self.roads else { return None };
        Some(roads.regions.nearest_missing_m(eye))
    }
}
