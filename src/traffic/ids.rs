//! The traffic's ids. A vehicle is named by its storage slot inside the traffic, and by its trip outside.

use crate::geom::{Id, IdVec, typed_id};

typed_id!(
    /// The storage slot of a vehicle. A later vehicle reuses the slot, so the id must not be kept beyond the trip.
    VehicleId
);

typed_id!(
    /// The index of one of a scene's flows.
    FlowId
);

typed_id!(
    /// The index of a vehicle, a flow or a line in a timetable.
    ScheduleId
);

/// The number of one trip, which is never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TripId(pub u64);

impl TripId {
    /// The number of the user's car, which no run comes near to giving a trip.
    pub(crate) const USER: Self = Self(u32::MAX as u64);
}

/// The random bits that choose a vehicle's body, paint and plate. A parked vehicle keeps them from trip to trip.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Appearance(pub u32);

impl From<TripId> for Appearance {
    /// Fibonacci hashing gives consecutive trips unrelated looks.
    fn from(trip: TripId) -> Self {
        let mixed = trip.0.wrapping_mul(0x9E37_79B9_7F4A_7C15);
        Self((mixed >> 32) as u32)
    }
}

/// Stores a new vehicle's record. The slot is either one that is being reused or the first beyond the table's end.
pub(crate) fn store_in_slot<T>(table: &mut IdVec<VehicleId, T>, id: VehicleId, record: T) {
    if id.index() == table.len() {
        table.push(record);
    } else {
        table[id] = record;
    }
}
