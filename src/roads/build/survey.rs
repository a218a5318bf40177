//! What a map records beside its roads, from which the streets get their crossings, bus stops and parking.

use glam::DVec2;

use crate::geom::CrossingMarking;

#[derive(Clone, Copy)]
pub(crate) struct StreetSurvey<'a> {
    /// The marked crossings, each at a node of its road.
    pub crossings: &'a [(DVec2, CrossingMarking)],
    pub bus_stops: &'a [DVec2],
    /// Says whether a building covers a place.
    pub is_built_on: &'a (dyn Fn(DVec2) -> bool + Sync),
}

impl StreetSurvey<'_> {
    /// The survey of a scene that has no map.
    pub(super) const NONE: Self = Self { crossings: &[], bus_stops: &[], is_built_on: &|_| false };
}
