//! How a person walks among others: the heuristic of Moussaïd, Helbing and Theraulaz (2011), slowed by the density.
//!
//! A walker takes the direction that gets it nearest to its goal before its first collision, and keeps a time gap to
//! that collision.

use glam::Vec2;

/// The mean speed of people who have room, and the density in people a m² up to which they keep it. From there the
/// speed falls in a straight line. These fit the Jülich corridor experiments.
pub(crate) const FREE_SPEED_M_S: f32 = 1.33;
const FREE_DENSITY: f32 = 0.98;
const SPEED_LOSS_PER_DENSITY: f32 = 0.34;
const MIN_SPEED_SHARE: f32 = 0.22;
/// The density is measured from this far behind the walker to this far ahead, and over this width at most.
const DENSITY_WINDOW_M: [f32; 2] = [-0.7, 2.3];
const MAX_DENSITY_WIDTH_M: f32 = 3.5;
const HORIZON_M: f32 = 3.0;
const TIME_GAP_S: f32 = 0.45;
/// The directions that are tried, as the cosine and the sine of 10°, 22°, 38°, 58° and 82° to either side.
const DEVIATIONS: [Vec2; 5] = [
    Vec2::new(0.985, 0.174),
    Vec2::new(0.927, 0.375),
    Vec2::new(0.788, 0.616),
    Vec2::new(0.530, 0.848),
    Vec2::new(0.139, 0.990),
];

/// Another person, relative to the walker.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct NearbyPerson {
    pub offset: Vec2,
    pub velocity: Vec2,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Walker {
    /// The unit vector toward the goal.
    pub wish: Vec2,
    pub desired_speed_m_s: f32,
    /// The distance that the walker keeps between its centre and another's.
    pub spacing_m: f32,
    /// The unit direction of the walkway, and how far the walker's centre can move to its left and to its right.
    pub along: Vec2,
    pub room_m: [f32; 2],
}

impl Walker {
    pub(crate) fn choose_velocity(&self, others: &[NearbyPerson]) -> Vec2 {
        let speed_m_s = self.desired_speed_m_s * self.crowding_factor(others);
        let straight_m = self.distance_to_collision_m(self.wish, speed_m_s, others);
        if straight_m >= HORIZON_M {
            return self.wish * speed_m_s;
        }
        let shortfall_m2 = |free_m: f32, cosine: f32| free_m * (free_m - 2.0 * HORIZON_M * cosine);
        let mut best = (shortfall_m2(straight_m, 1.0), self.wish, straight_m);
        // The right comes first, so that two people who meet head on step to opposite sides.
        for turn in DEVIATIONS.into_iter().flat_map(|turn| [turn.with_y(-turn.y), turn]) {
            let direction = turn.rotate(self.wish);
            let sideways = self.along.perp_dot(direction);
            let to_edge_m = self.room_m[usize::from(sideways < 0.0)] / sideways.abs().max(1e-3);
            if shortfall_m2(to_edge_m.min(HORIZON_M * turn.x), turn.x) >= best.0 {
                continue;
            }
            let free_m = self.distance_to_collision_m(direction, speed_m_s, others).min(to_edge_m);
            if shortfall_m2(free_m, turn.x) < best.0 {
                best = (shortfall_m2(free_m, turn.x), direction, free_m);
            }
        }
        best.1 * speed_m_s.min(best.2 / TIME_GAP_S)
    }

    /// The share of its desired speed that the crowd ahead leaves to the walker.
    fn crowding_factor(&self, others: &[NearbyPerson]) -> f32 {
        const BODY_WIDTH_M: f32 = 0.5;
        let [behind_m, ahead_m] = DENSITY_WINDOW_M;
        let count = others.iter().filter(|other| (behind_m..ahead_m).contains(&other.offset.dot(self.along))).count();
        let width_m = (self.room_m[0] + self.room_m[1] + BODY_WIDTH_M).min(MAX_DENSITY_WIDTH_M);
        let density = (count + 1) as f32 / ((ahead_m - behind_m) * width_m);
        (1.0 - (density - FREE_DENSITY) * SPEED_LOSS_PER_DENSITY).clamp(MIN_SPEED_SHARE, 1.0)
    }

