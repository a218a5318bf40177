//! Solves the roads' heights over the whole network.
//!
//! The land is only a target. What must hold: junctions are level and shared, no grade is too steep for its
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
use crate::roads::{RoadClass, Structure};

/// The height of the land at a place, before earthworks.
pub(crate) type LandHeight<'a> = dyn Fn(DVec2) -> f64 + Sync + 'a;

/// A link leaves its level junction at this grade, and may steepen by this much for each metre.
const MOUTH_GRADE: f64 = 0.03;
const GRADE_GAIN_PER_M: f64 = 0.012;
/// Heights are solved at stations about this far apart.
const STATION_SPACING_M: f64 = 6.0;
const SMOOTHING_PASSES: usize = 12;
/// A drawn road lifted this far off the land is a deck; lower, an embankment. A map says where its bridges are,
/// so its other roads are decks only where an embankment would be absurd.
const DRAWN_DECK_M: f64 = 2.5;
const MAPPED_DECK_M: f64 = 12.0;
/// A tunnel shallower than this is an open cutting.
const TUNNEL_DEPTH_M: f64 = 5.5;

/// A little under what is promised, since a lane is sampled between the stations.
const MAX_PLANNED_GRADE: f64 = 0.116;

/// Along the inner kerb of a bend.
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
    /// The junctions first, then the inner stations of each link.
    z: Vec<f64>,
    support: Vec<Support>,
    /// From end to end.
    stations: IdVec<LinkId, Vec<usize>>,
    /// Where there was no room to separate two roads.
    pub unresolved: Vec<DVec2>,
}

impl RoadHeights {
    pub(super) fn junction(&self, junction: usize) -> (f64, Support) {
        (self.z[junction], self.support[junction])
    }

    /// `share` runs from 0 to 1 along the link.
    pub(super) fn along(&self, link: LinkId, fraction: f64) -> (f64, Support) {
        let stations = &self.stations[link];
        let scaled = fraction * (stations.len() - 1) as f64;
        let rank = (scaled as usize).min(stations.len() - 2);
        let (from, to) = (self.z[stations[rank]], self.z[stations[rank + 1]]);
        (from + (to - from) * (scaled - rank as f64), self.support[stations[scaled.round() as usize]])
    }
}

/// What is asked of each station.
#[derive(Default)]
struct HeightTargets {
    places: Vec<DVec2>,
    /// The height above the land, where the road is drawn.
    lifts_m: Vec<Option<f64>>,
    /// Those of maps, which take their heights from their ends.
    structures: Vec<Structure>,
    planned: Vec<Option<PlannedHeight>>,
    stations: IdVec<LinkId, Vec<usize>>,
}

/// What a planned road has settled about a station, in place of the land.
#[derive(Clone, Copy)]
struct PlannedHeight {
    z: f64,
    structure: Structure,
    /// Whether the next region counts on exactly that height.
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
            let structure = if structures.all(|other| other == first) { first } else { Structure::Ground };
            let station = targets.add_station(cluster.centre, None, structure);
            let ends = || cluster.ends.iter().map(|&(_, end)| (&graph.sections[end.section], end.end));
            // The greatest road sets the height, and where there is one, the next region's.
            let greatest_road = ends()
                .filter(|(section, _)| section.is_planned())
                .max_by_key(|(section, _)| (section.road.stand_in, section.road.class));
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

    fn add_station(&mut self, place: DVec2, lift_m: Option<f64>, structure: Structure) -> usize {
        self.places.push(place);
        self.lifts_m.push(lift_m);
        self.structures.push(structure);
        self.planned.push(None);
        self.places.len() - 1
    }

    fn set_planned(&mut self, station: usize, section: &RoadSection, z: f64) {
        let structure = std::mem::take(&mut self.structures[station]);
        self.planned[station] = Some(PlannedHeight { z, structure, is_pinned: section.road.stand_in });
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
                // The inside of a bend climbs as much in less distance.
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
        spans.retain(|span| span.structure != Structure::Ground);
        spans
    }

    /// None if the two roads meet there after all, within one junction.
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
        let any = |stations: &[usize], wanted: Structure| stations.iter().any(|&at| self.structures[at] == wanted);
        let underpass = any(&lower, Structure::Tunnel) && !any(&upper, Structure::Bridge);
        let apart = !upper.is_empty() && !lower.is_empty() && upper.iter().all(|station| !lower.contains(station));
        apart.then_some(GradeSeparation { upper, lower, underpass, position: overpass.position })
    }
}

pub(super) fn solve(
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
    let mut ramps = headroom::separate(&mut z, &limits, &mut crossings);
    if !ramps.is_empty() {
        // A bridge should not sag between two crossings.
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
        headroom::separate(&mut z, &limits, &mut crossings);
    }

    targets.restore_pinned(&mut z);

    let structure_at = |at: usize| targets.planned[at].map_or(targets.structures[at], |plan| plan.structure);
    let support_at = |at: usize| match (structure_at(at), targets.lifts_m[at]) {
        (Structure::Bridge, _) => Support::Deck,
        (Structure::Tunnel, _) if targets.planned[at].is_some() || land[at] - z[at] >= TUNNEL_DEPTH_M => {
            Support::Tunnel
        }
        (_, Some(lift_m)) if lift_m + z[at] - before_ramps[at] > DRAWN_DECK_M => Support::Deck,
        (_, None) if z[at] - land[at] > MAPPED_DECK_M => Support::Deck,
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
