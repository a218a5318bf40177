//! Chooses the kind, the lot size and the look of each building of a generated town.

use fastrand::Rng;

use crate::geom::{Material, Surface};
use crate::scenery::RngExt;
use crate::scenery::buildings::building::{Facade, FacadeTechnique, Glazing, Roof, RoofShape, ShopFronts};
use crate::scenery::buildings::forecourt::ForecourtParking;

/// The least distance from the kerb to a building: the width of the pavement, and a little more.
pub(super) const BUILDING_LINE_M: f64 = 3.4;

/// The remoteness beyond which a town's centre of towers and offices gives way to terraces.
const CENTRE_MAX_REMOTENESS: f64 = 0.21;
/// The remoteness beyond which terraces give way to suburbs.
const TERRACES_MAX_REMOTENESS: f64 = 0.53;
/// The remoteness beyond which suburbs give way to outskirts with only houses and warehouses.
const SUBURBS_MAX_REMOTENESS: f64 = 0.78;

const PLASTER_COLOURS: [u32; 10] =
    [0xE8DCC0, 0xE6C98F, 0xD4B098, 0xEFE9DC, 0xC9D0C0, 0xBFCBD4, 0xE2B879, 0x9C7060, 0xD8C4B0, 0xC49C88];
const HOUSE_WALL_COLOURS: [u32; 6] = [0xF0EBE0, 0xEADFC6, 0xE6D2A4, 0xDDD9D0, 0xA47864, 0xEFE6D6];
const ROOF_TILE_COLOURS: [u32; 7] = [0x8E5A46, 0x825040, 0x966650, 0x70483C, 0x865C48, 0x6C6E72, 0x72625A];
const BRICK_COLOURS: [u32; 5] = [0x9C6450, 0x8A5646, 0xB89A70, 0x7C5A4E, 0xA8745A];
const BRICK_SHARE: f64 = 0.3;
/// The share of the houses that have a driveway, and of the blocks of flats that have a car park.
const DRIVEWAY_SHARE: f64 = 0.55;
const CAR_PARK_SHARE: f64 = 0.45;
const CONCRETE_COLOURS: [u32; 6] = [0xD9D6CE, 0xC4BBA8, 0xE6E2D8, 0x9A9DA2, 0xB58F72, 0xCFC6B4];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum TownBuildingKind {
    Tower,
    Offices,
    Terrace,
    Flats,
    House,
    Warehouse,
}

/// The ground that a building needs.
pub(super) struct BuildingLot {
    pub width_m: f64,
    pub depth_m: f64,
    /// The distance from the kerb to the front wall.
    pub setback_m: f64,
    /// The gap to the neighbouring buildings. With no gap, the walls follow the street's curve and meet the neighbours'
    /// walls.
    pub margin_m: f64,
}

/// The parts of a generated building's description that do not depend on its site.
pub(super) struct TownBuildingStyle {
    pub floors: u16,
    pub facade: Facade,
    pub roof: Roof,
    /// Whether the forecourt is a garden rather than paved.
    pub has_garden: bool,
    pub parking: ForecourtParking,
}

impl TownBuildingStyle {
    /// Makes a style with no shops and no garden.
    fn new(floors: u16, wall: Surface, glazing: Glazing, shape: RoofShape, covering: Surface) -> Self {
        Self {
            floors,
            facade: Facade { wall, glazing, shop_fronts: ShopFronts::None, technique: FacadeTechnique::Modelled },
            roof: Roof { shape, covering, has_fittings: true, has_steeple: false },
            has_garden: false,
            parking: ForecourtParking::None,
        }
    }
}

/// Chooses what to build at a place, if anything. `remoteness` runs from 0 in a city's centre to 1 in open country.
/// `is_back_lot` is true for the inside of a block, behind the buildings that line the street.
pub(super) fn choose_kind(
    remoteness: f64,
    on_main_street: bool,
    is_back_lot: bool,
    rng: &mut Rng,
) -> Option<TownBuildingKind> {
    use TownBuildingKind::*;
    match (remoteness + rng.between(-0.025, 0.025), is_back_lot) {
        (..CENTRE_MAX_REMOTENESS, true) => Some(Tower),
        (..CENTRE_MAX_REMOTENESS, false) => Some(rng.pick([Tower, Offices, Offices, Terrace, Terrace])),
        (..TERRACES_MAX_REMOTENESS, true) => rng.chance(0.3).then_some(Flats),
        (..TERRACES_MAX_REMOTENESS, false) => Some(Terrace),
        (..SUBURBS_MAX_REMOTENESS, true) => rng.chance(0.12).then_some(House),
        (..SUBURBS_MAX_REMOTENESS, false) => Some(if on_main_street { Flats } else { House }),
        (..1.0, false) if on_main_street => rng.chance(0.08).then_some(Warehouse),
        (..1.0, false) => Some(House),
        _ => None,
    }
}

