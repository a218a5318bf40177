//! Finds the turn restrictions that span a whole link or more, which no single junction can enforce.

use super::layout::{JunctionLayout, SectionPlacement};
use super::restrictions::BannedSequences;
use super::section::SectionEnd;
use super::section_graph::SectionGraph;
use crate::geom::IdVec;
use crate::roads::VehicleClass;
use crate::roads::network::{EdgeId, Link, LinkId};

/// Returns each restriction that spans a link as the sequence of edges that may not be driven. Such a ban holds
/// for every class if it holds for cars.
pub(super) fn find_banned_routes(
    bans: &BannedSequences,
    graph: &SectionGraph,
    layout: &JunctionLayout,
    links: &IdVec<LinkId, Link>,
) -> Vec<Vec<EdgeId>> {
    let edge = |end: &SectionEnd| match layout.placements[end.section] {
        SectionPlacement::Link(link) if end.end == 1 => Some(links[link].forward),
        SectionPlacement::Link(link) => links[link].backward,
        _ => None,
    };
    let sequences_at = |node: usize| {
        let cluster = layout.cluster_at[node].map(|cluster| &layout.clusters[cluster]);
        let arriving = cluster.into_iter().flat_map(|cluster| cluster.ends.iter().map(move |end| (cluster, end.1)));
        arriving
            .flat_map(|(cluster, from)| cluster.permitted_sequences(graph, bans, from, VehicleClass::Car))
            .collect::<Vec<_>>()
    };
    let mut sequences = Vec::new();
    for (ban, _) in bans.sequences.iter().filter(|(_, classes)| classes.allows(VehicleClass::Car)) {
        let mut spanned = (1..ban.len() - 1).filter(|&at| edge(&ban[at]).is_some());
        let Some(first) = spanned.next() else { continue };
        let last = spanned.next_back().unwrap_or(first);
        let (heads, tails) = (sequences_at(graph.node_at(ban[first].other())), sequences_at(graph.node_at(ban[last])));
        for head in heads.iter().filter(|head| head.ends_with(&ban[..=first])) {
            for tail in tails.iter().filter(|tail| tail.starts_with(&ban[last..])) {
                let sequence = head[..1].iter().chain(&ban[first..=last]).chain(tail.last());
                sequences.push(sequence.filter_map(edge).collect());
            }
        }
    }
    sequences
}
