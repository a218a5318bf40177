//! Closes the roads at a map's barriers, by cutting out the segment beside each as a road with less access.

use rustc_hash::FxHashMap;

use super::warnings::WarningCounts;
use crate::roads::{AccessMask, MapNode, Road, RoadShape};

/// A shorter segment would be merged into a node when the network is built, and so would stop nobody.
const MIN_CLOSED_LENGTH_M: f64 = 1.0;

/// `barriers` holds the classes that may pass each node, and `arms` the number of road segments that meet there.
pub(super) fn close_at_barriers(
    roads: Vec<Road>,
    barriers: &FxHashMap<i64, AccessMask>,
    arms: &FxHashMap<i64, u32>,
    warnings: &mut WarningCounts,
) -> Vec<Road> {
    let mut at_junctions: Vec<i64> = barriers.keys().copied().filter(|id| arms.get(id) > Some(&2)).collect();
    at_junctions.sort_unstable();
    for id in at_junctions {
        warnings.count("barrier", "on a junction, ignored because it is unclear which road it closes", || {
            format!("node {id}")
        });
    }
    let passing = |node: &MapNode| barriers.get(&node.id).copied().filter(|_| arms.get(&node.id) == Some(&2));
    let mut pieces = Vec::with_capacity(roads.len());
    for road in roads {
        match &road.shape {
            RoadShape::Mapped { nodes } if !road.private && nodes.iter().any(|node| passing(node).is_some()) => {
                pieces.extend(cut_into_pieces(&road, nodes, &segment_access(nodes, passing)));
            }
            _ => pieces.push(road),
        }
    }
    pieces
}

/// The classes that may drive each segment. A barrier takes the shorter segment beside it, so that little is closed.
fn segment_access(nodes: &[MapNode], passing: impl Fn(&MapNode) -> Option<AccessMask>) -> Vec<AccessMask> {
    let mut access = vec![AccessMask::ALL; nodes.len() - 1];
    let length_m = |segment: usize| nodes[segment].position.distance(nodes[segment + 1].position);
    for (index, classes) in nodes.iter().enumerate().filter_map(|(index, node)| Some((index, passing(node)?))) {
        let before = (0..index).rfind(|&segment| length_m(segment) >= MIN_CLOSED_LENGTH_M).map(|it| (it, it..index));
        let after = (index..access.len())
            .find(|&segment| length_m(segment) >= MIN_CLOSED_LENGTH_M)
            .map(|it| (it, index..it + 1));
        let shorter = before.into_iter().chain(after).min_by(|a, b| length_m(a.0).total_cmp(&length_m(b.0)));
        shorter.map_or(0..access.len(), |(_, segments)| segments).for_each(|segment| access[segment] &= classes);
    }
    access
}

fn cut_into_pieces(road: &Road, nodes: &[MapNode], access: &[AccessMask]) -> Vec<Road> {
    let mut first = 0;
    let piece = |run: &[AccessMask]| {
        let (from, to) = (first, first + run.len());
        first = to;
        let [last_arrows, first_arrows] = road.arrows.clone();
        Road {
            shape: RoadShape::Mapped { nodes: nodes[from..=to].into() },
            private: road.access.iter().all(|&classes| !(classes & run[0]).is_open()),
            access: road.access.map(|classes| classes & run[0]),
            arrows: [(to == access.len(), last_arrows), (from == 0, first_arrows)]
                .map(|(is_end, it)| if is_end { it } else { Vec::new() }),
            restrictions: if from == 0 { road.restrictions.clone() } else { Vec::new() },
            ..road.clone()
        }
    };
    access.chunk_by(|a, b| a == b).map(piece).collect()
}
