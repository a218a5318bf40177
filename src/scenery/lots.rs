//! Where a town's buildings stand and what they are: offices in the middle, then terraces, then houses.

use fastrand::Rng;
use glam::DVec2;

use super::building::{Building, Style};
use super::facade::Glazing;
use super::footprint::{Footprint, Occupancy};
use super::levels::Levels;
use super::roof::Roof;
use super::street::Street;
use super::{Dice, Park, Settlement};
use crate::geom::Surface;
use crate::terrain::Ground;

/// From the kerb: the pavement, and a little more.
const BUILDING_LINE_M: f64 = 3.4;
/// From the kerb to the buildings within a block.
const COURTYARD_LINE_M: f64 = 27.0;
/// How far along the street to move when nothing fits.
const SEARCH_STEP_M: f64 = 2.0;
/// The most that the ground may fall across a building.
const MAX_FALL_M: f64 = 3.2;

/// Where each district ends, as a share of the town's radius.
const CENTRE_ENDS: f64 = 0.21;
const TERRACES_END: f64 = 0.53;
const SUBURBS_END: f64 = 0.78;

const RENDER: [u32; 10] =
    [0xE8DCC0, 0xE6C98F, 0xD4B098, 0xEFE9DC, 0xC9D0C0, 0xBFCBD4, 0xE2B879, 0x9C7060, 0xD8C4B0, 0xC49C88];
const HOUSE_WALLS: [u32; 6] = [0xF0EBE0, 0xEADFC6, 0xE6D2A4, 0xDDD9D0, 0xA47864, 0xEFE6D6];
const TILES: [u32; 7] = [0x8E5A46, 0x825040, 0x966650, 0x70483C, 0x865C48, 0x6C6E72, 0x72625A];
const CONCRETE: [u32; 6] = [0xD9D6CE, 0xC4BBA8, 0xE6E2D8, 0x9A9DA2, 0xB58F72, 0xCFC6B4];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Tower,
    Offices,
    Terrace,
    Flats,
    House,
    Shed,
}

/// The ground that a building wants.
struct Lot {
    width_m: f64,
    depth_m: f64,
    setback_m: f64,
    /// Left free on either side. With none, the walls follow the street's curve and meet the neighbours'.
    margin_m: f64,
}

pub(super) fn build_up(
    ground: &Ground,
    streets: &[Street],
    town: Settlement,
    occupancy: &mut Occupancy,
    rng: &mut Rng,
) -> Vec<Building> {
    let mut builder = Builder { levels: Levels::new(ground), town, occupancy, rng, buildings: Vec::new() };
    let streets: Vec<Street> =
        streets.iter().copied().filter(|street| street.centre.nearest(town.centre).1 < town.radius_m).collect();
    if let Some(park) = town.parks.first() {
        builder.church(park, &streets);
    }
    // Main streets come first, and so get the corners.
    let (main, minor): (Vec<&Street>, Vec<&Street>) = streets.iter().partition(|street| street.is_main());
    for courtyard in [false, true] {
        for street in main.iter().chain(&minor) {
            builder.line(street, 1.0, courtyard);
            builder.line(street, -1.0, courtyard);
        }
    }
    let Builder { mut buildings, occupancy, .. } = builder;
    for building in &mut buildings {
        let outside = |[from, to]: [DVec2; 2]| from.midpoint(to) - (to - from).normalize_or_zero().perp();
        building.hidden_floors = building.footprint.walls().map(|wall| occupancy.floors_at(outside(wall))).collect();
    }
    buildings
}

struct Builder<'a> {
    levels: Levels<'a>,
    town: Settlement<'a>,
    occupancy: &'a mut Occupancy,
    rng: &'a mut Rng,
    buildings: Vec<Building>,
}

