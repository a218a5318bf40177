//! Translates the properties of GeoJSON from Overture and from Geofabrik's shapefiles into OpenStreetMap's tags.

use serde_json::{Map, Value, json};

use crate::formats::map::tags::road::PARTIAL_RULE_KEY;

type Properties = Map<String, Value>;

pub(super) fn translate(properties: &mut Properties) {
    if properties.contains_key("highway") || properties.contains_key("building") {
        return;
    }
    let text = |key: &str| properties.get(key).and_then(Value::as_str).unwrap_or_default().to_owned();
    let (subtype, kind, fclass) = (text("subtype"), text("type"), text("fclass"));
    let has = |key: &str| properties.contains_key(key);
    let translated = match (subtype.as_str(), kind.as_str()) {
        (_, "building_part") => overture_building(properties, "building:part"),
        _ if has("building_id") && has("sources") => overture_building(properties, "building:part"),
        _ if kind == "building" || has("has_parts") || has("num_floors") => overture_building(properties, "building"),
        ("road", _) => overture_road(properties),
        ("rail", _) => vec![("railway", json!("rail"))],
        ("water", "segment" | "") => vec![("route", json!("ferry"))],
        _ if !fclass.is_empty() => geofabrik(properties, &fclass),
        _ => Vec::new(),
    };
    properties.extend(translated.into_iter().map(|(key, value)| (key.to_owned(), value)));
}

fn geofabrik(properties: &Properties, fclass: &str) -> Vec<(&'static str, Value)> {
    let field = |key: &str| properties.get(key).unwrap_or(&Value::Null);
    // The thousands and the hundreds of `code` give the layer.
    let key = match field("code").as_u64().map(|code| code / 100) {
        Some(15) => return vec![("building", field("type").as_str().unwrap_or("yes").into())],
        Some(61) => "railway",
        Some(81) => "waterway",
        Some(82) => return vec![("natural", json!(if fclass == "wetland" { fclass } else { "water" }))],
        Some(72) if fclass == "park" => "leisure",
        Some(72) if matches!(fclass, "scrub" | "heath") => "natural",
        Some(72) => "landuse",
        _ => "highway",
    };
    let oneway = match field("oneway").as_str() {
        Some("F") => json!("yes"),
        Some("T") => json!("-1"),
        Some("B") => json!("no"),
        _ => field("oneway").clone(),
    };
    let maxspeed = Some(field("maxspeed").clone()).filter(|limit| limit.as_f64() != Some(0.0));
    vec![(key, fclass.into()), ("oneway", oneway), ("maxspeed", maxspeed.into())]
}

/// A nested property. A GIS writes one as JSON text.
fn nested(properties: &Properties, key: &str) -> Value {
    let value = properties.get(key).cloned().unwrap_or_default();
    value.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or(value)
}

fn overture_building(properties: &Properties, key: &'static str) -> Vec<(&'static str, Value)> {
    let field = |key| nested(properties, key);
    vec![
        (key, field("class").as_str().unwrap_or("yes").into()),
        ("building:levels", field("num_floors")),
        ("building:min_level", field("min_floor")),
        ("building:colour", field("facade_color")),
        ("roof:colour", field("roof_color")),
        ("location", (field("is_underground") == true).then_some("underground").into()),
    ]
}

fn overture_road(properties: &Properties) -> Vec<(&'static str, Value)> {
    let field = |key| nested(properties, key);
    let mut tags = vec![("name", field("names")["primary"].clone())];
    let mut is_partial = false;
    // Gives each rule that holds for all traffic along the whole segment, with its heading if it has one.
    let mut whole_rules = |key| -> Vec<(Option<String>, Value)> {
        let Value::Array(mut rules) = field(key) else { return Vec::new() };
        rules.retain(|rule| {
            let mut conditions = rule["when"].as_object().into_iter().flatten();
            let is_whole =
                rule["between"].is_null() && conditions.all(|(name, value)| name == "heading" || value.is_null());
            is_partial |= !is_whole;
            is_whole
        });
        rules.into_iter().map(|rule| (rule["when"]["heading"].as_str().map(str::to_owned), rule)).collect()
    };
    for (heading, rule) in whole_rules("speed_limits").into_iter().filter(|(_, rule)| !rule["max_speed"].is_null()) {
        let key = match heading.as_deref() {
            Some("forward") => "maxspeed:forward",
            Some("backward") => "maxspeed:backward",
            _ => "maxspeed",
        };
        let limit = &rule["max_speed"];
        tags.push((key, format!("{} {}", limit["value"], limit["unit"].as_str().unwrap_or("km/h")).into()));
    }
    for (heading, _) in
        whole_rules("access_restrictions").into_iter().filter(|(_, rule)| rule["access_type"] == "denied")
    {
        tags.push(match heading.as_deref() {
            Some("forward") => ("oneway", json!("-1")),
            Some("backward") => ("oneway", json!("yes")),
            _ => ("access", json!("no")),
        });
    }
    tags.extend(whole_rules("level_rules").into_iter().map(|(_, rule)| ("layer", rule["value"].clone())));
    let flags = whole_rules("road_flags");
    let has_flag = |flag: &str| {
        flags.iter().any(|(_, rule)| rule["values"].as_array().is_some_and(|all| all.contains(&json!(flag))))
    };
    tags.extend([("bridge", has_flag("is_bridge").into()), ("tunnel", has_flag("is_tunnel").into())]);
    let class = field("class").as_str().filter(|&class| class != "unknown").unwrap_or("road").to_owned();
    let is_link = field("subclass") == "link" || has_flag("is_link");
    tags.push(("highway", if is_link { format!("{class}_link") } else { class }.into()));
    // Unlike OpenStreetMap, Overture implies no direction from a road's class.
    if tags.iter().all(|(key, _)| *key != "oneway") {
        tags.push(("oneway", json!("no")));
    }
    tags.push((PARTIAL_RULE_KEY, is_partial.then_some("yes").into()));
    tags
}
