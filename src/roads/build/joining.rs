//! Joins the networks of neighbouring regions into one network.
//!
//! Each region's network is built alone. At each gate, where a road crosses the region's border, it has a junction and
//! a short stub beyond. Joining copies the networks end to end, and redirects the connectors that led into a stub to
//! the real lane. Nothing is built again, so a vehicle finds its lanes, claims and conflicts exactly as they were.

use glam::IVec2;

use crate::geom::{Id, IdRange, IdVec};
use crate::roads::network::{Connector, ConnectorId, LaneId, Network, NetworkTables, RegionRanges};
use crate::roads::{AccessMask, Side};

/// Two regions' connectors are taken to cross the same gate if they start within this distance of each other.
const SAME_GATE_M: f64 = 0.25;

/// The ids that the items of `added` will have once they are appended to `joined`.
fn appended_range<I: Id, T>(joined: &IdVec<I, T>, added: &IdVec<I, T>) -> IdRange<I> {
    IdRange::new(joined.len()..joined.len() + added.len())
}

/// Converts an id within one region's network to the id in the joined network, where the region occupies `into`.
fn shift_id<I: Id>(id: &mut I, into: IdRange<I>) {
    *id = I::from_index(into.indices().start + id.index());
}

fn shift_option<I: Id>(id: &mut Option<I>, into: IdRange<I>) {
    id.iter_mut().for_each(|id| shift_id(id, into));
}

fn shift_range<I: Id>(ids: &mut IdRange<I>, into: IdRange<I>) {
    *ids = IdRange::new(into.indices().start + ids.indices().start..into.indices().start + ids.indices().end);
}

fn append_renumbered<I: Id, T: Clone>(joined: &mut IdVec<I, T>, added: &IdVec<I, T>, renumber: impl Fn(&mut T)) {
    for mut item in added.iter().cloned() {
        renumber(&mut item);
        joined.push(item);
    }
}

/// Joins the networks of regions. Each region comes with a digest of its edits, by which `Renumbering` recognises it.
pub(crate) fn join_regions<'a>(
    drive_on: Side,
    regions: impl IntoIterator<Item = (IVec2, u64, &'a Network)>,
) -> Network {
    let mut joined = NetworkTables { drive_on, ..NetworkTables::default() };
    for (region, edition, network) in regions {
        append_region(&mut joined, region, edition, network);
    }
    connect_gates(&mut joined);
    // Generated roads have no turn restrictions.
    Network::new(joined, &[])
}

/// Copies one region's network onto the end of the joined tables, and renumbers its ids.
fn append_region(joined: &mut NetworkTables, region: IVec2, edition: u64, own: &Network) {
    let ranges = RegionRanges {
        region,
        links: appended_range(&joined.links, &own.links),
        edges: appended_range(&joined.edges, &own.edges),
        lanes: appended_range(&joined.lanes, &own.lanes),
        junctions: appended_range(&joined.junctions, &own.junctions),
        movements: appended_range(&joined.movements, &own.movements),
        connectors: appended_range(&joined.connectors, &own.connectors),
        rings: appended_range(&joined.rings, &own.rings),
        samples: joined.paths.append(&own.paths),
        edition,
    };
    append_renumbered(&mut joined.links, &own.links, |link| {
        link.junctions.iter_mut().for_each(|junction| shift_id(junction, ranges.junctions));
        shift_id(&mut link.forward, ranges.edges);
        shift_option(&mut link.backward, ranges.edges);
    });
    append_renumbered(&mut joined.edges, &own.edges, |edge| {
        shift_id(&mut edge.link, ranges.links);
        shift_range(&mut edge.lanes, ranges.lanes);
        shift_range(&mut edge.movements, ranges.movements);
        shift_option(&mut edge.opposite, ranges.edges);
    });
    append_renumbered(&mut joined.lanes, &own.lanes, |lane| {
        lane.path = lane.path.with_samples_moved(ranges.samples.start);
        shift_id(&mut lane.edge, ranges.edges);
        shift_id(&mut lane.junction, ranges.junctions);
        shift_option(&mut lane.ring, ranges.rings);
        shift_range(&mut lane.connectors, ranges.connectors);
    });
    append_renumbered(&mut joined.junctions, &own.junctions, |junction| {
        shift_range(&mut junction.connectors, ranges.connectors);
        for arm in &mut junction.arms {
            shift_id(&mut arm.link, ranges.links);
            shift_option(&mut arm.incoming, ranges.edges);
            shift_option(&mut arm.outgoing, ranges.edges);
        }
    });
    append_renumbered(&mut joined.movements, &own.movements, |movement| {
        shift_id(&mut movement.to, ranges.edges);
        shift_id(&mut movement.junction, ranges.junctions);
    });
    append_renumbered(&mut joined.connectors, &own.connectors, |connector| {
        connector.path = connector.path.with_samples_moved(ranges.samples.start);
        shift_id(&mut connector.from, ranges.lanes);
        shift_id(&mut connector.to, ranges.lanes);
        shift_id(&mut connector.junction, ranges.junctions);
    });
    append_renumbered(&mut joined.rings, &own.rings, |_| {});
    joined.road_totals.count += own.road_totals.count;
    joined.road_totals.length_m += own.road_totals.length_m;
    joined.regions.push(ranges);
}

/// Sends each connector that leads into a stub on to the neighbouring region's real lane, and closes both stubs.
fn connect_gates(joined: &mut NetworkTables) {
    let is_stub = |lane: LaneId| joined.link_of(lane).is_stub;
    let crossing = |sides: [bool; 2]| -> Vec<(ConnectorId, Connector)> {
        let at_gates = joined.connectors.enumerated().filter(|(_, one)| [one.from, one.to].map(is_stub) == sides);
        at_gates.map(|(id, one)| (id, one.clone())).collect()
    };
    let (leaving, entering) = (crossing([false, true]), crossing([true, false]));
    for (id, out) in leaving {
        let start = |one: &Connector| joined.paths.at(&one.path, 0.0).position_3d();
        let same_place = entering.iter().find(|(_, one)| start(one).distance(start(&out)) < SAME_GATE_M);
        let Some((other, inward)) = same_place else { continue };
        let [from, beyond, before, real] =
            [out.from, out.to, inward.from, inward.to].map(|lane| joined.lanes[lane].edge);
        let connector = &mut joined.connectors[id];
        (connector.to, connector.access) = (inward.to, out.access & inward.access);
        connector.entry_speed_m_s = out.entry_speed_m_s.min(inward.entry_speed_m_s);
        joined.connectors[*other].access = AccessMask::NONE;
        for movement in joined.edges[from].movements.iter() {
            let movement = &mut joined.movements[movement];
            if movement.to == beyond {
                (movement.to, movement.access) = (real, movement.access & inward.access);
            }
        }
        for edge in [beyond, before] {
            let edge = &mut joined.edges[edge];
            (edge.is_entry, edge.is_exit, edge.movements) = (false, false, IdRange::default());
            edge.lanes.iter().for_each(|lane| joined.lanes[lane].access = AccessMask::NONE);
        }
    }
}
