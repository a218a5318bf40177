//! Turns a network into plain triangles, one tile at a time.
//!
//! Road markings have no triangles of their own. A vertex says where it lies on its link and what is painted there, and
//! the shader draws the lines, so they are sharp at any distance and never z-fight with the asphalt.

mod bay_furniture;
mod bus_stops;
mod carriageway_index;
mod context;
mod direction_signs;
mod fixture;
mod furniture;
mod guard_rail;
mod junction_details;
mod junctions;
mod kerb;
mod lamp_posts;
mod links;
mod markings;
mod roadside;
mod street_signs;
#[cfg(test)]
mod tests;
mod tile;
mod tunnels;

use self::carriageway_index::CarriagewayIndex;
use self::context::MeshContext;
pub(crate) use self::context::RoadSurroundings;
pub(crate) use self::lamp_posts::{add_lamp_post, add_post_top_lamp};
use self::links::LinkPart;
pub(crate) use self::tile::{RoadSurfaces, RoadTile, RoadVertex, SignalHead, SignalHeadKind, StreetLamp};
use super::network::{JunctionId, Network};
use crate::geom::{TileIndex, TileKey};

/// For each tile level, the decimation of lines: one point in this many is kept.
const STRIDES: [usize; TileKey::ROOT_LEVEL as usize + 1] = [1, 2, 3, 5, 8, 12];
/// For each tile level, the factor by which a country road is drawn wider than it is.
const WIDTH_EXAGGERATION: [f64; TileKey::ROOT_LEVEL as usize + 1] = [1.0, 1.0, 1.0, 1.17, 1.4, 2.0];
/// The coarsest tile level that has pavements, shoulders and tunnels. Coarser tiles have only carriageways and bridges.
const COARSEST_BORDERED_LEVEL: u8 = 2;

enum RoadPart {
    Link(LinkPart),
    Junction(JunctionId),
}

/// The link parts and junctions of a network, filed by the tile that meshes each.
pub(crate) struct RoadTileIndex(TileIndex<RoadPart>);

impl RoadTileIndex {
    pub(crate) fn new(network: &Network) -> Self {
        let runs = network.real_links().flat_map(|(id, link)| LinkPart::split_link(id, link));
        let runs = runs.map(|run| (run.middle(network), RoadPart::Link(run)));
        let junctions = network.junctions.enumerated().filter(|(_, junction)| network.has_surface(junction));
        let junctions = junctions.map(|(id, junction)| (junction.centre.truncate(), RoadPart::Junction(id)));
        Self(runs.chain(junctions).collect())
    }

    pub(crate) fn has_any(&self, key: TileKey) -> bool {
        self.0.has_any(key)
    }

    #[cfg(test)]
    pub(crate) fn tile(
        &self,
        network: &Network,
        key: TileKey,
        origin: glam::DVec3,
        land: RoadSurroundings,
    ) -> RoadTile {
        let mut tile = RoadTile::new(origin);
        self.add_to(&mut tile, network, key, land);
        tile
    }

    pub(crate) fn add_to(&self, tile: &mut RoadTile, network: &Network, key: TileKey, land: RoadSurroundings) {
        let has_borders = key.level <= COARSEST_BORDERED_LEVEL;
        let nearby =
            key.with_neighbours(1).filter(|_| has_borders && self.has_any(key)).flat_map(|key| self.0.in_tile(key));
        let mut carriageways = CarriagewayIndex::new(key);
        for part in nearby {
            match part {
                RoadPart::Link(run) => carriageways.add_link(&network.links[run.link], run.points.clone()),
                RoadPart::Junction(id) => carriageways.add_junction(&network.junctions[*id]),
            }
        }
        let context = MeshContext {
            network,
            land,
            carriageways,
            detail: key.detail(),
            stride: STRIDES[usize::from(key.level)],
            width_exaggeration: WIDTH_EXAGGERATION[usize::from(key.level)],
            has_borders,
        };
        for part in self.0.in_tile(key) {
            match part {
                RoadPart::Link(run) => run.add_to_tile(&context, tile),
                RoadPart::Junction(id) => junctions::add_junction(&context, *id, tile),
            }
        }
    }
}
