//! Induction loops, which count the vehicles that pass. They only read the traffic, and cost nothing unless asked for.

use crate::roads::Network;
use crate::roads::given::AbsorbedLane;
use crate::roads::network::{Connector, ConnectorId, LaneId};
use crate::traffic::Traffic;
use crate::traffic::decide::kerb::EXIT_MARGIN_M;
use crate::traffic::demand::courses::GivenEdges;
use crate::traffic::ids::TripId;
use crate::traffic::timetable::{GivenDetector, GivenPlace};

/// A loop lies at least this far short of its lane's stop line.
const END_MARGIN_M: f32 = EXIT_MARGIN_M + 2.0;

/// What a detector has measured since the start.
#[derive(Clone, Copy, Default)]
pub(crate) struct DetectorTotals {
    pub vehicles: u64,
    /// The sum of the speeds at which those vehicles passed.
    pub speeds_m_s: f64,
    /// The time for which a vehicle was over the loop, as a mean over its lanes.
    pub occupied_s: f64,
}

pub(crate) struct Detector {
    pub name: String,
    pub totals: DetectorTotals,
    sites: Vec<LoopSite>,
    /// The number of lanes that the detector covers, over which its occupancy is a mean.
    lane_count: usize,
    /// The trips that were short of the loop at any of its sites at the latest tick.
    approaching: Vec<TripId>,
}

/// A place at which a detector watches the vehicles of one lane.
struct LoopSite {
    lane: LaneId,
    /// For a loop within a junction, the connector into `lane` that passes over it. The position is then negative.
    via: Option<ConnectorId>,
    position_m: f32,
    /// Whether vehicles are counted here. Otherwise they are only watched, as they may yet change into the loop's lane.
    counts: bool,
}

/// The sites of a loop on an edge that a junction has absorbed.
fn sites_within_junction(network: &Network, place: GivenPlace) -> Vec<LoopSite> {
    let is_there = |it: &&AbsorbedLane| Some(it.edge) == place.edge && place.lane.is_none_or(|lane| lane == it.lane);
    let site = |it: &AbsorbedLane| {
        let via = network.junctions[it.junction].connectors.get(it.connection)?;
        let Connector { path, to, .. } = &network.connectors[via];
        let along_m = network.paths.locate(path, path.length_m / 2.0, place.point).clamp(0.0, path.length_m);
        Some(LoopSite { lane: *to, via: Some(via), position_m: along_m - path.length_m, counts: true })
    };
    network.absorbed_lanes.iter().filter(is_there).filter_map(site).collect()
}

/// The sites of a loop at a position on a lane, or across all the lanes beside it.
fn sites_on_edge(network: &Network, (own, position_m): (LaneId, f32), covers_all_lanes: bool) -> Vec<LoopSite> {
    let (lanes, counts) = (network.lanes_of_same_edge(own), |lane: LaneId| covers_all_lanes || lane == own);
    // A vehicle whose trip ends with its lane leaves just short of the end.
    let ends_m = lanes.iter().filter(|&lane| counts(lane)).map(|lane| network.lanes[lane].stop_line_m - END_MARGIN_M);
    let position_m = ends_m.fold(position_m, f32::min);
    lanes.iter().map(|lane| LoopSite { lane, via: None, position_m, counts: counts(lane) }).collect()
}

/// The detectors of a scenario and of a scene, on a network that must not change.
pub(crate) struct Detectors(pub Vec<Detector>);

impl Detectors {
    /// A loop that no lane or connector passes over moves to a lane nearby, and is left out only if no road is near.
    pub(crate) fn of(traffic: &Traffic) -> Self {
        let (network, settings) = (&traffic.network, &traffic.state.settings);
        let of_scene = settings.detectors.iter().map(|it| GivenDetector {
            name: it.name.clone(),
            place: GivenPlace { edge: None, lane: None, point: it.at.into() },
        });
        let all = settings.timetable.iter().flat_map(|timetable| timetable.detectors.iter().cloned()).chain(of_scene);
        let given = std::cell::LazyCell::new(|| GivenEdges::new(network));
        let locate = |GivenDetector { name, place }| {
            let (mut sites, mut lane_count) = (sites_within_junction(network, place), 1);
            if sites.is_empty() {
                sites = sites_on_edge(network, given.locate(network, place)?, place.lane.is_none());
                lane_count = sites.iter().filter(|site| site.counts).count();
            }
            Some(Detector { name, totals: DetectorTotals::default(), sites, lane_count, approaching: Vec::new() })
        };
        Self(all.filter_map(locate).collect())
    }

    /// Call it after each tick.
    pub(crate) fn record_tick(&mut self, traffic: &Traffic) {
        let (state, mut approaching) = (&traffic.state, Vec::new());
        for detector in &mut self.0 {
            let on_site = detector.sites.iter().flat_map(|site| {
                let queue = state.occupancy.front_to_back(site.lane);
                queue.filter(|(_, it)| site.via.is_none_or(|via| it.via == Some(via))).map(move |it| (site, it))
            });
            for (site, (id, occupant)) in on_site {
                let (trip, beyond_m) = (state.vehicles.trip(occupant.vehicle), occupant.nose_m() - site.position_m);
                // A vehicle that changes lanes has an occupant in both, of which only one lies on its path.
                let is_on_path = || state.occupancy.occupants_of(occupant.vehicle).any(|(own, _)| own == id);
                if beyond_m < 0.0 {
                    approaching.push(trip.id());
                } else if beyond_m < traffic.kind_of(&trip.as_asked).body().length_m && site.counts && is_on_path() {
                    detector.totals.occupied_s += traffic.step_s() / detector.lane_count as f64;
                    if detector.approaching.contains(&trip.id()) {
                        detector.totals.vehicles += 1;
                        detector.totals.speeds_m_s += f64::from(state.motion.speed_m_s(occupant.vehicle));
                    }
                }
            }
            detector.approaching.clear();
            detector.approaching.append(&mut approaching);
        }
    }
}
