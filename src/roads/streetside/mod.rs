//! What lies beside the carriageways for people to use: pavements, footpaths, crossings, the paths to doors, bus
//! stops and parking spaces.
//!
//! Everything here is derived from a finished [`Network`]. A pavement or a parking space exists only where no vehicle
//! can sweep it, and each crossing lists the connectors that do. The road meshes share [`cross_section`], so people
//! walk on what is drawn.

mod bus_lines;
mod bus_stops;
mod car_parks;
pub(in crate::roads) mod cross_section;
mod crossings;
mod doors;
mod driveways;
mod footpaths;
mod parking_spaces;
mod path_sweep;
mod pavement_index;
mod pavements;
#[cfg(test)]
mod tests;
mod vehicle_space;
mod walkway;
mod walkways;

pub(crate) use self::bus_stops::BusStop;
pub(in crate::roads) use self::crossings::signal_control;
pub(crate) use self::crossings::{CrossingControl, CrossingId};
pub(crate) use self::doors::{DoorId, DoorKind, DoorPath, THRESHOLD_M};
pub(crate) use self::driveways::DRIVEWAY_REACH_M;
pub(crate) use self::parking_spaces::{FREE_SPACES_TO_ENTER, ParkingRows, ParkingSpace, ParkingSpaceId, ParkingSpaces};
use self::vehicle_space::VehicleSpace;
pub(crate) use self::walkway::{PERSON_RADIUS_M, WalkNodeId, WalkPoint, WalkwayId};
pub(crate) use self::walkways::Walkways;
use super::Network;
use super::network::LaneId;
use crate::geom::Frontage;

/// The walkways and the parking spaces of one network.
#[derive(Default)]
pub(crate) struct Streetside {
    pub walkways: Walkways,
    pub parking: ParkingSpaces,
}

impl Streetside {
    /// `frontage` is `None` if nobody will walk, and there are then no walkways, driveways or stops.
    /// `line_stops` are the places along lanes at which the buses of a scene's own lines halt.
    pub(crate) fn new(network: &Network, frontage: Option<&Frontage>, line_stops: &[(LaneId, f32)]) -> Self {
        if frontage.is_none() && !network.links.iter().any(|link| link.has_parking()) {
            return Self::default();
        }
        let space = VehicleSpace::new(network);
        let lay_walkways =
            || frontage.map(|frontage| Walkways::new((network, &space), frontage, line_stops)).unwrap_or_default();
        let (driveways, rows) = frontage.map(|it| (&it.driveways[..], &it.car_park_rows[..])).unwrap_or_default();
        let lay_parking = |rows: &[_]| ParkingSpaces::new(network, &space, (driveways, rows), line_stops);
        if rows.is_empty() {
            let (walkways, parking) = rayon::join(lay_walkways, || lay_parking(&[]));
            return Self { walkways, parking };
        }
        // The spaces of a car park make way for the walkways, which must therefore come first.
        let walkways = lay_walkways();
        let parking = lay_parking(&car_parks::usable_rows(&space, &walkways, rows));
        Self { walkways, parking }
    }
}
