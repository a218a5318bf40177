//! Tests of the terrain's levels of detail in flight: no holes, no popping, and few triangles.

use std::sync::Arc;

use glam::{DVec2, DVec3, IVec3};

use super::harness::*;
use crate::render::{Camera, DebugView, Frame, Quality};
use crate::roads::{self, JunctionControl, Network, Road, RoadShape, Side};
use crate::scenery::Scenery;
use crate::terrain::{ChunkKey, Ground, HeightField, TerrainSettings, Viewpoint};
use crate::world::RendererUpdate;
use crate::world::streaming::ChunkStreamer;

/// A mountainous place in the default terrain.
const MOUNTAINS: DVec2 = DVec2::new(7200.0, -4300.0);

fn with_levels_view(frame: Frame) -> Frame {
    Frame { debug: [DebugView::Levels].into_iter().collect(), ..frame }
}

fn camera_above_ground(ground: &Ground, place: DVec2, height_m: f64, yaw_rad: f64, pitch_rad: f64) -> Camera {
    Camera { position: place.extend(ground.height(place, 0.0) + height_m), yaw_rad, pitch_rad }
}

/// Counts the pixels that match the background although they lie below terrain in their column. Seen by a level camera,
/// terrain without holes has no such pixels.
fn count_holes(image: &RenderedImage, background: &RenderedImage) -> usize {
    let difference = |at: usize| (image.pixels[at] - background.pixels[at]).abs().max_element();
    let column = |first: usize| {
        let downward = (first..image.pixels.len()).step_by(IMAGE_SIZE[0] as usize).map(difference);
        let mut land = downward.skip_while(|&difference| difference < 16).peekable();
        assert!(land.peek().is_some(), "column {first} has no land");
        land.filter(|&difference| difference == 0).count()
    };
    (0..IMAGE_SIZE[0] as usize).map(column).sum()
}

#[test]
fn no_background_shows_through_the_land_in_a_flight_that_outruns_the_workers() {
    let settings = TerrainSettings { view_distance_m: 8000.0, ..TerrainSettings::default() };
    let (field, start) = (HeightField::new(&settings), MOUNTAINS - 300.0);
    let points = [start, start + DVec2::new(2400.0, 1000.0)].map(|point| point.extend(0.0)).into();
    let roads = [Road::new(RoadShape::Drawn { points, closed: false })];
    let network =
        Network::build(&roads, Side::Right, JunctionControl::Auto, &|point| field.height(point, 0.0)).unwrap();
    let mut rig = rig_on_ground(
        Quality::Low,
        Ground::new(field, &roads::corridors(&network)),
        &Arc::default(),
        Scenery::default(),
    );
    let (ground, rig) = (Arc::clone(rig.land.ground()), &mut *rig);
    for step in 0..30 {
        let place = start + DVec2::new(72.0, 30.0) * f64::from(step);
        let camera = camera_above_ground(&ground, place, 3.0 + f64::from(step % 5 * 30), f64::from(step) * 0.9, 0.0);
        let (land, pool, eye) = (&mut rig.land, &rig.pool, camera.position);
        let chunks = if step % 10 == 0 { land.finish(pool, eye).unwrap() } else { land.update(pool, eye) };
        rig.renderer.apply_changes(RendererUpdate { chunks, ..Default::default() });
        let image = rig.render_without_streaming(camera, with_levels_view);
        let nothing = ChunkStreamer::new(Arc::clone(&ground), Quality::Low.detail());
        let land = std::mem::replace(&mut rig.land, nothing);
        let background = rig.render_without_streaming(camera, with_levels_view);
        rig.land = land;
        assert_eq!(count_holes(&image, &background), 0, "at step {step}");
    }
}

