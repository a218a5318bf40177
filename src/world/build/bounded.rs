//! Builds the network, the ground and the scenery of a bounded scene.
//!
//! Each is a separate step, so that a command without a window builds only what it needs.

use std::sync::{Arc, OnceLock};

use glam::DVec2;

use super::record::BuildRecord;
use super::streets::streets;
use crate::formats::Scene;
use crate::geom::{Aabb, CarParkRow, Frontage};
use crate::roads::given::GivenNetwork;
use crate::roads::node_edits::apply_node_edits;
use crate::roads::{
    self, Edits, Network, NetworkBuilder, NetworkError, Road, RoadClass, RoadShape, StreetSurvey, SweepCache,
};
use crate::scenery::mapped::{BuildingIndex, MapFeatures};
use crate::scenery::{self, Scenery, TownArea};
use crate::terrain::{Ground, HeightField, Landcover, real_world_aridity};
use crate::traffic::TrafficSettings;
use crate::world::geometry::WorldGeometry;
use crate::worldgen::Town;

/// The spacing of the points that the land is levelled round. It is a little under the most that levelling allows.
const LEVELLING_STEP_M: f64 = 200.0;
/// The land's height is sampled this coarsely under roads, so that they follow its shape and not its bumps.
const ROAD_SAMPLE_SPACING_M: f64 = 6.0;

/// The inputs from which a bounded scene is built. A clone shares everything that is slow to make.
#[derive(Clone)]
pub(crate) struct BoundedBuilder {
    /// The height of the land before any earthworks.
    pub field: HeightField,
    /// The roads before any edit: first the map's roads, and then the generated town's.
    pub given: Arc<[Road]>,
    pub edits: Arc<Edits>,
    /// The given roads with the node edits applied, and the places of the edits that found nothing. Made on first use.
    reshaped: Arc<OnceLock<(Vec<Road>, Vec<DVec2>)>>,
    /// The connections of the given roads, if their source has its own.
    connections: Option<Arc<GivenNetwork>>,
    town: Option<Arc<Town>>,
    /// The map's buildings, water and land use, with the longitude and latitude of the scene's origin.
    map: Option<(Arc<MapFeatures>, DVec2)>,
    /// The map's levelled height field and land cover. They are made on first use, and edits do not change them.
    mapped_land: Arc<OnceLock<(HeightField, Arc<Landcover>)>>,
    /// The index of the map's buildings, and its doorways and footpaths, which are kept in the same way.
    building_index: Arc<OnceLock<Arc<BuildingIndex>>>,
    mapped_frontage: Arc<OnceLock<Frontage>>,
    mapped_driveways: Arc<OnceLock<Vec<CarParkRow>>>,
}

impl BoundedBuilder {
    pub(crate) fn of(scene: &Scene) -> Self {
        let town = scene.town.as_ref().map(|town| Arc::new(Town::generate(town, scene.seed(), scene.traffic.drive_on)));
        let given = match &town {
            Some(town) => scene.mapped_roads.iter().chain(&town.roads).cloned().collect(),
            None => Arc::clone(&scene.mapped_roads),
        };
        let field = HeightField::new(&scene.terrain)
            .levelled_around(scene.mapped_roads.iter().flat_map(levelling_points_of_road))
            .with_dem(scene.dem.clone());
        let map = scene.projection.map(|projection| (Arc::clone(&scene.features), projection.unproject(DVec2::ZERO)));
        Self {
            field,
            given,
            edits: Arc::clone(&scene.edits),
            reshaped: Arc::default(),
            connections: scene.given.clone(),
            town,
            map,
            mapped_land: Arc::default(),
            building_index: Arc::default(),
            mapped_frontage: Arc::default(),
            mapped_driveways: Arc::default(),
        }
    }

    /// A builder for the same scene with `edits` in place of the current edits.
    pub(crate) fn edited(&self, edits: Arc<Edits>) -> Self {
        Self { edits, reshaped: Arc::default(), ..self.clone() }
    }

    /// The given roads as the node edits leave them, and the places of the node edits that found nothing to edit.
    pub(crate) fn reshaped(&self) -> (&[Road], &[DVec2]) {
        if self.edits.nodes.is_empty() {
            return (&self.given, &[]);
        }
        let (roads, unmatched) = self.reshaped.get_or_init(|| {
            let mut roads = self.given.to_vec();
            let unmatched = apply_node_edits(&mut roads, &self.edits.nodes);
            (roads, unmatched)
        });
        (roads, unmatched)
    }

