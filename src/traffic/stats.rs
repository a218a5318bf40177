//! The counts that a run reports.

/// Totals since the simulation began, except for `vehicles`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TrafficStats {
    /// The number of vehicles on the road now.
    pub vehicles: u32,
    pub trips_started: u64,
    pub trips_finished: u64,
    pub lane_changes: u64,
    pub turns_missed: u64,
    /// The times that a stuck vehicle took another exit, reversed, passed a breakdown or turned round.
    pub recoveries: u64,
    pub destinations_changed: u64,
    pub breakdowns: u64,
    /// The vehicles that were taken off the road because they were stuck.
    pub removed: u64,
    /// The vehicles that an endless world dropped out of sight, or whose road an edit moved.
    pub retired: u64,
    /// The sum, over all ticks, of the vehicles on the road.
    pub vehicle_updates: u64,
    pub distance_m: f64,
}
