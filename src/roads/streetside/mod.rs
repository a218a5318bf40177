//! What lies beside the carriageways for people to use: pavements, crossings, the paths to doors, and parking spaces.
//!
//! Everything here is derived from a finished [`Network`]. A pavement or a parking space exists only where no vehicle
//! can sweep it, and each crossing lists the connectors that do. The road meshes share [`cross_section`], so people
//! walk on what is drawn.

pub(in crate::roads) mod cross_section;
mod crossings;
mod doors;
mod parking_spaces;
mod pavements;
#[cfg(test)]
mod tests;
mod vehicle_space;
mod walkway;
mod walkways;

pub(crate) use self::crossings::{CrossingControl, CrossingId};
pub(crate) use self::doors::{DoorId, DoorPath};
pub(crate) use self::parking_spaces::{ParkingSpaceId, ParkingSpaces};
use self::vehicle_space::VehicleSpace;
pub(crate) use self::walkway::{PERSON_RADIUS_M, WalkNodeId, WalkPoint, WalkwayId};
pub(crate) use self::walkways::Walkways;
use super::Network;
use crate::geom::Doorway;

/// The walkways and the parking spaces of one network.
#[derive(Default)]
pub(crate) struct Streetside {
    pub walkways: Walkways,
    pub parking: ParkingSpaces,
}

impl Streetside {
    /// `doorways` is `None` if nobody will walk, and there are then no walkways.
    pub(crate) fn new(network: &Network, doorways: Option<&[Doorway]>) -> Self {
        if doorways.is_none() && network.links.iter().all(|link| link.parking_m.is_none()) {
            return Self::default();
        }
        let space = VehicleSpace::new(network);
        let (walkways, parking) = rayon::join(
            || doorways.map(|doorways| Walkways::new(network, &space, doorways)).unwrap_or_default(),
            || ParkingSpaces::new(network, &space),
        );
        Self { walkways, parking }
    }
}
