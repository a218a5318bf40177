//! The building mesher: turns the description of a generated or mapped building into triangles, at a level of detail.

mod boundary;
mod builder;
mod door;
mod flat_roof;
mod forecourt;
mod furniture;
mod garden_plants;
mod modelled_facade;
mod pitched_roof;
mod plaza;
mod props;
mod shop_front;
mod steeple;
mod straight_skeleton;
#[cfg(test)]
mod tests;
mod wall_plane;
mod wall_relief;
mod walls;
mod window_layout;
mod yard;

use glam::DVec3;

use self::builder::BuildingMeshBuilder;
use self::door::JOINERY_COLOURS;
pub(in crate::scenery) use self::furniture::{StreetFurnitureSet, mesh_furniture};
pub(in crate::scenery) use self::plaza::mesh_plaza;
use self::wall_plane::WallPlane;
use super::building::{BuildingDescription, RoofShape, ShopFronts};
use crate::geom::{Mesh, Surface, TileDetail};

/// Adds a building to a mesh whose positions are relative to `origin`.
pub(in crate::scenery) fn mesh_building(
    building: &BuildingDescription,
    detail: TileDetail,
    origin: DVec3,
    mesh: &mut Mesh,
) {
    let builder = &mut BuildingMeshBuilder::new(building, detail, origin, mesh);
    let Some(facade) = &building.facade else { return flat_roof::add_canopy(builder) };
    walls::add_walls(builder, facade);
    for &(foot, facing) in &building.doors {
        let [left, right] = [-1.0, 1.0].map(|side| builder.local(foot.truncate() + facing.perp() * side, foot.z));
        let joinery = Surface::matte(JOINERY_COLOURS[building.seed as usize % JOINERY_COLOURS.len()]);
        match facade.shop_fronts {
            ShopFronts::None => door::add_door(builder.mesh, WallPlane::between(left, right), 1.0, joinery, detail),
            ShopFronts::FrontWall | ShopFronts::AllWalls => {
                door::add_shop_door(builder.mesh, WallPlane::between(left, right), 1.0, joinery)
            }
        }
    }
    if building.base_m == building.ground_floor_m {
        for [a, b, c] in builder.triangulate(&building.plan, building.base_m) {
            builder.mesh.face(&[c, b, a], facade.wall);
        }
    }
    match (building.roof.shape, building.four_corners()) {
        (RoofShape::Flat, _) => flat_roof::add_flat_roof(builder, facade.wall),
        (RoofShape::Gabled { pitch }, Some(corners)) => {
            pitched_roof::add_gabled_roof(builder, corners, pitch, facade.wall);
        }
        (RoofShape::Gabled { pitch } | RoofShape::Hipped { pitch }, _) => pitched_roof::add_hipped_roof(builder, pitch),
    }
    if building.roof.has_steeple {
        steeple::add_steeple(builder, facade);
    }
    if let Some(forecourt) = &building.forecourt {
        forecourt::add_forecourt(builder, forecourt);
    }
    if let Some(yard) = &building.yard {
        yard::add_yard(builder, yard);
    }
    if let Some(runs) = building.boundary.as_ref().filter(|_| detail != TileDetail::Distant) {
        boundary::add_plot_boundary(builder, runs);
    }
}
