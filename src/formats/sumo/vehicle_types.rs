//! Reads `<vType>` and `<vTypeDistribution>`, and translates SUMO's car-following parameters into IDM's.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::classes::SumoClass;
use super::xml::Element;
use crate::formats::FormatError;
use crate::traffic::timetable::{GivenType, TruncatedNormal};

pub(super) const DEFAULT_TYPE: &str = "DEFAULT_VEHTYPE";

/// A simulated type by its index, or else the name of the class that is not simulated.
#[derive(Clone)]
pub(super) enum SumoType {
    Simulated(usize),
    Other(Arc<str>),
}

#[derive(Default)]
pub(super) struct SumoTypes {
    pub types: Vec<GivenType>,
    /// The class of each of `types`.
    pub classes: Vec<SumoClass>,
    /// Each type and each distribution, as types with their weights.
    by_id: FxHashMap<String, Vec<(SumoType, f32)>>,
}

/// SUMO's defaults for a class: length, gap, acceleration, braking, top speed, and the spread of the speed factor.
fn defaults(class: &str) -> [f64; 6] {
    match class {
        "delivery" | "emergency" => [6.5, 2.5, 2.6, 4.5, 55.56, 0.05],
        "truck" => [7.1, 2.5, 1.3, 4.0, 36.11, 0.05],
        "trailer" => [16.5, 2.5, 1.1, 4.0, 36.11, 0.05],
        "bus" => [12.0, 2.5, 1.2, 4.0, 27.78, 0.0],
        "coach" => [14.0, 2.5, 2.0, 4.0, 27.78, 0.05],
        _ => [5.0, 2.5, 2.6, 4.5, 55.56, 0.1],
    }
}

/// Parses a number, `norm(mean, deviation)` or `normc(mean, deviation, least, most)`.
fn parse_speed_factor(text: &str, deviation: f32) -> Option<TruncatedNormal> {
    let list = text.split_once('(').map_or(text, |(_, rest)| rest.trim_end_matches(')'));
    let numbers: Vec<f32> = list.split(',').map(|it| it.trim().parse().ok()).collect::<Option<_>>()?;
    let (mean, deviation, range) = match numbers[..] {
        [mean] => (mean, deviation, [0.2, mean.max(2.0)]),
        [mean, deviation] => (mean, deviation, [0.2, 2.0 * mean]),
        [mean, deviation, least, most] => (mean, deviation, [least.max(0.1), most]),
        _ => return None,
    };
    let is_sound = (0.1..=10.0).contains(&mean) && (0.0..=10.0).contains(&deviation) && range[0] <= range[1];
    is_sound.then_some(TruncatedNormal { mean, deviation, range })
}

impl SumoTypes {
    pub(super) fn new() -> Self {
        let mut types = Self::default();
        let [length_m, gap_m, acceleration_m_s2, braking_m_s2, top_speed_m_s, deviation] =
            defaults("").map(|it| it as f32);
        let speed_factor = TruncatedNormal { mean: 1.0, deviation, range: [0.2, 2.0] };
        let (name, class) = (DEFAULT_TYPE.into(), SumoClass::PASSENGER);
        let [acceleration_m_s2, dawdling_m_s] = with_dawdling(acceleration_m_s2.into(), DEFAULT_SIGMA);
        let car = GivenType {
            name,
            kind: class.kind(),
            class: class.slot(),
            length_m,
            gap_m,
            acceleration_m_s2,
            dawdling_m_s,
            braking_m_s2,
            time_gap_s: 1.0,
            top_speed_m_s,
            speed_factor,
        };
        types.add(car, class, 1.0);
        for (id, class) in [("DEFAULT_BIKETYPE", "bicycle"), ("DEFAULT_RAILTYPE", "rail")] {
            types.by_id.insert(id.into(), vec![(SumoType::Other(class.into()), 1.0)]);
        }
        types.by_id.insert("DEFAULT_TAXITYPE".into(), types.by_id[DEFAULT_TYPE].clone());
        types
    }

    fn add(&mut self, given: GivenType, class: SumoClass, weight: f32) {
        self.by_id.insert(given.name.clone(), vec![(SumoType::Simulated(self.types.len()), weight)]);
        self.types.push(given);
        self.classes.push(class);
    }

