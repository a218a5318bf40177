//! The limits on the size of elevation data, which keep a huge or damaged file from exhausting memory.

/// After decompression. A 1 arc-second tile is 26 MB.
pub(super) const MAX_FILE_BYTES: u64 = 512 << 20;
/// Eight 1 arc-second tiles, or 400 MB.
pub(super) const MAX_SAMPLES: u64 = 104_000_000;

/// Counts samples against the limit, before any memory is taken for them.
#[derive(Default)]
pub(super) struct SampleBudget {
    samples: u64,
}

impl SampleBudget {
    pub(super) fn reserve(&mut self, [width, height]: [u32; 2]) -> Result<(), String> {
        self.samples += u64::from(width) * u64::from(height);
        if self.samples > MAX_SAMPLES { Err(too_many_samples()) } else { Ok(()) }
    }
}

pub(super) fn too_many_samples() -> String {
    format!("the elevation has over {} million samples; crop it or resample it", MAX_SAMPLES / 1_000_000)
}
