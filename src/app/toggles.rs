//! The toggles: every panel, tool and view that is switched on and off. The keys, the menu and the help read this one
//! table.

use winit::keyboard::KeyCode;

use crate::render::{DebugView, DebugViews};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Toggle {
    Help,
    Profiler,
    Terrain,
    Traffic,
    Light,
    Map,
    Settings,
    Edit,
    Inspect,
    Route,
    Debug(DebugView),
    Bookmarks,
    FrameRate,
    Freeze,
    Pause,
    HideInterface,
}

/// A toggle's shortcut and the text that describes it to the user.
pub(super) struct ToggleInfo {
    pub key: KeyCode,
    pub key_name: &'static str,
    pub label: &'static str,
    pub tooltip: &'static str,
}

impl Toggle {
    pub(super) const PANELS: [Self; 6] =
        [Self::Map, Self::Terrain, Self::Traffic, Self::Light, Self::Profiler, Self::Help];
    /// The tools. Each takes the left mouse button, so only one is open at a time.
    pub(super) const TOOLS: [Self; 3] = [Self::Edit, Self::Inspect, Self::Route];
    pub(super) const DEBUG_VIEWS: [Self; 10] = [
        Self::Debug(DebugView::Grid),
        Self::Debug(DebugView::Pursuit),
        Self::Debug(DebugView::Graph),
        Self::Debug(DebugView::Chunks),
        Self::Debug(DebugView::Wireframe),
        Self::Debug(DebugView::Biomes),
        Self::Debug(DebugView::Levels),
        Self::Debug(DebugView::Claims),
        Self::Debug(DebugView::Waits),
        Self::Debug(DebugView::Congestion),
    ];
    /// The debug views that have a card, which holds their legend.
    pub(super) const VIEWS_WITH_CARDS: [Self; 3] =
        [Self::Debug(DebugView::Grid), Self::Debug(DebugView::Pursuit), Self::Debug(DebugView::Chunks)];
    /// The toggles that the View menu lists after the debug views.
    pub(super) const OTHER_MENU_ITEMS: [Self; 6] =
        [Self::Freeze, Self::FrameRate, Self::Pause, Self::HideInterface, Self::Bookmarks, Self::Settings];

    pub(super) fn all() -> impl Iterator<Item = Self> {
        Self::PANELS.into_iter().chain(Self::TOOLS).chain(Self::DEBUG_VIEWS).chain(Self::OTHER_MENU_ITEMS)
    }

    pub(super) fn info(self) -> ToggleInfo {
        let (key, key_name, label, tooltip) = match self {
            Self::Help => (KeyCode::F1, "F1", "Help", "Every key, and where the camera is"),
            Self::Profiler => {
                (KeyCode::F2, "F2", "Profiler", "Frame, CPU and GPU times, the slowest frame, and memory")
            }
            Self::Debug(view) => {
                let (key, key_name) = match view {
                    DebugView::Grid => (KeyCode::F3, "F3"),
                    DebugView::Pursuit => (KeyCode::F4, "F4"),
                    DebugView::Graph => (KeyCode::F5, "F5"),
                    DebugView::Chunks => (KeyCode::F6, "F6"),
                    DebugView::Wireframe => (KeyCode::F7, "F7"),
                    DebugView::Biomes => (KeyCode::KeyB, "B"),
                    DebugView::Levels => (KeyCode::KeyN, "N"),
                    DebugView::Claims => (KeyCode::KeyJ, "J"),
                    DebugView::Waits => (KeyCode::KeyK, "K"),
                    DebugView::Congestion => (KeyCode::KeyL, "L"),
                };
                (key, key_name, view.title(), view.legend())
            }
            Self::Terrain => (KeyCode::F8, "F8", "Terrain", "Reshape the land while you watch"),
            Self::Traffic => (KeyCode::F9, "F9", "Traffic", "How the traffic is doing"),
            Self::Light => (KeyCode::F10, "F10", "Light", "The hour, the clouds and the quality"),
            Self::Map => (KeyCode::KeyM, "M", "Map", "The land, roads and places round the camera; click to fly there"),
            Self::Settings => (KeyCode::KeyO, "O", "Settings", "The mouse and the flying keys"),
            Self::Edit => (KeyCode::KeyE, "E", "Edit", "Draw and change roads under the running traffic"),
            Self::Inspect => (KeyCode::KeyI, "I", "Inspect", "See what a vehicle or a junction is doing, and why"),
            Self::Route => (KeyCode::KeyR, "R", "Route", "Watch A* search between two places"),
            Self::Bookmarks => (KeyCode::KeyG, "G", "Bookmarks", "Keep views, go back to them, and fly through them"),
            Self::FrameRate => (KeyCode::KeyV, "V", "Frame rate", "A small overlay of frame, CPU and GPU times"),
            Self::Freeze => (
                KeyCode::KeyF,
                "F",
                "Freeze streaming",
                "Stream and cull for the view as it is now, and fly out to look at it",
            ),
            Self::Pause => (KeyCode::KeyP, "P", "Pause", "Pause the traffic; the camera can still fly"),
            Self::HideInterface => {
                (KeyCode::KeyH, "H", "Hide the interface", "Show only the 3D view, until H is pressed again")
            }
        };
        ToggleInfo { key, key_name, label, tooltip }
    }
}

/// The set of toggles that are on.
#[derive(Clone, Debug, Default)]
pub(super) struct Toggles(Vec<Toggle>);

impl Toggles {
    /// Switches exactly these debug views on.
    pub(super) fn set_debug_views(&mut self, views: &[DebugView]) {
        self.0.retain(|toggle| !matches!(toggle, Toggle::Debug(_)));
        self.0.extend(views.iter().copied().map(Toggle::Debug));
    }

    pub(super) fn is_on(&self, toggle: Toggle) -> bool {
        self.0.contains(&toggle)
    }

    /// Switches a toggle on or off. Opening a tool closes any other tool.
    pub(super) fn flip(&mut self, toggle: Toggle) {
        // Asking for a panel or a tool while the interface is hidden shows the interface again, with that card open.
        let is_tool = Toggle::TOOLS.contains(&toggle);
        let reveal =
            (is_tool || Toggle::PANELS.contains(&toggle) || matches!(toggle, Toggle::Settings | Toggle::Bookmarks))
                && self.is_on(Toggle::HideInterface);
        let on = reveal || !self.is_on(toggle);
        self.0.retain(|&other| other != toggle && !(reveal && other == Toggle::HideInterface));
        self.0.retain(|other| !(is_tool && Toggle::TOOLS.contains(other)));
        self.0.extend(on.then_some(toggle));
    }

    /// The open tool. No tool is active while the interface is hidden.
    pub(super) fn active_tool(&self) -> Option<Toggle> {
        Toggle::TOOLS.into_iter().find(|&tool| self.is_on(tool) && !self.is_on(Toggle::HideInterface))
    }

    pub(super) fn debug_views(&self) -> DebugViews {
        DebugView::ALL.into_iter().filter(|&view| self.is_on(Toggle::Debug(view))).collect()
    }
}
