//! What a mapped building looks like. Where the map is silent, its neighbours and the climate decide.

use fastrand::Rng;
use glam::{DVec2, I64Vec2};
use rustc_hash::FxHashMap;

use super::plan::{self, Plan};
use crate::geom::{Material, Surface, signed_area_m2};
use crate::scenery::Dice;
use crate::scenery::facade::{FLOOR_M, SHOPS};
use crate::scenery::mapped::{BuildingUse, MappedBuilding};

const NEIGHBOURHOOD_M: f64 = 100.0;
/// Smaller than these, a building of unknown use is a shed, or a house.
const SHED_M2: f64 = 32.0;
const HOUSE_M2: f64 = 170.0;
/// Of the ground: beyond this much is built on, it is the middle of a town.
const CENTRAL_SHARE: f64 = 0.24;
const TALLEST_M: f64 = 850.0;

/// A bit of the trim of a wall's windows, as `facades.wgsl` reads it. Above this and [`SHOPS`] is a choice of colours.
const SHUTTERS: i8 = 1;

const MODERN_WALLS: [u32; 6] = [0xDAD8D2, 0xC6C4BE, 0xB0B2B4, 0xD6CCB8, 0x9A8E84, 0xE2E0DA];
const SHEDS: [u32; 4] = [0xB8BCBE, 0xC8C6BE, 0x9CA4AA, 0xB4AC9C];
const FLAT_ROOFS: [u32; 6] = [0x74726E, 0x86827C, 0x5E6064, 0x928E86, 0x7C746E, 0x6A6C6C];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Climate {
    Warm,
    Temperate,
    Northern,
    Mountain,
}

impl Climate {
    pub(super) fn at(latitude_deg: f64, height_m: f64) -> Self {
        match latitude_deg.abs() {
            latitude if height_m > 850.0 + (43.0 - latitude).max(0.0) * 60.0 => Self::Mountain,
            ..44.5 => Self::Warm,
            ..55.0 => Self::Temperate,
            _ => Self::Northern,
        }
    }

