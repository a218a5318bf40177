//! Tests of the sky, the haze, the clouds, shadows, ambient occlusion, lamps, upscaling and anti-aliasing.

use std::sync::{Arc, MutexGuard};

use glam::{DVec2, DVec3, IVec3, dvec2, dvec3};

use super::harness::*;
use crate::formats::LightSettings;
use crate::geom::TileKey;
use crate::render::camera::VERTICAL_FOV_RAD;
use crate::render::resolution::render_size;
use crate::render::{Frame, Offscreen, Quality};
use crate::roads::{self, JunctionControl, Network, Road, RoadShape, Side};
use crate::scenery::Scenery;
use crate::scenery::mapped::{BuildingUse, MapFeatures, MappedBuilding};
use crate::terrain::{Dem, Ground, HeightField, TerrainSettings};
use crate::traffic::VehicleKind;

const NOON_HOUR: f64 = 12.0;
const SUNSET_HOUR: f64 = 18.6;
const NIGHT_HOUR: f64 = 22.0;

fn with_light(hour: f64, clouds: f64) -> impl Fn(Frame) -> Frame + Copy {
    move |frame| Frame { light: LightSettings { hour, clouds, day_length_s: None }, ..frame }
}

pub(super) fn with_clear_sky_at(hour: f64) -> impl Fn(Frame) -> Frame + Copy {
    with_light(hour, 0.0)
}

fn brightness(pixel: IVec3) -> i32 {
    pixel.element_sum() / 3
}

fn mean(pixels: impl Iterator<Item = IVec3>) -> IVec3 {
    let (sum, count) = pixels.fold((IVec3::ZERO, 0), |(sum, count), pixel| (sum + pixel, count + 1));
    sum / count
}

/// The mean colour of a square of level ground, which evens out the texture of the grass.
fn mean_around(image: &RenderedImage, centre: DVec3, half_m: f64) -> IVec3 {
    let offsets = (0..49).map(|index| dvec3(f64::from(index % 7 - 3), f64::from(index / 7 - 3), 0.0) / 3.0);
    mean(offsets.map(|offset| image.pixel_at(centre + offset * half_m)))
}

/// A rig whose world is a plain with one block of flats, 20 m square and 18 m tall.
pub(super) fn rig_with_a_block(quality: Quality) -> MutexGuard<'static, RenderRig> {
    let block = MappedBuilding {
        outlines: vec![square(DVec2::ZERO, 10.0)],
        height_m: Some(18.0),
        levels: None,
        flat_roof: Some(true),
        used_as: BuildingUse::House,
        ..Default::default()
    };
    let features = Arc::new(MapFeatures { buildings: vec![block], ..Default::default() });
    let ground = Ground::new(HeightField::new(&flat_terrain()), &[]);
    rig_on_ground(
        quality,
        ground,
        &Arc::default(),
        Scenery::default().with_map(crate::scenery::mapped::BuildingIndex::new(features).into(), 48.0),
    )
}

/// A rig whose world is a plain with a ridge, 600 m high, that runs north and south.
fn rig_with_a_ridge(quality: Quality) -> MutexGuard<'static, RenderRig> {
    let ridge = |at: DVec2| 1.0 + 600.0 * (-(at.x / 400.0).powi(2)).exp();
    let plain = TerrainSettings { view_distance_m: 9000.0, ..flat_terrain() };
    let field = HeightField::new(&plain).with_dem(Some(Arc::new(Dem::from_fn(ridge, 100.0, 160))));
    rig_on_ground(quality, Ground::new(field, &[]), &Arc::default(), Scenery::default())
}

