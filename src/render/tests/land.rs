use super::*;
use crate::terrain::{Clearing, Works};

#[test]
fn there_is_blue_sky_above_and_grass_below() {
    for quality in [Quality::Low, Quality::High] {
        let camera = looking(dvec3(0.0, 0.0, 2.0), dvec3(100.0, 100.0, 2.0));
        let picture = studio(quality, &flat(), &Arc::default()).shoot(camera, |frame| frame);
        let third = picture.pixels.len() / 3;
        assert!(picture.pixels[..third].iter().filter(|pixel| pixel.z > pixel.x + 30).count() > third / 2);
        assert!(picture.pixels[third * 2..].iter().all(|&pixel| is_grass(pixel)));
    }
}

#[test]
fn mountains_have_grass_rock_and_snow() {
    let alpine = TerrainSettings { relief: false, ..TerrainSettings::default() };
    let picture = studio(Quality::Low, &alpine, &Arc::default()).shoot(from_above(DVec3::Z * 1200.0), |frame| frame);
    let share =
        |is: fn(IVec3) -> bool| picture.pixels.iter().filter(|&&pixel| is(pixel)).count() * 100 / picture.pixels.len();
    let shares = [share(is_grass), share(|p| is_grey(p) && p.x < 170), share(|p| p.min_element() > 200)];
    assert!(shares.iter().all(|&percent| percent >= 4), "{shares:?}");
}

#[test]
fn a_view_ten_thousand_km_out_is_the_same_as_at_the_origin() {
    // A whole number of the patterns' periods.
    let [home, away] = [0.0, 153.0 * 65_536.0].map(|out_m| {
        let place = dvec3(out_m, -out_m, 0.0);
        let lawn = Works::new(&[], vec![Clearing { centre: place.truncate(), radius_m: 3000.0 }]);
        let ground = Ground::worked(HeightField::new(&flat()), vec![Arc::new(lawn)]);
        let mut studio = studio_on(Quality::Low, ground, &Arc::default(), Scenery::default());
        let camera = looking(place + dvec3(-5.3, 4.1, 1.7), place);
        studio.shoot_with(camera, None, &[parked(VehicleKind::Car, place)], |frame| frame)
    });
    // Only the edge of the car's shadow may differ: the shadow map's texels do not share that period.
    assert!(home.counts.vehicles == 1 && home.changes(&away).len() < home.pixels.len() / 500);
}

#[test]
fn only_chunks_in_view_are_drawn() {
    let square = TerrainSettings { lod_levels: Some(1), ..flat() };
    let mut studio = studio(Quality::Low, &square, &Arc::default());
    let below = studio.shoot(from_above(dvec3(32.0, 32.0, 10.0)), |frame| frame);
    let ahead = studio.shoot(looking(dvec3(32.0, 32.0, 10.0), dvec3(500.0, 32.0, 0.0)), |frame| frame);
    assert_eq!((studio.land.resident(), below.counts.chunks), (441, 1));
    assert!((80..130).contains(&ahead.counts.chunks), "{:?}", ahead.counts);
}

#[test]
fn passes_are_timed_exactly_when_the_adapter_can() {
    let mut studio = studio(Quality::Low, &flat(), &Arc::default());
    studio.shoot(from_above(DVec3::Z * 10.0), |frame| frame);
    let timed = studio.renderer.take_gpu_times().is_some_and(|passes| passes.iter().any(|pass| pass.name == "terrain"));
    assert_eq!(timed, studio.gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY));
}
