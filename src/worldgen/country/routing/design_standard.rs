//! The design standards of country roads and motorways: how steep they may be, and how tightly they may bend.

/// From the middle of the road to the middle of a carriageway.
pub(crate) const CARRIAGEWAY_OFFSET_M: f64 = 5.4;
/// The height of a road's surface above any water that it crosses.
pub(crate) const WATER_CLEARANCE_M: f64 = 3.0;
/// So many points at each end stay as they are: straight and level.
pub(super) const PINNED_POINTS: usize = 3;

/// The standard that a road is built to.
pub(crate) struct DesignStandard {
    /// The length of each straight or arc. A road starts and ends with one that is straight and level.
    pub step_m: f64,
    pub max_grade: f64,
    /// From the gentlest: a radius, and what a metre of it costs.
    pub bends: [(f64, f64); 3],
    /// The least and the most from which the last curve to a port is tried.
    pub final_curve_range_m: [f64; 2],
    /// Its profile follows the land's shapes down to about this length.
    pub profile_smoothing_m: f64,
    /// How far to the left of its line the middle of each carriageway lies.
    pub carriageway_offsets_m: &'static [f64],
}

impl DesignStandard {
    /// Its bends are good for 80, 50 and 30 km/h.
    pub(crate) const COUNTRY: Self = Self {
        step_m: 36.0,
        max_grade: 0.1,
        bends: [(320.0, 0.05), (90.0, 0.8), (27.0, 3.5)],
        final_curve_range_m: [40.0, 280.0],
        profile_smoothing_m: 45.0,
        carriageway_offsets_m: &[0.0],
    };
    pub(crate) const MOTORWAY: Self = Self {
        step_m: 84.0,
        max_grade: 0.045,
        bends: [(2400.0, 0.02), (1200.0, 0.08), (620.0, 0.5)],
        final_curve_range_m: [350.0, 1100.0],
        profile_smoothing_m: 150.0,
        carriageway_offsets_m: &[-CARRIAGEWAY_OFFSET_M, CARRIAGEWAY_OFFSET_M],
    };
}
