//! The models of cars. They differ only in their proportions, so one function builds them all.

use glam::{FloatExt, vec3};

use super::builder::*;
use super::interior::{self, HEADLINER};
use super::shell::VehicleEnd::{Front, Rear};
use super::shell::{BodyShell, HeightProfile, ShellOutline};
use super::wheel::Wheel;
use super::window::VehicleWindow;

/// Two cars in three are white, grey or black, as on real roads.
pub(super) const PAINTS: &[u32] = &[
    0xE2E3E1, 0xD6D4CC, 0xA4A8AD, 0xB8BABC, 0x7A7E82, 0x585D63, 0x3C4046, 0x2A2C30, 0x17181B, 0x17181B, 0x101113,
    0x7A7E82, 0x22303E, 0xE2E3E1, 0xE2E3E1, 0xA4A8AD, 0xA4A8AD, 0x585D63, 0x3C4046, 0x17181B, 0x17181B, 0x8E1518,
    0xB02A1E, 0x1B3577, 0x35699C, 0x14223F, 0x24483A, 0xA89878, 0x7E9CA2, 0xC99A24, 0x5A2A22,
];

pub(super) struct CarProportions {
    half_length_m: f32,
    half_width_m: f32,
    axles: [f32; 2],
    wheel: Wheel,
    sill_m: f32,
    /// The height of the body at its tail, under the rear window, under the windscreen and at its nose.
    waist_m: [f32; 4],
    roof_m: f32,
    /// The x of the back and the front of the cabin, at the waist and at the roof.
    cabin_foot: [f32; 2],
    cabin_top: [f32; 2],
    /// The pillars between the side windows, as shares of the cabin's side from its back.
    pillars: &'static [f32],
    has_black_arches: bool,
}

pub(super) const SALOON: CarProportions = CarProportions {
    half_length_m: 2.18,
    half_width_m: 0.85,
    axles: [-1.27, 1.35],
    wheel: Wheel { radius_m: 0.325, width_m: 0.21, spokes: 10 },
    sill_m: 0.19,
    waist_m: [0.97, 1.0, 0.93, 0.7],
    roof_m: 1.39,
    cabin_foot: [-1.72, 1.14],
    cabin_top: [-1.0, 0.3],
    pillars: &[0.47],
    has_black_arches: false,
};

pub(super) const ESTATE: CarProportions = CarProportions {
    wheel: Wheel { spokes: 5, ..SALOON.wheel },
    waist_m: [0.98, 0.98, 0.93, 0.71],
    roof_m: 1.41,
    cabin_foot: [-2.13, 1.14],
    cabin_top: [-1.82, 0.32],
    pillars: &[0.24, 0.6],
    ..SALOON
};

pub(super) const HATCHBACK: CarProportions = CarProportions {
    half_length_m: 2.02,
    half_width_m: 0.84,
    axles: [-1.3, 1.24],
    wheel: Wheel { radius_m: 0.31, width_m: 0.2, spokes: 7 },
    waist_m: [0.99, 1.0, 0.92, 0.7],
    roof_m: 1.42,
    cabin_foot: [-1.96, 1.2],
    cabin_top: [-1.5, 0.3],
    pillars: &[0.48],
    ..SALOON
};

pub(super) const CITY_CAR: CarProportions = CarProportions {
    half_length_m: 1.78,
    half_width_m: 0.79,
    axles: [-1.17, 1.1],
    wheel: Wheel { radius_m: 0.285, width_m: 0.18, spokes: 6 },
    waist_m: [0.97, 0.97, 0.92, 0.72],
    roof_m: 1.44,
    cabin_foot: [-1.73, 1.12],
    cabin_top: [-1.42, 0.36],
    pillars: &[0.38],
    ..SALOON
};

pub(super) const CROSSOVER: CarProportions = CarProportions {
    half_length_m: 2.16,
    half_width_m: 0.86,
    axles: [-1.3, 1.32],
    wheel: Wheel { radius_m: 0.365, width_m: 0.23, spokes: 5 },
    sill_m: 0.27,
    waist_m: [1.13, 1.14, 1.07, 0.9],
    roof_m: 1.58,
    cabin_foot: [-2.1, 1.08],
    cabin_top: [-1.72, 0.32],
    pillars: &[0.2, 0.57],
    has_black_arches: true,
};

