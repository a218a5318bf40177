//! Gathers everything that grows on a tile: planted trees, the trees that a map calls for, and wild plants.

use fastrand::Rng;

use super::grass::GrassPatch;
use super::instance::{MAX_DRAW_DISTANCE_M, PlantBatch, PlantInstance};
use super::models::Species;
use super::planted::PlantedTree;
use super::scatter::{GroundSample, ScatterArea};
use super::wild::PlantChoice;
use super::{map_trees, wild};
use crate::geom::{TileIndex, TileKey};
use crate::terrain::{ChunkKey, Ground, PolygonSet};

/// The steepest slope, as rise over run, on which a planted tree stands.
const MAX_PLANTED_SLOPE: f64 = 0.8;
/// The coarsest level of tile that has bushes and rocks.
const COARSEST_BUSH_LEVEL: u8 = 1;
/// The draw distance of ferns and stones. They have no impostors, so they must be gone before they would need one.
const GROUND_COVER_DRAW_DISTANCE_M: f64 = 48.0;

/// What decides the plants of a scene, besides the ground. The default has only wild plants.
#[derive(Default)]
pub(in crate::scenery) struct Vegetation {
    planted_trees: TileIndex<PlantedTree>,
    /// Whether the clearings round generated towns are mown.
    has_lawns: bool,
    /// The latitude of the map whose land cover chooses the trees, if the scene has a map.
    map_latitude_deg: Option<f64>,
}

impl Vegetation {
    pub(in crate::scenery) fn new(planted_trees: Vec<PlantedTree>, has_lawns: bool) -> Self {
        let planted_trees = planted_trees.into_iter().map(|tree| (tree.foot, tree)).collect();
        Self { planted_trees, has_lawns, map_latitude_deg: None }
    }

    /// Lets the land cover of a map at this latitude choose the trees.
    pub(in crate::scenery) fn on_map(self, latitude_deg: f64) -> Self {
        Self { map_latitude_deg: Some(latitude_deg), ..self }
    }

    /// Whether a tile is ever shown near enough for plants to be drawn in it.
    pub(in crate::scenery) fn is_shown_in(key: TileKey) -> bool {
        key.nearest_shown_m() < MAX_DRAW_DISTANCE_M
    }

    /// The plants and rocks of a tile that are large enough to be drawn at its distance. None stands on `built` ground.
    pub(in crate::scenery) fn tile_plants(&self, ground: &Ground, built: &[&PolygonSet], key: TileKey) -> PlantBatch {
        let area = ScatterArea::new(ground, built, ChunkKey::new(key.level as i8 + 1, key.cell));
        let mut plants = Vec::new();
        for tree in self.planted_trees.in_tile(key) {
            let (sample, rng) = (area.sample(tree.foot), &mut Rng::with_seed(tree.seed));
            let is_tended = !self.has_lawns || sample.habitat.cleared > 0.4;
            if is_tended && !sample.is_wet() && sample.slope < MAX_PLANTED_SLOPE {
                let (species, height_m) = wild::substitute_for_climate(tree.species, tree.height_m, &sample.habitat);
                plants.push(PlantInstance::new(species, sample.foot, height_m, &sample.habitat, rng));
            }
        }
        area.scatter(wild::TREE_SQUARE_M, |sample, rng| {
            let choice = match self.map_latitude_deg {
                _ if self.lawn_fraction(sample) > 0.3 => None,
                Some(latitude_deg) => map_trees::choose_tree(&area, sample, latitude_deg, rng),
                None => wild::choose_tree(sample, rng),
            };
            plants.extend(choice.and_then(|choice| instantiate(choice, &area, sample, rng)));
        });
        if key.level <= COARSEST_BUSH_LEVEL {
            let reach_m = TileKey { level: COARSEST_BUSH_LEVEL + 1, ..key }.nearest_shown_m();
            self.scatter_untended(&area, wild::BUSH_SQUARE_M, wild::choose_bush_or_rock, reach_m, &mut plants);
        }
        plants.retain(|plant| f64::from(plant.draw_distance_m()) > key.nearest_shown_m());
        PlantBatch::new(plants, area.sample(key.corner()).foot)
    }

