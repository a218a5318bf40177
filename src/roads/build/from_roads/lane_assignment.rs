//! Assigns the lanes that arrive at a junction to the lanes of each exit.

use std::ops::Range;

use crate::roads::{LaneArrows, Side};

/// An exit within this angle of straight ahead can be the main exit, which gets the through lanes.
const MAIN_EXIT_RAD: f64 = 0.8;

pub(super) struct JunctionExit {
    /// The angle of the turn into the exit, which is positive away from the kerb.
    pub across_rad: f64,
    pub lanes: usize,
    /// Whether the exit continues round a roundabout.
    pub circulates: bool,
    /// Whether another arm's traffic joins the exit from the kerb side, so that this arm's traffic keeps to the far
    /// lanes.
    pub joined_from_kerb: bool,
    /// Whether the lanes that end here are those by the kerb, as an acceleration lane is, and not the innermost ones.
    pub drops_kerb_lanes: bool,
    /// Whether the exit is too short to change lanes on, so that every one of its lanes must be reachable.
    pub is_short: bool,
}

/// Whether a lane is marked for the turn toward the kerb, for straight ahead, and for the turn across oncoming traffic.
pub(super) type KerbwiseArrows = [bool; 3];

/// Converts `arrows`, which are listed from the driver's left to right, into a list from the kerb inward.
pub(super) fn kerbwise_arrows(arrows: &[LaneArrows], drive_on: Side) -> Vec<KerbwiseArrows> {
    let through = |lane: &LaneArrows| lane.through || !lane.left && !lane.right;
    match drive_on {
        Side::Left => arrows.iter().map(|lane| [lane.left, through(lane), lane.right]).collect(),
        Side::Right => arrows.iter().rev().map(|lane| [lane.right, through(lane), lane.left]).collect(),
    }
}

/// The range of lanes whose arrows point to an exit.
fn marked_lanes(kerbwise: &[KerbwiseArrows], exits: &[JunctionExit], exit: &JunctionExit) -> Option<Range<usize>> {
    let shown: Vec<usize> = (0..3).filter(|&turn| kerbwise.iter().any(|lane| lane[turn])).collect();
    // If there are as many kinds of arrow as exits, arrows and exits pair off in order, which also suits forks of any
    // angle.
    let turn = match exit.across_rad {
        own if shown.len() == exits.len() => shown[exits.iter().filter(|other| other.across_rad < own).count()],
        own if own.abs() < MAIN_EXIT_RAD => 1,
        own => 2 * usize::from(own > 0.0),
    };
    Some(kerbwise.iter().position(|lane| lane[turn])?..kerbwise.iter().rposition(|lane| lane[turn])? + 1)
}

