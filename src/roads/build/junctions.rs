//! Gathers each cluster of nodes into a junction with arms, kerbs and a control.

use glam::DVec2;

use super::connectors::Turns;
use super::control::{self, ArmFacts};
use super::edge::EdgeEnd;
use super::graph::Graph;
use super::restrictions::{Bans, Drive};
use super::{Controls, arcs};
use crate::geom::{IdRange, Support};
use crate::roads::network::{Approach, Arm, Junction, JunctionKind, LinkId, Network};
use crate::roads::{Control, NodeSign};

/// A junction's conflicts grow as the fourth power of its arms, and its surface and turns with the road within it.
const MOST_ARMS: usize = 24;
const MOST_INNER_EDGES: usize = 200;

/// The nodes and edges that become one junction.
#[derive(Default)]
pub(super) struct Cluster {
    /// The ends of the links that meet here.
    pub ends: Vec<(LinkId, EdgeEnd)>,
    /// Edges that lie wholly within it.
    pub inner_edges: Vec<usize>,
    pub centre: DVec2,
    pub sign: Option<NodeSign>,
    pub signalled: bool,
    /// By an edit.
    pub chosen: Option<Control>,
}

pub(super) fn arm_facts<'a>(graph: &Graph<'a>, ends: impl Iterator<Item = EdgeEnd>) -> Vec<ArmFacts<'a>> {
    ends.map(|end| ArmFacts { road: graph.edges[end.edge].road, sign: graph.edges[end.edge].sign_before(end.end) })
        .collect()
}

impl Cluster {
    /// Also puts `ends` in the order of the arms.
    pub(super) fn junction(
        &mut self,
        network: &Network,
        graph: &Graph,
        (z, support): (f64, Support),
        controls: Controls,
    ) -> Junction {
        let arm = |&(id, end): &(LinkId, EdgeEnd)| {
            let link = &network.links[id];
            let index = (link.centre.points().len() - 1) * end.end;
            let (outward, incoming, outgoing) = match end.end {
                0 => (link.centre.tangent(index), link.backward, Some(link.forward)),
                _ => (-link.centre.tangent(index), Some(link.forward), link.backward),
            };
            let (mouth, half_width_m) = (link.centre.points()[index], link.half_width_m(index));
            Arm { link: id, mouth, outward, half_width_m, incoming, outgoing, approach: Approach::Free }
        };
        let middle = self.ends.iter().map(|end| arm(end).mouth.truncate()).sum::<DVec2>() / self.ends.len() as f64;
        let bearing = |end: &(LinkId, EdgeEnd)| (arm(end).mouth.truncate() + arm(end).outward - middle).to_angle();
        self.ends.sort_by(|a, b| bearing(a).total_cmp(&bearing(b)));
        let mut arms: Vec<Arm> = self.ends.iter().map(arm).collect();

        let facts = arm_facts(graph, self.ends.iter().map(|end| end.1));
        let control = self.chosen.unwrap_or(controls.usual);
        let signals = self.signalled && self.chosen.is_none() || control::has_signals(&facts, self.sign, control);
        // A ring too small to keep its island works as a mini roundabout.
        let ring_within = self.inner_edges.iter().any(|&edge| graph.edges[edge].road.roundabout);
        let sign = if ring_within { Some(NodeSign::MiniRoundabout) } else { self.sign };
        let kind = control::govern(&mut arms, &facts, sign, signals, control);
        let (kerbs, centre) = match &arms[..] {
            [arm] if arm.incoming.and(arm.outgoing).is_none() => (Vec::new(), arm.mouth),
            [arm] => {
                let (kerb, centre) = arcs::turning_circle(arm);
                (vec![kerb], centre)
            }
            _ if self.is_tangle() => (Vec::new(), self.centre.extend(z)),
            _ => (arcs::kerbs(&arms), self.centre.extend(z)),
        };
        let phases = if kind == JunctionKind::Signals { control::phases(&arms) } else { Vec::new() };
        Junction {
            centre,
            kind,
            arms,
            kerbs,
            support,
            connectors: IdRange::default(),
            phases,
            conflicts: Default::default(),
        }
    }

    /// Whether it is too much for one junction. It then gets no surface and no turns, and its roads end at it.
    pub(super) fn is_tangle(&self) -> bool {
        self.ends.len() > MOST_ARMS || self.inner_edges.len() > MOST_INNER_EDGES
    }

    pub(super) fn is_map_edge(&self) -> bool {
        self.ends.len() == 1 && self.sign == Some(NodeSign::MapEdge)
    }

    /// The lawful drives through the junction for traffic arriving at `from`: the one of fewest edges to each exit.
    pub(super) fn drives(&self, graph: &Graph, bans: &Bans, from: EdgeEnd) -> Vec<Drive> {
        let mut drives = Vec::new();
        if self.is_tangle() || !graph.edges[from.edge].is_open_toward(from.end) {
            return drives;
        }
        let mut pending = std::collections::VecDeque::from([vec![from]]);
        let mut taken: Vec<EdgeEnd> = Vec::new();
        while let Some(drive) = pending.pop_front() {
            for next in graph.ends[graph.node_at(drive[drive.len() - 1])].iter().map(|end| end.other()) {
                let inner = self.inner_edges.contains(&next.edge);
                let goes_round = inner && drive.iter().any(|&end| graph.node_at(end) == graph.node_at(next));
                if goes_round || taken.contains(&next) || !graph.edges[next.edge].is_open_toward(next.end) {
                    continue;
                }
                let longer = [&drive[..], &[next]].concat();
                if !bans.forbid(&longer) {
                    taken.push(next);
                    if inner { pending.push_back(longer) } else { drives.push(longer) }
                }
            }
        }
        drives
    }

    /// For each arm, where its traffic may go.
    pub(super) fn approaches<'a>(&self, graph: &Graph<'a>, bans: &Bans) -> Vec<Turns<'a>> {
        let turns = |&(_, from): &(LinkId, EdgeEnd)| {
            let drives = self.drives(graph, bans, from);
            let reached = |&arm: &usize| drives.iter().any(|drive| drive.last() == Some(&self.ends[arm].1.other()));
            Turns {
                to_arms: (0..self.ends.len()).filter(reached).collect(),
                arrows: graph.edges[from.edge].tips[from.end].arrows,
            }
        };
        self.ends.iter().map(turns).collect()
    }
}
