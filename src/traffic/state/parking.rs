//! The vehicles that stand in parking spaces. They are on no trip and in no lane, so they cost a tick nothing.
//!
//! Vehicles drive into and out of a space forward. One may leave if the space ahead is free, and may enter if the two
//! spaces behind are free too. A car drives into a driveway forward, and backs out.

use std::hash::BuildHasher;

use fastrand::Rng;
use glam::{DVec3, Vec2};

use crate::geom::{Id, IdRange, IdVec};
use crate::roads::Renumbering;
use crate::roads::network::EdgeId;
use crate::roads::streetside::{FREE_SPACES_TO_ENTER, ParkingRows, ParkingSpaceId, ParkingSpaces};
use crate::traffic::clock::Tick;
use crate::traffic::ids::Appearance;
use crate::traffic::settings::VehicleMix;
use crate::traffic::vehicle_type::VehicleKind;

/// At the start, a space is full with these probabilities after none, one, two and more free ones. That fills half of
/// the spaces, with gaps that can be driven into and are not so long that a street looks deserted.
const FULL_AFTER_FREE_SPACES: [f32; 6] = [0.73, 0.1, 0.1, 0.3, 0.5, 0.8];
const FULL_DRIVEWAY_SHARE: f32 = 0.6;
const FULL_RESIDENTS_SHARE: f32 = 0.85;
/// A space that an edit moves by less than this keeps its vehicle.
const SAME_SPACE_M: f64 = 0.1;

#[derive(Clone, Copy, Debug)]
pub(crate) struct ParkedVehicle {
    pub kind: VehicleKind,
    pub appearance: Appearance,
    /// The offset of the body's centre from the middle of its space, and the unit vector toward its nose.
    pub offset: Vec2,
    pub heading: Vec2,
    /// The tick before which nobody drives the vehicle away.
    pub stays_until: Tick,
}

pub(crate) struct Parking {
    pub spaces: ParkingSpaces,
    vehicles: IdVec<ParkingSpaceId, Option<ParkedVehicle>>,
    /// A number that changes whenever a vehicle parks or leaves.
    revision: u64,
}

impl Parking {
    /// Fills the spaces by their positions, so that a street is the same whenever its region is loaded.
    pub(crate) fn new(spaces: ParkingSpaces, mix: &VehicleMix) -> Self {
        let (mut vehicles, light_share) = (IdVec::default(), mix.car + mix.van);
        for row in spaces.rows() {
            let place = row.get(0).map(|first| spaces[first].centre.round().as_i64vec3());
            let mut random = Rng::with_seed(rustc_hash::FxBuildHasher.hash_one(place));
            let mut free_before = random.usize(..2);
            for id in row.iter() {
                let is_driveway = spaces[id].is_driveway;
                let (chance, car_share) = match is_driveway {
                    true => (if mix.car > 0.0 { FULL_DRIVEWAY_SHARE } else { 0.0 }, light_share),
                    false if spaces.is_for_residents(id) => (FULL_RESIDENTS_SHARE, mix.car),
                    false => (FULL_AFTER_FREE_SPACES[free_before], mix.car),
                };
                let is_full = light_share > 0.0
                    && (spaces[id].has_way_out || spaces.is_for_residents(id))
                    && random.f32() < chance;
                free_before = if is_full { 0 } else { (free_before + 1).min(FULL_AFTER_FREE_SPACES.len() - 1) };
                let mut jitter = |most: f32| (random.f32() - 0.5) * 2.0 * most;
                let (heading, offset) =
                    (spaces[id].heading, Vec2::new(jitter(if is_driveway { 0.1 } else { 0.3 }), jitter(0.05)));
                let (offset, heading) = (heading.rotate(offset), heading.rotate(Vec2::from_angle(jitter(0.015))));
                let kind = if random.f32() * light_share < car_share { VehicleKind::Car } else { VehicleKind::Van };
                vehicles.push(is_full.then_some(ParkedVehicle {
                    kind,
                    appearance: Appearance(random.u32(..)),
                    offset,
                    heading,
                    stays_until: 0,
                }));
            }
        }
        Self { spaces, vehicles, revision: 0 }
    }

    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    /// The vehicles in a row, each with its space and the middle of its body.
    pub(crate) fn in_row(
        &self,
        row: IdRange<ParkingSpaceId>,
    ) -> impl Iterator<Item = (ParkingSpaceId, ParkedVehicle, DVec3)> {
        row.iter().filter_map(|id| {
            let (vehicle, space) = (self.vehicles[id]?, &self.spaces[id]);
            let rise_m = space.grade * vehicle.offset.dot(space.heading);
            Some((id, vehicle, space.centre + vehicle.offset.extend(rise_m).as_dvec3()))
        })
    }

