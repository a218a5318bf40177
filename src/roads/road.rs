//! The description of a road that scenes, maps and generators all produce, and that a network is built from.

use std::mem::discriminant;
use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, DVec3};
use serde::{Deserialize, Serialize};

use super::given::GivenRoad;
use super::{AccessMask, BusLanes, MapNode, NodeSign, Side};
use crate::geom::{Aabb, Polyline, catmull_rom};

/// The lane width of a road whose source gives none.
pub(crate) const DEFAULT_LANE_WIDTH_M: f64 = 3.5;
/// Vehicles that are further apart in height than this cannot touch.
pub(crate) const HEADROOM_M: f32 = 4.0;
/// Roads that cross within this height of each other meet at a junction. Otherwise one passes over the other.
pub(super) const SAME_LEVEL_M: f64 = 2.5;
/// Consecutive points of a drawn road count as one point if they are nearer than this.
const SAME_POINT_M: f64 = 0.01;
/// When a given road is converted to an editable spline, the spline's outline stays within this distance of the road.
const SPLINE_FIT_TOLERANCE_M: f64 = 0.4;
/// The points of an editable spline are no further apart than this, so that the spline does not bulge.
const MAX_SPLINE_SPAN_M: f64 = 60.0;
/// The highest speed limit of a street with pavements. Faster roads have shoulders.
pub(crate) const MAX_STREET_SPEED_M_S: f32 = 55.0 / 3.6;

/// The kind of control that a scene asks for at its junctions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum JunctionControl {
    /// Each junction's control follows from its roads' classes and the map's tags.
    #[default]
    Auto,
    Signals,
    Priority,
    Stop,
}

/// The importance of a road, least first. Where two roads meet, the road of the higher class has priority.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum RoadClass {
    Residential,
    Tertiary,
    Secondary,
    Primary,
    Trunk,
    Motorway,
}

/// The structure that carries a mapped or generated road.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum RoadStructure {
    #[default]
    Ground,
    Bridge,
    Tunnel,
}

/// The turns that a lane's painted arrows show. A lane with none of the three is unmarked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct LaneArrows {
    pub left: bool,
    pub through: bool,
    pub right: bool,
}

/// A turn restriction from a map, given as the path of nodes that it forbids or requires.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct TurnRestriction {
    /// The ids of consecutive map nodes: the node before the turn starts, every node along the turn, and the node after
    /// it.
    pub nodes: Vec<i64>,
    /// True for an `only_*` restriction, where traffic on the first segment must follow the path. False for a `no_*`
    /// restriction, which forbids the path.
    pub only: bool,
    /// The classes that must obey the restriction.
    pub classes: AccessMask,
}

/// What a road's source says lies along one of its sides. Where it is silent, the road's kind and surroundings decide.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RoadSide {
    pub has_pavement: Option<bool>,
    pub has_parking: Option<bool>,
}

impl RoadSide {
    /// Both sides of a drawn or generated road, which has parking bays wherever they fit or else has none.
    pub(crate) fn both(has_parking: bool) -> [Self; 2] {
        [Self { has_pavement: None, has_parking: has_parking.then_some(true) }; 2]
    }
}

/// The course of a road, in the form that its source gives.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum RoadShape {
    /// A centripetal Catmull-Rom spline through the points, whose z is metres above the ground.
    Drawn { points: Vec<DVec3>, closed: bool },
    /// A polyline from a map, whose corners are rounded when the network is built.
    Mapped { nodes: Vec<MapNode> },
    /// A generated road: a finely sampled curve whose z is its true height, with `spans` giving its bridges and tunnels
    /// by distance along it. It meets other roads as a drawn road does. If it is closed, its last point equals its
    /// first.
    Planned { points: Vec<DVec3>, closed: bool, spans: Vec<(Range<f64>, RoadStructure)> },
}

/// Rounds a point to the centimetre, so that a scene file can hold it exactly.
pub(crate) fn round_to_centimetres(point: DVec3) -> DVec3 {
    (point * 100.0).round() / 100.0 + 0.0
}

/// Removes each point of a drawn road that repeats the point before it, since the spline would have no direction there.
pub(super) fn distinct_points(points: &[DVec3], closed: bool) -> Vec<DVec3> {
    let is_same = |a: DVec3, b: DVec3| a.truncate().distance(b.truncate()) < SAME_POINT_M;
    let mut distinct = points.to_vec();
    distinct.dedup_by(|next, kept| is_same(*next, *kept));
    distinct.pop_if(|last| closed && is_same(points[0], *last));
    distinct
}

