//! Moving the traffic from one network onto the next, between two ticks.

pub(crate) mod placement;
pub(crate) mod prepared;
pub(crate) mod swap;
