//! A map's trees: one chance in each square of a grid that covers the world, as likely as the land's cover makes it.

use fastrand::Rng;
use glam::{DVec2, I64Vec2, IVec2};

use super::design::Climate;
use crate::geom::TileKey;
use crate::scenery::Dice;
use crate::scenery::tree::{Species, Tree};
use crate::terrain::{ChunkKey, Ground, Patch, Region};

/// Beyond tiles of this level, woods are only a colour on the land.
pub(super) const COARSEST_LEVEL: u8 = 3;
/// For each level, the share of a wood's trees that are drawn. Their crowns widen to close the gaps.
const KEPT: [f64; COARSEST_LEVEL as usize + 1] = [1.0, 1.0, 0.55, 0.22];
/// It divides a tile evenly.
const SQUARE_M: f64 = 128.0 / 14.0;
const VERGE_M: f64 = 3.4;
/// Street trees stand within this of the verge.
const KERBSIDE_M: f64 = 3.5;
const CROWN_CLEARANCE_M: f64 = 3.0;
const MAX_SLOPE: f64 = 1.25;

/// The chance of a tree in a square.
const IN_WOODS: f64 = 0.85;
const IN_PARKS: f64 = 0.26;
const IN_GARDENS: f64 = 0.3;
const BY_A_TOWN_STREET: f64 = 0.6;
const ON_PAVING: f64 = 0.035;
/// In the open they keep to copses, which are discs in squares of this size.
const IN_A_COPSE: f64 = 0.5;
const COPSE_SQUARE_M: f64 = 220.0;
const ALONE: f64 = 0.0015;

pub(super) fn grow(ground: &Ground, key: TileKey, built: &Region, latitude_deg: f64) -> Vec<Tree> {
    let Some(&kept) = KEPT.get(usize::from(key.level)) else { return Vec::new() };
    let patch = Patch::sample(ground, ChunkKey::new(key.level as i8 + 1, key.cell), VERGE_M);
    let (side, seed, tree_line_m) =
        ((key.size_m() / SQUARE_M).round() as i32, ground.settings().seed, ground.tree_line_m());
    let moisture = 1.0 - ground.aridity();
    let has_palms = |height_m: f64| {
        (moisture < 0.8 || latitude_deg.abs() < 30.0) && height_m < 150.0 + (35.0 - latitude_deg.abs()).max(0.0) * 50.0
    };
    let tree_in = |offset: IVec2| {
        let square = key.cell.as_i64vec2() * i64::from(side) + offset.as_i64vec2();
        let rng = &mut dice_of(square, seed);
        let at =
            key.corner() + (offset.as_dvec2() + DVec2::new(rng.between(0.1, 0.9), rng.between(0.1, 0.9))) * SQUARE_M;
        let (cover, (foot_m, slope)) = (patch.cover(at), patch.height_and_slope(at));
        let is_kerbside = || {
            let beside = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].map(|way| at + way * KERBSIDE_M);
            beside.iter().any(|point| patch.is_by_road(point.clamp(key.corner(), key.corner() + key.size_m())))
        };
        let (chance, height_m) = match cover {
            _ if cover.water > 20
                || (cover.hard > 64 && cover.tended == 0)
                || cover.hard > 160
                || slope > MAX_SLOPE
                || patch.is_by_road(at) =>
            {
                return None;
            }
            _ if cover.wood > 127 => (IN_WOODS * kept, 15.0),
            _ if cover.hard > 64 && is_kerbside() => (BY_A_TOWN_STREET * moisture, 9.5),
            _ if cover.hard > 64 => (ON_PAVING, 9.0),
            _ if cover.tended > 190 => (IN_PARKS, 13.0),
            _ if cover.tended > 64 => (IN_GARDENS * (0.25 + moisture).min(1.0), 9.5),
            _ if foot_m > tree_line_m => return None,
            _ => (if is_in_a_copse(at, seed) { IN_A_COPSE * moisture * moisture } else { ALONE }, 12.0),
        };
        let crown =
            [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].map(|way| at + way * CROWN_CLEARANCE_M);
        if !rng.chance(chance)
            || patch.is_over_tunnel(at, foot_m)
            || crown.into_iter().any(|point| built.contains(point))
        {
            return None;
        }
        let is_wood = cover.wood > 127;
        let is_shrub = !is_wood && cover.hard <= 64 && rng.chance(0.25);
        let (species, stature) = match (Climate::at(latitude_deg, foot_m), rng.f64()) {
            _ if is_shrub => (Species::Shrub, 0.24),
            (Climate::Warm, ..0.3) if !is_wood && has_palms(foot_m) => (Species::Palm, 1.0),
            (Climate::Warm, 0.9..) if !is_wood => (Species::Poplar, 1.1),
            (Climate::Warm, _) => (Species::Broadleaf, 0.82),
            (Climate::Mountain, dice) if dice < foot_m / tree_line_m + if is_wood { 0.25 } else { -0.2 } => {
                (Species::Spruce, 1.25)
            }
            (Climate::Northern, ..0.6) if is_wood => (Species::Spruce, 1.25),
            (_, ..0.12) if cover.hard <= 64 => (Species::Spruce, 1.2),
            _ => (Species::Broadleaf, 1.0),
        };
        let height_m = (height_m * stature * rng.between(0.7, 1.2)) as f32;
        let girth = if is_wood { 1.2 * kept.powf(-0.4) as f32 } else { 1.0 };
        Some(Tree { foot: at.extend(foot_m), height_m, girth, species, seed: rng.u64(..) })
    };
    (0..side * side).filter_map(|index| tree_in(IVec2::new(index % side, index / side))).collect()
}

fn dice_of(square: I64Vec2, seed: u64) -> Rng {
    Rng::with_seed(Rng::with_seed(seed ^ square.x as u64).u64(..) ^ square.y as u64)
}

fn is_in_a_copse(point: DVec2, seed: u64) -> bool {
    let at = point / COPSE_SQUARE_M;
    let rng = &mut dice_of(at.floor().as_i64vec2(), !seed);
    let offset = at - at.floor() - DVec2::new(rng.between(0.25, 0.75), rng.between(0.25, 0.75));
    let stretched = DVec2::from_angle(rng.between(0.0, 7.0)).rotate(offset) * DVec2::new(1.0, rng.between(1.0, 4.0));
    stretched.length() < rng.between(-0.2, 0.25)
}
