//! The requests that keys and buttons send to the window, which carries them out after the frame is drawn.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum UserRequest {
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

/// The requests that the View menu and the help panel list, each with its label and its shortcut.
pub(super) const MENU_REQUESTS: [(UserRequest, &str, &str); 4] = [
    (UserRequest::StepTraffic, "Step the traffic", "T"),
    (UserRequest::SaveScreenshot, "Save a screenshot", "F12"),
    (UserRequest::SaveScene, "Save the scene", "Ctrl+S"),
    (UserRequest::Quit, "Quit", "Ctrl+Q"),
];
