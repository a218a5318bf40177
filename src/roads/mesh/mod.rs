//! A network as plain triangles, in tiles.
//!
//! Road markings have no triangles of their own: a vertex says where it is on its link and what is painted there, and
//! the shader draws the lines, so they are sharp at any distance and never fight the asphalt for depth.

mod cover;
mod furniture;
mod junctions;
mod links;
mod markings;
mod roadside;
#[cfg(test)]
mod tests;
mod tile;

use glam::{DVec2, DVec3};

use self::cover::Cover;
pub(crate) use self::furniture::SignalHead;
use self::tile::Tiling;
pub(crate) use self::tile::{RoadTile, RoadVertex, Surfaces};
use super::network::Link;
use super::{Network, RoadClass};

/// Faster roads than this have a shoulder in place of pavements.
const FASTEST_STREET_M_S: f32 = 55.0 / 3.6;

pub(crate) struct RoadMeshes {
    pub tiles: Vec<RoadTile>,
    /// Their housings are in the tiles; their lamps change, and are left to the renderer.
    pub signals: Vec<SignalHead>,
}

impl RoadMeshes {
    /// `ground` is the height of the land after the earthworks.
    pub(crate) fn build(network: &Network, ground: &dyn Fn(DVec2) -> f64) -> Self {
        let site = Site { network, ground, cover: Cover::new(network) };
        let (mut tiling, mut signals) = (Tiling::default(), Vec::new());
        for link in network.links.iter() {
            links::build(&site, link, &mut tiling);
        }
        for (id, junction) in network.junctions.enumerated() {
            let tile = tiling.at(junction.centre);
            junctions::build(&site, junction, tile);
            furniture::govern(&site, id, tile, &mut signals);
        }
        Self { tiles: tiling.finish(), signals }
    }
}

/// What the meshes are built from.
struct Site<'a> {
    network: &'a Network,
    ground: &'a dyn Fn(DVec2) -> f64,
    cover: Cover,
}

/// Whether it has kerbs and pavements.
fn is_street(link: &Link) -> bool {
    link.class < RoadClass::Trunk && link.speed_limit_m_s <= FASTEST_STREET_M_S
}

fn shifted(point: DVec3, direction: DVec2, distance_m: f64) -> DVec3 {
    point + (direction * distance_m).extend(0.0)
}

/// Every `stride`th item, and the last.
fn thinned<T: Copy>(items: &[T], stride: usize) -> Vec<T> {
    let Some((last, rest)) = items.split_last() else { return Vec::new() };
    rest.iter().step_by(stride).chain([last]).copied().collect()
}
