use std::collections::BTreeSet;

use glam::DVec2;

use super::*;
use crate::terrain::{HeightField, TerrainSettings};

const EYE: DVec3 = DVec3::new(10.0, -20.0, 30.0);

fn flat(settings: TerrainSettings) -> Arc<Ground> {
    Arc::new(Ground::new(HeightField::new(&TerrainSettings { height_m: 0.0, ..settings }), &[]))
}

/// What a renderer would hold after the events.
fn apply(held: &mut BTreeSet<ChunkKey>, events: Vec<ChunkEvent>) {
    for event in events {
        match event {
            ChunkEvent::Ready(mesh) => drop(held.insert(mesh.key)),
            ChunkEvent::Dropped(key) => assert!(held.remove(&key), "{key:?} was dropped but never ready"),
        }
    }
}

#[test]
fn one_level_at_render_distance_ten_is_441_chunks_nearest_first() {
    let mut land = Streamer::new(flat(TerrainSettings { lod_levels: Some(1), ..Default::default() }), Detail::Fine);
    assert_eq!(land.progress(), 0.0);
    let events = land.finish(&Pool::new(2).unwrap(), EYE).unwrap();
    assert_eq!((events.len(), land.resident(), land.shown().len(), land.progress()), (441, 441, 441, 1.0));
    assert!(matches!(&events[0], ChunkEvent::Ready(mesh) if mesh.key == ChunkKey::containing(0, EYE.truncate())));
}

#[test]
fn a_50_km_flight_leaves_no_hole_or_overlap_and_holds_a_level_number_of_chunks() {
    let pool = Pool::new(1).unwrap();
    let mut land = Streamer::new(flat(TerrainSettings::default()), Detail::Coarse);
    let mut held = BTreeSet::new();
    apply(&mut held, land.finish(&pool, EYE).unwrap());
    // Within one size of a point lie at most 3 x 3 chunks of a level, and there are 5 x 5 roots at most.
    let most = 9 * 9 * 4 + 25;
    let mut random = fastrand::Rng::with_seed(4);
    for step in 1..=500 {
        let eye = EYE + DVec3::new(80.0, 60.0, 0.0) * f64::from(step);
        // Most updates outrun the worker, as they would in the fastest flight.
        let events = if step % 50 == 0 { land.finish(&pool, eye) } else { land.update(&pool, eye) };
        apply(&mut held, events.unwrap());
        assert_eq!(held.len(), land.resident());
        assert!(held.len() <= most && pool.queued() <= most);
        assert!(land.shown().iter().all(|key| held.contains(key)));
        for _ in 0..20 {
            let point = eye.truncate() + DVec2::from_angle(random.f64() * 7.0) * 20_000.0 * random.f64().powi(4);
            assert_eq!(land.shown().iter().filter(|key| ChunkKey::containing(key.level, point) == **key).count(), 1);
        }
    }
}

#[test]
fn an_update_keeps_to_the_upload_budget() {
    let pool = Pool::new(1).unwrap();
    let mut land = Streamer::new(flat(TerrainSettings::default()), Detail::Coarse);
    land.update(&pool, EYE).unwrap();
    pool.spawn_by_distance("coming last", f64::INFINITY, |_| ()).wait().unwrap();
    assert_eq!(land.update(&pool, EYE).unwrap().len(), UPLOAD_BUDGET);
}

#[test]
fn after_a_restart_nothing_of_the_old_ground_arrives() {
    let settings = TerrainSettings { lod_levels: Some(1), render_distance: 4, ..Default::default() };
    let pool = Pool::new(1).unwrap();
    let mut land = Streamer::new(Arc::new(Ground::new(HeightField::new(&settings), &[])), Detail::Fine);
    land.update(&pool, EYE).unwrap();
    pool.spawn_by_distance("coming last", f64::INFINITY, |_| ()).wait().unwrap();
    land.restart(flat(settings));
    let events = land.finish(&pool, EYE).unwrap();
    assert_eq!(events.len(), 81);
    assert!(events.iter().all(|event| matches!(event, ChunkEvent::Ready(mesh) if mesh.top_m == 0.0)));
}