    /// Of walls and of roofs, and the pitch of those. A colour that is listed twice is twice as common.
    fn palette(self) -> ([u32; 8], [u32; 5], f32) {
        match self {
            Self::Warm => (
                [0xEADCC0, 0xF0E6D2, 0xE6C898, 0xE2B494, 0xEEE8DC, 0xDDB87A, 0xD8A288, 0xE8D8B4],
                [0x96624A, 0xA06E52, 0x8A5A46, 0xA47C62, 0x926852],
                0.36,
            ),
            Self::Temperate => (
                [0xE8E2D2, 0xE4D4A8, 0xEAE6DE, 0xD8C0A8, 0xCCD0C0, 0xDDC48C, 0xA87860, 0xD2CCC0],
                [0x82503E, 0x8C5C48, 0x6A4A3E, 0x56565A, 0x765244],
                0.75,
            ),
            Self::Northern => (
                [0xE0CC98, 0xDCD4C4, 0xD4B08C, 0x866252, 0xB8B0A4, 0xE4DCC4, 0xC8A470, 0xA89C90],
                [0x424448, 0x505458, 0x664640, 0x5A7268, 0x64686A],
                0.45,
            ),
            Self::Mountain => (
                [0x9C9080, 0x8A8074, 0xB0A490, 0xD6CCB8, 0xA49480, 0x7E756C, 0xC8B89C, 0x948878],
                [0x44464C, 0x505258, 0x3C3E44, 0x56524E, 0x4A4C50],
                0.55,
            ),
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Neighbourhood {
    built_m2: f64,
    /// Of those that are larger than a house and say how tall they are.
    floors: f64,
    counted: f64,
}

pub(super) struct Neighbourhoods(FxHashMap<I64Vec2, Neighbourhood>);

impl Neighbourhoods {
    pub(super) fn new(buildings: &[MappedBuilding]) -> Self {
        let mut cells = FxHashMap::<_, Neighbourhood>::default();
        for building in buildings {
            for outline in &building.outlines {
                let area_m2 = outline.rings().map(|ring| signed_area_m2(ring)).sum::<f64>();
                let cell =
                    cells.entry((plan::middle(&outline.outer) / NEIGHBOURHOOD_M).floor().as_i64vec2()).or_default();
                cell.built_m2 += area_m2.min(NEIGHBOURHOOD_M * NEIGHBOURHOOD_M / 2.0);
                if let Some(height_m) = stated_height_m(building).filter(|_| area_m2 > HOUSE_M2) {
                    // Towers are the likeliest to be measured, and say little of what stands round them.
                    cell.floors += (height_m / f64::from(FLOOR_M)).min(10.0);
                    cell.counted += 1.0;
                }
            }
        }
        Self(cells)
    }

    /// The share of the ground that is built on, and the usual floors of a large building.
    fn round(&self, point: DVec2) -> (f64, f64) {
        let home = (point / NEIGHBOURHOOD_M).floor().as_i64vec2();
        let cells = (0..9).filter_map(|index| self.0.get(&(home + I64Vec2::new(index % 3, index / 3) - 1)));
        let sum = |part: fn(&Neighbourhood) -> f64| cells.clone().map(part).sum::<f64>();
        let share = sum(|cell| cell.built_m2) / (3.0 * NEIGHBOURHOOD_M).powi(2);
        let guess = (2.0 + 8.0 * share).min(5.5);
        (share, (guess + sum(|cell| cell.floors)) / (1.0 + sum(|cell| cell.counted)))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Design {
    pub used_as: BuildingUse,
    pub eaves_m: f64,
    /// Rows of windows, from the lowest ground to the eaves.
    pub rows: f32,
    pub bay_m: f64,
    pub walls: Surface,
    pub trim: i8,
    pub covering: Surface,
    /// Rise over run. Zero is flat.
    pub pitch: f32,
    /// Where its plan allows.
    pub gabled: bool,
    pub seed: u64,
}

fn stated_height_m(building: &MappedBuilding) -> Option<f64> {
    let height_m = building.height_m.or(building.levels.map(|levels| levels * FLOOR_M + 0.4));
    height_m.filter(|&height_m| height_m > 0.0).map(|height_m| f64::from(height_m).clamp(2.0, TALLEST_M))
}

pub(super) fn design(
    building: &MappedBuilding,
    plan: &Plan,
    around: &Neighbourhoods,
    climate: Climate,
    seed: u64,
) -> Design {
    let rng = &mut Rng::with_seed(seed);
    let ((share, usual_floors), stated_m) = (around.round(plan.middle), stated_height_m(building));
    let is_central = share > CENTRAL_SHARE;
    let used_as = match building.used_as {
        BuildingUse::Unknown if stated_m.is_some_and(|height_m| height_m > 11.0) => BuildingUse::Flats,
        BuildingUse::Unknown if plan.area_m2 < SHED_M2 => BuildingUse::Outbuilding,
        BuildingUse::Unknown if plan.area_m2 < HOUSE_M2 * if is_central { 0.5 } else { 1.5 } => BuildingUse::House,
        BuildingUse::Unknown if plan.area_m2 > 1800.0 && usual_floors < 3.8 => BuildingUse::Industrial,
        BuildingUse::Unknown => BuildingUse::Flats,
        known => known,
    };
    let floor_m = f64::from(FLOOR_M);
    // Narrow plots are those of an old town, and broad ones of blocks.
    let stature = (plan.area_m2 / 350.0).powf(0.25).clamp(0.7, if is_central { 1.3 } else { 1.0 });
    let stature = stature * if climate == Climate::Temperate { 0.82 } else { 1.0 };
    let usual_m = match used_as {
        BuildingUse::Outbuilding => 2.6,
        BuildingUse::Canopy => 4.6,
        BuildingUse::House => floor_m * rng.pick([1.85, 1.85, 1.9, if is_central { 2.8 } else { 1.2 }]),
        BuildingUse::Industrial => rng.between(6.0, 9.0),
        BuildingUse::Worship => (plan.area_m2.sqrt() * 0.6).clamp(5.0, 20.0),
        _ => floor_m * (usual_floors * stature * rng.between(0.75, 1.3)).round().max(2.0),
    };
    let height_m = stated_m.unwrap_or(usual_m);
    let is_modern = height_m > 29.0 || plan.area_m2 > 4500.0 || (used_as == BuildingUse::Commercial && rng.chance(0.5));
    let is_flat = building.flat_roof.unwrap_or(match used_as {
        BuildingUse::Worship | BuildingUse::House => false,
        BuildingUse::Canopy | BuildingUse::Industrial => true,
        BuildingUse::Outbuilding => rng.chance(0.5),
        _ => is_modern || rng.chance(if climate == Climate::Warm && height_m > 14.0 { 0.65 } else { 0.12 }),
    });

    let (walls, roofs, pitch) = climate.palette();
    let balconies = if climate == Climate::Warm { 0.8 } else { 0.25 };
    let (material, colour) = match used_as {
        BuildingUse::Outbuilding | BuildingUse::Canopy => (Material::Matte, rng.pick(walls)),
        BuildingUse::Industrial => (Material::Ribbons, rng.pick(SHEDS)),
        BuildingUse::Worship => (Material::Windows, 0xE0D8C4),
        BuildingUse::Commercial if is_modern => (Material::Ribbons, rng.pick(MODERN_WALLS)),
        _ if is_flat && height_m > 11.0 && rng.chance(balconies) => {
            (Material::Balconies, if rng.chance(0.4) { 0xE8E4DA } else { rng.pick(walls) })
        }
        _ => (Material::Windows, rng.pick(walls)),
    };
    let covering = match is_flat {
        true => Surface::matte(rng.pick(FLAT_ROOFS)),
        false => Surface::new(Material::Roofing, rng.pick(roofs)),
    };
    let has_shutters = rng.chance(if climate == Climate::Warm { 0.75 } else { 0.1 }) && !is_flat;
    let has_shops =
        used_as == BuildingUse::Commercial || (is_central && used_as == BuildingUse::Flats && rng.chance(0.6));
    let is_hall = used_as == BuildingUse::Worship
        || (used_as == BuildingUse::Industrial && height_m + plan.high_m - plan.low_m < 12.0);
    let trim = if is_hall { 0 } else { (SHUTTERS * i8::from(has_shutters)) | (SHOPS * i8::from(has_shops)) };

    // A mapped height takes in the roof. The hair's breadth keeps overlapping outlines' roofs out of one plane.
    let roof_m = if building.height_m.is_some() && !is_flat { (height_m / 4.0).min(3.0) } else { 0.0 };
    let street_m = plan.low_m + (plan.high_m - plan.low_m) * 0.4;
    let eaves_m = (street_m + height_m - roof_m).max(plan.high_m + 2.0) + rng.between(0.0, 0.15);
    let storey_m = building
        .height_m
        .zip(building.levels)
        .map_or(FLOOR_M, |(height_m, levels)| (height_m / levels).clamp(2.6, 5.0));
    Design {
        used_as,
        eaves_m,
        rows: if is_hall { 1.0 } else { ((eaves_m - plan.low_m) as f32 / storey_m).round().max(1.0) },
        bay_m: if is_hall { 5.0 } else { rng.between(2.7, 3.5) },
        walls: Surface::new(material, colour)
            .shaded((rng.between(0.8, 0.93) + if climate == Climate::Warm { 0.07 } else { 0.0 }) as f32),
        trim: trim | (rng.i8(0..32) << 2),
        covering: covering.shaded(rng.between(0.92, 1.06) as f32),
        pitch: if is_flat { 0.0 } else { pitch * rng.between(0.88, 1.12) as f32 },
        gabled: rng.chance(if climate == Climate::Warm { 0.3 } else { 0.75 }),
        seed,
    }
}
