//! The outline of a vehicle's window, in the coordinates of its shell.

use std::ops::Range;

use glam::{Vec4, vec4};

use super::shell::BodyShell;

/// A window's glass overlaps its hole by this much.
const GLASS_OVERLAP_M: f32 = 0.015;

/// A pane of glass on a shell. A higher `layer` lies over a lower one.
pub(super) struct VehicleWindow {
    pub round: Range<f32>,
    span: WindowSpan,
    pub layer: u8,
}

enum WindowSpan {
    Up(Range<f32>),
    Heights(Range<f32>),
}

impl VehicleWindow {
    pub(super) fn patch(round: Range<f32>, up: Range<f32>) -> Self {
        Self { round, span: WindowSpan::Up(up), layer: 2 }
    }

    pub(super) fn band(round: Range<f32>, z: Range<f32>) -> Self {
        Self { round, span: WindowSpan::Heights(z), layer: 3 }
    }

    pub(super) fn up_range(&self, shell: &BodyShell, round: f32) -> Range<f32> {
        match &self.span {
            WindowSpan::Up(up) => up.clone(),
            WindowSpan::Heights(z) => shell.up_between(round, z),
        }
    }

    /// About how far a place on the shell lies inside each edge of the window's hole. The centre line is no edge.
    pub(super) fn depths_m(&self, shell: &BodyShell, [round, up]: [f32; 2]) -> Vec4 {
        const STEP: f32 = 0.02;
        let (ups, Range { start, end }) = (self.up_range(shell, round), self.round.clone());
        let beside = |edge: f32, inward: f32| match edge {
            0.0 | 3.0 => 1.0,
            _ => {
                (round - edge) * inward * shell.point(edge, 0.5).distance(shell.point(edge + STEP * inward, 0.5)) / STEP
            }
        };
        let height_m = shell.point(end, 1.0).distance(shell.point(end, 0.0));
        vec4(beside(start, 1.0), beside(end, -1.0), (up - ups.start) * height_m, (ups.end - up) * height_m)
            - GLASS_OVERLAP_M
    }
}
