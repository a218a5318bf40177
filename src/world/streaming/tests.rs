use std::collections::BTreeSet;

use glam::DVec2;

use super::*;
use crate::geom::TileKey;
use crate::roads::{Control, Network, Road, Shape, Side};
use crate::scenery::Scenery;
use crate::terrain::{HeightField, TerrainSettings};
use crate::world::townscape::Townscape;

const EYE: DVec3 = DVec3::new(10.0, -20.0, 30.0);

fn flat(settings: TerrainSettings) -> Arc<Ground> {
    Arc::new(Ground::new(HeightField::new(&TerrainSettings { height_m: 0.0, ..settings }), &[]))
}

/// What a renderer would hold after the events.
fn apply(held: &mut BTreeSet<ChunkKey>, events: Vec<ChunkEvent>) {
    for event in events {
        match event {
            ChunkEvent::Room(_) => {}
            ChunkEvent::Ready(mesh) => drop(held.insert(mesh.key)),
            ChunkEvent::Dropped(key) => assert!(held.remove(&key), "{key:?} was dropped but never ready"),
        }
    }
}

/// What is drawn, each part as the chunk that has its outline.
fn squares(land: &Streamer) -> impl Iterator<Item = ChunkKey> {
    land.shown().iter().flat_map(|piece| {
        piece.parts().map(|part| match part {
            Part::Whole => piece.key,
            Part::Quarter(child) => piece.key.children()[usize::from(child)],
        })
    })
}

#[test]
fn one_level_at_render_distance_ten_is_441_chunks_nearest_first() {
    let mut land = Streamer::new(flat(TerrainSettings { lod_levels: Some(1), ..Default::default() }), Detail::Fine);
    assert_eq!(land.progress(), 0.0);
    let mut events = land.finish(&Pool::new(2).unwrap(), EYE).unwrap();
    assert!(matches!(events.remove(0), ChunkEvent::Room(441)));
    assert_eq!((events.len(), land.resident(), land.shown().len(), land.progress()), (441, 441, 441, 1.0));
    assert!(matches!(&events[0], ChunkEvent::Ready(mesh) if mesh.key == ChunkKey::containing(0, EYE.truncate())));
}

#[test]
fn a_50_km_flight_leaves_no_hole_or_overlap_and_holds_a_level_number_of_chunks() {
    let pool = Pool::new(1).unwrap();
    let mut land = Streamer::new(flat(TerrainSettings::default()), Detail::Coarse);
    let mut held = BTreeSet::new();
    apply(&mut held, land.finish(&pool, EYE).unwrap());
    // Within 2.24 sizes of a point lie at most 6 x 6 chunks of a level, and there are nine levels.
    let most = 9 * 36;
    let mut random = fastrand::Rng::with_seed(4);
    for step in 1..=500 {
        let eye = EYE + DVec3::new(80.0, 60.0, 0.0) * f64::from(step);
        // Most updates outrun the worker, as they would in the fastest flight.
        let events = if step % 50 == 0 { land.finish(&pool, eye).unwrap() } else { land.update(&pool, eye) };
        apply(&mut held, events);
        assert_eq!(held.len(), land.resident());
        assert!(held.len() <= most && pool.queued() <= most);
        assert!(land.shown().iter().all(|piece| held.contains(&piece.key)));
        for _ in 0..20 {
            let point = eye.truncate() + DVec2::from_angle(random.f64() * 7.0) * 20_000.0 * random.f64().powi(4);
            assert_eq!(squares(&land).filter(|key| ChunkKey::containing(key.level, point) == *key).count(), 1);
        }
    }
}

#[test]
fn an_update_keeps_to_the_upload_budget() {
    let pool = Pool::new(1).unwrap();
    let mut land = Streamer::new(flat(TerrainSettings::default()), Detail::Coarse);
    land.update(&pool, EYE);
    pool.spawn_by_distance("coming last", f64::INFINITY, |_| ()).wait().unwrap();
    assert_eq!(land.update(&pool, EYE).len(), UPLOAD_BUDGET);
}

#[test]
fn a_parent_stands_in_for_a_chunk_whose_worker_panics() {
    let (pool, mut land) = (Pool::new(1).unwrap(), Streamer::new(flat(TerrainSettings::default()), Detail::Coarse));
    land.finish(&pool, EYE).unwrap();
    pool.spoil(u32::MAX);
    let (eye, mut failures) = (EYE + DVec3::X * 1500.0, Vec::new());
    for _ in 0..20 {
        land.update(&pool, eye);
        pool.spawn_by_distance("coming last", f64::INFINITY, |_| ()).wait().unwrap_err();
        failures.extend(pool.take_failure());
    }
    assert!(failures[0].to_string().ends_with("an injected fault"));
    let covering: Vec<_> =
        squares(&land).filter(|key| ChunkKey::containing(key.level, eye.truncate()) == *key).collect();
    assert!(covering.len() == 1 && covering[0].level > 0, "{covering:?}");
}

