//! Tests of the terrain's colours, its precision far from the origin, its culling and its timing.

use std::sync::Arc;

use glam::{DVec3, IVec3, dvec3};

use super::harness::*;
use crate::render::{DrawOptions, Frame, Quality};
use crate::scenery::Scenery;
use crate::terrain::{Clearing, Earthworks, Ground, HeightField, TerrainSettings};
use crate::traffic::VehicleKind;

#[test]
fn a_level_view_of_flat_land_shows_blue_sky_above_and_grass_below() {
    for quality in [Quality::Low, Quality::High] {
        let camera = camera_looking_at(dvec3(0.0, 0.0, 2.0), dvec3(100.0, 100.0, 2.0));
        let image = rig_for(quality, &flat_terrain(), &Arc::default()).render(camera, |frame| frame);
        let third = image.pixels.len() / 3;
        assert!(image.pixels[..third].iter().filter(|pixel| pixel.z > pixel.x + 30).count() > third / 2);
        assert!(image.pixels[third * 2..].iter().all(|&pixel| is_grass(pixel)));
    }
}

#[test]
fn mountains_have_grass_rock_and_snow() {
    let alpine = TerrainSettings { relief: false, ..TerrainSettings::default() };
    let image =
        rig_for(Quality::Low, &alpine, &Arc::default()).render(camera_looking_down(DVec3::Z * 1200.0), |frame| frame);
    let share =
        |is: fn(IVec3) -> bool| image.pixels.iter().filter(|&&pixel| is(pixel)).count() * 100 / image.pixels.len();
    let shares = [share(is_grass), share(|p| is_grey(p) && p.x < 170), share(|p| p.min_element() > 200)];
    assert!(shares.iter().all(|&percent| percent >= 4), "{shares:?}");
}

#[test]
fn a_view_ten_thousand_km_out_is_the_same_as_at_the_origin() {
    // The far view is a whole number of the ground patterns' periods from the origin.
    let [home, away] = [0.0, 153.0 * 65_536.0].map(|out_m| {
        let place = dvec3(out_m, -out_m, 0.0);
        let lawn = Earthworks::new(&[], vec![Clearing { centre: place.truncate(), radius_m: 3000.0 }]);
        let ground = Ground::for_regions(HeightField::new(&flat_terrain()), vec![Arc::new(lawn)]);
        let mut rig = rig_on_ground(Quality::Low, ground, &Arc::default(), Scenery::default());
        let camera = camera_looking_at(place + dvec3(-5.3, 4.1, 1.7), place);
        rig.render_with_traffic(camera, None, &[parked_vehicle(VehicleKind::Car, place)], |frame| frame)
    });
    // Only the edge of the car's shadow may differ, because the shadow map's texels do not share the patterns' period.
    assert!(home.counts.vehicles == 1 && home.changed_columns(&away).len() < home.pixels.len() / 500);
}

#[test]
fn only_chunks_in_view_are_drawn() {
    let square = TerrainSettings { lod_levels: Some(1), ..flat_terrain() };
    let mut rig = rig_for(Quality::Low, &square, &Arc::default());
    let below = rig.render(camera_looking_down(dvec3(32.0, 32.0, 10.0)), |frame| frame);
    let ahead = rig.render(camera_looking_at(dvec3(32.0, 32.0, 10.0), dvec3(500.0, 32.0, 0.0)), |frame| frame);
    assert_eq!((rig.land.resident_count(), below.counts.chunks), (441, 1));
    assert!((80..130).contains(&ahead.counts.chunks), "{:?}", ahead.counts);
}

#[test]
fn gpu_passes_are_timed_if_and_only_if_the_adapter_has_timestamps() {
    let mut rig = rig_for(Quality::Low, &flat_terrain(), &Arc::default());
    // The unread frames of the tests that share this rig may hold all the queries.
    for _ in 0..2 {
        rig.gpu.wait_until_idle().unwrap();
        rig.renderer.take_gpu_times();
    }
    let options = DrawOptions { splits_main_view: true, ..DrawOptions::default() };
    rig.render(camera_looking_down(DVec3::Z * 10.0), |frame| Frame { options, ..frame });
    // The first call has the finished frame's timestamps read back.
    rig.renderer.take_gpu_times();
    rig.gpu.wait_until_idle().unwrap();
    let timed = rig.renderer.take_gpu_times().iter().flat_map(|frame| &frame.passes).any(|pass| pass.name == "terrain");
    assert_eq!(timed, rig.gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY));
}
