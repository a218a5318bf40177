//! Builds a vehicle's mesh from common parts: shells with wheel arches, patches that follow them, wheels and fittings.
//!
//! Every part is added on the left side only, and `finish` mirrors that half. Lengths are in metres.

use std::f32::consts::PI;
use std::ops::Range;

use glam::{FloatExt, Vec2, Vec3, Vec4, vec2, vec3, vec4};

use super::holes::cut_hole;
use super::shell::{BodyShell, VehicleEnd};
use super::wheel::Wheel;
use super::window::VehicleWindow;
use crate::geom::{Material, Mesh, MeshVertex, Surface};

pub(super) const PAINT: Surface = Surface::new(Material::Paint, 0xFFFFFF);
pub(super) const DOOR_SEAM: Surface = Surface::new(Material::Paint, 0x505050);
pub(super) const WHITE: Surface = Surface::new(Material::Metal, 0xE2E2DD);
const GLASS: Surface = Surface::new(Material::Glass, 0x141B20);
pub(super) const BLACK_TRIM: Surface = Surface::matte(0x1E1F21);
pub(super) const GLOSS_BLACK: Surface = Surface::new(Material::Metal, 0x101113);
pub(super) const CHROME: Surface = Surface::new(Material::Metal, 0xB9BCC0);
pub(super) const LAMP_HOUSING: Surface = Surface::new(Material::Metal, 0x454A52);
pub(super) const HEAD_LAMP: Surface = Surface::new(Material::HeadLamp, 0xDADDE0);
pub(super) const TAIL_LENS: Surface = Surface::new(Material::Metal, 0x4A080C);
pub(super) const BRAKE_LAMP: Surface = Surface::new(Material::BrakeLamp, 0x8C1014);
pub(super) const BLINKER: Surface = Surface::new(Material::LeftBlinker, 0xA87838);
const PLATE: Surface = Surface::new(Material::Plate, 0xF0F0EA);
const UNDERSIDE: Surface = Surface::matte(0x0C0C0D);

/// The values of a vertex's `variant` that `vehicles.wgsl` takes for a rear and a front wheel.
const WHEEL_VARIANTS: [i8; 2] = [64, i8::MAX];
/// The `variant` of a part that is drawn only on the driver's side.
const DRIVER_SIDE_VARIANT: i8 = i8::MIN;
/// The gap between a tyre and its wheel arch.
const ARCH_CLEARANCE_M: f32 = 0.045;
const ARCH_SEGMENTS: u8 = 16;
/// The distance from a panel to a patch on it, which is enough to prevent z-fighting.
const PATCH_OFFSET_M: f32 = 0.005;
/// Half the width of a number plate, and its height. `vehicles.wgsl` has the same.
const PLATE_SIZE_M: Vec2 = vec2(0.26, 0.11);

/// A vertex's `pattern` is its place on its lamp, its sign or its plate, in this many parts. `vehicles.wgsl` has the
/// same. On a panel it is the shell's `round` and `up`, by which the windows are cut.
const PATTERN_UNITS: f32 = 1024.0;

/// The materials that the shader draws no details on.
pub(super) const PANEL_MATERIALS: [Material; 4] =
    [Material::Paint, Material::Matte, Material::Metal, Material::Lamplit];

/// The level of detail that a mesh is built at.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum MeshDetail {
    Near,
    Far,
}

/// What the shaders must know of a model's shape, as `vehicle_instance.wgsl` reads it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
pub(crate) struct ModelDimensions {
    /// The half length and the half width (xy), and the x (z) and the y (w) that the left front wheel steers about.
    pub body: Vec4,
    /// The x of the rear axle (x), the wheels' radius (y), and the x (z) and the y (w) of the driver's head.
    pub axle_and_driver: Vec4,
    /// The y and the z of a headlamp (xy) and of a tail lamp (zw).
    pub lamps: Vec4,
    /// The height of the foot of the windows (x), and 1 if the cabin is lit at night (y).
    pub cabin: Vec4,
}

pub(super) struct VehicleMeshBuilder {
    pub dimensions: ModelDimensions,
    /// The eyes of the driver and then of each passenger, for traffic that keeps right.
    pub seats: Vec<Vec3>,
    detail: MeshDetail,
    left_half: Mesh,
    /// The first index of the shell that was added last.
    shell_start: usize,
}

