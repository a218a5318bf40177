//! Converts turn restrictions from relations between ways into paths of nodes on the roads.

use std::ops::Range;

use super::elements::{OsmRelation, RelationMember};
use super::roads::DrivableSection;
use super::tags::restriction::RestrictionRule;
use super::warnings::WarningCounts;
use crate::roads::{AccessMask, Road, TurnRestriction};

/// The most members that a restriction may have. Real restrictions have far fewer, and the limit bounds the search for
/// their order.
const MAX_MEMBERS: usize = 64;

/// Gives each road the restrictions that start on it. `roads[i]` must be the road that was built from `sections[i]`.
pub(super) fn attach_to_roads(
    relations: &[OsmRelation<RestrictionRule>],
    sections: &[DrivableSection],
    roads: &mut [Road],
    warnings: &mut WarningCounts,
) {
    let ways = SectionsByWay(sections);
    for &OsmRelation { id, meaning: RestrictionRule { only, classes }, ref members } in relations {
        if classes != AccessMask::ALL && members.iter().any(|member| matches!(member, RelationMember::ViaWay(_))) {
            let problem = "for some vehicles along a way, where all are treated as cars are";
            warnings.count("turn restriction", problem, || format!("relation {id}"));
        }
        let mut warn =
            || warnings.count("turn restriction", "whose ways do not join, ignored", || format!("relation {id}"));
        let ids = |pick: fn(&RelationMember) -> Option<i64>| members.iter().filter_map(pick).collect::<Vec<_>>();
        let from = ids(|member| if let RelationMember::From(id) = *member { Some(id) } else { None });
        let to = ids(|member| if let RelationMember::To(id) = *member { Some(id) } else { None });
        let via_ways = ids(|member| if let RelationMember::ViaWay(id) = *member { Some(id) } else { None });
        let via_nodes = ids(|member| if let RelationMember::ViaNode(id) = *member { Some(id) } else { None });
        if members.len() > MAX_MEMBERS {
            warn();
            continue;
        }
        // A restriction is irrelevant if one of its ways is not drivable or lies beyond the map.
        if via_ways.iter().any(|&way| ways.sections_of(way).is_empty()) {
            continue;
        }
        let pairs = from.iter().flat_map(|&from| to.iter().map(move |&to| [from, to]));
        for [from, to] in pairs.filter(|pair| pair.iter().all(|&way| !ways.sections_of(way).is_empty())) {
            let vias =
                if via_ways.is_empty() { ways.via_node(from, &via_nodes, to) } else { ways.via_way_chains(&via_ways) };
            match vias.iter().find_map(|via| ways.path(from, via, to)) {
                Some((section, nodes)) => roads[section].restrictions.push(TurnRestriction { nodes, only, classes }),
                // Mappers often ban a turn that a one-way street already forbids, which needs no warning.
                None if !only
                    && vias.iter().any(|via| ways.touches(from, via[0]) && ways.touches(to, via[via.len() - 1])) => {}
                None => warn(),
            }
        }
    }
}

/// The drivable sections, sorted by way id so that a way's sections can be looked up.
struct SectionsByWay<'a>(&'a [DrivableSection<'a>]);

impl SectionsByWay<'_> {
    /// The indices of the sections that a way was cut into.
    fn sections_of(&self, way: i64) -> Range<usize> {
        self.0.partition_point(|section| section.way_id < way)..self.0.partition_point(|section| section.way_id <= way)
    }

    fn nodes(&self, way: i64) -> impl Iterator<Item = i64> {
        self.0[self.sections_of(way)].iter().flat_map(|section| &section.span.nodes).map(|&(id, _)| id)
    }

    fn touches(&self, way: i64, node: i64) -> bool {
        self.nodes(way).any(|id| id == node)
    }

    /// The via node, as a list of one path of one node. If the relation names none, it is the only end of `from` that
    /// lies on `to`. The list is empty if the node is ambiguous.
    fn via_node(&self, from: i64, named: &[i64], to: i64) -> Vec<Vec<i64>> {
        let ends = [self.nodes(from).next(), self.nodes(from).last()].into_iter().flatten();
        let shared: Vec<i64> = ends.filter(|&end| self.touches(to, end)).collect();
        match (named, &shared[..]) {
            (&[node], _) | ([], &[node]) => vec![vec![node]],
            _ => Vec::new(),
        }
    }

    /// The path of nodes through the via ways joined end to end, once in each direction. The list is empty if the ways
    /// do not join.
    fn via_way_chains(&self, ways: &[i64]) -> Vec<Vec<i64>> {
        let mut pieces: Vec<Vec<i64>> = ways.iter().map(|&way| self.nodes(way).collect()).collect();
        let mut chain = pieces.remove(0);
        while !pieces.is_empty() {
            let continues =
                |chain: &[i64]| pieces.iter().position(|piece| [piece.first(), piece.last()].contains(&chain.last()));
            let Some(next) = continues(&chain).or_else(|| {
                chain.reverse();
                continues(&chain)
            }) else {
                return Vec::new();
            };
            let mut piece = pieces.remove(next);
            if piece.first() != chain.last() {
                piece.reverse();
            }
            chain.extend(&piece[1..]);
        }
        vec![chain.iter().rev().copied().collect(), chain]
    }

    /// The section on which a restricted turn starts, and the turn's nodes: the node before the via path, that path,
    /// and the node after it.
    fn path(&self, from: i64, via: &[i64], to: i64) -> Option<(usize, Vec<i64>)> {
        let (section, before) = self.adjacent_node(from, *via.first()?, true)?;
        let (_, after) = self.adjacent_node(to, *via.last()?, false)?;
        Some((section, [&[before], via, &[after]].concat()))
    }

    /// The section and the id of the way's node from which traffic reaches `node` if `arriving`, or to which it leaves
    /// `node` otherwise. Returns `None` unless there is exactly one such node.
    fn adjacent_node(&self, way: i64, node: i64, arriving: bool) -> Option<(usize, i64)> {
        let mut found = self.sections_of(way).flat_map(|section| {
            let two_way = self.0[section].drivable.road.lanes_backward > 0;
            self.0[section].span.nodes.array_windows().filter_map(move |&[(first, _), (second, _)]| {
                let (near, far) = if arriving { (second, first) } else { (first, second) };
                (near == node).then_some((section, far)).or((two_way && far == node).then_some((section, near)))
            })
        });
        found.next().filter(|_| found.next().is_none())
    }
}
