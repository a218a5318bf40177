//! Tests of how trees and grass are drawn.

use std::sync::{Arc, MutexGuard};

use glam::{DVec2, DVec3, IVec3, dvec2, dvec3};

use super::harness::*;
use crate::geom::TileKey;
use crate::render::{Camera, Frame, Quality};
use crate::scenery::Species;
use crate::scenery::mapped::{MapFeatures, MappedArea, MappedCover};
use crate::scenery::{PlantBatch, Scenery};
use crate::terrain::TerrainSettings;
use crate::world::RendererUpdate;
use crate::world::geometry::WorldGeometry;
use crate::world::streaming::TileEvent;

const OAK_HEIGHT_M: f64 = 16.0;

impl RenderRig {
    /// Renders the view twice: first with no plants, and then with one oak at `foot`.
    fn render_without_and_with_oak(&mut self, foot: DVec3, camera: Camera) -> [RenderedImage; 2] {
        let bare = self.render(camera, |frame| frame);
        let key = TileKey::containing(0, foot.truncate());
        let mut tile = self.tiles.geometry().build_tile(key);
        tile.plant_batch = PlantBatch::with_one_plant(Species::Oak, foot, OAK_HEIGHT_M);
        self.apply(vec![TileEvent::Ready(Box::new(tile)), TileEvent::Shown(vec![key])]);
        let planted = self.render(camera, |frame| frame);
        self.apply(vec![TileEvent::Dropped(key), TileEvent::Shown(Vec::new())]);
        [bare, planted]
    }

    fn apply(&mut self, tiles: Vec<TileEvent>) {
        self.renderer.apply_changes(RendererUpdate { chunks: Vec::new(), tiles, rebuilt: false });
    }

    fn ground_point(&self, at: DVec2) -> DVec3 {
        at.extend(self.land.ground().height(at, 0.0))
    }
}

/// A rig at high quality whose flat terrain has one land cover for 4 km round the origin.
fn rig_covered_with(cover: MappedCover) -> MutexGuard<'static, RenderRig> {
    let areas = vec![MappedArea { outline: square(DVec2::ZERO, 4000.0), cover }];
    let terrain = TerrainSettings { view_distance_m: 4000.0, ..flat_terrain() };
    rig_for_map(Quality::High, &terrain, MapFeatures { areas, ..Default::default() }, &[])
}

/// The number of a tree's pixels that stand against the sky, and their mean colour.
fn measure_crown([bare, planted]: &[RenderedImage; 2]) -> (f64, DVec3) {
    let above_horizon =
        bare.pixels.iter().zip(&planted.pixels).take(bare.pixels.len() / 2 - 2 * IMAGE_SIZE[0] as usize);
    let covered: Vec<_> =
        above_horizon.filter(|(sky, pixel)| pixel.z < sky.z * 2 / 3).map(|(_, pixel)| *pixel).collect();
    (covered.len() as f64, covered.iter().sum::<IVec3>().as_dvec3() / covered.len() as f64)
}

#[test]
fn a_tree_keeps_its_size_and_colour_from_model_to_impostor() {
    for (quality, nearest_m, steps) in [(Quality::Low, 32.0, 6), (Quality::High, 42.0, 15)] {
        let mut rig = rig_for(quality, &flat_terrain(), &Arc::default());
        let foot = rig.ground_point(DVec2::ZERO);
        let seen = (0..steps).map(|step| {
            let distance_m = nearest_m * 1.105f64.powi(step);
            let eye = foot + dvec3(0.0, -distance_m, 1.0);
            let images = rig.render_without_and_with_oak(foot, camera_looking_at(eye, eye + DVec3::Y));
            let (pixels, colour) = measure_crown(&images);
            (pixels * distance_m * distance_m, colour, images[1].counts.triangles - images[0].counts.triangles)
        });
        let seen: Vec<_> = seen.collect();
        for [(area, colour, _), (next_area, next_colour, _)] in seen.array_windows() {
            assert!((0.82..1.22).contains(&(next_area / area)), "{quality:?}: {seen:.0?}");
            assert!((colour - next_colour).abs().max_element() < 14.0, "{quality:?}: {seen:.0?}");
        }
        assert!(seen.iter().all(|(_, colour, _)| colour.y > colour.x && colour.y > colour.z), "{seen:.0?}");
        assert!(seen[0].2 > 200 && seen[seen.len() - 1].2 == 2, "{quality:?}: {seen:.0?}");
    }
}

