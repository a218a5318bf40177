//! The mesh of a person who stands upright, at each level of detail. `people.wgsl` dresses it and makes it walk.
//!
//! The origin is on the ground between the feet, +x is forward and +y is left. The figure is 1.72 m tall. Every garment
//! and every kind of hair is in the one mesh, and the shader collapses those that a person does not have.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, vec3};

use crate::geom::{Mesh, MeshVertex, Surface};

/// The number of levels of detail.
pub(crate) const PERSON_LODS: usize = 3;

/// The part of the body that a vertex moves with, in its `variant`. `people.wgsl` has the same numbers for all three
/// of these enums.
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
    Shirt = 8,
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
    [0.07, -0.012, 0.09, 0.042, 0.036],
    [0.2, -0.012, 0.09, 0.048, 0.042],
    [0.36, -0.012, 0.09, 0.062, 0.055],
    [0.45, 0.0, 0.09, 0.058, 0.054],
    [0.5, 0.008, 0.09, 0.062, 0.057],
    [0.58, 0.008, 0.09, 0.07, 0.065],
    [0.8, 0.0, 0.088, 0.092, 0.082],
    [0.94, -0.004, 0.07, 0.082, 0.078],
];
const ARM: [Ring; 7] = [
    [0.87, 0.005, 0.222, 0.027, 0.023],
    [1.03, -0.01, 0.218, 0.041, 0.037],
    [1.1, -0.018, 0.215, 0.041, 0.038],
    [1.16, -0.018, 0.212, 0.046, 0.041],
    [1.32, -0.012, 0.192, 0.056, 0.048],
    [1.385, -0.01, 0.172, 0.054, 0.05],
    [1.42, -0.01, 0.13, 0.03, 0.03],
];
const HAND: [Ring; 4] = [
    [0.72, 0.015, 0.215, 0.008, 0.004],
    [0.75, 0.014, 0.219, 0.03, 0.014],
    [0.82, 0.012, 0.224, 0.04, 0.019],
    [0.88, 0.005, 0.222, 0.023, 0.019],
];
const HIPS: [Ring; 3] =
    [[0.8, 0.0, 0.0, 0.04, 0.06], [0.87, -0.01, 0.0, 0.112, 0.165], [0.98, -0.005, 0.0, 0.105, 0.158]];
const CHEST: [Ring; 7] = [
    [0.92, -0.005, 0.0, 0.122, 0.174],
    [1.08, 0.0, 0.0, 0.108, 0.152],
    [1.22, 0.01, 0.0, 0.12, 0.162],
    [1.32, 0.005, 0.0, 0.118, 0.175],
    [1.4, -0.01, 0.0, 0.092, 0.172],
    [1.448, -0.015, 0.0, 0.068, 0.115],
    [1.49, -0.012, 0.0, 0.055, 0.058],
];
const NECK: [Ring; 2] = [[1.46, -0.01, 0.0, 0.046, 0.044], [1.56, 0.0, 0.0, 0.047, 0.044]];
const HEAD: [Ring; 7] = [
    [1.495, 0.055, 0.0, 0.015, 0.015],
    [1.515, 0.035, 0.0, 0.056, 0.046],
    [1.56, 0.017, 0.0, 0.082, 0.065],
    [1.61, 0.007, 0.0, 0.092, 0.073],
    [1.66, 0.005, 0.0, 0.092, 0.072],
    [1.7, 0.002, 0.0, 0.062, 0.05],
    [1.715, 0.0, 0.0, 0.0, 0.0],
];
const THUMB: [Ring; 3] =
    [[0.765, 0.062, 0.208, 0.004, 0.004], [0.8, 0.055, 0.212, 0.012, 0.011], [0.85, 0.028, 0.218, 0.014, 0.013]];
/// The hair is set back, so that the face shows in front of it.
const HAIR: [Ring; 6] = [
    [1.545, -0.035, 0.0, 0.04, 0.05],
    [1.6, -0.028, 0.0, 0.07, 0.076],
    [1.645, -0.012, 0.0, 0.092, 0.081],
    [1.68, 0.006, 0.0, 0.096, 0.074],
    [1.715, 0.004, 0.0, 0.066, 0.052],
    [1.73, 0.0, 0.0, 0.0, 0.0],
];
const LONG_HAIR: [Ring; 4] = [
    [1.36, -0.1, 0.0, 0.015, 0.06],
    [1.46, -0.065, 0.0, 0.055, 0.092],
    [1.57, -0.033, 0.0, 0.078, 0.088],
    [1.66, -0.012, 0.0, 0.09, 0.082],
];
const SKIRT: [Ring; 3] =
    [[0.54, 0.0, 0.0, 0.17, 0.205], [0.78, -0.005, 0.0, 0.14, 0.188], [0.95, -0.007, 0.0, 0.115, 0.168]];
