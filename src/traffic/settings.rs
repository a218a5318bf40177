//! The `[traffic]` section of a scene.

use serde::{Deserialize, Serialize};

use crate::roads::{Control, Side};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct TrafficSettings {
    /// Held in motion as trips end.
    pub vehicles: u32,
    #[serde(rename = "step")]
    pub step_s: f64,
    pub drive_on: Side,
    pub control: Control,
}

impl Default for TrafficSettings {
    fn default() -> Self {
        Self { vehicles: 300, step_s: 0.05, drive_on: Side::Right, control: Control::Auto }
    }
}

impl TrafficSettings {
    /// On failure: the dotted key within this section, and what is wrong with its value.
    pub(crate) fn validate(&self) -> Result<(), (String, String)> {
        if !(0.01..=0.1).contains(&self.step_s) {
            return Err(("step".into(), format!("must be between 0.01 and 0.1, not {}", self.step_s)));
        }
        Ok(())
    }
}
