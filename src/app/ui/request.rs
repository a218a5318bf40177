//! The requests that keys and buttons send to the window, which carries them out after the frame is drawn.

use std::path::PathBuf;

use crate::app::driving::DriverAction;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum UserRequest {
    /// A request to ask for a file, and to open it.
    OpenFile,
    /// A request to open a file or an example, or else the endless country.
    OpenScene(Option<PathBuf>),
    SaveSceneAs,
    Export,
    SaveDrive,
    Drive(DriverAction),
    ToggleFullscreen,
    SaveScreenshot,
    /// A request to save the profiler's frozen timeline as a trace file.
    SaveTrace,
    /// A request to run one tick of the traffic and then pause.
    StepTraffic,
    Undo,
    Redo,
    SaveScene,
    Quit,
    Answer(Question, Answer),
}

/// A question about unsaved edits that a dialog puts to the user.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Question {
    /// The question whether to save the edits before quitting.
    Quit,
    /// The question whether to restore the edits that an earlier run autosaved.
    Restore,
    /// The question whether to discard the edits and reload a scene file that has changed on disk.
    Reload,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Answer {
    Yes,
    No,
    Cancel,
}

/// A request that a menu and the help panel list, with its label and its shortcut, which may be empty.
pub(super) type MenuRequest = (UserRequest, &'static str, &'static str);

pub(super) const OPEN_REQUEST: MenuRequest = (UserRequest::OpenFile, "Open…", "Ctrl+O");

pub(super) const FILE_REQUESTS: [MenuRequest; 6] = [
    (UserRequest::SaveScene, "Save the scene", "Ctrl+S"),
    (UserRequest::SaveSceneAs, "Save as…", "Ctrl+Shift+S"),
    (UserRequest::Export, "Export…", "Ctrl+E"),
    (UserRequest::SaveDrive, "Save the drive…", ""),
    (UserRequest::SaveScreenshot, "Save a screenshot", "F12"),
    (UserRequest::Quit, "Quit", "Ctrl+Q"),
];

pub(super) const VIEW_REQUESTS: [MenuRequest; 2] =
    [(UserRequest::StepTraffic, "Step the traffic", "T"), (UserRequest::ToggleFullscreen, "Fullscreen", "F11")];