impl CarProportions {
    fn body(&self) -> BodyShell {
        let (end_m, [rear, front]) = (self.half_length_m, self.axles);
        let (arch_m, [tail_m, boot_m, scuttle_m, nose_m]) = (self.wheel.radius_m + 0.115, self.waist_m);
        // Each row has its height, and how far it is drawn in at the back, at the side and at the front.
        let rows = [
            [0.0, 0.12, 0.05, 0.07],
            [0.12, 0.03, 0.015, 0.015],
            [0.36, 0.0, 0.008, 0.0],
            [0.52, 0.03, 0.004, 0.005],
            [0.76, 0.04, 0.0, 0.03],
            [0.9, 0.05, 0.018, 0.07],
            [1.0, 0.09, 0.06, 0.14],
        ];
        let outline = |[up, back_m, side_m, front_m]: [f32; 4]| ShellOutline {
            up,
            xs: [back_m - end_m, rear - arch_m, front + arch_m, end_m - front_m],
            half_width_m: self.half_width_m - side_m,
        };
        let bonnet = [front.lerp(end_m, 0.45), scuttle_m.lerp(nose_m, 0.5)];
        BodyShell {
            outlines: rows.map(outline).into(),
            bottom: HeightProfile(vec![
                [-end_m, self.sill_m + 0.1],
                [rear, self.sill_m],
                [front, self.sill_m],
                [end_m, self.sill_m + 0.03],
            ]),
            top: HeightProfile(vec![
                [-end_m, tail_m],
                [rear, boot_m],
                [self.cabin_foot[1] - 0.2, scuttle_m],
                bonnet,
                [end_m, nose_m],
            ]),
            squareness: 3.6,
            crown_m: 0.05,
        }
    }

    fn cabin(&self, body: &BodyShell) -> BodyShell {
        // Each row has its height, and its share of the way in to the roof's outline.
        let outline = |[up, inward]: [f32; 2]| {
            let [back, front] = [0, 1].map(|end| self.cabin_foot[end].lerp(self.cabin_top[end], inward));
            ShellOutline {
                up,
                xs: [back, back + 0.34, front - 0.4, front],
                half_width_m: self.half_width_m - 0.065 - 0.19 * inward,
            }
        };
        let [back, front] = self.cabin_top;
        BodyShell {
            outlines: [[0.0, 0.0], [0.3, 0.24], [0.6, 0.52], [0.88, 0.84], [1.0, 1.1]].map(outline).into(),
            bottom: HeightProfile(body.top.0.iter().map(|&[x, z]| [x, z - 0.015]).collect()),
            top: HeightProfile(vec![
                [back, self.roof_m - 0.04],
                [back.lerp(front, 0.6), self.roof_m],
                [front, self.roof_m - 0.03],
            ]),
            squareness: 3.4,
            crown_m: 0.045,
        }
    }

    /// Opens the body, which must be the last shell of the model, and sets the cabin on it.
    fn build_cabin(&self, model: &mut VehicleMeshBuilder, cabin: &BodyShell) {
        let (sill_m, [back, front]) = (self.waist_m[2] + 0.05, self.cabin_foot);
        let head = vec3(self.cabin_top[1] - 0.48, 0.35, sill_m + 0.22);
        let (rear_head, half_width_m) = (head - vec3(0.82, 0.03, 0.0), self.half_width_m - 0.09);
        let well = (rear_head.x - 0.2).max(back + 0.34)..front - 0.4;
        model.open_top(well.clone(), half_width_m, sill_m - 0.15);
        model.shell(cabin, [PAINT; 2]);
        model.near_only(|model| {
            model.patch(cabin, 2.33..3.0, 0.03..0.91, 1, GLOSS_BLACK);
            model.patch(cabin, 0.0..0.48, 0.15..0.89, 1, GLOSS_BLACK);
            model.patch(cabin, 0.94..2.2, 0.05..0.865, 1, GLOSS_BLACK);
        });
        let windows = [(2.37..3.0, 0.1..0.88), (0.0..0.44, 0.2..0.86), (1.0..2.15, 0.1..0.83)];
        model.glaze(cabin, &windows.map(|(round, up)| VehicleWindow::patch(round, up)), (HEADLINER, 0.0));
        model.dimensions.cabin.x = sill_m;
        interior::add_driving_position(model, cabin, head, sill_m);
        model.seats.push(head.with_y(-head.y));
        model.furnish(|mesh| {
            interior::add_well(mesh, well.clone(), half_width_m, 2.0 * self.wheel.radius_m + 0.05..sill_m - 0.02);
            interior::add_shelf(mesh, cabin, [1.0, 0.0], (well.start, self.waist_m[1] + 0.06), 0.015);
            interior::add_seat(mesh, head);
            interior::add_seat(mesh, rear_head.with_x(well.start + 0.22));
            // The mirror hangs from the top of the windscreen.
            let mirror = vec3(self.cabin_top[1] + 0.08, 0.0, self.roof_m - 0.17);
            mesh.cuboid(mirror, mirror + vec3(0.03, 0.11, 0.06), interior::DASHBOARD);
            for pillar in self.pillars {
                interior::add_pillar(mesh, cabin, 0.975 + pillar..1.025 + pillar, HEADLINER);
            }
        });
    }

