//! Times the SIMD slope-damped Perlin noise against the `noise` crate, on one thread, over the 65 x 65 points of a
//! chunk.
//!
//! Both sum the default five octaves. The SIMD kernel also finds each octave's gradient and damps by it.

use std::hint::black_box;

use noise::{Fbm, MultiFractal, NoiseFn, Perlin};
use switchback::bench_access::terrain::TerrainBench;

use crate::best_seconds;

const SIDE: usize = 65;
const ORIGIN_M: [f64; 2] = [4096.0, 4096.0];

pub fn run() {
    let land = TerrainBench::of_default_scene();
    let (octaves, frequency, persistence) = land.octaves_frequency_persistence();
    let peer = Fbm::<Perlin>::new(420).set_octaves(octaves).set_frequency(frequency);
    let peer = peer.set_persistence(persistence).set_lacunarity(2.0);
    let mut out = vec![0.0; SIDE * SIDE];
    let peer_s = best_seconds(|| {
        let [west, south] = black_box(ORIGIN_M);
        for (index, value) in out.iter_mut().enumerate() {
            *value = peer.get([west + (index % SIDE) as f64, south + (index / SIDE) as f64]);
        }
        black_box(&mut out);
    });
    let kernel_s = best_seconds(|| black_box(land.noise_grid(black_box(ORIGIN_M), SIDE)).len());

    let [peer_ns, kernel_ns] = [peer_s, kernel_s].map(|seconds| seconds * 1e9 / (SIDE * SIDE) as f64);
    println!("Fbm<Perlin>  {peer_ns:7.2} ns a sample");
    println!("kernel       {kernel_ns:7.2} ns a sample: {:.1} times as fast (at least 4.5 wanted)", peer_s / kernel_s);
}
