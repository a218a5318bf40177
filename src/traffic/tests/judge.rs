//! Judges a run from the poses alone, knowing nothing of lanes or claims.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec3, Vec2};

use crate::geom::SpatialHash;
use crate::traffic::{Blinker, Traffic, TripId, VehicleView};

pub const SAMPLE_S: f32 = 0.2;

struct Seen {
    view: VehicleView,
    /// Where and when it last made two metres of progress.
    mark: (DVec3, f64),
    turned_rad: f32,
}

#[derive(Default)]
pub struct Judge {
    seen: BTreeMap<TripId, Seen>,
    /// Where there have been faults, so that each place can be reported once.
    places: BTreeSet<(&'static str, [i32; 2])>,
    /// By kind: how many times, and where first.
    pub faults: BTreeMap<&'static str, (u32, String)>,

    pub greatest_lateral_m_s2: f32,
    pub moving_samples: u32,
    pub harsh_samples: u32,
    pub turns: u32,
    pub signalled_turns: u32,
    pub reversed: bool,
}

/// Whether two footprints share any ground, by separating axes, with nothing forgiven.
pub fn overlap(a: &VehicleView, b: &VehicleView) -> bool {
    let between = (b.pose.centre - a.pose.centre).truncate().as_vec2();
    let reach = |view: &VehicleView, axis: Vec2| {
        let body = view.kind.body();
        (body.length_m * axis.dot(view.pose.heading).abs() + body.width_m * axis.perp_dot(view.pose.heading).abs())
            / 2.0
    };
    let axes = [a.pose.heading, a.pose.heading.perp(), b.pose.heading, b.pose.heading.perp()];
    (a.pose.centre.z - b.pose.centre.z).abs() < 3.5
        && axes.iter().all(|&axis| between.dot(axis).abs() < reach(a, axis) + reach(b, axis))
}

impl Judge {
    fn blame(&mut self, kind: &'static str, traffic: &Traffic, views: &[&VehicleView]) {
        let describe = |view: &&VehicleView| {
            format!(
                "{:?} {} at {:.2} doing {:.2}: {}",
                view.kind,
                view.id.0,
                view.pose.centre,
                view.speed_m_s,
                state_of(traffic, view.id)
            )
        };
        let first =
            || (0, format!("t={:.1} {}", traffic.time_s(), views.iter().map(describe).collect::<Vec<_>>().join(" | ")));
        self.faults.entry(kind).or_insert_with(first).0 += 1;
        let cell = (views[0].pose.centre.truncate() / 60.0).floor().as_ivec2().to_array();
        if self.places.insert((kind, cell)) && std::env::var_os("SWITCHBACK_EVERY_FAULT").is_some() {
            println!("{kind}: {}", first().1);
        }
    }

    /// It may vanish.
    pub fn excuse(&mut self, trip: TripId) {
        self.seen.remove(&trip);
    }

    pub fn see(&mut self, traffic: &Traffic) {
        self.see_within(traffic, glam::DVec2::ZERO, f64::INFINITY);
    }

    /// Vehicles may vanish beyond a distance of the focus.
    pub fn see_within(&mut self, traffic: &Traffic, focus: glam::DVec2, sight_m: f64) {
        let (time_s, views) = (traffic.time_s(), traffic.vehicles().collect::<Vec<_>>());
        let centres: Vec<DVec3> = views.iter().map(|view| view.pose.centre.with_z(0.0)).collect();
        SpatialHash::new(centres, 11.0).close_pairs(
            |_, _| Some(11.0),
            |a, b| {
                if overlap(&views[a], &views[b]) {
                    self.blame("overlap", traffic, &[&views[a], &views[b]]);
                }
            },
        );
        let mut before = std::mem::take(&mut self.seen);
        for view in views {
            let mut seen = Seen { view, mark: (view.pose.centre, time_s), turned_rad: 0.0 };
            match before.remove(&view.id) {
                Some(last) => self.follow(&last, &mut seen, traffic),
                None if time_s > f64::from(SAMPLE_S) + 0.01 && view.opacity > 0.3 => {
                    self.blame("pops in", traffic, &[&view])
                }
                None => {}
            }
            self.seen.insert(view.id, seen);
        }
        for gone in before
            .values()
            .filter(|gone| gone.view.opacity > 0.6 && gone.view.pose.centre.truncate().distance(focus) < sight_m)
        {
            self.blame("pops out", traffic, &[&gone.view]);
        }
    }

