//! Converts a map's turn restrictions into sequences of road sections that may not be driven one after another.

use rustc_hash::FxHashMap;

use super::section::SectionEnd;
use super::section_graph::SectionGraph;
use crate::roads::{Road, TurnRestriction};

/// Road sections in the order in which they are driven, each named by the end that it is driven toward.
pub(super) type SectionSequence = Vec<SectionEnd>;

/// All the sequences of sections that turn restrictions forbid.
pub(super) struct BannedSequences {
    pub sequences: Vec<SectionSequence>,
    by_last_section: FxHashMap<SectionEnd, Vec<usize>>,
}

impl BannedSequences {
    pub(super) fn new(graph: &SectionGraph, roads: &[Road]) -> Self {
        let mut all = Vec::new();
        let mut tips: FxHashMap<[i64; 2], SectionEnd> = FxHashMap::default();
        if roads.iter().any(|road| !road.restrictions.is_empty()) {
            let ends = graph.ends.iter().flatten();
            tips.extend(
                ends.filter_map(|&end| Some((graph.sections[end.section].map_ends[end.end].last_node_ids?, end))),
            );
        }
        for restriction in roads.iter().flat_map(|road| &road.restrictions) {
            let Some(sequence) = match_restriction(graph, &tips, restriction) else {
                log::debug!("no junction lies along the restriction {restriction:?}");
                continue;
            };
            if !restriction.only {
                all.push(sequence);
            } else if sequence.iter().all(|end| graph.sections[end.section].is_open_toward(end.end)) {
                for turn in 1..sequence.len() {
                    let exits = graph.ends[graph.node_at(sequence[turn - 1])].iter().map(|end| end.other());
                    all.extend(
                        exits.filter(|&exit| exit != sequence[turn]).map(|exit| [&sequence[..turn], &[exit]].concat()),
                    );
                }
            }
        }
        let mut by_last: FxHashMap<SectionEnd, Vec<usize>> = FxHashMap::default();
        for (index, ban) in all.iter().enumerate() {
            by_last.entry(ban[ban.len() - 1]).or_default().push(index);
        }
        Self { sequences: all, by_last_section: by_last }
    }

    /// Whether the last step of a sequence completes a banned sequence.
    pub(super) fn forbids(&self, sequence: &[SectionEnd]) -> bool {
        let candidates = sequence.last().and_then(|last| self.by_last_section.get(last));
        candidates.is_some_and(|bans| bans.iter().any(|&ban| sequence.ends_with(&self.sequences[ban])))
    }
}

/// Finds the sections that a restriction's nodes run along. `None` if they do not run from one section through
/// junctions to another.
fn match_restriction(
    graph: &SectionGraph,
    tips: &FxHashMap<[i64; 2], SectionEnd>,
    restriction: &TurnRestriction,
) -> Option<SectionSequence> {
    let mut sequence = SectionSequence::new();
    let mut has_left = false;
    for &[before, here, after] in restriction.nodes.array_windows() {
        if let Some(&arrival) = tips.get(&[before, here]) {
            match sequence.last() {
                None => sequence.push(arrival),
                Some(&last) if last == arrival => {}
                Some(_) => return None,
            }
            has_left = false;
        }
        if let Some(&departure) = tips.get(&[after, here]) {
            sequence.last().filter(|&&last| graph.node_at(last) == graph.node_at(departure))?;
            sequence.push(departure.other());
            has_left = true;
        }
    }
    has_left.then_some(sequence)
}
