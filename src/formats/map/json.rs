//! GeoJSON, one feature at a time, and Overpass's own JSON.
//!
//! GeoJSON has no ids to share, so a point is known by its place, and lines meet where they share one.

use std::cell::Cell;
use std::fmt;
use std::io::{BufReader, Read};

use serde::de::{DeserializeSeed, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use super::extract::{Extract, MISSING_NODE, Member, check_remark};
use super::limits::ROADS;
use super::properties;
use super::tags::Tags;
use super::tags::road::{Drivable, drivable};
use super::warnings::Warnings;

/// A line with one of these is something in particular, and so is not taken for a street that lacks its tag.
const KINDS: [&str; 12] = [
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

/// Of one feature, which is held whole and takes several times this in memory.
const MAX_FEATURE_BYTES: usize = 64 << 20;

/// On failure: the line, and the cause.
pub(super) fn read(input: impl Read, extract: &mut Extract) -> Result<(), (usize, String)> {
    let feature_bytes = &Cell::new(0);
    let mut json = serde_json::Deserializer::from_reader(BufReader::new(Text { input, feature_bytes }));
    let mut reader = Reader { extract, feature_bytes, features: 0, sketch: Some(Sketch::default()) };
    // There may be many documents, one to a line.
    loop {
        json.deserialize_map(&mut reader).map_err(explain)?;
        match json.end() {
            Ok(()) => break,
            Err(error) if error.is_io() => return Err(explain(error)),
            Err(_) => {}
        }
    }
    if let Some(sketch) = reader.sketch {
        sketch.finish(extract);
    }
    Ok(())
}

fn explain(error: serde_json::Error) -> (usize, String) {
    let text = error.to_string();
    let message = text.rsplit_once(" at line ").map_or(&*text, |(message, _)| message);
    let cause = match error.classify() {
        _ if error.is_eof() || error.io_error_kind() == Some(std::io::ErrorKind::UnexpectedEof) => {
            "the file is cut short".into()
        }
        serde_json::error::Category::Io => format!("cannot be read: {message}"),
        _ if message.contains("unicode code point") => "this is not UTF-8, which GeoJSON must be".into(),
        serde_json::error::Category::Syntax => format!("not valid JSON: {message}, in column {}", error.column()),
        _ => message.into(),
    };
    (error.line().max(1), cause)
}

struct Text<'a, R> {
    input: R,
    /// Read since the last feature ended.
    feature_bytes: &'a Cell<usize>,
}

impl<R: Read> Read for Text<'_, R> {
    fn read(&mut self, into: &mut [u8]) -> std::io::Result<usize> {
        let length = self.input.read(into)?;
        if self.feature_bytes.replace(self.feature_bytes.get() + length) > MAX_FEATURE_BYTES {
            return Err(std::io::Error::other(format!(
                "one feature is over the limit of {} MB",
                MAX_FEATURE_BYTES >> 20
            )));
        }
        // A sequence of GeoJSON texts (RFC 8142) starts each with a record separator.
        into[..length].iter_mut().filter(|byte| **byte == 0x1E).for_each(|byte| *byte = b' ');
        Ok(length)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a GeoJSON feature")]
struct Feature {
    properties: Value,
    geometry: Option<Geometry>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a GeoJSON geometry")]
struct Geometry {
    #[serde(rename = "type")]
    kind: String,
    coordinates: Value,
    geometries: Vec<Geometry>,
}

/// Of Overpass's JSON, and the website's: a node, a way, a relation, or one of its members.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "an OpenStreetMap element")]
struct Element {
    #[serde(rename = "type")]
    kind: String,
    #[serde(alias = "ref")]
    id: i64,
    lon: Option<f64>,
    lat: Option<f64>,
    role: String,
    nodes: Vec<i64>,
    geometry: Vec<Option<Element>>,
    members: Vec<Element>,
    tags: Map<String, Value>,
}

struct Reader<'a> {
    extract: &'a mut Extract,
    feature_bytes: &'a Cell<usize>,
    features: i64,
    /// Until a line says that it is a road.
    sketch: Option<Sketch>,
}

/// Where no line says that it is a road, the plain ones are.
#[derive(Default)]
struct Sketch {
    /// Each with the index of its way.
    streets: Vec<(usize, Option<Box<Drivable>>)>,
    warnings: Warnings,
}

impl Sketch {
    fn add(&mut self, way: usize, tags: Tags) -> Result<(), String> {
        let pairs = [tags.pairs, &[("highway", "unclassified")]].concat();
        let example = || format!("feature {}", tags.number);
        self.warnings.count("line", "without a `highway` property, taken for a street", example);
        ROADS.push(&mut self.streets, (way, drivable(Tags { pairs: &pairs, ..tags }, &mut self.warnings).map(Box::new)))
    }

    fn finish(self, extract: &mut Extract) {
        self.streets.into_iter().for_each(|(way, street)| extract.ways[way].drivable = street);
        extract.warnings.absorb(self.warnings);
    }
}

fn borrowed(tags: &[(String, String)]) -> Vec<(&str, &str)> {
    tags.iter().map(|(key, value)| (key.as_str(), value.as_str())).collect()
}

impl Reader<'_> {
    fn add_feature(&mut self, feature: Feature) -> Result<(), String> {
        self.features += 1;
        self.feature_bytes.set(0);
        let tags = if let Value::Object(given) = feature.properties { properties::tags(given) } else { Vec::new() };
        let added = feature.geometry.map_or(Ok(()), |geometry| self.add_geometry(&geometry, &tags));
        added.map_err(|cause| format!("in feature {}, {cause}", self.features))
    }

    fn add_geometry(&mut self, geometry: &Geometry, owned_tags: &[(String, String)]) -> Result<(), String> {
        let pairs = borrowed(owned_tags);
        let tags = Tags { pairs: &pairs, noun: "feature", number: self.features };
        let (kind, parts) = match geometry.kind.strip_prefix("Multi") {
            Some(kind) => (kind, list(&geometry.coordinates)?),
            None => (geometry.kind.as_str(), std::slice::from_ref(&geometry.coordinates)),
        };
        match kind {
            "GeometryCollection" => geometry.geometries.iter().try_for_each(|part| self.add_geometry(part, owned_tags)),
            "Point" => parts
                .iter()
                .filter(|point| point.get(0).is_some())
                .try_for_each(|point| self.add_point(point).map(|id| self.extract.tag_node(id, &pairs))),
            "LineString" => parts.iter().try_for_each(|line| {
                let index = self.add_line(line, tags, false)?;
                // Tools that write a closed way as a line write it as a polygon too.
                self.extract.ways[index].feature.take_if(|feature| !feature.is_line());
                self.sketch.take_if(|_| tags.get("highway").is_some());
                let sketch = self.sketch.as_mut().filter(|_| KINDS.iter().all(|kind| tags.get(kind).is_none()));
                sketch.map_or(Ok(()), |sketch| sketch.add(index, tags))
            }),
            "Polygon" => {
                let mut members = Vec::new();
                for polygon in parts {
                    for (rank, ring) in list(polygon)?.iter().enumerate() {
                        let id = self.add_line(ring, Tags::NONE, true)? as i64;
                        members.push(if rank == 0 { Member::Outer(id) } else { Member::Inner(id) });
                    }
                }
                self.extract.add_multipolygon(self.extract.multipolygons.len() as i64, tags, members)
            }
            _ => Err(format!("{:?} is not a type of GeoJSON geometry", geometry.kind)),
        }
    }

    fn add_point(&mut self, point: &Value) -> Result<i64, String> {
        match [0, 1].map(|axis| point.get(axis).and_then(number)) {
            [Some(lon_deg), Some(lat_deg)] => self.extract.add_node(None, lon_deg, lat_deg),
            _ => Err(format!("expected [longitude, latitude] as numbers, found {}", excerpt(point))),
        }
    }

    /// Returns the way's index, which is its id too.
    fn add_line(&mut self, line: &Value, tags: Tags, closed: bool) -> Result<usize, String> {
        let mut nodes = list(line)?.iter().map(|point| self.add_point(point)).collect::<Result<Vec<_>, _>>()?;
        if closed && nodes.first() != nodes.last() {
            nodes.push(nodes[0]);
        }
        let index = self.extract.ways.len();
        self.extract.add_way(index as i64, tags, nodes.into_iter()).map(|()| index)
    }

    fn add_element(&mut self, element: Element) -> Result<(), String> {
        self.feature_bytes.set(0);
        let Element { kind, id, lon, lat, mut nodes, geometry, members, tags, .. } = element;
        let owned_tags = properties::tags(tags);
        let pairs = borrowed(&owned_tags);
        match (kind.as_str(), lon.zip(lat)) {
            ("node", Some((lon_deg, lat_deg))) => {
                self.extract.tag_node(id, &pairs);
                self.extract.add_node(Some(id), lon_deg, lat_deg).map(drop)
            }
            ("way", _) if !(nodes.is_empty() && geometry.is_empty() && pairs.is_empty()) => {
                nodes.resize(nodes.len().max(geometry.len()), MISSING_NODE);
                for (node, point) in nodes.iter_mut().zip(geometry) {
                    if let Some((lon_deg, lat_deg)) = point.and_then(|point| point.lon.zip(point.lat)) {
                        *node =
                            self.extract.add_node(Some(*node).filter(|&id| id != MISSING_NODE), lon_deg, lat_deg)?;
                    }
                }
                self.extract.add_way(id, Tags { pairs: &pairs, noun: "way", number: id }, nodes.into_iter())
            }
            ("relation", _) if !members.is_empty() => {
                let roles = members.iter().filter_map(|member| Member::new(&member.kind, &member.role, member.id));
                self.extract.add_relation(Tags { pairs: &pairs, noun: "relation", number: id }, roles)?;
                members.into_iter().try_for_each(|member| self.add_element(member))
            }
            _ => Ok(()),
        }
    }
}

/// A converted spreadsheet has its numbers as text.
fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())
}

