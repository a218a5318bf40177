//! The `[light]` section of a scene: the hour and the weather.

use std::ops::RangeInclusive;

use serde::Deserialize;

use crate::setting::{Invalid, within};

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct LightSettings {
    /// The solar time in hours, so the sun is due south at 12.
    pub hour: f64,
    /// The simulated seconds in one day, or `None` if the sun stands still.
    #[serde(rename = "day_length")]
    pub day_length_s: Option<f64>,
    /// The cloud cover, from 0 for a clear sky to 1 for an overcast sky.
    pub clouds: f64,
}

impl Default for LightSettings {
    fn default() -> Self {
        Self { hour: 14.5, day_length_s: None, clouds: 0.35 }
    }
}

impl LightSettings {
    // RENAME: HOUR -> HOUR_RANGE
    pub(crate) const HOUR: RangeInclusive<f64> = 0.0..=24.0;
    // RENAME: DAY_LENGTH_S -> DAY_LENGTH_RANGE_S
    pub(crate) const DAY_LENGTH_S: RangeInclusive<f64> = 10.0..=86_400.0;
    // RENAME: CLOUDS -> CLOUDS_RANGE
    pub(crate) const CLOUDS: RangeInclusive<f64> = 0.0..=1.0;

    /// These settings with the hour moved on by some simulated seconds.
    // RENAME: later -> advanced_by
    pub(crate) fn later(self, by_s: f64) -> Self {
        let day_h = *Self::HOUR.end();
        let hour = self.day_length_s.map_or(self.hour, |day_s| (self.hour + day_h * by_s / day_s).rem_euclid(day_h));
        Self { hour, ..self }
    }

    pub(super) fn validate(&self) -> Result<(), Invalid> {
        within("hour", self.hour, Self::HOUR)?;
        self.day_length_s.map(|day_s| within("day_length", day_s, Self::DAY_LENGTH_S)).transpose()?;
        within("clouds", self.clouds, Self::CLOUDS).map(drop)
    }
}
