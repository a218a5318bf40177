//! The types of vehicle, and how each is built.

use serde::{Deserialize, Serialize};

use crate::roads::network::Size;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum VehicleKind {
    Car,
    Van,
    Bus,
    Lorry,
}

/// The rigid box that a vehicle fills, mirrors included.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Body {
    pub length_m: f32,
    pub width_m: f32,
    pub height_m: f32,
    pub wheelbase_m: f32,
    /// From the tail to the rear axle.
    pub rear_overhang_m: f32,
}

impl Body {
    /// From the rear axle to the nose.
    pub(crate) const fn front_m(&self) -> f32 {
        self.length_m - self.rear_overhang_m
    }

    /// From the rear axle to the middle.
    pub(super) const fn axle_to_centre_m(&self) -> f32 {
        self.length_m / 2.0 - self.rear_overhang_m
    }

    /// From the rear axle to the tail and to the nose.
    pub(super) const fn extents_m(&self) -> [f32; 2] {
        [self.rear_overhang_m, self.front_m()]
    }
}

impl VehicleKind {
    pub(crate) const ALL: [Self; 4] = [Self::Car, Self::Van, Self::Bus, Self::Lorry];

    pub(crate) const fn name(self) -> &'static str {
        match self {
            Self::Car => "car",
            Self::Van => "van",
            Self::Bus => "bus",
            Self::Lorry => "lorry",
        }
    }

    #[inline]
    pub(crate) const fn size(self) -> Size {
        match self {
            Self::Car | Self::Van => Size::Light,
            Self::Bus | Self::Lorry => Size::Heavy,
        }
    }

    /// Of the rear axle's path, with the wheel at full lock.
    #[inline]
    pub(super) const fn lock_curvature(self) -> f32 {
        match self.size() {
            Size::Light => 1.0 / 3.5,
            Size::Heavy => 1.0 / 5.8,
        }
    }

    #[inline]
    pub(crate) const fn body(self) -> Body {
        let (length_m, width_m, height_m, wheelbase_m, rear_overhang_m) = match self {
            Self::Car => (4.4, 1.8, 1.45, 2.65, 0.9),
            Self::Van => (5.2, 1.95, 2.2, 3.1, 1.2),
            Self::Bus => (10.5, 2.5, 3.1, 5.4, 3.0),
            Self::Lorry => (8.5, 2.45, 3.4, 4.8, 2.3),
        };
        Body { length_m, width_m, height_m, wheelbase_m, rear_overhang_m }
    }
}
