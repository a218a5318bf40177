//! The state behind the two debug views that can be explored: what is chosen in each, and what is worked out for it.
//!
//! `render/debug_views` draws their marks, and `ui/panels/explorers` their cards. Neither explorer changes the world.

mod hash_grid;
mod pursuit;

pub(super) use self::hash_grid::HashGridExplorer;
pub(super) use self::pursuit::{PreviewSettings, PursuitExplorer};
