//! Routes each keyboard and mouse event to the camera, to a shortcut or to egui, and captures the mouse for looking.

use std::sync::Arc;

use glam::DVec2;
use winit::event::{KeyEvent, MouseButton, WindowEvent};
use winit::keyboard::{Key, KeyCode, ModifiersState, PhysicalKey};
use winit::platform::modifier_supplement::KeyEventExtModifierSupplement;
use winit::window::{CursorGrabMode, Window};

use super::flight_input::FlightInput;
#[cfg(feature = "gamepad")]
use super::gamepad::Gamepads;
use super::key_bindings::{KeyAction, action_at_wheel, action_for_key};
use crate::app::driving::DriverInput;
use crate::app::fly::FlightControls;
use crate::app::preferences::Preferences;
use crate::app::toggles::{Toggle, Toggles};
use crate::app::ui::{Interface, UserRequest};
use crate::render::Gpu;

pub(super) struct InputRouter {
    window: Arc<Window>,
    egui_input: egui_winit::State,
    flight: FlightInput,
    #[cfg(feature = "gamepad")]
    gamepads: Gamepads,
    /// Whether the keys drive the user's car.
    is_at_wheel: bool,
    modifiers: ModifiersState,
    /// The pointer's latest position in egui points. egui itself learns the position only at the next frame.
    pointer: egui::Pos2,
    /// Whether the pointer is hidden and the mouse turns the camera.
    is_mouse_captured: bool,
}

impl InputRouter {
    pub(super) fn new(window: &Arc<Window>, interface: &Interface, gpu: &Gpu) -> Self {
        Self {
            window: Arc::clone(window),
            egui_input: connect_egui(window, interface, gpu),
            flight: FlightInput::default(),
            #[cfg(feature = "gamepad")]
            gamepads: Gamepads::new(),
            is_at_wheel: false,
            modifiers: ModifiersState::default(),
            pointer: egui::Pos2::ZERO,
            is_mouse_captured: false,
        }
    }

    /// Frees the mouse and sends further input to the new egui context of an interface that has been restarted.
    pub(super) fn reconnect(&mut self, interface: &Interface, gpu: &Gpu) {
        self.set_mouse_captured(false);
        self.egui_input = connect_egui(&self.window, interface, gpu);
    }

    /// Routes one event. egui never sees a bound key or a captured mouse, so a focused widget cannot steal them.
    pub(super) fn handle_event(
        &mut self,
        event: &WindowEvent,
        interface: &mut Interface,
        toggles: &mut Toggles,
        preferences: &mut Preferences,
    ) {
        let is_consumed = match event {
            WindowEvent::KeyboardInput { event, is_synthetic, .. } => {
                self.handle_key(event, *is_synthetic, interface, toggles, preferences)
            }
            WindowEvent::MouseInput { state, button: button @ (MouseButton::Left | MouseButton::Right), .. } => {
                self.handle_click(*button, state.is_pressed(), interface, toggles)
            }
            WindowEvent::MouseWheel { delta, .. } if self.is_mouse_captured || !interface.covers(self.pointer) => {
                self.flight.add_scroll(*delta);
                true
            }
            WindowEvent::CursorMoved { position, .. } => {
                let points = position.to_logical::<f32>(interface.context().pixels_per_point().into());
                self.pointer = egui::pos2(points.x, points.y);
                self.is_mouse_captured
            }
            WindowEvent::ModifiersChanged(modifiers) => {
                self.modifiers = modifiers.state();
                false
            }
            // Another window will receive the releases of the keys that are down now.
            WindowEvent::Focused(false) => {
                (self.flight, self.modifiers) = Default::default();
                self.set_mouse_captured(false);
                false
            }
            _ => false,
        };
        if !is_consumed {
            // egui's response only asks for a repaint, and the window repaints every frame anyway.
            let _ = self.egui_input.on_window_event(&self.window, event);
        }
    }

    /// Turns the camera by raw mouse motion, if the mouse is captured.
    pub(super) fn handle_mouse_motion(&mut self, counts: DVec2) {
        if self.is_mouse_captured {
            self.flight.add_mouse_motion(counts);
        }
    }

    /// Keys that are still down when the user leaves the wheel are let go, so that they do not fly the camera away.
    pub(super) fn set_at_wheel(&mut self, is_at_wheel: bool) {
        if std::mem::replace(&mut self.is_at_wheel, is_at_wheel) && !is_at_wheel {
            self.flight.release_all();
        }
    }

    /// Returns the controls of the car and of the camera for this frame. Shift boosts the camera's speed.
    pub(super) fn take_controls(&mut self, preferences: &Preferences) -> (DriverInput, FlightControls) {
        (self.flight.driver_input(), self.flight.take_controls(self.modifiers.shift_key(), preferences))
    }

    /// Adds the gamepad to a frame's controls, and requests the actions of its buttons. A gamepad reports to every
    /// program, so it is ignored while the window lacks the focus.
    #[cfg(feature = "gamepad")]
    pub(super) fn with_gamepad(
        &mut self,
        (driving, mut flight): (DriverInput, FlightControls),
        interface: &mut Interface,
        frame_s: f64,
    ) -> (DriverInput, FlightControls) {
        let (state, actions) = Some(self.gamepads.poll()).filter(|_| self.window.has_focus()).unwrap_or_default();
        actions.into_iter().for_each(|action| interface.push_request(UserRequest::Drive(action)));
        flight.mouse_counts += state.look_rad(frame_s) / crate::app::fly::RAD_PER_MOUSE_COUNT;
        (driving.with(state.driver_input()), flight)
    }