impl VehicleMeshBuilder {
    pub(super) fn new(detail: MeshDetail) -> Self {
        Self {
            dimensions: ModelDimensions::default(),
            seats: Vec::new(),
            detail,
            left_half: Mesh::default(),
            shell_start: 0,
        }
    }

    fn is_near(&self) -> bool {
        self.detail == MeshDetail::Near
    }

    /// Adds details that cannot be made out from afar, and so belong only in the near mesh.
    pub(super) fn near_only(&mut self, add: impl FnOnce(&mut Self)) {
        if self.is_near() {
            add(self);
        }
    }

    /// Adds the wheels of the rear and the front axle, whose outer faces are at y = `outer_m`. Call it before
    /// `shell_with_arches`.
    pub(super) fn wheels(&mut self, wheel: Wheel, [rear, front]: [f32; 2], outer_m: f32) {
        (self.dimensions.body.z, self.dimensions.body.w) = (front, outer_m - wheel.width_m / 2.0);
        (self.dimensions.axle_and_driver.x, self.dimensions.axle_and_driver.y) = (rear, wheel.radius_m);
        for (x, variant) in [rear, front].into_iter().zip(WHEEL_VARIANTS) {
            let hub = vec3(x, outer_m, wheel.radius_m);
            let mesh = if self.is_near() { wheel.mesh(hub) } else { wheel.simple_mesh(hub) };
            self.left_half.append(&mesh, |vertex| MeshVertex { variant, ..vertex });
        }
        // A dark box between the wheels stops the background from showing through the arches.
        let (arch_m, radius_m) = (wheel.radius_m + ARCH_CLEARANCE_M, wheel.radius_m);
        self.near_only(|model| {
            model.cuboid(
                rear - arch_m..front + arch_m,
                0.0..outer_m - wheel.width_m - 0.03,
                0.7 * radius_m..radius_m + arch_m,
                UNDERSIDE,
            );
        });
    }

    pub(super) fn seat_driver(&mut self, head: Vec3) {
        (self.dimensions.axle_and_driver.z, self.dimensions.axle_and_driver.w) = (head.x, head.y);
        self.seats.insert(0, head);
    }

    /// Adds parts inside the cabin, which only the near mesh shows.
    pub(super) fn furnish(&mut self, add: impl FnOnce(&mut Mesh)) {
        self.near_only(|model| add(&mut model.left_half));
    }

    pub(super) fn furnish_driver_side(&mut self, add: impl FnOnce(&mut Mesh)) {
        let first = self.left_half.vertices.len();
        self.furnish(add);
        self.left_half.vertices[first..].iter_mut().for_each(|vertex| vertex.variant = DRIVER_SIDE_VARIANT);
    }

    /// Opens the top of the shell that was added last, above a height, for the cabin that stands on it.
    pub(super) fn open_top(&mut self, x: Range<f32>, half_width_m: f32, above_m: f32) {
        let depths = |&MeshVertex { position: [along, across, z], .. }: &MeshVertex| {
            vec4(along - x.start, x.end - along, half_width_m - across, z - above_m)
        };
        self.near_only(|model| cut_hole(&mut model.left_half, model.shell_start, depths));
    }

    /// Glazes the shell that was added last, and gives it a lining above `floor_m`. The near mesh gets a hole behind
    /// each window, which also goes through the patches that have been added since the shell.
    pub(super) fn glaze(&mut self, shell: &BodyShell, windows: &[VehicleWindow], (lining, floor_m): (Surface, f32)) {
        self.near_only(|model| {
            for window in windows {
                cut_hole(&mut model.left_half, model.shell_start, |vertex| {
                    window.depths_m(shell, vertex.pattern.map(|part| f32::from(part) / PATTERN_UNITS))
                });
            }
            let half = &model.left_half;
            let triangles = half.indices[model.shell_start..].as_chunks::<3>().0.iter();
            let painted = triangles.filter(|it| half.vertices[it[0] as usize].material == Material::Paint as u8);
            let mut inside = half.part(&Vec::from_iter(painted.map(|&[a, b, c]| [c, b, a])));
            cut_hole(&mut inside, 0, |vertex| Vec4::splat(floor_m - vertex.position[2]));
            let (colour, material) = (lining.colour, lining.material as u8);
            let reversed =
                |it: MeshVertex| MeshVertex { normal: it.normal.map(i8::saturating_neg), colour, material, ..it };
            model.left_half.append(&inside, reversed);
        });
        for window in windows {
            self.shaped_patch(
                shell,
                window.round.clone(),
                |round, _| window.up_range(shell, round),
                window.layer,
                GLASS,
            );
        }
    }

