//! The first stage of building a network: from roads of any source to a [`LaneGraph`].
//!
//! [`lay_out`] lists the steps in order, and docs/roads.md explains them.

mod arcs;
mod banned_routes;
mod bend_easing;
mod bend_radii;
mod centre_lines;
mod chains;
mod close_approaches;
mod connections;
mod control;
mod dead_ends;
mod given_connections;
mod given_paths;
mod heights;
mod islands;
mod junction_extents;
mod junctions;
mod kerbsides;
mod lane_assignment;
mod lane_widths;
mod layout;
mod links;
mod mid_block_crossings;
mod restrictions;
mod rounding;
mod section;
mod section_graph;
mod single_track;
mod spacing;
mod tight_rings;

use glam::DVec2;
use rayon::prelude::*;

use self::bend_radii::{open_bends, reopen_bends};
use self::close_approaches::{Overpass, ProbePoints};
pub(super) use self::control::ControlChoices;
pub(crate) use self::heights::LandHeight;
use self::heights::RoadHeights;
use self::layout::{JunctionLayout, SectionPlacement, TrimmedSection};
use self::links::Carriageway;
use self::restrictions::BannedSequences;
use self::section_graph::SectionGraph;
use super::detection_grid::DetectionGrid;
use super::junction_detection::{self, Centreline, RoadSamples};
use super::limits::NetworkError;
use super::needed_room::NeededRoom;
use super::survey::StreetSurvey;
use super::warnings::warning_at;
use crate::geom::{Id, Polyline};
use crate::roads::edits::CLOSURE_MATCH_RADIUS_M;
use crate::roads::given::GivenNetwork;
use crate::roads::lane_graph::{JunctionSpec, LaneGraph};
use crate::roads::network::{JunctionId, LinkId, LinkIndex, RoadTotals};
use crate::roads::{JunctionControl, Road, RoadClass, RoadShape, Side};

/// A lane graph, with the by-products of laying it out.
pub(super) struct RoadLayout {
    pub lane_graph: LaneGraph,
    pub warnings: Vec<String>,
    pub detection: DetectionGrid,
    pub needed_room: Vec<NeededRoom>,
}

/// Finds the junctions of the roads, gives them heights, and lays their lanes and connections. `room` is
/// what earlier layouts of the same roads have lacked.
pub(super) fn lay_out(
    (roads, given, survey): (&[Road], Option<&GivenNetwork>, StreetSurvey),
    drive_on: Side,
    (controls, room): (ControlChoices, &[NeededRoom]),
    land_height: &LandHeight,
) -> Result<RoadLayout, NetworkError> {
    let mut warnings = Vec::new();
    let roads = &*tight_rings::narrow_tight_rings(roads, &mut warnings);
    let lines = centre_lines::sample_centre_lines(roads, &mut warnings)?;
    let crossings: Vec<DVec2> = survey.crossings.iter().map(|&(place, _)| place).collect();
    let (mut graph, detection) = split_at_junctions(roads, &lines, &crossings);
    let overpasses = make_drivable(&mut graph);
    let mut layout = JunctionLayout::new(&graph, controls, room);
    let heights = heights::solve_heights(&graph, &layout, &overpasses, land_height);
    warnings.extend(warning_at("roads cross with no room for a bridge", &heights.unresolved));

    let mut lane_graph = LaneGraph { drive_on, road_totals: road_totals(roads, &lines), ..LaneGraph::default() };
    let too_tight = add_links(&mut lane_graph, &graph, &layout, &heights);
    kerbsides::furnish(&mut lane_graph, &layout.links.map(|link| graph.sections[link.section].road), survey);
    warnings.extend(warning_at("a road bends too tightly to be driven", &too_tight));
    warnings.extend(warning_at(
        "a road is swallowed by a junction, and is not built",
        &swallowed_roads(&lines, &graph, &layout),
    ));
    let [absorbed, dropped] = mapped_roads_without_a_link(&graph, &layout);
    warnings.extend(warning_at("a short road lies within a junction, and has no lanes of its own,", &absorbed));
    warnings.extend(warning_at("a road that joins no other is too short to drive on, and is left out", &dropped));
    for (index, cluster) in layout.clusters.iter_mut().enumerate() {
        lane_graph.junctions.push(cluster.junction(&lane_graph.links, &graph, heights.junction(index), controls));
    }
    warnings
        .extend(warning_at("too many roads meet for one junction, so they all end", &layout.too_complex_junctions()));

    let is_mistimed = |junction: &&JunctionSpec| {
        let stages = junction.phases.iter().filter(|phase| !phase.is_protected_turn).count();
        junction.plan.as_ref().is_some_and(|plan| ![0, stages].contains(&plan.splits_s.len()))
    };
    let mistimed: Vec<DVec2> = lane_graph.junctions.iter().filter(is_mistimed).map(|it| it.centre.truncate()).collect();
    warnings.extend(warning_at("a junction's `splits` do not match its number of stages", &mistimed));

    let bans = BannedSequences::new(&graph, roads);
    lane_graph.banned_routes = banned_routes::find_banned_routes(&bans, &graph, &layout, &lane_graph.links);
    let mut needed_room = Vec::new();
    if let Some(given) = given {
        let is_as_given = |junction: JunctionId| {
            let cluster = &layout.clusters[junction.index()];
            let is_given_end =
                |&(_, end): &(LinkId, section::SectionEnd)| graph.sections[end.section].is_given_end(end.end);
            controls.default_control == JunctionControl::Auto
                && cluster.control_override.is_none()
                && cluster.ends.iter().all(is_given_end)
        };
        needed_room = given_connections::add_given_connections(&mut lane_graph, given, is_as_given);
    }
    add_connections(&mut lane_graph, &graph, &layout, &bans);
    Ok(RoadLayout { lane_graph, warnings, detection, needed_room })
}

