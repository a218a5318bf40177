//! The two vehicle envelopes that lanes and junctions are sized for, and the margins that are added to them.

/// The furthest that a rear axle may stray from its path. The traffic's tests hold every vehicle to this margin.
pub(crate) const TRACKING_MARGIN_M: f32 = 0.2;
/// Pure pursuit turns a little early, so on a bend the heading is off by about this length times the curvature.
pub(super) const HEADING_LAG_M: f32 = 0.5;

/// The size of a swept envelope: light for cars and vans, and heavy for buses and lorries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum EnvelopeSize {
    Light,
    Heavy,
}

/// The box that contains every vehicle of one size, measured from the rear axle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Envelope {
    pub front_m: f32,
    pub rear_m: f32,
    pub half_width_m: f32,
    /// The radius of the tightest path that such a vehicle is sent along, a little wider than its turning circle.
    pub min_radius_m: f32,
}

impl EnvelopeSize {
    pub(crate) const ALL: [Self; 2] = [Self::Light, Self::Heavy];

    pub(crate) const fn envelope(self) -> Envelope {
        match self {
            Self::Light => Envelope { front_m: 4.0, rear_m: 1.2, half_width_m: 0.975, min_radius_m: 4.0 },
            Self::Heavy => Envelope { front_m: 7.5, rear_m: 3.0, half_width_m: 1.25, min_radius_m: 5.3 },
        }
    }

    /// The largest size that can follow a path of this curvature, or `None` if no size can.
    pub(crate) fn largest_for_curvature(curvature: f64) -> Option<Self> {
        Self::ALL.into_iter().rfind(|size| curvature * f64::from(size.envelope().min_radius_m) <= 1.0)
    }
}
