//! Sharing the keyboard and the mouse between the camera and the interface.

use winit::event::{KeyEvent, MouseButton, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::CursorGrabMode;

use super::OpenWindow;
use super::input::{Binding, Input};
use crate::app::ui::Request;

impl OpenWindow {
    /// Our keys never reach egui, so no widget with focus can take them; nor does a captured mouse.
    pub(super) fn handle(&mut self, event: &WindowEvent) {
        let captured = self.interface.mouse_captured;
        let is_ours = match event {
            WindowEvent::KeyboardInput { event, is_synthetic, .. } => self.key(event, *is_synthetic),
            WindowEvent::MouseInput { state, button: button @ (MouseButton::Left | MouseButton::Right), .. } => {
                self.click(*button, state.is_pressed())
            }
            WindowEvent::MouseWheel { delta, .. } if captured || !self.pointer_is_on_interface() => {
                self.input.scroll(*delta);
                true
            }
            WindowEvent::CursorMoved { position, .. } => {
                let points = position.to_logical::<f32>(self.interface.context.pixels_per_point().into());
                self.interface.pointer = egui::pos2(points.x, points.y);
                captured
            }
            WindowEvent::ModifiersChanged(modifiers) => {
                self.input.modifiers = modifiers.state();
                false
            }
            // The releases of keys that are down will go to another window.
            WindowEvent::Focused(false) => {
                self.input = Input::default();
                self.capture_mouse(false);
                false
            }
            WindowEvent::HoveredFile(_) | WindowEvent::HoveredFileCancelled | WindowEvent::DroppedFile(_) => {
                self.interface.file_hovers = matches!(event, WindowEvent::HoveredFile(_));
                if let WindowEvent::DroppedFile(file) = event {
                    self.open_dropped(file);
                }
                true
            }
            WindowEvent::Occluded(occluded) => {
                self.is_occluded = *occluded;
                false
            }
            _ => false,
        };
        if !is_ours {
            // The response only asks for a repaint, and every frame is one.
            let _ = self.egui_input.on_window_event(&self.window, event);
        }
    }

    /// Returns whether the click is ours alone. A tool has the left button, and then the right one looks while it is held.
    fn click(&mut self, button: MouseButton, is_pressed: bool) -> bool {
        let (has_tool, is_right) = (self.session.toggles.tool().is_some(), button == MouseButton::Right);
        if is_pressed && (is_right || !has_tool) && !self.pointer_is_on_interface() && self.interface.question.is_none()
        {
            self.capture_mouse(true);
        } else if !is_pressed && is_right && has_tool {
            self.capture_mouse(false);
        }
        is_pressed && self.interface.mouse_captured
    }

    fn pointer_is_on_interface(&self) -> bool {
        crate::app::ui::covers(&self.interface.context, self.interface.pointer)
    }

    /// Returns whether the key is ours alone.
    fn key(&mut self, event: &KeyEvent, is_synthetic: bool) -> bool {
        if !event.state.is_pressed() {
            self.input.release(event.physical_key);
            return false;
        }
        if let (PhysicalKey::Code(code), Some(direction)) = (event.physical_key, self.interface.rebinding.take()) {
            if code != KeyCode::Escape {
                self.interface.preferences.bind(direction, format!("{code:?}"));
            }
            return true;
        }
        self.is_fault_due |= event.physical_key == KeyCode::Pause;
        let Some(binding) = self.input.binding(event.physical_key, &event.logical_key, &self.interface.preferences)
        else {
            return false;
        };
        match binding {
            Binding::Thrust(thrust) => {
                self.input.press(event.physical_key, thrust);
                self.interface.context.memory_mut(egui::Memory::stop_text_input);
            }
            Binding::Ask(request @ (Request::Step | Request::Undo | Request::Redo)) if !is_synthetic => {
                self.interface.requests.push(request)
            }
            _ if event.repeat || is_synthetic => {}
            Binding::Flip(toggle) => {
                self.session.toggles.flip(toggle);
                if self.session.toggles.tool() == Some(toggle) {
                    self.capture_mouse(false);
                }
            }
            Binding::Ask(request) => self.interface.requests.push(request),
            Binding::FreeMouse => self.capture_mouse(false),
        }
        // Escape also closes menus.
        binding != Binding::FreeMouse
    }

    pub(super) fn capture_mouse(&mut self, captured: bool) {
        // macOS can only lock the cursor and X11 only confine it. With neither, raw motion still turns the camera.
        let modes =
            if captured { &[CursorGrabMode::Locked, CursorGrabMode::Confined][..] } else { &[CursorGrabMode::None] };
        if !modes.iter().any(|&mode| self.window.set_cursor_grab(mode).is_ok()) {
            log::debug!("the cursor could not be grabbed or freed");
        }
        self.window.set_cursor_visible(!captured);
        self.interface.mouse_captured = captured;
    }
}