/// A road as its source describes it, before junctions are found.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Road {
    pub shape: RoadShape,
    /// The number of lanes that run in the order of the points, which is at least one.
    pub lanes_forward: u8,
    /// The number of lanes that run against the order of the points, which is zero on a one-way road.
    pub lanes_backward: u8,
    /// The width of each lane, before any widening on bends.
    pub lane_width_m: f64,
    /// The lanes for buses alone among the forward and the backward lanes.
    pub bus_lanes: [BusLanes; 2],
    /// The width of the one lane that both directions share, if the road is single-track. Its forward and backward
    /// lanes then lie side by side only at passing places.
    pub single_track_width_m: Option<f64>,
    pub class: RoadClass,
    pub speed_limit_m_s: f32,
    /// The limit against the order of the points, where that is another.
    pub backward_limit_m_s: Option<f32>,
    /// Whether a map states the limit, so that it holds however short the road is.
    pub is_limit_stated: bool,
    /// The classes that the law and the clearances let drive in and against the order of the points.
    pub access: [AccessMask; 2],
    /// The vertical order, not the height, of a mapped road among those that it crosses. A bridge is above 0, and a
    /// tunnel below.
    pub level: i8,
    pub structure: RoadStructure,
    /// The lane arrows for traffic that reaches the road's last point, and for traffic that reaches its first point.
    /// Each list runs from the driver's left to right, and is empty if the arrows are unknown.
    pub arrows: [Vec<LaneArrows>; 2],
    /// The turn restrictions that start on this road.
    pub restrictions: Vec<TurnRestriction>,
    /// Whether the road is closed to every class of vehicle. A private road is drawn and counted, but not driven.
    pub private: bool,
    /// Whether the road is part of a roundabout's ring, whose traffic has priority over entering traffic.
    pub roundabout: bool,
    /// Whether the road is a whole ring at which the roads that cross it end, so that its middle is clear.
    pub has_island: bool,
    /// Whether the road is a slip road, which gives way to a main carriageway of the same class.
    pub slip: bool,
    /// The left and the right side, as seen in the order of the points.
    pub sides: [RoadSide; 2],
    /// Whether the road gets bus stops at the usual spacing, in a scene whose source places none.
    pub is_bus_route: bool,
    /// Whether the road is a street of a generated place, whose corners are tight.
    pub has_tight_corners: bool,
    /// The sign that the road's traffic faces at each junction where the map's nodes give no sign.
    pub sign: Option<NodeSign>,
    pub name: Option<String>,
    /// The name to show, if the interface's font lacks the letters of `name`.
    pub latin_name: Option<String>,
    /// The value of a mapped road's `highway` tag.
    pub highway: Option<&'static str>,
    /// The edges of a SUMO network that the road stands for.
    pub given: Option<Arc<GivenRoad>>,
    /// The road's share of the traffic for each metre of lane. In an endless world, the usual number of vehicles for
    /// each lane-kilometre.
    pub traffic_weight: f32,
    /// Whether the road is a stub: a short stand-in for a road of the neighbouring region, which is neither drawn nor
    /// counted.
    pub is_stub: bool,
}

impl Road {
    /// Makes a two-way residential street with one lane each way and a limit of 50 km/h.
    pub(crate) fn new(shape: RoadShape) -> Self {
        Self {
            shape,
            lanes_forward: 1,
            lanes_backward: 1,
            lane_width_m: DEFAULT_LANE_WIDTH_M,
            bus_lanes: Default::default(),
            single_track_width_m: None,
            class: RoadClass::Residential,
            speed_limit_m_s: 50.0 / 3.6,
            backward_limit_m_s: None,
            is_limit_stated: false,
            access: [AccessMask::ALL; 2],
            latin_name: None,
            highway: None,
            given: None,
            level: 0,
            structure: RoadStructure::Ground,
            arrows: Default::default(),
            restrictions: Vec::new(),
            private: false,
            roundabout: false,
            has_island: false,
            slip: false,
            sides: Default::default(),
            is_bus_route: false,
            has_tight_corners: false,
            sign: None,
            name: None,
            traffic_weight: 1.0,
            is_stub: false,
        }
    }

    /// Makes a circular roundabout with an island. The z of `centre` is its height above the ground.
    pub(crate) fn roundabout(centre: DVec3, radius_m: f64, lanes: u8, drive_on: Side) -> Self {
        const POINTS: u32 = 12;
        let angle_rad =
            |index: u32| -drive_on.sign() * std::f64::consts::TAU * (f64::from(index) + 0.5) / f64::from(POINTS);
        let point =
            |index: u32| round_to_centimetres(centre + (DVec2::from_angle(angle_rad(index)) * radius_m).extend(0.0));
        let ring = Self {
            lanes_forward: lanes,
            lanes_backward: 0,
            speed_limit_m_s: (30.0 / 3.6_f64) as f32,
            roundabout: true,
            has_island: true,
            ..Self::new(RoadShape::Drawn { points: (0..POINTS).map(point).collect(), closed: true })
        };
        Self { class: ring.default_class(), ..ring }
    }

