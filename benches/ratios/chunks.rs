//! Times whole chunks (heights, normals and mesh) against the same function written plainly on the `noise` crate.
//!
//! The plain version computes no biomes and no stride errors, so it does less. Both read the same cached erosion tiles.
//! The cost of erosion is timed with the cache's figures.

use std::hint::black_box;

use switchback::bench_access::terrain::TerrainBench;

use crate::best_seconds;

const SIDE: usize = 65;
const CHUNK_M: f64 = 64.0;
/// The repeats of each chunk, which are enough to make the cost of starting the threads negligible.
const REPEATS: usize = 8;

/// The baseline chunk: a position and a normal for each vertex.
fn reference_chunk(land: &TerrainBench, [west, south]: [f64; 2]) -> Vec<[f32; 6]> {
    let stride = SIDE + 2;
    let heights = land.reference_heights([west - 1.0, south - 1.0], stride);
    let vertex = |index: usize| {
        let (column, row) = (index % SIDE, index / SIDE);
        let at = (row + 1) * stride + column + 1;
        let (east, north) = (heights[at - 1] - heights[at + 1], heights[at - stride] - heights[at + stride]);
        let length = (east * east + north * north + 4.0).sqrt();
        [column as f64, row as f64, heights[at], east / length, north / length, 2.0 / length].map(|part| part as f32)
    };
    (0..SIDE * SIDE).map(vertex).collect()
}

pub fn run() {
    let land = TerrainBench::of_default_scene();
    // The chunks lie on a line from the origin's plain out into the ranges.
    let corners: Vec<[f64; 2]> =
        (0..32).map(|step| [4.0, 3.0].map(|chunks| f64::from(step) * chunks * CHUNK_M)).collect();
    let differences = corners.iter().flat_map(|&corner| {
        let pairs = reference_chunk(&land, corner).into_iter().zip(land.chunk_heights(corner));
        pairs.map(|(plain, height_m)| (f64::from(plain[2]) - height_m).abs())
    });
    let mean_m = differences.sum::<f64>() / (corners.len() * SIDE * SIDE) as f64;

    let plain_s =
        best_seconds(|| corners.iter().map(|&corner| black_box(reference_chunk(&land, corner)).len()).sum::<usize>());
    let [one_s, two_s] =
        [1, 2].map(|workers| best_seconds(|| land.build_chunks(&corners, REPEATS, workers)) / REPEATS as f64);
    let [plain_us, one_us, two_us] = [plain_s, one_s, two_s].map(|seconds| seconds * 1e6 / corners.len() as f64);
    println!("plainly on noise  {plain_us:6.0} µs a chunk; its heights differ by {:.1} mm on average", mean_m * 1e3);
    println!("one thread        {one_us:6.0} µs a chunk: {:.1} times as fast (at least 8 wanted)", plain_s / one_s);
    println!("two threads       {two_us:6.0} µs a chunk: {:.2} times more (at least 1.8 wanted)", one_s / two_s);
    [("the town", [0.0, 0.0]), ("a range", [8192.0, -4096.0])]
        .into_iter()
        .for_each(|(name, at)| report_cache(&land, name, at));
}

/// Prints the cache's compression ratio and restoring speed over all the chunks of one view.
fn report_cache(land: &TerrainBench, name: &str, point_m: [f64; 2]) {
    let view = land.packed_view(point_m);
    let [plain, heights, whole] = view.sizes().map(|bytes| bytes as f64);
    let [restore_us, warm_us, cold_us] = [
        best_seconds(|| view.mesh_from_cache()),
        best_seconds(|| view.generate(false)),
        best_seconds(|| view.generate(true)),
    ]
    .map(|seconds| seconds * 1e6 / view.chunks() as f64);
    println!(
        "from {name}, {} chunks: heights pack {:.2} to 1 (at least 3 wanted); with water and biomes, {:.1} kB a chunk",
        view.chunks(),
        plain / heights,
        whole / view.chunks() as f64 / 1e3
    );
    println!(
        "  restored in {restore_us:.0} µs; generated in {cold_us:.0} µs ({:.1} times as long), or {warm_us:.0} µs ({:.1}) once eroded",
        cold_us / restore_us,
        warm_us / restore_us
    );
}
