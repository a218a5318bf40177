//! Tests the streaming of terrain chunks and tiles against what a renderer would hold.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;

use super::chunks::{MAX_CHUNK_UPLOADS_PER_FRAME, MORPH_UPDATES};
use super::{ChunkEvent, ChunkStage, ChunkStreamer, TileEvent, TileStreamer};
use crate::geom::TileKey;
use crate::roads::{JunctionControl, Network, Road, RoadShape, Side};
use crate::scenery::Scenery;
use crate::terrain::{ChunkKey, ChunkMesh, ChunkPart, Ground, HeightField, LodQuality, TerrainSettings};
use crate::world::geometry::WorldGeometry;
use crate::world::pool::Pool;

const EYE: DVec3 = DVec3::new(10.0, -20.0, 30.0);

fn flat_ground(settings: TerrainSettings) -> Arc<Ground> {
    Arc::new(Ground::new(HeightField::new(&TerrainSettings { height_m: 0.0, ..settings }), &[]))
}

/// Applies events to the set of chunks that a renderer would hold.
fn apply(held: &mut BTreeSet<ChunkKey>, events: Vec<ChunkEvent>) {
    for event in events {
        match event {
            ChunkEvent::Reserve(_) => {}
            ChunkEvent::Ready(mesh) => drop(held.insert(mesh.key)),
            ChunkEvent::Dropped(key) => assert!(held.remove(&key), "{key:?} was dropped but never ready"),
        }
    }
}

/// The squares that are drawn. A drawn quarter of a chunk is given as the key of the child that has its outline.
fn drawn_squares(land: &ChunkStreamer) -> impl Iterator<Item = ChunkKey> {
    land.visible_chunks().iter().flat_map(|chunk| {
        chunk.parts().map(|part| match part {
            ChunkPart::Whole => chunk.key,
            ChunkPart::Quarter(child) => chunk.key.children()[usize::from(child)],
        })
    })
}

#[test]
fn one_level_at_render_distance_ten_streams_441_chunks_nearest_first() {
    let mut land = ChunkStreamer::new(
        flat_ground(TerrainSettings { lod_levels: Some(1), ..Default::default() }),
        LodQuality::Fine,
    );
    assert_eq!(land.progress(), 0.0);
    let mut events = land.finish(&Pool::new(2).unwrap(), EYE).unwrap();
    assert!(matches!(events.remove(0), ChunkEvent::Reserve(441)));
    assert_eq!(
        (events.len(), land.resident_count(), land.visible_chunks().len(), land.progress()),
        (441, 441, 441, 1.0)
    );
    assert!(matches!(&events[0], ChunkEvent::Ready(mesh) if mesh.key == ChunkKey::containing(0, EYE.truncate())));
}

#[test]
fn a_50_km_flight_leaves_no_hole_or_overlap_and_holds_a_bounded_number_of_chunks() {
    let pool = Pool::new(1).unwrap();
    let mut land = ChunkStreamer::new(flat_ground(TerrainSettings::default()), LodQuality::Coarse);
    let mut held = BTreeSet::new();
    apply(&mut held, land.finish(&pool, EYE).unwrap());
    // At most 6 x 6 chunks of a level lie within 2.24 chunk sizes of a point, and there are nine levels.
    let most = 9 * 36;
    let mut random = fastrand::Rng::with_seed(4);
    for step in 1..=500 {
        let eye = EYE + DVec3::new(80.0, 60.0, 0.0) * f64::from(step);
        // Most updates outrun the worker, as they would in the fastest flight.
        let events = if step % 50 == 0 { land.finish(&pool, eye).unwrap() } else { land.update(&pool, eye) };
        apply(&mut held, events);
        assert_eq!(held.len(), land.resident_count());
        assert!(held.len() <= most && pool.queued() <= most);
        assert!(land.visible_chunks().iter().all(|chunk| held.contains(&chunk.key)));
        for _ in 0..20 {
            let point = eye.truncate() + DVec2::from_angle(random.f64() * 7.0) * 20_000.0 * random.f64().powi(4);
            assert_eq!(drawn_squares(&land).filter(|key| ChunkKey::containing(key.level, point) == *key).count(), 1);
        }
    }
}

