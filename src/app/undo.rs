//! Undo and redo of road edits. Each step stores a whole copy of the edits, which is small beside the world itself.

use std::sync::Arc;

use crate::formats::SceneRevision;
use crate::roads::Edits;
use crate::world::World;

const MAX_UNDO_STEPS: usize = 1000;

pub(super) struct UndoHistory {
    undo_stack: Vec<Arc<Edits>>,
    redo_stack: Vec<Arc<Edits>>,
    /// The revision that the scene's file holds. `None` if it is unknown, as after an autosave has been restored.
    saved: Option<SceneRevision>,
}

impl UndoHistory {
    pub(super) fn new(saved: Option<SceneRevision>) -> Self {
        Self { undo_stack: Vec::new(), redo_stack: Vec::new(), saved }
    }

    /// Applies `change` to the world's edits as one undoable step. A change that alters nothing adds no step.
    pub(super) fn edit<T>(&mut self, world: &mut World, change: impl FnOnce(&mut Edits) -> T) -> T {
        let before = Arc::clone(&world.scene().edits);
        let mut edits = Edits::clone(&before);
        let outcome = change(&mut edits);
        if edits != *before {
            self.undo_stack.drain(..self.undo_stack.len().saturating_sub(MAX_UNDO_STEPS));
            self.undo_stack.push(before);
            self.redo_stack.clear();
            world.simulation_mut().edit(Arc::new(edits));
        }
        outcome
    }

    pub(super) fn undo(&mut self, world: &mut World) {
        restore_step(&mut self.undo_stack, &mut self.redo_stack, world);
    }

    pub(super) fn redo(&mut self, world: &mut World) {
        restore_step(&mut self.redo_stack, &mut self.undo_stack, world);
    }

    pub(super) fn can_undo(&self) -> bool {
        !self.undo_stack.is_empty()
    }

    pub(super) fn can_redo(&self) -> bool {
        !self.redo_stack.is_empty()
    }

    /// Drops the steps after the world's current edits, because the world has rejected an edit and gone back.
    pub(super) fn discard_rejected_steps(&mut self, world: &World) {
        let current = self.undo_stack.iter().position(|edits| Arc::ptr_eq(edits, &world.scene().edits));
        self.undo_stack.truncate(current.unwrap_or(self.undo_stack.len()));
        self.redo_stack.clear();
    }

    pub(super) fn mark_saved(&mut self, world: &World) {
        self.saved = Some(world.scene().revision());
    }

    pub(super) fn is_unsaved(&self, world: &World) -> bool {
        self.saved != Some(world.scene().revision())
    }
}

/// Gives the world the latest edits in `from`, and pushes the edits that they replace onto `to`.
fn restore_step(from: &mut Vec<Arc<Edits>>, to: &mut Vec<Arc<Edits>>, world: &mut World) {
    if let Some(edits) = from.pop() {
        to.push(Arc::clone(&world.scene().edits));
        world.simulation_mut().edit(edits);
    }
}
