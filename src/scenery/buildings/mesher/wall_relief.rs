//! What makes one modelled wall differ from the next: its mouldings, the dressing of its windows, and its stains.

use std::ops::Range;

use fastrand::Rng;

use super::door::STONE;
use super::wall_plane::WallPlane;
use crate::geom::{Material, Mesh, Quad, Surface, TileDetail};
use crate::scenery::RngExt;
use crate::scenery::buildings::building::STOREY_M;

const RAILING: Surface = Surface::matte(0x24272A);
const FLOWER_BOX: Surface = Surface::matte(0x7A4A34);
const FLOWERS: [u32; 4] = [0x4A6A38, 0x9A3440, 0x4A6A38, 0xB06080];
/// The heights over which rain that splashes up, and rain that runs down from the eaves, darken a wall.
const SPLASH_M: f32 = 1.1;
const RUN_OFF_M: f32 = 1.6;

#[derive(Clone, Copy, PartialEq)]
enum WindowDressing {
    Plain,
    Pediments,
    Railings,
    FlowerBoxes,
}

pub(super) struct WallRelief {
    plane: WallPlane,
    surface: Surface,
    /// The share of its brightness that the dirtiest part of the wall keeps.
    stain: f32,
    dressing: WindowDressing,
    has_quoins: bool,
    has_banded_base: bool,
}

impl WallRelief {
    pub(super) fn new(plane: WallPlane, surface: Surface, rng: &mut Rng) -> Self {
        use WindowDressing::*;
        let (stain, dressing) =
            (rng.between_f32(0.74, 0.93), rng.pick([Plain, Plain, Pediments, Railings, FlowerBoxes]));
        Self { plane, surface, stain, dressing, has_quoins: rng.chance(0.3), has_banded_base: rng.chance(0.4) }
    }

    /// Adds a quad of the wall whose lower and upper edge each keep a share of its brightness.
    fn add_shaded(&self, mesh: &mut Mesh, quad: Quad, [low, high]: [f32; 2]) {
        let first = mesh.vertices.len();
        mesh.quad(quad, self.surface);
        mesh.vertices[first..]
            .iter_mut()
            .zip([low, low, high, high])
            .for_each(|(vertex, share)| vertex.colour = self.surface.shaded(share).colour);
    }

    pub(super) fn add_weathered_face(&self, mesh: &mut Mesh, up: Range<f32>) {
        let lower_m = (up.start + SPLASH_M).min(up.end);
        let levels = [
            (up.start, self.stain),
            (lower_m, 1.0),
            ((up.end - RUN_OFF_M).max(lower_m), 1.0),
            (up.end, self.stain.midpoint(1.0)),
        ];
        for [low, high] in levels.array_windows().filter(|[low, high]| high.0 > low.0) {
            self.add_shaded(mesh, self.plane.rectangle(0.0..self.plane.width_m, low.0..high.0, 0), [low.1, high.1]);
        }
    }

    /// Adds the streaks that run down from the two ends of a sill.
    pub(super) fn add_sill_stains(&self, mesh: &mut Mesh, x: Range<f32>, sill_m: f32) {
        for end_m in [x.start - 0.1, x.end + 0.1].into_iter().filter(|_| self.stain < 0.85 && sill_m > STOREY_M) {
            let plane = self.plane.moved_out(0.01);
            let length_m = 0.5 + 0.7 * (end_m * 7.3 + sill_m).fract().abs();
            let corners = [(-0.02, -length_m), (0.02, -length_m), (0.09, 0.0), (-0.09, 0.0)];
            self.add_shaded(mesh, Quad(corners.map(|(x, z)| plane.point(end_m + x, sill_m + z, 0))), [1.0, self.stain]);
        }
    }

