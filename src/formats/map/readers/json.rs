//! Streams a JSON map, and hands each GeoJSON feature to `geojson` and each OpenStreetMap element to `overpass`.

use std::cell::Cell;
use std::fmt;
use std::io::{BufReader, Read};

use serde::de::{DeserializeSeed, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::geojson::{GeoJsonFeature, GeoJsonGeometry, GeoJsonImporter, check_crs};
use super::overpass::{self, check_remark};
use crate::formats::map::elements::MapElements;

/// The greatest size of one feature's text. A feature is parsed whole, and takes several times its size in memory.
const MAX_FEATURE_BYTES: usize = 64 << 20;

/// Reads a JSON map into `elements`. The error holds the line and the cause.
pub(super) fn read(input: impl Read, elements: &mut MapElements) -> Result<(), (usize, String)> {
    let feature_bytes = &Cell::new(0);
    let mut json = serde_json::Deserializer::from_reader(BufReader::new(FeatureLimiter { input, feature_bytes }));
    let mut visitor = DocumentVisitor { geojson: GeoJsonImporter::new(elements), feature_bytes };
    // A file may hold many JSON documents, one on each line.
    loop {
        json.deserialize_map(&mut visitor).map_err(describe_error)?;
        match json.end() {
            Ok(()) => break,
            Err(error) if error.is_io() => return Err(describe_error(error)),
            Err(_) => {}
        }
    }
    visitor.geojson.finish();
    Ok(())
}

/// The line and the cause of a JSON error, in words for the user.
fn describe_error(error: serde_json::Error) -> (usize, String) {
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

/// A reader that fails when one feature's text exceeds `MAX_FEATURE_BYTES`, and that blanks out record separators.
struct FeatureLimiter<'a, R> {
    input: R,
    /// The number of bytes read since the last feature ended.
    feature_bytes: &'a Cell<usize>,
}

impl<R: Read> Read for FeatureLimiter<'_, R> {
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

/// Reads one JSON document: a collection of features or of elements, one feature, or a bare geometry.
struct DocumentVisitor<'a> {
    geojson: GeoJsonImporter<'a>,
    /// The count that `FeatureLimiter` checks, which starts again after each feature or element.
    feature_bytes: &'a Cell<usize>,
}

impl DocumentVisitor<'_> {
    fn add_feature(&mut self, feature: GeoJsonFeature) -> Result<(), String> {
        self.feature_bytes.set(0);
        self.geojson.add_feature(feature)
    }

    fn add_element(&mut self, element: overpass::OverpassElement) -> Result<(), String> {
        self.feature_bytes.set(0);
        overpass::add_element(element, self.geojson.elements)
    }
}

impl<'de> Visitor<'de> for &mut DocumentVisitor<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a GeoJSON object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let (mut feature, mut bare, mut is_collection) = (GeoJsonFeature::default(), GeoJsonGeometry::default(), false);
        while let Some(key) = map.next_key::<String>()? {
            is_collection |= matches!(key.as_str(), "features" | "elements");
            match key.as_str() {
                "features" => map.next_value_seed(ListVisitor::new(|feature| self.add_feature(feature)))?,
                "elements" => map.next_value_seed(ListVisitor::new(|element| self.add_element(element)))?,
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

/// A serde visitor that passes each item of a list to a function as it is parsed, so that the whole list is never in
/// memory.
struct ListVisitor<T, F>(F, std::marker::PhantomData<T>);

impl<T, F: FnMut(T) -> Result<(), String>> ListVisitor<T, F> {
    fn new(take: F) -> Self {
        Self(take, std::marker::PhantomData)
    }
}

impl<'de, T: Deserialize<'de>, F: FnMut(T) -> Result<(), String>> DeserializeSeed<'de> for ListVisitor<T, F> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, list: D) -> Result<(), D::Error> {
        list.deserialize_seq(self)
    }
}

impl<'de, T: Deserialize<'de>, F: FnMut(T) -> Result<(), String>> Visitor<'de> for ListVisitor<T, F> {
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
