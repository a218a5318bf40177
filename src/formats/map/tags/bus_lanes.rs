//! Finds the lanes of a way that ordinary traffic may not use, which are mostly bus lanes.

use super::access::is_open_value;
use super::{OsmTags, plain_number};

/// The lanes of one direction that are closed to cars.
#[derive(Default)]
pub(super) struct ReservedLanes {
    pub count: u8,
    /// For each lane from the driver's left, whether it is closed. The list is empty if the tags only give a count.
    pub by_lane: Vec<bool>,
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
    let is_for_buses: Vec<bool> = for_buses().into_iter().flatten().collect();
    let mut is_cycle_lane = (0..)
        .zip(lanes("bicycle:lanes").into_iter().flatten())
        .map(|(index, lane)| lane == "designated" && is_for_buses.get(index) != Some(&true));
    by_lane.retain(|&is_closed| !(is_cycle_lane.next() == Some(true) && is_closed));
    let counted = ["lanes:bus", "lanes:psv"].into_iter().filter_map(|stem| plain_number(value(stem)?, 0.0..=8.0));
    let listed = by_lane.iter().filter(|&&is_closed| is_closed).count().min(8) as u8;
    ReservedLanes { count: counted.map(|count| count as u8).fold(listed, u8::max), by_lane }
}
