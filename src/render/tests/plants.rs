//! Trees, rocks and grass.

use glam::{DVec2, dvec2};

use super::*;
use crate::scenery::Stand;
use crate::scenery::flora::Species;
use crate::scenery::mapped::{Cover, MapFeatures, MappedArea, Outline};
use crate::world::streaming::TileEvent;

const OAK_M: f64 = 16.0;

impl Studio {
    /// Without an oak, and with it. The land is bare.
    fn shoot_oak(&mut self, foot: DVec3, camera: Camera) -> [Picture; 2] {
        let bare = self.shoot(camera, |frame| frame);
        let key = TileKey::containing(0, foot.truncate());
        let mut tile = self.tiles.town().tile(key);
        tile.stand = Stand::of_one(Species::Oak, foot, OAK_M);
        self.apply(vec![TileEvent::Ready(Box::new(tile)), TileEvent::Shown(vec![key])]);
        let planted = self.shoot(camera, |frame| frame);
        self.apply(vec![TileEvent::Dropped(key), TileEvent::Shown(Vec::new())]);
        [bare, planted]
    }

    fn apply(&mut self, tiles: Vec<TileEvent>) {
        self.renderer.apply(Changes { chunks: Vec::new(), tiles, rebuilt: false });
    }

    fn on_the_ground(&self, at: DVec2) -> DVec3 {
        at.extend(self.land.ground().height(at, 0.0))
    }
}

/// Level land with one cover for 4 km round.
fn covered_with(cover: Cover) -> MutexGuard<'static, Studio> {
    let outer = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|corner| DVec2::from(corner) * 4000.0).into();
    let areas = vec![MappedArea { outline: Outline { outer, holes: Vec::new() }, cover }];
    let features = MapFeatures { areas, ..Default::default() };
    let field = HeightField::new(&TerrainSettings { view_distance_m: 4000.0, ..flat() });
    let cover = crate::scenery::landcover(&features, &field, &crate::scenery::sea(&[], &[DVec2::ZERO]), &[]);
    let scenery = Scenery::default().with_map(Arc::new(features), 48.0);
    studio_on(Quality::High, Ground::new(field, &[]).covered(cover), &Arc::default(), scenery)
}

/// The pixels of a tree against the sky: how many, and their mean colour.
fn crown([bare, planted]: &[Picture; 2]) -> (f64, DVec3) {
    let above_horizon = bare.pixels.iter().zip(&planted.pixels).take(bare.pixels.len() / 2 - 2 * SIZE[0] as usize);
    let covered: Vec<_> =
        above_horizon.filter(|(sky, pixel)| pixel.z < sky.z * 2 / 3).map(|(_, pixel)| *pixel).collect();
    (covered.len() as f64, covered.iter().sum::<IVec3>().as_dvec3() / covered.len() as f64)
}

#[test]
fn a_tree_keeps_its_size_and_colour_from_model_to_impostor() {
    for (quality, nearest_m, steps) in [(Quality::Low, 32.0, 6), (Quality::High, 42.0, 15)] {
        let mut studio = studio(quality, &flat(), &Arc::default());
        let foot = studio.on_the_ground(DVec2::ZERO);
        let seen = (0..steps).map(|step| {
            let distance_m = nearest_m * 1.105f64.powi(step);
            let eye = foot + dvec3(0.0, -distance_m, 1.0);
            let pictures = studio.shoot_oak(foot, looking(eye, eye + DVec3::Y));
            let (pixels, colour) = crown(&pictures);
            (pixels * distance_m * distance_m, colour, pictures[1].counts.triangles - pictures[0].counts.triangles)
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
        let mut studio = studio(quality, &flat(), &Arc::default());
        let foot = studio.on_the_ground(DVec2::ZERO);
        let [bare, planted] = studio.shoot_oak(foot, from_above(foot + DVec3::Z * height_m));
        // On a ring that lies clear of the crown.
        let ring = (0..36).map(|step| foot + DVec2::from_angle(f64::from(step * 10).to_radians()).extend(0.0) * 13.0);
        let shaded = ring.filter(|&point| planted.at(point).y < bare.at(point).y * 4 / 5).count();
        assert!((3..12).contains(&shaded), "{shaded} of 36 from {height_m} m at {quality:?}");
    }
}

#[test]
fn a_tree_has_the_same_outline_10_000_km_from_the_origin() {
    let mut studio = studio(Quality::High, &flat(), &Arc::default());
    // Whole numbers of the wind's waves apart, and high over any land.
    let [near, far] = [DVec2::ZERO, dvec2(7168.0, -7168.0) * 1024.0].map(|at| {
        let foot = at.extend(300.0);
        let [bare, planted] = studio.shoot_oak(foot, looking(foot + dvec3(0.3, -20.0, -4.0), foot + DVec3::Z * 9.0));
        bare.pixels.iter().zip(planted.pixels).map(|(sky, pixel)| pixel.z < sky.z * 2 / 3).collect::<Vec<_>>()
    });
    let (covered, moved) =
        (near.iter().filter(|&&is| is).count(), near.iter().zip(far).filter(|(a, b)| *a != b).count());
    assert!(covered > 4000 && moved < covered / 20, "{moved} of {covered}");
}

#[test]
fn grass_stands_up_against_the_sky_and_moves_in_the_wind() {
    let mut studio = covered_with(Cover::Field);
    let eye = studio.on_the_ground(dvec2(10.0, 10.0)) + DVec3::Z * 0.06;
    let camera = looking(eye, eye + DVec3::Y);
    let [now, later] = [0.0, 0.7].map(|time_s| studio.shoot(camera, |frame| Frame { time_s, ..frame }));
    let above_horizon = &now.pixels[now.pixels.len() * 42 / 100..now.pixels.len() * 48 / 100];
    let blades = above_horizon.iter().filter(|pixel| pixel.y > pixel.z + 10).count();
    assert!(blades > above_horizon.len() / 3, "{blades} of {}", above_horizon.len());
    assert!(now.changes(&later).len() > 500);
}

#[test]
fn an_unbroken_forest_keeps_within_its_triangles() {
    let count = |studio: &mut Studio| {
        [(1.7, 0.0), (25.0, -0.3), (70.0, -0.45), (400.0, -0.3)].map(|(height_m, pitch_rad)| {
            let position = studio.on_the_ground(dvec2(3.0, 5.0)) + DVec3::Z * height_m;
            let Studio { pool, land, tiles, renderer, .. } = studio;
            let chunks = land.finish(pool, position).unwrap();
            renderer.apply(Changes { chunks, tiles: tiles.finish(pool, land).unwrap(), rebuilt: false });
            renderer.rehearse(&Frame::new(Camera { position, yaw_rad: 0.7, pitch_rad }, land), [1920, 1080]).triangles
        })
    };
    let mut studio = covered_with(Cover::Wood);
    let wooded = count(&mut studio);
    let ground = Arc::clone(studio.land.ground());
    studio.tiles.restart(Arc::new(Townscape::new(Arc::default(), ground, Scenery::default())));
    let plants: Vec<u64> = wooded.iter().zip(count(&mut studio)).map(|(wooded, bare)| wooded - bare).collect();
    println!("triangles of plants: {plants:?}");
    assert!(plants.iter().all(|triangles| (50_000..1_300_000).contains(triangles)), "{plants:?}");
}
