//! The model of a van: a high-roofed panel van.

use glam::vec3;

use super::builder::*;
use super::interior::{self, HEADLINER};
use super::shell::VehicleEnd::{Front, Rear};
use super::shell::{BodyShell, HeightProfile, ShellOutline};
use super::wheel::Wheel;
use super::window::VehicleWindow;

pub(super) const PAINTS: &[u32] = &[0xE4E4E0, 0xE4E4E0, 0xE4E4E0, 0x9CA1A7, 0xD9A91A, 0x24487F, 0x44484C, 0x8E1C1C];

const SIDE_M: f32 = 0.925;

pub(super) fn build(model: &mut VehicleMeshBuilder) {
    let outline = |[up, front, inset_m]: [f32; 3]| ShellOutline {
        up,
        xs: [-2.57, -2.36, 2.18, front],
        half_width_m: SIDE_M - inset_m,
    };
    let body = BodyShell {
        outlines: [
            [0.0, 2.52, 0.04],
            [0.12, 2.57, 0.01],
            [0.4, 2.58, 0.0],
            [0.65, 2.55, 0.0],
            [0.88, 2.49, 0.008],
            [1.0, 2.4, 0.025],
        ]
        .map(outline)
        .into(),
        bottom: HeightProfile(vec![[-2.6, 0.36], [-1.4, 0.26], [1.7, 0.25], [2.6, 0.27]]),
        top: HeightProfile(vec![[-2.6, 1.24], [1.6, 1.24], [2.2, 1.13], [2.6, 0.98]]),
        squareness: 5.0,
        crown_m: 0.05,
    };
    let outline = |[up, front, inset_m]: [f32; 3]| ShellOutline {
        up,
        xs: [-2.575 + inset_m / 2.0, -2.36, front - 0.36, front],
        half_width_m: SIDE_M - inset_m,
    };
    let cabin = BodyShell {
        outlines: [[0.0, 1.98, 0.022], [0.36, 1.62, 0.045], [0.7, 1.24, 0.085], [0.91, 0.92, 0.125], [1.0, 0.62, 0.22]]
            .map(outline)
            .into(),
        bottom: HeightProfile(body.top.0.iter().map(|&[x, z]| [x, z - 0.02]).collect()),
        top: HeightProfile::level(2.15),
        squareness: 5.0,
        crown_m: 0.05,
    };
    model.wheels(Wheel { radius_m: 0.35, width_m: 0.22, spokes: 0 }, [-1.4, 1.7], SIDE_M + 0.006);
    model.shell_with_arches(&body, BLACK_TRIM);
    let (head, well) = (vec3(0.8, 0.42, 1.58), 0.4..1.6);
    model.open_top(well.clone(), SIDE_M - 0.05, 1.1);
    model.shell(&cabin, [PAINT; 2]);
    model.near_only(|model| {
        model.patch(&cabin, 2.35..3.0, 0.02..0.75, 1, GLOSS_BLACK);
        model.patch(&cabin, 1.77..2.2, 0.04..0.69, 1, GLOSS_BLACK);
    });
    model.glaze(
        &cabin,
        &[VehicleWindow::patch(2.4..3.0, 0.08..0.72), VehicleWindow::patch(1.78..2.14, 0.08..0.66)],
        (HEADLINER, 0.0),
    );
    model.dimensions.cabin.x = 1.3;
    interior::add_driving_position(model, &cabin, head, 1.24);
    model.seats.push(head.with_y(-head.y));
    model.furnish(|mesh| {
        interior::add_well(mesh, well.clone(), SIDE_M - 0.05, head.z - interior::EYES_TO_FLOOR_M..1.26);
        interior::add_seat(mesh, head);
        let bulkhead = [(0.0, 0.9), (SIDE_M - 0.04, 0.9), (SIDE_M - 0.07, 1.6), (SIDE_M - 0.15, 2.06), (0.0, 2.14)];
        mesh.face(&bulkhead.map(|(y, z)| vec3(well.start, y, z)), HEADLINER);
    });
    model.patch(&cabin, cabin.across(Rear, 0.07..0.78), 0.2..0.66, 1, GLOSS_BLACK);
    model.patch(&body, body.across(Front, 0.62..0.86), 0.68..0.86, 3, HEAD_LAMP);
    model.patch(&body, body.across(Front, 0.89..0.96), 0.7..0.88, 3, BLINKER);
    model.patch(&body, 2.02..3.0, 0.0..0.4, 1, BLACK_TRIM.shaded(1.5));
    model.end_patch((&body, Rear), 0.86..0.98, 0.92..1.2, 3, BRAKE_LAMP);
    model.end_patch((&body, Rear), 0.86..0.98, 0.79..0.9, 3, BLINKER);
    model.near_only(|model| {
        model.wiper(&cabin, 0.06, 0.022);
        model.patch(&body, body.across(Front, 0.56..0.985), 0.62..0.92, 2, LAMP_HOUSING);
        model.patch(&body, body.across(Front, 0.0..0.52), 0.42..0.86, 1, GLOSS_BLACK);
        [0.52, 0.63, 0.74]
            .into_iter()
            .for_each(|up| model.patch(&body, body.across(Front, 0.0..0.5), up..up + 0.025, 2, CHROME));
        model.end_patch((&body, Rear), 0.84..0.992, 0.7..1.23, 2, TAIL_LENS);
        model.band(&body, 0.0..1.1, 0.0..0.56, 1, BLACK_TRIM.shaded(1.5));
        model.patch(&body, body.across(Rear, 0.0..0.008), 0.25..1.0, 1, DOOR_SEAM);
        model.patch(&cabin, cabin.across(Rear, 0.0..0.008), 0.0..0.88, 1, DOOR_SEAM);
        model.end_patch((&body, Rear), 0.04..0.2, 1.02..1.07, 2, BLACK_TRIM);
        model.number_plate(2.595, 0.4);
        model.number_plate(-2.595, 0.64);
        for panel in [1.04..1.37, 1.42..1.72] {
            model.patch(&cabin, panel, 0.14..0.66, 1, PAINT.shaded(0.93));
        }
        model.wing_mirror(1.5, SIDE_M - 0.09..SIDE_M + 0.048, 1.28..1.54, BLACK_TRIM);
        model.side_patch(&body, -0.92..1.22, 0.42..0.56, 2, BLACK_TRIM.shaded(1.5));
        for seam in [0.48, -0.88] {
            model.side_patch(&body, seam..seam + 0.012, 0.3..2.0, 1, DOOR_SEAM);
        }
        for handle in [0.56, 0.22] {
            model.side_patch(&body, handle..handle + 0.18, 1.04..1.09, 2, BLACK_TRIM);
        }
    });
}
