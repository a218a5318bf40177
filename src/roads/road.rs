//! The one description of a road that scenes, maps and generators all yield.

use std::ops::Range;

use glam::{DVec2, DVec3};
use serde::{Deserialize, Serialize};

use crate::geom::{Aabb, Polyline, catmull_rom};

/// The lane width of a road whose source gives none.
// RENAME: LANE_WIDTH_M -> DEFAULT_LANE_WIDTH_M
pub(crate) const LANE_WIDTH_M: f64 = 3.5;
/// Roads further apart in height than this pass over one another.
pub(crate) const HEADROOM_M: f32 = 4.0;
/// Roads further apart in height than this pass over one another.
pub(super) const SAME_LEVEL_M: f64 = 2.5;
/// Points of a drawn road that are nearer than this are one.
const SAME_POINT_M: f64 = 0.01;
/// A given road's spline keeps this near it, and has points no farther apart than the second, lest it bulge.
const SPLINE_TOLERANCE_M: f64 = 0.4;
const MAX_SPLINE_SPAN_M: f64 = 60.0;
/// Faster roads than this have a shoulder in place of pavements.
// RENAME: FASTEST_STREET_M_S -> MAX_STREET_SPEED_M_S
pub(crate) const FASTEST_STREET_M_S: f32 = 55.0 / 3.6;

/// The side of the road that traffic keeps to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Side {
    Left,
    #[default]
    Right,
}

impl Side {
    /// +1 for the left and -1 for the right, like angles and lateral offsets.
    pub(crate) fn sign(self) -> f64 {
        match self {
            Self::Left => 1.0,
            Self::Right => -1.0,
        }
    }

    pub(crate) fn opposite(self) -> Self {
        match self {
            Self::Left => Self::Right,
            Self::Right => Self::Left,
        }
    }
}

/// How junctions are governed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
// RENAME: Control -> JunctionControl
pub(crate) enum Control {
    /// By road class and map tags.
    #[default]
    Auto,
    Signals,
    Priority,
    Stop,
}

/// Importance, least first: where two roads meet, the greater has priority.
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

/// What a map says stands at a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum NodeSign {
    Signals,
    Stop,
    GiveWay,
    MiniRoundabout,
    /// The road goes on beyond the map, so trips enter and leave here.
    #[serde(skip)]
    MapEdge,
}

/// Which traffic a sign is for, by the order of its road's nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
// RENAME: Facing -> SignFacing
pub(crate) enum Facing {
    /// The map does not say: it belongs to the nearest junction.
    #[default]
    Both,
    Forward,
    Backward,
}