    /// The grass, ferns and stones of a terrain chunk of level 0.
    pub(in crate::scenery) fn grass_patch(&self, ground: &Ground, built: &[&PolygonSet], key: ChunkKey) -> GrassPatch {
        let area = ScatterArea::new(ground, built, key);
        let mut litter = Vec::new();
        self.scatter_untended(
            &area,
            wild::GROUND_COVER_SQUARE_M,
            wild::choose_fern_or_stone,
            GROUND_COVER_DRAW_DISTANCE_M,
            &mut litter,
        );
        GrassPatch::grow(
            &area,
            |sample| self.lawn_fraction(sample),
            PlantBatch::new(litter, area.sample(key.origin()).foot),
        )
    }

    #[cfg(test)]
    pub(in crate::scenery) fn planted_trees(&self) -> &[PlantedTree] {
        self.planted_trees.all()
    }

    /// Scatters the wild plants that `choose` picks, except on lawns, gardens and paving. `reach_m` limits their draw
    /// distance.
    fn scatter_untended(
        &self,
        area: &ScatterArea,
        square_m: f64,
        choose: impl Fn(&GroundSample, &mut Rng) -> Option<PlantChoice>,
        reach_m: f64,
        plants: &mut Vec<PlantInstance>,
    ) {
        area.scatter(square_m, |sample, rng| {
            let is_tended = sample.cover.paving_or_sand > 48
                || sample.cover.garden_or_park > 64
                || self.lawn_fraction(sample) > 0.5;
            let choice = if is_tended { None } else { choose(sample, rng) };
            let plant = choice.and_then(|choice| instantiate(choice, area, sample, rng));
            plants.extend(plant.map(|plant| plant.drawn_within(reach_m * (0.7 + 0.3 * rng.f64()))));
        });
    }

    /// How much of a spot is mown lawn, from 1 within a generated town to 0 in the country.
    fn lawn_fraction(&self, sample: &GroundSample) -> f32 {
        if self.has_lawns { sample.habitat.cleared } else { 0.0 }
    }
}

