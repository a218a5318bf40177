//! Turn classification: straight, left, right or U-turn, from the dot and cross products of the headings in and out.
//!
//! The dot product gives the turn's sharpness, and the sign of the cross product gives its side. The class shapes the
//! turn's arc, sets the blinker and the lane arrows, and is listed in a route.

use glam::DVec2;
use serde::Serialize;

use crate::geom::Hermite;

/// The cosine of 30°. A turn whose dot product is above this counts as straight on.
pub(crate) const STRAIGHT_ABOVE_COSINE: f64 = 0.866;
/// The cosine of 120°. A turn whose dot product is below this counts as a U-turn.
pub(crate) const U_TURN_BELOW_COSINE: f64 = -0.5;

/// The class of a turn, as the driver sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[expect(clippy::enum_variant_names, reason = "U-turn is the usual term")]
pub(crate) enum Turn {
    Straight,
    Left,
    Right,
    #[serde(rename = "u-turn")]
    UTurn,
}

impl Turn {
    /// Classifies the turn between two headings, which are unit vectors in the direction of travel.
    pub(crate) fn between(heading_in: DVec2, heading_out: DVec2) -> Self {
        match heading_in.dot(heading_out) {
            dot if dot > STRAIGHT_ABOVE_COSINE => Self::Straight,
            dot if dot < U_TURN_BELOW_COSINE => Self::UTurn,
            _ if heading_in.perp_dot(heading_out) > 0.0 => Self::Left,
            _ => Self::Right,
        }
    }

    /// The ratio of the Hermite tangents' length to the chord's length, for a turn of this class through `turn_rad`.
    pub(crate) fn arc_scale(self, turn_rad: f64) -> f64 {
        match self {
            Self::Straight => 1.0,
            Self::Left | Self::Right => Hermite::circular_scale(turn_rad),
            // A U-turn is a little flatter than a circle, which spreads the bend where the two ends are not side by
            // side.
            Self::UTurn => 0.95 * Hermite::circular_scale(turn_rad),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_class_of_a_turn_changes_at_30_and_120_degrees() {
        use Turn::*;
        let cases = [(0, Straight), (29, Straight), (31, Left), (119, Left), (121, UTurn), (180, UTurn)];
        for (degrees, expected) in cases {
            let class = |degrees: i32| Turn::between(DVec2::X, DVec2::from_angle(f64::from(degrees).to_radians()));
            assert_eq!(class(degrees), expected);
            assert_eq!(class(-degrees), if expected == Left { Right } else { expected });
        }
    }
}