impl Facing {
    pub(crate) fn reversed(self) -> Self {
        match self {
            Self::Both => Self::Both,
            Self::Forward => Self::Backward,
            Self::Backward => Self::Forward,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MapNode {
    /// Mapped roads meet where they share one.
    pub id: i64,
    pub position: DVec2,
    pub sign: Option<NodeSign>,
    pub faces: Facing,
}

/// What carries a mapped or a planned road.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
// RENAME: Structure -> RoadStructure
pub(crate) enum Structure {
    #[default]
    Ground,
    Bridge,
    Tunnel,
}

/// The turns that a lane is marked for. None of them means that it is unmarked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct LaneArrows {
    pub left: bool,
    pub through: bool,
    pub right: bool,
}

/// A turn restriction, as the path that it is about.
#[derive(Clone, Debug, PartialEq, Eq)]
// RENAME: Restriction -> TurnRestriction
pub(crate) struct Restriction {
    /// The ids of consecutive nodes: the one before the turn starts, every one along it, and the one after.
    pub nodes: Vec<i64>,
    /// Whether the path is the only one allowed from its first two nodes, rather than forbidden.
    pub only: bool,
}

#[derive(Clone, Debug, PartialEq)]
// RENAME: Shape -> RoadShape
pub(crate) enum Shape {
    /// A centripetal Catmull-Rom spline through the points, whose z is metres above the ground.
    Drawn { points: Vec<DVec3>, closed: bool },
    /// A polyline, whose corners will be rounded.
    Mapped { nodes: Vec<MapNode> },
    /// A finely sampled curve whose z is its true height, with its bridges and tunnels by distance along it. It meets
    /// others as a drawn road does. If it is closed, its last point is its first.
    Planned { points: Vec<DVec3>, closed: bool, spans: Vec<(Range<f64>, Structure)> },
}

/// To the centimetre, so that a scene file holds it exactly.
// RENAME: tidy -> round_to_centimetres
pub(crate) fn tidy(point: DVec3) -> DVec3 {
    (point * 100.0).round() / 100.0 + 0.0
}

/// A drawn road's points without those that repeat the one before, where its spline would have no direction.
pub(super) fn distinct_points(points: &[DVec3], closed: bool) -> Vec<DVec3> {
    let is_same = |a: DVec3, b: DVec3| a.truncate().distance(b.truncate()) < SAME_POINT_M;
    let mut distinct = points.to_vec();
    distinct.dedup_by(|next, kept| is_same(*next, *kept));
    distinct.pop_if(|last| closed && is_same(points[0], *last));
    distinct
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Road {
    pub shape: Shape,
    /// Lanes in the order of the points: at least one.
    pub lanes_forward: u8,
    /// Lanes against it: none on a one-way road.
    pub lanes_backward: u8,
    /// The width of each lane, before any widening on bends.
    pub lane_width_m: f64,
    pub class: RoadClass,
    pub speed_limit_m_s: f32,
    /// The order, not the height, of mapped roads that cross without meeting: a bridge is above 0, a tunnel below.
    pub level: i8,
    pub structure: Structure,
    /// For traffic reaching its last point, and its first: from the driver's left to right. Empty if not known.
    pub arrows: [Vec<LaneArrows>; 2],
    /// Those that start on it.
    pub restrictions: Vec<Restriction>,
    /// Closed to general traffic: it is drawn and counted, but not driven.
    pub private: bool,
    /// Part of a ring whose traffic has priority over those entering.
    pub roundabout: bool,
    /// A ramp, which gives way to the carriageway of its own class.
    pub slip: bool,
    /// What its traffic faces at each junction, where a map's nodes do not say.
    pub sign: Option<NodeSign>,
    pub name: Option<String>,
    /// Its share of the traffic, for each metre of lane. In an endless world, its usual vehicles on a kilometre.
    // RENAME: busyness -> traffic_weight
    pub busyness: f32,
    /// It stands in for a road of the next region, and is neither drawn nor counted.
    // RENAME: stand_in -> is_stub
    pub stand_in: bool,
}

impl Road {
    /// A two-way residential street with one lane each way, at 50 km/h.
    pub(crate) fn new(shape: Shape) -> Self {
        Self {
            shape,
            lanes_forward: 1,
            lanes_backward: 1,
            lane_width_m: LANE_WIDTH_M,
            class: RoadClass::Residential,
            speed_limit_m_s: 50.0 / 3.6,
            level: 0,
            structure: Structure::Ground,
            arrows: Default::default(),
            restrictions: Vec::new(),
            private: false,
            roundabout: false,
            slip: false,
            sign: None,
            name: None,
            busyness: 1.0,
            stand_in: false,
        }
    }

    pub(crate) fn half_width_m(&self) -> f64 {
        f64::from(self.lanes_forward + self.lanes_backward) * self.lane_width_m / 2.0
    }

    /// To a hundredth, which hides the rounding of an f32.
    pub(crate) fn speed_limit_km_h(&self) -> f64 {
        (f64::from(self.speed_limit_m_s) * 360.0).round() / 100.0
    }

    /// Wider and faster roads get priority without being asked.
    // RENAME: usual_class -> default_class
    pub(crate) fn usual_class(&self) -> RoadClass {
        match (self.lanes_forward, self.speed_limit_m_s * 3.6 + 1e-3) {
            (2.., 100.0..) => RoadClass::Motorway,
            (2.., 70.0..) | (3.., _) => RoadClass::Primary,
            (2.., _) => RoadClass::Secondary,
            (_, 60.0..) => RoadClass::Tertiary,
            _ => RoadClass::Residential,
        }
    }

    /// A class that only followed from its lanes and its limit still does after a change to those.
    // RENAME: restyle -> change_keeping_default_class
    pub(crate) fn restyle(&mut self, change: impl FnOnce(&mut Self)) {
        let is_usual = self.class == self.usual_class();
        change(self);
        if is_usual {
            self.class = self.usual_class();
        }
    }

    /// As given, before any corner is rounded. Its z is that of its shape, and zero if it is mapped.
    pub(crate) fn centre_line(&self) -> Polyline {
        const SPACING_M: f64 = 2.0;
        Polyline::new(match &self.shape {
            Shape::Drawn { points, closed } => catmull_rom(&distinct_points(points, *closed), *closed, SPACING_M),
            Shape::Mapped { nodes } => nodes.iter().map(|node| node.position.extend(0.0)).collect(),
            Shape::Planned { points, .. } => points.clone(),
        })
    }

    /// The same road as a spline, whose points can be moved. It keeps only what a scene can say of a road.
    // RENAME: as_drawn -> to_editable_spline
    pub(crate) fn as_drawn(&self, land_m: impl Fn(DVec2) -> f64) -> Self {
        const BRIDGE_LIFT_M: f64 = 6.0;
        let line = self.centre_line();
        let closed = line.length_m() > 0.0 && line.first() == line.last();
        let lift_m = |along_m: f64, point: DVec3| match &self.shape {
            Shape::Planned { spans, .. } if spans.iter().any(|(span_m, _)| span_m.contains(&along_m)) => {
                (point.z - land_m(point.truncate())).max(0.0)
            }
            // Its ends stay down, to meet the roads that it joins.
            Shape::Mapped { .. }
                if self.structure == Structure::Bridge && (1.0..line.length_m() - 1.0).contains(&along_m) =>
            {
                BRIDGE_LIFT_M
            }
            _ => 0.0,
        };
        let shape = match &self.shape {
            Shape::Drawn { points, closed } => {
                Shape::Drawn { points: points.iter().copied().map(tidy).collect(), closed: *closed }
            }
            _ => {
                // Other mapped roads may end at any node.
                let kept =
                    line.outline_m(if matches!(self.shape, Shape::Mapped { .. }) { 0.0 } else { SPLINE_TOLERANCE_M });
                let filled = kept.array_windows().flat_map(|&[from_m, to_m]| {
                    let steps = ((to_m - from_m) / MAX_SPLINE_SPAN_M).ceil();
                    (0..steps as u32).map(move |step| from_m + (to_m - from_m) * f64::from(step) / steps)
                });
                let places = filled.chain((!closed).then_some(line.length_m()));
                let point = |along_m: f64| tidy(line.point_at(along_m).with_z(lift_m(along_m, line.point_at(along_m))));
                Shape::Drawn { points: places.map(point).collect(), closed }
            }
        };
        Self {
            lanes_forward: self.lanes_forward,
            lanes_backward: self.lanes_backward,
            class: self.class,
            speed_limit_m_s: (self.speed_limit_km_h() / 3.6) as f32,
            roundabout: self.roundabout && closed && self.lanes_backward == 0,
            slip: self.slip,
            sign: self.sign,
            name: self.name.clone(),
            ..Self::new(shape)
        }
    }

    /// False only if it keeps out of a box.
    pub(crate) fn may_reach(&self, area: impl Into<Aabb>) -> bool {
        self.bounds().intersects(area.into())
    }

    /// A box that contains the road's centre line.
    pub(super) fn bounds(&self) -> Aabb {
        let bounds = match &self.shape {
            Shape::Mapped { nodes } => Aabb::from_points(nodes.iter().map(|node| node.position)),
            Shape::Drawn { points, .. } | Shape::Planned { points, .. } => {
                Aabb::from_points(points.iter().map(|point| point.truncate()))
            }
        };
        // A spline swings outside the box of its points by less than a quarter of the box's diagonal.
        let is_spline = matches!(self.shape, Shape::Drawn { .. });
        bounds.expanded(if is_spline { 0.25 * bounds.min.distance(bounds.max) } else { 0.0 })
    }

    /// Its forward lanes then run the other way.
    pub(crate) fn reverse(&mut self) {
        let length_m = self.centre_line().length_m();
        self.arrows = Default::default();
        match &mut self.shape {
            Shape::Drawn { points, .. } => points.reverse(),
            Shape::Mapped { nodes } => {
                nodes.reverse();
                nodes.iter_mut().for_each(|node| node.faces = node.faces.reversed());
            }
            Shape::Planned { points, spans, .. } => {
                points.reverse();
                spans.reverse();
                spans.iter_mut().for_each(|(span_m, _)| *span_m = length_m - span_m.end..length_m - span_m.start);
            }
        }
    }
}
