//! `switchback simulate`: the traffic alone, with no window and no GPU.

use std::fmt;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, ensure};
use clap::Args;
use indicatif::ProgressBar;
use rayon::prelude::*;
use serde::Serialize;

use super::options::{SceneOptions, number_between};
use super::recording::{LONGEST_RUN_S, Recording, RecordingOptions};
use super::run_length::RunLength;
use super::seeds::{SeedsReport, TripTimes};
use super::{interrupts, output};
use crate::formats::Scene;
use crate::timing::{DurationHistogram, Percentiles, milliseconds};
use crate::traffic::{ContactCounts, DemandCounts, PedestrianCounts, Traffic, TripId};
use crate::world::Simulation;
use crate::world::build::StaticWorld;

/// Moving the progress bar takes a noticeable share of a small tick.
const TICKS_PER_PROGRESS: u64 = 8;

#[derive(Args)]
pub(super) struct Simulate {
    #[command(flatten)]
    scene: SceneOptions,
    /// Simulated seconds, from 0.01 to 2592000. A SUMO scenario runs to its own end without it
    #[arg(long, value_name = "S", value_parser = number_between(0.01, LONGEST_RUN_S), allow_negative_numbers = true)]
    duration: Option<f64>,
    /// Repeat the run with this many seeds for the traffic, from 2 to 1000, and report means with 95% intervals
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(2..=1000), conflicts_with_all = ["follow", "trajectories", "people", "trips", "roads", "turns", "detectors", "tripinfo"])]
    seeds: Option<u16>,
    /// Keep an endless world centred on one car, which drives from town to town
    #[arg(long)]
    follow: bool,
    /// Drive a car by the controls in this CSV file, with the columns time, throttle, brake and steer
    #[arg(long, value_name = "FILE", conflicts_with = "follow")]
    drive: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    results: RecordingOptions,
}

#[derive(Serialize)]
struct Report {
    duration_s: f64,
    mean_vehicles: f64,
    demand: DemandCounts,
    pedestrians: PedestrianCounts,
    /// The mean time from a trip being asked for until its vehicle entered the road.
    mean_entry_delay_s: f64,
    /// The mean time from a trip being asked for until it arrived, for the trips after the warm-up.
    mean_trip_s: Option<f64>,
    longest_standstill_s: f64,
    /// The trips that arrived at their destinations.
    trips_finished: u64,
    /// The mean speed in metres a second.
    mean_speed: f64,
    lane_changes: u64,
    turns_missed: u64,
    recoveries: u64,
    destinations_changed: u64,
    breakdowns: u64,
    removed: u64,
    /// The vehicles that an endless world left behind, out of sight.
    retired: u64,
    vehicle_updates: u64,
    /// The rate over every tick and over placing and routing the first vehicles. Writing results is not timed.
    updates_per_second: f64,
    /// The simulated vehicle-seconds for each second of the whole command, loading and writing included.
    vehicle_seconds_per_second: f64,
    tick_ms: Option<Percentiles>,
    state_hash: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    followed: Option<Journey>,
    #[serde(skip_serializing_if = "Option::is_none")]
    driver: Option<DriverReport>,
}

/// What the user's car has done.
#[derive(Serialize)]
struct DriverReport {
    /// The car's id, as in the trajectories.
    id: u64,
    km: f64,
    #[serde(flatten)]
    contacts: ContactCounts,
}

/// What has been measured during one run.
struct RunRecord {
    tick_times: DurationHistogram,
    trip_times: TripTimes,
    followed: Option<Journey>,
    is_complete: bool,
}

/// The journey of the vehicle that `--follow` follows.
#[derive(Default, Serialize)]
struct Journey {
    /// The trip's id, as in the trajectories.
    id: u64,
    km: f64,
    /// The position that the vehicle has reached.
    place: [f64; 2],
    /// The number of times that the traffic moved onto another network.
    swaps: u32,
    /// The resident memory after each of those moves.
    memory_mb: Vec<f64>,
}

impl Journey {
    /// Adds the latest tick to the journey, and moves the world's focus to the vehicle.
    fn follow(&mut self, simulation: &mut Simulation) -> anyhow::Result<()> {
        let (TripId(id), place) = simulation.follow().context("--follow: there is no car to follow")?;
        if id == self.id && simulation.traffic().time_s() > 0.0 {
            self.km += place.distance(self.place.into()) / 1000.0;
        }
        (self.id, self.place) = (id, place.into());
        simulation.update_blocking(place, 0.0)?;
        if std::mem::replace(&mut self.swaps, simulation.network_swaps()) != self.swaps {
            self.memory_mb.extend(memory_stats::memory_stats().map(|usage| (usage.physical_mem as f64 / 1e6).round()));
        }
        Ok(())
    }
}

