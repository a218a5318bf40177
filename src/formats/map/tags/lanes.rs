//! Reads how many lanes a way has in each direction, and which arrows are painted on them.

use std::ops::RangeInclusive;

use super::oneway::TravelDirection;
use super::{OsmTags, plain_number};
use crate::formats::map::warnings::WarningCounts;
use crate::roads::{LaneArrows, Side};

/// The number of lanes that a road may have in one direction.
pub(crate) const LANE_COUNT_RANGE: RangeInclusive<u8> = 1..=8;

/// The arrows that `turn:lanes` gives to one lane.
#[derive(Clone, Copy, Default)]
pub(in crate::formats::map) struct LaneMarking {
    arrows: LaneArrows,
    /// Whether the lane has a U-turn arrow, which becomes a left or a right arrow once the driving side is known.
    u_turn: bool,
}

impl LaneMarking {
    pub(in crate::formats::map) fn arrows(self, drive_on: Side) -> LaneArrows {
        let LaneArrows { left, through, right } = self.arrows;
        let turns_back = |toward: Side| self.u_turn && drive_on != toward;
        LaneArrows { left: left || turns_back(Side::Left), through, right: right || turns_back(Side::Right) }
    }
}

/// A way's lanes. Index 0 is the direction of travel of a one-way road, or the direction of the nodes of a two-way
/// road. Index 1 is the opposite direction.
pub(super) struct LaneLayout {
    pub counts: [u8; 2],
    pub markings: [Vec<LaneMarking>; 2],
}

/// Reads the lane counts and arrows. `usual` is the count in one direction where the tags give none.
pub(super) fn parse_lanes(
    tags: OsmTags,
    direction: TravelDirection,
    usual: u8,
    warnings: &mut WarningCounts,
) -> LaneLayout {
    let [total, forward, backward, shared] =
        ["lanes", "lanes:forward", "lanes:backward", "lanes:both_ways"].map(|key| {
            tags.parse(key, "with an odd count of lanes, given the usual one", warnings, |text| {
                plain_number(text, 0.0..=f64::from(2 * LANE_COUNT_RANGE.end())).map(|count| count as u8)
            })
        });
    let or_plain = |key| if tags.get(key).is_some() { key } else { "turn:lanes" };
    let keys = match direction {
        TravelDirection::Along => [Some(or_plain("turn:lanes:forward")), None],
        TravelDirection::Against => [Some(or_plain("turn:lanes:backward")), None],
        TravelDirection::Both => [Some("turn:lanes:forward"), Some("turn:lanes:backward")],
    };
    let mut markings = keys.map(|key| key.and_then(|key| parse_turn_lanes(tags, key, warnings)).unwrap_or_default());
    let marked = markings.each_ref().map(|lanes| u8::try_from(lanes.len()).ok().filter(|&count| count > 0));

    let bounded = |lanes: Option<u8>| lanes.unwrap_or(usual).clamp(*LANE_COUNT_RANGE.start(), *LANE_COUNT_RANGE.end());
    let counts = match direction {
        TravelDirection::Along => [bounded(forward.or(total).or(marked[0])), 0],
        TravelDirection::Against => [bounded(backward.or(total).or(marked[0])), 0],
        TravelDirection::Both => {
            // The `lanes` tag counts both directions. If the count is odd, the spare lane is a shared turning lane.
            let total = total.map(|total| total.saturating_sub(shared.unwrap_or(0)));
            let rest =
                |other: Option<u8>| total.map(|total| other.map_or(total / 2, |other| total.saturating_sub(other)));
            let (forward, backward) = (forward.or(marked[0]), backward.or(marked[1]));
            [bounded(forward.or(rest(backward))), bounded(backward.or(rest(forward)))]
        }
    };
    for ((lanes, count), key) in markings.iter_mut().zip(counts).zip(keys) {
        if let Some(key) = key.filter(|_| !lanes.is_empty() && lanes.len() != usize::from(count)) {
            tags.warn(key, "with arrows for another number of lanes, left unmarked", warnings);
            lanes.clear();
        }
    }
    LaneLayout { counts, markings }
}

fn parse_turn_lanes(tags: OsmTags, key: &str, warnings: &mut WarningCounts) -> Option<Vec<LaneMarking>> {
    let mut is_odd = false;
    let lane = |text: &str| {
        let mut marking = LaneMarking::default();
        for arrow in text.split(';').map(str::trim) {
            match arrow {
                "left" | "slight_left" | "sharp_left" => marking.arrows.left = true,
                "right" | "slight_right" | "sharp_right" => marking.arrows.right = true,
                "through" | "merge_to_left" | "merge_to_right" => marking.arrows.through = true,
                "reverse" => marking.u_turn = true,
                "" | "none" => {}
                _ => is_odd = true,
            }
        }
        marking
    };
    let lanes = tags.get(key)?.to_lowercase().split('|').map(lane).collect();
    if is_odd {
        tags.warn(key, "with an odd arrow, ignored", warnings);
    }
    Some(lanes)
}
