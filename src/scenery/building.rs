//! A generated building, raised from its footprint into a mesh.

use fastrand::Rng;
use glam::{DVec2, DVec3};

use super::Detail;
use super::facade::{FLOOR_M, Facade, Glazing};
use super::footprint::Footprint;
use super::levels::Levels;
use super::roof::{self, Roof};
use crate::geom::{Material, Mesh, Quad, Surface};

const PAVING: Surface = Surface::matte(0x9C9890);
const HEDGE: Surface = Surface::new(Material::Foliage, 0x3E5634);
/// A forecourt runs under the edge of the pavement, which hides the join.
const FORECOURT_TO_KERB_M: f64 = 1.6;
const PAVING_M: f64 = 0.08;
const HEDGE_TO_KERB_M: f32 = 3.3;

#[derive(Clone, Copy)]
pub(super) struct Style {
    pub walls: Surface,
    /// Of the roof.
    pub covering: Surface,
    pub glazing: Glazing,
    pub roof: Roof,
    pub shop: bool,
    /// A hedge and a path in front, in place of paving.
    pub garden: bool,
}

pub(super) struct Building {
    pub footprint: Footprint,
    /// The bottom of the walls, which is under the ground all round.
    pub base_m: f64,
    pub ground_floor_m: f64,
    pub floors: u8,
    /// For each wall, the floors that a neighbour covers.
    pub hidden_floors: Vec<u8>,
    /// The ground between the pavement and the front wall, as a `Quad`'s corners seen from the street.
    pub forecourt: Option<[DVec3; 4]>,
    pub style: Style,
    pub seed: u64,
}

impl Building {
    pub(super) fn forecourt(footprint: &Footprint, to_kerb_m: f64, levels: &Levels) -> [DVec3; 4] {
        let [left, right, back_right, back_left] = footprint.corners;
        let out =
            |front: DVec2, back: DVec2| front + (front - back).normalize_or_zero() * (to_kerb_m - FORECOURT_TO_KERB_M);
        let plan = [out(left, back_left), out(right, back_right), right, left];
        plan.map(|corner| corner.extend(levels.height_m(corner) + PAVING_M))
    }

    pub(super) fn draw(&self, mesh: &mut Mesh, origin: DVec3, detail: Detail) {
        let local = |corner: DVec2, height_m: f64| (corner.extend(height_m) - origin).as_vec3();
        let mut rng = Rng::with_seed(self.seed);
        for (index, [from, to]) in self.footprint.walls().enumerate() {
            let facade = Facade {
                left: local(from, self.ground_floor_m),
                right: local(to, self.ground_floor_m),
                plinth_m: (self.ground_floor_m - self.base_m) as f32,
                floors: self.hidden_floors.get(index).copied().unwrap_or(0)..self.floors,
                is_front: index == 0,
                style: self.style,
                detail,
            };
            if detail == Detail::Distant { facade.draw_flat(mesh) } else { facade.draw(mesh, self.seed) }
        }
        let eaves_m = self.ground_floor_m + f64::from(FLOOR_M) * f64::from(self.floors);
        roof::draw(mesh, self.footprint.corners.map(|corner| local(corner, eaves_m)), &self.style, detail, &mut rng);

        match self.forecourt.map(|corners| Quad(corners.map(|corner| (corner - origin).as_vec3()))) {
            Some(_) if detail == Detail::Distant => {}
            Some(garden) if self.style.garden => draw_garden(mesh, garden, detail),
            Some(forecourt) => mesh.quad(forecourt, PAVING),
            None => {}
        }
    }
}

fn draw_garden(mesh: &mut Mesh, garden: Quad, detail: Detail) {
    mesh.quad(garden.part(0.42..0.58, 0.0..1.0, 0.0), PAVING);
    if detail == Detail::Near {
        let depth_m = garden.0[0].distance(garden.0[3]);
        let from_m = HEDGE_TO_KERB_M - FORECOURT_TO_KERB_M as f32;
        for across in [-0.15..0.4, 0.6..1.15] {
            mesh.slab(garden.part(across, from_m / depth_m..(from_m + 0.7) / depth_m, -0.3), 1.3, HEDGE);
        }
    }
}
