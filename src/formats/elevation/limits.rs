//! The limits on the size of elevation data, which keep a huge or damaged file from exhausting memory.

/// The greatest size of an archive, or of a file in it. An SRTM tile at 1 arc-second is 26 MB.
pub(super) const MAX_FILE_BYTES: u64 = 512 << 20;
/// The greatest number of samples in all the files together: eight SRTM tiles at 1 arc-second, which take 400 MB.
pub(super) const MAX_SAMPLES: u64 = 104_000_000;
/// A larger GeoTIFF is read only round the map. This many samples are 60 km each way at 10 m, or 6 km at 1 m.
pub(super) const MAX_WHOLE_SAMPLES: u64 = 36_100_000;

/// The running count of samples, which is checked against the limit before memory is allocated for a raster.
#[derive(Default)]
pub(super) struct SampleBudget {
    samples: u64,
}

impl SampleBudget {
    /// Adds a raster's samples to the count, and fails if the count is then over the limit.
    pub(super) fn reserve(&mut self, [width, height]: [u32; 2]) -> Result<(), String> {
        self.samples += u64::from(width) * u64::from(height);
        if self.samples > MAX_SAMPLES { Err(too_many_samples()) } else { Ok(()) }
    }
}

pub(super) fn too_many_samples() -> String {
    format!("the elevation has over {} million samples; crop it or resample it", MAX_SAMPLES / 1_000_000)
}