#[test]
fn a_tree_casts_a_shadow_as_a_model_and_as_an_impostor() {
    for (quality, height_m) in [(Quality::High, 40.0), (Quality::High, 160.0), (Quality::Low, 70.0)] {
        let mut rig = rig_for(quality, &flat_terrain(), &Arc::default());
        let foot = rig.ground_point(DVec2::ZERO);
        let [bare, planted] = rig.render_without_and_with_oak(foot, camera_looking_down(foot + DVec3::Z * height_m));
        // The shadow is sampled on a ring that lies outside the crown.
        let ring = (0..36).map(|step| foot + DVec2::from_angle(f64::from(step * 10).to_radians()).extend(0.0) * 13.0);
        let shaded = ring.filter(|&point| planted.pixel_at(point).y < bare.pixel_at(point).y * 4 / 5).count();
        assert!((3..12).contains(&shaded), "{shaded} of 36 from {height_m} m at {quality:?}");
    }
}

#[test]
fn a_tree_has_the_same_outline_10_000_km_from_the_origin() {
    let mut rig = rig_for(Quality::High, &flat_terrain(), &Arc::default());
    // The two trees are a whole number of the wind's wavelengths apart, and float high above any terrain.
    let [near, far] = [DVec2::ZERO, dvec2(7168.0, -7168.0) * 1024.0].map(|at| {
        let foot = at.extend(300.0);
        let [bare, planted] = rig.render_without_and_with_oak(
            foot,
            camera_looking_at(foot + dvec3(0.3, -20.0, -4.0), foot + DVec3::Z * 9.0),
        );
        bare.pixels.iter().zip(planted.pixels).map(|(sky, pixel)| pixel.z < sky.z * 2 / 3).collect::<Vec<_>>()
    });
    let (covered, moved) =
        (near.iter().filter(|&&is| is).count(), near.iter().zip(far).filter(|(a, b)| *a != b).count());
    assert!(covered > 4000 && moved < covered / 20, "{moved} of {covered}");
}

#[test]
fn grass_blades_show_above_the_horizon_and_move_in_the_wind() {
    let mut rig = rig_covered_with(MappedCover::Field);
    let eye = rig.ground_point(dvec2(10.0, 10.0)) + DVec3::Z * 0.06;
    let camera = camera_looking_at(eye, eye + DVec3::Y);
    let [now, later] = [0.0, 0.7].map(|time_s| rig.render(camera, |frame| Frame { time_s, ..frame }));
    let above_horizon = &now.pixels[now.pixels.len() * 42 / 100..now.pixels.len() * 48 / 100];
    let blades = above_horizon.iter().filter(|pixel| pixel.y > pixel.z + 10).count();
    assert!(blades > above_horizon.len() / 3, "{blades} of {}", above_horizon.len());
    assert!(now.changed_columns(&later).len() > 500);
}

#[test]
fn an_unbroken_forest_stays_within_its_triangle_budget() {
    let count = |rig: &mut RenderRig| {
        [(1.7, 0.0), (25.0, -0.3), (70.0, -0.45), (400.0, -0.3)].map(|(height_m, pitch_rad)| {
            let position = rig.ground_point(dvec2(3.0, 5.0)) + DVec3::Z * height_m;
            let RenderRig { pool, land, tiles, renderer, .. } = rig;
            let chunks = land.finish(pool, position).unwrap();
            renderer.apply_changes(RendererUpdate { chunks, tiles: tiles.finish(pool, land).unwrap(), rebuilt: false });
            renderer.dry_run(&Frame::new(Camera { position, yaw_rad: 0.7, pitch_rad }, land), [1920, 1080]).triangles
        })
    };
    let mut rig = rig_covered_with(MappedCover::Wood);
    let wooded = count(&mut rig);
    let ground = Arc::clone(rig.land.ground());
    rig.tiles.restart(Arc::new(WorldGeometry::new(Arc::default(), ground, Scenery::default())));
    let plants: Vec<u64> = wooded.iter().zip(count(&mut rig)).map(|(wooded, bare)| wooded - bare).collect();
    println!("triangles of plants: {plants:?}");
    assert!(plants.iter().all(|triangles| (50_000..1_300_000).contains(triangles)), "{plants:?}");
}
