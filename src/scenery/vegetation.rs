//! Gathers all that grows on a tile: what a town planted, what a map calls for, and the wild.

use fastrand::Rng;

use super::plant::{FARTHEST_M, Plant, Stand};
use super::sowing::{Plot, Spot};
use super::sward::Sward;
use super::wild::{self, Seedling};
use super::{Scenery, Species};
use crate::geom::TileKey;
use crate::terrain::{ChunkKey, Ground};

const STEEPEST_PLANTING: f64 = 0.8;
/// Bushes and rocks are sown in tiles up to this level.
const COARSEST_BUSH_LEVEL: u8 = 1;
/// Ferns and stones have no impostors, and so must be gone before they would need one.
const LITTER_REACH_M: f64 = 48.0;

impl Scenery {
    /// False only of a tile with no plants.
    pub(super) fn may_grow_on(&self, key: TileKey) -> bool {
        self.is_alive && key.nearest_shown_m() < FARTHEST_M
    }

    /// Without those that would have shrunk away wherever the tile is shown.
    pub(crate) fn stand(&self, ground: &Ground, key: TileKey) -> Stand {
        if !self.may_grow_on(key) {
            return Stand::default();
        }
        let plot = Plot::new(ground, &self.built, ChunkKey::new(key.level as i8 + 1, key.cell));
        let mut plants = Vec::new();
        for tree in self.trees.within(key) {
            let (spot, rng) = (plot.spot(tree.foot), &mut Rng::with_seed(tree.seed));
            let is_tended = !self.has_lawns || spot.habitat.cleared > 0.4;
            if is_tended && !spot.is_wet() && spot.slope < STEEPEST_PLANTING {
                let (species, height_m) = wild::acclimatised(tree.species, tree.height_m, &spot.habitat);
                plants.push(Plant::new(species, spot.foot, height_m, &spot.habitat, rng));
            }
        }
        plot.sow(wild::TREE_SQUARE_M, |spot, rng| {
            let seedling = match &self.map {
                _ if self.lawn(spot) > 0.3 => None,
                Some(map) => map.tree(&plot, spot, rng),
                None => wild::tree(spot, rng),
            };
            plants.extend(seedling.and_then(|seedling| raised(seedling, &plot, spot, rng)));
        });
        if key.level <= COARSEST_BUSH_LEVEL {
            let reach_m = TileKey { level: COARSEST_BUSH_LEVEL + 1, ..key }.nearest_shown_m();
            self.sow_untended(&plot, wild::BUSH_SQUARE_M, wild::bush_or_rock, reach_m, &mut plants);
        }
        plants.retain(|plant| f64::from(plant.reach_m()) > key.nearest_shown_m());
        Stand::new(plants, plot.spot(key.corner()).foot)
    }

    /// `key` is of level 0. `None` if nothing grows in this scenery.
    pub(crate) fn sward(&self, ground: &Ground, key: ChunkKey) -> Option<Sward> {
        let plot = self.is_alive.then(|| Plot::new(ground, &self.built, key))?;
        let mut litter = Vec::new();
        self.sow_untended(&plot, wild::LITTER_SQUARE_M, wild::fern_or_stone, LITTER_REACH_M, &mut litter);
        Some(Sward::grow(&plot, |spot| self.lawn(spot), Stand::new(litter, plot.spot(key.origin()).foot)))
    }

    fn sow_untended(
        &self,
        plot: &Plot,
        square_m: f64,
        choose: impl Fn(&Spot, &mut Rng) -> Option<Seedling>,
        reach_m: f64,
        plants: &mut Vec<Plant>,
    ) {
        plot.sow(square_m, |spot, rng| {
            let is_tended = spot.cover.hard > 48 || spot.cover.tended > 64 || self.lawn(spot) > 0.5;
            let seedling = if is_tended { None } else { choose(spot, rng) };
            let plant = seedling.and_then(|seedling| raised(seedling, plot, spot, rng));
            plants.extend(plant.map(|plant| plant.seen_within(reach_m * (0.7 + 0.3 * rng.f64()))));
        });
    }

    /// From 1 within a generated town to 0 in the country.
    fn lawn(&self, spot: &Spot) -> f32 {
        if self.has_lawns { spot.habitat.cleared } else { 0.0 }
    }
}

