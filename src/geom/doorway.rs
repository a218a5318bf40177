//! A way into a building, as the scenery describes it to the pavements.

use glam::DVec2;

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
    /// The number of people who are on their way from here at the busiest hour.
    pub people: f32,
}
