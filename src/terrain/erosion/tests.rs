//! Tests of the eroded land: its rivers, its gullies and its tile cache.

use glam::{DVec2, I64Vec2, Vec2};

use super::eroded_terrain::{BaseTerrain, ErodedTerrain};
use super::layers::FetchMode;
use super::stencils::blurred;
use crate::terrain::height_field::HeightField;
use crate::terrain::hydrology::is_on_edge;
use crate::terrain::sampling::SampleGrid;
use crate::terrain::settings::TerrainSettings;

/// A square of eight kilometres in the mountain range that the default seed has near the origin.
const RANGE: SampleGrid = SampleGrid { first: DVec2::new(4096.0, -8192.0), spacing_m: 32.0, side: 256 };

fn range(erosion: f64) -> BaseTerrain {
    ErodedTerrain::new(&TerrainSettings { erosion, ..Default::default() }, true)
        .base_terrain(&RANGE, FetchMode::Blocking)
}

fn inner() -> impl Iterator<Item = usize> {
    (0..RANGE.len()).filter(|&at| !is_on_edge(at, RANGE.side))
}

#[test]
fn the_surface_of_a_river_never_climbs() {
    for seed in [420, 7] {
        let settings = TerrainSettings { seed, ..Default::default() };
        let drainage =
            ErodedTerrain::new(&settings, true).layers.drainage(I64Vec2::new(0, -1), FetchMode::Blocking).unwrap();
        assert!(drainage.reaches.len() > 100);
        assert!(
            drainage.reaches.iter().all(|reach| reach.course.is_sorted_by(|a, b| a.position.z >= b.position.z - 1e-9))
        );
        // The final surface, with all the finer layers, also falls, except for a ripple where two rivers meet.
        let (field, mut fall_m) = (HeightField::new(&settings), 0.0);
        for reach in drainage.reaches.iter().step_by(5) {
            let drawn_height_m = reach.course.map(|at| field.height(at.position.truncate(), 0.0));
            assert!(
                drawn_height_m.is_sorted_by(|above, below| *below < above + 0.1),
                "{drawn_height_m:?} at {}",
                reach.course[0].position
            );
            fall_m += drawn_height_m[0] - drawn_height_m[drawn_height_m.len() - 1];
        }
        assert!(fall_m > 50.0, "{fall_m}");
    }
}

#[test]
fn erosion_drains_the_hollows_and_leaves_streams_and_scree() {
    let [raw, worn, deep] = [0.0, 1.0, 2.0].map(range);
    let share = |plane: &[f32]| plane.iter().filter(|&&share| share > 0.5).count() as f64 / plane.len() as f64;
    assert_eq!([share(&raw.damp), share(&raw.scree)], [0.0; 2]);
    assert!(share(&worn.damp) > 0.02 && share(&worn.scree) > 0.005 && share(&deep.scree) > share(&worn.scree));
    // Valleys are narrow and crests are not, so the sharpest folds are hollows.
    let folds = |base: &BaseTerrain| {
        let bend = |at: usize| {
            [at - 1, at + 1, at - RANGE.side, at + RANGE.side].map(|by| base.heights_m[by] - base.heights_m[at])
        };
        inner().filter(|&at| bend(at).iter().sum::<f32>() > 16.0).count()
    };
    assert!(folds(&raw) * 2 < folds(&worn) && folds(&worn) < folds(&deep), "{:?}", [&raw, &worn, &deep].map(folds));
}

#[test]
fn gullies_favour_neither_the_axes_nor_the_diagonals() {
    let heights_m = range(1.0).heights_m;
    let smooth_m = blurred(&blurred(&heights_m, RANGE.side, 1), RANGE.side, 2);
    let detail_m: Vec<f32> = heights_m.iter().zip(smooth_m).map(|(height_m, smooth_m)| height_m - smooth_m).collect();
    let (row, mut lean, mut total) = (RANGE.side, 0.0, 0.0);
    for at in inner().filter(|at| (4..row - 4).contains(&(at % row)) && (4..row - 4).contains(&(at / row))) {
        // Scharr's weights measure a slope equally in all directions.
        let rise = |step: usize, aside: usize| {
            [(at - aside, 3.0), (at, 10.0), (at + aside, 3.0)]
                .map(|(at, by)| (detail_m[at + step] - detail_m[at - step]) * by)
        };
        let slope = Vec2::new(rise(1, row).iter().sum(), rise(row, 1).iter().sum());
        lean += slope.length() * (4.0 * slope.to_angle()).cos();
        total += slope.length();
    }
    // The ratio is 1 if every slope faces along an axis, and -1 if every slope faces along a diagonal.
    assert!((lean / total).abs() < 0.08, "{}", lean / total);
}

#[test]
fn a_cached_only_query_computes_no_tile_and_is_exact_once_the_tiles_are_cached() {
    let (eroded, grid) =
        (ErodedTerrain::new(&TerrainSettings::default(), true), SampleGrid { side: 1, spacing_m: 0.0, ..RANGE });
    let [before, again, exact, after] =
        [FetchMode::CachedOnly, FetchMode::CachedOnly, FetchMode::Blocking, FetchMode::CachedOnly]
            .map(|fetch_mode| eroded.base_terrain(&grid, fetch_mode).heights_m[0]);
    assert!(before == again && before != exact && after == exact);
}
