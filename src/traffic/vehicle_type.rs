//! Vehicle types as data: one row for each, which is all that the driving rules know of a type.
//!
//! A new built-in type needs a [`VehicleKind`], a row in [`BUILT_IN`], a share in the scene's
//! [`VehicleMix`](super::settings::VehicleMix) and a model in `render`.

use std::ops::Index;

use fastrand::Rng;
use glam::{DVec2, Vec2};
use serde::{Deserialize, Serialize};

use crate::geom::{Id, IdVec, OrientedBox, typed_id};
use crate::roads::EnvelopeSize;
use crate::roads::VehicleClass;

typed_id!(
    /// A row of [`VehicleTypes`].
    VehicleTypeId
);

/// The name of a built-in type, as scenes and reports write it. It also selects the model that is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum VehicleKind {
    Car,
    Van,
    Bus,
    Lorry,
}

/// The dimensions of the rigid box that a vehicle fills, mirrors included.
#[derive(Clone, Copy, Debug)]
pub(crate) struct VehicleBody {
    pub length_m: f32,
    pub width_m: f32,
    pub height_m: f32,
    pub wheelbase_m: f32,
    /// The distance from the tail to the rear axle.
    pub rear_overhang_m: f32,
}

impl VehicleBody {
    /// The distance from the rear axle to the nose.
    pub(crate) const fn front_m(&self) -> f32 {
        self.length_m - self.rear_overhang_m
    }

    /// The distance from the rear axle to the middle of the body.
    pub(super) const fn axle_to_centre_m(&self) -> f32 {
        self.length_m / 2.0 - self.rear_overhang_m
    }

    pub(super) fn footprint(&self, centre: DVec2, heading: Vec2) -> OrientedBox {
        OrientedBox { centre, axis: heading, half_size_m: Vec2::new(self.length_m, self.width_m) / 2.0 }
    }

    pub(super) fn footprint_from_axle(&self, rear_axle: DVec2, heading: Vec2) -> OrientedBox {
        self.footprint(rear_axle, heading).moved(heading * self.axle_to_centre_m())
    }
}

/// The dimensions and the performance that all vehicles of one type share.
#[derive(Clone, Debug)]
pub(crate) struct VehicleType {
    pub kind: VehicleKind,
    /// The name in scenes and reports.
    pub name: &'static str,
    pub body: VehicleBody,
    /// The class that decides which lanes the type may use. The class's swept envelope must contain the body.
    pub class: VehicleClass,
    /// The radius of the rear axle's path at full steering lock.
    pub turning_radius_m: f32,
    /// The shortest lane change that the steering lock and the swing of the nose allow.
    pub min_lane_change_m: f32,
    /// The nose swings past the new lane in a change, and a bend whose safe speed is below this leaves no room for
    /// that.
    pub min_bend_speed_to_change_m_s: f32,
    /// The typical driver's maximum acceleration, which is IDM's `a`.
    pub acceleration_m_s2: f32,
    /// The typical driver's comfortable braking, which is IDM's `b`.
    pub braking_m_s2: f32,
    /// The time gap that the typical driver keeps beyond the scene's `time_gap`.
    pub extra_time_gap_s: f32,
    pub top_speed_km_h: f32,
}

const CAR: VehicleType = VehicleType {
    kind: VehicleKind::Car,
    name: "car",
    body: VehicleBody { length_m: 4.4, width_m: 1.8, height_m: 1.45, wheelbase_m: 2.65, rear_overhang_m: 0.9 },
    class: VehicleClass::Car,
    turning_radius_m: 3.5,
    min_lane_change_m: 14.0,
    min_bend_speed_to_change_m_s: 7.0,
    acceleration_m_s2: 1.5,
    braking_m_s2: 2.1,
    extra_time_gap_s: 0.0,
    top_speed_km_h: 180.0,
};

const VAN: VehicleType = VehicleType {
    kind: VehicleKind::Van,
    name: "van",
    body: VehicleBody { length_m: 5.2, width_m: 1.95, height_m: 2.2, wheelbase_m: 3.1, rear_overhang_m: 1.2 },
    class: VehicleClass::Van,
    acceleration_m_s2: 1.25,
    braking_m_s2: 2.0,
    extra_time_gap_s: 0.1,
    top_speed_km_h: 130.0,
    ..CAR
};

