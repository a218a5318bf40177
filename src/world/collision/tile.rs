//! One tile's floors and obstacles: its level triangles, its upright triangles as wall segments, and its trunks.

use glam::{DVec2, DVec3, Vec2, Vec3};
use rustc_hash::FxHashSet;

use crate::geom::{Aabb, GridIndex, OrientedBox, TileKey};
use crate::scenery::FixedPosition;
use crate::terrain::{ChunkKey, GroundPatch};
use crate::traffic::{FixedObstacle, Floor, MAX_STEP_UP_M};
use crate::world::geometry::{TileMeshes, WorldGeometry};

const CELL_M: f64 = 4.0;
/// A triangle whose normal has at least this upward part is a floor, and one with less either way is a wall.
const MIN_FLOOR_NORMAL_Z: f32 = 0.6;
/// Nothing is kept that begins this far above the land and the roads under it, which leaves out most of a building.
const HEADROOM_M: f32 = 3.0;
/// A floor reaches this far beyond its edges, so that no wheel finds the crack between two triangles.
const FLOOR_OVERLAP_M: f32 = 0.03;
/// Walls that differ by less than this are one wall, and a smaller one is none.
const WALL_RESOLUTION_M: f32 = 0.04;
/// A car sinks into water until it is this deep.
const MAX_SINKING_M: f32 = 0.7;

/// Positions are relative to the tile's origin.
struct FloorTriangle {
    corners: [Vec3; 3],
    is_paved: bool,
}

struct Obstacle {
    centre: Vec2,
    axis: Vec2,
    half_size_m: Vec2,
    heights_m: [f32; 2],
}

pub(super) struct CollisionTile {
    origin: DVec3,
    land: Vec<(ChunkKey, GroundPatch)>,
    floors: GridList<FloorTriangle>,
    obstacles: GridList<Obstacle>,
}

/// Items, with the indices of those that touch each cell.
struct GridList<T> {
    items: Vec<T>,
    cells: GridIndex<Vec<u32>>,
}

impl<T> GridList<T> {
    fn new() -> Self {
        Self { items: Vec::new(), cells: GridIndex::new(CELL_M) }
    }

    fn insert(&mut self, area: Aabb, item: T) {
        self.cells.insert_in_box(within_reach(area), self.items.len() as u32);
        self.items.push(item);
    }
}

impl CollisionTile {
    pub(super) fn build(geometry: &WorldGeometry, key: TileKey) -> Self {
        let TileMeshes { origin, surfaces, solids, plant_batch, .. } = geometry.build_tile(key);
        let chunks = ChunkKey::containing(1, key.aabb().centre()).children();
        let land =
            chunks.into_iter().map(|chunk| (chunk, GroundPatch::sample(geometry.ground(), chunk, 0.0))).collect();
        let mut tile = Self { origin, land, floors: GridList::new(), obstacles: GridList::new() };

        // The highest place in each cell that a car may be at, which is found for the land only where it is asked for.
        let (mut road_tops, mut land_tops) = (GridIndex::<f32>::new(CELL_M), GridIndex::<f32>::new(CELL_M));
        let mut walls = FxHashSet::default();
        for indices in surfaces.indices.as_chunks::<3>().0 {
            let vertices = indices.map(|index| surfaces.vertices[index as usize]);
            let corners = vertices.map(|vertex| vertex.position);
            for cell in road_tops.cells_touching(within_reach(area_of(corners).expanded(CELL_M))) {
                let top_m = road_tops.get_or_insert_with(cell, || f32::MIN);
                *top_m = corners.iter().fold(*top_m, |top_m, corner| top_m.max(corner.z));
            }
            tile.add_triangle(corners, vertices[0].is_paved(), &mut walls);
        }
        for indices in solids.full.indices.as_chunks::<3>().0 {
            let corners = indices.map(|index| Vec3::from(solids.full.vertices[index as usize].position));
            let reachable_m = corners.iter().fold(f32::MAX, |low_m, corner| low_m.min(corner.z)) - HEADROOM_M;
            let is_in_reach = corners.iter().any(|corner| {
                let (local, cell) = (corner.truncate().as_dvec2(), land_tops.cell_of(corner.truncate().as_dvec2()));
                let place = origin.truncate() + local;
                let land_m = || match key.aabb().expanded(-0.01).contains(place) {
                    true => tile.land(place).z - origin.z,
                    false => geometry.ground().height(place, 1.0) - origin.z,
                };
                road_tops.get(cell).is_some_and(|&top_m| top_m > reachable_m)
                    || *land_tops.get_or_insert_with(cell, || land_m() as f32) > reachable_m
            });
            if is_in_reach {
                tile.add_triangle(corners, true, &mut walls);
            }
        }
        for plant in &plant_batch.plants {
            let (foot, Some(radius_m)) =
                (plant.foot.relative_to(FixedPosition::from_world(origin)), plant.solid_radius_m())
            else {
                continue;
            };
            // Two squares make an octagon, which is round enough to glance off.
            for axis in [Vec2::X, Vec2::ONE.normalize()] {
                let heights_m = [foot.z - 1.0, foot.z + plant.height_m()];
                tile.add_obstacle(Obstacle {
                    centre: foot.truncate(),
                    axis,
                    half_size_m: Vec2::splat(0.8 * radius_m),
                    heights_m,
                });
            }
        }
        tile
    }

