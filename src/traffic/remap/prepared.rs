//! Everything that the traffic needs of a network. It takes too long to build on the main thread while a window is
//! open.

use std::sync::Arc;

use crate::geom::{Frontage, IdVec};
use crate::roads::Network;
use crate::roads::Renumbering;
use crate::roads::streetside::Streetside;
use crate::traffic::VehicleKind;
use crate::traffic::demand::courses::{check_places, nearest_lane};
use crate::traffic::demand::endless::EndlessDemand;
use crate::traffic::demand::flow_ends::FlowEnds;
use crate::traffic::error::{FaultCause, TrafficError, TrafficFault};
use crate::traffic::ids::FlowId;
use crate::traffic::incident::{ScheduledIncident, locate_events};
use crate::traffic::routing::planner::RoutingTables;
use crate::traffic::settings::{DetectorSettings, TrafficSettings};
use crate::traffic::state::manoeuvres::LinkCooldowns;
use crate::traffic::state::occupancy::OccupancyTables;
use crate::traffic::state::parking::Parking;
use crate::traffic::state::pedestrian_claims::PedestrianClaims;
use crate::traffic::state::room_promises::RoomPromises;
use crate::traffic::state::signals::SignalControllers;
use crate::traffic::state::travel_times::TravelTimes;

/// Each owner's tables for one network, with no vehicles in them yet.
pub(crate) struct PerNetworkState {
    pub occupancy: OccupancyTables,
    pub promises: RoomPromises,
    pub signals: SignalControllers,
    pub pedestrian_claims: PedestrianClaims,
    pub parking: Parking,
    pub travel_times: TravelTimes,
    pub cooldowns: LinkCooldowns,
    pub routing: RoutingTables,
    pub flows: IdVec<FlowId, FlowEnds>,
    pub endless: Option<EndlessDemand>,
    /// The scene's events, as incidents on this network.
    pub events: Vec<ScheduledIncident>,
}

impl PerNetworkState {
    /// Fails if a flow or an event does not suit the network.
    pub(crate) fn new(
        network: &Network,
        frontage: &Frontage,
        settings: &TrafficSettings,
    ) -> Result<Self, TrafficError> {
        let frontage = settings.has_pedestrians().then_some(frontage);
        let line_stops = settings.lines.iter().flat_map(|line| &line.stops);
        let line_stops: Vec<_> = line_stops.filter_map(|&place| nearest_lane(network, place.into())).collect();
        let (mut routing, streetside) =
            rayon::join(|| RoutingTables::new(network), || Streetside::new(network, frontage, &line_stops));
        let (mut flows, mut faults) = (IdVec::default(), Vec::new());
        for (index, flow) in settings.flows.iter().enumerate() {
            match FlowEnds::locate(network, &mut routing.router, flow, &settings.mix) {
                Ok((ends, unable)) => {
                    flows.push(ends);
                    for kind in unable {
                        log::warn!(
                            "traffic.flow {}: a {} cannot drive all of it, so those trips are diverted or wait",
                            index + 1,
                            kind.name()
                        );
                    }
                }
                Err(cause) => faults.push(TrafficFault { list: "flow", index, cause }),
            }
        }
        let events = locate_events(network, settings, &mut faults);
        let stray =
            settings.detectors.iter().enumerate().filter(|(_, it)| nearest_lane(network, it.at.into()).is_none());
        let off_road = |(index, it): (usize, &DetectorSettings)| TrafficFault {
            list: "detector",
            index,
            cause: FaultCause::OffRoad { place: it.at },
        };
        faults.extend(stray.map(off_road));
        for (index, line) in settings.lines.iter().enumerate() {
            let cause = check_places(network, &mut routing.router, &line.stops, VehicleKind::Bus).err();
            faults.extend(cause.map(|cause| TrafficFault { list: "line", index, cause }));
        }
        if !faults.is_empty() {
            return Err(TrafficError(faults));
        }
        Ok(Self {
            flows,
            events,
            occupancy: OccupancyTables::new(network),
            promises: RoomPromises::new(network),
            signals: SignalControllers::new(network, settings.begin_s()),
            pedestrian_claims: PedestrianClaims::new(Arc::new(streetside.walkways)),
            parking: Parking::new(streetside.parking, &settings.mix),
            travel_times: TravelTimes::new(network),
            cooldowns: LinkCooldowns::new(network),
            endless: EndlessDemand::new(network),
            routing,
        })
    }
}

/// A network that running traffic can move onto. After the move it holds the old network, which is slow to free.
pub(crate) struct PreparedNetwork {
    pub(in crate::traffic) network: Arc<Network>,
    pub(in crate::traffic) tables: PerNetworkState,
    /// The translation from the ids of the network that the traffic is on to those of this one.
    pub(in crate::traffic) ids: Renumbering,
}

impl PreparedNetwork {
    /// Prepares `after` for traffic that is on `before`. Fails if a flow or an event does not suit the new network.
    pub(crate) fn new(
        before: &Network,
        after: Arc<Network>,
        frontage: &Frontage,
        settings: &TrafficSettings,
    ) -> Result<Self, TrafficError> {
        let (ids, tables) =
            rayon::join(|| Renumbering::between(before, &after), || PerNetworkState::new(&after, frontage, settings));
        Ok(Self { network: after, tables: tables?, ids })
    }
}
