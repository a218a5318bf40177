//! The cities, towns, villages and hamlets of a region.

use glam::DVec2;
use serde::Serialize;

use crate::scenery::Park;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
// RENAME: Pattern -> StreetPattern
pub(crate) enum Pattern {
    Grid,
    Radial,
    /// Streets follow the contours, with lanes between them.
    Organic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
// RENAME: Rank -> PlaceRank
pub(crate) enum Rank {
    Hamlet,
    Village,
    Town,
    City,
}

#[derive(Clone, Debug)]
// RENAME: Place -> PopulatedPlace
pub(crate) struct Place {
    pub name: String,
    pub rank: Rank,
    pub pattern: Pattern,
    pub centre: DVec2,
    pub radius_m: f64,
    /// The place's parks. The church stands in the first park.
    pub parks: Vec<Park>,
}

impl Place {
    /// How remote the place's centre looks, which sets the height of its buildings: 0 is a city centre with towers, and
    /// 1 is open country.
    // RENAME: modesty -> centre_remoteness
    pub(crate) fn modesty(&self) -> f64 {
        match self.rank {
            Rank::City => 0.0,
            Rank::Town => 0.24,
            Rank::Village => 0.46,
            Rank::Hamlet => 0.8,
        }
    }
}