    /// Adds a string course and a cornice, and toward a street any quoins and any bands across the ground floor.
    pub(super) fn add_mouldings(&self, mesh: &mut Mesh, top_m: f32, faces_street: bool, has_shop: bool) {
        let (plane, whole) = (self.plane, 0.0..self.plane.width_m);
        plane.add_projecting_box(mesh, whole.clone(), STOREY_M + 0.25..STOREY_M + 0.45, 0.14, STONE);
        plane.add_projecting_box(
            mesh,
            whole.clone(),
            top_m - 0.34..top_m - 0.1,
            if faces_street { 0.24 } else { 0.1 },
            STONE,
        );
        for rank in (0..((top_m - STOREY_M - 1.0) / 0.42) as u8).filter(|_| self.has_quoins && faces_street) {
            let (low_m, reach_m) =
                (STOREY_M + 0.5 + 0.42 * f32::from(rank), if rank.is_multiple_of(2) { 0.62 } else { 0.4 });
            for x in [0.12..reach_m, plane.width_m - reach_m..plane.width_m] {
                mesh.quad(plane.rectangle(x, low_m..low_m + 0.39, 1), STONE.shaded(0.92));
            }
        }
        for rank in (1..7_u8).filter(|_| self.has_banded_base && !has_shop && self.surface.material == Material::Matte)
        {
            let joint_m = 0.35 + 0.43 * f32::from(rank);
            mesh.quad(
                plane.moved_out(0.006).rectangle(whole.clone(), joint_m..joint_m + 0.035, 0),
                self.surface.shaded(0.6),
            );
        }
    }

    /// Adds a slab with a boarded front and a handrail. From afar it is one box.
    pub(super) fn add_balcony(
        &self,
        mesh: &mut Mesh,
        x: Range<f32>,
        level_m: f32,
        joinery: Surface,
        detail: TileDetail,
    ) {
        const DEPTH_M: f32 = 1.2;
        let (plane, boards) = (self.plane, Surface { material: Material::Boards, ..joinery.shaded(1.5) });
        if detail != TileDetail::Near {
            return plane.add_projecting_box(mesh, x, level_m - 0.1..level_m + 1.0, DEPTH_M, boards);
        }
        plane.add_projecting_box(mesh, x.clone(), level_m - 0.12..level_m + 0.04, DEPTH_M, STONE);
        let corner = |along_m: f32, out_m: f32| plane.moved_out(out_m).point(along_m, level_m, 0);
        let [left_m, right_m, out_m] = [x.start + 0.04, x.end - 0.04, DEPTH_M - 0.04];
        for &[from, to] in
            [corner(left_m, 0.0), corner(left_m, out_m), corner(right_m, out_m), corner(right_m, 0.0)].array_windows()
        {
            let side = WallPlane::between(from, to);
            for (z, surface) in [(0.14..0.84, boards), (0.98..1.03, RAILING)] {
                let panel = side.rectangle(0.0..side.width_m, z, 0);
                [panel, panel.reversed()].into_iter().for_each(|face| mesh.quad(face, surface));
            }
            mesh.quad(side.rectangle(0.0..0.05, 0.0..1.0, 1), RAILING);
        }
    }

    pub(super) fn dress_window(&self, mesh: &mut Mesh, x: Range<f32>, z: Range<f32>, floor: u16, bay: usize) {
        let (plane, middle_m) = (self.plane, x.start.midpoint(x.end));
        match self.dressing {
            WindowDressing::Pediments if floor == 1 => {
                let corners =
                    [(x.start - 0.24, 0.18), (x.end + 0.24, 0.18), (middle_m + 0.02, 0.52), (middle_m - 0.02, 0.52)];
                mesh.extrude(Quad(corners.map(|(x, up_m)| plane.point(x, z.end + up_m, 0))), 0.2, STONE);
            }
            WindowDressing::Railings => {
                let rail = plane.moved_out(0.2);
                rail.add_projecting_box(
                    mesh,
                    x.start - 0.1..x.end + 0.1,
                    z.start + 0.55..z.start + 0.59,
                    0.04,
                    RAILING,
                );
                for bar_m in (0..9_u8).map(|bar| x.start - 0.08 + (x.end - x.start + 0.14) * f32::from(bar) / 8.0) {
                    mesh.quad(rail.rectangle(bar_m..bar_m + 0.022, z.start - 0.05..z.start + 0.55, 0), RAILING);
                }
            }
            WindowDressing::FlowerBoxes if !(bay + usize::from(floor)).is_multiple_of(3) => {
                plane.add_projecting_box(mesh, x.start + 0.08..x.end - 0.08, z.start..z.start + 0.16, 0.3, FLOWER_BOX);
                let flowers = Surface::new(Material::Foliage, FLOWERS[(bay + usize::from(floor)) % FLOWERS.len()]);
                let profile = [(0.0, 0.0), (0.17, 0.12), (0.12, 0.4), (0.19, 0.7), (0.14, 1.0), (0.0, 1.1)];
                let [from, to] = [x.start, x.end].map(|x| plane.moved_out(0.22).point(x, z.start + 0.24, 0));
                mesh.lathe(from, (to - from).normalize(), &profile, 4, flowers);
            }
            _ => {}
        }
    }
}
