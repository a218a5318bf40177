//! TRANSITIONAL: the old entry points.

use glam::{DVec2, DVec3, IVec2};

use super::build::LandHeight;
use super::search::{Route, Router, SearchReplay, Spot};
use super::*;
use crate::geom::{Corridor, SpatialHash};

impl Network {
    pub(super) fn with_largest(mut self) -> Self {
        self.lanes.iter_mut().for_each(|it| it.largest = it.access.largest_size());
        self.connectors.iter_mut().for_each(|it| it.largest = it.access.largest_size());
        self.movements.iter_mut().for_each(|it| it.largest = it.access.largest_size());
        self
    }

    #[deprecated(note = "use NetworkBuilder::new(..).with_edits(..).reusing(&sweep_cache).build(roads)")]
    pub(crate) fn build_edited(
        roads: &[Road],
        drive_on: Side,
        control: Control,
        edits: &Edits,
        ground: &LandHeight,
        earlier: &Self,
    ) -> Result<Self, NetworkError> {
        let builder = NetworkBuilder::new(drive_on, control, ground).with_edits(edits).reusing(&earlier.sweep_cache);
        builder.build(roads).map(|built| Self::with_extras(built.network, built.sweep_cache))
    }

    fn with_extras(mut network: Self, sweep_cache: SweepCache) -> Self {
        network.sweep_cache = sweep_cache;
        network
    }

    pub(super) fn copy_extras(mut built: BuiltNetwork) -> BuiltNetwork {
        built.network.hash = built.detection.hash().clone();
        built.network.is_planned = built.detection.heights_are_absolute;
        built.network.meetings = built.detection.junctions.clone();
        built.network.warnings = built.warnings.clone();
        built
    }

    pub(super) fn join_extras(mut self, parts: &[&Self]) -> Self {
        let cell_m = parts.iter().map(|part| part.hash.cell_m()).fold(1.0, f64::max);
        self.hash = SpatialHash::new(parts.iter().flat_map(|part| part.hash.points()).copied().collect(), cell_m);
        self.is_planned = true;
        self.meetings = parts.iter().flat_map(|part| part.meetings.clone()).collect();
        self.warnings = parts.iter().flat_map(|part| part.warnings.clone()).collect();
        self
    }

    #[deprecated(note = "use built.warnings.extend(roads::warning_at(fault, places))")]
    pub(crate) fn warn_at(&mut self, fault: &str, places: &[DVec2]) {
        self.warnings.extend(warning_at(fault, places));
    }

    #[deprecated(note = "use roads::join_regions(drive_on, (region, edition, &network)s)")]
    pub(crate) fn joined<'a>(drive_on: Side, regions: impl IntoIterator<Item = (IVec2, &'a Self)>) -> Self {
        join_regions(drive_on, regions.into_iter().map(|(region, network)| (region, network.edition, network)))
    }

    #[deprecated(note = "use roads::corridors(&network)")]
    pub(crate) fn corridors(&self) -> Vec<Corridor> {
        corridors(self)
    }

    #[deprecated(note = "use roads::changed_areas(&self, other), which gives Aabbs")]
    pub(crate) fn differences(&self, other: &Self) -> Vec<[DVec2; 2]> {
        changed_areas(self, other).into_iter().map(|area| [area.min, area.max]).collect()
    }

    #[deprecated(note = "use roads::NetworkSummary::of(&network)")]
    pub(crate) fn summary(&self) -> NetworkSummary {
        NetworkSummary::of(self)
    }

    #[deprecated(note = "use roads::search::Route::fastest(&network, router, from, to, VehicleClass::Car)")]
    pub(crate) fn route(&self, router: &mut Router, from: Spot, to: Spot, size: Size) -> Option<Route> {
        Route::fastest(self, router, from, to, size)
    }

    #[deprecated(note = "use route.points(&network)")]
    pub(crate) fn route_points(&self, route: &Route) -> Vec<DVec3> {
        route.points(self)
    }

    #[deprecated(note = "use roads::search::replay(&network, from, to)")]
    pub(crate) fn replay(&self, from: Spot, to: Spot) -> (Option<Route>, [SearchReplay; 2]) {
        search::replay(self, from, to)
    }
}