impl Simulate {
    pub(super) fn run(self) -> anyhow::Result<()> {
        let started = Instant::now();
        let to_standard_output = self.results.takes_standard_output();
        if to_standard_output && self.json {
            let message = "--json and `--trajectories -` both need standard output: name a file for the trajectories\n";
            clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, message).exit();
        }
        let has_driver = |scene: &Scene| self.drive.is_some() || scene.traffic.driver_at.is_some();
        let mut scene = self.scene.load_without_drawing()?;
        let drive = self.drive.as_deref().map(|path| scene.read_drive(path)).transpose()?.unwrap_or_default();
        ensure!(
            !(self.follow && has_driver(&scene)),
            "--follow cannot be used with a [driver], whom the world follows"
        );
        let origin = scene.opening_place(&drive).unwrap_or_default();
        ensure!(
            scene.is_endless() || !self.follow,
            "--follow needs an endless world: a scene with no roads, map or town"
        );
        let Some(length) = RunLength::of(self.duration, &scene.traffic) else {
            let message = "--duration <S> is required, unless all the trips are a SUMO scenario's own\n";
            clap::Error::raw(clap::error::ErrorKind::MissingRequiredArgument, message).exit();
        };
        ensure!(self.results.warm_up < length.most_s(), "--warm-up must be shorter than the run");
        let (roads, scene) = (StaticWorld::for_drive(&scene, &drive, origin, 1)?.without_record(), Arc::new(scene));
        let is_interrupted = interrupts::stop_gracefully();
        let run = |number: u16, roads: StaticWorld, progress: &ProgressBar| {
            let start = Instant::now();
            let seed = scene.seed().wrapping_add(number.into());
            let mut simulation = Simulation::with_traffic_seed(Arc::clone(&scene), roads, seed)?;
            simulation.replay(&drive);
            simulation.set_focus(origin);
            let fill_ms = milliseconds(start.elapsed());
            if has_driver(&scene) {
                simulation.build_geometry(origin)?;
            }
            let mut recording = self.results.start(&scene, simulation.traffic())?;
            let record = self.run_ticks(&mut simulation, &mut recording, length, progress, &is_interrupted)?;
            let traffic = simulation.traffic();
            recording.finish(traffic)?;
            ensure!(
                record.is_complete,
                "interrupted after {:.1} of {length}; any files asked for are whole, and hold that much",
                traffic.time_s()
            );
            ensure!(
                self.results.warm_up < traffic.time_s(),
                "--warm-up must be shorter than the run, whose last trip ended after {:.0} s",
                traffic.time_s()
            );
            Ok(Report {
                driver: has_driver(&scene).then(|| DriverReport::new(traffic)),
                ..Report::new(traffic, fill_ms, record, started)
            })
        };
        let ticks = length.expected_ticks(scene.traffic.step_s);
        let progress = output::progress_bar("Simulating", ticks * u64::from(self.seeds.unwrap_or(1)));
        if let Some(seeds) = self.seeds {
            let report = |number| Ok(serde_json::to_value(run(number, roads.clone(), &progress)?)?);
            let first = report(0)?;
            // The other runs would only repeat the first one's warnings.
            log::set_max_level(log::LevelFilter::Error);
            let others: Vec<_> = (1..seeds).into_par_iter().map(report).collect::<anyhow::Result<_>>()?;
            let runs = [first].into_iter().chain(others).collect();
            drop(progress);
            return output::print_report(&output::WithOrigin::new(SeedsReport::new(runs), &scene), self.json);
        }
        let report = run(0, roads, &progress)?;
        drop(progress);
        if report.mean_vehicles < 0.95 * f64::from(scene.traffic.vehicles) {
            log::warn!(
                "the roads held {:.0} of the {} vehicles asked for",
                report.mean_vehicles,
                scene.traffic.vehicles
            );
        }
        if let Some(asked) = scene.traffic.pedestrians.filter(|&asked| report.pedestrians.walking < asked / 2) {
            log::warn!("the pavements held {} of the {asked} pedestrians asked for", report.pedestrians.walking);
        }
        if to_standard_output {
            Ok(write!(io::stderr(), "{}", output::WithOrigin::new(report, &scene))?)
        } else {
            output::print_report(&output::WithOrigin::new(report, &scene), self.json)
        }
    }

    /// A signal ends the run early.
    fn run_ticks(
        &self,
        simulation: &mut Simulation,
        recording: &mut Recording,
        length: RunLength,
        progress: &ProgressBar,
        is_interrupted: impl Fn() -> bool,
    ) -> anyhow::Result<RunRecord> {
        let (mut tick_times, mut trip_times) = (DurationHistogram::new(), TripTimes::after(self.results.warm_up));
        let (mut followed, mut is_complete) = (self.follow.then(Journey::default), false);
        // Reading the clock takes a fiftieth of a small town's tick, so one tick's end serves as the next one's start
        // unless there is work between them.
        let has_driver = self.drive.is_some() || simulation.drive_position().is_some();
        let works_between_ticks = recording.writes_anything() || self.follow || has_driver;
        let mut lap = Instant::now();
        for tick in (0..).take_while(|&tick| tick < 2 || !is_interrupted()) {
            if tick > 0 {
                let start = if works_between_ticks { Instant::now() } else { lap };
                // With several seeds, the runs themselves share the threads.
                if self.seeds.is_some() {
                    simulation.step()
                } else {
                    simulation.step_on_all_threads()
                }
                lap = Instant::now();
                tick_times.add(lap - start);
            }
            recording.record_tick(tick, simulation.traffic())?;
            trip_times.record_tick(simulation.traffic());
            if let Some(journey) = &mut followed {
                journey.follow(simulation)?;
            }
            simulation.stream_round_user_car()?;
            if tick % TICKS_PER_PROGRESS == 0 {
                progress.inc(TICKS_PER_PROGRESS);
            }
            is_complete = length.is_over(tick, simulation.traffic());
            if is_complete {
                break;
            }
        }
        Ok(RunRecord { tick_times, trip_times, followed, is_complete })
    }
}

