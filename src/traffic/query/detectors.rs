//! Induction loops, which count the vehicles that pass. They only read the traffic, and cost nothing unless asked for.

use crate::roads::network::LaneId;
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
    lane: LaneId,
    position_m: f32,
    covers_all_lanes: bool,
    /// The trips that were in any lane of the edge and short of the loop at the latest tick.
    approaching: Vec<TripId>,
}

/// The detectors of a scenario and of a scene, on a network that must not change.
pub(crate) struct Detectors(pub Vec<Detector>);

impl Detectors {
    /// A loop on an edge that a junction has absorbed moves to a lane nearby, and is left out only if no road is near.
    pub(crate) fn of(traffic: &Traffic) -> Self {
        let (network, settings) = (&traffic.network, &traffic.state.settings);
        let of_scene = settings.detectors.iter().map(|it| GivenDetector {
            name: it.name.clone(),
            place: GivenPlace { edge: None, lane: None, point: it.at.into() },
        });
        let all = settings.timetable.iter().flat_map(|timetable| timetable.detectors.iter().cloned()).chain(of_scene);
        let given = std::cell::LazyCell::new(|| GivenEdges::new(network));
        let locate = |GivenDetector { name, place }| {
            let (lane, position_m) = given.locate(network, place)?;
            // A vehicle whose trip ends with its lane leaves just short of the end.
            let lanes = network.lanes_of_same_edge(lane).iter().filter(|&other| other == lane || place.lane.is_none());
            let position_m =
                lanes.map(|lane| network.lanes[lane].stop_line_m - END_MARGIN_M).fold(position_m, f32::min);
            let (totals, covers_all_lanes) = (DetectorTotals::default(), place.lane.is_none());
            Some(Detector { name, totals, lane, position_m, covers_all_lanes, approaching: Vec::new() })
        };
        Self(all.filter_map(locate).collect())
    }

    /// Call it after each tick.
    pub(crate) fn record_tick(&mut self, traffic: &Traffic) {
        let (state, mut approaching) = (&traffic.state, Vec::new());
        for detector in &mut self.0 {
            let lanes = traffic.network.lanes_of_same_edge(detector.lane);
            let share = if detector.covers_all_lanes { 1.0 / lanes.len() as f64 } else { 1.0 };
            for (id, occupant) in lanes.iter().flat_map(|lane| state.occupancy.front_to_back(lane)) {
                let (trip, beyond_m) = (state.vehicles.trip(occupant.vehicle), occupant.nose_m() - detector.position_m);
                // A vehicle that changes lanes has an occupant in both, of which only one lies on its path.
                let is_on_path = || state.occupancy.occupants_of(occupant.vehicle).any(|(own, _)| own == id);
                if beyond_m < 0.0 {
                    approaching.push(trip.id());
                } else if beyond_m < traffic.kind_of(&trip.as_asked).body().length_m
                    && (detector.covers_all_lanes || occupant.lane == detector.lane)
                    && is_on_path()
                {
                    detector.totals.occupied_s += share * traffic.step_s();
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
