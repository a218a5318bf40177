//! Converts a network's coordinates to the world's metres, by its `<location>`.

use glam::DVec2;
use proj4rs::Proj;
use proj4rs::transform::transform;

use super::xml::Element;
use crate::formats::{FormatError, LonLat, Projection};

/// A network that is not on the Earth keeps its coordinates, unless its middle lies further than this from their
/// origin.
const MAX_KEPT_OFFSET_M: f64 = 20_000.0;

/// The place of a network on the Earth.
pub(super) struct GeoLocation {
    offset: DVec2,
    own: Proj,
    wgs84: Proj,
}

impl GeoLocation {
    /// `None` if the network has no projection, or one that is not supported.
    pub(super) fn read(location: &Element) -> Result<Option<Self>, FormatError> {
        let offset = location.shape("netOffset")?.and_then(|points| points.first().copied()).unwrap_or_default();
        let systems = [location.get("projParameter").unwrap_or("!"), "+proj=longlat +datum=WGS84"];
        let [own, wgs84] = systems.map(|text| text.contains("+proj=").then(|| Proj::from_proj_string(text).ok())?);
        Ok(own.zip(wgs84).map(|(own, wgs84)| Self { offset, own, wgs84 }))
    }

    fn lon_lat(&self, point: DVec2) -> Option<LonLat> {
        let mut converted = (point.x - self.offset.x, point.y - self.offset.y, 0.0);
        transform(&self.own, &self.wgs84, &mut converted).ok()?;
        LonLat::new(converted.0.to_degrees(), converted.1.to_degrees())
    }
}

/// The conversion of one network's points.
pub(super) enum Placement {
    Shifted(DVec2),
    Projected(Box<GeoLocation>, Projection),
}

impl Placement {
    pub(super) fn new(location: Option<GeoLocation>, middle: DVec2, origin: Option<LonLat>) -> Self {
        match location.and_then(|location| Some((location.lon_lat(middle)?, location))) {
            Some((centre, location)) => {
                Self::Projected(Box::new(location), Projection::centred_on(origin.unwrap_or(centre)))
            }
            None => Self::Shifted(if middle.length() > MAX_KEPT_OFFSET_M { -middle.round() } else { DVec2::ZERO }),
        }
    }

    pub(super) fn projection(&self) -> Option<Projection> {
        if let Self::Projected(_, projection) = self { Some(*projection) } else { None }
    }

    /// `None` for a point that the network's projection cannot show.
    pub(super) fn place(&self, point: DVec2) -> Option<DVec2> {
        match self {
            Self::Shifted(shift) => Some(point + *shift),
            Self::Projected(location, projection) => Some(projection.project(location.lon_lat(point)?)),
        }
    }
}