/// Makes the instance of a chosen plant. Returns `None` if a road, a building or a tunnel leaves no room for it.
fn instantiate(
    PlantChoice { species, height_m, is_in_wood }: PlantChoice,
    area: &ScatterArea,
    sample: &GroundSample,
    rng: &mut Rng,
) -> Option<PlantInstance> {
    const CROWN_CLEARANCE_M: f64 = 3.0;
    // The spread is the plant's radius at ground level.
    let spread_m = match species {
        Species::Log => 2.3 * height_m,
        Species::Slab => 1.6 * height_m,
        Species::Boulder | Species::Stone | Species::Reeds | Species::Fern => height_m,
        Species::Shrub | Species::Sagebrush => 0.6 * height_m,
        _ => 0.0,
    };
    let crown_m = (0.3 * height_m).min(CROWN_CLEARANCE_M).max(spread_m);
    // A wood is kept further back than a lone tree, so that it does not close over the road.
    let verge_m = if is_in_wood { 0.3 * height_m } else { spread_m };
    area.has_room(sample, [verge_m, crown_m]).then(|| {
        // The plant is sunk into a slope, so that its downhill side does not hang in the air.
        let foot = sample.foot.with_z(sample.foot.z - (sample.slope * spread_m * 0.4).min(0.35 * height_m));
        let plant = PlantInstance::new(species, foot, height_m, &sample.habitat, rng);
        if is_in_wood { plant.thinned_with_distance(rng) } else { plant }
    })
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use glam::{DVec2, DVec3, dvec2};

    use super::*;
    use crate::geom::{Aabb, Corridor, Support};
    use crate::scenery::mapped::{MapFeatures, MappedArea, MappedCover, MappedPolygon};
    use crate::scenery::{FixedPosition, Scenery, landcover, sea};
    use crate::terrain::{HeightField, TerrainSettings};

    const ROAD_Y_M: f64 = 20.0;
    const ROAD_HALF_WIDTH_M: f64 = 3.5;
    const POND: Aabb = Aabb::new(dvec2(30.0, 40.0), dvec2(100.0, 90.0));

    /// A wood round the origin, with a road and a pond in it.
    fn wood(seed: u64) -> (Ground, Scenery) {
        let area = |bounds: Aabb, cover| {
            let outer = bounds.corners().into();
            MappedArea { outline: MappedPolygon { outer, holes: Vec::new() }, cover }
        };
        let areas =
            vec![area(Aabb::square(DVec2::splat(-600.0), 1700.0), MappedCover::Wood), area(POND, MappedCover::Water)];
        let features = MapFeatures { areas, ..Default::default() };
        let field = HeightField::new(&TerrainSettings { seed, height_m: 0.0, ..Default::default() });
        let cover = landcover(&features, &field, &sea(&[], &[DVec2::ZERO]), &[]);
        let points = [-500.0, 1000.0].map(|x| dvec2(x, ROAD_Y_M)).map(|at| at.extend(field.height(at, 0.0))).into();
        let road = Corridor { points, half_width_m: ROAD_HALF_WIDTH_M, support: Support::Ground };
        (
            Ground::new(field, &[road]).with_landcover(cover),
            Scenery::default().with_map(crate::scenery::mapped::BuildingIndex::new(Arc::new(features)).into(), 48.0),
        )
    }

    fn on_the_map(place: FixedPosition) -> DVec2 {
        place.relative_to(FixedPosition::from_world(DVec3::ZERO)).truncate().as_dvec2()
    }

    #[test]
    fn nothing_grows_on_a_road_or_in_water() {
        let (ground, scenery) = wood(1);
        let stand = scenery.plant_batch(&ground, TileKey::containing(0, DVec2::ONE));
        let sward = scenery.grass_patch(&ground, ChunkKey::containing(0, DVec2::ONE)).unwrap();
        let feet = |stand: &PlantBatch| stand.plants.iter().map(|plant| on_the_map(plant.foot)).collect::<Vec<_>>();
        let turfs = sward.cells.iter().map(|turf| on_the_map(turf.corner) + 0.5).collect();
        // A wood stands back from a road, while low plants and grass come up to the verge.
        for (places, verge_m) in
            [(feet(&stand), 7.0..10.0), (feet(&sward.ferns_and_stones), 3.0..6.0), (turfs, 1.0..6.0)]
        {
            let off_road_m = places.iter().map(|at| (at.y - ROAD_Y_M).abs() - ROAD_HALF_WIDTH_M);
            let nearest_m = off_road_m.fold(f64::MAX, f64::min);
            assert!(places.len() > 100 && verge_m.contains(&nearest_m), "{} from {nearest_m} m", places.len());
            assert_eq!(places.iter().find(|at| at.cmpgt(POND.min).all() && at.cmplt(POND.max).all()), None);
        }
    }

    #[test]
    fn a_tile_has_the_plants_of_its_children_that_show_at_its_distance() {
        let (ground, scenery) = wood(1);
        let parent = TileKey::containing(2, DVec2::splat(600.0));
        let far_plants = |keys: &[TileKey]| {
            let stands: Vec<_> = keys.iter().map(|&key| scenery.plant_batch(&ground, key)).collect();
            let plants = stands.iter().flat_map(|stand| stand.drawn_at(parent.nearest_shown_m() as f32));
            let mut plants: Vec<_> =
                plants.map(|plant| (on_the_map(plant.foot).to_array(), plant.height_m())).collect();
            plants.sort_by(|a, b| a.partial_cmp(b).unwrap());
            plants
        };
        let coarse = far_plants(&[parent]);
        assert!(coarse.len() > 3000 && coarse == far_plants(&parent.children().collect::<Vec<_>>()));
    }

    #[test]
    fn the_seed_alone_decides_what_grows() {
        let [first, again, other] = [1, 1, 2].map(|seed| {
            let (ground, scenery) = wood(seed);
            let sward = scenery.grass_patch(&ground, ChunkKey::containing(0, DVec2::NEG_ONE));
            (scenery.plant_batch(&ground, TileKey::containing(0, DVec2::NEG_ONE)), sward)
        });
        assert!(first == again && first.0 != other.0 && first.1 != other.1);
    }
}
