//! Sweeps the vehicles of two clearance zones past each other, and proposes a remedy wherever no rule keeps them apart.

use fearless_simd::{Level, dispatch};
use glam::DVec2;

use super::remedy::{ClearanceRemedy, PathId};
use super::zones::{ClearanceZone, ZoneOwner};
use crate::roads::EnvelopeSize;
use crate::roads::HEADROOM_M;
use crate::roads::build::from_lanes::sweep::{AxlePoses, OrientedBox, RUN_UP_M, STEP_M, Sweep};
use crate::roads::network::{JunctionId, LaneId, NetworkTables, Path};

/// The extra distance that a vehicle's body reaches toward the kerb while the vehicle pulls out or pulls over.
const KERB_SWING_M: f32 = 1.0;
/// Two vehicles that touch although they are further apart than this along a lane are where that lane loops back, and
/// car following does not keep them apart.
const FOLLOWING_REACH_M: f32 = 60.0;

/// The part of one lane or connector that lies in a clearance zone, as a series of axle poses.
struct PathInZone {
    path_id: PathId,
    from_m: f32,
    poses: AxlePoses,
    largest: EnvelopeSize,
    /// The largest box that a vehicle covers at each step, with the swing to the kerb on a lane where it may stop.
    widest_footprints: Vec<OrientedBox>,
}

/// A vehicle of one envelope size, with its rear axle at some distance along a lane or connector.
#[derive(Clone, Copy)]
struct VehicleOnPath {
    path_id: PathId,
    along_m: f32,
    size: EnvelopeSize,
}

fn paths_in_zone(network: &NetworkTables, zone: &ClearanceZone, origin: DVec2) -> Vec<PathInZone> {
    let in_zone = |path_id: PathId, [from_m, to_m]: [f32; 2]| {
        let (largest, path) = (path_id.largest_size(network)?, path_id.path(network));
        let from_m = from_m.max(0.0);
        let steps = ((to_m.min(path.length_m) - from_m) / STEP_M + 1.5) as usize;
        let poses = AxlePoses::new(steps.max(1), origin, |step| network.paths.at(path, from_m + step as f32 * STEP_M));
        let swing_m = kerb_lane(network, path_id).map_or(0.0, |_| KERB_SWING_M * network.drive_on.sign() as f32);
        let widest_footprints = (0..poses.steps).map(|step| poses.footprint(step, largest).widened(swing_m)).collect();
        Some(PathInZone { path_id, from_m, poses, largest, widest_footprints })
    };
    match zone.owner {
        ZoneOwner::Junction(junction) => {
            let connectors = network.junctions[junction].connectors.iter();
            connectors.filter_map(|id| in_zone(PathId::Connector(id), [0.0, f32::MAX])).collect()
        }
        ZoneOwner::Link(link, fractions) => {
            let envelope = EnvelopeSize::Heavy.envelope();
            let edges = network.links[link].edges().zip([fractions, [1.0 - fractions[1], 1.0 - fractions[0]]]);
            let lanes =
                edges.flat_map(|(edge, fractions)| network.edges[edge].lanes.iter().map(move |lane| (lane, fractions)));
            let on_lane = |(id, fractions): (LaneId, [f64; 2])| {
                let path: &Path = &network.lanes[id].path;
                let line = &network.links[link].centre;
                let forward = network.lanes[id].edge == network.links[link].forward;
                // Round a long bend, distance along a lane drifts from distance along the centre line, so each end is
                // located anew.
                let [from_m, to_m] = fractions.map(|fraction| {
                    let beside = line.point_at(line.length_m() * if forward { fraction } else { 1.0 - fraction });
                    network.paths.locate(path, fraction as f32 * path.length_m, beside.truncate())
                });
                in_zone(PathId::Lane(id), [from_m - envelope.front_m, to_m + envelope.rear_m])
            };
            lanes.filter_map(on_lane).collect()
        }
    }
}

