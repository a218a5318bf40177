//! Lays the connectors through a junction, and ranks them.

use super::arcs::{self, ARC_SPACING_M, Ray};
use super::lane_use::{self, Exit};
use crate::geom::{IdRange, Polyline};
use crate::roads::network::{
    Approach, Arm, Connector, JunctionId, JunctionKind, LaneId, Network, Rank, SignalGroup, Size, WayId,
};
use crate::roads::{Side, Turn};

/// A link shorter than this leaves no room to change lanes.
const SHORT_LINK_M: f32 = 70.0;
/// Turns sharper than this, between the halves of a divided road, are only made when nothing else is possible.
const HAIRPIN_RAD: f64 = 2.8;

fn lane_end(network: &Network, lane: LaneId, share: f32) -> Ray {
    let path = &network.lanes[lane].path;
    let point = network.paths.at(path, path.length_m * share);
    (point.position_3d(), point.direction.as_dvec2().normalize_or_zero())
}

/// `leads(from, to)` says whether the roads within the junction lead from one arm to another.
pub(super) fn add(network: &mut Network, junction: JunctionId, leads: impl Fn(usize, usize) -> bool) {
    let arms = network.junctions[junction].arms.clone();
    let first = network.connectors.len();
    for (index, arm) in arms.iter().enumerate() {
        let Some(way) = arm.incoming else { continue };
        let mut planned = plan(network, &arms, index, way, &leads);
        planned.sort_by_key(|plan| plan.from);
        for lane in network.ways[way].lanes.iter() {
            let start = network.connectors.len();
            for plan in planned.iter().filter(|plan| plan.from == lane) {
                let connector = connector(network, junction, &arms, index, plan);
                network.connectors.push(connector);
            }
            network.lanes[lane].connectors = IdRange::new(start..network.connectors.len());
        }
    }
    network.junctions[junction].connectors = IdRange::new(first..network.connectors.len());
    if matches!(network.junctions[junction].kind, JunctionKind::Merge | JunctionKind::Bend) {
        let connectors = network.connectors.split_at(first).1;
        for connector in connectors {
            let shares_exit = |other: &Connector| other.to == connector.to && other.from != connector.from;
            network.lanes[connector.from].merges |= connectors.iter().any(shares_exit);
        }
    }
}

struct Planned {
    from: LaneId,
    to: LaneId,
    to_arm: usize,
    line: Polyline,
    largest: Option<Size>,
}

fn plan(
    network: &Network,
    arms: &[Arm],
    from_arm: usize,
    way: WayId,
    leads: &impl Fn(usize, usize) -> bool,
) -> Vec<Planned> {
    let arm = &arms[from_arm];
    let lanes_in = network.ways[way].lanes;
    let across_rad = |from: &Arm, to: &Arm| -network.drive_on.sign() * (-from.outward).angle_to(to.outward);
    let between = |from: usize, to: usize, to_arm: usize| {
        let (from, to) = (lanes_in.get(from)?, network.ways[arms[to_arm].outgoing?].lanes.get(to)?);
        let ends = (lane_end(network, from, 1.0), lane_end(network, to, 0.0));
        let line = match to_arm == from_arm {
            true => arcs::turn_back(arm, ends.0, ends.1, network.drive_on),
            false => arcs::join(ends.0, ends.1, ARC_SPACING_M),
        };
        let cap = if to_arm == from_arm { Size::Light } else { Size::Heavy };
        let largest = Size::largest_for(line.peak_curvature()).min(Some(cap));
        // An exit that starts behind the entry's end gives a curve that doubles back on itself.
        let forward = line.direction_at(0.0).dot(ends.0.1) > 0.9 && line.direction_at(f64::MAX).dot(ends.1.1) > 0.9;
        (largest.is_some() && forward).then_some(Planned { from, to, to_arm, line, largest })
    };
    let lanes_out = |to_arm: usize| arms[to_arm].outgoing.map_or(0, |way| network.ways[way].lanes.len());
    let all_pairs =
        |to_arm: usize| (0..lanes_in.len()).flat_map(move |from| (0..lanes_out(to_arm)).map(move |to| (from, to)));
    let drivable = |&to_arm: &usize| {
        to_arm != from_arm
            && leads(from_arm, to_arm)
            && all_pairs(to_arm).any(|(from, to)| between(from, to, to_arm).is_some())
    };
    let mut targets: Vec<usize> = (0..arms.len()).filter(drivable).collect();
    let gentle = |&to_arm: &usize| across_rad(arm, &arms[to_arm]).abs() < HAIRPIN_RAD;
    if targets.iter().any(gentle) && !network.links[arm.link].roundabout {
        // Turning back round a divider is still worth having where it is wide enough to be a turn of its own.
        targets.retain(|to_arm| gentle(to_arm) || arm.mouth.distance(arms[*to_arm].mouth) > 10.0);
    }
    if targets.is_empty() && arm.outgoing.is_some() {
        return (0..lanes_in.len())
            .filter_map(|lane| between(lane, lane.min(lanes_out(from_arm) - 1), from_arm))
            .collect();
    }

    let exit = |&to_arm: &usize| {
        let to = &arms[to_arm];
        let own_rad = across_rad(arm, to);
        let joins = |other: &Arm| other.incoming.is_some() && (-0.8..own_rad - 1e-3).contains(&across_rad(other, to));
        Exit {
            across_rad: own_rad,
            lanes: lanes_out(to_arm),
            circulates: network.links[arm.link].roundabout && network.links[to.link].roundabout,
            joined_from_kerb: arms.iter().any(joins),
            short: to.outgoing.is_some_and(|way| network.ways[way].length_m < SHORT_LINK_M),
        }
    };
    let pairs = lane_use::assign(lanes_in.len(), &targets.iter().map(exit).collect::<Vec<_>>());
    let mut planned: Vec<Planned> = Vec::new();
    for (&to_arm, pairs) in targets.iter().zip(pairs) {
        let before = planned.len();
        for (from, to) in pairs {
            // A turn too tight for the usual lane swings into the nearest that it can reach.
            let mut options: Vec<usize> = (0..lanes_out(to_arm)).collect();
            options.sort_by_key(|option| option.abs_diff(to));
            let found = options.into_iter().find_map(|to| between(from, to, to_arm));
            let is_new = |new: &Planned| planned.iter().all(|old| (old.from, old.to) != (new.from, new.to));
            planned.extend(found.filter(is_new));
        }
        if planned.len() == before {
            planned.extend(all_pairs(to_arm).find_map(|(from, to)| between(from, to, to_arm)));
        }
    }
    planned
}

