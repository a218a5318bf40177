//! Gathers each cluster of nodes into a junction with arms, kerbs and a control.

use glam::DVec2;

use super::arcs;
use super::control::{self, ArmFacts};
use super::graph::{Edge, EdgeEnd, Graph};
use crate::geom::{IdRange, Support};
use crate::roads::network::{Approach, Arm, Junction, JunctionKind, LinkId, Network};
use crate::roads::{Control, NodeSign};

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
        control: Control,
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
        let signals = self.signalled || control::has_signals(&facts, self.sign, control);
        let kind = control::govern(&mut arms, &facts, self.sign, signals, control);
        let (kerbs, centre) = match &arms[..] {
            [arm] if arm.incoming.and(arm.outgoing).is_none() => (Vec::new(), arm.mouth),
            [arm] => {
                let (kerb, centre) = arcs::turning_circle(arm);
                (vec![kerb], centre)
            }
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

    /// Whether the inner edges lead from one arm's node to another's, respecting one-way streets.
    pub(super) fn leads(&self, edges: &[Edge], from_arm: usize, to_arm: usize) -> bool {
        let [from, to] = [from_arm, to_arm].map(|arm| self.ends[arm].1).map(|end| edges[end.edge].nodes[end.end]);
        let mut reached = vec![from];
        let mut next = 0;
        while let Some(&node) = reached.get(next) {
            for edge in self.inner_edges.iter().map(|&edge| &edges[edge]) {
                let directions = if edge.is_one_way() { 0..1 } else { 0..2 };
                for end in directions.filter(|&end| edge.nodes[end] == node) {
                    if !reached.contains(&edge.nodes[1 - end]) {
                        reached.push(edge.nodes[1 - end]);
                    }
                }
            }
            next += 1;
        }
        reached.contains(&to)
    }
}
