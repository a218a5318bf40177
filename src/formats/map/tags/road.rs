//! Reads the tags of a drivable way: its class, speed limit, level, access and name.

use super::access::parse_access;
use super::bus_lanes::BusLanePlaces;
use super::lanes::{LaneMarking, parse_lanes};
use super::oneway::{TravelDirection, parse_oneway};
use super::sides::parse_sides;
use super::speed::parse_speed_limits_km_h;
use super::width::apply_width;
use super::{OsmTags, plain_number};
use crate::formats::map::warnings::WarningCounts;
use crate::roads::{AccessMask, Road, RoadClass, RoadShape, RoadStructure, Side, VehicleClass};

/// The key that marks a way with a rule that holds only on a part of it, at certain times or for some vehicles.
pub(in crate::formats::map) const PARTIAL_RULE_KEY: &str = "partial_rule";

/// A road as its way's tags describe it. The road's nodes, lane arrows and bus lanes are filled in later.
pub(in crate::formats::map) struct DrivableWay {
    pub road: Road,
    /// Whether the road is one-way against the order of the way's nodes.
    pub reversed: bool,
    pub driving_side: Option<Side>,
    /// The arrows of each lane, in the forward and in the backward direction of travel.
    pub markings: [Vec<LaneMarking>; 2],
    pub bus_lanes: [BusLanePlaces; 2],
}

/// The drivable values of `highway`, each with its class and its usual limit in km/h.
const HIGHWAYS: [(&str, RoadClass, f64); 16] = [
    ("motorway", RoadClass::Motorway, 110.0),
    ("trunk", RoadClass::Trunk, 80.0),
    ("primary", RoadClass::Primary, 60.0),
    ("secondary", RoadClass::Secondary, 50.0),
    ("tertiary", RoadClass::Tertiary, 50.0),
    ("motorway_link", RoadClass::Motorway, 60.0),
    ("trunk_link", RoadClass::Trunk, 60.0),
    ("primary_link", RoadClass::Primary, 60.0),
    ("secondary_link", RoadClass::Secondary, 50.0),
    ("tertiary_link", RoadClass::Tertiary, 50.0),
    ("unclassified", RoadClass::Residential, 50.0),
    ("residential", RoadClass::Residential, 40.0),
    ("road", RoadClass::Residential, 40.0),
    ("living_street", RoadClass::Residential, 15.0),
    ("busway", RoadClass::Tertiary, 50.0),
    ("bus_guideway", RoadClass::Tertiary, 50.0),
];
/// The keys that give a road's direction for cars, the most specific first.
const ONEWAY_KEYS: [&str; 4] = ["oneway:motorcar", "oneway:motor_vehicle", "oneway:vehicle", "oneway"];

/// A drivable value of `highway`, with its class.
pub(in crate::formats) fn highway_class(value: &str) -> Option<(&'static str, RoadClass)> {
    HIGHWAYS.into_iter().find(|(name, ..)| *name == value).map(|(name, class, _)| (name, class))
}