const BUS: VehicleType = VehicleType {
    kind: VehicleKind::Bus,
    name: "bus",
    body: VehicleBody { length_m: 10.5, width_m: 2.5, height_m: 3.1, wheelbase_m: 5.4, rear_overhang_m: 3.0 },
    class: VehicleClass::Bus,
    turning_radius_m: 4.8,
    min_lane_change_m: 30.0,
    min_bend_speed_to_change_m_s: 12.0,
    acceleration_m_s2: 1.0,
    braking_m_s2: 1.7,
    extra_time_gap_s: 0.3,
    top_speed_km_h: 100.0,
};

const LORRY: VehicleType = VehicleType {
    kind: VehicleKind::Lorry,
    name: "lorry",
    body: VehicleBody { length_m: 8.5, width_m: 2.45, height_m: 3.4, wheelbase_m: 4.8, rear_overhang_m: 2.3 },
    class: VehicleClass::Lorry,
    acceleration_m_s2: 0.9,
    extra_time_gap_s: 0.4,
    top_speed_km_h: 90.0,
    ..BUS
};

/// The built-in types, in the order of [`VehicleKind`].
const BUILT_IN: [VehicleType; VehicleKind::ALL.len()] = [CAR, VAN, BUS, LORRY];

impl VehicleType {
    /// The swept envelope by which the type's conflicts in junctions are looked up.
    #[inline]
    pub(crate) fn size(&self) -> EnvelopeSize {
        self.class.size()
    }

    /// The curvature of the rear axle's path at full steering lock.
    #[inline]
    pub(crate) fn max_curvature_per_m(&self) -> f32 {
        1.0 / self.turning_radius_m
    }
}

impl VehicleKind {
    pub(crate) const ALL: [Self; 4] = [Self::Car, Self::Van, Self::Bus, Self::Lorry];

    pub(crate) const fn built_in_type(self) -> &'static VehicleType {
        &BUILT_IN[self as usize]
    }

    pub(crate) const fn name(self) -> &'static str {
        self.built_in_type().name
    }

    #[inline]
    pub(crate) const fn body(self) -> VehicleBody {
        self.built_in_type().body
    }
}

impl From<VehicleKind> for VehicleTypeId {
    /// Every [`VehicleTypes`] begins with the built-in types.
    fn from(kind: VehicleKind) -> Self {
        Self::from_index(kind as usize)
    }
}

/// The types that one simulation has, and how often each is drawn for a trip that names none.
pub(crate) struct VehicleTypes {
    types: IdVec<VehicleTypeId, VehicleType>,
    shares: IdVec<VehicleTypeId, f32>,
}

impl VehicleTypes {
    /// The built-in types, with relative shares in the order of [`VehicleKind`], and then others that are never drawn.
    pub(crate) fn new(shares: [f32; VehicleKind::ALL.len()], others: impl Iterator<Item = VehicleType>) -> Self {
        let types: IdVec<_, _> = BUILT_IN.into_iter().chain(others).collect();
        Self { shares: shares.into_iter().chain(std::iter::repeat(0.0)).take(types.len()).collect(), types }
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = VehicleTypeId> {
        self.types.ids()
    }

    /// Draws a type in proportion to the shares.
    pub(crate) fn draw(&self, random: &mut Rng) -> VehicleTypeId {
        let mut remaining = random.f32() * self.shares.iter().sum::<f32>();
        let mut drawn = VehicleTypeId::from_index(0);
        for (id, &share) in self.shares.enumerated().filter(|&(_, &share)| share > 0.0) {
            drawn = if remaining >= 0.0 { id } else { drawn };
            remaining -= share;
        }
        drawn
    }

    pub(crate) fn longest_body_m(&self) -> f32 {
        self.types.iter().map(|vehicle_type| vehicle_type.body.length_m).fold(0.0, f32::max)
    }
}

impl Index<VehicleTypeId> for VehicleTypes {
    type Output = VehicleType;

    #[inline]
    fn index(&self, id: VehicleTypeId) -> &VehicleType {
        &self.types[id]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_built_in_type_is_in_its_kinds_row_and_fits_its_swept_envelope() {
        for kind in VehicleKind::ALL {
            let (vehicle_type, body) = (kind.built_in_type(), kind.body());
            let envelope = vehicle_type.size().envelope();
            assert_eq!(vehicle_type.kind, kind);
            assert!(body.front_m() <= envelope.front_m + 1e-5 && body.rear_overhang_m <= envelope.rear_m, "{kind:?}");
            assert!(body.width_m <= 2.0 * envelope.half_width_m, "{kind:?}");
        }
    }
}