impl PathInZone {
    fn sweep(&self, size: EnvelopeSize) -> Sweep<'_> {
        Sweep::new(&self.poses, size, 0..self.poses.steps)
    }

    fn vehicle_at(&self, step: usize, size: EnvelopeSize) -> VehicleOnPath {
        VehicleOnPath { path_id: self.path_id, along_m: self.from_m + step as f32 * STEP_M, size }
    }
}

/// The lane that a path is, if vehicles may stop at its kerb.
fn kerb_lane(network: &NetworkTables, path_id: PathId) -> Option<LaneId> {
    match path_id {
        PathId::Lane(lane) if network.lanes[lane].index == 0 && !network.link_of(lane).roundabout => Some(lane),
        _ => None,
    }
}

impl VehicleOnPath {
    fn height_m(self, network: &NetworkTables) -> f32 {
        network.paths.at(self.path_id.path(network), self.along_m).z
    }

    /// The lanes that the vehicle's tail and nose may be on, each with the rear axle's position measured along that
    /// lane.
    fn lanes(self, network: &NetworkTables) -> [(LaneId, f32); 2] {
        match self.path_id {
            PathId::Lane(lane) => [(lane, self.along_m); 2],
            PathId::Connector(id) => {
                let connector = &network.connectors[id];
                let from_m = network.lanes[connector.from].path.length_m + self.along_m;
                [(connector.from, from_m), (connector.to, self.along_m - connector.path.length_m)]
            }
        }
    }

    /// The junctions at which the vehicle is sure to hold a claim: behind it, under it and ahead of it.
    fn claimed_junctions(self, network: &NetworkTables) -> [Option<JunctionId>; 3] {
        let ([(behind, behind_m), (ahead, ahead_m)], envelope) = (self.lanes(network), self.size.envelope());
        // The footprints of the neighbouring steps cover one step beyond each line, so each line counts as a step
        // further out.
        let not_yet_clear = behind_m - envelope.rear_m < network.lanes[behind].clear_line_m + STEP_M;
        let over_the_line = ahead_m + envelope.front_m > network.lanes[ahead].stop_line_m - STEP_M;
        [
            not_yet_clear.then(|| network.junction_before(network.lanes[behind].edge)),
            matches!(self.path_id, PathId::Connector(_)).then(|| network.lanes[behind].junction),
            over_the_line.then(|| network.lanes[ahead].junction),
        ]
    }

    /// The vehicle's box, or with `junction`, the box where that junction's sweeps assume the vehicle to be.
    ///
    /// The two differ because a junction's sweeps run straight on beyond a lane's far end, ignoring the turn there.
    fn footprint(self, network: &NetworkTables, junction: Option<JunctionId>, origin: DVec2) -> OrientedBox {
        let [(behind, behind_m), (ahead, ahead_m)] = self.lanes(network);
        let (path, along_m) = match junction {
            Some(junction) if junction == network.lanes[behind].junction => (self.path_id.path(network), self.along_m),
            Some(junction) if junction == network.lanes[ahead].junction => (&network.lanes[ahead].path, ahead_m),
            Some(_) => (&network.lanes[behind].path, behind_m),
            None => (self.path_id.path(network), self.along_m),
        };
        OrientedBox::at(&network.paths.at(path, along_m), origin, self.size)
    }

    /// Proposes moving a stop or clear line so that the vehicle would hold a claim at `junction`, if that is near
    /// enough.
    fn line_remedy(self, network: &NetworkTables, junction: JunctionId) -> Option<ClearanceRemedy> {
        // A junction's sweeps ignore the turn at the junction before or after, which is safe only for a light vehicle.
        if self.size == EnvelopeSize::Heavy && matches!(self.path_id, PathId::Connector(_)) {
            return None;
        }
        let ([(behind, behind_m), (ahead, ahead_m)], envelope) = (self.lanes(network), self.size.envelope());
        let reach_m = RUN_UP_M - 2.0 * STEP_M;
        if network.lanes[ahead].junction == junction && network.lanes[ahead].path.length_m - ahead_m < reach_m {
            Some(ClearanceRemedy::MoveStopLine(ahead, ahead_m + envelope.front_m - STEP_M))
        } else if network.junction_before(network.lanes[behind].edge) == junction && behind_m < reach_m {
            Some(ClearanceRemedy::MoveClearLine(behind, behind_m - envelope.rear_m + STEP_M))
        } else {
            None
        }
    }
}

