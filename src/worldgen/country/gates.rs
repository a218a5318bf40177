//! Where roads cross a region's borders. Both neighbours see the same land there, and throw the same dice.

use glam::{DVec2, DVec3, IVec2};

use super::cities::Crossing;
use super::kinds::Kind;
use super::region::Matter;
use super::{Draft, Port, Region};

/// The next region's road has a stand-in of this length.
pub(super) const STAND_IN_M: f64 = 90.0;
/// Gates keep to this far from the middle of their border, and this far from any other gate.
const WITHIN_M: f64 = 1650.0;
const APART_M: f64 = 700.0;
const SECOND_APART_M: f64 = 1500.0;
const SKEWS_RAD: [f64; 5] = [0.0, -0.35, 0.35, -0.7, 0.7];
/// A gate is level, so its cost is mostly how far the land strays from that, in metres.
const DEAREST_M: f64 = 26.0;
/// Only easy country gets a second gate, and only this often.
const DEAREST_SECOND_M: f64 = 4.5;
const SECOND_ODDS: f64 = 0.45;

#[derive(Clone, Copy)]
pub(super) struct Gate {
    /// It faces into the region.
    pub port: Port,
    pub kind: Kind,
    pub number: u32,
}

impl Gate {
    /// The far end of its stand-in.
    pub(super) fn beyond(&self) -> DVec3 {
        self.port.at - (self.port.outward * STAND_IN_M).extend(0.0)
    }
}

impl Draft {
    /// The mean of how far the land strays from a level road through a point.
    fn unevenness_m(&self, at: DVec2, heading: DVec2, reach_m: f64) -> f64 {
        let stray_m =
            |share: f64| (self.relief.height_m(at + heading * share * reach_m) - self.relief.height_m(at)).abs();
        // Summed in pairs, so that it is the same from either side.
        [0.25, 0.5, 1.0].map(|share| stray_m(share) + stray_m(-share)).iter().sum::<f64>() / 6.0
    }

    fn is_dry_through(&self, at: DVec2, heading: DVec2) -> bool {
        (-6..=6).all(|step| !self.relief.is_wet(at + heading * f64::from(step) * 14.0, 14.0))
    }

    pub(super) fn motorway_gate(&self, Crossing { at, highest_m, inward, number }: Crossing) -> Gate {
        let (inward, along) = (inward.as_dvec2(), inward.perp().abs().as_dvec2());
        let cost = |at: &DVec2| {
            self.unevenness_m(*at, inward, 200.0) + if self.is_dry_through(*at, inward) { 0.0 } else { 50.0 }
        };
        let places = [0, 1, -1, 2, -2, 3, -3, 4, -4].map(|step| at + along * f64::from(step) * 48.0);
        let at = places.into_iter().min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or(at);
        let z = self.relief.height_m(at) + if self.is_dry_through(at, inward) { 0.6 } else { 4.0 };
        Gate {
            port: Port {
                at: at.extend(if z > highest_m + 4.0 { highest_m } else { z }),
                outward: inward,
                penalty_m: 0.0,
            },
            kind: Kind::CARRIAGEWAY,
            number,
        }
    }

    /// The busiest first.
    pub(super) fn country_gates(&self, motorways: &[Gate]) -> Vec<Gate> {
        let mut gates = Vec::new();
        for (axis, matter) in [(IVec2::X, Matter::EastGates), (IVec2::Y, Matter::NorthGates)] {
            for (first, sense) in [(self.region, -1.0), (Region(self.region.0 - axis), 1.0)] {
                let own = motorways.iter().find(|gate| gate.port.outward == axis.as_dvec2() * sense);
                for mut gate in
                    self.border_gates(first, axis.as_dvec2(), matter, own.map(|gate| gate.port.at.truncate()))
                {
                    gate.port.outward *= sense;
                    gates.push(gate);
                }
            }
        }
        gates.sort_by_key(|gate| std::cmp::Reverse(gate.kind.class));
        gates
    }

    /// Those on the far border of a region along an axis, facing along it.
    fn border_gates(&self, first: Region, axis: DVec2, matter: Matter, motorway: Option<DVec2>) -> Vec<Gate> {
        const STEP_M: f64 = 50.0;
        let mut dice = first.dice(self.seed, matter);
        let (middle, steps) = (first.centre() + axis * Region::HALF_M, (WITHIN_M / STEP_M) as i32);
        let places: Vec<DVec2> = (-steps..=steps).map(|step| middle + axis.perp() * f64::from(step) * STEP_M).collect();
        let lowest_m = places.iter().map(|&at| self.relief.height_m(at)).fold(f64::MAX, f64::min);
        // On a plain nothing else would keep the gates out of line.
        let (liked, liked_rad) = (middle + axis.perp() * (dice.f64() * 2.0 - 1.0) * WITHIN_M, dice.f64() - 0.5);
        let mut options = Vec::new();
        for &at in places.iter().filter(|at| motorway.is_none_or(|other| at.distance(other) > APART_M)) {
            let place_m = (self.relief.height_m(at) - lowest_m) * 0.03 + self.relief.gradient(at, 24.0).length() * 12.0;
            for skew_rad in SKEWS_RAD {
                let heading = axis.rotate(DVec2::from_angle(skew_rad));
                if self.is_dry_through(at, heading) {
                    let whim_m = at.distance(liked) * 0.0012 + (skew_rad - liked_rad).abs() * 1.5;
                    let port = Port { at: at.extend(self.relief.height_m(at) + 0.3), outward: heading, penalty_m: 0.0 };
                    options.push((self.unevenness_m(at, heading, 110.0) + place_m + whim_m, port));
                }
            }
        }
        options.sort_by(|a, b| a.0.total_cmp(&b.0));
        let Some(&(_, best)) = options.first().filter(|(cost_m, _)| *cost_m < DEAREST_M) else { return Vec::new() };
        let kind = if dice.f64() < 0.4 { Kind::MAIN_ROAD } else { Kind::ROAD };
        let is_second =
            |(cost_m, port): &&(f64, Port)| *cost_m < DEAREST_SECOND_M && port.at.distance(best.at) > SECOND_APART_M;
        let second =
            options.iter().find(is_second).filter(|_| dice.f64() < SECOND_ODDS).map(|&(_, port)| (port, Kind::LANE));
        [(best, kind)]
            .into_iter()
            .chain(second)
            .map(|(port, kind)| Gate { port, kind, number: dice.u32(100..1000) })
            .collect()
    }
}
