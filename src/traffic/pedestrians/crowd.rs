//! The table of the people who are on foot.

use super::neighbour_grid::{NeighbourBuffer, NeighbourGrid};
use super::person::{Person, PersonId, Stride};
use crate::geom::IdVec;

#[derive(Default)]
pub(super) struct Crowd {
    pub people: IdVec<PersonId, Person>,
    pub strides: IdVec<PersonId, Stride>,
    pub grid: NeighbourGrid,
    pub nearby: NeighbourBuffer,
    free_slots: Vec<PersonId>,
}

impl Crowd {
    pub(super) fn count(&self) -> u32 {
        (self.people.len() - self.free_slots.len()) as u32
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = PersonId> {
        self.strides.enumerated().filter(|(_, stride)| stride.is_somebody()).map(|(id, _)| id)
    }

    /// Takes an empty slot, whose route keeps its memory. Others see the person once the grid is next sorted.
    pub(super) fn take_slot(&mut self) -> PersonId {
        self.free_slots.pop().unwrap_or_else(|| {
            self.strides.push(Stride::NOBODY);
            self.people.push(Person::default())
        })
    }

    pub(super) fn free_slot(&mut self, id: PersonId) {
        (self.strides[id], self.people[id].claim) = (Stride::NOBODY, None);
        self.free_slots.push(id);
    }
}
