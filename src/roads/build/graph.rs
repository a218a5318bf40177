//! Splits roads where they meet, into a graph of nodes and edges.

use glam::DVec3;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::meetings::Meeting;
use crate::geom::Polyline;
use crate::roads::{NodeSign, Road, Shape};

/// Cuts of one road closer than this are at the same node.
const SAME_CUT_M: f64 = 0.5;
/// A sign or signal this near an edge's end governs the junction there.
const SIGN_REACH_M: f64 = 40.0;
/// A stretch shorter than this does not keep a limit of its own.
const SHORT_STRETCH_M: f64 = 80.0;
/// cos 45°: drawn roads that meet end to end more sharply than this keep a corner junction.
const SMOOTH_JOIN: f64 = 0.707;

#[derive(Clone, Debug)]
pub(super) struct Edge<'a> {
    /// The road whose lanes, class and limit it has.
    pub road: &'a Road,
    /// z is height above the ground if the road is drawn, and its level if it is mapped.
    pub line: Polyline,
    /// At the first and the last point.
    pub nodes: [usize; 2],
    /// Signs between the nodes, by distance along.
    signs: Vec<(f64, NodeSign)>,
}

impl Edge<'_> {
    pub(super) fn is_mapped(&self) -> bool {
        matches!(self.road.shape, Shape::Mapped { .. })
    }

    pub(super) fn is_one_way(&self) -> bool {
        self.road.lanes_backward == 0
    }

    /// The sign that traffic arriving at this end passes.
    pub(super) fn sign_before(&self, end: usize) -> Option<NodeSign> {
        let length_m = self.line.length_m();
        let reach_m = if self.is_one_way() { SIGN_REACH_M * end as f64 } else { SIGN_REACH_M.min(length_m / 2.0) };
        let near = |&&(along_m, _): &&(f64, NodeSign)| (along_m - length_m * end as f64).abs() < reach_m;
        self.signs.iter().find(near).map(|&(_, sign)| sign).or(self.road.sign)
    }

    fn reverse(&mut self) {
        self.line = self.line.reversed();
        self.nodes.reverse();
        self.signs.iter_mut().for_each(|sign| sign.0 = self.line.length_m() - sign.0);
    }
}

pub(super) struct Graph<'a> {
    pub edges: Vec<Edge<'a>>,
    /// For each node, the sign on the node itself.
    pub node_signs: Vec<Option<NodeSign>>,
}

/// One end of an edge: 0 is its first point and 1 its last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct EdgeEnd {
    pub edge: usize,
    pub end: usize,
}

