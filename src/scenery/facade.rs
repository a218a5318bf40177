//! One wall of a building, with its windows, door and shop front.

use std::f32::consts::TAU;
use std::ops::Range;

use fastrand::Rng;
use glam::{Vec2, Vec3};

use super::building::Style;
use super::roof::Roof;
use super::{Detail, Dice};
use crate::geom::{Material, Mesh, MeshVertex, Quad, Surface};

pub(super) const FLOOR_M: f32 = 3.1;
/// The width of wall that one window takes.
const BAY_M: f32 = 3.0;
/// What each layer stands out from the one below, to be clear of it in the depth buffer.
const LAYER_M: f32 = 0.03;
/// The bit of a wall's trim for a ground floor of shops, as in `rooms.wgsl`.
pub(super) const SHOPS: i8 = 2;
const FRAME: Surface = Surface::matte(0xF2F0EA);
const PANES: [u32; 5] = [0x26323C, 0x2F3E4A, 0x202830, 0x3A4852, 0x55595A];
const TINTED_GLASS: [u32; 4] = [0x3C5A70, 0x35525A, 0x2C3C50, 0x54707F];
const JOINERY: [u32; 6] = [0x2F4A3A, 0x7A2A26, 0x27405E, 0x4A3426, 0x33353A, 0xB0802C];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Glazing {
    Windows,
    /// Windows, with balconies on the long walls.
    Balconies,
    /// A band of glass along each floor.
    Ribbons,
    /// Glass from the first floor to the roof, between fins.
    Curtain,
    /// A church's tall pointed windows.
    Lancets,
}

pub(super) struct Facade {
    /// The ends of the ground floor, seen from outside.
    pub left: Vec3,
    pub right: Vec3,
    /// How far the wall goes on below it.
    pub plinth_m: f32,
    /// The floors in view, up to the top one.
    pub floors: Range<u8>,
    pub is_front: bool,
    pub style: Style,
    pub detail: Detail,
}

impl Facade {
    /// All the walls of a building get the same seed, and so the same colours.
    pub(super) fn draw(&self, mesh: &mut Mesh, seed: u64) {
        let first = mesh.vertices.len();
        self.draw_wall(mesh, seed);
        self.number_rooms(&mut mesh.vertices[first..], seed);
    }

    /// As a mapped building's is: one quad, whose windows the shader draws.
    pub(super) fn draw_flat(&self, mesh: &mut Mesh) {
        let material = match self.style.glazing {
            Glazing::Windows | Glazing::Lancets => Material::Windows,
            Glazing::Balconies => Material::Balconies,
            Glazing::Ribbons | Glazing::Curtain => Material::Ribbons,
        };
        let (quad, bays) =
            (self.patch(0.0..self.width_m(), -self.plinth_m..height_m(self.floors.end), 0), self.bays(BAY_M).count());
        mesh.wall(
            quad,
            0.0..bays as f32,
            -self.plinth_m / FLOOR_M..self.floors.end.into(),
            Surface { material, ..self.style.walls },
            0,
        );
    }

    /// Gives glass its place in bays and floors, from which the shader lights some rooms at night. Each wall counts its
    /// bays from a number of its own, so that no two are lit alike.
    fn number_rooms(&self, vertices: &mut [MeshVertex], seed: u64) {
        let (along, bays) = ((self.right - self.left).normalize_or_zero(), self.bays(BAY_M).count() as f32);
        let side = (along.truncate().to_angle() + TAU) as u64;
        let first_bay = f32::from(Rng::with_seed(seed ^ side).u16(2..400));
        for vertex in vertices.iter_mut().filter(|vertex| vertex.material == Material::Glass as u8) {
            let offset = Vec3::from(vertex.position) - self.left;
            let place = [first_bay + offset.dot(along) / self.width_m() * bays, offset.z / FLOOR_M];
            vertex.set_on_wall(place, if self.is_front && self.style.shop { SHOPS } else { 0 });
        }
    }

