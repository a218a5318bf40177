//! Where two networks would be drawn differently.

use std::hash::{Hash, Hasher};

use glam::{DVec2, DVec3};
use rustc_hash::{FxHashMap, FxHasher};

use super::Network;
use crate::geom::Polyline;

/// A road's banks, and the plants and houses that it displaces, lie within this distance of it.
const INFLUENCE_M: f64 = 70.0;

fn fingerprint(points: &[DVec3], facts: impl Hash) -> u64 {
    let mut hasher = FxHasher::default();
    points.iter().for_each(|point| (*point * 100.0).round().as_i64vec3().hash(&mut hasher));
    facts.hash(&mut hasher);
    hasher.finish()
}

impl Network {
    /// Boxes round all that only one of the two has.
    pub(crate) fn differences(&self, other: &Self) -> Vec<[DVec2; 2]> {
        let (own, theirs) = (self.parts(), other.parts());
        let alone = [(&own, &theirs), (&theirs, &own)]
            .map(|(parts, others)| parts.iter().filter(|(key, _)| !others.contains_key(key)).collect::<Vec<_>>());
        alone.concat().into_iter().map(|(_, [min, max])| [min - INFLUENCE_M, max + INFLUENCE_M]).collect()
    }

    /// The box of each link and junction, by a fingerprint of how it looks.
    fn parts(&self) -> FxHashMap<u64, [DVec2; 2]> {
        let links = self.links.iter().map(|link| {
            let supports: Vec<u8> = link.support.iter().map(|&support| support as u8).collect();
            let facts = (link.lanes_forward, link.lanes_backward, link.class, link.speed_limit_m_s.to_bits(), supports);
            (fingerprint(link.centre.points(), facts), link.centre.bounds())
        });
        let junctions = self.junctions.iter().map(|junction| {
            let approaches: Vec<u8> = junction.arms.iter().map(|arm| arm.approach as u8).collect();
            let points: Vec<DVec3> = junction.arms.iter().map(|arm| arm.mouth).chain([junction.centre]).collect();
            (
                fingerprint(&points, (junction.kind as u8, approaches, junction.connectors.len())),
                Polyline::new(points).bounds(),
            )
        });
        links.chain(junctions).collect()
    }
}
