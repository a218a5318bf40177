//! Judges a run from the poses alone, knowing nothing of lanes or claims.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec3, Vec2};
use rustc_hash::FxHashMap;

use super::street_judge::{StreetJudge, is_same_vehicle};
use crate::geom::Id;
use crate::traffic::decide::following::{BindingConstraint, scan_constraints};
use crate::traffic::decide::junction::request_admission;
use crate::traffic::decide::wait_chain::waits_for;
use crate::traffic::state::vehicles::AdmissionRefusal;
use crate::traffic::{Blinker, Traffic, TripId, VehicleView};

pub const SAMPLE_S: f32 = 0.2;

/// What the judge remembers of a vehicle from the previous sample.
struct Sighting {
    view: VehicleView,
    time_s: f64,
    /// Where and when the vehicle last made two metres of progress.
    last_progress: (DVec3, f64),
    turned_rad: f32,
}

#[derive(Default)]
pub struct Judge {
    seen: FxHashMap<TripId, Sighting>,
    /// The kinds and the cells of the faults so far, so that each place is reported only once.
    places: BTreeSet<(&'static str, [i32; 2])>,
    /// For each kind of fault, how many times it occurred and a description of the first time.
    pub faults: BTreeMap<&'static str, (u32, String)>,

    pub street: StreetJudge,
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

/// Visits each pair of vehicles whose centres are near enough for their bodies to touch, and some more.
///
/// The vehicles are sorted into strips from west to east, and each is compared with its own strip and the next.
fn for_each_close_pair(views: &[VehicleView], mut visit: impl FnMut(&VehicleView, &VehicleView)) {
    const REACH_M: f64 = 11.0;
    const STRIP: i64 = 1 << 32;
    let key = |centre: DVec3| (centre.x / REACH_M).floor() as i64 * STRIP + centre.y.floor() as i64;
    let mut sorted: Vec<(i64, usize)> = views.iter().map(|view| key(view.pose.centre)).zip(0..).collect();
    sorted.sort_unstable_by_key(|entry| entry.0);
    let (reach, mut next_strip) = (REACH_M as i64 + 1, 0);
    for (rank, &(key, index)) in sorted.iter().enumerate() {
        next_strip += sorted[next_strip..].iter().take_while(|other| other.0 < key + STRIP - reach).count();
        let in_own = sorted[rank + 1..].iter().take_while(|other| other.0 <= key + reach);
        let in_next = sorted[next_strip..].iter().take_while(|other| other.0 <= key + STRIP + reach);
        in_own.chain(in_next).for_each(|other| visit(&views[index], &views[other.1]));
    }
}

#[test]
fn the_judge_compares_every_pair_that_could_touch() {
    let traffic = super::fixture("signals", &["traffic.vehicles=400"]);
    let views: Vec<VehicleView> = traffic.vehicles().collect();
    let is_close = |a: &VehicleView, b: &VehicleView| a.pose.centre.distance(b.pose.centre) < 11.0;
    let mut found = 0;
    for_each_close_pair(&views, |a, b| found += usize::from(is_close(a, b)));
    let expected: usize =
        (0..views.len()).map(|rank| views[..rank].iter().filter(|it| is_close(it, &views[rank])).count()).sum();
    assert!(found == expected && expected > 100, "{found} of {expected}");
}

impl Judge {
    fn record_fault(&mut self, kind: &'static str, traffic: &Traffic, views: &[&VehicleView]) {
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

    /// Allows a vehicle to vanish before the next sample.
    pub fn excuse(&mut self, trip: TripId) {
        self.seen.remove(&trip);
    }

    /// Does not count a vehicle's standstill so far against it.
    pub fn excuse_standing(&mut self, trip: TripId) {
        self.seen.entry(trip).and_modify(|sighting| sighting.last_progress.1 = sighting.time_s);
    }

    pub fn see(&mut self, traffic: &Traffic) {
        self.see_within(traffic, glam::DVec2::ZERO, f64::INFINITY);
    }

    /// Checks one sample of the traffic, in which vehicles may vanish beyond a distance from the focus.
    pub fn see_within(&mut self, traffic: &Traffic, focus: glam::DVec2, sight_m: f64) {
        let (time_s, views) = (traffic.time_s(), traffic.vehicles().collect::<Vec<_>>());
        for_each_close_pair(&views, |a, b| {
            if overlap(a, b) {
                self.record_fault("overlap", traffic, &[a, b]);
            }
        });
        let is_new_network = self.street.follow_network(traffic);
        let mut seen = std::mem::take(&mut self.seen);
        let is_under_way = !seen.is_empty();
        for &view in &views {
            // A new trip may go on in the vehicle of one that has ended.
            if view.opacity == 1.0 && view.speed_m_s == 0.0 && !seen.contains_key(&view.id) && is_under_way {
                let ended = seen
                    .values()
                    .map(|it| it.view)
                    .find(|it| is_same_vehicle(it, &view) && traffic.vehicle(it.id).is_none());
                if let Some(sighting) = ended.and_then(|it| seen.remove(&it.id)) {
                    seen.insert(view.id, sighting);
                    self.street.chained += 1;
                }
            }
            let sighting = seen.entry(view.id).or_insert_with(|| {
                let was_parked = self.street.take_parked(&view) || is_new_network && view.speed_m_s == 0.0;
                if time_s > f64::from(SAMPLE_S) + 0.01 && view.opacity > 0.3 && !was_parked {
                    self.record_fault("pops in", traffic, &[&view]);
                }
                self.street.fades_at_rest += u32::from(view.opacity < 1.0 && view.speed_m_s == 0.0);
                Sighting { view, time_s, last_progress: (view.pose.centre, time_s), turned_rad: 0.0 }
            });
            if sighting.time_s < time_s {
                self.check_motion(sighting, &view, traffic);
                (sighting.view, sighting.time_s) = (view, time_s);
            }
        }
        for (_, gone) in seen.extract_if(|_, sighting| sighting.time_s < time_s) {
            let is_parked = gone.view.opacity == 1.0 && self.street.find_parked(traffic, &gone.view);
            let is_in_sight = gone.view.pose.centre.truncate().distance(focus) < sight_m;
            self.street.fades_at_rest += u32::from(!is_parked && is_in_sight && gone.view.speed_m_s.abs() < 0.1);
            if gone.view.opacity > 0.6 && !is_parked && is_in_sight {
                self.record_fault("pops out", traffic, &[&gone.view]);
            }
        }
        self.seen = seen;
        for view in &views {
            let touched = self.street.parked_near(view.pose.centre).find(|parked| overlap(parked, view)).copied();
            if let Some(parked) = touched {
                self.record_fault("touches a parked vehicle", traffic, &[view, &parked]);
            }
        }
        for (kind, description) in self.street.see_people(traffic, &views, SAMPLE_S) {
            self.faults
                .entry(kind)
                .or_insert_with(|| (0, format!("t={time_s:.1} {description}\nlongest wait: {}", longest_wait(traffic))))
                .0 += 1;
        }
    }

    fn check_motion(&mut self, last: &mut Sighting, b: &VehicleView, traffic: &Traffic) {
        let (time_s, a) = (traffic.time_s(), &last.view);
        let step = (b.pose.centre - a.pose.centre).as_vec3();
        let (run_m, speed_m_s) = (step.truncate().length(), (a.speed_m_s + b.speed_m_s) / 2.0);
        let turn_rad = a.pose.heading.angle_to(b.pose.heading);
        let along_m = step.truncate().dot(a.pose.heading + b.pose.heading) / 2.0;
        let gain_m_s2 = (b.speed_m_s.abs() - a.speed_m_s.abs()) / SAMPLE_S;
        let lateral_m_s2 = (speed_m_s * turn_rad / SAMPLE_S).abs();
        // Time spent broken down is not time spent stuck.
        if last.last_progress.0.distance(b.pose.centre) >= 2.0 || b.blinker == Blinker::Hazard {
            last.last_progress = (b.pose.centre, time_s);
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
            ("stuck", time_s - last.last_progress.1 > 300.0),
        ];
        for (kind, _) in checks.into_iter().filter(|check| check.1) {
            self.record_fault(kind, traffic, &[a, b]);
        }
        self.greatest_lateral_m_s2 = self.greatest_lateral_m_s2.max(lateral_m_s2);
        self.moving_samples += u32::from(run_m > 0.1);
        self.harsh_samples += u32::from(gain_m_s2 < -4.5);
        self.reversed |= speed_m_s < -0.5;
        let turned_rad = std::mem::take(&mut last.turned_rad);
        if a.blinker == b.blinker {
            last.turned_rad = turned_rad + turn_rad;
        } else if turned_rad.abs() > 0.8 {
            self.turns += 1;
            self.signalled_turns +=
                u32::from(a.blinker == if turned_rad > 0.0 { Blinker::Left } else { Blinker::Right });
        }
    }

    /// Steps the traffic for a duration, and checks a sample every [`SAMPLE_S`].
    pub fn watch(&mut self, traffic: &mut Traffic, duration_s: f32) {
        let ticks_per_sample = (f64::from(SAMPLE_S) / traffic.step_s()).round() as u32;
        for _ in 0..(duration_s / SAMPLE_S).round() as u32 {
            (0..ticks_per_sample).for_each(|_| traffic.step());
            self.see(traffic);
        }
    }

    pub fn verdict(&self, traffic: &Traffic) -> Result<(), String> {
        let harsh = self.harsh_samples * 500 > self.moving_samples;
        if self.faults.is_empty() && !harsh && self.moving_samples > 0 && traffic.stats().demand.removed == 0 {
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

/// What the simulation says of a trip and of the heads of the queues that it waits for, for a failing test's message.
pub fn state_of(traffic: &Traffic, trip: TripId) -> String {
    let (network, state) = (&*traffic.network, &traffic.state);
    let describe_room = |refusal| {
        let Some(AdmissionRefusal::NoRoom(id)) = refusal else { return String::new() };
        let (lane, holder) = (&network.lanes[id], state.promises.holder(network, id, state.clock.now()));
        let holder = holder.map(|it| (state.vehicles.trip(it).id().0, state.vehicles[it].refusal));
        let (booked_m, promised_m) =
            (state.occupancy.queue(id).booked_m, state.promises.promised_m(network, id, None, state.clock.now()));
        format!(
            "; {booked_m:.1} of {:.1} m booked, {:?}, {promised_m:.1} promised to {holder:?}",
            lane.capacity_m(),
            lane.ring
        )
    };
    let describe = |id| {
        let (vehicle, own) = (&state.vehicles[id], state.occupancy.current(id));
        let (lane, cause) =
            (&network.lanes[own.lane], waits_for(network, state, id).map(|other| state.vehicles.trip(other).id().0));
        format!(
            "{} {} {:?} at {:.0} for {:.0} s, waits for {cause:?}, {:?} {:?} {:?} {:?}, at {:.1} in {:.1}..{:.1} of {:?} ({}/{}, {:?}) via {:?} next {:?} asks {:?}{}",
            state.vehicles.type_of(id).name, state.vehicles.trip(id).id().0, vehicle.activity, state.motion.axle(id), state.standing_s(id),
            vehicle.refusal, vehicle.lane_change_intent.map(|intent| intent.side), vehicle.shift, state.vehicles.trip(id).hold_back,
            own.position_m, lane.clear_line_m, lane.stop_line_m, own.lane, lane.index, lane.lanes_in_edge, lane.ring, state.occupancy.occupants_of(id).filter_map(|(_, it)| it.via).map(|via| (via.index(), network.connectors[via].junction.index())).collect::<Vec<_>>(), state.routes.lane_plan(id).next_connector,
            request_admission(network, state, id).connectors.iter().map(|&via| network.connectors[via].to.index()).collect::<Vec<_>>(), if vehicle.may_overbook { " and may overbook" } else { "" }
        ).replace(" None", " -").replace("LateralShift ", "") + &describe_room(vehicle.refusal)
    };
    let mut seen = BTreeSet::new();
    let chain = std::iter::successors(state.vehicles.find(trip), |&id| {
        match scan_constraints(network, state, id).binding_constraint().1 {
            BindingConstraint::Leader(leader) if state.motion.is_standing(id) => Some(state.occupancy[leader].vehicle),
            _ => waits_for(network, state, id).ok(),
        }
    });
    let only_queues = |id| {
        state.occupancy.is_between_junctions(id)
            && state.vehicles[id].refusal.is_none()
            && !state.vehicles[id].has_task_besides_driving()
            && waits_for(network, state, id).is_ok()
    };
    let heads: Vec<_> = chain
        .take_while(|&id| seen.insert(id))
        .enumerate()
        .filter(|&(rank, id)| rank == 0 || !only_queues(id))
        .collect();
    let shown = heads.iter().enumerate().filter(|&(rank, _)| rank < 2 || rank + 12 >= heads.len());
    shown.map(|(_, &(_, id))| describe(id)).collect::<Vec<_>>().join("\n  -> ")
}

/// The [state](state_of) of the vehicle that has stood longest.
pub fn longest_wait(traffic: &Traffic) -> String {
    let state = &traffic.state;
    let longest = state.vehicles.on_road().max_by_key(|&id| state.motion.standing_ticks(id));
    longest.map(|id| state_of(traffic, state.vehicles.trip(id).id())).unwrap_or_default()
}
