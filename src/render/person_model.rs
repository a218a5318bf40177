//! The mesh of a person who stands upright, at each level of detail. `people.wgsl` dresses it and makes it walk.
//!
//! The origin is on the ground between the feet, +x is forward and +y is left. The figure is 1.72 m tall. Every garment
//! and every kind of hair is in the one mesh, and the shader collapses those that a person does not have.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, vec2, vec3};

use crate::geom::{Mesh, MeshVertex, Surface};

/// The number of levels of detail.
pub(crate) const PERSON_LODS: usize = 4;

/// The part of the body that a vertex moves with, in its `variant`. `figure.wgsl` has the same numbers, and
/// `person_traits.wgsl` has those of the next two enums.
#[derive(Clone, Copy)]
enum Limb {
    Trunk = 0,
    Leg = 1,
    Arm = 2,
    Head = 3,
}

/// The colour that a vertex takes from its person, in its `material`.
#[derive(Clone, Copy)]
enum PersonMaterial {
    Skin = 0,
    Hair = 1,
    Top = 2,
    Forearm = 3,
    Trousers = 4,
    Shin = 5,
    Shoe = 6,
    Bag = 7,
}

/// The accessory that a person must have for a vertex to be drawn, in its `pattern`.
#[derive(Clone, Copy)]
enum Accessory {
    Always = 0,
    LongHair = 1,
    Skirt = 2,
    Coat = 3,
    Rucksack = 4,
    Handbag = 5,
    Cap = 6,
    Phone = 7,
    Scarf = 8,
}

/// A level cut through a part: its height, the x and the y of its middle, and its half depth and half width.
type Ring = [f32; 5];

const LEG: [Ring; 8] = [
    [0.07, -0.006, 0.09, 0.058, 0.05],
    [0.2, -0.01, 0.09, 0.06, 0.053],
    [0.36, -0.01, 0.09, 0.067, 0.06],
    [0.45, 0.0, 0.09, 0.067, 0.061],
    [0.5, 0.006, 0.09, 0.069, 0.063],
    [0.58, 0.006, 0.09, 0.075, 0.069],
    [0.8, 0.0, 0.088, 0.092, 0.082],
    [0.94, -0.004, 0.07, 0.082, 0.078],
];
const ARM: [Ring; 7] = [
    [0.87, 0.005, 0.222, 0.027, 0.023],
    [1.03, -0.01, 0.218, 0.041, 0.037],
    [1.1, -0.018, 0.215, 0.041, 0.038],
    [1.16, -0.018, 0.212, 0.046, 0.041],
    [1.31, -0.012, 0.19, 0.055, 0.047],
    [1.372, -0.01, 0.166, 0.053, 0.049],
    [1.412, -0.01, 0.12, 0.03, 0.03],
];
const PALM: [Ring; 4] = [
    [0.775, 0.014, 0.22, 0.03, 0.008],
    [0.79, 0.014, 0.222, 0.039, 0.014],
    [0.835, 0.01, 0.224, 0.036, 0.018],
    [0.885, 0.005, 0.222, 0.023, 0.018],
];
/// A finger that hangs half curled. Its x is measured from its place along the palm.
const FINGER: [Ring; 4] = [
    [0.712, 0.0, 0.198, 0.002, 0.002],
    [0.718, 0.0, 0.202, 0.008, 0.008],
    [0.752, 0.0, 0.219, 0.0095, 0.01],
    [0.795, 0.0, 0.223, 0.01, 0.011],
];
const EAR: [Ring; 4] = [
    [1.572, 0.0, 0.068, 0.0, 0.0],
    [1.582, -0.002, 0.072, 0.01, 0.006],
    [1.615, -0.008, 0.076, 0.016, 0.007],
    [1.63, -0.008, 0.074, 0.0, 0.0],
];
const HIPS: [Ring; 3] =
    [[0.8, 0.0, 0.0, 0.04, 0.06], [0.87, -0.01, 0.0, 0.112, 0.165], [0.98, -0.005, 0.0, 0.105, 0.158]];
