//! The reasons for which a scene's traffic cannot start, or a command cannot be carried out.

/// A flow or an event that does not suit the network. `key` names it as the scene does.
#[derive(Debug, thiserror::Error)]
pub(crate) enum TrafficError {
    #[error("{key}: there is no road near {},{}", place[0], place[1])]
    OffRoad { key: String, place: [f64; 2] },
    #[error("{key}: no route leads from its start to its end")]
    NoRoute { key: String },
    #[error("{key}: the road at one of its ends is too short to stop on")]
    NoKerb { key: String },
    #[error("{key}: the road there is too short to break down on without blocking a junction")]
    NoRoomToBreakDown { key: String },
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
