//! Reads the tags of scenery: buildings, land cover, waterways and coastlines.

use super::{OsmTags, number_and_unit, plain_number};
use crate::formats::map::warnings::WarningCounts;
use crate::scenery::mapped::{BuildingUse, MappedBuilding, MappedCover};

const M_PER_FOOT: f64 = 0.3048;
/// The greatest plausible height of a building, which is a little over that of the tallest in the world.
const MAX_HEIGHT_M: f64 = 1000.0;
const MAX_LEVELS: f64 = 200.0;
/// The greatest plausible width of a river that is mapped as a line. A wider river is mapped as an area.
const MAX_WATERWAY_WIDTH_M: f64 = 200.0;

/// The scenery that a way's or a multipolygon's tags describe.
#[derive(Clone, PartialEq)]
pub(in crate::formats::map) enum FeatureKind {
    /// A building whose outlines have yet to be filled in.
    Building(MappedBuilding),
    LandCover(MappedCover),
    Waterway {
        width_m: f32,
    },
    Coastline,
}

impl FeatureKind {
    pub(in crate::formats::map) fn is_line(&self) -> bool {
        matches!(self, Self::Waterway { .. } | Self::Coastline)
    }
}

/// Returns `None` if the tags describe nothing that is drawn, or something underground.
pub(in crate::formats::map) fn parse_feature(tags: OsmTags, warnings: &mut WarningCounts) -> Option<FeatureKind> {
    if tags.get("location") == Some("underground") {
        None
    } else if tags.has("building") {
        Some(FeatureKind::Building(parse_building(tags, warnings)))
    } else if tags.get("natural") == Some("coastline") {
        Some(FeatureKind::Coastline)
    } else if tags.has("tunnel") || tags.has("covered") {
        None
    } else {
        parse_land_cover(tags).map(FeatureKind::LandCover).or_else(|| parse_waterway(tags, warnings))
    }
}

fn parse_building(tags: OsmTags, warnings: &mut WarningCounts) -> MappedBuilding {
    let height_m = ["height", "building:height"].into_iter().find_map(|key| {
        tags.parse(key, "with an odd `height`, ignored", warnings, |text| parse_length_m(text, MAX_HEIGHT_M))
    });
    let levels = tags.parse("building:levels", "with an odd `building:levels`, ignored", warnings, |text| {
        plain_number(text, 0.0..=MAX_LEVELS)
    });
    let used_as = match tags.get("building").unwrap_or_default() {
        _ if tags.get("amenity") == Some("place_of_worship") => BuildingUse::Worship,
        "house" | "detached" | "semidetached_house" | "semi" | "terrace" | "bungalow" | "farm" | "cabin" | "villa"
        | "chalet" => BuildingUse::House,
        "apartments" | "dormitory" | "hotel" | "flats" => BuildingUse::Flats,
        "commercial" | "office" | "retail" | "supermarket" | "school" | "university" | "college" | "hospital"
        | "public" | "civic" | "government" | "train_station" => BuildingUse::Commercial,
        "industrial" | "warehouse" | "factory" | "manufacture" | "hangar" | "barn" | "farm_auxiliary"
        | "greenhouse" | "parking" => BuildingUse::Industrial,
        "church" | "cathedral" | "chapel" | "mosque" | "synagogue" | "temple" => BuildingUse::Worship,
        "garage" | "garages" | "shed" | "hut" | "kiosk" | "service" | "toilets" | "outbuilding" => {
            BuildingUse::Outbuilding
        }
        "roof" | "carport" | "canopy" => BuildingUse::Canopy,
        // Imports from the French land registry mark a light structure, such as a porch, with `wall=no`.
        _ if tags.get("wall") == Some("no") => BuildingUse::Outbuilding,
        _ => BuildingUse::Unknown,
    };
    MappedBuilding {
        outlines: Vec::new(),
        height_m,
        levels: levels.filter(|&levels| levels > 0.0).map(|levels| levels as f32),
        flat_roof: tags.get("roof:shape").or(tags.get("building:roof:shape")).map(|shape| shape == "flat"),
        used_as,
    }
}

fn parse_land_cover(tags: OsmTags) -> Option<MappedCover> {
    let cover_of = |key: &str, value: &str| match (key, value) {
        ("natural", "water")
        | ("waterway", "riverbank" | "dock")
        | ("landuse", "reservoir" | "basin")
        | ("leisure", "swimming_pool") => Some(MappedCover::Water),
        ("natural", "wood") | ("landuse", "forest") => Some(MappedCover::Wood),
        ("leisure", "park" | "garden" | "golf_course" | "common")
        | ("landuse", "cemetery" | "village_green" | "recreation_ground" | "orchard")
        | ("natural", "scrub") => Some(MappedCover::Park),
        ("landuse", "farmland" | "farm" | "meadow" | "grass" | "vineyard" | "allotments")
        | ("natural", "grassland" | "heath")
        | ("leisure", "pitch") => Some(MappedCover::Field),
        ("natural", "beach" | "sand") => Some(MappedCover::Sand),
        ("amenity", "parking") if matches!(tags.get("parking"), None | Some("surface")) => Some(MappedCover::Paved),
        ("highway", "pedestrian") if tags.has("area") || tags.get("type") == Some("multipolygon") => {
            Some(MappedCover::Paved)
        }
        ("place", "square") | ("aeroway", "apron") => Some(MappedCover::Paved),
        _ => None,
    };
    // The first variant of `MappedCover` that matches wins, so water comes first and the order of the tags does not matter.
    tags.pairs.iter().filter_map(|(key, value)| cover_of(key, value.trim())).min_by_key(|&cover| cover as u8)
}

fn parse_waterway(tags: OsmTags, warnings: &mut WarningCounts) -> Option<FeatureKind> {
    let usual_m = match tags.get("waterway")? {
        "river" => 12.0,
        "canal" => 8.0,
        "stream" => 2.0,
        _ => return None,
    };
    let width_m = tags.parse("width", "with an odd `width`, given the usual one", warnings, |text| {
        parse_length_m(text, MAX_WATERWAY_WIDTH_M)
    });
    Some(FeatureKind::Waterway { width_m: width_m.unwrap_or(usual_m) })
}

/// Parses a length such as `12`, `12.5 m`, `40 ft` or `11'6"`, which must be positive and at most `max_m`.
fn parse_length_m(text: &str, max_m: f64) -> Option<f32> {
    let length_m = match number_and_unit(text)? {
        (metres, "" | "m" | "metres" | "meters") => metres,
        (feet, "ft" | "feet" | "'") => feet * M_PER_FOOT,
        (feet, rest) => (feet + number_and_unit(rest.strip_prefix('\'')?.trim())?.0 / 12.0) * M_PER_FOOT,
    };
    (length_m > 0.0 && length_m <= max_m).then_some(length_m as f32)
}
