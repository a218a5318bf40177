//! A network as plain triangles, a tile at a time.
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
mod tunnels;

use glam::{DVec2, DVec3};

use self::cover::Cover;
pub(crate) use self::furniture::{SignalHead, StreetLamp};
use self::links::Run;
pub(crate) use self::tile::{RoadTile, RoadVertex, Surfaces};
use super::network::{JunctionId, Link};
use super::{FASTEST_STREET_M_S, Network, RoadClass};
use crate::geom::{Filing, TileDetail, TileKey};

/// For each level of tile: of every this many points of a line, one is kept.
const STRIDES: [usize; TileKey::ROOT_LEVEL as usize + 1] = [1, 2, 3, 5, 8, 12];
/// And how many times its true width an open road is drawn.
const BOLDNESS: [f64; TileKey::ROOT_LEVEL as usize + 1] = [1.0, 1.0, 1.0, 1.17, 1.4, 2.0];
/// Coarser tiles have only carriageways and bridges.
const COARSEST_BORDERED_LEVEL: u8 = 2;
/// How far a surface may pass under its true line, in those and in the coarser. The land lies 10 cm under it.
const CREST_TOLERANCES_M: [f64; 2] = [0.02, 0.2];

enum Piece {
    Run(Run),
    Junction(JunctionId),
}

/// What the meshes need to know of the land.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    /// After the earthworks, as it is drawn where the tile is.
    pub height_m: &'a dyn Fn(DVec2) -> f64,
    /// Only there has a street pavements.
    pub is_settled: &'a dyn Fn(DVec2) -> bool,
}

/// Which parts of a network belong to which tile.
pub(crate) struct RoadPlan(Filing<Piece>);

impl RoadPlan {
    pub(crate) fn new(network: &Network) -> Self {
        let runs =
            network.links.enumerated().filter(|(_, link)| !link.stand_in).flat_map(|(id, link)| Run::all_of(id, link));
        let runs = runs.map(|run| (run.middle(network), Piece::Run(run)));
        let junctions = network.junctions.enumerated().filter(|(_, junction)| network.has_surface(junction));
        let junctions = junctions.map(|(id, junction)| (junction.centre.truncate(), Piece::Junction(id)));
        Self(runs.chain(junctions).collect())
    }

    pub(crate) fn has_any(&self, key: TileKey) -> bool {
        self.0.has_any(key)
    }

    #[cfg(test)]
    pub(crate) fn tile(&self, network: &Network, key: TileKey, origin: DVec3, land: Surroundings) -> RoadTile {
        let mut tile = RoadTile::new(origin);
        self.add_to(&mut tile, network, key, land);
        tile
    }

    pub(crate) fn add_to(&self, tile: &mut RoadTile, network: &Network, key: TileKey, land: Surroundings) {
        let is_bordered = key.level <= COARSEST_BORDERED_LEVEL;
        let nearby =
            key.with_neighbours(1).filter(|_| is_bordered && self.has_any(key)).flat_map(|key| self.0.within(key));
        let cover = Cover::new(network, key, nearby);
        let site = Site {
            network,
            land,
            cover,
            detail: key.detail(),
            stride: STRIDES[usize::from(key.level)],
            boldness: BOLDNESS[usize::from(key.level)],
            is_bordered,
        };
        for piece in self.0.within(key) {
            match piece {
                Piece::Run(run) => run.build(&site, tile),
                Piece::Junction(id) => junctions::build(&site, *id, tile),
            }
        }
    }
}

/// What a tile is built from.
struct Site<'a> {
    network: &'a Network,
    land: Surroundings<'a>,
    cover: Cover,
    detail: TileDetail,
    stride: usize,
    boldness: f64,
    is_bordered: bool,
}

impl Site<'_> {
    /// How far a point is above the land.
    fn clearance_m(&self, point: DVec3) -> f64 {
        point.z - (self.land.height_m)(point.truncate())
    }

    fn has_pavements(&self, link: &Link, point: DVec2) -> bool {
        is_street(link) && (link.class <= RoadClass::Residential || (self.land.is_settled)(point))
    }

    /// The ends, and every `stride`th item, or more where a crest would otherwise be cut off and sink into the land.
    fn thinned<T: Copy>(&self, items: &[T], height_m: impl Fn(T) -> f64) -> Vec<T> {
        let tolerance_m = CREST_TOLERANCES_M[usize::from(!self.is_bordered)];
        let (mut kept, mut rest) = (Vec::new(), items);
        while let Some(&first) = rest.first() {
            kept.push(first);
            let clears = |&step: &usize| {
                let chord_m =
                    |at: usize| height_m(first) + (height_m(rest[step]) - height_m(first)) * at as f64 / step as f64;
                (1..step).all(|at| height_m(rest[at]) - chord_m(at) < tolerance_m)
            };
            rest = &rest[(1..=self.stride.min(rest.len() - 1)).rfind(clears).unwrap_or(1)..];
        }
        kept
    }
}

/// Whether it is slow enough for kerbs and pavements.
fn is_street(link: &Link) -> bool {
    link.class < RoadClass::Trunk && link.speed_limit_m_s <= FASTEST_STREET_M_S
}

fn shifted(point: DVec3, direction: DVec2, distance_m: f64) -> DVec3 {
    point + (direction * distance_m).extend(0.0)
}
