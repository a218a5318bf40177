//! Reads the tags of a turn restriction.

use super::OsmTags;
use crate::formats::map::warnings::WarningCounts;
use crate::roads::{AccessMask, VehicleClass};

/// What a turn restriction asks, and of whom.
#[derive(Clone, Copy)]
pub(in crate::formats::map) struct RestrictionRule {
    /// True for `only_*`, which names the one allowed turn, and false for `no_*`.
    pub only: bool,
    pub classes: AccessMask,
}

/// The classes that a mode of transport stands for, in `except` or after `restriction:`.
fn classes_of(mode: &str) -> AccessMask {
    match mode.trim() {
        "" | "motorcar" | "motor_vehicle" | "vehicle" => AccessMask::ALL,
        "bus" | "psv" => VehicleClass::Bus.into(),
        "hgv" => VehicleClass::Lorry.into(),
        "goods" => VehicleClass::Van.into(),
        _ => AccessMask::NONE,
    }
}

/// Returns `None` unless the restriction applies to some class at all hours.
pub(in crate::formats::map) fn parse_restriction(
    tags: OsmTags,
    warnings: &mut WarningCounts,
) -> Option<RestrictionRule> {
    let timed_keys = ["restriction:conditional", "hour_on", "day_on", "date_on", "time"];
    if let Some(key) = timed_keys.into_iter().find(|key| tags.get(key).is_some()) {
        tags.warn(key, "with a turn restriction for certain times, which is not applied", warnings);
        if key != timed_keys[0] {
            return None;
        }
    }
    let modes = ["motorcar", "motor_vehicle", "vehicle", "", "hgv", "bus", "psv", "goods"];
    let value_for =
        |mode: &str| if mode.is_empty() { tags.get("restriction") } else { tags.get_suffixed("restriction", mode) };
    let (mode, value) = modes.into_iter().find_map(|mode| Some((mode, value_for(mode)?)))?;
    let for_mode = tags.get("type").and_then(|kind| kind.strip_prefix("restriction:")).unwrap_or_default();
    let exempt =
        tags.get("except").into_iter().flat_map(|modes| modes.split([';', ','])).filter(|it| !it.trim().is_empty());
    let classes = exempt.fold(classes_of(mode) & classes_of(for_mode), |classes, mode| classes & !classes_of(mode));
    let only = match value.split('_').next() {
        _ if !classes.is_open() || value.ends_with("_on_red") => return None,
        Some("only") => true,
        Some("no") => false,
        Some("none") => return None,
        _ => {
            let key = format!("restriction:{mode}");
            tags.warn(key.trim_end_matches(':'), "with an odd `restriction`, ignored", warnings);
            return None;
        }
    };
    Some(RestrictionRule { only, classes })
}