const CHEST: [Ring; 7] = [
    [0.92, -0.005, 0.0, 0.122, 0.174],
    [1.08, 0.0, 0.0, 0.108, 0.152],
    [1.22, 0.01, 0.0, 0.12, 0.162],
    [1.32, 0.005, 0.0, 0.118, 0.175],
    [1.395, -0.01, 0.0, 0.092, 0.163],
    [1.448, -0.015, 0.0, 0.068, 0.1],
    [1.49, -0.012, 0.0, 0.05, 0.05],
];
const NECK: [Ring; 2] = [[1.46, -0.012, 0.0, 0.056, 0.056], [1.57, -0.004, 0.0, 0.048, 0.046]];
const HEAD: [Ring; 7] = [
    [1.497, 0.045, 0.0, 0.012, 0.012],
    [1.513, 0.034, 0.0, 0.054, 0.041],
    [1.555, 0.015, 0.0, 0.079, 0.063],
    [1.61, 0.002, 0.0, 0.092, 0.072],
    [1.66, 0.0, 0.0, 0.093, 0.071],
    [1.7, -0.002, 0.0, 0.064, 0.05],
    [1.715, 0.0, 0.0, 0.0, 0.0],
];
/// The bumps and hollows of one half of a face: the y and the height of each, its reach each way, and its relief.
/// They are the tip, the wings and the bridge of the nose, an eye socket, a brow, a cheek, the lips and the chin.
const FACE_RELIEF: [[f32; 5]; 8] = [
    [0.0, 1.578, 0.011, 0.012, 0.016],
    [0.013, 1.571, 0.008, 0.007, 0.006],
    [0.0, 1.603, 0.009, 0.022, 0.011],
    [0.03, 1.614, 0.019, 0.012, -0.008],
    [0.028, 1.635, 0.028, 0.009, 0.003],
    [0.044, 1.585, 0.02, 0.017, 0.005],
    [0.0, 1.546, 0.021, 0.009, 0.004],
    [0.0, 1.513, 0.02, 0.011, 0.004],
];
const THUMB: [Ring; 3] =
    [[0.765, 0.062, 0.208, 0.004, 0.004], [0.8, 0.055, 0.212, 0.012, 0.011], [0.85, 0.028, 0.218, 0.014, 0.013]];
/// The hair is set back, so that the face shows in front of it.
const HAIR: [Ring; 6] = [
    [1.548, -0.03, 0.0, 0.035, 0.042],
    [1.6, -0.031, 0.0, 0.066, 0.069],
    [1.648, -0.018, 0.0, 0.087, 0.079],
    [1.685, -0.002, 0.0, 0.092, 0.071],
    [1.716, 0.0, 0.0, 0.064, 0.05],
    [1.732, 0.0, 0.0, 0.0, 0.0],
];
const LONG_HAIR: [Ring; 4] = [
    [1.36, -0.105, 0.0, 0.008, 0.05],
    [1.46, -0.065, 0.0, 0.055, 0.092],
    [1.57, -0.033, 0.0, 0.078, 0.088],
    [1.66, -0.012, 0.0, 0.09, 0.082],
];
const SKIRT: [Ring; 3] =
    [[0.54, 0.0, 0.0, 0.17, 0.205], [0.78, -0.005, 0.0, 0.14, 0.188], [0.95, -0.007, 0.0, 0.115, 0.168]];
const COAT: [Ring; 3] =
    [[0.66, -0.005, 0.0, 0.16, 0.2], [0.86, -0.005, 0.0, 0.138, 0.187], [1.08, 0.0, 0.0, 0.11, 0.154]];