const COAT: [Ring; 3] =
    [[0.66, -0.005, 0.0, 0.16, 0.2], [0.86, -0.005, 0.0, 0.138, 0.187], [1.08, 0.0, 0.0, 0.11, 0.154]];
const SHIRT: [Ring; 4] = [
    [0.95, 0.102, 0.0, 0.02, 0.03],
    [1.22, 0.114, 0.0, 0.024, 0.042],
    [1.33, 0.106, 0.0, 0.024, 0.044],
    [1.46, 0.04, 0.0, 0.022, 0.045],
];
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
    [0.635, 0.015, 0.23, 0.05, 0.005],
    [0.76, 0.015, 0.22, 0.012, 0.005],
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

impl FigureBuilder {
    fn add_body(&mut self) {
        use {Accessory::*, Limb::*, PersonMaterial::*};
        self.add_part(&CHEST, 1.0, (Trunk, Top, Always));
        self.add_part(&HEAD, 1.0, (Head, Skin, Always));
        for side in [1.0, -1.0] {
            self.add_part(&LEG[..=4], side, (Leg, Shin, Always));
            self.add_part(&LEG[4..], side, (Leg, Trousers, Always));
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
            self.add_part(&ARM[..=3], side, (Arm, Forearm, Always));
            self.add_part(&ARM[3..], side, (Arm, Top, Always));
            self.add_part(&SHOE, side, (Leg, Shoe, Always));
        }
        if self.lod > 0 {
            return;
        }
        self.add_part(&HIPS, 1.0, (Trunk, Trousers, Always));
        self.add_part(&CAP, 1.0, (Head, Bag, Cap));
        self.add_part(&SCARF, 1.0, (Trunk, Bag, Scarf));
        self.add_part(&PHONE, 1.0, (Arm, Shoe, Phone));
        self.add_part(&NECK, 1.0, (Trunk, Skin, Always));
        self.add_part(&SHIRT, 1.0, (Trunk, Shirt, Always));
        self.add_part(&HANDBAG, -1.0, (Arm, Bag, Handbag));
        for side in [1.0, -1.0] {
            self.add_part(&HAND, side, (Arm, Skin, Always));
            self.add_part(&THUMB, side, (Arm, Skin, Always));
        }
        self.add_face();
    }

    /// Adds a tube through rings. The coarser levels have fewer sides, and keep fewer of the rings.
    fn add_part(&mut self, rings: &[Ring], side: f32, tags: (Limb, PersonMaterial, Accessory)) {
        let (sides, stride) = [(10_u8, 1), (5, 2), (3, 4)][self.lod];
        // A polygon of few sides is drawn larger, to cover as much as the ellipse.
        let growth = [1.02, 1.1, 1.4][self.lod];
        let ring = |&[z, x, y, half_depth_m, half_width_m]: &Ring| -> Vec<Vec3> {
            let around = (0..sides).map(|step| Vec2::from_angle(TAU * f32::from(step) / f32::from(sides)) * growth);
            around.map(|at| vec3(x + at.x * half_depth_m, y * side + at.y * half_width_m, z)).collect()
        };
        let kept = rings.iter().enumerate().filter(|&(index, _)| index % stride == 0 || index + 1 == rings.len());
        let mut part = Mesh::default();
        part.loft(&kept.map(|(_, it)| ring(it)).collect::<Vec<_>>(), true, Surface::matte(0xFFFFFF));
        self.append(&part, side, tags);
    }

    fn add_face(&mut self) {
        let mut face = Mesh::default();
        for side in [1.0, -1.0] {
            face.cuboid(vec3(0.08, side * 0.02, 1.612), vec3(0.0925, side * 0.043, 1.622), Surface::matte(0x484040));
            face.cuboid(vec3(0.08, side * 0.016, 1.634), vec3(0.0935, side * 0.048, 1.639), Surface::matte(0x807070));
        }
        face.cuboid(vec3(0.08, -0.02, 1.548), vec3(0.098, 0.02, 1.555), Surface::matte(0xD8A8A0));
        face.lathe(
            vec3(0.097, 0.0, 1.572),
            Vec3::Z,
            &[(0.0, 0.0), (0.018, 0.006), (0.003, 0.05)],
            4,
            Surface::matte(0xFFFFFF),
        );
        self.append(&face, 1.0, (Limb::Head, PersonMaterial::Skin, Accessory::Always));
    }

    fn append(&mut self, part: &Mesh, side: f32, (limb, palette, accessory): (Limb, PersonMaterial, Accessory)) {
        let (variant, material, pattern) = (limb as i8, palette as u8, [accessory as i16, side as i16]);
        self.mesh.append(part, |vertex| MeshVertex { variant, material, pattern, ..vertex });
    }
}
