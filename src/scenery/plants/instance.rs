//! The GPU instance of one plant or rock, and the list of the instances in one tile.

use bytemuck::{Pod, Zeroable};
use fastrand::Rng;
use glam::{DVec3, Vec3};

use super::fixed_position::FixedPosition;
use super::models::Species;
use crate::geom::Aabb;
use crate::scenery::RngExt;
use crate::terrain::Habitat;

/// The greatest distance at which a plant is drawn. More distant woods are only a colour on the land.
pub(super) const MAX_DRAW_DISTANCE_M: f64 = 3200.0;
/// A plant is drawn within this many times its height. At that distance it is 4 pixels tall at 1080p.
const DRAW_DISTANCE_IN_HEIGHTS: f64 = 260.0;
/// All the trees of a wood are drawn within this distance. The plants' shaders use the same value.
const WOOD_THINNING_START_M: f64 = 1000.0;

/// One plant or rock. Its GPU attributes are `Sint32x3`, `Uint16x2`, `Uint8x4` and `Unorm8x4`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PlantInstance {
    pub foot: FixedPosition,
    height_cm: u16,
    /// The distance by which the plant has shrunk to nothing, at high quality.
    draw_distance_m: u16,
    species: u8,
    /// The rotation about the vertical axis, in 256ths of a turn.
    yaw: u8,
    /// The plant's width relative to its model's width, in 128ths.
    width_scale: u8,
    /// This flag is 1 if the crown widens with distance, to close the gaps left by trees that are no longer drawn.
    widens: u8,
    /// For a plant, the square root of its leaves' albedo. For a rock, the [`pack_soil`] values that decide its colour.
    tint: [u8; 4],
}

impl PlantInstance {
    pub(super) fn new(species: Species, foot: DVec3, height_m: f64, habitat: &Habitat, rng: &mut Rng) -> Self {
        const DESERT_TINT: Vec3 = Vec3::new(1.3, 1.0, 1.25);
        let [dark, pale] = species.leaf_albedos();
        let leaves =
            dark.lerp(pale, rng.f32()) * Vec3::ONE.lerp(DESERT_TINT, habitat.desert) * (0.85 + 0.3 * rng.f32());
        Self {
            foot: FixedPosition::from_world(foot),
            height_cm: (height_m * 100.0) as u16,
            draw_distance_m: ((height_m * DRAW_DISTANCE_IN_HEIGHTS).min(MAX_DRAW_DISTANCE_M) * rng.between(0.8, 1.0))
                as u16,
            species: species as u8,
            yaw: rng.u8(..),
            width_scale: rng.u8(112..148),
            widens: 0,
            tint: if species.is_rock() {
                pack_soil(habitat)
            } else {
                leaves.map(f32::sqrt).extend(0.0).to_array().map(to_unorm8)
            },
        }
    }

    /// Makes the plant a tree in a wood. Fewer such trees are drawn with distance, and their crowns widen to
    /// compensate.
    pub(super) fn thinned_with_distance(self, rng: &mut Rng) -> Self {
        Self { widens: 1, ..self.drawn_within(WOOD_THINNING_START_M / rng.f64().powf(0.75)) }
    }

    /// Limits the distance at which the plant is drawn.
    pub(super) fn drawn_within(self, reach_m: f64) -> Self {
        Self { draw_distance_m: self.draw_distance_m.min(reach_m as u16), ..self }
    }

    pub(crate) fn species(&self) -> Species {
        Species::ALL[usize::from(self.species)]
    }

    pub(crate) fn height_m(&self) -> f32 {
        f32::from(self.height_cm) / 100.0
    }

    /// The radius of the trunk or the rock, if it would stop a car.
    pub(crate) fn solid_radius_m(&self) -> Option<f32> {
        Some(self.species().solid_radius()? * self.height_m() * f32::from(self.width_scale) / 128.0)
    }

    pub(crate) fn draw_distance_m(&self) -> f32 {
        self.draw_distance_m.into()
    }
}

/// Packs the properties of a habitat from which `palette.wgsl` works out the colours of grass and rock.
pub(super) fn pack_soil(habitat: &Habitat) -> [u8; 4] {
    [habitat.arid, habitat.warmth, habitat.damp, habitat.altitude].map(to_unorm8)
}

pub(super) fn to_unorm8(fraction: f32) -> u8 {
    (fraction * 255.0 + 0.5) as u8
}

/// The plants and rocks of one tile or one grass patch.
#[derive(Debug, PartialEq)]
pub(crate) struct PlantBatch {
    /// The plants in order of decreasing draw distance, so that any distance needs only the start of the list.
    pub plants: Vec<PlantInstance>,
    /// The bounding box of the plants' crowns.
    pub bounds: Aabb<DVec3>,
}

impl Default for PlantBatch {
    fn default() -> Self {
        Self::new(Vec::new(), DVec3::ZERO)
    }
}

impl PlantBatch {
    /// Sorts plants into a batch. `near` is any point close to the plants.
    pub(super) fn new(mut plants: Vec<PlantInstance>, near: DVec3) -> Self {
        plants.sort_by_key(|plant| std::cmp::Reverse(plant.draw_distance_m));
        let origin = FixedPosition::from_world(near);
        let corners = plants.iter().flat_map(|plant| {
            let (foot, size_m) = (plant.foot.relative_to(origin), plant.height_m() * 1.2 + 2.0);
            [foot - size_m, foot + size_m]
        });
        let bounds = Aabb::from_points(corners).map(|corner| near + corner.as_dvec3());
        Self { plants, bounds }
    }

    /// The plants that are drawn when the camera is at this distance.
    pub(crate) fn drawn_at(&self, distance_m: f32) -> &[PlantInstance] {
        &self.plants[..self.plants.partition_point(|plant| plant.draw_distance_m() > distance_m)]
    }
}

#[cfg(test)]
impl PlantBatch {
    pub(crate) fn with_one_plant(species: Species, foot: DVec3, height_m: f64) -> Self {
        Self::new(vec![PlantInstance::new(species, foot, height_m, &Habitat::default(), &mut Rng::with_seed(1))], foot)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wood_thins_as_fast_as_the_shader_widens_its_crowns() {
        let rng = &mut Rng::with_seed(1);
        let tree = |_| {
            PlantInstance::new(Species::Spruce, DVec3::ZERO, 20.0, &Habitat::default(), rng).thinned_with_distance(rng)
        };
        let wood = PlantBatch::new((0..10_000).map(tree).collect(), DVec3::ZERO);
        for distance_m in [500.0, 1300.0, 1900.0] {
            let widening = (distance_m / WOOD_THINNING_START_M).max(1.0).powf(0.667);
            let crowns = wood.drawn_at(distance_m as f32).len() as f64 * widening * widening;
            assert!((crowns - 10_000.0).abs() < 400.0, "{crowns} at {distance_m} m");
        }
        assert!(wood.drawn_at(MAX_DRAW_DISTANCE_M as f32).is_empty());
    }
}
