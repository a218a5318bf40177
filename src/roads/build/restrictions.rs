//! Turn restrictions, as sequences of edges that may not be driven one after another.

use rustc_hash::FxHashMap;

use super::edge::EdgeEnd;
use super::graph::Graph;
use super::layout::{Layout, Placement};
use crate::roads::network::{Network, WayId};
use crate::roads::{Restriction, Road};

/// Edges in the order driven, each by the end that it is driven toward.
pub(super) type Drive = Vec<EdgeEnd>;

pub(super) struct Bans {
    all: Vec<Drive>,
    by_last: FxHashMap<EdgeEnd, Vec<usize>>,
}

impl Bans {
    pub(super) fn new(graph: &Graph, roads: &[Road]) -> Self {
        let mut all = Vec::new();
        let mut tips: FxHashMap<[i64; 2], EdgeEnd> = FxHashMap::default();
        if roads.iter().any(|road| !road.restrictions.is_empty()) {
            let ends = graph.ends.iter().flatten();
            tips.extend(ends.filter_map(|&end| Some((graph.edges[end.edge].tips[end.end].nodes?, end))));
        }
        for restriction in roads.iter().flat_map(|road| &road.restrictions) {
            let Some(drive) = trace(graph, &tips, restriction) else {
                log::debug!("no junction lies along the restriction {restriction:?}");
                continue;
            };
            if !restriction.only {
                all.push(drive);
            } else if drive.iter().all(|end| graph.edges[end.edge].is_open_toward(end.end)) {
                for turn in 1..drive.len() {
                    let exits = graph.ends[graph.node_at(drive[turn - 1])].iter().map(|end| end.other());
                    all.extend(
                        exits.filter(|&exit| exit != drive[turn]).map(|exit| [&drive[..turn], &[exit]].concat()),
                    );
                }
            }
        }
        let mut by_last: FxHashMap<EdgeEnd, Vec<usize>> = FxHashMap::default();
        for (index, ban) in all.iter().enumerate() {
            by_last.entry(ban[ban.len() - 1]).or_default().push(index);
        }
        Self { all, by_last }
    }

    /// Whether the last step of a drive completes a ban.
    pub(super) fn forbid(&self, drive: &[EdgeEnd]) -> bool {
        let candidates = drive.last().and_then(|last| self.by_last.get(last));
        candidates.is_some_and(|bans| bans.iter().any(|&ban| drive.ends_with(&self.all[ban])))
    }

    /// The bans that span a whole link or more, which no one junction can enforce, as sequences of ways.
    pub(super) fn across_links(&self, graph: &Graph, layout: &Layout, network: &Network) -> Vec<Vec<WayId>> {
        let way = |end: &EdgeEnd| match layout.placements[end.edge] {
            Placement::Link(link) if end.end == 1 => Some(network.links[link].forward),
            Placement::Link(link) => network.links[link].backward,
            _ => None,
        };
        let drives_at = |node: usize| {
            let cluster = layout.cluster_at[node].map(|cluster| &layout.clusters[cluster]);
            let arriving = cluster.into_iter().flat_map(|cluster| cluster.ends.iter().map(move |end| (cluster, end.1)));
            arriving.flat_map(|(cluster, from)| cluster.drives(graph, self, from)).collect::<Vec<_>>()
        };
        let mut sequences = Vec::new();
        for ban in &self.all {
            let mut spanned = (1..ban.len() - 1).filter(|&at| way(&ban[at]).is_some());
            let Some(first) = spanned.next() else { continue };
            let last = spanned.next_back().unwrap_or(first);
            let (heads, tails) = (drives_at(graph.node_at(ban[first].other())), drives_at(graph.node_at(ban[last])));
            for head in heads.iter().filter(|head| head.ends_with(&ban[..=first])) {
                for tail in tails.iter().filter(|tail| tail.starts_with(&ban[last..])) {
                    let drive = head[..1].iter().chain(&ban[first..=last]).chain(tail.last());
                    sequences.push(drive.filter_map(way).collect());
                }
            }
        }
        sequences
    }
}

/// None if the nodes do not run from one edge through junctions to another.
fn trace(graph: &Graph, tips: &FxHashMap<[i64; 2], EdgeEnd>, restriction: &Restriction) -> Option<Drive> {
    let mut drive = Drive::new();
    let mut has_left = false;
    for &[before, here, after] in restriction.nodes.array_windows() {
        if let Some(&arrival) = tips.get(&[before, here]) {
            match drive.last() {
                None => drive.push(arrival),
                Some(&last) if last == arrival => {}
                Some(_) => return None,
            }
            has_left = false;
        }
        if let Some(&departure) = tips.get(&[after, here]) {
            drive.last().filter(|&&last| graph.node_at(last) == graph.node_at(departure))?;
            drive.push(departure.other());
            has_left = true;
        }
    }
    has_left.then_some(drive)
}
