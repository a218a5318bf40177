//! Packs the road markings of a stretch of carriageway into the bits that `roads.wgsl` reads.

use bytemuck::{Pod, Zeroable};

use crate::roads::network::{ApproachControl, EdgeId, Lane, Link};
use crate::roads::streetside::cross_section::{has_walkway, is_street};
use crate::roads::{Network, RoadClass, Side, Turn};

const EDGE_LINES_FLAG: u8 = 1;
const KEEPS_LEFT_FLAG: u8 = 2;
const SINGLE_TRACK_FLAG: u8 = 4;
const PAVEMENTS_FLAG: u8 = 8;
const MAX_BUS_LANES: u8 = 3;

const GIVE_WAY_LINE: u32 = 1;
const STOP_LINE: u32 = 2;
const SETBACK_SHIFT: u32 = 2;
const SETBACK_STEP_M: f32 = 0.5;
const MAX_SETBACK_STEPS: u32 = 63;
const ARROWS_SHIFT: u32 = 8;
const MAX_ARROW_LANES: usize = 8;
const ARROW_LEFT: u32 = 1;
const ARROW_STRAIGHT: u32 = 2;
const ARROW_RIGHT: u32 = 4;
/// A lane gets a turn arrow only if it has this much room behind its stop line.
const ARROW_ROOM_M: f32 = 16.0;

/// The markings of one strip of carriageway, as each of its vertices carries them to the shader.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
pub(super) struct Markings {
    lanes_forward: u8,
    lanes_backward: u8,
    flags: u8,
    /// Two bits each for the number of bus lanes by the kerb and on the inside, forward and then backward.
    bus_lanes: u8,
    /// The markings at the end of the forward lanes, and at the end of the backward lanes. Each packs the kind of line,
    /// the line's setback, and three bits of arrow for each lane from the kerb.
    ends: [u32; 2],
}

impl Markings {
    pub(super) fn of_link(network: &Network, link: &Link) -> Self {
        Self {
            ends: [Some(link.forward), link.backward].map(|edge| edge.map_or(0, |edge| end_markings(network, edge))),
            ..Self::of_lanes(network, link, [Some(link.forward), link.backward])
        }
    }

    /// The lane lines of a link whose forward and backward lanes are those of `edges`, with no stop lines or arrows.
    pub(super) fn of_lanes(network: &Network, link: &Link, edges: [Option<EdgeId>; 2]) -> Self {
        let flag = |flag: u8, set: bool| if set { flag } else { 0 };
        let flags = flag(EDGE_LINES_FLAG, has_edge_lines(link))
            | flag(PAVEMENTS_FLAG, Side::BOTH.into_iter().any(|side| has_walkway(network, link, side)))
            | flag(KEEPS_LEFT_FLAG, network.drive_on == Side::Left)
            | flag(SINGLE_TRACK_FLAG, link.single_track_width_m.is_some());
        let [lanes_forward, lanes_backward] =
            edges.map(|edge| edge.map_or(0, |it| network.edges[it].lanes.len() as u8));
        let bus_lanes = edges.map(|edge| edge.map(|edge| link.bus_lanes_of(edge)).unwrap_or_default());
        let counts = bus_lanes.into_iter().flat_map(|lanes| [lanes.at_kerb, lanes.inner]);
        let bus_lanes = counts.rev().fold(0, |bits, count| bits << 2 | count.min(MAX_BUS_LANES));
        Self { lanes_forward, lanes_backward, flags, bus_lanes, ends: [0; 2] }
    }
}

pub(super) fn has_edge_lines(link: &Link) -> bool {
    !is_street(link) || link.class >= RoadClass::Secondary
}

/// The distance from an edge's painted line to the edge's end. The line is at the foremost stop line of the edge's
/// lanes.
pub(super) fn setback_m(network: &Network, edge: EdgeId) -> f32 {
    let lanes = network.edges[edge].lanes.iter().map(|lane| &network.lanes[lane]);
    lanes.map(|lane| (lane.path.length_m - lane.stop_line_m).max(0.0)).fold(f32::MAX, f32::min)
}

fn end_markings(network: &Network, edge: EdgeId) -> u32 {
    let lanes = || network.edges[edge].lanes.iter().map(|lane| &network.lanes[lane]);
    let Some(junction) = lanes().next().map(|lane| &network.junctions[lane.junction]) else { return 0 };
    let line = match junction.arms.iter().find(|arm| arm.incoming == Some(edge)).map(|arm| arm.approach) {
        None | Some(ApproachControl::Free) => 0,
        Some(ApproachControl::GiveWay) => GIVE_WAY_LINE,
        Some(ApproachControl::Stop | ApproachControl::Signal) => STOP_LINE,
    };
    let setback = ((setback_m(network, edge) / SETBACK_STEP_M) as u32).min(MAX_SETBACK_STEPS);
    let has_choice =
        junction.arms.len() > 2 && lanes().len() > 1 && lanes().all(|lane| lane.stop_line_m > ARROW_ROOM_M);
    let arrows = lanes().take(MAX_ARROW_LANES).rev().fold(0, |arrows, lane| arrows << 3 | arrow_bits(network, lane));
    line | setback << SETBACK_SHIFT | if has_choice { arrows << ARROWS_SHIFT } else { 0 }
}

fn arrow_bits(network: &Network, lane: &Lane) -> u32 {
    let bit = |turn| match turn {
        Turn::Left => ARROW_LEFT,
        Turn::Straight => ARROW_STRAIGHT,
        Turn::Right => ARROW_RIGHT,
        Turn::UTurn => 0,
    };
    lane.connectors.iter().fold(0, |bits, connector| bits | bit(network.connectors[connector].turn))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::roads::JunctionControl;
    use crate::roads::mesh::tests::crossroads;

    fn painted_ends(control: JunctionControl) -> Vec<u32> {
        let network = crossroads(control, 0.0);
        network.links.iter().flat_map(|link| Markings::of_link(&network, link).ends).collect()
    }

    #[test]
    fn signals_get_stop_lines_and_minor_arms_get_give_way_lines() {
        let count = |control, line| painted_ends(control).iter().filter(|end| *end & 3 == line).count();
        assert_eq!(
            [count(JunctionControl::Signals, STOP_LINE), count(JunctionControl::Signals, GIVE_WAY_LINE)],
            [4, 0]
        );
        assert_eq!(
            [count(JunctionControl::Priority, STOP_LINE), count(JunctionControl::Priority, GIVE_WAY_LINE)],
            [0, 2]
        );
    }

    #[test]
    fn the_kerb_lane_has_a_right_arrow_and_the_inner_lane_a_left_arrow() {
        let arrows =
            painted_ends(JunctionControl::Signals).into_iter().map(|end| end >> ARROWS_SHIFT).filter(|&bits| bits != 0);
        let turns: Vec<u32> = arrows.map(|bits| bits & !(ARROW_STRAIGHT | ARROW_STRAIGHT << 3)).collect();
        assert_eq!(turns, [ARROW_RIGHT | ARROW_LEFT << 3; 2]);
    }
}
