//! One plant or rock as the GPU draws it, and all those of one tile.

use bytemuck::{Pod, Zeroable};
use fastrand::Rng;
use glam::{DVec3, IVec3, Vec3};

use super::Dice;
use super::flora::Species;
use crate::terrain::Habitat;

/// Beyond this, woods are only a colour on the land.
pub(crate) const FARTHEST_M: f64 = 3200.0;
/// A plant is drawn within this many times its height, where it is 4 pixels tall at 1080p.
const REACH_HEIGHTS: f64 = 260.0;
/// A wood has all its trees within this distance. `plant.wgsl` has the same.
const WHOLE_WOOD_M: f64 = 1000.0;

/// A position in steps of 1/1,024 m that wrap round. The difference of two is exact however far out they are, so
/// plants need no origin of their own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Place(IVec3);

impl Place {
    /// `flora.wgsl` has the same.
    pub(super) const STEPS_A_METRE: f64 = 1024.0;

    pub(crate) fn of(point: DVec3) -> Self {
        Self((point * Self::STEPS_A_METRE).round().as_i64vec3().as_ivec3())
    }

    /// Right within 2,000 km.
    pub(crate) fn seen_from(self, eye: Self) -> Vec3 {
        self.0.wrapping_sub(eye.0).as_vec3() / Self::STEPS_A_METRE as f32
    }
}

/// As vertex attributes: `Sint32x3`, `Uint16x2`, `Uint8x4`, `Unorm8x4`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Plant {
    pub foot: Place,
    height_cm: u16,
    /// At high quality it has shrunk away by this distance.
    reach_m: u16,
    species: u8,
    /// In 256ths of a circle.
    turn: u8,
    /// Its width over the usual, in 128ths.
    girth: u8,
    /// 1 if its crown widens with distance, to close the gaps left by those that are no longer drawn.
    widens: u8,
    /// The square roots of its leaves' albedo. For a rock, the [`soil`] that gives it its colour.
    tint: [u8; 4],
}

impl Plant {
    pub(super) fn new(species: Species, foot: DVec3, height_m: f64, habitat: &Habitat, rng: &mut Rng) -> Self {
        const PARCHED: Vec3 = Vec3::new(1.3, 1.0, 1.25);
        let [dark, pale] = species.leaves();
        let leaves = dark.lerp(pale, rng.f32()) * Vec3::ONE.lerp(PARCHED, habitat.desert) * (0.85 + 0.3 * rng.f32());
        Self {
            foot: Place::of(foot),
            height_cm: (height_m * 100.0) as u16,
            reach_m: ((height_m * REACH_HEIGHTS).min(FARTHEST_M) * rng.between(0.8, 1.0)) as u16,
            species: species as u8,
            turn: rng.u8(..),
            girth: rng.u8(112..148),
            widens: 0,
            tint: if species.is_rock() {
                soil(habitat)
            } else {
                leaves.map(f32::sqrt).extend(0.0).to_array().map(byte)
            },
        }
    }

    /// One of many in a wood, of which ever fewer are drawn with distance.
    pub(super) fn in_a_wood(self, rng: &mut Rng) -> Self {
        Self { widens: 1, ..self.seen_within(WHOLE_WOOD_M / rng.f64().powf(0.75)) }
    }

    pub(super) fn seen_within(self, reach_m: f64) -> Self {
        Self { reach_m: self.reach_m.min(reach_m as u16), ..self }
    }

    pub(crate) fn species(&self) -> Species {
        Species::ALL[usize::from(self.species)]
    }

    pub(crate) fn height_m(&self) -> f32 {
        f32::from(self.height_cm) / 100.0
    }

    pub(crate) fn reach_m(&self) -> f32 {
        self.reach_m.into()
    }
}

/// What the colours of turf and rock depend on, for `palette.wgsl`.
pub(super) fn soil(habitat: &Habitat) -> [u8; 4] {
    [habitat.arid, habitat.warmth, habitat.damp, habitat.altitude].map(byte)
}

pub(super) fn byte(share: f32) -> u8 {
    (share * 255.0 + 0.5) as u8
}

/// The plants of a tile.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Stand {
    /// Those seen from farthest come first, so that any distance needs only the start of the list.
    pub plants: Vec<Plant>,
    /// Of the box round their crowns.
    pub corners: [DVec3; 2],
}

impl Stand {
    /// `near` is any point of the tile.
    pub(super) fn new(mut plants: Vec<Plant>, near: DVec3) -> Self {
        plants.sort_by_key(|plant| std::cmp::Reverse(plant.reach_m));
        let origin = Place::of(near);
        let corners = plants.iter().fold([Vec3::MAX, Vec3::MIN], |[min, max], plant| {
            let (foot, size_m) = (plant.foot.seen_from(origin), plant.height_m() * 1.2 + 2.0);
            [min.min(foot - size_m), max.max(foot + size_m)]
        });
        Self { plants, corners: corners.map(|corner| near + corner.as_dvec3()) }
    }

    /// Those that are drawn at a distance.
    pub(crate) fn reaching(&self, distance_m: f32) -> &[Plant] {
        &self.plants[..self.plants.partition_point(|plant| plant.reach_m() > distance_m)]
    }
}

#[cfg(test)]
impl Stand {
    pub(crate) fn of_one(species: Species, foot: DVec3, height_m: f64) -> Self {
        Self::new(vec![Plant::new(species, foot, height_m, &Habitat::default(), &mut Rng::with_seed(1))], foot)
    }
}

#[cfg(test)]
mod tests {
    use glam::{dvec3, vec3};

    use super::*;

    #[test]
    fn places_differ_exactly_however_far_out_they_are() {
        // The second is where the steps wrap round.
        for eye in [0.0, 2_097_151.0, 1e7, -1e9].map(|out_m| dvec3(out_m, -out_m, 900.0)) {
            let seen = Place::of(eye + dvec3(2500.125, -0.5, 3.0)).seen_from(Place::of(eye));
            assert_eq!(seen, vec3(2500.125, -0.5, 3.0), "from {eye}");
        }
    }

    #[test]
    fn a_wood_thins_as_fast_as_the_shader_widens_its_crowns() {
        let rng = &mut Rng::with_seed(1);
        let tree = |_| Plant::new(Species::Spruce, DVec3::ZERO, 20.0, &Habitat::default(), rng).in_a_wood(rng);
        let wood = Stand::new((0..10_000).map(tree).collect(), DVec3::ZERO);
        for distance_m in [500.0, 1300.0, 1900.0] {
            let widening = (distance_m / WHOLE_WOOD_M).max(1.0).powf(0.667);
            let crowns = wood.reaching(distance_m as f32).len() as f64 * widening * widening;
            assert!((crowns - 10_000.0).abs() < 400.0, "{crowns} at {distance_m} m");
        }
        assert!(wood.reaching(FARTHEST_M as f32).is_empty());
    }
}
