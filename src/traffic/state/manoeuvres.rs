//! The manoeuvres that are under way: reversing, passing a breakdown in the oncoming lane, turning round, and using a
//! driveway.

use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::occupant::OccupantId;
use crate::geom::IdVec;
use crate::roads::Network;
use crate::roads::Renumbering;
use crate::roads::network::LinkId;
use crate::traffic::clock::Tick;
use crate::traffic::ids::VehicleId;
use crate::traffic::model::driveway_path::DrivewayPath;
use crate::traffic::model::three_point_turn::{self, TurnLeg, TurnSpace};
use crate::traffic::vehicle_type::{VehicleTypeId, VehicleTypes};

#[derive(Clone, Copy, Debug)]
pub(crate) enum ManoeuvreKind {
    /// The vehicle backs up until its rear axle is at this position along its lane.
    Reverse {
        to_m: f32,
    },
    /// The vehicle moves `offset_m` sideways into the oncoming lane from the position `start_m`, and back from `return_m`.
    Pass {
        offset_m: f32,
        start_m: f32,
        return_m: f32,
    },
    /// The vehicle makes a three-point turn, and has driven `done_m` of the leg with the index `leg`.
    TurnRound {
        space: TurnSpace,
        leg: usize,
        done_m: f32,
    },
    Driveway(DrivewayManoeuvre),
}

/// A car's turn into a driveway, or its way back out. Its occupant stands in the lane meanwhile.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DrivewayManoeuvre {
    pub path: DrivewayPath,
    /// The distance of the rear axle along the path, from the lane.
    pub along_m: f32,
    pub is_leaving: bool,
    /// The driveway's position along its edge, by which it is found on any network.
    pub position_m: f32,
    /// The middle of the car when it is parked, and the ground's rise over run there.
    pub parked_centre: DVec3,
    pub parked_grade: f32,
    /// The place where the path crosses the pavement.
    pub on_pavement: DVec2,
}

#[derive(Clone, Debug)]
pub(crate) struct Manoeuvre {
    pub kind: ManoeuvreKind,
    /// The stretches of lane that are kept empty. For a turn, the last is in the lane in which the turn ends.
    pub reservations: SmallVec<[OccupantId; 4]>,
    /// The tick at which the vehicle gives up, while it still waits for the reserved stretches to empty.
    pub waits_until: Option<Tick>,
}

impl Manoeuvre {
    /// Whether the kernel moves the vehicle, which is so only for a pass that has begun.
    pub(crate) fn is_driven_by_kernel(&self) -> bool {
        self.waits_until.is_none() && matches!(self.kind, ManoeuvreKind::Pass { .. })
    }
}

/// For each link, the tick before which no manoeuvre may start on it, so that the traffic held up by the last one can go.
pub(crate) struct LinkCooldowns(IdVec<LinkId, Tick>);

impl LinkCooldowns {
    pub(crate) fn new(network: &Network) -> Self {
        Self(network.links.map(|_| 0))
    }
}

pub(crate) struct Manoeuvres {
    /// Few vehicles manoeuvre at once. Nothing may depend on the map's order.
    active: FxHashMap<VehicleId, Manoeuvre>,
    cooldowns: LinkCooldowns,
    /// The three-point turns that have been planned so far, with `None` where the vehicle does not fit.
    turn_plans: FxHashMap<(VehicleTypeId, TurnSpace), Option<Vec<TurnLeg>>>,
}

impl Manoeuvres {
    pub(crate) fn new(cooldowns: LinkCooldowns) -> Self {
        Self { active: FxHashMap::default(), cooldowns, turn_plans: FxHashMap::default() }
    }

    pub(crate) fn get(&self, id: VehicleId) -> Option<&Manoeuvre> {
        self.active.get(&id)
    }

    pub(crate) fn is_any_under_way(&self) -> bool {
        !self.active.is_empty()
    }

    pub(crate) fn kind_of(&self, id: VehicleId) -> Option<ManoeuvreKind> {
        self.get(id).map(|manoeuvre| manoeuvre.kind)
    }

    /// Every manoeuvre, in no particular order.
    pub(crate) fn kinds(&self) -> impl Iterator<Item = (VehicleId, ManoeuvreKind)> {
        self.active.iter().map(|(&id, manoeuvre)| (id, manoeuvre.kind))
    }

    pub(crate) fn insert(&mut self, id: VehicleId, manoeuvre: Manoeuvre) {
        self.active.insert(id, manoeuvre);
    }

    pub(crate) fn remove(&mut self, id: VehicleId) -> Option<Manoeuvre> {
        self.active.remove(&id)
    }

    /// Ends the wait for the reserved stretches to empty.
    pub(crate) fn set_off(&mut self, id: VehicleId) {
        self.active.entry(id).and_modify(|manoeuvre| manoeuvre.waits_until = None);
    }

    /// Whether a vehicle has set off to pass a breakdown.
    pub(crate) fn is_passing(&self, id: VehicleId) -> bool {
        self.get(id).is_some_and(Manoeuvre::is_driven_by_kernel)
    }

    pub(crate) fn set_progress(&mut self, id: VehicleId, kind: ManoeuvreKind) {
        self.active.entry(id).and_modify(|manoeuvre| manoeuvre.kind = kind);
    }

    pub(crate) fn may_start_on(&self, link: LinkId, now: Tick) -> bool {
        now >= self.cooldowns.0[link]
    }

    pub(crate) fn forbid_until(&mut self, link: LinkId, until: Tick) {
        self.cooldowns.0[link] = until;
    }

    /// The legs of a three-point turn, which is planned on first use. `None` if the vehicle cannot turn in that space.
    pub(crate) fn turn_plan(
        &mut self,
        types: &VehicleTypes,
        id: VehicleTypeId,
        space: TurnSpace,
    ) -> Option<&[TurnLeg]> {
        self.turn_plans.entry((id, space)).or_insert_with(|| three_point_turn::plan(&types[id], space)).as_deref()
    }

    /// Exchanges the cooldowns for those of another network, and carries over every link that `ids` match.
    pub(crate) fn swap_cooldowns(&mut self, other: &mut LinkCooldowns, ids: &Renumbering) {
        std::mem::swap(&mut self.cooldowns, other);
        ids.links.pairs().for_each(|(old_link, link)| self.cooldowns.0[link] = other.0[old_link]);
    }
}
