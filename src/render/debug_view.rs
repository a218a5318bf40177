//! The list of debug views, with the name, the title and the legend of each. `debug_views/` draws them.

use std::str::FromStr;

/// A debug view. The variants are in the order in which the views are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DebugView {
    Biomes,
    Levels,
    Wireframe,
    Chunks,
    Grid,
    Graph,
    Congestion,
    Claims,
    Waits,
    Pursuit,
}

impl DebugView {
    pub(crate) const ALL: [Self; 10] = [
        Self::Biomes,
        Self::Levels,
        Self::Wireframe,
        Self::Chunks,
        Self::Grid,
        Self::Graph,
        Self::Congestion,
        Self::Claims,
        Self::Waits,
        Self::Pursuit,
    ];

    /// The name that the `--debug` option takes.
    pub(crate) const fn name(self) -> &'static str {
        self.texts().0
    }

    /// The title that menus show.
    pub(crate) const fn title(self) -> &'static str {
        self.texts().1
    }

    /// The text that explains the view's marks and colours.
    pub(crate) const fn legend(self) -> &'static str {
        self.texts().2
    }

    /// The view's name, title and legend.
    const fn texts(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Biomes => (
                "biomes",
                "Biomes",
                "Light green: grassland. Dark green: forest. Orange: desert. Violet: tundra. White: alpine. Yellow: beach.",
            ),
            Self::Levels => (
                "levels",
                "Levels of detail",
                "Each level in its own colour, which turns into the next as the land morphs.",
            ),
            Self::Wireframe => ("wireframe", "Wireframe", "The land's triangles."),
            Self::Chunks => ("chunks", "Chunk streaming", "Each chunk of land, coloured by its stage in streaming."),
            Self::Grid => (
                "grid",
                "Spatial hash grid",
                "How junctions are found: each road sample is tested only against those in 27 cells.",
            ),
            Self::Graph => {
                ("graph", "Road graph", "Blue: lanes. Through junctions, green: straight, amber: left, pink: right.")
            }
            Self::Congestion => {
                ("congestion", "Congestion", "Each lane, from green when it flows to red when it is jammed.")
            }
            Self::Claims => {
                ("claims", "Junction claims", "Paths granted through junctions. Amber: held up by another.")
            }
            Self::Waits => {
                ("waits", "Waiting chains", "Who waits for whom. Blue: it will pass. Amber: a blockage. Red: gridlock.")
            }
            Self::Pursuit => {
                ("pursuit", "Pursuit points", "How vehicles steer: along an arc to a point further along the path.")
            }
        }
    }
}

impl FromStr for DebugView {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|view| view.name().eq_ignore_ascii_case(name.trim()));
        found.ok_or_else(|| {
            format!("there is no debug view \"{name}\": choose from {}", Self::ALL.map(Self::name).join(", "))
        })
    }
}

/// The set of debug views that are switched on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct DebugViews(u32);

impl DebugViews {
    pub(crate) fn contains(self, view: DebugView) -> bool {
        self.0 & (1 << view as u32) != 0
    }

    /// How much the scene is dimmed so that the marks stand out, from 0 to 1. Views that cover the roads with marks dim
    /// it more, and views in which the vehicles matter dim it less.
    pub(super) fn scene_dimming(self) -> f32 {
        let dimming = |view: DebugView| match view {
            DebugView::Biomes | DebugView::Levels | DebugView::Wireframe => 0.0,
            DebugView::Chunks | DebugView::Pursuit | DebugView::Claims | DebugView::Waits => 0.2,
            DebugView::Grid | DebugView::Graph | DebugView::Congestion => 0.45,
        };
        DebugView::ALL.into_iter().filter(|view| self.contains(*view)).map(dimming).fold(0.0, f32::max)
    }
}

impl FromIterator<DebugView> for DebugViews {
    fn from_iter<I: IntoIterator<Item = DebugView>>(views: I) -> Self {
        Self(views.into_iter().fold(0, |bits, view| bits | (1 << view as u32)))
    }
}
