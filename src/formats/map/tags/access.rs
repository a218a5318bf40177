//! Reads who may use a way or pass a barrier: access tags, and limits on size and weight.

use super::{OsmTags, number_and_unit, parse_length_m};
use crate::formats::map::warnings::WarningCounts;
use crate::roads::{AccessMask, VehicleClass};
use crate::traffic::VehicleKind;

const TONNES_PER_SHORT_TON: f64 = 0.907_185;
const POUNDS_PER_SHORT_TON: f64 = 2000.0;
const MAX_LIMIT_M: f64 = 100.0;

/// The access keys that apply to a class of vehicle, the most specific first.
fn access_keys(class: VehicleClass) -> &'static [&'static str] {
    match class {
        VehicleClass::Car => &["motorcar", "motor_vehicle", "vehicle", "access"],
        VehicleClass::Van => &["goods", "motorcar", "motor_vehicle", "vehicle", "access"],
        VehicleClass::Bus => &["bus", "psv", "motorcar", "motor_vehicle", "vehicle", "access"],
        VehicleClass::Lorry => &["hgv", "motorcar", "motor_vehicle", "vehicle", "access"],
    }
}

/// The laden weight that a weight limit is compared with.
fn weight_t(class: VehicleClass) -> f64 {
    match class {
        VehicleClass::Car => 1.5,
        VehicleClass::Van => 3.5,
        VehicleClass::Bus => 16.0,
        VehicleClass::Lorry => 18.0,
    }
}

/// Whether an access value lets ordinary traffic through. Of several values, the most open wins.
pub(super) fn is_open_value(text: &str) -> Option<bool> {
    let is_any = |value: &str, words: &[&str]| words.iter().any(|word| value.trim().eq_ignore_ascii_case(word));
    let open =
        ["yes", "permissive", "designated", "destination", "customers", "discouraged", "public", "official", "unknown"];
    let closed = [
        "no",
        "private",
        "permit",
        "delivery",
        "agricultural",
        "forestry",
        "military",
        "emergency",
        "psv",
        "bus",
        "residents",
    ];
    text.split(';')
        .filter_map(|value| Some(is_any(value, &open)).filter(|&is_open| is_open || is_any(value, &closed)))
        .max()
}

/// The classes that may go along and against the order of a way's nodes. `usual` holds where no tag decides.
pub(super) fn parse_access(tags: OsmTags, usual: AccessMask, warnings: &mut WarningCounts) -> [AccessMask; 2] {
    let is_access_key = |key: &str| {
        let mode = key.trim_end_matches(":forward").trim_end_matches(":backward");
        matches!(mode, "access" | "vehicle" | "motor_vehicle" | "motorcar" | "goods" | "hgv" | "psv" | "bus")
    };
    let mut has_access_tag = false;
    for &(key, value) in tags.pairs.iter().filter(|(key, _)| is_access_key(key)) {
        has_access_tag = true;
        if is_open_value(value).is_none() {
            tags.warn(key, "with an odd access tag, ignored", warnings);
        }
    }
    let fitting = classes_that_fit(tags, warnings);
    if !has_access_tag {
        return [fitting & usual; 2];
    }
    ["forward", "backward"].map(|direction| {
        let is_open = |&class: &VehicleClass| {
            let values = access_keys(class).iter().flat_map(|key| [tags.get_suffixed(key, direction), tags.get(key)]);
            let opens_to_class = |text: &str| {
                let is_named = class == VehicleClass::Bus && matches!(text, "psv" | "bus");
                is_open_value(text).map(|is_open| is_open || is_named)
            };
            values.flatten().find_map(opens_to_class).unwrap_or(usual.allows(class))
        };
        fitting & VehicleClass::ALL.into_iter().filter(is_open).collect()
    })
}

fn classes_that_fit(tags: OsmTags, warnings: &mut WarningCounts) -> AccessMask {
    if !tags.pairs.iter().any(|(key, _)| key.starts_with("max") && !key.starts_with("maxspeed")) {
        return AccessMask::ALL;
    }
    let mut least = |keys: &[&str], parse: fn(&str) -> Option<f64>| {
        let parse_limit = |text: &str| match text {
            "none" | "default" | "below_default" | "no_sign" | "no_indications" | "unsigned" => Some(f64::MAX),
            _ => parse(text),
        };
        let limits = keys
            .iter()
            .filter_map(|key| tags.parse(key, "with an odd limit on size or weight, ignored", warnings, parse_limit));
        limits.fold(f64::MAX, f64::min)
    };
    let length = |text: &str| parse_length_m(text, MAX_LIMIT_M).map(f64::from);
    let height_m = least(&["maxheight", "maxheight:physical"], length);
    let width_m = least(&["maxwidth", "maxwidth:physical"], length);
    let length_m = least(&["maxlength"], length);
    let weight_limit_t = least(&["maxweight", "maxweightrating"], parse_weight_t);
    let lorry_limit_t = least(&["maxweight:hgv", "maxweightrating:hgv"], parse_weight_t);
    let is_bus_exempt = ["maxweight:bus", "maxweight:psv"].iter().any(|key| tags.get(key) == Some("none"));
    let fits = |kind: &VehicleKind| {
        let (body, class) = (kind.body(), kind.built_in_type().class);
        let limit_t = match class {
            VehicleClass::Bus if is_bus_exempt => f64::MAX,
            VehicleClass::Lorry => weight_limit_t.min(lorry_limit_t),
            _ => weight_limit_t,
        };
        let sizes_m = [(body.height_m, height_m), (body.width_m, width_m), (body.length_m, length_m)];
        sizes_m.iter().all(|&(size_m, limit_m)| f64::from(size_m) <= limit_m) && weight_t(class) <= limit_t
    };
    VehicleKind::ALL.iter().filter(|kind| fits(kind)).map(|kind| kind.built_in_type().class).collect()
}

fn parse_weight_t(text: &str) -> Option<f64> {
    let weight_t = match number_and_unit(text)? {
        (tonnes, "" | "t") => tonnes,
        (kilograms, "kg") => kilograms / 1000.0,
        (short_tons, "st") => short_tons * TONNES_PER_SHORT_TON,
        (pounds, "lbs" | "lb") => pounds / POUNDS_PER_SHORT_TON * TONNES_PER_SHORT_TON,
        _ => return None,
    };
    (weight_t > 0.0).then_some(weight_t)
}

/// The classes that may pass a node, or `None` if it is no barrier or stops nobody.
pub(in crate::formats::map) fn parse_barrier(tags: OsmTags, warnings: &mut WarningCounts) -> Option<AccessMask> {
    let is_usually_open = match tags.get("barrier")? {
        "no" => return None,
        "bollard"
        | "block"
        | "chain"
        | "rope"
        | "jersey_barrier"
        | "cycle_barrier"
        | "motorcycle_barrier"
        | "kissing_gate"
        | "stile"
        | "turnstile"
        | "full-height_turnstile"
        | "debris"
        | "log"
        | "planter"
        | "fence"
        | "wall"
        | "guard_rail"
        | "bus_trap"
        | "sump_buster"
        | "tank_trap"
        | "barrier_board"
        | "yes" => false,
        _ => tags.get("locked") != Some("yes"),
    };
    let usual = match tags.get("barrier") {
        Some("bus_trap") => VehicleClass::Bus.into(),
        _ if is_usually_open => AccessMask::ALL,
        _ => AccessMask::NONE,
    };
    let [along, against] = parse_access(tags, usual, warnings);
    Some(along & against).filter(|&passing| passing != AccessMask::ALL)
}
