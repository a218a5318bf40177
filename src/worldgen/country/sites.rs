//! Where a region's people live, and in how large a place.

use std::f64::consts::TAU;

use fastrand::Rng;
use glam::DVec2;
use serde::Serialize;

use super::gates::Gate;
use super::linking::Terminal;
use super::names::{self, Setting};
use super::patterns::Pattern;
use super::region::Matter;
use super::{Draft, Region};
use crate::scenery::{Dice, Park};

const HOME_RADIUS_M: f64 = 820.0;
/// From a place's edge: to another's, and to a border.
const APART_M: f64 = 650.0;
const FROM_BORDER_M: f64 = 330.0;
/// A site needs the second share of it to be dry, and no steeper than the first.
const STEEPEST_SITE: f64 = 0.13;
const LEAST_FIT_SHARE: f64 = 0.6;
/// The points that a site is judged by.
const PROBES: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Rank {
    Hamlet,
    Village,
    Town,
    City,
}

#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub name: String,
    pub rank: Rank,
    pub pattern: Pattern,
    pub centre: DVec2,
    pub radius_m: f64,
    /// The first has the church.
    pub parks: Vec<Park>,
}

impl Place {
    /// How like a city's outskirts its centre is: 0 has towers, and 1 is open country.
    pub(crate) fn modesty(&self) -> f64 {
        match self.rank {
            Rank::City => 0.0,
            Rank::Town => 0.24,
            Rank::Village => 0.46,
            Rank::Hamlet => 0.8,
        }
    }
}

impl Draft {
    /// The largest first.
    pub(super) fn settle(&mut self, is_city: bool, snow_line_m: f64, gates: &[Gate]) -> Vec<Terminal> {
        let dice = &mut self.region.dice(self.seed, Matter::Places);
        let first = match dice.f64() {
            _ if is_city => Rank::City,
            ..0.3 => Rank::Town,
            _ => Rank::Village,
        };
        let second = if dice.f64() < 0.35 { Rank::Village } else { Rank::Hamlet };
        let (mut taken, mut terminals): (Vec<(DVec2, f64)>, _) = (Vec::new(), Vec::new());
        for wanted in [first, second, Rank::Hamlet].into_iter().filter(|_| is_city || !gates.is_empty()) {
            // Where the land has no room for it, a smaller one is tried.
            for rank in [Rank::City, Rank::Town, Rank::Village, Rank::Hamlet].into_iter().filter(|&rank| rank <= wanted)
            {
                let Some((centre, radius_m)) = self.site(rank, snow_line_m, &taken, dice) else { continue };
                let (setting, is_sloping) = self.setting(centre, radius_m);
                let pattern = match (rank, dice.f64()) {
                    (Rank::City, ..0.5) => Pattern::Radial,
                    (Rank::City, _) => Pattern::Grid,
                    _ if is_sloping => Pattern::Organic,
                    (Rank::Town, ..0.35) => Pattern::Radial,
                    (Rank::Town, ..0.7) | (Rank::Village, ..0.2) => Pattern::Grid,
                    _ => Pattern::Organic,
                };
                let place =
                    Place { name: names::name(setting, dice), rank, pattern, centre, radius_m, parks: Vec::new() };
                if let Some(settlement) = self.lay_streets(place, dice) {
                    taken.push((centre, radius_m));
                    terminals.push(Terminal::Place(Box::new(settlement)));
                    break;
                }
            }
        }
        terminals
    }

    /// Its centre and its radius.
    fn site(&self, rank: Rank, snow_line_m: f64, taken: &[(DVec2, f64)], dice: &mut Rng) -> Option<(DVec2, f64)> {
        const TRIES: usize = 160;
        let [least_m, most_m] = match rank {
            Rank::City if self.region.centre() == DVec2::ZERO => return Some((DVec2::ZERO, HOME_RADIUS_M)),
            Rank::City => return Some((self.region.centre(), dice.between(800.0, 1100.0))),
            Rank::Town => [400.0, 620.0],
            Rank::Village => [210.0, 330.0],
            Rank::Hamlet => [115.0, 170.0],
        };
        let radius_m = dice.between(least_m, most_m);
        let within_m = Region::HALF_M - FROM_BORDER_M - radius_m;
        let worth = |centre: DVec2| {
            let is_clear = taken.iter().all(|&(other, other_m)| centre.distance(other) > radius_m + other_m + APART_M)
                && probes(centre, radius_m + 120.0).all(|at| self.claims.is_free(at));
            let fits =
                |at: DVec2| !self.relief.is_wet(at, 16.0) && self.relief.gradient(at, 48.0).length() < STEEPEST_SITE;
            if !is_clear || !fits(centre) || self.relief.height_m(centre) > 0.75 * snow_line_m {
                return None;
            }
            let share = probes(centre, radius_m).filter(|&at| fits(at)).count() as f64 / PROBES as f64;
            // People like water, and the largest place lies well among its gates.
            let is_by_water = matches!(self.setting(centre, radius_m).0, Setting::Shore | Setting::River);
            let remoteness =
                if taken.is_empty() { centre.distance(self.region.centre()) / Region::SIDE_M } else { 0.0 };
            (share >= LEAST_FIT_SHARE).then_some((share + 0.25 * f64::from(is_by_water) - remoteness, centre))
        };
        let places =
            (0..TRIES).map(|_| self.region.centre() + (DVec2::new(dice.f64(), dice.f64()) * 2.0 - 1.0) * within_m);
        places.filter_map(worth).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, centre)| (centre, radius_m))
    }

    /// With whether it is too steep for straight streets.
    fn setting(&self, centre: DVec2, radius_m: f64) -> (Setting, bool) {
        let round = || probes(centre, radius_m + 100.0);
        let slope = round().map(|at| self.relief.gradient(at, 48.0).length()).sum::<f64>() / PROBES as f64;
        let setting = match slope {
            _ if round().filter(|&at| self.relief.depth_m(at) > 0.0).count() > 3 => Setting::Shore,
            _ if round().any(|at| self.relief.is_wet(at, 16.0)) => Setting::River,
            0.07.. => Setting::Hills,
            _ => Setting::Plain,
        };
        (setting, slope > 0.05)
    }
}

/// Spread evenly over a disc, as a sunflower's seeds are.
fn probes(centre: DVec2, radius_m: f64) -> impl Iterator<Item = DVec2> {
    let turn = DVec2::from_angle(TAU * 0.381_966);
    let headings = std::iter::successors(Some(DVec2::X), move |heading| Some(heading.rotate(turn)));
    headings
        .zip(0..PROBES)
        .map(move |(heading, rank)| centre + heading * radius_m * ((rank as f64 + 0.5) / PROBES as f64).sqrt())
}
