//! The shapes of trees: a few of each species are grown once, and every tree is a turned and tinted copy.

use std::f64::consts::TAU;

use fastrand::Rng;
use glam::{DVec3, Quat, Vec2, Vec3, vec3};

use super::{Detail, Dice};
use crate::geom::{Material, Mesh, MeshVertex, Surface};

const BARK: Surface = Surface::matte(0x4E4034);
const SHAPES_OF_EACH: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Species {
    Broadleaf,
    Poplar,
    Spruce,
    Shrub,
    Palm,
}

pub(super) struct Tree {
    pub foot: DVec3,
    pub height_m: f32,
    /// Its width over the usual.
    pub girth: f32,
    pub species: Species,
    pub seed: u64,
}

/// By species: a mesh for each detail, one unit tall, whose leaves are grey until they are tinted.
pub(super) struct Nursery([[[Mesh; 3]; SHAPES_OF_EACH]; 5]);

impl Default for Nursery {
    fn default() -> Self {
        let rng = &mut Rng::with_seed(0);
        Self([Species::Broadleaf, Species::Poplar, Species::Spruce, Species::Shrub, Species::Palm].map(|species| {
            std::array::from_fn(|_| {
                [Detail::Near, Detail::Far, Detail::Distant].map(|detail| grow(species, detail, rng))
            })
        }))
    }
}

impl Nursery {
    pub(super) fn draw(&self, tree: &Tree, mesh: &mut Mesh, origin: DVec3, detail: Detail) {
        let rng = &mut Rng::with_seed(tree.seed);
        let shape = &rng.pick(self.0[tree.species as usize].each_ref())[detail as usize];
        let turn = Quat::from_rotation_z(rng.between(0.0, TAU) as f32);
        let leaves = match tree.species {
            Species::Broadleaf => rng.pick([0x526E3A, 0x486636, 0x5E763C, 0x4E6A3E, 0x6A783C, 0x425E36]),
            Species::Shrub => rng.pick([0x4C6838, 0x5C7440, 0x42603C, 0x6C7444, 0x6E5450]),
            Species::Poplar | Species::Palm => rng.pick([0x56703A, 0x607840]),
            Species::Spruce => rng.pick([0x4C6646, 0x546E48, 0x466048, 0x5A6C44]),
        };
        let (leaves, foot) = (Surface::new(Material::Foliage, leaves), (tree.foot - origin).as_vec3());
        let size = vec3(tree.girth, tree.girth, 1.0) * tree.height_m;
        mesh.append(shape, |vertex| {
            let is_leaf = vertex.material == Material::Foliage as u8;
            MeshVertex {
                position: (foot + turn * (Vec3::from(vertex.position) * size)).into(),
                normal: (turn * Vec3::from(vertex.normal.map(f32::from))).to_array().map(|part| part as i8),
                colour: if is_leaf { leaves.shaded(f32::from(vertex.colour[0]) / 220.0).colour } else { vertex.colour },
                ..vertex
            }
        });
    }
}

fn grow(species: Species, detail: Detail, rng: &mut Rng) -> Mesh {
    const ROUND: [(f32, f32); 5] = [(0.0, -0.8), (0.8, -0.52), (1.0, 0.1), (0.66, 0.72), (0.0, 1.0)];
    const ROUGHLY_ROUND: [(f32, f32); 4] = [(0.0, -0.85), (1.0, -0.4), (0.82, 0.55), (0.0, 1.0)];
    const CONE: [(f32, f32); 3] = [(0.0, -0.8), (1.0, -1.0), (0.0, 1.0)];
    let mut mesh = Mesh::default();
    let sides = if detail == Detail::Near { 7 } else { 5 };
    match (species, detail) {
        (Species::Shrub, Detail::Far | Detail::Distant) => return mesh,
        (Species::Spruce, Detail::Distant) => return blob(0.27, 0.12),
        (Species::Poplar, Detail::Distant) => return blob(0.15, 0.4),
        (Species::Palm, Detail::Distant) => return blob(0.24, 0.85),
        (_, Detail::Distant) => return blob(0.44, 0.66),
        (Species::Palm, _) => return palm(detail, rng),
        _ => {}
    }
    if species != Species::Shrub {
        mesh.lathe(Vec3::ZERO, Vec3::Z, &[(0.026, -0.15), (0.016, 0.45)], sides - 2, BARK);
    }
    let mut add = |profile: &[(f32, f32)], centre: Vec3, radius: f32, half_height: f32, rng: &mut Rng| {
        clump(&mut mesh, profile, sides, centre, vec3(radius, radius, half_height), rng);
    };
    match (species, detail) {
        (Species::Broadleaf, Detail::Near) => {
            add(&ROUND, Vec3::Z * 0.72, 0.26, 0.27, rng);
            for bough in 0..4 {
                let out = Vec2::from_angle((TAU * f64::from(bough) / 4.0 + rng.between(-0.4, 0.4)) as f32) * 0.19;
                let radius = rng.between(0.17, 0.23) as f32;
                add(&ROUND, out.extend(rng.between(0.42, 0.62) as f32), radius, radius * 0.95, rng);
            }
        }
        (Species::Broadleaf, Detail::Far) => add(&ROUGHLY_ROUND, Vec3::Z * 0.62, 0.39, 0.36, rng),
        (Species::Poplar, Detail::Near) => add(&ROUND, Vec3::Z * 0.52, 0.13, 0.48, rng),
        (Species::Poplar, Detail::Far) => add(&ROUGHLY_ROUND, Vec3::Z * 0.52, 0.135, 0.48, rng),
        (Species::Spruce, Detail::Near) => {
            for (height, radius) in [(0.32, 0.24), (0.5, 0.19), (0.67, 0.14), (0.84, 0.085)] {
                add(&CONE, Vec3::Z * height, radius, 0.12 + radius / 3.0, rng);
            }
        }
        (Species::Shrub, Detail::Near) => add(&ROUND, Vec3::Z * 0.4, 0.72, 0.58, rng),
        (Species::Spruce, Detail::Far) => add(&CONE, Vec3::Z * 0.56, 0.25, 0.44, rng),
        _ => {}
    }
    mesh
}

