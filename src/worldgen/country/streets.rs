//! Fits a street pattern to the land: keeps the stretches that can be built and reached, and makes roads of them.

use std::f64::consts::TAU;

use fastrand::Rng;
use glam::{DVec2, DVec3};
use petgraph::unionfind::UnionFind;

use super::claims::ROAD_ROOM_M;
use super::kinds::{Kind, ring, roundabout};
use super::patterns::{Layout, Standing};
use super::search::Design;
use super::sites::{Place, Rank};
use super::{Draft, Port};
use crate::geom::{Polyline, catmull_rom, nearest_on_segment, segments_cross};
use crate::roads::Road;
use crate::scenery::Park;
use crate::terrain::Clearing;

const STEEPEST_STREET: f64 = 0.085;
const STEEPEST_CORNER: f64 = 0.22;
const SHORTEST_STRETCH_M: f64 = 56.0;
/// Streets that do not meet keep this far apart, and those that do meet at this angle or more.
const LEAST_APART_M: f64 = 42.0;
const LEAST_ANGLE_RAD: f64 = 0.95;
/// Of an ordinary roundabout, and of the one at the heart of a radial town.
const RING_RADII_M: [f64; 2] = [20.0, 36.0];
const ROUNDABOUT_ODDS: f64 = 0.3;
/// The depth of a lot, and its back garden.
const CLEARED_M: f64 = 46.0;

pub(super) struct Settlement {
    pub place: Place,
    pub roads: Vec<Road>,
    pub ports: Vec<Port>,
    pub clearings: Vec<Clearing>,
}

/// A stretch of a line, from one corner to the next.
#[derive(Clone, Copy)]
struct Stretch {
    line: usize,
    ends: [usize; 2],
    standing: Standing,
}

fn kind(rank: Rank, standing: Standing) -> Kind {
    match (rank, standing) {
        (Rank::City, Standing::Main) => Kind::AVENUE,
        (Rank::City, Standing::Through) | (Rank::Town, Standing::Main) => Kind::HIGH_STREET,
        (Rank::City, Standing::Side) => Kind::SIDE_STREET,
        (Rank::Hamlet, Standing::Main) => Kind { busyness: 2.0, ..Kind::THROUGH_STREET },
        (_, Standing::Main) | (Rank::Town, Standing::Through) => Kind::THROUGH_STREET,
        _ => Kind { busyness: 1.2, ..Kind::SIDE_STREET },
    }
}

