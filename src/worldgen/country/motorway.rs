//! Dual carriageways: through a region from gate to gate, or from a gate to a roundabout outside a city.

use glam::{DVec2, DVec3};

use super::alignment::Alignment;
use super::claims::ROAD_ROOM_M;
use super::gates::Gate;
use super::kinds::{Kind, Spans, ring, roundabout};
use super::linking::Terminal;
use super::search::{self, Design, Need};
use super::{Draft, Port, profile};
use crate::geom::{Hermite, Polyline};

/// From the middle of the road to the middle of a carriageway.
pub(super) const CARRIAGEWAY_M: f64 = 5.4;
const ROOM_M: f64 = 34.0;
pub(super) const VERGE_M: f64 = 12.0;
/// Over the length of the plainest curve between its gates.
const LONGEST_DETOUR: f64 = 1.2;
/// From its gate to the middle of the roundabout where it ends.
const SPUR_M: f64 = 440.0;
const RING_RADIUS_M: f64 = 34.0;
/// The carriageways part over this length, to meet the ring this much farther out.
const SPLAY_M: [f64; 2] = [120.0, 8.0];

impl Draft {
    pub(super) fn lay_motorways(&mut self, gates: &[Gate], is_city: bool) -> Vec<Terminal> {
        match gates {
            _ if is_city => gates.iter().map(|gate| self.end_motorway(gate)).collect(),
            [from, to] => self.pass_through([from, to]).into_iter().collect(),
            _ => Vec::new(),
        }
    }

    fn pass_through(&mut self, [from, to]: [&Gate; 2]) -> Option<Terminal> {
        let design = &Design::MOTORWAY;
        // The next regions count on it, so where the search fails or strays it takes the plainest curve.
        let plainest = self.plainest_course([from.port, to.port]);
        let is_direct =
            |points: &Vec<DVec3>| Polyline::new(points.clone()).length_m() < LONGEST_DETOUR * plainest.length_m();
        let found = search::find(self, design, &[from.port], &[to.port], &[], Need::Slight).map(|course| course.points);
        let course = found.filter(is_direct).unwrap_or_else(|| plainest.points().to_vec());
        let axis = Alignment::of(course, design, &self.relief);
        self.add_carriageways(&axis, from.number, |_| 0.0);
        [from, to].into_iter().for_each(|gate| self.add_stand_ins(gate));
        self.add_interchange(&axis)
    }

    /// One curve, as near the land as its grade allows, and under any hill that is steeper.
    fn plainest_course(&self, [from, to]: [Port; 2]) -> Polyline {
        let design = &Design::MOTORWAY;
        let curve = Hermite::between(from.threshold(design), from.outward, to.threshold(design), -to.outward, 1.1);
        let plan = Polyline::new(curve.points(20.0).collect());
        let mut depths_m: Vec<f64> = plan.points().iter().map(|at| -self.relief.height_m(at.truncate())).collect();
        profile::raise_to_grade(&mut depths_m, plan.distances_m(), design.grade / 2.0);
        let graded = |((at, along_m), depth_m): ((&DVec3, &f64), f64)| {
            let [behind_m, ahead_m] = [*along_m, plan.length_m() - along_m].map(|run_m| run_m * design.grade);
            at.with_z(
                (-depth_m)
                    .clamp(from.at.z - behind_m, from.at.z + behind_m)
                    .clamp(to.at.z - ahead_m, to.at.z + ahead_m),
            )
        };
        let points = plan.points().iter().zip(plan.distances_m()).zip(depths_m).map(graded);
        Polyline::new([from.at].into_iter().chain(points).chain([to.at]).collect())
    }

    fn end_motorway(&mut self, gate: &Gate) -> Terminal {
        let (Port { at, outward, .. }, design) = (gate.port, &Design::MOTORWAY);
        let (centre, climb_m) = (at.truncate() + outward * SPUR_M, design.grade * (SPUR_M - 2.0 * design.step_m) / 2.0);
        let rim = || (0..12).map(|step| centre + DVec2::from_angle(f64::from(step) * 0.524) * RING_RADIUS_M);
        let above_m = if rim().any(|at| self.relief.is_wet(at, 8.0)) { search::OVER_WATER_M } else { 0.5 };
        let z = (self.relief.height_m(centre) + above_m).clamp(at.z - climb_m, at.z + climb_m);
        let short_m = (RING_RADIUS_M.powi(2) - (CARRIAGEWAY_M + SPLAY_M[1]).powi(2)).sqrt();
        let end = Port { at: (centre - outward * short_m).extend(z), outward: -outward, penalty_m: 0.0 };
        let axis =
            Alignment::of(vec![at, gate.port.threshold(design), end.threshold(design), end.at], design, &self.relief);
        let length_m = axis.line.length_m();
        self.add_carriageways(&axis, gate.number, |along_m| {
            SPLAY_M[1] * (1.0 - (length_m - along_m) / SPLAY_M[0]).max(0.0).powi(2)
        });
        self.add_stand_ins(gate);
        let ring = ring(centre, RING_RADIUS_M, self.drive_on, |_| z);
        self.claims.take_wholly(ring.points().iter().copied(), ROAD_ROOM_M);
        self.mow(ring.points().iter().copied().step_by(24), VERGE_M);
        self.plan.roads.push(roundabout(&ring, &self.relief));
        let port = |outward: DVec2| Port { at: (centre + outward * RING_RADIUS_M).extend(z), outward, penalty_m: 0.0 };
        Terminal::MotorwayEnd([outward, outward.perp(), -outward.perp()].map(port).into())
    }

    fn add_carriageways(&mut self, axis: &Alignment, number: u32, splay_m: impl Fn(f64) -> f64) {
        for is_forward in [true, false] {
            let side = self.drive_on.sign() * if is_forward { 1.0 } else { -1.0 };
            let along_m = axis.line.distances_m();
            let line = Polyline::new(
                along_m.iter().map(|&at_m| axis.beside(at_m, side * (CARRIAGEWAY_M + splay_m(at_m)))).collect(),
            );
            // Its bridges and tunnels are abreast of the other's.
            let own_m = |at_m: f64| {
                line.distances_m()[along_m.partition_point(|&other_m| other_m < at_m).min(along_m.len() - 1)]
            };
            let mut spans: Spans = axis
                .spans
                .iter()
                .map(|(span_m, structure)| (own_m(span_m.start)..own_m(span_m.end), *structure))
                .collect();
            let mut points = line.points().to_vec();
            if !is_forward {
                points.reverse();
                spans.reverse();
                spans
                    .iter_mut()
                    .for_each(|(span_m, _)| *span_m = line.length_m() - span_m.end..line.length_m() - span_m.start);
            }
            self.plan.roads.push(Kind::CARRIAGEWAY.road(points, spans, Some(&format!("M{number}"))));
        }
        self.claims.take(axis.line.points().iter().copied(), ROOM_M);
        self.mow_beside(axis, VERGE_M);
    }

    fn add_stand_ins(&mut self, gate: &Gate) {
        let aside = (gate.port.outward.perp() * self.drive_on.sign() * CARRIAGEWAY_M).extend(0.0);
        let (arriving, leaving) =
            ([gate.beyond() + aside, gate.port.at + aside], [gate.port.at - aside, gate.beyond() - aside]);
        self.plan.roads.extend([arriving, leaving].map(|ends| Kind::CARRIAGEWAY.stand_in(ends, &self.relief)));
    }
}
