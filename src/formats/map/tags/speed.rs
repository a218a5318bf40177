//! Reads a way's speed limits, in their many spellings.

use std::ops::RangeInclusive;

use super::{OsmTags, number_and_unit};
use crate::formats::map::warnings::WarningCounts;

/// The speed limits that a road may have.
pub(crate) const SPEED_LIMIT_RANGE_KM_H: RangeInclusive<f64> = 5.0..=200.0;
const KM_PER_MILE: f64 = 1.609_344;
/// The speed that drivers keep to where there is no limit.
const UNLIMITED_KM_H: f64 = 130.0;
/// The keys that name the rule behind a limit. They give the limit where `maxspeed` is missing.
const ZONE_KEYS: [&str; 4] = ["zone:maxspeed", "maxspeed:type", "source:maxspeed", "zone:traffic"];
/// The statutory limits for cars in km/h: in towns, outside them, on expressways and on motorways.
#[rustfmt::skip]
const NATIONAL_LIMITS_KM_H: [(&str, [u8; 4]); 36] = [
    ("at", [50, 100, 100, 130]), ("be", [50, 90, 120, 120]), ("be-bru", [30, 70, 120, 120]),
    ("be-vlg", [50, 70, 120, 120]), ("be-wal", [50, 90, 120, 120]), ("bg", [50, 90, 120, 140]),
    ("by", [60, 90, 110, 110]), ("ch", [50, 80, 100, 120]), ("cz", [50, 90, 110, 130]), ("de", [50, 100, 100, 130]),
    ("dk", [50, 80, 80, 130]), ("ee", [50, 90, 90, 110]), ("es", [50, 90, 90, 120]), ("fi", [50, 80, 100, 120]),
    ("fr", [50, 80, 110, 130]), ("gr", [50, 90, 110, 130]), ("hr", [50, 90, 110, 130]), ("hu", [50, 90, 110, 130]),
    ("it", [50, 90, 110, 130]), ("jp", [60, 60, 60, 100]), ("lt", [50, 90, 120, 130]), ("lu", [50, 90, 90, 130]),
    ("lv", [50, 90, 90, 110]), ("nl", [50, 80, 100, 130]), ("no", [50, 80, 80, 110]), ("pl", [50, 90, 120, 140]),
    ("pt", [50, 90, 100, 120]), ("ro", [50, 90, 100, 130]), ("rs", [50, 80, 100, 130]), ("ru", [60, 90, 90, 110]),
    ("se", [50, 70, 90, 110]), ("si", [50, 90, 110, 130]), ("sk", [50, 90, 90, 130]), ("tr", [50, 90, 110, 120]),
    ("ua", [50, 90, 110, 130]), ("za", [60, 100, 100, 120]),
];
/// The same for a country that is not listed.
const USUAL_LIMITS_KM_H: [u8; 4] = [50, 80, 100, 130];
const BRITISH_LIMITS_MPH: [u8; 4] = [30, 60, 70, 70];

/// The limits along and against the order of a way's nodes, where its tags state them.
pub(super) fn parse_speed_limits_km_h(
    tags: OsmTags,
    usual_km_h: f64,
    warnings: &mut WarningCounts,
) -> [Option<f64>; 2] {
    let [both, along, against] = ["maxspeed", "maxspeed:forward", "maxspeed:backward"].map(|key| {
        tags.parse(key, "with an odd `maxspeed`, given the usual one", warnings, |text| {
            parse_maxspeed_km_h(text, usual_km_h)
        })
    });
    // These keys also hold values such as `sign`, which say nothing of the limit.
    let by_zone =
        |key| parse_maxspeed_km_h(&tags.get(key).filter(|text| text.contains(':'))?.to_lowercase(), usual_km_h);
    let both = both.or_else(|| ZONE_KEYS.into_iter().find_map(by_zone));
    [along.or(both), against.or(both)]
}

/// Parses a speed limit. A variable limit becomes `usual_km_h`, and an unknown or implausible one gives `None`.
fn parse_maxspeed_km_h(text: &str, usual_km_h: f64) -> Option<f64> {
    let (region, limit) = text.split_once(':').unwrap_or(("", text));
    let country = region.split('-').next().unwrap_or_default();
    let is_british = matches!(country, "gb" | "uk");
    let listed = |code: &str| NATIONAL_LIMITS_KM_H.iter().find(|(name, _)| *name == code).map(|(_, limits)| *limits);
    let national = |kind: usize| match is_british || limit.starts_with("nsl") || limit == "national" {
        true => f64::from(BRITISH_LIMITS_MPH[kind]) * KM_PER_MILE,
        false => f64::from(listed(region).or_else(|| listed(country)).unwrap_or(USUAL_LIMITS_KM_H)[kind]),
    };
    let speed = match limit {
        "none" => UNLIMITED_KM_H,
        "walk" => 7.0,
        "living_street" if matches!(country, "de" | "at") => 7.0,
        "living_street" => 15.0,
        "bicycle_road" => 30.0,
        "signals" | "variable" => usual_km_h,
        "nsl_restricted" | "urban" if region == "gb-wls" => 20.0 * KM_PER_MILE,
        "urban" | "nsl_restricted" => national(0),
        "rural" | "nsl_single" | "national" => national(1),
        "trunk" | "motorroad" | "expressway" | "nsl_dual" => national(2),
        "motorway" => national(3),
        _ => match number_and_unit(limit.trim_start_matches("zone").trim_start_matches(':'))? {
            (number, "") if is_british || country == "us" => number * KM_PER_MILE,
            (number, "" | "km/h" | "kmh" | "kph") => number,
            (number, "mph") => number * KM_PER_MILE,
            _ => return None,
        },
    };
    SPEED_LIMIT_RANGE_KM_H.contains(&speed).then_some(speed)
}
