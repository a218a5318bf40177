//! The design standards of country roads and motorways: how steep they may be, and how tightly they may bend.

/// The distance from a motorway's axis to the middle of each carriageway.
pub(crate) const CARRIAGEWAY_OFFSET_M: f64 = 5.4;
/// The height of a road's surface above any water that it crosses.
pub(crate) const WATER_CLEARANCE_M: f64 = 3.0;
/// The number of points at each end of an alignment that smoothing leaves straight and level.
pub(super) const PINNED_POINTS: usize = 3;

/// The limits and costs that the search for a road and its smoothing keep to.
pub(crate) struct DesignStandard {
    /// The length of each straight or arc. A road starts and ends with one straight, level step.
    pub step_m: f64,
    pub max_grade: f64,
    /// The bends that a step may take, from the gentlest: each has a radius in metres and a cost per metre.
    pub bends: [(f64, f64); 3],
    /// The least and the greatest distance from a port at which a final curve to the port is tried.
    pub final_curve_range_m: [f64; 2],
    /// The road's heights follow the land's shapes down to about this length.
    pub profile_smoothing_m: f64,
    /// The offset of each carriageway's middle to the left of the centre line.
    pub carriageway_offsets_m: &'static [f64],
}

impl DesignStandard {
    /// The standard of country roads, whose bends are good for 80, 50 and 30 km/h.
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
