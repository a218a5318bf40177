//! A generated town or village, as the code that places its buildings and trees sees it.

use glam::DVec2;

/// A round area that is planted with trees and left free of houses.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Park {
    pub centre: DVec2,
    pub radius_m: f64,
}

/// A round area to be filled with buildings.
#[derive(Clone, Copy)]
pub(crate) struct TownArea<'a> {
    pub centre: DVec2,
    pub radius_m: f64,
    /// How rural the centre is, from 0 for a city's towers to 1 for open country. The edge is always open country.
    pub centre_remoteness: f64,
    pub parks: &'a [Park],
}