impl<'a> Graph<'a> {
    pub(super) fn new(roads: &[(&'a Road, Polyline)], meetings: &[Meeting]) -> Self {
        // Each cut is a distance along a road and a provisional node; the first nodes are the meetings.
        let mut cuts: Vec<Vec<(f64, usize)>> = vec![Vec::new(); roads.len()];
        let mut node_signs = vec![None; meetings.len()];
        for (node, meeting) in meetings.iter().enumerate() {
            (0..2).for_each(|side| cuts[meeting.strands[side]].push((meeting.along_m[side], node)));
        }
        let mut uses: FxHashMap<i64, (u32, Option<usize>)> = FxHashMap::default();
        for (road, _) in roads {
            if let Shape::Mapped { nodes } = &road.shape {
                nodes.iter().for_each(|node| uses.entry(node.id).or_default().0 += 1);
            }
        }
        let mut signs = vec![Vec::new(); roads.len()];
        for (index, (road, line)) in roads.iter().enumerate() {
            let mut new_node = |sign: Option<NodeSign>| {
                node_signs.push(sign);
                node_signs.len() - 1
            };
            match &road.shape {
                Shape::Drawn { closed, .. } => {
                    let first = new_node(None);
                    let last = if *closed { first } else { new_node(None) };
                    cuts[index].extend([(0.0, first), (line.length_m(), last)]);
                }
                Shape::Mapped { nodes } => {
                    let mut along_m = 0.0;
                    for (rank, node) in nodes.iter().enumerate() {
                        along_m += node.position.distance(nodes[rank.saturating_sub(1)].position);
                        let (count, shared) = uses.entry(node.id).or_default();
                        if *count > 1 || rank == 0 || rank + 1 == nodes.len() {
                            cuts[index].push((along_m, *shared.get_or_insert_with(|| new_node(node.sign))));
                        } else if let Some(sign) = node.sign {
                            signs[index].push((along_m, sign));
                        }
                    }
                }
            }
        }

        let mut same = UnionFind::new(node_signs.len());
        for cuts in &mut cuts {
            cuts.sort_by(|a, b| a.0.total_cmp(&b.0));
            for pair in cuts.windows(2).filter(|pair| pair[1].0 - pair[0].0 < SAME_CUT_M) {
                same.union(pair[0].1, pair[1].1);
            }
        }
        for node in 0..node_signs.len() {
            node_signs[same.find(node)] = node_signs[same.find(node)].or(node_signs[node]);
        }
        let mut edges = Vec::new();
        for (index, (road, line)) in roads.iter().enumerate() {
            for pair in cuts[index].windows(2).filter(|pair| pair[1].0 - pair[0].0 >= SAME_CUT_M) {
                let (from_m, to_m) = (pair[0].0, pair[1].0);
                let within = signs[index].iter().filter(|sign| (from_m..to_m).contains(&sign.0));
                edges.push(Edge {
                    road,
                    line: line.slice(from_m, to_m),
                    nodes: [same.find(pair[0].1), same.find(pair[1].1)],
                    signs: within.map(|&(along_m, sign)| (along_m - from_m, sign)).collect(),
                });
            }
        }
        let mut graph = Self { edges, node_signs };
        graph.join_continuations();
        graph
    }

    pub(super) fn ends_by_node(&self) -> Vec<Vec<EdgeEnd>> {
        let mut ends = vec![Vec::new(); self.node_signs.len()];
        for (index, edge) in self.edges.iter().enumerate() {
            (0..2).for_each(|end| ends[edge.nodes[end]].push(EdgeEnd { edge: index, end }));
        }
        ends
    }

    /// Removes the nodes at which one road simply carries on as another.
    fn join_continuations(&mut self) {
        let mut ends = self.ends_by_node();
        let mut absorbed = vec![false; self.edges.len()];
        for node in 0..ends.len() {
            let &[a, b] = &ends[node][..] else { continue };
            // The edge that arrives goes first, so that one-way roads keep their direction.
            let (kept, gone) = if a.end == 1 { (a, b) } else { (b, a) };
            if kept.edge == gone.edge {
                continue;
            }
            let Some(joined) = self.joined(kept, gone, self.node_signs[node]) else { continue };
            let far_ends = [kept, gone].map(|near| EdgeEnd { end: 1 - near.end, ..near });
            let slots = [0, 1].map(|end| ends[joined.nodes[end]].iter().position(|&other| other == far_ends[end]));
            for (end, slot) in slots.into_iter().enumerate() {
                if let Some(slot) = slot {
                    ends[joined.nodes[end]][slot] = EdgeEnd { edge: kept.edge, end };
                }
            }
            self.edges[kept.edge] = joined;
            absorbed[gone.edge] = true;
        }
        let mut absorbed = absorbed.into_iter();
        self.edges.retain(|_| absorbed.next() == Some(false));
    }

    fn joined(&self, arriving: EdgeEnd, leaving: EdgeEnd, sign: Option<NodeSign>) -> Option<Edge<'a>> {
        let [mut first, mut second] = [arriving, leaving].map(|end| self.edges[end.edge].clone());
        for (edge, backward) in [(&mut first, arriving.end == 0), (&mut second, leaving.end == 1)] {
            if backward && edge.road.lanes_forward != edge.road.lanes_backward {
                return None;
            } else if backward {
                edge.reverse();
            }
        }
        let lanes =
            |edge: &Edge| (edge.road.lanes_forward, edge.road.lanes_backward, edge.road.roundabout, edge.is_mapped());
        let (first_m, second_m) = (first.line.length_m(), second.line.length_m());
        let same_limit =
            first.road.speed_limit_m_s == second.road.speed_limit_m_s || first_m.min(second_m) < SHORT_STRETCH_M;
        let smooth = first.line.direction_at(first_m).dot(second.line.direction_at(0.0)) > SMOOTH_JOIN
            && first.line.last().distance(second.line.first()) < SAME_CUT_M;
        if lanes(&first) != lanes(&second) || !same_limit || !(smooth || first.is_mapped()) {
            return None;
        }
        let mut points: Vec<DVec3> = first.line.points().to_vec();
        let joint = points.len() - 1;
        // A bridge keeps its level right up to its end.
        if second.line.first().z.abs() > points[joint].z.abs() {
            points[joint].z = second.line.first().z;
        }
        points.extend(&second.line.points()[1..]);
        first.signs.extend(sign.map(|sign| (first_m, sign)));
        first.signs.extend(second.signs.iter().map(|&(along_m, sign)| (first_m + along_m, sign)));
        Some(Edge {
            road: if first_m >= second_m { first.road } else { second.road },
            line: Polyline::new(points),
            nodes: [first.nodes[0], second.nodes[1]],
            signs: first.signs,
        })
    }
}
