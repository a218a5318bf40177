//! Gives bridges and tunnels their heights, which follow from their ends and not from the land.

use std::collections::VecDeque;

use super::grade_limits::GradeLimits;
use crate::roads::RoadStructure;

/// The grade at which a tunnel dives from its portals, until it is [`TUNNEL_DEPTH_M`] under the land.
const DIVE_GRADE: f64 = 0.08;
/// The depth under the land that a tunnel's road dives to.
const TUNNEL_DEPTH_M: f64 = 7.5;
/// Enough rounds for heights to spread through a chain of junctions that are all on bridges or in tunnels.
const RELAXATION_ROUNDS: usize = 200;

/// The stations of one bridge or tunnel along a link, with the station before it and the station after it.
pub(super) struct StructureSpan<'a> {
    pub stations: &'a [usize],
    pub structure: RoadStructure,
    pub length_m: f64,
}

impl StructureSpan<'_> {
    fn ends(&self) -> [usize; 2] {
        [self.stations[0], self.stations[self.stations.len() - 1]]
    }

    fn straighten(&self, z: &mut [f64], from: usize, to: usize) {
        let (start, rise) = (z[self.stations[from]], z[self.stations[to]] - z[self.stations[from]]);
        for rank in from + 1..to {
            z[self.stations[rank]] = start + rise * (rank - from) as f64 / (to - from) as f64;
        }
    }

    /// Takes the sags out of a bridge and the humps out of a tunnel, as if a string were stretched along it.
    pub(super) fn pull_taut(&self, z: &mut [f64]) {
        let sign = if self.structure == RoadStructure::Bridge { 1.0 } else { -1.0 };
        let grade =
            |from: usize, to: usize| sign * (z[self.stations[to]] - z[self.stations[from]]) / (to - from) as f64;
        let mut hull: Vec<usize> = Vec::new();
        for rank in 0..self.stations.len() {
            while matches!(hull[..], [.., before, last] if grade(before, last) <= grade(before, rank)) {
                hull.pop();
            }
            hull.push(rank);
        }
        hull.array_windows().for_each(|&[from, to]| self.straighten(z, from, to));
    }
}

/// Runs each bridge and tunnel straight between its ends. A junction on a bridge or in a tunnel takes the weighted mean
/// height of its neighbours.
pub(super) fn interpolate_spans(z: &mut [f64], spans: &[StructureSpan], structures: &[RoadStructure]) {
    let mut pulls = vec![(0.0, 0.0); z.len()];
    let ends_off_ground =
        |span: &&StructureSpan| span.ends().iter().any(|&end| structures[end] != RoadStructure::Ground);
    let ends_off_ground: Vec<&StructureSpan> = spans.iter().filter(ends_off_ground).collect();
    for _ in 0..RELAXATION_ROUNDS {
        for span in &ends_off_ground {
            let [a, b] = span.ends();
            for (own, other) in [(a, b), (b, a)] {
                pulls[own] = (pulls[own].0 + z[other] / span.length_m, pulls[own].1 + 1.0 / span.length_m);
            }
        }
        for end in ends_off_ground.iter().flat_map(|span| span.ends()) {
            let (pull, weight) = std::mem::take(&mut pulls[end]);
            if weight > 0.0 && structures[end] != RoadStructure::Ground {
                z[end] = z[end].midpoint(pull / weight);
            }
        }
    }
    spans.iter().for_each(|span| span.straighten(z, 0, span.stations.len() - 1));
}

/// Sinks tunnels under the land, as deep as their distance from a portal allows.
pub(super) fn sink_tunnels(z: &mut [f64], land: &[f64], structures: &[RoadStructure], limits: &GradeLimits) {
    let buried = |station: &usize| structures[*station] == RoadStructure::Tunnel;
    let tunnels: Vec<usize> = (0..z.len()).filter(buried).collect();
    let mut depths_m = vec![0.0; z.len()];
    tunnels.iter().for_each(|&station| depths_m[station] = TUNNEL_DEPTH_M);
    let mut pending: VecDeque<usize> = tunnels.iter().copied().collect();
    while let Some(station) = pending.pop_front() {
        let dives_m = limits.neighbours(station).map(|(other, run_m, _)| depths_m[other] + DIVE_GRADE * run_m);
        let depth_m = dives_m.fold(TUNNEL_DEPTH_M, f64::min);
        if depth_m < depths_m[station] {
            depths_m[station] = depth_m;
            pending.extend(limits.neighbours(station).map(|(other, ..)| other).filter(buried));
        }
    }
    tunnels.into_iter().for_each(|station| z[station] = z[station].min(land[station] - depths_m[station]));
}
