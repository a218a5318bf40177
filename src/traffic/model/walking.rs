//! How a person walks among others: the heuristic of Moussaïd, Helbing and Theraulaz (2011), slowed by the density.
//!
//! A walker takes the direction that gets it nearest to its goal before its first collision, and keeps a time gap to
//! that collision.

use glam::{Vec2, Vec4, vec4};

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
/// The directions that are tried, four at a time, as the cosines and the sines of their angles: 10°, 22°, 38°, 58° and
/// 82° to either side. The right comes first, so that two people who meet head on step to opposite sides.
const DEVIATIONS: [[Vec4; 2]; 3] = [
    [vec4(0.985, 0.985, 0.927, 0.927), vec4(-0.174, 0.174, -0.375, 0.375)],
    [vec4(0.788, 0.788, 0.530, 0.530), vec4(-0.616, 0.616, -0.848, 0.848)],
    [vec4(0.139, 0.139, 0.139, 0.139), vec4(-0.990, 0.990, -0.990, 0.990)],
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

/// The way that a walker has chosen.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ChosenVelocity {
    pub velocity: Vec2,
    /// The distance to the first collision that way, or to the horizon.
    pub free_m: f32,
}

impl Walker {
    pub(crate) fn choose(&self, others: &[NearbyPerson]) -> ChosenVelocity {
        if self.desired_speed_m_s == 0.0 {
            return ChosenVelocity { velocity: self.step_aside(others), free_m: 0.0 };
        }
        let speed_m_s = self.desired_speed_m_s * self.crowding_factor(others);
        let straight_m =
            self.distances_to_collision_m([Vec4::splat(self.wish.x), Vec4::splat(self.wish.y)], speed_m_s, others).x;
        if straight_m >= HORIZON_M {
            return ChosenVelocity { velocity: self.wish * speed_m_s, free_m: HORIZON_M };
        }
        let shortfalls_m2 = |free_m: Vec4, cosines: Vec4| free_m * (free_m - 2.0 * HORIZON_M * cosines);
        let mut best = (shortfalls_m2(Vec4::splat(straight_m), Vec4::ONE).x, self.wish, straight_m);
        for [cosines, sines] in DEVIATIONS {
            let [x, y] = [cosines * self.wish.x - sines * self.wish.y, cosines * self.wish.y + sines * self.wish.x];
            let sideways = y * self.along.x - x * self.along.y;
            let room_m =
                Vec4::select(sideways.cmplt(Vec4::ZERO), Vec4::splat(self.room_m[1]), Vec4::splat(self.room_m[0]));
            let to_edge_m = room_m / sideways.abs().max(Vec4::splat(1e-3));
            if shortfalls_m2(to_edge_m.min(HORIZON_M * cosines), cosines).min_element() >= best.0 {
                continue;
            }
            let free_m = self.distances_to_collision_m([x, y], speed_m_s, others).min(to_edge_m);
            let shortfalls_m2 = shortfalls_m2(free_m, cosines);
            let least = shortfalls_m2.min_position();
            if shortfalls_m2[least] < best.0 {
                best = (shortfalls_m2[least], Vec2::new(x[least], y[least]), free_m[least]);
            }
        }
        ChosenVelocity { velocity: best.1 * speed_m_s.min(best.2 / TIME_GAP_S), free_m: best.2 }
    }

    /// The velocity at which someone who stands shuffles away from those who are too near.
    fn step_aside(&self, others: &[NearbyPerson]) -> Vec2 {
        const SHUFFLE_M_S: f32 = 0.3;
        const LEAST_ROOM_M: f32 = 0.55;
        let too_near = others.iter().filter(|other| other.offset.length_squared() < LEAST_ROOM_M * LEAST_ROOM_M);
        -too_near.map(|other| other.offset.normalize_or(self.wish)).sum::<Vec2>().normalize_or_zero() * SHUFFLE_M_S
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

    /// How far the walker gets in each of four directions before it comes too near to someone, if they all keep their
    /// velocities.
    #[inline]
    fn distances_to_collision_m(&self, [x, y]: [Vec4; 2], speed_m_s: f32, others: &[NearbyPerson]) -> Vec4 {
        let mut times_s = Vec4::splat(f32::MAX);
        for &NearbyPerson { offset, velocity } in others {
            let [closing_x, closing_y] = [x * speed_m_s - velocity.x, y * speed_m_s - velocity.y];
            let (approach, excess_m2) =
                (closing_x * offset.x + closing_y * offset.y, offset.length_squared() - self.spacing_m.powi(2));
            let discriminant = approach * approach - (closing_x * closing_x + closing_y * closing_y) * excess_m2;
            // Those behind look out for the walker, and not the other way round.
            let collides = approach.min(discriminant).min(x * offset.x + y * offset.y).cmpgt(Vec4::ZERO);
            times_s =
                Vec4::select(collides, times_s.min(excess_m2.max(0.0) / (approach + discriminant.sqrt())), times_s);
        }
        (times_s * speed_m_s).min(Vec4::splat(HORIZON_M))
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
            let velocity = walker.choose(&others).velocity;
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
