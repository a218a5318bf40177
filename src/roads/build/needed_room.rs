//! The room that a junction needs beyond its usual extent, so that the paths of a scenario's routes can stay open.
//!
//! Such a need only shows once the lanes are laid, so the roads are then laid out again with it.

use glam::DVec2;

use crate::roads::envelope::{Envelope, HEADING_LAG_M, TRACKING_MARGIN_M};
use crate::roads::given::GivenEdgeId;
use crate::roads::network::{Connector, ConnectorId, Junction, Link};
use crate::roads::{EnvelopeSize, Network};

/// A link that is shorter than this is absorbed whole.
pub(super) const SHORT_LINK_M: f64 = 14.0;
/// So is one up to this length, if the turns at its two ends touch.
pub(super) const MAX_ABSORBED_LINK_M: f64 = 30.0;
/// Both links of a turn that is too tight give up at least this much, and at most the second length.
pub(super) const EASING_M: f64 = 3.0;
pub(super) const MAX_EASING_M: f64 = 15.0;
/// No link is eased to less than this.
const MIN_EASED_LINK_M: f64 = 40.0;

/// One of the source's roads must lie within the junction at one of its ends, from there up to a place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct NeededRoom {
    /// The source's edge for the road's forward direction.
    pub(super) road: GivenEdgeId,
    /// 0 for the road's start and 1 for its end.
    pub(super) end: usize,
    pub(super) up_to: DVec2,
}

impl NeededRoom {
    /// Asks for a link to give up `length_m` at one end. `None` if the link is no part of the source.
    pub(super) fn at_end(link: &Link, end: usize, length_m: f64) -> Option<Self> {
        let along_m = if end == 0 { length_m } else { link.centre.length_m() - length_m };
        let up_to = link.centre.point_at(along_m.clamp(0.0, link.centre.length_m())).truncate();
        Some(Self { road: link.given_as(link.forward)?.edge, end, up_to })
    }

    /// Asks for a link to end short of a place beside it.
    pub(super) fn clear_of(link: &Link, place: DVec2) -> Option<Self> {
        const MARGIN_M: f64 = 6.0;
        let (along_m, length_m) = (link.centre.nearest(place).0, link.centre.length_m());
        Self::at_end(link, usize::from(along_m > length_m / 2.0), along_m.min(length_m - along_m) + MARGIN_M)
    }
}

/// Estimates how much longer both legs of a turn must be for a car's nose to stay out of the lane beside it.
fn easing_to_pass_m(network: &Network, turn: ConnectorId) -> f64 {
    const MARGIN_FACTOR: f32 = 1.4;
    let Connector { path, from, .. } = &network.connectors[turn];
    let Envelope { front_m, half_width_m, .. } = EnvelopeSize::Light.envelope();
    let spare_m = (network.lanes[*from].width_m - 2.0 * (half_width_m + TRACKING_MARGIN_M)).max(0.1);
    // A nose swings out by this area over the radius. The turn may be the outer one, and the sweeps have margins too.
    let swing_m2 = MARGIN_FACTOR * (front_m * front_m / 2.0 + 2.0 * HEADING_LAG_M * front_m);
    let radius_m = swing_m2 / spare_m + network.lanes[*from].width_m;
    let [start, end] = [0.0, path.length_m].map(|along_m| network.paths.at(path, along_m));
    let half_turn_rad = start.direction.angle_to(end.direction).abs() / 2.0;
    let leg_m = start.position.distance(end.position) as f32 / 2.0 / half_turn_rad.cos().max(0.1);
    f64::from(radius_m * half_turn_rad.tan() - leg_m).clamp(EASING_M, MAX_EASING_M)
}

/// The room that would let two cars take a corner from opposite sides at once, wherever routes do that and they cannot.
pub(super) fn room_to_pass(network: &Network) -> Vec<NeededRoom> {
    let mut needed = Vec::new();
    let mut at_junction = |junction: &Junction| {
        let required = || junction.connectors.iter().filter(|&id| network.connectors[id].required.is_open());
        let edges = |id: ConnectorId| {
            [network.connectors[id].from, network.connectors[id].to].map(|lane| network.lanes[lane].edge)
        };
        let links = |id| edges(id).map(|edge| network.edges[edge].link);
        for own in required().filter(|&own| links(own)[0] < links(own)[1]) {
            let mut opposite = required().filter(|&other| links(other) == [links(own)[1], links(own)[0]]);
            if opposite
                .any(|other| junction.conflict((own, EnvelopeSize::Light), (other, EnvelopeSize::Light)).is_some())
            {
                for (rank, edge) in edges(own).into_iter().enumerate() {
                    let link = &network.links[network.edges[edge].link];
                    let end = usize::from((link.forward == edge) == (rank == 0));
                    let length_m = easing_to_pass_m(network, own).min(link.centre.length_m() - MIN_EASED_LINK_M);
                    needed.extend(NeededRoom::at_end(link, end, length_m).filter(|_| length_m > 0.0));
                }
            }
        }
    };
    network.junctions.iter().filter(|junction| junction.is_given()).for_each(&mut at_junction);
    needed
}
