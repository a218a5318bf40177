//! The `[view]` section of a scene: how the scene opens, and its camera bookmarks.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::hints::suggest_name;
use crate::setting::{InvalidSetting, check_position, check_range};

/// The names of the debug views, which `--debug` takes too.
const DEBUG_VIEW_NAMES: [&str; 10] =
    ["biomes", "levels", "wireframe", "chunks", "grid", "graph", "congestion", "claims", "waits", "pursuit"];
pub(crate) const CAMERA_HEIGHT_RANGE_M: RangeInclusive<f64> = 0.0..=20_000.0;

/// A camera as `--camera` gives it: x, y and the height above the ground in metres, then yaw and pitch in degrees.
pub(crate) type CameraNumbers = [f64; 5];

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ViewSettings {
    pub camera: Option<CameraNumbers>,
    /// The debug views that are on when the scene opens.
    pub debug: Vec<String>,
    /// A line that the window shows, such as what to watch.
    pub caption: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bookmarks: Vec<CameraNumbers>,
}

impl ViewSettings {
    pub(super) fn validate(&self) -> Result<(), InvalidSetting> {
        let bookmarks = self.bookmarks.iter().enumerate().map(|(index, camera)| (format!("bookmarks.{index}"), camera));
        for (key, &[x, y, height_m, yaw_deg, pitch_deg]) in
            self.camera.iter().map(|it| ("camera".into(), it)).chain(bookmarks)
        {
            check_position(&key, [x, y])?;
            check_range(format!("{key}.2"), height_m, CAMERA_HEIGHT_RANGE_M)?;
            check_range(format!("{key}.3"), yaw_deg, -360.0..=360.0)?;
            check_range(format!("{key}.4"), pitch_deg, -90.0..=90.0)?;
        }
        match self.debug.iter().position(|name| !DEBUG_VIEW_NAMES.contains(&name.as_str())) {
            Some(index) => {
                let suggestion = suggest_name(&self.debug[index], &DEBUG_VIEW_NAMES);
                Err((format!("debug.{index}"), format!("is not a debug view; {suggestion}")))
            }
            None => Ok(()),
        }
    }
}