    /// The values of `round` at which a shell has vertices, from the front to the back.
    fn columns(&self, side_steps: u8) -> Vec<f32> {
        let end: &[f32] =
            if self.is_near() { &[0.0, 0.04, 0.13, 0.26, 0.41, 0.57, 0.73, 0.88] } else { &[0.0, 0.22, 0.62] };
        let side = (0..=side_steps).map(|step| 2.0 - f32::from(step) / f32::from(side_steps));
        end.iter().map(|turned| 3.0 - turned).chain(side).chain(end.iter().rev().copied()).collect()
    }

    pub(super) fn shell(&mut self, shell: &BodyShell, [walls, top]: [Surface; 2]) {
        let columns = self.columns(if self.is_near() { 6 } else { 1 }).into_iter().map(|round| (round, 0.0));
        self.loft_shell(shell, &columns.collect::<Vec<_>>(), [walls, top]);
    }

    /// Adds a shell with an arch cut out for each wheel along its side, and a lip of `trim` round each arch.
    pub(super) fn shell_with_arches(&mut self, shell: &BodyShell, trim: Surface) {
        let mut columns: Vec<(f32, f32)> =
            self.columns(if self.is_near() { 10 } else { 3 }).into_iter().map(|it| (it, 0.0)).collect();
        let (hub_m, axles) =
            (self.dimensions.axle_and_driver.y, [self.dimensions.axle_and_driver.x, self.dimensions.body.z]);
        let arch_m = hub_m + ARCH_CLEARANCE_M;
        for axle in
            axles.into_iter().filter(|&x| self.detail == MeshDetail::Near && (1.0..2.0).contains(&shell.round_at(x)))
        {
            let on_arch = |step: u8, radius_m: f32| {
                let at =
                    vec2(axle, hub_m) + Vec2::from_angle(PI * f32::from(step) / f32::from(ARCH_SEGMENTS)) * radius_m;
                (shell.round_at(at.x), shell.up_at(shell.round_at(at.x), at.y))
            };
            let feet = [-1.0, 1.0].map(|side| shell.round_at(axle + side * (arch_m + 0.004)));
            columns.retain(|(round, _)| !(feet[0]..feet[1]).contains(round));
            columns.extend((0..=ARCH_SEGMENTS).map(|step| on_arch(step, arch_m)).chain(feet.map(|round| (round, 0.0))));
            let lip = [(-0.006, -0.05), (0.0, 0.012), (0.03, 0.012), (0.065, 0.0)].map(|(wider_m, out_m)| {
                let ring = (0..=ARCH_SEGMENTS).map(|step| on_arch(step, arch_m + wider_m));
                let ring = [(ring.clone().next().map_or(0.0, |it| it.0), 0.0)]
                    .into_iter()
                    .chain(ring.clone())
                    .chain(ring.clone().next_back().map(|it| (it.0, 0.0)));
                ring.map(|(round, up)| shell.point(round, up) + Vec3::Y * out_m).collect()
            });
            self.left_half.loft(&lip, false, trim);
        }
        columns.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.loft_shell(shell, &columns, [PAINT; 2]);
    }

    /// Each of `columns` is a value of `round`, with the least value of `up` that the shell has there.
    fn loft_shell(&mut self, shell: &BodyShell, columns: &[(f32, f32)], [walls, top]: [Surface; 2]) {
        self.shell_start = self.left_half.indices.len();
        let (last, is_near) = (shell.outlines.len() - 1, self.is_near());
        let is_kept = |&index: &usize| is_near || index == 0 || index + 1 >= last || index == last / 2;
        let wall_rows = (0..=last).filter(is_kept).map(|index| {
            columns.iter().map(|&(round, lowest)| shell.point(round, shell.outlines[index].up.max(lowest))).collect()
        });
        let shares: &[f32] = if self.is_near() { &[0.86, 0.5, 0.0] } else { &[0.0] };
        let top_rows = shares.iter().map(|&share| columns.iter().map(|it| shell.top_point(it.0, share)).collect());
        let rows: Vec<Vec<Vec3>> = wall_rows.chain(top_rows).collect();
        let first = self.left_half.vertices.len();
        self.left_half.loft(&rows, false, walls);
        let ups = (0..=last).filter(is_kept).map(|index| shell.outlines[index].up).chain(shares.iter().map(|_| 1.0));
        let places = ups.flat_map(|up| columns.iter().map(move |&(round, lowest)| [round, up.max(lowest)]));
        for (vertex, place) in self.left_half.vertices[first..].iter_mut().zip(places) {
            vertex.pattern = place.map(|part| (part * PATTERN_UNITS) as i16);
        }
        let top_vertices = self.left_half.vertices.iter_mut().rev().take((shares.len() + 1) * columns.len());
        top_vertices.filter(|_| top.material == walls.material).for_each(|vertex| vertex.colour = top.colour);
    }

