//! Solves the roads' heights over the whole network.
//!
//! The land is only a target. What must hold: junctions are level and shared, no grade is too steep for its
//! road, and roads that cross without meeting have headroom.

mod headroom;
mod stations;
mod structures;

use glam::DVec2;
use rayon::prelude::*;

use self::headroom::Crossing;
use self::stations::{STEEPEST_GRADE, Slopes};
use self::structures::Run;
use super::contacts::Overpass;
use super::layout::{Layout, Placement};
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
const STEEPEST_PLANNED_GRADE: f64 = 0.116;

/// Along the inner kerb of a bend.
const STEEPEST_LANE_GRADE: f64 = 0.25;

fn steepest_grade(section: &RoadSection) -> f64 {
    match section.road.class {
        RoadClass::Motorway => 0.08,
        _ if section.is_planned() => STEEPEST_PLANNED_GRADE,
        RoadClass::Trunk => 0.12,
        _ => STEEPEST_GRADE,
    }
}

pub(super) struct Heights {
    /// The junctions first, then the inner stations of each link.
    z: Vec<f64>,
    support: Vec<Support>,
    /// From end to end.
    stations: IdVec<LinkId, Vec<usize>>,
    /// Where there was no room to separate two roads.
    pub unresolved: Vec<DVec2>,
}

impl Heights {
    pub(super) fn junction(&self, junction: usize) -> (f64, Support) {
        (self.z[junction], self.support[junction])
    }

    /// `share` runs from 0 to 1 along the link.
    pub(super) fn along(&self, link: LinkId, share: f64) -> (f64, Support) {
        let stations = &self.stations[link];
        let scaled = share * (stations.len() - 1) as f64;
        let rank = (scaled as usize).min(stations.len() - 2);
        let (from, to) = (self.z[stations[rank]], self.z[stations[rank + 1]]);
        (from + (to - from) * (scaled - rank as f64), self.support[stations[scaled.round() as usize]])
    }
}

/// What is asked of each station.
#[derive(Default)]
struct Brief {
    places: Vec<DVec2>,
    /// The height above the land, where the road is drawn.
    lifts_m: Vec<Option<f64>>,
    /// Those of maps, which take their heights from their ends.
    structures: Vec<Structure>,
    plans: Vec<Option<Plan>>,
    stations: IdVec<LinkId, Vec<usize>>,
}

/// What a planned road has settled about a station, in place of the land.
#[derive(Clone, Copy)]
struct Plan {
    z: f64,
    structure: Structure,
    /// Whether the next region counts on exactly that height.
    is_pinned: bool,
}

impl Brief {
    fn new(graph: &SectionGraph, layout: &Layout) -> Self {
        let mut brief = Self::default();
        for cluster in &layout.clusters {
            let mut structures = cluster.ends.iter().map(|&(_, end)| {
                let section = &graph.sections[end.section];
                section.carriage_at(section.line.length_m() * end.end as f64).structure
            });
            let first = structures.next().unwrap_or_default();
            let structure = if structures.all(|other| other == first) { first } else { Structure::Ground };
            let station = brief.add(cluster.centre, None, structure);
            let ends = || cluster.ends.iter().map(|&(_, end)| (&graph.sections[end.section], end.end));
            // The greatest road sets the height, and where there is one, the next region's.
            let leader = ends()
                .filter(|(section, _)| section.is_planned())
                .max_by_key(|(section, _)| (section.road.stand_in, section.road.class));
            if let Some((section, end)) = leader {
                brief.plan(station, section, section.end_point(end).z);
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
                    brief.lifts_m[own[rank]] = lift_m.or(brief.lifts_m[own[rank]]);
                } else {
                    let along_m = plan.from_m + plan.line.length_m() * rank as f64 / segments as f64;
                    own.push(brief.add(point.truncate(), lift_m, section.carriage_at(along_m).structure));
                    if section.is_planned() {
                        brief.plan(own[rank], section, point.z);
                    }
                }
            }
            brief.stations.push(own);
        }
        brief
    }

    fn add(&mut self, place: DVec2, lift_m: Option<f64>, structure: Structure) -> usize {
        self.places.push(place);
        self.lifts_m.push(lift_m);
        self.structures.push(structure);
        self.plans.push(None);
        self.places.len() - 1
    }

    fn plan(&mut self, station: usize, section: &RoadSection, z: f64) {
        let structure = std::mem::take(&mut self.structures[station]);
        self.plans[station] = Some(Plan { z, structure, is_pinned: section.road.stand_in });
    }

    fn pin(&self, z: &mut [f64]) {
        z.iter_mut()
            .zip(&self.plans)
            .for_each(|(z, plan)| *z = plan.filter(|plan| plan.is_pinned).map_or(*z, |plan| plan.z));
    }

    fn slopes(&self, graph: &SectionGraph, layout: &Layout) -> Slopes {
        let mut slopes = Slopes::new(self.places.len());
        for (plan, own) in layout.links.iter().zip(self.stations.iter()) {
            let step_m = plan.line.length_m() / (own.len() - 1) as f64;
            let steepest = steepest_grade(&graph.sections[plan.section]);
            for (rank, &[from, to]) in own.array_windows().enumerate() {
                let from_mouth_m = rank.min(own.len() - 2 - rank) as f64 * step_m;
                // The inside of a bend climbs as much in less distance.
                let [before, after] = [rank, rank + 1].map(|at| plan.line.direction_at(at as f64 * step_m));
                let inner_share =
                    1.0 - before.angle_to(after).abs() / step_m * graph.sections[plan.section].road.half_width_m();
                let steepest = steepest.min(STEEPEST_LANE_GRADE * inner_share.max(0.15));
                slopes.join(from, to, step_m, (MOUTH_GRADE + GRADE_GAIN_PER_M * from_mouth_m).min(steepest));
            }
        }
        slopes
    }

    fn runs(&self, layout: &Layout) -> Vec<Run<'_>> {
        let mut runs = Vec::new();
        for (plan, own) in layout.links.iter().zip(self.stations.iter()) {
            let mut start = 0;
            for alike in own.chunk_by(|&a, &b| self.structures[a] == self.structures[b]) {
                let stations = &own[start.max(1) - 1..own.len().min(start + alike.len() + 1)];
                let length_m = plan.line.length_m() * (stations.len() - 1) as f64 / (own.len() - 1) as f64;
                runs.push(Run { stations, structure: self.structures[alike[0]], length_m });
                start += alike.len();
            }
        }
        runs.retain(|run| run.structure != Structure::Ground);
        runs
    }

    /// None if the two roads meet there after all, within one junction.
    fn crossing(&self, graph: &SectionGraph, layout: &Layout, overpass: &Overpass) -> Option<Crossing> {
        let either_side = |&(section, share): &(usize, f64)| match layout.placements[section] {
            Placement::Link(link) => {
                let (plan, own) = (&layout.links[link], &self.stations[link]);
                let share = (share * graph.sections[section].line.length_m() - plan.from_m) / plan.line.length_m();
                let scaled = share.clamp(0.0, 1.0) * (own.len() - 1) as f64;
                Some([own[scaled as usize], own[scaled.ceil() as usize]])
            }
            Placement::Junction(cluster) => Some([cluster; 2]),
            Placement::Nowhere => None,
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
        apart.then_some(Crossing { upper, lower, underpass, position: overpass.position })
    }
}

