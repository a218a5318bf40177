//! From a bounded scene to what stands in it, in steps that a headless command can stop short of.

use std::sync::{Arc, OnceLock};

use glam::DVec2;

use super::townscape::Townscape;
use crate::formats::Scene;
use crate::roads::network::Link;
use crate::roads::{Edits, Network, NetworkError, Road, RoadClass, Shape};
use crate::scenery::mapped::MapFeatures;
use crate::scenery::{self, Scenery, Settlement, Street};
use crate::terrain::{Ground, HeightField, Landcover, aridity};
use crate::traffic::TrafficSettings;
use crate::worldgen::Town;

/// The most that `HeightField::levelled_round` allows between points, with some to spare.
const LEVELLING_STEP_M: f64 = 200.0;
/// Roads follow the land's shape, not its bumps.
const ROAD_SAMPLE_SPACING_M: f64 = 6.0;
pub(super) const STRAY_CHANGE: &str = "a change finds no road";

/// What a scene's network is built from. A clone shares all that is slow to make.
#[derive(Clone)]
pub(crate) struct Site {
    pub field: HeightField,
    /// The map's roads, and then the town's.
    pub given: Arc<[Road]>,
    pub edits: Arc<Edits>,
    town: Option<Arc<Town>>,
    /// What a map says stands on the land, and its longitude and latitude.
    map: Option<(Arc<MapFeatures>, DVec2)>,
    mapped_land: Arc<OnceLock<(HeightField, Arc<Landcover>)>>,
}

impl Site {
    pub(crate) fn of(scene: &Scene) -> Self {
        let town = scene.town.as_ref().map(|town| Arc::new(Town::generate(town, scene.seed(), scene.traffic.drive_on)));
        let given = match &town {
            Some(town) => scene.mapped_roads.iter().chain(&town.roads).cloned().collect(),
            None => Arc::clone(&scene.mapped_roads),
        };
        let field = HeightField::new(&scene.terrain)
            .levelled_round(scene.mapped_roads.iter().flat_map(mapped_points))
            .surveyed(scene.survey.clone());
        let map = scene.projection.map(|chart| (Arc::clone(&scene.features), chart.degrees_at(DVec2::ZERO)));
        Self { field, given, edits: Arc::clone(&scene.edits), town, map, mapped_land: Arc::default() }
    }

    pub(crate) fn edited(&self, edits: Arc<Edits>) -> Self {
        Self { edits, ..self.clone() }
    }

    /// Builds the network, and logs its warnings.
    pub(crate) fn network(&self, traffic: &TrafficSettings) -> Result<Network, NetworkError> {
        let network = self.network_quietly(traffic)?;
        network.warnings.iter().for_each(|warning| log::warn!("{warning}"));
        Ok(network)
    }

    pub(crate) fn network_quietly(&self, traffic: &TrafficSettings) -> Result<Network, NetworkError> {
        self.network_after(&Network::default(), traffic)
    }

    /// The same, and quicker for each junction that an `earlier` network has too.
    pub(crate) fn network_after(&self, earlier: &Network, traffic: &TrafficSettings) -> Result<Network, NetworkError> {
        let (changes, strays) = self.edits.changes_to(&self.given);
        let given = self
            .given
            .iter()
            .zip(changes)
            .filter_map(|(road, change)| change.copied().unwrap_or_default().applied_to(road.clone()));
        let roads: Vec<Road> = self.edits.roads.iter().map(|drawn| drawn.road.clone()).chain(given).collect();
        let ground = |place| self.field.dry_height(place, ROAD_SAMPLE_SPACING_M);
        let mut network =
            Network::build_edited(&roads, traffic.drive_on, traffic.control, &self.edits, &ground, earlier)?;
        network.warn_at(STRAY_CHANGE, &strays);
        Ok(network)
    }