#[test]
fn turning_back_restores_the_same_chunks_from_a_cache_that_keeps_its_budget() {
    let settings =
        TerrainSettings { lod_levels: Some(1), render_distance: 3, relief: false, cache_mb: 1, ..Default::default() };
    let (pool, ground) = (Pool::new(1).unwrap(), Arc::new(Ground::new(HeightField::new(&settings), &[])));
    let mut land = Streamer::new(ground, Detail::Fine);
    let visit = |land: &mut Streamer, east_km: f64| -> Vec<Box<ChunkMesh>> {
        let events = land.finish(&pool, EYE + DVec3::X * east_km * 1e3).unwrap().into_iter();
        events.filter_map(|event| if let ChunkEvent::Ready(mesh) = event { Some(mesh) } else { None }).collect()
    };
    let first = visit(&mut land, 0.0);
    visit(&mut land, 1.0);
    // Only the cache now knows that there were mountains.
    land.ground = flat(settings);
    let again = visit(&mut land, 0.0);
    assert!(again.len() == 49 && again.iter().zip(first).all(|(again, first)| again.heights_m == first.heights_m));

    land.ground = Arc::new(Ground::new(
        HeightField::new(&TerrainSettings { height_m: 500.0, ..land.ground.settings().clone() }),
        &[],
    ));
    for east_km in 2..12 {
        visit(&mut land, east_km.into());
        assert!(land.cached_bytes() <= 1_000_000);
    }
    assert!(land.cached_bytes() > 950_000);
    land.ground = flat(land.ground.settings().clone());
    assert!(visit(&mut land, 0.0).iter().all(|mesh| mesh.extremes_m == [[0.0; 2]; 4]));
}

#[test]
fn a_chunk_that_comes_late_grows_out_of_its_parent() {
    let (pool, mut land) = (Pool::new(1).unwrap(), Streamer::new(flat(TerrainSettings::default()), Detail::Coarse));
    land.update(&pool, EYE);
    pool.spawn_by_distance("coming last", f64::INFINITY, |_| ()).wait().unwrap();
    let (nearest, mut growth) = (ChunkKey::containing(0, EYE.truncate()), Vec::new());
    for _ in 0..=GROWING_UPDATES {
        land.update(&pool, EYE);
        growth.extend(land.shown().iter().find(|piece| piece.key == nearest).map(|piece| piece.grown));
    }
    assert_eq!(growth, Vec::from_iter((0..=GROWING_UPDATES).map(|update| update as f32 / GROWING_UPDATES as f32)));
}

#[test]
fn after_a_restart_nothing_of_the_old_ground_arrives() {
    let settings = TerrainSettings { lod_levels: Some(1), render_distance: 4, ..Default::default() };
    let pool = Pool::new(1).unwrap();
    let mut land = Streamer::new(Arc::new(Ground::new(HeightField::new(&settings), &[])), Detail::Fine);
    land.update(&pool, EYE);
    pool.spawn_by_distance("coming last", f64::INFINITY, |_| ()).wait().unwrap();
    land.restart(flat(settings));
    let events = land.finish(&pool, EYE).unwrap().split_off(1);
    assert_eq!(events.len(), 81);
    assert!(events.iter().all(|event| matches!(event, ChunkEvent::Ready(mesh) if mesh.extremes_m == [[0.0; 2]; 4])));
}

#[test]
fn a_flight_over_a_town_shows_each_street_once_and_keeps_only_the_tiles_in_view() {
    let line =
        |at: i32| vec![DVec3::new(-3000.0, f64::from(at) * 400.0, 0.0), DVec3::new(3000.0, f64::from(at) * 400.0, 0.0)];
    let roads: Vec<Road> = (-2..=2).map(|at| Road::new(Shape::Drawn { points: line(at), closed: false })).collect();
    let network = Arc::new(Network::build(&roads, Side::Right, Control::Auto, &|_| 0.0).unwrap());
    let (pool, ground) = (Pool::new(1).unwrap(), flat(TerrainSettings::default()));
    let town = Arc::new(Townscape::new(network, Arc::clone(&ground), Scenery::default()));
    let (mut land, mut tiles) = (Streamer::new(ground, Detail::Coarse), TileStreamer::new(town, Detail::Fine));
    let (mut held, mut shown) = (FxHashMap::default(), Vec::new());
    for step in 0..=120 {
        land.update(&pool, DVec3::new(f64::from(step - 60) * 70.0, 30.0, 50.0));
        // Most updates outrun the worker.
        for event in if step % 20 == 0 { tiles.finish(&pool, &land).unwrap() } else { tiles.update(&pool, &land) } {
            match event {
                TileEvent::Ready(tile) => drop(held.insert(tile.key, tile.surfaces.indices.len())),
                TileEvent::Dropped(key) => assert!(held.remove(&key).is_some()),
                TileEvent::Shown(keys) => shown = keys,
                TileEvent::SwardReady(_) | TileEvent::SwardDropped(_) => panic!("bare land has no grass"),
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