/// Returns `None` unless the way is a road for motor vehicles.
pub(in crate::formats::map) fn parse_drivable(tags: OsmTags, warnings: &mut WarningCounts) -> Option<DrivableWay> {
    // A street that was merged from several ways lists all their values, and the most important one counts.
    let values = tags.get("highway")?.split(';');
    let is_listed = |name: &str| values.clone().any(|value| value.trim().eq_ignore_ascii_case(name));
    let Some((highway, class, usual_km_h)) = HIGHWAYS.into_iter().find(|(name, ..)| is_listed(name)) else {
        let bus_key = ["bus", "psv"].into_iter().find(|key| matches!(tags.get(key), Some("yes" | "designated")));
        if let Some(key) = bus_key.filter(|_| is_listed("service") || is_listed("pedestrian")) {
            tags.warn(key, "for buses on a service road or in a pedestrian zone, which is left out", warnings);
        }
        return None;
    };
    if tags.get("area") == Some("yes") {
        return None;
    }
    let (slip, roundabout) =
        (highway.ends_with("_link"), matches!(tags.get("junction"), Some("roundabout" | "circular")));
    let is_one_way = roundabout || class == RoadClass::Motorway && !tags.has("lanes:backward");
    let direction = ONEWAY_KEYS
        .into_iter()
        .find_map(|key| tags.parse(key, "with an odd `oneway`, ignored", warnings, parse_oneway));
    let direction = direction.unwrap_or(if is_one_way { TravelDirection::Along } else { TravelDirection::Both });
    let mut lanes = parse_lanes(tags, direction, if class == RoadClass::Motorway && !slip { 2 } else { 1 }, warnings);
    let mut limits_km_h = parse_speed_limits_km_h(tags, usual_km_h, warnings);
    let mut access = parse_access(
        tags,
        if highway.starts_with("bus") { VehicleClass::Bus.into() } else { AccessMask::ALL },
        warnings,
    );
    let mut reversed = direction == TravelDirection::Against;
    if reversed {
        limits_km_h.reverse();
        access.reverse();
    }
    for (index, access) in access.iter_mut().enumerate() {
        // The tags of a bus lane are more specific than those that close its road.
        let bus_lanes = &mut lanes.bus_lanes[index];
        if !access.allows(VehicleClass::Bus) && (bus_lanes.count() == 0 || tags.get("bus").is_some()) {
            *bus_lanes = BusLanePlaces::default();
        }
        if lanes.counts[index] == 0 {
            *access = AccessMask::NONE;
        }
        if bus_lanes.count() > 0 {
            *access |= VehicleClass::Bus.into();
        }
        if *access == VehicleClass::Bus.into() {
            bus_lanes.at_kerb += std::mem::take(&mut lanes.counts[index]);
            lanes.markings[index].clear();
        }
    }
    // The forward direction is the more open one, so that a one-way road runs in the order of its nodes.
    let openness = access.map(|classes| (classes.allows(VehicleClass::Car), classes.is_open()));
    if openness[1] > openness[0] {
        limits_km_h.reverse();
        access.reverse();
        lanes.counts.reverse();
        lanes.markings.reverse();
        lanes.bus_lanes.reverse();
        reversed = !reversed;
    }
    let private = !access[0].is_open();
    if !private && !access[1].is_open() {
        (lanes.counts[1], lanes.markings[1]) = (0, Vec::new());
    }
    let [lanes_forward, lanes_backward] = [0, 1].map(|index| lanes.counts[index] + lanes.bus_lanes[index].count());
    if lanes_backward == 0 {
        (limits_km_h[1], access[1]) = (limits_km_h[0], access[0]);
    }
    count_unapplied_rules(tags, warnings);

    let [forward_m_s, backward_m_s] = limits_km_h.map(|limit_km_h| (limit_km_h.unwrap_or(usual_km_h) / 3.6) as f32);
    let (structure, name) =
        (parse_structure(tags), ["name", "name:en", "ref"].into_iter().find_map(|key| tags.get(key)));
    let mut sides = if class < RoadClass::Motorway { parse_sides(tags) } else { Default::default() };
    if reversed {
        sides.reverse();
    }
    let mut road = Road {
        lanes_forward: lanes_forward.max(1),
        lanes_backward,
        class,
        speed_limit_m_s: forward_m_s,
        backward_limit_m_s: Some(backward_m_s).filter(|&limit_m_s| limit_m_s != forward_m_s),
        is_limit_stated: limits_km_h.iter().any(Option::is_some),
        access,
        level: parse_level(tags, structure, warnings),
        structure,
        private,
        roundabout,
        slip,
        sides,
        is_bus_route: (RoadClass::Tertiary..RoadClass::Trunk).contains(&class) && !slip,
        name: name.map(str::to_owned),
        latin_name: tags.get("name:en").filter(|_| !name.is_some_and(is_drawable)).map(str::to_owned),
        highway: Some(highway),
        ..Road::new(RoadShape::Mapped { nodes: Vec::new() })
    };
    apply_width(tags, &mut road, warnings);
    let driving_side = tags.get("driving_side").and_then(|side| match side {
        "left" => Some(Side::Left),
        "right" => Some(Side::Right),
        _ => None,
    });
    Some(DrivableWay { road, reversed, driving_side, markings: lanes.markings, bus_lanes: lanes.bus_lanes })
}

/// Whether the interface's font, which has only Latin, Greek and Cyrillic, can show a name.
fn is_drawable(name: &str) -> bool {
    name.chars().all(|letter| matches!(letter, ' '..='\u{52F}' | '\u{1E00}'..='\u{218F}'))
}

/// Counts the tags that bear on driving and that the simulation does not honour.
fn count_unapplied_rules(tags: OsmTags, warnings: &mut WarningCounts) {
    const TIMED_STEMS: [&str; 9] =
        ["access", "vehicle", "motor_vehicle", "motorcar", "hgv", "oneway", "maxspeed", "maxweight", "lanes"];
    let is_timed = |key: &str| key.ends_with(":conditional") && TIMED_STEMS.iter().any(|stem| key.starts_with(stem));
    let is_partial_limit =
        |key: &str| ["maxspeed:lanes", "maxspeed:hgv", "maxspeed:bus"].iter().any(|stem| key.starts_with(stem));
    let mut count = |is_match: &dyn Fn(&str) -> bool, problem| {
        if let Some((key, _)) = tags.pairs.iter().find(|(key, _)| is_match(key)) {
            tags.warn(key, problem, warnings);
        }
    };
    count(&is_timed, "with a rule for certain times or conditions, which is not applied");
    count(&is_partial_limit, "with a speed limit for one lane or kind of vehicle, which is not applied");
    count(
        &|key| key == PARTIAL_RULE_KEY,
        "with a rule for a part of its length, certain times or some vehicles, which is not applied",
    );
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