/// Whether a shared lane, a claim at a shared junction, or height keeps apart two vehicles whose footprints overlap.
/// If a claim does so only with wider sweeps, that remedy is added.
fn kept_apart(network: &NetworkTables, [a, b]: [VehicleOnPath; 2], remedies: &mut Vec<ClearanceRemedy>) -> bool {
    if let (PathId::Lane(own), PathId::Lane(theirs)) = (a.path_id, b.path_id) {
        let (own, theirs) = (&network.lanes[own], &network.lanes[theirs]);
        if network.edges[own.edge].link == network.edges[theirs.edge].link {
            // A link's lanes are wide enough for vehicles side by side. Only a hairpin brings distant parts of a link
            // together.
            let fraction = b.along_m / theirs.path.length_m;
            let beside_m = own.path.length_m * if own.edge == theirs.edge { fraction } else { 1.0 - fraction };
            let place = network.paths.at(&theirs.path, b.along_m).position;
            if (network.paths.locate(&own.path, beside_m, place) - a.along_m).abs() < 20.0 {
                return true;
            }
        }
    } else {
        let follow = |own: &(LaneId, f32), theirs: &(LaneId, f32)| {
            own.0 == theirs.0 && (own.1 - theirs.1).abs() < FOLLOWING_REACH_M
        };
        if a.lanes(network).iter().any(|own| b.lanes(network).iter().any(|theirs| follow(own, theirs))) {
            return true;
        }
    }
    let claims = b.claimed_junctions(network);
    let mut shared =
        a.claimed_junctions(network).into_iter().flatten().filter(|&junction| claims.contains(&Some(junction)));
    shared.any(|junction| conflicts_cover(network, junction, [a, b], remedies))
        || (a.height_m(network) - b.height_m(network)).abs() > HEADROOM_M
}

/// Whether a junction's conflict table covers two vehicles that both hold claims there.
///
/// The margins cover a light vehicle that is still turning at the junction before, but a heavy vehicle's nose can swing
/// beyond the margins. If it swings only a little further, its sweep is widened to match.
fn conflicts_cover(
    network: &NetworkTables,
    junction: JunctionId,
    pair: [VehicleOnPath; 2],
    remedies: &mut Vec<ClearanceRemedy>,
) -> bool {
    let elsewhere = |one: &VehicleOnPath| match one.path_id {
        PathId::Connector(id) => network.connectors[id].junction != junction,
        PathId::Lane(_) => false,
    };
    let swinging = || pair.iter().filter(|one| one.size == EnvelopeSize::Heavy && elsewhere(one));
    if swinging().next().is_none() {
        return true;
    }
    let origin = network.junctions[junction].centre.truncate();
    let touch = |seen_from: Option<JunctionId>, grown_m: f32| {
        let [a, b] = pair.map(|one| one.footprint(network, seen_from, origin).grown(grown_m));
        a.overlaps(&b)
    };
    if touch(Some(junction), 0.0) || !touch(None, 0.0) {
        return true;
    }
    let is_within_reach = touch(Some(junction), STEP_M / 2.0);
    for [(behind, _), (ahead, _)] in swinging().filter(|_| is_within_reach).map(|one| one.lanes(network)) {
        remedies.push(ClearanceRemedy::WidenSweeps(if network.lanes[ahead].junction == junction {
            ahead
        } else {
            behind
        }));
    }
    is_within_reach
}

