//! One wall modelled in triangles, with its windows, door, balconies and shop front.
//!
//! Positions on the wall are metres along from its left end, and metres up from the ground floor.

use std::f32::consts::TAU;
use std::ops::Range;

use fastrand::Rng;
use glam::{FloatExt, Vec2};

use super::door::{JOINERY_COLOURS, STONE, ZINC, add_door};
use super::shop_front::add_shop_fronts;
use super::wall_plane::WallPlane;
use super::wall_relief::WallRelief;
use super::window_layout::{MODELLED_BAY_M, TRIM_VARIANT_SHIFT, odd_bay_count};
use crate::geom::{Material, Mesh, MeshVertex, Surface, TileDetail};
use crate::scenery::RngExt;
use crate::scenery::buildings::building::{Glazing, STOREY_M};

const CLOCK_FACE: Surface = Surface::matte(0xF2F0EA);

/// The floors up to this one are near enough to the eye for their sills and lintels to stand out from the wall.
const FLOORS_IN_RELIEF: u16 = 3;
const RIBBON_FLOORS_IN_RELIEF: u16 = 10;
/// The trim with which `facades.wgsl` draws a dark frame with one mullion.
const TRIM_DARK_FRAMES: i8 = 0b110_1000;
const PANE_COLOUR: u32 = 0x26323C;
const WINDOW: Surface = Surface::new(Material::Window, PANE_COLOUR);
/// The parts of its bay and of its floor that a window's opening is to the shader. `facades.wgsl` has the same.
const OPENING_BAYS: Range<f32> = 19.0 / 64.0..45.0 / 64.0;
const OPENING_FLOORS: Range<f32> = 19.0 / 64.0..52.0 / 64.0;
const TINTED_GLASS_COLOURS: [u32; 4] = [0x3C5A70, 0x35525A, 0x2C3C50, 0x54707F];

pub(super) struct ModelledWall {
    /// The wall's face, with its foot at the level of the ground floor.
    pub plane: WallPlane,
    /// How far the wall continues below the ground floor.
    pub plinth_m: f32,
    /// The floors that no adjoining building hides. The range always ends at the top floor.
    pub floors: Range<u16>,
    pub surface: Surface,
    pub glazing: Glazing,
    /// Whether the wall has the door.
    pub is_front: bool,
    /// How far the door's sill lies below the ground floor.
    pub door_drop_m: f32,
    pub faces_street: bool,
    pub has_shop: bool,
    pub may_have_shutters: bool,
    pub detail: TileDetail,
}

/// What all the windows of one wall share.
struct WindowStyle {
    joinery: Surface,
    has_shutters: bool,
    has_surrounds: bool,
    /// The bits from which the shader picks the frames and their glazing bars.
    trim: i8,
    /// The number that the shader knows the wall's first bay by.
    first_bay: f32,
}

impl ModelledWall {
    /// Adds the wall to a mesh. All the walls of a building get the same seed, and so the same colours.
    pub(super) fn add_to(&self, mesh: &mut Mesh, seed: u64) {
        let side = ((self.plane.point(1.0, 0.0, 0) - self.plane.point(0.0, 0.0, 0)).truncate().to_angle() + TAU) as u64;
        // Each wall numbers its bays from its own random start, so that no two walls are lit alike.
        let (first, first_bay) = (mesh.vertices.len(), f32::from(Rng::with_seed(seed ^ side).u16(2..400)));
        self.add_faces(mesh, seed, first_bay);
        self.number_rooms(&mut mesh.vertices[first..], first_bay);
    }

    /// Gives each glass vertex its position in bays and floors, from which the shader lights some rooms at night.
    fn number_rooms(&self, vertices: &mut [MeshVertex], first_bay: f32) {
        let bays = self.bay_centres_m(MODELLED_BAY_M).count() as f32;
        for vertex in vertices
            .iter_mut()
            .filter(|vertex| [Material::Glass as u8, Material::ShopWindow as u8].contains(&vertex.material))
        {
            let [along_m, up_m] = self.plane.locate(vertex.position.into());
            let place = [first_bay + along_m / self.plane.width_m * bays, up_m / STOREY_M];
            vertex.set_on_wall(place, vertex.variant);
        }
    }

