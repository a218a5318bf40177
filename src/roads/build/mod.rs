//! How a network is made: `from_roads` lays out a lane graph, and `from_lanes` turns the lane graph into a network.
//!
//! [`NetworkBuilder`] runs both stages. In an endless world, [`join_regions`] then joins the networks of regions.

mod detection_grid;
pub(crate) mod from_lanes;
mod from_roads;
mod joining;
pub(crate) mod junction_detection;
mod limits;
mod needed_room;
mod survey;
mod warnings;

pub(crate) use self::detection_grid::{DetectionGrid, SearchCounts, TimedSearch};
pub(crate) use self::from_lanes::SweepCache;
pub(crate) use self::from_roads::LandHeight;
use self::from_roads::{ControlChoices, RoadLayout};
pub(crate) use self::joining::join_regions;
pub(crate) use self::limits::{MAX_ROAD_LENGTH_KM, NetworkError};
use self::needed_room::NeededRoom;
pub(crate) use self::survey::StreetSurvey;
pub(crate) use self::warnings::warning_at;
#[cfg(test)]
pub(crate) use super::envelope::TRACKING_MARGIN_M;
use super::given::GivenNetwork;
use super::{Edits, JunctionControl, Network, Road, Side};

/// The roads are laid out at most this often in search of room for a scenario's routes.
const MAX_LAYOUTS: usize = 10;

/// The settings with which roads are built into a network.
pub(crate) struct NetworkBuilder<'a> {
    drive_on: Side,
    control: JunctionControl,
    land_height: &'a LandHeight<'a>,
    edits: Option<&'a Edits>,
    earlier_sweeps: Option<&'a SweepCache>,
    given: Option<&'a GivenNetwork>,
    survey: StreetSurvey<'a>,
}

/// A network, with the by-products of building it.
#[derive(Debug)]
pub(crate) struct BuiltNetwork {
    pub network: Network,
    /// The messages for the user about roads that were left out, closed or could not be built as given.
    pub warnings: Vec<String>,
    /// The results that [`NetworkBuilder::reusing`] can reuse when the roads are edited.
    pub sweep_cache: SweepCache,
    /// The record of junction detection, for the debug view.
    pub detection: DetectionGrid,
}

impl<'a> NetworkBuilder<'a> {
    /// `control` governs every junction for which the edits choose no other control.
    pub(crate) fn new(drive_on: Side, control: JunctionControl, land_height: &'a LandHeight<'a>) -> Self {
        Self {
            drive_on,
            control,
            land_height,
            edits: None,
            earlier_sweeps: None,
            given: None,
            survey: StreetSurvey::NONE,
        }
    }

    /// Applies the junction controls and closures of `edits`. The caller applies the edits to the roads themselves.
    pub(crate) fn with_edits(self, edits: &'a Edits) -> Self {
        Self { edits: Some(edits), ..self }
    }

    /// Joins the roads that stand for a source's edges as that source says.
    pub(crate) fn with_given(self, given: Option<&'a GivenNetwork>) -> Self {
        Self { given, ..self }
    }

    pub(crate) fn with_survey(self, survey: StreetSurvey<'a>) -> Self {
        Self { survey, ..self }
    }

    /// Reuses the junction sweeps of an earlier build of similar roads. The result is the same, but comes sooner.
    pub(crate) fn reusing(self, earlier_sweeps: &'a SweepCache) -> Self {
        Self { earlier_sweeps: Some(earlier_sweeps), ..self }
    }

    pub(crate) fn build(&self, roads: &[Road]) -> Result<BuiltNetwork, NetworkError> {
        let (no_edits, no_sweeps) = (Edits::default(), SweepCache::default());
        let (edits, mut room) = (self.edits.unwrap_or(&no_edits), Vec::new());
        let mut built = self.build_once(roads, edits, &mut room, self.earlier_sweeps.unwrap_or(&no_sweeps))?;
        room.extend(needed_room::room_to_pass(&built.network));
        let (mut granted, mut layouts) = (0, 1);
        while granted < room.len() && layouts < MAX_LAYOUTS {
            (granted, layouts) = (room.len(), layouts + 1);
            let next = self.build_once(roads, edits, &mut room, &built.sweep_cache)?;
            // More room at one junction may take some from another, so the last layout need not be the best.
            if closed_turns(&next.network) <= closed_turns(&built.network) {
                built = next;
            }
        }
        let BuiltNetwork { network, warnings, .. } = &mut built;
        network.lost_edges = self.given.map_or_else(Vec::new, |given| {
            given.edges_missing_from(roads.iter().filter_map(|road| road.given.as_deref()))
        });
        if network.links.is_empty() && !roads.is_empty() {
            warnings.push("no road is long enough to drive on".into());
        }
        Ok(built)
    }

    /// Builds the roads with the `room` that earlier layouts have lacked, and adds to it what this one lacks.
    fn build_once(
        &self,
        roads: &[Road],
        edits: &Edits,
        room: &mut Vec<NeededRoom>,
        earlier_sweeps: &SweepCache,
    ) -> Result<BuiltNetwork, NetworkError> {
        let controls = ControlChoices { default_control: self.control, edits };
        let RoadLayout { mut lane_graph, mut warnings, detection, needed_room } =
            from_roads::lay_out((roads, self.given, self.survey), self.drive_on, (controls, room), self.land_height)?;
        room.extend(needed_room);
        let stray_closures = from_roads::close_links(&mut lane_graph, &edits.closures);
        let (network, sweep_cache) = from_lanes::assemble(lane_graph, earlier_sweeps, (&mut warnings, room));
        warnings.extend(warning_at("a closure finds no road", &stray_closures));
        Ok(BuiltNetwork { network, warnings, sweep_cache, detection })
    }
}

/// The number of connectors that are closed to some class whose routes need them.
fn closed_turns(network: &Network) -> usize {
    network.connectors.iter().filter(|connector| !connector.access.allows(connector.required)).count()
}

#[cfg(test)]
mod test_support {
    use super::*;

    impl Network {
        /// Builds a network with no edits and discards the by-products.
        pub(crate) fn build(
            roads: &[Road],
            drive_on: Side,
            control: JunctionControl,
            land_height: &LandHeight,
        ) -> Result<Self, NetworkError> {
            Ok(NetworkBuilder::new(drive_on, control, land_height).build(roads)?.network)
        }
    }
}
