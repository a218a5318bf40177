//! Tests of whole chunks: their edges, their strides, their packing and their biomes.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, IVec2};

use super::ground_patch::GroundPatch;
use super::indices::VERTEX_STRIDES;
use super::key::{CHUNK_QUADS, CHUNK_SIDE, ChunkKey};
use super::mesh::ChunkMesh;
use super::packing::PackedChunk;
use super::samples::ChunkSamples;
use crate::geom::{Corridor, Support};
use crate::terrain::biomes::Habitat;
use crate::terrain::ground::Ground;
use crate::terrain::height_field::HeightField;
use crate::terrain::sampling::SampleGrid;
use crate::terrain::settings::TerrainSettings;

/// A point in the mountain range that the default seed has near the origin.
const MOUNTAINS: DVec2 = DVec2::new(8192.0, -4096.0);

fn ground(settings: TerrainSettings) -> Ground {
    Ground::new(HeightField::new(&settings), &[])
}

fn noise_only_ground(corridors: &[Corridor]) -> Ground {
    Ground::new(HeightField::new(&TerrainSettings { relief: false, ..TerrainSettings::default() }), corridors)
}

/// The height at a point of the triangles that are drawn with a stride.
fn drawn_height_m(mesh: &ChunkMesh, point: DVec2, stride: usize) -> f64 {
    let at = (point - mesh.key.origin()) / mesh.key.spacing_m() / stride as f64;
    let (first, part) = (at.y as usize * CHUNK_SIDE + at.x as usize, at.fract());
    let middle = if part.x > part.y { first + 1 } else { first + CHUNK_SIDE };
    let [a, b, c] = [first, middle, first + CHUNK_SIDE + 1].map(|index| f64::from(mesh.heights_m[index * stride]));
    a + (b - a) * part.max_element() + (c - b) * part.min_element()
}

/// Builds chunks on several threads, from a ground that has nothing cached.
fn build_on_workers(workers: usize, keys: &[ChunkKey]) -> BTreeMap<ChunkKey, ChunkMesh> {
    let (ground, (sender, queue)) = (ground(TerrainSettings::default()), crossbeam_channel::unbounded());
    keys.iter().for_each(|&key| sender.send(key).unwrap());
    std::thread::scope(|scope| {
        let work = || queue.try_iter().map(|key| (key, ChunkMesh::build(&ground, key))).collect::<Vec<_>>();
        let threads: Vec<_> = (0..workers).map(|_| scope.spawn(work)).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    })
}

#[test]
fn neighbouring_chunks_agree_exactly_in_any_order_on_any_number_of_workers() {
    // The last two places are tile corners in every erosion layer.
    let places = [MOUNTAINS, DVec2::ZERO, DVec2::new(305.0, -306.0) * 32_768.0];
    let round = |level, place| {
        let first = ChunkKey::containing(level, place).cell() - 1;
        (0..9).map(move |at| ChunkKey::new(level, first + IVec2::new(at % 3, at / 3)))
    };
    let mut keys: Vec<_> =
        [-2, 0, 2, 3, 5].into_iter().flat_map(|level| places.map(|at| round(level, at))).flatten().collect();
    let (meshes, mut random) = (build_on_workers(1, &keys), fastrand::Rng::with_seed(1));
    for workers in [2, 5] {
        random.shuffle(&mut keys);
        assert!(build_on_workers(workers, &keys) == meshes, "on {workers} workers");
    }
    let vertex = |mesh: &ChunkMesh, at: usize| {
        (mesh.heights_m[at], mesh.normals_and_water[at], mesh.biome_texels[0][at], mesh.biome_texels[1][at])
    };
    let mut edges = 0;
    for (key, mesh) in &meshes {
        for (step, across, along) in [(IVec2::X, 1, CHUNK_SIDE), (IVec2::Y, CHUNK_SIDE, 1)] {
            let Some(next) = meshes.get(&ChunkKey::new(key.level, key.cell() + step)) else { continue };
            for at in (0..CHUNK_SIDE).map(|at| at * along) {
                assert_eq!(vertex(mesh, at + across * CHUNK_QUADS), vertex(next, at), "{key:?} toward {step}");
            }
            edges += 1;
        }
    }
    assert!(edges >= 15 * 12);
}

#[test]
fn packed_heights_are_within_a_centimetre_and_take_a_third_of_the_space() {
    let (ground, mut bytes) = (ground(TerrainSettings::default()), Vec::new());
    for level in -2..=7 {
        for key in ChunkKey::containing(level + 1, MOUNTAINS).children() {
            let samples = ChunkSamples::generate(&ground, key);
            let packed = PackedChunk::new(&samples);
            assert!(packed.unpack() == samples);
            let exact_m = ground.planes(&key.bordered_grid()).heights_m;
            assert!(
                samples
                    .dequantise()
                    .heights_m
                    .iter()
                    .zip(exact_m)
                    .all(|(kept_m, exact_m)| (kept_m - exact_m).abs() < 0.01)
            );
            bytes.push(packed.height_bytes());
        }
    }
    let ratio = (bytes.len() * CHUNK_SIDE * CHUNK_SIDE * size_of::<f32>()) as f64 / bytes.iter().sum::<usize>() as f64;
    assert!(ratio >= 3.0, "{ratio}");
}