    fn draw_wall(&self, mesh: &mut Mesh, seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let joinery = Surface::matte(rng.pick(JOINERY));
        let tinted = Surface::new(Material::Glass, rng.pick(TINTED_GLASS));
        let has_shutters = rng.chance(0.35) && self.style.glazing == Glazing::Windows && self.style.roof != Roof::Flat;
        let (whole, top_m) = (0.0..self.width_m(), height_m(self.floors.end));
        let walls = self.style.walls;
        mesh.quad(self.patch(whole.clone(), -self.plinth_m..0.35, 0), walls.shaded(0.6));
        mesh.quad(self.patch(whole.clone(), 0.35..top_m, 0), walls);
        if self.floors.is_empty() {
            return;
        }

        let has_shop = self.is_front && self.style.shop;
        let floors = self.floors.start.max(has_shop.into())..self.floors.end;
        match self.style.glazing {
            Glazing::Windows | Glazing::Balconies => {
                floors.for_each(|floor| self.windows(mesh, floor, joinery, has_shutters, rng))
            }
            Glazing::Ribbons => {
                floors.for_each(|floor| self.glass_band(mesh, height_m(floor) + 1.0..height_m(floor) + 2.6, tinted))
            }
            Glazing::Curtain => self.curtain(mesh, floors, tinted),
            Glazing::Lancets => self.lancets(mesh),
        }
        if has_shop {
            self.shop_front(mesh, joinery, rng);
        }
        if self.is_front && self.detail == Detail::Near && self.floors.end > 2 && self.style.glazing == Glazing::Windows
        {
            for course_m in [FLOOR_M + 0.1, top_m - 0.3] {
                self.ledge(mesh, whole.clone(), course_m..course_m + 0.2, 0.12, FRAME.shaded(0.94));
            }
        }
    }

    fn width_m(&self) -> f32 {
        self.left.distance(self.right)
    }

    /// The middles of an odd number of bays, so that a door can be central.
    fn bays(&self, bay_m: f32) -> impl Iterator<Item = f32> + use<> {
        let (count, width_m) = (((self.width_m() / bay_m - 0.6) as u16) | 1, self.width_m());
        (0..count).map(move |bay| (f32::from(bay) + 0.5) * width_m / f32::from(count))
    }

    fn point(&self, along_m: f32, up_m: f32, layer: u8) -> Vec3 {
        let along = (self.right - self.left).normalize_or_zero();
        self.left + along * along_m + Vec3::Z * up_m + along.cross(Vec3::Z) * LAYER_M * f32::from(layer)
    }

    fn patch(&self, x: Range<f32>, z: Range<f32>, layer: u8) -> Quad {
        Quad(
            [(x.start, z.start), (x.end, z.start), (x.end, z.end), (x.start, z.end)]
                .map(|(x, z)| self.point(x, z, layer)),
        )
    }

    fn ledge(&self, mesh: &mut Mesh, x: Range<f32>, z: Range<f32>, out_m: f32, surface: Surface) {
        mesh.slab(self.patch(x, z, 0), out_m, surface);
    }

    fn windows(&self, mesh: &mut Mesh, floor: u8, joinery: Surface, has_shutters: bool, rng: &mut Rng) {
        let (level_m, near) = (height_m(floor), self.detail == Detail::Near);
        let has_balconies = self.style.glazing == Glazing::Balconies && floor > 0 && self.width_m() > 16.0;
        for (bay, x) in self.bays(BAY_M).enumerate() {
            let is_door = self.is_front && floor == 0 && (x - self.width_m() / 2.0).abs() < 0.1;
            let is_balcony = has_balconies && bay % 2 == 1;
            let pane = Surface::new(Material::Glass, rng.pick(PANES));
            let (sill_m, fill) = if is_door { (-0.3, joinery) } else { (level_m + 0.95, pane) };
            let (half_m, head_m) = (if is_balcony { 1.0 } else { 0.58 }, level_m + 2.45);
            mesh.quad(self.patch(x - half_m..x + half_m, sill_m..head_m, 2), fill);
            if near {
                mesh.quad(self.patch(x - half_m - 0.12..x + half_m + 0.12, sill_m - 0.16..head_m + 0.12, 1), FRAME);
            }
            if near && self.is_front && !is_door {
                mesh.quad(self.patch(x - 0.035..x + 0.035, sill_m..head_m, 3), FRAME);
            }
            if near && has_shutters && !is_door {
                for x in [x - 1.2, x + 0.72] {
                    mesh.quad(self.patch(x..x + 0.48, sill_m..head_m, 1), joinery.shaded(1.25));
                }
            }
            if is_balcony {
                self.ledge(mesh, x - 1.5..x + 1.5, level_m - 0.1..level_m + 1.0, 1.2, self.style.walls.shaded(0.82));
            }
        }
    }

    fn glass_band(&self, mesh: &mut Mesh, up: Range<f32>, glass: Surface) {
        mesh.quad(self.patch(0.7..self.width_m() - 0.7, up.clone(), 1), glass);
        if self.detail == Detail::Near {
            for x in self.bays(BAY_M) {
                mesh.quad(self.patch(x - 0.06..x + 0.06, up.clone(), 2), self.style.walls.shaded(0.7));
            }
        }
    }

