//! The parts that all vehicles are made of: a shell with wheel arches, a glazed cabin, wheels and fittings.
//!
//! Everything is built on the left side only, and mirrored at the end.

use std::f32::consts::{PI, TAU};
use std::ops::Range;

use glam::{Vec2, Vec3, vec2, vec3};

use crate::geom::{Material, Mesh, MeshVertex, Quad, Surface};
use crate::traffic::Body;

pub(super) const PAINT: Surface = Surface::new(Material::Paint, 0xFFFFFF);
pub(super) const SEAM: Surface = Surface::new(Material::Paint, 0x707070);
pub(super) const WHITE: Surface = Surface::new(Material::Metal, 0xE9E9E4);
pub(super) const GLASS: Surface = Surface::new(Material::Glass, 0x1B2630);
pub(super) const TRIM: Surface = Surface::matte(0x222326);
pub(super) const ALLOY: Surface = Surface::new(Material::Metal, 0xB9BCC0);
pub(super) const HEAD_LAMP: Surface = Surface::new(Material::HeadLamp, 0xF4F2E6);
pub(super) const BRAKE_LAMP: Surface = Surface::new(Material::BrakeLamp, 0x8C1014);
pub(super) const BLINKER: Surface = Surface::new(Material::LeftBlinker, 0xB8701C);
const TYRE: Surface = Surface::matte(0x19191B);
const UNDERSIDE: Surface = Surface::matte(0x0C0C0D);

/// How far lamps and bumpers stand out, and so how far the shell stops short of the body's ends.
const FITTINGS_M: f32 = 0.03;
const ARCH_CLEARANCE_M: f32 = 0.055;
const ARCH_STEPS: u8 = 8;
/// Enough to keep a pane clear of the panel under it in the depth buffer.
const DECAL_M: f32 = 0.008;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Detail {
    Near,
    Far,
}

/// A cut across the shell: where along it, its half width, and the heights of its sill and its top.
pub(super) type Section = [f32; 4];

/// A level outline of a cabin: its back, its front, its half width and its height.
pub(super) type Outline = [f32; 4];

/// The faces of a cabin's left half. `side` runs from front to back; `front` outward; `back` inward.
pub(super) struct Cabin {
    pub front: Quad,
    pub side: Quad,
    pub back: Quad,
}

pub(super) struct Workshop {
    pub body: Body,
    detail: Detail,
    half: Mesh,
    wheel_radius_m: f32,
    steering_pivot: Vec2,
}

impl Workshop {
    pub(super) fn new(body: Body, detail: Detail) -> Self {
        Self { body, detail, half: Mesh::default(), wheel_radius_m: 0.0, steering_pivot: Vec2::ZERO }
    }

    /// The x of the shell's front; its back is as far behind.
    pub(super) fn nose(&self) -> f32 {
        self.body.length_m / 2.0 - FITTINGS_M
    }

    /// The x of the rear and the front axle.
    pub(super) fn axles(&self) -> [f32; 2] {
        let rear = self.body.rear_overhang_m - self.body.length_m / 2.0;
        [rear, rear + self.body.wheelbase_m]
    }

    /// Adds what cannot be made out from afar.
    pub(super) fn up_close(&mut self, add: impl FnOnce(&mut Self)) {
        if self.detail == Detail::Near {
            add(self);
        }
    }

    /// Comes first, so that the shell can leave arches for them. `outer_m` is the y of their outer faces.
    pub(super) fn wheels(&mut self, radius_m: f32, width_m: f32, outer_m: f32) {
        let [rear, front] = self.axles();
        self.wheel_radius_m = radius_m;
        self.steering_pivot = vec2(front, outer_m - width_m / 2.0);
        for (x, variant) in [(rear, 0), (front, i8::MAX)] {
            let wheel = wheel(vec3(x, outer_m, radius_m), radius_m, width_m, self.detail);
            self.half.append(&wheel, |vertex| MeshVertex { variant, ..vertex });
        }
        // The dark of the arches, which stops the light from showing through.
        self.up_close(|shop| {
            shop.block(
                rear - 1.3 * radius_m..front + 1.3 * radius_m,
                0.0..outer_m - width_m,
                0.65 * radius_m..2.2 * radius_m,
                UNDERSIDE,
            );
        });
    }

