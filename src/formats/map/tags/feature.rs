//! Reads the tags of scenery: buildings, land cover, waterways, coastlines and footways.

use super::{OsmTags, parse_length_m, plain_number};
use crate::formats::map::warnings::WarningCounts;
use crate::scenery::mapped::{BuildingRole, BuildingUse, MappedBuilding, MappedCover};

/// The greatest plausible height of a building, which is a little over that of the tallest in the world.
const MAX_HEIGHT_M: f64 = 1000.0;
const MAX_LEVELS: f64 = 200.0;
/// The height of a level below a raised building.
const LEVEL_M: f64 = 3.1;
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
    /// A way for people that is not the pavement of a road.
    Footway {
        width_m: f32,
    },
    /// A breakwater or a pier that is mapped as a line.
    HarbourWall {
        width_m: f32,
    },
}

impl FeatureKind {
    pub(in crate::formats::map) fn is_line(&self) -> bool {
        matches!(self, Self::Waterway { .. } | Self::Coastline | Self::Footway { .. } | Self::HarbourWall { .. })
    }
}

/// Returns `None` if the tags describe nothing that is drawn, or something underground.
pub(in crate::formats::map) fn parse_feature(tags: OsmTags, warnings: &mut WarningCounts) -> Option<FeatureKind> {
    if tags.get("location") == Some("underground") {
        None
    } else if tags.has("building") || tags.has("building:part") {
        (!is_underground(tags)).then(|| FeatureKind::Building(parse_building(tags, warnings)))
    } else if tags.get("natural") == Some("coastline") {
        Some(FeatureKind::Coastline)
    } else if tags.has("tunnel") || tags.has("covered") {
        None
    } else if let Some(wall) = parse_harbour_wall(tags) {
        Some(wall)
    } else {
        parse_land_cover(tags)
            .map(FeatureKind::LandCover)
            .or_else(|| parse_waterway(tags, warnings))
            .or_else(|| parse_footway(tags))
    }
}

/// A negative `layer` alone may only mean that something else passes over the building.
fn is_underground(tags: OsmTags) -> bool {
    let is_below =
        tags.get("layer").is_some_and(|layer| layer.starts_with('-')) || tags.has("building:levels:underground");
    let has_storeys = tags.has("building:levels") || tags.has("height");
    is_below && !has_storeys && (tags.get("building:levels").is_some() || tags.get("parking") == Some("underground"))
}

/// The colour that a key states, or else the colour of the material that another key names.
fn parse_colour(tags: OsmTags, [colour_key, material_key]: [&str; 2], warnings: &mut WarningCounts) -> Option<u32> {
    let stated = tags.parse(colour_key, "with an odd colour, ignored", warnings, |text| {
        let [red, green, blue, _] = csscolorparser::parse(&text.replace(['_', ' '], "")).ok()?.to_rgba8();
        // Mappers write `red` or `white` for what is really a muted shade.
        let muted =
            [red, green, blue].map(|channel| if text.starts_with('#') { channel } else { 64 + channel / 8 * 5 });
        Some(u32::from_be_bytes([0, muted[0], muted[1], muted[2]]))
    });
    stated.or_else(|| match tags.get(material_key)? {
        "brick" => Some(0x96604A),
        "concrete" | "cement_block" => Some(0xB4B2AC),
        "stone" | "limestone" | "sandstone" => Some(0xC2B49A),
        "wood" | "timber_framing" | "thatch" => Some(0x8A6E50),
        "glass" => Some(0x7C94A0),
        "metal" | "steel" | "metal_sheet" => Some(0x9CA2A6),
        "copper" => Some(0x6A9682),
        "slate" | "tar_paper" => Some(0x4C4E54),
        "roof_tiles" => Some(0x8C5C48),
        _ => None,
    })
}

