//! The history of a world's edits. Each step keeps all of them, which is little beside the world itself.

use std::sync::Arc;

use crate::roads::Edits;
use crate::world::World;

const STEPS_KEPT: usize = 1000;

pub(super) struct UndoHistory {
    past: Vec<Arc<Edits>>,
    future: Vec<Arc<Edits>>,
    /// Those that the scene's file has. None if it is known only that it has others.
    saved: Option<Arc<Edits>>,
}

impl UndoHistory {
    pub(super) fn new(saved: Option<Arc<Edits>>) -> Self {
        Self { past: Vec::new(), future: Vec::new(), saved }
    }

    /// Makes one step, unless it changes nothing.
    pub(super) fn edit<T>(&mut self, world: &mut World, change: impl FnOnce(&mut Edits) -> T) -> T {
        let before = Arc::clone(&world.scene().edits);
        let mut edits = Edits::clone(&before);
        let outcome = change(&mut edits);
        if edits != *before {
            self.past.drain(..self.past.len().saturating_sub(STEPS_KEPT));
            self.past.push(before);
            self.future.clear();
            world.edit(Arc::new(edits));
        }
        outcome
    }

    pub(super) fn undo(&mut self, world: &mut World) {
        step(&mut self.past, &mut self.future, world);
    }

    pub(super) fn redo(&mut self, world: &mut World) {
        step(&mut self.future, &mut self.past, world);
    }

    /// Whether there is anything to undo, and to redo.
    pub(super) fn has_steps(&self) -> [bool; 2] {
        [!self.past.is_empty(), !self.future.is_empty()]
    }

    /// After the world has refused an edit and gone back to earlier ones.
    pub(super) fn forget_refused(&mut self, world: &World) {
        let current = self.past.iter().position(|edits| Arc::ptr_eq(edits, &world.scene().edits));
        self.past.truncate(current.unwrap_or(self.past.len()));
        self.future.clear();
    }

    pub(super) fn mark_saved(&mut self, world: &World) {
        self.saved = Some(Arc::clone(&world.scene().edits));
    }

    pub(super) fn is_unsaved(&self, world: &World) -> bool {
        self.saved.as_ref().is_none_or(|saved| !Arc::ptr_eq(saved, &world.scene().edits))
    }
}

fn step(from: &mut Vec<Arc<Edits>>, to: &mut Vec<Arc<Edits>>, world: &mut World) {
    if let Some(edits) = from.pop() {
        to.push(Arc::clone(&world.scene().edits));
        world.edit(edits);
    }
}