#[test]
fn the_sky_is_blue_at_noon_red_toward_a_sunset_and_starry_at_night() {
    let mut rig = rig_for(Quality::Low, &flat_terrain(), &Arc::default());
    let eye = DVec3::Z * 50.0;
    let [low, high] = [15.0, 600.0].map(|up_m| eye + dvec3(-1000.0, 400.0, up_m));
    let [noon, sunset, night] = [NOON_HOUR, SUNSET_HOUR, NIGHT_HOUR]
        .map(|hour| rig.render(camera_looking_at(eye, low.midpoint(high)), with_clear_sky_at(hour)));
    let [horizon, above] = [low, high].map(|at| noon.pixel_at(at));
    assert!(above.z > above.x + 60 && horizon.x > above.x + 30, "{horizon} {above}");
    let [horizon, above] = [low, high].map(|at| sunset.pixel_at(at));
    assert!(horizon.x > horizon.z + 60 && above.z > above.x, "{horizon} {above}");
    let sky = &night.pixels[..night.pixels.len() / 2];
    let dark = mean(sky.iter().copied());
    let stars = sky.iter().filter(|pixel| pixel.x > dark.x + 30).count();
    assert!(brightness(dark) < 50 && (10..sky.len() / 20).contains(&stars), "{dark} {stars}");
}

#[test]
fn mean_colour_changes_smoothly_from_sunset_to_moonlight() {
    let mut rig = rig_for(Quality::Low, &flat_terrain(), &Arc::default());
    let camera = camera_looking_at(DVec3::Z * 50.0, dvec3(0.0, 1000.0, 50.0));
    let minutes = (0..50).map(|step| 18.2 + f64::from(step) / 30.0);
    let means: Vec<_> =
        minutes.map(|hour| mean(rig.render(camera, with_light(hour, 0.4)).pixels.into_iter())).collect();
    assert!(means.windows(2).all(|pair| (pair[0] - pair[1]).abs().max_element() <= 10), "{means:?}");
    assert!(brightness(means[0]) > 2 * brightness(means[49]), "{means:?}");
}

#[test]
fn land_grows_paler_and_bluer_with_distance() {
    let wide = TerrainSettings { view_distance_m: 30_000.0, ..flat_terrain() };
    let camera = camera_looking_at(DVec3::Z * 1000.0, dvec3(0.0, 4000.0, 0.0));
    let image = rig_for(Quality::Low, &wide, &Arc::default()).render(camera, with_clear_sky_at(NOON_HOUR));
    let blues = [2000.0, 6000.0, 15_000.0].map(|out_m| mean_around(&image, DVec3::Y * out_m, out_m / 10.0).z);
    assert!(blues[1] > blues[0] + 15 && blues[2] > blues[1] + 15, "{blues:?}");
}

#[test]
fn cloud_cover_sets_how_much_of_the_sky_is_cloudy_and_clouds_hide_the_land_from_above() {
    for quality in [Quality::Low, Quality::High] {
        let mut rig = rig_for(quality, &TerrainSettings { view_distance_m: 9000.0, ..flat_terrain() }, &Arc::default());
        let upward = camera_looking_at(DVec3::Z * 2.0, dvec3(0.0, 100.0, 70.0));
        let percents = [0.0, 0.45, 1.0].map(|clouds| {
            let pixels = rig.render(upward, with_light(NOON_HOUR, clouds)).pixels;
            pixels.iter().filter(|pixel| pixel.z < pixel.x + 40).count() * 100 / pixels.len()
        });
        assert!(percents[0] == 0 && (15..85).contains(&percents[1]) && percents[2] > 97, "{quality:?}: {percents:?}");
        let [land, cloud] = [0.0, 1.0].map(|clouds| {
            mean(rig.render(camera_looking_down(DVec3::Z * 6000.0), with_light(NOON_HOUR, clouds)).pixels.into_iter())
        });
        assert!(cloud.x > land.x + 60, "{quality:?}: {land} {cloud}");
    }
}