fn parse_building(tags: OsmTags, warnings: &mut WarningCounts) -> MappedBuilding {
    let height_m = ["height", "building:height"].into_iter().find_map(|key| {
        tags.parse(key, "with an odd `height`, ignored", warnings, |text| parse_length_m(text, MAX_HEIGHT_M))
    });
    let levels = tags.parse("building:levels", "with an odd `building:levels`, ignored", warnings, |text| {
        plain_number(text, 0.0..=MAX_LEVELS)
    });
    let used_as = match tags.get("building").or(tags.get("building:part")).unwrap_or_default() {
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
    let min_height_m = tags.get("min_height").and_then(|text| parse_length_m(text, MAX_HEIGHT_M));
    let min_level = tags.get("building:min_level").and_then(|text| plain_number(text, 0.0..=MAX_LEVELS));
    MappedBuilding {
        role: if tags.has("building") { BuildingRole::Whole } else { BuildingRole::Part },
        min_height_m: min_height_m.or(min_level.map(|level| (level * LEVEL_M) as f32)).unwrap_or(0.0),
        wall_colour: parse_colour(tags, ["building:colour", "building:material"], warnings),
        roof_colour: parse_colour(tags, ["roof:colour", "roof:material"], warnings),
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
        ("amenity", "parking") if matches!(tags.get("parking"), None | Some("surface")) => Some(MappedCover::CarPark),
        ("highway", "pedestrian") if tags.has("area") || tags.get("type") == Some("multipolygon") => {
            Some(MappedCover::Paved)
        }
        ("place", "square") | ("aeroway", "apron") => Some(MappedCover::Paved),
        _ => None,
    };
    // The first variant of `MappedCover` that matches wins, so water comes first and the order of the tags does not
    // matter.
    tags.pairs.iter().filter_map(|(key, value)| cover_of(key, value.trim())).min_by_key(|&cover| cover as u8)
}

/// A floating pontoon is left out, since it is too narrow for the land's mesh to show.
fn parse_harbour_wall(tags: OsmTags) -> Option<FeatureKind> {
    let usual_m = match tags.get("man_made").filter(|_| !tags.has("floating"))? {
        "breakwater" => 10.0,
        "pier" | "groyne" => 5.0,
        _ => return None,
    };
    let width_m = tags.get("width").and_then(|text| parse_length_m(text, MAX_WATERWAY_WIDTH_M)).unwrap_or(usual_m);
    let is_area = tags.has("area") || tags.get("type") == Some("multipolygon");
    Some(if is_area { FeatureKind::LandCover(MappedCover::HarbourWall) } else { FeatureKind::HarbourWall { width_m } })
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

/// A pavement or a crossing that is mapped apart from its road is left out, since the road has its own. So is whatever
/// does not lie on the ground.
fn parse_footway(tags: OsmTags) -> Option<FeatureKind> {
    const WIDTH_RANGE_M: [f32; 2] = [1.5, 4.5];
    let highway = tags.get("highway")?;
    let usual_m = match highway {
        "pedestrian" => WIDTH_RANGE_M[1],
        "footway" | "steps" => 2.0,
        "path" | "cycleway" if matches!(tags.get("foot"), Some("designated" | "yes" | "permissive")) => 2.5,
        _ => return None,
    };
    let is_part_of_road =
        matches!(tags.get("footway").or(tags.get(highway)), Some("sidewalk" | "crossing" | "traffic_island"));
    let is_on_ground = !["bridge", "indoor", "layer", "area"].into_iter().any(|key| tags.has(key));
    let is_open = !matches!(tags.get("foot").or(tags.get("access")), Some("no" | "private"));
    let width_m = tags.get("width").and_then(|text| parse_length_m(text, MAX_WATERWAY_WIDTH_M)).unwrap_or(usual_m);
    (is_on_ground && is_open && !is_part_of_road)
        .then_some(FeatureKind::Footway { width_m: width_m.clamp(WIDTH_RANGE_M[0], WIDTH_RANGE_M[1]) })
}
