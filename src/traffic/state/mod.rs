//! The owners of the traffic's state.
//!
//! Each owner has private fields and keeps its own invariants. It lends out its records to be read, and changes them
//! only through its methods. No owner makes a driving decision.

pub(crate) mod claims;
mod distant_route;
pub(crate) mod lane_plan;
pub(crate) mod manoeuvres;
pub(crate) mod occupancy;
pub(crate) mod occupant;
pub(crate) mod parking;
pub(crate) mod pedestrian_claims;
pub(crate) mod room_promises;
pub(crate) mod routes;
pub(crate) mod signal_programs;
pub(crate) mod signals;
pub(crate) mod standstills;
pub(crate) mod travel_times;
pub(crate) mod trip_ledger;
pub(crate) mod user_presence;
pub(crate) mod vehicles;
