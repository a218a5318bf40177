//! The crossings over a junction's arms, each with the connectors whose vehicles sweep it.

use glam::{DVec2, Vec2};

use super::cross_section::{CROSSING_INSET_M, KERB_HEIGHT_M, KERB_RAMP_M, has_crossing, has_zebra};
use super::path_sweep::MAX_POSE_SPACING_M;
use super::pavements::CornerEnd;
use super::vehicle_space::VehicleSpace;
use super::walkway::{PERSON_RADIUS_M, WalkPoint, Walkway};
use crate::geom::typed_id;
use crate::roads::network::{ApproachControl, Arm, ConnectorId, Junction, JunctionId, JunctionKind};
use crate::roads::{EnvelopeSize, Network, Turn};

typed_id!(CrossingId);

const HALF_WIDTH_M: f32 = 1.0;
const SAMPLE_SPACING_M: f64 = 0.5;
/// A crossing's ends must be this near to where the zebra is painted, and it may be no longer than this.
const MAX_MISALIGNMENT_M: f64 = 0.6;
const MAX_LENGTH_M: f64 = 40.0;

/// The rule by which people may step onto a crossing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CrossingControl {
    /// People walk while none of the `opposing` signal groups is green. Turning traffic may be, and gives way. Their
    /// push button calls the groups `parallel`.
    Signal { opposing: u64, parallel: u64 },
    /// Traffic gives way.
    Zebra,
    /// People wait for a gap.
    Unmarked,
}

/// The part of a crossing that the vehicles of one size sweep on one connector.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CrossingConflict {
    pub connector: ConnectorId,
    pub size: EnvelopeSize,
    /// The first and the last position along the crossing at which a person could be touched.
    pub span_m: [f32; 2],
    /// The vehicle is clear once its rear axle is this far along the connector.
    pub exit_m: f32,
}

pub(crate) struct Crossing {
    pub junction: JunctionId,
    pub control: CrossingControl,
    /// The first kerb, and the unit vector to the second. Positions along the crossing are measured from that kerb.
    origin: DVec2,
    pub axis: Vec2,
    pub length_m: f32,
    pub conflicts: Vec<CrossingConflict>,
}

impl Crossing {
    /// The crossing between the corners on either side of an arm, if there is room for one.
    pub(super) fn over(
        (network, space): (&Network, &VehicleSpace),
        (id, arm): (JunctionId, &Arm),
        [from, to]: [CornerEnd; 2],
    ) -> Option<(Walkway, Self)> {
        let junction = &network.junctions[id];
        let is_aligned = |end: &CornerEnd| {
            ((arm.mouth - end.kerb).truncate().dot(arm.outward) - CROSSING_INSET_M).abs() < MAX_MISALIGNMENT_M
        };
        let across = (to.kerb - from.kerb).truncate();
        if !has_crossing(network, junction, arm)
            || !is_aligned(&from)
            || !is_aligned(&to)
            || across.length() > MAX_LENGTH_M
        {
            return None;
        }
        let kerbs = [from, to].map(|end| WalkPoint { position: end.kerb, half_width_m: HALF_WIDTH_M });
        let walkway = Walkway::new(vec![from.point, kerbs[0], kerbs[1], to.point], [Some(from.node), Some(to.node)]);
        let mut crossing = Self {
            junction: id,
            control: if has_zebra(network, junction, arm) { CrossingControl::Zebra } else { CrossingControl::Unmarked },
            origin: from.kerb.truncate(),
            axis: across.try_normalize()?.as_vec2(),
            length_m: across.length() as f32,
            conflicts: Vec::new(),
        };
        for &[start, end] in walkway.points.array_windows() {
            let steps = (start.position.distance(end.position) / SAMPLE_SPACING_M).ceil().max(1.0);
            for point in (0..=steps as u32).map(|step| start.lerp(end, f64::from(step) / steps)) {
                // A vehicle on a link holds no claim, so nothing would keep it from a person there.
                if space.clearance_from_links_m(point.position, None) < (point.half_width_m + PERSON_RADIUS_M).into() {
                    return None;
                }
                crossing.add_conflicts_at(network, space, point);
            }
        }
        crossing.control = signal_control(network, junction, arm).unwrap_or(crossing.control);
        Some((walkway, crossing))
    }

    #[inline]
    pub(crate) fn position_m(&self, point: DVec2) -> f32 {
        (point - self.origin).as_vec2().dot(self.axis)
    }

    /// How far a point of the crossing lies below the tops of its kerbs.
    pub(crate) fn drop_m(&self, point: DVec2) -> f32 {
        let position_m = self.position_m(point);
        let beyond_kerb_m = position_m.min(self.length_m - position_m);
        KERB_HEIGHT_M as f32 * (1.0 + beyond_kerb_m / KERB_RAMP_M as f32).clamp(0.0, 1.0)
    }

    fn add_conflicts_at(&mut self, network: &Network, space: &VehicleSpace, point: WalkPoint) {
        let (position_m, reach_m) = (self.position_m(point.position.truncate()), point.half_width_m + PERSON_RADIUS_M);
        for (connector, sweep) in space.sweeps_near(point.position) {
            for size in EnvelopeSize::ALL.into_iter().filter(|&size| Some(size) <= sweep.largest) {
                let Some(last_m) = sweep.last_within_m(point.position.truncate(), reach_m, size) else { continue };
                // A body that still touches at the connector's end is clear only when its claim is released.
                let exit_m = Some(last_m + MAX_POSE_SPACING_M)
                    .filter(|&exit_m| exit_m < network.connectors[connector].path.length_m)
                    .unwrap_or(f32::MAX);
                let span_m = [position_m - point.half_width_m, position_m + point.half_width_m];
                match self.conflicts.iter_mut().find(|it| (it.connector, it.size) == (connector, size)) {
                    Some(known) => {
                        known.span_m = [known.span_m[0].min(span_m[0]), known.span_m[1].max(span_m[1])];
                        known.exit_m = known.exit_m.max(exit_m);
                    }
                    None => self.conflicts.push(CrossingConflict { connector, size, span_m, exit_m }),
                }
            }
        }
    }
}

/// `None` unless the junction has signals that ever stop the arm's traffic and the traffic that drives straight in.
pub(in crate::roads) fn signal_control(network: &Network, junction: &Junction, arm: &Arm) -> Option<CrossingControl> {
    let opposing = junction.connectors.iter().map(|id| &network.connectors[id]).filter(|connector| {
        let [from, to] = [connector.from, connector.to].map(|lane| Some(network.lanes[lane].edge));
        connector.approach == ApproachControl::Signal
            && (junction.kind == JunctionKind::Bend
                || from == arm.incoming
                || to == arm.outgoing && connector.turn == Turn::Straight)
    });
    let opposing = opposing.fold(0, |groups, connector| groups | connector.signal_group.bit());
    let phase = junction.phases.iter().find(|it| !it.is_protected_turn && it.green_groups & opposing == 0);
    (junction.has_signals() && (phase.is_some() || junction.is_given()))
        .then(|| CrossingControl::Signal { opposing, parallel: phase.map_or(0, |phase| phase.green_groups) })
}
