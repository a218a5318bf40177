//! MOBIL, "minimising overall braking induced by lane changes". A driver changes lane if both criteria hold:
//!
//! ```text
//! safety:     the new follower's acceleration > -safe braking
//! incentive:  own gain + politeness x (new follower's gain + old follower's gain) + bias > threshold
//! ```
//!
//! A gain is the IDM acceleration after the change less that before it.

/// The hardest braking that a lane change may impose on anyone.
pub(crate) const SAFE_BRAKING_M_S2: f32 = 2.5;

/// The change in acceleration that a lane change would bring to each of the three drivers that it affects.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AccelerationGains {
    pub own_m_s2: f32,
    pub new_follower_m_s2: f32,
    pub old_follower_m_s2: f32,
}

/// One driver's MOBIL parameters.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mobil {
    /// The weight of other drivers' gains: 0 for a selfish driver and 1 for one who counts them as its own.
    pub politeness: f32,
    /// The incentive that a change must exceed, which stops drivers from hopping between equal lanes.
    pub threshold_m_s2: f32,
    /// The pull toward the kerb, which makes drivers move back after overtaking.
    pub kerb_bias_m_s2: f32,
}

impl Mobil {
    #[inline]
    pub(crate) fn bias_m_s2(&self, toward_kerb: bool) -> f32 {
        if toward_kerb { self.kerb_bias_m_s2 } else { -self.kerb_bias_m_s2 }
    }

    /// The left side of the incentive criterion.
    #[inline]
    pub(crate) fn incentive_m_s2(&self, gains: AccelerationGains, bias_m_s2: f32) -> f32 {
        gains.own_m_s2 + self.politeness * (gains.new_follower_m_s2 + gains.old_follower_m_s2) + bias_m_s2
    }
}

/// The safety criterion, for a follower's acceleration behind a vehicle that has just entered its lane.
#[inline]
pub(crate) fn is_safe(follower_acceleration_m_s2: f32, safe_braking_m_s2: f32) -> bool {
    follower_acceleration_m_s2 > -safe_braking_m_s2
}
