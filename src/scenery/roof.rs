//! Roofs over four walls, pitched or flat.

use fastrand::Rng;
use glam::Vec3;

use super::building::Style;
use super::{Detail, Dice};
use crate::geom::{Material, Mesh, Quad, Surface};

const OVERHANG_M: f32 = 0.45;
const COURSE_M: f32 = 0.6;
pub(super) const PARAPET_M: f32 = 0.7;
const PARAPET_WIDTH_M: f32 = 0.4;
pub(super) const BRICK: Surface = Surface::matte(0x7C5C50);
pub(super) const FASCIA: Surface = Surface::matte(0xD9D4C8);
pub(super) const PLANT: Surface = Surface::matte(0xB4B6B6);
const SKYLIGHT: Surface = Surface::new(Material::Glass, 0x2F3E4A);

/// A pitch is rise over run. The ridge runs along the front.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Roof {
    Flat,
    Gabled { pitch: f32 },
    Hipped { pitch: f32 },
}

/// `eaves` are the tops of the walls' corners, anticlockwise from the front left.
pub(super) fn draw(mesh: &mut Mesh, eaves: [Vec3; 4], style: &Style, detail: Detail, rng: &mut Rng) {
    let kind = |pitch, hipped| Pitched { pitch, hipped, gables: style.walls, covering: style.covering };
    match style.roof {
        Roof::Gabled { pitch } => pitched(mesh, eaves, kind(pitch, false), detail, rng),
        Roof::Hipped { pitch } => pitched(mesh, eaves, kind(pitch, true), detail, rng),
        Roof::Flat => flat(mesh, eaves, style, detail, rng),
    }
}

#[derive(Clone, Copy)]
pub(super) struct Pitched {
    pub pitch: f32,
    pub hipped: bool,
    pub gables: Surface,
    pub covering: Surface,
}

pub(super) fn pitched(mesh: &mut Mesh, walls: [Vec3; 4], style: Pitched, detail: Detail, rng: &mut Rng) {
    let Pitched { pitch, hipped, .. } = style;
    let [a, b, c, d] = walls;
    let (width_m, depth_m) = (a.distance(b), a.distance(d));
    let rise = Vec3::Z * pitch * depth_m / 2.0;
    let (left, right) = (a.midpoint(d) + rise, b.midpoint(c) + rise);
    let hip_m = if hipped { depth_m.min(width_m) / 2.0 } else { 0.0 };
    let (ridge_left, ridge_right) = (left.move_towards(right, hip_m), right.move_towards(left, hip_m));
    // Each slope carries on past its wall.
    let past = |corner: Vec3, ridge: Vec3| corner + (corner - ridge) * (2.0 * OVERHANG_M / depth_m);
    let eaves = [past(a, ridge_left), past(b, ridge_right), past(c, ridge_right), past(d, ridge_left)];
    let slopes =
        [Quad([eaves[0], eaves[1], ridge_right, ridge_left]), Quad([eaves[2], eaves[3], ridge_left, ridge_right])];
    for slope in slopes {
        cover(mesh, slope, style.covering, detail, rng);
    }
    for (from, to, ridge) in [(1, 2, ridge_right), (3, 0, ridge_left)] {
        if hipped {
            cover(mesh, Quad([eaves[from], eaves[to], ridge, ridge]), style.covering, detail, rng);
        } else {
            mesh.face(&[walls[from], walls[to], ridge], style.gables);
        }
    }
    if detail == Detail::Distant {
        return;
    }
    mesh.face(&[eaves[3], eaves[2], eaves[1], eaves[0]], FASCIA);

    let is_a_home = (0.3..1.0).contains(&pitch);
    if is_a_home {
        let foot = slopes[1].part(0.0..rng.between(0.25, 0.75) as f32, 0.0..0.8, 0.0).0[2];
        let along = (b - a).normalize_or_zero();
        stack(mesh, foot - Vec3::Z * 0.5, along * 0.5, 0.3, 2.1, BRICK);
    }
    if is_a_home && detail == Detail::Near {
        for slope in slopes {
            mesh.quad(slope.part(0.0..1.0, 0.965..1.0, 0.04), style.covering.shaded(0.8));
            let count = if hipped { 0 } else { rng.u8(0..=(width_m / 4.0) as u8) };
            let has_dormers = rng.chance(0.55) && rise.z > 2.5;
            for middle in (0..count).map(|light| (f32::from(light) + 0.5) / f32::from(count)) {
                if has_dormers {
                    let outward = slope.normal().with_z(0.0).normalize_or_zero();
                    dormer(mesh, slope.part(0.0..middle, 0.0..0.24, 0.0).0[2], outward, pitch, style);
                    continue;
                }
                mesh.slab(
                    slope.part(middle - 0.45 / width_m..middle + 0.45 / width_m, 0.36..0.54, 0.0),
                    0.08,
                    SKYLIGHT,
                );
            }
        }
    }
}