    /// Adds a patch that follows a shell between values of `round` and `up`. A higher `layer` lies over a lower one.
    pub(super) fn patch(&mut self, shell: &BodyShell, round: Range<f32>, up: Range<f32>, layer: u8, surface: Surface) {
        self.shaped_patch(shell, round, |_, _| up.clone(), layer, surface);
    }

    /// Adds a patch between two heights.
    pub(super) fn band(&mut self, shell: &BodyShell, round: Range<f32>, z: Range<f32>, layer: u8, surface: Surface) {
        self.shaped_patch(shell, round, |round, _| shell.up_between(round, &z), layer, surface);
    }

    /// Adds a patch on a shell's side.
    pub(super) fn side_patch(&mut self, shell: &BodyShell, x: Range<f32>, z: Range<f32>, layer: u8, surface: Surface) {
        self.band(shell, shell.round_at(x.start)..shell.round_at(x.end), z, layer, surface);
    }

    /// Adds a patch on an end, between shares of its half width and between heights.
    pub(super) fn end_patch(
        &mut self,
        (shell, end): (&BodyShell, VehicleEnd),
        across: Range<f32>,
        z: Range<f32>,
        layer: u8,
        surface: Surface,
    ) {
        self.band(shell, shell.across(end, across), z, layer, surface);
    }

    /// Adds a patch whose range of `up` depends on `round`, and on the share of the way from its back to its front.
    pub(super) fn shaped_patch(
        &mut self,
        shell: &BodyShell,
        round: Range<f32>,
        up_range: impl Fn(f32, f32) -> Range<f32>,
        layer: u8,
        surface: Surface,
    ) {
        let inner = self.columns(1).into_iter().filter(|it| round.start + 0.005 < *it && *it < round.end - 0.005);
        let columns: Vec<f32> = [round.end].into_iter().chain(inner).chain([round.start]).collect();
        let ups: Vec<_> =
            columns.iter().map(|&at| up_range(at, f32::inverse_lerp(round.start, round.end, at))).collect();
        let tallest = ups.iter().map(|up| up.end - up.start).fold(0.0, f32::max);
        let rows = (tallest * if self.is_near() { 8.0 } else { 1.0 }).ceil().max(1.0);
        // A far mesh has few vertices, so its patches stand further out to clear its corners.
        let out_m = PATCH_OFFSET_M * f32::from(layer) + if self.is_near() { 0.0 } else { 0.015 };
        let (mut points, mut normals) = (Vec::new(), Vec::new());
        for share in (0..=rows as u8).map(|row| f32::from(row) / rows) {
            let places = columns.iter().zip(&ups).map(|(&round, up)| (round, up.start.lerp(up.end, share)));
            normals.extend(places.clone().map(|(round, up)| shell.normal(round, up)));
            points.push(places.map(|(round, up)| shell.point(round, up) + shell.normal(round, up) * out_m).collect());
        }
        let first = self.left_half.vertices.len();
        self.left_half.loft(&points, false, surface);
        for (rank, (vertex, normal)) in self.left_half.vertices[first..].iter_mut().zip(normals).enumerate() {
            let (column, upward) = (rank % columns.len(), (rank / columns.len()) as f32 / rows);
            let place = match PANEL_MATERIALS.contains(&surface.material) {
                true => [columns[column], ups[column].start.lerp(ups[column].end, upward)],
                false => [f32::inverse_lerp(round.start, round.end, columns[column]), upward],
            };
            vertex.pattern = place.map(|share| (share * PATTERN_UNITS) as i16);
            vertex.normal = (normal * 127.0).to_array().map(|part| part as i8);
        }
    }