const RUCKSACK: [Ring; 5] = [
    [1.0, -0.16, 0.0, 0.0, 0.0],
    [1.02, -0.17, 0.0, 0.075, 0.13],
    [1.2, -0.175, 0.0, 0.085, 0.14],
    [1.38, -0.15, 0.0, 0.06, 0.11],
    [1.42, -0.12, 0.0, 0.0, 0.0],
];
const HANDBAG: [Ring; 5] = [
    [0.38, 0.015, 0.235, 0.0, 0.0],
    [0.385, 0.015, 0.235, 0.16, 0.05],
    [0.63, 0.015, 0.23, 0.15, 0.035],
    [0.635, 0.015, 0.23, 0.07, 0.009],
    [0.77, 0.015, 0.216, 0.026, 0.009],
];
const CAP: [Ring; 5] = [
    [1.652, 0.05, 0.0, 0.0, 0.0],
    [1.655, 0.045, 0.0, 0.145, 0.082],
    [1.668, 0.002, 0.0, 0.103, 0.086],
    [1.72, 0.0, 0.0, 0.08, 0.066],
    [1.745, 0.0, 0.0, 0.0, 0.0],
];
const SCARF: [Ring; 3] =
    [[1.43, 0.0, 0.0, 0.085, 0.09], [1.48, 0.0, 0.0, 0.088, 0.082], [1.525, -0.005, 0.0, 0.055, 0.055]];
const PHONE: [Ring; 2] = [[0.68, 0.03, 0.2, 0.006, 0.036], [0.81, 0.04, 0.2, 0.006, 0.036]];
const SHOE: [Ring; 5] = [
    [0.0, 0.045, 0.092, 0.0, 0.0],
    [0.0, 0.045, 0.092, 0.128, 0.048],
    [0.04, 0.045, 0.092, 0.126, 0.047],
    [0.07, 0.012, 0.09, 0.085, 0.042],
    [0.11, -0.012, 0.09, 0.043, 0.036],
];

struct FigureBuilder {
    mesh: Mesh,
    lod: usize,
}

/// The meshes, from the most detailed to the least.
pub(crate) fn person_meshes() -> [Mesh; PERSON_LODS] {
    std::array::from_fn(|lod| {
        let mut figure = FigureBuilder { mesh: Mesh::default(), lod };
        figure.add_body();
        figure.mesh
    })
}

/// The upper body of a person for each of a vehicle's seats. All stand at the origin, and `occupants.wgsl` seats each
/// one where its colour says.
pub(crate) fn occupants_mesh(seats: &[Vec3]) -> Mesh {
    use {Accessory::*, Limb::*, PersonMaterial::*};
    /// A colour's bytes are these many steps a metre, from these least values. `occupants.wgsl` has the same.
    const SEAT_STEPS: Vec3 = vec3(25.0, 100.0, 100.0);
    const SEAT_ORIGIN: Vec3 = vec3(-5.0, -1.25, 0.0);
    let mut figure = FigureBuilder { mesh: Mesh::default(), lod: 1 };
    figure.add_sculpted_head(7, 2);
    figure.add_part(&CHEST, 1.0, (Trunk, Top, Always));
    figure.add_part(&NECK, 1.0, (Trunk, Skin, Always));
    figure.add_part(&HAIR, 1.0, (Head, Hair, Always));
    figure.add_part(&LONG_HAIR, 1.0, (Head, Hair, LongHair));
    figure.lod = 2;
    for side in [1.0, -1.0] {
        figure.add_limb(&ARM, side, (Arm, Top), (Forearm, ARM[3][0]));
        figure.add_thin_part(&[FINGER[2], PALM[1], PALM[3]], side, Arm);
    }
    let mut all = Mesh::default();
    for &seat in seats {
        let colour = ((seat - SEAT_ORIGIN) * SEAT_STEPS).round().as_u8vec3().to_array();
        all.append(&figure.mesh, |vertex| MeshVertex { colour, ..vertex });
    }
    all
}

/// The factor on a point of a circle that makes it a superellipse. An `exponent` of 2 leaves it round.
fn squared_off(point: Vec2, exponent: f32) -> f32 {
    point.abs().powf(exponent).element_sum().powf(-1.0 / exponent)
}