impl Draft {
    /// Smoother than the land, and clear of any water near by.
    fn street_height_m(&self, at: DVec2) -> f64 {
        const OVER_WATER_M: f64 = 2.2;
        let round = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].map(|way| at + way * 16.0);
        let land_m = round.map(|at| self.relief.height_m(at)).iter().sum::<f64>() / 4.0;
        if self.relief.is_wet(at, 14.0) { land_m.max(self.relief.height_m(at) + OVER_WATER_M) } else { land_m }
    }

    /// `None` if too little of it can be built.
    pub(super) fn lay_streets(&mut self, mut place: Place, dice: &mut Rng) -> Option<Settlement> {
        let layout = place.pattern.lay_out(place.centre, place.radius_m, &self.relief, dice);
        let (stretches, gaps) = self.stretches(&layout, &place, dice);
        let stretches = largest_part(stretches, layout.corners.len());
        let block_m2 = 110.0 * 85.0;
        if (stretches.len() as f64) < (0.45 * TAU / 2.0 * place.radius_m.powi(2) / block_m2).max(2.0) {
            return None;
        }
        let rings_m = self.roundabouts(&layout, &stretches, place.rank, dice);
        let (mut roads, mut ends) = (Vec::new(), Vec::new());
        for run in stretches.chunk_by(|a, b| a.line == b.line && a.ends[1] == b.ends[0] && rings_m[a.ends[1]] == 0.0) {
            let corners: Vec<usize> =
                [run[0].ends[0]].into_iter().chain(run.iter().map(|stretch| stretch.ends[1])).collect();
            let line = self.street(&layout, &corners, &rings_m);
            roads.push(kind(place.rank, run[0].standing).along(&line, &self.relief, Some(&place.name)));
            self.claims.take_wholly(line.points().iter().copied(), ROAD_ROOM_M);
            let penalty_m = [500.0, 200.0, 0.0][run[0].standing as usize];
            let tips = [
                (corners[0], line.first(), -line.direction_at(0.0)),
                (corners[run.len()], line.last(), line.direction_at(f64::MAX)),
            ];
            ends.extend(tips.into_iter().filter(|tip| rings_m[tip.0] == 0.0).map(|(_, at, outward)| Port {
                at,
                outward,
                penalty_m,
            }));
        }
        let islands = layout.corners.iter().zip(&rings_m).filter(|(_, radius_m)| **radius_m > 0.0);
        roads.extend(
            islands
                .clone()
                .map(|(&centre, &radius_m)| ring(centre, radius_m, self.drive_on, |at| self.street_height_m(at)))
                .map(|ring| roundabout(&ring, &self.relief)),
        );

        // A street that was left out makes a double block, and the nearest to the centre are parks.
        let mut greens: Vec<DVec2> = gaps.into_iter().filter(|&at| !self.relief.is_wet(at, 16.0)).collect();
        greens.sort_by(|a, b| a.distance(place.centre).total_cmp(&b.distance(place.centre)));
        let (count, radius_m) = [(0, 0.0), (1, 34.0), (2, 50.0), (7, 58.0)][place.rank as usize];
        place.parks = greens.into_iter().step_by(3).take(count).map(|centre| Park { centre, radius_m }).collect();
        place.parks.extend(islands.map(|(&centre, radius_m)| Park { centre, radius_m: radius_m * 0.6 }));

        let leads_out = |port: &Port| {
            let way_out =
                [1.0, 1.6, 2.4, 3.4].map(|share| port.at.lerp(port.threshold(&Design::COUNTRY), share).truncate());
            way_out.into_iter().all(|at| self.claims.is_free(at)) && self.has_room_before(port)
        };
        let ports: Vec<Port> = ends.into_iter().filter(leads_out).collect();
        let along = |stretch: &Stretch| {
            [0.0, 0.33, 0.67, 1.0]
                .map(|share| layout.corners[stretch.ends[0]].lerp(layout.corners[stretch.ends[1]], share))
        };
        let clearings =
            stretches.iter().flat_map(along).map(|centre| Clearing { centre, radius_m: CLEARED_M }).collect();
        (!ports.is_empty()).then_some(Settlement { place, roads, ports, clearings })
    }

    /// Those that can be built, in the order of their lines, and the middles of those that were left out by choice.
    fn stretches(&self, layout: &Layout, place: &Place, dice: &mut Rng) -> (Vec<Stretch>, Vec<DVec2>) {
        let lobes = [2.0, 3.0, 5.0].map(|count| (count, dice.f64() * TAU));
        // Building runs on farther along the main roads.
        let is_within = |at: DVec2, standing: Standing| {
            let (offset, reach) = (at - place.centre, [0.88, 0.95, 1.15][standing as usize]);
            let lobed =
                lobes.iter().map(|(count, phase)| 0.2 / count * (count * offset.to_angle() + phase).sin()).sum::<f64>();
            offset.length() < place.radius_m * (reach + lobed) && self.region.inset_m(at) > 200.0
        };
        let is_sound =
            |at: DVec2| !self.relief.is_wet(at, 16.0) && self.relief.gradient(at, 20.0).length() < STEEPEST_CORNER;
        let mut wanted = Vec::new();
        let mut gaps = Vec::new();
        for (line, plan) in layout.lines.iter().enumerate() {
            for &ends in plan.corners.array_windows() {
                let ([from, to], standing) = (ends.map(|corner| layout.corners[corner]), plan.standing);
                if ![from, to].into_iter().all(|at| is_within(at, standing) && is_sound(at)) {
                    continue;
                }
                let between = || (0..=12).map(|step| from.lerp(to, f64::from(step) / 12.0));
                let heights_m: Vec<f64> = between().step_by(6).map(|at| self.street_height_m(at)).collect();
                let is_gentle =
                    heights_m.array_windows().all(|[a, b]| (a - b).abs() < STEEPEST_STREET * from.distance(to) / 2.0);
                // Only the greater streets bridge a river.
                let wet = between().filter(|&at| self.relief.is_wet(at, 12.0)).count();
                let can_be_built = is_gentle
                    && wet <= if standing > Standing::Side { 7 } else { 0 }
                    && between().all(|at| self.claims.is_free(at));
                match can_be_built && from.distance(to) > SHORTEST_STRETCH_M {
                    true if standing == Standing::Side && dice.f64() < plan.gaps => gaps.push(from.midpoint(to)),
                    true => wanted.push(Stretch { line, ends, standing }),
                    false => {}
                }
            }
        }
        // Where two would crowd each other, the greater stays.
        let mut order: Vec<usize> = (0..wanted.len()).collect();
        order.sort_by_key(|&index| std::cmp::Reverse(wanted[index].standing));
        let mut kept: Vec<usize> = Vec::new();
        for index in order {
            if kept.iter().all(|&other| !crowd(layout, [wanted[index], wanted[other]])) {
                kept.push(index);
            }
        }
        kept.sort_unstable();
        (kept.into_iter().map(|index| wanted[index]).collect(), gaps)
    }

    /// For each corner, the radius of its roundabout, or zero.
    fn roundabouts(&self, layout: &Layout, stretches: &[Stretch], rank: Rank, dice: &mut Rng) -> Vec<f64> {
        let mut arms: Vec<Vec<Stretch>> = vec![Vec::new(); layout.corners.len()];
        stretches.iter().for_each(|&stretch| stretch.ends.into_iter().for_each(|corner| arms[corner].push(stretch)));
        let radius_m = |(corner, arms): (usize, &Vec<Stretch>)| {
            let is_roomy = |arm: &Stretch| layout.corners[arm.ends[0]].distance(layout.corners[arm.ends[1]]) > 75.0;
            let suits = |arm: &Stretch| {
                arm.standing > Standing::Side && kind(rank, arm.standing).lanes == [1, 1] && is_roomy(arm)
            };
            let is_level = || self.relief.gradient(layout.corners[corner], 24.0).length() < 0.05;
            match arms.len() {
                3.. if layout.hub == Some(corner) => RING_RADII_M[1],
                4 if rank >= Rank::Town && arms.iter().all(suits) && is_level() && dice.f64() < ROUNDABOUT_ODDS => {
                    RING_RADII_M[0]
                }
                _ => 0.0,
            }
        };
        arms.iter().enumerate().map(radius_m).collect()
    }

    /// Through corners, and stopping at the ring of any roundabout at its ends.
    fn street(&self, layout: &Layout, corners: &[usize], rings_m: &[f64]) -> Polyline {
        let last = corners.len() - 1;
        let mut points: Vec<DVec3> = corners.iter().map(|&corner| layout.corners[corner].extend(0.0)).collect();
        let is_closed = corners[0] == corners[last] && rings_m[corners[0]] == 0.0;
        for (end, inner) in [(0, 1), (last, last - 1)] {
            points[end] = points[end].move_towards(layout.corners[corners[inner]].extend(0.0), rings_m[corners[end]]);
        }
        let mut curve = catmull_rom(&points[..points.len() - usize::from(is_closed)], is_closed, 1.5);
        if curve.len() == 2 {
            curve = Polyline::new(curve).even_points(4.0).collect();
        } else if is_closed {
            curve.pop();
            curve.push(curve[0]);
        }
        Polyline::new(curve.into_iter().map(|at| at.with_z(self.street_height_m(at.truncate()))).collect())
    }
}

