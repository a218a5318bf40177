//! The changes that vehicles make to the state that they share, one vehicle at a time and in a fixed order.
//!
//! The rules are in [`decide`](super::decide). The functions here carry their results out, through the owners' methods.

pub(crate) mod breakdown;
pub(crate) mod contention;
pub(crate) mod junction;
pub(crate) mod lane_change;
pub(crate) mod manoeuvre;
pub(crate) mod parking;
pub(crate) mod progress;
pub(crate) mod recovery;
pub(crate) mod requests;
mod stops;
pub(crate) mod trip_end;
