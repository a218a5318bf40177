//! Solves the heights of all roads together, at stations about 6 m apart.
//!
//! The land is only a target. Junctions are level and share one height with their arms, no grade is too steep for its
//! road, and roads that cross without meeting have headroom.

mod grade_limits;
mod headroom;
mod structures;

use glam::DVec2;
use rayon::prelude::*;

use self::grade_limits::{GradeLimits, MAX_GRADE};
use self::headroom::GradeSeparation;
use self::structures::StructureSpan;
use super::close_approaches::Overpass;
use super::layout::{JunctionLayout, SectionPlacement};
use super::section::RoadSection;
use super::section_graph::SectionGraph;
use crate::geom::{IdVec, Support};
use crate::roads::network::LinkId;
use crate::roads::{RoadClass, RoadStructure};

/// A function that gives the height of the land at a place, before earthworks.
pub(crate) type LandHeight<'a> = dyn Fn(DVec2) -> f64 + Sync + 'a;

/// The steepest grade at which a link may leave its level junction.
const MOUTH_GRADE: f64 = 0.03;
/// The allowed grade rises by this much for each metre from a junction.
const GRADE_GAIN_PER_M: f64 = 0.012;
/// Heights are solved at stations about this far apart.
const STATION_SPACING_M: f64 = 6.0;
const SMOOTHING_PASSES: usize = 12;
/// A drawn road that is lifted further than this above the land is a bridge deck, and a lower road is an embankment.
const DRAWN_DECK_ABOVE_M: f64 = 2.5;
/// A road that is not marked as a bridge becomes a deck only above this height, where an embankment would be absurd.
const MAPPED_DECK_ABOVE_M: f64 = 12.0;
/// A tunnel that is shallower than this is built as an open cutting.
const MIN_TUNNEL_DEPTH_M: f64 = 5.5;

/// The steepest grade of a generated road. It is a little under the documented 12%, since lanes are sampled between
/// stations.
const MAX_PLANNED_GRADE: f64 = 0.116;

/// The steepest grade along the inner kerb of a bend.
const MAX_INNER_KERB_GRADE: f64 = 0.25;

fn max_grade(section: &RoadSection) -> f64 {
    match section.road.class {
        RoadClass::Motorway => 0.08,
        _ if section.is_planned() => MAX_PLANNED_GRADE,
        RoadClass::Trunk => 0.12,
        _ => MAX_GRADE,
    }
}

pub(super) struct RoadHeights {
    /// The height of each station: the junctions first, and then the inner stations of each link.
    z: Vec<f64>,
    support: Vec<Support>,
    /// The stations of each link, from its first end to its last.
    stations: IdVec<LinkId, Vec<usize>>,
    /// The places where two crossing roads could not be given headroom.
    pub unresolved: Vec<DVec2>,
}

impl RoadHeights {
    pub(super) fn junction(&self, junction: usize) -> (f64, Support) {
        (self.z[junction], self.support[junction])
    }

    /// The height and the support of a link at a `fraction` of its length, from 0 to 1.
    pub(super) fn along(&self, link: LinkId, fraction: f64) -> (f64, Support) {
        let stations = &self.stations[link];
        let scaled = fraction * (stations.len() - 1) as f64;
        let rank = (scaled as usize).min(stations.len() - 2);
        let (from, to) = (self.z[stations[rank]], self.z[stations[rank + 1]]);
        // A deck reaches all the way to a junction that it is next to, so that no bank is built under the link's end.
        let support = match [self.support[stations[rank]], self.support[stations[rank + 1]]] {
            [Support::Ground, Support::Deck] if rank == 0 => Support::Deck,
            [Support::Deck, Support::Ground] if rank + 2 == stations.len() => Support::Deck,
            _ => self.support[stations[scaled.round() as usize]],
        };
        (from + (to - from) * (scaled - rank as f64), support)
    }
}

/// The input of the height solver: the position of each station, and what its road asks of its height.
#[derive(Default)]
struct HeightTargets {
    places: Vec<DVec2>,
    /// For each station of a drawn road, its height above the land.
    lifts_m: Vec<Option<f64>>,
    /// For each station of a mapped road, its structure. Bridges and tunnels take their heights from their ends.
    structures: Vec<RoadStructure>,
    planned: Vec<Option<PlannedHeight>>,
    stations: IdVec<LinkId, Vec<usize>>,
}

/// The height and the structure that a generated road gives a station, in place of the land's height.
#[derive(Clone, Copy)]
struct PlannedHeight {
    z: f64,
    structure: RoadStructure,
    /// Whether the neighbouring region relies on exactly this height, so that the solver may not change it.
    is_pinned: bool,
}

