//! The broad climate of a place on a map, which decides the colours of its buildings and the species of its trees.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::scenery) enum RegionalClimate {
    Warm,
    Temperate,
    Northern,
    Mountain,
}

impl RegionalClimate {
    pub(in crate::scenery) fn at(latitude_deg: f64, elevation_m: f64) -> Self {
        match latitude_deg.abs() {
            latitude if elevation_m > 850.0 + (43.0 - latitude).max(0.0) * 60.0 => Self::Mountain,
            ..44.5 => Self::Warm,
            ..55.0 => Self::Temperate,
            _ => Self::Northern,
        }
    }
}