    fn curtain(&self, mesh: &mut Mesh, floors: Range<u8>, glass: Surface) {
        let (across, up) = (0.5..self.width_m() - 0.5, height_m(floors.start) + 0.4..height_m(floors.end) - 0.3);
        mesh.quad(self.patch(across.clone(), up.clone(), 1), glass);
        for level_m in floors.skip(1).map(height_m) {
            mesh.quad(self.patch(across.clone(), level_m - 0.35..level_m + 0.35, 2), glass.shaded(0.62));
        }
        for x in self.bays(BAY_M) {
            self.ledge(mesh, x - 0.14..x + 0.14, up.clone(), 0.25, self.style.walls);
        }
    }

    fn lancets(&self, mesh: &mut Mesh) {
        const TOWER_FLOORS: u8 = 8;
        let head_m = height_m(self.floors.end) - 2.0;
        if self.floors.end >= TOWER_FLOORS {
            self.tower(mesh, head_m - 10.5);
        }
        for x in self.bays(5.0) {
            for (layer, rim_m, surface) in
                [(1, 0.25, self.style.walls.shaded(0.8)), (2, 0.0, Surface::new(Material::Glass, PANES[0]))]
            {
                let (half_m, sill_m) = (0.8 + rim_m, head_m - 7.0 - rim_m);
                let arch = [
                    (-half_m, sill_m),
                    (half_m, sill_m),
                    (half_m, head_m - 1.4),
                    (0.0, head_m + rim_m),
                    (-half_m, head_m - 1.4),
                ];
                mesh.face(&arch.map(|(across, up)| self.point(x + across, up, layer)), surface);
            }
        }
    }

    /// A church tower's clock, string courses and door.
    fn tower(&self, mesh: &mut Mesh, clock_m: f32) {
        let (middle_m, stone) = (self.width_m() / 2.0, self.style.walls.shaded(0.8));
        for course_m in [clock_m - 9.0, clock_m - 2.8, clock_m + 2.4, clock_m + 11.9] {
            self.ledge(mesh, -0.2..self.width_m() + 0.2, course_m..course_m + 0.45, 0.22, stone);
        }
        for (layer, radius_m, surface) in [(1, 1.75, Surface::matte(JOINERY[2])), (2, 1.45, FRAME)] {
            let rim = (0..16u8).map(|step| Vec2::from_angle(f32::from(step) * TAU / 16.0) * radius_m);
            mesh.face(&rim.map(|at| self.point(middle_m + at.x, clock_m + at.y, layer)).collect::<Vec<_>>(), surface);
        }
        for (across, up) in [(-0.1..0.1, 0.0..1.3), (-0.1..0.9, -0.1..0.1)] {
            let hand =
                self.patch(middle_m + across.start..middle_m + across.end, clock_m + up.start..clock_m + up.end, 3);
            mesh.quad(hand, Surface::matte(JOINERY[4]));
        }
        if self.is_front {
            self.ledge(mesh, middle_m - 1.7..middle_m + 1.7, -0.3..4.4, 0.1, stone);
            mesh.quad(self.patch(middle_m - 1.2..middle_m + 1.2, -0.3..3.9, 5), Surface::matte(JOINERY[3]));
        }
    }

    fn shop_front(&self, mesh: &mut Mesh, joinery: Surface, rng: &mut Rng) {
        let (across, has_awning) = (0.4..self.width_m() - 0.4, rng.chance(0.45));
        mesh.quad(self.patch(across.clone(), -0.3..3.05, 1), joinery);
        let half_m = self.width_m() / self.bays(BAY_M).count() as f32 / 2.0 - 0.5;
        for x in self.bays(BAY_M) {
            let sill_m = if (x - self.width_m() / 2.0).abs() < 0.1 { 0.0 } else { 0.5 };
            mesh.quad(self.patch(x - half_m..x + half_m, sill_m..2.35, 2), Surface::new(Material::Glass, PANES[3]));
        }
        if self.detail == Detail::Far {
            return;
        }
        let middle_m = self.width_m() / 2.0;
        mesh.quad(self.patch(middle_m - 1.6..middle_m + 1.6, 2.62..2.88, 2), FRAME);
        if has_awning {
            let stripes = (self.width_m() / 0.6) as u8 | 1;
            let [lip, hinge] = [self.patch(across.clone(), 2.1..2.1, 40), self.patch(across, 2.55..2.55, 1)];
            let canvas = Quad([lip.0[0], lip.0[1], hinge.0[1], hinge.0[0]]);
            for stripe in 0..stripes {
                let [from, to] = [stripe, stripe + 1].map(|edge| f32::from(edge) / f32::from(stripes));
                let (cloth, strip) =
                    (if stripe % 2 == 0 { joinery.shaded(1.3) } else { FRAME }, canvas.part(from..to, 0.0..1.0, 0.0));
                let [a, b, c, d] = strip.0;
                mesh.quad(strip, cloth);
                mesh.face(&[d, c, b, a], cloth);
            }
        }
    }
}

fn height_m(floors: u8) -> f32 {
    f32::from(floors) * FLOOR_M
}