/// Close up, a slope shows its courses of tiles, each a little weathered.
fn cover(mesh: &mut Mesh, slope: Quad, covering: Surface, detail: Detail, rng: &mut Rng) {
    let mut weather = rng.fork();
    let courses =
        if detail == Detail::Near { (slope.0[0].distance(slope.0[3]) / COURSE_M).clamp(1.0, 14.0) as u8 } else { 1 };
    for course in 0..courses {
        let [low, high] = [course, course + 1].map(|edge| f32::from(edge) / f32::from(courses));
        let shade = if detail == Detail::Near { weather.between(0.97, 1.03) as f32 } else { 1.0 };
        let first = mesh.vertices.len();
        mesh.quad(slope.part(0.0..1.0, low..high, 0.0), covering.shaded(shade));
        if detail == Detail::Near {
            // Each course lies in the shadow of the one above.
            for (vertex, light) in mesh.vertices[first..].iter_mut().zip([1.07, 1.07, 0.9, 0.9]) {
                vertex.colour = covering.shaded(shade * light).colour;
            }
        }
    }
}

/// A small gabled window standing out of a slope, whose sill is at `foot`.
fn dormer(mesh: &mut Mesh, foot: Vec3, outward: Vec3, pitch: f32, style: Pitched) {
    const HEIGHT_M: f32 = 1.35;
    const PEAK_M: f32 = 1.85;
    let right = Vec3::Z.cross(outward) * 0.75;
    let front = |side: f32, up_m: f32| foot + right * side + Vec3::Z * up_m;
    let back = |side: f32, up_m: f32| front(side, up_m) - outward * up_m / pitch;
    mesh.face(
        &[front(-1.0, 0.0), front(1.0, 0.0), front(1.0, HEIGHT_M), front(0.0, PEAK_M), front(-1.0, HEIGHT_M)],
        FASCIA,
    );
    mesh.quad(
        Quad([front(-0.7, 0.2), front(0.7, 0.2), front(0.7, 1.25), front(-0.7, 1.25)]).part(0.0..1.0, 0.0..1.0, 0.03),
        SKYLIGHT,
    );
    mesh.face(&[front(1.0, 0.0), back(1.0, HEIGHT_M), front(1.0, HEIGHT_M)], style.gables);
    mesh.face(&[front(-1.0, 0.0), front(-1.0, HEIGHT_M), back(-1.0, HEIGHT_M)], style.gables);
    mesh.face(&[front(1.0, HEIGHT_M), back(1.0, HEIGHT_M), back(0.0, PEAK_M), front(0.0, PEAK_M)], style.covering);
    mesh.face(&[back(-1.0, HEIGHT_M), front(-1.0, HEIGHT_M), front(0.0, PEAK_M), back(0.0, PEAK_M)], style.covering);
}

fn flat(mesh: &mut Mesh, eaves @ [a, b, c, d]: [Vec3; 4], style: &Style, detail: Detail, rng: &mut Rng) {
    mesh.face(&eaves, style.covering);
    if detail == Detail::Distant {
        return;
    }
    for (from, to) in [(a, b), (b, c), (c, d), (d, a)] {
        let inward = Vec3::Z.cross(to - from).normalize_or_zero() * PARAPET_WIDTH_M;
        // Stopping short of the next wall's parapet leaves no two faces in one plane.
        let to = to.move_towards(from, PARAPET_WIDTH_M);
        mesh.slab(Quad([from, to, to + inward, from + inward]), PARAPET_M, style.walls);
    }
    let along = (b - a).normalize_or_zero();
    for (across, half_m, height_m) in [(0.3, 2.2, 2.6), (0.62, 0.8, 1.0), (0.76, 0.8, 1.0)] {
        let foot = a.lerp(b, across).lerp(d.lerp(c, across), rng.between(0.35, 0.65) as f32);
        stack(mesh, foot, along * half_m, half_m * 0.8, height_m, if height_m > 2.0 { style.walls } else { PLANT });
    }
}

/// An upright box, reaching `along` each way from its foot and `half_depth_m` across.
pub(super) fn stack(mesh: &mut Mesh, foot: Vec3, along: Vec3, half_depth_m: f32, height_m: f32, surface: Surface) {
    let across = Vec3::Z.cross(along).normalize_or_zero() * half_depth_m;
    let base = [foot - along - across, foot + along - across, foot + along + across, foot - along + across];
    mesh.slab(Quad(base), height_m, surface);
}
