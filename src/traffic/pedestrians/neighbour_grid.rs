//! The grid by which a person finds the others near it.

use glam::{DVec2, Vec2};

use super::person::{PersonId, Stride};
use crate::geom::{Id, IdVec};
use crate::traffic::clock::{Tick, TickClock};
use crate::traffic::model::walking::NearbyPerson;

/// A search looks at the four cells round a point, and so finds everyone within half a cell of it.
const CELL_M: f64 = 4.0;
/// A search leaves out the people who are further than this from its point.
const REACH_M: f32 = 2.7;
/// People who are further apart in height than this do not meet.
const SAME_LEVEL_M: f32 = 2.0;
const MAX_NEARBY: usize = 32;

/// The room for the result of one search, with a spare place for the entries that are not kept.
pub(super) struct NeighbourBuffer([NearbyPerson; MAX_NEARBY + 1]);

impl Default for NeighbourBuffer {
    fn default() -> Self {
        Self([NearbyPerson::default(); MAX_NEARBY + 1])
    }
}

/// A copy of a person's stride, which starts at the tick of the last sort.
#[derive(Clone, Copy)]
struct GridEntry {
    position: DVec2,
    velocity: Vec2,
    z: f32,
    id: PersonId,
}

/// The cells are numbered row by row and wrap round, so that two cells side by side are one slice of the entries.
#[derive(Default)]
pub(super) struct NeighbourGrid {
    entries: Vec<GridEntry>,
    /// The index of each bucket's first entry, and then the number of entries.
    starts: Vec<u32>,
    /// The index of each person's entry. It is stale for a slot that has been empty since the last sort.
    ranks: IdVec<PersonId, u32>,
    side_bits: u32,
    sorted_at: Tick,
}

impl NeighbourGrid {
    /// Files everyone afresh, by a counting sort.
    pub(super) fn sort(&mut self, strides: &IdVec<PersonId, Stride>, clock: TickClock) {
        (self.side_bits, self.sorted_at) = ((strides.len().max(2).ilog2() + 3) / 2, clock.now());
        self.starts.clear();
        self.starts.resize((1 << (2 * self.side_bits)) + 1, 0);
        (self.ranks.len()..strides.len()).for_each(|_| _ = self.ranks.push(0));
        let people = || strides.enumerated().filter(|(_, stride)| stride.is_somebody());
        let Some((first, stride)) = people().next() else { return self.entries.clear() };
        for (id, stride) in people() {
            let bucket = self.bucket_at(stride.position(clock));
            self.starts[bucket] += 1;
            self.ranks[id] = bucket as u32;
        }
        let mut count = 0;
        for start in &mut self.starts {
            count += *start;
            *start = count;
        }
        self.entries.resize(count as usize, self.entry(first, stride, clock));
        for (id, stride) in people() {
            let start = &mut self.starts[self.ranks[id] as usize];
            *start -= 1;
            self.ranks[id] = *start;
            self.entries[self.ranks[id] as usize] = self.entry(id, stride, clock);
        }
    }

    /// Lets others see a person's new stride at once, so that two people do not dodge the same way.
    #[inline]
    pub(super) fn update(&mut self, id: PersonId, stride: &Stride, clock: TickClock) {
        let (entry, rank) =
            (self.entry(id, stride, clock), self.ranks.get(id.index()).map_or(0, |&rank| rank as usize));
        if let Some(filed) = self.entries.get_mut(rank).filter(|filed| filed.id == id) {
            *filed = entry;
        }
    }

    /// The people within 2 m of a point `ahead` of `position`, and some a little further, as seen from `position` at
    /// the height `z`. They are written to `buffer`, and any beyond its length are left out.
    #[inline]
    pub(super) fn near<'a>(
        &self,
        (position, z): (DVec2, f32),
        (ahead, except): (Vec2, Option<PersonId>),
        clock: TickClock,
        buffer: &'a mut NeighbourBuffer,
    ) -> &'a [NearbyPerson] {
        if self.entries.is_empty() {
            return &[];
        }
        let (buckets, elapsed_s, mut count) = (self.starts.len() - 1, clock.seconds_since(self.sorted_at), 0);
        let corner = self.bucket_at(position + ahead.as_dvec2() - CELL_M / 2.0);
        for first in [corner, (corner + (1 << self.side_bits)) & (buckets - 1)] {
            let row = &self.entries[self.starts[first] as usize..self.starts[(first + 2).min(buckets)] as usize];
            let wrapped = &self.entries[..if first + 1 == buckets { self.starts[1] as usize } else { 0 }];
            // Every entry is written and only the near ones are counted, since a branch here cannot be predicted.
            row.iter().chain(wrapped).for_each(|entry| {
                let offset = (entry.position - position).as_vec2() + entry.velocity * elapsed_s;
                buffer.0[count.min(MAX_NEARBY)] = NearbyPerson { offset, velocity: entry.velocity };
                count += usize::from(
                    (offset.distance_squared(ahead) < REACH_M * REACH_M)
                        & ((entry.z - z).abs() < SAME_LEVEL_M)
                        & (Some(entry.id) != except),
                );
            });
        }
        &buffer.0[..count.min(MAX_NEARBY)]
    }

    #[inline]
    fn entry(&self, id: PersonId, stride: &Stride, clock: TickClock) -> GridEntry {
        let since_s = clock.seconds_since(stride.since) - clock.seconds_since(self.sorted_at);
        let position = stride.start + (stride.velocity * since_s).as_dvec2();
        GridEntry { position, velocity: stride.velocity, z: stride.z, id }
    }

    #[inline]
    fn bucket_at(&self, position: DVec2) -> usize {
        // The offset makes every coordinate positive, so that truncation can stand in for the slower floor.
        let cell = (position * (1.0 / CELL_M) + 4e9).as_i64vec2();
        (((cell.y << self.side_bits) + cell.x) & ((1 << (2 * self.side_bits)) - 1)) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_finds_once_everyone_whom_brute_force_finds() {
        let (mut random, clock) = (fastrand::Rng::with_seed(1), TickClock::new(0.05));
        for count in [1, 2, 9, 700] {
            let mut place = || DVec2::new(random.f64(), random.f64()) * 90.0 - 45.0;
            let stride = |start| Stride { start, velocity: Vec2::ZERO, z: 0.0, since: 0, until: 4 };
            let strides: IdVec<PersonId, _> = (0..count).map(|_| stride(place())).collect();
            let mut grid = NeighbourGrid::default();
            grid.sort(&strides, clock);
            for at in (0..2000).map(|_| place()) {
                let buffer = &mut NeighbourBuffer::default();
                let found = grid.near((at, 0.0), (Vec2::X, None), clock, buffer);
                for stride in strides.iter().filter(|it| it.start.distance(at + DVec2::X) < 2.0) {
                    assert_eq!(
                        found.iter().filter(|it| it.offset == (stride.start - at).as_vec2()).count(),
                        1,
                        "{} from {at}",
                        stride.start
                    );
                }
            }
        }
    }
}
