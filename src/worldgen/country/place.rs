//! The cities, towns, villages and hamlets of a region.

use glam::DVec2;
use serde::Serialize;

use crate::scenery::Park;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum StreetPattern {
    Grid,
    Radial,
    /// Streets follow the contours, with lanes between them.
    Organic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum PlaceRank {
    Hamlet,
    Village,
    Town,
    City,
}

#[derive(Clone, Debug)]
pub(crate) struct PopulatedPlace {
    pub name: String,
    pub rank: PlaceRank,
    pub pattern: StreetPattern,
    pub centre: DVec2,
    pub radius_m: f64,
    /// The place's parks. The church stands in the first park.
    pub parks: Vec<Park>,
}

impl PopulatedPlace {
    /// How remote the place's centre looks, which sets the height of its buildings: 0 is a city centre with towers, and
    /// 1 is open country.
    pub(crate) fn centre_remoteness(&self) -> f64 {
        match self.rank {
            PlaceRank::City => 0.0,
            PlaceRank::Town => 0.24,
            PlaceRank::Village => 0.46,
            PlaceRank::Hamlet => 0.8,
        }
    }
}
