//! Reads the tags of a node on a road: traffic signals, stop and give-way signs, mini-roundabouts, crossings
//! and bus stops.

use super::OsmTags;
use crate::geom::CrossingMarking;
use crate::roads::{NodeSign, SignFacing};

/// A sign or a signal, as a node's tags describe it.
#[derive(Clone, Copy)]
pub(in crate::formats::map) struct TaggedSign {
    pub sign: NodeSign,
    /// The direction of the traffic that the sign applies to, relative to the order of the way's nodes.
    pub faces: SignFacing,
    /// Whether the node has `stop=minor`, which at a junction applies only to the side roads.
    pub minor_only: bool,
}

pub(in crate::formats::map) fn parse_sign(tags: OsmTags) -> Option<TaggedSign> {
    let governs_no_junction = || {
        let kind = tags.get("traffic_signals").unwrap_or_default();
        matches!(kind, "crossing" | "pedestrian_crossing" | "ramp_meter" | "emergency" | "blinker" | "level_crossing")
    };
    let sign = match tags.get("highway")? {
        "traffic_signals" if !governs_no_junction() => NodeSign::Signals,
        "stop" => NodeSign::Stop,
        "give_way" => NodeSign::GiveWay,
        "mini_roundabout" => NodeSign::MiniRoundabout,
        _ => return None,
    };
    let faces = match ["traffic_signals:direction", "stop:direction", "direction"].iter().find_map(|key| tags.get(key))
    {
        Some("forward") => SignFacing::Forward,
        Some("backward") => SignFacing::Backward,
        _ => SignFacing::Both,
    };
    Some(TaggedSign { sign, faces, minor_only: tags.get("stop") == Some("minor") })
}

/// A node that people on foot use.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::formats::map) enum PedestrianNode {
    MarkedCrossing(CrossingMarking),
    BusStop,
}

pub(in crate::formats::map) fn parse_pedestrian_node(tags: OsmTags) -> Option<PedestrianNode> {
    let is_marked = || match tags.get("crossing") {
        Some("traffic_signals" | "zebra" | "marked") => true,
        Some("unmarked" | "no" | "informal") => false,
        _ => tags.get("crossing:markings") != Some("no"),
    };
    let signalled = PedestrianNode::MarkedCrossing(CrossingMarking::Signals);
    match tags.get("highway")? {
        "bus_stop" => Some(PedestrianNode::BusStop),
        "crossing"
            if tags.get("crossing") == Some("traffic_signals") || tags.get("crossing:signals") == Some("yes") =>
        {
            Some(signalled)
        }
        "crossing" => is_marked().then_some(PedestrianNode::MarkedCrossing(CrossingMarking::Zebra)),
        "traffic_signals" => {
            let is_for_crossing = matches!(tags.get("traffic_signals"), Some("crossing" | "pedestrian_crossing"));
            (is_for_crossing || tags.has("crossing") && is_marked()).then_some(signalled)
        }
        _ => None,
    }
}