    pub(super) fn build(&self, model: &mut VehicleMeshBuilder) {
        let (body, [rear, front]) = (self.body(), self.axles);
        let (cabin, [tail_m, _, scuttle_m, _]) = (self.cabin(&body), self.waist_m);
        model.wheels(self.wheel, self.axles, self.half_width_m + 0.006);
        model.shell_with_arches(&body, if self.has_black_arches { BLACK_TRIM } else { PAINT });
        self.build_cabin(model, &cabin);
        model.shaped_patch(
            &body,
            body.across(Front, 0.55..0.875),
            |_, inward| 0.735_f32.lerp(0.675, inward)..0.9,
            3,
            HEAD_LAMP,
        );
        model.patch(&body, body.across(Front, 0.885..0.96), 0.77..0.89, 3, BLINKER);
        model.patch(&body, body.across(Front, 0.0..0.62), 0.1..0.32, 1, BLACK_TRIM);
        model.patch(&body, body.across(Rear, 0.53..0.98), 0.765..0.885, 3, BRAKE_LAMP);
        model.patch(&body, body.across(Rear, 0.72..0.95), 0.71..0.76, 3, BLINKER);
        model.near_only(|model| {
            model.wiper(&cabin, 0.08, 0.028);
            self.pillars
                .iter()
                .for_each(|share| model.patch(&cabin, 0.975 + share..1.025 + share, 0.08..0.85, 3, GLOSS_BLACK));
            // The lamp units sweep back and up round the corners.
            model.shaped_patch(
                &body,
                body.across(Front, 0.52..0.985),
                |_, inward| 0.78_f32.lerp(0.64, inward.sqrt())..0.92,
                2,
                LAMP_HOUSING,
            );
            model.shaped_patch(
                &body,
                body.across(Rear, 0.5..0.995),
                |_, outward| 0.68_f32.lerp(0.76, outward.powi(4))..0.9,
                2,
                TAIL_LENS,
            );
            model.patch(&body, body.across(Front, 0.0..0.48), 0.6..0.84, 1, GLOSS_BLACK);
            [0.66, 0.73, 0.8]
                .into_iter()
                .for_each(|up| model.patch(&body, body.across(Front, 0.0..0.46), up..up + 0.018, 2, CHROME));
            model.patch(&body, body.across(Front, 0.72..0.9), 0.16..0.32, 1, BLACK_TRIM);
            model.patch(&body, 0.0..0.95, 0.0..0.15, 1, BLACK_TRIM);
            model.patch(&body, 0.0..0.98, 0.44..0.45, 1, DOOR_SEAM);
            model.patch(&body, body.across(Rear, 0.0..0.05), 0.8..0.88, 1, CHROME);
            model.number_plate(self.half_length_m + 0.012, self.sill_m + 0.2);
            model.number_plate(0.022 - self.half_length_m, self.sill_m.lerp(tail_m, 0.56));
            model.wing_mirror(
                self.cabin_foot[1] - 0.44,
                self.half_width_m - 0.1..self.half_width_m + 0.04,
                scuttle_m + 0.02..scuttle_m + 0.14,
                PAINT,
            );
            let [first, last] = [rear + self.wheel.radius_m + 0.13, front - self.wheel.radius_m - 0.16];
            let pillar_x = cabin.point(1.0 + self.pillars[self.pillars.len() - 1], 0.0).x;
            model.side_patch(
                &body,
                first..last,
                0.0..self.sill_m + if self.has_black_arches { 0.14 } else { 0.05 },
                1,
                BLACK_TRIM,
            );
            for seam in [first, pillar_x, last] {
                model.side_patch(&body, seam..seam + 0.009, self.sill_m + 0.08..2.0, 1, DOOR_SEAM);
            }
            for handle in [first + 0.04, pillar_x + 0.1] {
                model.side_patch(&body, handle..handle + 0.18, scuttle_m - 0.135..scuttle_m - 0.085, 1, DOOR_SEAM);
                model.side_patch(&body, handle..handle + 0.18, scuttle_m - 0.115..scuttle_m - 0.088, 3, PAINT);
            }
        });
    }
}