#[test]
fn a_buildings_shadow_has_the_length_that_the_suns_elevation_gives_in_every_cascade() {
    // At noon the sun is 55 degrees up, due south.
    let end_m = 10.0 + 18.0 / 55f64.to_radians().tan();
    for (quality, height_m) in
        [(Quality::Low, 45.0), (Quality::Medium, 150.0), (Quality::High, 45.0), (Quality::High, 350.0)]
    {
        let image = rig_with_a_block(quality)
            .render(camera_looking_down(dvec3(0.0, end_m, height_m)), with_clear_sky_at(NOON_HOUR));
        let [inside, outside] = [-4.0, 6.0].map(|by_m| mean_around(&image, DVec3::Y * (end_m + by_m), 1.5).y);
        assert!(inside * 4 < outside * 3, "{quality:?} from {height_m} m: {inside} {outside}");
    }
}

#[test]
fn a_shadow_is_softer_far_from_its_caster() {
    let mut rig = rig_with_a_block(Quality::High);
    // At noon the edge of the block's shadow runs due north from its corner, for 12.6 m.
    let [near, far] = [11.0, 21.5].map(|north_m| {
        let edge = dvec3(10.0, north_m, 0.0);
        let image = rig.render(camera_looking_at(edge + dvec3(2.0, 0.0, 4.0), edge), with_clear_sky_at(NOON_HOUR));
        let green = |east_m: f64| {
            f64::from(
                mean((-20..=20).map(|step| image.pixel_at(edge + dvec3(east_m, 0.02 * f64::from(step), 0.0)) * 8)).y,
            )
        };
        let profile: Vec<f64> = (-25..=25).map(|step| green(0.02 * f64::from(step))).collect();
        let steepest = profile.windows(5).map(|run| run[4] - run[0]).fold(0.0, f64::max);
        steepest / (profile[50] - profile[0])
    });
    assert!(near > 1.4 * far, "{near} {far}");
}

#[test]
fn a_ridge_shades_the_plain_behind_it_in_the_evening() {
    for quality in [Quality::Medium, Quality::High] {
        let mut rig = rig_with_a_ridge(quality);
        // At 17:00 the sun is 18 degrees up, a little south of west, so the shadow is 1.9 km long.
        let [noon, evening] = [NOON_HOUR, 17.0]
            .map(|hour| rig.render(camera_looking_down(dvec3(2000.0, 0.0, 2000.0)), with_clear_sky_at(hour)));
        let [near, far] = [1400.0, 2600.0].map(|east_m| {
            let [noon, evening] = [&noon, &evening].map(|image| mean_around(image, DVec3::X * east_m, 150.0).y);
            f64::from(evening) / f64::from(noon)
        });
        assert!(near < far * 0.88, "{quality:?}: {near} {far}");
    }
}

#[test]
fn haze_in_the_shadow_of_a_ridge_does_not_glow_toward_the_sun() {
    // Low quality has no light shafts, so its haze glows. The ridge's face is turned from the sun at either quality.
    let [glowing, shaded] = [Quality::Low, Quality::High].map(|quality| {
        let face = dvec3(330.0, 0.0, 300.0);
        mean_around(
            &rig_with_a_ridge(quality)
                .render(camera_looking_at(dvec3(4000.0, 0.0, 50.0), face), with_clear_sky_at(18.2)),
            face,
            100.0,
        )
        .x
    });
    assert!(shaded + 20 < glowing, "{shaded} {glowing}");
}

