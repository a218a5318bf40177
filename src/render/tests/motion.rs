//! Tests of the moving picture, in which each frame adds one sample to those of the frames before.

use std::sync::Arc;

use glam::{DVec3, dvec3};

use super::harness::*;
use super::light::rig_with_a_block;
use crate::render::{Camera, DrawOptions, Frame, Quality};
use crate::traffic::{BodyPose, VehicleKind, VehicleView};

fn moving(frame: Frame) -> Frame {
    Frame { options: DrawOptions { is_moving_picture: true, ..frame.options }, ..frame }
}

/// The mean difference between two images, in steps of one 8-bit channel.
fn mean_error(a: &RenderedImage, b: &RenderedImage) -> f64 {
    let sum: i32 = a.pixels.iter().zip(&b.pixels).map(|(a, b)| (*a - *b).abs().element_sum()).sum();
    f64::from(sum) / (3 * a.pixels.len()) as f64
}

fn past_the_block(step: i32) -> Camera {
    camera_looking_at(dvec3(22.0 - 0.05 * f64::from(step), 30.0, 3.0), dvec3(0.0, 10.0, 5.0))
}

#[test]
fn a_moving_picture_settles_on_the_still_one_as_the_camera_moves_and_does_not_flicker_at_rest() {
    let mut rig = rig_with_a_block(Quality::Medium);
    let still = rig.render(past_the_block(16), |frame| frame);
    // After a cut from the sky, the history has nothing to offer.
    rig.render_without_streaming(Camera { pitch_rad: 1.5, ..past_the_block(16) }, |frame| frame);
    let first = rig.render_without_streaming(past_the_block(16), moving);
    let flown = (0..=16).map(|step| rig.render_without_streaming(past_the_block(step), moving)).last().unwrap();
    let [jagged, settled] = [&first, &flown].map(|image| image.changed_columns(&still).len());
    assert!(2 * settled < jagged, "{settled} {jagged}");
    let aliased = mean_error(&first, &still);

    let [.., before, after] = [(); 10].map(|()| rig.render_without_streaming(past_the_block(16), moving));
    assert!(mean_error(&before, &after) < 0.2 * aliased, "{} {aliased}", mean_error(&before, &after));
    assert!(rig.render(past_the_block(16), |frame| frame) == still);
}

#[test]
fn a_passing_vehicle_stays_sharp_and_leaves_no_trail() {
    let network = crossroads(&flat_terrain());
    let (traffic, mut rig) = (traffic_on(&network, 0), rig_for(Quality::Medium, &flat_terrain(), &Arc::default()));
    let camera = camera_looking_at(dvec3(0.0, -9.0, 2.0), DVec3::Z);
    let mut render = |tick: i32, adjust: fn(Frame) -> Frame| {
        let centre = |tick: i32| DVec3::X * 0.3 * f64::from(tick - 8);
        let parked = parked_vehicle(VehicleKind::Van, centre(tick));
        let van = VehicleView { previous: BodyPose { centre: centre(tick - 1), ..parked.pose }, ..parked };
        let time_s = f64::from(tick) * traffic.step_s();
        rig.render_with_traffic(camera, Some(&traffic), &[van], |frame| adjust(Frame { time_s, ..frame }))
    };
    let [_, still] = [0, 12].map(|tick| render(tick, |frame| frame));
    let [first, start] = [(12, moving as fn(Frame) -> Frame), (0, |frame| frame)].map(|(tick, it)| render(tick, it));
    let driven = (1..=12).map(|tick| render(tick, moving)).last().unwrap();
    let [wrong, moved, floor] = [&driven, &start, &first].map(|image| image.changed_columns(&still).len());
    assert!(wrong * 20 < moved, "{wrong} of {moved}, and {floor} at rest");
}

#[test]
fn upscaling_a_moving_picture_recovers_detail_that_one_frame_lacks() {
    let mut rig = rig_with_a_block(Quality::Medium);
    let still = rig.render(past_the_block(0), |frame| frame);
    rig.render_without_streaming(Camera { pitch_rad: 1.5, ..past_the_block(0) }, |frame| frame);
    let options = DrawOptions { render_scale: Some(0.5), is_moving_picture: true, ..Default::default() };
    let [first, .., last] =
        [(); 24].map(|()| rig.render_without_streaming(past_the_block(0), |frame| Frame { options, ..frame }));
    let [first, last] = [&first, &last].map(|image| mean_error(image, &still));
    assert!(last < 0.6 * first, "{last} {first}");
}