/// Adds the mildest remedy for two vehicles that could touch: moving lines if that is enough, and otherwise a closure.
fn add_remedy(network: &NetworkTables, pair: [VehicleOnPath; 2], remedies: &mut Vec<ClearanceRemedy>) {
    let [(behind, _), (ahead, _)] = pair[0].lanes(network);
    let own_junction = network.lanes[behind].junction;
    for junction in [own_junction, network.junction_before(network.lanes[behind].edge), network.lanes[ahead].junction] {
        let holds = |one: &VehicleOnPath| one.claimed_junctions(network).contains(&Some(junction));
        let lines = pair.iter().filter(|one| !holds(one)).map(|one| one.line_remedy(network, junction));
        if let Some(lines) =
            lines.collect::<Option<smallvec::SmallVec<[ClearanceRemedy; 2]>>>().filter(|lines| !lines.is_empty())
        {
            return remedies.extend(lines);
        }
    }
    let path_ids = pair.map(|one| (one.path_id, one.size));
    if !matches!(remedies.last(), Some(&ClearanceRemedy::Close(last, _)) if last == path_ids) {
        remedies.push(ClearanceRemedy::Close(
            path_ids,
            network.paths.at(pair[0].path_id.path(network), pair[0].along_m).position,
        ));
    }
}

/// Compares every path of one zone with every path of the other, and returns the remedies that they need.
pub(super) fn find_remedies(network: &NetworkTables, zones: [&ClearanceZone; 2]) -> Vec<ClearanceRemedy> {
    let origin = zones[0].centre;
    let [own, theirs] = [0, 1].map(|side| {
        let (mut paths, other) = (paths_in_zone(network, zones[side], origin), zones[1 - side].bounds_from(origin));
        paths.retain(|in_zone| in_zone.widest_footprints.iter().any(|footprint| footprint.overlaps(&other)));
        paths
    });
    let mut remedies = Vec::new();
    for (a, b) in own.iter().flat_map(|a| theirs.iter().map(move |b| (a, b))) {
        compare_paths(network, a, b, &mut remedies);
        for (parked, passing) in [(a, b), (b, a)] {
            keep_kerb_clear(network, parked, passing, &mut remedies);
        }
    }
    remedies
}

fn compare_paths(network: &NetworkTables, a: &PathInZone, b: &PathInZone, remedies: &mut Vec<ClearanceRemedy>) {
    let sizes = |in_zone: &PathInZone| {
        EnvelopeSize::ALL.into_iter().rev().skip(usize::from(in_zone.largest == EnvelopeSize::Light))
    };
    for (rank, (size_a, size_b)) in sizes(a).flat_map(|own| sizes(b).map(move |theirs| (own, theirs))).enumerate() {
        let (sweep_a, sweep_b) = (a.sweep(size_a), b.sweep(size_b));
        let overlaps = dispatch!(Level::new(), simd => sweep_a.overlapping_steps(simd, &sweep_b));
        if rank == 0 && overlaps.is_empty() {
            return;
        }
        for [step, other] in overlaps {
            let pair = [a.vehicle_at(step, size_a), b.vehicle_at(other, size_b)];
            if !kept_apart(network, pair, remedies) {
                add_remedy(network, pair, remedies);
            }
        }
    }
}

/// Forbids stopping wherever a vehicle at the kerb of `parked` could be touched by a vehicle on `passing`.
fn keep_kerb_clear(
    network: &NetworkTables,
    parked: &PathInZone,
    passing: &PathInZone,
    remedies: &mut Vec<ClearanceRemedy>,
) {
    let Some(lane) = kerb_lane(network, parked.path_id) else { return };
    let envelope = parked.largest.envelope();
    let between_lines =
        network.lanes[lane].clear_line_m + envelope.rear_m..network.lanes[lane].stop_line_m - envelope.front_m;
    for step in (0..parked.poses.steps).step_by(2) {
        let (own, body) = (parked.vehicle_at(step, parked.largest), &parked.widest_footprints[step]);
        let touches = |other: usize| {
            body.overlaps(&passing.widest_footprints[other])
                && !kept_apart(network, [own, passing.vehicle_at(other, passing.largest)], remedies)
        };
        if between_lines.contains(&own.along_m) && (0..passing.poses.steps).step_by(2).any(touches) {
            remedies.push(ClearanceRemedy::NoStopping(lane, own.along_m));
        }
    }
}
