//! One network from those of neighbouring regions.
//!
//! Each region's network is built alone, with a junction at each gate and a stand-in beyond it. Joining copies them end
//! to end, and sends the connectors that led to a stand-in on to the real lane. Nothing is built again, so a vehicle
//! finds its lanes, claims and conflicts exactly as they were.

use std::ops::Range;

use glam::IVec2;

use super::{Connector, ConnectorId, JunctionId, LaneId, LinkId, MovementId, Network, Passages, RingId, WayId};
use crate::geom::{Id, IdRange, IdVec, SpatialHash};
use crate::roads::Side;

/// Two regions put the same gate's connectors this near each other.
const SAME_GATE_M: f64 = 0.25;

/// Where one region's network lies in a joined one.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub region: IVec2,
    pub links: IdRange<LinkId>,
    pub ways: IdRange<WayId>,
    pub lanes: IdRange<LaneId>,
    pub junctions: IdRange<JunctionId>,
    movements: IdRange<MovementId>,
    pub(super) connectors: IdRange<ConnectorId>,
    rings: IdRange<RingId>,
    pub(super) samples: Range<u32>,
    pub(super) edition: u64,
}

fn after<I: Id, T>(joined: &IdVec<I, T>, added: &IdVec<I, T>) -> IdRange<I> {
    IdRange::new(joined.len()..joined.len() + added.len())
}

fn shift<I: Id>(id: &mut I, into: IdRange<I>) {
    *id = I::from_index(into.indices().start + id.index());
}

fn shift_any<I: Id>(id: &mut Option<I>, into: IdRange<I>) {
    id.iter_mut().for_each(|id| shift(id, into));
}

fn shift_all<I: Id>(ids: &mut IdRange<I>, into: IdRange<I>) {
    *ids = IdRange::new(into.indices().start + ids.indices().start..into.indices().start + ids.indices().end);
}

fn append<I: Id, T: Clone>(joined: &mut IdVec<I, T>, added: &IdVec<I, T>, renumber: impl Fn(&mut T)) {
    for mut item in added.iter().cloned() {
        renumber(&mut item);
        joined.push(item);
    }
}

impl Network {
    pub(crate) fn joined<'a>(drive_on: Side, regions: impl IntoIterator<Item = (IVec2, &'a Self)>) -> Self {
        let mut joined = Self { drive_on, is_planned: true, ..Self::default() };
        let (mut samples, mut cell_m) = (Vec::new(), 1.0_f64);
        for (region, network) in regions {
            joined.add_piece(region, network);
            samples.extend_from_slice(network.hash.points());
            cell_m = cell_m.max(network.hash.cell_m());
        }
        joined.hash = SpatialHash::new(samples, cell_m);
        joined.open_gates();
        joined.file_signals();
        // Generated roads have no restrictions.
        joined.passages = Passages::new(&joined, &[]);
        joined
    }

    /// An index into `pieces`.
    pub(crate) fn piece_of(&self, way: WayId) -> usize {
        self.pieces.partition_point(|piece| piece.ways.indices().end <= way.index())
    }

    /// Whether it is a stand-in for a road that is there itself.
    pub(crate) fn is_superseded(&self, way: WayId) -> bool {
        let way = &self.ways[way];
        self.links[way.link].stand_in && !way.is_entry && !way.is_exit
    }

    fn add_piece(&mut self, region: IVec2, own: &Self) {
        let piece = Piece {
            region,
            links: after(&self.links, &own.links),
            ways: after(&self.ways, &own.ways),
            lanes: after(&self.lanes, &own.lanes),
            junctions: after(&self.junctions, &own.junctions),
            movements: after(&self.movements, &own.movements),
            connectors: after(&self.connectors, &own.connectors),
            rings: after(&self.rings, &own.rings),
            samples: self.paths.append(&own.paths),
            edition: own.edition,
        };
        append(&mut self.links, &own.links, |link| {
            link.junctions.iter_mut().for_each(|junction| shift(junction, piece.junctions));
            shift(&mut link.forward, piece.ways);
            shift_any(&mut link.backward, piece.ways);
        });
        append(&mut self.ways, &own.ways, |way| {
            shift(&mut way.link, piece.links);
            shift_all(&mut way.lanes, piece.lanes);
            shift_all(&mut way.movements, piece.movements);
            shift_any(&mut way.opposite, piece.ways);
        });
        append(&mut self.lanes, &own.lanes, |lane| {
            lane.path = lane.path.moved(piece.samples.start);
            shift(&mut lane.way, piece.ways);
            shift(&mut lane.junction, piece.junctions);
            shift_any(&mut lane.ring, piece.rings);
            shift_all(&mut lane.connectors, piece.connectors);
        });
        append(&mut self.junctions, &own.junctions, |junction| {
            shift_all(&mut junction.connectors, piece.connectors);
            for arm in &mut junction.arms {
                shift(&mut arm.link, piece.links);
                shift_any(&mut arm.incoming, piece.ways);
                shift_any(&mut arm.outgoing, piece.ways);
            }
        });
        append(&mut self.movements, &own.movements, |movement| {
            shift(&mut movement.to, piece.ways);
            shift(&mut movement.junction, piece.junctions);
        });
        append(&mut self.connectors, &own.connectors, |connector| {
            connector.path = connector.path.moved(piece.samples.start);
            shift(&mut connector.from, piece.lanes);
            shift(&mut connector.to, piece.lanes);
            shift(&mut connector.junction, piece.junctions);
        });
        append(&mut self.rings, &own.rings, |_| {});
        self.meetings.extend_from_slice(&own.meetings);
        self.warnings.extend_from_slice(&own.warnings);
        self.road_count += own.road_count;
        self.road_length_m += own.road_length_m;
        self.pieces.push(piece);
    }

    fn open_gates(&mut self) {
        let stands_in = |lane: LaneId| self.links[self.ways[self.lanes[lane].way].link].stand_in;
        let crossing = |sides: [bool; 2]| -> Vec<(ConnectorId, Connector)> {
            let at_gates = self.connectors.enumerated().filter(|(_, one)| [one.from, one.to].map(stands_in) == sides);
            at_gates.map(|(id, one)| (id, one.clone())).collect()
        };
        let (leaving, entering) = (crossing([false, true]), crossing([true, false]));
        for (id, out) in leaving {
            let start = |one: &Connector| self.paths.at(&one.path, 0.0).position_3d();
            let same_place = entering.iter().find(|(_, one)| start(one).distance(start(&out)) < SAME_GATE_M);
            let Some((other, inward)) = same_place else { continue };
            let [from, beyond, before, real] =
                [out.from, out.to, inward.from, inward.to].map(|lane| self.lanes[lane].way);
            let connector = &mut self.connectors[id];
            (connector.to, connector.largest) = (inward.to, out.largest.min(inward.largest));
            connector.entry_speed_m_s = out.entry_speed_m_s.min(inward.entry_speed_m_s);
            self.connectors[*other].largest = None;
            for movement in self.ways[from].movements.iter() {
                let movement = &mut self.movements[movement];
                if movement.to == beyond {
                    (movement.to, movement.largest) = (real, movement.largest.min(inward.largest));
                }
            }
            for way in [beyond, before] {
                let way = &mut self.ways[way];
                (way.is_entry, way.is_exit, way.movements) = (false, false, IdRange::default());
                way.lanes.iter().for_each(|lane| self.lanes[lane].largest = None);
            }
        }
    }
}
