//! Reads the `maxspeed` tag in its many spellings.

use std::ops::RangeInclusive;

use super::number_and_unit;

/// The speed limits that a road may have.
pub(crate) const SPEED_LIMIT_RANGE_KM_H: RangeInclusive<f64> = 5.0..=200.0;
const KM_PER_MILE: f64 = 1.609_344;

/// Parses a speed limit. A variable limit becomes `usual_km_h`, and an unknown or implausible one gives `None`.
pub(super) fn parse_maxspeed_km_h(text: &str, usual_km_h: f64) -> Option<f64> {
    let (country, limit) = text.split_once(':').unwrap_or(("", text));
    let speed = match limit {
        "none" | "motorway" => 130.0,
        "walk" => 7.0,
        "living_street" => 15.0,
        "signals" | "variable" => usual_km_h,
        "urban" => 50.0,
        "rural" => 80.0,
        "trunk" => 100.0,
        "nsl_restricted" => 30.0 * KM_PER_MILE,
        "nsl_single" | "national" => 60.0 * KM_PER_MILE,
        "nsl_dual" => 70.0 * KM_PER_MILE,
        _ => match number_and_unit(limit.trim_start_matches("zone").trim_start_matches(':'))? {
            (number, "") if matches!(country, "gb" | "uk" | "us") => number * KM_PER_MILE,
            (number, "" | "km/h" | "kmh" | "kph") => number,
            (number, "mph") => number * KM_PER_MILE,
            _ => return None,
        },
    };
    SPEED_LIMIT_RANGE_KM_H.contains(&speed).then_some(speed)
}
