//! What a way's and a node's tags mean. An odd value gets a default and a warning.

use std::ops::RangeInclusive;

use super::warnings::Warnings;
use crate::roads::{NodeSign, Road, RoadClass, Shape};

/// In one direction.
pub(in crate::formats) const LANES: RangeInclusive<u8> = 1..=8;
pub(in crate::formats) const SPEED_KM_H: RangeInclusive<f64> = 5.0..=200.0;
const KM_PER_MILE: f64 = 1.609_344;

pub(super) fn node_sign(key: &str, value: &str) -> Option<NodeSign> {
    match (key, value) {
        ("highway", "traffic_signals") => Some(NodeSign::Signals),
        ("highway", "stop") => Some(NodeSign::Stop),
        ("highway", "give_way") => Some(NodeSign::GiveWay),
        _ => None,
    }
}

/// A drivable way, as yet without its nodes.
pub(super) struct Drivable {
    pub road: Road,
    /// Traffic runs against the order of the nodes.
    pub reversed: bool,
}

/// `None` unless vehicles drive on the way.
pub(super) fn drivable<S: AsRef<str>>(id: i64, tags: &[(S, S)], warnings: &mut Warnings) -> Option<Drivable> {
    let mut way = Way { id, tags, warnings };
    let highway = way.get("highway")?;
    let (kind, slip) = highway.strip_suffix("_link").map_or((highway, false), |kind| (kind, true));
    let (class, usual_km_h) = match kind {
        "motorway" => (RoadClass::Motorway, 110.0),
        "trunk" => (RoadClass::Trunk, 80.0),
        "primary" => (RoadClass::Primary, 60.0),
        "secondary" => (RoadClass::Secondary, 50.0),
        "tertiary" => (RoadClass::Tertiary, 50.0),
        "unclassified" if !slip => (RoadClass::Residential, 50.0),
        "residential" if !slip => (RoadClass::Residential, 40.0),
        "living_street" if !slip => (RoadClass::Residential, 15.0),
        _ => return None,
    };
    if way.get("area") == Some("yes") {
        return None;
    }
    let roundabout = matches!(way.get("junction"), Some("roundabout" | "circular"));
    let direction = way.parse("oneway", "with an odd `oneway`, ignored", direction);
    let direction =
        direction.unwrap_or(if roundabout || class == RoadClass::Motorway { Flow::Along } else { Flow::Both });
    let usual_lanes = if class == RoadClass::Motorway && !slip { 2 } else { 1 };
    let (lanes_forward, lanes_backward) = way.lanes(direction, usual_lanes);

    let usual_km_h = if slip { f64::min(usual_km_h, 60.0) } else { usual_km_h };
    let limit_km_h =
        way.parse("maxspeed", "with an odd `maxspeed`, given the usual one", |text| speed_km_h(text, usual_km_h));
    let road = Road {
        lanes_forward,
        lanes_backward,
        class,
        speed_limit_m_s: (limit_km_h.unwrap_or(usual_km_h) / 3.6) as f32,
        level: way.level(),
        roundabout,
        slip,
        name: way.get("name").or(way.get("ref")).map(str::to_owned),
        ..Road::new(Shape::Mapped { nodes: Vec::new() })
    };
    Some(Drivable { road, reversed: direction == Flow::Against })
}

#[derive(Clone, Copy, PartialEq)]
enum Flow {
    Both,
    Along,
    Against,
}

struct Way<'a, 'w, S> {
    id: i64,
    tags: &'a [(S, S)],
    warnings: &'w mut Warnings,
}

impl<'a, S: AsRef<str>> Way<'a, '_, S> {
    fn get(&self, key: &str) -> Option<&'a str> {
        self.tags.iter().find(|(name, _)| name.as_ref() == key).map(|(_, value)| value.as_ref().trim())
    }

    /// Parses a tag, or the first of several values such as `50;30`.
    fn parse<T>(&mut self, key: &str, oddity: &'static str, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
        let text = self.get(key)?;
        let parsed = parse(text.split([';', '|']).next()?.trim().to_lowercase().as_str());
        if parsed.is_none() {
            self.warnings.count(oddity, || format!("{key}={text} on way {}", self.id));
        }
        parsed
    }

    fn lanes(&mut self, flow: Flow, usual: u8) -> (u8, u8) {
        let [total, forward, backward] = ["lanes", "lanes:forward", "lanes:backward"].map(|key| {
            self.parse(key, "with an odd count of lanes, given the usual one", |text| {
                let count = text.parse::<f32>().ok()?;
                (0.0..=f32::from(2 * LANES.end())).contains(&count).then_some(count as u8)
            })
        });
        let bounded = |lanes: Option<u8>| lanes.unwrap_or(usual).clamp(*LANES.start(), *LANES.end());
        // `lanes` counts both directions; an odd one left over is a shared turning lane.
        let remainder =
            |other: Option<u8>| total.map(|total| other.map_or(total / 2, |other| total.saturating_sub(other)));
        match flow {
            Flow::Along => (bounded(forward.or(total)), 0),
            Flow::Against => (bounded(backward.or(total)), 0),
            Flow::Both => (bounded(forward.or(remainder(backward))), bounded(backward.or(remainder(forward)))),
        }
    }

    fn level(&mut self) -> i8 {
        let layer = self.parse("layer", "with an odd `layer`, ignored", |text| text.parse::<i8>().ok());
        let is = |key| self.get(key).is_some_and(|value| !matches!(value, "no" | "building_passage"));
        match layer {
            Some(layer) if layer != 0 => layer,
            _ if is("bridge") => 1,
            _ if is("tunnel") => -1,
            _ => 0,
        }
    }
}

fn direction(text: &str) -> Option<Flow> {
    match text {
        // A reversible road runs one way for hours at a time; an alternating one takes turns within minutes.
        "yes" | "1" | "true" | "reversible" => Some(Flow::Along),
        "-1" | "reverse" => Some(Flow::Against),
        "no" | "0" | "false" | "alternating" => Some(Flow::Both),
        _ => None,
    }
}

fn speed_km_h(text: &str, usual_km_h: f64) -> Option<f64> {
    let (country, limit) = text.split_once(':').unwrap_or(("", text));
    let speed = match limit {
        "none" | "motorway" => 130.0,
        "walk" => 7.0,
        "living_street" => 15.0,
        "signals" | "variable" => usual_km_h,
        "urban" => 50.0,
        "rural" => 80.0,
        "trunk" => 100.0,
        "nsl_restricted" => 30.0 * KM_PER_MILE,
        "nsl_single" => 60.0 * KM_PER_MILE,
        "nsl_dual" => 70.0 * KM_PER_MILE,
        _ => {
            let limit = limit.trim_start_matches("zone").trim_start_matches(':');
            let (number, unit) = limit.split_at(limit.find(char::is_alphabetic).unwrap_or(limit.len()));
            let km_h_per_unit = match unit {
                "" if matches!(country, "gb" | "uk" | "us") => KM_PER_MILE,
                "" | "km/h" | "kmh" | "kph" => 1.0,
                "mph" => KM_PER_MILE,
                _ => return None,
            };
            number.trim().parse::<f64>().ok()? * km_h_per_unit
        }
    };
    SPEED_KM_H.contains(&speed).then_some(speed)
}
