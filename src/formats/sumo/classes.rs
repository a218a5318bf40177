//! SUMO's vehicle classes, and how they map onto the four classes of the traffic.

use super::xml::Element;
use crate::roads::{AccessMask, VehicleClass};
use crate::traffic::VehicleKind;

/// The classes that are simulated, each with the kind that it is drawn as.
const SIMULATED: [(&str, VehicleKind); 17] = [
    ("passenger", VehicleKind::Car),
    ("delivery", VehicleKind::Van),
    ("bus", VehicleKind::Bus),
    ("truck", VehicleKind::Lorry),
    ("ignoring", VehicleKind::Car),
    ("private", VehicleKind::Car),
    ("emergency", VehicleKind::Van),
    ("authority", VehicleKind::Car),
    ("army", VehicleKind::Car),
    ("vip", VehicleKind::Car),
    ("hov", VehicleKind::Car),
    ("taxi", VehicleKind::Car),
    ("evehicle", VehicleKind::Car),
    ("custom1", VehicleKind::Car),
    ("custom2", VehicleKind::Car),
    ("coach", VehicleKind::Bus),
    ("trailer", VehicleKind::Lorry),
];

/// One of the simulated classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct SumoClass(u8);

impl SumoClass {
    pub(super) const PASSENGER: Self = Self(0);
    /// The class that may use every lane.
    pub(super) const IGNORING: Self = Self(4);

    /// `None` for a class that is not simulated.
    pub(super) fn named(name: &str) -> Option<Self> {
        SIMULATED.iter().position(|(known, _)| *known == name).map(|index| Self(index as u8))
    }

    pub(super) fn kind(self) -> VehicleKind {
        SIMULATED[usize::from(self.0)].1
    }

    /// The traffic's class. Every light class but `passenger` shares the vans' class, and so may have other lanes.
    pub(super) fn slot(self) -> VehicleClass {
        match self.kind() {
            VehicleKind::Car if self != Self::PASSENGER => VehicleClass::Van,
            kind => kind.built_in_type().class,
        }
    }
}

/// The classes that a lane or a connection admits.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Permissions(u32);

impl Permissions {
    const ALL: Self = Self(u32::MAX);

    /// Reads `allow` and `disallow`.
    pub(super) fn of(element: &Element) -> Self {
        let listed = |names: &str| match names {
            "all" => Self::ALL,
            _ => names.split_whitespace().filter_map(SumoClass::named).fold(Self(0), Self::with),
        };
        match (element.get("allow").filter(|names| !names.is_empty()), element.get("disallow")) {
            (Some(names), _) => listed(names),
            (None, Some(names)) => Self(!listed(names).0),
            (None, None) => Self::ALL,
        }
    }

    pub(super) fn with(self, class: SumoClass) -> Self {
        Self(self.0 | 1 << class.0)
    }

    pub(super) fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// A pavement or a track that admits no simulated class is closed even to `ignoring`, since it is not built.
    pub(super) fn allows(self, class: SumoClass) -> bool {
        let simulated = self.0 & ((1 << SIMULATED.len()) - 1) & !(1 << SumoClass::IGNORING.0);
        if class == SumoClass::IGNORING { simulated != 0 } else { self.0 >> class.0 & 1 == 1 }
    }
}

/// For each class of the traffic, SUMO's classes that stand for it in one scenario.
pub(super) struct ClassSlots(Vec<SumoClass>);

impl ClassSlots {
    /// A class of the traffic that the scenario does not use stands for its usual counterpart.
    pub(super) fn new(used: impl Iterator<Item = SumoClass>) -> Self {
        let mut classes: Vec<SumoClass> = used.collect();
        for usual in (0..VehicleClass::ALL.len() as u8).map(SumoClass) {
            if classes.iter().all(|class| class.slot() != usual.slot()) {
                classes.push(usual);
            }
        }
        classes.sort_unstable();
        classes.dedup();
        Self(classes)
    }

    pub(super) fn access(&self, permissions: Permissions) -> AccessMask {
        self.0.iter().filter(|&&class| permissions.allows(class)).map(|class| class.slot()).collect()
    }
}
