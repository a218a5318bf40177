//! Classing a turn by the directions in and out.

use glam::DVec2;
use serde::Serialize;

use crate::geom::Hermite;

/// cos 30°: anything gentler is straight on.
const STRAIGHT_ABOVE: f64 = 0.866;
/// cos 120°: anything sharper turns back.
const U_TURN_BELOW: f64 = -0.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Turn {
    Straight,
    Left,
    Right,
    #[serde(rename = "u-turn")]
    // RENAME: Back -> UTurn
    Back,
}

impl Turn {
    /// Both directions are unit vectors along the travel.
    pub(crate) fn between(heading_in: DVec2, heading_out: DVec2) -> Self {
        match heading_in.dot(heading_out) {
            dot if dot > STRAIGHT_ABOVE => Self::Straight,
            dot if dot < U_TURN_BELOW => Self::Back,
            _ if heading_in.perp_dot(heading_out) > 0.0 => Self::Left,
            _ => Self::Right,
        }
    }

    /// The length of the Hermite tangents over the chord's, for a turn of this class through this angle.
    pub(crate) fn arc_scale(self, turn_rad: f64) -> f64 {
        match self {
            Self::Straight => 1.0,
            Self::Left | Self::Right => Hermite::circular_scale(turn_rad),
            // A little flatter than a circle, which spreads the bend where the two ends are not abreast.
            Self::Back => 0.95 * Hermite::circular_scale(turn_rad),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn turns_are_classed_at_30_and_120_degrees() {
        use Turn::*;
        let cases = [(0, Straight), (29, Straight), (31, Left), (119, Left), (121, Back), (180, Back)];
        for (degrees, expected) in cases {
            let class = |degrees: i32| Turn::between(DVec2::X, DVec2::from_angle(f64::from(degrees).to_radians()));
            assert_eq!(class(degrees), expected);
            assert_eq!(class(-degrees), if expected == Left { Right } else { expected });
        }
    }
}