    /// The types that `element` refers to by an id, with their weights.
    pub(super) fn find(&self, element: &Element, id: &str) -> Result<&[(SumoType, f32)], FormatError> {
        self.by_id.get(id).map(Vec::as_slice).ok_or_else(|| element.unknown("vehicle type", id))
    }

    pub(super) fn read_type(&mut self, element: &Element) -> Result<(), FormatError> {
        let (id, class_name) = (element.required("id")?, element.get("vClass").unwrap_or("passenger"));
        let weight = element.number("probability", 0.0..=1e9)?.unwrap_or(1.0) as f32;
        let Some(class) = SumoClass::named(class_name) else {
            self.by_id.insert(id.into(), vec![(SumoType::Other(class_name.into()), weight)]);
            return Ok(());
        };
        // Older files give the model's parameters in an element of their own.
        let model = element.children.iter().find(|child| child.name().starts_with("carFollowing-"));
        let number = |key: &str, least: f64, usual: f64| {
            let holder = model.filter(|model| model.get(key).is_some()).unwrap_or(element);
            holder.number(key, least..=1e4).map(|number| number.unwrap_or(usual))
        };
        let [length_m, gap_m, acceleration_m_s2, braking_m_s2, top_speed_m_s, usual_deviation] = defaults(class_name);
        let deviation = element.number("speedDev", 0.0..=10.0)?;
        let usual = parse_speed_factor("1", usual_deviation as f32);
        let given = element.parse("speedFactor", "a factor or a normal distribution", |text| {
            parse_speed_factor(text, usual?.deviation)
        })?;
        let speed_factor = given.or(usual).expect("the usual factor is valid");
        let has_dawdling = element.get("carFollowModel").is_none_or(|name| name.starts_with("Krauss"));
        let sigma = if has_dawdling { number("sigma", 0.0, DEFAULT_SIGMA)?.min(1.0) } else { 0.0 };
        let [acceleration_m_s2, dawdling_m_s] = with_dawdling(number("accel", 0.01, acceleration_m_s2)?, sigma);
        let given = GivenType {
            name: id.into(),
            kind: class.kind(),
            class: class.slot(),
            length_m: number("length", 0.1, length_m)? as f32,
            gap_m: number("minGap", 0.0, gap_m)? as f32,
            acceleration_m_s2,
            dawdling_m_s,
            braking_m_s2: number("decel", 0.01, braking_m_s2)? as f32,
            time_gap_s: number("tau", 0.0, 1.0)? as f32,
            top_speed_m_s: number("maxSpeed", 0.1, top_speed_m_s)?.min(number("desiredMaxSpeed", 0.1, f64::MAX)?)
                as f32,
            speed_factor: TruncatedNormal {
                deviation: deviation.map_or(speed_factor.deviation, |it| it as f32),
                ..speed_factor
            },
        };
        self.add(given, class, weight);
        Ok(())
    }

    pub(super) fn read_distribution(&mut self, element: &Element) -> Result<(), FormatError> {
        let mut members = Vec::new();
        let mut weights = element.get("probabilities").unwrap_or_default().split_whitespace().map(str::parse::<f32>);
        for id in element.get("vTypes").unwrap_or_default().split_whitespace() {
            let weight =
                weights.next().transpose().map_err(|_| element.error("has `probabilities` that are no numbers"))?;
            members
                .extend(self.find(element, id)?.iter().map(|(member, own)| (member.clone(), weight.unwrap_or(*own))));
        }
        for child in element.children_named("vType") {
            self.read_type(child)?;
            members.extend_from_slice(self.find(child, child.required("id")?)?);
        }
        if !members.iter().any(|&(_, weight)| weight > 0.0) {
            return Err(element.error("has no type with a probability above zero"));
        }
        self.by_id.insert(element.required("id")?.into(), members);
        Ok(())
    }
}

const DEFAULT_SIGMA: f64 = 0.5;

/// A driver of the Krauss model loses a random share of its acceleration, of up to `sigma`, in every step of a second.
/// Returns its mean acceleration, and the mean speed that it lacks when it cruises.
fn with_dawdling(acceleration_m_s2: f64, sigma: f64) -> [f32; 2] {
    [1.0 - sigma / 2.0, sigma / 2.0].map(|share| (acceleration_m_s2 * share) as f32)
}