impl HeightTargets {
    fn new(graph: &SectionGraph, layout: &JunctionLayout) -> Self {
        let mut targets = Self::default();
        for cluster in &layout.clusters {
            let mut structures = cluster.ends.iter().map(|&(_, end)| {
                let section = &graph.sections[end.section];
                section.structure_at(section.line.length_m() * end.end as f64).structure
            });
            let first = structures.next().unwrap_or_default();
            let structure = if structures.all(|other| other == first) { first } else { RoadStructure::Ground };
            let station = targets.add_station(cluster.centre, None, structure);
            let ends = || cluster.ends.iter().map(|&(_, end)| (&graph.sections[end.section], end.end));
            // A stub of the neighbouring region sets the junction's height if there is one, and otherwise the road of
            // highest class does.
            let greatest_road = ends()
                .filter(|(section, _)| section.is_planned())
                .max_by_key(|(section, _)| (section.road.has_pinned_heights(), section.road.class));
            if let Some((section, end)) = greatest_road {
                targets.set_planned(station, section, section.end_point(end).z);
            }
        }
        for plan in layout.links.iter() {
            let (section, points) = (&graph.sections[plan.section], plan.line.even_points(STATION_SPACING_M));
            let segments = points.len() - 1;
            let mut own = Vec::with_capacity(segments + 1);
            for (rank, point) in points.enumerate() {
                let lift_m = (!section.is_mapped() && !section.is_planned()).then_some(point.z);
                if rank % segments == 0 {
                    own.push(plan.clusters[rank / segments]);
                    targets.lifts_m[own[rank]] = lift_m.or(targets.lifts_m[own[rank]]);
                } else {
                    let along_m = plan.from_m + plan.line.length_m() * rank as f64 / segments as f64;
                    own.push(targets.add_station(point.truncate(), lift_m, section.structure_at(along_m).structure));
                    if section.is_planned() {
                        targets.set_planned(own[rank], section, point.z);
                    }
                }
            }
            targets.stations.push(own);
        }
        targets
    }

    fn add_station(&mut self, place: DVec2, lift_m: Option<f64>, structure: RoadStructure) -> usize {
        self.places.push(place);
        self.lifts_m.push(lift_m);
        self.structures.push(structure);
        self.planned.push(None);
        self.places.len() - 1
    }

    fn set_planned(&mut self, station: usize, section: &RoadSection, z: f64) {
        let structure = std::mem::take(&mut self.structures[station]);
        self.planned[station] = Some(PlannedHeight { z, structure, is_pinned: section.road.has_pinned_heights() });
    }

    fn restore_pinned(&self, z: &mut [f64]) {
        z.iter_mut()
            .zip(&self.planned)
            .for_each(|(z, plan)| *z = plan.filter(|plan| plan.is_pinned).map_or(*z, |plan| plan.z));
    }

    fn grade_limits(&self, graph: &SectionGraph, layout: &JunctionLayout) -> GradeLimits {
        let mut limits = GradeLimits::new(self.places.len());
        for (plan, own) in layout.links.iter().zip(self.stations.iter()) {
            let step_m = plan.line.length_m() / (own.len() - 1) as f64;
            let steepest = max_grade(&graph.sections[plan.section]);
            for (rank, &[from, to]) in own.array_windows().enumerate() {
                let from_mouth_m = rank.min(own.len() - 2 - rank) as f64 * step_m;
                // The inner kerb of a bend climbs the same height in less distance, so a bend must be less steep.
                let [before, after] = [rank, rank + 1].map(|at| plan.line.direction_at(at as f64 * step_m));
                let inner_fraction =
                    1.0 - before.angle_to(after).abs() / step_m * graph.sections[plan.section].road.half_width_m();
                let steepest = steepest.min(MAX_INNER_KERB_GRADE * inner_fraction.max(0.15));
                limits.join(from, to, step_m, (MOUTH_GRADE + GRADE_GAIN_PER_M * from_mouth_m).min(steepest));
            }
        }
        limits
    }

    fn structure_spans(&self, layout: &JunctionLayout) -> Vec<StructureSpan<'_>> {
        let mut spans = Vec::new();
        for (plan, own) in layout.links.iter().zip(self.stations.iter()) {
            let mut start = 0;
            for alike in own.chunk_by(|&a, &b| self.structures[a] == self.structures[b]) {
                let stations = &own[start.max(1) - 1..own.len().min(start + alike.len() + 1)];
                let length_m = plan.line.length_m() * (stations.len() - 1) as f64 / (own.len() - 1) as f64;
                spans.push(StructureSpan { stations, structure: self.structures[alike[0]], length_m });
                start += alike.len();
            }
        }
        spans.retain(|span| span.structure != RoadStructure::Ground);
        spans
    }

    /// Finds the stations of an overpass. Returns `None` if the two roads meet there after all, within one junction.
    fn grade_separation(
        &self,
        graph: &SectionGraph,
        layout: &JunctionLayout,
        overpass: &Overpass,
    ) -> Option<GradeSeparation> {
        let either_side = |&(section, fraction): &(usize, f64)| match layout.placements[section] {
            SectionPlacement::Link(link) => {
                let (plan, own) = (&layout.links[link], &self.stations[link]);
                let fraction =
                    (fraction * graph.sections[section].line.length_m() - plan.from_m) / plan.line.length_m();
                let scaled = fraction.clamp(0.0, 1.0) * (own.len() - 1) as f64;
                Some([own[scaled as usize], own[scaled.ceil() as usize]])
            }
            SectionPlacement::Junction(cluster) => Some([cluster; 2]),
            SectionPlacement::Dropped => None,
        };
        let [upper, lower] = [&overpass.upper, &overpass.lower].map(|places| {
            let mut stations: Vec<usize> = places.iter().filter_map(either_side).flatten().collect();
            stations.sort_unstable();
            stations.dedup();
            stations
        });
        let any = |stations: &[usize], wanted: RoadStructure| stations.iter().any(|&at| self.structures[at] == wanted);
        let underpass = any(&lower, RoadStructure::Tunnel) && !any(&upper, RoadStructure::Bridge);
        let apart = !upper.is_empty() && !lower.is_empty() && upper.iter().all(|station| !lower.contains(station));
        apart.then_some(GradeSeparation { upper, lower, underpass, position: overpass.position })
    }
}

