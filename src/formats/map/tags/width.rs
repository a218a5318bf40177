//! Decides how wide a way's lanes are, and whether its two directions share one lane.

use super::{OsmTags, parse_length_m, plain_number};
use crate::formats::map::warnings::WarningCounts;
use crate::roads::{DEFAULT_LANE_WIDTH_M, Road, RoadClass, VehicleClass};

const MAX_ROAD_WIDTH_M: f64 = 100.0;
/// Two vans need lanes of this width to pass.
const MIN_LANE_WIDTH_M: f64 = 2.5;
/// Two buses need lanes of this width to pass, and so does any vehicle to change lanes beside one.
const MIN_HEAVY_LANE_WIDTH_M: f64 = 3.1;
/// The rest of a wider carriageway is taken to be parking or shoulders.
const MAX_LANE_WIDTH_M: f64 = 4.0;
/// A two-way road that is narrower than this is single-track.
const MIN_TWO_LANE_WIDTH_M: f64 = 4.5;
const USUAL_SINGLE_TRACK_M: f64 = 3.2;

fn usual_lane_width_m(road: &Road) -> f64 {
    match road.class {
        _ if road.roundabout || road.lanes_forward + road.lanes_backward == 1 => DEFAULT_LANE_WIDTH_M,
        RoadClass::Motorway | RoadClass::Trunk | RoadClass::Primary | RoadClass::Secondary => DEFAULT_LANE_WIDTH_M,
        RoadClass::Tertiary => 3.3,
        RoadClass::Residential if road.highway == Some("living_street") => 2.75,
        RoadClass::Residential => MIN_HEAVY_LANE_WIDTH_M,
    }
}

/// Sets the widths of a road whose lanes and class are known.
pub(super) fn apply_width(tags: OsmTags, road: &mut Road, warnings: &mut WarningCounts) {
    let width_m = ["width:carriageway", "width"].into_iter().find_map(|key| {
        tags.parse(key, "with an odd `width`, given the usual one", warnings, |text| {
            parse_length_m(text, MAX_ROAD_WIDTH_M)
        })
    });
    let width_m = width_m.map(f64::from);
    let mapped_lanes = tags.get("lanes").and_then(|text| plain_number(text, 1.0..=f64::MAX));
    // Mappers also write `lanes=1` on a street that is wide enough for two and has no centre line.
    let has_one_lane = match width_m {
        Some(width_m) => width_m < MIN_TWO_LANE_WIDTH_M && mapped_lanes.is_none_or(|lanes| lanes == 1.0),
        None => mapped_lanes == Some(1.0) && !tags.has("lanes:forward") && !tags.has("lanes:backward"),
    };
    let takes_turns = tags.get("oneway") == Some("alternating");
    if (has_one_lane || takes_turns) && [road.lanes_forward, road.lanes_backward] == [1, 1] {
        let track_m = width_m.unwrap_or(USUAL_SINGLE_TRACK_M).clamp(MIN_LANE_WIDTH_M, MIN_TWO_LANE_WIDTH_M);
        (road.single_track_width_m, road.lane_width_m) = (Some(track_m), MIN_HEAVY_LANE_WIDTH_M);
        road.traffic_weight /= 2.0;
        return;
    }
    let has_buses = road.class > RoadClass::Residential || road.roundabout || !road.access[1].allows(VehicleClass::Car);
    let has_lane_changes = road.lanes_forward.max(road.lanes_backward) > 1;
    let least_m = if has_buses || has_lane_changes { MIN_HEAVY_LANE_WIDTH_M } else { MIN_LANE_WIDTH_M };
    let lanes = f64::from(road.lanes_forward + road.lanes_backward);
    let wanted_m = width_m.map_or(usual_lane_width_m(road), |width_m| (width_m / lanes * 20.0).round() / 20.0);
    if width_m.is_some() && wanted_m < least_m - 0.3 {
        tags.warn("width", "too narrow for its lanes, and widened", warnings);
    }
    road.lane_width_m = wanted_m.clamp(least_m, MAX_LANE_WIDTH_M);
}
