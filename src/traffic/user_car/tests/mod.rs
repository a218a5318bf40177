//! The user's car in whole scenes, driven by the same commands that the window gives.

mod car;
mod drivers;
mod reactions;
mod replay;
mod surveys;

use std::path::Path;
use std::sync::Arc;

use super::chassis::Chassis;
use super::controls::{DriveCommand, DriveControls};
use crate::formats::Scene;
use crate::traffic::tests::judge::Judge;
use crate::traffic::{ContactCounts, Traffic, VehicleView};
use crate::world::Simulation;
use crate::world::build::StaticWorld;
use crate::world::geometry::WorldGeometry;

const THROTTLE: DriveControls = pedals(1.0, 0.0, 0.0);
const BRAKE: DriveControls = pedals(0.0, 1.0, 0.0);

const fn pedals(throttle: f32, brake: f32, steer: f32) -> DriveControls {
    let (blinker, head_lamps) = (crate::traffic::Blinker::None, crate::traffic::HeadLamps::Auto);
    DriveControls { throttle, brake, steer, reverse: false, handbrake: false, blinker, head_lamps }
}

struct Drive {
    simulation: Simulation,
    geometry: Arc<WorldGeometry>,
    judge: Judge,
}

impl Drive {
    fn of(scene: Scene) -> Self {
        Self::replaying(scene, &[])
    }

    fn replaying(scene: Scene, drive: &[crate::formats::TimedDriveEvent]) -> Self {
        let origin = scene.opening_place(drive).unwrap_or_default();
        let world = StaticWorld::for_drive(&scene, drive, origin, 1).unwrap();
        let mut simulation = Simulation::new(Arc::new(scene), world).unwrap();
        simulation.replay(drive);
        simulation.set_focus(origin);
        Self { geometry: simulation.build_geometry(origin).unwrap(), simulation, judge: Judge::default() }
    }

    fn written(text: &str) -> Self {
        Self::of(Scene::from_text(Path::new("drive.toml"), &format!("terrain.height = 0\n{text}")).unwrap())
    }

    fn traffic(&self) -> &Traffic {
        self.simulation.traffic()
    }

    fn chassis(&self) -> &Chassis {
        &self.traffic().user_car.car.as_ref().unwrap().chassis
    }

    fn car(&self) -> VehicleView {
        self.traffic().user_car().unwrap().view
    }

    fn contacts(&self) -> ContactCounts {
        self.traffic().drive_totals().contacts
    }

    fn command(&mut self, command: DriveCommand) {
        if let DriveCommand::Take(trip) = command {
            self.judge.excuse(trip);
        }
        self.simulation.drive(command).unwrap();
    }

    /// Runs one tick, and shows the judge the AI vehicles five times a second.
    fn step(&mut self, controls: DriveControls) {
        self.command(DriveCommand::Controls(controls));
        self.simulation.step();
        let traffic = self.simulation.traffic();
        if traffic.state.clock.now().is_multiple_of(traffic.state.clock.ticks(0.2)) {
            self.judge.see(traffic);
        }
    }

    /// Drives until `controls` gives none, which it must within `limit_s`, and returns the time taken.
    fn until(&mut self, limit_s: f64, mut controls: impl FnMut(&Self) -> Option<DriveControls>) -> f64 {
        let start_s = self.traffic().time_s();
        while let Some(controls) = controls(self) {
            assert!(self.traffic().time_s() - start_s < limit_s, "{:.2?}", self.traffic().user_car());
            self.step(controls);
        }
        self.traffic().time_s() - start_s
    }

    fn hold(&mut self, duration_s: f64, controls: DriveControls) {
        (0..(duration_s / self.traffic().step_s()).round() as u32).for_each(|_| self.step(controls));
    }

    /// The faults of the AI vehicles and the people that no conduct of the user's excuses.
    fn faults(&self) -> Vec<String> {
        let is_excused = |kind: &str| ["stuck", "person stuck", "pops in"].contains(&kind);
        let faults = self.judge.faults.iter().filter(|(kind, _)| !is_excused(kind));
        let removed = (self.traffic().stats().demand.removed > 0).then(|| "a vehicle was removed".to_owned());
        faults.map(|(kind, (count, first))| format!("{count} {kind}: {first}")).chain(removed).collect()
    }
}