/// Seven vertices: a foot, a top, and a ring where the crown is widest.
fn blob(radius: f32, widest: f32) -> Mesh {
    let (mut mesh, leaves) = (Mesh::default(), Surface::new(Material::Foliage, 0xFFFFFF));
    let foot = mesh.vertex(Vec3::Z * -0.1, Vec3::NEG_Z, leaves.shaded(0.45));
    let top = mesh.vertex(Vec3::Z * (1.0 - radius * radius / 2.0), Vec3::Z, leaves.shaded(0.88));
    for side in 0..5 {
        let out = Vec2::from_angle((TAU * f64::from(side) / 5.0) as f32);
        let this = mesh.vertex((out * radius).extend(widest), out.extend(0.25).normalize(), leaves.shaded(0.62));
        let next = top + 1 + (side + 1) % 5;
        mesh.indices.extend([this, next, top, next, this, foot]);
    }
    mesh
}

fn palm(detail: Detail, rng: &mut Rng) -> Mesh {
    let (mut mesh, crown) = (Mesh::default(), Vec3::Z * 0.84);
    mesh.lathe(Vec3::ZERO, Vec3::Z, &[(0.028, -0.15), (0.018, 0.74), (0.034, 0.84)], 5, Surface::matte(0x76644C));
    let fronds = if detail == Detail::Near { 20 } else { 8 };
    for frond in 0..fronds {
        // The golden angle spreads them, and the later ones stand higher.
        let (out, lift) = (Vec2::from_angle(2.4 * frond as f32).extend(0.0), 0.34 * frond as f32 / fronds as f32);
        let (length, width) = (rng.between(0.27, 0.34) as f32, 0.16 / (fronds as f32).sqrt());
        let row = |(share, breadth): (f32, f32)| {
            let spine = crown + out * share * length + Vec3::Z * (lift - 0.2 * share) * share;
            [1.0, -1.0].map(|side| spine + Vec3::Z.cross(out) * side * width * breadth).to_vec()
        };
        let mut rows = [(0.0, 0.2), (0.4, 1.0), (0.75, 0.85), (1.0, 0.1)].map(row);
        mesh.skin(&rows, false, Surface::new(Material::Foliage, 0xFFFFFF).shaded(0.72 + lift * 0.6));
        rows.reverse();
        mesh.skin(&rows, false, Surface::new(Material::Foliage, 0xA8A8A8));
    }
    mesh
}

/// A lumpy mass of leaves, darker underneath, where the crown shades itself.
fn clump(mesh: &mut Mesh, profile: &[(f32, f32)], sides: u8, centre: Vec3, size: Vec3, rng: &mut Rng) {
    let mut clump = Mesh::default();
    clump.lathe(Vec3::ZERO, Vec3::Z, profile, sides, Surface::new(Material::Foliage, 0xFFFFFF));
    mesh.append(&clump, |vertex| {
        let point = Vec3::from(vertex.position);
        let is_pole = point.truncate() == Vec2::ZERO;
        let swell = if is_pole { 1.0 } else { rng.between(0.84, 1.16) as f32 };
        let position = centre + point * size * swell;
        let light = (0.58 + 0.32 * position.z + 0.12 * point.z) * swell;
        MeshVertex { position: position.into(), colour: [(light * 255.0) as u8; 3], ..vertex }
    });
}