#[test]
fn terrain_does_not_pop_where_one_level_of_detail_replaces_another() {
    let settings = TerrainSettings { view_distance_m: 8000.0, ..TerrainSettings::default() };
    let mut rig = rig_for(Quality::Low, &settings, &Arc::default());
    let (ground, lod) = (Arc::clone(rig.land.ground()), *rig.land.lod());
    for key in (0..5).map(|level| ChunkKey::containing(level, MOUNTAINS)) {
        let middle = key.origin() + key.size_m() / 2.0;
        let eye = |back_m: f64| {
            camera_above_ground(&ground, middle - DVec2::X * back_m, key.size_m() * 0.8, 0.0, 0.0).position
        };
        let shows = |back_m| {
            lod.is_in_draw_range(key, Viewpoint { position: eye(back_m).truncate(), altitude_m: key.size_m() * 0.8 })
        };
        let [mut near_m, mut far_m] = [0.0, key.size_m() * 8.0];
        while far_m - near_m > 1e-4 {
            let half_m = f64::midpoint(near_m, far_m);
            *(if shows(half_m) { &mut near_m } else { &mut far_m }) = half_m;
        }
        let [before, after] = [(far_m, false), (near_m, true)].map(|(back_m, is_shown)| {
            let image =
                rig.render(camera_looking_at(eye(back_m), middle.extend(ground.height(middle, 0.0))), |frame| frame);
            assert_eq!(rig.land.visible_chunks().iter().any(|piece| piece.key == key), is_shown);
            image
        });
        let changed =
            before.pixels.iter().zip(&after.pixels).filter(|(a, b)| (**a - **b).abs().max_element() > 6).count();
        assert!(changed < 20, "{changed} pixels at level {}", key.level);
    }
}

#[test]
fn ten_thousand_km_out_the_ground_is_as_sharp_and_moves_as_smoothly_as_at_the_origin() {
    let settings = TerrainSettings { view_distance_m: 500.0, ..TerrainSettings::default() };
    let mut rig = rig_for(Quality::High, &settings, &Arc::default());
    let ground = Arc::clone(rig.land.ground());
    let is_meadow = |place: &DVec2| {
        let here = crate::terrain::GroundPatch::sample(&ground, ChunkKey::containing(0, *place), 0.0).habitat(*place);
        here.woods + here.arid + here.altitude + here.beach + here.scree + here.rock < 0.05 && here.warmth > 0.45
    };
    let away = (0..200).map(|step| DVec2::new(7.1e6 + f64::from(step) * 1700.3, -7.1e6)).find(is_meadow).unwrap();
    let difference =
        |a: &[IVec3], b: &[IVec3]| a.iter().zip(b).map(|(a, b)| f64::from((a - b).abs().element_sum())).sum::<f64>();
    let [home, away] = [DVec2::new(30.3, 20.7), away].map(|place| {
        // The camera slides 3 mm a frame, at a distance where an f32 coordinate has steps of half a metre.
        let start = camera_above_ground(&ground, place, 1.5, 0.0, -1.2);
        let slid = |step: u8| Camera { position: start.position + DVec3::Y * 0.003 * f64::from(step), ..start };
        let frames = [0, 1, 2, 3].map(|step| rig.render(slid(step), |frame| frame).pixels);
        let sharpness = difference(&frames[0], &frames[0][1..]);
        let slides = [0, 1, 2].map(|at| difference(&frames[at], &frames[at + 1]) / sharpness);
        assert!(slides.iter().all(|slide| (0.85..1.15).contains(&(slide / slides[0]))), "{slides:?} at {place}");
        [sharpness, slides[0]]
    });
    assert!((0..2).all(|part| (0.6..1.6).contains(&(away[part] / home[part]))), "{away:?} against {home:?}");
}

#[test]
fn a_30_km_view_has_fewer_triangles_than_441_full_chunks_and_60_km_adds_under_a_quarter() {
    let [near, far] = [30_000.0, 60_000.0].map(|view_distance_m| {
        let mut rig =
            rig_for(Quality::High, &TerrainSettings { view_distance_m, ..Default::default() }, &Arc::default());
        let (start, rig) = (camera_above_ground(rig.land.ground(), MOUNTAINS, 2.0, 0.0, -0.1), &mut *rig);
        rig.stream(start);
        [0.0, 1.5, 3.0, 4.5].map(|yaw_rad| {
            rig.renderer.dry_run(&Frame::new(Camera { yaw_rad, ..start }, &rig.land), [1920, 1080]).triangles
        })
    });
    assert!(near.iter().zip(far).all(|(&near, far)| near <= 441 * 8192 && far * 4 < near * 5), "{near:?} {far:?}");
}
