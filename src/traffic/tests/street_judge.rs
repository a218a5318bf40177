//! Judges the people on foot and the parked vehicles from their poses alone.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec2};
use rustc_hash::FxHashMap;

use crate::geom::{Aabb, GridIndex};
use crate::roads::Network;
use crate::traffic::{PersonView, Traffic, VehicleView};

const BODY_RADIUS_M: f32 = 0.2;
const LONGEST_STANDSTILL_S: f64 = 240.0;

#[derive(Default)]
pub struct StreetJudge {
    /// The parked vehicles, as the judge has seen them come and go since the network last changed.
    parked: Option<(Arc<Network>, GridIndex<Vec<VehicleView>>)>,
    /// Each person's last view, and where and when it last made two metres of progress.
    people: FxHashMap<u64, (PersonView, DVec3, f64)>,
    pub person_samples: u64,
    /// The samples in which someone else's centre was within 0.3 m.
    pub touching_samples: u64,
    pub walking_speeds: (f64, u64),
    pub departures: u32,
    pub arrivals: u32,
    /// The trips that took over the vehicle of the trip before, and the vehicles that faded in or out at rest.
    pub chained: u32,
    pub fades_at_rest: u32,
}

fn touches(vehicle: &VehicleView, person: &PersonView) -> bool {
    let (offset, body) = ((person.position - vehicle.pose.centre).as_vec3(), vehicle.kind.body());
    let local =
        Vec2::new(offset.truncate().dot(vehicle.pose.heading), offset.truncate().perp_dot(vehicle.pose.heading));
    let outside = (local.abs() - Vec2::new(body.length_m, body.width_m) / 2.0).max(Vec2::ZERO);
    offset.z.abs() < 2.5 && outside.length() < BODY_RADIUS_M
}

pub fn is_same_vehicle(a: &VehicleView, b: &VehicleView) -> bool {
    (a.kind, a.appearance) == (b.kind, b.appearance)
        && a.pose.centre.distance(b.pose.centre) < 0.15
        && a.pose.heading.distance(b.pose.heading) < 0.02
}

impl StreetJudge {
    /// Returns whether the network has changed, in which case the parked vehicles are taken as they now are.
    pub fn follow_network(&mut self, traffic: &Traffic) -> bool {
        let is_new = self.parked.as_ref().is_none_or(|(network, _)| !Arc::ptr_eq(network, traffic.network()));
        if is_new {
            let mut grid = GridIndex::new(12.0);
            traffic.parked(DVec2::ZERO, f64::INFINITY).for_each(|view| grid.insert(view.pose.centre.truncate(), view));
            self.parked = Some((Arc::clone(traffic.network()), grid));
        }
        is_new
    }

    pub fn parked_near(&self, place: DVec3) -> impl Iterator<Item = &VehicleView> {
        self.parked.iter().flat_map(move |(_, grid)| grid.items_near_box(Aabb::around(place.truncate(), 8.0)))
    }

    /// Whether a vehicle that has just appeared was parked there.
    pub fn take_parked(&mut self, view: &VehicleView) -> bool {
        let Some(parked) = self.parked_near(view.pose.centre).find(|it| is_same_vehicle(it, view)).copied() else {
            return false;
        };
        self.parked.iter_mut().for_each(|(_, grid)| {
            grid.value_at_mut(parked.pose.centre.truncate()).retain(|it| !is_same_vehicle(it, &parked));
        });
        self.departures += 1;
        true
    }

    /// Whether a vehicle that has just vanished is now parked there.
    pub fn find_parked(&mut self, traffic: &Traffic, last: &VehicleView) -> bool {
        let found = traffic.parked(last.pose.centre.truncate(), 10.0).find(|it| is_same_vehicle(it, last));
        if let Some((parked, (_, grid))) = found.zip(self.parked.as_mut()) {
            grid.value_at_mut(parked.pose.centre.truncate()).retain(|it| !is_same_vehicle(it, &parked));
            grid.insert(parked.pose.centre.truncate(), parked);
            self.arrivals += 1;
        }
        found.is_some()
    }

    /// Checks one sample of the people, and returns the kind and the description of each fault.
    pub fn see_people(
        &mut self,
        traffic: &Traffic,
        vehicles: &[VehicleView],
        sample_s: f32,
    ) -> Vec<(&'static str, String)> {
        let (people, time_s): (Vec<PersonView>, _) = (traffic.people(|_| true).collect(), traffic.time_s());
        let (mut grid, mut faults) = (GridIndex::<Vec<&PersonView>>::new(12.0), Vec::new());
        people.iter().for_each(|person| grid.insert(person.position.truncate(), person));
        for vehicle in vehicles.iter().filter(|_| !people.is_empty()) {
            for person in
                grid.items_near_box(Aabb::around(vehicle.pose.centre.truncate(), 6.0)).filter(|it| touches(vehicle, it))
            {
                faults.push((
                    "person hit",
                    format!("{:.2} by {}", person.position, super::judge::state_of(traffic, vehicle.id)),
                ));
            }
        }
        let before = std::mem::take(&mut self.people);
        for person in &people {
            let (last, mut place, mut since_s) =
                before.get(&person.id).copied().unwrap_or((*person, person.position, time_s));
            if place.distance(person.position) > 2.0 {
                (place, since_s) = (person.position, time_s);
            }
            self.people.insert(person.id, (*person, place, since_s));
            let step = (person.position - last.position).as_vec3();
            let checks = [
                ("person jumps", step.truncate().length() > 1.8 * sample_s || step.z.abs() > 0.3),
                ("person stuck", time_s - since_s > LONGEST_STANDSTILL_S),
            ];
            faults.extend(
                checks.iter().filter(|check| check.1).map(|check| (check.0, format!("{last:.2?} to {person:.2?}"))),
            );
            let parked = self.parked_near(person.position).find(|it| touches(it, person));
            faults.extend(parked.map(|it| ("person in a parked vehicle", format!("{person:.2?} in {it:.2?}"))));
            let mut near = grid.items_near_box(Aabb::around(person.position.truncate(), 0.3));
            self.touching_samples +=
                u64::from(near.any(|it| it.id != person.id && it.position.distance(person.position) < 0.3));
            self.person_samples += 1;
            if person.velocity.length() > 0.3 {
                self.walking_speeds =
                    (self.walking_speeds.0 + f64::from(person.velocity.length()), self.walking_speeds.1 + 1);
            }
        }
        faults
    }
}
