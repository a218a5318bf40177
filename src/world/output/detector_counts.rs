//! Writes what each detector has measured, for one interval at a time.

use crate::formats::{FormatError, TableWriter, rounded_cell};
use crate::traffic::{DetectorTotals, Detectors, Traffic};

pub(crate) const DETECTOR_COLUMNS: &[&str] =
    &["detector", "begin_s", "end_s", "vehicles", "flow_per_hour", "mean_speed", "occupancy"];

pub(crate) struct DetectorCounts {
    pub(super) detectors: Detectors,
    table: TableWriter,
}

impl DetectorCounts {
    pub(crate) fn new(traffic: &Traffic, table: TableWriter) -> Self {
        Self { detectors: Detectors::of(traffic), table }
    }

    pub(crate) fn has_any(&self) -> bool {
        !self.detectors.0.is_empty()
    }

    pub(super) fn clear(&mut self) {
        self.detectors.0.iter_mut().for_each(|detector| detector.totals = DetectorTotals::default());
    }

    pub(super) fn write(&mut self, [begin_s, end_s]: [f64; 2]) -> Result<(), FormatError> {
        for detector in &self.detectors.0 {
            let DetectorTotals { vehicles, speeds_m_s, occupied_s } = detector.totals;
            let values = [
                detector.name.clone().into(),
                rounded_cell(begin_s, 2),
                rounded_cell(end_s, 2),
                vehicles.into(),
                rounded_cell(3600.0 * vehicles as f64 / (end_s - begin_s), 1),
                rounded_cell(speeds_m_s / vehicles as f64, 2),
                rounded_cell(occupied_s / (end_s - begin_s), 4),
            ];
            self.table.write(&values, Vec::new)?;
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Result<(), FormatError> {
        self.table.finish()
    }
}