    /// The vehicles along an edge that have room to drive out.
    pub(crate) fn able_to_leave(
        &self,
        edge: EdgeId,
        now: Tick,
    ) -> impl Iterator<Item = (ParkingSpaceId, ParkedVehicle, DVec3)> {
        self.spaces.rows_of(edge).both().into_iter().flat_map(move |row| {
            self.in_row(row).filter(move |&(id, vehicle, _)| {
                vehicle.stays_until <= now && (self.spaces[id].is_driveway || self.is_free_after(row, id))
            })
        })
    }

    /// The space along an edge, beyond a position, to drive into. A car takes a driveway if one is free. At
    /// the kerb, the last of a gap comes before any other, since that keeps the gaps long.
    pub(crate) fn space_to_enter(&self, edge: EdgeId, beyond_m: f32, kind: VehicleKind) -> Option<ParkingSpaceId> {
        let ParkingRows { at_kerb: row, driveways, .. } = self.spaces.rows_of(edge);
        let is_free = |&id: &ParkingSpaceId| self.vehicles[id].is_none() && self.spaces[id].position_m > beyond_m;
        if let Some(driveway) = driveways.iter().find(is_free).filter(|_| kind == VehicleKind::Car) {
            return Some(driveway);
        }
        let has_way_in = |id: &ParkingSpaceId| {
            row.offset_of(*id) + 1 >= FREE_SPACES_TO_ENTER
                && IdRange::new(id.index() + 1 - FREE_SPACES_TO_ENTER..id.index() + 1).iter().all(|it| self.is_free(it))
        };
        let open = row
            .iter()
            .filter(|&id| self.spaces[id].has_way_out && self.spaces[id].position_m > beyond_m)
            .filter(has_way_in);
        let is_open = |id: ParkingSpaceId| self.spaces[id].has_way_out && self.vehicles[id].is_none();
        open.min_by_key(|&id| row.get(row.offset_of(id) + 1).is_some_and(is_open))
    }

    /// The space at an edge's kerb whose middle is within a distance of a position.
    pub(crate) fn kerb_space_at(&self, edge: EdgeId, position_m: f32, within_m: f32) -> Option<ParkingSpaceId> {
        self.spaces.rows_of(edge).at_kerb.iter().find(|&id| (self.spaces[id].position_m - position_m).abs() < within_m)
    }

    /// The driveway into which a car turns from a position along an edge.
    pub(crate) fn driveway_at(&self, edge: EdgeId, position_m: f32) -> Option<ParkingSpaceId> {
        self.spaces
            .rows_of(edge)
            .driveways
            .iter()
            .find(|&id| (self.spaces[id].position_m - position_m).abs() < SAME_SPACE_M as f32)
    }

    pub(crate) fn is_free(&self, id: ParkingSpaceId) -> bool {
        self.vehicles[id].is_none()
    }

    fn is_free_after(&self, row: IdRange<ParkingSpaceId>, id: ParkingSpaceId) -> bool {
        row.get(row.offset_of(id) + 1).is_none_or(|next| self.vehicles[next].is_none())
    }

    pub(crate) fn set(&mut self, id: ParkingSpaceId, vehicle: Option<ParkedVehicle>) {
        self.vehicles[id] = vehicle;
        self.revision += 1;
    }

    /// Takes over the vehicles of every row that is the same on the previous network.
    pub(crate) fn carry_over(&mut self, old: &Self, ids: &Renumbering) {
        self.revision = old.revision + 1;
        for (edge, _) in ids.edges.pairs() {
            for (before, after) in self.rows_matching(old, edge, ids).into_iter().flatten() {
                before.iter().zip(after.iter()).for_each(|(before, after)| self.vehicles[after] = old.vehicles[before]);
            }
        }
    }

    /// Whether an edge of the previous network has the same spaces here.
    pub(crate) fn has_same_spaces(&self, old: &Self, edge: EdgeId, ids: &Renumbering) -> bool {
        self.rows_matching(old, edge, ids).iter().all(Option::is_some)
    }

    /// Each row of an edge of the previous network with the row here, if the two have the same spaces.
    fn rows_matching(
        &self,
        old: &Self,
        edge: EdgeId,
        ids: &Renumbering,
    ) -> [Option<(IdRange<ParkingSpaceId>, IdRange<ParkingSpaceId>)>; 2] {
        let rows = ids.edges[edge].map(|edge| self.spaces.rows_of(edge)).unwrap_or_default();
        let is_same = |(before, after)| old.spaces[before].centre.distance(self.spaces[after].centre) < SAME_SPACE_M;
        [0, 1].map(|rank| {
            let (old_row, row) = (old.spaces.rows_of(edge).both()[rank], rows.both()[rank]);
            (old_row.len() == row.len() && old_row.iter().zip(row.iter()).all(is_same)).then_some((old_row, row))
        })
    }
}