    pub(super) fn take_egui_input(&mut self) -> egui::RawInput {
        self.egui_input.take_egui_input(&self.window)
    }

    /// Applies egui's requests to the platform, such as the pointer's icon.
    pub(super) fn apply_egui_output(&mut self, output: egui::PlatformOutput) {
        self.egui_input.handle_platform_output(&self.window, output);
    }

    pub(super) fn is_mouse_captured(&self) -> bool {
        self.is_mouse_captured
    }

    pub(super) fn set_mouse_captured(&mut self, is_captured: bool) {
        // macOS can only lock the cursor, and X11 can only confine it. If both fail, raw motion still turns the camera.
        let modes =
            if is_captured { &[CursorGrabMode::Locked, CursorGrabMode::Confined][..] } else { &[CursorGrabMode::None] };
        if !modes.iter().any(|&mode| self.window.set_cursor_grab(mode).is_ok()) {
            log::debug!("the cursor could not be grabbed or freed");
        }
        self.window.set_cursor_visible(!is_captured);
        self.is_mouse_captured = is_captured;
    }

    /// Captures the mouse on a click in the 3D view, and returns whether the click is kept from egui.
    ///
    /// An open tool uses the left button, so the mouse is then captured only while the right button is held.
    fn handle_click(
        &mut self,
        button: MouseButton,
        is_pressed: bool,
        interface: &Interface,
        toggles: &Toggles,
    ) -> bool {
        let (has_tool, is_right) = (toggles.active_tool().is_some(), button == MouseButton::Right);
        let is_in_view = !interface.covers(self.pointer) && interface.dialogs.question().is_none();
        if is_pressed && (is_right || !has_tool) && is_in_view {
            self.set_mouse_captured(true);
        } else if !is_pressed && is_right && has_tool {
            self.set_mouse_captured(false);
        }
        is_pressed && self.is_mouse_captured
    }

    /// Performs the action that is bound to a key, and returns whether the key is kept from egui.
    ///
    /// winit sends a synthetic press for each key that is already down when the window gains the focus.
    fn handle_key(
        &mut self,
        event: &KeyEvent,
        is_synthetic: bool,
        interface: &mut Interface,
        toggles: &mut Toggles,
        preferences: &mut Preferences,
    ) -> bool {
        if !event.state.is_pressed() {
            self.flight.release(event.physical_key);
            return false;
        }
        if let (PhysicalKey::Code(code), Key::Character(typed)) = (event.physical_key, event.key_without_modifiers()) {
            typed.chars().take(1).for_each(|typed| interface.key_labels.learn(format!("{code:?}"), typed));
        }
        if let (PhysicalKey::Code(code), Some(direction)) = (event.physical_key, interface.take_direction_to_rebind()) {
            if code != KeyCode::Escape {
                preferences.bind_flying_key(direction, format!("{code:?}"));
            }
            return true;
        }
        let mut action = action_for_key(event.physical_key, &event.logical_key, self.modifiers, preferences);
        // A field that is being typed in keeps the digits, the arrows and Backspace, and the road editor keeps Backspace.
        let is_for_editor = toggles.active_tool() == Some(Toggle::Edit) && event.physical_key == KeyCode::Backspace;
        if self.is_at_wheel && !is_for_editor && !interface.context().text_edit_focused() {
            action = action_at_wheel(event.physical_key, action);
        }
        let Some(action) = action else { return false };
        // egui still gets Escape, which also closes menus.
        let is_kept = action != KeyAction::FreeMouse;
        match action {
            KeyAction::Fly(direction) => {
                self.flight.press(event.physical_key, direction);
                interface.context().memory_mut(egui::Memory::stop_text_input);
            }
            // Stepping, undo and redo repeat while their key is held.
            KeyAction::Request(request @ (UserRequest::StepTraffic | UserRequest::Undo | UserRequest::Redo))
                if !is_synthetic =>
            {
                interface.push_request(request)
            }
            _ if event.repeat || is_synthetic => {}
            KeyAction::Flip(toggle) => {
                toggles.flip(toggle);
                if toggles.active_tool() == Some(toggle) {
                    self.set_mouse_captured(false);
                }
            }
            KeyAction::Request(request) => interface.push_request(request),
            KeyAction::FreeMouse => self.set_mouse_captured(false),
        }
        is_kept
    }
}

/// Creates the adapter that turns the window's events into input for the interface's egui context.
fn connect_egui(window: &Window, interface: &Interface, gpu: &Gpu) -> egui_winit::State {
    let (context, scale) = (interface.context().clone(), window.scale_factor() as f32);
    let max_texture_side = gpu.device.limits().max_texture_dimension_2d as usize;
    egui_winit::State::new(context, egui::ViewportId::ROOT, window, Some(scale), None, Some(max_texture_side))
}
