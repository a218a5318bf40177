//! Works out from the swept envelopes where vehicles may wait at a junction, and which of them can touch in it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::sweep::{Footprint, RUN_UP, STEP_M, Track};
use crate::geom::Id;
use crate::roads::RoadClass;
use crate::roads::network::{Conflict, ConflictTable, Connector, JunctionId, Network, Size};

/// A heavy vehicle is kept off a turn that would push a side street's stop line back further than this.
const SIDE_STREET_SETBACK_M: f32 = 3.0;
/// What is kept clear on a lane that no connector joins, where there is no sweep to measure by.
const UNMEASURED_SETBACK_M: f32 = 9.0;

/// What the sweeps say of one junction; each list has an entry for each connector.
struct Survey {
    largest: Vec<Option<Size>>,
    /// How far short of its lane's end the stop line lies.
    setback_m: Vec<f32>,
    clear_m: Vec<f32>,
    table: Arc<ConflictTable>,
}

/// Surveys are kept by the junction's shape, which planned towns repeat.
#[derive(Default)]
pub(super) struct Surveyor(FxHashMap<Vec<i32>, Survey>);

struct Swept<'a> {
    connector: &'a Connector,
    track: Track,
    /// The most that a heavy vehicle may push back this connector's stop line.
    greatest_setback_m: f32,
}

impl Surveyor {
    pub(super) fn survey(&mut self, network: &mut Network, id: JunctionId) {
        let junction = &network.junctions[id];
        let ids = junction.connectors;
        let sweep = |connector: &'_ Connector| {
            let lane = &network.lanes[connector.from];
            let side_street = network.links[network.ways[lane.way].link].class == RoadClass::Residential;
            let limit_m = if side_street { SIDE_STREET_SETBACK_M } else { UNMEASURED_SETBACK_M };
            (Track::new(network, connector, junction.centre.truncate()), limit_m)
        };
        let swept: Vec<Swept> = ids
            .iter()
            .map(|id| &network.connectors[id])
            .map(|connector| {
                let (track, greatest_setback_m) = sweep(connector);
                Swept { connector, track, greatest_setback_m }
            })
            .collect();
        let survey = self.0.entry(shape(&swept)).or_insert_with(|| measure(&swept));

        if !ids.is_empty() {
            for arm in &junction.arms {
                for lane in arm.incoming.iter().flat_map(|&way| network.ways[way].lanes.iter()) {
                    network.lanes[lane].stop_m = network.lanes[lane].path.length_m - UNMEASURED_SETBACK_M;
                }
                for lane in arm.outgoing.iter().flat_map(|&way| network.ways[way].lanes.iter()) {
                    network.lanes[lane].clear_m = UNMEASURED_SETBACK_M;
                }
            }
        }
        for (index, connector) in ids.iter().enumerate() {
            let connector = &mut network.connectors[connector];
            (connector.largest, connector.line_m) = (survey.largest[index], -survey.setback_m[index]);
            network.lanes[connector.from].stop_m =
                network.lanes[connector.from].path.length_m - survey.setback_m[index];
            network.lanes[connector.to].clear_m = survey.clear_m[index];
        }
        network.junctions[id].conflicts = Arc::clone(&survey.table);
    }
}

/// Everything that a survey depends on, to the centimetre.
fn shape(swept: &[Swept]) -> Vec<i32> {
    let mut key = Vec::new();
    for one in swept {
        let first_with =
            |same: &dyn Fn(&Connector) -> bool| swept.iter().take_while(|other| !same(other.connector)).count() as i32;
        key.push(first_with(&|other| other.from.index() == one.connector.from.index()));
        key.push(first_with(&|other| other.to.index() == one.connector.to.index()));
        key.extend([
            one.connector.largest.map_or(-1, |size| size as i32),
            one.greatest_setback_m as i32,
            one.track.poses.len() as i32,
        ]);
        let centimetres = one.track.poses.iter().step_by(4).flat_map(|pose| (pose.0 * 100.0 + 0.37).to_array());
        key.extend(centimetres.map(|value| value as i32));
    }
    key
}

