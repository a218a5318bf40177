//! Converts a scene's events, which are given by position, into breakdowns and closures on a network's lanes and links.

use super::clock::{Tick, TickClock};
use super::commit::breakdown::CLEAR_OF_JUNCTIONS_M;
use super::error::{FaultCause, TrafficFault};
use super::routing::destinations::MAX_DISTANCE_FROM_ROAD_M;
use super::settings::TrafficSettings;
use crate::roads::Network;
use crate::roads::network::{LaneId, LinkId};

/// The shortest lane that can hold a broken-down car clear of both its junctions.
const MIN_BREAKDOWN_LANE_M: f32 = 2.0 * CLEAR_OF_JUNCTIONS_M + 5.0;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Incident {
    Breakdown { lane: LaneId, position_m: f32, duration_s: f32 },
    Closure(LinkId),
    Reopening(LinkId),
}

pub(crate) type ScheduledIncident = (Tick, Incident);

/// Adds to `faults` each event whose place is not near a road, or is on one that cannot have that event.
pub(crate) fn locate_events(
    network: &Network,
    settings: &TrafficSettings,
    faults: &mut Vec<TrafficFault>,
) -> Vec<ScheduledIncident> {
    let (clock, mut incidents) = (TickClock::new(settings.step_s as f32), Vec::new());
    for (index, event) in settings.events.iter().enumerate() {
        let Some(place) = event.break_down.or(event.close) else { continue };
        let mut refuse = |cause| faults.push(TrafficFault { list: "event", index, cause });
        let Some(spot) = network.link_position_within(place.into(), MAX_DISTANCE_FROM_ROAD_M) else {
            refuse(FaultCause::OffRoad { place });
            continue;
        };
        let start = clock.ticks(event.time_s);
        if event.close.is_some() {
            incidents.push((start, Incident::Closure(spot.link)));
            incidents.extend(
                event.duration_s.map(|duration_s| (start + clock.ticks(duration_s), Incident::Reopening(spot.link))),
            );
        } else if let Some((lane, position_m)) = network.nearest_lane(spot, place.into()) {
            if network.lanes[lane].capacity_m() < MIN_BREAKDOWN_LANE_M || network.lanes[lane].ring.is_some() {
                refuse(FaultCause::NoRoomToBreakDown);
            }
            incidents.push((
                start,
                Incident::Breakdown { lane, position_m, duration_s: event.duration_s.unwrap_or(f32::INFINITY) },
            ));
        }
    }
    incidents
}
