//! The model of a bus: a low-floor city bus. It has doors on both sides, so it suits traffic on either side of the
//! road.

use glam::vec3;

use super::builder::*;
use super::interior;
use super::shell::VehicleEnd::{Front, Rear};
use super::shell::{BodyShell, HeightProfile, ShellOutline};
use super::wheel::Wheel;
use super::window::VehicleWindow;
use crate::geom::{Material, Surface};

pub(super) const PAINTS: &[u32] = &[0xB41E1C, 0xDCA81E, 0x1E6CA6];

const DESTINATION_SIGN: Surface = Surface::new(Material::Sign, 0xF2A91E);
const SIDE_WINDOWS: u8 = 7;
const SIDE_M: f32 = 1.2;

const LINING: Surface = Surface::new(Material::Lamplit, 0x94928C);
const FLOORING: Surface = Surface::new(Material::Lamplit, 0x4A4C52);
const MOQUETTE: Surface = Surface::new(Material::Lamplit, 0x2C4680);
const HANDRAIL: Surface = Surface::new(Material::Lamplit, 0xE0B828);
/// `vehicles.wgsl` takes pure white for a lamp.
const CEILING_LAMP: Surface = Surface::new(Material::Lamplit, 0xFFFFFF);
/// The floor that is drawn lies above the wheel arches, at the laps of the passengers.
const FLOOR_M: f32 = 1.04;
/// The x of the passengers' eyes in each row of seats. The middle door has none beside it.
const ROWS_M: [f32; 8] = [-4.45, -3.65, -2.85, -2.05, -1.25, 1.1, 1.9, 2.7];

/// The value of `round` at each pillar between two side windows.
fn pillars() -> impl Iterator<Item = f32> {
    (1..SIDE_WINDOWS).map(|window| 1.0 + f32::from(window) / f32::from(SIDE_WINDOWS))
}

/// Adds the passengers' seats, the handrails and the lamps.
fn add_saloon(model: &mut VehicleMeshBuilder, body: &BodyShell) {
    let heads = ROWS_M.map(|x| [0.9, 0.46].map(|y| vec3(x, y, if x < 0.0 { 1.86 } else { 1.72 })));
    // Most people sit by a window, so only one aisle seat in four is ever taken.
    for (rank, [window, aisle]) in heads.into_iter().enumerate() {
        model.seats.extend([window, window.with_y(-window.y)]);
        model.seats.extend([Some(aisle), None, Some(aisle.with_y(-aisle.y)), None][rank % 4]);
    }
    model.furnish(|mesh| {
        mesh.cuboid(vec3(-5.0, 0.0, FLOOR_M - 0.02), vec3(5.0, SIDE_M - 0.03, FLOOR_M), FLOORING);
        mesh.cuboid(vec3(-4.9, 0.0, FLOOR_M), vec3(-0.95, SIDE_M - 0.03, 1.27), FLOORING);
        mesh.cuboid(vec3(-4.6, 0.62, 2.56), vec3(3.4, 0.76, 2.6), CEILING_LAMP);
        heads.as_flattened().iter().for_each(|&head| interior::add_backrest(mesh, head, MOQUETTE));
        let uprights = [-3.85, -2.25, -0.75, 0.7, 1.7, 3.5].map(|x| [FLOOR_M, FLOOR_M + 1.8].map(|z| vec3(x, 0.3, z)));
        for ends in uprights.into_iter().chain([[-4.4, 3.5].map(|x| vec3(x, 0.3, 2.34))]) {
            mesh.tube(ends, 0.018, 5, HANDRAIL);
        }
        for pillar in pillars() {
            interior::add_pillar(mesh, body, pillar - 0.005..pillar + 0.005, LINING);
        }
    });
}