    fn add_faces(&self, mesh: &mut Mesh, seed: u64, first_bay: f32) {
        let rng = &mut Rng::with_seed(seed);
        let joinery = Surface::matte(rng.pick(JOINERY_COLOURS));
        let tinted = Surface::new(Material::Glass, rng.pick(TINTED_GLASS_COLOURS));
        let has_shutters = rng.chance(0.35) && self.may_have_shutters;
        let (whole, top_m) = (0.0..self.plane.width_m, floor_level_m(self.floors.end));
        let relief = WallRelief::new(self.plane, self.surface, &mut rng.fork());
        mesh.quad(self.plane.rectangle(whole, -self.plinth_m..0.35, 0), Surface::matte(0x77746E));
        relief.add_weathered_face(mesh, 0.35..top_m);
        if self.floors.is_empty() {
            return;
        }

        let floors = self.floors.start.max(self.has_shop.into())..self.floors.end;
        match self.glazing {
            Glazing::Windows | Glazing::Balconies => {
                let style = WindowStyle {
                    joinery,
                    has_shutters,
                    has_surrounds: rng.chance(0.55),
                    trim: rng.i8(0..32) << TRIM_VARIANT_SHIFT,
                    first_bay,
                };
                floors.for_each(|floor| self.add_windows(mesh, floor, &relief, &style));
            }
            Glazing::Ribbons => floors.for_each(|floor| self.add_ribbon(mesh, (first_bay, floor), tinted)),
            Glazing::CurtainWall => self.add_curtain_wall(mesh, floors, tinted),
            Glazing::Blank => {}
            Glazing::Lancets => self.add_lancets(mesh),
        }
        if self.has_shop {
            add_shop_fronts(mesh, self.plane, self.detail, &mut Rng::with_seed(!seed));
        }
        if self.detail == TileDetail::Near
            && self.may_have_shutters
            && self.floors.start == 0
            && self.plane.width_m > 8.0
        {
            self.plane.add_projecting_box(mesh, 0.02..0.11, -self.plinth_m..top_m, 0.12, ZINC);
        }
        if self.detail == TileDetail::Near
            && self.floors.start == 0
            && self.floors.end > 2
            && self.glazing == Glazing::Windows
        {
            relief.add_mouldings(mesh, top_m, self.faces_street, self.has_shop);
        }
    }

    /// The distances along the wall of the centres of its bays, which are about `bay_m` wide.
    fn bay_centres_m(&self, bay_m: f32) -> impl Iterator<Item = f32> + use<> {
        let (count, width_m) = (odd_bay_count(self.plane.width_m, bay_m), self.plane.width_m);
        (0..count).map(move |bay| (f32::from(bay) + 0.5) * width_m / f32::from(count))
    }

