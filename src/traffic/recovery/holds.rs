//! Keeping a stretch of other lanes empty for a manoeuvre.

use glam::FloatExt;
use smallvec::SmallVec;

use super::turn_plan::verge_m;
use crate::roads::network::{LaneId, Size};
use crate::roads::{LANE_WIDTH_M, Network};
use crate::traffic::Traffic;
use crate::traffic::queues::{Place, PlaceId, Role};
use crate::traffic::vehicle::{Task, VehicleId};

/// Nobody brakes harder than this for a hold; those who would have to go by first.
pub(super) const HOLD_BRAKING_M_S2: f32 = 1.5;

pub(super) type Holds = SmallVec<[PlaceId; 4]>;

/// The position on `to` that lies beside one on `from`, another lane of the same link.
pub(super) fn along_beside(network: &Network, from: LaneId, along_m: f32, to: LaneId) -> f32 {
    let (from, to) = (&network.lanes[from], &network.lanes[to]);
    let share = along_m / from.path.length_m;
    let guess_m = to.path.length_m * if from.way == to.way { share } else { 1.0 - share };
    network.paths.locate(&to.path, guess_m, network.paths.at(&from.path, along_m).position)
}

/// Whether a turn can swing over the kerb beside a stretch without reaching another road.
pub(super) fn has_free_verge(network: &Network, stretch: &Place) -> bool {
    let lane = &network.lanes[stretch.lane];
    let [from_m, to_m] = lane.open_kerb_m;
    if stretch.tail_m() < from_m || to_m < stretch.nose_m() {
        return false;
    }
    let out_m = network.drive_on.sign() * (LANE_WIDTH_M / 2.0 + f64::from(verge_m(stretch.size)));
    let beside = |step: u8| {
        let point = network.paths.at(&lane.path, stretch.tail_m().lerp(stretch.nose_m(), f32::from(step) / 8.0));
        (point.position + point.direction.perp().as_dvec2() * out_m).extend(point.z.into())
    };
    // An open kerb has room for all that a light vehicle sweeps.
    stretch.size == Size::Light || lane.index > 0 || !(0..=8).any(|step| network.is_driven_over(beside(step)))
}

impl Traffic {
    /// The stretch of `lane` that lies beside this stretch of the vehicle's own, if it is clear of the junctions.
    pub(super) fn stretch_beside(
        &self,
        network: &Network,
        id: VehicleId,
        lane: LaneId,
        stretch_m: [f32; 2],
    ) -> Option<Place> {
        let own = &self.queues.places[self.vehicles[id].current];
        let to = &network.lanes[lane];
        let [a, b] = stretch_m.map(|along_m| along_beside(network, own.lane, along_m, lane));
        let half_m = (a - b).abs() / 2.0;
        let place = Place {
            role: Role::Held,
            booked_m: 0.0,
            ..Place::new(id, own.size, lane, (a + b) / 2.0, [half_m, half_m])
        };
        (place.tail_m() >= to.clear_m && place.nose_m() <= to.stop_m && to.largest >= Some(own.size)).then_some(place)
    }

    /// Takes all the stretches or none. Each goes into its queue ahead of the first vehicle that can stop for it.
    pub(super) fn take_holds(&mut self, network: &Network, stretches: &[Place]) -> Option<Holds> {
        let mut followers: SmallVec<[Option<PlaceId>; 4]> = SmallVec::new();
        for stretch in stretches {
            let mut follower = None;
            for (id, place) in
                self.queues.front_to_back(stretch.lane).filter(|(_, place)| place.tail_m() < stretch.nose_m())
            {
                if place.onward.is_none() && self.can_follow(network, place, stretch, HOLD_BRAKING_M_S2) {
                    follower = Some(id);
                    break;
                }
                let vehicle = &self.vehicles[place.vehicle];
                if place.is_obstacle() || vehicle.standing > 0 || vehicle.task == Task::Manoeuvring {
                    return None;
                }
            }
            followers.push(follower);
        }
        Some(
            stretches
                .iter()
                .zip(followers)
                .map(|(stretch, follower)| self.queues.insert(stretch.clone(), follower))
                .collect(),
        )
    }

    /// Whether those who went by first have left the held stretches.
    pub(super) fn holds_are_empty(&self, holds: &Holds) -> bool {
        let places = &self.queues.places;
        holds.iter().all(|&hold| {
            // The next in the queue may be another hold, with those who go by both beyond it.
            let mut ahead = std::iter::successors(places[hold].ahead, |&id| places[id].ahead);
            ahead.all(|id| places[id].tail_m() > places[hold].nose_m())
        })
    }
}
