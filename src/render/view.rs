//! The views of a frame: the camera's, and one for each shadow cascade. Passes cull for each view and draw into it.

use super::frustum::Frustum;

/// The index of the camera's view in a frame's list of views. The shadow cascades that the frame draws follow it.
pub(crate) const MAIN_VIEW: usize = 0;

/// The frustum and the kind of one view, which is the camera's or a shadow cascade's.
#[derive(Clone, Copy)]
pub(crate) struct RenderView {
    pub frustum: Frustum,
    pub kind: ViewKind,
}

/// What a view is for, which decides what is drawn into it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ViewKind {
    /// The camera's view.
    Main,
    /// A shadow cascade for buildings, plants and vehicles, whose texels are `texel_m` wide.
    ObjectShadows { texel_m: f32 },
    /// A shadow cascade for the terrain.
    TerrainShadows,
}

impl ViewKind {
    /// Whether the view is a shadow map so coarse that a vehicle takes some frames to cross a texel of it.
    pub(crate) fn may_be_kept(self) -> bool {
        const MIN_KEPT_TEXEL_M: f32 = 0.5;
        match self {
            Self::Main => false,
            Self::ObjectShadows { texel_m } => texel_m > MIN_KEPT_TEXEL_M,
            Self::TerrainShadows => true,
        }
    }
}
