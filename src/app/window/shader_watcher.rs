//! Shader hot reload: a debug build recompiles the shaders when a file in `shaders/` changes.

use crate::app::session::Session;
use crate::app::ui::Interface;
use crate::render::ShaderFiles;

pub(super) struct ShaderWatcher {
    /// The sources that were last read, whether or not they compiled, so that a broken shader is tried only once.
    last_seen: ShaderFiles,
}

impl ShaderWatcher {
    pub(super) fn new(session: &Session) -> Self {
        Self { last_seen: session.shaders().clone() }
    }

    /// Starts compiling the shaders in the background if their files have changed.
    pub(super) fn reload_if_changed(&mut self, session: &mut Session, interface: &mut Interface) {
        if let Some(shaders) =
            ShaderFiles::CAN_HOT_RELOAD.then(ShaderFiles::read).filter(|files| *files != self.last_seen)
        {
            self.last_seen = shaders.clone();
            session.start_replacing_renderer(session.quality_wanted(), shaders);
            interface.dialogs.clear_error();
            interface.messages.start_progress("Compiling the shaders");
        }
    }
}