#[test]
fn shadows_hold_still_as_the_camera_moves_slowly_at_the_origin_and_ten_thousand_km_out() {
    const HEIGHT_M: f64 = 12.0;
    let pixel_m = 2.0 * HEIGHT_M * f64::from(VERTICAL_FOV_RAD / 2.0).tan() / f64::from(IMAGE_SIZE[1]);
    for (quality, out_m) in [(Quality::Low, 0.0), (Quality::Low, 1e7), (Quality::Medium, 1e7)] {
        let mut rig = rig_for(quality, &flat_terrain(), &Arc::default());
        let place = dvec3(out_m, -out_m, 0.0);
        // A camera that moves by whole pixels samples the same points of level ground, while the shadow map's grid
        // moves with it.
        let [first, rest @ ..] = [0.0, 1.0, 2.0, 5.0].map(|pixels| {
            let camera = camera_looking_down(place + dvec3(pixels * pixel_m, 5.0, HEIGHT_M));
            let image = rig.render_with_traffic(
                camera,
                None,
                &[parked_vehicle(VehicleKind::Bus, place)],
                with_clear_sky_at(16.0),
            );
            let at = |index: i32| dvec2(f64::from(index % 120 - 20), f64::from(index / 120 + 40)) + 0.5;
            let offsets = (0..120 * 40).map(|index| at(index) * pixel_m + DVec2::Y * (5.0 % pixel_m));
            offsets.map(|offset| image.pixel_at(place + offset.extend(0.0)).y).collect::<Vec<_>>()
        });
        let range = first.iter().max().unwrap() - first.iter().min().unwrap();
        let jump = rest.iter().flat_map(|other| other.iter().zip(&first).map(|(a, b)| (a - b).abs())).max().unwrap();
        assert!(range > 25 && jump <= 3, "{quality:?} at {out_m} m: of {range}, {jump}");
    }
}

#[test]
fn ambient_occlusion_darkens_the_foot_of_a_wall_at_high_quality() {
    let [open, occluded] = [Quality::Medium, Quality::High].map(|quality| {
        let image = rig_with_a_block(quality)
            .render(camera_looking_at(dvec3(0.0, 35.0, 12.0), DVec3::Y * 12.0), with_clear_sky_at(NOON_HOUR));
        let [foot, clear] = [10.6, 19.0].map(|north_m| mean_around(&image, DVec3::Y * north_m, 0.4).y);
        f64::from(foot) / f64::from(clear)
    });
    assert!(occluded < open * 0.9, "{occluded} {open}");
}

#[test]
fn a_car_lights_the_road_ahead_and_shows_red_behind_only_at_night() {
    for quality in [Quality::Low, Quality::High] {
        let (mut rig, place) =
            (rig_for(quality, &flat_terrain(), &crossroads(&flat_terrain())), dvec3(70.0, -1.75, 0.0));
        let [day, night] = [NOON_HOUR, NIGHT_HOUR].map(|hour| {
            let [bare, lit] = [&[][..], &[parked_vehicle(VehicleKind::Car, place)]].map(|cars| {
                rig.render_with_traffic(
                    camera_looking_down(place + DVec3::Z * 20.0),
                    None,
                    cars,
                    with_clear_sky_at(hour),
                )
            });
            [(10.0, 0.0), (10.0, 7.0), (-3.6, 0.0)]
                .map(|(x, y)| place + dvec3(x, y, 0.0))
                .map(|at| mean_around(&lit, at, 0.3) - mean_around(&bare, at, 0.3))
        });
        let [ahead, aside, behind] = night;
        assert!(day[..2] == [IVec3::ZERO; 2] && day[2].x <= 0, "{quality:?}: {day:?}");
        assert!(ahead.y > 50 && aside == IVec3::ZERO && behind.x > behind.y + 10, "{quality:?}: {night:?}");
    }
}

#[test]
fn a_street_lamp_lights_the_ground_below_it_only_at_night() {
    let street = Road::new(RoadShape::Drawn { points: vec![DVec3::X * -150.0, DVec3::X * 150.0], closed: false });
    let network = Arc::new(Network::build(&[street], Side::Right, JunctionControl::Auto, &|_| 0.0).unwrap());
    let ground = Ground::new(HeightField::new(&flat_terrain()), &roads::corridors(&network));
    let houses = [-60.0, -30.0, 0.0, 30.0, 60.0].map(|east_m| MappedBuilding {
        outlines: vec![square(dvec2(east_m, 16.0), 6.0)],
        height_m: Some(6.0),
        levels: None,
        flat_roof: None,
        used_as: BuildingUse::House,
        ..Default::default()
    });
    let features = Arc::new(MapFeatures { buildings: houses.into(), ..Default::default() });
    let mut rig = rig_on_ground(
        Quality::Low,
        ground,
        &network,
        Scenery::default().with_map(crate::scenery::mapped::BuildingIndex::new(features).into(), 48.0),
    );
    let lamp = rig.tiles.geometry().build_tile(TileKey::containing(0, DVec2::ONE)).surfaces.lamps[0];
    let below = dvec3(lamp.lantern.x, lamp.lantern.y.signum() * 1.5, 0.0);
    let [day, night] = [NOON_HOUR, NIGHT_HOUR].map(|hour| {
        let image = rig.render(camera_looking_down(below + dvec3(12.0, 0.0, 40.0)), with_clear_sky_at(hour));
        [0.0, 22.0].map(|along_m| mean_around(&image, below + DVec3::X * along_m, 0.5))
    });
    assert!((day[0].x - day[1].x).abs() < 15, "{day:?}");
    assert!(night[0].x > night[1].x + 35 && night[0].x > night[0].z + 15, "{night:?}");
}

