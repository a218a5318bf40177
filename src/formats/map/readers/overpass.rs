//! What is particular to the Overpass API: the elements of its JSON output, and its remark about a failed query.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::json_properties::{self, borrowed};
use crate::formats::map::elements::{MISSING_NODE, MapElements, RelationMember};
use crate::formats::map::tags::OsmTags;

/// A node, a way, a relation or a relation's member, in the JSON of Overpass or of the OpenStreetMap website.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "an OpenStreetMap element")]
pub(super) struct OverpassElement {
    #[serde(rename = "type")]
    kind: String,
    #[serde(alias = "ref")]
    id: i64,
    lon: Option<f64>,
    lat: Option<f64>,
    role: String,
    nodes: Vec<i64>,
    geometry: Vec<Option<OverpassElement>>,
    members: Vec<OverpassElement>,
    tags: Map<String, Value>,
}

/// Adds an element to the map, along with any geometry that is given inside it.
pub(super) fn add_element(element: OverpassElement, elements: &mut MapElements) -> Result<(), String> {
    let OverpassElement { kind, id, lon, lat, mut nodes, geometry, members, tags, .. } = element;
    let owned_tags = json_properties::to_tags(tags);
    let pairs = borrowed(&owned_tags);
    match (kind.as_str(), lon.zip(lat)) {
        ("node", Some((lon_deg, lat_deg))) => {
            elements.tag_node(id, &pairs);
            elements.add_node(Some(id), lon_deg, lat_deg).map(drop)
        }
        ("way", _) if !(nodes.is_empty() && geometry.is_empty() && pairs.is_empty()) => {
            nodes.resize(nodes.len().max(geometry.len()), MISSING_NODE);
            for (node, point) in nodes.iter_mut().zip(geometry) {
                if let Some((lon_deg, lat_deg)) = point.and_then(|point| point.lon.zip(point.lat)) {
                    *node = elements.add_node(Some(*node).filter(|&id| id != MISSING_NODE), lon_deg, lat_deg)?;
                }
            }
            elements.add_way(id, OsmTags { pairs: &pairs, noun: "way", number: id }, nodes.into_iter())
        }
        ("relation", _) if !members.is_empty() => {
            let roles = members.iter().filter_map(|member| RelationMember::new(&member.kind, &member.role, member.id));
            elements.add_relation(OsmTags { pairs: &pairs, noun: "relation", number: id }, roles)?;
            members.into_iter().try_for_each(|member| add_element(member, elements))
        }
        _ => Ok(()),
    }
}

/// Fails if a remark reports an error. When a query runs out of time or memory, Overpass sends a partial map and such a
/// remark.
pub(super) fn check_remark(remark: &str) -> Result<(), String> {
    match remark.contains("error") {
        true => Err(format!("Overpass did not finish this map, and says: {}", remark.trim().escape_debug())),
        false => Ok(()),
    }
}
