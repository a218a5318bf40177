//! Turns GeoJSON features into map elements.
//!
//! GeoJSON has no node ids, so a point's id is made from its coordinates, and lines meet where they share a point.

use rustc_hash::FxHashSet;
use serde::Deserialize;
use serde_json::Value;

use super::json_properties::{self, borrowed};
use super::{end_signs, geojson_schemas};
use crate::formats::map::elements::{MapElements, RelationMember};
use crate::formats::map::limits::ROAD_LIMIT;
use crate::formats::map::tags::OsmTags;
use crate::formats::map::tags::road::{DrivableWay, parse_drivable};
use crate::formats::map::warnings::WarningCounts;

/// The keys that say what a line is. A line with any of them is never taken for an untagged street.
const CLASSIFYING_KEYS: [&str; 12] = [
    "highway",
    "waterway",
    "railway",
    "aerialway",
    "natural",
    "barrier",
    "boundary",
    "building",
    "power",
    "man_made",
    "landuse",
    "route",
];

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a GeoJSON feature")]
pub(super) struct GeoJsonFeature {
    pub properties: Value,
    pub geometry: Option<GeoJsonGeometry>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a GeoJSON geometry")]
pub(super) struct GeoJsonGeometry {
    #[serde(rename = "type")]
    pub kind: String,
    pub coordinates: Value,
    pub geometries: Vec<GeoJsonGeometry>,
}

/// The lines that have none of the `CLASSIFYING_KEYS`. They become streets if the file has no tagged road, as in a
/// hand-drawn sketch.
#[derive(Default)]
struct UntaggedLines {
    /// The index of each line's way, and the street that the line would become.
    streets: Vec<(usize, Option<Box<DrivableWay>>)>,
    warnings: WarningCounts,
}

impl UntaggedLines {
    fn add(&mut self, way: usize, tags: OsmTags) -> Result<(), String> {
        let pairs = [tags.pairs, &[("highway", "unclassified")]].concat();
        let example = || format!("feature {}", tags.number);
        self.warnings.count("line", "without a `highway` property, taken for a street", example);
        ROAD_LIMIT.push(
            &mut self.streets,
            (way, parse_drivable(OsmTags { pairs: &pairs, ..tags }, &mut self.warnings).map(Box::new)),
        )
    }

    fn finish(self, elements: &mut MapElements) {
        self.streets.into_iter().for_each(|(way, street)| elements.ways[way].drivable = street);
        elements.warnings.merge(self.warnings);
    }
}

/// Adds the features of one GeoJSON file to a map's elements.
pub(super) struct GeoJsonImporter<'a> {
    pub elements: &'a mut MapElements,
    /// The number of features read so far, by which messages name a feature.
    feature_count: i64,
    /// The lines that may become streets, or `None` once any line has had a `highway` property.
    untagged_lines: Option<UntaggedLines>,
    /// The nodes of each two-way edge of an OSMnx graph whose other direction has yet to come.
    unpaired_edges: FxHashSet<Vec<i64>>,
}

impl<'a> GeoJsonImporter<'a> {
    pub(super) fn new(elements: &'a mut MapElements) -> Self {
        Self {
            elements,
            feature_count: 0,
            unpaired_edges: FxHashSet::default(),
            untagged_lines: Some(UntaggedLines::default()),
        }
    }

    /// Makes streets of the untagged lines, if no line in the file had a `highway` property.
    pub(super) fn finish(self) {
        if let Some(untagged_lines) = self.untagged_lines {
            untagged_lines.finish(self.elements);
        }
    }

    pub(super) fn add_feature(&mut self, feature: GeoJsonFeature) -> Result<(), String> {
        self.feature_count += 1;
        let tags = if let Value::Object(mut given) = feature.properties {
            geojson_schemas::translate(&mut given);
            json_properties::to_tags(given)
        } else {
            Vec::new()
        };
        let added = feature.geometry.map_or(Ok(()), |geometry| self.add_geometry(&geometry, &tags));
        added.map_err(|cause| format!("in feature {}, {cause}", self.feature_count))
    }

