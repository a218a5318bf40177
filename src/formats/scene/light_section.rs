//! The `[light]` section of a scene: the hour and the weather.

use std::ops::RangeInclusive;

use serde::Deserialize;

use crate::setting::{InvalidSetting, check_range};
use crate::traffic::TimeOfDay;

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
    pub(crate) const HOUR_RANGE: RangeInclusive<f64> = 0.0..=24.0;
    pub(crate) const DAY_LENGTH_RANGE_S: RangeInclusive<f64> = 10.0..=86_400.0;
    pub(crate) const CLOUDS_RANGE: RangeInclusive<f64> = 0.0..=1.0;

    /// These settings with the hour moved on by some simulated seconds.
    pub(crate) fn advanced_by(self, by_s: f64) -> Self {
        Self { hour: self.time_of_day().advanced_by(by_s).hour, ..self }
    }

    pub(crate) fn time_of_day(self) -> TimeOfDay {
        TimeOfDay { hour: self.hour, day_length_s: self.day_length_s }
    }

    pub(super) fn validate(&self) -> Result<(), InvalidSetting> {
        check_range("hour", self.hour, Self::HOUR_RANGE)?;
        self.day_length_s.map(|day_s| check_range("day_length", day_s, Self::DAY_LENGTH_RANGE_S)).transpose()?;
        check_range("clouds", self.clouds, Self::CLOUDS_RANGE).map(drop)
    }
}
