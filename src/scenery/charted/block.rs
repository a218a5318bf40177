//! A mapped building as triangles: a quad for each wall, whose windows the shader draws, and a roof.

use std::f32::consts::SQRT_2;

use earcut::Earcut;
use fastrand::Rng;
use glam::{DVec2, DVec3, Vec3};

use super::design::Design;
use super::hips;
use super::plan::{Rings, grain};
use crate::geom::{Material, Mesh, Quad, Surface, edges};
use crate::scenery::mapped::BuildingUse;
use crate::scenery::roof::{self, BRICK, FASCIA, PARAPET_M, PLANT};
use crate::scenery::{Detail, Dice};

const OVERHANG_M: f64 = 0.4;
/// A wider roof than twice this has a flat top.
const ROOF_REACH_M: f64 = 7.0;
/// Walls that turn less than this, as a cosine, are one curved front, and share out their bays.
const SMOOTH_TURN: f64 = 0.92;
/// About as many as a vertex can count.
const MOST_BAYS: f64 = 500.0;
const BALCONY_M: f32 = 1.15;
/// As a share of a floor. `facades.wgsl` has the same, and draws the fronts on distant walls.
const BALCONY_FRONT: f32 = 0.3;

pub(super) struct Block {
    pub rings: Rings,
    /// Where the lowest row of windows starts.
    pub floor_m: f64,
    pub footing_m: f64,
    pub design: Design,
}

/// A block being drawn.
struct Works<'a> {
    block: &'a Block,
    design: Design,
    mesh: &'a mut Mesh,
    origin: DVec3,
    detail: Detail,
    /// The walls' colour, without their windows.
    plain: Surface,
    rng: Rng,
}

impl Block {
    pub(super) fn draw(&self, mesh: &mut Mesh, origin: DVec3, detail: Detail) {
        let (design, plain) = (self.design, Surface { material: Material::Matte, ..self.design.walls });
        let mut works = Works { block: self, design, mesh, origin, detail, plain, rng: Rng::with_seed(design.seed) };
        if design.used_as == BuildingUse::Canopy {
            return works.canopy();
        }
        self.rings.iter().for_each(|ring| works.walls(ring));
        match <[DVec2; 4]>::try_from(self.rings.concat()) {
            _ if design.pitch == 0.0 => works.flat_roof(),
            Ok(corners) if design.gabled && is_narrow_and_square(corners) => works.gabled_roof(corners),
            _ => works.hipped_roof(),
        }
        if design.used_as == BuildingUse::Worship && design.pitch > 0.0 {
            works.steeple();
        }
    }
}

