//! A scene's `[[change]]`, `[[node]]`, `[[junction]]` and `[[closure]]` entries. Each finds its road or junction by the
//! position `at`.

use glam::DVec2;
use serde::Deserialize;

use crate::formats::map::{LANE_COUNT_RANGE, SPEED_LIMIT_RANGE_KM_H};
use crate::roads::JunctionControl;
use crate::roads::edits::{ControlOverride, RoadChange};
use crate::roads::network::{ProgramControl, SignalPlan};
use crate::roads::node_edits::NodeEdit;
use crate::setting::{InvalidSetting, check_position, check_range};

/// A `[[change]]` entry, which removes or alters a mapped or generated road.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ChangeEntry {
    at: [f64; 2],
    #[serde(default)]
    removed: bool,
    #[serde(default)]
    reversed: bool,
    lanes: Option<u8>,
    lanes_backward: Option<u8>,
    speed: Option<f64>,
}

/// A `[[node]]` entry, which moves, adds or removes a node of a map's road.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NodeEntry {
    at: [f64; 2],
    to: Option<[f64; 2]>,
    #[serde(default)]
    removed: bool,
}

/// A `[[junction]]` entry, which sets how a junction is controlled.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct JunctionEntry {
    at: [f64; 2],
    control: JunctionControl,
    timing: Option<ProgramControl>,
    splits: Option<Vec<f32>>,
    offset: Option<f32>,
}

/// A `[[closure]]` entry, which closes a road to traffic.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ClosureEntry {
    at: [f64; 2],
}

fn checked_position(at: [f64; 2]) -> Result<DVec2, InvalidSetting> {
    check_position("at", at).map(DVec2::from)
}

impl ChangeEntry {
    pub(super) fn into_change(self) -> Result<RoadChange, InvalidSetting> {
        let lanes = match (self.lanes, self.lanes_backward) {
            (None, None) => None,
            (None, Some(_)) => return Err(("lanes_backward".into(), "needs `lanes` too".into())),
            (Some(lanes), backward) => Some([
                check_range("lanes", lanes, LANE_COUNT_RANGE)?,
                check_range("lanes_backward", backward.unwrap_or(lanes), 0..=*LANE_COUNT_RANGE.end())?,
            ]),
        };
        let speed_km_h = self.speed.map(|speed| check_range("speed", speed, SPEED_LIMIT_RANGE_KM_H)).transpose()?;
        let speed_limit_m_s = speed_km_h.map(|speed_km_h| (speed_km_h / 3.6) as f32);
        Ok(RoadChange {
            at: checked_position(self.at)?,
            removed: self.removed,
            reversed: self.reversed,
            lanes,
            speed_limit_m_s,
        })
    }
}

impl NodeEntry {
    pub(super) fn into_edit(self) -> Result<NodeEdit, InvalidSetting> {
        if self.to.is_some() == self.removed {
            return Err(("at".into(), "needs either `to` or `removed = true`".into()));
        }
        let to = self.to.map(|to| check_position("to", to).map(DVec2::from)).transpose()?;
        Ok(NodeEdit { at: checked_position(self.at)?, to })
    }
}

impl JunctionEntry {
    pub(super) fn into_control(self) -> Result<ControlOverride, InvalidSetting> {
        let has_plan = self.timing.is_some() || self.splits.is_some() || self.offset.is_some();
        if has_plan && self.control != JunctionControl::Signals {
            return Err(("control".into(), "must be \"signals\" for `timing`, `splits` or `offset`".into()));
        }
        let check_split = |split_s| check_range("splits", split_s, SignalPlan::SPLIT_RANGE_S);
        let plan = SignalPlan {
            control: self.timing.unwrap_or_default(),
            splits_s: self.splits.into_iter().flatten().map(check_split).collect::<Result<_, _>>()?,
            offset_s: check_range("offset", self.offset.unwrap_or(0.0), SignalPlan::OFFSET_RANGE_S)?,
        };
        Ok(ControlOverride { at: checked_position(self.at)?, control: self.control, plan: has_plan.then_some(plan) })
    }
}

impl ClosureEntry {
    pub(super) fn into_position(self) -> Result<DVec2, InvalidSetting> {
        checked_position(self.at)
    }
}