    /// How far the walker gets in a direction before it comes too near to someone, if they all keep their velocities.
    fn distance_to_collision_m(&self, direction: Vec2, speed_m_s: f32, others: &[NearbyPerson]) -> f32 {
        let times_s = others.iter().filter_map(|other| {
            let closing = direction * speed_m_s - other.velocity;
            let (approach, excess_m2) =
                (closing.dot(other.offset), other.offset.length_squared() - self.spacing_m.powi(2));
            let discriminant = approach * approach - closing.length_squared() * excess_m2;
            // Those behind look out for the walker, and not the other way round.
            (approach > 0.0 && discriminant > 0.0 && other.offset.dot(direction) > 0.0)
                .then(|| excess_m2.max(0.0) / (approach + discriminant.sqrt()))
        });
        times_s.fold(HORIZON_M, |free_m, time_s| free_m.min(time_s * speed_m_s))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The mean speed along an endless corridor 1.8 m wide, and the share of samples with someone within 0.3 m.
    fn walk_corridor(density: f32, is_two_way: bool) -> (f32, f32) {
        let (length_m, half_m, mut random) = (30.0, 0.65, fastrand::Rng::with_seed(1));
        let count = (density * length_m * 1.8) as usize;
        let place = |rank: usize| Vec2::new(rank as f32 / count as f32 * length_m, (rank % 3) as f32 * 0.6 - 0.6);
        let mut people: Vec<_> = (0..count).map(|rank| (place(rank), Vec2::ZERO, 0.85 + 0.3 * random.f32())).collect();
        let (mut speeds, mut close, steps) = (0.0, 0, 400);
        for rank in (0..steps).flat_map(|_| 0..count) {
            let (at, _, pace) = people[rank];
            let along = if is_two_way && rank % 2 == 0 { Vec2::NEG_X } else { Vec2::X };
            let wrapped = |to: Vec2| Vec2::new((to.x - at.x + 15.0).rem_euclid(length_m) - 15.0, to.y - at.y);
            let others = people.iter().enumerate().filter(|(other, _)| *other != rank);
            let others = others.map(|(_, it)| NearbyPerson { offset: wrapped(it.0), velocity: it.1 });
            let others: Vec<_> = others.filter(|other| other.offset.length() < 3.0).collect();
            let left_m = at.y * along.x;
            let wish = if is_two_way { (along * 2.5 - along.perp() * (0.4 + left_m)).normalize() } else { along };
            let room_m = [half_m - left_m, half_m + left_m];
            let walker = Walker { wish, desired_speed_m_s: FREE_SPEED_M_S * pace, spacing_m: 0.5, along, room_m };
            let velocity = walker.choose_velocity(&others);
            let next = at + velocity * 0.2;
            people[rank] = (next.with_y(next.y.clamp(-half_m, half_m)), velocity, pace);
            speeds += velocity.dot(along);
            close += usize::from(others.iter().any(|other| other.offset.length() < 0.3));
        }
        (speeds / (steps * count) as f32, close as f32 / (steps * count) as f32)
    }

    #[test]
    fn speeds_in_a_corridor_match_the_juelich_experiments() {
        for (density, published_m_s) in [(0.2, 1.33), (0.7, 1.33), (1.56, 0.99), (3.06, 0.30)] {
            let (speed_m_s, _) = walk_corridor(density, false);
            println!("{density} people a m²: {speed_m_s:.2} m/s, against {published_m_s}");
            assert!((speed_m_s - published_m_s).abs() < 0.12, "{speed_m_s} m/s at {density}");
        }
    }

    #[test]
    fn opposing_streams_pass_each_other_without_touching() {
        let (speed_m_s, close_share) = walk_corridor(0.5, true);
        assert!(speed_m_s > 1.1 && close_share < 0.01, "{speed_m_s} m/s, {close_share}");
    }
}