#[test]
fn the_row_of_chunks_that_is_left_behind_is_reported_as_cached_or_dropped() {
    for (cache_mb, left_behind) in [(64, ChunkStage::Cached), (0, ChunkStage::Dropped)] {
        let settings = TerrainSettings { lod_levels: Some(1), cache_mb, ..TerrainSettings::default() };
        let (pool, mut land) = (Pool::new(1).unwrap(), ChunkStreamer::new(flat_ground(settings), LodQuality::Fine));
        for x in [32.0, 96.0] {
            land.finish(&pool, DVec3::new(x, 32.0, 50.0)).unwrap();
        }
        let count = |stage| land.statuses().filter(|status| status.stage == stage).count();
        assert_eq!((count(ChunkStage::Resident), count(left_behind), land.statuses().count()), (441, 21, 462));
    }
}

#[test]
fn an_update_keeps_to_the_upload_budget() {
    let pool = Pool::new(1).unwrap();
    let mut land = ChunkStreamer::new(flat_ground(TerrainSettings::default()), LodQuality::Coarse);
    land.update(&pool, EYE);
    pool.spawn_by_distance("coming last", f64::INFINITY, |_| ()).wait().unwrap();
    assert_eq!(land.update(&pool, EYE).len(), MAX_CHUNK_UPLOADS_PER_FRAME);
}

#[test]
fn a_parent_is_drawn_in_place_of_a_chunk_whose_worker_panics() {
    let (pool, mut land) =
        (Pool::new(1).unwrap(), ChunkStreamer::new(flat_ground(TerrainSettings::default()), LodQuality::Coarse));
    land.finish(&pool, EYE).unwrap();
    pool.inject_panics(u32::MAX);
    let (eye, mut failures) = (EYE + DVec3::X * 1500.0, Vec::new());
    for _ in 0..20 {
        land.update(&pool, eye);
        pool.spawn_by_distance("coming last", f64::INFINITY, |_| ()).wait().unwrap_err();
        failures.extend(pool.take_failure());
    }
    assert!(failures[0].to_string().ends_with("an injected fault"));
    let covering: Vec<_> =
        drawn_squares(&land).filter(|key| ChunkKey::containing(key.level, eye.truncate()) == *key).collect();
    assert!(covering.len() == 1 && covering[0].level > 0, "{covering:?}");
}

#[test]
fn turning_back_restores_the_same_chunks_from_a_cache_that_keeps_its_budget() {
    let settings =
        TerrainSettings { lod_levels: Some(1), render_distance: 3, relief: false, cache_mb: 1, ..Default::default() };
    let (pool, ground) = (Pool::new(1).unwrap(), Arc::new(Ground::new(HeightField::new(&settings), &[])));
    let mut land = ChunkStreamer::new(ground, LodQuality::Fine);
    let visit = |land: &mut ChunkStreamer, east_km: f64| -> Vec<Box<ChunkMesh>> {
        let events = land.finish(&pool, EYE + DVec3::X * east_km * 1e3).unwrap().into_iter();
        events.filter_map(|event| if let ChunkEvent::Ready(mesh) = event { Some(mesh) } else { None }).collect()
    };
    let first = visit(&mut land, 0.0);
    visit(&mut land, 1.0);
    // The ground is now flat, so any mountains that come back must come from the cache.
    land.replace_ground_without_rebuilding(flat_ground(settings));
    let again = visit(&mut land, 0.0);
    assert!(again.len() == 49 && again.iter().zip(first).all(|(again, first)| again.heights_m == first.heights_m));

    land.replace_ground_without_rebuilding(Arc::new(Ground::new(
        HeightField::new(&TerrainSettings { height_m: 500.0, ..land.ground().settings().clone() }),
        &[],
    )));
    for east_km in 2..12 {
        visit(&mut land, east_km.into());
        assert!(land.cached_bytes() <= 1_000_000);
    }
    assert!(land.cached_bytes() > 950_000);
    land.replace_ground_without_rebuilding(flat_ground(land.ground().settings().clone()));
    assert!(visit(&mut land, 0.0).iter().all(|mesh| mesh.quarter_height_ranges_m == [[0.0; 2]; 4]));
}