fn crowd(layout: &Layout, pair: [Stretch; 2]) -> bool {
    let [[a, b], [c, d]] = pair.map(|stretch| stretch.ends.map(|corner| layout.corners[corner]));
    if a.midpoint(b).distance_squared(c.midpoint(d)) > 200.0 * 200.0 {
        return false;
    }
    match [(a, b, c, d), (a, b, d, c), (b, a, c, d), (b, a, d, c)].into_iter().find(|(own, _, other, _)| own == other) {
        Some((shared, own, _, other)) => (own - shared).angle_to(other - shared).abs() < LEAST_ANGLE_RAD,
        None => {
            let is_near =
                |(at, from, to): (DVec2, DVec2, DVec2)| nearest_on_segment(from, to, at).1.distance(at) < LEAST_APART_M;
            segments_cross([a, b], [c, d]).is_some()
                || [(a, c, d), (b, c, d), (c, a, b), (d, a, b)].into_iter().any(is_near)
        }
    }
}

fn largest_part(mut stretches: Vec<Stretch>, corners: usize) -> Vec<Stretch> {
    let (mut same, mut sizes) = (UnionFind::new(corners), vec![0; corners]);
    for stretch in &stretches {
        same.union(stretch.ends[0], stretch.ends[1]);
    }
    stretches.iter().for_each(|stretch| sizes[same.find(stretch.ends[0])] += 1);
    let largest = (0..corners).max_by_key(|&corner| sizes[corner]);
    stretches.retain(|stretch| Some(same.find(stretch.ends[0])) == largest);
    stretches
}
