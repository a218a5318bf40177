//! Reads how many lanes a way has in each direction, and which arrows are painted on them.

use std::ops::RangeInclusive;

use super::bus_lanes::{BusLanePlaces, ReservedLanes, parse_busways, parse_reserved_lanes};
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
/// road. Index 1 is the opposite direction. A count is zero where cars have no lane.
pub(super) struct LaneLayout {
    pub counts: [u8; 2],
    pub markings: [Vec<LaneMarking>; 2],
    /// The bus lanes, which `counts` and `markings` leave out.
    pub bus_lanes: [BusLanePlaces; 2],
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
    // On a one-way road, `lanes` also counts a bus lane in the other direction.
    let one_way = |own: Option<u8>, other: Option<u8>| {
        [
            bounded(
                own.filter(|&own| own > 0)
                    .or(total.map(|total| total.saturating_sub(other.unwrap_or(0))))
                    .or(marked[0]),
            ),
            0,
        ]
    };
    let has_reserved = tags.pairs.iter().any(|(key, _)| {
        key.contains("lanes")
            && !key.starts_with("turn")
            && !matches!(*key, "lanes" | "lanes:forward" | "lanes:backward")
    });
    let [plain, along, against] = ["", ":forward", ":backward"]
        .map(|suffix| if has_reserved { parse_reserved_lanes(tags, suffix) } else { ReservedLanes::default() });
    let contraflow = |reserved: &ReservedLanes| Some(reserved.count).filter(|&count| count > 0);
    let mut counts = match direction {
        TravelDirection::Along => one_way(forward, backward.or(contraflow(&against))),
        TravelDirection::Against => one_way(backward, forward.or(contraflow(&along))),
        TravelDirection::Both => {
            // The `lanes` tag counts both directions. If the count is odd, the spare lane is a shared turning lane.
            let total = total.map(|total| total.saturating_sub(shared.unwrap_or(0)));
            let rest =
                |other: Option<u8>| total.map(|total| other.map_or(total / 2, |other| total.saturating_sub(other)));
            let (forward, backward) = (forward.or(marked[0]), backward.or(marked[1]));
            let has_none =
                |own: Option<u8>, other: Option<u8>| own == Some(0) && other.or(total).is_some_and(|lanes| lanes > 0);
            [(forward, backward), (backward, forward)]
                .map(|(own, other)| if has_none(own, other) { 0 } else { bounded(own.or(rest(other))) })
        }
    };
    for ((lanes, count), key) in markings.iter_mut().zip(counts).zip(keys) {
        if let Some(key) = key.filter(|_| !lanes.is_empty() && lanes.len() != usize::from(count)) {
            tags.warn(key, "with arrows for another number of lanes, left unmarked", warnings);
            lanes.clear();
        }
    }
    let mut warn_of_left_out =
        |problem| warnings.count(tags.noun, problem, || format!("{} {}", tags.noun, tags.number));
    let reserved = match direction {
        TravelDirection::Both if plain.count > 0 && along.count + against.count == 0 => {
            if plain.count % 2 == 1 {
                warn_of_left_out("with a bus lane whose direction is not given, which is left out");
            }
            [(); 2].map(|()| ReservedLanes { count: plain.count / 2, by_lane: Vec::new(), ..plain })
        }
        TravelDirection::Both => [along, against],
        TravelDirection::Along => [if along.count > 0 { along } else { plain }, against],
        TravelDirection::Against => [if against.count > 0 { against } else { plain }, along],
    };
    if reserved.iter().any(|lanes| lanes.count > 0 && !lanes.is_for_buses) {
        warn_of_left_out("with a lane that is closed to cars and buses, which is left out");
    }
    let mut bus_lanes =
        reserved.each_ref().map(|it| if it.is_for_buses { it.places() } else { BusLanePlaces::default() });
    for (index, ReservedLanes { count, by_lane, .. }) in
        reserved.into_iter().enumerate().filter(|(_, lanes)| lanes.count > 0)
    {
        // Without a count of all the lanes, the usual count is that of the open ones.
        let is_counted = total.or(forward).or(backward).or(marked[index]).is_some();
        let open = if by_lane.is_empty() || is_counted {
            counts[index].saturating_sub(count * u8::from(is_counted))
        } else {
            bounded(Some((by_lane.len().min(16) as u8).saturating_sub(count)))
        };
        counts[index] = if counts[index] == 0 { 0 } else { open };
        let mut is_closed = by_lane.into_iter();
        markings[index].retain(|_| is_closed.next() == Some(false));
        if markings[index].len() != usize::from(counts[index]) {
            markings[index].clear();
        }
    }
    for (index, places) in parse_busways(tags, direction != TravelDirection::Both, warnings).into_iter().enumerate() {
        if places.count() > 0 && bus_lanes[index].count() == 0 {
            // Not every mapper counts such a lane in `lanes`, so it never takes the last lane of the others.
            let is_counted =
                total.is_some() && (counts[index] > 0 || backward.is_none() && tags.has_key_with("busway"));
            let from = if counts[index] > 0 { index } else { 0 };
            if is_counted && counts[from] > places.count() {
                counts[from] -= places.count();
                markings[from].clear();
            }
            bus_lanes[index] = places;
        }
    }
    LaneLayout { counts, markings, bus_lanes }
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
