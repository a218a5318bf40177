//! Validates a scene's `[[road]]` entries and converts them to roads.

use std::ops::RangeInclusive;

use glam::{DVec2, DVec3};
use serde::Deserialize;

use crate::formats::map::{LANE_COUNT_RANGE, SPEED_LIMIT_RANGE_KM_H};
use crate::roads::{MAX_ROAD_LENGTH_KM, NodeSign, Road, RoadClass, RoadShape, RoadSide, Side};
use crate::setting::{InvalidSetting, check_position, check_range};

/// The heights above the ground that a drawn road's points may have.
pub(crate) const ROAD_HEIGHT_RANGE_M: RangeInclusive<f64> = -100.0..=500.0;
/// The distance below which two consecutive points of a road are merged.
const MIN_POINT_SPACING_M: f64 = 0.01;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RoadEntry {
    points: Vec<Vec<f64>>,
    lanes: Option<u8>,
    lanes_backward: Option<u8>,
    oneway: Option<bool>,
    closed: Option<bool>,
    speed: Option<f64>,
    class: Option<RoadClass>,
    #[serde(default)]
    roundabout: bool,
    #[serde(default)]
    island: bool,
    #[serde(default)]
    slip: bool,
    #[serde(default)]
    parking: bool,
    sign: Option<NodeSign>,
    name: Option<String>,
}

impl RoadEntry {
    pub(super) fn into_road(self) -> Result<Road, InvalidSetting> {
        for (key, value) in [("oneway", self.oneway), ("closed", self.closed)] {
            if self.roundabout && value == Some(false) {
                return Err((key.into(), "cannot be false on a roundabout".into()));
            }
        }
        if self.island && !self.roundabout {
            return Err(("island".into(), "is only for a roundabout".into()));
        }
        let oneway = self.oneway.unwrap_or(self.roundabout);
        let closed = self.closed.unwrap_or(self.roundabout);
        let lanes_forward = check_range("lanes", self.lanes.unwrap_or(1), LANE_COUNT_RANGE)?;
        let lanes_backward = match self.lanes_backward {
            Some(1..) if oneway => return Err(("lanes_backward".into(), "must be 0 on a one-way road".into())),
            Some(lanes) => check_range("lanes_backward", lanes, 0..=*LANE_COUNT_RANGE.end())?,
            None if oneway => 0,
            None => lanes_forward,
        };
        let speed_km_h = check_range(
            "speed",
            self.speed.unwrap_or(if self.roundabout { 30.0 } else { 50.0 }),
            SPEED_LIMIT_RANGE_KM_H,
        )?;

        let points = read_points(&self.points, closed)?;
        let road = Road {
            lanes_forward,
            lanes_backward,
            speed_limit_m_s: (speed_km_h / 3.6) as f32,
            roundabout: self.roundabout,
            has_island: self.island,
            slip: self.slip,
            sides: RoadSide::both(self.parking),
            sign: self.sign,
            name: self.name,
            ..Road::new(RoadShape::Drawn { points, closed })
        };
        Ok(Road { class: self.class.unwrap_or(road.default_class()), ..road })
    }
}

fn read_points(given: &[Vec<f64>], closed: bool) -> Result<Vec<DVec3>, InvalidSetting> {
    let mut points = Vec::with_capacity(given.len());
    for (index, numbers) in given.iter().enumerate() {
        let key = format!("points.{index}");
        let (x, y, z) = match numbers[..] {
            [x, y] => (x, y, 0.0),
            [x, y, z] => (x, y, z),
            _ => return Err((key, format!("must each be [x, y] or [x, y, height], not {numbers:?}"))),
        };
        let z = check_range(&key, z, ROAD_HEIGHT_RANGE_M)
            .map_err(|(key, cause)| (key, format!("has a height that {cause}")))?;
        points.push(DVec2::from(check_position(&key, [x, y])?).extend(z));
    }
    let apart_m = |a: &DVec3, b: &DVec3| a.truncate().distance(b.truncate());
    points.dedup_by(|a, b| apart_m(a, b) < MIN_POINT_SPACING_M);
    if closed && matches!(&points[..], [first, .., last] if apart_m(first, last) < MIN_POINT_SPACING_M) {
        points.pop();
    }
    let (needed, kind) = if closed { (3, "closed road") } else { (2, "road") };
    if points.len() < needed {
        return Err((
            "points".into(),
            format!("must hold {needed} different points for a {kind}, not {}", points.len()),
        ));
    }
    let length_km = points.windows(2).map(|pair| apart_m(&pair[0], &pair[1])).sum::<f64>() / 1e3;
    if length_km > MAX_ROAD_LENGTH_KM {
        return Err((
            "points".into(),
            format!("make a road {length_km:.0} km long; the limit is {MAX_ROAD_LENGTH_KM} km"),
        ));
    }
    Ok(points)
}

/// Reverses a roundabout if it was drawn against the direction that the driving side requires.
pub(super) fn orient_roundabout(road: &mut Road, drive_on: Side) {
    if let RoadShape::Drawn { points, .. } = &mut road.shape
        && road.roundabout
        && is_anticlockwise(points) != (drive_on == Side::Right)
    {
        points.reverse();
    }
}

fn is_anticlockwise(ring: &[DVec3]) -> bool {
    let from_first = |point: DVec3| (point - ring[0]).truncate();
    ring.windows(2).map(|pair| from_first(pair[0]).perp_dot(from_first(pair[1]))).sum::<f64>() > 0.0
}
