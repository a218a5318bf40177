//! Reads the tags of a turn restriction.

use super::OsmTags;
use crate::formats::map::warnings::WarningCounts;

/// Whether a turn restriction is `only_*` (true) or `no_*` (false). Returns `None` unless it applies to cars at all
/// hours.
pub(in crate::formats::map) fn restriction_is_only(tags: OsmTags, warnings: &mut WarningCounts) -> Option<bool> {
    let keys = ["restriction:motorcar", "restriction:motor_vehicle", "restriction:vehicle", "restriction"];
    let timed_keys = ["restriction:conditional", "hour_on", "day_on", "date_on", "time"];
    if let Some(key) = timed_keys.into_iter().find(|key| tags.get(key).is_some()) {
        tags.warn(key, "with a turn restriction for certain times, which is not applied", warnings);
        if key != timed_keys[0] {
            return None;
        }
    }
    let (key, value) = keys.into_iter().find_map(|key| Some((key, tags.get(key)?)))?;
    let is_cars = |vehicles: &str| matches!(vehicles.trim(), "motorcar" | "motor_vehicle" | "vehicle");
    if tags.get("except").is_some_and(|exempt| exempt.split([';', ',']).any(is_cars)) || value.ends_with("_on_red") {
        return None;
    }
    match value.split('_').next() {
        Some("only") => Some(true),
        Some("no") => Some(false),
        Some("none") => None,
        _ => {
            tags.warn(key, "with an odd `restriction`, ignored", warnings);
            None
        }
    }
}