    fn add_windows(&self, mesh: &mut Mesh, floor: u16, relief: &WallRelief, style: &WindowStyle) {
        let WindowStyle { joinery, has_shutters, .. } = *style;
        let (level_m, near) = (floor_level_m(floor), self.detail == TileDetail::Near);
        let has_balconies = self.glazing == Glazing::Balconies && floor > 0 && self.plane.width_m > 16.0;
        for (bay, x) in self.bay_centres_m(MODELLED_BAY_M).enumerate() {
            let is_door = self.is_front && floor == 0 && (x - self.plane.width_m / 2.0).abs() < 0.1;
            let is_balcony = has_balconies && bay % 2 == 1;

            if is_door {
                let [left, right] = [-1.0, 1.0].map(|side| self.plane.point(x + side, -self.door_drop_m, 0));
                add_door(mesh, WallPlane::between(left, right), 1.0, joinery, self.detail);
                continue;
            }
            let (half_m, sill_m, head_m) =
                (if is_balcony { 1.0 } else { 0.62 }, level_m + if is_balcony { 0.1 } else { 0.9 }, level_m + 2.52);
            self.add_opening(
                mesh,
                (x - half_m..x + half_m, sill_m..head_m),
                (style.first_bay + bay as f32, floor),
                style.trim,
            );
            if near && !is_balcony {
                self.add_window_stonework(mesh, (x - half_m..x + half_m, sill_m..head_m), floor, style);
            }
            if near && !is_balcony && floor < FLOORS_IN_RELIEF + 1 {
                relief.add_sill_stains(mesh, x - half_m..x + half_m, sill_m - 0.12);
            }
            if near && self.faces_street && !is_balcony && (1..FLOORS_IN_RELIEF).contains(&floor) {
                relief.dress_window(mesh, x - half_m..x + half_m, sill_m..head_m, floor, bay);
            }
            if near && has_shutters {
                for x in [x - 1.2, x + 0.66] {
                    let shutter = self.plane.rectangle(x..x + 0.54, sill_m..head_m, 1);
                    mesh.quad(shutter, joinery.shaded(1.2));
                    mesh.quad(
                        shutter.sub_quad(0.13..0.87, 0.05..0.95, 0.004),
                        Surface { material: Material::Louvres, ..joinery.shaded(1.2) },
                    );
                }
            }
            if is_balcony {
                relief.add_balcony(mesh, x - 1.5..x + 1.5, level_m, joinery, self.detail);
            }
        }
    }

    /// Adds a window's sill, and any surround. On the lower floors of the front, the surround has a hood.
    fn add_window_stonework(&self, mesh: &mut Mesh, (x, z): (Range<f32>, Range<f32>), floor: u16, style: &WindowStyle) {
        let (plane, is_in_relief) = (self.plane, self.faces_street && floor < FLOORS_IN_RELIEF);
        let (outer, sill) = (x.start - 0.14..x.end + 0.14, z.start - 0.08..z.start);
        match is_in_relief {
            true => plane.add_projecting_box(mesh, outer.clone(), sill, 0.16, STONE),
            false => plane.add_ledge(mesh, outer.clone(), sill, 0.12, STONE),
        }
        if style.has_surrounds {
            mesh.quad(plane.moved_out(0.014).rectangle(outer.clone(), z.start..z.end + 0.14, 0), STONE);
            if is_in_relief {
                plane.add_projecting_box(
                    mesh,
                    outer.start - 0.05..outer.end + 0.05,
                    z.end + 0.12..z.end + 0.2,
                    0.14,
                    STONE,
                );
            }
        } else if self.surface.material == Material::Brick {
            mesh.quad(plane.moved_out(0.014).rectangle(outer, z.end..z.end + 0.23, 0), STONE.shaded(0.85));
        }
    }

    /// Adds a window, which the shader knows by its bay and its floor.
    fn add_opening(&self, mesh: &mut Mesh, (x, z): (Range<f32>, Range<f32>), (bay, floor): (f32, u16), trim: i8) {
        let [bays, floors] = [(OPENING_BAYS, bay), (OPENING_FLOORS, f32::from(floor))]
            .map(|(span, first)| first + span.start..first + span.end);
        mesh.wall(self.plane.rectangle(x, z, 1), bays, floors, WINDOW, trim);
    }

    /// The lower floors of a near wall have separate windows between a sill and a sunshade.
    fn add_ribbon(&self, mesh: &mut Mesh, (first_bay, floor): (f32, u16), glass: Surface) {
        let (across, up) = (0.7..self.plane.width_m - 0.7, floor_level_m(floor) + 1.0..floor_level_m(floor) + 2.6);
        if self.detail != TileDetail::Near || floor >= RIBBON_FLOORS_IN_RELIEF {
            return mesh.quad(self.plane.rectangle(across, up, 1), glass);
        }
        let bays = odd_bay_count(self.plane.width_m, MODELLED_BAY_M);
        let edge_m = |bay: u16| across.start.lerp(across.end, f32::from(bay) / f32::from(bays));
        for bay in 0..bays {
            self.add_opening(
                mesh,
                (edge_m(bay)..edge_m(bay + 1), up.clone()),
                (first_bay + f32::from(bay), floor),
                TRIM_DARK_FRAMES,
            );
        }
        self.plane.add_ledge(mesh, across.clone(), up.start - 0.07..up.start, 0.12, ZINC.shaded(1.6));
        self.plane.add_ledge(mesh, across, up.end..up.end + 0.1, 0.3, STONE);
    }