impl DriverReport {
    fn new(traffic: &Traffic) -> Self {
        let totals = traffic.drive_totals();
        Self { id: TripId::USER.0, km: totals.distance_m / 1000.0, contacts: totals.contacts }
    }
}

impl Report {
    fn new(traffic: &Traffic, fill_ms: f64, record: RunRecord, started: Instant) -> Self {
        let RunRecord { tick_times, trip_times, followed, .. } = record;
        let stats = traffic.stats();
        let updates = stats.vehicle_updates as f64;
        let spent_ms = fill_ms + milliseconds(tick_times.total);
        Self {
            duration_s: traffic.time_s(),
            mean_vehicles: updates / tick_times.count() as f64,
            demand: stats.demand,
            pedestrians: traffic.pedestrian_counts(),
            mean_entry_delay_s: stats.mean_entry_delay_s,
            longest_standstill_s: stats.longest_standstill_s,
            trips_finished: stats.demand.arrived,
            mean_speed: stats.distance_m / (updates.max(1.0) * traffic.step_s()),
            lane_changes: stats.lane_changes,
            turns_missed: stats.turns_missed,
            recoveries: stats.recoveries,
            destinations_changed: stats.destinations_changed,
            breakdowns: stats.breakdowns,
            removed: stats.demand.removed,
            retired: stats.demand.retired,
            followed,
            driver: None,
            mean_trip_s: trip_times.mean_s(),
            vehicle_seconds_per_second: updates * traffic.step_s() / started.elapsed().as_secs_f64(),
            vehicle_updates: stats.vehicle_updates,
            updates_per_second: updates / spent_ms * 1000.0,
            tick_ms: tick_times.percentiles_ms(),
            state_hash: format!("{:016x}", traffic.state_hash()),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "simulated     {:.0} s with {:.1} vehicles on average", self.duration_s, self.mean_vehicles)?;
        let DemandCounts { asked, waiting, driving, arrived, diverted, removed, retired } = self.demand;
        writeln!(
            out,
            "trips         {asked} asked for: {arrived} finished, {driving} driving, {waiting} waiting to enter"
        )?;
        writeln!(out, "not finished  {diverted} diverted, {removed} removed, {retired} retired")?;
        writeln!(
            out,
            "delays        {:.1} s to enter on average, and a standstill of {:.0} s at most",
            self.mean_entry_delay_s, self.longest_standstill_s
        )?;
        if let Some(mean_s) = self.mean_trip_s {
            writeln!(out, "trip time     {mean_s:.1} s on average, from being asked for until arriving")?;
        }
        writeln!(out, "mean speed    {:.1} m/s ({:.0} km/h)", self.mean_speed, self.mean_speed * 3.6)?;
        writeln!(out, "lane changes  {}, and {} turns missed", self.lane_changes, self.turns_missed)?;
        writeln!(out, "recoveries    {}, with {} breakdowns", self.recoveries, self.breakdowns)?;
        if let PedestrianCounts { walking: walking @ 1.., arrived, boarded, longest_wait_s } = self.pedestrians {
            writeln!(
                out,
                "pedestrians   {walking} walking, {arrived} arrived, {boarded} got on a bus, and a wait of {longest_wait_s:.0} s at most"
            )?;
        }
        writeln!(out, "updates       {:.2} million a second", self.updates_per_second / 1e6)?;
        if let Some(tick) = self.tick_ms {
            writeln!(out, "tick          {:.3} ms median, {:.3} p99, {:.3} max", tick.p50, tick.p99, tick.max)?;
        }
        if let Some(Journey { id, km, place: [x, y], swaps, .. }) = &self.followed {
            writeln!(
                out,
                "followed      vehicle {id} for {km:.1} km to {x:.0},{y:.0}, over {swaps} changes of network"
            )?;
        }
        if let Some(DriverReport {
            km,
            contacts: ContactCounts { contacts, vehicle_contacts, person_contacts, .. },
            ..
        }) = self.driver
        {
            writeln!(
                out,
                "driver        {km:.2} km, with {contacts} contacts: {vehicle_contacts} with vehicles and {person_contacts} with people"
            )?;
        }
        writeln!(out, "state hash    {}", self.state_hash)
    }
}