    /// The bodywork through sections from back to front, with its shoulders rounded.
    pub(super) fn shell(&mut self, sections: &[Section], shoulder_m: f32, surface: Surface) {
        let (axles, hub_m) = (self.axles(), self.wheel_radius_m);
        let arch_m = hub_m + ARCH_CLEARANCE_M;
        let mut cuts: Vec<(Section, f32)> = sections.iter().map(|&section| (section, section[2])).collect();
        if self.detail == Detail::Near {
            for axle in axles.into_iter().filter(|&axle| section_at(sections, axle).is_some()) {
                cuts.retain(|([x, ..], _)| (x - axle).abs() > arch_m + DECAL_M);
                let arch = (0..=ARCH_STEPS).map(|step| Vec2::from_angle(PI * f32::from(step) / f32::from(ARCH_STEPS)));
                let arch = arch.map(|turn| (axle + turn.x * arch_m, hub_m + turn.y * arch_m));
                let feet = [-1.0, 1.0].map(|side| (axle + side * (arch_m + DECAL_M), 0.0));
                cuts.extend(arch.chain(feet).filter_map(|(x, edge_m)| Some((section_at(sections, x)?, edge_m))));
            }
            cuts.sort_by(|a, b| a.0[0].total_cmp(&b.0[0]));
        }
        let row = |&([x, y, sill_m, top_m], edge_m): &(Section, f32)| {
            let rounded =
                (self.detail == Detail::Near).then_some(vec3(x, y - 0.3 * shoulder_m, top_m - 0.4 * shoulder_m));
            let side = [vec3(x, y, sill_m.max(edge_m)), vec3(x, y, top_m - 1.2 * shoulder_m)];
            let top = [vec3(x, y - 1.3 * shoulder_m, top_m - 0.1 * shoulder_m), vec3(x, 0.0, top_m)];
            side.into_iter().chain(rounded).chain(top).collect::<Vec<_>>()
        };
        let rows: Vec<Vec<Vec3>> = cuts.iter().map(row).collect();
        self.half.skin(&rows, false, surface);
        if let [back, .., front] = &rows[..] {
            self.half.face(&[&[front[0].with_y(0.0)], &front[..]].concat(), surface);
            self.half.face(&back.iter().rev().copied().chain([back[0].with_y(0.0)]).collect::<Vec<_>>(), surface);
        }
    }

    /// Flat faces from a waist up to eaves, under a roof that domes by `dome_m`.
    pub(super) fn cabin(
        &mut self,
        waist: Outline,
        eaves: Outline,
        dome_m: f32,
        walls: Surface,
        roof: Surface,
    ) -> Cabin {
        let corners = |[back, front, y, z]: Outline| {
            [vec3(front, 0.0, z), vec3(front, y, z), vec3(back, y, z), vec3(back, 0.0, z)]
        };
        let (low, high) = (corners(waist), corners(eaves));
        let [front, side, back] = [0, 1, 2].map(|at| Quad([low[at], low[at + 1], high[at + 1], high[at]]));
        [front, side, back].into_iter().for_each(|face| self.half.quad(face, walls));
        let inset_m = 0.08 + dome_m;
        let crown =
            corners([eaves[0] + 1.5 * inset_m, eaves[1] - 1.5 * inset_m, eaves[2] - inset_m, eaves[3] + dome_m]);
        let ridge = crown.map(|corner| corner.with_y(0.0));
        self.half.skin(&[high.to_vec(), crown.to_vec(), ridge.to_vec()], false, roof);
        Cabin { front, side, back }
    }

    /// A patch on a face, between shares of its width and height. Higher layers lie over lower ones.
    pub(super) fn decal(&mut self, face: Quad, across: Range<f32>, up: Range<f32>, layer: u8, surface: Surface) {
        self.half.quad(face.part(across, up, DECAL_M * f32::from(layer)), surface);
    }

    /// A patch on an upright flank at `y`.
    pub(super) fn flank(&mut self, x: Range<f32>, y: f32, z: Range<f32>, surface: Surface) {
        let corners = [(x.end, z.start), (x.start, z.start), (x.start, z.end), (x.end, z.end)];
        self.half.face(&corners.map(|(x, z)| vec3(x, y + DECAL_M, z)), surface);
    }

    pub(super) fn block(&mut self, x: Range<f32>, y: Range<f32>, z: Range<f32>, surface: Surface) {
        self.half.cuboid(vec3(x.start, y.start, z.start), vec3(x.end, y.end, z.end), surface);
    }

