//! Gives the benchmark random roads, and junction detection on them by the spatial hash or by brute force.

use glam::DVec2;

use crate::geom::Polyline;
use crate::roads::DEFAULT_LANE_WIDTH_M;
use crate::roads::build::junction_detection::{self, Centreline, RoadSamples, SAMPLE_SPACING_M};

/// The counts from one run of junction detection.
pub struct DetectionCounts {
    pub samples: usize,
    pub intersections: usize,
    pub distance_tests: u64,
}

pub struct WindingRoads(Vec<Polyline>);

impl WindingRoads {
    /// Scatters roads over an area that grows with their number, so that each road always crosses about as many others.
    pub fn new(roads: usize, samples_each: usize, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let side_m = 250.0 * (roads as f64).sqrt();
        let road = |_| {
            let mut at = DVec2::new(random.f64(), random.f64()) * side_m;
            let (mut bearing_rad, mut bend_rad) = (random.f64() * std::f64::consts::TAU, 0.0);
            let point = |_| {
                bend_rad = 0.95 * bend_rad + 0.02 * (random.f64() - 0.5);
                bearing_rad += bend_rad;
                at += DVec2::from_angle(bearing_rad) * SAMPLE_SPACING_M * 0.999;
                at.extend(0.0)
            };
            Polyline::new((0..=samples_each).map(point).collect())
        };
        Self((0..roads).map(road).collect())
    }

    /// Samples the roads and detects their junctions, by the spatial hash or else by brute force.
    pub fn detect(&self, with_hash: bool) -> DetectionCounts {
        let centrelines: Vec<Centreline> = self
            .0
            .iter()
            .map(|line| Centreline { line, half_width_m: DEFAULT_LANE_WIDTH_M, open_ends: true })
            .collect();
        let samples = RoadSamples::new(&centrelines);
        let detect = if with_hash { junction_detection::detect } else { junction_detection::detect_by_brute_force };
        let detection = detect(&samples);
        DetectionCounts {
            samples: samples.midpoints.len(),
            intersections: detection.intersections.len(),
            distance_tests: detection.distance_tests,
        }
    }
}
