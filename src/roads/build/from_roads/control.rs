//! Decides how a junction is controlled: its kind, the sign or signal that each arm faces, and its signal phases.

use crate::roads::network::{ApproachControl, Arm, JunctionKind, SignalGroup, SignalPhase};
use crate::roads::{Edits, JunctionControl, MAX_STREET_SPEED_M_S, NodeSign, Road, RoadClass, RoadShape};

/// The cosine of 140°. Arms whose directions differ by more than this angle face each other.
const OPPOSITE_ARMS_COSINE: f64 = -0.766;
/// The cosine of 40°. One-way roads whose directions differ by less than this angle can merge at speed.
const MERGE_COSINE: f64 = 0.766;

/// The user's choice of junction controls: one for all junctions, and the exceptions that edits make.
#[derive(Clone, Copy)]
pub(in crate::roads::build) struct ControlChoices<'a> {
    pub default_control: JunctionControl,
    pub edits: &'a Edits,
}

/// The road that an arm belongs to, and the sign that its arriving traffic passes.
pub(super) struct ArmAttributes<'a> {
    pub road: &'a Road,
    pub sign: Option<NodeSign>,
}

/// Whether a junction of these arms has signals. `sign` is the sign that the map puts on the junction's own node.
pub(super) fn has_signals(attributes: &[ArmAttributes], sign: Option<NodeSign>, control: JunctionControl) -> bool {
    if attributes.len() < 3 || attributes.iter().any(|arm| arm.road.roundabout) {
        return false;
    }
    let tagged = attributes.iter().map(|arm| arm.sign).chain([sign]).any(|sign| sign == Some(NodeSign::Signals));
    // A map says where its signals are. Drawn roads get signals where two main roads meet, and so do generated roads in
    // towns.
    let main = |arm: &&ArmAttributes| {
        let may_have_them = match arm.road.shape {
            RoadShape::Drawn { .. } => true,
            RoadShape::Mapped { .. } => false,
            RoadShape::Planned { .. } => arm.road.speed_limit_m_s <= MAX_STREET_SPEED_M_S,
        };
        may_have_them
            && !arm.road.slip
            && arm.sign.is_none()
            && (RoadClass::Secondary..RoadClass::Motorway).contains(&arm.road.class)
    };
    control == JunctionControl::Signals
        || control == JunctionControl::Auto && (tagged || attributes.iter().filter(main).count() >= 3)
}

/// Whether unsigned one-way roads join into one road, or part from one road, at a shallow angle.
fn is_merge(arms: &[Arm], attributes: &[ArmAttributes]) -> bool {
    let travel = |arm: &Arm| if arm.incoming.is_some() { -arm.outward } else { arm.outward };
    let arriving = arms.iter().filter(|arm| arm.incoming.is_some()).count();
    attributes.iter().all(|arm| arm.road.lanes_backward == 0 && arm.sign.is_none())
        && arms.iter().all(|arm| travel(arm).dot(travel(&arms[0])) > MERGE_COSINE)
        && (arriving == 1 || arriving + 1 == arms.len())
}

/// Chooses the two arms that form the road with priority: unsigned first, then by class, straightness and width.
fn major_arms(arms: &[Arm], attributes: &[ArmAttributes]) -> [usize; 2] {
    let weight = |arm: usize| {
        let road = attributes[arm].road;
        let unsigned = !matches!(attributes[arm].sign, Some(NodeSign::Stop | NodeSign::GiveWay));
        100 * i32::from(unsigned && !road.private) + 10 * road.class as i32 - 9 * i32::from(road.slip)
    };
    let merit = |&[a, b]: &[usize; 2]| {
        let straightness = (-4.0 * arms[a].outward.dot(arms[b].outward)).round() as i32;
        let width = attributes[a].road.half_width_m() + attributes[b].road.half_width_m();
        (weight(a) + weight(b), straightness, width as i32)
    };
    (0..arms.len()).flat_map(|a| (0..a).map(move |b| [a, b])).max_by_key(merit).unwrap_or([0, 1])
}

