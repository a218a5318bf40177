//! Fixed-point longitudes and latitudes at OpenStreetMap's own precision, so that every format gives identical roads.

use glam::{DVec2, IVec2};

use crate::formats::LonLat;

const UNITS_PER_DEGREE: f64 = 1e7;

/// A longitude (x) and a latitude (y), in ten-millionths of a degree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct FixedLonLat(pub IVec2);

impl FixedLonLat {
    /// Returns `None` unless the longitude is within ±180 and the latitude within ±90.
    pub(super) fn new(lon_deg: f64, lat_deg: f64) -> Option<Self> {
        LonLat::new(lon_deg, lat_deg).map(|_| Self::rounded(DVec2::new(lon_deg, lat_deg) * UNITS_PER_DEGREE))
    }

    fn rounded(units: DVec2) -> Self {
        Self((units + units.signum() * 0.5).as_ivec2())
    }

    pub(super) fn degrees(self) -> LonLat {
        LonLat { lon_deg: f64::from(self.0.x) / UNITS_PER_DEGREE, lat_deg: f64::from(self.0.y) / UNITS_PER_DEGREE }
    }

    /// The id for a node that has none in the file. Equal coordinates give equal ids, far below any id that an editor
    /// assigns.
    pub(super) fn node_id(self) -> i64 {
        let [lon, lat] = [i64::from(self.0.x) + 1_800_000_000, i64::from(self.0.y) + 900_000_000];
        i64::MIN + 1 + (lon << 31 | lat)
    }

    pub(super) fn lerp(self, other: Self, fraction: f64) -> Self {
        Self::rounded(self.0.as_dvec2().lerp(other.0.as_dvec2(), fraction))
    }
}

/// A bounding box in fixed-point longitude and latitude, which includes its edges.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::formats) struct LonLatBounds {
    south_west: IVec2,
    north_east: IVec2,
}

impl LonLatBounds {
    /// Makes a box from degrees. Returns `None` if a coordinate is out of range or the box has no area.
    pub(in crate::formats) fn new([west, south, east, north]: [f64; 4]) -> Option<Self> {
        let (south_west, north_east) = (FixedLonLat::new(west, south)?.0, FixedLonLat::new(east, north)?.0);
        south_west.cmplt(north_east).all().then_some(Self { south_west, north_east })
    }

    pub(super) fn enclosing(lon_lats: impl Iterator<Item = FixedLonLat>) -> Option<Self> {
        lon_lats.map(|lon_lat| Self { south_west: lon_lat.0, north_east: lon_lat.0 }).reduce(Self::union)
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self { south_west: self.south_west.min(other.south_west), north_east: self.north_east.max(other.north_east) }
    }

    pub(super) fn expanded(self, margin_deg: f64) -> Self {
        let margin = (margin_deg * UNITS_PER_DEGREE) as i32;
        Self { south_west: self.south_west - margin, north_east: self.north_east + margin }
    }

    pub(super) fn contains(&self, lon_lat: FixedLonLat) -> bool {
        lon_lat.0.cmpge(self.south_west).all() && lon_lat.0.cmple(self.north_east).all()
    }

    pub(super) fn overlaps(&self, other: &Self) -> bool {
        self.south_west.cmple(other.north_east).all() && other.south_west.cmple(self.north_east).all()
    }

    /// The fractions of a segment at which it enters and leaves the box, by Liang-Barsky clipping. Returns `None` if it
    /// misses the box.
    pub(super) fn clip(&self, from: FixedLonLat, to: FixedLonLat) -> Option<[f64; 2]> {
        let (start, step) = (from.0.as_dvec2(), to.0.as_dvec2() - from.0.as_dvec2());
        let (mut enters, mut leaves) = (0.0_f64, 1.0_f64);
        for axis in 0..2 {
            let [low, high] = [self.south_west, self.north_east].map(|corner| f64::from(corner[axis]) - start[axis]);
            if step[axis] != 0.0 {
                let (a, b) = (low / step[axis], high / step[axis]);
                (enters, leaves) = (enters.max(a.min(b)), leaves.min(a.max(b)));
            } else if low > 0.0 || high < 0.0 {
                return None;
            }
        }
        (enters < leaves).then_some([enters, leaves])
    }
}

/// Prints the box in the form that a scene's `map.bounds` takes.
impl std::fmt::Display for LonLatBounds {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let [low, high] = [self.south_west, self.north_east].map(|corner| FixedLonLat(corner).degrees());
        write!(out, "[{:.4}, {:.4}, {:.4}, {:.4}]", low.lon_deg, low.lat_deg, high.lon_deg, high.lat_deg)
    }
}