impl Builder<'_> {
    /// Builds along one side of a street, or behind what is built there.
    fn line(&mut self, street: &Street, side: f64, courtyard: bool) {
        let mut along_m = 0.0;
        while along_m < street.length_m() {
            let out = street.beside(along_m, side, 10.0).distance(self.town.centre) / self.town.radius_m;
            let remoteness = self.town.modesty + (1.0 - self.town.modesty) * out;
            let Some(kind) = self.kind(remoteness, street.is_main(), courtyard).filter(|_| out < 1.0) else {
                along_m += 30.0;
                continue;
            };
            let mut lot = self.lot(kind);
            if courtyard {
                (lot.setback_m, lot.margin_m) = (COURTYARD_LINE_M, lot.margin_m.max(6.0));
            }
            // A narrower front may fit where the full one does not, and closes the row up to the corner.
            let full_m = lot.width_m;
            let narrowest = if lot.margin_m == 0.0 { 0.55 } else { 1.0 };
            let found = [1.0, 0.85, 0.7, 0.55].into_iter().filter(|&share| share >= narrowest).find_map(|share| {
                lot.width_m = full_m * share;
                self.fit(&lot, street, along_m, side)
            });
            along_m += match found {
                Some(footprint) => {
                    let (floors, style) = self.design(kind, remoteness, street.is_main() && !courtyard);
                    self.raise(footprint, floors, style, if courtyard { 0.0 } else { lot.setback_m });
                    lot.width_m + lot.margin_m
                }
                None => SEARCH_STEP_M,
            };
        }
    }

    fn kind(&mut self, remoteness: f64, on_main_street: bool, courtyard: bool) -> Option<Kind> {
        let rng = &mut *self.rng;
        match (remoteness + rng.between(-0.025, 0.025), courtyard) {
            (..CENTRE_ENDS, true) => Some(Kind::Tower),
            (..CENTRE_ENDS, false) => {
                Some(rng.pick([Kind::Tower, Kind::Offices, Kind::Offices, Kind::Terrace, Kind::Terrace]))
            }
            (..TERRACES_END, true) => rng.chance(0.3).then_some(Kind::Flats),
            (..TERRACES_END, false) => Some(Kind::Terrace),
            (..SUBURBS_END, true) => rng.chance(0.12).then_some(Kind::House),
            (..SUBURBS_END, false) => Some(if on_main_street { Kind::Flats } else { Kind::House }),
            (..1.0, false) if on_main_street => rng.chance(0.08).then_some(Kind::Shed),
            (..1.0, false) => Some(Kind::House),
            _ => None,
        }
    }

    fn lot(&mut self, kind: Kind) -> Lot {
        let (width_m, depth_m, front_garden_m, margin_m) = match kind {
            Kind::Tower => ((20.0, 27.0), (18.0, 24.0), 0.0, 12.0),
            Kind::Offices => ((20.0, 32.0), (15.0, 19.0), 0.0, 0.0),
            Kind::Terrace => ((11.0, 19.0), (11.5, 13.5), 0.0, 0.0),
            Kind::Flats => ((20.0, 32.0), (11.0, 13.0), 6.0, 8.0),
            Kind::House => ((9.0, 13.5), (8.0, 10.0), 5.0, 6.0),
            Kind::Shed => ((30.0, 52.0), (20.0, 28.0), 14.0, 10.0),
        };
        let [width_m, depth_m] = [width_m, depth_m].map(|(low, high)| self.rng.between(low, high));
        Lot { width_m, depth_m, setback_m: BUILDING_LINE_M + front_garden_m * self.rng.between(0.8, 1.2), margin_m }
    }

    /// The lot's footprint starting `along_m` down the street, if that ground is free.
    fn fit(&self, lot: &Lot, street: &Street, along_m: f64, side: f64) -> Option<Footprint> {
        let ends = if side > 0.0 { [along_m, along_m + lot.width_m] } else { [along_m + lot.width_m, along_m] };
        let [left, right] = ends.map(|along_m| street.beside(along_m, side, lot.setback_m));
        let (footprint, claim) = if lot.margin_m == 0.0 {
            let [back_left, back_right] = ends.map(|along_m| street.beside(along_m, side, lot.setback_m + lot.depth_m));
            // Round a tight bend the lot would be a wedge.
            let taper = (back_right - back_left).dot(right - left) / left.distance_squared(right);
            let footprint =
                (0.7..1.4).contains(&taper).then_some(Footprint { corners: [left, right, back_right, back_left] })?;
            (footprint, footprint)
        } else {
            let facing = -(right - left).try_normalize()?.perp();
            let centre = left.midpoint(right) - facing * lot.depth_m / 2.0;
            let grown = |by_m: f64| Footprint::rectangle(centre, facing, lot.width_m + by_m, lot.depth_m + by_m);
            (grown(0.0), grown(lot.margin_m))
        };
        let in_park = self.town.parks.iter().any(|park| park.centre.distance(footprint.centre()) < park.radius_m);
        let kerb_m = if lot.margin_m == 0.0 { BUILDING_LINE_M - 0.6 } else { BUILDING_LINE_M + 2.0 };
        (!in_park && self.occupancy.is_free(&claim) && self.is_buildable(&footprint, kerb_m)).then_some(footprint)
    }

    fn is_buildable(&self, footprint: &Footprint, kerb_m: f64) -> bool {
        footprint.outline(4.0).all(|point| self.levels.ground.distance_to_road(point, kerb_m).is_none())
            && !footprint.outline(4.0).chain([footprint.centre()]).any(|point| self.levels.is_waterside(point))
            && {
                let (lowest_m, highest_m) = self.ground_under(footprint);
                highest_m - lowest_m < MAX_FALL_M
            }
    }

    fn ground_under(&self, footprint: &Footprint) -> (f64, f64) {
        let heights = footprint.outline(8.0).map(|point| self.levels.height_m(point));
        heights.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), height| (low.min(height), high.max(height)))
    }

    fn design(&mut self, kind: Kind, remoteness: f64, on_main_street: bool) -> (u8, Style) {
        let rng = &mut *self.rng;
        let centrality = (1.0 - remoteness / TERRACES_END).max(0.0);
        let (gabled, hipped) = (Roof::Gabled { pitch: rng.between(0.6, 0.8) as f32 }, Roof::Hipped { pitch: 0.62 });
        let (floors, glazing, roof, walls) = match kind {
            Kind::Tower => (
                5.0 + rng.between(8.0, 34.0) * centrality * centrality,
                rng.pick([Glazing::Curtain, Glazing::Ribbons]),
                Roof::Flat,
                rng.pick(CONCRETE),
            ),
            Kind::Offices => (
                rng.between(5.0, 8.5),
                rng.pick([Glazing::Curtain, Glazing::Ribbons, Glazing::Windows]),
                Roof::Flat,
                rng.pick(CONCRETE),
            ),
            Kind::Terrace => (
                rng.between(2.6, 4.3) + 2.6 * centrality,
                Glazing::Windows,
                if rng.chance(0.1) { Roof::Flat } else { gabled },
                rng.pick(RENDER),
            ),
            Kind::Flats => (
                rng.between(3.0, 5.0),
                Glazing::Balconies,
                rng.pick([Roof::Flat, Roof::Hipped { pitch: 0.4 }]),
                rng.pick(HOUSE_WALLS),
            ),
            Kind::House => {
                (rng.between(1.7, 2.9), Glazing::Windows, rng.pick([gabled, gabled, hipped]), rng.pick(HOUSE_WALLS))
            }
            Kind::Shed => {
                (2.0, Glazing::Ribbons, rng.pick([Roof::Flat, Roof::Gabled { pitch: 0.14 }]), rng.pick(CONCRETE))
            }
        };
        let covering = if roof == Roof::Flat || kind == Kind::Shed {
            rng.pick([0x77787A, 0x8C8A84, 0x65686C])
        } else {
            rng.pick(TILES)
        };
        let in_a_row = matches!(kind, Kind::Terrace | Kind::Offices);
        let style = Style {
            walls: Surface::matte(walls).shaded(rng.between(0.92, 1.0) as f32),
            covering: Surface::matte(covering).shaded(rng.between(0.88, 1.08) as f32),
            glazing,
            roof,
            shop: in_a_row && (on_main_street || rng.chance(centrality * 0.7)),
            garden: !in_a_row && kind != Kind::Tower,
        };
        (floors as u8, style)
    }

    fn raise(&mut self, footprint: Footprint, floors: u8, style: Style, to_kerb_m: f64) {
        const FOUNDATION_M: f64 = 0.6;
        const DOORSTEP_M: f64 = 0.2;
        let (lowest_m, highest_m) = self.ground_under(&footprint);
        self.occupancy.claim(&footprint, floors);
        let forecourt = (to_kerb_m > 0.0).then(|| Building::forecourt(&footprint, to_kerb_m, &self.levels));
        self.buildings.push(Building {
            footprint,
            base_m: lowest_m - FOUNDATION_M,
            ground_floor_m: highest_m + DOORSTEP_M,
            floors,
            hidden_floors: Vec::new(),
            forecourt,
            style,
            seed: self.rng.u64(..),
        });
    }

    /// A landmark in a park, facing the nearest street.
    fn church(&mut self, park: &Park, streets: &[Street]) {
        let middles = streets.iter().map(|street| street.centre.point_at(street.length_m() / 2.0).truncate());
        let nearest = middles.min_by(|a, b| a.distance(park.centre).total_cmp(&b.distance(park.centre)));
        let facing = nearest.map_or(DVec2::X, |street| (street - park.centre).normalize_or(DVec2::X));
        let nave = Footprint::rectangle(park.centre, facing.perp(), 32.0, 14.0);
        let tower = Footprint::rectangle(park.centre + facing * 20.0, facing, 8.0, 8.0);
        let style = |roof, covering| Style {
            walls: Surface::matte(0xDDD2B8),
            covering: Surface::matte(covering),
            glazing: Glazing::Lancets,
            roof,
            shop: false,
            garden: false,
        };
        if self.is_buildable(&nave, BUILDING_LINE_M) && self.is_buildable(&tower, BUILDING_LINE_M) {
            self.raise(nave, 4, style(Roof::Gabled { pitch: 1.15 }, TILES[3]), 0.0);
            self.raise(tower, 10, style(Roof::Hipped { pitch: 5.0 }, 0x62867C), 0.0);
        }
    }
}