/// For each exit, lists pairs of an entry lane and an exit lane, both counted from the kerb. Every entry lane is used.
///
/// The arrows in `kerbwise` are followed if every lane has an entry there and they leave no lane without an exit.
pub(super) fn assign_lanes(
    lanes: usize,
    exits: &[JunctionExit],
    kerbwise: &[KerbwiseArrows],
) -> Vec<Vec<(usize, usize)>> {
    let marked: Vec<Option<Range<usize>>> = exits.iter().map(|exit| marked_lanes(kerbwise, exits, exit)).collect();
    let usable =
        kerbwise.len() == lanes && (0..lanes).all(|lane| marked.iter().flatten().any(|from| from.contains(&lane)));
    let merit = |exit: &JunctionExit| {
        f64::from(exit.circulates) * 100.0 + exit.lanes.min(lanes) as f64 * 0.5 - exit.across_rad.abs()
    };
    let main = exits
        .iter()
        .filter(|exit| exits.len() == 1 || exit.circulates || exit.across_rad.abs() < MAIN_EXIT_RAD)
        .max_by(|a, b| merit(a).total_cmp(&merit(b)));
    let divide_rad = main.map_or(0.0, |main| main.across_rad);
    let is_main = |exit: &JunctionExit| main.is_some_and(|main| std::ptr::eq(main, exit));
    let has_far = exits.iter().any(|exit| !is_main(exit) && exit.across_rad >= divide_rad);
    let has_near = exits.iter().any(|exit| !is_main(exit) && exit.across_rad < divide_rad);

    // Lanes that the main exit does not need are given to the turns, first to the turn across oncoming traffic.
    let (near_lanes, far_lanes, through) = match main {
        Some(main) => {
            let spare = lanes.saturating_sub(main.lanes);
            let far = if !has_far {
                0
            } else if has_near {
                spare.div_ceil(2)
            } else {
                spare
            };
            let near = if has_near { spare - far } else { 0 };
            (near.max(1), far.max(1), near..lanes - far)
        }
        None if has_far && has_near => (lanes.div_ceil(2), (lanes / 2).max(1), 0..0),
        None => (lanes, lanes, 0..0),
    };
    let pairs = |(exit, marked): (&JunctionExit, Option<Range<usize>>)| {
        let (from, far_aligned) = match exit {
            _ if is_main(exit) => (through.clone(), exit.joined_from_kerb || exit.across_rad > MAIN_EXIT_RAD),
            _ if exit.across_rad < divide_rad => (0..near_lanes, false),
            _ => (lanes - far_lanes..lanes, true),
        };
        let from = marked.filter(|_| usable).unwrap_or(from);
        let shift = if far_aligned { exit.lanes.saturating_sub(from.len()) } else { 0 };
        let dropped = if exit.drops_kerb_lanes { from.len().saturating_sub(exit.lanes) } else { 0 };
        let mut pairs: Vec<_> = from
            .clone()
            .map(|lane| (lane, (lane - from.start + shift).saturating_sub(dropped).min(exit.lanes - 1)))
            .collect();
        if exit.is_short {
            pairs.extend((0..shift).map(|to| (from.start, to)));
            pairs.extend((shift + from.len()..exit.lanes).map(|to| (from.end - 1, to)));
        }
        pairs
    };
    exits.iter().zip(marked).map(pairs).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn exit(across_deg: f64, lanes: usize) -> JunctionExit {
        JunctionExit {
            across_rad: across_deg.to_radians(),
            lanes,
            circulates: false,
            joined_from_kerb: false,
            drops_kerb_lanes: false,
            is_short: false,
        }
    }

    #[test]
    fn turns_leave_from_the_outer_lanes_and_a_spare_lane_serves_the_turn_across_traffic() {
        let crossing = [exit(-90.0, 2), exit(0.0, 2), exit(90.0, 2)];
        assert_eq!(assign_lanes(2, &crossing, &[]), [vec![(0, 0)], vec![(0, 0), (1, 1)], vec![(1, 1)]]);
        assert_eq!(assign_lanes(3, &crossing, &[]), [vec![(0, 0)], vec![(0, 0), (1, 1)], vec![(2, 1)]]);
    }

    #[test]
    fn arrows_say_which_lanes_turn_on_either_side_of_the_road() {
        let [left, through, right] =
            [0, 1, 2].map(|turn| LaneArrows { left: turn == 0, through: turn == 1, right: turn == 2 });
        let crossing = [exit(-90.0, 2), exit(0.0, 2), exit(90.0, 2)];
        let two_across = [vec![(0, 0)], vec![(1, 0)], vec![(2, 0), (3, 1)]];
        assert_eq!(
            assign_lanes(4, &crossing, &kerbwise_arrows(&[left, left, through, right], Side::Right)),
            two_across
        );
        assert_eq!(
            assign_lanes(4, &crossing, &kerbwise_arrows(&[left, through, right, right], Side::Left)),
            two_across
        );
        let fork = [exit(-8.0, 2), exit(0.0, 3)];
        let pairs = assign_lanes(3, &fork, &kerbwise_arrows(&[through, right, right], Side::Right));
        assert_eq!(pairs, [vec![(0, 0), (1, 1)], vec![(2, 0)]]);
    }

    #[test]
    fn every_entry_lane_and_every_exit_gets_a_connection() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let lanes = random.usize(1..=5);
            let exits: Vec<JunctionExit> = (0..random.usize(1..=4))
                .map(|_| JunctionExit {
                    is_short: random.bool(),
                    ..exit(random.f64() * 300.0 - 150.0, random.usize(1..=4))
                })
                .collect();
            let kerbwise: Vec<KerbwiseArrows> =
                (0..random.usize(0..=5)).map(|_| [(); 3].map(|()| random.bool())).collect();
            let pairs = assign_lanes(lanes, &exits, &kerbwise);
            assert!((0..lanes).all(|lane| pairs.iter().flatten().any(|pair| pair.0 == lane)));
            for (exit, pairs) in exits.iter().zip(&pairs) {
                assert!(!pairs.is_empty() && pairs.iter().all(|&(from, to)| from < lanes && to < exit.lanes));
                assert!(!exit.is_short || (0..exit.lanes).all(|lane| pairs.iter().any(|pair| pair.1 == lane)));
            }
        }
    }
}