/// Puts `steps - 1` rings between each two, on a Catmull-Rom spline.
fn subdivided(rings: &[Ring], steps: u8) -> Vec<Ring> {
    let between = |index: usize, share: f32| -> Ring {
        let [a, b, c, d] =
            [index.saturating_sub(1), index, index + 1, (index + 2).min(rings.len() - 1)].map(|at| rings[at]);
        std::array::from_fn(|part| {
            // The slopes are taken over height, since the rings are unevenly spaced.
            let slope = |from: Ring, to: Ring| (to[part] - from[part]) * (c[0] - b[0]) / (to[0] - from[0]).max(1e-4);
            let chord = c[part] - b[part];
            let bulge = (1.0 - share) * (slope(a, c) - chord) - share * (slope(b, d) - chord);
            b[part] + share * (chord + (1.0 - share) * bulge * f32::from(c[0] > b[0]))
        })
    };
    let shares = (0..steps).map(|step| f32::from(step) / f32::from(steps));
    let inner = (0..rings.len() - 1).flat_map(|index| shares.clone().map(move |share| between(index, share)));
    inner.chain(rings.last().copied()).collect()
}

impl FigureBuilder {
    fn add_body(&mut self) {
        use {Accessory::*, Limb::*, PersonMaterial::*};
        self.add_part(&CHEST, 1.0, (Trunk, Top, Always));
        match self.lod {
            0 => self.add_sculpted_head(17, 7),
            _ => self.add_part(&HEAD, 1.0, (Head, Skin, Always)),
        }
        for side in [1.0, -1.0] {
            self.add_limb(&LEG, side, (Leg, Trousers), (Shin, LEG[4][0]));
        }
        if self.lod == PERSON_LODS - 1 {
            return;
        }
        self.add_part(&HAIR, 1.0, (Head, Hair, Always));
        self.add_part(&LONG_HAIR, 1.0, (Head, Hair, LongHair));
        self.add_part(&SKIRT, 1.0, (Trunk, Trousers, Skirt));
        self.add_part(&COAT, 1.0, (Trunk, Top, Coat));
        self.add_part(&RUCKSACK, 1.0, (Trunk, Bag, Rucksack));
        for side in [1.0, -1.0] {
            self.add_limb(&ARM, side, (Arm, Top), (Forearm, ARM[3][0]));
            self.add_part(&SHOE, side, (Leg, Shoe, Always));
        }
        if self.lod > 1 {
            return;
        }
        self.add_part(&HIPS, 1.0, (Trunk, Trousers, Always));
        self.add_part(&CAP, 1.0, (Head, Bag, Cap));
        self.add_part(&SCARF, 1.0, (Trunk, Bag, Scarf));
        self.add_part(&PHONE, 1.0, (Arm, Shoe, Phone));
        self.add_part(&NECK, 1.0, (Trunk, Skin, Always));
        self.add_part(&HANDBAG, -1.0, (Arm, Bag, Handbag));
        for side in [1.0, -1.0] {
            self.add_part(&PALM, side, (Arm, Skin, Always));
            // From further off, one wide finger stands for all four.
            let (places_m, widening): (&[f32], _) =
                if self.lod == 0 { (&[-0.013, 0.005, 0.023, 0.041], 1.0) } else { (&[0.014], 4.0) };
            for along_m in places_m {
                self.add_thin_part(
                    &FINGER.map(|[z, x, y, depth, width]| [z, x + along_m, y, depth * widening, width]),
                    side,
                    Arm,
                );
            }
            if self.lod == 0 {
                self.add_thin_part(&THUMB, side, Arm);
                self.add_thin_part(&EAR, side, Head);
            }
        }
    }

