//! Tests that the ways of making a frame cheaper leave its picture as it is.

use glam::{DVec3, dvec3};

use super::harness::*;
use super::light::with_clear_sky_at;
use crate::render::sampling::STILL_SAMPLES;
use crate::render::{Camera, DrawOptions, Frame, Quality};
use crate::roads::{JunctionControl, NetworkBuilder, Road, RoadShape, Side};
use crate::terrain::TerrainSettings;

fn hills() -> TerrainSettings {
    TerrainSettings { relief: false, height_m: 60.0, ..flat_terrain() }
}

fn over_the_hills(rig: &RenderRig, east_m: f64) -> Camera {
    let shift = dvec3(east_m, 0.0, rig.land.ground().cached_height(Default::default()));
    camera_looking_at(dvec3(-90.0, -60.0, 70.0) + shift, DVec3::ZERO + shift)
}

fn render_with(rig: &mut RenderRig, camera: Camera, options: DrawOptions) -> RenderedImage {
    rig.render(camera, |frame| Frame { options, ..frame })
}

#[test]
fn one_main_pass_gives_the_same_picture_for_a_fraction_of_the_memory_traffic() {
    for quality in [Quality::Medium, Quality::High] {
        let mut rig = rig_for(quality, &hills(), &crossroads(&hills()));
        let camera = over_the_hills(&rig, 0.0);
        let [_, (split, split_bytes), (whole, whole_bytes)] = [false, true, false].map(|splits_main_view| {
            let image = render_with(&mut rig, camera, DrawOptions { splits_main_view, ..Default::default() });
            (image, rig.renderer.target_stats().attachment_bytes)
        });
        assert!(split == whole);
        // Each of the three geometry passes that are saved would store and load 16 bytes of surface and 4 of depth.
        assert!(
            split_bytes - whole_bytes
                >= u64::from(IMAGE_SIZE[0] * IMAGE_SIZE[1]) * 3 * 2 * 20 * u64::from(STILL_SAMPLES)
        );
    }
}

#[test]
fn a_gpu_without_multi_draw_gives_the_same_picture_with_more_calls() {
    let mut rig = rig_for(Quality::Medium, &hills(), &crossroads(&hills()));
    let (camera, has_multi_draw) = (over_the_hills(&rig, 0.0), rig.gpu.has_multi_draw);
    let [one_by_one, batched] = [false, has_multi_draw].map(|is_on| {
        rig.renderer.set_multi_draw(is_on);
        render_with(&mut rig, camera, DrawOptions::default())
    });
    assert!(one_by_one.pixels == batched.pixels && one_by_one.counts.triangles == batched.counts.triangles);
    assert!(!has_multi_draw || batched.counts.draw_calls * 3 < one_by_one.counts.draw_calls);
}

#[test]
fn far_shadows_are_kept_while_the_camera_moves_and_drawn_again_when_the_sun_jumps() {
    let mut rig = rig_for(Quality::High, &hills(), &crossroads(&hills()));
    let keeping = DrawOptions { keeps_far_shadows: true, ..Default::default() };
    let mut render = |east_m: f64, hour: f64, options: DrawOptions| {
        let camera = over_the_hills(&rig, east_m);
        let image = rig.render(camera, |frame| Frame { options, ..with_clear_sky_at(hour)(frame) });
        (image, rig.renderer.target_stats().attachment_bytes)
    };
    render(0.0, 17.5, DrawOptions::default());
    let ((kept, kept_bytes), (exact, exact_bytes)) =
        (render(30.0, 17.5, keeping), render(30.0, 17.5, DrawOptions::default()));
    assert!(exact_bytes - kept_bytes >= 2 * 2048 * 2048 * 4);
    assert!(kept.changed_columns(&exact).len() < exact.pixels.len() / 500);
    assert!(render(30.0, 7.0, keeping).0 == render(30.0, 7.0, DrawOptions::default()).0);
}

#[test]
fn a_scaled_view_is_the_same_view() {
    let mut rig = rig_for(Quality::Medium, &hills(), &crossroads(&hills()));
    let camera = over_the_hills(&rig, 0.0);
    let [whole, scaled] = [None, Some(0.7)]
        .map(|render_scale| render_with(&mut rig, camera, DrawOptions { render_scale, ..Default::default() }));
    assert_eq!(rig.renderer.target_stats().render_size, [224, 140]);
    assert!(scaled.pixels != whole.pixels && scaled.changed_columns(&whole).len() < whole.pixels.len() / 20);
}

#[test]
fn a_view_with_more_pixels_has_more_triangles() {
    let mut rig = rig_for(Quality::Medium, &hills(), &crossroads(&hills()));
    let camera = over_the_hills(&rig, 0.0);
    rig.stream(camera);
    let RenderRig { renderer, land, .. } = &mut *rig;
    let fixed_detail = renderer.fixed_detail.take();
    let triangles =
        [540, 1080, 1620].map(|height| renderer.dry_run(&Frame::new(camera, land), [height * 2, height]).triangles);
    renderer.fixed_detail = fixed_detail;
    assert!(triangles.is_sorted_by(|a, b| a < b), "{triangles:?}");
}

#[test]
fn roads_fade_out_toward_the_distance_to_which_they_are_built() {
    let wide = TerrainSettings { view_distance_m: 9000.0, ..flat_terrain() };
    let road = Road {
        lanes_forward: 4,
        lanes_backward: 4,
        ..Road::new(RoadShape::Drawn { points: vec![DVec3::X * 2000.0, DVec3::X * 3400.0], closed: false })
    };
    let network = NetworkBuilder::new(Side::Right, JunctionControl::Signals, &|_| 0.0).build(&[road]).unwrap().network;
    let mut rig = rig_for(Quality::Medium, &wide, &network.into());
    let camera = camera_looking_at(DVec3::Z * 1500.0, DVec3::X * 2800.0);
    let [whole, fading] =
        [None, Some(3000.0)].map(|roads_reach_m| rig.render(camera, |frame| Frame { roads_reach_m, ..frame }));
    let [near, middle, far] = [2300.0, 2780.0, 3200.0]
        .map(|east_m| (whole.pixel_at(DVec3::X * east_m) - fading.pixel_at(DVec3::X * east_m)).z);
    assert!(near == 0 && 4 * middle > far && 4 * middle < 3 * far, "{near} {middle} {far}");
}
