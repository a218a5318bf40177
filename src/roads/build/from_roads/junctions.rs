//! Turns each cluster of nodes into a junction with arms, kerbs and a control, and lists the turns that it permits.

use glam::DVec2;

use super::arcs;
use super::connections::PermittedTurns;
use super::control::{self, ArmAttributes, ControlChoices};
use super::restrictions::{BannedSequences, SectionSequence};
use super::section::SectionEnd;
use super::section_graph::SectionGraph;
use crate::geom::{CrossingMarking, IdVec, Support};
use crate::roads::lane_graph::JunctionSpec;
use crate::roads::network::{ApproachControl, Arm, JunctionKind, Link, LinkId, SignalPlan};
use crate::roads::{AccessMask, JunctionControl, NodeSign, VehicleClass};

/// The most arms that a junction may have, since the number of its conflicts grows as the fourth power of its arms.
const MAX_ARMS: usize = 24;
/// The most road sections that may lie within one junction, since its surface and its turns grow with them.
const MAX_INNER_SECTIONS: usize = 200;

/// The nodes and road sections that become one junction.
#[derive(Default)]
pub(super) struct NodeCluster {
    /// The links that meet at the junction, each with the end of its section that lies there.
    pub ends: Vec<(LinkId, SectionEnd)>,
    /// The sections that lie wholly within the junction.
    pub inner_sections: Vec<usize>,
    pub centre: DVec2,
    pub sign: Option<NodeSign>,
    pub signalled: bool,
    /// The control that an edit has chosen for this junction.
    pub control_override: Option<JunctionControl>,
    pub plan: Option<Box<SignalPlan>>,
}

pub(super) fn arm_attributes<'a>(
    graph: &SectionGraph<'a>,
    ends: impl Iterator<Item = SectionEnd>,
) -> Vec<ArmAttributes<'a>> {
    ends.map(|end| ArmAttributes {
        road: graph.sections[end.section].road,
        sign: graph.sections[end.section].sign_before(end.end),
    })
    .collect()
}

impl NodeCluster {
    /// Makes the junction at the given height, and sorts `ends` into the order of its arms.
    pub(super) fn junction(
        &mut self,
        links: &IdVec<LinkId, Link>,
        graph: &SectionGraph,
        (z, support): (f64, Support),
        controls: ControlChoices,
    ) -> JunctionSpec {
        let arm = |&(id, end): &(LinkId, SectionEnd)| {
            let link = &links[id];
            let index = (link.centre.points().len() - 1) * end.end;
            let (outward, incoming, outgoing) = match end.end {
                0 => (link.centre.tangent(index), link.backward, Some(link.forward)),
                _ => (-link.centre.tangent(index), Some(link.forward), link.backward),
            };
            let (mouth, half_width_m) = (link.centre.points()[index], link.half_width_m(index));
            Arm { link: id, mouth, outward, half_width_m, incoming, outgoing, approach: ApproachControl::Free }
        };
        let middle = self.ends.iter().map(|end| arm(end).mouth.truncate()).sum::<DVec2>() / self.ends.len() as f64;
        let bearing = |end: &(LinkId, SectionEnd)| (arm(end).mouth.truncate() + arm(end).outward - middle).to_angle();
        self.ends.sort_by(|a, b| bearing(a).total_cmp(&bearing(b)));
        let mut arms: Vec<Arm> = self.ends.iter().map(arm).collect();

        let attributes = arm_attributes(graph, self.ends.iter().map(|end| end.1));
        let control = self.control_override.unwrap_or(controls.default_control);
        let signals =
            self.signalled && self.control_override.is_none() || control::has_signals(&attributes, self.sign, control);
        // A ring that is too small to keep its island works as a mini roundabout.
        let ring_within = self.inner_sections.iter().any(|&section| graph.sections[section].road.roundabout);
        let sign = if ring_within { Some(NodeSign::MiniRoundabout) } else { self.sign };
        let kind = control::assign_control(&mut arms, &attributes, sign, signals, control);
        let (kerbs, centre) = match &arms[..] {
            [arm] if arm.incoming.and(arm.outgoing).is_none() => (Vec::new(), arm.mouth),
            [arm] => {
                let (kerb, centre) = arcs::turning_circle(arm, arcs::TurningCircle::at_end_of(links[arm.link].class));
                (vec![kerb], centre)
            }
            _ if self.is_too_complex() => (Vec::new(), self.centre.extend(z)),
            _ => (arcs::kerbs(&arms), self.centre.extend(z)),
        };
        let lanes_arriving = |arm: &Arm| {
            let link = &links[arm.link];
            if arm.incoming == Some(link.forward) { link.lanes_forward } else { link.lanes_backward }
        };
        let has_crossing_signals = matches!(control, JunctionControl::Auto | JunctionControl::Signals)
            && self.ends.iter().any(|&(id, end)| links[id].crossings[end.end] == Some(CrossingMarking::Signals));
        let phases = match kind {
            JunctionKind::Signals => control::signal_phases(&arms, lanes_arriving),
            JunctionKind::Bend if has_crossing_signals => control::signal_crossing(&mut arms),
            _ => Vec::new(),
        };
        let plan = self.plan.take().filter(|_| kind == JunctionKind::Signals);
        JunctionSpec { centre, kind, arms, kerbs, support, connections: Vec::new(), phases, plan, priorities: None }
    }