    /// Adds a tube through rings. The coarser levels have fewer sides, and keep fewer of the rings.
    fn add_part(&mut self, rings: &[Ring], side: f32, tags: (Limb, PersonMaterial, Accessory)) {
        let (sides, stride) = [(18_u8, 1), (8, 1), (5, 2), (3, 4)][self.lod];
        let kept = rings.iter().enumerate().filter(|&(index, _)| index % stride == 0 || index + 1 == rings.len());
        let kept: Vec<Ring> = kept.map(|(_, &ring)| ring).collect();
        let exponent = match tags {
            (_, _, Accessory::Rucksack | Accessory::Handbag | Accessory::Phone) => 4.0,
            (Limb::Trunk, PersonMaterial::Top | PersonMaterial::Trousers, _) => 2.4,
            _ => 2.0,
        };
        let rows = self.rows(&subdivided(&kept, if self.lod == 0 { 3 } else { 1 }), side, sides, exponent);
        self.append(&rows, side, tags);
    }

    /// Adds a limb whose triangles below a height have another material, with no crease between the two.
    fn add_limb(
        &mut self,
        rings: &[Ring],
        side: f32,
        (limb, upper): (Limb, PersonMaterial),
        (lower, below_m): (PersonMaterial, f32),
    ) {
        let first = self.mesh.vertices.len();
        self.add_part(rings, side, (limb, upper, Accessory::Always));
        // A triangle takes its material from its first vertex, which is on its lower ring.
        let lower_vertices = self.mesh.vertices[first..].iter_mut().filter(|it| it.position[2] < below_m - 1e-3);
        lower_vertices.for_each(|vertex| vertex.material = lower as u8);
    }

    fn add_thin_part(&mut self, rings: &[Ring], side: f32, limb: Limb) {
        let rows = self.rows(rings, side, if self.lod == 0 { 6 } else { 4 }, 2.0);
        self.append(&rows, side, (limb, PersonMaterial::Skin, Accessory::Always));
    }

    /// The head has most of its vertices on the face.
    fn add_sculpted_head(&mut self, half_columns: i8, row_steps: u8) {
        let point = |[z, x, _, half_depth_m, half_width_m]: Ring, column: i8| {
            let share = f32::from(column) / f32::from(half_columns);
            let round = Vec2::from_angle(TAU / 2.0 * share * (0.3 + 0.7 * share * share));
            let at = round * squared_off(round, 2.25) * vec2(half_depth_m, half_width_m);
            let relief_m = FACE_RELIEF.iter().map(|&[y, height, reach_y, reach_z, relief_m]| {
                relief_m * (-vec2((at.y.abs() - y) / reach_y, (z - height) / reach_z).length_squared()).exp()
            });
            vec3(x + at.x + relief_m.sum::<f32>() * round.x.max(0.0), at.y, z)
        };
        let row = |ring: Ring| (-half_columns..half_columns).map(|column| point(ring, column)).collect();
        let rows: Vec<Vec<Vec3>> = subdivided(&HEAD, row_steps).into_iter().map(row).collect();
        self.append(&rows, 1.0, (Limb::Head, PersonMaterial::Skin, Accessory::Always));
    }

    fn rows(&self, rings: &[Ring], side: f32, sides: u8, exponent: f32) -> Vec<Vec<Vec3>> {
        // A polygon of few sides is drawn larger, to cover as much as the ellipse.
        let growth = [1.0, 1.03, 1.1, 1.4][self.lod];
        let row = |&[z, x, y, half_depth_m, half_width_m]: &Ring| {
            let around = (0..sides).map(|step| Vec2::from_angle(TAU * f32::from(step) / f32::from(sides)));
            let around = around.map(|at| at * squared_off(at, exponent) * growth);
            around.map(|at| vec3(x + at.x * half_depth_m, y * side + at.y * half_width_m, z)).collect()
        };
        rings.iter().map(row).collect()
    }

    fn append(&mut self, rows: &[Vec<Vec3>], side: f32, (limb, palette, accessory): (Limb, PersonMaterial, Accessory)) {
        let (variant, material, pattern) = (limb as i8, palette as u8, [accessory as i16, side as i16]);
        let mut part = Mesh::default();
        part.loft(rows, true, Surface::matte(0xFFFFFF));
        self.mesh.append(&part, |vertex| MeshVertex { variant, material, pattern, ..vertex });
    }
}
