//! Cuts roads where they meet, into a graph of nodes and road sections.

use std::ops::Range;

use glam::DVec2;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::chains;
use super::islands::clear_islands;
use super::mid_block_crossings::cut_at_crossings;
use super::section::{
    MapEndData, NodeEnds, RoadSection, SAME_PLACE_M, SectionEnd, SectionSign, StructureLevel, ends_by_node,
};
use super::single_track::cut_at_passing_places;
use crate::geom::Polyline;
use crate::roads::build::junction_detection::Intersection;
use crate::roads::{NodeSign, Road, RoadShape, SignFacing};

/// The roads as sections between nodes. A node is a place where roads meet or end.
pub(super) struct SectionGraph<'a> {
    pub sections: Vec<RoadSection<'a>>,
    /// For each node, the sign that stands on the node itself.
    pub node_signs: Vec<Option<NodeSign>>,
    /// For each node, the section ends that meet there.
    pub ends: Vec<NodeEnds>,
    /// The nodes at which people cross a road between its junctions.
    pub crossing_nodes: Range<usize>,
}

/// A place at which a road is cut, and the graph node there.
#[derive(Clone, Copy)]
struct RoadCut {
    along_m: f64,
    node: usize,
    /// On a mapped road, the index of the cut's place in the road's list of map nodes.
    map_node_index: Option<usize>,
}

impl RoadCut {
    fn map_end_data(self, road: &Road, end: usize) -> MapEndData<'_> {
        let (RoadShape::Mapped { nodes }, Some(rank)) = (&road.shape, self.map_node_index) else {
            return MapEndData::default();
        };
        let before = nodes.get(if end == 0 { rank + 1 } else { rank.wrapping_sub(1) });
        let ends_road = rank == end * (nodes.len() - 1);
        MapEndData {
            last_node_ids: before.map(|before| [before.id, nodes[rank].id]),
            arrows: if ends_road { &road.arrows[1 - end] } else { &[] },
        }
    }
}

impl<'a> SectionGraph<'a> {
    pub(super) fn new(roads: &[(&'a Road, Polyline)], intersections: &[Intersection], crossings: &[DVec2]) -> Self {
        let mut cuts: Vec<Vec<RoadCut>> = vec![Vec::new(); roads.len()];
        // The first nodes of the graph are the detected intersections, and roads' ends and shared map nodes follow.
        let mut node_signs = vec![None; intersections.len()];
        for (node, intersection) in intersections.iter().enumerate() {
            for side in 0..2 {
                cuts[intersection.lines[side]].push(RoadCut {
                    along_m: intersection.along_m[side],
                    node,
                    map_node_index: None,
                });
            }
        }
        let mut uses: FxHashMap<i64, (u32, Option<usize>)> = FxHashMap::default();
        for (road, _) in roads {
            if let RoadShape::Mapped { nodes } = &road.shape {
                nodes.iter().for_each(|node| uses.entry(node.id).or_default().0 += 1);
            }
        }
        let mut signs = vec![Vec::new(); roads.len()];
        for (index, (road, line)) in roads.iter().enumerate() {
            match &road.shape {
                RoadShape::Drawn { closed, .. } | RoadShape::Planned { closed, .. } => {
                    let first = node_signs.len();
                    node_signs.extend([road.end_sign(); 2]);
                    let ends = [(0.0, first), (line.length_m(), first + usize::from(!closed))];
                    cuts[index].extend(ends.map(|(along_m, node)| RoadCut { along_m, node, map_node_index: None }));
                }
                RoadShape::Mapped { nodes } => {
                    let mut along_m = 0.0;
                    for (rank, mapped) in nodes.iter().enumerate() {
                        along_m += mapped.position.distance(nodes[rank.saturating_sub(1)].position);
                        let (count, shared) = uses.entry(mapped.id).or_default();
                        if *count > 1 || rank == 0 || rank + 1 == nodes.len() {
                            let node = *shared.get_or_insert(node_signs.len());
                            node_signs.resize(node_signs.len().max(node + 1), None);
                            node_signs[node] = node_signs[node].or(mapped.sign);
                            cuts[index].push(RoadCut { along_m, node, map_node_index: Some(rank) });
                        } else if let Some(sign) = mapped.sign {
                            let toward = match mapped.faces {
                                SignFacing::Forward => Some(1),
                                SignFacing::Backward => Some(0),
                                _ => None,
                            };
                            signs[index].push(SectionSign { along_m, sign, toward });
                        }
                    }
                }
            }
        }

        let mut same = UnionFind::new(node_signs.len());
        let apart = |[from, to]: &&[RoadCut; 2]| to.along_m - from.along_m >= SAME_PLACE_M;
        for cuts in &mut cuts {
            cuts.sort_by(|a, b| a.along_m.total_cmp(&b.along_m));
            for [from, to] in cuts.array_windows().filter(|pair| !apart(pair)) {
                same.union(from.node, to.node);
            }
        }
        for node in 0..node_signs.len() {
            node_signs[same.find(node)] = node_signs[same.find(node)].or(node_signs[node]);
        }
        let mut sections = Vec::new();
        for (index, (road, line)) in roads.iter().enumerate() {
            for [from, to] in cuts[index].array_windows().filter(apart) {
                let [first, end] =
                    [from, to].map(|cut| signs[index].partition_point(|sign_post| sign_post.along_m < cut.along_m));
                let within = signs[index][first..end].iter();
                sections.push(RoadSection {
                    road,
                    line: line.slice(from.along_m, to.along_m),
                    nodes: [from, to].map(|cut| same.find(cut.node)),
                    map_ends: [from.map_end_data(road, 0), to.map_end_data(road, 1)],
                    signs: within
                        .map(|&sign_post| SectionSign { along_m: sign_post.along_m - from.along_m, ..sign_post })
                        .collect(),
                    structures: StructureLevel::along(road, from.along_m..to.along_m),
                });
            }
        }
        clear_islands(&mut sections, roads);
        let mut sections = chains::merge_continuing(sections, &node_signs);
        cut_at_passing_places(&mut sections, &mut node_signs);
        let crossing_nodes = cut_at_crossings(&mut sections, &mut node_signs, (crossings, roads));
        Self { crossing_nodes, ends: ends_by_node(&sections, node_signs.len()), sections, node_signs }
    }

    pub(super) fn node_at(&self, end: SectionEnd) -> usize {
        self.sections[end.section].nodes[end.end]
    }
}
