//! Builds a vehicle's mesh from common parts: a body shell with wheel arches, a glazed cabin, wheels and fittings.
//!
//! Every part is added on the left side only, and `finish` mirrors that half. Lengths are in metres.

use std::f32::consts::{PI, TAU};
use std::ops::Range;

use glam::{Vec2, Vec3, vec2, vec3};

use crate::geom::{Material, Mesh, MeshVertex, Quad, Surface};
use crate::traffic::VehicleBody;

pub(super) const PAINT: Surface = Surface::new(Material::Paint, 0xFFFFFF);
pub(super) const DOOR_SEAM: Surface = Surface::new(Material::Paint, 0x707070);
pub(super) const WHITE: Surface = Surface::new(Material::Metal, 0xE9E9E4);
pub(super) const GLASS: Surface = Surface::new(Material::Glass, 0x1B2630);
pub(super) const BLACK_TRIM: Surface = Surface::matte(0x222326);
pub(super) const ALLOY: Surface = Surface::new(Material::Metal, 0xB9BCC0);
pub(super) const HEAD_LAMP: Surface = Surface::new(Material::HeadLamp, 0xF4F2E6);
pub(super) const BRAKE_LAMP: Surface = Surface::new(Material::BrakeLamp, 0x8C1014);
pub(super) const BLINKER: Surface = Surface::new(Material::LeftBlinker, 0xB8701C);
const TYRE: Surface = Surface::matte(0x19191B);
const UNDERSIDE: Surface = Surface::matte(0x0C0C0D);

/// The signs of x at the two ends of a vehicle, for [`VehicleMeshBuilder::end_fitting`].
pub(super) const FRONT: f32 = 1.0;
pub(super) const REAR: f32 = -1.0;

/// The most that lamps and bumpers protrude from the body shell, which therefore stops this far short of each end of
/// the body box.
const FITTING_DEPTH_M: f32 = 0.03;
/// The gap between a tyre and its wheel arch.
const ARCH_CLEARANCE_M: f32 = 0.055;
const WHEEL_ARCH_SEGMENTS: u8 = 8;
/// The distance from a panel to a decal on it, which is enough to prevent z-fighting.
const DECAL_OFFSET_M: f32 = 0.008;

/// The level of detail that a mesh is built at.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum MeshDetail {
    Near,
    Far,
}

/// A cross-section of the body shell: its x, its half width, and the heights of its sill and of its top.
pub(super) type BodySection = [f32; 4];

/// A horizontal outline of a cabin: the x of its back and of its front, its half width, and its height.
pub(super) type CabinOutline = [f32; 4];

/// The faces of a cabin's left half. Each quad's first axis points away from the centre line on `front`, rearward on
/// `side`, and toward the centre line on `back`.
pub(super) struct CabinFaces {
    pub front: Quad,
    pub side: Quad,
    pub back: Quad,
}

pub(super) struct VehicleMeshBuilder {
    pub body: VehicleBody,
    detail: MeshDetail,
    left_half: Mesh,
    wheel_radius_m: f32,
    steering_pivot: Vec2,
}

impl VehicleMeshBuilder {
    pub(super) fn new(body: VehicleBody, detail: MeshDetail) -> Self {
        Self { body, detail, left_half: Mesh::default(), wheel_radius_m: 0.0, steering_pivot: Vec2::ZERO }
    }

    /// The x of the body shell's front. The shell's back is at the negative of this x.
    pub(super) fn front_x(&self) -> f32 {
        self.body.length_m / 2.0 - FITTING_DEPTH_M
    }

    /// The x of the rear axle and of the front axle.
    pub(super) fn axle_xs(&self) -> [f32; 2] {
        let rear = self.body.rear_overhang_m - self.body.length_m / 2.0;
        [rear, rear + self.body.wheelbase_m]
    }

    /// Adds details that cannot be made out from afar, and so belong only in the near mesh.
    pub(super) fn near_only(&mut self, add: impl FnOnce(&mut Self)) {
        if self.detail == MeshDetail::Near {
            add(self);
        }
    }

    /// Adds the wheels, whose outer faces are at y = `outer_m`. Call it before `body_shell`, which cuts arches for
    /// them.
    pub(super) fn wheels(&mut self, radius_m: f32, width_m: f32, outer_m: f32) {
        let [rear, front] = self.axle_xs();
        self.wheel_radius_m = radius_m;
        self.steering_pivot = vec2(front, outer_m - width_m / 2.0);
        for (x, variant) in [(rear, 0), (front, i8::MAX)] {
            let wheel = wheel(vec3(x, outer_m, radius_m), radius_m, width_m, self.detail);
            self.left_half.append(&wheel, |vertex| MeshVertex { variant, ..vertex });
        }
        // A dark box between the wheels stops the background from showing through the arches.
        self.near_only(|builder| {
            builder.cuboid(
                rear - 1.3 * radius_m..front + 1.3 * radius_m,
                0.0..outer_m - width_m,
                0.65 * radius_m..2.2 * radius_m,
                UNDERSIDE,
            );
        });
    }

