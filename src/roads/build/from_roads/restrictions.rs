//! Converts a map's turn restrictions into sequences of road sections that may not be driven one after another.

use rustc_hash::FxHashMap;

use super::section::SectionEnd;
use super::section_graph::SectionGraph;
use crate::roads::{AccessMask, Road, TurnRestriction, VehicleClass};

/// Road sections in the order in which they are driven, each named by the end that it is driven toward.
pub(super) type SectionSequence = Vec<SectionEnd>;

/// All the sequences of sections that turn restrictions forbid.
pub(super) struct BannedSequences {
    /// Each sequence, with the classes that it is forbidden to.
    pub sequences: Vec<(SectionSequence, AccessMask)>,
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
                all.push((sequence, restriction.classes));
                continue;
            }
            // A class that may not take the one permitted turn would have no way on, so it keeps the others.
            let open_to = sequence.iter().map(|end| graph.sections[end.section].access_toward(end.end));
            let classes = open_to.fold(restriction.classes, |classes, open| classes & open);
            for turn in (1..sequence.len()).filter(|_| classes.is_open()) {
                let exits = graph.ends[graph.node_at(sequence[turn - 1])].iter().map(|end| end.other());
                let others = exits.filter(|&exit| exit != sequence[turn]);
                all.extend(others.map(|exit| ([&sequence[..turn], &[exit]].concat(), classes)));
            }
        }
        let mut by_last: FxHashMap<SectionEnd, Vec<usize>> = FxHashMap::default();
        for (index, (ban, _)) in all.iter().enumerate() {
            by_last.entry(ban[ban.len() - 1]).or_default().push(index);
        }
        Self { sequences: all, by_last_section: by_last }
    }

    /// Whether the last step of a sequence completes a sequence that is banned for a class.
    pub(super) fn forbids(&self, sequence: &[SectionEnd], class: VehicleClass) -> bool {
        let candidates = sequence.last().and_then(|last| self.by_last_section.get(last)).into_iter().flatten();
        candidates
            .map(|&ban| &self.sequences[ban])
            .any(|(ban, classes)| classes.allows(class) && sequence.ends_with(ban))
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
