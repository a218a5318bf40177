//! Finds the lanes of a way that ordinary traffic may not use, which are mostly bus lanes.

use super::access::is_open_value;
use super::{OsmTags, plain_number};
use crate::formats::map::warnings::WarningCounts;
use crate::roads::{BusLanes, Side};

/// The lanes of one direction that are closed to cars.
#[derive(Default)]
pub(super) struct ReservedLanes {
    pub count: u8,
    /// For each lane from the driver's left, whether it is closed. The list is empty if the tags only give a count.
    pub by_lane: Vec<bool>,
    /// Whether the lanes are for buses, and not only for taxis, full cars or the like.
    pub is_for_buses: bool,
}

impl ReservedLanes {
    /// The lanes' places. A lane in the middle of the road is taken to lie at the nearer side.
    pub(super) fn places(&self) -> BusLanePlaces {
        let closed = self.by_lane.iter().enumerate().filter(|(_, is_closed)| **is_closed).take(self.count.into());
        let left = closed.clone().filter(|(index, _)| 2 * index + 1 < self.by_lane.len()).count() as u8;
        let right = closed.count() as u8 - left;
        BusLanePlaces { left, right, at_kerb: self.count - left - right }
    }
}

/// The numbers of one direction's bus lanes on the driver's left, on the right, and by the kerb whichever side that is.
#[derive(Clone, Copy, Default)]
pub(in crate::formats::map) struct BusLanePlaces {
    pub left: u8,
    pub right: u8,
    pub at_kerb: u8,
}

impl BusLanePlaces {
    pub(super) const ONE_AT_KERB: Self = Self { left: 0, right: 0, at_kerb: 1 };

    pub(super) fn count(self) -> u8 {
        self.left + self.right + self.at_kerb
    }

    pub(in crate::formats::map) fn for_side(self, drive_on: Side) -> BusLanes {
        let (outer, inner) = if drive_on == Side::Left { (self.left, self.right) } else { (self.right, self.left) };
        BusLanes { at_kerb: self.at_kerb + outer, inner }
    }
}

/// Reads the bus lanes of the older `busway` keys, in the direction of travel and against it. Buses that may go the
/// wrong way along a one-way street get a lane too.
pub(super) fn parse_busways(tags: OsmTags, is_one_way: bool, warnings: &mut WarningCounts) -> [BusLanePlaces; 2] {
    let mut places = [BusLanePlaces::default(); 2];
    for &(key, value) in tags.pairs.iter().filter(|(key, _)| key.starts_with("busway") || key.starts_with("oneway:")) {
        match (key, value.trim(), is_one_way) {
            ("busway" | "busway:both", "lane", false) => places = [BusLanePlaces::ONE_AT_KERB; 2],
            ("busway" | "busway:both", "lane", true) => places[0].at_kerb = 1,
            ("busway:left", "lane", true) => places[0].left = 1,
            ("busway:right", "lane", true) => places[0].right = 1,
            ("busway:left" | "busway:right", "lane", false) => {
                tags.warn(key, "with a bus lane whose direction is not given, which is left out", warnings);
            }
            (_, "opposite_lane" | "opposite", true) | ("oneway:bus" | "oneway:psv", "no", true) => {
                places[1] = BusLanePlaces::ONE_AT_KERB;
            }
            _ => {}
        }
    }
    places
}

/// Reads the reserved lanes from the keys that end in `suffix`, such as `:forward`.
pub(super) fn parse_reserved_lanes(tags: OsmTags, suffix: &str) -> ReservedLanes {
    let value = |stem: &str| {
        tags.pairs.iter().find(|(key, _)| key.strip_suffix(suffix) == Some(stem)).map(|(_, value)| value.trim())
    };
    let lanes = |stem| value(stem).map(|text| text.split('|').map(str::trim));
    let by_cars =
        ["motorcar:lanes", "motor_vehicle:lanes", "vehicle:lanes", "access:lanes"].into_iter().find_map(lanes);
    let for_buses =
        || ["bus:lanes", "psv:lanes"].into_iter().find_map(lanes).map(|it| it.map(|lane| lane == "designated"));
    let mut by_lane: Vec<bool> = match by_cars {
        Some(lanes) => lanes.map(|lane| is_open_value(lane) == Some(false)).collect(),
        None => for_buses().into_iter().flatten().collect(),
    };
    // These lists include cycle lanes, which `lanes` does not count.
    let is_bus_lane: Vec<bool> = for_buses().into_iter().flatten().collect();
    let mut is_cycle_lane = (0..)
        .zip(lanes("bicycle:lanes").into_iter().flatten())
        .map(|(index, lane)| lane == "designated" && is_bus_lane.get(index) != Some(&true));
    by_lane.retain(|&is_closed| !(is_cycle_lane.next() == Some(true) && is_closed));
    let counted = ["lanes:bus", "lanes:psv"].into_iter().filter_map(|stem| plain_number(value(stem)?, 0.0..=8.0));
    let listed = by_lane.iter().filter(|&&is_closed| is_closed).count().min(8) as u8;
    let is_for_buses =
        ["lanes:bus", "lanes:psv", "bus:lanes", "psv:lanes"].into_iter().any(|stem| value(stem).is_some());
    ReservedLanes { count: counted.map(|count| count as u8).fold(listed, u8::max), by_lane, is_for_buses }
}