    /// Whether the road is counted in summaries and can be edited, as every road but a stub is.
    pub(super) fn is_real(&self) -> bool {
        !self.is_stub
    }

    /// The sign at both ends of a drawn or generated road. A stub's free end is a place where trips enter and leave.
    pub(super) fn end_sign(&self) -> Option<NodeSign> {
        self.is_stub.then_some(NodeSign::MapEdge)
    }

    /// Whether the road's heights must be kept exactly. A stub's must, so that it meets the neighbouring region's road.
    pub(super) fn has_pinned_heights(&self) -> bool {
        self.is_stub
    }

    /// Whether two roads agree in everything, apart from lane counts and speed limits, that one link must have
    /// throughout.
    pub(super) fn can_share_link_with(&self, other: &Self) -> bool {
        let kind =
            |it: &Self| (it.lane_width_m, it.roundabout, it.private, it.access, it.is_stub, discriminant(&it.shape));
        let lane_use = |it: &Self| (it.bus_lanes, it.single_track_width_m);
        kind(self) == kind(other) && lane_use(self) == lane_use(other) && self.given == other.given
    }

    /// Whether either side has a pavement, or `None` if the source leaves a side unsaid and gives the other none.
    pub(super) fn has_any_pavement(&self) -> Option<bool> {
        let [left, right] = self.sides.map(|side| side.has_pavement);
        if [left, right].contains(&Some(true)) { Some(true) } else { left.and(right) }
    }

    /// Whether the source gives either side a parking bay.
    pub(crate) fn has_parking(&self) -> bool {
        self.sides.iter().any(|side| side.has_parking == Some(true))
    }

    /// The limits in and against the order of the points.
    pub(crate) fn speed_limits_m_s(&self) -> [f32; 2] {
        [self.speed_limit_m_s, self.backward_limit_m_s.unwrap_or(self.speed_limit_m_s)]
    }

    /// Whether the road has the same lanes and rules in both directions.
    pub(super) fn is_symmetric(&self) -> bool {
        self.lanes_forward == self.lanes_backward
            && self.backward_limit_m_s.is_none()
            && self.access[0] == self.access[1]
            && self.bus_lanes[0] == self.bus_lanes[1]
    }

    /// The numbers of forward and backward lanes that are not kept for buses.
    pub(crate) fn general_lane_counts(&self) -> [u8; 2] {
        [self.lanes_forward - self.bus_lanes[0].count(), self.lanes_backward - self.bus_lanes[1].count()]
    }

    /// Whether the road is a map's main road. Its bends and corners are laid out to take buses and lorries.
    pub(crate) fn is_mapped_main_road(&self) -> bool {
        matches!(self.shape, RoadShape::Mapped { .. }) && self.class > RoadClass::Residential
    }

    pub(crate) fn half_width_m(&self) -> f64 {
        f64::from(self.lanes_forward + self.lanes_backward) * self.lane_width_m / 2.0
    }

    /// The speed limit in km/h, rounded to a hundredth, which hides the rounding error of an f32.
    pub(crate) fn speed_limit_km_h(&self) -> f64 {
        (f64::from(self.speed_limit_m_s) * 360.0).round() / 100.0
    }

    /// The class that a road has if none is given. Wider and faster roads get a higher class, and so get priority.
    pub(crate) fn default_class(&self) -> RoadClass {
        match (self.lanes_forward, self.speed_limit_m_s * 3.6 + 1e-3) {
            (2.., 100.0..) => RoadClass::Motorway,
            (2.., 70.0..) | (3.., _) => RoadClass::Primary,
            (2.., _) => RoadClass::Secondary,
            (_, 60.0..) => RoadClass::Tertiary,
            _ => RoadClass::Residential,
        }
    }

    /// Changes the road's lanes or speed limit. If the road had the default class for the old values, it gets the
    /// default class for the new values.
    pub(crate) fn change_keeping_default_class(&mut self, change: impl FnOnce(&mut Self)) {
        let is_usual = self.class == self.default_class();
        change(self);
        if is_usual {
            self.class = self.default_class();
        }
    }

    /// The centre line as given, before any corner is rounded. Its z is that of the road's shape, and zero for a mapped
    /// road.
    pub(crate) fn centre_line(&self) -> Polyline {
        const SPACING_M: f64 = 2.0;
        Polyline::new(match &self.shape {
            RoadShape::Drawn { points, closed } => catmull_rom(&distinct_points(points, *closed), *closed, SPACING_M),
            RoadShape::Mapped { nodes } => nodes.iter().map(|node| node.position.extend(0.0)).collect(),
            RoadShape::Planned { points, .. } => points.clone(),
        })
    }