    /// Builds the network alone, with no record and no cache.
    #[cfg(any(test, feature = "bench"))]
    pub(crate) fn network(&self, traffic: &TrafficSettings) -> Result<Network, NetworkError> {
        Ok(self.build_network(traffic, &SweepCache::default())?.0)
    }

    /// Builds the network with the edits applied, and reuses the junction sweeps of an earlier build.
    pub(crate) fn build_network(
        &self,
        traffic: &TrafficSettings,
        earlier_sweeps: &SweepCache,
    ) -> Result<(Network, BuildRecord), NetworkError> {
        let ((changes, mut unmatched), (reshaped, unmatched_nodes)) =
            (self.edits.match_changes(&self.given), self.reshaped());
        unmatched.extend(unmatched_nodes);
        let given = reshaped
            .iter()
            .zip(changes)
            .filter_map(|(road, change)| change.copied().unwrap_or_default().applied_to(road.clone()));
        let roads: Vec<Road> = self.edits.roads.iter().map(|drawn| drawn.road.clone()).chain(given).collect();
        let ground = |position| self.field.height_clear_of_water(position, ROAD_SAMPLE_SPACING_M);
        let builder =
            NetworkBuilder::new(traffic.drive_on, traffic.control, &ground).with_given(self.connections.as_deref());
        let buildings = self.building_index();
        let is_built_on = |place| buildings.is_some_and(|index| index.covers(place));
        let (crossings, bus_stops) =
            buildings.map_or((&[][..], &[][..]), |it| (&it.features.crossings, &it.features.bus_stops));
        let builder = builder.with_survey(StreetSurvey { crossings, bus_stops, is_built_on: &is_built_on });
        Ok(BuildRecord::split(builder.with_edits(&self.edits).reusing(earlier_sweeps).build(&roads)?, &unmatched))
    }

    fn building_index(&self) -> Option<&Arc<BuildingIndex>> {
        let (features, _) = self.map.as_ref()?;
        Some(self.building_index.get_or_init(|| Arc::new(BuildingIndex::new(Arc::clone(features)))))
    }

    /// Builds the land, cut and filled to carry `network`, with a map's water and land cover.
    pub(crate) fn build_ground(&self, network: &Network) -> Ground {
        let Some((features, degrees)) = &self.map else {
            return Ground::new(self.field.clone(), &roads::corridors(network));
        };
        let (field, cover) = self.mapped_land.get_or_init(|| {
            let mut level_points: Vec<DVec2> = self.given.iter().flat_map(levelling_points_of_road).collect();
            let (sea, mut field) = (scenery::sea(&features.coastlines, &level_points), self.field.clone());
            if !field.has_dem() {
                // Generated hills are flattened under the map's features, and along its coast to avoid cliffs.
                level_points.extend(features.extent_points(&level_points));
                let coast = sea.iter().flat_map(|ring| ring.array_windows());
                level_points.extend(coast.flat_map(|&[from, to]| levelling_points_between(from, to)));
                field = field.levelled_around(level_points);
            }
            let residential = streets(network, |link| link.class <= RoadClass::Residential);
            let cover = Landcover {
                aridity: real_world_aridity(*degrees, field.height(DVec2::ZERO, 0.0)),
                ..scenery::landcover(features, &field, &sea, &residential)
            };
            (field, Arc::new(cover))
        });
        Ground::new(field.clone(), &roads::corridors(network)).with_landcover(Arc::clone(cover))
    }

    /// Boxes round everything that is drawn differently for two networks of this scene.
    pub(crate) fn changed_areas(&self, before: &Network, after: &Network) -> Vec<Aabb> {
        let margin_m = if self.town.is_none() && self.map.is_none() { scenery::ROW_REACH_M } else { 0.0 };
        roads::changed_areas(after, before).into_iter().map(|area| area.expanded(margin_m)).collect()
    }

    /// Builds the ground and the scenery round `network`, whose build gave `record`.
    pub(crate) fn build_geometry(&self, network: Arc<Network>, record: &BuildRecord) -> WorldGeometry {
        let ground = Arc::new(self.build_ground(&network));
        let scenery = self.build_scenery(&network, record, &ground);
        WorldGeometry::new(network, ground, scenery)
    }