pub(super) fn choose_lot(kind: TownBuildingKind, rng: &mut Rng) -> BuildingLot {
    let (width_m, depth_m, front_garden_m, margin_m) = match kind {
        TownBuildingKind::Tower => ((20.0, 27.0), (18.0, 24.0), 0.0, 12.0),
        TownBuildingKind::Offices => ((20.0, 32.0), (15.0, 19.0), 0.0, 0.0),
        TownBuildingKind::Terrace => ((11.0, 19.0), (11.5, 13.5), 0.0, 0.0),
        TownBuildingKind::Flats => ((20.0, 32.0), (11.0, 13.0), 6.0, 8.0),
        TownBuildingKind::House => ((9.0, 13.5), (8.0, 10.0), 5.0, 6.0),
        TownBuildingKind::Warehouse => ((30.0, 52.0), (20.0, 28.0), 14.0, 10.0),
    };
    let [width_m, depth_m] = [width_m, depth_m].map(|(low, high)| rng.between(low, high));
    BuildingLot { width_m, depth_m, setback_m: BUILDING_LINE_M + front_garden_m * rng.between(0.8, 1.2), margin_m }
}

pub(super) fn choose_style(
    kind: TownBuildingKind,
    remoteness: f64,
    on_main_street: bool,
    rng: &mut Rng,
) -> TownBuildingStyle {
    let centrality = (1.0 - remoteness / TERRACES_MAX_REMOTENESS).max(0.0);
    let (gabled, hipped) =
        (RoofShape::Gabled { pitch: rng.between(0.6, 0.8) as f32 }, RoofShape::Hipped { pitch: 0.62 });
    let (floors, glazing, roof, walls) = match kind {
        TownBuildingKind::Tower => (
            5.0 + rng.between(8.0, 34.0) * centrality * centrality,
            rng.pick([Glazing::CurtainWall, Glazing::Ribbons]),
            RoofShape::Flat,
            rng.pick(CONCRETE_COLOURS),
        ),
        TownBuildingKind::Offices => (
            rng.between(5.0, 8.5),
            rng.pick([Glazing::CurtainWall, Glazing::Ribbons, Glazing::Windows]),
            RoofShape::Flat,
            rng.pick(CONCRETE_COLOURS),
        ),
        TownBuildingKind::Terrace => (
            rng.between(2.6, 4.3) + 2.6 * centrality,
            Glazing::Windows,
            if rng.chance(0.1) { RoofShape::Flat } else { gabled },
            rng.pick(PLASTER_COLOURS),
        ),
        TownBuildingKind::Flats => (
            rng.between(3.0, 5.0),
            Glazing::Balconies,
            rng.pick([RoofShape::Flat, RoofShape::Hipped { pitch: 0.4 }]),
            rng.pick(HOUSE_WALL_COLOURS),
        ),
        TownBuildingKind::House => {
            (rng.between(1.7, 2.9), Glazing::Windows, rng.pick([gabled, gabled, hipped]), rng.pick(HOUSE_WALL_COLOURS))
        }
        TownBuildingKind::Warehouse => (
            2.0,
            Glazing::Ribbons,
            rng.pick([RoofShape::Flat, RoofShape::Gabled { pitch: 0.14 }]),
            rng.pick(CONCRETE_COLOURS),
        ),
    };
    let covering = if roof == RoofShape::Flat || kind == TownBuildingKind::Warehouse {
        rng.pick([0x77787A, 0x8C8A84, 0x65686C])
    } else {
        rng.pick(ROOF_TILE_COLOURS)
    };
    let in_a_row = matches!(kind, TownBuildingKind::Terrace | TownBuildingKind::Offices);
    let is_brick = glazing != Glazing::CurtainWall && kind != TownBuildingKind::Tower && rng.chance(BRICK_SHARE);
    let wall = if is_brick { Surface::new(Material::Brick, rng.pick(BRICK_COLOURS)) } else { Surface::matte(walls) };
    let wall = wall.shaded(rng.between(0.88, 1.0) as f32);
    let material = if roof == RoofShape::Flat || kind == TownBuildingKind::Warehouse {
        Material::Matte
    } else {
        Material::Roofing
    };
    let covering = Surface::new(material, covering).shaded(rng.between(0.88, 1.08) as f32);
    let mut style = TownBuildingStyle::new(floors as u16, wall, glazing, roof, covering);
    if in_a_row && (on_main_street || rng.chance(centrality * 0.7)) {
        style.facade.shop_fronts = ShopFronts::FrontWall;
    }
    style.parking = match kind {
        TownBuildingKind::House if rng.chance(DRIVEWAY_SHARE) => ForecourtParking::Driveway,
        TownBuildingKind::Flats if rng.chance(CAR_PARK_SHARE) => ForecourtParking::CarPark,
        TownBuildingKind::Warehouse => ForecourtParking::CarPark,
        _ => ForecourtParking::None,
    };
    style.has_garden = !in_a_row && kind != TownBuildingKind::Tower && style.parking != ForecourtParking::CarPark;
    style
}

/// The styles of a church's nave and of its tower.
pub(super) fn church_styles() -> [TownBuildingStyle; 2] {
    const STONE: Surface = Surface::matte(0xDDD2B8);
    const COPPER: u32 = 0x62867C;
    [(4, RoofShape::Gabled { pitch: 1.15 }, ROOF_TILE_COLOURS[3]), (10, RoofShape::Hipped { pitch: 5.0 }, COPPER)].map(
        |(floors, shape, covering)| {
            TownBuildingStyle::new(floors, STONE, Glazing::Lancets, shape, Surface::new(Material::Roofing, covering))
        },
    )
}