    /// The land, cut and filled to carry the network, with a map's water and cover.
    pub(crate) fn ground(&self, network: &Network) -> Ground {
        let Some((features, degrees)) = &self.map else { return Ground::new(self.field.clone(), &network.corridors()) };
        let (field, cover) = self.mapped_land.get_or_init(|| {
            let mut level: Vec<DVec2> = self.given.iter().flat_map(mapped_points).collect();
            let (sea, mut field) = (scenery::sea(&features.coastlines, &level), self.field.clone());
            if !field.is_surveyed() {
                // Generated hills make way for what the map has, and do not end at its shore in a cliff.
                level.extend(features.extent(&level));
                level
                    .extend(sea.iter().flat_map(|ring| ring.array_windows()).flat_map(|&[from, to]| stepped(from, to)));
                field = field.levelled_round(level);
            }
            let lived_on = streets(network, |link| link.class <= RoadClass::Residential);
            let cover = Landcover {
                aridity: aridity(*degrees, field.height(DVec2::ZERO, 0.0)),
                ..scenery::landcover(features, &field, &sea, &lived_on)
            };
            (field, Arc::new(cover))
        });
        Ground::new(field.clone(), &network.corridors()).covered(Arc::clone(cover))
    }

    /// Boxes round all that is drawn differently for two of its networks.
    pub(crate) fn differences(&self, before: &Network, after: &Network) -> Vec<[DVec2; 2]> {
        let reach_m = if self.town.is_none() && self.map.is_none() { scenery::COPSE_REACH_M } else { 0.0 };
        after.differences(before).into_iter().map(|[min, max]| [min - reach_m, max + reach_m]).collect()
    }

    pub(crate) fn townscape(&self, network: Arc<Network>) -> Townscape {
        let ground = Arc::new(self.ground(&network));
        let scenery = self.scenery(&network, &ground);
        Townscape::new(network, ground, scenery)
    }

    fn scenery(&self, network: &Network, ground: &Ground) -> Scenery {
        // A town is built along its own streets, so that an edit does not shuffle its houses.
        let unedited = self.town.as_ref().filter(|_| *self.edits != Edits::default()).and_then(|_| {
            let settings = TrafficSettings { drive_on: network.drive_on, ..TrafficSettings::default() };
            let network = self.edited(Arc::default()).network_after(network, &settings).ok()?;
            Some((self.ground(&network), network))
        });
        let (before, network) = unedited.as_ref().map_or((ground, network), |(ground, network)| (ground, network));
        // A map's trees follow from its cover.
        let planted = streets(network, |link| !link.roundabout && (self.map.is_none() || self.town.is_some()));
        let town = self.town.as_ref().map(|town| Settlement {
            centre: DVec2::ZERO,
            radius_m: Town::RADIUS_M,
            modesty: 0.0,
            parks: &town.parks,
        });
        let scenery = Scenery::lay_out_before([before, ground], &planted, town.as_slice(), ground.settings().seed);
        match &self.map {
            Some((features, degrees)) => scenery.with_map(Arc::clone(features), degrees.y),
            None => scenery,
        }
    }

    /// Only a generated town has any.
    pub(crate) fn building_count(&self, network: &Network) -> usize {
        self.town.as_ref().map_or(0, |_| self.scenery(network, &self.ground(network)).building_count())
    }
}

/// Points along a mapped road, which lies on level ground where no survey gives it heights.
fn mapped_points(road: &Road) -> impl Iterator<Item = DVec2> {
    let nodes = if let Shape::Mapped { nodes } = &road.shape { &nodes[..] } else { &[] };
    nodes.array_windows().flat_map(|[from, to]| stepped(from.position, to.position))
}

fn stepped(from: DVec2, to: DVec2) -> impl Iterator<Item = DVec2> {
    let steps = (from.distance(to) / LEVELLING_STEP_M) as u32 + 1;
    (0..=steps).map(move |step| from.lerp(to, f64::from(step) / f64::from(steps)))
}

pub(super) fn streets(network: &Network, is_wanted: impl Fn(&Link) -> bool) -> Vec<Street<'_>> {
    let links = network.links.iter().filter(|link| is_wanted(link));
    links.map(|link| Street { centre: &link.centre, half_width_m: link.half_width_m(0) }).collect()
}
