//! How many people are out, and which doors they leave by.
//!
//! In an endless world only the doors round the focus are in use. As doors come into use, their people are placed part
//! of the way through their walks, further off than anyone is drawn.

use fastrand::Rng;
use glam::{DVec2, FloatExt};

use crate::roads::streetside::{DoorId, DoorKind, Walkways};
use crate::traffic::settings::{TimeOfDay, TrafficSettings};

/// People are drawn within this distance, where one is about five pixels tall at 1080p.
pub(crate) const PEOPLE_SIGHT_M: f64 = 380.0;
const DOORS_IN_USE_M: f64 = PEOPLE_SIGHT_M + 200.0;
const RETIRE_M: f64 = DOORS_IN_USE_M + 120.0;
/// The doors in use are chosen again once the focus has moved this far.
const RECENTRE_M: f64 = 50.0;
/// A large map gets no more people than this unless its scene asks for them, since they are all simulated.
const MAX_USUAL_IN_BOUNDED_SCENE: f32 = 2500.0;
/// The share of the busiest hour's people who are out at each hour, from midnight.
const SHARES_BY_HOUR: [f32; 24] = [
    0.12, 0.07, 0.04, 0.03, 0.04, 0.08, 0.2, 0.5, 0.8, 0.75, 0.75, 0.85, 1.0, 1.0, 0.9, 0.9, 0.95, 1.0, 0.95, 0.75,
    0.55, 0.42, 0.32, 0.2,
];

pub(super) struct Population {
    /// The place that the doors in use lie round, in an endless world that has been given a focus.
    centre: Option<DVec2>,
    /// The time now, if the number of people follows it.
    pub time_of_day: Option<TimeOfDay>,
    /// The doors in use, each with the running total of their people.
    doors: Vec<(f32, DoorId)>,
    /// The doors in use that lead into a building, each with the running total of their people.
    buildings: Vec<(f32, DoorId)>,
    /// The doors that are each owed one person in mid-walk. The nearest to the centre come last.
    pub to_fill: Vec<DoorId>,
}

impl Population {
    pub(super) fn new(settings: &TrafficSettings) -> Self {
        Self {
            centre: None,
            time_of_day: settings.usual_pedestrians,
            doors: Vec::new(),
            buildings: Vec::new(),
            to_fill: Vec::new(),
        }
    }

    pub(super) fn wanted(&self, settings: &TrafficSettings) -> u32 {
        let total = self.doors.last().map_or(0.0, |door| door.0);
        let usual = |TimeOfDay { hour, .. }| {
            let shares = [0, 1].map(|later| SHARES_BY_HOUR[(hour as usize + later) % SHARES_BY_HOUR.len()]);
            let busiest = if self.centre.is_some() { total } else { total.min(MAX_USUAL_IN_BOUNDED_SCENE) };
            (busiest * shares[0].lerp(shares[1], hour.fract() as f32)).round() as u32
        };
        settings.pedestrians.or(self.time_of_day.map(usual)).filter(|_| total > 0.0).unwrap_or(0)
    }

    pub(super) fn has_buildings(&self) -> bool {
        !self.buildings.is_empty()
    }

    /// People come out of buildings, and appear in the open only where there are none.
    pub(super) fn draw_door(&self, random: &mut Rng) -> Option<DoorId> {
        let doors = if self.has_buildings() { &self.buildings } else { &self.doors };
        let drawn = doors.last()?.0 * random.f32();
        doors.get(doors.partition_point(|door| door.0 < drawn)).map(|door| door.1)
    }

    pub(super) fn is_left_behind(&self, position: DVec2) -> bool {
        self.centre.is_some_and(|centre| centre.distance_squared(position) > RETIRE_M * RETIRE_M)
    }

    pub(super) fn must_recentre(&self, focus: DVec2) -> bool {
        self.centre.is_none_or(|centre| centre.distance_squared(focus) > RECENTRE_M * RECENTRE_M)
    }

    pub(super) fn centre(&self) -> Option<DVec2> {
        self.centre
    }

    /// Takes the doors round a centre into use, or all of them. Those for which `is_new` holds are to be filled.
    pub(super) fn use_doors(
        &mut self,
        (walkways, settings): (&Walkways, &TrafficSettings),
        centre: Option<DVec2>,
        is_new: impl Fn(DVec2) -> bool,
        random: &mut Rng,
    ) {
        let place = |door: DoorId| walkways.doors[door].threshold.position.truncate();
        self.centre = centre;
        self.doors.clear();
        self.buildings.clear();
        let mut total = 0.0;
        for door in
            walkways.doors.ids().filter(|&door| walkways.doors[door].people > 0.0 && is_in_use(centre, place(door)))
        {
            total += walkways.doors[door].people;
            self.doors.push((total, door));
            if walkways.doors[door].kind == DoorKind::Building {
                self.buildings
                    .push((self.buildings.last().map_or(0.0, |last| last.0) + walkways.doors[door].people, door));
            }
        }
        self.to_fill.retain(|&door| is_in_use(centre, place(door)));
        // Systematic sampling gives each door its share, and the whole its exact number.
        let (spacing, phase) = (total / self.wanted(settings) as f32, random.f32());
        let mut drawn = 0;
        for &(running_total, door) in &self.doors {
            let due = (running_total / spacing + phase) as usize;
            self.to_fill.extend(std::iter::repeat_n(door, if is_new(place(door)) { due - drawn } else { 0 }));
            drawn = due;
        }
        if let Some(centre) = centre {
            self.to_fill
                .sort_by(|&a, &b| place(b).distance_squared(centre).total_cmp(&place(a).distance_squared(centre)));
        }
    }
}

pub(super) fn is_in_use(centre: Option<DVec2>, door: DVec2) -> bool {
    centre.is_none_or(|centre| centre.distance_squared(door) < DOORS_IN_USE_M * DOORS_IN_USE_M)
}
