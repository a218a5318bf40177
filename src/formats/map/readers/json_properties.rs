//! A GeoJSON feature's properties as tags, however the tool that wrote them lays them out.

use serde_json::{Map, Value};

/// Keys that GDAL and shapefile habits spell with underscores.
const COLON_KEYS: [&str; 9] = [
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
            // GDAL, and so QGIS, packs the tags that have no column of their own.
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

pub(super) fn borrowed(tags: &[(String, String)]) -> Vec<(&str, &str)> {
    tags.iter().map(|(key, value)| (key.as_str(), value.as_str())).collect()
}

/// `None` for the empty cells of a table.
fn tag_value(value: Value) -> Option<String> {
    let text = match value {
        Value::String(text) => text,
        Value::Bool(yes) => if yes { "yes" } else { "no" }.into(),
        // Through f64, so that a column of reals gives `1` and not `1.0`.
        Value::Number(number) => number.as_f64()?.to_string(),
        Value::Array(values) => values.into_iter().filter_map(tag_value).collect::<Vec<_>>().join(";"),
        Value::Null | Value::Object(_) => return None,
    };
    (!matches!(text.trim(), "" | "NULL" | "nan")).then_some(text)
}

/// `"key"=>"value","key"=>"value"`, with backslashes before quotes and backslashes.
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