/// Marks the link nearest to each place as closed. Returns the places that have no link near them.
pub(super) fn close_links(lane_graph: &mut LaneGraph, places: &[DVec2]) -> Vec<DVec2> {
    let (mut index, mut strays) = (None, Vec::new());
    for &place in places {
        let index = index.get_or_insert_with(|| LinkIndex::new(&lane_graph.links));
        match index.nearest(&lane_graph.links, place, CLOSURE_MATCH_RADIUS_M, |_| true) {
            Some(position) => lane_graph.links[position.link].closed = true,
            None => strays.push(place),
        }
    }
    strays
}

/// The middle of each road, other than a map's, of which no part is left between junctions. A map has many such roads
/// by design, as between the two halves of a dual carriageway.
fn swallowed_roads(lines: &[(&Road, Polyline)], graph: &SectionGraph, layout: &JunctionLayout) -> Vec<DVec2> {
    /// A road's sections are a little shorter than the road once its bends are rounded.
    const WHOLE_SHARE: f64 = 0.9;
    let mut is_link = vec![false; graph.sections.len()];
    layout.links.iter().for_each(|link| is_link[link.section] = true);
    let mut swallowed_m = rustc_hash::FxHashMap::<*const Road, f64>::default();
    for (section, _) in graph.sections.iter().zip(is_link).filter(|(section, is_link)| !is_link && !section.is_mapped())
    {
        *swallowed_m.entry(section.road).or_default() += section.line.length_m();
    }
    let is_swallowed = |(road, line): &&(&Road, Polyline)| {
        swallowed_m.get(&std::ptr::from_ref(*road)).is_some_and(|&length_m| length_m > WHOLE_SHARE * line.length_m())
    };
    lines.iter().filter(is_swallowed).map(|(_, line)| line.point_at(line.length_m() / 2.0).truncate()).collect()
}

/// The middle of each of a map's sections that lies wholly within a junction, and of each that is left out.
fn mapped_roads_without_a_link(graph: &SectionGraph, layout: &JunctionLayout) -> [Vec<DVec2>; 2] {
    let (mut absorbed, mut dropped) = (Vec::new(), Vec::new());
    for (section, placement) in graph.sections.iter().zip(&layout.placements) {
        let places = match placement {
            _ if !section.is_mapped() || section.road.given.is_some() => continue,
            SectionPlacement::Link(_) => continue,
            SectionPlacement::Junction(_) => &mut absorbed,
            SectionPlacement::Dropped => &mut dropped,
        };
        places.push(section.line.point_at(section.line.length_m() / 2.0).truncate());
    }
    [absorbed, dropped]
}

fn road_totals(roads: &[Road], lines: &[(&Road, Polyline)]) -> RoadTotals {
    let counted = lines.iter().filter(|(road, _)| road.is_real());
    RoadTotals {
        count: roads.iter().filter(|road| road.is_real()).count(),
        length_m: counted.fold(0.0, |sum_m, (_, line)| sum_m + line.length_m()),
    }
}

