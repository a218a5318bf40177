//! A building's walls. Each wall is modelled in triangles, or is one quad on which the shader draws the windows.

use std::ops::Range;

use glam::FloatExt;

use super::builder::BuildingMeshBuilder;
use super::modelled_facade::ModelledWall;
use super::shop_front::{INTERNATIONAL_TRADES, PALE_LETTERS};
use super::wall_plane::WallPlane;
use super::window_layout::{
    MODELLED_BAY_M, TRIM_BLANK, TRIM_SHUTTERS, TRIM_VARIANT_SHIFT, odd_bay_count, shaded_wall_surface,
};
use crate::geom::{Material, Quad, Segment, Surface, TileDetail, add_lettering, ring_edges};
use crate::scenery::RngExt;
use crate::scenery::buildings::building::{
    BuildingDescription, Facade, FacadeTechnique, Glazing, RoofShape, ShopFronts,
};

/// Walls whose directions have a dot product above this value form one curved front, and share its window bays.
const CURVED_FRONT_COSINE: f64 = 0.92;
/// The most bays in one front, which is about as many as a vertex's pattern coordinate can count.
const MAX_BAYS: f64 = 499.0;
const BALCONY_DEPTH_M: f32 = 1.15;
/// The height of a balcony's front as a fraction of a floor. `facades.wgsl` draws distant balconies as high.
const BALCONY_FRONT: f32 = 0.3;
const SHORTEST_BALCONY_WALL_M: f64 = 5.0;
const SHORTEST_SIGN_M: f64 = 2.2;
const BAYS_PER_SHOP: f32 = 3.0;
/// The part of the ground floor's height that a shop's name fills, which is on the fascia that `facades.wgsl` draws.
const SHOP_SIGN: Range<f32> = 0.8..0.9;

pub(super) fn add_walls(builder: &mut BuildingMeshBuilder, facade: &Facade) {
    let is_modelled = facade.technique == FacadeTechnique::Modelled && builder.detail != TileDetail::Distant;
    // The walls are numbered through all the rings of the plan, so the front wall is number 0.
    let mut wall_number = 0;
    for ring in &builder.building.plan {
        let walls: Vec<Segment> = ring_edges(ring).collect();
        for front in walls.chunk_by(|a, b| a.direction().dot(b.direction()) > CURVED_FRONT_COSINE) {
            if is_modelled {
                (wall_number..).zip(front).for_each(|(number, &wall)| add_modelled_wall(builder, facade, wall, number));
            } else {
                add_shaded_front(builder, facade, front, has_shops(builder.building, facade, wall_number));
            }
            wall_number += front.len();
        }
    }
}

fn faces_street(building: &BuildingDescription, wall_number: usize) -> bool {
    wall_number == 0 || building.corner_wall == Some(wall_number)
}

fn has_shops(building: &BuildingDescription, facade: &Facade, wall_number: usize) -> bool {
    match facade.shop_fronts {
        ShopFronts::None => false,
        ShopFronts::FrontWall => faces_street(building, wall_number),
        ShopFronts::AllWalls => true,
    }
}

fn add_modelled_wall(builder: &mut BuildingMeshBuilder, facade: &Facade, wall: Segment, wall_number: usize) {
    let building = builder.building;
    let wall = ModelledWall {
        plane: WallPlane::between(
            builder.local(wall.from, building.ground_floor_m),
            builder.local(wall.to, building.ground_floor_m),
        ),
        plinth_m: (building.ground_floor_m - building.base_m) as f32,
        floors: building.hidden_floors.get(wall_number).copied().unwrap_or(0)..building.floors,
        surface: facade.wall,
        glazing: facade.glazing,
        is_front: wall_number == 0,
        door_drop_m: building.door_drop_m() as f32,
        faces_street: faces_street(building, wall_number),
        has_shop: has_shops(builder.building, facade, wall_number),
        may_have_shutters: facade.glazing == Glazing::Windows && building.roof.shape != RoofShape::Flat,
        detail: builder.detail,
    };
    wall.add_to(builder.mesh, building.seed);
}

/// The number of bays on a front that has room for `bays`. It is odd, so that a door in the middle takes the place of
/// one window.
fn shaded_bay_count(bays: f64) -> f64 {
    match bays {
        ..0.75 => 0.0,
        ..1.6 => 1.0,
        _ => (2.0 * (bays / 2.0).floor() + 1.0).clamp(3.0, MAX_BAYS),
    }
}