    /// Whether the cluster is too large for one junction. Such a cluster gets no surface and no turns, and its roads
    /// end at it.
    pub(super) fn is_too_complex(&self) -> bool {
        self.ends.len() > MAX_ARMS || self.inner_sections.len() > MAX_INNER_SECTIONS
    }

    pub(super) fn is_map_edge(&self) -> bool {
        self.ends.len() == 1 && self.sign == Some(NodeSign::MapEdge)
    }

    /// The legal sequences of sections through the junction for a class arriving at `from`: the shortest sequence to
    /// each exit.
    pub(super) fn permitted_sequences(
        &self,
        graph: &SectionGraph,
        bans: &BannedSequences,
        from: SectionEnd,
        class: VehicleClass,
    ) -> Vec<SectionSequence> {
        let is_open = |end: SectionEnd| graph.sections[end.section].access_toward(end.end).allows(class);
        let mut sequences = Vec::new();
        if self.is_too_complex() || !is_open(from) {
            return sequences;
        }
        let mut pending = std::collections::VecDeque::from([vec![from]]);
        let mut taken: Vec<SectionEnd> = Vec::new();
        while let Some(sequence) = pending.pop_front() {
            for next in graph.ends[graph.node_at(sequence[sequence.len() - 1])].iter().map(|end| end.other()) {
                let inner = self.inner_sections.contains(&next.section);
                let goes_round = inner && sequence.iter().any(|&end| graph.node_at(end) == graph.node_at(next));
                if goes_round || taken.contains(&next) || !is_open(next) {
                    continue;
                }
                let longer = [&sequence[..], &[next]].concat();
                if !bans.forbids(&longer, class) {
                    taken.push(next);
                    if inner { pending.push_back(longer) } else { sequences.push(longer) }
                }
            }
        }
        sequences
    }

    /// For each arm, the classes that may turn into each of the arms.
    pub(super) fn permitted_turns<'a>(
        &self,
        graph: &SectionGraph<'a>,
        bans: &BannedSequences,
    ) -> Vec<PermittedTurns<'a>> {
        // Most junctions treat all classes alike, and then one search serves for all.
        let sections = self.ends.iter().map(|end| end.1.section).chain(self.inner_sections.iter().copied());
        let is_same_for_all = bans.sequences.is_empty() && { sections }
            .all(|section| graph.sections[section].road.access == [AccessMask::ALL; 2]);
        let searched = &VehicleClass::ALL[..if is_same_for_all { 1 } else { VehicleClass::ALL.len() }];
        let turns = |&(_, from): &(LinkId, SectionEnd)| {
            let mut to_arms = vec![AccessMask::NONE; self.ends.len()];
            let mut limits_m_s = vec![f32::MAX; self.ends.len()];
            for &class in searched {
                for sequence in self.permitted_sequences(graph, bans, from, class) {
                    if let Some(arm) = self.ends.iter().position(|end| sequence.last() == Some(&end.1.other())) {
                        to_arms[arm] |= if is_same_for_all { AccessMask::ALL } else { class.into() };
                        let inner = sequence[1..sequence.len() - 1].iter();
                        let stated = inner.filter_map(|end| graph.sections[end.section].stated_limit_m_s(end.end));
                        limits_m_s[arm] = stated.fold(limits_m_s[arm], f32::min);
                    }
                }
            }
            PermittedTurns { to_arms, limits_m_s, arrows: graph.sections[from.section].map_ends[from.end].arrows }
        };
        self.ends.iter().map(turns).collect()
    }
}
