//! What the rest of the program may ask of the traffic. Nothing here changes it.

mod accessors;
pub(crate) mod debug_views;
pub(crate) mod detectors;
pub(crate) mod fading;
pub(crate) mod inspection;
pub(crate) mod locations;
pub(crate) mod meters;
pub(crate) mod parked;
pub(crate) mod pursuit;
pub(crate) mod reason;
#[cfg(feature = "viewer")]
pub(crate) mod street_life;
pub(crate) mod view;
#[cfg(any(test, feature = "viewer"))]
pub(crate) mod visible;
