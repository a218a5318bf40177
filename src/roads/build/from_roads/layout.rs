//! Decides which road sections become links and which are absorbed into junctions.

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::control::{self, ControlChoices};
use super::junctions::{self, NodeCluster};
use super::section::SectionEnd;
use super::section_graph::SectionGraph;
use super::{dead_ends, junction_extents};
use crate::geom::{Id, IdVec, Polyline};
use crate::roads::build::needed_room::NeededRoom;
use crate::roads::network::LinkId;

/// The part of a road section that is left between two junctions, and becomes a link.
pub(super) struct TrimmedSection {
    pub section: usize,
    /// The distance along the section at which the trimmed line starts.
    pub from_m: f64,
    pub line: Polyline,
    pub clusters: [usize; 2],
}

/// The part of the network that a road section ends up in.
#[derive(Clone, Copy)]
pub(super) enum SectionPlacement {
    Link(LinkId),
    /// The section lies within the junction of this cluster.
    Junction(usize),
    /// The section is left out, because it and everything that it joins are too short to drive on.
    Dropped,
}

/// The division of all road sections into links and junctions.
#[derive(Default)]
pub(super) struct JunctionLayout {
    pub links: IdVec<LinkId, TrimmedSection>,
    pub clusters: Vec<NodeCluster>,
    /// The placement of each section.
    pub placements: Vec<SectionPlacement>,
    /// For each node, the index of its cluster, or `None` if no link reaches the node.
    pub cluster_at: Vec<Option<usize>>,
}

impl JunctionLayout {
    pub(super) fn new(graph: &SectionGraph, controls: ControlChoices, room: &[NeededRoom]) -> Self {
        let chosen_at = controls.edits.control_lookup();
        let has_signals = |node: usize| {
            let facts = junctions::arm_attributes(graph, graph.ends[node].iter().copied());
            let place = graph.ends[node].first().map(|end| graph.sections[end.section].end_point(end.end).truncate());
            let control = place.and_then(&chosen_at).map_or(controls.default_control, |chosen| chosen.control);
            control::has_signals(&facts, graph.node_signs[node], control)
        };
        let signalled: Vec<bool> = (0..graph.ends.len()).map(has_signals).collect();
        let extents = junction_extents::find_extents(graph, &dead_ends::dead_end_trims(graph), &signalled, room);

        let mut layout = Self { placements: vec![SectionPlacement::Dropped; graph.sections.len()], ..Self::default() };
        let mut numbers: FxHashMap<usize, usize> = FxHashMap::default();
        for (index, section) in graph.sections.iter().enumerate() {
            let Some([from_m, end_m]) = extents.trims_m[index] else { continue };
            let link = LinkId::from_index(layout.links.len());
            let clusters = [0, 1].map(|end| {
                let number = *numbers.entry(extents.cluster[section.nodes[end]]).or_insert(layout.clusters.len());
                layout.clusters.resize_with(layout.clusters.len().max(number + 1), NodeCluster::default);
                let cluster = &mut layout.clusters[number];
                cluster.ends.push((link, SectionEnd { section: index, end }));
                cluster.centre += (section.end_point(end).truncate() - cluster.centre) / cluster.ends.len() as f64;
                number
            });
            let line = section.line.slice(from_m, section.line.length_m() - end_m);
            layout.placements[index] =
                SectionPlacement::Link(layout.links.push(TrimmedSection { section: index, from_m, line, clusters }));
        }
        layout.cluster_at = extents.cluster.iter().map(|node| numbers.get(node).copied()).collect();
        for (index, section) in graph.sections.iter().enumerate().filter(|&(index, _)| extents.trims_m[index].is_none())
        {
            if let Some(cluster) = layout.cluster_at[section.nodes[0]] {
                layout.placements[index] = SectionPlacement::Junction(cluster);
                layout.clusters[cluster].inner_sections.push(index);
            }
        }
        for (node, cluster) in layout.cluster_at.iter().enumerate() {
            if let Some(cluster) = cluster.map(|cluster| &mut layout.clusters[cluster]) {
                cluster.sign = cluster.sign.or(graph.node_signs[node]);
                cluster.signalled |= signalled[node];
            }
        }
        for cluster in &mut layout.clusters {
            let chosen = chosen_at(cluster.centre);
            cluster.control_override = chosen.map(|chosen| chosen.control);
            cluster.plan = chosen.and_then(|chosen| chosen.plan.clone()).map(Box::new);
        }
        layout
    }

    pub(super) fn too_complex_junctions(&self) -> Vec<DVec2> {
        self.clusters.iter().filter(|cluster| cluster.is_too_complex()).map(|cluster| cluster.centre).collect()
    }
}