#[test]
fn some_windows_are_lit_in_the_evening_and_fewer_in_the_small_hours() {
    let mut rig = rig_with_a_block(Quality::Low);
    let camera = camera_looking_at(dvec3(28.0, 28.0, 9.0), DVec3::Z * 9.0);
    let [evening, small_hours] = [20.5, 2.5].map(|hour| {
        let pixels = rig.render(camera, with_clear_sky_at(hour)).pixels;
        pixels.iter().filter(|pixel| pixel.x > 100 && pixel.x > pixel.z + 30).count()
    });
    assert!(small_hours > 20 && evening > small_hours * 3 / 2, "{evening} {small_hours}");
}

#[test]
fn an_upscaled_view_at_low_quality_matches_a_small_view() {
    const SCALE: usize = 5;
    let mut rig = rig_with_a_block(Quality::Low);
    let small =
        rig.render(camera_looking_at(dvec3(28.0, -35.0, 5.0), dvec3(8.0, 0.0, 5.0)), with_clear_sky_at(NOON_HOUR));
    let RenderRig { gpu, renderer, land, .. } = &mut *rig;
    let size = IMAGE_SIZE.map(|side| side * SCALE as u32);
    assert_eq!(render_size(gpu, Quality::Low, None, size) != size, gpu.is_software());
    let target = Offscreen::new(gpu, size).unwrap();
    renderer.draw(None, &with_clear_sky_at(NOON_HOUR)(Frame::new(small.camera, land)), &target.view, size);
    let bytes = target.read(gpu).unwrap();
    let rows = bytes.as_chunks::<4>().0.chunks(size[0] as usize).skip(SCALE / 2).step_by(SCALE);
    let pixels = rows.flat_map(|row| row[SCALE / 2..].iter().step_by(SCALE));
    let large = RenderedImage {
        pixels: pixels.map(|&[r, g, b, _]| IVec3::new(r.into(), g.into(), b.into())).collect(),
        ..small
    };
    assert!(large.changed_columns(&small).len() < small.pixels.len() / 20, "{}", large.changed_columns(&small).len());
}

#[test]
fn edges_are_anti_aliased_at_medium_quality_but_not_at_low() {
    let [low, medium] = [Quality::Low, Quality::Medium].map(|quality| {
        let camera = camera_looking_at(dvec3(22.0, 30.0, 14.0), dvec3(0.0, 10.0, 18.0));
        let image = rig_with_a_block(quality).render(camera, with_clear_sky_at(NOON_HOUR));
        // In each column, the first pixel that is not sky counts as blended if its colour lies between the sky's and
        // the wall's.
        let blended = (130..190).filter(|&x| {
            let column: Vec<i32> =
                image.pixels[x..].iter().step_by(IMAGE_SIZE[0] as usize).map(|pixel| pixel.z).collect();
            let edge = column.windows(3).find(|run| (run[0] - run[1]).abs() > 8).unwrap();
            edge[1] > edge[2] + 8
        });
        blended.count()
    });
    assert!(low < 10 && medium > 30, "{low} {medium}");
}
