//! Turn restrictions, from relations of ways to the paths of nodes that they are about.

use std::ops::Range;

use super::extract::{Member, Relation};
use super::streets::Street;
use super::warnings::Warnings;
use crate::roads::{Restriction, Road};

/// Far more than any real restriction has; it bounds the search for their order.
const MAX_MEMBERS: usize = 64;

/// Gives each road the restrictions that start on it. `roads` are those of `streets`, one for one.
pub(super) fn attach(relations: &[Relation<bool>], streets: &[Street], roads: &mut [Road], warnings: &mut Warnings) {
    let ways = Ways(streets);
    for Relation { id, meaning: only, members } in relations {
        let mut warn =
            || warnings.count("turn restriction", "whose ways do not join, ignored", || format!("relation {id}"));
        let ids = |pick: fn(&Member) -> Option<i64>| members.iter().filter_map(pick).collect::<Vec<_>>();
        let from = ids(|member| if let Member::From(id) = *member { Some(id) } else { None });
        let to = ids(|member| if let Member::To(id) = *member { Some(id) } else { None });
        let via_ways = ids(|member| if let Member::ViaWay(id) = *member { Some(id) } else { None });
        let via_nodes = ids(|member| if let Member::ViaNode(id) = *member { Some(id) } else { None });
        if members.len() > MAX_MEMBERS {
            warn();
            continue;
        }
        // A restriction on a way that is not driven, or is beyond the map, binds nobody.
        if via_ways.iter().any(|&way| ways.of(way).is_empty()) {
            continue;
        }
        let pairs = from.iter().flat_map(|&from| to.iter().map(move |&to| [from, to]));
        for [from, to] in pairs.filter(|pair| pair.iter().all(|&way| !ways.of(way).is_empty())) {
            let vias = if via_ways.is_empty() { ways.via_node(from, &via_nodes, to) } else { ways.chains(&via_ways) };
            match vias.iter().find_map(|via| ways.path(from, via, to)) {
                Some((street, nodes)) => roads[street].restrictions.push(Restriction { nodes, only: *only }),
                // A ban on a turn that a one-way street forbids anyway is common, and harmless.
                None if !only
                    && vias.iter().any(|via| ways.touches(from, via[0]) && ways.touches(to, via[via.len() - 1])) => {}
                None => warn(),
            }
        }
    }
}

struct Ways<'a>(&'a [Street<'a>]);

impl Ways<'_> {
    /// The streets that a way became.
    fn of(&self, way: i64) -> Range<usize> {
        self.0.partition_point(|street| street.way_id < way)..self.0.partition_point(|street| street.way_id <= way)
    }

    fn nodes(&self, way: i64) -> impl Iterator<Item = i64> {
        self.0[self.of(way)].iter().flat_map(|street| &street.run.nodes).map(|&(id, _)| id)
    }

    fn touches(&self, way: i64, node: i64) -> bool {
        self.nodes(way).any(|id| id == node)
    }

    /// The node that is named or, where none is, the only end of one way that lies on the other.
    fn via_node(&self, from: i64, named: &[i64], to: i64) -> Vec<Vec<i64>> {
        let ends = [self.nodes(from).next(), self.nodes(from).last()].into_iter().flatten();
        let shared: Vec<i64> = ends.filter(|&end| self.touches(to, end)).collect();
        match (named, &shared[..]) {
            (&[node], _) | ([], &[node]) => vec![vec![node]],
            _ => Vec::new(),
        }
    }

    /// The nodes of ways joined end to end, in both directions; nothing if they do not join.
    fn chains(&self, ways: &[i64]) -> Vec<Vec<i64>> {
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

    /// The street that the path starts on, and its nodes.
    fn path(&self, from: i64, via: &[i64], to: i64) -> Option<(usize, Vec<i64>)> {
        let (street, before) = self.neighbour(from, *via.first()?, true)?;
        let (_, after) = self.neighbour(to, *via.last()?, false)?;
        Some((street, [&[before], via, &[after]].concat()))
    }

    /// The one node of a way from which traffic can reach `node`, or else to which it can leave; and its street.
    fn neighbour(&self, way: i64, node: i64, arriving: bool) -> Option<(usize, i64)> {
        let mut found = self.of(way).flat_map(|street| {
            let two_way = self.0[street].drivable.road.lanes_backward > 0;
            self.0[street].run.nodes.array_windows().filter_map(move |&[(first, _), (second, _)]| {
                let (near, far) = if arriving { (second, first) } else { (first, second) };
                (near == node).then_some((street, far)).or((two_way && far == node).then_some((street, near)))
            })
        });
        found.next().filter(|_| found.next().is_none())
    }
}