    /// Adds the bodywork, lofted through cross-sections from back to front, with shoulders rounded by `shoulder_m`.
    pub(super) fn body_shell(&mut self, sections: &[BodySection], shoulder_m: f32, surface: Surface) {
        let (axles, hub_m) = (self.axle_xs(), self.wheel_radius_m);
        let arch_m = hub_m + ARCH_CLEARANCE_M;
        let mut cross_sections: Vec<(BodySection, f32)> =
            sections.iter().map(|&section| (section, section[2])).collect();
        if self.detail == MeshDetail::Near {
            for axle in axles.into_iter().filter(|&axle| section_at(sections, axle).is_some()) {
                cross_sections.retain(|([x, ..], _)| (x - axle).abs() > arch_m + DECAL_OFFSET_M);
                let arch = (0..=WHEEL_ARCH_SEGMENTS)
                    .map(|step| Vec2::from_angle(PI * f32::from(step) / f32::from(WHEEL_ARCH_SEGMENTS)));
                let arch = arch.map(|direction| (axle + direction.x * arch_m, hub_m + direction.y * arch_m));
                let feet = [-1.0, 1.0].map(|side| (axle + side * (arch_m + DECAL_OFFSET_M), 0.0));
                cross_sections
                    .extend(arch.chain(feet).filter_map(|(x, edge_m)| Some((section_at(sections, x)?, edge_m))));
            }
            cross_sections.sort_by(|a, b| a.0[0].total_cmp(&b.0[0]));
        }
        let row = |&([x, y, sill_m, top_m], edge_m): &(BodySection, f32)| {
            let rounded =
                (self.detail == MeshDetail::Near).then_some(vec3(x, y - 0.3 * shoulder_m, top_m - 0.4 * shoulder_m));
            let side = [vec3(x, y, sill_m.max(edge_m)), vec3(x, y, top_m - 1.2 * shoulder_m)];
            let top = [vec3(x, y - 1.3 * shoulder_m, top_m - 0.1 * shoulder_m), vec3(x, 0.0, top_m)];
            side.into_iter().chain(rounded).chain(top).collect::<Vec<_>>()
        };
        let rows: Vec<Vec<Vec3>> = cross_sections.iter().map(row).collect();
        self.left_half.loft(&rows, false, surface);
        if let [back, .., front] = &rows[..] {
            self.left_half.face(&[&[front[0].with_y(0.0)], &front[..]].concat(), surface);
            self.left_half.face(&back.iter().rev().copied().chain([back[0].with_y(0.0)]).collect::<Vec<_>>(), surface);
        }
    }

    /// Adds a cabin: flat walls from the outline `waist` up to the outline `eaves`, under a roof that rises by
    /// `dome_m`.
    pub(super) fn cabin(
        &mut self,
        waist: CabinOutline,
        eaves: CabinOutline,
        dome_m: f32,
        walls: Surface,
        roof: Surface,
    ) -> CabinFaces {
        let corners = |[back, front, y, z]: CabinOutline| {
            [vec3(front, 0.0, z), vec3(front, y, z), vec3(back, y, z), vec3(back, 0.0, z)]
        };
        let (low, high) = (corners(waist), corners(eaves));
        let [front, side, back] = [0, 1, 2].map(|at| Quad([low[at], low[at + 1], high[at + 1], high[at]]));
        [front, side, back].into_iter().for_each(|face| self.left_half.quad(face, walls));
        let inset_m = 0.08 + dome_m;
        let crown =
            corners([eaves[0] + 1.5 * inset_m, eaves[1] - 1.5 * inset_m, eaves[2] - inset_m, eaves[3] + dome_m]);
        let ridge = crown.map(|corner| corner.with_y(0.0));
        self.left_half.loft(&[high.to_vec(), crown.to_vec(), ridge.to_vec()], false, roof);
        CabinFaces { front, side, back }
    }

    /// Adds a patch on a face, between fractions of the face's width and height. A higher `layer` lies over a lower
    /// one.
    pub(super) fn decal(&mut self, face: Quad, across: Range<f32>, up: Range<f32>, layer: u8, surface: Surface) {
        self.left_half.quad(face.sub_quad(across, up, DECAL_OFFSET_M * f32::from(layer)), surface);
    }

    /// Adds a patch on the vertical side of the vehicle at `y`.
    pub(super) fn side_decal(&mut self, x: Range<f32>, y: f32, z: Range<f32>, surface: Surface) {
        let corners = [(x.end, z.start), (x.start, z.start), (x.start, z.end), (x.end, z.end)];
        self.left_half.face(&corners.map(|(x, z)| vec3(x, y + DECAL_OFFSET_M, z)), surface);
    }

