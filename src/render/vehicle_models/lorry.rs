//! The model of a lorry: a rigid box lorry with its cab over the engine.

use glam::vec3;

use super::builder::*;
use super::interior::{self, HEADLINER};
use super::shell::VehicleEnd::Front;
use super::shell::{BodyShell, HeightProfile, ShellOutline};
use super::wheel::Wheel;
use super::window::VehicleWindow;

pub(super) const PAINTS: &[u32] = &[0xE0E0DC, 0xA5211E, 0x1D4688, 0x236444, 0xCE721A];

/// The x of the cab's back wall and of the cargo box's doors, and the x of the rear axle.
const CAB_BACK_M: f32 = 2.1;
const TAIL_M: f32 = -4.22;
const REAR_AXLE_M: f32 = -1.95;
/// The heights of the cargo box's floor and roof, and the half widths of the box and of the cab.
const FLOOR_M: f32 = 1.15;
const ROOF_M: f32 = 3.4;
const BOX_SIDE_M: f32 = 1.21;
const SIDE_M: f32 = 1.11;

pub(super) fn build(model: &mut VehicleMeshBuilder) {
    let outline = |[up, front, inset_m]: [f32; 3]| ShellOutline {
        up,
        xs: [CAB_BACK_M, CAB_BACK_M + 0.1, (front - 0.26).min(3.92), front],
        half_width_m: SIDE_M - inset_m,
    };
    let rows = [
        [0.0, 4.19, 0.02],
        [0.08, 4.22, 0.0],
        [0.44, 4.21, 0.0],
        [0.62, 4.12, 0.02],
        [0.79, 4.0, 0.05],
        [0.84, 3.85, 0.09],
        [1.0, 2.9, 0.18],
    ];
    let cab = BodyShell {
        outlines: rows.map(outline).into(),
        bottom: HeightProfile::level(0.42),
        top: HeightProfile::level(3.22),
        squareness: 6.0,
        crown_m: 0.05,
    };
    model.wheels(Wheel { radius_m: 0.49, width_m: 0.34, spokes: 0 }, [REAR_AXLE_M, 2.85], SIDE_M + 0.006);
    model.shell_with_arches(&cab, BLACK_TRIM);
    let head = vec3(3.15, 0.58, 2.16);
    let floor_m = head.z - interior::EYES_TO_FLOOR_M;
    model.near_only(|model| model.band(&cab, 1.4..3.0, 1.72..2.58, 2, GLOSS_BLACK));
    model.glaze(
        &cab,
        &[VehicleWindow::band(2.48..3.0, 1.76..2.54), VehicleWindow::band(1.42..2.1, 1.8..2.5)],
        (HEADLINER, floor_m),
    );
    model.dimensions.cabin.x = 1.8;
    interior::add_driving_position(model, &cab, head, 1.76);
    model.furnish(|mesh| interior::add_seat(mesh, head));
    model.furnish(|mesh| interior::add_well(mesh, CAB_BACK_M + 0.05..3.95, SIDE_M - 0.02, floor_m..1.78));
    model.cuboid(TAIL_M..CAB_BACK_M - 0.1, 0.0..BOX_SIDE_M, FLOOR_M..ROOF_M, WHITE);
    model.cuboid(TAIL_M + 0.1..CAB_BACK_M - 0.2, 1.0..BOX_SIDE_M + 0.008, 1.5..1.95, PAINT);
    model.cuboid(TAIL_M..CAB_BACK_M, 0.0..0.5, 0.72..FLOOR_M, BLACK_TRIM);
    model.end_patch((&cab, Front), 0.6..0.84, 0.64..0.8, 3, HEAD_LAMP);
    model.end_patch((&cab, Front), 0.87..0.97, 0.64..0.8, 3, BLINKER);
    model.end_patch((&cab, Front), 0.0..0.68, 0.95..1.5, 1, GLOSS_BLACK);
    model.cuboid(TAIL_M - 0.025..TAIL_M, 0.56..0.92, 0.9..1.06, BRAKE_LAMP);
    model.cuboid(TAIL_M - 0.025..TAIL_M, 0.94..1.12, 0.9..1.06, BLINKER);
    model.near_only(|model| {
        model.band(&cab, 1.8..3.0, 0.0..0.88, 1, BLACK_TRIM.shaded(1.6));
        for bar in [1.06, 1.2, 1.34] {
            model.end_patch((&cab, Front), 0.0..0.64, bar..bar + 0.035, 2, CHROME);
        }
        model.cuboid(TAIL_M - 0.012..TAIL_M + 0.1, 0.0..1.18, 0.85..FLOOR_M, BLACK_TRIM);
        model.cuboid(TAIL_M - 0.012..TAIL_M + 0.1, 0.0..1.1, 0.44..0.55, CHROME);
        model.cuboid(TAIL_M..TAIL_M + 0.1, 0.4..0.48, 0.55..0.85, BLACK_TRIM);
        for bar in [0.0, 0.3, 0.85] {
            model.cuboid(TAIL_M - 0.02..TAIL_M, bar..bar + 0.025, FLOOR_M + 0.05..ROOF_M - 0.05, CHROME.shaded(0.75));
        }
        model.number_plate(4.24, 0.52);
        model.number_plate(TAIL_M - 0.02, 0.92);
        for rail in [FLOOR_M, ROOF_M - 0.09] {
            model.cuboid(
                TAIL_M - 0.005..CAB_BACK_M - 0.095,
                1.1..BOX_SIDE_M + 0.012,
                rail - 0.004..rail + 0.094,
                CHROME,
            );
        }
        model.cuboid(REAR_AXLE_M - 0.68..REAR_AXLE_M + 0.68, 0.5..SIDE_M + 0.03, 1.04..1.1, BLACK_TRIM);
        model.cuboid(REAR_AXLE_M - 0.68..REAR_AXLE_M - 0.65, 0.7..SIDE_M + 0.03, 0.3..1.04, BLACK_TRIM);
        model.cuboid(0.5..1.8, 0.55..SIDE_M - 0.04, 0.42..0.98, CHROME);
        for guard in [0.5, 0.8] {
            model.cuboid(REAR_AXLE_M + 0.8..0.4, SIDE_M - 0.04..SIDE_M, guard..guard + 0.09, CHROME);
        }
        model.side_patch(&cab, 2.82..2.834, 1.1..1.72, 1, DOOR_SEAM);
        model.side_patch(&cab, 2.92..3.12, 1.48..1.54, 2, BLACK_TRIM);
        model.wing_mirror(3.9, SIDE_M - 0.06..SIDE_M + 0.112, 1.9..2.36, BLACK_TRIM);
    });
}
