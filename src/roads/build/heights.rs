//! Solves the roads' heights over the whole network.
//!
//! The land is only a target. What must hold: junctions are level and shared, no grade passes
//! [`STEEPEST_GRADE`], and links that cross without meeting are [`HEADROOM_M`] apart.

use std::collections::VecDeque;

use glam::DVec2;

use super::meetings::{self, Samples, Strand};
use crate::geom::{Polyline, Support};

const STEEPEST_GRADE: f64 = 0.2;
/// Ramps to an overpass take the first of these grades that fits.
const RAMP_GRADES: [f64; 3] = [0.06, 0.11, STEEPEST_GRADE];
/// Five metres and the thickness of a deck.
const HEADROOM_M: f64 = 5.8;
/// A link leaves its level junction at this grade, and may steepen by this much for each metre.
const MOUTH_GRADE: f64 = 0.03;
const GRADE_GAIN_PER_M: f64 = 0.012;
/// Heights are solved at stations about this far apart.
const STATION_SPACING_M: f64 = 6.0;
const SMOOTHING_PASSES: usize = 24;
/// A road lifted this far off the land is a deck; lower, an embankment.
const DECK_LIFT_M: f64 = 2.5;

pub(super) struct Span<'a> {
    /// z is height above the ground if `drawn`, and otherwise the mapped level.
    pub line: &'a Polyline,
    pub drawn: bool,
    pub half_width_m: f64,
    pub junctions: [usize; 2],
}

pub(super) struct Heights {
    /// The junctions first, then the inner stations of each span.
    z: Vec<f64>,
    support: Vec<Support>,
    /// For each span, its stations from end to end.
    stations: Vec<Vec<usize>>,
    /// Where there was no room to separate two links.
    pub unresolved: Vec<DVec2>,
}

impl Heights {
    pub(super) fn junction(&self, junction: usize) -> (f64, Support) {
        (self.z[junction], self.support[junction])
    }

    /// `share` runs from 0 to 1 along the span.
    pub(super) fn along(&self, span: usize, share: f64) -> (f64, Support) {
        let stations = &self.stations[span];
        let scaled = share * (stations.len() - 1) as f64;
        let rank = (scaled as usize).min(stations.len() - 2);
        let (from, to) = (self.z[stations[rank]], self.z[stations[rank + 1]]);
        (from + (to - from) * (scaled - rank as f64), self.support[stations[scaled.round() as usize]])
    }
}

/// For each station: a neighbour, the distance to it, and the steepest grade between them.
type Neighbours = Vec<smallvec::SmallVec<[(u32, f32, f32); 2]>>;

/// Stations of one link that must stay above stations of another.
struct Overpass {
    upper: Vec<usize>,
    lower: Vec<usize>,
    position: DVec2,
}

pub(super) fn solve(spans: &[Span], junction_centres: &[DVec2], ground: &dyn Fn(DVec2) -> f64) -> Heights {
    let mut land: Vec<f64> = junction_centres.iter().map(|&centre| ground(centre)).collect();
    let mut lift = vec![0.0; land.len()];
    let mut neighbours: Neighbours = vec![Default::default(); land.len()];
    let mut stations = Vec::with_capacity(spans.len());
    for span in spans {
        let points = span.line.even_points(STATION_SPACING_M);
        let segments = points.len() - 1;
        let step_m = span.line.length_m() / segments as f64;
        let mut own: Vec<usize> = Vec::with_capacity(segments + 1);
        for (rank, point) in points.enumerate() {
            let station = if rank % segments == 0 { span.junctions[rank / segments] } else { land.len() };
            if station == land.len() {
                land.push(ground(point.truncate()));
                lift.push(0.0);
                neighbours.push(Default::default());
            }
            lift[station] = if span.drawn { point.z } else { lift[station] };
            if let Some(&previous) = own.last() {
                let from_mouth_m = (rank - 1).min(segments - rank) as f64 * step_m;
                let grade = (MOUTH_GRADE + GRADE_GAIN_PER_M * from_mouth_m).min(STEEPEST_GRADE) as f32;
                neighbours[previous].push((station as u32, step_m as f32, grade));
                neighbours[station].push((previous as u32, step_m as f32, grade));
            }
            own.push(station);
        }
        stations.push(own);
    }

    let mut z: Vec<f64> = land.iter().zip(&lift).map(|(land, lift)| land + lift).collect();
    smooth(&mut z, &neighbours, SMOOTHING_PASSES / 2);
    limit_grades(&mut z, &neighbours);
    smooth(&mut z, &neighbours, SMOOTHING_PASSES / 2);
    limit_grades(&mut z, &neighbours);

    let before_ramps = z.clone();
    let overpasses = find_overpasses(spans, &stations);
    let unresolved = separate(&mut z, &neighbours, &overpasses);
    let lifted = |station: usize| lift[station] + z[station] - before_ramps[station] > DECK_LIFT_M;
    let mut support: Vec<Support> =
        (0..z.len()).map(|station| if lifted(station) { Support::Deck } else { Support::Ground }).collect();
    for &station in overpasses.iter().flat_map(|overpass| &overpass.upper) {
        support[station] = Support::Deck;
    }
    Heights { z, support, stations, unresolved }
}

