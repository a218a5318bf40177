//! The ground floor of a wall that has shops: windows between pilasters, a door, lettered fascias and awnings.

use std::ops::Range;

use fastrand::Rng;

use super::wall_plane::WallPlane;
use super::window_layout::{MODELLED_BAY_M, TRIM_VARIANT_SHIFT, odd_bay_count};
use crate::geom::{Material, Mesh, Quad, Surface, TileDetail, add_lettering};
use crate::scenery::RngExt;

const PAINTS: [u32; 10] =
    [0x24402F, 0x6A2022, 0x1F3350, 0x3A2A20, 0x26282C, 0xDCD6C6, 0x35585C, 0x4C2C48, 0x8A8C88, 0x9A6A24];
/// What is seen through a shop's windows. `rooms.wgsl` has the same numbers.
#[derive(Clone, Copy)]
enum ShopInterior {
    Shelves = 0,
    Clothes = 1,
    Tables = 2,
    Produce = 3,
    Showroom = 4,
}

const TRADES: [(ShopInterior, [&str; 6]); 5] = [
    (ShopInterior::Shelves, ["Books", "Pharmacy", "Hardware", "Toys", "Wines", "News"]),
    (ShopInterior::Clothes, ["Tailor", "Fashion", "Vintage", "Sports", "Outfitter", "Laundry"]),
    (ShopInterior::Tables, ["Cafe", "Bistro", "Pizzeria", "Noodles", "Tea Room", "Bar"]),
    (ShopInterior::Produce, ["Fruit", "Grocer", "Deli", "Market", "Farm Shop", "Organic"]),
    (ShopInterior::Showroom, ["Gallery", "Travel", "Optician", "Jeweller", "Phones", "Prints"]),
];
const PREFIXES: [&str; 16] = [
    "",
    "",
    "",
    "",
    "",
    "",
    "",
    "City ",
    "Corner ",
    "Star ",
    "Union ",
    "Market ",
    "Golden ",
    "Central ",
    "Little ",
    "Old Town ",
];
/// The names of a map's shops, which must not look foreign in any country, by the number of their interior.
pub(super) const INTERNATIONAL_TRADES: [[&str; 3]; 5] = [
    ["Kiosk", "Vino", "Bazar"],
    ["Boutique", "Moda", "Sport"],
    ["Cafe", "Bar", "Pizza"],
    ["Market", "Bio", "Deli"],
    ["Foto", "Studio", "Galeria"],
];
pub(super) const PALE_LETTERS: Surface = Surface::new(Material::Sign, 0xF2E8CC);
const DARK_LETTERS: Surface = Surface::matte(0x24262A);
const GLASS: Surface = Surface::new(Material::ShopWindow, 0x1C2226);
const STEEL: Surface = Surface::new(Material::Metal, 0xA8AAAC);
const CANVAS: Surface = Surface::matte(0xE4DFD2);

/// The heights of the bottom and the top of the windows, and of the top of the fascia.
const SILL_M: f32 = 0.42;
const HEAD_M: f32 = 2.42;
const FASCIA_TOP_M: f32 = 3.02;
const BELOW_GROUND_M: f32 = -0.6;

/// Adds one shop, or three on a wide wall. The middle bay has the building's door.
pub(super) fn add_shop_fronts(mesh: &mut Mesh, wall: WallPlane, detail: TileDetail, rng: &mut Rng) {
    let bays = odd_bay_count(wall.width_m, MODELLED_BAY_M);
    let outer = if bays >= 7 { bays / 3 } else { 0 };
    for own in [0..outer, outer..bays - outer, bays - outer..bays].into_iter().filter(|own| !own.is_empty()) {
        // Each shop has its own numbers, so that it is the same at every level of detail.
        let rng = &mut rng.fork();
        let (interior, trades) = rng.pick(TRADES);
        let shop = Shop {
            interior,
            trade: rng.pick(trades),
            wall,
            bay_m: wall.width_m / f32::from(bays),
            bays: own,
            paint: Surface::matte(rng.pick(PAINTS)),
        };
        shop.add_windows(mesh, detail);
        if detail == TileDetail::Near {
            shop.add_fascia(mesh, rng);
            if rng.chance(0.35) {
                shop.add_awning(mesh, rng.bool());
            }
        }
    }
}

struct Shop {
    interior: ShopInterior,
    trade: &'static str,
    wall: WallPlane,
    bay_m: f32,
    bays: Range<u16>,
    paint: Surface,
}

impl Shop {
    fn span_m(&self) -> Range<f32> {
        f32::from(self.bays.start) * self.bay_m + 0.15..f32::from(self.bays.end) * self.bay_m - 0.15
    }