    /// A lamp, grille or bumper on the front (`end` is 1) or the back (-1), standing out by a share of the most allowed.
    pub(super) fn fitting(&mut self, end: f32, proud: f32, y: Range<f32>, z: Range<f32>, surface: Surface) {
        let x = end * (self.nose() + proud * FITTINGS_M);
        match self.detail {
            // Deep enough to wrap round the corner, and so be seen from the side.
            Detail::Near => self.block(x - end * 0.16..x, y, z, surface),
            Detail::Far => {
                let (left, right) = if end > 0.0 { (y.start, y.end) } else { (y.end, y.start) };
                let corners = [(left, z.start), (right, z.start), (right, z.end), (left, z.end)];
                self.half.face(&corners.map(|(y, z)| vec3(x, y, z)), surface);
            }
        }
    }

    pub(super) fn number_plates(&mut self, front_m: f32, back_m: f32) {
        self.fitting(1.0, 1.0, 0.0..0.24, front_m..front_m + 0.11, WHITE);
        self.fitting(-1.0, 1.0, 0.0..0.24, back_m..back_m + 0.11, WHITE);
    }

    /// A wing mirror from the bodywork at `y` out to the body's full width.
    pub(super) fn mirror(&mut self, x: f32, y: f32, z: Range<f32>, surface: Surface) {
        self.block(x..x + 0.08, y..self.body.width_m / 2.0, z, surface);
    }

    pub(super) fn finish(self) -> (Mesh, Vec2) {
        let mut left = self.half;
        // Where the halves meet, their shading must too.
        for vertex in left.vertices.iter_mut().filter(|vertex| vertex.position[1] == 0.0 && vertex.normal[1] > -i8::MAX)
        {
            vertex.normal[1] = 0;
        }
        let mut whole = left.clone();
        left.indices.reverse();
        whole.append(&left, |mut vertex| {
            vertex.position[1] *= -1.0;
            vertex.normal[1] *= -1;
            if vertex.material == Material::LeftBlinker as u8 {
                vertex.material = Material::RightBlinker as u8;
            }
            vertex
        });
        (whole, self.steering_pivot)
    }
}

fn section_at(sections: &[Section], x: f32) -> Option<Section> {
    let [a, b] = sections.array_windows().find(|[a, b]| (a[0]..=b[0]).contains(&x))?;
    let share = (x - a[0]) / (b[0] - a[0]);
    Some(std::array::from_fn(|part| a[part] + (b[part] - a[part]) * share))
}

/// A left wheel, with the middle of its outer face at `hub`.
fn wheel(hub: Vec3, radius_m: f32, width_m: f32, detail: Detail) -> Mesh {
    // A heavy vehicle has a steel disc with a ring of holes, where a light one has five spokes.
    let (gaps, inner, half_rad): (u8, _, _) = if radius_m > 0.4 { (8, 0.44, 0.16) } else { (5, 0.2, 0.4) };
    let mut mesh = Mesh::default();
    let on_face = |angle: f32, share: f32, out_m: f32| {
        hub + vec3(angle.sin(), 0.0, angle.cos()) * radius_m * share + Vec3::Y * out_m
    };
    let disc = |sides: u8, share, out_m| -> Vec<Vec3> {
        (0..sides).map(|side| on_face(TAU * f32::from(side) / f32::from(sides), share, out_m)).collect()
    };
    if detail == Detail::Far {
        mesh.lathe(hub, Vec3::Y, &[(radius_m, -width_m), (radius_m, 0.0)], 6, TYRE);
        mesh.face(&disc(6, 1.0, 0.0), TYRE);
        mesh.face(&disc(6, 0.55, DECAL_M), ALLOY.shaded(0.7));
        return mesh;
    }
    let rim_m = 0.66 * radius_m;
    let tyre = [(0.0, -width_m), (radius_m, -width_m), (radius_m, -0.04), (0.9 * radius_m, 0.0), (rim_m, 0.0)];
    mesh.lathe(hub, Vec3::Y, &tyre, 16, TYRE);
    mesh.face(&disc(16, 0.68, 0.003), ALLOY);
    for gap in (0..gaps).map(|gap| TAU * f32::from(gap) / f32::from(gaps)) {
        let corners = [(0.0, inner), (-half_rad, 0.56), (0.0, 0.6), (half_rad, 0.56)];
        mesh.face(&corners.map(|(turn, share)| on_face(gap + turn, share, DECAL_M)), TRIM);
    }
    mesh
}
