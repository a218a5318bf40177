//! Times `sumo` on one thread, driving a fleet of constant size.

use anyhow::Result;

use super::demand::{self, ROUTES_FILE, SEED};
use super::network::{NETWORK_FILE, SumoNetwork};
use super::workspace::NO_VALIDATION;

/// The time step and the car-following model of a run.
#[derive(Clone, Copy)]
pub struct SumoModel {
    pub step_s: f64,
    pub car_following: &'static str,
}

impl SumoModel {
    /// The step and the model that Switchback uses.
    pub const LIKE_SWITCHBACK: Self = Self { step_s: 0.05, car_following: "IDM" };
    /// The step and the model that SUMO uses unless it is told otherwise.
    pub const SUMO_DEFAULTS: Self = Self { step_s: 1.0, car_following: "Krauss" };
}

/// The results of one timed run.
pub struct SumoRun {
    /// The simulated vehicle-seconds for each second of CPU time, without loading the network and inserting the fleet.
    pub vehicle_seconds_per_s: f64,
    pub mean_vehicles: f64,
    pub mean_speed_m_s: f64,
}

pub fn simulate(network: &SumoNetwork, vehicles: u32, duration_s: f64, model: SumoModel) -> Result<SumoRun> {
    let SumoModel { step_s, car_following } = model;
    demand::write_routes(network, vehicles, duration_s, car_following)?;
    let run_until = |end_s: f64| {
        network.workspace.run(&format!(
            "sumo {NO_VALIDATION} --net-file {NETWORK_FILE} --route-files {ROUTES_FILE} --end {end_s} --threads 1 \
             --step-length {step_s} --default.action-step-length {step_s} --seed {SEED} \
             --max-num-vehicles {vehicles} --max-depart-delay 5 --route-steps 10 \
             --collision.check-junctions false --collision.action warn --collision.mingap-factor 0 \
             --summary-output summary.xml --summary-output.period 1 --no-step-log --no-warnings"
        ))
    };
    // A run of a single step costs only the loading and the insertion, which are not counted against SUMO.
    let start_up_s = run_until(step_s)?.cpu_s;
    let stepping_s = run_until(duration_s)?.cpu_s - start_up_s;

    let (mut samples, mut vehicle_sum, mut speed_sum_m_s) = (0.0, 0.0, 0.0);
    network.workspace.read_xml("summary.xml", |name, attributes| {
        if name == "step" {
            let running: f64 = attributes["running"].parse()?;
            samples += 1.0;
            vehicle_sum += running;
            speed_sum_m_s += running * attributes["meanSpeed"].parse::<f64>()?;
        }
        Ok(())
    })?;
    let mean_vehicles = vehicle_sum / samples;
    Ok(SumoRun {
        vehicle_seconds_per_s: mean_vehicles * (duration_s - step_s) / stepping_s,
        mean_vehicles,
        mean_speed_m_s: speed_sum_m_s / vehicle_sum,
    })
}
