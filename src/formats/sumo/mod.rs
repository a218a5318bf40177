//! Reads a SUMO scenario: its configuration, its network, and its route and additional files.
//!
//! The network becomes ordinary roads, with a [`GivenNetwork`] that says how their lanes connect. The demand becomes a
//! [`Timetable`]. docs/sumo.md says what is read.

mod additional;
mod classes;
mod config;
mod demand;
mod departures;
mod location;
mod net;
mod omissions;
mod roads;
mod router;
mod signals;
mod vehicle_types;
mod xml;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::additional::Infrastructure;
use self::config::SumoConfig;
use self::demand::SumoDemand;
use self::net::SumoNet;
use self::omissions::Omissions;
use self::xml::{Element, for_each_element};
pub(super) use self::xml::{is_scenario, parse_time_s};
use super::{FormatError, LonLat, Projection};
use crate::roads::given::GivenNetwork;
use crate::roads::{Road, Side};
use crate::traffic::timetable::Timetable;

pub(super) struct SumoScenario {
    pub roads: Vec<Road>,
    pub given: Arc<GivenNetwork>,
    /// `None` for a network without demand.
    pub timetable: Option<Arc<Timetable>>,
    pub projection: Option<Projection>,
    pub drive_on: Side,
    /// Every file that was read, so that none is overwritten.
    pub files: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

/// Reads a configuration, or a network alone. `origin` is the place that becomes x = 0, y = 0.
pub(super) fn read(path: &Path, origin: Option<LonLat>) -> Result<SumoScenario, FormatError> {
    let mut omissions = Omissions::default();
    let config = SumoConfig::read(path, &mut omissions)?;
    let (mut net, projection) = SumoNet::read(&config.net, origin, &mut omissions)?;
    let (mut infrastructure, mut demand) = (Infrastructure::default(), SumoDemand::new(&config));
    // A file may use whatever an earlier one defines, and any of them may hold any kind of element.
    for file in config.additional.iter().chain(&config.routes) {
        for_each_element(file, &["routes", "additional", "add", "tlLogics"], |_, element: &Element| {
            let is_read = demand.read(element, &net, &infrastructure, &mut omissions)?
                || infrastructure.read(element, &mut net, &mut omissions)?;
            if !is_read {
                omissions.add(Omissions::NOT_READ, element.name(), 1);
            }
            Ok(())
        })?;
    }
    let slots = demand.class_slots();
    let (mut timetable, routes) = demand.finish(&net, &mut omissions);
    timetable.detectors = infrastructure.detectors;
    let (roads, given) = roads::build(&net, slots, routes);
    if roads.is_empty() {
        return Err(FormatError::in_file(&config.net, "the network has no lane for cars, vans, buses or lorries"));
    }
    let has_demand = !config.routes.is_empty() || !config.additional.is_empty();
    Ok(SumoScenario {
        roads,
        given: Arc::new(given),
        timetable: has_demand.then(|| Arc::new(timetable)),
        projection,
        drive_on: net.drive_on,
        files: [config.net].into_iter().chain(config.additional).chain(config.routes).collect(),
        warnings: omissions.into_warnings(),
    })
}
