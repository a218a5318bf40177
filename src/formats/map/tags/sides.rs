//! Reads the tags that say what lies along each side of a road: a pavement, and parking.

use super::OsmTags;
use crate::roads::RoadSide;

/// The left and the right side, as seen in the order of the way's nodes.
pub(super) fn parse_sides(tags: OsmTags) -> [RoadSide; 2] {
    ["left", "right"]
        .map(|side| RoadSide { has_pavement: has_pavement(tags, side), has_parking: has_parking(tags, side) })
}

fn has_pavement(tags: OsmTags, side: &str) -> Option<bool> {
    let values = [tags.get_suffixed("sidewalk", side), tags.get("sidewalk:both"), tags.get("sidewalk")];
    values.into_iter().flatten().find_map(|value| match value {
        "both" | "yes" | "separate" => Some(true),
        "left" | "right" => Some(value == side),
        "no" | "none" => Some(false),
        _ => None,
    })
}

/// Maps have both the present scheme of tags and that of `parking:lane`, which it replaced in 2022.
fn has_parking(tags: OsmTags, side: &str) -> Option<bool> {
    let values = ["parking", "parking:lane"]
        .into_iter()
        .flat_map(|stem| [side, "both"].map(|suffix| tags.get_suffixed(stem, suffix)));
    values.flatten().find_map(|value| match value {
        "yes" | "lane" | "street_side" | "on_kerb" | "half_on_kerb" | "shoulder" | "separate" => Some(true),
        "parallel" | "diagonal" | "perpendicular" | "marked" => Some(true),
        "no" | "none" | "no_parking" | "no_stopping" | "no_standing" | "fire_lane" => Some(false),
        _ => None,
    })
}
