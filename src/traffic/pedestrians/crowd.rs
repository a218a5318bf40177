//! The table of the people who are on foot, with the grid by which each finds those near it.

use glam::DVec2;

use super::person::{Person, PersonId, Stride};
use crate::geom::IdVec;
use crate::traffic::clock::TickClock;
use crate::traffic::model::walking::NearbyPerson;

/// A search looks at the four cells round a point, and so finds everyone within half a cell of it.
const CELL_M: f64 = 4.0;
/// People who are further apart in height than this do not meet.
const SAME_LEVEL_M: f32 = 2.0;

#[derive(Default)]
pub(super) struct Crowd {
    pub people: IdVec<PersonId, Person>,
    pub strides: IdVec<PersonId, Stride>,
    free_slots: Vec<PersonId>,
    /// The first person in each bucket of cells, and the next one after each person. The grid wraps round.
    buckets: Vec<Option<PersonId>>,
    next_in_bucket: IdVec<PersonId, Option<PersonId>>,
    side_bits: u32,
}

impl Crowd {
    pub(super) fn count(&self) -> u32 {
        (self.people.len() - self.free_slots.len()) as u32
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = PersonId> {
        self.strides.enumerated().filter(|(_, stride)| stride.is_somebody()).map(|(id, _)| id)
    }

    /// Takes an empty slot, whose route keeps its memory. Others see the person from the next [`Self::sort_into_grid`].
    pub(super) fn take_slot(&mut self) -> PersonId {
        self.free_slots.pop().unwrap_or_else(|| {
            self.next_in_bucket.push(None);
            self.strides.push(Stride::NOBODY);
            self.people.push(Person::default())
        })
    }

    pub(super) fn free_slot(&mut self, id: PersonId) {
        (self.strides[id], self.people[id].claim) = (Stride::NOBODY, None);
        self.free_slots.push(id);
    }

    pub(super) fn sort_into_grid(&mut self, clock: TickClock) {
        self.side_bits = (self.people.len().max(1).ilog2() + 4) / 2;
        self.buckets.clear();
        self.buckets.resize(1 << (2 * self.side_bits), None);
        for (id, stride) in self.strides.enumerated().filter(|(_, stride)| stride.is_somebody()) {
            let bucket = bucket_at(stride.position(clock), self.side_bits);
            self.next_in_bucket[id] = self.buckets[bucket].replace(id);
        }
    }

    /// Visits the people within 2 m of `centre`, and some a little further, as seen from `position` at the height `z`.
    #[inline]
    pub(super) fn visit_near(
        &self,
        centre: DVec2,
        (position, z): (DVec2, f32),
        clock: TickClock,
        mut visit: impl FnMut(PersonId, NearbyPerson),
    ) {
        for corner in [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]] {
            let bucket = bucket_at(centre + DVec2::from(corner) * (CELL_M / 2.0), self.side_bits);
            let mut next = self.buckets.get(bucket).copied().flatten();
            while let Some(id) = next {
                let stride = &self.strides[id];
                let offset = (stride.position(clock) - position).as_vec2();
                if (stride.z - z).abs() < SAME_LEVEL_M && offset.length_squared() < (CELL_M * CELL_M) as f32 {
                    visit(id, NearbyPerson { offset, velocity: stride.velocity });
                }
                next = self.next_in_bucket[id];
            }
        }
    }
}

#[inline]
fn bucket_at(position: DVec2, side_bits: u32) -> usize {
    // The offset makes every coordinate positive, so that truncation can stand in for the slower floor.
    let cell = (position * (1.0 / CELL_M) + 4e9).as_i64vec2() & ((1 << side_bits) - 1);
    (cell.y << side_bits | cell.x) as usize
}
