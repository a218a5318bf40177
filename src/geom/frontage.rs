//! What the scenery has beside the streets that people and vehicles use, as it describes that to the pavements.

use glam::{DVec2, DVec3};

#[derive(Clone, Debug, Default)]
pub(crate) struct Frontage {
    pub doorways: Vec<Doorway>,
    pub footpaths: Vec<Footpath>,
    pub driveways: Vec<Driveway>,
    pub car_park_rows: Vec<CarParkRow>,
}

impl Frontage {
    pub(crate) fn append(&mut self, mut other: Self) {
        self.doorways.append(&mut other.doorways);
        self.footpaths.append(&mut other.footpaths);
        self.driveways.append(&mut other.driveways);
        self.car_park_rows.append(&mut other.car_park_rows);
    }
}

/// A path that is clear of roads and buildings. Two paths meet where they end at exactly the same place.
#[derive(Clone, Debug)]
pub(crate) struct Footpath {
    pub points: Vec<DVec3>,
    pub width_m: f64,
    /// The number of people who come to linger on each metre of the path, at the busiest hour.
    pub people_per_m: f32,
}

/// A space for one car behind the pavement and square to the street, in front of a house or in a car park.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Driveway {
    /// The point on the ground under the middle of the car.
    pub centre: DVec3,
    /// The unit vector away from the street, and the ground's rise over run that way.
    pub inward: DVec2,
    pub grade: f32,
}

/// Spaces that lie side by side in a mapped car park.
#[derive(Clone, Debug)]
pub(crate) struct CarParkRow {
    pub spaces: Vec<Driveway>,
    pub space_width_m: f64,
    /// Whether cars drive in straight from the street, and not from an aisle.
    pub opens_onto_street: bool,
}

impl Doorway {
    /// A mapped wall may stand this far out into the street, where it is drawn cut back to the pavement.
    pub(crate) const MAX_CUT_BACK_M: f64 = 3.0;
}

/// A way into a building.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Doorway {
    /// The middle of the doorway, on the line of the wall.
    pub position: DVec2,
    /// The unit vector out of the building.
    pub facing: DVec2,
    /// The height of the ground in front of the door. Without it, the path to the door is level.
    pub ground_m: Option<f64>,
    /// The distance in front of the door within which no other building stands.
    pub reach_m: f64,
    /// The height of the sill above the ground in front of it.
    pub step_m: f32,
    /// The number of people who are on their way from here at the busiest hour.
    pub people: f32,
}

/// What gives people priority at a crossing that a map records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum CrossingMarking {
    Zebra,
    Signals,
}