    /// Converts the road to a drawn spline whose points can be moved. Only the properties that a scene file can hold
    /// are kept.
    pub(crate) fn to_editable_spline(&self, land_m: impl Fn(DVec2) -> f64) -> Self {
        const BRIDGE_LIFT_M: f64 = 6.0;
        let line = self.centre_line();
        let closed = line.length_m() > 0.0 && line.first() == line.last();
        let lift_m = |along_m: f64, point: DVec3| match &self.shape {
            RoadShape::Planned { spans, .. } if spans.iter().any(|(span_m, _)| span_m.contains(&along_m)) => {
                (point.z - land_m(point.truncate())).max(0.0)
            }
            // A mapped bridge's two ends stay on the ground, to meet the roads that the bridge joins.
            RoadShape::Mapped { .. }
                if self.structure == RoadStructure::Bridge && (1.0..line.length_m() - 1.0).contains(&along_m) =>
            {
                BRIDGE_LIFT_M
            }
            _ => 0.0,
        };
        let shape = match &self.shape {
            RoadShape::Drawn { points, closed } => {
                RoadShape::Drawn { points: points.iter().copied().map(round_to_centimetres).collect(), closed: *closed }
            }
            _ => {
                // A mapped road keeps every node, since other mapped roads may end at any of them.
                let kept = line.simplified_distances_m(if matches!(self.shape, RoadShape::Mapped { .. }) {
                    0.0
                } else {
                    SPLINE_FIT_TOLERANCE_M
                });
                let filled = kept.array_windows().flat_map(|&[from_m, to_m]| {
                    let steps = ((to_m - from_m) / MAX_SPLINE_SPAN_M).ceil();
                    (0..steps as u32).map(move |step| from_m + (to_m - from_m) * f64::from(step) / steps)
                });
                let places = filled.chain((!closed).then_some(line.length_m()));
                let point = |along_m: f64| {
                    round_to_centimetres(line.point_at(along_m).with_z(lift_m(along_m, line.point_at(along_m))))
                };
                RoadShape::Drawn { points: places.map(point).collect(), closed }
            }
        };
        let [lanes_forward, lanes_backward] = self.general_lane_counts();
        Self {
            lanes_forward: lanes_forward.max(1),
            lanes_backward,
            class: self.class,
            speed_limit_m_s: (self.speed_limit_km_h() / 3.6) as f32,
            roundabout: self.roundabout && closed && self.lanes_backward == 0,
            has_island: self.has_island,
            sides: RoadSide::both(self.has_parking()),
            slip: self.slip,
            sign: self.sign,
            name: self.name.clone(),
            ..Self::new(shape)
        }
    }

    /// Whether the road may enter an area. The answer is false only if the road certainly stays outside.
    pub(crate) fn may_reach(&self, area: impl Into<Aabb>) -> bool {
        self.bounds().intersects(area.into())
    }

    /// A box that contains the road's centre line.
    pub(crate) fn bounds(&self) -> Aabb {
        let bounds = match &self.shape {
            RoadShape::Mapped { nodes } => Aabb::from_points(nodes.iter().map(|node| node.position)),
            RoadShape::Drawn { points, .. } | RoadShape::Planned { points, .. } => {
                Aabb::from_points(points.iter().map(|point| point.truncate()))
            }
        };
        // A spline swings outside the box of its points by less than a quarter of the box's diagonal.
        let is_spline = matches!(self.shape, RoadShape::Drawn { .. });
        bounds.expanded(if is_spline { 0.25 * bounds.min.distance(bounds.max) } else { 0.0 })
    }

    /// Reverses the order of the road's points, so that its forward lanes run the other way.
    pub(crate) fn reverse(&mut self) {
        let length_m = self.centre_line().length_m();
        self.arrows = Default::default();
        self.sides.reverse();
        self.given =
            self.given.take().map(|given| given.edited([self.lanes_forward, self.lanes_backward], true).into());
        match &mut self.shape {
            RoadShape::Drawn { points, .. } => points.reverse(),
            RoadShape::Mapped { nodes } => {
                nodes.reverse();
                nodes.iter_mut().for_each(|node| node.faces = node.faces.reversed());
            }
            RoadShape::Planned { points, spans, .. } => {
                points.reverse();
                spans.reverse();
                spans.iter_mut().for_each(|(span_m, _)| *span_m = length_m - span_m.end..length_m - span_m.start);
            }
        }
    }
}