fn smooth(z: &mut Vec<f64>, neighbours: &Neighbours, passes: usize) {
    let mut next = z.clone();
    for _ in 0..passes {
        // A dead end has one neighbour, and would creep toward it.
        for (station, around) in neighbours.iter().enumerate().filter(|(_, around)| around.len() > 1) {
            let rise = around.iter().map(|&(other, ..)| z[other as usize] - z[station]).sum::<f64>();
            next[station] = z[station] + 0.5 * rise / around.len() as f64;
        }
        std::mem::swap(z, &mut next);
    }
}

/// All fill and all cut both keep to the grades, so their mean does too, and balances the earthworks.
fn limit_grades(z: &mut [f64], neighbours: &Neighbours) {
    let mut cut: Vec<f64> = z.iter().map(|z| -z).collect();
    for heights in [&mut *z, &mut cut] {
        raise_slopes(heights, neighbours, (0..neighbours.len()).collect(), STEEPEST_GRADE, &mut Vec::new());
    }
    z.iter_mut().zip(cut).for_each(|(filled, cut)| *filled = (*filled - cut) / 2.0);
}

/// Raises the stations round those in `pending` until none lies more steeply below a neighbour than
/// allowed, and logs what each was before.
fn raise_slopes(
    z: &mut [f64],
    neighbours: &Neighbours,
    mut pending: VecDeque<usize>,
    grade: f64,
    log: &mut Vec<(usize, f64)>,
) {
    while let Some(station) = pending.pop_front() {
        for &(other, run_m, steepest) in &neighbours[station] {
            let other = other as usize;
            let least = z[station] - f64::from(run_m) * grade.min(steepest.into());
            if z[other] < least - 1e-6 {
                log.push((other, z[other]));
                z[other] = least;
                pending.push_back(other);
            }
        }
    }
}

fn find_overpasses(spans: &[Span], stations: &[Vec<usize>]) -> Vec<Overpass> {
    let strand = |span: &Span<'_>| (span.half_width_m, span.line.length_m());
    let strands: Vec<Strand> = spans
        .iter()
        .map(|span| Strand { line: span.line, half_width_m: span.half_width_m, open_ends: false })
        .collect();
    let crossings = meetings::detect(&Samples::new(&strands, true)).meetings;
    let overpass = |crossing: &meetings::Meeting| {
        let lines = crossing.strands.map(|span| spans[span].line);
        let directions = [0, 1].map(|side| lines[side].direction_at(crossing.along_m[side]));
        let sine = directions[0].perp_dot(directions[1]).abs().max(0.25);
        let [first, second] = [0, 1].map(|side| {
            let (own, other) = (crossing.strands[side], crossing.strands[1 - side]);
            let ((own_width_m, length_m), (other_width_m, _)) = (strand(&spans[own]), strand(&spans[other]));
            let reach_m = (own_width_m + other_width_m) / sine + STATION_SPACING_M;
            let step_m = length_m / (stations[own].len() - 1) as f64;
            let near = |&(rank, _): &(usize, &usize)| (rank as f64 * step_m - crossing.along_m[side]).abs() <= reach_m;
            stations[own].iter().enumerate().filter(near).map(|(_, &station)| station).collect::<Vec<_>>()
        });
        let first_on_top = lines[0].point_at(crossing.along_m[0]).z > lines[1].point_at(crossing.along_m[1]).z;
        let (upper, lower) = if first_on_top { (first, second) } else { (second, first) };
        Overpass { upper, lower, position: crossing.position.truncate() }
    };
    crossings.iter().map(overpass).collect()
}

/// Lifts the upper link of each overpass, and returns where that cannot be done.
fn separate(z: &mut [f64], neighbours: &Neighbours, overpasses: &[Overpass]) -> Vec<DVec2> {
    /// Lifting one link can lift the floor of another overpass; stacks are rarely deeper than this.
    const ROUNDS: usize = 8;
    let deck_z =
        |z: &[f64], overpass: &Overpass| overpass.lower.iter().map(|&at| z[at]).fold(f64::MIN, f64::max) + HEADROOM_M;
    let clear = |z: &[f64], overpass: &Overpass| {
        let least = deck_z(z, overpass) - 0.3;
        overpass.upper.iter().all(|&at| z[at] >= least)
    };
    let mut log = Vec::new();
    for overpass in overpasses.iter().cycle().take(ROUNDS * overpasses.len()) {
        for grade in RAMP_GRADES {
            if clear(z, overpass) {
                break;
            }
            let height = deck_z(z, overpass);
            log.clear();
            for &station in &overpass.upper {
                log.push((station, z[station]));
                z[station] = z[station].max(height);
            }
            raise_slopes(z, neighbours, overpass.upper.iter().copied().collect(), grade, &mut log);
            // The ramp reached the lower link and lifted it too.
            if !clear(z, overpass) {
                log.iter().rev().for_each(|&(station, before)| z[station] = before);
            }
        }
    }
    overpasses.iter().filter(|overpass| !clear(z, overpass)).map(|overpass| overpass.position).collect()
}
