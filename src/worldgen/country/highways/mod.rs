//! The roads between places: border gates, motorways, interchanges, and the country roads that link them all.

mod gates;
mod interchange;
mod linking;
mod motorway;
mod motorway_corridors;
mod terminal;

pub(super) use gates::{STAND_IN_LENGTH_M, country_gates, motorway_gate};
pub(super) use linking::link_terminals;
pub(super) use motorway::lay_motorways;
pub(super) use motorway_corridors::motorway_crossings;
pub(super) use terminal::Terminal;