/// Solves every station's height: follows the land, smooths and limits the grades, and then separates the crossings.
pub(super) fn solve_heights(
    graph: &SectionGraph,
    layout: &JunctionLayout,
    overpasses: &[Overpass],
    ground: &LandHeight,
) -> RoadHeights {
    let targets = HeightTargets::new(graph, layout);
    let (limits, spans) = (targets.grade_limits(graph, layout), targets.structure_spans(layout));
    let target = |(&place, plan): (&DVec2, &Option<PlannedHeight>)| plan.map_or_else(|| ground(place), |plan| plan.z);
    let land: Vec<f64> = targets.places.par_iter().zip(&targets.planned).map(target).collect();
    let mut z: Vec<f64> = land.iter().zip(&targets.lifts_m).map(|(land, lift)| land + lift.unwrap_or(0.0)).collect();
    let pull_taut = |z: &mut [f64]| spans.iter().for_each(|span| span.pull_taut(z));

    structures::interpolate_spans(&mut z, &spans, &targets.structures);
    structures::sink_tunnels(&mut z, &land, &targets.structures, &limits);
    pull_taut(&mut z);
    if z.iter().any(|&height| height != z[0]) {
        let free: Vec<usize> =
            (0..z.len()).filter(|&at| !targets.planned[at].is_some_and(|plan| plan.is_pinned)).collect();
        for _ in 0..2 {
            limits.smooth(&mut z, &free, SMOOTHING_PASSES);
            limits.limit_grades(&mut z);
        }
    }

    let before_ramps = z.clone();
    let mut crossings: Vec<GradeSeparation> =
        overpasses.iter().filter_map(|over| targets.grade_separation(graph, layout, over)).collect();
    let mut ramps = headroom::separate_crossings(&mut z, &limits, &mut crossings);
    if !ramps.is_empty() {
        // Pulling the spans taut again stops a bridge from sagging between two crossings.
        pull_taut(&mut z);
        for _ in 0..2 {
            ramps.sort_unstable();
            ramps.dedup();
            ramps = ramps.iter().flat_map(|&at| limits.neighbours(at).map(|next| next.0).chain([at])).collect();
        }
        ramps.sort_unstable();
        ramps.dedup();
        limits.smooth(&mut z, &ramps, SMOOTHING_PASSES / 2);
        limits.limit_grades(&mut z);
        headroom::separate_crossings(&mut z, &limits, &mut crossings);
    }

    targets.restore_pinned(&mut z);

    let structure_at = |at: usize| targets.planned[at].map_or(targets.structures[at], |plan| plan.structure);
    let support_at = |at: usize| match (structure_at(at), targets.lifts_m[at]) {
        (RoadStructure::Bridge, _) => Support::Deck,
        (RoadStructure::Tunnel, _) if targets.planned[at].is_some() || land[at] - z[at] >= MIN_TUNNEL_DEPTH_M => {
            Support::Tunnel
        }
        (_, Some(lift_m)) if lift_m + z[at] - before_ramps[at] > DRAWN_DECK_ABOVE_M => Support::Deck,
        (_, None) if z[at] - land[at] > MAPPED_DECK_ABOVE_M => Support::Deck,
        _ => Support::Ground,
    };
    let mut support: Vec<Support> = (0..z.len()).map(support_at).collect();
    let (clear, blocked): (Vec<&GradeSeparation>, Vec<&GradeSeparation>) =
        crossings.iter().partition(|one| one.is_clear(&z));
    for crossing in clear {
        if crossing.underpass {
            crossing.lower.iter().for_each(|&station| support[station] = Support::Tunnel);
        } else if crossing.lower.iter().any(|&station| support[station] != Support::Tunnel) {
            crossing.upper.iter().for_each(|&station| support[station] = Support::Deck);
        }
    }
    let unresolved = blocked.iter().map(|crossing| crossing.position).collect();
    RoadHeights { z, support, stations: targets.stations, unresolved }
}