fn measure(swept: &[Swept]) -> Survey {
    let count = swept.len();
    let footprints: Vec<[Vec<Footprint>; 2]> =
        swept.iter().map(|one| Size::ALL.map(|size| one.track.footprints(size))).collect();
    let mut largest: Vec<Option<Size>> = swept.iter().map(|one| one.connector.largest).collect();

    // How far the body of a vehicle on `mover` reaches into the lanes before and after `standing`.
    let intrusion = |mover: usize, size: Size, standing: usize| {
        let (track, standing_size) = (&swept[standing].track, swept[standing].connector.largest.unwrap_or(Size::Light));
        let envelope = standing_size.envelope();
        let passing = swept[mover].track.steps(0.0, swept[mover].track.length_m);
        let hit = |step: &usize| {
            footprints[standing][standing_size as usize][*step]
                .overlaps(&footprints[mover][size as usize], passing.clone())
                .is_some()
        };
        let (own, theirs) = (swept[mover].connector, swept[standing].connector);
        let before =
            track.steps(-(RUN_UP as f32) * STEP_M, -envelope.front_m).filter(|_| own.from != theirs.from).find(hit);
        let after = track
            .steps(track.length_m + envelope.rear_m, f32::from(u16::MAX))
            .filter(|_| own.to != theirs.to)
            .rfind(hit);
        (
            before.map_or(0.0, |step| STEP_M - Track::along_m(step) - envelope.front_m),
            after.map_or(0.0, |step| STEP_M + Track::along_m(step) - track.length_m - envelope.rear_m),
        )
    };
    let (mut setback_m, mut clear_m) = (vec![0.0_f32; count], vec![0.0_f32; count]);
    for (mover, largest) in largest.iter_mut().enumerate() {
        let Some(mut size) = *largest else { continue };
        let mut reaches: Vec<(f32, f32)> = (0..count).map(|standing| intrusion(mover, size, standing)).collect();
        if size == Size::Heavy && reaches.iter().zip(swept).any(|(reach, one)| reach.0 > one.greatest_setback_m) {
            size = Size::Light;
            reaches = (0..count).map(|standing| intrusion(mover, size, standing)).collect();
        }
        *largest = Some(size);
        for (standing, reach) in reaches.into_iter().enumerate() {
            for (other, one) in swept.iter().enumerate() {
                if one.connector.from == swept[standing].connector.from {
                    setback_m[other] = setback_m[other].max(reach.0);
                }
                if one.connector.to == swept[standing].connector.to {
                    clear_m[other] = clear_m[other].max(reach.1);
                }
            }
        }
    }

    // From the nose at the stop line to the tail clear on the exit: all the while that a claim is held.
    let claimed = |index: usize, size: Size| {
        let (track, envelope) = (&swept[index].track, size.envelope());
        track.steps(-setback_m[index] - envelope.front_m, track.length_m + clear_m[index] + envelope.rear_m)
    };
    let sizes =
        |index: usize| Size::ALL.into_iter().rev().filter(|&size| Some(size) <= largest[index]).collect::<Vec<_>>();
    let mut table = ConflictTable::new(count);
    for (a, b) in (0..count).flat_map(|a| (0..=a).map(move |b| (a, b))) {
        let (sizes_a, sizes_b) = (sizes(a), sizes(b));
        for (rank, (size_a, size_b)) in sizes_a.iter().flat_map(|&a| sizes_b.iter().map(move |&b| (a, b))).enumerate() {
            let (own, theirs) = (&footprints[a][size_a as usize], &footprints[b][size_b as usize]);
            let overlaps =
                claimed(a, size_a).filter_map(|step| Some((step, own[step].overlaps(theirs, claimed(b, size_b))?)));
            match zones(overlaps) {
                Some([a_later, b_later]) => {
                    table.set((a, size_a), (b, size_b), a_later);
                    table.set((b, size_b), (a, size_a), b_later);
                }
                // If the largest never touch, the smaller cannot.
                None if rank == 0 => break,
                None => {}
            }
        }
    }
    Survey { largest, setback_m, clear_m, table: Arc::new(table) }
}

/// From each step of one track and the steps of another that it overlaps: the conflict with the first as the
/// later vehicle, and with the second.
fn zones(overlaps: impl Iterator<Item = (usize, (usize, usize))>) -> Option<[Conflict; 2]> {
    let zone = |later: usize, earlier: usize| {
        let (entry_m, exit_m) = (Track::along_m(later), Track::along_m(earlier));
        Conflict { entry_m, exit_m: exit_m + STEP_M, lead_m: exit_m - entry_m }
    };
    let widest = |a: Conflict, b: Conflict| Conflict {
        entry_m: a.entry_m.min(b.entry_m),
        exit_m: a.exit_m.max(b.exit_m),
        lead_m: a.lead_m.max(b.lead_m),
    };
    overlaps
        .map(|(own, (first, last))| [zone(own, last), zone(first, own)])
        .reduce(|a, b| [widest(a[0], b[0]), widest(a[1], b[1])])
}