    fn add_windows(&self, mesh: &mut Mesh, detail: TileDetail) {
        let (wall, span_m) = (self.wall, self.span_m());
        mesh.quad(wall.rectangle(span_m.clone(), BELOW_GROUND_M..FASCIA_TOP_M, 1), self.paint);
        for bay in self.bays.clone() {
            let [left_m, right_m] =
                [bay, bay + 1].map(|edge| (f32::from(edge) * self.bay_m).clamp(span_m.start + 0.1, span_m.end - 0.1));
            let (has_door, middle_m) =
                (bay == self.bays.start.midpoint(self.bays.end), (f32::from(bay) + 0.5) * self.bay_m);
            mesh.quad(
                wall.rectangle(left_m + 0.1..right_m - 0.1, if has_door { 0.12 } else { SILL_M }..HEAD_M, 2),
                GLASS,
            );
            mesh.vertices
                .iter_mut()
                .rev()
                .take(4)
                .for_each(|vertex| vertex.variant = (self.interior as i8) << TRIM_VARIANT_SHIFT);
            if detail != TileDetail::Near {
                continue;
            }
            let mut frame =
                |x: Range<f32>, z: Range<f32>, out_m: f32| wall.add_projecting_box(mesh, x, z, out_m, self.paint);
            frame(left_m - 0.1..left_m + 0.12, BELOW_GROUND_M..HEAD_M, 0.2);
            if bay + 1 == self.bays.end {
                frame(right_m - 0.12..right_m + 0.1, BELOW_GROUND_M..HEAD_M, 0.2);
            }
            if !has_door {
                frame(left_m..right_m, BELOW_GROUND_M..SILL_M, 0.14);
                continue;
            }
            for side in [-1.0, 1.0] {
                frame(middle_m + side * 0.52 - 0.05..middle_m + side * 0.52 + 0.05, BELOW_GROUND_M..HEAD_M, 0.12);
            }
            frame(middle_m - 0.5..middle_m + 0.5, 2.06..2.14, 0.1);
            frame(left_m..middle_m - 0.5, BELOW_GROUND_M..SILL_M, 0.14);
            frame(middle_m + 0.5..right_m, BELOW_GROUND_M..SILL_M, 0.14);
            wall.add_projecting_box(mesh, middle_m + 0.36..middle_m + 0.39, 0.85..1.35, 0.13, STEEL);
        }
    }

    fn add_fascia(&self, mesh: &mut Mesh, rng: &mut Rng) {
        let (wall, Range { start, end }) = (self.wall, self.span_m());
        wall.add_projecting_box(mesh, start..end, HEAD_M..FASCIA_TOP_M, 0.22, self.paint.shaded(0.9));
        wall.add_projecting_box(
            mesh,
            start - 0.06..end + 0.06,
            FASCIA_TOP_M..FASCIA_TOP_M + 0.09,
            0.32,
            self.paint.shaded(1.15),
        );
        let letters = if self.paint.colour[1] > 0x80 { DARK_LETTERS } else { PALE_LETTERS };
        let (prefix, trade, height_m) = (rng.pick(PREFIXES), self.trade, rng.between_f32(0.28, 0.4));
        let z = (HEAD_M + FASCIA_TOP_M - height_m) / 2.0;
        add_lettering(
            mesh,
            wall.rectangle(start + 0.4..end - 0.4, z..z + height_m, 8),
            &[prefix, trade].concat(),
            letters,
        );
        if rng.chance(0.4) {
            // A sign that hangs out from the wall can be read from along the street.
            wall.add_box(mesh, start + 0.2..start + 0.26, 0.0..1.15, 3.3..3.72, self.paint);
            let [inner, outer] = [0.15, 1.08].map(|out_m| wall.moved_out(out_m));
            for (x, from, to) in [(start + 0.19, inner, outer), (start + 0.27, outer, inner)] {
                let face = WallPlane::between(from.point(x, 0.0, 0), to.point(x, 0.0, 0));
                add_lettering(mesh, face.rectangle(0.0..face.width_m, 3.4..3.62, 0), trade, letters);
            }
        }
    }

    fn add_awning(&self, mesh: &mut Mesh, is_striped: bool) {
        let Range { start, end } = self.span_m();
        let stripes = if is_striped { ((end - start) / 0.35) as u8 | 1 } else { 1 };
        let valance = self.wall.moved_out(1.15).rectangle(start + 0.2..end - 0.2, 2.05..2.19, 0);
        let hinge = self.wall.rectangle(start + 0.2..end - 0.2, HEAD_M + 0.04..HEAD_M + 0.04, 7);
        for stripe in 0..stripes {
            let [from, to] = [stripe, stripe + 1].map(|edge| f32::from(edge) / f32::from(stripes));
            for cloth in [valance, Quad([valance.0[3], valance.0[2], hinge.0[1], hinge.0[0]])] {
                let (strip, surface) = (
                    cloth.sub_quad(from..to, 0.0..1.0, 0.0),
                    if stripe % 2 == 0 { self.paint.shaded(1.15) } else { CANVAS },
                );
                mesh.quad(strip, surface);
                mesh.quad(strip.reversed(), surface);
            }
        }
    }
}
