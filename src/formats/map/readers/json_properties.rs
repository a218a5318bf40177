//! Converts a JSON object of properties to OpenStreetMap tags, in any of the layouts that common tools write.

use serde_json::{Map, Value};

/// The keys whose colons GDAL and shapefile tools write as underscores.
const COLON_KEYS: [&str; 15] = [
    "maxspeed:forward",
    "maxspeed:backward",
    "building:part",
    "building:min_level",
    "start:highway",
    "end:highway",
    "lanes:forward",
    "lanes:backward",
    "lanes:both_ways",
    "turn:lanes",
    "turn:lanes:forward",
    "turn:lanes:backward",
    "building:levels",
    "roof:shape",
    "traffic_signals:direction",
];

type OwnedTags = Vec<(String, String)>;

pub(super) fn to_tags(properties: Map<String, Value>) -> OwnedTags {
    let mut tags = Vec::with_capacity(properties.len());
    for (key, value) in properties {
        match (key.trim().to_lowercase().as_str(), value) {
            // GDAL, which QGIS uses, packs into one property all the tags that have no column of their own.
            ("other_tags" | "all_tags" | "tags", Value::String(packed)) => match serde_json::from_str(&packed) {
                Ok(nested) => tags.extend(to_tags(nested)),
                Err(_) => tags.extend(parse_hstore(&packed)),
            },
            ("other_tags" | "all_tags" | "tags", Value::Object(nested)) => tags.extend(to_tags(nested)),
            (key, value) => {
                let is_spelt = |known: &&str| known.len() == key.len() && known.replace(':', "_") == key;
                tags.extend(
                    tag_value(value)
                        .map(|text| (COLON_KEYS.into_iter().find(is_spelt).unwrap_or(key).to_owned(), text)),
                );
            }
        }
    }
    tags
}

/// The tags as the borrowed pairs that `OsmTags` holds.
pub(super) fn borrowed(tags: &[(String, String)]) -> Vec<(&str, &str)> {
    tags.iter().map(|(key, value)| (key.as_str(), value.as_str())).collect()
}

/// A property's value as a tag's text, or `None` if it is an object or stands for an empty cell.
fn tag_value(value: Value) -> Option<String> {
    let text = match value {
        // Python writes a list in a text column as `['a', 'b']`.
        Value::String(text) if text.starts_with("['") && text.ends_with("']") && text.len() > 4 => {
            text[2..text.len() - 2].replace("', '", ";")
        }
        Value::String(text) => text,
        Value::Bool(yes) => if yes { "yes" } else { "no" }.into(),
        // Formatting the number as an `f64` writes 1.0 as `1`.
        Value::Number(number) => number.as_f64()?.to_string(),
        Value::Array(values) => values.into_iter().filter_map(tag_value).collect::<Vec<_>>().join(";"),
        Value::Null | Value::Object(_) => return None,
    };
    (!matches!(text.trim(), "" | "NULL" | "nan" | "NaN" | "None" | "<NA>")).then_some(text)
}

/// Parses PostgreSQL's hstore text, `"key"=>"value","key"=>"value"`, in which a backslash escapes the next character.
fn parse_hstore(packed: &str) -> OwnedTags {
    let mut letters = packed.chars();
    let mut quoted = || {
        letters.find(|&letter| letter == '"')?;
        let mut text = String::new();
        loop {
            match letters.next()? {
                '"' => return Some(text),
                '\\' => text.push(letters.next()?),
                letter => text.push(letter),
            }
        }
    };
    std::iter::from_fn(|| Some((quoted()?, quoted()?))).collect()
}