/// Adds one quad for each wall of a straight or gently curved front, with a whole number of bays across the front.
fn add_shaded_front(builder: &mut BuildingMeshBuilder, facade: &Facade, front: &[Segment], has_shops: bool) {
    let BuildingDescription { base_m, ground_floor_m, eaves_m, floors, .. } = *builder.building;
    let width_m: f64 = front.iter().map(|wall| wall.length_m()).sum();
    let (bays, trim) = match facade.technique {
        FacadeTechnique::Modelled => (odd_bay_count(width_m as f32, MODELLED_BAY_M).into(), 0),
        FacadeTechnique::Shaded { bay_m, has_shutters, variant } => (
            shaded_bay_count(width_m / bay_m),
            (TRIM_SHUTTERS * i8::from(has_shutters)) | (variant << TRIM_VARIANT_SHIFT),
        ),
    };
    let (has_shops, first_floor_m) =
        (has_shops && bays > 0.0, ground_floor_m + (eaves_m - ground_floor_m) / f64::from(floors));
    let surface = if bays > 0.0 { shaded_wall_surface(facade) } else { facade.wall };
    let floors_below = f32::from(floors) * ((ground_floor_m - base_m) / (eaves_m - ground_floor_m)) as f32;
    let mut first_bay = 0.0;
    for &wall in front {
        let end_bay = first_bay + (bays * wall.length_m() / width_m) as f32;
        if has_shops {
            let (quad, shops) = (
                builder.vertical_quad(wall, base_m, first_floor_m),
                Surface { material: Material::ShopFront, ..surface },
            );
            builder.mesh.wall(quad, first_bay..end_bay, -floors_below..1.0, shops, trim);
        }
        let (low_m, low_floors) = if has_shops { (first_floor_m, 1.0) } else { (base_m, -floors_below) };
        if low_floors < floors.into() {
            let quad = builder.vertical_quad(wall, low_m, eaves_m);
            let (bays, floors) = (first_bay..end_bay, low_floors..floors.into());
            builder.mesh.wall(quad, bays.clone(), floors.clone(), surface, trim);
            if !has_shops && !bays.is_empty() {
                blank_windows_behind_doors(builder, quad, [bays, floors], (surface, trim));
            }
        }
        let shows_balconies = facade.glazing == Glazing::Balconies && builder.detail == TileDetail::Near;
        if shows_balconies && wall.length_m() > SHORTEST_BALCONY_WALL_M {
            add_balconies(builder, facade, wall);
        }
        if has_shops && builder.detail == TileDetail::Near {
            let ground_floor = builder.vertical_quad(wall, ground_floor_m, first_floor_m);
            // `rooms.wgsl` gives each three bays one shop, whose interior follows from its number and the trim.
            let first_shop = (first_bay / BAYS_PER_SHOP) as usize;
            for shop in first_shop..(end_bay / BAYS_PER_SHOP).ceil() as usize {
                let [from, to] = [shop, shop + 1]
                    .map(|edge| ((edge as f32 * BAYS_PER_SHOP - first_bay) / (end_bay - first_bay)).clamp(0.0, 1.0));
                let names =
                    INTERNATIONAL_TRADES[(shop + (trim >> TRIM_VARIANT_SHIFT) as usize) % INTERNATIONAL_TRADES.len()];
                let name = fastrand::Rng::with_seed(builder.building.seed ^ shop as u64).pick(names);
                if f64::from(to - from) * wall.length_m() > SHORTEST_SIGN_M {
                    add_lettering(
                        builder.mesh,
                        ground_floor.sub_quad(from..to, SHOP_SIGN, 0.03).sub_quad(0.15..0.85, 0.0..1.0, 0.0),
                        name,
                        PALE_LETTERS,
                    );
                }
            }
        }
        first_bay = end_bay;
    }
}

/// Covers the window that each door of a shaded wall stands in, with a patch of the same wall that has none.
fn blank_windows_behind_doors(
    builder: &mut BuildingMeshBuilder,
    wall: Quad,
    [bays, floors]: [Range<f32>; 2],
    (surface, trim): (Surface, i8),
) {
    const LIFT_M: f32 = 0.004;
    let (plane, height_m) = (WallPlane::between(wall.0[0], wall.0[1]), wall.0[3].z - wall.0[0].z);
    for &(foot, _) in &builder.building.doors {
        let middle = builder.local(foot.truncate(), foot.z + 1.2);
        let [along_m, up_m] = plane.locate(middle);
        if (0.0..plane.width_m).contains(&along_m) && plane.point(along_m, up_m, 0).distance(middle) < 0.05 {
            let cell = |whole: &Range<f32>, share: f32| {
                let first = whole.start.lerp(whole.end, share).floor();
                let cell = first.max(whole.start)..(first + 1.0).min(whole.end);
                let [from, to] = [cell.start, cell.end].map(|at| f32::inverse_lerp(whole.start, whole.end, at));
                (cell, from..to)
            };
            let ((bay, across), (floor, up)) = (cell(&bays, along_m / plane.width_m), cell(&floors, up_m / height_m));
            builder.mesh.wall(wall.sub_quad(across, up, LIFT_M), bay, floor, surface, trim | TRIM_BLANK);
        }
    }
}

/// Adds a balcony along each upper floor of a shaded wall.
fn add_balconies(builder: &mut BuildingMeshBuilder, facade: &Facade, wall: Segment) {
    let BuildingDescription { ground_floor_m, eaves_m, floors, .. } = *builder.building;
    let (quad, inset) = (builder.vertical_quad(wall, ground_floor_m, eaves_m), 0.5 / wall.length_m() as f32);
    // The two lowest floors have no balconies, which would hang over the street.
    for floor in (2..floors).map(f32::from) {
        let up = (floor - 0.04) / f32::from(floors)..(floor + BALCONY_FRONT) / f32::from(floors);
        builder.mesh.extrude(quad.sub_quad(inset..1.0 - inset, up, 0.0), BALCONY_DEPTH_M, facade.wall.shaded(1.04));
    }
}