fn connector(network: &mut Network, junction: JunctionId, arms: &[Arm], from_arm: usize, plan: &Planned) -> Connector {
    let (from, to) = (&arms[from_arm], &arms[plan.to_arm]);
    let kind = network.junctions[junction].kind;
    let turn = Turn::between(-from.outward, to.outward);
    let side = match turn {
        _ if from_arm == plan.to_arm => Some(network.drive_on.opposite()),
        Turn::Straight => None,
        _ if (-from.outward).perp_dot((to.mouth - from.mouth).truncate()) > 0.0 => Some(Side::Left),
        _ => Some(Side::Right),
    };
    let across = side == Some(network.drive_on.opposite());
    let on_ring = [from, to].map(|arm| network.links[arm.link].roundabout);
    let blinker = match on_ring {
        [true, true] => None,
        [true, false] => Some(network.drive_on),
        _ => side,
    };
    // The critical gaps are the Highway Capacity Manual's. At a roundabout, part of its 5 s lies in how early
    // those on the ring make their claims; the rest is calibrated to its entry capacity.
    let (rank, critical_gap_s) = match (kind, from.approach) {
        (JunctionKind::Roundabout, Approach::GiveWay) => (Rank::Minor, 3.5),
        (JunctionKind::Signals, _) if across => (Rank::MajorAcross, 4.5),
        (JunctionKind::Priority, Approach::Free) if across && to.approach != Approach::Free => (Rank::MajorAcross, 4.1),
        (JunctionKind::Priority, Approach::GiveWay | Approach::Stop) => match side {
            _ if across => (Rank::MinorAcross, 7.1),
            None => (Rank::Minor, 6.5),
            Some(_) => (Rank::Minor, 6.2),
        },
        _ => (Rank::Major, 0.0),
    };
    let (lane_in, lane_out) = (&network.lanes[plan.from], &network.lanes[plan.to]);
    let exit_speed_m_s = network.paths.at(&lane_out.path, 0.0).safe_speed_m_s;
    let limit_m_s = lane_in.speed_limit_m_s.max(lane_out.speed_limit_m_s);
    let spacing_m = (0.08 / plan.line.peak_curvature().max(1e-9)).sqrt().clamp(ARC_SPACING_M, 8.0);
    let path = network.paths.add(&plan.line, spacing_m, limit_m_s, exit_speed_m_s);
    Connector {
        path,
        from: plan.from,
        to: plan.to,
        junction,
        entry_speed_m_s: network.paths.at(&path, 0.0).safe_speed_m_s,
        line_m: 0.0,
        critical_gap_s,
        turn,
        blinker,
        approach: from.approach,
        group: SignalGroup::new(from_arm, across),
        rank,
        largest: plan.largest.min(lane_in.largest).min(lane_out.largest),
    }
}
