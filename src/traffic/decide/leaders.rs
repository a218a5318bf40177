//! Chooses the two leaders that the kernel follows for a vehicle, out of all that the vehicle must stay behind.

use crate::traffic::model::braking::{self, LINE_MARGIN_M, LeaderGap};
use crate::traffic::model::idm::Idm;
use crate::traffic::motion::plan::{PlannedLeader, ReplanInterval};
use crate::traffic::motion::schedule::DECISION_PERIOD_S;
use crate::traffic::state::occupant::OccupantId;

/// A leader that causes less deceleration than this cannot come to matter before the next periodic decision.
const NEGLIGIBLE_M_S2: f32 = 0.3;

/// The driver who follows.
#[derive(Clone, Copy)]
pub(super) struct Follower {
    pub idm: Idm<f32>,
    pub speed_m_s: f32,
    pub free_road_m_s2: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Leader {
    pub planned: PlannedLeader,
    pub occupant: OccupantId,
    pub speed_m_s: f32,
    /// Whether the same vehicle is also followed in an earlier lane, which is enough until it leaves that lane.
    pub is_redundant: bool,
}

impl Follower {
    /// The acceleration that a leader allows now.
    #[inline]
    pub(super) fn allowed_m_s2(&self, leader: &Leader) -> f32 {
        let PlannedLeader { gap_m, time_gap_relief_s, to_conflict_m, .. } = leader.planned;
        let gap = LeaderGap { gap_m, speed_m_s: leader.speed_m_s, time_gap_relief_s, to_conflict_m };
        braking::follow_or_stop_short(&self.idm, self.speed_m_s, self.free_road_m_s2, gap)
    }

    #[inline]
    pub(super) fn is_held_back_to(&self, allowed_m_s2: f32) -> bool {
        allowed_m_s2 < self.free_road_m_s2 - NEGLIGIBLE_M_S2
    }

    /// Whether the conflict with a leader may come within the horizon before the next periodic decision.
    fn nears_conflict_with(&self, leader: &Leader) -> bool {
        let (soon_m_s, to_conflict_m) =
            (self.speed_m_s + self.idm.acceleration_m_s2 * DECISION_PERIOD_S, leader.planned.to_conflict_m);
        to_conflict_m > -LINE_MARGIN_M
            && braking::is_within_horizon(soon_m_s, to_conflict_m - soon_m_s * DECISION_PERIOD_S, self.idm.braking_m_s2)
    }
}

/// The leaders that are kept so far. Most vehicles have two at most, so none is weighed until a third turns up.
pub(super) struct LeaderPair {
    /// The first `count` are leaders, and any other constrains nobody.
    kept: [Leader; 2],
    count: usize,
    /// How soon a leader that was left out may come to matter.
    pub replan: ReplanInterval,
    /// Whether a kept leader hides another, which must be followed once the first is out of the way.
    pub hides_another: bool,
}

impl LeaderPair {
    #[inline(always)]
    pub(super) fn new(own: OccupantId) -> Self {
        let nobody = Leader { planned: PlannedLeader::NONE, occupant: own, speed_m_s: 0.0, is_redundant: false };
        Self { kept: [nobody; 2], count: 0, replan: ReplanInterval::WhenWoken, hides_another: false }
    }

    #[inline(always)]
    pub(super) fn add(&mut self, follower: &Follower, leader: Leader) {
        match self.kept.get_mut(self.count) {
            Some(free) => (*free, self.count) = (leader, self.count + 1),
            None => self.leave_one_out(follower, [self.kept[0], self.kept[1], leader]),
        }
    }

    /// Keeps the two leaders that allow the least acceleration, unless one is redundant.
    #[inline(never)]
    fn leave_one_out(&mut self, follower: &Follower, leaders: [Leader; 3]) {
        let left_out = match leaders.iter().rposition(|leader| leader.is_redundant) {
            Some(redundant) => {
                self.hides_another = true;
                redundant
            }
            None => {
                let allowed_m_s2 = leaders.each_ref().map(|leader| follower.allowed_m_s2(leader));
                let mildest = (0..2).fold(2, |best, it| if allowed_m_s2[it] > allowed_m_s2[best] { it } else { best });
                let may_matter =
                    follower.is_held_back_to(allowed_m_s2[mildest]) || follower.nears_conflict_with(&leaders[mildest]);
                self.replan =
                    self.replan.max(if may_matter { ReplanInterval::Frequent } else { ReplanInterval::Periodic });
                self.hides_another |= may_matter;
                mildest
            }
        };
        if let Some(kept) = self.kept.get_mut(left_out) {
            *kept = leaders[2];
        }
    }

    #[inline(always)]
    pub(super) fn planned(&self) -> [PlannedLeader; 2] {
        [self.kept[0].planned, self.kept[1].planned]
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Leader> {
        self.kept[..self.count].iter()
    }
}
