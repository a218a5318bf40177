//! The groups of turns that a junction's signals control together.

/// The number of a set of connectors that one signal head controls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SignalGroup(u8);

impl SignalGroup {
    /// The set of all the groups of turns across oncoming traffic.
    pub(crate) const ACROSS_ONCOMING: u64 = 0xAAAA_AAAA_AAAA_AAAA;

    /// The set that stands for the people at a crossing between junctions, whose two arms use only the first groups.
    pub(crate) const PEDESTRIANS: u64 = 1 << 62;

    /// The group of one arm's turns across oncoming traffic, or the group of all the arm's other turns.
    pub(crate) fn new(arm: usize, across_oncoming: bool) -> Self {
        // Beyond 32 arms, groups are shared. Safety is unaffected, since it rests on the conflicts and not on the
        // signals.
        Self((arm % 32 * 2) as u8 + u8::from(across_oncoming))
    }

    /// The group with a number. Beyond 64, groups are shared.
    pub(crate) fn numbered(number: usize) -> Self {
        Self((number % 64) as u8)
    }

    #[inline]
    pub(crate) fn bit(self) -> u64 {
        1 << self.0
    }
}
