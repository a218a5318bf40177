//! The types of road in the endless country, and how a centre line of each type becomes a [`Road`].

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};

use super::routing::{StructureSpans, find_spans};
use crate::geom::Polyline;
use crate::roads::{Road, RoadClass, RoadShape, RoadSide, Side};
use crate::terrain::SampledTerrain;

/// The radius of the clearings that keep woods and crops back from a motorway and its ramps.
pub(super) const MOTORWAY_VERGE_M: f64 = 12.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct RoadType {
    pub class: RoadClass,
    /// The number of lanes in the forward and the backward direction.
    pub lanes: [u8; 2],
    pub speed_km_h: f32,
    /// The usual number of vehicles on a kilometre of lane.
    pub busyness: f32,
}

impl RoadType {
    pub(super) const CARRIAGEWAY: Self = Self::new(RoadClass::Motorway, [2, 0], 110.0, 4.0);
    /// A motorway's ramp. Its class is lower than that of the roads that it meets, so its traffic gives way.
    pub(super) const RAMP: Self = Self::new(RoadClass::Tertiary, [1, 0], 70.0, 0.2);
    pub(super) const FLYOVER: Self = Self::new(RoadClass::Secondary, [1, 1], 60.0, 1.0);
    /// The road from the end of a motorway into its city.
    pub(super) const APPROACH: Self = Self::new(RoadClass::Primary, [2, 2], 70.0, 2.0);
    pub(super) const MAIN_ROAD: Self = Self::new(RoadClass::Primary, [1, 1], 80.0, 2.2);
    pub(super) const SECONDARY_ROAD: Self = Self::new(RoadClass::Secondary, [1, 1], 80.0, 1.4);
    pub(super) const COUNTRY_LANE: Self = Self::new(RoadClass::Tertiary, [1, 1], 70.0, 0.8);
    pub(super) const AVENUE: Self = Self::new(RoadClass::Secondary, [2, 2], 50.0, 14.0);
    pub(super) const HIGH_STREET: Self = Self::new(RoadClass::Secondary, [1, 1], 50.0, 8.0);
    pub(super) const THROUGH_STREET: Self = Self::new(RoadClass::Tertiary, [1, 1], 40.0, 4.0);
    pub(super) const SIDE_STREET: Self = Self::new(RoadClass::Residential, [1, 1], 30.0, 2.0);
    const ROUNDABOUT: Self = Self::new(RoadClass::Tertiary, [1, 0], 30.0, 0.0);

    const fn new(class: RoadClass, lanes: [u8; 2], speed_km_h: f32, busyness: f32) -> Self {
        Self { class, lanes, speed_km_h, busyness }
    }

    pub(super) fn road(self, points: Vec<DVec3>, spans: StructureSpans, name: Option<&str>) -> Road {
        let closed = points.first() == points.last();
        Road {
            lanes_forward: self.lanes[0],
            lanes_backward: self.lanes[1],
            class: self.class,
            speed_limit_m_s: self.speed_km_h / 3.6,
            traffic_weight: self.busyness,
            slip: self == Self::RAMP,
            sides: RoadSide::both(self.lanes == [1, 1] && self.speed_km_h <= 50.0),
            has_tight_corners: true,
            is_bus_route: [Self::AVENUE, Self::HIGH_STREET].contains(&self),
            name: name.map(str::to_owned),
            ..Road::new(RoadShape::Planned { points, closed, spans })
        }
    }

    /// A road of this type along `line`, with the bridges and tunnels that the land calls for.
    pub(super) fn road_along(self, line: &Polyline, terrain: &SampledTerrain, name: Option<&str>) -> Road {
        self.road(line.points().to_vec(), find_spans(line, &[0.0], terrain), name)
    }

    /// The straight, level road beyond a gate that stands in for the next region's road.
    pub(super) fn stub(self, ends: [DVec3; 2], terrain: &SampledTerrain) -> Road {
        Road { is_stub: true, ..self.road_along(&Polyline::new(ends.into()), terrain, None) }
    }
}

pub(super) fn roundabout_ring(
    centre: DVec2,
    radius_m: f64,
    drive_on: Side,
    height_m: impl Fn(DVec2) -> f64,
) -> Polyline {
    let (count, sense) = ((TAU * radius_m) as u32, -drive_on.sign());
    let point =
        |index: u32| centre + DVec2::from_angle(sense * TAU * f64::from(index % count) / f64::from(count)) * radius_m;
    Polyline::new((0..=count).map(point).map(|at| at.extend(height_m(at))).collect())
}

pub(super) fn roundabout_road(ring: &Polyline, terrain: &SampledTerrain) -> Road {
    Road { roundabout: true, ..RoadType::ROUNDABOUT.road_along(ring, terrain, None) }
}
