//! Terminals: the places, gates and motorway junctions that country roads must reach.

use super::gates::Gate;
use crate::worldgen::country::places::StreetPlan;
use crate::worldgen::country::routing::Port;

/// Something that a country road should reach, through any of its ports.
pub(crate) enum Terminal {
    Place(Box<StreetPlan>),
    Gate(Gate),
    Interchange(Vec<Port>),
    MotorwayEnd(Vec<Port>),
}

impl Terminal {
    pub(crate) fn ports(&self) -> &[Port] {
        match self {
            Self::Place(street_plan) => &street_plan.ports,
            Self::Gate(gate) => std::slice::from_ref(&gate.port),
            Self::Interchange(ports) | Self::MotorwayEnd(ports) => ports,
        }
    }

    pub(super) fn gate(&self) -> Option<&Gate> {
        if let Self::Gate(gate) = self { Some(gate) } else { None }
    }
}
