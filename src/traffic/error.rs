//! The reasons for which a scene's traffic cannot start, or a command cannot be carried out.

/// Every flow and event of a scene that does not suit the network, printed one to a line.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))]
pub(crate) struct TrafficError(pub Vec<TrafficFault>);

/// One flow or event that does not suit the network.
#[derive(Debug, thiserror::Error)]
#[error("traffic.{list} {}: {cause}", index + 1)]
pub(crate) struct TrafficFault {
    /// The name of the scene's list, `flow` or `event`, and the entry's index in that list.
    pub list: &'static str,
    pub index: usize,
    pub cause: FaultCause,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum FaultCause {
    #[error("there is no road near {},{}", place[0], place[1])]
    OffRoad { place: [f64; 2] },
    #[error("the road nearest its {end} is private or cannot be driven")]
    NotDriven { end: &'static str },
    #[error("{},{} lies behind the place before it; put both on the other side of the road", place[0], place[1])]
    Behind { place: [f64; 2] },
    #[error("no route leads from its start to its end")]
    NoRoute,
    #[error("every route from its start to its end is too tight for a {kind}")]
    TooTight { kind: &'static str },
    #[error("no road on its route is long enough to hold a {kind} clear of the junctions")]
    TooShort { kind: &'static str },
    #[error("the road there is too short to break down on without blocking a junction")]
    NoRoomToBreakDown,
}

/// The reason for which a vehicle cannot be sent to a place that the user chose.
#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum SendError {
    #[error("It cannot change its plans while it is parking, manoeuvring or broken down")]
    Busy,
    #[error("There is no road there")]
    NoRoad,
    #[error("It can find no route to a place to stop there")]
    NoRoute,
}
