//! Measures every junction's tracks, on all cores, and only once for each shape, which planned towns repeat.

use std::hash::{DefaultHasher, Hash, Hasher};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::sweep::Track;
use crate::geom::{Id, IdVec};
use crate::roads::network::{Connector, Junction, JunctionId, Network};

/// A connector with its track.
pub(super) struct Swept<'a> {
    pub connector: &'a Connector,
    pub track: Track,
}

/// `measure`'s result for each junction. It may depend only on the tracks and what [`shape`] sees.
pub(super) fn each<T: Send + Clone>(network: &Network, measure: impl Fn(&[Swept]) -> T + Sync) -> IdVec<JunctionId, T> {
    let shapes: Vec<u64> = network.junctions.par_iter().map(|junction| shape(network, junction)).collect();
    // The first of each shape is the one measured, whatever the threads do.
    let mut firsts: Vec<&Junction> = Vec::new();
    let mut ranks: FxHashMap<u64, usize> = FxHashMap::default();
    for (&shape, junction) in shapes.iter().zip(network.junctions.iter()) {
        if *ranks.entry(shape).or_insert(firsts.len()) == firsts.len() {
            firsts.push(junction);
        }
    }
    let measure = |junction: &Junction| {
        let sweep = |connector| Swept { connector, track: Track::new(network, connector, junction.centre.truncate()) };
        measure(&junction.connectors.iter().map(|id| sweep(&network.connectors[id])).collect::<Vec<_>>())
    };
    let results: Vec<T> = firsts.into_par_iter().map(measure).collect();
    shapes.iter().map(|shape| results[ranks[shape]].clone()).collect()
}

/// A digest of a junction's lanes and connectors, to the centimetre.
fn shape(network: &Network, junction: &Junction) -> u64 {
    let mut hasher = DefaultHasher::new();
    let connectors = || junction.connectors.iter().map(|id| &network.connectors[id]);
    // Off the round numbers, where planned junctions would straddle a step.
    let centimetres = |metres: f64| (metres * 100.0 + 1e6 + 0.37) as i32;
    for connector in connectors() {
        let (from, to) = (&network.lanes[connector.from], &network.lanes[connector.to]);
        let first_from = connectors().position(|other| other.from.index() == connector.from.index());
        let first_to = connectors().position(|other| other.to.index() == connector.to.index());
        let [link_in, link_out] = [from, to].map(|lane| &network.links[network.ways[lane.way].link]);
        (first_from, first_to, connector.largest, link_in.class, link_out.roundabout).hash(&mut hasher);
        let lengths_m = [from.path.length_m - from.stop_m, to.clear_m, connector.path.length_m];
        let short_lanes_m = [from, to].map(|lane| lane.path.length_m.min(20.0));
        let along = [0.0, 0.5, 1.0].into_iter().flat_map(|share: f32| {
            let (before_m, after_m) = (from.path.length_m - 18.0 * share, 18.0 * share);
            [
                (&from.path, before_m),
                (&to.path, after_m),
                (&connector.path, connector.path.length_m * (0.2 + 0.6 * share)),
            ]
        });
        let offsets_m = along
            .flat_map(|(path, at_m)| (network.paths.at(path, at_m).position - junction.centre.truncate()).to_array());
        let measures = lengths_m.into_iter().chain(short_lanes_m).map(f64::from).chain(offsets_m);
        measures.map(centimetres).collect::<smallvec::SmallVec<[i32; 24]>>().hash(&mut hasher);
    }
    hasher.finish()
}