pub(super) fn build(model: &mut VehicleMeshBuilder) {
    let outline = |[up, inset_m, rake_m]: [f32; 3]| ShellOutline {
        up,
        xs: [-5.22 + inset_m, -4.9, 4.8, 5.22 - inset_m - rake_m],
        half_width_m: SIDE_M - inset_m,
    };
    let body = BodyShell {
        outlines: [
            [0.0, 0.03, 0.0],
            [0.05, 0.0, 0.0],
            [0.34, 0.0, 0.0],
            [0.62, 0.012, 0.05],
            [0.92, 0.04, 0.14],
            [0.975, 0.075, 0.16],
            [1.0, 0.18, 0.18],
        ]
        .map(outline)
        .into(),
        bottom: HeightProfile(vec![[-5.3, 0.46], [-3.2, 0.3], [5.3, 0.3]]),
        top: HeightProfile::level(2.86),
        squareness: 6.0,
        crown_m: 0.05,
    };
    model.wheels(Wheel { radius_m: 0.48, width_m: 0.3, spokes: 0 }, [-2.25, 3.15], SIDE_M + 0.006);
    model.shell_with_arches(&body, BLACK_TRIM);
    model.near_only(|model| {
        model.band(&body, 1.0..3.0, 1.24..2.5, 2, GLOSS_BLACK);
        model.band(&body, 2.25..3.0, 1.0..2.65, 1, GLOSS_BLACK);
        // The roof begins to curve in here, and would show through one band that spanned the bend.
        model.band(&body, 2.25..3.0, 2.65..2.74, 1, GLOSS_BLACK);
    });
    model.glaze(
        &body,
        &[VehicleWindow::band(2.3..3.0, 1.12..2.42), VehicleWindow::band(1.02..2.1, 1.32..2.42)],
        (LINING, FLOOR_M),
    );
    (model.dimensions.cabin.x, model.dimensions.cabin.y) = (1.35, 1.0);
    let head = vec3(4.25, 0.65, 1.64);
    interior::add_driving_position(model, &body, head, 1.18);
    model.furnish_driver_side(|mesh| interior::add_seat(mesh, head));
    add_saloon(model, &body);
    model.end_patch((&body, Rear), 0.0..0.82, 1.8..2.5, 2, GLOSS_BLACK);
    model.cuboid(-1.6..1.0, 0.0..0.8, 2.86..3.1, WHITE.shaded(0.9));
    model.end_patch((&body, Front), 0.58..0.82, 0.7..0.84, 3, HEAD_LAMP);
    model.end_patch((&body, Front), 0.85..0.96, 0.7..0.84, 3, BLINKER);
    model.end_patch((&body, Rear), 0.84..0.96, 0.9..1.25, 3, BRAKE_LAMP);
    model.end_patch((&body, Rear), 0.84..0.96, 1.28..1.45, 3, BLINKER);
    model.near_only(|model| {
        model.end_patch((&body, Front), 0.0..0.62, 2.48..2.7, 3, DESTINATION_SIGN);
        model.end_patch((&body, Front), 0.54..0.98, 0.66..0.88, 2, LAMP_HOUSING);
        model.end_patch((&body, Rear), 0.82..0.98, 0.85..1.5, 2, TAIL_LENS);
        model.band(&body, 2.0..3.0, 0.0..0.54, 1, BLACK_TRIM.shaded(1.4));
        model.band(&body, 0.0..1.0, 0.0..0.7, 1, BLACK_TRIM.shaded(1.4));
        for louvre in [1.05, 1.17, 1.29, 1.41] {
            model.end_patch((&body, Rear), 0.0..0.6, louvre..louvre + 0.06, 1, BLACK_TRIM);
        }
        model.number_plate(5.24, 0.38);
        model.number_plate(-5.24, 0.78);
        model.band(&body, 1.0..2.0, 2.56..2.66, 1, WHITE);
        for pillar in pillars() {
            model.band(&body, pillar - 0.005..pillar + 0.005, 1.3..2.44, 4, GLOSS_BLACK);
        }
        for (door, width_m) in [(3.8, 1.0), (-0.66, 1.22)] {
            model.side_patch(&body, door..door + width_m, 0.34..1.3, 2, GLOSS_BLACK);
            model.side_patch(
                &body,
                door + width_m / 2.0 - 0.02..door + width_m / 2.0 + 0.02,
                0.34..2.44,
                4,
                BLACK_TRIM.shaded(2.0),
            );
        }
        for marker in [2.2, -3.3] {
            model.side_patch(&body, marker..marker + 0.14, 0.82..0.88, 2, BLINKER);
        }
        model.cuboid(-4.6..-3.4, 0.0..0.6, 2.86..3.02, CHROME);
        model.wing_mirror(5.15, SIDE_M - 0.2..SIDE_M + 0.048, 2.0..2.42, BLACK_TRIM);
    });
}
