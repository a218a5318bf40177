//! A diamond interchange: a flyover, and four ramps between it and the motorway.

use glam::{DVec3, FloatExt};

use super::alignment::Alignment;
use super::claims::ROAD_ROOM_M;
use super::kinds::Kind;
use super::linking::Terminal;
use super::motorway::{CARRIAGEWAY_M, VERGE_M};
use super::{Draft, Port};
use crate::geom::Polyline;
use crate::roads::{LANE_WIDTH_M, Structure};

/// Along the motorway, from the flyover to the nose of a ramp.
const RAMP_M: f64 = 320.0;
/// From the motorway's axis: to the flyover's abutments, to the ramps' junctions, and to its ends.
const ASIDE_M: [f64; 3] = [24.0, 66.0, 108.0];
/// The flyover's height above the motorway, over it and at those junctions.
const RISE_M: [f64; 2] = [6.8, 5.2];
const STEEPEST_SITE: f64 = 0.035;
/// The mean depth of its earthworks, beyond which none is built.
const DEAREST_M: f64 = 11.0;

fn flyover(axis: &Alignment, along_m: f64) -> Polyline {
    let point = |step: i32| {
        let left_m = f64::from(step) / 54.0 * ASIDE_M[2];
        let share = left_m.abs().smoothstep(8.0, ASIDE_M[1] - 8.0);
        axis.beside(along_m, left_m) + DVec3::Z * (RISE_M[0] + (RISE_M[1] - RISE_M[0]) * share)
    };
    Polyline::new((-54..=54).map(point).collect())
}

/// From its nose, `sense` along the motorway from the flyover, up to its junction on one side.
fn ramp(axis: &Alignment, along_m: f64, sense: f64, side: f64) -> Polyline {
    let (kerb_lane_m, top_m) = (CARRIAGEWAY_M + LANE_WIDTH_M / 2.0, axis.line.point_at(along_m).z + RISE_M[1]);
    let point = |step: u32| {
        let share = f64::from(step) / 160.0;
        // It leaves at a shallow angle, and meets the flyover nearly square.
        let out = share.smoothstep(0.0, 1.0) + 0.33 * share * (1.0 - share) * (1.0 - 2.0 * share);
        let at = axis
            .beside(along_m + sense * RAMP_M * (1.0 - share), side * (kerb_lane_m + (ASIDE_M[1] - kerb_lane_m) * out));
        at.with_z(at.z + (top_m - at.z) * ((share - 0.22) / 0.72).smoothstep(0.0, 1.0))
    };
    Polyline::new((0..=160).map(point).collect())
}

impl Draft {
    /// At the best place along a motorway, if there is one.
    pub(super) fn add_interchange(&mut self, axis: &Alignment) -> Option<Terminal> {
        const FROM_GATES_M: f64 = RAMP_M + 260.0;
        let length_m = axis.line.length_m();
        let places =
            (0..).map(|step| FROM_GATES_M + f64::from(step) * 60.0).take_while(|&at_m| at_m < length_m - FROM_GATES_M);
        let costs = places.filter_map(|at_m| {
            Some((self.interchange_cost_m(axis, at_m)? + (at_m - length_m / 2.0).abs() * 0.001, at_m))
        });
        let (_, along_m) = costs.min_by(|a, b| a.0.total_cmp(&b.0))?;

        let across = flyover(axis, along_m);
        let bridge_m = ASIDE_M[2] - ASIDE_M[0]..ASIDE_M[2] + ASIDE_M[0];
        self.plan.roads.push(Kind::FLYOVER.road(across.points().to_vec(), vec![(bridge_m, Structure::Bridge)], None));
        self.claims.take_wholly(across.points().iter().copied(), ROAD_ROOM_M);
        for (sense, side) in [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)] {
            let (line, is_exit) = (ramp(axis, along_m, sense, side), sense * side * self.drive_on.sign() < 0.0);
            let line = if is_exit { line } else { line.reversed() };
            self.plan.roads.push(Kind::RAMP.along(&line, &self.relief, None));
            self.claims.take_wholly(line.points().iter().copied(), ROAD_ROOM_M);
            self.mow(line.even_points(24.0), VERGE_M);
        }
        self.plan.interchanges.push(axis.line.point_at(along_m).truncate());
        let left = axis.heading(along_m).perp();
        Some(Terminal::Interchange(
            [(across.first(), -left), (across.last(), left)]
                .map(|(at, outward)| Port { at, outward, penalty_m: 0.0 })
                .into(),
        ))
    }

    /// The mean depth of its earthworks. `None` where it cannot be built.
    fn interchange_cost_m(&self, axis: &Alignment, along_m: f64) -> Option<f64> {
        let rise_m = |from_m: f64| {
            (axis.line.point_at(along_m + from_m + RAMP_M).z - axis.line.point_at(along_m + from_m).z).abs()
        };
        let is_sound = |at_m: f64| axis.is_on_ground(along_m + at_m - 80.0, along_m + at_m + 80.0);
        let is_open = axis.spans.iter().all(|(span_m, structure)| {
            *structure == Structure::Bridge || span_m.end < along_m - RAMP_M || span_m.start > along_m + RAMP_M
        });
        if rise_m(-RAMP_M).max(rise_m(0.0)) > STEEPEST_SITE * RAMP_M
            || !is_open
            || ![-RAMP_M, 0.0, RAMP_M].into_iter().all(is_sound)
        {
            return None;
        }
        const STEPS: i32 = 14;
        let across = (-STEPS..=STEPS).map(|step| axis.beside(along_m, f64::from(step) * 12.0) + DVec3::Z * RISE_M[1]);
        let depth_m = |at: DVec3| {
            let is_fit = !self.relief.is_wet(at.truncate(), 12.0) && self.region.inset_m(at.truncate()) > 250.0;
            is_fit.then(|| (at.z - self.relief.height_m(at.truncate())).abs() / f64::from(2 * STEPS + 1))
        };
        across.map(depth_m).sum::<Option<f64>>().filter(|&mean_m| mean_m < DEAREST_M)
    }
}