    /// Adds a wiper that lies along the foot of a windscreen, from a value of `up`.
    pub(super) fn wiper(&mut self, shell: &BodyShell, up: f32, thickness: f32) {
        let rising = |_, inward: f32| up + 2.5 * thickness * inward..up + thickness * (1.0 + 2.5 * inward);
        self.shaped_patch(shell, 2.66..2.98, rising, 4, BLACK_TRIM);
    }

    pub(super) fn cuboid(&mut self, x: Range<f32>, y: Range<f32>, z: Range<f32>, surface: Surface) {
        self.left_half.cuboid(vec3(x.start, y.start, z.start), vec3(x.end, y.end, z.end), surface);
    }

    /// Adds a number plate whose face is at `x` and whose lower edge is at `z`.
    pub(super) fn number_plate(&mut self, x: f32, z: f32) {
        self.cuboid(
            x - 0.06 * x.signum()..x,
            0.0..PLATE_SIZE_M.x + 0.008,
            z - 0.008..z + PLATE_SIZE_M.y + 0.008,
            BLACK_TRIM,
        );
        let (first, [from, to]) = (self.left_half.vertices.len(), if x > 0.0 { [0.0, 1.0] } else { [1.0, 0.0] });
        let corners = [vec2(from, 0.0), vec2(to, 0.0), vec2(to, 1.0), vec2(from, 1.0)];
        let place =
            |corner: Vec2| vec3(x + 0.002 * x.signum(), corner.x * PLATE_SIZE_M.x, z + corner.y * PLATE_SIZE_M.y);
        self.left_half.face(&corners.map(place), PLATE);
        self.left_half.vertices[first..]
            .iter_mut()
            .zip(corners)
            .for_each(|(vertex, at)| vertex.pattern[1] = (at.y * PATTERN_UNITS) as i16);
    }

    /// Adds a rounded wing mirror that reaches between two values of y.
    pub(super) fn wing_mirror(&mut self, x: f32, y: Range<f32>, z: Range<f32>, surface: Surface) {
        let ring = |(share, size): (f32, f32)| -> Vec<Vec3> {
            let around = (0..8u8).map(|step| Vec2::from_angle(-PI * (f32::from(step) + 0.5) / 4.0) * size);
            around
                .map(|at| {
                    vec3(x + 0.055 * at.x.max(-0.4), y.start.lerp(y.end, share), z.start.lerp(z.end, 0.5 + at.y / 2.0))
                })
                .collect()
        };
        self.left_half.loft(
            &[(0.0, 0.3), (0.25, 0.4), (0.35, 1.0), (0.88, 1.0), (1.0, 0.6), (1.0, 0.0)].map(ring),
            true,
            surface,
        );
    }

    /// Mirrors the left half, and returns the whole mesh with the model's dimensions and its seats.
    pub(super) fn finish(mut self) -> (Mesh, ModelDimensions, Vec<Vec3>) {
        let left = &mut self.left_half;
        // Normals on the centre line lose their sideways part, so that the two halves are shaded without a seam.
        for vertex in left.vertices.iter_mut().filter(|vertex| vertex.position[1] == 0.0 && vertex.normal[1] > -i8::MAX)
        {
            vertex.normal[1] = 0;
        }
        let mean_of = |material: Material, is_front: bool| {
            let lamp =
                left.vertices.iter().filter(|it| it.material == material as u8 && (it.position[0] > 0.0) == is_front);
            let sum: Vec4 = lamp.map(|vertex| Vec3::from(vertex.position).extend(1.0)).sum();
            vec2(sum.y, sum.z) / sum.w
        };
        let (head, tail) = (mean_of(Material::HeadLamp, true), mean_of(Material::BrakeLamp, false));
        let reach = left.vertices.iter().fold(Vec3::ZERO, |reach, vertex| reach.max(Vec3::from(vertex.position).abs()));
        self.dimensions.lamps = Vec4::new(head.x, head.y, tail.x, tail.y);
        (self.dimensions.body.x, self.dimensions.body.y) = (reach.x, reach.y);
        let mut whole = left.clone();
        left.indices.reverse();
        whole.append(left, |mut vertex| {
            vertex.position[1] *= -1.0;
            vertex.normal[1] *= -1;
            if vertex.material == Material::LeftBlinker as u8 {
                vertex.material = Material::RightBlinker as u8;
            }
            vertex
        });
        (whole, self.dimensions, self.seats)
    }
}