    fn follow(&mut self, last: &Seen, seen: &mut Seen, traffic: &Traffic) {
        let time_s = traffic.time_s();
        let (a, b) = (last.view, seen.view);
        let step = (b.pose.centre - a.pose.centre).as_vec3();
        let (run_m, speed_m_s) = (step.truncate().length(), (a.speed_m_s + b.speed_m_s) / 2.0);
        let turn_rad = a.pose.heading.angle_to(b.pose.heading);
        let along_m = step.truncate().dot(a.pose.heading + b.pose.heading) / 2.0;
        let gain_m_s2 = (b.speed_m_s.abs() - a.speed_m_s.abs()) / SAMPLE_S;
        let lateral_m_s2 = (speed_m_s * turn_rad / SAMPLE_S).abs();
        // Time spent broken down is not time spent stuck.
        if last.mark.0.distance(b.pose.centre) < 2.0 && b.blinker != Blinker::Hazard {
            seen.mark = last.mark;
        }
        let checks = [
            (
                "jump",
                (along_m - speed_m_s * SAMPLE_S).abs() > 0.03 + 0.02 * run_m || step.z.abs() > 0.25 * run_m + 0.05,
            ),
            ("impossible acceleration", !(-8.1..=3.0).contains(&gain_m_s2)),
            ("spin", turn_rad.abs() > run_m / 3.3 + 0.02),
            ("skid", lateral_m_s2 > 5.0),
            ("slide", run_m > 0.1 && along_m.abs() < 0.85 * run_m),
            ("stuck", time_s - seen.mark.1 > 300.0),
        ];
        for (kind, _) in checks.into_iter().filter(|check| check.1) {
            self.blame(kind, traffic, &[&a, &b]);
        }
        self.greatest_lateral_m_s2 = self.greatest_lateral_m_s2.max(lateral_m_s2);
        self.moving_samples += u32::from(run_m > 0.1);
        self.harsh_samples += u32::from(gain_m_s2 < -4.5);
        self.reversed |= speed_m_s < -0.5;
        if a.blinker == b.blinker {
            seen.turned_rad = last.turned_rad + turn_rad;
        } else if last.turned_rad.abs() > 0.8 {
            self.turns += 1;
            self.signalled_turns +=
                u32::from(a.blinker == if last.turned_rad > 0.0 { Blinker::Left } else { Blinker::Right });
        }
    }

    /// Steps the traffic, watching it.
    pub fn watch(&mut self, traffic: &mut Traffic, duration_s: f32) {
        let ticks_per_sample = (f64::from(SAMPLE_S) / traffic.step_s()).round() as u32;
        for _ in 0..(duration_s / SAMPLE_S).round() as u32 {
            (0..ticks_per_sample).for_each(|_| traffic.step());
            self.see(traffic);
        }
    }

    pub fn verdict(&self, traffic: &Traffic) -> Result<(), String> {
        let harsh = self.harsh_samples * 500 > self.moving_samples;
        if self.faults.is_empty() && !harsh && self.moving_samples > 0 && traffic.stats().removed == 0 {
            return Ok(());
        }
        Err(format!(
            "{:#?}\n{} harsh of {}; {:?}",
            self.faults,
            self.harsh_samples,
            self.moving_samples,
            traffic.stats()
        ))
    }
}

/// What the simulation says of a trip and those that it waits for, for the message of a failing test.
pub fn state_of(traffic: &Traffic, trip: TripId) -> String {
    let describe = |id| {
        let (vehicle, trip) = (&traffic.vehicles[id], &traffic.trips[id]);
        let cause = traffic.waits_for(&traffic.network, id).map(|other| traffic.trips[other].id);
        let (place, ahead) = (&traffic.queues.places[vehicle.current], (vehicle.next, vehicle.refusal, vehicle.shift));
        let lane = &traffic.network.lanes[place.lane];
        format!(
            "{:?} {cause:?} {ahead:?} {:?} at {:.1} of {:.1} on {:?} via {:?}",
            vehicle.task, trip.hold_back, place.position_m, lane.stop_m, place.lane, place.via
        )
    };
    let first = traffic.live().find(|&id| traffic.trips[id].id == trip);
    let chain = std::iter::successors(first, |&id| traffic.waits_for(&traffic.network, id).ok());
    chain.take(5).map(describe).collect::<Vec<_>>().join(" -> ")
}