#[test]
fn a_chunk_that_arrives_in_view_morphs_from_its_parent() {
    let (pool, mut land) =
        (Pool::new(1).unwrap(), ChunkStreamer::new(flat_ground(TerrainSettings::default()), LodQuality::Coarse));
    // The worker is held, or a quick one would deliver the nearest chunk within the update that asks for it.
    let (release, held) = crossbeam_channel::bounded::<()>(0);
    let _holding = pool.spawn("holding the worker", move |_| held.recv().ok());
    land.update(&pool, EYE);
    drop(release);
    pool.spawn_by_distance("coming last", f64::INFINITY, |_| ()).wait().unwrap();
    let (nearest, mut growth) = (ChunkKey::containing(0, EYE.truncate()), Vec::new());
    for _ in 0..=MORPH_UPDATES {
        land.update(&pool, EYE);
        growth
            .extend(land.visible_chunks().iter().find(|chunk| chunk.key == nearest).map(|chunk| chunk.morph_progress));
    }
    assert_eq!(growth, Vec::from_iter((0..=MORPH_UPDATES).map(|update| update as f32 / MORPH_UPDATES as f32)));
}

#[test]
fn after_a_restart_no_chunk_of_the_old_ground_arrives() {
    let settings = TerrainSettings { lod_levels: Some(1), render_distance: 4, ..Default::default() };
    let pool = Pool::new(1).unwrap();
    let mut land = ChunkStreamer::new(Arc::new(Ground::new(HeightField::new(&settings), &[])), LodQuality::Fine);
    land.update(&pool, EYE);
    pool.spawn_by_distance("coming last", f64::INFINITY, |_| ()).wait().unwrap();
    land.restart(flat_ground(settings));
    let events = land.finish(&pool, EYE).unwrap().split_off(1);
    assert_eq!(events.len(), 81);
    assert!(
        events
            .iter()
            .all(|event| matches!(event, ChunkEvent::Ready(mesh) if mesh.quarter_height_ranges_m == [[0.0; 2]; 4]))
    );
}

#[test]
fn a_flight_over_a_town_shows_each_street_once_and_keeps_only_the_tiles_in_view() {
    let line =
        |at: i32| vec![DVec3::new(-3000.0, f64::from(at) * 400.0, 0.0), DVec3::new(3000.0, f64::from(at) * 400.0, 0.0)];
    let roads: Vec<Road> = (-2..=2).map(|at| Road::new(RoadShape::Drawn { points: line(at), closed: false })).collect();
    let network = Arc::new(Network::build(&roads, Side::Right, JunctionControl::Auto, &|_| 0.0).unwrap());
    let (pool, ground) = (Pool::new(1).unwrap(), flat_ground(TerrainSettings::default()));
    let town = Arc::new(WorldGeometry::new(network, Arc::clone(&ground), Scenery::default()));
    let (mut land, mut tiles) =
        (ChunkStreamer::new(ground, LodQuality::Coarse), TileStreamer::new(town, LodQuality::Fine));
    let (mut held, mut shown) = (FxHashMap::default(), Vec::new());
    for step in 0..=120 {
        land.update(&pool, DVec3::new(f64::from(step - 60) * 70.0, 30.0, 50.0));
        // Most updates outrun the worker.
        for event in if step % 20 == 0 { tiles.finish(&pool, &land).unwrap() } else { tiles.update(&pool, &land) } {
            match event {
                TileEvent::Ready(tile) => drop(held.insert(tile.key, tile.surfaces.indices.len())),
                TileEvent::Dropped(key) => assert!(held.remove(&key).is_some()),
                TileEvent::Shown(keys) => shown = keys,
                TileEvent::GrassReady(_) | TileEvent::GrassDropped(_) => panic!("bare land has no grass"),
            }
        }
        assert!(shown.iter().all(|key| held.get(key).is_some_and(|&indices| indices > 0)));
        assert!(step % 20 != 0 || (tiles.progress() == 1.0 && held.len() == shown.len() && held.len() < 100));
        for point in (-10..10).map(|at| DVec2::new(f64::from(at) * 256.0 + 64.0, 400.0)) {
            let covering = shown.iter().filter(|key| TileKey::containing(key.level, point) == **key);
            assert_eq!(covering.count(), 1, "{point} at step {step}");
        }
    }
}
