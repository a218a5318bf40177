//! The counts that a run reports.

use super::state::trip_ledger::DemandCounts;

/// Totals since the simulation began, except for `vehicles`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TrafficStats {
    /// The number of vehicles on the road now.
    pub vehicles: u32,
    pub demand: DemandCounts,
    /// The mean time that the trips which have entered the road spent in the backlog.
    pub mean_entry_delay_s: f64,
    /// The longest that any vehicle has gone without gaining 2 m, other than while broken down or parked.
    pub longest_standstill_s: f64,
    pub lane_changes: u64,
    pub turns_missed: u64,
    /// The times that a stuck vehicle took another exit, reversed, passed a breakdown or turned round.
    pub recoveries: u64,
    pub destinations_changed: u64,
    pub breakdowns: u64,
    /// The sum, over all ticks, of the vehicles on the road.
    pub vehicle_updates: u64,
    pub distance_m: f64,
}