#[test]
fn the_highest_and_roughest_land_is_packed_without_loss() {
    let ground = ground(TerrainSettings { height_m: 5000.0, relief: false, frequency: 0.1, ..Default::default() });
    for key in [-2, 3].map(|level| ChunkKey::containing(level, MOUNTAINS)) {
        let samples = ChunkSamples::generate(&ground, key);
        assert!(PackedChunk::new(&samples).unpack() == samples);
    }
}

#[test]
fn every_seed_has_every_biome_within_a_few_minutes_flight() {
    for seed in [420, 1, 2] {
        let (ground, mut shares) = (ground(TerrainSettings { seed, ..Default::default() }), [0.0; 7]);
        for key in (0..16).map(|at| ChunkKey::new(9, IVec2::new(at % 4, at / 4) - 2)) {
            let patch = GroundPatch::sample(&ground, key, 0.0);
            for point in (SampleGrid { first: key.origin(), spacing_m: key.spacing_m(), side: CHUNK_QUADS }).points() {
                let Habitat { desert, tundra, alpine, beach, woods, under_water, .. } = patch.habitat(point);
                let grassland = (1.0 - desert - tundra - alpine - beach - woods).max(0.0);
                let here = if under_water {
                    [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0]
                } else {
                    [grassland, woods, desert, tundra, alpine, beach, 0.0]
                };
                shares.iter_mut().zip(here).for_each(|(share, here)| *share += here / 65_536.0);
            }
        }
        assert!(shares.iter().all(|share| (0.001..0.7).contains(share)), "seed {seed}: {shares:?}");
    }
}

#[test]
fn the_stated_error_of_a_vertex_stride_is_a_tight_upper_bound() {
    let mesh = ChunkMesh::build(&noise_only_ground(&[]), ChunkKey::new(2, IVec2::new(5, 1)));
    let grid = SampleGrid { first: mesh.key.origin(), spacing_m: mesh.key.spacing_m(), side: CHUNK_QUADS };
    for (stride, error_m) in VERTEX_STRIDES.into_iter().zip(mesh.stride_errors_m.map(f64::from)) {
        let stray = |at| (drawn_height_m(&mesh, at, stride) - drawn_height_m(&mesh, at, 1)).abs();
        let worst_m = grid.points().map(stray).fold(0.0, f64::max);
        assert!(worst_m <= error_m + 1e-4 && worst_m >= error_m * 0.7, "{worst_m} against {error_m}");
    }
}

#[test]
fn no_level_of_detail_pokes_through_roads_that_wind_climb_and_overlap() {
    let winding = |phase: f64, grade: f64| Corridor {
        points: (0..200)
            .map(|i| f64::from(i) * 2.0)
            .map(|x| DVec3::new(x, 200.0 + 40.0 * (x / 45.0 + phase).sin(), grade * x + (x / 50.0).sin() * 3.0))
            .collect(),
        half_width_m: 3.5,
        support: Support::Ground,
    };
    let roads = [winding(0.0, 0.15), winding(2.0, -0.05)];
    let (ground, mut meshes) = (noise_only_ground(&roads), BTreeMap::new());
    for level in -2..9 {
        for pair in roads.iter().flat_map(|road| road.points.windows(2)) {
            for aside_m in [-6.0, -3.5, 0.0, 3.5, 6.0] {
                let point = pair[0].truncate() + (pair[1] - pair[0]).truncate().normalize().perp() * aside_m;
                let key = ChunkKey::containing(level, point);
                let mesh = meshes.entry(key).or_insert_with(|| ChunkMesh::build(&ground, key));
                let allowed =
                    VERTEX_STRIDES.into_iter().zip(mesh.stride_errors_m).filter(|(_, error_m)| error_m.is_finite());
                let land_m = allowed.map(|(stride, _)| drawn_height_m(mesh, point, stride)).fold(f64::MIN, f64::max);
                assert!(land_m < pair[0].z - 0.02, "level {level}: {land_m} over {} at {point}", pair[0].z);
            }
        }
    }
}

#[test]
fn a_tunnel_is_cut_out_of_a_chunk_whose_skirt_would_hang_through_its_roof() {
    let points = vec![DVec3::new(-300.0, 20.0, -7.5), DVec3::new(300.0, 20.0, -7.5)];
    let flat = HeightField::new(&TerrainSettings { height_m: 0.0, ..TerrainSettings::default() });
    let mut deep = Corridor { points, half_width_m: 3.5, support: Support::Tunnel };
    let shallow = deep.clone();
    deep.points.iter_mut().for_each(|point| point.z = -30.0);
    let has_bores = [shallow, deep].map(|tunnel| {
        let ground = Ground::new(flat.clone(), &[tunnel]);
        !ChunkMesh::build(&ground, ChunkKey::containing(1, DVec2::ONE)).bores.is_empty()
    });
    assert_eq!(has_bores, [true, false]);
}
