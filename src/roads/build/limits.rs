//! The limits on the length of roads, and the errors for input that exceeds them.

/// Distances along a lane are f32, which resolves 8 mm at this length.
pub(crate) const MAX_ROAD_LENGTH_KM: f64 = 100.0;
pub(super) const MAX_TOTAL_LENGTH_KM: f64 = 50_000.0;

/// The reason why no network can be built from some roads.
#[derive(Debug, thiserror::Error)]
pub(crate) enum NetworkError {
    #[error("{road} is {length_km:.0} km long, and the limit for one road is {MAX_ROAD_LENGTH_KM} km")]
    RoadTooLong { road: String, length_km: f64 },
    #[error("the roads add up to more than the limit of {MAX_TOTAL_LENGTH_KM} km")]
    TooMuchRoad,
}