    fn add_geometry(&mut self, geometry: &GeoJsonGeometry, owned_tags: &[(String, String)]) -> Result<(), String> {
        let pairs = borrowed(owned_tags);
        let tags = OsmTags { pairs: &pairs, noun: "feature", number: self.feature_count };
        let (kind, parts) = match geometry.kind.strip_prefix("Multi") {
            Some(kind) => (kind, as_list(&geometry.coordinates)?),
            None => (geometry.kind.as_str(), std::slice::from_ref(&geometry.coordinates)),
        };
        match kind {
            "GeometryCollection" => geometry.geometries.iter().try_for_each(|part| self.add_geometry(part, owned_tags)),
            "Point" => parts
                .iter()
                .filter(|point| point.get(0).is_some())
                .try_for_each(|point| self.add_point(point).map(|id| self.elements.tag_node(id, &pairs))),
            "LineString" => parts.iter().try_for_each(|line| {
                let index = self.add_line(&end_signs::with_sign_posts(line, tags), tags, false)?;
                self.drop_if_second_direction(index, tags);
                end_signs::tag_nodes(self.elements, index, tags);
                // An area's tags are ignored on a line, because the tools that write a closed way as a line also write
                // it as a polygon.
                self.elements.ways[index].feature.take_if(|feature| !feature.is_line());
                self.untagged_lines.take_if(|_| tags.get("highway").is_some());
                let untagged_lines = self
                    .untagged_lines
                    .as_mut()
                    .filter(|_| CLASSIFYING_KEYS.iter().all(|kind| tags.get(kind).is_none()));
                untagged_lines.map_or(Ok(()), |untagged_lines| untagged_lines.add(index, tags))
            }),
            "Polygon" => {
                if tags.get("height").is_some()
                    && CLASSIFYING_KEYS.iter().chain(&["building:part"]).all(|key| tags.get(key).is_none())
                {
                    tags.warn(
                        "height",
                        "with a height but no `building` property, left out",
                        &mut self.elements.warnings,
                    );
                }
                let mut members = Vec::new();
                for polygon in parts {
                    for (rank, ring) in as_list(polygon)?.iter().enumerate() {
                        let id = self.add_line(ring, OsmTags::NONE, true)? as i64;
                        members.push(if rank == 0 { RelationMember::Outer(id) } else { RelationMember::Inner(id) });
                    }
                }
                self.elements.add_multipolygon(self.elements.multipolygons.len() as i64, tags, members)
            }
            _ => Err(format!("{:?} is not a type of GeoJSON geometry", geometry.kind)),
        }
    }

    /// OSMnx writes a two-way street as two edges, each with the ids `u` and `v` of its ends.
    fn drop_if_second_direction(&mut self, index: usize, tags: OsmTags) {
        let way = &mut self.elements.ways[index];
        let is_two_way = way.drivable.as_ref().is_some_and(|it| it.road.lanes_backward > 0);
        if is_two_way && ["u", "v"].iter().all(|key| tags.get(key).is_some()) {
            let nodes = &self.elements.way_nodes[way.nodes.clone()];
            if self.unpaired_edges.remove(nodes) {
                way.drivable = None;
            } else {
                self.unpaired_edges.insert(nodes.iter().rev().copied().collect());
            }
        }
    }

    fn add_point(&mut self, point: &Value) -> Result<i64, String> {
        match [0, 1].map(|axis| point.get(axis).and_then(as_number)) {
            [Some(lon_deg), Some(lat_deg)] => self.elements.add_node(None, lon_deg, lat_deg),
            _ => Err(format!("expected [longitude, latitude] as numbers, found {}", excerpt(point))),
        }
    }

    /// Adds a line as a way, and returns the way's index, which is also its id.
    fn add_line(&mut self, line: &Value, tags: OsmTags, closed: bool) -> Result<usize, String> {
        let mut nodes = as_list(line)?.iter().map(|point| self.add_point(point)).collect::<Result<Vec<_>, _>>()?;
        if closed && nodes.first() != nodes.last() {
            nodes.push(nodes[0]);
        }
        let index = self.elements.ways.len();
        self.elements.add_way(index as i64, tags, nodes.into_iter()).map(|()| index)
    }
}

/// A coordinate as a number. A file that was converted from a spreadsheet has its numbers as strings.
fn as_number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())
}

fn as_list(value: &Value) -> Result<&[Value], String> {
    match value {
        Value::Array(items) => Ok(items),
        Value::Null => Ok(&[]),
        _ => Err(format!("expected a list of coordinates, found {}", excerpt(value))),
    }
}

fn excerpt(value: &Value) -> String {
    value.to_string().chars().take(60).collect()
}

/// Refuses a GeoJSON `crs` member that names an EPSG coordinate system that is not in degrees.
pub(super) fn check_crs(crs: &Value) -> Result<(), String> {
    /// The common EPSG systems in degrees that lie outside the usual range of 4000 to 4999.
    const LATER_GEOGRAPHIC: [u32; 5] = [6318, 6668, 6706, 7844, 9057];
    let name = crs["properties"]["name"].as_str().unwrap_or_default();
    let code =
        name.rsplit([':', '/']).next().and_then(|code| code.parse::<u32>().ok()).filter(|_| name.contains("EPSG"));
    match code.filter(|code| !(4000..5000).contains(code) && !LATER_GEOGRAPHIC.contains(code)) {
        Some(code) => {
            Err(format!("the coordinates are projected (EPSG:{code}), not degrees; save the map in WGS 84 (EPSG:4326)"))
        }
        None => Ok(()),
    }
}
