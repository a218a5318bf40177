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

/// Stores a new vehicle's record. The slot is either one that is being reused or the first beyond the table's end.
pub(crate) fn store_in_slot<T>(table: &mut IdVec<VehicleId, T>, id: VehicleId, record: T) {
    if id.index() == table.len() {
        table.push(record);
    } else {
        table[id] = record;
    }
}