/// `None` if there is no room for it.
fn raised(
    Seedling { species, height_m, in_a_wood }: Seedling,
    plot: &Plot,
    spot: &Spot,
    rng: &mut Rng,
) -> Option<Plant> {
    const CROWN_CLEARANCE_M: f64 = 3.0;
    // How far it spreads at the ground.
    let spread_m = match species {
        Species::Log => 2.3 * height_m,
        Species::Slab => 1.6 * height_m,
        Species::Boulder | Species::Stone | Species::Reeds | Species::Fern => height_m,
        Species::Shrub | Species::Sagebrush => 0.6 * height_m,
        _ => 0.0,
    };
    let crown_m = (0.3 * height_m).min(CROWN_CLEARANCE_M).max(spread_m);
    // A wood is kept back, so that it does not close over the road.
    let verge_m = if in_a_wood { 0.3 * height_m } else { spread_m };
    plot.has_room(spot, [verge_m, crown_m]).then(|| {
        // Sunk, so that its downhill side does not hang in the air.
        let foot = spot.foot.with_z(spot.foot.z - (spot.slope * spread_m * 0.4).min(0.35 * height_m));
        let plant = Plant::new(species, foot, height_m, &spot.habitat, rng);
        if in_a_wood { plant.in_a_wood(rng) } else { plant }
    })
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use glam::{DVec2, DVec3, dvec2};

    use super::*;
    use crate::geom::{Corridor, Support};
    use crate::scenery::mapped::{Cover, MapFeatures, MappedArea, Outline};
    use crate::scenery::{Place, landcover, sea};
    use crate::terrain::{HeightField, TerrainSettings};

    const ROAD_Y_M: f64 = 20.0;
    const ROAD_HALF_WIDTH_M: f64 = 3.5;
    const POND: [DVec2; 2] = [dvec2(30.0, 40.0), dvec2(100.0, 90.0)];

    /// A wood round the origin, with a road and a pond in it.
    fn wood(seed: u64) -> (Ground, Scenery) {
        let area = |[min, max]: [DVec2; 2], cover| {
            let outer = vec![min, dvec2(max.x, min.y), max, dvec2(min.x, max.y)];
            MappedArea { outline: Outline { outer, holes: Vec::new() }, cover }
        };
        let areas = vec![area([-600.0, 1100.0].map(DVec2::splat), Cover::Wood), area(POND, Cover::Water)];
        let features = MapFeatures { areas, ..Default::default() };
        let field = HeightField::new(&TerrainSettings { seed, height_m: 0.0, ..Default::default() });
        let cover = landcover(&features, &field, &sea(&[], &[DVec2::ZERO]), &[]);
        let points = [-500.0, 1000.0].map(|x| dvec2(x, ROAD_Y_M)).map(|at| at.extend(field.height(at, 0.0))).into();
        let road = Corridor { points, half_width_m: ROAD_HALF_WIDTH_M, support: Support::Ground };
        (Ground::new(field, &[road]).covered(cover), Scenery::default().with_map(Arc::new(features), 48.0))
    }

    fn in_plan(place: Place) -> DVec2 {
        place.seen_from(Place::of(DVec3::ZERO)).truncate().as_dvec2()
    }

    #[test]
    fn nothing_grows_on_a_road_or_in_water() {
        let (ground, scenery) = wood(1);
        let stand = scenery.stand(&ground, TileKey::containing(0, DVec2::ONE));
        let sward = scenery.sward(&ground, ChunkKey::containing(0, DVec2::ONE)).unwrap();
        let feet = |stand: &Stand| stand.plants.iter().map(|plant| in_plan(plant.foot)).collect::<Vec<_>>();
        let turfs = sward.turfs.iter().map(|turf| in_plan(turf.corner) + 0.5).collect();
        // A wood stands back from a road, and what is low comes up to its verge.
        for (places, verge_m) in [(feet(&stand), 7.0..10.0), (feet(&sward.litter), 3.0..6.0), (turfs, 1.0..6.0)] {
            let off_road_m = places.iter().map(|at| (at.y - ROAD_Y_M).abs() - ROAD_HALF_WIDTH_M);
            let nearest_m = off_road_m.fold(f64::MAX, f64::min);
            assert!(places.len() > 100 && verge_m.contains(&nearest_m), "{} from {nearest_m} m", places.len());
            assert_eq!(places.iter().find(|at| at.cmpgt(POND[0]).all() && at.cmplt(POND[1]).all()), None);
        }
    }

    #[test]
    fn a_tile_has_the_plants_of_its_children_that_show_at_its_distance() {
        let (ground, scenery) = wood(1);
        let parent = TileKey::containing(2, DVec2::splat(600.0));
        let far_plants = |keys: &[TileKey]| {
            let stands: Vec<_> = keys.iter().map(|&key| scenery.stand(&ground, key)).collect();
            let plants = stands.iter().flat_map(|stand| stand.reaching(parent.nearest_shown_m() as f32));
            let mut plants: Vec<_> = plants.map(|plant| (in_plan(plant.foot).to_array(), plant.height_m())).collect();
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
            let sward = scenery.sward(&ground, ChunkKey::containing(0, DVec2::NEG_ONE));
            (scenery.stand(&ground, TileKey::containing(0, DVec2::NEG_ONE)), sward)
        });
        assert!(first == again && first.0 != other.0 && first.1 != other.1);
    }
}