impl Works<'_> {
    fn local(&self, at: DVec2, height_m: f64) -> Vec3 {
        (at.extend(height_m) - self.origin).as_vec3()
    }

    fn upright(&self, [from, to]: [DVec2; 2], low_m: f64, high_m: f64) -> Quad {
        Quad([(from, low_m), (to, low_m), (to, high_m), (from, high_m)].map(|(at, height_m)| self.local(at, height_m)))
    }

    fn walls(&mut self, ring: &[DVec2]) {
        let Design { eaves_m, rows, bay_m, walls: surface, trim, .. } = self.design;
        let Block { floor_m, footing_m, .. } = *self.block;
        let floors = -rows * (footing_m / (eaves_m - floor_m)) as f32..rows;
        let heading = |[from, to]: &[DVec2; 2]| (*to - *from).normalize_or_zero();
        for front in edges(ring).collect::<Vec<_>>().chunk_by(|a, b| heading(a).dot(heading(b)) > SMOOTH_TURN) {
            let width_m: f64 = front.iter().map(|[from, to]| from.distance(*to)).sum();
            let (bays, mut bay) = ((width_m / bay_m + 0.25).floor().min(MOST_BAYS), 0.0);
            for &wall in front {
                let (quad, length_m) = (self.upright(wall, floor_m - footing_m, eaves_m), wall[0].distance(wall[1]));
                let next = bay + (bays * length_m / width_m) as f32;
                self.mesh.wall(quad, bay..next, floors.clone(), if bays > 0.0 { surface } else { self.plain }, trim);
                if surface.material == Material::Balconies && self.detail == Detail::Near && length_m > 5.0 {
                    self.balconies(self.upright(wall, floor_m, eaves_m), 0.5 / length_m as f32);
                }
                bay = next;
            }
        }
    }

    fn balconies(&mut self, wall: Quad, inset: f32) {
        let rows = self.design.rows;
        // Those lower down would hang over the street.
        for row in (2..rows as u16).map(f32::from) {
            let front = wall.part(inset..1.0 - inset, (row - 0.04) / rows..(row + BALCONY_FRONT) / rows, 0.0);
            self.mesh.slab(front, BALCONY_M, self.plain.shaded(1.04));
        }
    }

    /// The triangles of some rings, anticlockwise.
    fn triangles(&self, rings: &Rings, height_m: f64) -> Vec<[Vec3; 3]> {
        let corners: Vec<Vec3> = rings.iter().flatten().map(|&at| self.local(at, height_m)).collect();
        let ends = rings.iter().scan(0, |end, ring| Some(std::mem::replace(end, *end + ring.len() as u32)));
        let (holes, mut indices): (Vec<u32>, Vec<u32>) = (ends.skip(1).collect(), Vec::new());
        let plan = rings.iter().flatten().map(|&at| (at - rings[0][0]).to_array());
        Earcut::new().earcut(plan, &holes, &mut indices);
        let triangles = indices.as_chunks::<3>().0.iter().map(|three| three.map(|index| corners[index as usize]));
        triangles.map(|[a, b, c]| if (b - a).cross(c - a).z > 0.0 { [a, b, c] } else { [a, c, b] }).collect()
    }

    /// Returns the centres and radii of circles that fit in it, the largest first.
    fn cap(&mut self, rings: &Rings, height_m: f64, surface: Surface) -> Vec<(Vec3, f32)> {
        let triangles = self.triangles(rings, height_m);
        triangles.iter().for_each(|triangle| self.mesh.face(triangle, surface));
        incircles(triangles)
    }

    fn grain(&self) -> Vec3 {
        grain(&self.block.rings[0]).as_vec2().extend(0.0)
    }

    fn flat_roof(&mut self) {
        let (block, eaves_m) = (self.block, self.design.eaves_m);
        let spaces = self.cap(&block.rings, eaves_m, self.design.covering);
        if self.detail == Detail::Distant || self.design.used_as == BuildingUse::Outbuilding {
            return;
        }
        for wall in block.rings.iter().flat_map(|ring| edges(ring)) {
            let parapet = self.upright(wall, eaves_m, eaves_m + f64::from(PARAPET_M));
            self.mesh.quad(parapet, self.plain);
            if self.detail == Detail::Near {
                self.mesh.slab(parapet.part(0.0..1.0, 0.0..1.0, -0.02).reversed(), 0.3, self.plain.shaded(1.05));
            } else {
                self.mesh.quad(parapet.reversed(), self.plain);
            }
        }
        let grain = self.grain();
        for (rank, (foot, room_m)) in spaces.into_iter().take(4).take_while(|(_, room_m)| *room_m > 2.2).enumerate() {
            let (half_m, height_m, surface) = if rank == 0 { (3.5, 2.7, self.plain) } else { (1.6, 1.2, PLANT) };
            let half_m = (room_m / SQRT_2).min(half_m) * self.rng.between(0.7, 1.0) as f32;
            roof::stack(self.mesh, foot, grain * half_m, half_m * 0.7, height_m, surface);
        }
    }

    fn gabled_roof(&mut self, mut corners: [DVec2; 4]) {
        let is_end_on = corners[0].distance(corners[1]) < corners[1].distance(corners[2]);
        corners.rotate_left(is_end_on.into());
        let eaves = corners.map(|corner| self.local(corner, self.design.eaves_m));
        // A shed has neither chimney nor dormers.
        let detail = if self.design.used_as == BuildingUse::Outbuilding { Detail::Distant } else { self.detail };
        let kind = roof::Pitched {
            pitch: self.design.pitch,
            hipped: false,
            gables: self.plain,
            covering: self.design.covering,
        };
        roof::pitched(self.mesh, eaves, kind, detail, &mut self.rng);
    }

    fn hipped_roof(&mut self) {
        let Design { eaves_m, pitch, covering, .. } = self.design;
        let hips = hips::raise(&self.block.rings, OVERHANG_M, ROOF_REACH_M);
        let height_m = |run_m: f64| eaves_m + run_m * f64::from(pitch);
        for corners in &hips.slopes {
            let slope = Quad(corners.map(|corner| self.local(corner.truncate(), height_m(corner.z))));
            self.mesh.quad(slope, covering);
            if corners[0].z < 0.0 && self.detail == Detail::Near {
                self.mesh.quad(slope.reversed(), FASCIA);
            }
            let is_roomy = slope.0[2].distance(slope.0[3]) > 2.0 && corners[3].z - corners[0].z > 2.5;
            if self.rng.chance(0.6) && is_roomy && self.detail != Detail::Distant {
                let along = (slope.0[1] - slope.0[0]).normalize_or_zero();
                roof::stack(self.mesh, slope.part(0.0..0.35, 0.0..0.75, -0.3).0[2], along * 0.55, 0.3, 1.9, BRICK);
            }
        }
        self.cap(&hips.top, height_m(hips.run_m), covering.shaded(0.94));
    }

    fn steeple(&mut self) {
        let Design { eaves_m, covering, walls: windows, .. } = self.design;
        let Some(&(foot, room_m)) = incircles(self.triangles(&self.block.rings, eaves_m)).first() else { return };
        if room_m < 3.5 {
            return;
        }
        let (half_m, along) = ((room_m * 0.55).min(4.0), self.grain());
        let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)];
        let base = corners.map(|(x, y)| foot + (along * x + Vec3::Z.cross(along) * y) * half_m);
        let (rise, tip) = (Vec3::Z * half_m * 5.0, foot + Vec3::Z * half_m * 9.5);
        for (from, to) in (0..4).map(|side| (base[side], base[(side + 1) % 4])) {
            self.mesh.wall(Quad([from, to, to + rise, from + rise]), 0.0..1.0, 1.0..4.0, windows, 0);
            self.mesh.face(&[from + rise, to + rise, tip], covering);
        }
    }

    fn canopy(&mut self) {
        let (block, top_m) = (self.block, self.design.eaves_m);
        self.cap(&block.rings, top_m, self.design.covering);
        for [a, b, c] in self.triangles(&block.rings, top_m - 0.5) {
            self.mesh.face(&[c, b, a], FASCIA);
        }
        for wall in block.rings.iter().flat_map(|ring| edges(ring)) {
            self.mesh.quad(self.upright(wall, top_m - 0.5, top_m), FASCIA);
            let (foot, height_m) = (self.local(wall[0], block.floor_m - 1.0), (top_m - block.floor_m) as f32 + 0.6);
            self.mesh.lathe(foot, Vec3::Z, &[(0.14, 0.0), (0.14, height_m)], 4, PLANT);
        }
    }
}

fn incircles(triangles: Vec<[Vec3; 3]>) -> Vec<(Vec3, f32)> {
    let incircle = |[a, b, c]: [Vec3; 3]| {
        let sides = Vec3::new(b.distance(c), c.distance(a), a.distance(b));
        let perimeter_m = sides.element_sum().max(1e-6);
        ((a * sides.x + b * sides.y + c * sides.z) / perimeter_m, (b - a).cross(c - a).length() / perimeter_m)
    };
    let mut circles: Vec<_> = triangles.into_iter().map(incircle).collect();
    circles.sort_by(|a, b| b.1.total_cmp(&a.1));
    circles
}

/// Whether one ridge can span it.
fn is_narrow_and_square([a, b, c, d]: [DVec2; 4]) -> bool {
    let depth_m = a.distance(b).min(b.distance(c));
    let is_square = (b - a).normalize_or_zero().dot((c - b).normalize_or_zero()).abs() < 0.25;
    is_square && (2.0..2.0 * ROOF_REACH_M).contains(&depth_m) && (a + c).distance(b + d) < 0.2 * depth_m
}