pub(super) fn solve(graph: &SectionGraph, layout: &Layout, overpasses: &[Overpass], ground: &LandHeight) -> Heights {
    let brief = Brief::new(graph, layout);
    let (slopes, runs) = (brief.slopes(graph, layout), brief.runs(layout));
    let target = |(&place, plan): (&DVec2, &Option<Plan>)| plan.map_or_else(|| ground(place), |plan| plan.z);
    let land: Vec<f64> = brief.places.par_iter().zip(&brief.plans).map(target).collect();
    let mut z: Vec<f64> = land.iter().zip(&brief.lifts_m).map(|(land, lift)| land + lift.unwrap_or(0.0)).collect();
    let tauten = |z: &mut [f64]| runs.iter().for_each(|run| run.tauten(z));

    structures::span(&mut z, &runs, &brief.structures);
    structures::bury(&mut z, &land, &brief.structures, &slopes);
    tauten(&mut z);
    if z.iter().any(|&height| height != z[0]) {
        let free: Vec<usize> = (0..z.len()).filter(|&at| !brief.plans[at].is_some_and(|plan| plan.is_pinned)).collect();
        for _ in 0..2 {
            slopes.smooth(&mut z, &free, SMOOTHING_PASSES);
            slopes.limit_grades(&mut z);
        }
    }

    let before_ramps = z.clone();
    let mut crossings: Vec<Crossing> =
        overpasses.iter().filter_map(|over| brief.crossing(graph, layout, over)).collect();
    let mut ramps = headroom::make(&mut z, &slopes, &mut crossings);
    if !ramps.is_empty() {
        // A bridge should not sag between two crossings.
        tauten(&mut z);
        for _ in 0..2 {
            ramps.sort_unstable();
            ramps.dedup();
            ramps = ramps.iter().flat_map(|&at| slopes.from(at).map(|next| next.0).chain([at])).collect();
        }
        ramps.sort_unstable();
        ramps.dedup();
        slopes.smooth(&mut z, &ramps, SMOOTHING_PASSES / 2);
        slopes.limit_grades(&mut z);
        headroom::make(&mut z, &slopes, &mut crossings);
    }

    brief.pin(&mut z);

    let structure_at = |at: usize| brief.plans[at].map_or(brief.structures[at], |plan| plan.structure);
    let support_at = |at: usize| match (structure_at(at), brief.lifts_m[at]) {
        (Structure::Bridge, _) => Support::Deck,
        (Structure::Tunnel, _) if brief.plans[at].is_some() || land[at] - z[at] >= TUNNEL_DEPTH_M => Support::Tunnel,
        (_, Some(lift_m)) if lift_m + z[at] - before_ramps[at] > DRAWN_DECK_M => Support::Deck,
        (_, None) if z[at] - land[at] > MAPPED_DECK_M => Support::Deck,
        _ => Support::Ground,
    };
    let mut support: Vec<Support> = (0..z.len()).map(support_at).collect();
    let (clear, blocked): (Vec<&Crossing>, Vec<&Crossing>) = crossings.iter().partition(|one| one.is_clear(&z));
    for crossing in clear {
        if crossing.underpass {
            crossing.lower.iter().for_each(|&station| support[station] = Support::Tunnel);
        } else if crossing.lower.iter().any(|&station| support[station] != Support::Tunnel) {
            crossing.upper.iter().for_each(|&station| support[station] = Support::Deck);
        }
    }
    let unresolved = blocked.iter().map(|crossing| crossing.position).collect();
    Heights { z, support, stations: brief.stations, unresolved }
}