    fn build_scenery(&self, network: &Network, record: &BuildRecord, ground: &Ground) -> Scenery {
        // A town's houses are placed along its unedited streets, so that an edit does not shuffle them.
        let unedited = self.town.as_ref().filter(|_| *self.edits != Edits::default()).and_then(|_| {
            let settings = TrafficSettings { drive_on: network.drive_on, ..TrafficSettings::default() };
            let (network, _) = self.edited(Arc::default()).build_network(&settings, &record.sweep_cache).ok()?;
            Some((self.build_ground(&network), network))
        });
        let (before, network) = unedited.as_ref().map_or((ground, network), |(ground, network)| (ground, network));
        // A map's streets get no rows of trees, because its trees come from its land cover.
        let planted = streets(network, |link| !link.roundabout && (self.map.is_none() || self.town.is_some()));
        let town = self.town.as_ref().map(|town| TownArea {
            centre: DVec2::ZERO,
            radius_m: Town::RADIUS_M,
            centre_remoteness: 0.0,
            parks: &town.parks,
        });
        let scenery = Scenery::lay_out_with_edits([before, ground], &planted, town.as_slice(), ground.settings().seed);
        self.with_map(scenery).clear_of(self.mapped_driveways(ground))
    }

    /// Adds whatever the scene's map shows to some scenery.
    fn with_map(&self, scenery: Scenery) -> Scenery {
        match self.building_index().zip(self.map.as_ref()) {
            Some((buildings, (_, degrees))) => scenery.with_map(Arc::clone(buildings), degrees.y),
            None => scenery,
        }
    }

    /// The driveways of a map's houses, which stay where they were first laid.
    fn mapped_driveways(&self, ground: &Ground) -> &[CarParkRow] {
        // The work is shared among threads, so it must not run while the cell is locked.
        self.mapped_driveways.get().unwrap_or_else(|| {
            let rows = self.with_map(Scenery::default()).mapped_driveways(ground).collect();
            self.mapped_driveways.get_or_init(|| rows)
        })
    }

    /// The doorways, footpaths, driveways and car parks, or none if nobody walks.
    pub(crate) fn frontage(&self, network: &Network, record: &BuildRecord, traffic: &TrafficSettings) -> Frontage {
        let mut frontage = Frontage::default();
        if let Some(buildings) = self.building_index().filter(|_| traffic.has_pedestrians()) {
            // The work is shared among threads, so it must not run while the cell is locked.
            let lay = || {
                let features = &buildings.features;
                let needs_ground =
                    !(features.footways.is_empty() && features.areas.is_empty() && features.buildings.is_empty());
                let on_ground = |ground: Ground| {
                    let mut rows = scenery::mapped_car_park_rows(buildings, &ground);
                    rows.extend_from_slice(self.mapped_driveways(&ground));
                    (scenery::mapped_footpaths(buildings, &ground), rows)
                };
                let (doorways, (footpaths, car_park_rows)) = rayon::join(
                    || scenery::mapped_doorways(buildings),
                    || if needs_ground { on_ground(self.build_ground(network)) } else { Default::default() },
                );
                Frontage { doorways, footpaths, driveways: Vec::new(), car_park_rows }
            };
            frontage = self.mapped_frontage.get().cloned().unwrap_or_else(lay);
            self.mapped_frontage.get_or_init(|| frontage.clone());
        }
        if self.town.is_some() && traffic.has_pedestrians() {
            frontage.append(self.build_scenery(network, record, &self.build_ground(network)).frontage());
        }
        frontage
    }

    /// Counts the buildings of the generated town, or gives zero if the scene has no town.
    pub(super) fn generated_building_count(&self, network: &Network, record: &BuildRecord) -> usize {
        self.town
            .as_ref()
            .map_or(0, |_| self.build_scenery(network, record, &self.build_ground(network)).building_count())
    }
}

/// Points along a mapped road, round which the land is levelled unless elevation data gives its heights.
fn levelling_points_of_road(road: &Road) -> impl Iterator<Item = DVec2> {
    let nodes = if let RoadShape::Mapped { nodes } = &road.shape { &nodes[..] } else { &[] };
    nodes.array_windows().flat_map(|[from, to]| levelling_points_between(from.position, to.position))
}

fn levelling_points_between(from: DVec2, to: DVec2) -> impl Iterator<Item = DVec2> {
    let steps = (from.distance(to) / LEVELLING_STEP_M) as u32 + 1;
    (0..=steps).map(move |step| from.lerp(to, f64::from(step) / f64::from(steps)))
}
