//! Reads what additional files put on a network: stopping places, induction loops and signal programs.

use rustc_hash::FxHashMap;

use super::classes::SumoClass;
use super::net::SumoNet;
use super::omissions::Omissions;
use super::xml::Element;
use crate::formats::FormatError;
use crate::roads::given::GivenEdgeId;
use crate::traffic::timetable::{GivenDetector, GivenPlace};

const POSITION_RANGE_M: std::ops::RangeInclusive<f64> = -1e7..=1e7;

#[derive(Default)]
pub(super) struct Infrastructure {
    /// The place at which a vehicle's nose halts at each bus stop.
    pub bus_stops: FxHashMap<String, GivenPlace>,
    pub detectors: Vec<GivenDetector>,
}

/// The place on an element's `lane` that the attribute `key` gives, or else the lane's end.
pub(super) fn place_on_lane(element: &Element, key: &str, net: &SumoNet) -> Result<GivenPlace, FormatError> {
    let (edge, index) = match element.get("edge").filter(|_| element.get("lane").is_none()) {
        Some(id) => (net.edge(element, id)?, 0),
        None => net.lane(element, element.required("lane")?)?,
    };
    let lane = &net.edges[edge].lanes[index];
    let point = lane.point_at(element.number(key, POSITION_RANGE_M)?.unwrap_or(lane.length_m));
    // A place on an edge's only lane stands for the whole road, even if it moves to an edge that has more.
    let lane = element.get("lane").filter(|_| net.edges[edge].lanes.len() > 1).map(|_| index);
    Ok(GivenPlace { edge: Some(edge), lane, point })
}

impl Infrastructure {
    /// Returns whether the element is of a kind that is read here.
    pub(super) fn read(
        &mut self,
        element: &Element,
        net: &mut SumoNet,
        omissions: &mut Omissions,
    ) -> Result<bool, FormatError> {
        match element.name() {
            "busStop" | "trainStop" => {
                self.bus_stops.insert(element.required("id")?.into(), place_on_lane(element, "endPos", net)?);
            }
            "inductionLoop" | "e1Detector" => {
                let (name, place) = (element.required("id")?.into(), place_on_lane(element, "pos", net)?);
                let is_simulated = |(edge, index): (GivenEdgeId, usize)| {
                    net.edges[edge].lanes[index].permissions.allows(SumoClass::IGNORING)
                };
                match element.get("lane").map(|id| net.lane(element, id)).transpose()?.is_none_or(is_simulated) {
                    true => self.detectors.push(GivenDetector { name, place }),
                    false => omissions.add(Omissions::NOT_SIMULATED, "loop on a pavement, cycle lane or track", 1),
                }
            }
            "tlLogic" => match element.required("id")? {
                id if net.programs.is_defined(id) => net.programs.read(element, omissions)?,
                id => return Err(element.unknown("traffic light", id)),
            },
            _ => return Ok(false),
        }
        Ok(true)
    }
}
