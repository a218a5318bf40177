//! Which classes of vehicle may use a lane, a connector or a movement.

use std::ops::{BitAnd, BitAndAssign, BitOrAssign, Not, Range};

use super::envelope::EnvelopeSize;

/// The unit of access rules: a lane is open or closed to a whole class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum VehicleClass {
    Car,
    Van,
    Bus,
    Lorry,
}

impl VehicleClass {
    pub(crate) const ALL: [Self; 4] = [Self::Car, Self::Van, Self::Bus, Self::Lorry];

    /// The size of the envelope that is swept for vehicles of this class.
    pub(crate) const fn size(self) -> EnvelopeSize {
        match self {
            Self::Car | Self::Van => EnvelopeSize::Light,
            Self::Bus | Self::Lorry => EnvelopeSize::Heavy,
        }
    }
}

/// A set of vehicle classes, with one bit for each class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct AccessMask(u8);

impl AccessMask {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const ALL: Self = Self((1 << VehicleClass::ALL.len()) - 1);

    /// The classes whose envelope is no larger than `largest`. The mask is empty if `largest` is `None`.
    pub(crate) fn fitting(largest: Option<EnvelopeSize>) -> Self {
        VehicleClass::ALL.into_iter().filter(|class| Some(class.size()) <= largest).collect()
    }

    /// Whether the mask holds a class, or every class of another mask or of an envelope size.
    #[inline]
    pub(crate) fn allows(self, classes: impl Into<Self>) -> bool {
        classes.into().0 & !self.0 == 0
    }

    /// Whether the mask is that of a bus lane, which taxis and the like may share.
    #[inline]
    pub(crate) fn is_for_buses(self) -> bool {
        self & !Self::from(VehicleClass::Van) == VehicleClass::Bus.into()
    }

    /// Whether the mask holds any class at all.
    #[inline]
    pub(crate) fn is_open(self) -> bool {
        self != Self::NONE
    }

    /// The largest envelope among the allowed classes, which is the one that must be swept. `None` if closed to all.
    #[inline]
    pub(crate) fn largest_size(self) -> Option<EnvelopeSize> {
        EnvelopeSize::ALL.into_iter().rfind(|&size| (self & size.into()).is_open())
    }
}

impl From<VehicleClass> for AccessMask {
    #[inline]
    fn from(class: VehicleClass) -> Self {
        Self(1 << class as u8)
    }
}

impl From<EnvelopeSize> for AccessMask {
    /// Collects the classes that are swept with exactly this envelope.
    #[inline]
    fn from(size: EnvelopeSize) -> Self {
        VehicleClass::ALL.into_iter().filter(|class| class.size() == size).collect()
    }
}

impl FromIterator<VehicleClass> for AccessMask {
    #[inline]
    fn from_iter<I: IntoIterator<Item = VehicleClass>>(classes: I) -> Self {
        Self(classes.into_iter().fold(0, |bits, class| bits | Self::from(class).0))
    }
}

impl BitAnd for AccessMask {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitAndAssign for AccessMask {
    fn bitand_assign(&mut self, other: Self) {
        self.0 &= other.0;
    }
}

impl BitOrAssign for AccessMask {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl Not for AccessMask {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0 & Self::ALL.0)
    }
}

/// The numbers of one direction's lanes that only buses may use, on either side of the lanes for general traffic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct BusLanes {
    pub at_kerb: u8,
    pub inner: u8,
}

impl BusLanes {
    pub(crate) fn count(self) -> u8 {
        self.at_kerb + self.inner
    }

    /// The indices from the kerb of the lanes for general traffic, in a direction that has `lanes` lanes in all.
    pub(crate) fn general_lanes(self, lanes: u8) -> Range<usize> {
        usize::from(self.at_kerb)..usize::from(lanes - self.inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mask_for_an_envelope_allows_every_class_that_fits_in_it() {
        let allowed = |largest| VehicleClass::ALL.map(|class| AccessMask::fitting(largest).allows(class));
        assert_eq!(allowed(None), [false; 4]);
        assert_eq!(allowed(Some(EnvelopeSize::Light)), [true, true, false, false]);
        assert_eq!(allowed(Some(EnvelopeSize::Heavy)), [true; 4]);
    }

    #[test]
    fn a_bus_lane_is_closed_to_cars_and_lorries_and_swept_with_the_heavy_envelope() {
        let bus_lane = AccessMask::from(VehicleClass::Bus);
        assert_eq!(VehicleClass::ALL.map(|class| bus_lane.allows(class)), [false, false, true, false]);
        assert_eq!(bus_lane.largest_size(), Some(EnvelopeSize::Heavy));
    }
}
