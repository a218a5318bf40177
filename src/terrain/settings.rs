//! The `[terrain]` section of a scene.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::setting::{InvalidSetting, SEED, check_range};

pub(super) const MAX_LOD_LEVELS: u32 = 12;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct TerrainSettings {
    pub seed: u64,
    pub octaves: u32,
    /// The frequency of the first octave, in cycles per metre.
    pub frequency: f64,
    /// The ratio of each octave's amplitude to that of the octave before.
    pub persistence: f64,
    /// The scale of the land's heights. Zero gives a flat, dry plain.
    #[serde(rename = "height")]
    pub height_m: f64,
    /// How strongly slope damps an octave.
    pub gradient_power: f64,
    /// The share of an octave's slope damping that is passed on to the finer octaves.
    pub gradient_smoothing: f64,
    /// Whether there are coasts, plains, hills and ranges. Without them the noise alone is the land, with mountains
    /// everywhere.
    pub relief: bool,
    /// How deeply water has cut the relief, from 0 to 2.
    pub erosion: f64,
    /// The number of levels of detail. One level gives a plain square of chunks, and `None` gives as many as the view
    /// distance needs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lod_levels: Option<u32>,
    /// The number of coarsest chunks on each side of the camera, when `lod_levels` is given.
    pub render_distance: u32,
    /// The distance that the land reaches when it has several levels of detail.
    #[serde(rename = "view_distance")]
    pub view_distance_m: f64,
    /// The size of the cache for chunks that have left the view.
    pub cache_mb: u32,
}

impl Default for TerrainSettings {
    fn default() -> Self {
        Self {
            seed: 420,
            octaves: 5,
            frequency: 0.003,
            persistence: 0.5,
            height_m: 500.0,
            gradient_power: 3.0,
            gradient_smoothing: 0.9,
            relief: true,
            erosion: 1.0,
            lod_levels: None,
            render_distance: 10,
            view_distance_m: 30_000.0,
            cache_mb: 48,
        }
    }
}

impl TerrainSettings {
    pub(crate) const OCTAVES: RangeInclusive<u32> = 1..=12;
    pub(crate) const FREQUENCY: RangeInclusive<f64> = 0.000_01..=0.1;
    pub(crate) const PERSISTENCE: RangeInclusive<f64> = 0.0..=1.0;
    pub(crate) const HEIGHT_M: RangeInclusive<f64> = 0.0..=5000.0;
    pub(crate) const GRADIENT_POWER: RangeInclusive<f64> = 0.0..=100.0;
    pub(crate) const GRADIENT_SMOOTHING: RangeInclusive<f64> = 0.0..=1.0;
    pub(crate) const EROSION: RangeInclusive<f64> = 0.0..=2.0;
    pub(crate) const LOD_LEVELS: RangeInclusive<u32> = 1..=MAX_LOD_LEVELS;
    pub(crate) const RENDER_DISTANCE: RangeInclusive<u32> = 1..=32;
    pub(crate) const VIEW_DISTANCE_M: RangeInclusive<f64> = 100.0..=200_000.0;
    pub(crate) const CACHE_MB: RangeInclusive<u32> = 0..=2000;

    /// The height at which snow begins. It scales with the land's height, so that summits are white, but stays above
    /// any lowland.
    pub(crate) fn snow_line_m(&self) -> f64 {
        let (share_of_height, lowest_m) = if self.relief { (2.5, 600.0) } else { (0.14, 50.0) };
        (self.height_m * share_of_height).max(lowest_m)
    }

    pub(crate) fn cache_bytes(&self) -> usize {
        self.cache_mb as usize * 1_000_000
    }

    pub(crate) fn validate(&self) -> Result<(), InvalidSetting> {
        check_range("seed", self.seed, SEED)?;
        check_range("octaves", self.octaves, Self::OCTAVES)?;
        check_range("frequency", self.frequency, Self::FREQUENCY)?;
        check_range("persistence", self.persistence, Self::PERSISTENCE)?;
        check_range("height", self.height_m, Self::HEIGHT_M)?;
        check_range("gradient_power", self.gradient_power, Self::GRADIENT_POWER)?;
        check_range("gradient_smoothing", self.gradient_smoothing, Self::GRADIENT_SMOOTHING)?;
        check_range("erosion", self.erosion, Self::EROSION)?;
        self.lod_levels.map(|levels| check_range("lod_levels", levels, Self::LOD_LEVELS)).transpose()?;
        check_range("render_distance", self.render_distance, Self::RENDER_DISTANCE)?;
        check_range("cache_mb", self.cache_mb, Self::CACHE_MB)?;
        check_range("view_distance", self.view_distance_m, Self::VIEW_DISTANCE_M).map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_out_of_range_is_refused_with_its_key() {
        let valid = TerrainSettings::default();
        assert_eq!(valid.validate(), Ok(()));
        let key_of = |settings: TerrainSettings| settings.validate().unwrap_err().0;
        assert_eq!(key_of(TerrainSettings { height_m: f64::NAN, ..valid.clone() }), "height");
        assert_eq!(key_of(TerrainSettings { octaves: 0, ..valid.clone() }), "octaves");
        assert_eq!(key_of(TerrainSettings { lod_levels: Some(0), ..valid }), "lod_levels");
    }
}
