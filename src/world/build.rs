//! From a scene to what stands in it, in steps that a headless command can stop short of.

use glam::DVec2;

use crate::formats::Scene;
use crate::roads::{Network, NetworkError, Road, Shape};
use crate::terrain::HeightField;
use crate::traffic::TrafficSettings;
use crate::worldgen::Town;

/// The most that `HeightField::levelled_round` allows between points, with some to spare.
const LEVELLING_STEP_M: f64 = 200.0;
/// Roads follow the land's shape, not its bumps.
const ROAD_SAMPLE_SPACING_M: f64 = 6.0;

/// What a scene's network is built from.
pub(crate) struct Site {
    pub field: HeightField,
    /// The scene's own roads, and then the town's.
    pub roads: Vec<Road>,
    pub town: Option<Town>,
}

impl Site {
    pub(crate) fn of(scene: &Scene) -> Self {
        let town = scene.town.as_ref().map(|town| Town::generate(town, scene.seed(), scene.traffic.drive_on));
        let roads = scene.roads.iter().chain(town.iter().flat_map(|town| &town.roads)).cloned().collect();
        let field = HeightField::new(&scene.terrain).levelled_round(scene.roads.iter().flat_map(mapped_points));
        Self { field, roads, town }
    }

    /// Builds the network, and logs its warnings.
    pub(crate) fn network(&self, traffic: &TrafficSettings) -> Result<Network, NetworkError> {
        let ground = |place| self.field.height(place, ROAD_SAMPLE_SPACING_M);
        let network = Network::build(&self.roads, traffic.drive_on, traffic.control, &ground)?;
        network.warnings.iter().for_each(|warning| log::warn!("{warning}"));
        Ok(network)
    }
}

/// Points along a mapped road, which has no heights of its own and so lies on level ground.
fn mapped_points(road: &Road) -> impl Iterator<Item = DVec2> {
    let nodes = if let Shape::Mapped { nodes } = &road.shape { &nodes[..] } else { &[] };
    nodes.array_windows().flat_map(|[from, to]| {
        let steps = (from.position.distance(to.position) / LEVELLING_STEP_M) as u32 + 1;
        (0..=steps).map(move |step| from.position.lerp(to.position, f64::from(step) / f64::from(steps)))
    })
}
