//! From a scene to what stands in it, in steps that a headless command can stop short of.

use glam::DVec2;

use crate::formats::Scene;
use crate::roads::{Network, NetworkError, Road, Shape};
use crate::scenery::{Scenery, Settlement, Street};
use crate::terrain::{Ground, HeightField};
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
        let field = HeightField::new(&scene.terrain)
            .levelled_round(scene.roads.iter().flat_map(mapped_points))
            .surveyed(scene.survey.clone());
        Self { field, roads, town }
    }

    /// Builds the network, and logs its warnings.
    pub(crate) fn network(&self, traffic: &TrafficSettings) -> Result<Network, NetworkError> {
        let ground = |place| self.field.height(place, ROAD_SAMPLE_SPACING_M);
        let network = Network::build(&self.roads, traffic.drive_on, traffic.control, &ground)?;
        network.warnings.iter().for_each(|warning| log::warn!("{warning}"));
        Ok(network)
    }

    /// The land, cut and filled to carry the network.
    pub(crate) fn ground(&self, network: &Network) -> Ground {
        Ground::new(self.field.clone(), &network.corridors())
    }

    pub(crate) fn scenery(&self, network: &Network, ground: &Ground) -> Scenery {
        let links = network.links.iter().filter(|link| !link.roundabout);
        let streets: Vec<Street> =
            links.map(|link| Street { centre: &link.centre, half_width_m: link.half_width_m(0) }).collect();
        let town = self.town.as_ref().map(|town| Settlement { radius_m: Town::RADIUS_M, parks: &town.parks });
        Scenery::lay_out(ground, &streets, town, ground.settings().seed)
    }

    /// Only a generated town has any.
    pub(crate) fn building_count(&self, network: &Network) -> usize {
        self.town.as_ref().map_or(0, |_| self.scenery(network, &self.ground(network)).building_count())
    }
}

/// Points along a mapped road, which lies on level ground where no survey gives it heights.
fn mapped_points(road: &Road) -> impl Iterator<Item = DVec2> {
    let nodes = if let Shape::Mapped { nodes } = &road.shape { &nodes[..] } else { &[] };
    nodes.array_windows().flat_map(|[from, to]| {
        let steps = (from.position.distance(to.position) / LEVELLING_STEP_M) as u32 + 1;
        (0..=steps).map(move |step| from.position.lerp(to.position, f64::from(step) / f64::from(steps)))
    })
}
