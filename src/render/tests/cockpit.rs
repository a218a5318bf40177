//! Tests of the cockpit, and of the bank and the lamp switch that only the user's car has.

use std::sync::Arc;

use glam::{DVec3, Quat, dvec3};

use super::harness::*;
use crate::render::{Camera, CockpitView, DrawOptions, Frame, Quality, driver_eye};
use crate::roads::Side;
use crate::traffic::{HeadLamps, VehicleKind, VehicleView};

/// Renders the view from the driver's seat of a car that stands at `x` and faces east.
fn from_the_seat(
    rig: &mut RenderRig,
    x: f64,
    is_moving_picture: bool,
    adjust: impl Fn(&mut CockpitView),
) -> RenderedImage {
    let vehicle = parked_vehicle(VehicleKind::Car, DVec3::X * x);
    let mut cockpit = CockpitView {
        vehicle,
        world_from_body: Quat::IDENTITY,
        wheel_angle_rad: 0.0,
        speed_m_s: 0.0,
        drive_on: Side::Right,
    };
    adjust(&mut cockpit);
    let position = vehicle.pose.centre + driver_eye(&vehicle, cockpit.drive_on).as_dvec3();
    let (camera, options) =
        (Camera { position, yaw_rad: 0.0, pitch_rad: -0.1 }, DrawOptions { is_moving_picture, ..Default::default() });
    rig.stream(camera);
    let RenderRig { renderer, land, target, .. } = rig;
    let frame = Frame { vehicles: &[vehicle], cockpit: Some(&cockpit), options, ..Frame::new(camera, land) };
    let counts = renderer.draw(None, &frame, &target.view, IMAGE_SIZE);
    rig.read_back(camera, counts)
}

#[test]
fn the_cockpit_leaves_the_road_in_view_and_its_instruments_move_and_stay_sharp_at_speed() {
    let rig = &mut *rig_for(Quality::Medium, &flat_terrain(), &Arc::default());
    let still = from_the_seat(rig, 0.0, false, |_| ());
    assert!(is_grass(still.pixel_at(dvec3(25.0, 0.0, 0.0))) && !is_grass(still.pixel_at(dvec3(3.0, 0.0, 0.0))));
    let faster = from_the_seat(rig, 0.0, false, |cockpit| cockpit.speed_m_s = 40.0).changed_columns(&still);
    assert!(!faster.is_empty() && faster.iter().all(|column| (135..185).contains(column)), "{faster:?}");
    let turned = from_the_seat(rig, 0.0, false, |cockpit| cockpit.wheel_angle_rad = 0.2).changed_columns(&still);
    assert!(turned.len() > 2 * faster.len(), "{turned:?}");

    // Without motion vectors of its own, the dial would lose its history in every frame and be as rough as in the first.
    let [first, .., last] = std::array::from_fn::<_, 10, _>(|step| from_the_seat(rig, step as f64 - 9.0, true, |_| ()));
    let dial_error = |image: &RenderedImage| -> i32 {
        let dial = (135..165).flat_map(|row| (140..180).map(move |column| row * IMAGE_SIZE[0] as usize + column));
        dial.map(|index| (image.pixels[index] - still.pixels[index]).abs().element_sum()).sum()
    };
    assert!(dial_error(&last) * 3 < dial_error(&first) * 2, "{} {}", dial_error(&last), dial_error(&first));
}

#[test]
fn a_bank_raises_the_left_side_and_the_switch_overrules_the_hour() {
    let mut rig = rig_for(Quality::Low, &flat_terrain(), &Arc::default());
    let (camera, car) =
        (camera_looking_at(dvec3(6.0, 0.0, 4.0), DVec3::Z), parked_vehicle(VehicleKind::Car, DVec3::ZERO));
    let mut render = |car: VehicleView, hour: f64| {
        rig.render_with_traffic(camera, None, &[car], |mut frame| {
            frame.light.hour = hour;
            frame
        })
    };
    // A body that rises toward its left leans its roof over to its right.
    let beside_roof = dvec3(-0.5, -1.0, 1.1);
    let [level, banked] = [0.0, 0.5].map(|bank| render(VehicleView { bank, ..car }, 12.0).pixel_at(beside_roof));
    assert!(is_grass(level) && !is_grass(banked), "{level} {banked}");

    let mut brightness = |head_lamps: HeadLamps, hour: f64| -> i32 {
        render(VehicleView { head_lamps, ..car }, hour).pixels.iter().map(|pixel| pixel.element_sum()).sum()
    };
    assert!(brightness(HeadLamps::On, 12.0) > brightness(HeadLamps::Auto, 12.0));
    assert!(brightness(HeadLamps::Off, 0.0) < brightness(HeadLamps::Auto, 0.0));
}
