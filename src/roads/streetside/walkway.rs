//! One stretch that people can walk: a pavement between two corners, a corner, a footpath or a crossing.

use std::hash::Hasher;

use glam::{DVec3, FloatExt};

use crate::geom::{Id, Segment, typed_id};
use crate::roads::Side;
use crate::roads::network::LinkId;

typed_id!(WalkwayId);
typed_id!(
    /// A place where walkways meet. Each link has four, one on each side at each end, and those of the
    /// footpaths follow.
    WalkNodeId
);

/// The radius of the circle that a person fills.
pub(crate) const PERSON_RADIUS_M: f32 = 0.25;

/// A pavement with no doors still has some people, for whatever the map does not show.
const PEOPLE_PER_BARE_PAVEMENT_M: f32 = 1.0 / 300.0;

impl WalkNodeId {
    pub(super) const PER_LINK: usize = 4;

    /// `end` is 0 at the link's first point, and left is as seen from there.
    pub(super) fn beside(link: LinkId, end: usize, side: Side) -> Self {
        Self::from_index(link.index() * Self::PER_LINK + 2 * end + side as usize)
    }
}

/// A point on the middle of a walkway. A person's centre may be anywhere within `half_width_m` of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct WalkPoint {
    pub position: DVec3,
    pub half_width_m: f32,
}

impl WalkPoint {
    pub(crate) fn lerp(self, other: Self, share: f64) -> Self {
        Self {
            position: self.position.lerp(other.position, share),
            half_width_m: self.half_width_m.lerp(other.half_width_m, share as f32),
        }
    }
}

pub(crate) struct Walkway {
    pub points: Vec<WalkPoint>,
    /// The nodes at the first and the last point. An end that leads nowhere has none.
    pub ends: [Option<WalkNodeId>; 2],
    pub length_m: f32,
    /// The number of people who come to linger on each metre, if the walkway has no doors.
    pub people_per_m: f32,
}

impl Walkway {
    pub(super) fn new(points: Vec<WalkPoint>, ends: [Option<WalkNodeId>; 2]) -> Self {
        let length_m = points.array_windows().map(|[a, b]| a.position.distance(b.position)).sum::<f64>() as f32;
        Self { points, ends, length_m, people_per_m: PEOPLE_PER_BARE_PAVEMENT_M }
    }

    pub(super) fn segment(&self, at: usize) -> Segment {
        Segment::new(self.points[at].position.truncate(), self.points[at + 1].position.truncate())
    }

    /// The point at an index into `points`, which may have a fraction.
    pub(crate) fn point_at(&self, index: f32) -> WalkPoint {
        let first = (index as usize).min(self.points.len() - 2);
        self.points[first].lerp(self.points[first + 1], f64::from(index - first as f32))
    }

    /// A hash of the shape to the centimetre, by which the walkway is recognised in another network.
    pub(super) fn shape_key(&self) -> u64 {
        let mut hasher = rustc_hash::FxHasher::default();
        for point in &self.points {
            let values_m = point.position.extend(point.half_width_m.into());
            (values_m * 100.0).round().as_i64vec4().to_array().into_iter().for_each(|value| hasher.write_i64(value));
        }
        hasher.finish()
    }
}