    pub(super) fn cuboid(&mut self, x: Range<f32>, y: Range<f32>, z: Range<f32>, surface: Surface) {
        self.left_half.cuboid(vec3(x.start, y.start, z.start), vec3(x.end, y.end, z.end), surface);
    }

    /// Adds a lamp, a grille or a bumper at the [`FRONT`] or the [`REAR`]. `protrusion` is a fraction of
    /// [`FITTING_DEPTH_M`].
    pub(super) fn end_fitting(&mut self, end: f32, protrusion: f32, y: Range<f32>, z: Range<f32>, surface: Surface) {
        let x = end * (self.front_x() + protrusion * FITTING_DEPTH_M);
        match self.detail {
            // The box is deep enough to wrap round the vehicle's corner, so it can be seen from the side.
            MeshDetail::Near => self.cuboid(x - end * 0.16..x, y, z, surface),
            MeshDetail::Far => {
                let (left, right) = if end > 0.0 { (y.start, y.end) } else { (y.end, y.start) };
                let corners = [(left, z.start), (right, z.start), (right, z.end), (left, z.end)];
                self.left_half.face(&corners.map(|(y, z)| vec3(x, y, z)), surface);
            }
        }
    }

    /// Adds the front and the back number plates, with their lower edges at the given heights.
    pub(super) fn number_plates(&mut self, front_m: f32, back_m: f32) {
        self.end_fitting(FRONT, 1.0, 0.0..0.24, front_m..front_m + 0.11, WHITE);
        self.end_fitting(REAR, 1.0, 0.0..0.24, back_m..back_m + 0.11, WHITE);
    }

    /// Adds a wing mirror that reaches from the bodywork at `y` out to the full width of the body box.
    pub(super) fn wing_mirror(&mut self, x: f32, y: f32, z: Range<f32>, surface: Surface) {
        self.cuboid(x..x + 0.08, y..self.body.width_m / 2.0, z, surface);
    }

    /// Mirrors the left half, and returns the whole mesh with the steering pivot of the left front wheel.
    pub(super) fn finish(self) -> (Mesh, Vec2) {
        let mut left = self.left_half;
        // Normals on the centre line lose their sideways part, so that the two halves are shaded without a seam.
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

/// The cross-section at `x` by linear interpolation, or `None` beyond the ends of the shell.
fn section_at(sections: &[BodySection], x: f32) -> Option<BodySection> {
    let [a, b] = sections.array_windows().find(|[a, b]| (a[0]..=b[0]).contains(&x))?;
    let fraction = (x - a[0]) / (b[0] - a[0]);
    Some(std::array::from_fn(|part| a[part] + (b[part] - a[part]) * fraction))
}

/// Builds a left wheel, with the middle of its outer face at `hub`.
fn wheel(hub: Vec3, radius_m: f32, width_m: f32, detail: MeshDetail) -> Mesh {
    // A large wheel is a steel disc with a ring of holes, and a small wheel has five spokes.
    let (holes, hole_inner_radius, hole_half_angle_rad): (u8, _, _) =
        if radius_m > 0.4 { (8, 0.44, 0.16) } else { (5, 0.2, 0.4) };
    let mut mesh = Mesh::default();
    let point_on_face = |angle: f32, fraction: f32, out_m: f32| {
        hub + vec3(angle.sin(), 0.0, angle.cos()) * radius_m * fraction + Vec3::Y * out_m
    };
    let disc = |sides: u8, fraction, out_m| -> Vec<Vec3> {
        (0..sides).map(|side| point_on_face(TAU * f32::from(side) / f32::from(sides), fraction, out_m)).collect()
    };
    if detail == MeshDetail::Far {
        mesh.lathe(hub, Vec3::Y, &[(radius_m, -width_m), (radius_m, 0.0)], 6, TYRE);
        mesh.face(&disc(6, 1.0, 0.0), TYRE);
        mesh.face(&disc(6, 0.55, DECAL_OFFSET_M), ALLOY.shaded(0.7));
        return mesh;
    }
    let rim_m = 0.66 * radius_m;
    let tyre = [(0.0, -width_m), (radius_m, -width_m), (radius_m, -0.04), (0.9 * radius_m, 0.0), (rim_m, 0.0)];
    mesh.lathe(hub, Vec3::Y, &tyre, 16, TYRE);
    mesh.face(&disc(16, 0.68, 0.003), ALLOY);
    for hole in (0..holes).map(|hole| TAU * f32::from(hole) / f32::from(holes)) {
        let corners = [(0.0, hole_inner_radius), (-hole_half_angle_rad, 0.56), (0.0, 0.6), (hole_half_angle_rad, 0.56)];
        mesh.face(
            &corners.map(|(direction, fraction)| point_on_face(hole + direction, fraction, DECAL_OFFSET_M)),
            BLACK_TRIM,
        );
    }
    mesh
}