/// Runs junction detection, and cuts the roads into sections at the junctions.
fn split_at_junctions<'a>(
    roads: &[Road],
    lines: &[(&'a Road, Polyline)],
    crossings: &[DVec2],
) -> (SectionGraph<'a>, DetectionGrid) {
    // Two mapped roads meet only where they share a node, so detection matters only where some road is not mapped.
    let is_unmapped = |line: usize| !matches!(lines[line].0.shape, RoadShape::Mapped { .. });
    let needs_detection = (0..lines.len()).any(is_unmapped);
    let centrelines: Vec<Centreline> = lines
        .iter()
        .map(|(road, line)| {
            let open_ends = match road.shape {
                RoadShape::Drawn { closed, .. } | RoadShape::Planned { closed, .. } => !closed,
                RoadShape::Mapped { .. } => needs_detection,
            };
            Centreline { line, half_width_m: road.half_width_m(), open_ends }
        })
        .collect();
    let samples = RoadSamples::new(&centrelines);
    let mut intersections =
        if needs_detection { junction_detection::detect(&samples).intersections } else { Vec::new() };
    intersections.retain(|intersection| intersection.lines.into_iter().any(is_unmapped));
    let graph = SectionGraph::new(lines, &intersections, crossings);

    let junctions = graph.ends.iter().filter(|ends| ends.len() >= 3);
    let junctions = junctions.map(|ends| graph.sections[ends[0].section].end_point(ends[0].end)).collect();
    let heights_are_absolute = roads.iter().any(|road| matches!(road.shape, RoadShape::Planned { .. }));
    let (cell_m, radius_m) = (samples.cell_m(), samples.radius_m);
    (graph, DetectionGrid { junctions, heights_are_absolute, samples: samples.midpoints.into(), cell_m, radius_m })
}

/// Rounds the sections' bends and moves overlapping sections apart. Returns where they must part in height instead.
fn make_drivable(graph: &mut SectionGraph) -> Vec<Overpass> {
    open_bends(graph);
    let probes = ProbePoints::along(&graph.sections);
    let approaches = close_approaches::find_close_approaches(graph, &probes);
    let moved = spacing::push_roads_apart(graph, &probes, &approaches.alongside);
    graph.sections.par_iter_mut().zip(moved).for_each(|(section, line)| {
        if let Some(line) = line {
            section.reshape(reopen_bends(line, section));
        }
    });
    approaches.overpasses
}

/// Adds every link with its edges and lanes. Returns the places where a link bends too tightly for any vehicle.
fn add_links(
    lane_graph: &mut LaneGraph,
    graph: &SectionGraph,
    layout: &JunctionLayout,
    heights: &RoadHeights,
) -> Vec<DVec2> {
    let shape = |(index, plan): (usize, &TrimmedSection)| {
        let height = |fraction| heights.along(LinkId::from_index(index), fraction);
        let is_at_junction = plan.clusters.map(|cluster| layout.clusters[cluster].ends.len() != 2);
        Carriageway::new(graph.sections[plan.section].road, (&plan.line, is_at_junction), lane_graph.drive_on, height)
    };
    let carriageways: Vec<Carriageway> = layout.links.par_iter().enumerate().map(shape).collect();
    let mut too_tight = Vec::new();
    for (plan, carriageway) in layout.links.iter().zip(carriageways) {
        too_tight.extend(carriageway.too_tight_at());
        let span_m = graph.sections[plan.section].line.length_m();
        // A main road does not really stop at a dead end, so that is where its map was cut off.
        let section = &graph.sections[plan.section];
        let is_main = section.is_mapped() && section.road.class >= RoadClass::Secondary && !section.road.slip;
        let at_map_edge = plan
            .clusters
            .map(|cluster| &layout.clusters[cluster])
            .map(|cluster| cluster.is_map_edge() || is_main && cluster.ends.len() == 1);
        carriageway.add_to(lane_graph, span_m, plan.clusters.map(JunctionId::from_index), at_map_edge);
    }
    too_tight
}

fn add_connections(lane_graph: &mut LaneGraph, graph: &SectionGraph, layout: &JunctionLayout, bans: &BannedSequences) {
    let last_turns = lane_graph.banned_routes.iter().filter_map(|route| route.last_chunk().copied()).collect();
    let plan = |(index, cluster): (usize, &junctions::NodeCluster)| {
        connections::plan_connections(
            lane_graph,
            JunctionId::from_index(index),
            &cluster.permitted_turns(graph, bans),
            &last_turns,
        )
    };
    let is_unjoined =
        |(index, _): &(usize, _)| lane_graph.junctions[JunctionId::from_index(*index)].priorities.is_none();
    let plans: Vec<connections::JunctionCurves> =
        layout.clusters.par_iter().enumerate().filter(is_unjoined).map(plan).collect();
    plans.into_iter().for_each(|plan| plan.add_to(lane_graph));
}