fn list(value: &Value) -> Result<&[Value], String> {
    match value {
        Value::Array(items) => Ok(items),
        Value::Null => Ok(&[]),
        _ => Err(format!("expected a list of coordinates, found {}", excerpt(value))),
    }
}

fn excerpt(value: &Value) -> String {
    value.to_string().chars().take(60).collect()
}

/// Refuses a `crs` member that names an EPSG system other than one of degrees.
fn check_crs(crs: &Value) -> Result<(), String> {
    /// Most geographic systems are numbered in the 4000s; these are the common later ones.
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

/// A document: a collection of features or elements, one feature, or a bare geometry.
impl<'de> Visitor<'de> for &mut Reader<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a GeoJSON object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let (mut feature, mut bare, mut is_collection) = (Feature::default(), Geometry::default(), false);
        while let Some(key) = map.next_key::<String>()? {
            is_collection |= matches!(key.as_str(), "features" | "elements");
            match key.as_str() {
                "features" => map.next_value_seed(Each::new(|feature| self.add_feature(feature)))?,
                "elements" => map.next_value_seed(Each::new(|element| self.add_element(element)))?,
                "crs" => check_crs(&map.next_value()?).map_err(A::Error::custom)?,
                "remark" => {
                    check_remark(map.next_value::<Value>()?.as_str().unwrap_or_default()).map_err(A::Error::custom)?
                }
                "properties" => feature.properties = map.next_value()?,
                "geometry" => feature.geometry = map.next_value()?,
                "type" => bare.kind = map.next_value()?,
                "coordinates" => bare.coordinates = map.next_value()?,
                "geometries" => bare.geometries = map.next_value()?,
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        match bare.kind.as_str() {
            _ if is_collection => return Ok(()),
            "Feature" => {}
            "Topology" => return Err(A::Error::custom("this is TopoJSON; save it as GeoJSON")),
            "" | "FeatureCollection" => return Err(A::Error::custom("this JSON is not a map: it has no `features`")),
            _ => feature.geometry = Some(bare),
        }
        self.add_feature(feature).map_err(A::Error::custom)
    }
}

/// Hands on the items of a list as they are parsed, so that the list is never held.
struct Each<T, F>(F, std::marker::PhantomData<T>);

impl<T, F: FnMut(T) -> Result<(), String>> Each<T, F> {
    fn new(take: F) -> Self {
        Self(take, std::marker::PhantomData)
    }
}

impl<'de, T: Deserialize<'de>, F: FnMut(T) -> Result<(), String>> DeserializeSeed<'de> for Each<T, F> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, list: D) -> Result<(), D::Error> {
        list.deserialize_seq(self)
    }
}

impl<'de, T: Deserialize<'de>, F: FnMut(T) -> Result<(), String>> Visitor<'de> for Each<T, F> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        while let Some(item) = items.next_element()? {
            self.0(item).map_err(A::Error::custom)?;
        }
        Ok(())
    }
}
