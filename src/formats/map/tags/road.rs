//! Reads the tags of a drivable way: its class, speed limit, level, access and name.

use super::lanes::{LaneMarking, parse_lanes};
use super::oneway::{TravelDirection, parse_oneway};
use super::speed::parse_maxspeed_km_h;
use super::{OsmTags, plain_number};
use crate::formats::map::warnings::WarningCounts;
use crate::roads::{Road, RoadClass, RoadShape, RoadStructure};

/// A road as its way's tags describe it. The road's nodes and lane arrows are filled in later.
pub(in crate::formats::map) struct DrivableWay {
    pub road: Road,
    /// Whether the road is one-way against the order of the way's nodes.
    pub reversed: bool,
    /// The arrows of each lane, in the forward and in the backward direction of travel.
    pub markings: [Vec<LaneMarking>; 2],
}

/// Returns `None` unless the way is a road for motor vehicles.
pub(in crate::formats::map) fn parse_drivable(tags: OsmTags, warnings: &mut WarningCounts) -> Option<DrivableWay> {
    let highway = tags.get("highway")?.split(';').next()?.trim().to_ascii_lowercase();
    let (kind, slip) = highway.strip_suffix("_link").map_or((&*highway, false), |kind| (kind, true));
    let (class, usual_km_h) = match kind {
        "motorway" => (RoadClass::Motorway, 110.0),
        "trunk" => (RoadClass::Trunk, 80.0),
        "primary" => (RoadClass::Primary, 60.0),
        "secondary" => (RoadClass::Secondary, 50.0),
        "tertiary" => (RoadClass::Tertiary, 50.0),
        "unclassified" if !slip => (RoadClass::Residential, 50.0),
        "residential" if !slip => (RoadClass::Residential, 40.0),
        "living_street" if !slip => (RoadClass::Residential, 15.0),
        _ => return None,
    };
    if tags.get("area") == Some("yes") {
        return None;
    }
    let roundabout = matches!(tags.get("junction"), Some("roundabout" | "circular"));
    let implied =
        if roundabout || class == RoadClass::Motorway { TravelDirection::Along } else { TravelDirection::Both };
    let direction = tags.parse("oneway", "with an odd `oneway`, ignored", warnings, parse_oneway).unwrap_or(implied);
    let lanes = parse_lanes(tags, direction, if class == RoadClass::Motorway && !slip { 2 } else { 1 }, warnings);

    let usual_km_h = if slip { f64::min(usual_km_h, 60.0) } else { usual_km_h };
    let limit_km_h = ["maxspeed", "maxspeed:forward", "maxspeed:backward"].into_iter().find_map(|key| {
        tags.parse(key, "with an odd `maxspeed`, given the usual one", warnings, |text| {
            parse_maxspeed_km_h(text, usual_km_h)
        })
    });
    let structure = parse_structure(tags);
    let road = Road {
        lanes_forward: lanes.counts[0],
        lanes_backward: lanes.counts[1],
        class,
        speed_limit_m_s: (limit_km_h.unwrap_or(usual_km_h) / 3.6) as f32,
        level: parse_level(tags, structure, warnings),
        structure,
        private: is_private(tags, warnings),
        roundabout,
        slip,
        name: display_name(tags).map(str::to_owned),
        ..Road::new(RoadShape::Mapped { nodes: Vec::new() })
    };
    Some(DrivableWay { road, reversed: direction == TravelDirection::Against, markings: lanes.markings })
}

/// The name to show for a road. The interface's font has only Latin, Greek and Cyrillic, so other scripts fall back to
/// `name:en`.
fn display_name<'a>(tags: OsmTags<'a>) -> Option<&'a str> {
    let is_drawable =
        |name: &&str| name.chars().all(|letter| matches!(letter, ' '..='\u{52F}' | '\u{1E00}'..='\u{218F}'));
    tags.get("name")
        .filter(is_drawable)
        .or_else(|| ["name:en", "name", "ref"].into_iter().find_map(|key| tags.get(key)))
}

fn parse_structure(tags: OsmTags) -> RoadStructure {
    // These kinds of tunnel are a roof over a road that stays on the ground.
    let is_roofed = matches!(tags.get("tunnel"), Some("building_passage" | "avalanche_protector" | "culvert"));
    match (tags.has("bridge"), tags.has("tunnel") && !is_roofed) {
        (true, _) => RoadStructure::Bridge,
        (false, true) => RoadStructure::Tunnel,
        (false, false) => RoadStructure::Ground,
    }
}

/// The road's `layer`. A bridge without one is at level 1, and a tunnel at level -1.
fn parse_level(tags: OsmTags, structure: RoadStructure, warnings: &mut WarningCounts) -> i8 {
    let layer = tags.parse("layer", "with an odd `layer`, ignored", warnings, |text| plain_number(text, -9.0..=9.0));
    match (layer.unwrap_or(0.0) as i8, structure) {
        (0, RoadStructure::Bridge) => 1,
        (0, RoadStructure::Tunnel) => -1,
        (layer, _) => layer,
    }
}

/// Whether a road is closed to ordinary cars. The most specific access tag decides, and the most open of its values
/// wins.
fn is_private(tags: OsmTags, warnings: &mut WarningCounts) -> bool {
    let is_closed = |value: &str| match value.trim() {
        "yes" | "permissive" | "designated" | "destination" | "customers" | "discouraged" | "public" | "official"
        | "unknown" => Some(false),
        "no" | "private" | "permit" | "delivery" | "agricultural" | "forestry" | "military" | "emergency" | "psv"
        | "bus" | "residents" => Some(true),
        _ => None,
    };
    let is_private = ["motorcar", "motor_vehicle", "vehicle", "access"].into_iter().find_map(|key| {
        let is_private = tags.get(key)?.to_lowercase().split(';').filter_map(is_closed).min();
        if is_private.is_none() {
            tags.warn(key, "with an odd access tag, ignored", warnings);
        }
        is_private
    });
    is_private.unwrap_or(false)
}
