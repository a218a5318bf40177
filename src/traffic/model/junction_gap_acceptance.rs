//! Gap acceptance: a driver who must give way goes only if priority traffic arrives a critical gap after it sets off.

/// The gap that a driver wants shrinks to nothing between these two waiting times. Any gap is safe, because a vehicle
/// that has not been admitted to the junction can always stop at its line.
const PATIENT_S: f32 = 15.0;
const IMPATIENT_S: f32 = 60.0;
/// A vehicle that is free to go is assumed to move at least this fast.
const CRAWL_M_S: f32 = 2.5;

/// The gap that a driver wants after a wait, or `None` once it accepts any gap.
pub(crate) fn wanted_gap_s(critical_gap_s: f32, waited_s: f32) -> Option<f32> {
    (waited_s < IMPATIENT_S).then(|| critical_gap_s * ((IMPATIENT_S - waited_s) / (IMPATIENT_S - PATIENT_S)).min(1.0))
}

/// The time that a vehicle which is free to go takes to cover a distance.
pub(crate) fn time_to_cover_s(distance_m: f32, mean_speed_m_s: f32) -> f32 {
    distance_m / mean_speed_m_s.max(CRAWL_M_S)
}

/// A priority vehicle on its way to the point where its path conflicts with that of a driver who gives way.
pub(crate) struct PriorityApproach {
    pub distance_m: f32,
    pub speed_m_s: f32,
    pub acceleration_m_s2: f32,
    /// The highest speed at which the vehicle can enter its turn.
    pub entry_speed_m_s: f32,
}

impl PriorityApproach {
    /// Whether the vehicle reaches the conflict within a time, if it accelerates all the way.
    pub(crate) fn arrives_within(&self, time_s: f32) -> bool {
        let reached_m_s = (self.speed_m_s.powi(2) + 2.0 * self.acceleration_m_s2 * self.distance_m.max(0.0)).sqrt();
        let mean_speed_m_s = (self.speed_m_s + reached_m_s.min(self.entry_speed_m_s)) / 2.0;
        self.distance_m < time_s * mean_speed_m_s
    }
}
