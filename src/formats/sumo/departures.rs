//! Reads when and how the vehicles of a `<vehicle>`, a `<trip>` or a `<flow>` enter the road.

use super::net::SumoEdge;
use super::xml::{Element, parse_time_s};
use crate::formats::FormatError;
use crate::traffic::timetable::{DepartLane, DepartPosition, DepartSpeed, DepartureRules, DepartureTimes, Headway};

/// SUMO ends a flow a day after its begin, unless it says otherwise.
const DEFAULT_FLOW_S: f64 = 86_400.0;
/// No lane takes a flow denser than this, and a denser one would only fill the memory with waiting trips.
const MIN_HEADWAY_S: f64 = 0.01;

/// Reads the times of the departures. `span_s` holds the begin and the end that a flow has if it gives none.
/// `None` stands for a vehicle that waits for a passenger or a container.
pub(super) fn read_times(element: &Element, span_s: (f64, Option<f64>)) -> Result<Option<DepartureTimes>, FormatError> {
    let key = if element.name().ends_with("low") { "begin" } else { "depart" };
    let first_s = match element.get(key) {
        Some("triggered" | "containerTriggered" | "split") => return Ok(None),
        Some("begin" | "now") => span_s.0,
        None if key == "begin" => span_s.0,
        _ => element.time_s(key)?.ok_or_else(|| element.error("has no `depart`"))?,
    };
    if key == "depart" {
        return Ok(Some(DepartureTimes::once(first_s)));
    }
    let (number, end_s) = (element.index("number")?, element.time_s("end")?.or(span_s.1));
    let parse_period = |text: &str| match text.strip_prefix("exp(").and_then(|rest| rest.strip_suffix(')')) {
        Some(rate) => {
            rate.parse().ok().filter(|&it: &f64| it > 0.0).map(|per_s| Headway::Exponential { mean_s: 1.0 / per_s })
        }
        None => parse_time_s(text).filter(|&it| it > 0.0).map(|period_s| Headway::Even { period_s }),
    };
    let mut headway = element.parse("period", "a time above zero, or exp(rate)", parse_period)?;
    for key in ["vehsPerHour", "perHour", "personsPerHour"] {
        headway = headway.or(element.number(key, 0.0..=1e9)?.map(|rate| Headway::Even { period_s: 3600.0 / rate }));
    }
    headway = headway.or(element.number("probability", 0.0..=1.0)?.map(|chance| Headway::EachSecond { chance }));
    let last_s = end_s.unwrap_or(if headway.and(number).is_some() { f64::INFINITY } else { first_s + DEFAULT_FLOW_S });
    let spread = |number: usize| Headway::Even { period_s: (last_s - first_s) / number.max(1) as f64 };
    let headway = headway.or(number.map(spread)).ok_or_else(|| element.error("has no `period`, `number` or rate"))?;
    if last_s < first_s {
        return Err(element.error("ends before it begins"));
    } else if number.is_none() && headway.mean_s() < MIN_HEADWAY_S {
        return Err(element.error(format_args!("asks for more than {} vehicles a second", 1.0 / MIN_HEADWAY_S)));
    }
    // A flow of a given number in no time at all still has that number.
    let end_s = if last_s == first_s && number.is_some() { f64::INFINITY } else { last_s };
    Ok(Some(DepartureTimes { first_s, end_s, number: number.map_or(u32::MAX, |it| it as u32), headway }))
}

/// Reads the lane, the position and the speed at which vehicles enter the edge `first`.
pub(super) fn read_rules(element: &Element, first: &SumoEdge) -> Result<DepartureRules, FormatError> {
    let lane =
        element.parse("departLane", "a lane of its first edge, or a rule that SUMO knows", |text| match text {
            "first" => Some(DepartLane::First),
            "best" | "best_prob" => Some(DepartLane::Best),
            "free" | "allowed" | "random" => Some(DepartLane::Free),
            _ => text.parse().ok().filter(|&index| index < first.lanes.len()).map(DepartLane::Given),
        })?;
    let position = element.parse("departPos", "a position, or a rule that SUMO knows", |text| match text {
        "base" | "free" | "last" | "stop" | "splitFront" => Some(DepartPosition::Start),
        "random" | "random_free" | "random_location" => Some(DepartPosition::Random),
        _ => text
            .parse()
            .ok()
            .filter(|it: &f64| it.is_finite())
            .map(|it| DepartPosition::NoseAt(first.lanes[0].point_at(it))),
    })?;
    let speed = element.parse("departSpeed", "a speed, or a rule that SUMO knows", |text| match text {
        "max" | "desired" | "speedLimit" | "last" | "avg" => Some(DepartSpeed::Highest),
        "random" => Some(DepartSpeed::Random),
        _ => text.parse().ok().filter(|it| (0.0..1e3).contains(it)).map(DepartSpeed::Given),
    })?;
    Ok(DepartureRules {
        lane: lane.unwrap_or(DepartLane::Best),
        position: position.unwrap_or(DepartPosition::Start),
        speed: speed.unwrap_or(DepartSpeed::Highest),
    })
}