/// Sets the control that each arm's traffic faces, and returns the junction's kind.
pub(super) fn assign_control(
    arms: &mut [Arm],
    attributes: &[ArmAttributes],
    sign: Option<NodeSign>,
    signals: bool,
    control: JunctionControl,
) -> JunctionKind {
    let all_stop = sign == Some(NodeSign::Stop)
        || arms
            .iter()
            .zip(attributes)
            .all(|(arm, attributes)| arm.incoming.is_none() || attributes.sign == Some(NodeSign::Stop));
    let kind = match arms.len() {
        0 | 1 => JunctionKind::DeadEnd,
        2 => JunctionKind::Bend,
        _ if attributes.iter().any(|arm| arm.road.roundabout) => JunctionKind::Roundabout,
        _ if signals => JunctionKind::Signals,
        _ if control == JunctionControl::Auto && sign == Some(NodeSign::MiniRoundabout) => JunctionKind::Roundabout,
        _ if control == JunctionControl::Stop || control == JunctionControl::Auto && all_stop => {
            JunctionKind::AllWayStop
        }
        _ if is_merge(arms, attributes) => JunctionKind::Merge,
        _ => JunctionKind::Priority,
    };
    let major = major_arms(arms, attributes);
    for index in 0..arms.len() {
        // The other half of a divided road shares the priority of the half that was chosen as a major arm.
        let beside_major = || {
            major.iter().any(|&other| {
                let (own, theirs) = (&attributes[index], &attributes[other]);
                let same_road = own.road.class == theirs.road.class && own.road.slip == theirs.road.slip;
                own.sign.is_none() && same_road && arms[index].outward.dot(arms[other].outward).abs() > 0.95
            })
        };
        arms[index].approach = match kind {
            JunctionKind::Signals => ApproachControl::Signal,
            JunctionKind::AllWayStop => ApproachControl::Stop,
            JunctionKind::Priority | JunctionKind::Roundabout
                if attributes[index].sign == Some(NodeSign::Stop) && !attributes[index].road.roundabout =>
            {
                ApproachControl::Stop
            }
            JunctionKind::Priority if attributes[index].sign == Some(NodeSign::GiveWay) => ApproachControl::GiveWay,
            JunctionKind::Roundabout if !attributes[index].road.roundabout => ApproachControl::GiveWay,
            JunctionKind::Priority if major.contains(&index) || beside_major() => ApproachControl::Free,
            JunctionKind::Priority => ApproachControl::GiveWay,
            _ => ApproachControl::Free,
        };
    }
    kind
}

/// Makes the signal phases of a junction.
///
/// Arms that face each other are green together, and their turns across oncoming traffic yield. After such a phase come
/// protected phases that run only on demand: one for both arms' turns if each has a second lane to turn from, and then
/// one for each arm by itself.
pub(super) fn signal_phases(arms: &[Arm], lanes_arriving: impl Fn(&Arm) -> u8) -> Vec<SignalPhase> {
    let groups = |arm: usize| SignalGroup::new(arm, false).bit() | SignalGroup::new(arm, true).bit();
    let mut waiting: Vec<usize> = (0..arms.len()).filter(|&arm| arms[arm].incoming.is_some()).collect();
    let mut phases = Vec::new();
    while let Some(arm) = waiting.pop() {
        let facing = |other: usize| arms[arm].outward.dot(arms[other].outward);
        let opposite = waiting
            .iter()
            .copied()
            .filter(|&other| facing(other) < OPPOSITE_ARMS_COSINE)
            .min_by(|&a, &b| facing(a).total_cmp(&facing(b)));
        phases.push(SignalPhase {
            green_groups: groups(arm) | opposite.map_or(0, groups),
            is_protected_turn: false,
            is_recalled: false,
        });
        if let Some(opposite) = opposite {
            waiting.retain(|&other| other != opposite);
            if [arm, opposite].iter().all(|&arm| lanes_arriving(&arms[arm]) > 1) {
                let green_groups = SignalGroup::new(arm, true).bit() | SignalGroup::new(opposite, true).bit();
                phases.push(SignalPhase { green_groups, is_protected_turn: true, is_recalled: false });
            }
            phases.extend([arm, opposite].map(|alone| SignalPhase {
                green_groups: groups(alone),
                is_protected_turn: true,
                is_recalled: false,
            }));
        }
    }
    phases
}

/// Puts signals on both arms of a crossing between junctions. Returns the phase of the traffic and that of the people.
pub(super) fn signal_crossing(arms: &mut [Arm]) -> Vec<SignalPhase> {
    arms.iter_mut().for_each(|arm| arm.approach = ApproachControl::Signal);
    [(!SignalGroup::PEDESTRIANS, true), (SignalGroup::PEDESTRIANS, false)]
        .map(|(green_groups, is_recalled)| SignalPhase { green_groups, is_recalled, is_protected_turn: false })
        .into()
}
