//! Runs a measurement on the swept connectors of every junction, on all cores.
//!
//! Each junction shape is measured once, since generated towns and edited networks repeat most shapes.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::sweep::ConnectorTrack;
use super::sweep_cache::ResultsByShape;
use crate::geom::{Id, IdVec};
use crate::roads::Turn;
use crate::roads::network::{Connector, Junction, JunctionId, NetworkTables};

/// A connector with the axle poses along it.
pub(super) struct SweptConnector<'a> {
    pub connector: &'a Connector,
    pub track: ConnectorTrack,
}

/// Returns the result of `measure` for each junction, and the same results keyed by shape for the cache.
///
/// `measure` may depend only on the tracks and on what [`shape_digests`] hashes. A result in `earlier` is reused only
/// for exactly the same shape, so the outcome equals that of measuring afresh.
pub(super) fn measure_each_junction<T: Send + Sync>(
    network: &NetworkTables,
    earlier: &ResultsByShape<T>,
    measure: impl Fn(&[SweptConnector]) -> T + Sync,
) -> (IdVec<JunctionId, Arc<T>>, ResultsByShape<T>) {
    let shapes: Vec<ShapeDigests> =
        network.junctions.par_iter().map(|junction| shape_digests(network, junction)).collect();
    // The first junction of each shape is the one that is measured, so the result does not depend on thread timing.
    let mut firsts: Vec<(u64, &Junction)> = Vec::new();
    let mut ranks: FxHashMap<u64, usize> = FxHashMap::default();
    for (shape, junction) in shapes.iter().zip(network.junctions.iter()) {
        if *ranks.entry(shape.rounded).or_insert(firsts.len()) == firsts.len() {
            firsts.push((shape.exact, junction));
        }
    }
    let measure = |junction: &Junction| {
        let sweep = |connector| SweptConnector {
            connector,
            track: ConnectorTrack::new(network, connector, junction.centre.truncate()),
        };
        Arc::new(measure(&junction.connectors.iter().map(|id| sweep(&network.connectors[id])).collect::<Vec<_>>()))
    };
    let find = |(exact, junction)| (exact, earlier.get(&exact).map_or_else(|| measure(junction), Arc::clone));
    let found: Vec<(u64, Arc<T>)> = firsts.into_par_iter().map(find).collect();
    (shapes.iter().map(|shape| Arc::clone(&found[ranks[&shape.rounded]].1)).collect(), found.into_iter().collect())
}

/// Two hashes of the geometry of a junction's lanes and connectors.
struct ShapeDigests {
    /// The hash of the geometry rounded to the centimetre. Junctions that agree in this hash share one measurement.
    rounded: u64,
    /// The hash of the unrounded geometry, which keys the cache.
    exact: u64,
}

fn shape_digests(network: &NetworkTables, junction: &Junction) -> ShapeDigests {
    let (mut hasher, mut exact) = (DefaultHasher::new(), DefaultHasher::new());
    let connectors = || junction.connectors.iter().map(|id| &network.connectors[id]);
    // The 0.37 moves the rounding boundary away from round numbers, on which generated junctions tend to lie.
    let centimetres = |metres: f64| (metres * 100.0 + 1e6 + 0.37) as i32;
    for connector in connectors() {
        let (from, to) = (&network.lanes[connector.from], &network.lanes[connector.to]);
        let first_from = connectors().position(|other| other.from.index() == connector.from.index());
        let first_to = connectors().position(|other| other.to.index() == connector.to.index());
        let [link_in, link_out] = [from, to].map(|lane| &network.links[network.edges[lane.edge].link]);
        (
            first_from,
            first_to,
            connector.access.largest_size(),
            connector.required.largest_size(),
            connector.turn == Turn::UTurn,
            link_in.class,
            link_out.class,
            [link_in, link_out].map(|link| (link.roundabout, link.has_island)),
            [from.has_wide_sweeps, to.has_wide_sweeps],
        )
            .hash(&mut hasher);
        let lengths_m = [from.path.length_m - from.stop_line_m, to.clear_line_m, connector.path.length_m];
        let short_lanes_m = [from, to].map(|lane| lane.path.length_m.min(20.0));
        let along = [0.0, 0.5, 1.0].into_iter().flat_map(|fraction: f32| {
            let (before_m, after_m) = (from.path.length_m - 18.0 * fraction, 18.0 * fraction);
            [
                (&from.path, before_m),
                (&to.path, after_m),
                (&connector.path, connector.path.length_m * (0.2 + 0.6 * fraction)),
            ]
        });
        let offsets_m = along
            .flat_map(|(path, at_m)| (network.paths.at(path, at_m).position - junction.centre.truncate()).to_array());
        let measures = lengths_m.into_iter().chain(short_lanes_m).map(f64::from).chain(offsets_m);
        let measures: SmallVec<[f64; 24]> = measures.collect();
        measures.iter().copied().map(centimetres).collect::<SmallVec<[i32; 24]>>().hash(&mut hasher);
        exact.write(bytemuck::cast_slice(&measures));
    }
    exact.write_u64(hasher.finish());
    ShapeDigests { rounded: hasher.finish(), exact: exact.finish() }
}