    fn add_triangle(&mut self, corners @ [a, b, c]: [Vec3; 3], is_paved: bool, walls: &mut FxHashSet<[i32; 6]>) {
        let Some(normal) = (b - a).cross(c - a).try_normalize() else { return };
        if normal.z > MIN_FLOOR_NORMAL_Z {
            self.floors.insert(area_of(corners).expanded(FLOOR_OVERLAP_M.into()), FloorTriangle { corners, is_paved });
        } else if normal.z > -MIN_FLOOR_NORMAL_Z {
            let axis = normal.truncate().perp().normalize();
            let extreme = |sign: f32| {
                corners
                    .into_iter()
                    .max_by(|a, b| (sign * axis.dot(a.truncate())).total_cmp(&(sign * axis.dot(b.truncate()))))
            };
            let [from, to] = [-1.0, 1.0].map(|sign| extreme(sign).unwrap_or(a).truncate());
            let heights_m = [a.z.min(b.z).min(c.z), a.z.max(b.z).max(c.z)];
            let rounded = [from.x, from.y, to.x, to.y, heights_m[0], heights_m[1]]
                .map(|value| (value / WALL_RESOLUTION_M).round() as i32);
            let (axis, length_m) = (to - from).normalize_and_length();
            if length_m > WALL_RESOLUTION_M && heights_m[1] - heights_m[0] > WALL_RESOLUTION_M && walls.insert(rounded)
            {
                self.add_obstacle(Obstacle {
                    centre: from.midpoint(to),
                    axis,
                    half_size_m: Vec2::X * length_m / 2.0,
                    heights_m,
                });
            }
        }
    }

    fn add_obstacle(&mut self, obstacle: Obstacle) {
        let footprint = obstacle.footprint(DVec2::ZERO);
        let reach_m = Vec2::new(footprint.reach_m(Vec2::X), footprint.reach_m(Vec2::Y)).as_dvec2();
        self.obstacles.insert(Aabb::new(footprint.centre - reach_m, footprint.centre + reach_m), obstacle);
    }

    /// The land at a place within the tile.
    pub(super) fn land(&self, place: DVec2) -> Floor {
        let chunk = ChunkKey::containing(0, place);
        let (_, patch) = self.land.iter().find(|(key, _)| *key == chunk).unwrap_or(&self.land[0]);
        let water_depth_m = patch.water_depth_m(place).min(MAX_SINKING_M);
        Floor { z: patch.height_and_slope(place).0 - f64::from(water_depth_m), is_paved: false, water_depth_m }
    }

    /// The highest road, pavement or other built floor that a wheel is above or can step up onto.
    pub(super) fn built_floor(&self, wheel: DVec3) -> Option<Floor> {
        let local = wheel - self.origin;
        let triangles =
            self.floors.cells.items_at(local.truncate()).iter().map(|&index| &self.floors.items[index as usize]);
        let floors =
            triangles.filter_map(|triangle| Some((triangle.height_at(local.truncate().as_vec2())?, triangle.is_paved)));
        let highest =
            floors.filter(|&(z, _)| f64::from(z) < local.z + MAX_STEP_UP_M).max_by(|a, b| a.0.total_cmp(&b.0));
        highest.map(|(z, is_paved)| Floor { z: self.origin.z + f64::from(z), is_paved, water_depth_m: 0.0 })
    }

    pub(super) fn obstacles(&self, area: Aabb) -> impl Iterator<Item = FixedObstacle> {
        let mut indices: Vec<u32> =
            self.obstacles.cells.items_near_box(area.map(|at| at - self.origin.truncate())).copied().collect();
        indices.sort_unstable();
        indices.dedup();
        indices.into_iter().map(|index| &self.obstacles.items[index as usize]).map(|obstacle| {
            let [low_m, high_m] = obstacle.heights_m.map(|z| self.origin.z + f64::from(z));
            FixedObstacle { footprint: obstacle.footprint(self.origin.truncate()), heights_m: low_m..high_m }
        })
    }
}

impl Obstacle {
    fn footprint(&self, origin: DVec2) -> OrientedBox {
        OrientedBox { centre: origin + self.centre.as_dvec2(), axis: self.axis, half_size_m: self.half_size_m }
    }
}

impl FloorTriangle {
    fn height_at(&self, place: Vec2) -> Option<f32> {
        let (mut weighted_m, mut total) = (0.0, 0.0);
        for (index, opposite) in self.corners.iter().enumerate() {
            let [from, to] = [1, 2].map(|step| self.corners[(index + step) % 3].truncate());
            let weight = (to - from).perp_dot(place - from);
            if weight < -FLOOR_OVERLAP_M * from.distance(to) {
                return None;
            }
            (weighted_m, total) = (weighted_m + weight.max(0.0) * opposite.z, total + weight.max(0.0));
        }
        // The margins of a sliver's long edges meet far beyond its tip.
        let is_near = area_of(self.corners).expanded(FLOOR_OVERLAP_M.into()).contains(place.as_dvec2());
        (is_near && total > 0.0).then(|| weighted_m / total)
    }
}

/// The part of an area, relative to a tile's middle, that the tile is ever asked about. A faulty map's building may be
/// far larger.
fn within_reach(area: Aabb) -> Aabb {
    const REACH_M: f64 = 200.0;
    area.map(|corner| corner.clamp(DVec2::splat(-REACH_M), DVec2::splat(REACH_M)))
}

fn area_of(corners: [Vec3; 3]) -> Aabb {
    Aabb::from_points(corners.map(|corner| corner.truncate().as_dvec2()))
}