    fn add_curtain_wall(&self, mesh: &mut Mesh, floors: Range<u16>, glass: Surface) {
        let (across, up) =
            (0.5..self.plane.width_m - 0.5, floor_level_m(floors.start) + 0.4..floor_level_m(floors.end) - 0.3);
        mesh.quad(self.plane.rectangle(across.clone(), up.clone(), 1), glass);
        for level_m in floors.skip(1).map(floor_level_m) {
            mesh.quad(self.plane.rectangle(across.clone(), level_m - 0.35..level_m + 0.35, 2), glass.shaded(0.62));
        }
        for x in self.bay_centres_m(MODELLED_BAY_M) {
            self.plane.add_projecting_box(mesh, x - 0.14..x + 0.14, up.clone(), 0.25, self.surface);
        }
    }

    fn add_lancets(&self, mesh: &mut Mesh) {
        const TOWER_FLOORS: u16 = 8;
        let head_m = floor_level_m(self.floors.end) - 2.0;
        if self.floors.end >= TOWER_FLOORS {
            self.add_tower_details(mesh, head_m - 10.5);
        }
        for x in self.bay_centres_m(5.0) {
            for (layer, rim_m, surface) in
                [(1, 0.25, self.surface.shaded(0.8)), (2, 0.0, Surface::new(Material::Glass, PANE_COLOUR))]
            {
                let (half_m, sill_m) = (0.8 + rim_m, head_m - 7.0 - rim_m);
                let arch = [
                    (-half_m, sill_m),
                    (half_m, sill_m),
                    (half_m, head_m - 1.4),
                    (0.0, head_m + rim_m),
                    (-half_m, head_m - 1.4),
                ];
                mesh.face(&arch.map(|(across, up)| self.plane.point(x + across, up, layer)), surface);
            }
        }
    }

    /// Adds a church tower's clock, string courses and door.
    fn add_tower_details(&self, mesh: &mut Mesh, clock_m: f32) {
        let (middle_m, stone) = (self.plane.width_m / 2.0, self.surface.shaded(0.8));
        for course_m in [clock_m - 9.0, clock_m - 2.8, clock_m + 2.4, clock_m + 11.9] {
            self.plane.add_projecting_box(mesh, -0.2..self.plane.width_m + 0.2, course_m..course_m + 0.45, 0.22, stone);
        }
        for (layer, radius_m, surface) in [(1, 1.75, Surface::matte(JOINERY_COLOURS[2])), (2, 1.45, CLOCK_FACE)] {
            let rim = (0..16u8).map(|step| Vec2::from_angle(f32::from(step) * TAU / 16.0) * radius_m);
            mesh.face(
                &rim.map(|at| self.plane.point(middle_m + at.x, clock_m + at.y, layer)).collect::<Vec<_>>(),
                surface,
            );
        }
        for (across, up) in [(-0.1..0.1, 0.0..1.3), (-0.1..0.9, -0.1..0.1)] {
            let hand = self.plane.rectangle(
                middle_m + across.start..middle_m + across.end,
                clock_m + up.start..clock_m + up.end,
                3,
            );
            mesh.quad(hand, Surface::matte(JOINERY_COLOURS[4]));
        }
        if self.is_front {
            self.plane.add_projecting_box(mesh, middle_m - 1.7..middle_m + 1.7, -0.3..4.4, 0.1, stone);
            mesh.quad(
                self.plane.rectangle(middle_m - 1.2..middle_m + 1.2, -0.3..3.9, 5),
                Surface::matte(JOINERY_COLOURS[3]),
            );
        }
    }
}

/// The height above the ground floor of the top of a number of floors.
fn floor_level_m(floors: u16) -> f32 {
    f32::from(floors) * STOREY_M
}
